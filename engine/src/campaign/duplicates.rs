//! What earlier reductions say about new hits.

use std::collections::{BTreeSet, HashMap};

use super::profile::{DuplicateKey, Profile};
use super::sampler::{DuplicateSampler, has_options};
use crate::store::Record;
use crate::trial::Kind;

/// Generated seeds never come again, so what is known of each must be forgotten some time.
const MOST_KEYS: usize = 10_000;

/// The finding that a key has led to.
struct Explanation {
    id: u64,
    kind: Kind,
    /// The options without which it does not show.
    options: Vec<Vec<String>>,
    lines: usize,
    seed: Option<u64>,
}

#[derive(Default)]
pub struct Duplicates {
    explanations: HashMap<DuplicateKey, Vec<Explanation>>,
    sampler: DuplicateSampler,
    finding_ids: BTreeSet<u64>,
    /// For each seed, how many of its hits turned out to be nothing new.
    by_seed: HashMap<u64, u32>,
}

impl Duplicates {
    /// The finding that this is taken for, unless its seed promises a smaller example of it.
    pub fn explanation(&self, profile: &Profile) -> Option<(u64, Kind)> {
        let fits = |known: &&Explanation| {
            (profile.has_a_message() || has_options(&profile.setting.options, &known.options))
                && (known.seed == Some(profile.seed) || known.lines < profile.seed_lines)
        };
        self.explanations.get(&profile.key)?.iter().find(fits).map(|known| (known.id, known.kind))
    }

    /// The finding that hits like this one keep coming to, unless this one is the sample.
    pub fn guess(&mut self, profile: &Profile) -> Option<(u64, Kind)> {
        self.sampler.guess(profile.shape.as_ref()?, &profile.setting.options)
    }

    /// It is lower for a hit whose shape and seed have brought fewer duplicates.
    pub fn staleness(&self, profile: &Profile) -> (bool, u32) {
        let is_sampled =
            profile.shape.as_ref().is_some_and(|shape| self.sampler.samples(shape, &profile.setting.options));
        (is_sampled, self.by_seed.get(&profile.seed).copied().unwrap_or(0))
    }

    /// A hit with this profile was reduced to `record`, and is finding `id`.
    pub fn learn(&mut self, profile: &Profile, id: u64, record: &Record) {
        self.explain(profile.key.clone(), Some(profile.seed), id, record);
        if let Some(shape) = profile.shape.clone() {
            self.sampler.learn(shape, &profile.setting.options, (id, record.kind), &record.options);
        }
    }

    pub fn explain(&mut self, key: DuplicateKey, seed: Option<u64>, id: u64, record: &Record) {
        if self.explanations.len() > MOST_KEYS {
            self.explanations.retain(|key, _| matches!(key, DuplicateKey::Message(_)));
        }
        let known = Explanation { id, kind: record.kind, options: record.options.clone(), lines: record.lines, seed };
        self.explanations.entry(key).or_default().push(known);
        self.finding_ids.insert(id);
    }

    pub fn note_nothing_new(&mut self, profile: &Profile) {
        if self.by_seed.len() > MOST_KEYS {
            self.by_seed.clear();
        }
        *self.by_seed.entry(profile.seed).or_default() += 1;
    }

    /// The findings that it may count hits for.
    pub fn finding_ids(&self) -> impl Iterator<Item = u64> {
        self.finding_ids.iter().copied()
    }

    /// The next hit of that finding is reduced and filed again.
    pub fn forget_finding(&mut self, id: u64) {
        self.explanations.values_mut().for_each(|known| known.retain(|known| known.id != id));
        self.sampler.forget(id);
        self.finding_ids.remove(&id);
    }
}
