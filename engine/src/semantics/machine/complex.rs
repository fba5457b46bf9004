//! Arithmetic on complex numbers.
//!
//! Compilers differ in how they multiply and divide, and in whether a real operand gets an imaginary zero. A result is
//! supported only if each of their methods gives it, down to the sign of a zero.

use super::floats::exactly;
use super::value::Value;
use super::{Halt, Machine, Step};
use crate::semantics::program::Operator::{self, Add, Divide, Multiply, Subtract};
use crate::semantics::types::{Type, TypeId};

type Parts = [f64; 2];

/// Computes in a floating type, and gives `None` for a step that is not exact there or not finite.
#[derive(Clone, Copy)]
struct Exact {
    is_float: bool,
}

impl Exact {
    fn of(self, left: f64, operator: Operator, right: f64) -> Option<f64> {
        exactly(operator, left, right).filter(|it| it.is_finite() && (!self.is_float || f64::from(*it as f32) == *it))
    }

    fn product(self, [a, b]: Parts, [c, d]: Parts) -> Option<Parts> {
        let real = self.of(self.of(a, Multiply, c)?, Subtract, self.of(b, Multiply, d)?)?;
        Some([real, self.of(self.of(a, Multiply, d)?, Add, self.of(b, Multiply, c)?)?])
    }

    fn each_part(self, [a, b]: Parts, operator: Operator, real: f64) -> Option<Parts> {
        Some([self.of(a, operator, real)?, self.of(b, operator, real)?])
    }

    fn textbook_quotient(self, dividend: Parts, [c, d]: Parts) -> Option<Parts> {
        self.each_part(self.product(dividend, [c, -d])?, Divide, self.product([c, d], [c, -d])?[0])
    }

    /// Smith's method, which is gcc's, first scales the divisor so that its larger part is 1.
    fn scaled_quotient(self, dividend: Parts, [c, d]: Parts) -> Option<Parts> {
        let factor = if c.abs() < d.abs() { [self.of(c, Divide, d)?, -1.0] } else { [1.0, -self.of(d, Divide, c)?] };
        self.each_part(self.product(dividend, factor)?, Divide, self.product([c, d], factor)?[0])
    }
}

fn agreed(one: Option<Parts>, other: Option<Parts>) -> Option<Parts> {
    let bits = |parts: Option<Parts>| parts.map(|parts| parts.map(f64::to_bits));
    one.filter(|_| bits(one) == bits(other))
}

impl Machine<'_> {
    /// A real number has an imaginary zero.
    pub(super) fn parts(&self, value: &Value) -> Step<Parts> {
        match value {
            Value::Complex(parts) => Ok(*parts),
            real => Ok([self.float(real)?, 0.0]),
        }
    }

    pub(super) fn convert_to_complex(&mut self, value: &Value, part: TypeId) -> Step<Value> {
        let imaginary = if let Value::Complex([_, imaginary]) = value { *imaginary } else { 0.0 };
        Ok(Value::Complex([self.convert_to_real(value, part)?, self.convert_to_real(&Value::Float(imaginary), part)?]))
    }

    /// One of the operands may be real. `part` is the type of the result's parts.
    pub(super) fn compute_complex(
        &mut self,
        operator: Operator,
        left: &Value,
        right: &Value,
        part: TypeId,
    ) -> Step<Value> {
        let (own, other) = (self.parts(left)?, self.parts(right)?);
        let exact = Exact { is_float: self.types[part] == Type::Float };
        let as_complex = match operator {
            Multiply => exact.product(own, other),
            Divide => agreed(exact.textbook_quotient(own, other), exact.scaled_quotient(own, other)),
            _ => Some([
                self.compute_real(operator, own[0], other[0], part)?,
                self.compute_real(operator, own[1], other[1], part)?,
            ]),
        };
        let with_a_real_operand = match (left, operator, right) {
            (_, Multiply | Divide, Value::Float(real)) => exact.each_part(own, operator, *real),
            (Value::Float(real), Multiply, _) => exact.each_part(other, operator, *real),
            (_, _, Value::Float(_)) => as_complex.map(|[real, _]| [real, own[1]]),
            (Value::Float(_), Add, _) => as_complex.map(|[real, _]| [real, other[1]]),
            (Value::Float(_), Subtract, _) => as_complex.map(|[real, _]| [real, -other[1]]),
            _ => as_complex,
        };
        let result = agreed(as_complex, with_a_real_operand).map(Value::Complex);
        result.ok_or_else(|| Halt::Unsupported("complex arithmetic whose result may depend on the method".into()))
    }
}
