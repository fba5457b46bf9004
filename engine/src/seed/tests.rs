use bstr::ByteSlice;

use super::*;

/// Checks that the sites are exactly where `marked` has an `@`, with the braces that it shows as `«»`.
fn check_sites(marked: &str) {
    let seed = Seed::parse(marked.replace(['@', '«', '»'], "").into()).unwrap();
    let shown = seed.with_statements(0..seed.sites.len(), |_| "@".into());
    assert_eq!(shown, marked.replace('«', " {").replace('»', " }"));
}

/// Checks the terms at the site marked `@`, in any order.
fn check_terms(marked: &str, expected: &[&str]) {
    let offset = marked.find('@').unwrap();
    let seed = Seed::parse(marked.replace('@', "").into()).unwrap();
    let site = seed.sites.iter().find(|site| site.statement.start == offset).unwrap();
    let found: BTreeSet<&str> = site.terms.iter().map(|term| term.text.as_str()).collect();
    assert_eq!(found, expected.iter().copied().collect());
}

#[test]
fn sites_stand_before_statements_and_at_the_ends_of_blocks() {
    check_sites("int g; void f(void){@int x;@x=1;@{@}@} void e(void) { /* none */ @}");
}

#[test]
fn braceless_bodies_get_braces() {
    check_sites("void f(int x) { @if (x)« @if (x > 1)« @x++;@» else« @x--;@»@» @}");
    check_sites("void f(int x) { @while (x)«@;@» @do« @x++;@» while (x); @for (;;)« @break;@» @}");
}

#[test]
fn labels_have_a_site_on_each_side() {
    check_sites("void f(int x) { @switch (x) { case 1: @case 2: @x++; @break; @default: @; @} @a: @b: @goto a; @}");
    check_sites("void f(int x) { @if (x)« @a: @x++;@» @}");
}

#[test]
fn no_site_parts_a_statement_from_its_attribute_or_pragma() {
    check_sites("void f(void) { @__attribute__((unused)) int x;\n#pragma GCC unroll 2\nfor (;;) { @} @}");
}

#[test]
fn no_site_stands_in_a_statement_expression() {
    check_sites("int f(void) { @return ({ int x = 1; x; }); @}");
}

#[test]
fn the_extensions_of_system_headers_do_not_trip_the_parser() {
    let text = b"extern int abs(int __x) __attribute__ ((__const__)); __extension__ extern __const char *__restrict s;";
    assert!(!syntax::Tree::parse(text).unwrap().root().has_error());
}

#[test]
fn old_style_definitions_have_sites() {
    check_sites("int f(a) int a; { @return a; @}\nmain() { @return f(1); @}");
}

/// Each is valid after `int n = 1;` in a variadic function.
const EXTENSIONS: &[&str] = &[
    "double _Complex z = 1.0 + 2.0i, w = 3.0fi;",
    "_Complex float c = n; @__complex__ long double d = (_Complex double)c; @double complex e;",
    "_Complex z; @__real__ z = 1; @__imag__ z += n /__real__ z * __imag z;",
    "unsigned __int128 big = (unsigned __int128)n << 64; @__int128 signed_big = sizeof(__int128 unsigned);",
    "n = _Generic(n, int: 1, unsigned long: 2, char *: 3, default: 4);",
    "typeof(n + 1) a; @__typeof__(int *) b; @n = (__typeof(n * 2))1; @_Atomic(int) c;",
    "__auto_type a = n;",
    "n = ({ int inner = n; inner + 1; });",
    "n = __builtin_va_arg(list, unsigned long) + *va_arg(list, int *) + va_arg(list, struct s).a;",
    "n = __builtin_offsetof(struct s, b[1].c) + offsetof(struct s, b[1]) + offsetof(struct s, a);",
    "n = __builtin_types_compatible_p(const int, unsigned char[2]);",
    "switch (n) { case 1 ... 5: @n++; @case 'a' ... 'z': @; @}",
    "int a[9] = {[0 ... 3] = 1, [5] = 2};",
    "n = n ?: 2;",
    "__attribute__((cleanup(g))) int a; @int b __attribute__((cleanup(g))) = 1;",
    "_Alignas(16) int a; @static _Alignas(long) char b; @static _Thread_local int c;",
    "{ __label__ out, again; @goto out; @out: @; @}",
    "struct packet { int head; int body[n]; }; @enum e { A } ; @union u { int a; } __attribute__((packed));",
    "void *to = &&out; @goto *to; @out: @;",
];

#[test]
fn the_extensions_of_gnu_c_parse_and_keep_their_sites_and_terms() {
    for statements in EXTENSIONS {
        let marked = format!("void f(void) {{ @int n = 1; @{statements} @n++; @}}");
        let text = marked.replace('@', "");
        assert!(!syntax::Tree::parse(text.as_bytes()).unwrap().root().has_error(), "{text}");
        check_sites(&marked);
        let seed = Seed::parse(text.into()).unwrap();
        assert!(seed.sites.last().unwrap().terms.iter().any(|term| term.text == "n"), "{marked}");
    }
}

#[test]
fn only_the_parts_of_wide_and_complex_numbers_are_terms() {
    check_terms("void f(double _Complex z, unsigned __int128 w, int n) { @}", &["n"]);
    check_terms("double f(_Complex double z) { @return __imag__ z + 1; }", &["(__imag__ z + 1)", "__imag__ z"]);
    check_terms("volatile int v; void f(int n) { typeof(v) a = 1; typeof(n + 1) b = 2; @}", &["n", "b"]);
}

