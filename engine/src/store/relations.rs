//! Which findings of a list repeat others, or may do so.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::findings::Finding;
use crate::cause::Key;

const MOST_LOOK_ALIKES: usize = 3;

/// Each map is by the id of a finding.
#[derive(Clone, Debug, Default)]
pub struct Relations {
    originals: BTreeMap<u64, u64>,
    look_alikes: BTreeMap<u64, Vec<u64>>,
}

impl Finding {
    /// Another version's finding is never the same one, but may well have the same cause.
    fn hints(&self) -> Vec<Key> {
        let hints = self.record.cause.iter().flat_map(|cause| cause.hints());
        hints.map(|hint| hint.within(&self.record.analyzer)).collect()
    }

    /// Whether the user has split the one off the other, or has settled each by a split.
    pub(crate) fn is_kept_apart_from(&self, other: &Self) -> bool {
        let names = |one: &Self, other: &Self| one.triage.apart_from.iter().any(|id| other.ids().any(|own| own == *id));
        let are_both_split = !self.triage.apart_from.is_empty() && !other.triage.apart_from.is_empty();
        are_both_split || names(self, other) || names(other, self)
    }
}

impl Relations {
    pub fn among<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let findings: BTreeMap<u64, &Finding> = findings.into_iter().map(|finding| (finding.id, finding)).collect();
        let holders: HashMap<u64, u64> = findings.values().flat_map(|it| it.ids().map(|id| (id, it.id))).collect();
        // A duplicate whose original is gone, or which leads back to itself, stands for the bug again.
        let next = |id: &u64| holders.get(&findings.get(id)?.triage.duplicate_of?).copied();
        let original_of = |id: u64| {
            let mut chain = std::iter::successors(next(&id), next).take(findings.len());
            chain.find(|original| next(original).is_none())
        };
        let originals: BTreeMap<u64, u64> = findings.keys().filter_map(|&id| Some((id, original_of(id)?))).collect();
        let undecided: Vec<&Finding> =
            findings.values().copied().filter(|it| !originals.contains_key(&it.id)).collect();
        Self { originals, look_alikes: look_alikes(&undecided) }
    }

    /// The finding of which the user has marked this one a duplicate.
    pub fn original_of(&self, id: u64) -> Option<u64> {
        self.originals.get(&id).copied()
    }

    /// The earliest few other findings that may have the same cause.
    pub fn look_alikes_of(&self, id: u64) -> &[u64] {
        self.look_alikes.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Such as "may be the same as 12".
    pub fn in_words(&self, id: u64) -> Option<String> {
        let others = Vec::from_iter(self.look_alikes_of(id).iter().map(u64::to_string)).join(" or ");
        let duplicate = self.original_of(id).map(|original| format!("a duplicate of {original}"));
        duplicate.or((!others.is_empty()).then(|| format!("may be the same as {others}")))
    }
}

/// `findings` come by id.
fn look_alikes(findings: &[&Finding]) -> BTreeMap<u64, Vec<u64>> {
    let hints: Vec<Vec<Key>> = findings.iter().map(|finding| finding.hints()).collect();
    let mut holders: HashMap<&Key, Vec<&Finding>> = HashMap::new();
    for (finding, hints) in findings.iter().zip(&hints) {
        hints.iter().for_each(|hint| holders.entry(hint).or_default().push(finding));
    }
    let alike = findings.iter().zip(&hints).map(|(finding, hints)| {
        let may_be_the_same = |other: &&&Finding| other.id != finding.id && !finding.is_kept_apart_from(other);
        let others = hints.iter().flat_map(|hint| holders[hint].iter().filter(may_be_the_same).take(MOST_LOOK_ALIKES));
        let others: BTreeSet<u64> = others.map(|other| other.id).collect();
        (finding.id, Vec::from_iter(others.into_iter().take(MOST_LOOK_ALIKES)))
    });
    alike.collect()
}
