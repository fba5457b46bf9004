//! Conditions over the terms of one site: evaluate them as C would, and print them as C.

use std::cmp::Ordering;

use super::value::{Type, Value};
use crate::c::DataModel;
use crate::seed::Term;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// As an assertion, it asks whether the site is reachable.
    False,
    Compare(Operand, Relation, Operand),
    Not(Box<Condition>),
    And(Box<Condition>, Box<Condition>),
    Or(Box<Condition>, Box<Condition>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// An index into the site's terms.
    Term(usize),
    Literal(Value),
    Cast(Type, Box<Operand>),
    Apply(Box<Operand>, Arithmetic, Box<Operand>),
    /// 1 or 0.
    Truth(Box<Condition>),
    /// A pointer, cast to `char *`.
    AsBytes(Box<Operand>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftRight,
    And,
    Or,
    Xor,
}

impl Relation {
    pub const ALL: [Self; 6] = [Self::Less, Self::AtMost, Self::Equal, Self::Unequal, Self::AtLeast, Self::Greater];

    pub fn symbol(self) -> &'static str {
        ["<", "<=", "==", "!=", ">=", ">"][self as usize]
    }

    /// `None` stands for unordered operands.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        order.map_or(self == Self::Unequal, |order| match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
        })
    }

    pub fn implies(self, other: Self) -> bool {
        let orders = [None, Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater)];
        orders.into_iter().all(|order| !self.holds(order) || other.holds(order))
    }

    /// Which way its right side must move for it to hold more often.
    pub fn loosens(self) -> Option<Ordering> {
        match self {
            Self::Less | Self::AtMost => Some(Ordering::Greater),
            Self::AtLeast | Self::Greater => Some(Ordering::Less),
            Self::Equal | Self::Unequal => None,
        }
    }
}

impl Arithmetic {
    fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", ">>", "&", "|", "^"][self as usize]
    }

    /// `None` where C leaves the result undefined.
    fn apply(self, left: Value, right: Value) -> Option<Value> {
        let ty = if self == Self::ShiftRight { left.ty.promoted() } else { left.ty.common(right.ty) };
        let (left, right) = (left.convert(ty)?, right.convert(ty)?);
        if let (Some(left), Some(right)) = (left.as_float(), right.as_float()) {
            // A double holds enough bits that rounding twice gives a float's own result.
            return match self {
                Self::Add => Some(Value::float(ty, left + right)),
                Self::Subtract => Some(Value::float(ty, left - right)),
                Self::Multiply => Some(Value::float(ty, left * right)),
                _ => None,
            };
        }
        let (left, right) = (left.as_integer()?, right.as_integer()?);
        let exact = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => (right > 0).then(|| left / right)?,
            Self::Remainder => (right > 0).then(|| left % right)?,
            Self::ShiftRight => (0..i128::from(ty.bits())).contains(&right).then(|| left >> right)?,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
        };
        let result = Value::integer(ty, exact);
        (!ty.is_signed() || result.as_integer() == Some(exact)).then_some(result)
    }
}

impl Operand {
    pub fn evaluate(&self, terms: &[Option<Value>]) -> Option<Value> {
        match self {
            Self::Term(index) => *terms.get(*index)?,
            Self::Literal(value) => Some(*value),
            Self::Cast(ty, inner) => inner.evaluate(terms)?.convert(*ty),
            Self::Apply(left, operator, right) => operator.apply(left.evaluate(terms)?, right.evaluate(terms)?),
            Self::Truth(condition) => Some(Value::integer(Type::Int, condition.evaluate(terms)?.into())),
            Self::AsBytes(pointer) => pointer.evaluate(terms),
        }
    }

    /// In a comparison of pointers, one side is always null or cast.
    pub fn is_pointer(&self) -> bool {
        matches!(self, Self::Literal(Value { ty: Type::Pointer, .. }) | Self::Cast(Type::Pointer, _))
    }

