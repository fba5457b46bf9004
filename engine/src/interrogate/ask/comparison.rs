//! Makes up one comparison from the values that terms were seen to have.

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::{Aim, Asker, Sample};
use crate::c::lexer::Constant;
use crate::question::{Arithmetic, Condition, Operand, Relation, Type, Value};

impl Asker<'_> {
    pub(super) fn comparison(&mut self, terms: &[usize], samples: &[Sample], aim: Aim) -> Option<Condition> {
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
        // What the type alone shows is proved by almost any analyzer, and so gives the pair oracles work.
        if aim == Aim::Holds && any.ty < Type::Int && self.rng.random_ratio(1, 4) {
            let ((low, high), beyond) = (any.ty.limits(), self.rng.random_range(1..100));
            let facts = [
                (Relation::AtLeast, low),
                (Relation::AtMost, high),
                (Relation::Unequal, high + beyond),
                (Relation::Unequal, low - beyond),
            ];
            return facts.choose(self.rng).map(|&(relation, number)| (relation, Value::integer(ty, number)));
        }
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
            (_, 8) if self.rng.random() => (relation, Value::integer(ty, 0)),
            // Just inside or outside of what a narrow type holds.
            (_, 8) => (relation, Value::integer(ty, *[-129, -1, 127, 128, 255, 256, 32_768, 65_536].choose(self.rng)?)),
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
                let targets = Type::NUMBERS
                    .into_iter()
                    .filter(|&to| to != ty && if to.is_float() { !self.muted.floats } else { ty.is_integer() });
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
    pub(super) fn constant(&mut self, ty: Type) -> Option<Value> {
        let value = match self.seed.constants.choose(self.rng)?.1 {
            Constant::Integer(number) => Some(Value::integer(ty, number)),
            Constant::Float(number) => ty.is_float().then(|| Value::float(ty, number)),
        };
        value.filter(|value| value.is_finite())
    }
}
