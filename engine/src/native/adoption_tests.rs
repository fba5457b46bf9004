use bstr::ByteSlice;

use super::Subject;
use crate::c::Outline;
use crate::process::Context;
use crate::seed::Style;
use crate::testing::{TOOLCHAIN, rng, site_before};

fn try_adopting(text: &str, style: Option<Style>) -> Result<Subject, String> {
    Subject::of_seed(text.into(), style, &TOOLCHAIN, &mut rng(1), &Context::default()).unwrap()
}

/// Checks that a run gets to each statement that starts with one of `reached`, and that nothing outside is needed.
fn adopted(text: &str, reached: &[&str]) -> Subject {
    let subject = try_adopting(text, None).unwrap();
    let program = &subject.seed.text;
    let observation = subject.observation.as_ref().unwrap_or_else(|why| panic!("{why}\n{program}"));
    for statement in reached {
        assert!(observation.defined_terms.contains_key(&site_before(&subject, statement)), "{statement}\n{program}");
    }
    let prefixes = ["__CPROVER_", "Frama_C_", "clang_analyzer_", "__analyzer_"];
    let is_built_in = |word: &str| word != "__CPROVER_assume" && prefixes.iter().any(|it| word.starts_with(it));
    assert!(!Outline::of(program).tokens.iter().any(|token| is_built_in(token.text())), "{program}");
    subject
}

fn is_reached(subject: &Subject, statement: &str) -> bool {
    subject.observation.as_ref().unwrap().defined_terms.contains_key(&site_before(subject, statement))
}

#[test]
fn an_ordinary_seed_stays_as_it_is_even_with_an_unset_local_or_a_volatile() {
    let text = "volatile int v; int unused(int n) { return n; } //@ ghost int g;\n\
                int main(int argc, char **argv) { int unset, x = v; if (x) x = unset; return x; }";
    assert_eq!(try_adopting(text, None).unwrap().seed.text, text);
    let set_first = "int main(void) { int x; x = nondet_int(); __CPROVER_assume(x > 0); return x; }";
    assert_eq!(try_adopting(set_first, None).unwrap().seed.text, set_first);
}

