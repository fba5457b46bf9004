//! Mutations within an expression.

use rand::Rng;

use super::operands::Mutator;
use crate::c::edit::Edit;
use crate::c::grammar::{Construct, Field};
use crate::c::query;
use crate::c::scope::Shape;

pub const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
const TESTS: &[&str] = &["==", "!=", "<", "<=", ">", ">=", "&&", "||"];

impl Mutator<'_, '_> {
    pub fn change_operator(&mut self) -> Option<Vec<Edit>> {
        let node =
            self.any_node(|_, node| node.is(Construct::BinaryExpression) || node.is(Construct::AssignmentExpression))?;
        let operator = match node.kind() {
            Construct::AssignmentExpression => format!("{}=", self.pick(ARITHMETIC)),
            _ if TESTS.contains(&node.operator()) == self.chance(80) => self.pick(TESTS).to_owned(),
            _ => self.pick(ARITHMETIC).to_owned(),
        };
        Some(vec![Edit::replace(node.field(Field::Operator)?.range(), operator)])
    }

    pub fn change_operand(&mut self) -> Option<Vec<Edit>> {
        let node = self.number_node()?;
        Some(vec![Edit::replace(node.range(), self.number(self.scope_of(node)))])
    }

    pub fn wrap_operand(&mut self) -> Option<Vec<Edit>> {
        let node = self.number_node()?;
        let (scope, old) = (self.scope_of(node), format!("({})", node.text()));
        let (other, type_name) = (self.number(scope), self.number_type());
        let new = match self.rng.random_range(0..12) {
            0..=1 => format!("({type_name}){old}"),
            2 => format!("{}{old}", self.pick(&["-", "~", "!", "!!"])),
            3..=4 => format!("{old} {} {other}", self.pick(ARITHMETIC)),
            5 => format!("{other} {} {old}", self.pick(ARITHMETIC)),
            6 => format!("{old} {} {other}", self.pick(TESTS)),
            7 => format!("{} ? {old} : {other}", self.condition(scope)),
            8 => format!("{old} {} {other} ? {old} : {other}", self.pick(&["<", ">"])),
            9 => format!("{old} {} {old}", self.pick(ARITHMETIC)),
            10 => format!("({type_name}[]){{{other}, {old}}}[1]"),
            _ => format!("((union {{ {type_name} a; {} b; }}){{{old}}}).b", self.number_type()),
        };
        Some(vec![Edit::replace(node.range(), format!("({new})"))])
    }

    /// An analyzer folds constants with other code than it has for unknown values.
    pub fn fix_input(&mut self) -> Option<Vec<Edit>> {
        let call = self.any_node(|_, node| query::callee(node).is_some_and(|name| name.contains("nondet_")))?;
        Some(vec![Edit::replace(call.range(), self.constant())])
    }

    pub fn change_pointer(&mut self) -> Option<Vec<Edit>> {
        let node = self.any_node(|mutator, node| {
            matches!(mutator.shape_of(node), Some(Shape::Pointer(_) | Shape::Array(..))) && Self::is_only_read(node)
        })?;
        let (scope, old) = (self.scope_of(node), node.text());
        let new = match self.rng.random_range(0..4) {
            0 => format!("({old}) + (long){}", self.number(scope)),
            1 => format!("(unsigned long)({old})"),
            2 => format!("{} ? (void *)({old}) : (void *){}", self.condition(scope), self.pointer(scope)),
            _ => self.pointer(scope),
        };
        Some(vec![Edit::replace(node.range(), format!("((__typeof__(&*({old})))({new}))"))])
    }
}
