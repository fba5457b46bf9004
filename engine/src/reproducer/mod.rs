//! The plainest program and command that show a finding's bug, for a reader who does not have Sherlock.
//!
//! The harness's own run comes first, and is the measure for all others: another spelling, or a command with fewer
//! arguments, counts only if the analyzer's answer stays the same.

mod likeness;
mod search;
mod shorten;
#[cfg(test)]
mod tests;

use crate::analyzer::Verdict;
use crate::question::QuestionId;

pub use search::Search;

/// One program and one command, or two of either for a claim about two answers.
#[derive(Clone, Debug)]
pub struct Reproducer {
    /// The first side comes first.
    pub runs: Vec<Run>,
    /// False if it is written as in a campaign.
    pub is_in_idiom: bool,
}

/// What was given to the analyzer, and what came of it.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub file: &'static str,
    pub text: String,
    /// The line of each assertion, from 1.
    pub assertions: Vec<(usize, QuestionId)>,
    /// The line that the wrong answer is about, from 1.
    pub line: Option<usize>,
    pub arguments: Vec<String>,
    /// As one would type it in the file's folder.
    pub command: String,
    pub output: String,
    pub verdict: Option<Verdict>,
    /// Whether the verdict is only that the output has nothing about the line.
    pub is_silent: bool,
    /// The analyzer's words for a false alarm of one of its own checks.
    pub alarm: Option<String>,
}
