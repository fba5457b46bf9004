//! The three transformations.

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::ask::{Aim, Asker};
use super::mutate::{Direction, mutated};
use crate::analyzer::Answer;
use crate::question::{Role, Transformation, Variant};

const MOST_ASSERTIONS: usize = 128;
const MOST_ASSUMPTIONS: usize = 6;

/// A variant on its way from the pool to the analyzer.
pub struct Draft {
    pub variant: Variant,
    /// The name of each mutation so far.
    pub chain: Vec<&'static str>,
    /// The text shows that one mutation strengthens or weakens a question, but not always that two do.
    mutated: BTreeSet<usize>,
}

/// Applies 1, 2, 4 … 32 mutations. Without `answer`, it knows nothing of which assertions hold.
pub fn transform(parent: &Variant, answer: Option<&Answer>, asker: &mut Asker) -> (Transformation, Draft) {
    let mut draft = Draft::of(parent.clone());
    let count = 1 << asker.rng.random_range(0..=5);
    let transformation = match (asker.rng.random_range(0..5), answer) {
        (0, _) => {
            draft.weaken(count, answer, asker);
            Transformation::Weaken
        }
        (1, Some(answer)) => {
            draft.weaken_invariants(count, answer, asker);
            Transformation::WeakenInvariant
        }
        _ => Transformation::Strengthen,
    };
    if !draft.chain.is_empty() {
        return (transformation, draft);
    }
    // Start-up is most of an exec's cost, so new questions mostly come in large batches.
    let count = count.max(1 << asker.rng.random_range(3..=5)) >> *[0, 0, 0, 0, 0, 3].choose(asker.rng).unwrap_or(&0);
    draft.strengthen(count, asker);
    (Transformation::Strengthen, draft)
}

impl Draft {
    pub fn of(variant: Variant) -> Self {
        Self { variant, chain: Vec::new(), mutated: BTreeSet::new() }
    }

    pub fn strengthen(&mut self, count: usize, asker: &mut Asker) {
        // Assumptions first, so that the assertions can be fitted to what they let through.
        for _ in 0..count.min(*[0, 0, 0, 1, 1, 2].choose(asker.rng).unwrap_or(&0)) {
            let existing = self.indices(Role::Assumption);
            match existing.choose(asker.rng) {
                Some(&index) if existing.len() >= MOST_ASSUMPTIONS || asker.rng.random_ratio(1, 3) => {
                    self.mutate(index, Direction::Stronger, "strengthen-assumption", asker);
                }
                _ => {
                    if let Some((site, condition)) = asker.assumption() {
                        self.variant.add(site, Role::Assumption, condition);
                        self.chain.push("add-assumption");
                    }
                }
            }
            asker.assume(&self.variant);
        }
        let inherited = self.indices(Role::Assertion);
        for added in 0..count - self.chain.len() {
            let is_full = inherited.len() + added >= MOST_ASSERTIONS;
            let chosen = inherited.choose(asker.rng).filter(|_| is_full || asker.rng.random_ratio(1, 10));
            if !chosen
                .is_some_and(|&index| self.mutate(index, Direction::Stronger, "strengthen-assertion", asker) || is_full)
            {
                let (site, condition) = asker.assertion();
                self.variant.add(site, Role::Assertion, condition);
                self.chain.push("add-assertion");
            }
        }
    }

    fn weaken(&mut self, count: usize, answer: Option<&Answer>, asker: &mut Asker) {
        let mut assumptions = self.indices(Role::Assumption);
        assumptions.retain(|_| asker.rng.random_ratio(2, 3));
        let assertions = self.some_of(self.indices(Role::Assertion), asker);
        for index in assumptions.into_iter().chain(assertions).take(count) {
            let question = &self.variant.questions[index];
            let name = match (question.role, answer.and_then(|answer| answer.proves(question.id))) {
                (Role::Assumption, _) => "weaken-assumption",
                (_, Some(true)) => "weaken-proved-assertion",
                (_, Some(false)) => "weaken-unproved-assertion",
                (_, None) => "weaken-assertion",
            };
            self.mutate(index, Direction::Weaker, name, asker);
        }
    }

    fn weaken_invariants(&mut self, count: usize, answer: &Answer, asker: &mut Asker) {
        let mut proved = self.indices(Role::Assertion);
        proved.retain(|&index| answer.proves(self.variant.questions[index].id) == Some(true));
        proved.shuffle(asker.rng);
        for index in proved.into_iter().take(count) {
            if self.indices(Role::Assumption).len() < MOST_ASSUMPTIONS && asker.rng.random_ratio(1, 3) {
                self.variant.questions[index].role = Role::Assumption;
                self.chain.push("assume-proved-assertion");
            } else {
                self.mutate(index, Direction::Weaker, "weaken-proved-assertion", asker);
            }
        }
    }

    /// At most half of them: the oracles judge the assertions that stay untouched.
    fn some_of(&self, mut indices: Vec<usize>, asker: &mut Asker) -> Vec<usize> {
        indices.shuffle(asker.rng);
        indices.truncate(indices.len() / 2);
        indices
    }

    fn indices(&self, role: Role) -> Vec<usize> {
        (0..self.variant.questions.len()).filter(|&index| self.variant.questions[index].role == role).collect()
    }

    fn mutate(&mut self, index: usize, direction: Direction, name: &'static str, asker: &mut Asker) -> bool {
        if !self.mutated.insert(index) {
            return false;
        }
        let question = &mut self.variant.questions[index];
        let aim = if asker.rng.random() { Aim::Fails } else { Aim::Holds };
        let extra = asker.condition(question.site, aim);
        let Some(condition) = mutated(&question.condition, direction, extra, asker.rng) else {
            return false;
        };
        question.condition = condition;
        self.chain.push(name);
        true
    }
}
