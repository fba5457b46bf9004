//! The last step: makes a reduced example a new finding, or adds it to the one with its cause.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::regroup::join_all;
use super::variety::{is_better, is_same_example, nearest, surplus};
use crate::process::Stopped;
use crate::store::{Account, Bundle, Finding, Label, LockedFindings, Record, Store, Task, read_original};
use crate::trial::Kind;

/// A run that is ending waits so long for the lock on the findings.
const LAST_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub struct Filed {
    pub id: u64,
    pub is_new: bool,
}

/// The findings with this record's cause, other than `except`. Only if there is none does its signature count.
pub fn known_as(record: &Record, except: Option<u64>, store: &Store) -> Result<Vec<Finding>> {
    for keys in [record.keys(), Vec::from_iter(record.signature_key())] {
        let mut known = store.findings_with_any(&keys)?;
        known.retain(|finding| Some(finding.id) != except);
        if !known.is_empty() {
            return Ok(known);
        }
    }
    Ok(Vec::new())
}

/// How a finding's examples change when one more comes.
struct Change {
    /// Whether the new one becomes the best.
    replaces_best: bool,
    /// Whether the one of the two that is not the best is kept among the others.
    keeps_runner_up: bool,
    /// The number of the example that makes room for it.
    evicted: Option<u64>,
}

fn change_by(bundle: &Bundle, known: &Finding) -> Result<Change> {
    let (best, others) = (known.example(0)?, known.other_examples(|record| !record.kept)?);
    // What the user has looked at must not change under them, and a regression is known by its best example.
    let may_replace =
        known.triage.label == Label::New && (bundle.record.is_regression() || !best.record.is_regression());
    let replaces_best = may_replace && is_better(bundle, &best);
    let (best, runner_up) = if replaces_best { (bundle, &best) } else { (&best, bundle) };
    let mut candidates: Vec<&Bundle> = others.iter().map(|(_, other)| other).collect();
    if runner_up.record.kept || candidates.iter().chain([&best]).any(|kept| is_same_example(kept, runner_up)) {
        return Ok(Change { replaces_best, keeps_runner_up: runner_up.record.kept, evicted: None });
    }
    candidates.push(runner_up);
    let dropped = surplus(best, &candidates);
    let evicted = dropped.and_then(|index| others.get(index)).map(|(number, _)| *number);
    Ok(Change { replaces_best, keeps_runner_up: dropped != Some(others.len()), evicted })
}

/// The finding for which `bundle` would only be counted. That is the usual case in a long run, and needs no lock.
pub fn only_counted_for(bundle: &Bundle, store: &Store) -> Result<Option<u64>> {
    let [known] = &known_as(&bundle.record, None, store)?[..] else { return Ok(None) };
    // Without the lock, the finding may be half replaced or gone. Filing it under the lock will tell.
    let changes_nothing = change_by(bundle, known).is_ok_and(|change| !change.replaces_best && !change.keeps_runner_up);
    Ok(changes_nothing.then_some(known.id))
}

pub fn file(bundle: &Bundle, original: &Bundle, store: &Store, locked: &LockedFindings) -> Result<Filed> {
    Ok(match add_to_known(bundle, original, None, store, locked)? {
        Some(id) => Filed { id, is_new: false },
        None => Filed { id: locked.add(bundle, original)?, is_new: true },
    })
}

/// Returns the id of the finding that has got it. If it shares a cause with several, they become one if they may.
pub fn add_to_known(
    bundle: &Bundle,
    original: &Bundle,
    except: Option<u64>,
    store: &Store,
    locked: &LockedFindings,
) -> Result<Option<u64>> {
    let known = join_all(known_as(&bundle.record, except, store)?, store, locked)?;
    let Some(known) = nearest(bundle, &known)? else { return Ok(None) };
    add_to(known, bundle, original, locked).map(|()| Some(known.id))
}

/// Nothing goes before what takes its place is there, so a kill can at most leave one example too many.
pub fn add_to(known: &Finding, bundle: &Bundle, original: &Bundle, locked: &LockedFindings) -> Result<()> {
    let change = change_by(bundle, known)?;
    if change.keeps_runner_up && change.replaces_best {
        locked.add_example(known, &known.example(0)?, &read_original(&known.folder)?)?;
    } else if change.keeps_runner_up {
        locked.add_example(known, bundle, original)?;
    }
    if change.replaces_best {
        locked.replace_example(known, 0, bundle, Some(original))?;
    }
    change.evicted.map_or(Ok(()), |number| locked.remove_example(known, number))
}

/// Puts another of the finding's examples in the place of its best. Returns whether it had one.
pub fn promote_next_example(finding: &Finding, locked: &LockedFindings) -> Result<bool> {
    let Some((number, next)) = finding.other_examples(|_| true)?.into_iter().next() else { return Ok(false) };
    locked.replace_example(finding, 0, &next, Some(&read_original(&finding.folder_of_example(number))?))?;
    locked.remove_example(finding, number).map(|()| true)
}

/// Lists a pending hit as it is, so that a short run has something to show. Returns the new finding's id.
///
/// The hit stays pending if its analyzer has a finding of that kind, of which it may be one more copy.
pub fn list_unreduced(hit: u64, task: &Task, store: &Store) -> Result<Option<u64>> {
    let folder = task.folder_of(hit);
    if !folder.exists() {
        return Ok(None);
    }
    let (bundle, started) = (Bundle::read(&folder)?, Instant::now());
    let locked = match store.lock_findings(|| started.elapsed() > LAST_WAIT) {
        Err(error) if error.is::<Stopped>() => return Ok(None),
        other => other?,
    };
    let hits = &bundle.record;
    let is_alike = |_, known: &Record| {
        let alike = known.scope() == hits.scope() && known.kind == hits.kind;
        (alike && (known.kind != Kind::Crash || known.claim == hits.claim)).then_some(())
    };
    if !store.in_every_example(is_alike)?.is_empty() {
        return Ok(None);
    }
    let id = locked.add(&bundle, &read_original(&folder)?)?;
    task.log.info(&format!("listed hit {hit} unreduced: finding {id}"));
    task.settle(hit, Account::Finding(id))?;
    Ok(Some(id))
}
