//! The limits that an analyzer's makers have declared.

use serde::Deserialize;

use super::Pattern;

/// A wrong answer that meets each condition given here is no bug.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Exclusion {
    /// Where the limit is declared, in words for the user.
    pub reason: String,
    pub needs: Option<Need>,
    /// What the analyzer prints about the reduced program.
    pub output: Option<Pattern>,
    /// Options under which it has no such limit.
    pub unless: Option<Pattern>,
}

/// Something that reduction could not take away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Need {
    PointerWrite,
    /// A call of `qsort` or `bsearch`, and a variable that outlasts a call of the comparison function.
    ComparisonWithEffects,
}
