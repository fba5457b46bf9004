//! A defined run must be the one that a compiled program has.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use super::{SETTINGS, interpreted_by, program};
use crate::c::DIALECT;
use crate::process;
use crate::release::Package;
use crate::semantics::{Answer, Clang, Ending};

/// Each prints or returns what it has computed.
const PROGRAMS: &[&str] = &[
    r#"struct __attribute__((packed)) p { char c; int i : 17; long l; }; struct q { char c; int : 0; short s : 9, t : 9; _Alignas(16) char d; };
       #pragma pack(2)
       struct r { char c; long l; unsigned a : 31, b : 31; }; enum __attribute__((packed)) e { A = 200 };
       :: printf("%zu %zu %zu %zu %zu", sizeof(struct p), sizeof(struct q), sizeof(struct r), sizeof(enum e), __builtin_offsetof(struct q, d));"#,
    r#"typedef struct { int a : 3; union { int x; char y[4]; }; struct { short z; } in[2]; } T; enum { M = -2, N };
       T g = {-3, {.y = "abc"}, .in[1].z = N}, *p = &g; :: T t = *p; t.a += 6; printf("%d %s %d %d", t.a, t.y, t.in[0].z, t.in[1].z);"#,
    r#"int n = 0, i = 7; switch (i % 4) { case 0: do { n++; case 3: n += 10; case 1 ... 2: n += 100; } while ((i -= 4) > 0); }
       goto in; while (n < 900) { n *= 2; in: if (n & 1) continue; n++; } printf("%d", n);"#,
    r#"float f = 16777217; double d = 0.1f * 3; unsigned long u = -1; f += 0.75; printf("%a %.20g %f %u %+08.2e", f, d, (float)u, (unsigned)3e9, 1 / 3.);"#,
    r#"int sum(int n, ...) { __builtin_va_list a, b; __builtin_va_start(a, n); __builtin_va_copy(b, a); int s = 0;
       while (n--) s += __builtin_va_arg(a, int); s *= va_arg(b, int); va_end(a); va_end(b); return s; } :: return sum(3, 2, 'a', (short)4);"#,
    r#"int n = 3; const char *names[n + 1]; int wide[] = L"a\x1234" "b\0"; names[n] = "\t\377\"";
       printf("%zu %d %zu %d %s", sizeof names, wide[1], sizeof wide, names[3][1], __func__); return '\377' ?: 1;"#,
    r#"struct node { int key; struct link { struct link *next; } link; } a = {5}, b = {6, {&a.link}};
       :: struct node *n = (void *)((char *)b.link.next - __builtin_offsetof(struct node, link)); return ((struct node *)&n->key)->key;"#,
    r#"unsigned char c = 200; _Bool b = 0; b--; c <<= 1; c /= -3; int r; int o = __builtin_mul_overflow(c, 1 << 30, &r);
       printf("%d %d %d %d %d %x", c, b, o, r, _Generic(c + c, int: -7 / 2, default: 0), ({ int t = 1; __builtin_bswap32(t); }));"#,
    r#"inline int low(unsigned n) { union { struct s { char a, b; } s; short n; } u; u.n = n; struct s s = u.s; return s.b; }
       int low(unsigned); :: return low(0x1234);"#,
    r#"struct s { int n, a[3], z; } s = {1, {2, 3, 4}, 5}, *h; :: void *end = s.a + 3; h = malloc(2 * sizeof s); h[1] = s;
       void *next = &h[1].n; struct s *second = next; return ((int *)end)[-1] + (int)((int *)end - s.a) + second->z + (second - h);"#,
    r#"int f(a, b) char a; float b; { static int calls; return a + b + calls++; } int (*pick(void))() { return &f; }
       :: f(1, 1.); return (**pick())(257, 2.5);"#,
];

fn native_run(text: &str) -> (Option<i32>, Option<i32>, Vec<u8>) {
    let folder = process::scratch().unwrap();
    std::fs::write(folder.path().join("test.c"), text).unwrap();
    let mut compiler = Command::new("gcc");
    assert!(compiler.current_dir(&folder).args(DIALECT).args(["-w", "test.c", "-lm"]).status().unwrap().success());
    let run = Command::new(folder.path().join("a.out")).output().unwrap();
    (run.status.code(), run.status.signal(), run.stdout)
}

/// Returns whether the interpreter calls the program defined.
#[track_caller]
fn agrees_if_defined(answer: &Answer, text: &str) -> bool {
    let Answer::Defined(run) = answer else { return false };
    let (status, signal, output) = native_run(text);
    match run.ending {
        Ending::Exits(own) => assert_eq!((Some(own), &run.output), (status, &output.into()), "{text}"),
        Ending::Traps => assert_eq!(signal, Some(libc::SIGILL), "{text}"),
        Ending::Aborts | Ending::FailsAssertion { .. } => assert_eq!(signal, Some(libc::SIGABRT), "{text}"),
    }
    true
}

#[test]
fn the_corners_of_c_run_as_they_do_natively_with_an_old_clang_and_the_newest() {
    let newest = Package::of("clang").unwrap().installed().pop().expect("`make test` installs a release of Clang");
    for clang in [Clang::locate().unwrap(), Clang::at(newest.program("clang"))] {
        for text in PROGRAMS.iter().map(|text| program(&text.replace("::", "\n::"))) {
            let answer = interpreted_by(&clang, &text, SETTINGS).answer;
            assert!(agrees_if_defined(&answer, &text), "{text}\n{answer}");
        }
    }
}
