//! Makes the findings agree with the groups of their examples, as far as labels and the user's corrections allow.
//!
//! A finding's id stays with its best example. Where two findings become one, the earlier id is kept, and the later
//! one leads to it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::variety::{is_better, nearest, surplus};
use crate::cause::{Key, group};
use crate::store::{Finding, Label, LockedFindings, Store, Triage};

/// What a regrouping has changed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Regrouped {
    /// Each id that is no longer listed, with the finding that it has become part of.
    pub joined: Vec<(u64, u64)>,
    /// Each new finding, with the one among whose examples it was.
    pub split: Vec<(u64, u64)>,
}

/// An example, by its finding's id and its number there.
type Place = (u64, u64);

/// A finding whose best example has no fingerprint stays whole, and is known by its signature.
fn keyed_examples(findings: &BTreeMap<u64, Finding>) -> Result<(Vec<Place>, Vec<Vec<Key>>)> {
    let mut examples = Vec::new();
    for (&id, finding) in findings {
        let records = finding.records()?;
        if finding.record.cause.is_none() {
            let keys = records.iter().flat_map(|(_, record)| record.keys()).chain(finding.record.signature_key());
            examples.push(((id, 0), keys.collect()));
            continue;
        }
        let fingerprinted = records.iter().filter(|(_, record)| record.cause.is_some());
        examples.extend(fingerprinted.map(|(number, record)| ((id, *number), record.keys())));
    }
    Ok(examples.into_iter().unzip())
}

pub fn regroup(store: &Store, locked: &LockedFindings) -> Result<Regrouped> {
    let mut findings: BTreeMap<u64, Finding> = store.uncounted_findings()?.into_iter().map(|it| (it.id, it)).collect();
    let ((places, keys), mut regrouped) = (keyed_examples(&findings)?, Regrouped::default());
    let (mut heads_of_groups, mut grown) = (Vec::new(), BTreeSet::new());
    // Joining gives examples new numbers, so all that stray are moved first.
    for members in group(&keys) {
        let members: Vec<Place> = members.into_iter().map(|index| places[index]).collect();
        let mut heads: BTreeSet<u64> = members.iter().filter(|(_, number)| *number == 0).map(|(id, _)| *id).collect();
        for (id, number) in members {
            if heads.contains(&id) {
                continue;
            }
            let homes: Vec<Finding> = heads.iter().filter_map(|head| findings.get(head)).cloned().collect();
            let holder = &findings[&id];
            if let Some(home) = nearest(&holder.example(number)?, &homes)? {
                locked.move_example(holder, number, home)?;
                grown.insert(home.id);
            } else {
                let new = locked.split_off(holder, number, &Triage::default())?;
                findings.extend(store.uncounted_finding(new)?.map(|finding| (new, finding)));
                heads.insert(new);
                regrouped.split.push((new, id));
            }
        }
        heads_of_groups.push(heads);
    }
    for id in grown {
        findings.extend(settle(id, store, locked)?.map(|finding| (id, finding)));
    }
    for heads in heads_of_groups.into_iter().filter(|heads| heads.len() > 1) {
        for finding in join_all(heads.iter().filter_map(|id| findings.remove(id)).collect(), store, locked)? {
            let joined = finding.ids().filter(|id| *id != finding.id && heads.contains(id));
            regrouped.joined.extend(joined.map(|id| (id, finding.id)));
        }
    }
    regrouped.joined.sort_unstable();
    Ok(regrouped)
}

/// Nothing that the user has said of either may get lost.
fn may_join(one: &Finding, other: &Finding) -> bool {
    let labels = [one, other].map(|finding| finding.triage.label);
    let links = [one, other].map(|finding| finding.triage.duplicate_of);
    let repeats = |one: &Finding, other: &Finding| other.ids().any(|id| one.triage.duplicate_of == Some(id));
    (labels[0] == labels[1] || labels.contains(&Label::New))
        && (links[0] == links[1] || links.contains(&None))
        && !one.is_kept_apart_from(other)
        && !repeats(one, other)
        && !repeats(other, one)
}

/// Makes as few as it may of findings with one cause, which come by id. Returns those that are left.
pub fn join_all(findings: Vec<Finding>, store: &Store, locked: &LockedFindings) -> Result<Vec<Finding>> {
    let (mut left, mut grown) = (Vec::<Finding>::new(), BTreeSet::new());
    for finding in findings {
        let Some(earlier) = left.iter_mut().find(|earlier| may_join(earlier, &finding)) else {
            left.push(finding);
            continue;
        };
        let takes_over = earlier.triage.label == Label::New && finding.triage.label != Label::New;
        let triage = earlier.triage.joined_by(&finding.triage);
        if triage != earlier.triage {
            locked.set_triage(earlier, &triage)?;
        }
        let number = locked.absorb(&finding, earlier)?;
        // A label goes with the example that the user has looked at.
        if takes_over {
            locked.make_best(earlier, number)?;
        }
        earlier.add_ids_of(&finding);
        earlier.triage = triage;
        grown.insert(earlier.id);
    }
    let settled =
        left.into_iter().map(|it| if grown.contains(&it.id) { settle(it.id, store, locked) } else { Ok(Some(it)) });
    settled.filter_map(Result::transpose).collect()
}

/// For a finding that has got examples: the best becomes its own, and those beyond the bound go.
fn settle(id: u64, store: &Store, locked: &LockedFindings) -> Result<Option<Finding>> {
    let Some(finding) = store.uncounted_finding(id)? else { return Ok(None) };
    let mut best = (0, finding.example(0)?);
    if finding.triage.label == Label::New {
        for (number, _) in finding.records()?.into_iter().skip(1) {
            let other = finding.example(number)?;
            if is_better(&other, &best.1) {
                best = (number, other);
            }
        }
    }
    if best.0 != 0 {
        locked.make_best(&finding, best.0)?;
    }
    let mut others = finding.other_examples(|record| !record.kept)?;
    while let Some(index) = surplus(&best.1, &Vec::from_iter(others.iter().map(|(_, other)| other))) {
        locked.remove_example(&finding, others.remove(index).0)?;
    }
    store.uncounted_finding(id)
}
