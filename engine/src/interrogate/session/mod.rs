//! One visit to one seed: proposes iterations, and learns from their answers.
//!
//! What it proposes depends only on its random generator and on what it has been told.

mod absorb;

use std::num::NonZeroU32;
use std::sync::Arc;

use rand::Rng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;
use sherlock_config::Strategy;

use super::ask::{Asker, Avoided, Muted};
use super::iteration::{Iteration, IterationKind};
use super::opening::{self, Attempt};
use super::plant;
use super::pool::{Answered, Pool};
use super::transform::{Batch, Mutant, transform};
use crate::analyzer::{Fault, Setting};
use crate::native::Subject;
use crate::question::{Condition, Role, Variant};

const OPENING_SITES: usize = 16;
/// Without -c a seed is left at its first bug, so the graver kinds get a head start.
const FIRST_REWRITE: u64 = 20;
/// New questions in one iteration, until the session is told otherwise.
pub const USUAL_BATCH: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub strategy: Strategy,
    pub ttl: Option<NonZeroU32>,
    pub trusts_witnesses: bool,
    pub compares_pairs: bool,
    /// Whether the seed is kept after a bug.
    pub goes_on: bool,
    /// Whether a refutation claims a real execution.
    pub is_exact: bool,
    pub reads_counterexamples: bool,
    pub avoids_floats: bool,
    /// Whether each assertion that is not proved takes a run of its own.
    pub has_one_verdict: bool,
    /// Those that the analyzer claims to find.
    pub faults: Vec<Fault>,
}

/// A setting, and what follows from it.
pub struct Drawn {
    pub setting: Setting,
    /// Whether a native run may be held against the analyzer.
    pub is_sound: bool,
    pub avoided: Avoided,
}

pub type DrawSetting = Box<dyn Fn(&mut ChaCha8Rng) -> Drawn + Send>;

/// What the analyzer says of the seed's memory safety. A planted fault shows something only if it is safe.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Safety {
    Unasked,
    Safe,
    NotKnownSafe,
}

pub struct Session {
    subject: Arc<Subject>,
    rules: Rules,
    rng: ChaCha8Rng,
    draw_setting: DrawSetting,
    is_sound_setting: bool,
    pool: Pool,
    muted: Muted,
    proposed: u64,
    batch: usize,
    /// The attempts at a first variant that are left, the next one last.
    attempts: Vec<Attempt>,
    opening_time_outs: u32,
    /// A bounded first variant, in case no complete one is found.
    fallback: Option<Answered>,
    /// An assertion that was refuted though no witness fails it, with its assumptions.
    unexplained: Option<Variant>,
    safety: Safety,
}

impl Session {
    pub fn new(subject: Arc<Subject>, rules: Rules, draw_setting: DrawSetting, mut rng: ChaCha8Rng) -> Self {
        let mut attempts = opening::attempts(&subject, &mut rng);
        attempts.reverse();
        let is_baseline = rules.strategy != Strategy::Interrogate;
        Self {
            pool: Pool::new(rules.ttl.filter(|_| !is_baseline)),
            safety: if plant::suits(&subject) && !rules.faults.is_empty() {
                Safety::Unasked
            } else {
                Safety::NotKnownSafe
            },
            muted: Muted { floats: rules.avoids_floats, ..Muted::default() },
            subject,
            rules,
            rng,
            draw_setting,
            is_sound_setting: true,
            proposed: 0,
            batch: USUAL_BATCH,
            attempts,
            opening_time_outs: 0,
            fallback: None,
            unexplained: None,
        }
    }

    /// Until it is, each iteration must be absorbed before the next is proposed.
    pub fn is_open(&self) -> bool {
        self.pool.len() > 0
    }

    pub fn set_batch(&mut self, batch: usize) {
        self.batch = batch;
    }

    fn trusts_witnesses(&self) -> bool {
        self.rules.trusts_witnesses && self.is_sound_setting
    }

    fn batch(&self) -> Batch {
        if self.rules.has_one_verdict { Batch::OneDoubt } else { Batch::Of(self.batch) }
    }

