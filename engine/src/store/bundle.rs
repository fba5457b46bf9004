//! The files of one hit or finding.

use std::path::Path;

use anyhow::{Context, Result};
use bstr::BString;

use super::record::Record;
use super::{files, journal};
use crate::analyzer::{Analyzer, DIAGRAM_FILE, INPUT_FILE};
use crate::question::Transformation;
use crate::reduce::{Conclusion, Confirmed, diagrams, neutral};

pub const RECORD: &str = "finding.toml";
pub const INITIAL: &str = "initial.c";
pub const INITIAL_INPUT: &str = "input-initial.c";
pub const COMMAND: &str = "command";
pub const OUTPUT: &str = "output.txt";
pub const INITIAL_OUTPUT: &str = "output-initial.txt";
pub const REPRODUCE: &str = "reproduce.c";
pub const SCHEDULE: &str = "schedule.txt";
pub const REPORT: &str = "report.md";

pub fn transformed_name(transformation: Transformation) -> String {
    format!("{}.c", transformation.name())
}

fn all_names() -> impl Iterator<Item = String> {
    let fixed = [
        INITIAL,
        INPUT_FILE,
        INITIAL_INPUT,
        COMMAND,
        OUTPUT,
        INITIAL_OUTPUT,
        REPRODUCE,
        DIAGRAM_FILE,
        SCHEDULE,
        REPORT,
    ];
    fixed.map(str::to_owned).into_iter().chain(Transformation::ALL.map(transformed_name))
}

#[derive(Clone, Debug)]
pub struct Bundle {
    pub record: Record,
    files: Vec<(String, BString)>,
}

impl Bundle {
    pub fn new(record: Record, confirmed: &Confirmed, analyzer: &Analyzer) -> Self {
        let Confirmed { case, evidence } = confirmed;
        let [initial, transformed] = neutral::write(&case.shown_pair());
        let mut files = vec![
            (INITIAL.to_owned(), initial),
            (transformed_name(record.transformation), transformed),
            (INPUT_FILE.to_owned(), evidence.transformed.input.clone()),
            (COMMAND.to_owned(), analyzer.script(&evidence.transformed.arguments).into()),
            (OUTPUT.to_owned(), evidence.transformed.output.clone().into()),
        ];
        if let Some(exec) = &evidence.initial {
            files.extend([
                (INITIAL_INPUT.to_owned(), exec.input.clone()),
                (INITIAL_OUTPUT.to_owned(), exec.output.clone().into()),
            ]);
        }
        files.extend(evidence.replay.as_ref().map(|(text, _)| (REPRODUCE.to_owned(), text.clone())));
        Self::with_report(record, files)
    }

    pub fn of_diagram(record: Record, confirmed: &diagrams::Confirmed, analyzer: &Analyzer) -> Self {
        let diagrams::Confirmed { exec, schedule, .. } = confirmed;
        let mut files = vec![
            (DIAGRAM_FILE.to_owned(), exec.input.clone()),
            (COMMAND.to_owned(), analyzer.script(&exec.arguments).into()),
            (OUTPUT.to_owned(), exec.output.clone().into()),
        ];
        files.extend(schedule.as_ref().map(|schedule| (SCHEDULE.to_owned(), schedule.to_string().into())));
        Self::with_report(record, files)
    }

    fn with_report(record: Record, files: Vec<(String, BString)>) -> Self {
        let mut bundle = Self { record, files };
        bundle.files.push((REPORT.to_owned(), super::report(&bundle, &[], &[]).into()));
        bundle
    }

    /// The reduced form of the hit that `earlier` describes.
    pub fn of_conclusion(conclusion: Conclusion, earlier: &Record, analyzer: &Analyzer) -> Self {
        let Conclusion { confirmed, kind, signature } = conclusion;
        let record = Record { kind, ..Record::of(&confirmed, analyzer, &earlier.adapter, earlier.origin.clone()) };
        Self::new(record.succeeding(earlier, signature), &confirmed, analyzer)
    }

    pub fn of_reduced_diagram(confirmed: &diagrams::Confirmed, earlier: &Record, analyzer: &Analyzer) -> Self {
        let record = Record::of_diagram(&confirmed.case, analyzer, &earlier.adapter, earlier.origin.clone());
        Self::of_diagram(record.succeeding(earlier, diagrams::signature(confirmed)), confirmed, analyzer)
    }

    pub fn read(folder: &Path) -> Result<Self> {
        journal::complete(folder)?;
        let record = files::read_versioned(&folder.join(RECORD))?;
        let record = record.with_context(|| format!("{} holds no {RECORD}", folder.display()))?;
        let mut found = Vec::new();
        for name in all_names() {
            found.extend(files::read(&folder.join(&name))?.map(|bytes| (name, bytes.into())));
        }
        Ok(Self { record, files: found })
    }

    pub fn is_better_than(&self, other: &Self) -> bool {
        let size = |bundle: &Self| (bundle.record.size(), crate::c::lexer::tokens(bundle.pair()[1].1).len());
        size(self) < size(other)
    }

    /// Empty if there is no such file.
    pub fn file(&self, name: &str) -> &[u8] {
        self.files.iter().find(|file| file.0 == name).map_or(&[], |file| &file.1)
    }

    /// The initial file and the transformed one, each with its name. A diagram is both.
    pub fn pair(&self) -> [(String, &[u8]); 2] {
        let names = match self.record.is_of_diagram() {
            true => [DIAGRAM_FILE; 2].map(str::to_owned),
            false => [INITIAL.to_owned(), transformed_name(self.record.transformation)],
        };
        names.map(|name| {
            let text = self.file(&name);
            (name, text)
        })
    }

    /// What the analyzer said of each file of the pair.
    pub fn outputs(&self) -> [&[u8]; 2] {
        [INITIAL_OUTPUT, OUTPUT].map(|name| self.file(name))
    }

    /// Into a folder that no reader looks at yet.
    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        for (name, bytes) in &self.files {
            files::write(&folder.join(name), bytes)?;
        }
        files::write(&folder.join(RECORD), toml::to_string(&self.record)?.as_bytes())
    }

    /// As a step of the journal that replaces an older example's files, and leaves any others alone.
    pub(super) fn write_over(&self, next: &Path) -> Result<()> {
        self.write(next)?;
        let mut lacking = all_names().filter(|name| self.files.iter().all(|file| file.0 != *name));
        lacking.try_for_each(|name| journal::strike_out(&next.join(name)))
    }
}
