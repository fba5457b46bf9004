//! Which seed comes next, and what a campaign remembers of each.

use std::collections::{HashSet, VecDeque};
use std::path::Path;
use std::time::SystemTime;

use rand::seq::SliceRandom;

use super::setup::Setup;
use super::subjects::generator;
use crate::seed::{SeedFile, SiteId};
use crate::store::SeedProgress;

/// With random options, the next visit may get an answer where this one got none.
const MOST_FRUITLESS_VISITS: u8 = 3;

#[derive(Clone, Default)]
struct Entry {
    is_retired: bool,
    is_being_prepared: bool,
    open_visits: u32,
    fruitless_visits: u8,
    /// For each site, whether it has had a question. Empty until the first visit.
    asked: Vec<bool>,
    execs: u64,
    hits: u64,
    remark: String,
    /// The time of the file as it was last read.
    modified: Option<SystemTime>,
    is_skipped: bool,
}

pub struct Roster {
    files: Vec<SeedFile>,
    entries: Vec<Entry>,
    /// What is left of the current pass.
    queue: VecDeque<usize>,
    passes: u64,
    random_seed: u64,
    loops: bool,
    visits_may_overlap: bool,
    pub visited: u64,
    /// Those skipped without a visit.
    pub unusable: u64,
    pub skipped: u64,
    pub sites_asked: u64,
    pub sites_total: u64,
}

impl Roster {
    pub fn new(setup: &Setup) -> Self {
        Self {
            files: setup.seeds.clone(),
            entries: vec![Entry::default(); setup.seeds.len()],
            queue: VecDeque::new(),
            passes: 0,
            random_seed: setup.random_seed,
            loops: !(setup.config.once || setup.names_files && setup.is_repeatable()),
            // Without -c, a seed must be left at its first bug.
            visits_may_overlap: !setup.is_repeatable() && setup.config.continue_after_bug,
            visited: 0,
            unusable: 0,
            skipped: 0,
            sites_asked: 0,
            sites_total: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.files.len()
    }

    pub fn file(&self, seed: usize) -> &SeedFile {
        &self.files[seed]
    }

    /// Puts first in line the files that are new, and the skipped ones that were saved again. Returns those.
    pub fn admit(&mut self, listed: Vec<SeedFile>) -> Vec<usize> {
        let known: HashSet<&Path> = self.files.iter().map(SeedFile::path).collect();
        let new: Vec<SeedFile> = listed.into_iter().filter(|file| !known.contains(file.path())).collect();
        let mut admitted: Vec<usize> = (self.len()..self.len() + new.len()).collect();
        for (seed, entry) in self.entries.iter_mut().enumerate().filter(|(_, entry)| entry.is_skipped) {
            if self.files[seed].modified().is_some_and(|now| Some(now) != entry.modified) {
                (entry.is_skipped, entry.is_retired, entry.fruitless_visits) = (false, false, 0);
                entry.remark.clear();
                self.skipped -= 1;
                self.unusable -= u64::from(entry.asked.is_empty());
                admitted.push(seed);
            }
        }
        self.files.extend(new);
        self.entries.resize(self.files.len(), Entry::default());
        // Before the first pass, they are in it anyway.
        admitted.iter().filter(|_| self.passes > 0).for_each(|&seed| self.queue.push_front(seed));
        admitted
    }

    /// Of the seeds that have had their turn.
    pub fn progress(&self) -> Vec<SeedProgress> {
        let seen =
            self.files.iter().zip(&self.entries).filter(|(_, entry)| entry.is_skipped || !entry.asked.is_empty());
        let rows = seen.map(|(file, entry)| SeedProgress {
            path: file.path().display().to_string(),
            usable: !entry.is_skipped,
            sites: entry.asked.len() as u64,
            sites_asked: entry.asked.iter().filter(|asked| **asked).count() as u64,
            execs: entry.execs,
            hits: entry.hits,
            remark: entry.remark.clone(),
        });
        rows.collect()
    }

    /// A seed to prepare and the number of its pass, unless all must wait or are done.
    pub fn next(&mut self) -> Option<(usize, u64)> {
        while self.queue.front().is_some_and(|&seed| self.entries[seed].is_retired) {
            self.queue.pop_front();
        }
        if self.queue.is_empty() && (self.loops || self.passes == 0) {
            let mut order: Vec<usize> = (0..self.entries.len()).collect();
            order.shuffle(&mut generator(&[self.random_seed, self.passes], b"order"));
            self.queue = order.into_iter().filter(|&seed| !self.entries[seed].is_retired).collect();
            self.passes += 1;
        }
        let is_free = |entry: &Entry| {
            !entry.is_retired && !entry.is_being_prepared && (entry.open_visits == 0 || self.visits_may_overlap)
        };
        let position = self.queue.iter().position(|&seed| is_free(&self.entries[seed]))?;
        let seed = self.queue.remove(position)?;
        self.entries[seed].is_being_prepared = true;
        Some((seed, self.passes - 1))
    }

    pub fn is_exhausted(&self) -> bool {
        let comes_again = self.loops || self.passes == 0;
        self.queue.iter().all(|&seed| self.entries[seed].is_retired)
            && self.entries.iter().all(|entry| !entry.is_being_prepared && (entry.is_retired || !comes_again))
    }

    /// Returns whether this is the seed's first visit.
    pub fn open(&mut self, seed: usize, sites: usize) -> bool {
        let entry = &mut self.entries[seed];
        let is_first = entry.asked.is_empty();
        entry.open_visits += 1;
        // The file may have been edited since.
        self.sites_total += sites.saturating_sub(entry.asked.len()) as u64;
        entry.asked.resize(sites.max(entry.asked.len()), false);
        self.visited += u64::from(is_first);
        is_first
    }

    pub fn mark_prepared(&mut self, seed: usize, modified: Option<SystemTime>) {
        (self.entries[seed].is_being_prepared, self.entries[seed].modified) = (false, modified);
    }

    /// Returns whether that is news.
    pub fn skip(&mut self, seed: usize, reason: &str) -> bool {
        if !self.retire(seed, reason) {
            return false;
        }
        self.entries[seed].is_skipped = true;
        self.skipped += 1;
        self.unusable += u64::from(self.entries[seed].asked.is_empty());
        true
    }

    pub fn remark(&mut self, seed: usize, remark: &str) {
        self.entries[seed].remark = remark.to_owned();
    }

    pub fn count_exec(&mut self, seed: usize, asked: impl Iterator<Item = SiteId>) {
        let entry = &mut self.entries[seed];
        entry.execs += 1;
        self.sites_asked += asked.filter(|&site| !std::mem::replace(&mut entry.asked[site], true)).count() as u64;
    }

    pub fn count_hit(&mut self, seed: usize) {
        self.entries[seed].hits += 1;
    }

    /// Returns whether the seed is hopeless.
    pub fn close(&mut self, seed: usize, was_answered: bool) -> bool {
        let entry = &mut self.entries[seed];
        entry.open_visits -= 1;
        entry.fruitless_visits = if was_answered { 0 } else { entry.fruitless_visits.saturating_add(1) };
        entry.fruitless_visits >= MOST_FRUITLESS_VISITS
    }

    /// Returns whether it was still in use.
    pub fn retire(&mut self, seed: usize, reason: &str) -> bool {
        let was_in_use = !std::mem::replace(&mut self.entries[seed].is_retired, true);
        if was_in_use {
            self.remark(seed, reason);
        }
        was_in_use
    }
}
