//! One visit to one seed: proposes iterations, and learns from their answers.
//!
//! What it proposes depends only on its random generator and on what it has been told.

mod absorb;
mod checks;

use std::num::NonZeroU32;
use std::sync::Arc;

use rand::Rng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;
use sherlock_config::Strategy;

pub use absorb::Runs;
use checks::Checking;

use super::ask::{Asker, Avoided, Leaning, Memory, Muted};
use super::iteration::{Iteration, IterationKind};
use super::opening::{self, Attempt};
use super::pool::{Answered, Pool};
use super::transform::{Batch, Intent, Mutant, transform};
use crate::analyzer::{Claims, Setting};
use crate::c::DataModel;
use crate::native::{Subject, Witness};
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
    pub is_first_pass: bool,
    /// Whether the seed is kept after a bug.
    pub goes_on: bool,
    /// Whether a refutation claims a real execution.
    pub is_exact: bool,
    pub reads_counterexamples: bool,
    /// Whether the seed calls a function after which the analyzer may rightly raise a false alarm.
    pub has_an_approximated_call: bool,
    pub avoids_floats: bool,
    pub leaning: Leaning,
    /// Whether each assertion that is not proved takes a run of its own.
    pub has_one_verdict: bool,
    /// Whether a planted statement may have kinds of data that the seed has not.
    pub plants_freely: bool,
    /// What other visits have asked of the seed.
    pub asked: Memory,
}

/// A setting, and what follows from it.
pub struct Drawn {
    pub setting: Setting,
    /// The same without the options that keep a program's meaning.
    pub plain: Setting,
    /// Whether a native run may be held against the analyzer.
    pub is_sound: bool,
    pub avoided: Avoided,
    pub claims: Claims,
}

pub type DrawSetting = Box<dyn Fn(&mut ChaCha8Rng) -> Drawn + Send>;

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
    checking: Checking,
    ignores_a_function: bool,
}

impl Session {
    pub fn new(subject: Arc<Subject>, rules: Rules, draw_setting: DrawSetting, mut rng: ChaCha8Rng) -> Self {
        let mut attempts = opening::attempts(&subject, &mut rng);
        attempts.reverse();
        let is_baseline = rules.strategy != Strategy::Interrogate;
        Self {
            pool: Pool::new(rules.ttl.filter(|_| !is_baseline)),
            checking: Checking::new(&rng),
            ignores_a_function: false,
            muted: Muted { floats: rules.avoids_floats, leaning: rules.leaning.clone(), ..Muted::default() },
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
        self.rules.trusts_witnesses && self.is_sound_setting && !self.ignores_a_function
    }

    fn batch(&self) -> Batch {
        if self.rules.has_one_verdict { Batch::OneDoubt } else { Batch::Of(self.batch) }
    }

    /// `None` if the analyzer has answered no attempt at a first variant.
    pub fn propose(&mut self) -> Option<Iteration> {
        let pool_size = self.pool.len();
        let (mutant, setting, kind) = match self.pool.first() {
            Some(first) => self
                .standalone_iteration(&first)
                .or_else(|| self.under_other_options())
                .unwrap_or_else(|| self.transformation()),
            None => {
                let Attempt { bound, variant } = self.attempts.pop()?;
                let Drawn { setting, is_sound, avoided, claims, .. } = (self.draw_setting)(&mut self.rng);
                (self.is_sound_setting, self.muted.avoided, self.checking.claims) = (is_sound, avoided, claims);
                self.muted.asked = self.rules.asked.about(&setting.options);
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
        // Some rewrites need a `long` that is wider than `int`.
        let may_rewrite =
            self.subject.seed.data_model == DataModel::Lp64 && (self.rules.goes_on || self.proposed >= FIRST_REWRITE);
        let batch = self.batch();
        let intent = Intent::draw(batch, may_rewrite, &mut self.rng);
        let parent = self.pool.draw(intent.size_of_parent(), &mut self.rng);
        let parent = parent.thinned(intent.inheritance(), &mut self.rng);
        let mut asker = Asker::new(&self.subject, &self.muted, &parent.variant, &mut self.rng);
        let answer = (self.rules.strategy != Strategy::Mt).then_some(&parent.answer);
        let (transformation, mutant) = transform(&parent.variant, answer, intent, batch, &mut asker);
        (mutant, parent.setting.clone(), IterationKind::Transform(transformation, parent))
    }

    /// Now and then, and often where there is no run to judge by.
    fn under_other_options(&mut self) -> Option<(Mutant, Setting, IterationKind)> {
        let applies = self.rules.is_exact && self.is_sound_setting && self.rules.strategy == Strategy::Interrogate;
        if !applies || !self.checking.rng.random_ratio(1, if self.trusts_witnesses() { 24 } else { 4 }) {
            return None;
        }
        let (earlier, drawn) = (self.pool.newest()?, (self.draw_setting)(&mut self.checking.rng));
        let mut others = [drawn.setting, drawn.plain].into_iter().filter(|_| drawn.is_sound);
        let options = others.find(|other| other.options != earlier.setting.options)?.options;
        let setting = Setting { options, bound: earlier.setting.bound };
        Some((Mutant::of(earlier.variant.clone()), setting, IterationKind::Compare(earlier)))
    }

    /// Now and then, an iteration that stands by itself, and is judged by a native run alone.
    fn standalone_iteration(&mut self, first: &Answered) -> Option<(Mutant, Setting, IterationKind)> {
        if !self.trusts_witnesses() || self.rules.strategy != Strategy::Interrogate {
            return None;
        }
        if let Some((edge, assumptions, setting)) = self.check_if_due(first) {
            let mut mutant = Mutant::of(assumptions);
            mutant.chain = edge.chain();
            return Some((mutant, setting, IterationKind::Check(edge)));
        }
        let setting = first.setting.clone();
        match self.rng.random_range(0..12) {
            0 => Some((Mutant::of(self.unexplained.take()?), setting, IterationKind::Replay)),
            1 | 2 if self.rules.is_exact => self.closing(setting),
            _ => None,
        }
    }

    fn closing(&mut self, setting: Setting) -> Option<(Mutant, Setting, IterationKind)> {
        let (witness, setting) = short_run(&self.subject, setting, true, &mut self.rng)?;
        let (alone, batch, mut mutant) =
            (self.subject.seen_by(vec![witness.clone()]), self.batch(), Mutant::of(Variant::default()));
        let mut asker = Asker::new(&alone, &self.muted, &mutant.variant, &mut self.rng);
        mutant.add_assertions(batch, 1, &mut asker);
        Some((mutant, setting, IterationKind::Close(witness)))
    }
}

/// A run that the analyzer can follow to its end, with a setting under which it does.
fn short_run(
    subject: &Subject,
    setting: Setting,
    must_finish: bool,
    rng: &mut impl Rng,
) -> Option<(Arc<Witness>, Setting)> {
    let is_short = |visits| visits < u64::from(setting.bound.max(opening::CHEAP_BOUND));
    let witnesses = subject.witnesses().iter().filter(|witness| is_short(witness.most_visits));
    let witness = witnesses.filter(|witness| witness.finished || !must_finish).choose(rng)?.clone();
    let bound = setting.bound.max(witness.most_visits as u32 + 2);
    Some((witness, Setting { bound, ..setting }))
}
