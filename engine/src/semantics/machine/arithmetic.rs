//! Operators and conversions on values.

use std::cmp::Ordering;

use super::value::{Hidden, Pointer, Value};
use super::{Machine, Step, unless};
use crate::semantics::answer::Choice;
use crate::semantics::hazards::Hazard;
use crate::semantics::program::Operator;
use crate::semantics::rules::Rule;
use crate::semantics::types::{Integer, POINTER_SIZE, Rank, Type, TypeId};

impl Machine<'_> {
    pub(super) fn truth(&self, value: &Value) -> Step<bool> {
        match value {
            Value::Integer(number) => Ok(*number != 0),
            Value::Float(number) => Ok(*number != 0.0),
            Value::Pointer(pointer) | Value::Hidden(Hidden::Address(pointer)) => self.is_not_null(*pointer),
            Value::Hidden(Hidden::Sign { .. }) => Ok(true),
            other => Err(self.unusable(other)),
        }
    }

    pub(super) fn convert(&mut self, value: Value, from: TypeId, to: TypeId) -> Step<Value> {
        Ok(match (&self.types[to], value) {
            (Type::Void, _) => Value::Nothing,
            (_, Value::Nothing) => return Err(Rule::MissingReturnValue.into()),
            (_, value) if from == to => value,
            (Type::Integer(Integer { rank: Rank::Bool, .. }), value) => Value::Integer(self.truth(&value)?.into()),
            (Type::Integer(integer), value) => {
                // An enum is promoted before it is used, and what follows may depend on the type that it gets.
                if self.types.integer(from).is_some_and(|from| from.is_enum) {
                    self.relies_on(Choice::SignOfEnum);
                }
                self.convert_to_integer(value, *integer)?
            }
            // Going by way of a double would round twice.
            (Type::Float, Value::Integer(number)) => self.floating((number as f32).into(), to),
            (Type::Double, Value::Integer(number)) => self.floating(number as f64, to),
            (Type::Float | Type::Double, Value::Float(number)) => self.rounded(number, to, number.is_finite()),
            (Type::Pointer(_), Value::Integer(number)) => Value::Pointer(self.pointer_from_number(number)),
            (Type::Pointer(_), Value::Pointer(pointer)) => Value::Pointer(self.convert_pointer(pointer, from, to)?),
            (Type::Pointer(pointee), Value::Hidden(Hidden::Address(pointer))) => {
                self.check_alignment(pointer, *pointee)?;
                Value::Pointer(pointer)
            }
            (_, other) => return Err(self.unusable(&other)),
        })
    }

    fn convert_to_integer(&mut self, value: Value, integer: Integer) -> Step<Value> {
        let number = match value {
            Value::Integer(number) => number,
            Value::Float(number) => {
                unless(number.is_nan() || !integer.holds(number as i128), Rule::FloatToInteger)?;
                number as i128
            }
            Value::Pointer(pointer) => return self.number_from_pointer(pointer, integer),
            Value::Hidden(Hidden::Byte(_)) if integer.rank == Rank::Char => return Ok(value),
            Value::Hidden(Hidden::Address(_)) if integer.size() == POINTER_SIZE => return Ok(value),
            Value::Hidden(Hidden::Sign { .. }) if integer.is_signed && integer.rank >= Rank::Int => return Ok(value),
            other => return Err(self.unusable(&other)),
        };
        if integer.is_plain_char && !(0..128).contains(&number) {
            self.relies_on(Choice::SignOfChar);
        }
        if integer.is_signed && !integer.holds(number) {
            self.relies_on(Choice::WrappingConversion);
        }
        self.note_if(!integer.holds(number), Hazard::LossyConversion);
        Ok(Value::Integer(integer.wrapped(number)))
    }

    /// One operation on floats, done in a double and then rounded, gives exactly what it would in a float.
    pub(super) fn floating(&mut self, number: f64, ty: TypeId) -> Value {
        self.rounded(number, ty, false)
    }

    /// The same where the exact result may be finite, so that an infinity is an overflow.
    fn rounded(&mut self, number: f64, ty: TypeId, is_exactly_finite: bool) -> Value {
        self.relies_on(Choice::FloatingPoint);
        let number = if self.types[ty] == Type::Float { (number as f32).into() } else { number };
        self.note_if(is_exactly_finite && number.is_infinite(), Hazard::FloatOverflow);
        self.note_if(!number.is_finite(), Hazard::NonFinite);
        Value::Float(number)
    }

    pub(super) fn negate(&mut self, value: &Value, ty: TypeId) -> Step<Value> {
        match value {
            Value::Float(number) => Ok(self.floating(-number, ty)),
            _ => self.compute(Operator::Subtract, 0, self.integer(value)?, self.integer_type(ty)?).map(Value::Integer),
        }
    }

    pub(super) fn complement(&mut self, value: &Value, ty: TypeId) -> Step<Value> {
        let integer = self.integer_type(ty)?;
        self.compute(Operator::BitXor, self.integer(value)?, integer.wrapped(-1), integer).map(Value::Integer)
    }

    /// `types` are those of the operands, which have been converted as the operator needs.
    pub(super) fn apply(&mut self, operator: Operator, left: &Value, right: &Value, types: [TypeId; 2]) -> Step<Value> {
        if operator.holds_for(None).is_some() {
            let order = self.compare(operator, left, right)?;
            return Ok(Value::Integer((operator.holds_for(order) == Some(true)).into()));
        }
        match (left, right) {
            (Value::Pointer(left), Value::Pointer(right)) => self.distance(*left, *right, types[0]),
            (Value::Pointer(pointer), count) if operator == Operator::Subtract => {
                self.advance(*pointer, types[0], -self.integer(count)?)
            }
            (Value::Pointer(pointer), count) => self.advance(*pointer, types[0], self.integer(count)?),
            (count, Value::Pointer(pointer)) => self.advance(*pointer, types[1], self.integer(count)?),
            (Value::Float(left), right) => {
                let right = self.float(right)?;
                let result = match operator {
                    Operator::Add => left + right,
                    Operator::Subtract => left - right,
                    Operator::Multiply => left * right,
                    _ => left / right,
                };
                let divides_by_zero = operator == Operator::Divide && right == 0.0;
                Ok(self.rounded(result, types[0], left.is_finite() && right.is_finite() && !divides_by_zero))
            }
            _ => {
                let (left, right) = (self.integer(left)?, self.integer(right)?);
                self.compute(operator, left, right, self.integer_type(types[0])?).map(Value::Integer)
            }
        }
    }

    fn compare(&self, operator: Operator, left: &Value, right: &Value) -> Step<Option<Ordering>> {
        let address = |value: &Value| match value {
            Value::Hidden(Hidden::Address(pointer)) => Some(*pointer),
            Value::Integer(0) => Some(Pointer::NULL),
            _ => None,
        };
        Ok(Some(match (left, right) {
            (Value::Integer(left), Value::Integer(right)) => left.cmp(right),
            (Value::Float(left), right) => return Ok(left.partial_cmp(&self.float(right)?)),
            (Value::Pointer(left), right) => self.compare_pointers(operator, *left, self.pointer(right)?)?,
            (Value::Hidden(Hidden::Sign { is_negative }), Value::Integer(number)) => {
                order_of_sign(*is_negative, *number, |order| operator.holds_for(Some(order)))?
            }
            (Value::Integer(number), Value::Hidden(Hidden::Sign { is_negative })) => {
                order_of_sign(*is_negative, *number, |order| operator.holds_for(Some(order.reverse())))?.reverse()
            }
            _ => match address(left).zip(address(right)).filter(|_| operator.is_equality()) {
                Some((left, right)) => self.compare_pointers(operator, left, right)?,
                None => return Err(self.unusable(if let Value::Integer(_) = left { right } else { left })),
            },
        }))
    }

    fn compute(&mut self, operator: Operator, left: i128, right: i128, integer: Integer) -> Step<i128> {
        if matches!(operator, Operator::ShiftLeft | Operator::ShiftRight) {
            unless(!(0..integer.width().into()).contains(&right), Rule::ShiftCount)?;
        }
        if matches!(operator, Operator::BitAnd | Operator::BitOr | Operator::BitXor) && left.min(right) < 0 {
            self.relies_on(Choice::NegativeBits);
        }
        let exact = match operator {
            Operator::Add => left + right,
            Operator::Subtract => left - right,
            // Only two unsigned operands can overflow here, and only the low bits of their product count.
            Operator::Multiply => left.wrapping_mul(right),
            Operator::Divide | Operator::Remainder => {
                let quotient = left.checked_div(right).ok_or(Rule::DivisionByZero)?;
                unless(!integer.holds(quotient), Rule::SignedOverflow)?;
                if operator == Operator::Divide { quotient } else { left % right }
            }
            Operator::ShiftLeft => {
                unless(left < 0, Rule::ShiftOfNegative)?;
                left << right
            }
            Operator::ShiftRight => {
                if left < 0 {
                    self.relies_on(Choice::ArithmeticShift);
                }
                left >> right
            }
            Operator::BitAnd => left & right,
            Operator::BitOr => left | right,
            _ => left ^ right,
        };
        unless(integer.is_signed && !integer.holds(exact), Rule::SignedOverflow)?;
        self.note_if(!integer.holds(exact), Hazard::UnsignedWrap);
        Ok(integer.wrapped(exact))
    }
}

/// How an `int` of which only the sign is known compares with `number`, if `outcome` is the same for each.
fn order_of_sign(is_negative: bool, number: i128, outcome: impl Fn(Ordering) -> Option<bool>) -> Step<Ordering> {
    let (least, most): (i128, i128) = if is_negative { (i32::MIN.into(), -1) } else { (1, i32::MAX.into()) };
    let orders = [least, number.clamp(least, most), most].map(|possible| possible.cmp(&number));
    unless(orders.iter().any(|order| outcome(*order) != outcome(orders[0])), Rule::ComparisonResult)?;
    Ok(orders[0])
}
