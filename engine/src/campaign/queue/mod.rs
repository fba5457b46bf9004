//! Which seed comes next, and what a campaign remembers of each.

mod resume;

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rand::seq::SliceRandom;

use super::generated::GeneratedSeed;
use super::guidance::{Candidate, Guidance};
use super::random::generator;
use super::setup::Setup;
use super::steering::{Score, SeedSource, Steering};
use super::supply::Supply;
use crate::analyzer::Verdict;
use crate::seed::{SeedFile, SiteId};
use crate::store::StoredProgram;

/// With random options, the next visit may get an answer where this one got none.
const MOST_FRUITLESS_VISITS: u8 = 3;

/// Which of a campaign's seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SeedId {
    File(usize),
    Made(GeneratedSeed),
    /// A program of the corpus or a mutant of it, by its key. The number tells one visit from another.
    Kept(u64, u64),
    /// A mutant of the program with this key. It is only scouted.
    Mutant(u64),
}

/// Where a worker gets a seed's text from.
pub enum SeedText {
    File(SeedFile),
    Made(GeneratedSeed),
    Kept(Candidate),
}

/// What is to be done next.
pub enum Turn {
    /// With the number of its pass.
    Prepare(SeedId, SeedText, u64),
    Scout,
}

impl SeedId {
    pub fn origin(self) -> SeedSource {
        match self {
            Self::File(_) => SeedSource::Files,
            Self::Made(generated) => SeedSource::Generated(generated.generator),
            Self::Kept(..) => SeedSource::Corpus,
            Self::Mutant(_) => SeedSource::Mutants,
        }
    }

    pub fn is_a_file(self) -> bool {
        matches!(self, Self::File(_))
    }
}

impl SeedText {
    pub fn modified(&self) -> Option<SystemTime> {
        if let Self::File(file) = self { file.modified() } else { None }
    }
}

#[derive(Clone, Default)]
struct Entry {
    is_retired: bool,
    is_being_prepared: bool,
    open_visits: u32,
    fruitless_visits: u8,
    /// For each site, a bit for having had a question and one for each verdict. Empty until the first visit.
    asked: Vec<u8>,
    score: Score,
    /// That with which its last visit has ended.
    last_batch: Option<usize>,
    execs: u64,
    hits: u64,
    remark: String,
    /// The time of the file as it was last read.
    modified: Option<SystemTime>,
    is_skipped: bool,
    /// Whether it has had its turn in this pass.
    is_done: bool,
}

pub struct SeedQueue {
    files: Vec<SeedFile>,
    /// So many of the first files are those of the focus, with which each pass begins.
    focused: usize,
    entries: Vec<Entry>,
    /// A seed that is no file is forgotten after its visits.
    made: HashMap<SeedId, Entry>,
    pub supply: Supply,
    /// What is left of the current pass.
    queue: VecDeque<usize>,
    passes: u64,
    random_seed: u64,
    loops: bool,
    visits_may_overlap: bool,
    settings: String,
    legacy: resume::Legacy,
    visited: u64,
    /// How many were skipped without a visit.
    unusable: u64,
    pub skipped: u64,
    sites_asked: u64,
    sites_total: u64,
}

impl SeedQueue {
    pub fn new(setup: &Setup) -> Self {
        Self {
            files: setup.seeds.to_vec(),
            focused: setup.focus.files.len(),
            entries: vec![Entry::default(); setup.seeds.len()],
            made: HashMap::new(),
            supply: Supply::new(setup),
            queue: VecDeque::new(),
            passes: 0,
            random_seed: setup.random_seed,
            loops: !(setup.config.once || setup.names_files && setup.is_repeatable()),
            // Without -c, a seed must be left at its first bug.
            visits_may_overlap: !setup.is_repeatable() && setup.config.continue_after_bug,
            settings: setup.digest(),
            legacy: resume::Legacy::default(),
            visited: 0,
            unusable: 0,
            skipped: 0,
            sites_asked: 0,
            sites_total: 0,
        }
    }

    /// With the seeds that this run has generated so far.
    pub fn len(&self) -> u64 {
        self.files.len() as u64 + self.supply.made()
    }

    pub fn path(&self, seed: SeedId) -> PathBuf {
        match seed {
            SeedId::File(index) => self.files[index].path().to_owned(),
            SeedId::Made(generated) => generated.path(),
            SeedId::Kept(key, _) | SeedId::Mutant(key) => StoredProgram::path(key),
        }
    }

