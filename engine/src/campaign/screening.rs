//! Chooses the suspicions that are worth a trial and a reduction, by what their programs have in them.
//!
//! The first few of a class that no known cause explains are tried. The others are sampled, ever more thinly while that brings no news.

use std::collections::HashMap;

use crate::c::Triggers;
use crate::cause::{RoughFingerprint, Symptom};

/// So many unexplained suspicions of one class may turn out to be nothing new, before it too is only sampled.
const FREE_TRIALS: u32 = 3;
/// A reduction takes about as long as 40 iterations, so samples get at most a fifth of the time.
const ITERATIONS_PER_SAMPLE: u64 = 150;
const ITERATIONS_PER_WASTED_EXEC: u64 = 3;
/// Each free trial in a row that brings no news makes the next wait so many iterations more, but no longer than a sample.
const WAIT_PER_FRUITLESS_TRIAL: u64 = 5;
/// The thinnest sample is one in so many.
const THINNEST_SAMPLE: u32 = 64;
const MOST_CLASSES: usize = 10_000;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Class(Symptom, Vec<String>, Triggers);

impl Class {
    fn fine(rough: &RoughFingerprint) -> Self {
        Self(rough.symptom.clone(), rough.options.analyses.clone(), rough.triggers.clone())
    }

    fn coarse(rough: &RoughFingerprint) -> Self {
        let mut class = Self::fine(rough);
        class.2.retain(|trigger| trigger.is_telling());
        class
    }
}

#[derive(Default)]
pub struct Screening {
    free_trials: HashMap<Class, u32>,
    /// How many of each class have come while there was time for a sample.
    chances: HashMap<Class, u32>,
    /// The number of the first iteration in which there is time for another.
    next_sample: u64,
    next_free_trial: u64,
    free_trials_since_news: u64,
}

impl Screening {
    /// `iteration` counts those of the whole campaign.
    pub fn admits(&mut self, rough: &RoughFingerprint, is_explained: bool, iteration: u64) -> bool {
        if self.chances.len() + self.free_trials.len() > MOST_CLASSES {
            *self = Self::default();
        }
        if !is_explained {
            let trials = self.free_trials.entry(Class::coarse(rough)).or_default();
            if *trials == 0 || *trials < FREE_TRIALS && iteration >= self.next_free_trial {
                *trials += 1;
                let fruitless = self.free_trials_since_news.saturating_sub(FREE_TRIALS.into());
                self.next_free_trial = iteration + (fruitless * WAIT_PER_FRUITLESS_TRIAL).min(ITERATIONS_PER_SAMPLE);
                self.free_trials_since_news += 1;
                return true;
            }
        }
        if iteration < self.next_sample {
            return false;
        }
        let chances =
            self.chances.entry(if is_explained { Class::coarse(rough) } else { Class::fine(rough) }).or_default();
        *chances += 1;
        let is_a_sample = chances.is_power_of_two() || chances.is_multiple_of(THINNEST_SAMPLE);
        if is_a_sample {
            self.next_sample = iteration + ITERATIONS_PER_SAMPLE;
        }
        is_a_sample
    }

    /// A reduction of so many execs has brought no news. If it was a long one, the next sample waits the longer.
    pub fn note_waste(&mut self, execs: u64, iteration: u64) {
        self.next_sample = self.next_sample.max(iteration + ITERATIONS_PER_WASTED_EXEC * execs);
    }

    /// A suspicion like this has led to a new finding, so its class has more to give than was thought.
    pub fn note_news(&mut self, rough: &RoughFingerprint) {
        (self.free_trials_since_news, self.next_free_trial) = (0, 0);
        for class in [Class::coarse(rough), Class::fine(rough)] {
            self.free_trials.remove(&class);
            self.chances.remove(&class);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::c::Trigger;

    fn rough(triggers: &[Trigger]) -> RoughFingerprint {
        RoughFingerprint {
            symptom: Symptom::WrongValue,
            triggers: triggers.iter().cloned().collect(),
            options: Default::default(),
        }
    }

    #[test]
    fn what_a_known_cause_explains_is_sampled_ever_more_thinly_until_a_sample_is_news() {
        let (mut screening, rough) = (Screening::default(), rough(&[Trigger::Union]));
        let tried = (1..=200).filter(|chance| screening.admits(&rough, true, chance * ITERATIONS_PER_SAMPLE));
        assert_eq!(Vec::from_iter(tried), [1, 2, 4, 8, 16, 32, 64, 128, 192]);
        screening.note_news(&rough);
        assert!(!screening.admits(&rough, true, 193 * ITERATIONS_PER_SAMPLE - 1));
        assert!(screening.admits(&rough, true, 193 * ITERATIONS_PER_SAMPLE));
    }

    #[test]
    fn the_first_of_an_unexplained_class_is_tried_however_many_before_it_were_nothing_new() {
        let mut screening = Screening::default();
        let crash = |number: u32| RoughFingerprint { symptom: Symptom::Crash(number.to_string()), ..rough(&[]) };
        assert!((0..50).all(|number| screening.admits(&crash(number), false, 0)));
    }

    #[test]
    fn what_is_unexplained_is_tried_at_once_until_it_has_often_been_nothing_new() {
        let (mut screening, plain) = (Screening::default(), rough(&[]));
        assert_eq!((0..9).filter(|_| screening.admits(&plain, false, 0)).count(), FREE_TRIALS as usize + 1);
        assert!(screening.admits(&rough(&[Trigger::Enum]), false, 0));
    }
}
