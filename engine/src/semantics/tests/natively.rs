//! A defined run must be the one that a compiled program has.

use std::process::Command;

use bstr::BString;

use super::{SETTINGS, interpreted_by, program};
use crate::c::{DIALECT, DataModel};
use crate::process;
use crate::release::Package;
use crate::semantics::{Answer, Clang, Ending, Settings};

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
    r#"int n = 3; const char *names[n + 1]; __WCHAR_TYPE__ wide[] = L"a\x1234" "b\0"; names[n] = "\t\377\"";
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
    r#"void say(void *p) { printf("%d ", (*(int *)p)++); }
       #define SAID(f) __attribute__((unused, __cleanup__(f)))
       int f(void) { int a SAID(say) = 1, b SAID(say) = 2; { int c SAID(say) = 3; return a; } }
       :: int n = f(); for (int i SAID(say) = 0; i < 9; i++) { int j SAID(say) = 10 + i; if (!i) continue; if (i > 1) break; }
       { int k SAID(say) = 20; again:; int l SAID(say) = 30 + n; inner: if (++n == 2) goto inner; if (n < 4) goto again; goto out; }
       out: n += ({ int m SAID(say) = 40; m; }); int never SAID(say) = 50; exit(n);"#,
    r#"typedef double _Complex C; struct { char c; C z; } g = {1, 1.5 - 2.0i}; C twice(C z) { return z * 2; }
       void show(C z) { printf("%g%+g ", __real__ z, __imag__ z); }
       :: float _Complex w = 0; __imag__ w = 3; _Bool b = w; int i = 5; i += g.z; w++; w *= g.z; show(w); show(~g.z - 1); show(-twice(w));
       show(w / (2 + 2.0i)); show(w / 4); show(__builtin_complex(0.1, -0.0) + w); show(0.1 - g.z); long double _Complex l = w; show(l + l);
       printf("%d %d %d %d %zu %g", b, i, !w, (w == 3) + (w != g.z), sizeof g, ((double *)&g.z)[1] + __imag__(w + w));"#,
    r#"long double zero; struct s { char c; long double d; } s = {1, 0x1.8p-70L}; :: long double x = 2.5L, y = 0.1; x = x * x / 4 - 1e12L; x++;
       printf("%Lf %.30Lg %d %lld %zu %a %d", x, y * 2, y == 0.1, (long long)-x, sizeof s, (float)(s.d + zero), 1 / zero > x);"#,
    r#"struct w { char c; long long a : 40; unsigned long long b : 33, d : 64; int e : 9; long long f : 31; }; enum big { BIG = 1LL << 40 };
       :: struct w s = {1, -5, -1, -1}; s.a *= 1000000000; s.b--; s.b >>= 1; long long n = s.a / 3; unsigned long u = -1; struct { char c; double d; } t;
       printf("%lld %llu %d %zu %zu %zu %zu %zu", n, (unsigned long long)(s.b + 1), s.d + 1 == 0, sizeof s, sizeof t, _Alignof(double), __alignof__(double), sizeof(enum big));
       printf(" %lu %ld %d %zu %td %lx", u, (long)(u >> 1), -1L < 1U, sizeof(&t - &t), &t - &t, (unsigned long)(char *)-2);"#,
    r#"struct s { char c[3]; double d; }; double rest(__builtin_va_list a) { return va_arg(a, struct s).d; } int next(__builtin_va_list *a) { return va_arg(*a, int); }
       int f(int n, ...) { va_list a, b; va_start(a, n); n = next(&a); n += va_arg(a, long long); va_copy(b, a); n += rest(a); n *= rest(b); va_end(a); va_end(b); return n; }
       :: return f(0, 1, 2LL, (struct s){"", 4});"#,
    r#"
       #pragma pack(push, 1)
       struct a { char c; int i; };
       #pragma pack(push, 2)
       struct b { char c; long long i; };
       #pragma pack(pop)
       struct c { char c; double d; };
       #pragma pack(pop)
       struct f { char n; short a[]; } f = {2, {5, 6}}; int r[6] = {[0 ... 4] = 3, [2] = 9, 4}, *l = (int[]){7, 8};
       struct s { int a[2]; } made(int n) { return (struct s){{n, n + 1}}; }
       :: short *p = f.a; struct s t[3] = {[0 ... 1] = (struct s){{r[2]}}}; for (int i = 0; i < 2; i++) p[i] += (int[2]){i}[0] + l[i];
       printf("%zu %zu %zu %d %d %d %d", sizeof(struct a), sizeof(struct b), sizeof(struct c), f.a[1], r[3] + r[4] + r[5], t[1].a[0], made(3).a[1]);"#,
    r#"void say(int *p) { printf("%d ", *p); } int f(int x) { int y = 1 + ({ int c __attribute__((cleanup(say))) = x; ({ if (x) return 7; 3; }); }); return y; }
       struct o { char s[4]; struct { int a, t[3]; } in; }; :: int n = f(0); n += f(1);
       for (int i = 0; i < 4; i++) n += ({ if (i == 1) continue; if (i == 3) break; i; }); ({ goto over; }); n = 0; over:;
       typedef short row[2][++n]; n += 2; size_t size = sizeof(int[++n][3]); struct o o = {"abc", {5}, .in.t[1] = n, .s[1] = 'x'};
       printf("%zu %zu %s %d %d %d", sizeof(row), size, o.s, o.in.a, o.in.t[1], o.in.t[2]);"#,
];