    fn entry(&mut self, seed: SeedId) -> &mut Entry {
        match seed {
            SeedId::File(index) => &mut self.entries[index],
            other => self.made.entry(other).or_default(),
        }
    }

    /// A hit may outlast the visits to its seed.
    pub fn score(&mut self, seed: SeedId) -> Option<&mut Score> {
        if let SeedId::File(index) = seed { Some(&mut self.entries[index].score) } else { None }
    }

    pub fn last_batch(&mut self, seed: SeedId) -> &mut Option<usize> {
        &mut self.entry(seed).last_batch
    }

    /// The files that were skipped, each with its index and with its time as it was read.
    pub fn skipped_files(&self) -> Vec<(usize, SeedFile, Option<SystemTime>)> {
        let skipped = self.entries.iter().enumerate().filter(|(_, entry)| entry.is_skipped);
        skipped.map(|(seed, entry)| (seed, self.files[seed].clone(), entry.modified)).collect()
    }

    /// Puts first in line the `listed` files that are new, and the skipped ones that were `saved_again`. Returns those.
    pub fn admit(&mut self, listed: Vec<SeedFile>, saved_again: Vec<usize>) -> Vec<usize> {
        let known: HashSet<&Path> = self.files.iter().map(SeedFile::path).collect();
        let new: Vec<SeedFile> = listed.into_iter().filter(|file| !known.contains(file.path())).collect();
        let mut admitted: Vec<usize> = (self.files.len()..self.files.len() + new.len()).collect();
        for seed in saved_again {
            if self.entries[seed].is_skipped {
                self.pardon(seed);
                admitted.push(seed);
            }
        }
        self.files.extend(new);
        self.entries.resize(self.files.len(), Entry::default());
        // Before the first pass, they are in it anyway.
        admitted.iter().filter(|_| self.passes > 0).for_each(|&seed| self.queue.push_front(seed));
        admitted
    }

    fn pardon(&mut self, seed: usize) {
        let entry = &mut self.entries[seed];
        self.skipped -= u64::from(entry.is_skipped);
        self.unusable -= u64::from(entry.is_skipped && entry.asked.is_empty());
        (entry.is_skipped, entry.is_retired, entry.fruitless_visits) = (false, false, 0);
        entry.remark.clear();
    }

    /// The seeds that were skipped or left are in the next pass again.
    pub fn pardon_all(&mut self) {
        for seed in 0..self.entries.len() {
            if self.loops && self.entries[seed].is_retired {
                self.pardon(seed);
            }
        }
    }

    fn begin_pass(&mut self) {
        let mut order: Vec<usize> = (0..self.entries.len()).collect();
        order.shuffle(&mut generator(&[self.random_seed, self.passes], b"order"));
        order.retain(|&seed| !self.entries[seed].is_retired && !self.entries[seed].is_done);
        order.sort_by_key(|&seed| seed >= self.focused);
        self.queue = order.into();
        self.passes += 1;
    }

    /// `None` if all must wait or are done. `guidance` is that of a campaign which mutates.
    pub fn next(&mut self, steering: &Steering, guidance: Option<&mut Guidance>) -> Option<Turn> {
        while self.queue.front().is_some_and(|&seed| self.entries[seed].is_retired) {
            self.queue.pop_front();
        }
        if self.queue.is_empty() && (self.loops || self.passes == 0) {
            self.entries.iter_mut().for_each(|entry| entry.is_done = false);
            self.begin_pass();
        }
        let is_free = |entry: &Entry| {
            !entry.is_retired && !entry.is_being_prepared && (entry.open_visits == 0 || self.visits_may_overlap)
        };
        let position = self.queue.iter().position(|&seed| is_free(&self.entries[seed]));
        let sources = [
            (SeedSource::Files, position.is_some()),
            (SeedSource::Corpus, guidance.as_deref().is_some_and(Guidance::can_supply_a_seed)),
            (SeedSource::Mutants, guidance.as_deref().is_some_and(Guidance::can_scout)),
        ];
        let ready: Vec<SeedSource> = sources.into_iter().filter(|(_, is_ready)| *is_ready).map(|it| it.0).collect();
        let (seed, text, pass) = match self.supply.next(&ready, steering)? {
            SeedSource::Files => {
                let index = self.queue.remove(position?)?;
                (SeedId::File(index), SeedText::File(self.files[index].clone()), self.passes - 1)
            }
            SeedSource::Generated(generator) => {
                let generated = self.supply.generate(generator, steering);
                (SeedId::Made(generated), SeedText::Made(generated), 0)
            }
            SeedSource::Corpus => {
                let candidate = guidance?.take_next_to_visit()?;
                (SeedId::Kept(candidate.key, self.supply.counts().iter().sum()), SeedText::Kept(candidate), 0)
            }
            SeedSource::Mutants => return Some(Turn::Scout),
        };
        self.entry(seed).is_being_prepared = true;
        Some(Turn::Prepare(seed, text, pass))
    }

