//! What an adapter file says of an analyzer's own checks.

use serde::{Deserialize, Serialize};

use super::output::Fault;
use super::text::{Pattern, Words};
use super::version::Version;

/// Something that can go wrong in a run, and that an analyzer may look for without being given an assertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Property {
    DivisionByZero,
    SignedOverflow,
    Shift,
    FloatToInteger,
    /// One that changes the value.
    IntegerConversion,
    FloatOverflow,
    OutOfBounds,
    /// An access that leaves its member or row, but not its object.
    OutOfMember,
    NullAccess,
    UseAfterFree,
    DoubleFree,
    Leak,
    UnsetRead,
}

impl From<Fault> for Property {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::UseAfterFree => Self::UseAfterFree,
            Fault::DoubleFree => Self::DoubleFree,
            Fault::NullAccess => Self::NullAccess,
            Fault::OutOfBounds => Self::OutOfBounds,
            Fault::Leak => Self::Leak,
        }
    }
}

/// One of the analyzer's own checks.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Check {
    pub property: Property,
    /// What switches it on.
    #[serde(default)]
    pub args: Words,
    /// Matches each of its alarms, with the groups `line` and `function` where the output has them.
    pub alarm: Pattern,
    /// Options that switch it off, or under which it may rightly be wrong.
    pub unless: Option<Pattern>,
    pub since: Option<Version>,
    pub before: Option<Version>,
}
