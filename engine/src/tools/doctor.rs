//! Says of an analyzer whether it is there, and whether its adapter reads it rightly.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::analyzer::{Analyzer, Build, Flaw};
use crate::process::{Context, Stop, Stopped};

const LEAST_PATIENCE: Duration = Duration::from_secs(30);

/// One entry of `sherlock doctor --json`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    pub analyzer: String,
    pub found: bool,
    pub version: Option<String>,
    pub calibrated: bool,
    /// What went wrong or, for an analyzer that was not found, how to get it.
    pub problem: Option<String>,
    /// The command, the input and the output that show the problem.
    pub evidence: Option<String>,
    /// How to mend the problem, or to waive the check.
    pub advice: Option<String>,
    pub program: Option<String>,
    pub install: String,
    /// The versions with which the adapter has really been run. Without any, it was written from the source.
    pub versions_run: Vec<String>,
    /// The checks that the adapter waives.
    pub waived: Vec<String>,
    /// A sentence for each random option that this build cannot take.
    pub dropped: Vec<String>,
}

/// Fails only if there is no such adapter or release, or on `stop`.
pub fn diagnose(name: &str, bin: Option<&Path>, stop: &Stop) -> Result<Diagnosis> {
    let context = Context::until(stop);
    let build = Build::choose(name, bin, &context)?;
    let program = build.locate().map(|path| path.display().to_string());
    let mut diagnosis = Diagnosis {
        analyzer: build.adapter.name.clone(),
        install: build.adapter.install.clone(),
        versions_run: build.adapter.versions_run.clone(),
        waived: build.adapter.waive.clone(),
        found: program.is_some(),
        program,
        ..Diagnosis::default()
    };
    match build.open(&context).and_then(|analyzer| diagnosis.examine(&analyzer, &context)) {
        Ok(()) => diagnosis.calibrated = diagnosis.problem.is_none(),
        Err(error) if error.is::<Stopped>() => return Err(error),
        Err(error) => diagnosis.problem = Some(format!("{error:#}")),
    }
    Ok(diagnosis)
}

impl Diagnosis {
    /// Whether [`diagnose`] would find a program for this adapter. It starts none.
    pub fn is_found(name: &str) -> bool {
        Build::choose(name, None, &Context::default()).is_ok_and(|build| build.locate().is_some())
    }

    fn examine(&mut self, analyzer: &Analyzer, context: &Context) -> Result<()> {
        self.version = Some(analyzer.version.clone());
        let limit = analyzer.usual_timeout().max(LEAST_PATIENCE);
        let calibration = match analyzer.calibrate(limit, context)? {
            Ok(()) => analyzer.calibrate_checks(false, limit, context)?,
            flawed => flawed,
        };
        if let Err(flaw) = calibration {
            self.advice = flaw.advice(analyzer);
            (self.problem, self.evidence) = (Some(flaw.problem), Some(flaw.evidence));
            return Ok(());
        }
        let dropped = analyzer.try_each_option(limit, context)?;
        self.dropped = dropped.iter().map(ToString::to_string).collect();
        let is_expected = |options: &[Vec<String>]| options.iter().any(|option| analyzer.may_lack(option));
        if let Some(mistake) = dropped.iter().find(|dropped| !is_expected(&dropped.options)) {
            let Flaw { problem, evidence, .. } = &mistake.flaw;
            self.problem =
                Some(format!("a trivial program fails under the [[option]] `{}`: {problem}", mistake.words()));
            self.evidence = Some(evidence.clone());
            self.advice = Some(
                "A campaign drops it and goes on. Mend its spelling, give it a `since` or a `before`, \
                 or mark it `optional` if only some builds have it."
                    .into(),
            );
        }
        Ok(())
    }
}
