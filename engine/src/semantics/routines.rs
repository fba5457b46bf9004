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

    Malloc,
    Calloc,
    Realloc,
    Free,
    Alloca,

    Memcpy,
    Memmove,
    Memset,
    Memcmp,
    Memchr,
    Strlen,
    Strcmp,
    Strncmp,
    Strcpy,
    Strncpy,
    Strcat,
    Strchr,

    Printf,
    Sprintf,
    Puts,
    Putchar,

    Abs,
    Labs,
    Llabs,
    Fabs,
    Fabsf,
    Fmod,
    Fmodf,

    #[strum(disabled)]
    BuiltIn(BuiltIn),
}

/// These are known only with `__builtin_` before their name. The compiler has checked their arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum BuiltIn {
    Trap,
    Unreachable,
    Expect,
    Prefetch,
    #[strum(serialize = "inf", serialize = "inff", serialize = "huge_val", serialize = "huge_valf")]
    Infinity,
    #[strum(serialize = "nan", serialize = "nanf")]
    Nan,
    Isnan,
    Isinf,
    IsinfSign,
    Isfinite,
    #[strum(serialize = "popcount", serialize = "popcountl", serialize = "popcountll")]
    CountOnes,
    #[strum(serialize = "clz", serialize = "clzl", serialize = "clzll")]
    LeadingZeros,
    #[strum(serialize = "ctz", serialize = "ctzl", serialize = "ctzll")]
    TrailingZeros,
    #[strum(serialize = "bswap16", serialize = "bswap32", serialize = "bswap64")]
    SwapBytes,
    AddOverflow,
    SubOverflow,
    MulOverflow,
    VaStart,
    VaCopy,
    VaEnd,
}

impl Routine {
    pub fn named(name: &str) -> Option<Self> {
        match name.strip_prefix("__builtin_") {
            Some(rest) => rest.parse().or_else(|_| rest.parse().map(Self::BuiltIn)).ok(),
            None => name.parse().ok(),
        }
    }

    /// Its type, as C spells it with the typedefs that Clang has built in.
    pub fn prototype(self) -> Option<&'static str> {
        Some(match self {
            Self::Abort => "void (void)",
            Self::Exit => "void (int)",
            Self::AssertFail => "void (char *, char *, unsigned, char *)",
            Self::Malloc | Self::Alloca => "void *(__size_t)",
            Self::Calloc => "void *(__size_t, __size_t)",
            Self::Realloc => "void *(void *, __size_t)",
            Self::Free => "void (void *)",
            Self::Memcpy | Self::Memmove => "void *(void *, void *, __size_t)",
            Self::Memset | Self::Memchr => "void *(void *, int, __size_t)",
            Self::Memcmp => "int (void *, void *, __size_t)",
            Self::Strlen => "__size_t (char *)",
            Self::Strcmp => "int (char *, char *)",
            Self::Strncmp => "int (char *, char *, __size_t)",
            Self::Strcpy | Self::Strcat => "char *(char *, char *)",
            Self::Strncpy => "char *(char *, char *, __size_t)",
            Self::Strchr => "char *(char *, int)",
            Self::Printf => "int (char *, ...)",
            Self::Sprintf => "int (char *, char *, ...)",
            Self::Puts => "int (char *)",
            Self::Putchar | Self::Abs => "int (int)",
            Self::Labs => "long (long)",
            Self::Llabs => "long long (long long)",
            Self::Fabs => "double (double)",
            Self::Fabsf => "float (float)",
            Self::Fmod => "double (double, double)",
            Self::Fmodf => "float (float, float)",
            Self::BuiltIn(_) => return None,
        })
    }
}