    fn print(&self, terms: &[Term], data_model: DataModel) -> String {
        match self {
            Self::Term(index) => terms[*index].text.clone(),
            Self::Literal(value) => value.spelled_under(data_model),
            Self::Cast(ty, inner) => format!("({}){}", ty.name_under(data_model), inner.print(terms, data_model)),
            Self::Apply(left, operator, right) => {
                format!("({} {} {})", left.print(terms, data_model), operator.symbol(), right.print(terms, data_model))
            }
            Self::Truth(condition) => format!("({})", condition.print(terms, data_model)),
            Self::AsBytes(pointer) => format!("(char *){}", pointer.print(terms, data_model)),
        }
    }

    fn collect_terms(&self, found: &mut Vec<usize>) {
        match self {
            Self::Term(index) => found.push(*index),
            Self::Literal(_) => {}
            Self::Cast(_, inner) | Self::AsBytes(inner) => inner.collect_terms(found),
            Self::Truth(condition) => found.extend(condition.terms()),
            Self::Apply(left, _, right) => [left, right].iter().for_each(|side| side.collect_terms(found)),
        }
    }
}

impl Condition {
    pub fn and(self, other: Self) -> Self {
        Self::And(self.into(), other.into())
    }

    pub fn or(self, other: Self) -> Self {
        Self::Or(self.into(), other.into())
    }

    /// `None` if a term has no value, or C does not specify the result.
    pub fn evaluate(&self, terms: &[Option<Value>]) -> Option<bool> {
        match self {
            Self::False => Some(false),
            Self::Compare(left, relation, right) => compare(left.evaluate(terms)?, *relation, right.evaluate(terms)?),
            Self::Not(inner) => Some(!inner.evaluate(terms)?),
            Self::And(left, right) => Some(left.evaluate(terms)? && right.evaluate(terms)?),
            Self::Or(left, right) => Some(left.evaluate(terms)? || right.evaluate(terms)?),
        }
    }

    pub fn print(&self, terms: &[Term], data_model: DataModel) -> String {
        let nested = |part: &Self| match part {
            Self::And(..) | Self::Or(..) => format!("({})", part.print(terms, data_model)),
            _ => part.print(terms, data_model),
        };
        match self {
            Self::False => "0".into(),
            Self::Compare(left, relation, right) => {
                format!("{} {} {}", left.print(terms, data_model), relation.symbol(), right.print(terms, data_model))
            }
            Self::Not(inner) => format!("!({})", inner.print(terms, data_model)),
            Self::And(left, right) => format!("{} && {}", nested(left), nested(right)),
            Self::Or(left, right) => format!("{} || {}", nested(left), nested(right)),
        }
    }

    /// Whether it does more with its terms than compare them.
    pub fn computes(&self) -> bool {
        match self {
            Self::False => false,
            Self::Compare(left, _, right) => {
                [left, right].iter().any(|side| !matches!(side, Operand::Term(_) | Operand::Literal(_)))
            }
            Self::Not(_) | Self::And(..) | Self::Or(..) => true,
        }
    }

    /// The indices of the terms that it mentions, with repeats.
    pub fn terms(&self) -> Vec<usize> {
        match self {
            Self::False => Vec::new(),
            Self::Compare(left, _, right) => {
                let mut found = Vec::new();
                [left, right].iter().for_each(|side| side.collect_terms(&mut found));
                found
            }
            Self::Not(inner) => inner.terms(),
            Self::And(left, right) | Self::Or(left, right) => [left.terms(), right.terms()].concat(),
        }
    }
}

fn compare(left: Value, relation: Relation, right: Value) -> Option<bool> {
    if left.ty != Type::Pointer && right.ty != Type::Pointer {
        return Some(relation.holds(left.compare(right)));
    }
    let both_literals = left == Value::UNCOMPARABLE && right == Value::UNCOMPARABLE;
    let is_specified = left.ty == right.ty && relation.loosens().is_none() && !both_literals;
    is_specified.then(|| (left == right) == (relation == Relation::Equal))
}
