//! `bug_files/`: one folder for each distinct bug.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::bundle::{INITIAL, RECORD, REPORT, transformed_name};
use super::files::{self, Lock};
use super::record::Record;
use super::triage::{Label, Triage};
use super::{Store, journal};
use crate::analyzer::DIAGRAM_FILE;
use crate::process::Stamp;
use crate::question::Transformation;
use crate::trial::{ProgramCase, neutral};

const DRAFT: &str = "draft.md";
pub(super) const LOCK: &str = ".lock";
pub(super) const DUPLICATES: &str = "duplicates";
/// It marks a duplicate whose hits count for the finding that holds it. Format 1 counted those itself.
pub(super) const JOINED: &str = ".joined";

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
    /// The ids of the findings that turned out to be this one.
    joined: Vec<u64>,
}

impl Finding {
    /// Whether it was listed before it was reduced, and the user has not labelled it since.
    pub(crate) fn is_provisional(&self) -> bool {
        !self.record.reduced && self.triage.label == Label::New
    }

    /// Whether it may still leave the list of bugs: it was listed before its trial was over, and has no label.
    pub(crate) fn is_on_probation(&self) -> bool {
        self.is_provisional() || self.record.is_uncertified() && self.triage.label == Label::New
    }

    /// Whether the user has labelled it, or written anything about it.
    pub(crate) fn is_triaged(&self) -> bool {
        self.triage.label != Label::New || !self.triage.note.is_empty() || self.draft().exists()
    }

    /// Its own id, and those of the findings that have become part of it.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        std::iter::once(self.id).chain(self.joined.iter().copied())
    }

    pub(crate) fn add_ids_of(&mut self, other: &Self) {
        self.joined.extend(other.ids());
    }

    /// `counts` has the hits of all campaigns, by id.
    pub(super) fn hits_among(&self, counts: &BTreeMap<u64, u64>) -> u64 {
        self.ids().filter_map(|id| counts.get(&id)).sum::<u64>().max(1)
    }

    /// The output folder that it is in.
    pub(crate) fn root(&self) -> &Path {
        self.folder.ancestors().nth(2).unwrap_or(&self.folder)
    }

    /// The user's own copy of the report, which no smaller example replaces. It need not exist.
    pub fn draft(&self) -> PathBuf {
        self.folder.join(DRAFT)
    }

    pub fn write_draft(&self, report: &str) -> Result<()> {
        let _lock = Lock::wait_for(&self.folder.with_file_name(LOCK))?;
        files::write(&self.draft(), report.as_bytes())
    }

    /// The draft if there is one, and else the report that is stored with the finding.
    pub fn report_text(&self) -> Result<String> {
        let text = files::read(&self.draft())?.or(files::read(&self.folder.join(REPORT))?);
        let text = text.with_context(|| format!("{} holds no {REPORT}", self.folder.display()))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}

impl Store {
    /// By their [`Finding::rank`].
    pub fn findings(&self) -> Result<Vec<Finding>> {
        self.findings_with(&self.hit_counts()?)
    }

    /// Without their hits, which are in a file of each task's.
    pub(crate) fn uncounted_findings(&self) -> Result<Vec<Finding>> {
        self.findings_with(&BTreeMap::new())
    }

    fn findings_with(&self, hits: &BTreeMap<u64, u64>) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for (id, folder) in files::numbered(&self.bug_files())? {
            let read = journal::complete(&folder).and_then(|()| read_finding(id, folder, hits));
            findings.extend(files::unless_damaged(read)?);
        }
        findings.sort_by_cached_key(Finding::rank);
        Ok(findings)
    }

    /// The id of the finding that `id` has become part of, or else `id` itself.
    pub(crate) fn current_id(&self, id: u64) -> Result<u64> {
        if self.folder_of(id).exists() {
            return Ok(id);
        }
        let holds_it =
            |(_, folder): &(u64, PathBuf)| folder.join(DUPLICATES).join(id.to_string()).join(JOINED).exists();
        Ok(files::numbered(&self.bug_files())?.into_iter().find(holds_it).map_or(id, |(holder, _)| holder))
    }

    /// For the id of a finding that has become part of another, it is that one.
    pub fn finding(&self, id: u64) -> Result<Finding> {
        let id = self.current_id(id)?;
        journal::complete(&self.folder_of(id))?;
        let finding = read_finding(id, self.folder_of(id), &self.hit_counts()?)?;
        finding.with_context(|| self.no_such(id))
    }

    /// Without its hits. `None` if it is gone or damaged.
    pub(crate) fn uncounted_finding(&self, id: u64) -> Result<Option<Finding>> {
        let folder = self.folder_of(id);
        files::unless_damaged(journal::complete(&folder).and_then(|()| read_finding(id, folder, &BTreeMap::new())))
    }

    /// It changes when a finding comes or goes.
    pub(crate) fn stamp_of_findings(&self) -> Stamp {
        Stamp::of(&self.bug_files())
    }

    pub(crate) fn finding_ids(&self) -> Result<BTreeSet<u64>> {
        Ok(files::numbered(&self.bug_files())?.into_iter().map(|(id, _)| id).collect())
    }

    fn no_such(&self, id: u64) -> String {
        format!("there is no finding {id} in {}", self.bug_files().display())
    }

    /// Without a new `note`, the old one stays.
    pub fn triage(&self, id: u64, label: Label, note: Option<String>) -> Result<()> {
        let existing = || {
            let id = self.current_id(id)?;
            files::read_versioned::<Record>(&self.folder_of(id).join(RECORD))?.with_context(|| self.no_such(id))?;
            anyhow::Ok(id)
        };
        existing()?;
        self.check_format()?;
        let _lock = Lock::wait_for(&self.bug_files().join(LOCK))?;
        // It may have joined another while the lock was awaited.
        let id = existing()?;
        Triage::change(&self.folder_of(id), label, note)?;
        self.note_change(id)
    }

    /// Shows the best pair of a reduction in progress as `bug_files/0`.
    pub(crate) fn show_progress(&self, case: &ProgramCase) -> Result<()> {
        let folder = self.folder_of(0);
        // The next step will be shown.
        let Some(_lock) = Lock::try_for(&self.bug_files().join(LOCK))? else { return Ok(()) };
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
}

/// The ids of the findings that have become part of the one in `folder`.
pub(super) fn joined_ids(folder: &Path) -> Vec<u64> {
    let duplicates = files::numbered(&folder.join(DUPLICATES)).unwrap_or_default().into_iter();
    duplicates.filter(|(_, duplicate)| duplicate.join(JOINED).exists()).map(|(id, _)| id).collect()
}

/// `None` for a folder that is not ours, such as one from the original tool.
pub(super) fn read_finding(id: u64, folder: PathBuf, hits: &BTreeMap<u64, u64>) -> Result<Option<Finding>> {
    let Some(record) = files::read_versioned(&folder.join(RECORD))? else {
        return Ok(None);
    };
    let joined = joined_ids(&folder);
    let triage = files::unless_damaged(Triage::read(&folder).map(Some))?.unwrap_or_default();
    let finding = Finding { id, record, hits: 0, triage, folder, joined };
    Ok(Some(Finding { hits: finding.hits_among(hits), ..finding }))
}
