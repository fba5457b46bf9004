//! Puts stored examples to an analyzer again, perhaps to another build of it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::analyzer::{Analyzer, Build, Setting};
use crate::interrogate::Claim;
use crate::native::{Rigor, Toolchain};
use crate::process::{Context, Stop, Stopped};
use crate::reduce::{Case, Confirmed, Dismissal, Judge, Kind, Stake, diagrams};
use crate::store::{Example, Record, Specimen, Store};

const ERRATIC: &str = "the analyzer gives different answers to the same input";

/// What to check with.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Check {
    pub analyzer: String,
    pub bin: Option<PathBuf>,
    /// In place of each finding's own.
    pub options: Option<Vec<String>>,
    pub timeout: Duration,
    /// Trust the adapter without trying it on programs with known answers.
    pub skip_calibration: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The bug is there.
    Violated,
    /// The analyzer answered, and the oracle holds.
    Holds,
    /// The analyzer or the folder is at fault.
    Error,
}

/// One entry of `sherlock check --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// `None` for a folder that was named by itself.
    pub id: Option<u64>,
    pub dir: String,
    /// `None` for a folder that Sherlock did not write.
    pub kind: Option<Kind>,
    pub outcome: Outcome,
    pub reason: String,
}

impl Check {
    /// `folder` holds one example, or is a `bug_files`, of which this analyzer's findings are checked.
    pub fn run(&self, folder: &Path, stop: &Stop) -> Result<Vec<Checked>> {
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let context = Context::until(stop);
        let analyzer = Build::choose(&self.analyzer, self.bin.as_deref(), &context)?.open(&context)?;
        let examples = examples_in(folder, analyzer.name())?;
        if examples.is_empty() {
            return Ok(Vec::new());
        }
        let toolchain = Toolchain::detect(&context)?;
        let checker = Checker { plan: self, analyzer: &analyzer, toolchain: &toolchain, context: &context };
        let checked = examples.into_iter().map(|Stored { id, folder, example }| {
            let kind = example.as_ref().ok().and_then(|example| Some(example.record.as_ref()?.kind));
            let (outcome, reason) = checker.check(example)?;
            Ok(Checked { id, dir: folder.display().to_string(), kind, outcome, reason })
        });
        checked.collect()
    }
}

struct Stored {
    id: Option<u64>,
    folder: PathBuf,
    example: Result<Example>,
}

fn examples_in(folder: &Path, analyzer: &str) -> Result<Vec<Stored>> {
    let read = |id, folder: PathBuf| Stored { id, example: Example::read(&folder), folder };
    if Store::holds_example(folder) {
        return Ok(vec![read(None, folder.to_owned())]);
    }
    let all = Store::examples_in(folder)?;
    let is_empty = all.is_empty() && Store::is_place_for_findings(folder);
    let is_others = |example: &Example| example.record.as_ref().is_some_and(|record| record.analyzer != analyzer);
    let all = all.into_iter().map(|(id, folder)| read(Some(id), folder));
    let own: Vec<Stored> = all.filter(|stored| !stored.example.as_ref().is_ok_and(is_others)).collect();
    // A mistyped path or analyzer must not pass for a build without bugs.
    ensure!(is_empty || !own.is_empty(), "{} holds no initial.c, and no findings for {analyzer}", folder.display());
    Ok(own)
}

/// Checks examples against one build.
pub(super) struct Checker<'a> {
    pub plan: &'a Check,
    pub analyzer: &'a Analyzer,
    pub toolchain: &'a Toolchain,
    pub context: &'a Context,
}

impl<'a> Checker<'a> {
    /// Fails only if it is stopped.
    pub fn check(&self, example: Result<Example>) -> Result<(Outcome, String)> {
        match example.and_then(|example| self.try_example(example)) {
            Err(error) if !error.is::<Stopped>() => Ok((Outcome::Error, format!("{error:#}"))),
            result => result,
        }
    }