    pub fn is_exhausted(&self) -> bool {
        let comes_again = self.loops || self.passes == 0;
        self.supply.is_exhausted()
            && self.made.is_empty()
            && self.queue.iter().all(|&seed| self.entries[seed].is_retired)
            && self.entries.iter().all(|entry| !entry.is_being_prepared && (entry.is_retired || !comes_again))
    }

    /// Returns whether this is the seed's first visit.
    pub fn open(&mut self, seed: SeedId, sites: usize) -> bool {
        let entry = self.entry(seed);
        let known = entry.asked.len();
        entry.open_visits += 1;
        // The file may have been edited since.
        entry.asked.resize(sites.max(known), 0);
        self.sites_total += sites.saturating_sub(known) as u64;
        self.visited += u64::from(known == 0);
        known == 0
    }

    pub fn mark_prepared(&mut self, seed: SeedId, modified: Option<SystemTime>) {
        let entry = self.entry(seed);
        (entry.is_being_prepared, entry.modified) = (false, modified);
    }

    /// Returns whether that is news.
    pub fn skip(&mut self, seed: SeedId, reason: &str) -> bool {
        if !self.retire(seed, reason) {
            return false;
        }
        let entry = self.entry(seed);
        entry.is_skipped = true;
        self.unusable += u64::from(entry.asked.is_empty());
        self.skipped += 1;
        true
    }

    pub fn remark(&mut self, seed: SeedId, remark: &str) {
        self.entry(seed).remark = remark.to_owned();
    }

    /// Returns how many of the verdicts are new to their sites, as a share of two for each site.
    pub fn count_exec(&mut self, seed: SeedId, verdicts: &[(SiteId, Option<Verdict>)]) -> f64 {
        let (entry, mut new_sites, mut new_verdicts) = (self.entry(seed), 0, 0);
        entry.execs += 1;
        for &(site, verdict) in verdicts {
            let (known, bit) = (entry.asked[site], verdict.map_or(0, |verdict| 2 << verdict as u8));
            entry.asked[site] |= 1 | bit;
            new_sites += u64::from(known == 0);
            new_verdicts += u32::from(known & bit != bit);
        }
        let news = f64::from(new_verdicts) / (2 * entry.asked.len()) as f64;
        self.sites_asked += new_sites;
        news
    }

    pub fn count_hit(&mut self, seed: SeedId) {
        if let SeedId::File(index) = seed {
            self.entries[index].hits += 1;
        }
    }

    /// Returns whether the seed is hopeless.
    pub fn close(&mut self, seed: SeedId, was_answered: bool) -> bool {
        let entry = self.entry(seed);
        entry.open_visits -= 1;
        entry.fruitless_visits = if was_answered { 0 } else { entry.fruitless_visits.saturating_add(1) };
        entry.fruitless_visits >= MOST_FRUITLESS_VISITS
    }

    /// No more visits follow from its last preparation.
    pub fn part_with(&mut self, seed: SeedId, was_of_use: bool) {
        match seed {
            SeedId::File(index) => self.entries[index].is_done = true,
            SeedId::Made(generated) => {
                self.made.remove(&seed);
                self.supply.count(generated, was_of_use);
            }
            _ => drop(self.made.remove(&seed)),
        }
    }

    /// For a visit that was cut off through no fault of its seed's.
    pub fn put_back(&mut self, seed: SeedId) {
        self.entry(seed).open_visits -= 1;
        match seed {
            SeedId::File(index) => self.queue.push_front(index),
            _ => drop(self.made.remove(&seed)),
        }
    }

    pub fn is_retired(&mut self, seed: SeedId) -> bool {
        self.entry(seed).is_retired
    }

    /// Returns whether it was still in use.
    pub fn retire(&mut self, seed: SeedId, reason: &str) -> bool {
        let was_in_use = !std::mem::replace(&mut self.entry(seed).is_retired, true);
        if was_in_use {
            self.remark(seed, reason);
        }
        was_in_use
    }
}
