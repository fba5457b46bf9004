//! The confirmed hits that wait to be reduced, and what earlier reductions say about new hits.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::habits::{Habits, Look, has_options};
use super::queue::SeedId;
use crate::analyzer::Setting;
use crate::interrogate::Claim;
use crate::reduce::Kind;
use crate::store::Record;

const CAPACITY: usize = 100;
const CAPACITY_PER_SEED: usize = 2;
/// Generated seeds never come again, so what is known of each must be forgotten some time.
const MOST_TRAILS: usize = 10_000;

/// Hits with the same trail, under the options that matter, are taken for the same bug unreduced.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Trail {
    Crash(String),
    /// The key of the seed, and the terms of the assertion.
    Verdict(u64, Claim, BTreeSet<String>),
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub folder: PathBuf,
    pub record: Record,
    /// The finding whose folder this is, if it was published unreduced.
    pub finding: Option<u64>,
    /// None of these four is known for a hit that an earlier run left.
    pub trail: Option<Trail>,
    pub look: Option<Look>,
    pub place: Option<SeedId>,
    pub seed: Option<u64>,
    /// The visit that waits to learn whether this is a bug.
    pub visit: Option<u64>,
    /// How many iterations it stands for.
    pub count: u64,
    pub vetting: Vetting,
}

/// Whether a hit may be listed as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vetting {
    NotYet,
    UnderWay,
    Passed,
    Failed,
}

/// The finding that a trail has led to.
struct Explanation {
    id: u64,
    kind: Kind,
    /// Those without which it does not show.
    options: Vec<Vec<String>>,
    lines: usize,
    seed: Option<u64>,
}

/// What is known of a suspicion before any reduction.
pub struct Sighting {
    pub trail: Trail,
    pub seed: u64,
    pub seed_lines: usize,
    pub setting: Setting,
    /// A crash has its message instead.
    pub look: Option<Look>,
}

impl Sighting {
    fn is_crash(&self) -> bool {
        matches!(self.trail, Trail::Crash(_))
    }
}

#[derive(Default)]
pub struct Backlog {
    waiting: Vec<Hit>,
    in_reduction: Vec<Hit>,
    explained: HashMap<Trail, Vec<Explanation>>,
    /// For each seed, how many of its hits turned out to be nothing new.
    letdowns: HashMap<u64, u32>,
    reductions: BTreeMap<Kind, u32>,
    habits: Habits,
}

impl Backlog {
    pub fn hits(&self) -> impl Iterator<Item = &Hit> {
        self.in_reduction.iter().chain(&self.waiting)
    }

    pub fn add(&mut self, hit: Hit) {
        self.waiting.push(hit);
    }

    pub fn forget(&mut self, hit: &Hit) {
        self.waiting.retain(|other| other.folder != hit.folder);
        self.in_reduction.retain(|other| other.folder != hit.folder);
    }

    /// The folder of a hit to vet: one of each kind that `is_wanted`.
    pub fn start_vetting(&mut self, is_wanted: impl Fn(Kind) -> bool) -> Option<PathBuf> {
        let covered = self.hits().filter(|hit| matches!(hit.vetting, Vetting::UnderWay | Vetting::Passed));
        let covered: BTreeSet<_> = covered.map(|hit| hit.record.kind).collect();
        let is_fit = |Hit { record, vetting, .. }: &Hit| {
            *vetting == Vetting::NotYet
                && record.evidence.doubts.is_empty()
                && !covered.contains(&record.kind)
                && is_wanted(record.kind)
        };
        let hit = self.waiting.iter_mut().filter(|hit| is_fit(hit)).min_by_key(|hit| hit.record.lines)?;
        hit.vetting = Vetting::UnderWay;
        Some(hit.folder.clone())
    }

