//! Makes up diagrams and targets, and changes them.

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{Diagram, Problem, Target, ThreadState, Transition};

/// What a problem has beyond the plainest, from the most telling to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DiagramFeature {
    SeveralThreads,
    Spawn,
    KeptLocal,
}

impl DiagramFeature {
    pub fn in_words(self) -> &'static str {
        ["a target of several threads", "a spawn", "a transition that keeps the local state"][self as usize]
    }
}

impl Diagram {
    /// With about `fuel` transitions.
    pub fn random(fuel: u32, may_spawn: bool, rng: &mut impl Rng) -> Self {
        let most_states = 3 + fuel / 4;
        let mut diagram = Self {
            shared: rng.random_range(2..=most_states),
            local: rng.random_range(2..=most_states),
            transitions: Vec::new(),
        };
        // Only some diagrams get each feature, so that a fault with one does not hide the others.
        let (may_spawn, may_keep) = (may_spawn && rng.random(), rng.random_ratio(1, 3));
        for _ in 0..rng.random_range(fuel.div_ceil(3)..=fuel) {
            let transition = diagram.random_transition(may_spawn, rng);
            if may_keep || transition.from.local != transition.to.local {
                diagram.add(transition);
            }
        }
        diagram
    }

    pub fn add(&mut self, transition: Transition) {
        if !self.transitions.contains(&transition) {
            self.transitions.push(transition);
        }
    }

    pub fn has_spawns(&self) -> bool {
        self.transitions.iter().any(|transition| transition.spawns)
    }

    fn random_state(&self, rng: &mut impl Rng) -> ThreadState {
        ThreadState { shared: rng.random_range(0..self.shared), local: rng.random_range(0..self.local) }
    }

    /// Mostly of a shared and a local state that something leads to, so that it may be reached.
    fn likely_state(&self, rng: &mut impl Rng) -> ThreadState {
        let mut arrival = || {
            let index = rng.random_range(0..=self.transitions.len());
            self.transitions.get(index).map_or(ThreadState::default(), |transition| transition.to)
        };
        let (one, other) = (arrival(), arrival());
        match rng.random_range(0..6) {
            0 => self.random_state(rng),
            1 => ThreadState { local: 0, ..one },
            2 | 3 => ThreadState { local: other.local, ..one },
            _ => one,
        }
    }

    pub fn random_transition(&self, may_spawn: bool, rng: &mut impl Rng) -> Transition {
        Transition {
            from: self.likely_state(rng),
            to: self.random_state(rng),
            spawns: may_spawn && rng.random_ratio(1, 4),
        }
    }

    pub fn random_target(&self, rng: &mut impl Rng) -> Target {
        let first = self.likely_state(rng);
        let others = (0..*[0, 0, 0, 0, 1, 2].choose(rng).unwrap_or(&0)).map(|_| self.likely_state(rng).local);
        Target { shared: first.shared, locals: std::iter::once(first.local).chain(others).collect() }
    }
}

impl Problem {
    pub fn features(&self) -> BTreeSet<DiagramFeature> {
        let keeps = |transition: &Transition| transition.from.local == transition.to.local;
        let features = [
            (DiagramFeature::SeveralThreads, self.target.locals.len() > 1),
            (DiagramFeature::Spawn, self.diagram.has_spawns()),
            (DiagramFeature::KeptLocal, self.diagram.transitions.iter().any(keeps)),
        ];
        features.into_iter().filter_map(|(feature, is_there)| is_there.then_some(feature)).collect()
    }

    /// The shared states and the local ones that it names, with the initial ones, in rising order.
    pub fn used_states(&self) -> [Vec<u32>; 2] {
        let states = || self.diagram.transitions.iter().flat_map(|transition| [transition.from, transition.to]);
        let shared: BTreeSet<_> = states().map(|state| state.shared).chain([0, self.target.shared]).collect();
        let local: BTreeSet<_> =
            states().map(|state| state.local).chain([0]).chain(self.target.locals.clone()).collect();
        [shared, local].map(Vec::from_iter)
    }

    /// Transitions that become the same are kept once.
    pub fn mapped(&self, shared: impl Fn(u32) -> u32, local: impl Fn(u32) -> u32) -> Self {
        let map = |state: ThreadState| ThreadState { shared: shared(state.shared), local: local(state.local) };
        let transitions =
            self.diagram.transitions.iter().map(|old| Transition { from: map(old.from), to: map(old.to), ..*old });
        let mut seen = BTreeSet::new();
        Self {
            diagram: Diagram { transitions: transitions.filter(|new| seen.insert(*new)).collect(), ..self.diagram },
            target: Target {
                shared: shared(self.target.shared),
                locals: self.target.locals.iter().copied().map(&local).collect(),
            },
        }
    }

    /// With its states numbered from 0 without gaps.
    pub fn compacted(&self) -> Self {
        let [shared, local] = self.used_states();
        let rank = |states: &[u32], state| states.partition_point(|other| *other < state) as u32;
        let mut problem = self.mapped(|state| rank(&shared, state), |state| rank(&local, state));
        (problem.diagram.shared, problem.diagram.local) = (shared.len() as u32, local.len() as u32);
        problem
    }

    /// With other numbers for all but the initial states, and its transitions in another order.
    pub fn renamed(&self, rng: &mut impl Rng) -> Self {
        let old = self.used_states();
        let mut new = old.clone();
        new.iter_mut().for_each(|states| states[1..].shuffle(rng));
        let rename = |kind: usize, state| new[kind][old[kind].partition_point(|other| *other < state)];
        let mut problem = self.mapped(|state| rename(0, state), |state| rename(1, state));
        problem.diagram.transitions.shuffle(rng);
        problem
    }
}
