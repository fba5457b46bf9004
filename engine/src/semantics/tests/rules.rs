//! For each rule, programs that break it, each with its nearest neighbour that does not.

use strum::IntoEnumIterator;

use super::{SETTINGS, answer, answer_with, interpreted_by, program};
use crate::semantics::{Answer, Choice, Clang, Interpreted, Rule, Settings};

/// Each has one `«a¦b»`. With `a` it breaks the rule, and with `b` it is defined.
fn cases(rule: Rule) -> &'static [&'static str] {
    match rule {
        Rule::SignedOverflow => &[
            "int x = 2147483647; x + «1¦0»;",
            "«int¦short» x = -2147483647 - 1; x--;",
            "long x = 1L << 62; x *= «2¦-2»;",
            "int x = -2147483647 - «1¦0»; -x;",
            "int x = -2147483647 - 1, y = «-1¦1»; x % y;",
            "unsigned short x = «65535¦46340»; x * x;",
            "int x = 1; x << «31¦30»;",
            "__int128 x = 1; x << «127¦126»;",
            "__int128 x = (__int128)1 << 126; x * «2¦-2»;",
            "__int128 x = (unsigned __int128)1 << 127; x % «-1¦1»;",
        ],
        Rule::DivisionByZero => &["«int¦double» x = 0; 1 / x;", "unsigned x = 5, y = «0¦1»; x %= y;"],
        Rule::ShiftCount => &["unsigned x = 1; x << «32¦31»;", "int x = 1, n = «-1¦0»; x >>= n;"],
        Rule::ShiftOfNegative => &["int x = -1; x «<<¦>>» 1;"],
        Rule::FloatToInteger => &[
            "double d = «2147483648.0¦2147483647.9»; (int)d;",
            "float f = «-1.0¦-0.9»; (unsigned)f;",
            "(«__int128¦unsigned __int128»)0x1p127;",
            "(int)(«3e9¦3» + 3e9i);",
            "double z = 0; («long¦_Bool»)(z / z);",
        ],
        Rule::AbsoluteOverflow => &["abs(-2147483647 - «1¦0»);"],
        Rule::ZeroBitCount => &["unsigned x = «0¦1»; __builtin_clz(x);"],
        Rule::UnsetValue => &[
            "int x« ¦ = 0», y = x;",
            "char c, *p = «0¦&c», d = c;",
            "int a[2]; a[0] = 1; return a[«1¦0»];",
            "char a[2], c = a[0]; return «c¦0»;",
            "struct { int a, b; } s, t; s.a = 1; t = s; return t.«b¦a»;",
            "struct { int a : 3, b : 3; } s; s.a = 1; return s.«b¦a»;",
            "int *p = «malloc(4)¦calloc(1, 4)»; return *p;",
            "int *p = calloc(1, 4); p = realloc(p, 8); return p[«1¦0»];",
            "«goto l;¦» int x = 1; l: return x;",
            "for (int i = 0; i < 2; i++) { «¦static» int x; if (i) return x; x = 1; }",
            "double _Complex z; __real__ z = 1; return «¦__real__» z == 1;",
            "char a[2]; a[0] = «1¦0»; strlen(a);",
        ],
        Rule::InvalidBool => &["_Bool b; memset(&b, «2¦1», 1); return b;"],
        Rule::MissingReturnValue => &["int f(void) {} :: «int x = ¦»f();", "int f(void) {} :: «return¦(void)» f();"],
        Rule::NullAccess => &[
            "int x = 0, *p = «0¦&x»; return *p;",
            "struct s { int a, b; } v, *p = «0¦&v»; p->b = 1;",
            "void f(void) {} :: void (*p)(void) = «0¦f»; p();",
        ],
        Rule::InvalidAccess => &["int *p = (int *)4096; return «*p¦p != 0»;"],
        Rule::OutOfBounds => &[
            "int a[2]; a[«2¦1»] = 0;",
            "int a[2], *p = a + 1; p[«-9¦-1»] = 0;",
            "int n = 3, a[n]; a[«3¦2»] = 0;",
            "struct s { int a, b; } *p = malloc(4); p->«b¦a» = 0;",
            "struct s { int n, a[]; } *p = malloc(12); p->a[«2¦1»] = 0;",
            "struct { int n, a[]; } g = {1, {2, 3}}; :: int *p = g.a; return p[«2¦1»];",
            "char a[3]; strcpy(a, «\"abc\"¦\"ab\"»);",
            "int a[2]; memset(a, 0, «9¦8»);",
            "char a[4] = \"a\"; __builtin_strncat(a, \"bcd\", «3¦2»);",
        ],
        Rule::OutOfMember => &[
            "struct { int a, b; } s; int *p = (int *)&s; p[«1¦0»] = 3;",
            "int m[2][2], *p = (int *)m; p[«2¦1»] = 3;",
            "struct s { int a, b; } *s = malloc(8); int *p = (int *)s; p[«1¦0»] = 3;",
            "struct i { int x; }; struct { struct i a[1], b; } s; void *v = s.a; struct i *p = v; p[«1¦0»].x = 0;",
            "int m[2][2] = {0}, *row = m[0]; row[«2¦1»] = 1;",
            "int m[2][2] = {0}; return m[1][«-1¦0»];",
            "struct { int a, b; } s; int *p = &s.a; p[«1¦0»] = 1;",
            "struct { char a[2], b[2]; } s; memset(«s.a¦&s», 0, 4);",
            "struct { int m[1][2], z; } s; s.m[«1¦0»][0] = 0;",
            "struct { int a, b; } s = {0}; int *p = (void *)&s.a; return «p[1]¦((char *)p)[4]»;",
        ],
        Rule::PointerArithmetic => &[
            "struct { int a; } s[1]; int *p = &s[«1¦0»].a;",
            "int m[2][2], *p = m[«2¦1»];",
            "int a[2], *p = a + «3¦2»;",
            "int a[2], *p = a; p«--¦++»;",
            "int a[2], *p = &a[«3¦2»];",
            "int x, *p = «0¦&x»; p + 0;",
            "struct s { int a, b; } v, *p = «0¦&v»; int *q = &p->b;",
        ],
        Rule::UnrelatedSubtraction => &[
            "struct { int a[1], b[1]; } s; s.b - «s.a¦(s.b + 1)»;",
            "int a[2], b[2]; a - «b¦a»;",
            "struct { int a, b, c; } s; &s.c - &s.«a¦c»;",
        ],
        Rule::UnrelatedComparison => &["int a, b; &a «<¦==» &b;", "struct { int a, b; } s, t; &s.a < &«t¦s».b;"],
        Rule::Misaligned => &[
            "char *p = malloc(16); int *q = (int *)(p + «2¦4»);",
            "«¦_Alignas(4)» char a[4]; int *q = (int *)a;",
            "struct __attribute__((packed)) { char c; int i; } s = {0}; int *p = &s.i; return «*p¦s.i»;",
        ],
        Rule::DeadObject => &[
            "int *p; { «¦static» int x = 1; p = &x; } return *p;",
            "int *f(int *a) { int b = 1; return «&b¦a»; } :: int x = 1; return *f(&x);",
            "void f(int **p) { **p = 1; } :: int y, *p __attribute__((cleanup(f))); { int x; p = &«x¦y»; }",
            "int *p; «if (1)¦» p = &(int){1}; return *p;",
            "struct s { int a[1]; } f(void) { return (struct s){1}; } :: «int *p = f().a; *p¦f().a[0]»;",
        ],
        Rule::DanglingPointer => &[
            "int *p = malloc(4); «free(p);¦» return p != 0;",
            "int *p = malloc(4), *q = realloc(p, 8); return «p¦q» == q;",
            "int *p, *q; { «¦static» int x; p = &x; } q = p;",
        ],
        Rule::UseAfterFree => &[
            "int *p = malloc(4); «free(p);¦» *p = 1;",
            "void set(int *p) { *p = 1; } :: int *p = malloc(4); «free(p);¦» set(p);",
        ],
        Rule::DoubleFree => &["int *p = malloc(4); free(p); «¦p = 0;» free(p);"],
        Rule::InvalidFree => &["int x; free(«&x¦0»);", "char *p = malloc(4); free(p + «1¦0»);"],
        Rule::ArrayLength => &["int n = «0¦1», a[n];", "int n = «0¦1»; sizeof(int[2][n]);"],
        Rule::EffectiveType => &[
            "int g; :: void *p = malloc(4); memcpy(p, &g, 4); return *(«float¦int» *)p;",
            "struct s { int a; } g; :: struct s *p = malloc(4); *p = g; return *(«float¦int» *)p;",
            "union { struct a { int x; } a; struct b { int x; } b; } u; struct a *a = &u.a; struct b *b = &u.b; b->x = 2; return «a¦b»->x;",
            "int x = 1; void *v = &x; «short¦char» *p = v; p[1] = 0;",
            "double _Complex z = 1; return ((«long¦double» *)&z)[1];",
            "long x = 1; return *(«long long¦unsigned long» *)&x;",
            "int *p = malloc(4); *p = 1; float *f = (void *)p; «¦*f = 1;» return *f;",
            "float f = 1; int *p = malloc(4), i; memcpy(p, &f, 4); memcpy(&i, &f, 4); return «*p¦i» > 0;",
            "union { int i; float f; } u; float *p = &u.f; u.i = 0; return «*p¦u.f»;",
            "struct a { int x; } v = {1}; struct b { int x; }; return ((struct «b¦a» *)&v)->x;",
            "struct a { int x; } *p = malloc(4); p->x = 1; struct b { int x; }; return «((struct b *)p)->x¦*(int *)p»;",
            "int x, *p = &x; return *(«void¦const int» **)&p != 0;",
            "_Alignas(4) char a[4] = {0}; return *(«int¦signed char» *)a;",
        ],
        Rule::WriteToConstant => {
            &["«const¦» int x = 1; *(int *)&x = 2;", "struct { const int a; int b; } s = {0}; *(int *)&s.«a¦b» = 2;"]
        }
        Rule::WriteToLiteral => &["char «*s¦s[]» = \"ab\"; s[0] = 0;"],
        Rule::VolatileAsPlain => &[
            "struct { volatile int a; int b; } s = {0}; return *(int *)&s.«a¦b»;",
            "«volatile¦» int v = 0; int x; memcpy(&x, (int *)&v, 4);",
            "volatile int x = 1; return *(«¦volatile» int *)&x;",
        ],
        Rule::Restrict => &[
            "void f(int *restrict a, int *b) { *a = 1; free(«b¦a»); } :: int *p = malloc(4); f(p, p);",
            "int f(int *restrict a, int *restrict b) { *a = 1; return *b; } :: int x[2] = {0}; f(x, x + «0¦1»);",
            "int f(int *restrict a, int *restrict b) { return «(*a = 1, *b)¦*a + *b»; } :: int x = 0; f(&x, &x);",
            "int g; void f(int *restrict a) { int *b = «&g¦a»; *a = 1; *b = 2; } :: f(&g);",
            "int x = 0; { int *restrict p = &x; *p = 1; «x++; }¦} x++;»",
            "void g(int *restrict b) { ++*b; } void f(int *restrict a, int *c) { *a = 1; g(«c¦a»); } :: int x; f(&x, &x);",
        ],
        Rule::OverlappingAssignment => {
            &["union { struct { int pad; struct s { int a, b; } s; } x; struct s y; } u = {0}; u.x.s = u.«y¦x.s»;"]
        }
        Rule::Unsequenced => &[
            "int i = 0; i = «i++¦i + 1»;",
            "int i = 0; i = «i++ + 0¦(i++, 0)»;",
            "int i = 0, j = 0, a[2]; a[i] = «i¦j»++;",
            "int i = 0, j = 0; i += («i¦j»++, 1);",
            "int f(int *a, int *b) { return *a + (*b)++; } :: int x = 0, y = 0; f(&x, &«x¦y»);",
            "int f(int a, int b) { return a; } :: int i = 0; i = f(i++, «i¦0»);",
            "int i = 0; (i = 0) «+¦||» (i = 0);",
            "struct { int a : 3, b : 3; } s = {0}; s.a++ + s.«a¦b»++;",
            "int a[2] = {0}; return a[a[«0¦1»]++];",
        ],
        Rule::CallType => &[
            "int f(int a) { return a; } :: ((int (*)(«long¦int»))f)(1);",
            "int f(a) «long¦char» a; { return a; } :: int (*p)() = f; p(1);",
            "int f(); int g(void) { return f(«¦1»); } int f(int a) { return a; } :: g();",
        ],
        Rule::LibraryType => &[
            "long labs(«int¦long»); :: labs(1);",
            "typedef struct { int «rem, quot¦quot, rem»; } div_t; div_t div(int, int); :: div(7, 2);",
        ],
        Rule::NoreturnReturns => &[
            "_Noreturn void f(void) { «¦exit(0);» } :: f();",
            "__attribute__((«noreturn¦noinline»)) void f(void) {} :: f();",
        ],
        Rule::Unreachable => &["if («1¦0») __builtin_unreachable();"],
        Rule::VariableArgument => &[
            "int f(int n, ...) { va_list a; va_start(a, n); n = va_arg(a, int); va_end(a); return n; } :: f(1«¦, 2»);",
            "void f(int n, ...) { va_list a; va_start(a, n); va_arg(a, long); va_end(a); } :: f(1, «2¦2L»);",
            "void g(__builtin_va_list a) { va_arg(a, int); } \
             void f(int n, ...) { va_list a; va_start(a, n); g(a); « va_arg(a, int);¦» va_end(a); } :: f(1, 2, 3);",
            "void f(int n, ...) { va_list a; va_start(a, n); «¦ va_end(a);» va_start(a, n); va_end(a); } :: f(1);",
            "void f(int n, ...) { va_list a; va_start(a, n); «¦va_end(a);» } :: f(1);",
        ],
        Rule::NullArgument => &["char a[1], *p = «0¦a»; memmove(a, p, 0);"],
        Rule::OverlappingCopy => {
            &["char a[4] = {0}; «memcpy¦memmove»(a, a + 1, 2);", "char a[8] = \"abc\"; strcpy(a + «3¦4», a);"]
        }
        Rule::Format => &["printf(\"%d\", «1L¦1»);", "printf(\"%s«%d¦%%»\", \"\");"],
        Rule::LibraryArgument => &[
            "int isdigit(int); :: isdigit(«-2¦-1»);",
            "int atoi(const char *); :: atoi(\"«¦-»2147483648\");",
            "long strtol(const char *, char **, int); :: strtol(\"0\", 0, «1¦2»);",
            "typedef struct { int quot, rem; } div_t; div_t div(int, int); :: div(1, «0¦1»);",
        ],
        Rule::InconsistentOrder => &[
            "COMPARE { return A «>¦-» B; } :: SORT(3);",
            "COMPARE { return A - B; } :: int key = 4; bsearch(&key, v + «0¦1», 2, 4, compare);",
        ],
        Rule::TruthResult => &[
            "int isdigit(int); :: int r = isdigit('1'); return r «> 0¦!= 0»;",
            "return __builtin_signbit(«-¦»0.0) == 1;",
            "return __builtin_isinf(-__builtin_inf()) «== 1¦!= 0»;",
            "return __builtin_isnan(«__builtin_nan(\"\")¦1.0») == 1;",
            "return «¦!!»__builtin_isfinite(1.0) == 1;",
            "return «¦!!»__builtin_isnormal(1.0) == 1;",
        ],
        Rule::MathResult => &[
            "__builtin_fmax(0.0, «-¦»0.0);",
            "__builtin_lround(«¦-»0x1p63);",
            "int e; __builtin_frexp(1 / «0.0¦1.0», &e);",
        ],
        Rule::Errno => &[
            "int *__errno_location(void); :: free(malloc(1)); «¦*__errno_location() = 0;» return *__errno_location();",
            "int *__errno_location(void); long strtol(const char *, char **, int); :: strtol(\"«x¦1»\", 0, 0); return *__errno_location();",
        ],
        Rule::EqualElements => &[
            "COMPARE { return A / 2 - B / 2; } :: v[2] = «4¦5»; SORT(3);",
            "COMPARE { return «A / 2 - B / 2¦A - B»; } :: int key = 4, w[] = {4, 5}; bsearch(&key, w, 2, 4, compare);",
        ],
        Rule::ComparisonCalls => &[
            "COMPARE { «g++¦g = 1»; return A - B; } :: SORT(2);",
            "COMPARE { g = 1; return A - B; } :: SORT(«1¦2»);",
            "COMPARE { if (A == «B¦A») g = 1; return A - B; } :: SORT(3);",
            "COMPARE { g = «A¦1»; return A - B; } :: SORT(3);",
            "COMPARE { if («!g¦1») g = 1; return A - B; } :: SORT(3);",
            "COMPARE { if (A == B) «exit(1)¦»; return A - B; } :: SORT(3);",
            "COMPARE { «puts¦strlen»(\"\"); return A - B; } :: SORT(3);",
            "COMPARE { return A - B + 0 * v[«0¦2»]; } :: SORT(2);",
            "COMPARE { return «(int *)a - (int *)b¦A - B»; } :: SORT(3);",
            "COMPARE { return A - B; } :: v[0] = «-2147483647¦-7»; SORT(3);",
        ],
        Rule::EvaluationOrder => &[
            "int *__errno_location(void); int z(void) { return *__errno_location() = 0; } :: strlen(\"a\"); strlen(\"b\") + «z()¦strlen(\"c\")»;",
            "int *p; int f(void) { «free(p)¦*p = 1»; return 0; } :: p = malloc(4); (p != 0) + f();",
            "int g, h; int f(void) { g = 1; return 0; } :: return «g¦h» - f();",
            "int g; int f(void) { g = «1¦0»; return 0; } :: return g - f();",
            "int g; int f(void) { return g = 1; } :: «g = g + f()¦g += f()»;",
            "int g, t[2]; int f(void) { return g = 1; } :: «t[g]¦g» = f();",
            "int g; int a(int x) { return x; } int (*t[])(int) = {a, a}; int f(void) { return g = 1; } :: t[«g¦0»](f());",
            "int i = 0; «i++¦i» + ({ return 0; 1; });",
            "int i = 0; ({ return 0; 1; }) + «i++¦i»;",
            "int i = 0, j = 0, a[] = {i++, «i¦j»};",
            "int f(int x) { int y = x; y++; return «printf(\"a\")¦y»; } :: f(1) + f(2);",
            "int f(int x) { if (x) exit(x); return 0; } :: f(1) + f(«2¦0»);",
            "int g; int f(void) { if (!g) exit(1); return 0; } int h(void) { return «g = 1¦g»; } :: f() + h();",
            "int f(int *p) { free(p); return 0; } :: int *p = calloc(1, 4); *p + f(«p¦0»);",
        ],
        Rule::Padding => &[
            "struct { char c; int i; } s; memset(&s, 0, 8); int *p = &s.i; «*p = 2;¦» return ((char *)&s)[1];",
            "struct { char c; int i; } s = {1, 2}; return ((char *)&s)[«1¦0»];",
            "struct { char c; int i; } s, t; memset(&s, 0, 8); memset(&t, 0, 8); «s.c = 0;¦» memcmp(&s, &t, 8);",
            "struct s { char c; int i; } g, t; :: «t = g¦memcpy(&t, &g, 8)»; return ((char *)&t)[1];",
            "union { struct { int a : «7¦8»; } s; char c; } u; u.c = 0; u.s.a = 1; return u.c;",
        ],
        Rule::RestOfUnion => &[
            "union { char c; int i; } u; u.i = 0; char *p = «&u.c¦(char *)&u»; *p = 1; return u.i;",
            "union { char c; int i; } u = {«0¦.i = 0»}; return u.i;",
            "union { char c, a[4]; int i; } u; u.i = 1; u.«c¦a[0]» = 0; return u.i;",
        ],
        Rule::Address => &[
            "int x; return (long)&x «> 4096¦!= 0»;",
            "int x = 0; return *(int *)(«int¦long»)&x;",
            "int x; union { int *p; char b[8]; } u = {«&x¦0»}; return u.b[7];",
            "int x = 0, *p = &x, *q; for (int i = 0; i < 8; i++) ((char *)&q)[i] = «+¦»((char *)&p)[i]; return *q;",
            "int x; return &x == (int *)«8¦0»;",
        ],
        Rule::AdjacentObjects => &["int a[2], b[2]; return a + «2¦1» == b;"],
        Rule::SharedLiterals => &[
            "const char *a = \"abc\", *b = «\"abc\"¦\"abd\"»; return a == b;",
            "const char *a = \"abc\", *b = \"bc\"; return a + «1¦0» == b;",
            "return &(«const¦» int){1} == &(const int){1};",
        ],
        Rule::NanBits => &[
            "float z = 0; union { float f; unsigned u; } v; v.f = «z¦1» / z; return v.u > 0;",
            "union { unsigned u; float f; } v = {0x7fc00000}, w; w.f = v.f; return «w.u > 0¦w.f == w.f»;",
        ],
        Rule::LongDoubleBits => &["union { «long¦» double d; char c; } u = {1}; return u.c;"],
        Rule::ComparisonResult => &[
            "int r = strcmp(\"a\", \"b\"); return r «== -1¦<= -1»;",
            "long r = memcmp(\"b\", \"a\", 1); return «2¦0» < r;",
            "return strcmp(\"a\", «\"b\"¦\"a\"») + 1;",
        ],
        Rule::ResultOfPuts => &["«return¦» puts(\"\");"],
        Rule::EmptyAllocation => &["malloc(«0¦1»);", "realloc(malloc(1), «0¦1»);"],
        Rule::FailedAllocation => &[
            "int *p = malloc(4); if (!p) return 0; int *q = malloc(4); if («!q¦p == q») __assert_fail(\"\", \"\", 1, \"\");",
        ],
    }
}

