//! Learns which choices have lately reached new blocks, so that those are made more often.

use std::collections::HashMap;
use std::hash::Hash;

use rand::Rng;
use rand::seq::IndexedRandom;

/// What a choice has brought fades by this with each further use of it.
const FADING: f64 = 0.97;
/// Even the most barren choice keeps this share of the mean weight, since it may only be waiting for a partner.
const LEAST_SHARE: f64 = 0.25;

#[derive(Clone, Copy, Default)]
struct Record {
    gain: f64,
    uses: f64,
}

pub struct Harvest<Choice>(HashMap<Choice, Record>);

impl<Choice> Default for Harvest<Choice> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

/// The first blocks of a function say more than its hundredth.
pub fn worth(new_blocks: usize) -> f64 {
    (new_blocks as f64).ln_1p()
}

impl<Choice: Copy + Eq + Hash> Harvest<Choice> {
    pub fn note_use(&mut self, choice: Choice) {
        let record = self.0.entry(choice).or_default();
        *record = Record { gain: record.gain * FADING, uses: record.uses * FADING + 1.0 };
    }

    pub fn note_gain(&mut self, choice: Choice, new_blocks: usize) {
        self.0.entry(choice).or_default().gain += worth(new_blocks);
    }

    /// What has not been tried counts as twice as good as the mean.
    pub fn draw(&self, choices: &[Choice], rng: &mut impl Rng) -> Option<Choice> {
        let records: Vec<Record> =
            choices.iter().map(|choice| self.0.get(choice).copied().unwrap_or_default()).collect();
        let total = |part: fn(&Record) -> f64| records.iter().map(part).sum::<f64>();
        let mean = (total(|record| record.gain) + 0.1) / (total(|record| record.uses) + 1.0);
        let weight = |record: &Record| (record.gain + 2.0 * mean) / (record.uses + 1.0) + LEAST_SHARE * mean;
        let weighed: Vec<(Choice, f64)> = choices.iter().copied().zip(records.iter().map(weight)).collect();
        weighed.choose_weighted(rng, |(_, weight)| *weight).ok().map(|(choice, _)| *choice)
    }
}