/// It takes the library from the machine's headers.
const LIBRARY_CALLS: &str = include_str!("library_calls.c");

const ONLY_FOR_LP64: &[&str] = &[
    r#"typedef unsigned __int128 U; void show(U u) { printf("%lx:%lx ", (long)(u >> 64), (long)u); } struct { char c; __int128 i; } s = {1, -7};
       :: U u = -3, r; __int128 i; show(u / 5); show(u % 1000); show(u * u); show(-u); show(~u); show(u << 100); show(s.i >> 1); show(s.i / 2); show(3e38);
       show(__builtin_add_overflow(u, s.i, &r)); show(r); show(__builtin_sub_overflow(s.i, u, &i)); show(i); show(__builtin_mul_overflow(u, -1, &r));
       show(__builtin_mul_overflow(1UL << 63, -(1L << 62), &i)); show(i); u++; printf("%d %d %d %a %a %zu", u > 1, (__int128)u < 1, (int)u, (double)u, (float)u, sizeof s);"#,
];

fn native_run(text: &str, model: DataModel) -> (Ending, BString) {
    let folder = process::scratch().unwrap();
    std::fs::write(folder.path().join("test.c"), text).unwrap();
    let mut compiler = Command::new("gcc");
    compiler.current_dir(&folder).args(DIALECT).args(model.compiler_flags());
    assert!(compiler.args(["-w", "test.c", "-lm"]).status().unwrap().success());
    let run = Command::new(folder.path().join("a.out")).output().unwrap();
    (run.status.code().map_or(Ending::Aborts, Ending::Exits), run.stdout.into())
}

#[test]
fn the_corners_of_c_run_as_they_do_natively_in_each_data_model_with_an_old_clang_and_the_newest() {
    let newest = Package::of("clang").unwrap().installed().pop().expect("`make test` installs a release of Clang");
    let clangs = [Clang::locate().unwrap(), Clang::at(newest.program("clang"))];
    let mut failures = Vec::new();
    for (data_model, more) in [(DataModel::Lp64, ONLY_FOR_LP64), (DataModel::Ilp32, &[])] {
        let short = PROGRAMS.iter().chain(more).map(|text| program(&text.replace("::", "\n::")));
        for text in short.chain([LIBRARY_CALLS.to_owned()]) {
            let native = native_run(&text, data_model);
            for clang in &clangs {
                match interpreted_by(clang, &text, Settings { data_model, ..SETTINGS }).answer {
                    Answer::Defined(run) if native == (run.ending.clone(), run.output.clone()) => {}
                    answer => failures.push(format!("{text}{data_model:?}: {native:?}\n{answer:?}")),
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
