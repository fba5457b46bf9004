//! What an adapter file says of its project's customs: how people there write a program, an issue and a test.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::VersionQuery;
use super::checks::Property;
use super::output::{AlarmRule, Verdict, VerdictRule};
use super::text::Pattern;
use crate::document;

/// When some of the arguments that every run gets are part of the command in a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum InReports {
    #[default]
    Always,
    /// Only if the answer changes without them.
    IfNeeded,
    /// If needed, and whenever the program has an assertion.
    WithAssertions,
    /// If needed, and whenever the program has a loop or recursion, which could be cut short unseen.
    WithLoops,
    /// If needed, and whenever the wrong answer is about a line outside `main`, whose call could be skipped unseen.
    OutsideMain,
    /// They change only what is printed, and tell whether an answer is complete. So they are the last to go.
    ToCheck,
    /// They only spare a campaign time or output.
    Never,
}

/// How the analyzer's own users write a program.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Idiom {
    /// The ways to write an assertion, the most usual first.
    #[serde(rename = "assert")]
    pub assertions: Vec<IdiomaticAssertion>,
    pub assume: String,
    /// An expression that ends the execution silently.
    pub stop: String,
    /// The expression for `__VERIFIER_nondet_NAME()`, by that name. Any other becomes `nondet_NAME()`.
    #[serde(default)]
    pub inputs: BTreeMap<String, String>,
    /// Whether input functions keep their `__VERIFIER_`.
    #[serde(default)]
    pub verifier_names: bool,
    /// The line that a program needs if it has this word. A key that ends in `_` stands for all that start so.
    #[serde(default)]
    pub declarations: BTreeMap<String, String>,
    /// A rule with the group `condition` counts only where that is an assertion's whole condition.
    #[serde(default)]
    pub verdicts: Vec<VerdictRule>,
    /// Those that only a command with fewer arguments raises. A report's command brings in no new one.
    #[serde(default)]
    pub alarms: Vec<AlarmRule>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct IdiomaticAssertion {
    /// `{condition}` and `{number}` are filled in.
    pub statement: String,
    /// What it means when a finished run does not mention it; by default, nothing.
    pub silence: Option<Verdict>,
}

/// The project's form for an issue.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct IssueForm {
    /// Where to file it.
    pub tracker: Option<String>,
    /// Templates of Markdown.
    pub title: Option<String>,
    pub body: Option<String>,
    /// Whether the tracker folds `<details>` away.
    #[serde(default)]
    pub folds: bool,
    /// Each match of its pattern is a line of `{build}`.
    pub build: Option<VersionQuery>,
    /// Matches the lines of output that a report leaves out.
    pub noise: Option<Pattern>,
}

/// How the project's suite has a regression test.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TestFormat {
    /// Such as "a lit test for clang/test/Analysis".
    pub description: String,
    /// Templates, by a template of their relative path.
    pub files: BTreeMap<String, String>,
    /// For a suite that does not use the adapter's.
    pub idiom: Option<Idiom>,
    /// They turn the command's arguments into `{options}`, in this order.
    #[serde(default)]
    pub rewrites: Vec<Rewrite>,
    /// The first of its groups that matches in a false alarm's line is `{alarm}`.
    pub alarm: Option<Pattern>,
    /// What a program must not hold, such as text that the suite would obey.
    #[serde(default)]
    pub obstacles: Vec<Obstacle>,
    /// The first that fits applies.
    #[serde(rename = "expect")]
    pub expectations: Vec<Expectation>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Obstacle {
    pub pattern: Pattern,
    pub why: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rewrite {
    pub from: Pattern,
    #[serde(default)]
    pub to: String,
}

/// What a test asks of a mended analyzer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Demand {
    NoProof,
    Proof,
    Alarm,
    NoAlarm,
    NoCrash,
}

/// How a test makes one [`Demand`].
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Expectation {
    #[serde(rename = "for")]
    pub demand: Demand,
    /// Only for these checks; by default for all.
    pub properties: Option<Vec<Property>>,
    /// Only if the line with the wrong answer matches this.
    pub statement: Option<Pattern>,
    /// Ends the line with the wrong answer.
    pub remark: Option<String>,
    /// Ends the line of each other assertion.
    pub other_remark: Option<String>,
    /// More placeholders for the files. These are templates too.
    #[serde(default)]
    pub fill: BTreeMap<String, String>,
}

impl Idiom {
    pub(super) fn check(&self) -> Result<()> {
        ensure!(!self.assertions.is_empty(), "an idiom needs an `assert`");
        for template in self.assertions.iter().map(|it| &it.statement).chain([&self.assume]) {
            let is_fit = template.contains("{condition}") && !template.contains('\n');
            ensure!(is_fit, "`{template}` in an idiom must be one line with `{{condition}}` in it");
        }
        Ok(())
    }
}

impl TestFormat {
    /// For an analyzer whose adapter has no format.
    pub fn sv_comp() -> Result<Self> {
        document::parse(include_str!("sv-comp.toml"), "sv-comp.toml")
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(!self.files.is_empty(), "the table [test] needs `files`");
        for path in self.files.keys() {
            let stays_inside = path.split('/').all(|part| !["", ".", ".."].contains(&part));
            ensure!(stays_inside, "`{path}` in [test.files] must be a relative path without `.` or `..`");
        }
        self.idiom.iter().try_for_each(Idiom::check)
    }
}
