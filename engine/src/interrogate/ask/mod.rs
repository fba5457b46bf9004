//! Makes up conditions, as close as possible to the border between true and false.

mod comparison;
mod leaning;
mod memory;

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand_chacha::ChaCha8Rng;

pub use leaning::Leaning;
pub use memory::Memory;

use crate::c::{Trigger, Triggers};
use crate::native::{Observation, Subject, Witness};
use crate::question::{Condition, Operand, QuestionId, Relation, Rewrite, Type, Value, Variant};
use crate::seed::{Seed, SiteId, Sort, Term};

const MOST_SAMPLES: usize = 48;
const ATTEMPTS: usize = 6;
const ATTEMPTS_AT_NEWS: usize = 4;

/// The values of a site's terms at one visit.
type Sample<'a> = &'a [Option<Value>];

/// What is not worth asking about: mostly, what has already led to a suspicion.
#[derive(Clone, Debug, Default)]
pub struct Muted {
    pub sites: BTreeSet<SiteId>,
    /// By their text, since a wrong belief about a variable lasts for many sites.
    pub terms: BTreeSet<String>,
    /// Those that may still be compared, but not computed with.
    pub operands: BTreeSet<String>,
    pub crashes: BTreeSet<String>,
    pub floats: bool,
    pub avoided: Avoided,
    /// What lies outside of it is not muted, but is asked about less.
    pub leaning: Leaning,
    /// What has been asked of this seed under these options, which is asked less too.
    pub asked: Memory,
}

/// The forms of question that known bugs would get wrong, so that those answers would tell nothing new.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Avoided {
    pub triggers: Triggers,
    pub rewrites: Vec<Rewrite>,
}

impl Muted {
    pub fn add(&mut self, condition: &Condition, terms: &[Term]) {
        let texts = condition.terms().into_iter().map(|term| terms[term].text.clone());
        if condition.computes() { &mut self.operands } else { &mut self.terms }.extend(texts);
    }

    pub fn covers(&self, condition: &Condition, terms: &[Term]) -> bool {
        let is_muted = |text| self.terms.contains(text) || self.operands.contains(text) && condition.computes();
        !(self.terms.is_empty() && self.operands.is_empty())
            && condition.terms().into_iter().any(|term| is_muted(&terms[term].text))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// False at some visit: a proof of it would be wrong.
    Fails,
    /// True at every visit: a proof of it is what the pair oracles work with.
    Holds,
}

pub struct Asker<'a> {
    pub rng: &'a mut ChaCha8Rng,
    seed: &'a Seed,
    observation: Option<&'a Observation>,
    muted: &'a Muted,
    /// Each witness, with how far it passes the assumptions.
    witnesses: Vec<(&'a Witness, (u64, QuestionId))>,
    reached: Vec<SiteId>,
}

impl<'a> Asker<'a> {
    pub fn new(subject: &'a Subject, muted: &'a Muted, variant: &Variant, rng: &'a mut ChaCha8Rng) -> Self {
        let mut asker = Self {
            rng,
            seed: &subject.seed,
            observation: subject.observation.as_ref().ok(),
            muted,
            witnesses: Vec::new(),
            reached: Vec::new(),
        };
        asker.assume(variant);
        asker
    }

    /// From now on, heeds only what `variant`'s assumptions let through.
    pub fn assume(&mut self, variant: &Variant) {
        let witnesses = self.observation.into_iter().flat_map(|observation| &observation.witnesses);
        self.witnesses = witnesses.map(|witness| (&**witness, witness.horizon(variant))).collect();
        let reached = self.witnesses.iter().flat_map(|&(witness, horizon)| {
            witness.sites.keys().filter(move |&&site| witness.visits(site, QuestionId::MAX, horizon).next().is_some())
        });
        let reached: BTreeSet<SiteId> = reached.copied().filter(|site| !self.muted.sites.contains(site)).collect();
        self.reached = reached.into_iter().collect();
    }

    /// Up to `count` distinct sites, most of them reached by a witness.
    pub fn sites(&mut self, count: usize) -> BTreeSet<SiteId> {
        let mut sites: BTreeSet<_> = self.reached.choose_multiple(self.rng, count - count / 8).copied().collect();
        let others = count - sites.len();
        sites.extend((0..self.seed.sites.len()).choose_multiple(self.rng, others));
        sites
    }

    /// Mostly one that has not been asked yet. Some come again, since other assumptions may change their answer.
    pub fn assertion(&mut self, aim: Aim) -> (SiteId, Condition) {
        let mut assertion = self.any_assertion(aim);
        for _ in 0..ATTEMPTS_AT_NEWS {
            if self.muted.asked.note(&assertion) || self.rng.random_ratio(1, 16) {
                break;
            }
            assertion = self.any_assertion(aim);
        }
        assertion
    }

    fn any_assertion(&mut self, aim: Aim) -> (SiteId, Condition) {
        let mut site = 0;
        for _ in 0..ATTEMPTS {
            let focused = self.muted.leaning.sites(&self.reached, self.rng);
            let sites = focused.as_ref().unwrap_or(&self.reached);
            let reached = sites.choose(self.rng).filter(|_| self.rng.random_ratio(15, 16)).copied();
            site = reached.unwrap_or_else(|| self.rng.random_range(0..self.seed.sites.len()));
            if let Some(condition) = self.condition(site, aim) {
                return (site, condition);
            }
        }
        (site, Condition::False)
    }

