//! What the interpreter says of a program.

use bstr::BString;

use super::rules::Rule;
use crate::c::DataModel;

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Every order of evaluation, and every choice that C leaves open, gives this run.
    Defined(Run),
    /// The first thing that is undefined or unspecified.
    Breaks { rule: Rule, line: u32 },
    /// The run came to something that the interpreter does not know, or to one of its limits.
    Unsupported { construct: String, line: u32, is_a_limit: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub ending: Ending,
    pub output: BString,
    /// Whether `main` returned while a block was held by no static object and no other block.
    pub loses_a_block: bool,
    /// Whether any block is not freed at the end, however the run ends. If allocations may fail, that is in any run.
    pub leaves_a_block: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exits(i32),
    Aborts,
    Traps,
    /// The place is as `__FILE__` and `__LINE__` give it.
    FailsAssertion {
        file: BString,
        line: usize,
    },
}

/// What a defined run takes for granted. Most are choices of the target's ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Choice {
    TypeSizes(DataModel),
    SignOfChar,
    WrappingConversion,
    ArithmeticShift,
    NegativeBits,
    Representation,
    Layout,
    SignOfBitField,
    SignOfEnum,
    FloatingPoint,
    PointerConversion,
    AllocationsSucceed,
    PrintingSucceeds,
    VolatileIsQuiet,
    NoArguments,
}

impl Choice {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::TypeSizes(DataModel::Lp64) => "short has 16 bits and int 32, and long and pointers have 64",
            Self::TypeSizes(DataModel::Ilp32) => "short has 16 bits, int, long and pointers have 32, and long long 64",
            Self::SignOfChar if super::types::CHAR_IS_SIGNED => "plain char is signed",
            Self::SignOfChar => "plain char is unsigned",
            Self::WrappingConversion => "a conversion to a signed type that cannot hold the value wraps around",
            Self::ArithmeticShift => "a right shift of a negative number keeps its sign",
            Self::NegativeBits => "negative numbers are in two's complement",
            Self::Representation => "bytes are in little-endian order, and zero bytes make a null pointer",
            Self::Layout => "members are laid out as the System V ABI says",
            Self::SignOfBitField => "a bit-field of plain int is signed",
            Self::SignOfEnum => "an enum is an unsigned int, or an int if it has a negative constant",
            Self::FloatingPoint => "float and double follow IEC 60559, round to nearest and have no excess precision",
            Self::PointerConversion => "a conversion between a pointer and an integer keeps the address",
            Self::AllocationsSucceed => "allocations succeed",
            Self::PrintingSucceeds => "printing succeeds",
            Self::VolatileIsQuiet => "nothing outside the program changes a volatile object",
            Self::NoArguments => "the program is started without arguments",
        }
    }
}

impl Answer {
    /// One of "defined", "undefined", "unspecified" and "unsupported".
    pub fn name(&self) -> &'static str {
        match self {
            Self::Defined(_) => "defined",
            Self::Breaks { rule, .. } if rule.is_undefined() => "undefined",
            Self::Breaks { .. } => "unspecified",
            Self::Unsupported { .. } => "unsupported",
        }
    }
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exits(status) => write!(f, "it exits with {status}"),
            Self::Aborts => f.write_str("it calls abort"),
            Self::Traps => f.write_str("it traps"),
            Self::FailsAssertion { line, .. } => write!(f, "it fails the assertion at line {line}"),
        }
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let name = self.name();
        match self {
            Self::Defined(run) => write!(f, "{name}: {}", run.ending),
            Self::Breaks { rule, line } => write!(f, "{name} at line {line}: {} ({})", rule.in_words(), rule.clause()),
            Self::Unsupported { construct, line: 0, .. } => write!(f, "{name}: {construct}"),
            Self::Unsupported { construct, line, .. } => write!(f, "{name} at line {line}: {construct}"),
        }
    }
}