#[test]
fn cbmcs_unset_locals_and_built_ins_become_inputs_and_c() {
    let text = "#define N 3\ntypedef struct { short a[N]; const char b; } pair; pair nondet_pair(); long nondet();
        int main() {
          int x, *p; pair s; __CPROVER_size_t n; unsigned __CPROVER_bitvector[8] byte; char open[n * 0 + 1];
          __CPROVER_assert(x == 1 ==> n == 2 ==> byte, \"may fail\");
          __CPROVER_assume(__CPROVER_forall { int i; i < N ==> s.a[i] } || 1);
          if (x == 77) x = 1001;
          if (s.a[2] == 5) x = 1002;
          if (p && *p == 1) x = 1003;
          if (nondet_pair().b && nondet()) x = 1004;
          int *heap = malloc(4); *heap = __CPROVER_isnand(0.0 / 0.0); __CPROVER_is_zero_string(heap) = 1;
          if (*heap == 1) x = 1005;
          return x;
        }";
    adopted(text, &["x = 1001", "x = 1002", "x = 1003", "x = 1004", "x = 1005"]);
    let assumed = "int main() { int w, h; __CPROVER_assume(w > 0 && w < 10 && h > 0 && h < 10); return w * h; }";
    adopted(assumed, &["return w * h"]);
    let plain = "int main() { int x; if (x == 77) return 1; return 0; }";
    assert!(is_reached(&try_adopting(plain, Some(Style::Cbmc)).unwrap(), "return 1"));
}

#[test]
fn frama_cs_intervals_volatiles_and_parameters_become_inputs() {
    let text = "#include <__fc_builtin.h>\nvolatile int v; extern int table[]; extern const struct { int a; } outside;
        int hides(int v) { if (v != 3) return 1001; return 0; }
        main(char c, float f) {
          int hour = Frama_C_interval(1, 23), x = Frama_C_nondet(4, 9) + hides(3) + table[2] + outside.a;
          //@ assert hour == 5;
          Frama_C_show_each_hour(hour, x); Frama_C_dump_each(); v = 0;
          if (hour < 1 || hour > 23 || x != 4 && x != 9) x = 1002;
          if (hour == 23) x = 1003;
          if (v == 41) x = 1004;
          if (c == 'q' && f >= 0) x = 1005;
        }";
    let subject = adopted(text, &["x = 1003", "x = 1004", "x = 1005"]);
    assert!(!is_reached(&subject, "return 1001") && !is_reached(&subject, "x = 1002"));
    assert!(!subject.seed.text.contains_str("//@"));
}

#[test]
fn a_driver_calls_each_function_and_has_no_site_itself() {
    let many: String = (0..12).map(|n| format!("int f{n}(void) {{ return 20{n:02}; }}\n")).collect();
    let text = format!(
        "#include \"analyzer-decls.h\"\nvoid clang_analyzer_eval(int); extern int errno; struct hidden;
        typedef struct node {{ struct node *next; union {{ long n; char c; }}; unsigned bits : 3, : 2; }} node;
        node *find(const char *, ...); _Noreturn void die(void); int steady(void) __attribute__((const));
        int list(const node *p) {{ if (p && p->next && p->next->n == 9) return 1001; return 0; }}
        int by_value(node n, int a[static 2], struct hidden *h) {{ if (n.bits == 1 && a[1] && h) return 1002; return 0; }}
        int old(a, s) short a; char *s; {{ if (a == 300 && s) return 1003; clang_analyzer_eval(a + 1 > 2); return 0; }}
        int stubs(void) {{ if (find(\"\", 1) && undeclared(1, 2.0) && errno) return 1004; return 0; }}
        int promises(void) {{ if (steady() != steady()) return 1005; die(); return 1006; }}
        typedef void (^block)(void);
        void blocks(block b) {{ b(); }}
        void assembly(void) {{ asm(\"nop\"); }}
        {many}"
    );
    let subject = adopted(&text, &["return 1001", "return 1002", "return 1003", "return 1004"]);
    assert!((0..12).all(|n| is_reached(&subject, &format!("return 20{n:02}"))));
    assert!(!is_reached(&subject, "return 1005") && !is_reached(&subject, "return 1006"));
    let seed = &subject.seed;
    assert!(seed.sites[site_before(&subject, "(void)(a")].terms.iter().any(|term| term.text == "(a + 1 > 2)"));
    assert!(seed.sites.last().unwrap().statement.start < seed.text.find("Sherlock has rewritten").unwrap());
}

#[test]
fn only_what_the_library_lacks_gets_a_body() {
    let text = "#define PASTED(name) name##_\nint abs(int), elsewhere(int), PASTED(f)(struct unseen *); extern long limit;
                int main(void) { int x = abs(-4); PASTED(f)(0); if (elsewhere(x) == 9 && x == 4 && !limit) return 1001; return 0; }";
    assert_eq!(Vec::from_iter(adopted(text, &["return 1001"]).compiled.externals), ["abs"]);
}

#[test]
fn a_main_that_takes_no_command_line_gets_inputs() {
    adopted("int main(int n, char c, char *s) { if (c && s) return 1001; return n; }", &["return 1001"]);
}

#[test]
fn a_refusal_names_the_cause_and_the_seeds_own_line() {
    for (text, cause) in [
        ("int f(void) { return 0; }\nint g(void) { return typo; }", "seed.c:2:22: error"),
        ("int main() { __CPROVER_try {} }", "`__CPROVER_try`"),
        ("int only_data = 1;", "has no function body"),
    ] {
        let refusal = try_adopting(text, None).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
    let lack = |text| try_adopting(text, None).unwrap().lack_of_values().unwrap();
    assert!(lack("void f(void) { __analyzer_dump(); }").contains("no number or pointer"));
    assert!(lack("void f(void) { __builtin_trap(); int x = 1; }").contains("each run ends before"));
}
