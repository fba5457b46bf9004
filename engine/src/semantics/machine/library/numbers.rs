//! Functions and built-ins that compute an integer, and those that give a floating constant.

use crate::semantics::machine::calls::Argument;
use crate::semantics::machine::value::{Byte, Value};
use crate::semantics::machine::{Halt, Machine, Step, unless};
use crate::semantics::routines::BuiltIn;
use crate::semantics::rules::Rule;
use crate::semantics::types::{Integer, Rank, TypeId};

impl Machine<'_> {
    pub(super) fn absolute(&mut self, number: i128, ty: TypeId) -> Step<Value> {
        unless(!self.integer_type(ty)?.holds(number.abs()), Rule::AbsoluteOverflow)?;
        Ok(Value::Integer(number.abs()))
    }

    /// The quotient and the remainder, each of type `ty`, in the order in which `<stdlib.h>` has them in a `record`.
    pub(super) fn divide(&mut self, left: i128, right: i128, ty: TypeId, record: TypeId) -> Step<Value> {
        let integer = self.integer_type(ty)?;
        let members = self
            .types
            .layout(record)
            .map(|layout| layout.members.iter().map(|it| (&*it.name, it.ty, it.bit_field)).collect());
        let expected = vec![("quot", ty, None), ("rem", ty, None)];
        unless(members != Some(expected) || self.size_of(record)? != 2 * integer.size(), Rule::LibraryType)?;
        let quotient = left.checked_div(right).filter(|it| integer.holds(*it)).ok_or(Rule::LibraryArgument)?;
        let bytes_of = |number: i128| number.to_le_bytes().into_iter().take(integer.size() as usize);
        Ok(Value::Record(bytes_of(quotient).chain(bytes_of(left % right)).map(Byte::known).collect()))
    }

    pub(super) fn compute_built_in(
        &mut self,
        built_in: BuiltIn,
        arguments: &[Argument],
        result: TypeId,
    ) -> Step<Value> {
        if let Some(class) = self.classify(built_in, arguments)? {
            return Ok(class);
        }
        let number = match (built_in, arguments) {
            (BuiltIn::Infinity, _) => return Ok(self.floating(f64::INFINITY, result)),
            (BuiltIn::Nan, _) => return Ok(self.floating(f64::NAN, result)),
            (_, [(value, ty)]) => count_bits(built_in, self.integer(value)? as u64, self.integer_type(*ty)?)?,
            (_, [(left, _), (right, _), target]) => self.compute_with_overflow(built_in, left, right, target)?.into(),
            _ => return Err(Halt::Breaks(Rule::LibraryType)),
        };
        Ok(Value::Integer(number))
    }

    /// Stores the wrapped result through `target`, and returns whether the exact one does not fit there.
    fn compute_with_overflow(
        &mut self,
        built_in: BuiltIn,
        left: &Value,
        right: &Value,
        target: &Argument,
    ) -> Step<bool> {
        let (left_bits, right_bits) = (self.bits(left)?, self.bits(right)?);
        let (left, right) = (Signed::of(left, left_bits), Signed::of(right, right_bits));
        let (low_bits, exact) = match built_in {
            BuiltIn::AddOverflow => (left_bits.wrapping_add(right_bits), left.plus(right)),
            BuiltIn::SubOverflow => (left_bits.wrapping_sub(right_bits), left.plus(right.negated())),
            _ => (left_bits.wrapping_mul(right_bits), left.times(right)),
        };
        let integer = self.integer_type(self.types.pointee(target.1).unwrap_or(TypeId::VOID))?;
        if integer.rank == Rank::Bool || integer.is_enum {
            return Err(Halt::Unsupported("an overflow check into a _Bool or an enum, which gcc refuses".into()));
        }
        let stored = self.store_through(target, Value::wrapped(low_bits, integer))?;
        Ok(exact != Some(Signed::of(&stored, self.bits(&stored)?)))
    }
}

/// A sign and a magnitude, which hold a value of any integer type. An operation gives `None` for what no type holds.
#[derive(Clone, Copy, PartialEq)]
struct Signed {
    is_negative: bool,
    magnitude: u128,
}

impl Signed {
    fn new(is_negative: bool, magnitude: u128) -> Self {
        Self { is_negative: is_negative && magnitude != 0, magnitude }
    }

    fn of(value: &Value, bits: i128) -> Self {
        match value {
            Value::Huge(number) => Self::new(false, *number),
            _ => Self::new(bits < 0, bits.unsigned_abs()),
        }
    }

    fn negated(self) -> Self {
        Self::new(!self.is_negative, self.magnitude)
    }

    fn plus(self, other: Self) -> Option<Self> {
        if self.is_negative == other.is_negative {
            return Some(Self::new(self.is_negative, self.magnitude.checked_add(other.magnitude)?));
        }
        let larger = if self.magnitude > other.magnitude { self } else { other };
        Some(Self::new(larger.is_negative, self.magnitude.abs_diff(other.magnitude)))
    }

    fn times(self, other: Self) -> Option<Self> {
        Some(Self::new(self.is_negative != other.is_negative, self.magnitude.checked_mul(other.magnitude)?))
    }
}

fn count_bits(built_in: BuiltIn, bits: u64, integer: Integer) -> Step<i128> {
    let unused = u64::BITS - integer.width();
    Ok(match built_in {
        BuiltIn::SwapBytes => (bits.swap_bytes() >> unused).into(),
        BuiltIn::CountOnes => bits.count_ones().into(),
        BuiltIn::Parity => (bits.count_ones() % 2).into(),
        // Its operand is signed, so the bits beyond its width are copies of the sign too.
        BuiltIn::RedundantSignBits => (bits.leading_zeros().max(bits.leading_ones()) - unused - 1).into(),
        _ if bits == 0 => return Err(Rule::ZeroBitCount.into()),
        BuiltIn::LeadingZeros => (bits.leading_zeros() - unused).into(),
        _ => bits.trailing_zeros().into(),
    })
}
