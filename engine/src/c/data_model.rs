//! The sizes that a target gives to C's types.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DataModel {
    /// That of x86-64: `long` and pointers have 64 bits.
    #[default]
    Lp64,
    /// That of i386 System V: they have 32 bits, and no scalar member is aligned to more than 4 bytes.
    Ilp32,
}

impl DataModel {
    pub const ALL: [Self; 2] = [Self::Lp64, Self::Ilp32];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lp64 => "LP64",
            Self::Ilp32 => "ILP32",
        }
    }

    /// As a command line has it.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Lp64 => "lp64",
            Self::Ilp32 => "ilp32",
        }
    }

    /// For gcc and clang. With SSE, floating values have no excess precision.
    pub(crate) fn compiler_flags(self) -> &'static [&'static str] {
        match self {
            Self::Lp64 => &[],
            Self::Ilp32 => &["-m32", "-msse2", "-mfpmath=sse"],
        }
    }

    /// In bytes. It is that of `long` too.
    pub(crate) const fn pointer_size(self) -> u64 {
        match self {
            Self::Lp64 => 8,
            Self::Ilp32 => 4,
        }
    }
}