/// Spells out the shorthands of the cases that sort and search.
fn expanded(case: &str) -> String {
    let compare = "typedef int F(const void *, const void *); int g, v[] = {5, 3, 4}; \
        void qsort(void *, size_t, size_t, F *), *bsearch(const void *, const void *, size_t, size_t, F *); \
        int compare(const void *a, const void *b)";
    let Some(rest) = case.strip_prefix("COMPARE") else { return case.to_owned() };
    let rest = rest.replace('A', "*(int *)a").replace('B', "*(int *)b");
    format!("{compare} {rest}").replace("::", "void SORT(int n) { qsort(v, n, 4, compare); } ::")
}

fn both_sides(case: &str) -> [String; 2] {
    let case = expanded(case);
    let (before, rest) = case.split_once('«').unwrap();
    let (choices, after) = rest.split_once('»').unwrap();
    let (breaking, defined) = choices.split_once('¦').unwrap();
    [breaking, defined].map(|choice| format!("{before}{choice}{after}"))
}

#[test]
fn each_rule_is_broken_by_its_programs_and_not_by_their_neighbours() {
    let mut failures = Vec::new();
    for rule in Rule::iter() {
        let settings = Settings { allocations_may_fail: rule == Rule::FailedAllocation, ..SETTINGS };
        for [breaking, neighbour] in cases(rule).iter().copied().map(both_sides) {
            let answers = [&breaking, &neighbour].map(|text| answer_with(text, settings));
            if answers[0] != (Answer::Breaks { rule, line: 1 }) || !matches!(answers[1], Answer::Defined(_)) {
                failures.push(format!("{rule:?}: {breaking}\n  {}\n  {}", answers[0], answers[1]));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn an_allocation_that_may_fail_must_be_checked() {
    let settings = Settings { allocations_may_fail: true, ..SETTINGS };
    let [unchecked, checked] = both_sides("int *p = malloc(4); «¦if (p)» *p = 1;");
    assert_eq!(answer_with(&unchecked, settings), Answer::Breaks { rule: Rule::NullAccess, line: 1 });
    assert_eq!(answer_with(&checked, settings).name(), "defined");
    assert_eq!(answer(&unchecked).name(), "defined");
}

#[test]
fn what_a_run_reads_only_if_an_allocation_fails_is_listed_too() {
    let (text, settings) =
        (program("volatile int v = 0; if (!malloc(1)) return v;"), Settings { allocations_may_fail: true, ..SETTINGS });
    let choices = interpreted_by(&Clang::locate().unwrap(), &text, settings).choices;
    assert_eq!(choices, [Choice::TypeSizes(SETTINGS.data_model), Choice::VolatileIsQuiet].into());
}

#[test]
fn the_line_is_that_of_the_operator_even_after_a_call_and_within_a_macro() {
    let text = "\n#define HALF(x) (1 / (x))\nint zero(void) {\n return 0; } :: \nint a = 1;\nreturn HALF(zero());";
    assert_eq!(answer(text), Answer::Breaks { rule: Rule::DivisionByZero, line: 6 });
}

#[test]
fn a_choice_is_listed_only_where_the_run_relies_on_it() {
    let cases = [
        (Choice::SignOfChar, "char c = «200¦100»;"),
        (Choice::WrappingConversion, "int x = 70000; «short¦unsigned short» s = x;"),
        (Choice::ArithmeticShift, "int x = «-8¦8»; x >> 1;"),
        (Choice::NegativeBits, "int x = «-8¦8»; x & 1;"),
        (Choice::Representation, "int x = 1; return *(«char¦unsigned» *)&x;"),
        (Choice::Layout, "struct s { char c; int i; }; return sizeof(«struct s¦int»);"),
        (Choice::SignOfBitField, "struct { int a : 3; } s = {«-1¦1»}; return s.a;"),
        (Choice::SignOfEnum, "enum e { A }; «enum e¦int» x = A; return x - 1 < 0;"),
        (Choice::FloatingPoint, "«double¦long» x = 1; x / 3;"),
        (Choice::PointerConversion, "int x; («long¦void *»)&x;"),
        (Choice::AllocationsSucceed, "free(«malloc(1)¦0»);"),
        (Choice::PrintingSucceeds, "«puts¦strlen»(\"\");"),
        (Choice::VolatileIsQuiet, "«volatile¦» int x = 0; return x;"),
    ];
    let clang = Clang::locate().unwrap();
    for (choice, case) in cases {
        let is_listed = both_sides(case).map(|text| {
            let Interpreted { answer, choices, .. } = interpreted_by(&clang, &program(&text), SETTINGS);
            assert_eq!(answer.name(), "defined", "{text}: {answer}");
            choices.contains(&choice)
        });
        assert_eq!(is_listed, [true, false], "{case}");
    }
}

#[test]
fn a_block_is_lost_if_nothing_holds_it_when_main_returns() {
    let loses = |text: &str| matches!(answer(text), Answer::Defined(run) if run.loses_a_block);
    assert!(loses("void *p = malloc(8);") && loses("void **p = malloc(8); *p = p;"));
    assert!(!loses("void **g; :: g = malloc(8); *g = malloc(1);") && !loses("void *p = malloc(8); exit(0);"));
}

#[test]
fn only_the_built_in_itself_promises_the_sign_of_an_infinity() {
    let of = |name: &str| answer(&format!("\n#include <math.h>\n:: return {name}(-INFINITY) == -1;"));
    assert_eq!(of("isinf"), Answer::Breaks { rule: Rule::TruthResult, line: 3 });
    assert_eq!(of("__builtin_isinf_sign").to_string(), "defined: it exits with 1");
}
