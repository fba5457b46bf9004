//! Every change to the list of findings, or to a finding's examples. One lock is held for them all.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::bundle::{Bundle, write_record};
use super::dismissals::DISMISSED;
use super::examples::{EXAMPLES, ORIGINAL, read_original, write_with_original};
use super::files::{self, Lock};
use super::findings::{DUPLICATES, Finding, JOINED, LOCK};
use super::record::{Record, Stage};
use super::triage::{Label, TRIAGE, Triage};
use super::users_files::users_files;
use super::{Store, journal};
use crate::process::Stopped;
use crate::trial::Dismissal;

const LAST_ID: &str = ".last-id";

pub struct LockedFindings<'a> {
    store: &'a Store,
    /// The last id, and by finding the last number of an example, so that thousands of steps list no folder twice.
    last_id: Cell<Option<u64>>,
    last_numbers: RefCell<HashMap<u64, u64>>,
    _lock: Lock,
}

impl Store {
    /// While another holds the lock, this waits. It fails with [`Stopped`] once it `gives_up`.
    pub(crate) fn lock_findings(&self, gives_up: impl Fn() -> bool) -> Result<LockedFindings<'_>> {
        let lock = Lock::wait_until(&self.bug_files().join(LOCK), gives_up)?.ok_or(Stopped)?;
        Ok(LockedFindings { store: self, last_id: Cell::new(None), last_numbers: RefCell::default(), _lock: lock })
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
        let id = self.next_id()?;
        files::write_folder(&self.store.folder_of(id), |folder| write_with_original(folder, bundle, original))?;
        self.store.note_change(id)?;
        Ok(id)
    }

    fn next_id(&self) -> Result<u64> {
        let id = 1 + self.last_id.get().map_or_else(|| self.last_id(), Ok)?;
        files::write(&self.store.bug_files().join(LAST_ID), format!("{id}\n").as_bytes())?;
        self.last_id.set(Some(id));
        Ok(id)
    }

    /// The number and the folder of a finding's next example.
    fn next_example(&self, finding: &Finding) -> Result<(u64, PathBuf)> {
        let mut last_numbers = self.last_numbers.borrow_mut();
        let last = match last_numbers.get(&finding.id) {
            Some(last) => *last,
            None => files::numbered(&finding.folder.join(EXAMPLES))?.last().map_or(0, |(number, _)| *number),
        };
        last_numbers.insert(finding.id, last + 1);
        Ok((last + 1, finding.folder_of_example(last + 1)))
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

    /// Puts `bundle` in the place of the example with this number. Without an `original`, the one that is there stays.
    pub fn replace_example(
        &self,
        finding: &Finding,
        number: u64,
        bundle: &Bundle,
        original: Option<&Bundle>,
    ) -> Result<()> {
        journal::replace_in(&finding.folder_of_example(number), |next| {
            if let Some(original) = original {
                original.write_over(&next.join(ORIGINAL))?;
            }
            bundle.write_over(next)
        })?;
        self.store.note_change(finding.id)
    }

    /// Changes nothing of an example but its `finding.toml`.
    pub fn replace_record(&self, finding: &Finding, number: u64, record: &Record) -> Result<()> {
        write_record(&finding.folder_of_example(number), record)?;
        self.store.note_change(finding.id)
    }

    /// Returns its number.
    pub fn add_example(&self, finding: &Finding, bundle: &Bundle, original: &Bundle) -> Result<u64> {
        let (number, folder) = self.next_example(finding)?;
        files::write_folder(&folder, |folder| write_with_original(folder, bundle, original))?;
        self.store.note_change(finding.id).map(|()| number)
    }

    pub fn remove_example(&self, finding: &Finding, number: u64) -> Result<()> {
        files::remove_folder(&finding.folder_of_example(number))?;
        self.store.note_change(finding.id)
    }

    /// Swaps the best example with this one, and returns the number that the former best now has.
    ///
    /// Nothing goes before what takes its place is there, so a kill can at most leave one example too many.
    pub fn make_best(&self, finding: &Finding, number: u64) -> Result<u64> {
        let former = self.add_example(finding, &finding.example(0)?, &read_original(&finding.folder)?)?;
        let original = read_original(&finding.folder_of_example(number))?;
        self.replace_example(finding, 0, &finding.example(number)?, Some(&original))?;
        self.remove_example(finding, number).map(|()| former)
    }

    pub fn move_example(&self, from: &Finding, number: u64, to: &Finding) -> Result<()> {
        rename(&from.folder_of_example(number), &self.next_example(to)?.1)?;
        self.store.note_change(from.id).and_then(|()| self.store.note_change(to.id))
    }

    /// Makes a new finding of an example other than the best, and returns its id.
    pub fn split_off(&self, finding: &Finding, number: u64, triage: &Triage) -> Result<u64> {
        let (id, folder) = (self.next_id()?, finding.folder_of_example(number));
        // It may once have been a finding, whose label has long been passed on.
        if *triage != Triage::default() || folder.join(TRIAGE).exists() {
            triage.write(&folder)?;
        }
        rename(&folder, &self.store.folder_of(id))?;
        self.store.note_change(finding.id).and_then(|()| self.store.note_change(id)).map(|()| id)
    }

    pub fn set_triage(&self, finding: &Finding, triage: &Triage) -> Result<()> {
        triage.write(&finding.folder)?;
        self.store.note_change(finding.id)
    }

    /// Gives `known` the examples, the hits and the user's files of a finding with the same cause, whose id then leads to it.
    ///
    /// Returns the number that its best example has there.
    pub fn absorb(&self, finding: &Finding, known: &Finding) -> Result<u64> {
        for (number, _) in files::numbered(&finding.folder.join(EXAMPLES))? {
            self.move_example(finding, number, known)?;
        }
        let duplicates = known.folder.join(DUPLICATES);
        for (id, folder) in files::numbered(&finding.folder.join(DUPLICATES))? {
            let place = duplicates.join(id.to_string());
            if !place.exists() {
                rename(&folder, &place)?;
            }
        }
        for (name, bytes) in users_files(&finding.folder)? {
            self.add_users_file(known, &name, &bytes)?;
            let copied = finding.folder.join(name);
            std::fs::remove_file(&copied).with_context(|| format!("cannot remove {}", copied.display()))?;
        }
        if finding.triage.label != Label::New && !finding.record.kept {
            write_record(&finding.folder, &Record { kept: true, ..finding.example(0)?.record })?;
        }
        files::write_in_passing(&duplicates.join(finding.id.to_string()).join(JOINED), b"")?;
        let (number, folder) = self.next_example(known)?;
        rename(&finding.folder, &folder)?;
        self.store.note_change(known.id).map(|()| number)
    }

    /// For a finding whose one example `known` has got in a better form. Its folder and its hits move into that one's.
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
    rename(folder, &parent.join(folder.file_name().unwrap_or_default()))
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    let moved = to.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::rename(from, to));
    moved.with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
}