    pub fn end_vetting(&mut self, folder: &Path, has_passed: bool) {
        if let Some(hit) = self.in_reduction.iter_mut().chain(&mut self.waiting).find(|hit| hit.folder == folder) {
            hit.vetting = if has_passed { Vetting::Passed } else { Vetting::Failed };
        }
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Whether a hit holds up its seed, or is the first of its kind.
    pub fn is_urgent(&self) -> bool {
        self.waiting.iter().any(|hit| hit.visit.is_some() || !self.reductions.contains_key(&hit.record.kind))
    }

    /// A new crash is certainly a new bug. Of other hits, more would only wait.
    pub fn has_room_for(&self, trail: &Trail) -> bool {
        let Trail::Verdict(seed, claim, _) = trail else { return true };
        let alike = || self.hits().filter(|hit| hit.record.claim() == *claim);
        alike().count() < CAPACITY && alike().filter(|hit| hit.seed == Some(*seed)).count() < CAPACITY_PER_SEED
    }

    /// The finding that this is taken for, unless its seed promises a smaller example of it.
    pub fn explanation(&self, sighting: &Sighting) -> Option<(u64, Kind)> {
        let fits = |known: &&Explanation| {
            (sighting.is_crash() || has_options(&sighting.setting.options, &known.options))
                && (known.seed == Some(sighting.seed) || known.lines < sighting.seed_lines)
        };
        self.explained.get(&sighting.trail)?.iter().find(fits).map(|known| (known.id, known.kind))
    }

    /// The finding that hits like this one keep coming to, unless this one is the sample.
    pub fn guess(&mut self, sighting: &Sighting) -> Option<(u64, Kind)> {
        self.habits.guess(sighting.look.as_ref()?, &sighting.setting.options)
    }

    /// `hit` was reduced to `record`, and is finding `id`.
    pub fn learn(&mut self, hit: &Hit, id: u64, record: &Record) {
        if self.explained.len().max(self.letdowns.len()) > MOST_TRAILS {
            self.explained.retain(|trail, _| matches!(trail, Trail::Crash(_)));
            self.letdowns.clear();
        }
        hit.trail.iter().for_each(|trail| self.explain(trail.clone(), hit.seed, id, record));
        if let Some(look) = hit.look.clone() {
            self.habits.learn(look, &hit.record.options, (id, record.kind), &record.options);
        }
    }

    pub fn explain(&mut self, trail: Trail, seed: Option<u64>, id: u64, record: &Record) {
        let known = Explanation { id, kind: record.kind, options: record.options.clone(), lines: record.lines, seed };
        self.explained.entry(trail).or_default().push(known);
    }

    /// Counts one more iteration for a hit like this one that is still to be reduced, if there is one.
    pub fn count_again(&mut self, sighting: &Sighting) -> bool {
        let is_same = |hit: &&mut Hit| {
            let is_alike = match sighting.is_crash() {
                // A much smaller seed will be much quicker to reduce.
                true => hit.seed == Some(sighting.seed) || hit.record.lines < 4 * sighting.seed_lines + 100,
                false => hit.record.options == sighting.setting.options,
            };
            hit.trail.as_ref() == Some(&sighting.trail) && is_alike
        };
        self.in_reduction.iter_mut().chain(&mut self.waiting).find(is_same).map(|hit| hit.count += 1).is_some()
    }

    /// The hit most likely to be news: of the kind least reduced so far, with a seed and a look that have not
    /// let us down, and small.
    pub fn start_reduction(&mut self) -> Option<Hit> {
        let rank = |&index: &usize| {
            let hit = &self.waiting[index];
            let letdowns = hit.seed.and_then(|seed| self.letdowns.get(&seed)).copied().unwrap_or(0);
            let done = self.reductions.get(&hit.record.kind).copied().unwrap_or(0);
            // The lesser kinds get fewer turns.
            let turns = match hit.record.kind {
                Kind::Crash => 0,
                Kind::Soundness => done,
                Kind::Precision => 2 * done + 1,
                Kind::Imprecision => 4 * done + 2,
            };
            let is_habitual = hit.look.as_ref().is_some_and(|look| self.habits.has_one_for(look, &hit.record.options));
            (hit.visit.is_none(), is_habitual, turns, letdowns, hit.record.lines)
        };
        let hit = self.waiting.swap_remove((0..self.waiting.len()).min_by_key(rank)?);
        *self.reductions.entry(hit.record.kind).or_default() += 1;
        self.in_reduction.push(hit.clone());
        Some(hit)
    }

    pub fn postpone(&mut self, hit: Hit) {
        let hit = self.end_reduction(hit, true);
        self.waiting.push(hit);
    }

    /// Returns the hit with what was counted for it meanwhile.
    pub fn end_reduction(&mut self, hit: Hit, was_news: bool) -> Hit {
        if let Some(seed) = hit.seed.filter(|_| !was_news) {
            *self.letdowns.entry(seed).or_default() += 1;
        }
        let position = self.in_reduction.iter().position(|other| other.folder == hit.folder);
        position.map_or(hit, |position| self.in_reduction.swap_remove(position))
    }
}
