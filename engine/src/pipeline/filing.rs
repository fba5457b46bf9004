//! The last step: makes a reduced example a new finding, or adds it to the one with its signature.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::variety::{MOST_EXAMPLES, is_same_example, least_different};
use crate::c::lexer;
use crate::process::Stopped;
use crate::store::{Account, Bundle, Finding, Label, LockedFindings, Record, Store, Task, read_original};
use crate::trial::{Certainty, Kind};

/// A run that is ending waits so long for the lock on the findings.
const LAST_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub struct Filed {
    pub id: u64,
    pub is_new: bool,
}

fn is_of_same_kind(one: &Record, other: &Record) -> bool {
    let are_both_doubted_or_neither = one.doubt().is_some() == other.doubt().is_some();
    are_both_doubted_or_neither
        && (one.kind, &one.analyzer, &one.version) == (other.kind, &other.analyzer, &other.version)
}

/// Builds with one version string share their findings, so that labels outlast a rebuild. Each example names its build.
fn is_same_bug(one: &Record, other: &Record) -> bool {
    // Only a crash has its signature before it is reduced.
    let has_signatures = one.reduced && other.reduced || one.kind == Kind::Crash;
    has_signatures && is_of_same_kind(one, other) && one.signature == other.signature
}

/// A certified example is better than any other, and a smaller one than a larger.
pub fn is_better(one: &Bundle, other: &Bundle) -> bool {
    let rank = |bundle: &Bundle| {
        let (record, tokens) = (&bundle.record, lexer::tokens(bundle.program()).len());
        let lacks_a_certificate = record.certainty() != Some(Certainty::Certified);
        let lacks_an_answer = matches!(record.certainty(), None | Some(Certainty::Uncertified));
        (lacks_a_certificate, !record.reduced, lacks_an_answer, record.lines, record.options.len(), tokens)
    };
    rank(one) < rank(other)
}

/// The finding that has this record's signature, other than `except`.
pub fn known_as(record: &Record, except: Option<u64>, store: &Store) -> Result<Option<Finding>> {
    store.find(|id, known| Some(id) != except && is_same_bug(known, record))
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
    let (best, others) = (Bundle::read(&known.folder)?, known.other_examples()?);
    // What the user has looked at must not change under them.
    let replaces_best = known.triage.label == Label::New && is_better(bundle, &best);
    let (best, runner_up) = if replaces_best { (bundle, &best) } else { (&best, bundle) };
    let mut candidates: Vec<&Bundle> = others.iter().map(|(_, other)| other).collect();
    if candidates.iter().chain([&best]).any(|kept| is_same_example(kept, runner_up)) {
        return Ok(Change { replaces_best, keeps_runner_up: false, evicted: None });
    }
    candidates.push(runner_up);
    let dropped = least_different(best, &candidates).filter(|_| candidates.len() >= MOST_EXAMPLES);
    let evicted = dropped.and_then(|index| others.get(index)).map(|(number, _)| *number);
    Ok(Change { replaces_best, keeps_runner_up: dropped != Some(others.len()), evicted })
}

/// The finding for which `bundle` would only be counted. That is the usual case in a long run, and needs no lock.
pub fn only_counted_for(bundle: &Bundle, store: &Store) -> Result<Option<u64>> {
    let Some(known) = known_as(&bundle.record, None, store)? else { return Ok(None) };
    // Without the lock, the finding may be half replaced or gone. Filing it under the lock will tell.
    let changes_nothing =
        change_by(bundle, &known).is_ok_and(|change| !change.replaces_best && !change.keeps_runner_up);
    Ok(changes_nothing.then_some(known.id))
}

pub fn file(bundle: &Bundle, original: &Bundle, store: &Store, locked: &LockedFindings) -> Result<Filed> {
    match known_as(&bundle.record, None, store)? {
        Some(known) => add_to(&known, bundle, original, locked).map(|()| Filed { id: known.id, is_new: false }),
        None => Ok(Filed { id: locked.add(bundle, original)?, is_new: true }),
    }
}

/// Nothing goes before what takes its place is there, so a kill can at most leave one example too many.
pub fn add_to(known: &Finding, bundle: &Bundle, original: &Bundle, locked: &LockedFindings) -> Result<()> {
    let change = change_by(bundle, known)?;
    if change.keeps_runner_up && change.replaces_best {
        locked.add_example(known, &Bundle::read(&known.folder)?, &read_original(&known.folder)?)?;
    } else if change.keeps_runner_up {
        locked.add_example(known, bundle, original)?;
    }
    if change.replaces_best {
        locked.replace_best(known, bundle, Some(original))?;
    }
    change.evicted.map_or(Ok(()), |number| locked.remove_example(known, number))
}

/// Puts another of the finding's examples in the place of its best. Returns whether it had one.
pub fn promote_next_example(finding: &Finding, locked: &LockedFindings) -> Result<bool> {
    let Some((number, next)) = finding.other_examples()?.into_iter().next() else { return Ok(false) };
    locked.replace_best(finding, &next, Some(&read_original(&finding.folder_of_example(number))?))?;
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
    let is_alike = |_, known: &Record| match known.kind {
        Kind::Crash => is_same_bug(known, &bundle.record),
        _ => is_of_same_kind(known, &bundle.record),
    };
    if store.find(is_alike)?.is_some() {
        return Ok(None);
    }
    let id = locked.add(&bundle, &read_original(&folder)?)?;
    task.log.info(&format!("listed hit {hit} unreduced: finding {id}"));
    task.settle(hit, Account::Finding(id))?;
    Ok(Some(id))
}
