//! How an example gets into `bug_files/`: as a new finding, or in place of a larger one.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};

use super::bundle::Bundle;
use super::findings::{Finding, Label, read_finding};
use super::{Record, Store, files, journal};
use crate::reduce::Kind;

const ORIGINAL: &str = "original";

#[derive(Clone, Copy, Debug)]
pub struct Published {
    pub id: u64,
    pub is_new: bool,
}

/// The reduced findings that have been read. A thousand tasks cannot each read them all for every hit.
#[derive(Clone, Debug, Default)]
pub(super) struct Acquaintance(Arc<Mutex<BTreeMap<u64, Record>>>);

impl Store {
    /// Files `bundle` under the finding that has its signature, or else under a new id.
    pub(crate) fn publish(&self, bundle: &Bundle, original: &Bundle) -> Result<Published> {
        if let Some(id) = self.known_and_no_worse(bundle)? {
            return Ok(Published { id, is_new: false });
        }
        let _lock = self.lock_findings()?;
        if let Some(id) = self.join_known(bundle, original)? {
            return Ok(Published { id, is_new: false });
        }
        self.add_finding(bundle, original)
    }

    /// Lists a hit as it is, unless its analyzer has a finding of that kind, of which it may be one more copy.
    pub(crate) fn publish_unreduced(&self, bundle: &Bundle) -> Result<Option<Published>> {
        let _lock = self.lock_findings()?;
        if let Some(id) = self.join_known(bundle, bundle)? {
            return Ok(Some(Published { id, is_new: false }));
        }
        // A crash has its signature already.
        let is_alike =
            |known: &Finding| known.record.kind != Kind::Crash && known.record.is_of_same_kind(&bundle.record);
        let is_first = !self.uncounted_findings()?.iter().any(is_alike);
        is_first.then(|| self.add_finding(bundle, bundle)).transpose()
    }

    /// The caller holds the lock.
    fn add_finding(&self, bundle: &Bundle, original: &Bundle) -> Result<Published> {
        // An id is not used again even if the user deletes its folder.
        let counter = self.bug_files().join(".last-id");
        let last = files::read(&counter)?.and_then(|text| String::from_utf8(text).ok()?.trim().parse().ok());
        let id = 1 + files::numbered(&self.bug_files())?.last().map_or(0, |(id, _)| *id).max(last.unwrap_or(0));
        files::write(&counter, format!("{id}\n").as_bytes())?;
        files::write_folder(&self.folder_of(id), |folder| {
            original.write(&folder.join(ORIGINAL)).and_then(|()| bundle.write(folder))
        })?;
        self.note_change(id)?;
        Ok(Published { id, is_new: true })
    }

    /// The finding that `bundle` would join without changing it. That is the usual case, and needs no lock.
    pub(crate) fn known_and_no_worse(&self, bundle: &Bundle) -> Result<Option<u64>> {
        let mut records = self.acquaintance.0.lock().unwrap_or_else(PoisonError::into_inner);
        for (id, _) in files::numbered(&self.bug_files())? {
            if records.get(&id).is_some_and(|record| !record.is_same_bug(&bundle.record)) {
                continue;
            }
            let Some(known) = self.readable(id)?.filter(|known| known.record.reduced) else { continue };
            records.insert(id, known.record.clone());
            if known.record.is_same_bug(&bundle.record) {
                return Ok((!gives_way(&known, bundle)?).then_some(id));
            }
        }
        Ok(None)
    }

    /// Returns the finding that has the signature, if one has. The caller holds the lock.
    fn join_known(&self, bundle: &Bundle, original: &Bundle) -> Result<Option<u64>> {
        for (id, folder) in files::numbered(&self.bug_files())? {
            let Some(known) = self.readable(id)?.filter(|known| known.record.is_same_bug(&bundle.record)) else {
                continue;
            };
            if gives_way(&known, bundle)? {
                let fill =
                    |next: &Path| original.write_over(&next.join(ORIGINAL)).and_then(|()| bundle.write_over(next));
                journal::replace_in(&folder, fill)?;
                self.note_change(id)?;
            }
            return Ok(Some(id));
        }
        Ok(None)
    }

    fn readable(&self, id: u64) -> Result<Option<Finding>> {
        let folder = self.folder_of(id);
        files::unless_damaged(journal::complete(&folder).and_then(|()| read_finding(id, folder, &BTreeMap::new())))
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
            journal::replace_in(&folder, |next| bundle.write_over(next))?;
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
        journal::replace_in(&self.folder_of(id), |next| bundle.write_over(next))?;
        self.note_change(id)
    }
}

/// What the user has looked at must not change under them.
fn gives_way(known: &Finding, bundle: &Bundle) -> Result<bool> {
    Ok(known.triage.label == Label::New && bundle.is_better_than(&Bundle::read(&known.folder)?))
}

fn move_into(folder: &Path, parent: &Path) -> Result<()> {
    let moved = std::fs::create_dir_all(parent)
        .and_then(|()| std::fs::rename(folder, parent.join(folder.file_name().unwrap_or_default())));
    moved.with_context(|| format!("cannot move {} into {}", folder.display(), parent.display()))
}
