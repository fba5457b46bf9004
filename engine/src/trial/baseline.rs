//! Puts a case to the baseline: an earlier build, whose bugs are no news.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::bench::Bench;
use super::case::Case;
use super::dismissal::{Dismissal, Reason};
use super::evidence::Standard;
use super::judge::{Repetitions, judge};
use crate::analyzer::{Analyzer, Setting};
use crate::interrogate::Claim;
use crate::native::Rigor;
use crate::process::Stopped;

/// The table `[evidence.baseline]` of `finding.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub standing: Standing,
    pub version: String,
    pub program: PathBuf,
    /// What the baseline makes of the example.
    pub says: String,
}

/// Which of the two builds had the bug, when they were last asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Standing {
    /// The build under test has it, and the baseline does not.
    Regression,
    /// The build under test no longer has it.
    Mended,
    /// Both have it.
    Shared,
    /// The baseline's answer does not tell.
    Unclear,
}

/// What one build makes of a case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Showing {
    HasTheBug,
    AnswersRightly(Dismissal),
    /// It gives up, refuses the program or crashes on it, so a smaller program may yet show the bug.
    DoesNotAnswer(Dismissal),
    /// It may say something else at another moment.
    Unclear(Dismissal),
}

impl Showing {
    pub fn of(case: &Case, bench: &Bench, standard: Standard) -> Result<Self> {
        let Err(dismissal) = judge(case, bench, standard)? else { return Ok(Self::HasTheBug) };
        Ok(match dismissal.reason {
            Reason::OracleHolds => Self::AnswersRightly(dismissal),
            // A crash's message changes with the names in the analyzer's source.
            Reason::OtherCrash if matches!(case.claim(), Claim::Crash(_)) => Self::HasTheBug,
            Reason::NoAnswer if dismissal.why == Dismissal::TIMED_OUT => Self::Unclear(dismissal),
            Reason::OtherCrash | Reason::NoAnswer | Reason::GaveUp | Reason::Unfit => Self::DoesNotAnswer(dismissal),
            Reason::Erratic
            | Reason::Doubted
            | Reason::Undefined
            | Reason::Disagreement
            | Reason::NoWitness
            | Reason::Uncalibrated
            | Reason::InBaseline => Self::Unclear(dismissal),
        })
    }

    /// A build lacks a bug only if it lacks it every time.
    pub fn repeatedly(case: &Case, bench: &Bench, repetitions: Repetitions) -> Result<Self> {
        let afresh = || Self::of(case, &bench.without_memory(), Standard::of(Rigor::Quick));
        let first = afresh()?;
        if matches!(&first, Self::DoesNotAnswer(why) | Self::Unclear(why) if why.reason == Reason::NoAnswer) {
            bench.analyzer.probe(case.setting(), bench.full_limit, &bench.context)?;
        }
        if matches!(first, Self::HasTheBug | Self::Unclear(_)) {
            return Ok(first);
        }
        for _ in 0..repetitions.count() {
            match afresh()? {
                Self::HasTheBug => return Ok(Self::HasTheBug),
                again if std::mem::discriminant(&again) == std::mem::discriminant(&first) => {}
                _ => return Ok(Self::Unclear(Dismissal::erratic())),
            }
        }
        Ok(first)
    }
}

impl Comparison {
    /// That the baseline does not answer is its last word only once the case `is_reduced`.
    pub fn of(showing: &Showing, baseline: &Analyzer, is_reduced: bool) -> Self {
        let (standing, says) = match showing {
            Showing::HasTheBug => (Standing::Shared, Dismissal::in_baseline().why),
            Showing::AnswersRightly(why) => (Standing::Regression, why.to_string()),
            Showing::DoesNotAnswer(why) if is_reduced => (Standing::Regression, why.to_string()),
            Showing::DoesNotAnswer(why) | Showing::Unclear(why) => (Standing::Unclear, why.to_string()),
        };
        Self { standing, version: baseline.version.clone(), program: baseline.program.clone(), says }
    }
}

impl Dismissal {
    /// It is not final, since the baseline may answer another time.
    pub fn without_the_baseline(comparison: &Comparison) -> Self {
        Self::new(Reason::NoAnswer, "the baseline gives no answer").with_detail(&comparison.says)
    }
}

/// `setting` without the random options that the baseline is too old or too new for. Those keep a program's meaning.
pub fn setting_for_the_baseline(setting: &Setting, analyzer: &Analyzer, baseline: &Analyzer) -> Setting {
    let (drawn, known) = (analyzer.only_random_options(setting), baseline.only_random_options(setting));
    let mut setting = setting.clone();
    setting.options.retain(|option| !drawn.contains(option) || known.contains(option));
    setting
}

/// A campaign waits out a fault of the build under test, but without its baseline it could only pass everything.
pub fn blaming_the_baseline<T>(result: Result<T>) -> Result<T> {
    result.map_err(|error| if error.is::<Stopped>() { error } else { anyhow!("the baseline has failed: {error:#}") })
}

impl Bench<'_> {
    /// `None` without a baseline. `ask` gets the case with the options that the baseline takes.
    pub fn in_baseline(
        &self,
        case: &Case,
        ask: impl FnOnce(&Case, &Bench) -> Result<Showing>,
    ) -> Result<Option<Showing>> {
        let Some(baseline) = self.baseline() else { return Ok(None) };
        let mut case = case.clone();
        *case.setting_mut() = setting_for_the_baseline(case.setting(), self.analyzer, baseline.analyzer);
        blaming_the_baseline(ask(&case, baseline)).map(Some)
    }

    /// Whether one quick trial shows the bug in the baseline.
    pub fn is_in_baseline(&self, case: &Case) -> Result<bool> {
        let showing = self.in_baseline(case, |case, bench| Showing::of(case, bench, Standard::of(Rigor::Quick)))?;
        Ok(showing == Some(Showing::HasTheBug))
    }

    /// `None` without a baseline.
    pub fn compare(&self, case: &Case, is_reduced: bool, repetitions: Repetitions) -> Result<Option<Comparison>> {
        let showing = self.in_baseline(case, |case, bench| Showing::repeatedly(case, bench, repetitions))?;
        Ok(showing.zip(self.baseline()).map(|(showing, it)| Comparison::of(&showing, it.analyzer, is_reduced)))
    }
}
