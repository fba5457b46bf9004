//! `bug_files/`: one folder for each distinct bug.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::bundle::{INITIAL, RECORD, REPORT, transformed_name};
use super::files::{self, Lock};
use super::record::Record;
use super::{FORMAT, Store, journal};
use crate::analyzer::DIAGRAM_FILE;
use crate::question::Transformation;
use crate::reduce::{Case, neutral};

pub(super) const TRIAGE: &str = "triage.toml";
const DRAFT: &str = "draft.md";
/// The id of each finding that was written to, a line each, so that a reader need not look at them all.
pub(super) const CHANGES: &str = ".changes";

/// One distinct bug.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    pub id: u64,
    pub folder: PathBuf,
    pub record: Record,
    /// How often campaigns ran into it.
    pub hits: u64,
    pub triage: Triage,
}

impl Finding {
    /// The user's own copy of the report, which no smaller example replaces. It need not exist.
    pub fn draft(&self) -> PathBuf {
        self.folder.join(DRAFT)
    }

    pub fn write_draft(&self, report: &str) -> Result<()> {
        files::write(&self.draft(), report.as_bytes())
    }

    /// The draft if there is one, and else the report that is stored with the finding.
    pub fn report_text(&self) -> Result<String> {
        let text = files::read(&self.draft())?.or(files::read(&self.folder.join(REPORT))?);
        let text = text.with_context(|| format!("{} holds no {REPORT}", self.folder.display()))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}

/// What the user has made of a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Triage {
    #[serde(default)]
    format: u32,
    pub label: Label,
    #[serde(default)]
    pub note: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Label {
    #[default]
    New,
    Confirmed,
    Reported,
    Duplicate,
    Ignored,
}

impl Label {
    pub const ALL: [Self; 5] = [Self::New, Self::Confirmed, Self::Reported, Self::Duplicate, Self::Ignored];

    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Confirmed => "confirmed",
            Self::Reported => "reported",
            Self::Duplicate => "duplicate",
            Self::Ignored => "ignored",
        }
    }
}

impl Store {
    /// The most serious first, and then the shortest.
    pub fn findings(&self) -> Result<Vec<Finding>> {
        self.findings_with(&self.hit_counts()?)
    }

    /// Without their hits, which are in a file of each task's.
    pub(crate) fn uncounted_findings(&self) -> Result<Vec<Finding>> {
        files::sweep(&self.bug_files());
        self.findings_with(&BTreeMap::new())
    }

    fn findings_with(&self, hits: &BTreeMap<u64, u64>) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for (id, folder) in files::numbered(&self.bug_files())? {
            let read = journal::complete(&folder).and_then(|()| read_finding(id, folder, hits));
            findings.extend(files::unless_damaged(read)?);
        }
        findings.sort_by_key(|finding| (finding.record.kind, finding.record.lines, finding.id));
        Ok(findings)
    }

    pub fn finding(&self, id: u64) -> Result<Finding> {
        journal::complete(&self.folder_of(id))?;
        let finding = read_finding(id, self.folder_of(id), &self.hit_counts()?)?;
        finding.with_context(|| self.no_such(id))
    }

    fn no_such(&self, id: u64) -> String {
        format!("there is no finding {id} in {}", self.bug_files().display())
    }

    /// Without a new `note`, the old one stays.
    pub fn triage(&self, id: u64, label: Label, note: Option<String>) -> Result<()> {
        let (record, path) = (self.folder_of(id).join(RECORD), self.folder_of(id).join(TRIAGE));
        files::read_versioned::<Record>(&record)?.with_context(|| self.no_such(id))?;
        files::check_format(&path)?;
        let _lock = self.lock_findings()?;
        let old: Triage = files::unless_damaged(files::read_versioned(&path))?.unwrap_or_default();
        let triage = Triage { format: FORMAT, label, note: note.unwrap_or(old.note) };
        files::write(&path, toml::to_string(&triage)?.as_bytes())?;
        self.note_change(id)
    }

    pub(super) fn note_change(&self, id: u64) -> Result<()> {
        let path = self.bug_files().join(CHANGES);
        let written = files::open_to_append(&path)?.write_all(format!("{id}\n").as_bytes());
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Shows the best pair of a reduction in progress as `bug_files/0`.
    pub(crate) fn show_progress(&self, case: &Case) -> Result<()> {
        let folder = self.folder_of(0);
        let _lock = self.lock_findings()?;
        for other in Transformation::ALL.into_iter().filter(|other| *other != case.transformation()) {
            let _ = std::fs::remove_file(folder.join(transformed_name(other)));
        }
        let [initial, transformed] = neutral::write(&case.shown_pair());
        files::write_in_passing(&folder.join(INITIAL), &initial)?;
        files::write_in_passing(&folder.join(transformed_name(case.transformation())), &transformed)
    }

    /// The numbered folders in `folder`, if it is a `bug_files` or holds one.
    pub(crate) fn examples_in(folder: &Path) -> Result<Vec<(u64, PathBuf)>> {
        let nested = Self::at(folder).bug_files();
        files::numbered(if nested.is_dir() { &nested } else { folder })
    }

    /// Whether `folder` is a `bug_files` or an output folder, even one without findings.
    pub(crate) fn is_place_for_findings(folder: &Path) -> bool {
        let store = Self::at(folder);
        let is_bug_files =
            folder.canonicalize().is_ok_and(|folder| folder.file_name() == store.bug_files().file_name());
        is_bug_files || store.bug_files().is_dir() || store.campaigns().is_dir()
    }

    pub(crate) fn holds_example(folder: &Path) -> bool {
        folder.join(INITIAL).exists() || folder.join(DIAGRAM_FILE).exists()
    }

    pub(crate) fn folder_of(&self, id: u64) -> PathBuf {
        self.bug_files().join(id.to_string())
    }

    pub(super) fn lock_findings(&self) -> Result<Lock> {
        Lock::wait_for(&self.bug_files().join(".lock"))
    }
}

/// `None` for a folder that is not ours, such as one from the original tool.
pub(super) fn read_finding(id: u64, folder: PathBuf, hits: &BTreeMap<u64, u64>) -> Result<Option<Finding>> {
    let Some(record) = files::read_versioned(&folder.join(RECORD))? else {
        return Ok(None);
    };
    Ok(Some(Finding {
        id,
        record,
        hits: hits.get(&id).copied().unwrap_or(1),
        triage: files::read_versioned(&folder.join(TRIAGE))?.unwrap_or_default(),
        folder,
    }))
}
