//! Arithmetic on real floating values, and conversions to them.
//!
//! A `long double` has 53, 64 or 113 bits, as the analyzer likes. What is exact in a double is the same in each.

use super::value::Value;
use super::{Halt, Machine, Step};
use crate::semantics::answer::Choice;
use crate::semantics::hazards::Hazard;
use crate::semantics::program::Operator;
use crate::semantics::types::{Type, TypeId};

/// Below this, the error of a product may itself be too small for a double.
const LEAST_CHECKED: f64 = 1e-290;

pub fn inexact_long_double() -> Halt {
    Halt::Unsupported("a long double that no double holds exactly".into())
}

fn in_a_double(operator: Operator, left: f64, right: f64) -> f64 {
    match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        _ => left / right,
    }
}

fn has_a_finite_result(operator: Operator, left: f64, right: f64) -> bool {
    left.is_finite() && right.is_finite() && !(operator == Operator::Divide && right == 0.0)
}

/// `None` if a double may have to round the result.
pub fn exactly(operator: Operator, left: f64, right: f64) -> Option<f64> {
    let result = in_a_double(operator, left, right);
    let is_sum = |one: f64, other: f64| result - one == other && result - other == one;
    let is_product =
        |product: f64, one: f64, other: f64| product.abs() > LEAST_CHECKED && one.mul_add(other, -product) == 0.0;
    let is_exact = match operator {
        _ if !has_a_finite_result(operator, left, right) || left == 0.0 || right == 0.0 => true,
        Operator::Add => is_sum(left, right),
        Operator::Subtract => is_sum(left, -right),
        Operator::Multiply => is_product(result, left, right),
        _ => is_product(left, result, right),
    };
    is_exact.then_some(result)
}

impl Machine<'_> {
    /// For a number that is no overflow if it is infinite.
    pub(super) fn floating(&mut self, number: f64, ty: TypeId) -> Value {
        Value::Float(self.rounded(number, ty, false))
    }

    /// One operation on floats, done in a double and then rounded, gives exactly what it would in a float.
    pub(super) fn rounded(&mut self, number: f64, ty: TypeId, is_exactly_finite: bool) -> f64 {
        self.relies_on(Choice::FloatingPoint);
        let number = if self.types[ty] == Type::Float { (number as f32).into() } else { number };
        self.note_if(is_exactly_finite && number.is_infinite(), Hazard::FloatOverflow);
        self.note_if(!number.is_finite(), Hazard::NonFinite);
        number
    }

    pub(super) fn compute_real(&mut self, operator: Operator, left: f64, right: f64, ty: TypeId) -> Step<f64> {
        let result = match self.types[ty] {
            Type::LongDouble => exactly(operator, left, right).ok_or_else(inexact_long_double)?,
            _ => in_a_double(operator, left, right),
        };
        Ok(self.rounded(result, ty, has_a_finite_result(operator, left, right)))
    }

    pub(super) fn convert_to_real(&mut self, value: &Value, ty: TypeId) -> Step<f64> {
        let (is_negative, magnitude) = match *value {
            Value::Float(number) | Value::Complex([number, _]) => {
                return Ok(self.rounded(number, ty, number.is_finite()));
            }
            Value::Integer(number) => (number < 0, number.unsigned_abs()),
            Value::Huge(number) => (false, number),
            _ => return Err(self.unusable(value)),
        };
        let is_exact = magnitude.checked_shr(magnitude.trailing_zeros()).unwrap_or(0) < 1 << f64::MANTISSA_DIGITS;
        let number = match self.types[ty] {
            Type::LongDouble if !is_exact => return Err(inexact_long_double()),
            // Going by way of a double would round twice.
            Type::Float => (magnitude as f32).into(),
            _ => magnitude as f64,
        };
        Ok(self.rounded(if is_negative { -number } else { number }, ty, true))
    }
}