#[test]
fn what_cannot_be_read_costs_no_site_around_it() {
    check_sites("void f(int x) { @x++; @LOOK(int, +, x); @if (x)« @ALL { x } > 1;@» @} void g(void) { @}");
    check_sites("void f(int x) { @while (IS(x, <)) { @x++; @} @for (EACH x IN y) { @} @DONE(+) @}");
    check_sites("void f(int x) { @EACH(x, ->) { x++; } @do { @} while (x ODD ODD); @}");
    check_terms("int a, b; void f(void) { ODD WIDE int a = b ODD; @}", &["b"]);
}

#[test]
fn only_visible_variables_are_terms() {
    check_terms("int g; void f(int p) { { int gone = 1; } int a = 1; @; int later = 1; } int h;", &["g", "p", "a"]);
    check_terms("void f(void) { for (int i = 0;;) ; @}", &[]);
}

#[test]
fn an_inner_declaration_hides_an_outer_one() {
    check_terms("int n; void f(void) { struct { int m; } n = {0}; @}", &["n.m"]);
    check_terms("int n, t; void f(void) { enum { n }; typedef int t; @}", &[]);
    check_terms("int n; void f(void) { int n; @}", &[]);
}

#[test]
fn a_variable_without_an_initializer_waits_for_an_assignment() {
    check_terms("void f(void) { int a, b; a = 1; @b = 2; }", &["a"]);
}

#[test]
fn volatile_extern_and_conditional_variables_are_no_terms() {
    check_terms(
        "volatile int v; typedef volatile int V; V w; extern int e;\n#if 0\nint c;\n#endif\nvoid f(void) { @v = v + e; }",
        &[],
    );
}

#[test]
fn members_elements_and_targets_are_terms() {
    check_terms(
        "typedef struct s { unsigned b : 3, : 2; int a[2]; } S; void f(S s, S *p, int **q) { @}",
        &["s.b", "s.a[0]", "s.a[1]", "p", "p->b", "p->a[0]", "p->a[1]", "q", "*q", "**q"],
    );
    check_terms("struct s; void f(struct s *p, void *v) { @} struct s { int a; };", &["p", "v"]);
}

#[test]
fn only_sub_expressions_that_are_sure_to_be_evaluated_are_terms() {
    check_terms(
        "int f(int a, int b) { @return a + 1 > 2 ? a / b : 0; }",
        &["a", "b", "(a + 1)", "(a + 1 > 2)", "(a + 1 > 2 ? a / b : 0)"],
    );
    check_terms("int f(int a) { @return f(a) + a * 2; }", &["a"]);
    check_terms("typedef int T; int f(int a) { @return (T)-a; }", &["a"]);
}

#[test]
fn absurd_nesting_is_refused() {
    let text = format!("int x = {}1{};", "(".repeat(5000), ")".repeat(5000));
    assert!(Seed::parse(text.into()).unwrap_err().to_string().contains("nested deeper"));
}

#[test]
fn an_alarm_in_a_statement_is_behind_that_statements_site() {
    let seed = Seed::parse("void f(int x) {\n  x = 1;\n  x = x +\n    2;\n}".into()).unwrap();
    let two = seed.text.find("2").unwrap();
    assert_eq!(seed.sites_before(&(two..two + 2)), [1]);
}

#[test]
fn only_a_task_that_can_be_read_stands_for_its_program() {
    let folder = crate::process::scratch().unwrap();
    for (name, text) in [
        ("a.c", ""),
        ("b.c", ""),
        ("c.c", ""),
        ("odd.yml", "input_files: b.c\noptions:\n  data_model: LLP64"),
        ("one.yml", "input_files: c.c"),
        ("two.yml", "input_files: [a.c, b.c]"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let seeds = SeedFile::under_all(&[folder.path().to_owned()]).unwrap().unwrap();
    let names: Vec<_> = seeds.iter().map(|seed| seed.path().file_name().unwrap()).collect();
    assert_eq!(names, ["a.c", "b.c", "odd.yml", "one.yml", "two.yml"]);
}

#[test]
fn a_seed_is_rewritten_for_what_it_needs_and_not_for_what_it_mentions() {
    for (body, is_rewritten) in [
        ("int x; if (argc) x = 1; else x = 2; __CPROVER_assume(x > 0);", false),
        ("int x, a[2]; scanf(\"%d\", &x); memset(a + 0, 0, 8); __CPROVER_assume(x > a[0]);", false),
        ("struct { int a[2]; } s; s.a[0] = 1; __CPROVER_assume(s.a[0]);", false),
        ("\n#define SET(v) v = 1\nint x; SET(x); __CPROVER_assume(x > 0);", false),
        ("\n#ifdef __CPROVER__\n#endif\n", false),
        ("int x; return x + 1;", false),
        ("int x; __CPROVER_assume(x > 0); f(x);", true),
        ("\n#include <assert.h>\nint h; __CPROVER_assume(h > 0 && h < 10);", true),
        ("int a[2]; __CPROVER_assume(a[1]);", true),
        ("run.config = 1; puts(\"RUN: %clang { dg- __fc_builtin.h\");", false),
        ("/* run.config */", true),
        ("// RUN: %clang\n", true),
        ("/* { dg-do run } */", true),
    ] {
        let text = format!("void uncalled(void) {{}} int main(int argc, char **argv) {{ {body} }}");
        assert_eq!(Adoption::begin(&text.into(), None).unwrap().is_called_for(), is_rewritten, "{body}");
    }
}

#[test]
fn a_comparison_function_of_the_library_has_no_site() {
    check_sites("int order(void *a, void *b) { return 0; } int main(void) { @qsort(0, 0, 1, order); @}");
}
