//! The answered variants of one seed, one for each pattern of verdicts.

use std::collections::HashSet;
use std::num::NonZeroU32;
use std::sync::Arc;

use rand::Rng;

use crate::analyzer::{Answer, Scope, Setting, Verdict};
use crate::question::{Condition, Operand, Relation, Variant};
use crate::seed::SiteId;

const CAPACITY: usize = 64;

#[derive(Debug)]
pub struct Answered {
    /// The iteration that made it.
    pub id: u64,
    pub variant: Variant,
    pub setting: Setting,
    pub answer: Answer,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Admission {
    Accepted,
    /// It took the place of a variant with the same pattern whose time was up.
    Replaced,
    #[default]
    Rejected,
}

/// Proofs are what the pair oracles work with, so it also matters what is proved: of which term, in which relation.
pub type Pattern = (Scope, HashSet<(SiteId, Verdict, Option<(usize, Relation)>)>);

impl Answered {
    pub fn pattern(&self) -> Pattern {
        let marks = self.answer.verdicts.iter().filter_map(|(id, verdict)| {
            let question = self.variant.get(*id)?;
            let proof = match &question.condition {
                Condition::Compare(Operand::Term(term), relation, _) if *verdict == Verdict::Proved => {
                    Some((*term, *relation))
                }
                _ => None,
            };
            Some((question.site, *verdict, proof))
        });
        (self.answer.scope, marks.collect())
    }
}

struct Entry {
    answered: Arc<Answered>,
    pattern: Pattern,
    uses: u32,
}

pub struct Pool {
    entries: Vec<Entry>,
    ttl: Option<NonZeroU32>,
}

impl Pool {
    pub fn new(ttl: Option<NonZeroU32>) -> Self {
        Self { entries: Vec::new(), ttl }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The oldest variant.
    pub fn first(&self) -> Option<Arc<Answered>> {
        self.entries.first().map(|entry| entry.answered.clone())
    }

    pub fn newest(&self) -> Option<Arc<Answered>> {
        self.entries.last().map(|entry| entry.answered.clone())
    }

    pub fn offer(&mut self, answered: Answered) -> Admission {
        let pattern = answered.pattern();
        let admission = match self.entries.iter().find(|entry| entry.pattern == pattern) {
            Some(twin) if !self.is_spent(twin) => return Admission::Rejected,
            Some(_) => Admission::Replaced,
            None => Admission::Accepted,
        };
        // Only a pool's last variant outstays its time, and now there is another.
        let ttl = self.ttl.map_or(u32::MAX, NonZeroU32::get);
        self.entries.retain(|entry| entry.uses < ttl);
        if self.entries.len() == CAPACITY {
            // The first variant stays: it has the most room for new questions.
            self.entries.remove(1);
        }
        self.entries.push(Entry { answered: Arc::new(answered), pattern, uses: 0 });
        admission
    }

    /// Uses a variant: the smaller of two random ones. The pool must not be empty.
    pub fn draw(&mut self, rng: &mut impl Rng) -> Arc<Answered> {
        let size = |&index: &usize| self.entries[index].answered.variant.questions.len();
        let [first, second] = [(); 2].map(|()| rng.random_range(0..self.entries.len()));
        let index = std::cmp::min_by_key(first, second, size);
        self.entries[index].uses += 1;
        if self.is_spent(&self.entries[index]) && self.entries.len() > 1 {
            return self.entries.remove(index).answered;
        }
        self.entries[index].answered.clone()
    }

    fn is_spent(&self, entry: &Entry) -> bool {
        self.ttl.is_some_and(|ttl| entry.uses >= ttl.get())
    }
}
