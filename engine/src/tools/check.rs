//! Puts stored examples to an analyzer again, perhaps to another build of it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::analyzer::{Analyzer, Build, Setting};
use crate::interrogate::Claim;
use crate::native::Compilers;
use crate::pipeline::recheck;
use crate::process::{Context, Stop, Stopped};
use crate::report::Presence;
use crate::store::{Record, Store, StoredCase};
use crate::trial::{Bench, Case, Kind};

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
        let compilers = Compilers::default();
        let checked = examples.into_iter().map(|Stored { id, folder, example }| {
            let kind = example.as_ref().ok().and_then(|example| Some(example.record.as_ref()?.kind));
            let (outcome, reason) = match self.presence(example, &analyzer, &compilers, &context)? {
                Presence::Present(reason) => (Outcome::Violated, reason),
                Presence::Absent(reason) => (Outcome::Holds, reason),
                Presence::Unknown(reason) => (Outcome::Error, reason),
            };
            Ok(Checked { id, dir: folder.display().to_string(), kind, outcome, reason })
        });
        checked.collect()
    }

    /// Fails only if it is stopped.
    pub(super) fn presence(
        &self,
        example: Result<StoredCase>,
        analyzer: &Analyzer,
        compilers: &Compilers,
        context: &Context,
    ) -> Result<Presence> {
        let presence = example.and_then(|example| {
            let is_trusted = self.skip_calibration || example.record.as_ref().is_some_and(|it| it.trusts(analyzer));
            let bench = Bench::new(analyzer, compilers, self.timeout, context).trusting(is_trusted);
            let is_listed_for_good = example.record.as_ref().is_some_and(Record::stands_without_a_certificate);
            recheck(&self.case_for(analyzer, example), is_listed_for_good, &bench)
        });
        match presence {
            Err(error) if !error.is::<Stopped>() => Ok(Presence::Unknown(format!("{error:#}"))),
            presence => presence,
        }
    }

    /// The options and side branches of another analyzer's finding mean nothing to this one.
    fn case_for(&self, analyzer: &Analyzer, StoredCase { mut case, record }: StoredCase) -> Case {
        let data_model = record.as_ref().and_then(|record| record.evidence.data_model).unwrap_or_default();
        if record.is_none_or(|record| record.analyzer != analyzer.name()) {
            case.setting_mut().options.clear();
            *case.setting_mut() = analyzer.under(data_model, case.setting()).unwrap_or(case.setting().clone());
            if let Case::Program(case) = &mut case {
                case.isolated = matches!(case.claim, Claim::Crash(_) | Claim::Contradiction(_) | Claim::Disagreement);
            }
        }
        if let Some(words) = &self.options {
            case.setting_mut().options = Setting::fixed(words.clone()).options;
        }
        case
    }
}

struct Stored {
    id: Option<u64>,
    folder: PathBuf,
    example: Result<StoredCase>,
}

fn examples_in(folder: &Path, analyzer: &str) -> Result<Vec<Stored>> {
    let read = |id, folder: PathBuf| Stored { id, example: StoredCase::read(&folder), folder };
    if Store::holds_example(folder) {
        return Ok(vec![read(None, folder.to_owned())]);
    }
    let all = Store::examples_in(folder)?;
    let is_empty = all.is_empty() && Store::is_place_for_findings(folder);
    let is_others = |example: &StoredCase| example.record.as_ref().is_some_and(|record| record.analyzer != analyzer);
    let is_a_slowdown = |example: &StoredCase| *example.case.claim() == Claim::Slowdown;
    let all = all.into_iter().map(|(id, folder)| read(Some(id), folder));
    let mut own: Vec<Stored> = all.filter(|stored| !stored.example.as_ref().is_ok_and(is_others)).collect();
    // A mistyped path or analyzer must not pass for a build without bugs.
    ensure!(is_empty || !own.is_empty(), "{} holds no initial.c, and no findings for {analyzer}", folder.display());
    // One build alone cannot show it.
    own.retain(|stored| !stored.example.as_ref().is_ok_and(is_a_slowdown));
    Ok(own)
}
