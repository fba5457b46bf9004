//! Functions and built-ins that compute a number.

use crate::semantics::machine::calls::Argument;
use crate::semantics::machine::places::{Lvalue, Way};
use crate::semantics::machine::value::Value;
use crate::semantics::machine::{Halt, Machine, Step, unless};
use crate::semantics::routines::BuiltIn;
use crate::semantics::rules::Rule;
use crate::semantics::types::{Integer, TypeId};

impl Machine<'_> {
    pub(super) fn absolute(&mut self, number: i128, ty: TypeId) -> Step<Value> {
        unless(!self.integer_type(ty)?.holds(number.abs()), Rule::AbsoluteOverflow)?;
        Ok(Value::Integer(number.abs()))
    }

    pub(super) fn compute_built_in(
        &mut self,
        built_in: BuiltIn,
        arguments: &[Argument],
        result: TypeId,
    ) -> Step<Value> {
        let number = match (built_in, arguments) {
            (BuiltIn::Infinity, _) => return Ok(self.floating(f64::INFINITY, result)),
            (BuiltIn::Nan, _) => return Ok(self.floating(f64::NAN, result)),
            (BuiltIn::Isnan, [(value, _)]) => self.float(value)?.is_nan().into(),
            (BuiltIn::Isinf, [(Value::Float(f64::NEG_INFINITY), _)]) => {
                return Err(Halt::Unsupported("isinf of a negative infinity, on which gcc and clang differ".into()));
            }
            (BuiltIn::Isinf, [(value, _)]) => self.float(value)?.is_infinite().into(),
            (BuiltIn::Isfinite, [(value, _)]) => self.float(value)?.is_finite().into(),
            (BuiltIn::IsinfSign, [(value, _)]) => {
                let number = self.float(value)?;
                if number.is_infinite() { number.signum() as i128 } else { 0 }
            }
            (_, [(value, ty)]) => count_bits(built_in, self.integer(value)? as u64, self.integer_type(*ty)?)?,
            (_, [(left, _), (right, _), target]) => {
                self.compute_with_overflow(built_in, self.integer(left)?, self.integer(right)?, target)?.into()
            }
            _ => return Err(Halt::Breaks(Rule::LibraryType)),
        };
        Ok(Value::Integer(number))
    }

    /// Stores the wrapped result through `target`, and returns whether the exact one does not fit there.
    fn compute_with_overflow(&mut self, built_in: BuiltIn, left: i128, right: i128, target: &Argument) -> Step<bool> {
        let (low_bits, is_huge) = match built_in {
            BuiltIn::AddOverflow => left.overflowing_add(right),
            BuiltIn::SubOverflow => left.overflowing_sub(right),
            _ => left.overflowing_mul(right),
        };
        let ty = self.types.pointee(target.1).unwrap_or(TypeId::VOID);
        let (integer, way) = (self.integer_type(ty)?, Way { is_indirect: true, ..Way::default() });
        let lvalue = Lvalue { way, ..Lvalue::of(self.pointer(&target.0)?, ty) };
        self.store(&lvalue, Value::Integer(integer.wrapped(low_bits)), self.footprint.mark())?;
        Ok(is_huge || !integer.holds(low_bits))
    }
}

fn count_bits(built_in: BuiltIn, bits: u64, integer: Integer) -> Step<i128> {
    let unused = u64::BITS - integer.width();
    Ok(match built_in {
        BuiltIn::SwapBytes => (bits.swap_bytes() >> unused).into(),
        BuiltIn::CountOnes => bits.count_ones().into(),
        _ if bits == 0 => return Err(Rule::ZeroBitCount.into()),
        BuiltIn::LeadingZeros => (bits.leading_zeros() - unused).into(),
        _ => bits.trailing_zeros().into(),
    })
}
