//! The functions of `<math.h>` whose results are exact or correctly rounded, and the built-ins that classify a number.

use std::cmp::Ordering;
use std::num::FpCategory;

use crate::semantics::machine::calls::Argument;
use crate::semantics::machine::floats::{exactly, inexact_long_double};
use crate::semantics::machine::value::Value;
use crate::semantics::machine::{Halt, Machine, Step, unless};
use crate::semantics::program::Operator;
use crate::semantics::routines::{BuiltIn, MathRoutine};
use crate::semantics::rules::Rule;
use crate::semantics::types::{Type, TypeId};

impl Machine<'_> {
    pub(super) fn call_math_routine(
        &mut self,
        routine: MathRoutine,
        arguments: &[Argument],
        result: TypeId,
    ) -> Step<Value> {
        let [x, imaginary] = self.parts(&arguments[0].0)?;
        let operand = |index: usize| self.float(&arguments[index].0);
        let (is_float, is_long) = (self.types[result] == Type::Float, self.types[result] == Type::LongDouble);
        let number = match routine {
            MathRoutine::Sqrt if is_long && exactly(Operator::Multiply, x.sqrt(), x.sqrt()) == Some(x) => x.sqrt(),
            MathRoutine::Sqrt | MathRoutine::Fdim | MathRoutine::Nextafter | MathRoutine::Fma | MathRoutine::Ldexp
                if is_long =>
            {
                return Err(inexact_long_double());
            }
            MathRoutine::Fabs => x.abs(),
            MathRoutine::Floor => x.floor(),
            MathRoutine::Ceil => x.ceil(),
            MathRoutine::Trunc => x.trunc(),
            MathRoutine::Round => x.round(),
            MathRoutine::Rint => x.round_ties_even(),
            MathRoutine::Lround | MathRoutine::Llround => return self.whole_number(x.round(), result),
            MathRoutine::Lrint | MathRoutine::Llrint => return self.whole_number(x.round_ties_even(), result),
            MathRoutine::Sqrt => x.sqrt(),
            MathRoutine::Fmod => x % operand(1)?,
            MathRoutine::Remainder => libm::remainder(x, operand(1)?),
            MathRoutine::Fmin | MathRoutine::Fmax => {
                let y = operand(1)?;
                if self.has_read_a_signalling_nan && x.is_nan() != y.is_nan() {
                    return Err(Halt::Unsupported("fmin or fmax of what may be a signalling NaN".into()));
                }
                unless(x == y && x.is_sign_negative() != y.is_sign_negative(), Rule::MathResult)?;
                if routine == MathRoutine::Fmin { x.min(y) } else { x.max(y) }
            }
            MathRoutine::Fdim => libm::fdim(x, operand(1)?),
            MathRoutine::Copysign => {
                unless(operand(1)?.is_nan(), Rule::NanBits)?;
                x.copysign(operand(1)?)
            }
            MathRoutine::Nextafter if is_float => libm::nextafterf(x as f32, operand(1)? as f32).into(),
            MathRoutine::Nextafter => libm::nextafter(x, operand(1)?),
            MathRoutine::Fma if is_float => (x as f32).mul_add(operand(1)? as f32, operand(2)? as f32).into(),
            MathRoutine::Fma => x.mul_add(operand(1)?, operand(2)?),
            MathRoutine::Modf => {
                let (fraction, whole) = libm::modf(x);
                self.store_through(&arguments[1], Value::Float(whole))?;
                fraction
            }
            MathRoutine::Frexp => {
                unless(!x.is_finite(), Rule::MathResult)?;
                let (fraction, exponent) = libm::frexp(x);
                self.store_through(&arguments[1], Value::Integer(exponent.into()))?;
                fraction
            }
            MathRoutine::Ldexp => libm::ldexp(x, self.integer(&arguments[1].0)? as i32),
            MathRoutine::Creal => x,
            MathRoutine::Cimag => imaginary,
            MathRoutine::Conj => return Ok(Value::Complex([x, -imaginary])),
        };
        Ok(self.floating(number, result))
    }

    fn whole_number(&self, number: f64, ty: TypeId) -> Step<Value> {
        unless(number.is_nan() || !self.integer_type(ty)?.holds(number as i128), Rule::MathResult)?;
        Ok(Value::Integer(number as i128))
    }

    /// `None` for a built-in that does something else.
    pub(super) fn classify(&self, built_in: BuiltIn, arguments: &[Argument]) -> Step<Option<Value>> {
        let Some(&(Value::Float(x), ty)) = arguments.last() else { return Ok(None) };
        let order = || self.float(&arguments[0].0).map(|first| first.partial_cmp(&x));
        let nonzero_if = |is_true| Ok(Some(Value::nonzero_if(is_true)));
        let is_true = match built_in {
            BuiltIn::Isnan => return nonzero_if(x.is_nan()),
            BuiltIn::Isinf => return nonzero_if(x.is_infinite()),
            BuiltIn::IsinfSign => {
                return Ok(Some(Value::Integer(if x.is_infinite() { x.signum() as i128 } else { 0 })));
            }
            BuiltIn::Isfinite => return nonzero_if(x.is_finite()),
            BuiltIn::Isnormal => return nonzero_if(self.category(x, ty)? == FpCategory::Normal),
            BuiltIn::Fpclassify => {
                let index = match self.category(x, ty)? {
                    FpCategory::Nan => 0,
                    FpCategory::Infinite => 1,
                    FpCategory::Normal => 2,
                    FpCategory::Subnormal => 3,
                    FpCategory::Zero => 4,
                };
                return Ok(arguments.get(index).map(|(value, _)| value.clone()));
            }
            BuiltIn::Signbit => {
                unless(x.is_nan(), Rule::NanBits)?;
                return nonzero_if(x.is_sign_negative());
            }
            BuiltIn::Isgreater => order()?.is_some_and(Ordering::is_gt),
            BuiltIn::Isgreaterequal => order()?.is_some_and(Ordering::is_ge),
            BuiltIn::Isless => order()?.is_some_and(Ordering::is_lt),
            BuiltIn::Islessequal => order()?.is_some_and(Ordering::is_le),
            BuiltIn::Islessgreater => order()?.is_some_and(Ordering::is_ne),
            BuiltIn::Isunordered => order()?.is_none(),
            _ => return Ok(None),
        };
        Ok(Some(Value::Integer(is_true.into())))
    }

    fn category(&self, number: f64, ty: TypeId) -> Step<FpCategory> {
        match self.types[ty] {
            Type::Float => Ok((number as f32).classify()),
            Type::LongDouble if number.is_subnormal() => Err(inexact_long_double()),
            _ => Ok(number.classify()),
        }
    }
}