    /// `None` if the analyzer has answered no attempt at a first variant.
    pub fn propose(&mut self) -> Option<Iteration> {
        let pool_size = self.pool.len();
        let (mutant, setting, kind) = match self.pool.first() {
            Some(first) => self.standalone_iteration(&first).unwrap_or_else(|| self.transformation()),
            None => {
                let Attempt { bound, variant } = self.attempts.pop()?;
                let Drawn { setting, is_sound, avoided } = (self.draw_setting)(&mut self.rng);
                (self.is_sound_setting, self.muted.avoided) = (is_sound, avoided);
                (self.opening(variant), Setting { bound, ..setting }, IterationKind::Open)
            }
        };
        self.proposed += 1;
        let Mutant { variant, chain, .. } = mutant;
        Some(Iteration { id: self.proposed, subject: self.subject.clone(), variant, setting, kind, chain, pool_size })
    }

    /// Asks only which sites are reachable, so that a wrongly dead region is reported once.
    fn opening(&mut self, variant: Variant) -> Mutant {
        let batch = self.batch();
        let mut asker = Asker::new(&self.subject, &self.muted, &variant, &mut self.rng);
        let mut mutant = Mutant::of(variant);
        for site in asker.sites(if batch == Batch::OneDoubt { 1 } else { OPENING_SITES }) {
            mutant.variant.add(site, Role::Assertion, Condition::False);
        }
        // The baselines never leave their first variant, so it needs questions worth changing.
        if self.rules.strategy != Strategy::Interrogate {
            mutant.strengthen(batch.at_most(OPENING_SITES), &mut asker);
        }
        mutant
    }

    fn transformation(&mut self) -> (Mutant, Setting, IterationKind) {
        let (parent, batch) = (self.pool.draw(&mut self.rng), self.batch());
        let mut asker = Asker::new(&self.subject, &self.muted, &parent.variant, &mut self.rng);
        let answer = (self.rules.strategy != Strategy::Mt).then_some(&parent.answer);
        let (transformation, mutant) =
            transform(&parent.variant, answer, batch, self.rules.goes_on || self.proposed >= FIRST_REWRITE, &mut asker);
        (mutant, parent.setting.clone(), IterationKind::Transform(transformation, parent))
    }

    /// Now and then, an iteration that stands by itself, and is judged by a native run alone.
    fn standalone_iteration(&mut self, first: &Answered) -> Option<(Mutant, Setting, IterationKind)> {
        if !self.trusts_witnesses() || self.rules.strategy != Strategy::Interrogate {
            return None;
        }
        let (setting, narrowed) = (first.setting.clone(), first.variant.keeping(|_| false));
        match self.rng.random_range(0..12) {
            0 => Some((Mutant::of(self.unexplained.take()?), setting, IterationKind::Replay)),
            1 | 2 if self.rules.is_exact => self.closing(setting),
            3..6 if self.safety == Safety::Unasked => {
                self.safety = Safety::NotKnownSafe;
                Some((Mutant::of(narrowed), setting, IterationKind::Plant(None)))
            }
            3..6 if self.safety == Safety::Safe => {
                let plant = plant::plant(&self.subject, &narrowed, &self.rules.faults, &mut self.rng)?;
                let mut mutant = Mutant::of(narrowed);
                mutant.chain.push(plant.fault.name());
                Some((mutant, setting, IterationKind::Plant(Some(plant))))
            }
            _ => None,
        }
    }

    fn closing(&mut self, setting: Setting) -> Option<(Mutant, Setting, IterationKind)> {
        let is_short = |visits| visits < u64::from(setting.bound.max(opening::CHEAP_BOUND));
        let witnesses =
            self.subject.witnesses().iter().filter(|witness| witness.finished && is_short(witness.most_visits));
        let witness = witnesses.choose(&mut self.rng)?.clone();
        let (alone, batch, mut mutant) =
            (self.subject.seen_by(vec![witness.clone()]), self.batch(), Mutant::of(Variant::default()));
        let mut asker = Asker::new(&alone, &self.muted, &mutant.variant, &mut self.rng);
        mutant.add_assertions(batch, 1, &mut asker);
        let bound = setting.bound.max(witness.most_visits as u32 + 2);
        Some((mutant, Setting { bound, ..setting }, IterationKind::Close(witness)))
    }
}
