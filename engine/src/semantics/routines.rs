//! The functions of the C library, and the compilers' built-ins, that the interpreter knows.

use strum::EnumString;

/// Each is known under its own name, and with `__builtin_` before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Routine {
    Abort,
    #[strum(serialize = "exit", serialize = "_Exit", serialize = "_exit")]
    Exit,
    #[strum(serialize = "__assert_fail")]
    AssertFail,
    #[strum(serialize = "__errno_location")]
    ErrnoLocation,

    Malloc,
    Calloc,
    Realloc,
    Free,
    Alloca,

    Qsort,
    Bsearch,

    Printf,
    Sprintf,
    Snprintf,
    Vprintf,
    Vsprintf,
    Vsnprintf,
    Puts,
    Putchar,

    Abs,
    Labs,
    Llabs,
    Div,
    Ldiv,
    Lldiv,
    Ffs,
    Ffsl,
    Ffsll,

    Atoi,
    Atol,
    Atoll,
    Strtol,
    Strtoll,
    Strtoul,
    Strtoull,

    #[strum(disabled)]
    String(StringRoutine),
    #[strum(disabled)]
    Character(CharacterRoutine),
    /// With the name of the floating type that its suffix stands for.
    #[strum(disabled)]
    Math(MathRoutine, &'static str),
    #[strum(disabled)]
    BuiltIn(BuiltIn),
}

/// `<string.h>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum StringRoutine {
    Memcpy,
    Mempcpy,
    Memmove,
    Memset,
    Memcmp,
    Memchr,
    Strlen,
    Strnlen,
    Strcmp,
    Strncmp,
    Strcasecmp,
    Strncasecmp,
    Strcpy,
    Stpcpy,
    Strncpy,
    Strcat,
    Strncat,
    Strdup,
    Strndup,
    Strchr,
    Strrchr,
    Strstr,
    Strspn,
    Strcspn,
    Strpbrk,
    Strtok,
}

/// `<ctype.h>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum CharacterRoutine {
    Isalnum,
    Isalpha,
    Isblank,
    Iscntrl,
    Isdigit,
    Isgraph,
    Islower,
    Isprint,
    Ispunct,
    Isspace,
    Isupper,
    Isxdigit,
    Tolower,
    Toupper,
}

/// Those of `<math.h>` and `<complex.h>` whose results IEC 60559 gives exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum MathRoutine {
    Fabs,
    Floor,
    Ceil,
    Trunc,
    Round,
    #[strum(serialize = "rint", serialize = "nearbyint")]
    Rint,
    Lround,
    Llround,
    Lrint,
    Llrint,
    Sqrt,
    Fmod,
    Remainder,
    Fmin,
    Fmax,
    Fdim,
    Copysign,
    Nextafter,
    Fma,
    Modf,
    Frexp,
    #[strum(serialize = "ldexp", serialize = "scalbn")]
    Ldexp,
    Creal,
    Cimag,
    Conj,
}

/// These are known only with `__builtin_` before their name. The compiler has checked their arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum BuiltIn {
    Trap,
    Unreachable,
    Expect,
    Prefetch,
    #[strum(serialize = "inf", serialize = "inff", serialize = "infl")]
    #[strum(serialize = "huge_val", serialize = "huge_valf", serialize = "huge_vall")]
    Infinity,
    #[strum(serialize = "nan", serialize = "nanf", serialize = "nanl")]
    Nan,
    Isnan,
    Isinf,
    IsinfSign,
    Isfinite,
    Isnormal,
    Fpclassify,
    #[strum(serialize = "signbit", serialize = "signbitf", serialize = "signbitl")]
    Signbit,
    Isgreater,
    Isgreaterequal,
    Isless,
    Islessequal,
    Islessgreater,
    Isunordered,
    #[strum(serialize = "popcount", serialize = "popcountl", serialize = "popcountll")]
    CountOnes,
    #[strum(serialize = "parity", serialize = "parityl", serialize = "parityll")]
    Parity,
    #[strum(serialize = "clrsb", serialize = "clrsbl", serialize = "clrsbll")]
    RedundantSignBits,
    #[strum(serialize = "clz", serialize = "clzl", serialize = "clzll")]
    LeadingZeros,
    #[strum(serialize = "ctz", serialize = "ctzl", serialize = "ctzll")]
    TrailingZeros,
    #[strum(serialize = "bswap16", serialize = "bswap32", serialize = "bswap64")]
    SwapBytes,
    #[strum(serialize = "add_overflow")]
    #[strum(serialize = "sadd_overflow", serialize = "saddl_overflow", serialize = "saddll_overflow")]
    #[strum(serialize = "uadd_overflow", serialize = "uaddl_overflow", serialize = "uaddll_overflow")]
    AddOverflow,
    #[strum(serialize = "sub_overflow")]
    #[strum(serialize = "ssub_overflow", serialize = "ssubl_overflow", serialize = "ssubll_overflow")]
    #[strum(serialize = "usub_overflow", serialize = "usubl_overflow", serialize = "usubll_overflow")]
    SubOverflow,
    #[strum(serialize = "mul_overflow")]
    #[strum(serialize = "smul_overflow", serialize = "smull_overflow", serialize = "smulll_overflow")]
    #[strum(serialize = "umul_overflow", serialize = "umull_overflow", serialize = "umulll_overflow")]
    MulOverflow,
    VaStart,
    VaCopy,
    VaEnd,
}

