//! Operators and conversions on values.

use std::cmp::Ordering;

use super::value::{Hidden, Pointer, Sign, Value};
use super::{Machine, Step, unless};
use crate::semantics::answer::Choice;
use crate::semantics::hazards::Hazard;
use crate::semantics::program::Operator;
use crate::semantics::rules::Rule;
use crate::semantics::types::{Integer, Rank, Type, TypeId};

impl Machine<'_> {
    pub(super) fn truth(&self, value: &Value) -> Step<bool> {
        match value {
            Value::Integer(number) => Ok(*number != 0),
            Value::Float(number) => Ok(*number != 0.0),
            Value::Complex(parts) => Ok(*parts != [0.0; 2]),
            Value::Pointer(pointer) | Value::Hidden(Hidden::Address(pointer)) => self.is_not_null(*pointer),
            Value::Huge(_) | Value::Hidden(Hidden::Sign(_)) => Ok(true),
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
            (Type::Float | Type::Double | Type::LongDouble, value) => Value::Float(self.convert_to_real(&value, to)?),
            (Type::Complex(part), value) => self.convert_to_complex(&value, *part)?,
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
            Value::Huge(number) => number as i128,
            Value::Float(number) | Value::Complex([number, _]) => {
                let end = (1_u128 << (integer.width() - 1)) as f64;
                let range = if integer.is_signed { -end..end } else { 0.0..2.0 * end };
                unless(!range.contains(&number.trunc()), Rule::FloatToInteger)?;
                let bits = if integer.is_signed { number as i128 } else { number as u128 as i128 };
                return self.convert_to_integer(Value::wrapped(bits, integer), integer);
            }
            Value::Pointer(pointer) => return self.number_from_pointer(pointer, integer),
            Value::Hidden(Hidden::Byte(_)) if integer.rank == Rank::Char => return Ok(value),
            Value::Hidden(Hidden::Address(_)) if integer.size() == self.pointer_size() => return Ok(value),
            Value::Hidden(Hidden::Sign(_)) if integer.is_signed && integer.rank >= Rank::Int => return Ok(value),
            other => return Err(self.unusable(&other)),
        };
        if integer.is_plain_char && !(0..128).contains(&number) {
            self.relies_on(Choice::SignOfChar);
        }
        let converted = Value::wrapped(number, integer);
        if integer.is_signed && converted != value {
            self.relies_on(Choice::WrappingConversion);
        }
        self.note_if(converted != value, Hazard::LossyConversion);
        Ok(converted)
    }

    pub(super) fn negate(&mut self, value: &Value, ty: TypeId) -> Step<Value> {
        match value {
            Value::Float(number) => Ok(self.floating(-number, ty)),
            Value::Complex(parts) => Ok(Value::Complex(parts.map(|part| -part))),
            _ => self.compute(Operator::Subtract, 0, self.bits(value)?, self.integer_type(ty)?),
        }
    }

    pub(super) fn complement(&mut self, value: &Value, ty: TypeId) -> Step<Value> {
        if let Value::Complex([real, imaginary]) = *value {
            return Ok(Value::Complex([real, -imaginary]));
        }
        let integer = self.integer_type(ty)?;
        self.compute(Operator::BitXor, self.bits(value)?, integer.wrapped(-1), integer)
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
                self.advance(*pointer, types[0], self.integer(count)?.saturating_neg())
            }
            (Value::Pointer(pointer), count) => self.advance(*pointer, types[0], self.integer(count)?),
            (count, Value::Pointer(pointer)) => self.advance(*pointer, types[1], self.integer(count)?),
            (Value::Complex(_), _) | (_, Value::Complex(_)) => {
                self.compute_complex(operator, left, right, self.types.real_type(types[0]))
            }
            (Value::Float(left), right) => {
                self.compute_real(operator, *left, self.float(right)?, types[0]).map(Value::Float)
            }
            _ => self.compute(operator, self.bits(left)?, self.bits(right)?, self.integer_type(types[0])?),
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
            (Value::Huge(left), Value::Huge(right)) => left.cmp(right),
            (Value::Huge(_), Value::Integer(_)) => Ordering::Greater,
            (Value::Integer(_), Value::Huge(_)) => Ordering::Less,
            (Value::Complex(_), _) | (_, Value::Complex(_)) => {
                return Ok((self.parts(left)? == self.parts(right)?).then_some(Ordering::Equal));
            }
            (Value::Float(left), right) => return Ok(left.partial_cmp(&self.float(right)?)),
            (Value::Pointer(left), right) => self.compare_pointers(operator, *left, self.pointer(right)?)?,
            (Value::Hidden(Hidden::Sign(sign)), Value::Integer(number)) => {
                order_of_sign(*sign, *number, |order| operator.holds_for(Some(order)))?
            }
            (Value::Integer(number), Value::Hidden(Hidden::Sign(sign))) => {
                order_of_sign(*sign, *number, |order| operator.holds_for(Some(order.reverse())))?.reverse()
            }
            _ => match address(left).zip(address(right)).filter(|_| operator.is_equality()) {
                Some((left, right)) => self.compare_pointers(operator, left, right)?,
                None => return Err(self.unusable(if let Value::Integer(_) = left { right } else { left })),
            },
        }))
    }

    /// The operands are as [`Self::bits`] gives them.
    fn compute(&mut self, operator: Operator, left: i128, right: i128, integer: Integer) -> Step<Value> {
        if matches!(operator, Operator::ShiftLeft | Operator::ShiftRight) {
            unless(!(0..integer.width().into()).contains(&right), Rule::ShiftCount)?;
        }
        unless(matches!(operator, Operator::Divide | Operator::Remainder) && right == 0, Rule::DivisionByZero)?;
        if integer.is_signed {
            return self.compute_signed(operator, left, right, integer).map(Value::Integer);
        }
        let (left, right) = (left as u128, right as u128);
        let low_bits = match operator {
            Operator::Add => left.wrapping_add(right),
            Operator::Subtract => left.wrapping_sub(right),
            Operator::Multiply => left.wrapping_mul(right),
            Operator::Divide => left / right,
            Operator::Remainder => left % right,
            Operator::ShiftLeft => left << right,
            Operator::ShiftRight => left >> right,
            Operator::BitAnd => left & right,
            Operator::BitOr => left | right,
            _ => left ^ right,
        };
        Ok(Value::wrapped(low_bits as i128, integer))
    }

    fn compute_signed(&mut self, operator: Operator, left: i128, right: i128, integer: Integer) -> Step<i128> {
        if matches!(operator, Operator::BitAnd | Operator::BitOr | Operator::BitXor) && left.min(right) < 0 {
            self.relies_on(Choice::NegativeBits);
        }
        let exact = match operator {
            Operator::Add => left.checked_add(right),
            Operator::Subtract => left.checked_sub(right),
            Operator::Multiply => left.checked_mul(right),
            Operator::Divide => left.checked_div(right),
            Operator::Remainder => left.checked_div(right).filter(|it| integer.holds(*it)).map(|_| left % right),
            Operator::ShiftLeft => {
                unless(left < 0, Rule::ShiftOfNegative)?;
                (right < left.leading_zeros().into()).then(|| left << right)
            }
            Operator::ShiftRight => {
                if left < 0 {
                    self.relies_on(Choice::ArithmeticShift);
                }
                Some(left >> right)
            }
            Operator::BitAnd => Some(left & right),
            Operator::BitOr => Some(left | right),
            _ => Some(left ^ right),
        };
        Ok(exact.filter(|exact| integer.holds(*exact)).ok_or(Rule::SignedOverflow)?)
    }
}

/// How an `int` of which only the sign is known compares with `number`, if `outcome` is the same for each.
fn order_of_sign(sign: Sign, number: i128, outcome: impl Fn(Ordering) -> Option<bool>) -> Step<Ordering> {
    let orders_within = |least: i32, most: i32| {
        [least.into(), number.clamp(least.into(), most.into()), most.into()].map(|possible| possible.cmp(&number))
    };
    let orders = match sign {
        Sign::Negative => orders_within(i32::MIN, -1).to_vec(),
        Sign::Positive => orders_within(1, i32::MAX).to_vec(),
        Sign::Either => [orders_within(i32::MIN, -1), orders_within(1, i32::MAX)].concat(),
    };
    unless(orders.iter().any(|order| outcome(*order) != outcome(orders[0])), sign.rule())?;
    Ok(orders[0])
}
