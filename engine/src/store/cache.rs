//! Looks for a finding without reading them all. A thousand tasks cannot each do that for every hit.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::Store;
use super::findings::Finding;
use super::record::Record;

/// The records of the reduced findings that have been read, whose signatures no longer change.
#[derive(Clone, Debug, Default)]
pub(super) struct RecordCache(Arc<Mutex<BTreeMap<u64, Record>>>);

impl Store {
    /// The earliest finding whose id and record are `wanted`, freshly read and without its hits.
    pub(crate) fn find(&self, wanted: impl Fn(u64, &Record) -> bool) -> Result<Option<Finding>> {
        let mut records = self.records.0.lock().unwrap_or_else(PoisonError::into_inner);
        for id in self.finding_ids()? {
            if records.get(&id).is_some_and(|record| !wanted(id, record)) {
                continue;
            }
            let Some(finding) = self.uncounted_finding(id)? else { continue };
            if finding.record.reduced && !finding.record.is_uncertified() {
                records.insert(id, finding.record.clone());
            }
            if wanted(id, &finding.record) {
                return Ok(Some(finding));
            }
        }
        Ok(None)
    }
}