    /// One that some witness passes, if there are witnesses.
    pub fn assumption(&mut self) -> Option<(SiteId, Condition)> {
        (0..ATTEMPTS).find_map(|_| {
            let Some(&(witness, horizon)) = self.witnesses.choose(self.rng) else {
                let site = self.rng.random_range(0..self.seed.sites.len());
                return Some((site, self.blind_comparison(site)?));
            };
            // Right after an input is where an assumption narrows the most.
            let wants_input: bool = self.rng.random();
            let sites = witness.sites.iter().filter(|(site, visits)| {
                visits.sampled_from.is_none() && (!wants_input || self.seed.sites[**site].follows_input)
            });
            let site = *sites.choose(self.rng)?.0;
            let samples: Vec<Sample> =
                witness.visits(site, QuestionId::MAX, horizon).map(|visit| &*visit.values).collect();
            let range = self.range(site, &samples).filter(|_| self.rng.random_ratio(1, 3));
            Some((site, range.or_else(|| self.fitting(site, &samples, Aim::Holds))?))
        })
    }

    /// Keeps the site's most relevant term close around the values that it has in `samples`.
    fn range(&mut self, site: SiteId, samples: &[Sample]) -> Option<Condition> {
        let term = *self.observation?.defined_terms.get(&site)?.first()?;
        let ty = samples.first()?[term]?.ty;
        let seen: Vec<i128> = samples.iter().map(|sample| sample[term]?.as_integer()).collect::<Option<_>>()?;
        let mut bound = |relation, from: &i128, direction: i128| {
            let number =
                (from + direction * [0, 1, 1, 2, 5, 100, 300].choose(self.rng)?).clamp(ty.limits().0, ty.limits().1);
            Some(Condition::Compare(
                Operand::Term(term),
                relation,
                Operand::Literal(Value::integer(ty.promoted(), number)),
            ))
        };
        Some(bound(Relation::AtLeast, seen.iter().min()?, -1)?.and(bound(Relation::AtMost, seen.iter().max()?, 1)?))
    }

    /// The condition at `site` written that way or, if it is so already, plainly.
    pub fn rewritten(&self, site: SiteId, condition: &Condition, rewrite: Rewrite) -> Option<Condition> {
        if self.muted.avoided.rewrites.contains(&rewrite) {
            return None;
        }
        let visit = self.witnesses.iter().find_map(|(witness, _)| witness.sites.get(&site)?.recorded.first());
        let values = visit.map_or(&[][..], |visit| &visit.values);
        rewrite.undone(condition, values).or_else(|| rewrite.of(condition, values))
    }

    /// Whether a condition may be joined to another by `&&` or `||`.
    pub fn may_join(&self) -> bool {
        !self.muted.avoided.triggers.contains(&Trigger::Logical)
    }

    pub fn condition(&mut self, site: SiteId, aim: Aim) -> Option<Condition> {
        let visits =
            self.witnesses.iter().flat_map(|&(witness, horizon)| witness.visits(site, QuestionId::MAX, horizon));
        let samples = visits.map(|visit| &*visit.values).choose_multiple(self.rng, MOST_SAMPLES);
        if samples.is_empty() {
            return self.blind_comparison(site);
        }
        let first = self.fitting(site, &samples, aim)?;
        Some(match self.rng.random_range(0..24) {
            0 | 1 if !self.may_join() => first,
            0 => first.and(self.fitting(site, &samples, Aim::Holds)?),
            1 => first.or(self.fitting(site, &samples, Aim::Fails)?),
            2 => Condition::Not(self.fitting(site, &samples, Aim::Holds)?.into()),
            // The plain form may be the one that is not proved.
            3..6 if aim == Aim::Holds => {
                let rewrite = *Rewrite::ALL.choose(self.rng)?;
                self.rewritten(site, &first, rewrite).unwrap_or(first)
            }
            _ => first,
        })
    }

    fn fitting(&mut self, site: SiteId, samples: &[Sample], aim: Aim) -> Option<Condition> {
        let defined = self.observation?.defined_terms.get(&site)?.iter().copied();
        let is_muted = |term: usize| {
            self.muted.terms.contains(&self.seed.sites[site].terms[term].text)
                || self.muted.floats
                    && samples.iter().any(|sample| sample[term].is_some_and(|value| value.ty.is_float()))
        };
        let terms: Vec<usize> = defined.filter(|&term| !is_muted(term)).collect();
        let terms = self.muted.leaning.terms(site, &terms, self.rng).unwrap_or(terms);
        let avoided = &self.muted.avoided.triggers;
        (0..ATTEMPTS).find_map(|_| {
            let candidate = self
                .comparison(&terms, samples, aim)
                .filter(|it| !self.muted.covers(it, &self.seed.sites[site].terms))
                .filter(|it| avoided.is_empty() || it.triggers(samples[0]).is_disjoint(avoided))?;
            let truths: Option<Vec<bool>> = samples.iter().map(|sample| candidate.evaluate(sample)).collect();
            (truths?.contains(&false) == (aim == Aim::Fails)).then_some(candidate)
        })
    }

    /// For a site that no run has reached: any number can be compared with a small constant.
    fn blind_comparison(&mut self, site: SiteId) -> Option<Condition> {
        let terms = self.seed.sites[site].terms.iter().enumerate();
        let plain = terms
            .filter(|(_, term)| term.is_plain && term.sort == Sort::Number && !self.muted.terms.contains(&term.text));
        let term = Operand::Term(plain.choose(self.rng)?.0);
        let bound = self.constant(Type::Int).filter(|_| self.rng.random());
        let bound = bound.unwrap_or_else(|| Value::integer(Type::Int, self.rng.random_range(0..4)));
        Some(Condition::Compare(term, *Relation::ALL.choose(self.rng)?, Operand::Literal(bound)))
    }
}
