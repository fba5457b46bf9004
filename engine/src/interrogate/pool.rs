//! The answered variants of one seed, one for each pattern of verdicts.

use std::collections::HashSet;
use std::num::NonZeroU32;
use std::sync::Arc;

use rand::Rng;
use rand::seq::IndexedRandom;

use crate::analyzer::{Answer, Scope, Setting, Verdict};
use crate::question::{Condition, Operand, QuestionId, Relation, Role, Variant};
use crate::seed::SiteId;

const CAPACITY: usize = 64;

#[derive(Debug)]
pub struct Answered {
    /// The iteration that made it.
    pub id: u64,
    pub variant: Variant,
    pub setting: Setting,
    pub answer: Answer,
    /// The variant that the analyzer has had, if this is only a part of it.
    pub whole: Option<Variant>,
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

/// How many assertions of a variant are carried into the next one.
#[derive(Clone, Copy)]
pub struct Inheritance {
    pub proved: usize,
    pub others: usize,
}

/// Which of two random variants is drawn.
#[derive(Clone, Copy)]
pub enum Size {
    Smaller,
    Larger,
}

impl Answered {
    /// As if it had had only some of its assertions. None of them should have a bearing on another's verdict.
    pub fn thinned(self: Arc<Self>, most: Inheritance, rng: &mut impl Rng) -> Arc<Self> {
        let ids = self.variant.with_role(Role::Assertion).map(|assertion| assertion.id);
        let (proved, others): (Vec<_>, Vec<_>) = ids.partition(|&id| self.answer.proves(id) == Some(true));
        if proved.len() <= most.proved && others.len() <= most.others {
            return self;
        }
        let mut kept: HashSet<QuestionId> = proved.choose_multiple(rng, most.proved).copied().collect();
        kept.extend(others.choose_multiple(rng, most.others));
        let mut answer = self.answer.clone();
        answer.verdicts.retain(|id, _| kept.contains(id));
        let variant = self.variant.keeping(|id| kept.contains(&id));
        Arc::new(Self {
            id: self.id,
            variant,
            setting: self.setting.clone(),
            answer,
            whole: Some(self.variant.clone()),
        })
    }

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

    /// Uses a variant. The pool must not be empty.
    pub fn draw(&mut self, wanted: Size, rng: &mut impl Rng) -> Arc<Answered> {
        let size = |&index: &usize| self.entries[index].answered.variant.questions.len();
        let [first, second] = [(); 2].map(|()| rng.random_range(0..self.entries.len()));
        let index = match wanted {
            Size::Smaller => std::cmp::min_by_key(first, second, size),
            Size::Larger => std::cmp::max_by_key(first, second, size),
        };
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
