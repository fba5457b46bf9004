//! Looks through the stored examples without reading them all again. A thousand tasks cannot each do that for every hit.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::Store;
use super::changes::ChangeReader;
use super::findings::Finding;
use super::record::Record;
use crate::cause::Key;

#[derive(Debug)]
struct Entry {
    records: Vec<Record>,
    keys: BTreeSet<Key>,
}

#[derive(Debug, Default)]
struct Index {
    changes: ChangeReader,
    /// By id, each finding that has been read and has not changed since.
    entries: BTreeMap<u64, Entry>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ExampleIndex(Arc<Mutex<Index>>);

impl Entry {
    fn of(finding: &Finding) -> Result<Self> {
        let records: Vec<Record> = finding.records()?.into_iter().map(|(_, record)| record).collect();
        let mut keys: BTreeSet<Key> = records.iter().flat_map(Record::keys).collect();
        // Until one of its examples has a fingerprint, a finding is known by its signature, as it was in format 1.
        if keys.is_empty() {
            keys.extend(finding.record.signature_key());
        }
        Ok(Self { records, keys })
    }
}

impl Store {
    fn index(&self) -> Result<MutexGuard<'_, Index>> {
        let mut index = self.index.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (changed, listed) = (index.changes.take(self), self.finding_ids()?);
        index.entries.retain(|id, _| listed.contains(id) && !changed.contains(id));
        for id in listed {
            if !index.entries.contains_key(&id)
                && let Some(finding) = self.uncounted_finding(id)?
            {
                index.entries.insert(id, Entry::of(&finding)?);
            }
        }
        Ok(index)
    }

    /// The findings with one of these keys, by id, freshly read and without their hits.
    pub(crate) fn findings_with_any(&self, keys: &[Key]) -> Result<Vec<Finding>> {
        let index = self.index()?;
        let found = index.entries.iter().filter(|(_, entry)| keys.iter().any(|key| entry.keys.contains(key)));
        found.filter_map(|(id, _)| self.uncounted_finding(*id).transpose()).collect()
    }

    /// What `pick` takes from each example, which it is given with its finding's id.
    pub(crate) fn in_every_example<T>(&self, pick: impl Fn(u64, &Record) -> Option<T>) -> Result<Vec<T>> {
        let index = self.index()?;
        let examples = index.entries.iter().flat_map(|(id, entry)| entry.records.iter().map(|record| (*id, record)));
        Ok(examples.filter_map(|(id, record)| pick(id, record)).collect())
    }
}
