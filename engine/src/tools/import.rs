//! The first step of a merge: copies what is new in other folders, as it is. That takes no analyzer.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::merge::Merged;
use crate::process::Stop;
use crate::store::{Arrivals, Bundle, Finding, Incoming, Label, LockedFindings, Store, Task, Triage};

struct Importer<'a> {
    store: &'a Store,
    locked: LockedFindings<'a>,
    task: &'a Task,
    arrivals: Arrivals,
    /// Where each example is that the folder now holds, by its digest.
    places: HashMap<String, Place>,
    /// The digests of all examples that the sources hold.
    offered: HashSet<String>,
    merged: &'a mut Merged,
}

#[derive(Clone, Copy)]
struct Place {
    id: u64,
    number: u64,
    /// Those that its finding had before this merge.
    hits: u64,
}

struct Example {
    digest: String,
    bundle: Bundle,
    original: Bundle,
}

/// Each of the `sources` is all that one folder holds. Returns the digests of their examples, new or not.
pub fn import(
    sources: &[Vec<Incoming>],
    store: &Store,
    task: &Task,
    stop: &Stop,
    merged: &mut Merged,
) -> Result<HashSet<String>> {
    let offered = HashSet::new();
    if sources.is_empty() {
        return Ok(offered);
    }
    let locked = store.lock_findings(|| stop.is_raised())?;
    let (arrivals, places) = (store.arrivals()?, places_in(store)?);
    let mut importer = Importer { store, locked, task, arrivals, places, offered, merged };
    sources.iter().try_for_each(|source| importer.copy_all(source, stop))?;
    Ok(importer.offered)
}

fn places_in(store: &Store) -> Result<HashMap<String, Place>> {
    let mut places = HashMap::new();
    for finding in store.findings()? {
        for (number, record) in finding.records()? {
            let place = Place { id: finding.id, number, hits: finding.hits };
            let digest = record.arrival.or_else(|| Some(Arrivals::digest_of(&finding.example(number).ok()?)));
            places.extend(digest.map(|digest| (digest, place)));
        }
    }
    Ok(places)
}

