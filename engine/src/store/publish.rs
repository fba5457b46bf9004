//! How an example gets into `bug_files/`: as a new finding, or in place of a larger one.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::bundle::Bundle;
use super::findings::{Finding, Label, read_finding};
use super::{Store, files};

const ORIGINAL: &str = "original";

#[derive(Clone, Copy, Debug)]
pub struct Published {
    pub id: u64,
    pub is_new: bool,
}

impl Store {
    /// Files `bundle` under the finding that has its signature, or else under a new id.
    pub(crate) fn publish(&self, bundle: &Bundle, original: &Bundle) -> Result<Published> {
        let _lock = self.lock_findings()?;
        if let Some(id) = self.join_known(bundle, original)? {
            return Ok(Published { id, is_new: false });
        }
        // An id is not used again even if the user deletes its folder.
        let counter = self.bug_files().join(".last-id");
        let last = files::read(&counter)?.and_then(|text| String::from_utf8(text).ok()?.trim().parse().ok());
        let id = 1 + files::numbered(&self.bug_files())?.last().map_or(0, |(id, _)| *id).max(last.unwrap_or(0));
        files::write(&counter, format!("{id}\n").as_bytes())?;
        files::write_folder(&self.folder_of(id), |folder| write_example(bundle, original, folder))?;
        self.note_change(id)?;
        Ok(Published { id, is_new: true })
    }

    /// Returns the finding that has the signature, if one has. The caller holds the lock.
    fn join_known(&self, bundle: &Bundle, original: &Bundle) -> Result<Option<u64>> {
        for (id, folder) in files::numbered(&self.bug_files())? {
            let Some(known) = self.readable(id)?.filter(|known| known.record.is_same_bug(&bundle.record)) else {
                continue;
            };
            // What the user has looked at must not change under them.
            if known.triage.label == Label::New && bundle.is_better_than(&Bundle::read(&folder)?) {
                write_example(bundle, original, &folder)?;
                self.note_change(id)?;
            }
            return Ok(Some(id));
        }
        Ok(None)
    }

    fn readable(&self, id: u64) -> Result<Option<Finding>> {
        files::unless_damaged(read_finding(id, self.folder_of(id), &BTreeMap::new()))
    }

    /// Whether the finding was listed before it was reduced, and is still as it was then.
    fn is_provisional(&self, id: u64) -> Result<bool> {
        Ok(self.readable(id)?.is_some_and(|finding| !finding.record.reduced && finding.triage.label == Label::New))
    }

    /// Files what a finding that was listed unreduced has become, and returns the id that it now has.
    /// If it turns out to be a known bug, its folder moves into that one's.
    pub(crate) fn settle(&self, id: u64, bundle: &Bundle) -> Result<u64> {
        let _lock = self.lock_findings()?;
        if !self.is_provisional(id)? {
            return Ok(id);
        }
        let folder = self.folder_of(id);
        let Some(known) = self.join_known(bundle, &Bundle::read(&folder)?)? else {
            bundle.write(&folder)?;
            return self.note_change(id).map(|()| id);
        };
        if known != id {
            move_into(&folder, &self.folder_of(known).join("duplicates"))?;
        }
        Ok(known)
    }

    /// Takes a finding that was listed unreduced off the list, because its reduction has dismissed it.
    pub(crate) fn withdraw(&self, id: u64) -> Result<()> {
        let _lock = self.lock_findings()?;
        if self.is_provisional(id)? {
            move_into(&self.folder_of(id), &self.bug_files().join("dismissed"))?;
        }
        Ok(())
    }

    /// Puts a further reduced example in place of a finding's own.
    pub(crate) fn replace(&self, id: u64, bundle: &Bundle) -> Result<()> {
        let _lock = self.lock_findings()?;
        bundle.write(&self.folder_of(id))?;
        self.note_change(id)
    }
}

fn write_example(bundle: &Bundle, original: &Bundle, folder: &Path) -> Result<()> {
    original.write(&folder.join(ORIGINAL))?;
    bundle.write(folder)
}

fn move_into(folder: &Path, parent: &Path) -> Result<()> {
    let moved = std::fs::create_dir_all(parent)
        .and_then(|()| std::fs::rename(folder, parent.join(folder.file_name().unwrap_or_default())));
    moved.with_context(|| format!("cannot move {} into {}", folder.display(), parent.display()))
}
