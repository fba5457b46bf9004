//! `hits.json`: what has become of each hit of one campaign.
//!
//! A confirmed hit is first a numbered folder in `pending/`. One write of this file then both counts it and marks
//! it as settled, and only after that does its folder go. So wherever a kill falls, the hit is counted once.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{FORMAT, files};

pub(super) const HITS: &str = "hits.json";
/// Counts for a hit can arrive for a few seconds after it is settled.
const REMEMBERED_SETTLEMENTS: usize = 256;

/// What a hit is counted for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Account {
    Finding(u64),
    /// A hit like it that waits to be reduced.
    Pending(u64),
    /// With the sentence that says why.
    Dismissed(String),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Ledger {
    format: u32,
    /// The count for each finding's id.
    pub hits: BTreeMap<u64, u64>,
    /// The same as of the last `--fresh`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    before_fresh: BTreeMap<u64, u64>,
    /// The number of the latest confirmed hit.
    pub last_hit: u64,
    /// For a pending hit, how many more like it there have been.
    repeats: BTreeMap<u64, u64>,
    /// The hits that are counted already, and whose folders may still be there.
    pub settled: BTreeSet<u64>,
    /// The counts for each reason.
    pub dismissed_hits: BTreeMap<String, u64>,
    pub dismissed_suspicions: BTreeMap<String, u64>,
    /// For a merged finding, by the digest of its best example: the hits that it had at the last merge.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    elsewhere: BTreeMap<String, u64>,
    #[serde(skip)]
    settlements: VecDeque<(u64, Account)>,
    #[serde(skip)]
    has_changed: bool,
}

pub(super) fn read_hits(folder: &Path) -> Result<Ledger> {
    Ok(files::unless_malformed(files::read_versioned(&folder.join(HITS)))?.unwrap_or_default())
}

impl Ledger {
    fn settlement_of(&self, hit: u64) -> Option<&Account> {
        self.settlements.iter().find(|(number, _)| *number == hit).map(|(_, account)| account)
    }

    pub fn count(&mut self, account: Account, hits: u64) {
        self.has_changed = true;
        match account {
            Account::Finding(id) => *self.hits.entry(id).or_default() += hits,
            Account::Dismissed(why) => *self.dismissed_hits.entry(why).or_default() += hits,
            Account::Pending(hit) => match self.settlement_of(hit) {
                Some(account) => self.count(account.clone(), hits),
                None => *self.repeats.entry(hit).or_default() += hits,
            },
        }
    }

    /// The best example comes first. Another may have been the best at the last merge.
    pub fn count_hits_elsewhere(&mut self, digests: &[String], id: u64, hits: u64, hits_here: u64) -> u64 {
        // An example that was here before any merge has gone there from here, with its hits.
        let counted =
            digests.iter().filter_map(|digest| self.elsewhere.get(digest)).max().copied().unwrap_or(hits_here);
        let new = hits.saturating_sub(counted);
        if let Some(best) = digests.first().filter(|_| new > 0) {
            self.elsewhere.insert(best.clone(), hits);
            self.count(Account::Finding(id), new);
        }
        new
    }

    /// Counts a pending hit, with those like it. A second call changes nothing.
    pub fn settle(&mut self, hit: u64, account: Account) {
        if self.settlement_of(hit).is_some() {
            return;
        }
        let repeats = self.repeats.remove(&hit).unwrap_or(0);
        self.count(account.clone(), 1 + repeats);
        self.settled.insert(hit);
        self.settlements.push_front((hit, account));
        self.settlements.truncate(REMEMBERED_SETTLEMENTS);
    }

    /// For a settled hit whose folder is gone.
    pub fn note_removal(&mut self, hit: u64) {
        self.has_changed |= self.settled.remove(&hit);
    }

    pub fn count_dismissed_suspicion(&mut self, why: &str) {
        self.has_changed = true;
        *self.dismissed_suspicions.entry(why.to_owned()).or_default() += 1;
    }

    /// Whether the campaign has hit this finding since its counts began.
    pub fn has_hit(&self, id: u64) -> bool {
        self.hits.get(&id) > self.before_fresh.get(&id)
    }

    /// The findings keep their hits.
    pub fn begin_counts_again(&mut self) {
        self.has_changed |= self.before_fresh != self.hits;
        self.before_fresh = self.hits.clone();
    }

    pub fn write(&mut self, folder: &Path) -> Result<()> {
        if self.has_changed {
            self.format = FORMAT;
            files::write(&folder.join(HITS), &serde_json::to_vec(self)?)?;
            self.has_changed = false;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hit_is_counted_once_with_those_like_it_however_late_they_come() {
        let mut ledger = Ledger::default();
        ledger.count(Account::Pending(1), 2);
        ledger.settle(2, Account::Pending(1));
        ledger.settle(1, Account::Finding(7));
        ledger.settle(1, Account::Dismissed("again".into()));
        ledger.count(Account::Pending(2), 1);
        assert_eq!(ledger.hits, [(7, 5)].into());
        assert!(ledger.repeats.is_empty() && ledger.dismissed_hits.is_empty());
    }
}
