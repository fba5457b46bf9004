//! The files of one example.

use std::path::Path;

use anyhow::{Context, Result};
use bstr::BString;

use super::record::Record;
use super::{files, journal};
use crate::analyzer::{DIAGRAM_FILE, INPUT_FILE};
use crate::question::Transformation;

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

pub(super) fn all_names() -> impl Iterator<Item = String> {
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

pub(super) fn write_record(folder: &Path, record: &Record) -> Result<()> {
    let record = Record { format: super::FORMAT, ..record.clone() };
    files::write(&folder.join(RECORD), toml::to_string(&record)?.as_bytes())
}

#[derive(Clone, Debug)]
pub struct Bundle {
    pub record: Record,
    files: Vec<(String, BString)>,
}

impl Bundle {
    /// It has no files yet.
    pub fn new(record: Record) -> Self {
        Self { record, files: Vec::new() }
    }

    /// `name` is one of this module's.
    pub fn add(&mut self, name: &str, bytes: impl Into<BString>) {
        self.files.push((name.to_owned(), bytes.into()));
    }

    pub fn read(folder: &Path) -> Result<Self> {
        journal::complete(folder)?;
        Self::read_untouched(folder, Path::new(""))
    }

    /// The example in this `part` of `folder`, such as its original. Nothing is written, even after a kill.
    pub(super) fn read_untouched(folder: &Path, part: &Path) -> Result<Self> {
        let place_of = |name: &str| journal::place_of(folder, &part.join(name));
        let record = place_of(RECORD).map_or(Ok(None), |path| files::read_versioned(&path))?;
        let record = record.with_context(|| format!("{} holds no {RECORD}", folder.display()))?;
        let mut found = Vec::new();
        for name in all_names() {
            let bytes = place_of(&name).map_or(Ok(None), |path| files::read(&path))?;
            found.extend(bytes.map(|bytes| (name, bytes.into())));
        }
        Ok(Self { record, files: found })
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

    /// The transformed program, or the diagram.
    pub fn program(&self) -> &[u8] {
        self.pair()[1].1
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
        write_record(folder, &self.record)
    }

    /// As a step of the journal that replaces an older example's files, and leaves any others alone.
    pub(super) fn write_over(&self, next: &Path) -> Result<()> {
        self.write(next)?;
        let mut lacking = all_names().filter(|name| self.files.iter().all(|file| file.0 != *name));
        lacking.try_for_each(|name| journal::strike_out(&next.join(name)))
    }
}
