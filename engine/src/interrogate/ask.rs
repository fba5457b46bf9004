//! Makes up conditions, as close as possible to the border between true and false.

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand_chacha::ChaCha8Rng;

use crate::native::{Observation, Subject, Witness};
use crate::question::{Arithmetic, Condition, Operand, QuestionId, Relation, Type, Value, Variant};
use crate::seed::lexer::Constant;
use crate::seed::{Seed, SiteId, Sort};

const MOST_SAMPLES: usize = 48;
const ATTEMPTS: usize = 6;

/// The values of a site's terms at one visit.
type Sample<'a> = &'a [Option<Value>];

/// What has already led to a suspicion, and so is not worth asking about again.
#[derive(Clone, Debug, Default)]
pub struct Muted {
    pub sites: BTreeSet<SiteId>,
    /// By their text, since a wrong belief about a variable lasts for many sites.
    pub terms: BTreeSet<String>,
    pub crashes: BTreeSet<String>,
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
        self.witnesses = witnesses.map(|witness| (witness, witness.horizon(variant))).collect();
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

    pub fn assertion(&mut self) -> (SiteId, Condition) {
        let aim = if self.rng.random_ratio(2, 3) { Aim::Fails } else { Aim::Holds };
        let mut site = 0;
        for _ in 0..ATTEMPTS {
            let reached = self.reached.choose(self.rng).filter(|_| self.rng.random_ratio(15, 16)).copied();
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
            Some((site, self.fitting(site, &samples, Aim::Holds)?))
        })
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
            0 => first.and(self.fitting(site, &samples, Aim::Holds)?),
            1 => first.or(self.fitting(site, &samples, Aim::Fails)?),
            2 => Condition::Not(self.fitting(site, &samples, Aim::Holds)?.into()),
            _ => first,
        })
    }

    fn fitting(&mut self, site: SiteId, samples: &[Sample], aim: Aim) -> Option<Condition> {
        let defined = self.observation?.defined_terms.get(&site)?.iter().copied();
        let terms: Vec<usize> =
            defined.filter(|&term| !self.muted.terms.contains(&self.seed.sites[site].terms[term].text)).collect();
        (0..ATTEMPTS).find_map(|_| {
            let candidate = self.comparison(&terms, samples, aim)?;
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

    fn comparison(&mut self, terms: &[usize], samples: &[Sample], aim: Aim) -> Option<Condition> {
        let type_of = |term: usize| Some(samples.first()?[term]?.ty);
        // Terms come most relevant first.
        let term = *terms
            .get(self.rng.random_range(0..terms.len().max(1)).min(self.rng.random_range(0..2 * terms.len().max(1))))?;
        let is_pointer = type_of(term)? == Type::Pointer;
        let peers =
            terms.iter().filter(|&&other| other != term && (type_of(other) == Some(Type::Pointer)) == is_pointer);
        let peer = peers.choose(self.rng).and_then(|&peer| Some((Operand::Term(peer), type_of(peer)?)));
        let relation = *Relation::ALL.choose(self.rng)?;
        if is_pointer {
            let relation = *[Relation::Equal, Relation::Unequal].choose(self.rng)?;
            let untyped = |pointer: Operand| Operand::Cast(Type::Pointer, pointer.into());
            return Some(match peer.filter(|_| self.rng.random_ratio(2, 3)) {
                Some((peer, _)) => Condition::Compare(untyped(Operand::Term(term)), relation, untyped(peer)),
                None => Condition::Compare(Operand::Term(term), relation, Operand::Literal(Value::NULL)),
            });
        }
        let operand = match self.rng.random_range(0..10) {
            0..2 => self.derived(Operand::Term(term), type_of(term)?, peer)?,
            2..4 => return Some(Condition::Compare(Operand::Term(term), relation, peer?.0)),
            _ => Operand::Term(term),
        };
        let seen: Vec<Value> = samples.iter().map(|sample| operand.evaluate(sample)).collect::<Option<_>>()?;
        if !seen.iter().all(|value| value.is_finite()) && self.rng.random() {
            return Some(self.beyond_finite(operand, seen[0].ty));
        }
        let (relation, bound) = self.bound(&seen, relation, aim)?;
        Some(Condition::Compare(operand, relation, Operand::Literal(bound.convert(bound.ty.promoted())?)))
    }

    fn bound(&mut self, seen: &[Value], relation: Relation, aim: Aim) -> Option<(Relation, Value)> {
        let finite = || seen.iter().copied().filter(|value| value.is_finite());
        let order = |a: &Value, b: &Value| a.compare(*b).unwrap_or(std::cmp::Ordering::Equal);
        let (least, greatest, any) = (finite().min_by(order)?, finite().max_by(order)?, finite().choose(self.rng)?);
        let ty = any.ty.promoted();
        let beside = |value: Value, step| value.as_integer().map_or(value, |number| Value::integer(ty, number + step));
        Some(match (aim, self.rng.random_range(0..10)) {
            (Aim::Fails, 0 | 1) => (Relation::Less, greatest),
            (Aim::Fails, 2 | 3) => (Relation::Greater, least),
            (Aim::Fails, 4 | 5) => (Relation::Unequal, any),
            (Aim::Fails, 6) => {
                *[(Relation::AtMost, beside(greatest, -1)), (Relation::AtLeast, beside(least, 1))].choose(self.rng)?
            }
            (Aim::Holds, 0 | 1) => (Relation::AtMost, greatest),
            (Aim::Holds, 2 | 3) => (Relation::AtLeast, least),
            (Aim::Holds, 4) => (Relation::Less, beside(greatest, 1)),
            (Aim::Holds, 5) => (Relation::Unequal, beside(any, *[-1, 1].choose(self.rng)?)),
            (Aim::Holds, 6) | (_, 7) => (Relation::Equal, any),
            (_, 8) => (relation, Value::integer(ty, 0)),
            _ => (relation, self.constant(ty)?),
        })
    }

    /// A condition that NaN or an infinity fails.
    fn beyond_finite(&mut self, operand: Operand, ty: Type) -> Condition {
        let largest = if ty == Type::Float { f32::MAX.into() } else { f64::MAX };
        let (relation, other) = match self.rng.random_range(0..3) {
            0 => (Relation::Equal, operand.clone()),
            1 => (Relation::AtMost, Operand::Literal(Value::float(ty, largest))),
            _ => (Relation::AtLeast, Operand::Literal(Value::float(ty, -largest))),
        };
        Condition::Compare(operand, relation, other)
    }

    /// Something computed from `term` that is defined for every value of it, and of `peer`.
    fn derived(&mut self, term: Operand, ty: Type, peer: Option<(Operand, Type)>) -> Option<Operand> {
        let apply = |left: Operand, operator, right: Operand| Operand::Apply(left.into(), operator, right.into());
        let small = Operand::Literal(Value::integer(Type::Int, *[1, 2, 3, 4, 7, 8, 15, 16, 31].choose(self.rng)?));
        let (other, other_type) = peer.filter(|_| self.rng.random()).unwrap_or((small.clone(), Type::Int));
        let common = ty.common(other_type);
        Some(match self.rng.random_range(0..5) {
            0 | 1 => {
                let targets = Type::NUMBERS.into_iter().filter(|&to| to != ty && (ty.is_integer() || to.is_float()));
                Operand::Cast(targets.choose(self.rng)?, term.into())
            }
            2 if ty.is_integer() => apply(
                term,
                *[Arithmetic::Divide, Arithmetic::Remainder, Arithmetic::ShiftRight].choose(self.rng)?,
                small,
            ),
            3 if common.is_integer() => {
                apply(term, *[Arithmetic::And, Arithmetic::Or, Arithmetic::Xor].choose(self.rng)?, other)
            }
            _ => {
                // Signed arithmetic could overflow, and a product of two unknowns stalls solvers.
                let operator = *[Arithmetic::Add, Arithmetic::Subtract, Arithmetic::Multiply].choose(self.rng)?;
                let (other, common) =
                    if operator == Arithmetic::Multiply { (small, ty.promoted()) } else { (other, common) };
                let unsigned = if common.bits() > 32 { Type::UnsignedLong } else { Type::Unsigned };
                apply(if common.is_signed() { Operand::Cast(unsigned, term.into()) } else { term }, operator, other)
            }
        })
    }

    /// One of the program's own constants.
    fn constant(&mut self, ty: Type) -> Option<Value> {
        let value = match self.seed.constants.choose(self.rng)?.1 {
            Constant::Integer(number) => Some(Value::integer(ty, number)),
            Constant::Float(number) => ty.is_float().then(|| Value::float(ty, number)),
        };
        value.filter(|value| value.is_finite())
    }
}
