//! What the interpreter does not know, or cannot afford, is unsupported and never defined.

use super::{SETTINGS, answer, answer_with};
use crate::semantics::{Answer, Settings};

#[track_caller]
fn is_unsupported(answer: Answer, words: &str) {
    assert!(matches!(&answer, Answer::Unsupported { construct, .. } if construct.contains(words)), "{answer}");
}

#[test]
fn a_construct_that_is_not_known_is_named() {
    for (text, words) in [
        ("long double x = 1; return x / 3 > 0;", "long double"),
        ("return 1.000000000000000000000001L > 1;", "long double"),
        ("return 0x1p53L + 1 > 0;", "long double"),
        ("long double x = (1LL << 53) + 1;", "long double"),
        ("_Complex int z = 1;", "_Complex int"),
        ("double _Complex z = {1, 2};", "list of two"),
        ("double _Complex z = 0.1 + 0.3i; z * z;", "method"),
        ("double _Complex z = 2; 1 - z;", "method"),
        ("__asm__(\"\");", "inline assembly"),
        ("double sin(double); :: return sin(1) > 0;", "`sin`"),
        ("extern int elsewhere; :: return elsewhere;", "`elsewhere`"),
        ("int g; __attribute__((const)) int f(void) { return g++; } :: f();", "attribute Const"),
        ("int g; __attribute__((constructor)) void f(void) { g = 1; } :: return g;", "before or after main"),
        ("void f(int *p) {} :: __attribute__((cleanup(f), cleanup(f))) int x = 0;", "`cleanup`"),
        (
            "struct s { int a; }; void c(void *p) {} struct s f(void) { __attribute__((cleanup(c))) struct s x = {0}; return x; } :: f();",
            "returned",
        ),
        ("void *a[2] = {[0 ... 1] = malloc(1)};", "range"),
        ("int *a[2] = {[0 ... 1] = &(int){0}};", "range"),
        ("struct i { int a, b; } x; :: struct { struct i i; } o = {.i = x, .i.b = 1};", "overrides a part"),
        ("int n = 1; sizeof(int (*)[n++]);", "variable"),
        ("int n = 1; typedef int row[n]; row r; n++; return sizeof r;", "`row`"),
        ("for (;;) while (({ break; 1; })) {}", "head of a loop"),
        ("void f(int a[static 2]) {} :: int x; f(&x);", "`static`"),
        ("int f(int n, int a[n++]) { return n; } :: return f(1, 0);", "side effect"),
        ("inline int f(void) { return 0; } :: return f();", "external definition"),
        ("int abs(int x) { return 7; } :: return abs(1);", "the library's `abs`"),
        ("int g; :: int a[1] = {[0] = g++, [0] = 2};", "overrides"),
        ("void f(int n, int m, ...) { va_list a; va_start(a, n); } :: f(1, 2);", "va_start"),
        ("__attribute__((weak)) void w(void); :: return w != 0;", "`w`"),
        ("struct { int *restrict p; } s = {0}; return s.p != 0;", "`restrict` member"),
        ("struct { unsigned long a : 40; } s = {1}; return s.a - 2 > 0;", "wider than int"),
        ("struct { unsigned long a : 40; } s = {1}; return (s.a + 1) << 39 > 0;", "wider than int"),
        ("struct { unsigned long a : 40; } s = {1}; return s.a < -1L;", "wider than int"),
        ("struct { long a : 40; } s = {1}; s.a >>= 40;", "wider than int"),
        ("struct { long a : 40; } s = {1}; __typeof__(s.a + 0) x = 0;", "wider than int"),
        ("struct { long a : 40; } s = {1}; __auto_type x = s.a + 0;", "wider than int"),
        (
            "\n#define IS(x) _Generic(x, long: 1, default: 2)\nstruct { long a : 40; } s = {1}; IS(s.a);",
            "wider than int",
        ),
        ("\n#include <float.h>\n:: return LDBL_MIN > 0.0L;", "long double"),
        ("int n = 2; typedef int (*(*F)(void))[n++]; return n;", "variable"),
        ("int n = 2; int (*(*f)(void))[n++]; return n;", "variable"),
        ("int n = 2; static int (*p)[n++]; return n;", "variable"),
        ("struct s { char c;\n#pragma pack(2)\nint i; }; return sizeof(struct s);", "layout"),
        ("struct s { char c; _Pragma(\"pack(2)\") int i; }; return sizeof(struct s);", "layout"),
        ("int bits = 0x7f800001; float f; memcpy(&f, &bits, 4); __builtin_fminf(f, 1);", "signalling"),
        ("int n = 2, a[n][n]; a[1][1] = 0;", "variable"),
        ("struct s { int a; } x; :: struct s { char a; } y; return sizeof x;", "struct s"),
    ] {
        is_unsupported(answer(text), words);
    }
}

#[test]
fn a_construct_that_the_run_never_comes_to_does_not_matter() {
    assert_eq!(
        answer("long double g = 0.1L; :: if (0) __asm__(\"\"); return sizeof g;").to_string(),
        "defined: it exits with 16"
    );
}

#[test]
fn each_limit_is_named() {
    is_unsupported(answer_with("for (;;) {}", Settings { most_steps: 1000, ..SETTINGS }), "more than 1000 steps");
    is_unsupported(answer("void f(void) { f(); } :: f();"), "2000 deep");
    is_unsupported(answer(&format!("int f(void) {{ return {}f(); }} :: f();", "!".repeat(100))), "too deep");
    let unions = (1..40).map(|level| format!("union u{level} {{ union u{} a, b; }};", level - 1)).collect::<String>();
    is_unsupported(answer(&format!("union u0 {{ int a; }}; {unions} :: union u39 u; *(char *)&u = 1;")), "layout");
    let settings = Settings { most_steps: 1 << 30, ..SETTINGS };
    is_unsupported(answer_with("char *restrict p = malloc(1 << 21); memset(p, 0, 1 << 21);", settings), "restrict");
    is_unsupported(answer("malloc(-1);"), "8 MiB");
    is_unsupported(answer("char a[1L << 40]; :: return a[0];"), "8 MiB");
    is_unsupported(answer_with("", Settings { most_tree_bytes: 100, ..SETTINGS }), "too large");
    let settings = Settings { allocations_may_fail: true, ..SETTINGS };
    is_unsupported(answer_with("for (int i = 0; i < 9; i++) free(malloc(1));", settings), "64 ways");
}
