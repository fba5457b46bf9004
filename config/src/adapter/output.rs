//! How an adapter file says to read an analyzer's output.

use serde::{Deserialize, Deserializer, Serialize};

use super::text::{Pattern, Words, pattern_with};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Output {
    /// A file that the analyzer writes, read after its standard output and error.
    pub file: Option<String>,
    /// Only what follows its last match is read.
    pub from: Option<Pattern>,
    /// The exit codes of a run that finished, whatever its verdicts.
    pub exit_codes: Vec<i32>,
    /// Must match for a run to count as finished.
    pub finished: Option<Pattern>,
    pub bounded: Option<Pattern>,
    pub gave_up: Option<Pattern>,
    pub out_of_memory: Option<Pattern>,
    /// The first that matches names the crash by its groups.
    #[serde(default)]
    pub crash: Vec<Pattern>,
    /// What it means when a finished run does not mention an assertion; by default, nothing.
    pub silence: Option<Verdict>,
    /// Whether it only volunteers some proofs, and says nothing of the other assertions.
    #[serde(default)]
    pub sporadic: bool,
    /// In a run for [`super::Purpose::Folding`], matches each assertion that became a constant before the analysis.
    #[serde(default, deserialize_with = "optional_pattern_with_line")]
    pub folded: Option<Pattern>,
    /// Matches each warning that it leaves out or guesses what a function does.
    #[serde(default, deserialize_with = "optional_pattern_with_function")]
    pub ignores: Option<Pattern>,
    #[serde(default)]
    pub verdicts: Vec<VerdictRule>,
    pub whole: Option<WholeVerdict>,
    #[serde(default)]
    pub alarms: Vec<AlarmRule>,
}

/// What an analyzer says of one assertion, from its strongest claim of safety to its weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Unreachable,
    Proved,
    Unknown,
    Refuted,
}

impl Verdict {
    pub fn in_words(self) -> &'static str {
        ["called unreachable", "proved", "not proved", "refuted"][self as usize]
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VerdictRule {
    #[serde(deserialize_with = "pattern_with_line")]
    pub pattern: Pattern,
    pub verdict: Verdict,
}

/// A warning after which the analyzer drops the executions that it warned of.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AlarmRule {
    pub pattern: Pattern,
    /// Matches that are no alarms.
    pub except: Option<Pattern>,
    /// Matches that a run which is clean under the sanitizers cannot have triggered.
    pub sanitized: Option<Pattern>,
}

/// For an analyzer that gives one verdict for all of its input.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WholeVerdict {
    pub safe: Pattern,
    #[serde(rename = "unsafe")]
    pub not_safe: Pattern,
}

/// What the analyzer claims of memory safety. For these five faults, it overrules each [`super::Check`].
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Memory {
    pub faults: Vec<Fault>,
    /// Any sign that it does not call the program safe, beside [`Output::alarms`].
    pub alarm: Option<Pattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    UseAfterFree,
    DoubleFree,
    NullAccess,
    OutOfBounds,
    Leak,
}

impl Fault {
    pub fn name(self) -> &'static str {
        ["use-after-free", "double-free", "null-access", "out-of-bounds", "leak"][self as usize]
    }

    pub fn in_words(self) -> &'static str {
        ["a use after free", "a double free", "a null access", "an out-of-bounds access", "a leak"][self as usize]
    }
}

/// How to get the inputs for which the analyzer refutes an assertion.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Counterexample {
    #[serde(default)]
    pub args: Words,
    /// Matches, in their order, the values that the function `__sherlock_read_CALL` stores.
    #[serde(deserialize_with = "pattern_with_bits")]
    pub input: Pattern,
}

fn pattern_with_line<'de, D: Deserializer<'de>>(from: D) -> Result<Pattern, D::Error> {
    pattern_with(from, &["line"])
}

fn optional_pattern_with_line<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Pattern>, D::Error> {
    pattern_with_line(from).map(Some)
}

fn optional_pattern_with_function<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Pattern>, D::Error> {
    pattern_with(from, &["function"]).map(Some)
}

fn pattern_with_bits<'de, D: Deserializer<'de>>(from: D) -> Result<Pattern, D::Error> {
    pattern_with(from, &["call", "bits"])
}
