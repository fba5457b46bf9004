//! The three transformations.

use std::collections::{BTreeSet, HashSet};

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::ask::{Aim, Asker};
use super::mutate::{Direction, mutated};
use super::pool::{Inheritance, Size};
use crate::analyzer::Answer;
use crate::question::{Condition, Rewrite, Role, Transformation, Variant};

/// A variant holds this many batches of assertions, and at least this many assertions.
const MOST_BATCHES: usize = 3;
const LEAST_ROOM: usize = 24;
const INHERITED_SAMPLE: usize = 32;
pub const REWRITE: &str = "rewrite-proved-assertion";
const MOST_ASSUMPTIONS: usize = 6;

/// A variant on its way from the pool to the analyzer.
pub struct Mutant {
    pub variant: Variant,
    /// The name of each mutation so far.
    pub chain: Vec<&'static str>,
    /// The text shows that one mutation strengthens or weakens a question, but not always that two do.
    mutated: BTreeSet<usize>,
}

/// How many new questions an iteration may bring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    Of(usize),
    /// One that should fail, or else a few that should hold.
    OneDoubt,
}

impl Batch {
    pub fn at_most(self, most: usize) -> Self {
        match self {
            Self::Of(count) => Self::Of(count.min(most)),
            Self::OneDoubt => self,
        }
    }

    fn size(self) -> usize {
        match self {
            Self::Of(count) => count,
            Self::OneDoubt => 4,
        }
    }
}

/// What an iteration sets out to do with a variant. Where that cannot be done, it strengthens it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Each with the number of its mutations.
    Weaken(usize),
    WeakenInvariants(usize),
    RewriteInvariants(usize),
    Strengthen,
}

/// 1, 2, 4 … 32.
fn a_few(rng: &mut impl Rng) -> usize {
    1 << rng.random_range(0..=5)
}

impl Intent {
    pub fn draw(batch: Batch, may_rewrite: bool, rng: &mut impl Rng) -> Self {
        // Each weakened assertion is a test of its own.
        let count = if rng.random_ratio(1, 3) { a_few(rng) } else { batch.size() };
        match rng.random_range(0..6) {
            0 => Self::Weaken(count),
            1 => Self::WeakenInvariants(count),
            2 if may_rewrite => Self::RewriteInvariants(batch.size()),
            _ => Self::Strengthen,
        }
    }

    /// Only strengthening brings questions of its own. The others test no more than their parent has.
    pub fn size_of_parent(self) -> Size {
        if self == Self::Strengthen { Size::Smaller } else { Size::Larger }
    }

    /// As many as it may change, and a sample of those that only show whether a verdict has changed with them.
    pub fn inheritance(self) -> Inheritance {
        let sample = Inheritance { proved: INHERITED_SAMPLE, others: INHERITED_SAMPLE };
        match self {
            Self::Weaken(count) => Inheritance { others: count.max(INHERITED_SAMPLE), ..sample },
            Self::WeakenInvariants(count) | Self::RewriteInvariants(count) => {
                Inheritance { proved: count.max(INHERITED_SAMPLE), ..sample }
            }
            Self::Strengthen => sample,
        }
    }
}

/// Without `answer`, it knows nothing of which assertions hold.
pub fn transform(
    parent: &Variant,
    answer: Option<&Answer>,
    intent: Intent,
    batch: Batch,
    asker: &mut Asker,
) -> (Transformation, Mutant) {
    let mut mutant = Mutant::of(parent.clone());
    let transformation = match (intent, answer) {
        (Intent::Weaken(count), _) => {
            mutant.weaken(count, answer, asker);
            Transformation::Weaken
        }
        (Intent::WeakenInvariants(count), Some(answer)) => {
            mutant.weaken_invariants(count, answer, asker);
            Transformation::WeakenInvariant
        }
        (Intent::RewriteInvariants(count), Some(answer)) => {
            mutant.rewrite_invariants(count, answer, asker);
            Transformation::WeakenInvariant
        }
        _ => Transformation::Strengthen,
    };
    if !mutant.chain.is_empty() {
        return (transformation, mutant);
    }
    // Start-up is most of an exec's cost, so new questions mostly come in full batches.
    let most = if asker.rng.random_ratio(1, 6) { a_few(asker.rng) } else { usize::MAX };
    mutant.strengthen(batch.at_most(most), asker);
    (Transformation::Strengthen, mutant)
}

