//! Every change to the list of findings, or to a finding's examples. One lock is held for them all.

use std::path::Path;

use anyhow::{Context, Result};

use super::bundle::{Bundle, write_record};
use super::dismissals::DISMISSED;
use super::examples::{EXAMPLES, ORIGINAL, write_with_original};
use super::files::{self, Lock};
use super::findings::{DUPLICATES, Finding, JOINED, LOCK};
use super::record::Stage;
use super::{Store, journal};
use crate::process::Stopped;
use crate::trial::Dismissal;

const LAST_ID: &str = ".last-id";

pub struct LockedFindings<'a> {
    store: &'a Store,
    _lock: Lock,
}

impl Store {
    /// While another holds the lock, this waits. It fails with [`Stopped`] once it `gives_up`.
    pub(crate) fn lock_findings(&self, gives_up: impl Fn() -> bool) -> Result<LockedFindings<'_>> {
        let lock = Lock::wait_until(&self.bug_files().join(LOCK), gives_up)?.ok_or(Stopped)?;
        Ok(LockedFindings { store: self, _lock: lock })
    }

    /// Removes what killed runs left half written among the findings, unless another run is writing there.
    pub(crate) fn sweep_findings(&self) -> Result<()> {
        if !self.bug_files().is_dir() {
            return Ok(());
        }
        let Some(_lock) = Lock::try_for(&self.bug_files().join(LOCK))? else { return Ok(()) };
        files::sweep_below(&self.bug_files());
        Ok(())
    }
}

impl LockedFindings<'_> {
    /// Returns the new finding's id.
    pub fn add(&self, bundle: &Bundle, original: &Bundle) -> Result<u64> {
        let id = self.last_id()? + 1;
        files::write(&self.store.bug_files().join(LAST_ID), format!("{id}\n").as_bytes())?;
        files::write_folder(&self.store.folder_of(id), |folder| write_with_original(folder, bundle, original))?;
        self.store.note_change(id)?;
        Ok(id)
    }

    /// An id is not used again even if the user deletes its folder, or all of `bug_files`.
    fn last_id(&self) -> Result<u64> {
        let stored = files::read(&self.store.bug_files().join(LAST_ID))?;
        let counted = match stored.and_then(|text| String::from_utf8(text).ok()?.trim().parse().ok()) {
            Some(id) => id,
            None => self.store.hit_counts()?.into_keys().next_back().unwrap_or(0),
        };
        Ok(self.store.finding_ids()?.last().map_or(counted, |&listed| listed.max(counted)))
    }

    /// Puts `bundle` in the finding's own files. Without an `original`, the one that is there stays.
    pub fn replace_best(&self, finding: &Finding, bundle: &Bundle, original: Option<&Bundle>) -> Result<()> {
        journal::replace_in(&finding.folder, |next| {
            if let Some(original) = original {
                original.write_over(&next.join(ORIGINAL))?;
            }
            bundle.write_over(next)
        })?;
        self.store.note_change(finding.id)
    }

    pub fn add_example(&self, finding: &Finding, bundle: &Bundle, original: &Bundle) -> Result<()> {
        let examples = finding.folder.join(EXAMPLES);
        let number = 1 + files::numbered(&examples)?.last().map_or(0, |(number, _)| *number);
        files::write_folder(&examples.join(number.to_string()), |folder| write_with_original(folder, bundle, original))
    }

    pub fn remove_example(&self, finding: &Finding, number: u64) -> Result<()> {
        files::remove_folder(&finding.folder_of_example(number))
    }

    /// Moves a finding that has turned out to be the `known` one into that one's folder, with its hits.
    pub fn join(&self, finding: &Finding, known: u64) -> Result<()> {
        files::write(&finding.folder.join(JOINED), b"")?;
        move_into(&finding.folder, &self.store.folder_of(known).join(DUPLICATES))?;
        self.store.note_change(known)
    }

    /// Takes a finding off the list that has turned out to be no bug.
    pub fn withdraw(&self, finding: &Finding, dismissal: &Dismissal) -> Result<()> {
        write_record(&finding.folder, &finding.record.clone().at_stage(Stage::Dismissed(dismissal.clone())))?;
        move_into(&finding.folder, &self.store.bug_files().join(DISMISSED))
    }
}

fn move_into(folder: &Path, parent: &Path) -> Result<()> {
    let moved = std::fs::create_dir_all(parent)
        .and_then(|()| std::fs::rename(folder, parent.join(folder.file_name().unwrap_or_default())));
    moved.with_context(|| format!("cannot move {} into {}", folder.display(), parent.display()))
}
