//! The triggers that a condition brings into a program, beside those of its terms.

use super::condition::{Arithmetic, Condition, Operand};
use super::value::{Type, Value};
use crate::c::{Trigger, Triggers};

impl Condition {
    /// `values` are those of the site's terms at any visit, for their types.
    pub fn triggers(&self, values: &[Option<Value>]) -> Triggers {
        match self {
            Self::False => Triggers::new(),
            Self::Compare(left, _, right) => of_both(left, right, values),
            Self::Not(inner) => inner.triggers(values),
            Self::And(left, right) | Self::Or(left, right) => {
                left.triggers(values).into_iter().chain(right.triggers(values)).chain([Trigger::Logical]).collect()
            }
        }
    }
}

fn of_operand(operand: &Operand, values: &[Option<Value>]) -> Triggers {
    match operand {
        Operand::Term(_) | Operand::Literal(_) => Triggers::new(),
        Operand::Cast(ty, inner) => {
            of_operand(inner, values).into_iter().chain(of_conversion(inner, *ty, values)).collect()
        }
        Operand::Apply(left, operator, right) => {
            let own = match operator {
                Arithmetic::Add | Arithmetic::Subtract => Trigger::Addition,
                Arithmetic::Multiply => Trigger::Multiplication,
                Arithmetic::Divide | Arithmetic::Remainder => Trigger::Division,
                Arithmetic::ShiftRight => Trigger::Shift,
                Arithmetic::And | Arithmetic::Or | Arithmetic::Xor => Trigger::Bitwise,
            };
            let is_unsigned =
                operand.evaluate(values).is_some_and(|it| matches!(it.ty, Type::Unsigned | Type::UnsignedLong));
            let may_wrap = is_unsigned && matches!(own, Trigger::Addition | Trigger::Multiplication);
            of_both(left, right, values)
                .into_iter()
                .chain(may_wrap.then_some(Trigger::UnsignedArithmetic))
                .chain([own])
                .collect()
        }
        Operand::Truth(condition) => condition.triggers(values),
        Operand::AsBytes(pointer) => of_operand(pointer, values),
    }
}

/// For two operands that are brought to their common type.
fn of_both(left: &Operand, right: &Operand, values: &[Option<Value>]) -> Triggers {
    let mut triggers = &of_operand(left, values) | &of_operand(right, values);
    if let Some((one, other)) = left.evaluate(values).zip(right.evaluate(values)) {
        triggers
            .extend([left, right].into_iter().filter_map(|side| of_conversion(side, one.ty.common(other.ty), values)));
    }
    triggers
}

fn of_conversion(operand: &Operand, to: Type, values: &[Option<Value>]) -> Option<Trigger> {
    let value =
        operand.evaluate(values).filter(|value| value.ty != to && value.ty != Type::Pointer && to != Type::Pointer)?;
    let range = match operand {
        Operand::Literal(_) => value.as_integer().map(|number| (number, number))?,
        _ => value.ty.limits(),
    };
    match (value.ty.is_float(), to.is_float()) {
        (true, true) => Some(Trigger::FloatToFloat),
        (true, false) => Some(Trigger::FloatToInteger),
        (false, true) => (!matches!(operand, Operand::Literal(_))).then_some(Trigger::IntegerToFloat),
        (false, false) if to == Type::Bool => Some(Trigger::TruthValue),
        (false, false) => (range.0 < to.limits().0 || range.1 > to.limits().1).then_some(Trigger::IntegerConversion),
    }
}
