//! A finding as a regression test.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use sherlock_config::Adapter;
use sherlock_config::adapter::TestFormat;

use super::report::{RUN_TIME, culprit_of, open_its_build};
use crate::analyzer::{Analyzer, Spelling};
use crate::process::{Context, Stop, Stopped};
use crate::report::{TestOfAFinding, demand_of};
use crate::reproducer::Search;
use crate::store::{Finding, StoredCase};
use crate::trial::{Certainty, Kind};

/// A test for an analyzer's own suite, which fails until a finding's bug is mended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RegressionTest {
    /// Such as "a lit test for clang/test/Analysis".
    pub description: String,
    /// Each file's relative path and its text.
    pub files: Vec<(PathBuf, String)>,
    /// What the user should know before relying on it.
    pub warnings: Vec<String>,
}

impl RegressionTest {
    /// Runs the finding's analyzer a few times, to find the plainest program and options that show the bug.
    pub fn of(finding: &Finding, stop: &Stop) -> Result<Self> {
        let (record, case, context) = (&finding.record, StoredCase::read(&finding.folder)?.case, Context::until(stop));
        let (Some(case), Some((demand, index))) = (case.program(), demand_of(record)) else {
            bail!(
                "finding {} is about a diagram, a slowdown or an analyzer that gives up, and there is no format for tests of those",
                finding.id
            );
        };
        let mut warnings = Vec::new();
        if record.doubt().is_some() || record.certainty().is_some_and(|it| it != Certainty::Certified) {
            warnings.push("the finding is not certified, so the test may demand what is false".to_owned());
        }
        match record.kind {
            Kind::Imprecision => warnings.push("widening may explain this answer, so it may be no bug".to_owned()),
            Kind::LostProof => warnings.push("the baseline has not run this test, so try it there".to_owned()),
            _ => {}
        }
        let (analyzer, is_there) = match open_its_build(finding, &context) {
            Err(error) if !error.is::<Stopped>() => {
                warnings.push(format!("nothing has shown that the test fails, since {error:#}"));
                let adapter = Adapter::find(&record.adapter_near(finding.root()))?;
                (Analyzer::absent(adapter, record.program.clone(), &record.version), false)
            }
            opened => (opened?, true),
        };
        let search = Search::new(&analyzer, case, culprit_of(case, record), &context);
        let shown = if is_there { search.run(RUN_TIME.max(analyzer.usual_timeout()))? } else { None };
        if is_there && shown.is_none() {
            let build = format!("{} {}", analyzer.name(), analyzer.version);
            warnings.push(format!("nothing has shown that the test fails, since {build} does not show the bug now"));
        }
        let reproducer = shown.or_else(|| search.untried()).context("the program cannot be written")?;

        let sv_comp = TestFormat::sv_comp()?;
        let format = analyzer.adapter.test.as_ref().unwrap_or(&sv_comp);
        let mut run = reproducer.runs[index].clone();
        if let Some((idiom, form)) = format.idiom.as_ref().and_then(|idiom| Some((idiom, idiom.assertions.first()?))) {
            run = search
                .respelled(index, &run, Spelling::Idiom(idiom, form))
                .with_context(|| format!("the program defines a function that {} needs", format.description))?;
        }
        let (name, data_model) = (format!("sherlock-{}", finding.id), analyzer.data_model(&case.setting));
        let files = TestOfAFinding { name, record, demand, run: &run, data_model }.files(format)?;
        let files = files.into_iter().map(|(path, text)| (path.into(), text)).collect();
        Ok(Self { description: format.description.clone(), files, warnings })
    }

    /// Writes nothing if `folder` has a different file under one of the names.
    pub fn write_into(&self, folder: &Path) -> Result<()> {
        let mut lacking = Vec::new();
        for (name, text) in &self.files {
            let path = folder.join(name);
            match path.symlink_metadata() {
                Err(error) if error.kind() == ErrorKind::NotFound => lacking.push((path, text)),
                Err(error) => return Err(error).with_context(|| format!("cannot write {}", path.display())),
                Ok(_) if path.is_file() && std::fs::read(&path).is_ok_and(|old| old == text.as_bytes()) => {}
                Ok(_) => bail!("{} is already there, and differs: remove it, or name another folder", path.display()),
            }
        }
        lacking.into_iter().try_for_each(|(path, text)| {
            let written = std::fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| std::fs::File::create_new(&path)?.write_all(text.as_bytes()));
            written.with_context(|| format!("cannot write {}", path.display()))
        })
    }
}