    fn try_example(&self, Example { specimen, record }: Example) -> Result<(Outcome, String)> {
        let is_a_crash = record.as_ref().is_some_and(|record| record.kind == Kind::Crash);
        let own_record = record.filter(|record| record.analyzer == self.analyzer.name());
        let is_trusted =
            self.plan.skip_calibration || own_record.as_ref().is_some_and(|record| record.trusts(self.analyzer));
        // A crash rests on no verdict.
        if !is_trusted
            && !is_a_crash
            && let Err(flaw) = self.analyzer.calibrate_once(self.plan.timeout, self.context)?
        {
            return Ok((Outcome::Error, flaw.in_brief(self.analyzer)));
        }
        let options = match (&self.plan.options, &own_record) {
            (Some(words), _) => Some(Setting::fixed(words.clone()).options),
            (None, Some(_)) => None,
            (None, None) => Some(Vec::new()),
        };
        // Each has no memory of earlier answers.
        let judge = || Judge::new(self.analyzer, self.toolchain, self.plan.timeout, self.context).trusting(is_trusted);
        match specimen {
            Specimen::Diagram(mut case) => {
                case.setting.options = options.unwrap_or(case.setting.options);
                self.try_diagram(case, &judge())
            }
            Specimen::Program(mut case) => {
                ensure!(self.analyzer.adapter.diagrams.is_none(), "{} reads no C", self.analyzer.name());
                case.setting.options = options.unwrap_or(case.setting.options);
                if own_record.is_none() {
                    case.isolated = matches!(case.claim, Claim::Crash(_) | Claim::Contradiction(_));
                }
                self.try_program(case, judge)
            }
        }
    }

    fn try_program(&self, case: Case, judge: impl Fn() -> Judge<'a>) -> Result<(Outcome, String)> {
        let evidence = match judge().judge(&case, Rigor::Full, None)? {
            Ok(evidence) => evidence,
            Err(dismissal) => return without_the_bug(dismissal, || Ok(judge().judge(&case, Rigor::Full, None)?.err())),
        };
        let confirmed = Confirmed { case, evidence };
        if let Err(dismissal) = judge().repeat(&confirmed, Stake::Finding)? {
            return Ok((Outcome::Error, dismissal.to_string()));
        }
        let doubt = confirmed.evidence.caveats.doubts.first();
        // A contradiction is there whatever the program does, but a doubtful run disproves nothing.
        let outcome =
            if doubt.is_some() && confirmed.evidence.replay.is_some() { Outcome::Error } else { Outcome::Violated };
        let record = Record::of(&confirmed, self.analyzer, &self.plan.analyzer, Default::default());
        Ok((outcome, record.in_brief() + &doubt.map_or(String::new(), |doubt| format!(" But {doubt}."))))
    }

    fn try_diagram(&self, case: diagrams::Case, judge: &Judge) -> Result<(Outcome, String)> {
        let record = Record::of_diagram(&case, self.analyzer, &self.plan.analyzer, Default::default());
        let trial = || diagrams::try_case(case.clone(), judge);
        Ok(match trial()? {
            Err(dismissal) => return without_the_bug(dismissal, || Ok(trial()?.err())),
            Ok(confirmed) => match judge.repeat_diagram(&confirmed, Stake::Finding)? {
                Ok(()) => (Outcome::Violated, record.in_brief()),
                Err(dismissal) => (Outcome::Error, dismissal.to_string()),
            },
        })
    }
}

/// A bug is gone only if it is gone each time that `again` tries it.
fn without_the_bug(dismissal: Dismissal, again: impl Fn() -> Result<Option<Dismissal>>) -> Result<(Outcome, String)> {
    match &dismissal {
        Dismissal::Holds(_) => {}
        // It may be another bug, which hides this one, or the same in other words.
        Dismissal::Crashed(description) => {
            return Ok((
                Outcome::Error,
                format!("the analyzer crashed, which is not this finding's fault: {description}"),
            ));
        }
        _ => return Ok((Outcome::Error, dismissal.to_string())),
    }
    for _ in 0..Stake::Finding.repeats() {
        match again()? {
            Some(Dismissal::Holds(_)) => {}
            Some(Dismissal::Void(why)) => return Ok((Outcome::Error, why)),
            _ => return Ok((Outcome::Error, ERRATIC.into())),
        }
    }
    Ok((Outcome::Holds, dismissal.to_string()))
}
