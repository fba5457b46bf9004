//! The table `[coverage]` of an adapter file.

use serde::Deserialize;

use super::text::Pattern;

/// Which code counts as the analyzer's, and what may be put to it in order to reach more of that.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CoveredCode {
    /// Matches the names of the programs and libraries that hold the analysis. By default, that is the program alone.
    pub files: Option<Pattern>,
    /// Matches the symbols of the functions that count, as `nm` prints them. By default, all do.
    pub functions: Option<Pattern>,
    /// Whether mutants may call functions such as `open`. An analyzer that really makes such calls must not get them.
    #[serde(default)]
    pub system_calls: bool,
}