impl Importer<'_> {
    fn copy_all(&mut self, source: &[Incoming], stop: &Stop) -> Result<()> {
        let (mut arrived, mut repeats) = (Vec::new(), HashMap::<String, usize>::new());
        for incoming in source {
            stop.check()?;
            let mut examples = self.read(incoming)?;
            let Some(best) = examples.first_mut() else { continue };
            // Two findings of one folder are two, however alike.
            let repeat = *repeats.entry(best.digest.clone()).and_modify(|count| *count += 1).or_default();
            if repeat > 0 {
                best.digest = format!("{}-{repeat}", best.digest);
            }
            let digest = best.digest.clone();
            self.offered.extend(examples.iter().map(|example| example.digest.clone()));
            if incoming.is_pending {
                self.copy_pending(examples.remove(0))?;
            } else if let Some(id) = self.copy_finding(incoming, examples)? {
                arrived.push((incoming, digest, id));
            }
        }
        self.task.write_counts()?;
        // A label may name other findings, so labels come once all of those have their ids.
        let ids = arrived.iter().flat_map(|(incoming, _, id)| incoming.ids.iter().map(|theirs| (*theirs, *id)));
        let ids: HashMap<u64, u64> = ids.collect();
        for (incoming, digest, id) in &arrived {
            self.copy_triage(incoming, digest, *id, &ids)?;
            self.copy_users_files(incoming, digest, *id)?;
        }
        Ok(())
    }

    /// An example keeps the digest with which it first came into any folder, however it is reduced afterwards.
    fn read(&mut self, incoming: &Incoming) -> Result<Vec<Example>> {
        let mut examples = Vec::new();
        for folder in incoming.example_folders()? {
            match incoming.read_example(&folder) {
                Ok((bundle, original)) => {
                    let digest = bundle.record.arrival.clone().unwrap_or_else(|| Arrivals::digest_of(&bundle));
                    examples.push(Example { digest, bundle, original });
                }
                Err(error) => self.merged.problems.push(format!("{} is left out: {error:#}", folder.display())),
            }
        }
        Ok(examples)
    }

    fn copy_pending(&mut self, Example { digest, bundle, original }: Example) -> Result<()> {
        if self.arrivals.id_of(&digest).is_some() {
            return Ok(());
        }
        self.task.replace_pending(self.task.add_pending(&bundle)?, &bundle, &original)?;
        self.arrivals.add(digest, 0)
    }

    /// The finding that holds the example, or that held it before it went beyond the bound.
    fn id_of(&self, digest: &str) -> Option<u64> {
        // What came in as a pending hit has no id, and may since have become a finding there.
        self.places.get(digest).map(|place| place.id).or(self.arrivals.id_of(digest).filter(|id| *id != 0))
    }

    /// Returns its id here, unless the user has deleted it since it came in.
    fn copy_finding(&mut self, incoming: &Incoming, mut examples: Vec<Example>) -> Result<Option<u64>> {
        let digests = Vec::from_iter(examples.iter().map(|example| example.digest.clone()));
        let hits_here = digests.iter().filter_map(|digest| Some(self.places.get(digest)?.hits)).max().unwrap_or(0);
        let mut best = examples.remove(0);
        let split = Arrivals::digest_of_parts((&best.digest, "split"));
        let is_newly_split = !incoming.triage()?.apart_from.is_empty() && self.arrivals.id_of(&split).is_none();
        let id = match self.id_of(&best.digest) {
            Some(id) if is_newly_split => self.follow_split(incoming, &best.digest)?.unwrap_or(id),
            Some(id) => id,
            None => {
                (best.bundle.record.kept, best.bundle.record.arrival) = (true, Some(best.digest.clone()));
                let id = self.locked.add(&best.bundle, &best.original)?;
                self.merged.arrived.push((incoming.folder.clone(), id));
                self.note_arrival(best.digest, id, 0)?;
                id
            }
        };
        if is_newly_split {
            self.arrivals.add(split, id)?;
        }
        let Some(finding) = self.finding(id)? else { return Ok(None) };
        for Example { digest, mut bundle, original } in examples {
            if self.id_of(&digest).is_none() {
                bundle.record.arrival = Some(digest.clone());
                let number = self.locked.add_example(&finding, &bundle, &original)?;
                self.note_arrival(digest, finding.id, number)?;
            }
        }
        self.merged.hits += self.task.count_hits_elsewhere(&digests, finding.id, incoming.hits, hits_here);
        Ok(Some(finding.id))
    }

    fn note_arrival(&mut self, digest: String, id: u64, number: u64) -> Result<()> {
        self.places.insert(digest.clone(), Place { id, number, hits: 0 });
        self.arrivals.add(digest, id)
    }

    /// The user has split the example off there since the last merge, and so it is here. Returns the new id.
    fn follow_split(&mut self, incoming: &Incoming, digest: &str) -> Result<Option<u64>> {
        let Some(place) = self.places.get(digest).copied().filter(|place| place.number != 0) else { return Ok(None) };
        let Some(holder) = self.finding(place.id)? else { return Ok(None) };
        let id = self.locked.split_off(&holder, place.number, &holder.triage.for_a_part_of(holder.id))?;
        self.places.insert(digest.to_owned(), Place { id, number: 0, ..place });
        self.merged.arrived.push((incoming.folder.clone(), id));
        Ok(Some(id))
    }

    /// A finding that has only just come is told of as such.
    fn note_update(&mut self, id: u64) {
        if !self.merged.arrived.iter().any(|(_, arrived)| *arrived == id) {
            self.merged.updated.insert(id);
        }
    }

    fn finding(&self, id: u64) -> Result<Option<Finding>> {
        self.store.uncounted_finding(self.store.current_id(id)?)
    }

    /// A label gives way only to a newer one from the same folder. Any other is added to the note.
    fn copy_triage(&mut self, incoming: &Incoming, example: &str, id: u64, ids: &HashMap<u64, u64>) -> Result<()> {
        let theirs = incoming.triage()?;
        let source = incoming.root.canonicalize().unwrap_or(incoming.root.clone()).display().to_string();
        let from_there = |triage: &Triage| Arrivals::digest_of_parts((&source, example, triage.label, &triage.note));
        let digest =
            Arrivals::digest_of_parts((example, theirs.label, &theirs.note, theirs.duplicate_of, &theirs.apart_from));
        let is_blank = |triage: &Triage| triage.label == Label::New && triage.note.is_empty();
        if is_blank(&theirs) && theirs.apart_from.is_empty() {
            return Ok(());
        }
        // A label that has come before is news again if that folder has had another in between.
        let latest = Arrivals::digest_of_parts((&source, example, "latest"));
        if self.arrivals.id_of(&digest).is_some() && !self.arrivals.has_another_version(&latest, &digest) {
            return self.arrivals.set_version(latest, &digest);
        }
        let Some(finding) = self.finding(id)? else { return Ok(()) };
        let (mut triage, here) =
            (finding.triage.clone(), |theirs: &u64| ids.get(theirs).copied().filter(|other| *other != id));
        if is_blank(&triage) || self.arrivals.id_of(&from_there(&triage)).is_some() {
            (triage.label, triage.note) = (theirs.label, theirs.note.clone());
            triage.duplicate_of = theirs.duplicate_of.as_ref().and_then(here);
        } else if [triage.label, Label::New].contains(&theirs.label) || triage.label == Label::New {
            let duplicate_of = theirs.duplicate_of.as_ref().and_then(here);
            triage = triage.joined_by(&Triage { duplicate_of, apart_from: Vec::new(), ..theirs.clone() });
        } else {
            let remark = format!("{} is labelled {}", incoming.folder.display(), theirs.label.name());
            self.merged
                .problems
                .push(format!("Finding {id} stays {}, but {remark}; its note says so", triage.label.name()));
            triage.add_note(&remark);
            triage.add_note(&theirs.note);
        }
        triage
            .apart_from
            .extend(theirs.apart_from.iter().filter_map(here).filter(|it| !finding.triage.apart_from.contains(it)));
        if triage != finding.triage {
            self.locked.set_triage(&finding, &triage)?;
            self.note_update(id);
        }
        self.arrivals.add(from_there(&theirs), id)?;
        self.arrivals.set_version(latest, &digest)?;
        self.arrivals.add(digest, id)
    }

    /// The draft is one of them.
    fn copy_users_files(&mut self, incoming: &Incoming, example: &str, id: u64) -> Result<()> {
        for (name, bytes) in incoming.users_files()? {
            let digest = Arrivals::digest_of_parts((example, name.to_string_lossy(), blake3::hash(&bytes).to_string()));
            if self.arrivals.id_of(&digest).is_none()
                && let Some(finding) = self.finding(id)?
            {
                if self.locked.add_users_file(&finding, &name, &bytes)? {
                    self.note_update(id);
                }
                self.arrivals.add(digest, id)?;
            }
        }
        Ok(())
    }
}