impl Routine {
    pub fn named(name: &str) -> Option<Self> {
        match name.strip_prefix("__builtin_") {
            Some(rest) => Self::in_the_library(rest).or_else(|| rest.parse().map(Self::BuiltIn).ok()),
            None => Self::in_the_library(name),
        }
    }

    fn in_the_library(name: &str) -> Option<Self> {
        let math = |(suffix, ty)| Some(Self::Math(name.strip_suffix(suffix)?.parse().ok()?, ty));
        let plain =
            name.parse().or_else(|_| name.parse().map(Self::String)).or_else(|_| name.parse().map(Self::Character));
        plain.ok().or_else(|| [("", "double"), ("f", "float"), ("l", "long double")].into_iter().find_map(math))
    }

    /// Its type, as C spells it with the typedefs that the front end has built in.
    pub fn prototype(self) -> Option<String> {
        let prototype = match self {
            Self::Abort => "void (void)",
            Self::Exit => "void (int)",
            Self::AssertFail => "void (char *, char *, unsigned, char *)",
            Self::ErrnoLocation => "int *(void)",
            Self::Malloc | Self::Alloca => "void *(__size_t)",
            Self::Calloc => "void *(__size_t, __size_t)",
            Self::Realloc => "void *(void *, __size_t)",
            Self::Free => "void (void *)",
            Self::Qsort => "void (void *, __size_t, __size_t, int (*)(void *, void *))",
            Self::Bsearch => "void *(void *, void *, __size_t, __size_t, int (*)(void *, void *))",
            Self::Printf => "int (char *, ...)",
            Self::Sprintf => "int (char *, char *, ...)",
            Self::Snprintf => "int (char *, __size_t, char *, ...)",
            Self::Vprintf => "int (char *, __va_list_parameter)",
            Self::Vsprintf => "int (char *, char *, __va_list_parameter)",
            Self::Vsnprintf => "int (char *, __size_t, char *, __va_list_parameter)",
            Self::Puts | Self::Atoi => "int (char *)",
            Self::Putchar | Self::Abs | Self::Ffs | Self::Character(_) => "int (int)",
            Self::Labs => "long (long)",
            Self::Llabs => "long long (long long)",
            Self::Div => "div_t (int, int)",
            Self::Ldiv => "ldiv_t (long, long)",
            Self::Lldiv => "lldiv_t (long long, long long)",
            Self::Ffsl => "int (long)",
            Self::Ffsll => "int (long long)",
            Self::Atol => "long (char *)",
            Self::Atoll => "long long (char *)",
            Self::Strtol => "long (char *, char **, int)",
            Self::Strtoll => "long long (char *, char **, int)",
            Self::Strtoul => "unsigned long (char *, char **, int)",
            Self::Strtoull => "unsigned long long (char *, char **, int)",
            Self::String(routine) => routine.prototype(),
            Self::Math(routine, ty) => return Some(routine.prototype().replace('T', ty)),
            Self::BuiltIn(_) => return None,
        };
        Some(prototype.to_owned())
    }
}

impl StringRoutine {
    fn prototype(self) -> &'static str {
        match self {
            Self::Memcpy | Self::Mempcpy | Self::Memmove => "void *(void *, void *, __size_t)",
            Self::Memset | Self::Memchr => "void *(void *, int, __size_t)",
            Self::Memcmp => "int (void *, void *, __size_t)",
            Self::Strlen => "__size_t (char *)",
            Self::Strnlen => "__size_t (char *, __size_t)",
            Self::Strcmp | Self::Strcasecmp => "int (char *, char *)",
            Self::Strncmp | Self::Strncasecmp => "int (char *, char *, __size_t)",
            Self::Strcpy | Self::Stpcpy | Self::Strcat | Self::Strstr | Self::Strpbrk | Self::Strtok => {
                "char *(char *, char *)"
            }
            Self::Strncpy | Self::Strncat => "char *(char *, char *, __size_t)",
            Self::Strdup => "char *(char *)",
            Self::Strndup => "char *(char *, __size_t)",
            Self::Strchr | Self::Strrchr => "char *(char *, int)",
            Self::Strspn | Self::Strcspn => "__size_t (char *, char *)",
        }
    }
}

impl MathRoutine {
    /// `T` stands for the floating type.
    fn prototype(self) -> &'static str {
        match self {
            Self::Fabs | Self::Floor | Self::Ceil | Self::Trunc | Self::Round | Self::Rint | Self::Sqrt => "T (T)",
            Self::Lround | Self::Lrint => "long (T)",
            Self::Llround | Self::Llrint => "long long (T)",
            Self::Fmod | Self::Remainder | Self::Fmin | Self::Fmax | Self::Fdim | Self::Copysign | Self::Nextafter => {
                "T (T, T)"
            }
            Self::Fma => "T (T, T, T)",
            Self::Modf => "T (T, T *)",
            Self::Frexp => "T (T, int *)",
            Self::Ldexp => "T (T, int)",
            Self::Creal | Self::Cimag => "T (_Complex T)",
            Self::Conj => "_Complex T (_Complex T)",
        }
    }
}