impl Mutant {
    pub fn of(variant: Variant) -> Self {
        Self { variant, chain: Vec::new(), mutated: BTreeSet::new() }
    }

    pub fn strengthen(&mut self, batch: Batch, asker: &mut Asker) {
        let count = batch.size();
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
        let room = (MOST_BATCHES * count).max(LEAST_ROOM).saturating_sub(inherited.len());
        let left = count - self.chain.len();
        let strengthened = if room == 0 { left } else { (0..left).filter(|_| asker.rng.random_ratio(1, 10)).count() };
        // The oracles judge the assertions that stay untouched.
        for &index in inherited.choose_multiple(asker.rng, strengthened.min(inherited.len().div_ceil(2))) {
            self.mutate(index, Direction::Stronger, "strengthen-assertion", asker);
        }
        let new = (count - self.chain.len()).min(room).max(usize::from(self.chain.is_empty()));
        self.add_assertions(batch.at_most(new), 2, asker);
    }

    /// Of three, about `failing` are meant to fail. None is there already, so a small seed may get fewer.
    pub fn add_assertions(&mut self, batch: Batch, failing: u32, asker: &mut Asker) {
        let mut aim = || if asker.rng.random_ratio(failing, 3) { Aim::Fails } else { Aim::Holds };
        let aims: Vec<Aim> = match batch {
            Batch::OneDoubt if aim() == Aim::Fails => vec![Aim::Fails],
            Batch::OneDoubt => vec![Aim::Holds; batch.size()],
            Batch::Of(count) => (0..count).map(|_| aim()).collect(),
        };
        let mut asked: HashSet<_> =
            self.variant.questions.iter().map(|old| (old.site, old.condition.clone())).collect();
        for aim in aims {
            let (site, condition) = asker.assertion(aim);
            if asked.insert((site, condition.clone())) || self.chain.is_empty() {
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

    /// In random order.
    fn proved(&self, answer: &Answer, asker: &mut Asker) -> Vec<usize> {
        let mut proved = self.indices(Role::Assertion);
        proved.retain(|&index| answer.proves(self.variant.questions[index].id) == Some(true));
        proved.shuffle(asker.rng);
        proved
    }

    /// All in one way, so that a way that the analyzer never follows does not hide the others.
    fn rewrite_invariants(&mut self, count: usize, answer: &Answer, asker: &mut Asker) {
        let proved = self.proved(answer, asker);
        let mut rewrites = Rewrite::ALL;
        rewrites.shuffle(asker.rng);
        let fits = |rewrite: &Rewrite| {
            let mut questions = proved.iter().map(|&index| &self.variant.questions[index]);
            questions.any(|question| asker.rewritten(question.site, &question.condition, *rewrite).is_some())
        };
        let Some(rewrite) = rewrites.into_iter().find(fits) else { return };
        for index in proved {
            let question = &mut self.variant.questions[index];
            if let Some(condition) =
                asker.rewritten(question.site, &question.condition, rewrite).filter(|_| self.chain.len() < count)
            {
                question.condition = condition;
                self.chain.push(REWRITE);
            }
        }
    }

    fn weaken_invariants(&mut self, count: usize, answer: &Answer, asker: &mut Asker) {
        for index in self.proved(answer, asker).into_iter().take(count) {
            if self.indices(Role::Assumption).len() < MOST_ASSUMPTIONS && asker.rng.random_ratio(1, 3) {
                self.variant.questions[index].role = Role::Assumption;
                self.chain.push("assume-proved-assertion");
            } else {
                self.mutate(index, Direction::Weaker, "weaken-proved-assertion", asker);
            }
        }
    }

    /// All but half of them, or but a sample: the oracles judge the assertions that stay untouched.
    fn some_of(&self, mut indices: Vec<usize>, asker: &mut Asker) -> Vec<usize> {
        indices.shuffle(asker.rng);
        indices.truncate((indices.len() / 2).max(indices.len().saturating_sub(INHERITED_SAMPLE)));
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
        let extra =
            asker.condition(question.site, aim).filter(|_| asker.may_join() || question.condition == Condition::False);
        let Some(condition) = mutated(&question.condition, direction, extra, asker.rng) else {
            return false;
        };
        question.condition = condition;
        self.chain.push(name);
        true
    }
}
