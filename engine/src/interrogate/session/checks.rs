//! When a visit asks the analyzer's own checks, and what it asks them next.

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::{Session, short_run};
use crate::analyzer::{Answer, Claims, Setting};
use crate::interrogate::alarms;
use crate::interrogate::edge::{Edge, Edges};
use crate::interrogate::iteration::Iteration;
use crate::interrogate::pool::Answered;
use crate::interrogate::suspicion::Suspicion;
use crate::property::{self, Conduct, Property};
use crate::question::Variant;

/// A visit may be as short as five iterations, and in the first pass each is to ask the checks.
/// These count from its opening.
const FIRST_CHECKS: [u64; 2] = [3, 9];
/// After those, one iteration in so many plants faults, and one moves to the edge.
const ITERATIONS_PER_CHECK: u32 = 36;

/// A program, the assumptions in it, and the setting to ask with.
pub(super) type Check = (Edge, Variant, Setting);

pub(super) struct Checking {
    /// Those of the pool's setting, less the checks that are under suspicion already.
    pub claims: Claims,
    /// A stream of its own, so that the assertions of a visit do not depend on what else it asks.
    pub rng: ChaCha8Rng,
    since_opening: u64,
    /// The iterations that first plant faults, and first move to the edge.
    first: [u64; 2],
    /// Faults that got no alarm beside another, each to be asked about alone.
    unanswered: Vec<Check>,
}

impl Checking {
    pub fn new(of_the_session: &ChaCha8Rng) -> Self {
        let (mut rng, mut first) = (of_the_session.clone(), FIRST_CHECKS);
        rng.set_stream(1);
        first.shuffle(&mut rng);
        Self { claims: Claims::default(), rng, since_opening: 0, first, unanswered: Vec::new() }
    }
}

impl Session {
    /// `first` is the pool's first variant.
    pub(super) fn check_if_due(&mut self, first: &Answered) -> Option<Check> {
        self.checking.since_opening += 1;
        if let Some(check) = self.checking.unanswered.pop() {
            return Some(check);
        }
        let [plants, moves] = self.checking.first.map(|number| {
            self.rules.is_first_pass && number == self.checking.since_opening
                || self.checking.rng.random_ratio(1, ITERATIONS_PER_CHECK)
        });
        // A leak shows only at the end of a run, which a side branch never comes to.
        let Claims { finds, places, .. } = &self.checking.claims;
        let (together, alone): (Vec<_>, Vec<_>) =
            finds.iter().partition(|property| places.contains(property) && **property != Property::Leak);
        let plants_one = plants && (together.is_empty() || self.checking.rng.random_ratio(1, 5));
        // The blocks of a seed's own heap are worth more questions, the more so if each takes an exec anyway.
        let of_memory = Vec::from_iter(finds.iter().copied().filter(|it| property::MEMORY_FAULTS.contains(it)));
        let tries_the_heap = self.subject.compiled.externals.contains("free")
            && self.checking.rng.random_ratio(1, if together.is_empty() { 4 } else { 10 });
        match (if tries_the_heap { &of_memory } else { &alone }).choose(&mut self.checking.rng) {
            Some(&property) if plants_one || tries_the_heap => self.planting(vec![property], first),
            _ if plants && !together.is_empty() => self.planting(together, first),
            _ if plants || moves => self.moving_to_the_edge(first.setting.clone()),
            _ => None,
        }
    }

    fn edges(&mut self) -> Edges<'_> {
        let (claims, plants_freely) = (&self.checking.claims, self.rules.plants_freely);
        Edges { subject: &self.subject, claims, plants_freely, rng: &mut self.checking.rng }
    }

    fn planting(&mut self, mut properties: Vec<Property>, first: &Answered) -> Option<Check> {
        // Most seeds have such conversions of their own, and an analyzer may drop the runs that it has warned of.
        if properties.len() > 1 && self.checking.rng.random() {
            properties.retain(|property| *property != Property::IntegerConversion);
        }
        if self.checking.rng.random() {
            let (witness, setting) = short_run(&self.subject, first.setting.clone(), true, &mut self.checking.rng)?;
            let edge = self.edges().faults(&properties, witness, &Variant::default())?;
            return Some((Edge { is_closed: true, ..edge }, Variant::default(), setting));
        }
        let (narrowed, needs_an_end) = (first.variant.keeping(|_| false), properties.contains(&Property::Leak));
        let witnesses = self.subject.witnesses().iter().filter(|witness| !needs_an_end || witness.completes(&narrowed));
        let witness = witnesses.choose(&mut self.checking.rng)?.clone();
        Some((self.edges().faults(&properties, witness, &narrowed)?, narrowed, first.setting.clone()))
    }

    fn moving_to_the_edge(&mut self, setting: Setting) -> Option<Check> {
        // A run that has not finished may have come to a fault of the seed's own.
        let must_finish = self.checking.claims.finds.is_empty() || self.checking.rng.random_ratio(2, 3);
        let (witness, setting) = short_run(&self.subject, setting, must_finish, &mut self.checking.rng)?;
        Some((self.edges().closed(witness)?, Variant::default(), setting))
    }

    pub(super) fn judge_alarms(
        &mut self,
        iteration: &Iteration,
        edge: &Edge,
        answer: &Answer,
        conduct: &Conduct,
    ) -> Option<Suspicion> {
        let mut suspicions =
            alarms::suspicions(edge, &iteration.listing().code, answer, conduct, &self.checking.claims);
        suspicions.shuffle(&mut self.checking.rng);
        let first = suspicions.pop()?;
        let others = suspicions.iter().filter_map(|suspicion| suspicion.culprits.first());
        let alone = |&index: &usize| (edge.with_only(index), iteration.variant.clone(), iteration.setting.clone());
        self.checking.unanswered.extend(others.map(alone));
        self.checking.claims.retain(|property| Some(property) != first.claim.property());
        Some(first)
    }
}
