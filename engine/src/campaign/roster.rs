//! Which seed comes next, and what a campaign remembers of each.

use std::collections::VecDeque;

use rand::seq::SliceRandom;

use super::setup::Setup;
use super::subjects::generator;
use crate::seed::SiteId;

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
}

pub struct Roster {
    entries: Vec<Entry>,
    /// What is left of the current pass.
    queue: VecDeque<usize>,
    passes: u64,
    random_seed: u64,
    loops: bool,
    visits_may_overlap: bool,
    pub visited: u64,
    pub unusable: u64,
    pub sites_asked: u64,
    pub sites_total: u64,
}

impl Roster {
    pub fn new(setup: &Setup) -> Self {
        Self {
            entries: vec![Entry::default(); setup.seeds.len()],
            queue: VecDeque::new(),
            passes: 0,
            random_seed: setup.random_seed,
            loops: !(setup.config.once || setup.names_files && setup.is_repeatable()),
            // Without -c, a seed must be left at its first bug.
            visits_may_overlap: !setup.is_repeatable() && setup.config.continue_after_bug,
            visited: 0,
            unusable: 0,
            sites_asked: 0,
            sites_total: 0,
        }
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
        entry.is_being_prepared = false;
        entry.open_visits += 1;
        // The file may have been edited since.
        self.sites_total += sites.saturating_sub(entry.asked.len()) as u64;
        entry.asked.resize(sites.max(entry.asked.len()), false);
        self.visited += u64::from(is_first);
        is_first
    }

    pub fn mark_unusable(&mut self, seed: usize) {
        self.entries[seed].is_being_prepared = false;
        self.unusable += u64::from(self.entries[seed].asked.is_empty());
        self.retire(seed);
    }

    pub fn mark_asked(&mut self, seed: usize, site: SiteId) {
        self.sites_asked += u64::from(!std::mem::replace(&mut self.entries[seed].asked[site], true));
    }

    /// Returns whether the seed is now given up.
    pub fn close(&mut self, seed: usize, was_answered: bool) -> bool {
        let entry = &mut self.entries[seed];
        entry.open_visits -= 1;
        entry.fruitless_visits = if was_answered { 0 } else { entry.fruitless_visits.saturating_add(1) };
        let is_hopeless = entry.fruitless_visits >= MOST_FRUITLESS_VISITS && !entry.is_retired;
        entry.is_retired |= is_hopeless;
        is_hopeless
    }

    /// Returns whether it was still in use.
    pub fn retire(&mut self, seed: usize) -> bool {
        !std::mem::replace(&mut self.entries[seed].is_retired, true)
    }
}
