//! Bit-fields that are wider than `int`.
//!
//! gcc computes in such a field's own width, and Clang in its declared type. They agree as long as every operand and
//! every result is a value that the field could hold.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::tree::Node;
use super::{Entity, Lowering, Obstacle};
use crate::c::lexer::{self, Token};
use crate::semantics::layout::Member;
use crate::semantics::program::{Expression, Operation, Operator};
use crate::semantics::types::{Integer, TypeId};

type Values = RangeInclusive<i128>;

fn confine(expression: &mut Expression, values: Values) {
    let placeholder = Expression { operation: Operation::Integer(0), ..*expression };
    let inner = std::mem::replace(expression, placeholder);
    expression.operation = Operation::Narrow(values.into(), inner.into());
}

fn confine_right_operand(operator: Operator, operand: &mut Expression, values: &Values) {
    let width = (values.end() - values.start()).checked_ilog2().unwrap_or(0) + 1;
    let is_shift = matches!(operator, Operator::ShiftLeft | Operator::ShiftRight);
    confine(operand, if is_shift { i128::MIN..=i128::from(width) - 1 } else { values.clone() });
}

/// Refuses a program that may ask for the type of one of the `fields`, or of what is computed from it.
///
/// The tree has no operand of a `typeof`, so the tokens must tell.
pub fn obstacle_in(tokens: &[Token], fields: &BTreeSet<&str>) -> Option<Obstacle> {
    if fields.is_empty() {
        return None;
    }
    let is_field = |token: &Token| fields.contains(token.text());
    let is_in_a_macro = tokens.iter().any(|token| token.directive.is_some() && is_field(token));
    let asks = |(index, token): (usize, &Token)| {
        let rest = &tokens[index + 1..];
        let operand = match token.text().trim_matches('_') {
            "typeof" | "typeof_unqual" | "Generic" => &rest[..lexer::closing(rest, 0).unwrap_or(rest.len())],
            "auto_type" => lexer::split(rest, ";")[0],
            _ => return false,
        };
        is_in_a_macro || token.directive.is_some() || operand.iter().any(is_field)
    };
    tokens
        .iter()
        .enumerate()
        .any(asks)
        .then(|| "the type of a bit-field wider than int, on which gcc and clang differ".into())
}

impl Lowering<'_> {
    /// The member that the expression names, if it names one.
    pub(super) fn named_member(&self, node: &Node) -> Option<&Member> {
        let &Entity::Member(owner, index) = self.entities.get(node.unwrapped().referenced_member_decl)? else {
            return None;
        };
        self.types().layout(owner)?.members.get(index)
    }

    pub(super) fn is_wide_bit_field(&self, ty: TypeId, width: u32) -> bool {
        self.types().integer(ty).is_some_and(|integer| (Integer::INT.width() + 1..integer.width()).contains(&width))
    }

    /// Makes an operator that gcc computes in a wide bit-field's type check its operands and its result.
    pub(super) fn confine_to_wide_bit_fields(&self, node: &Node, expression: &mut Expression) {
        let is_operator = !self.wide_bit_fields.is_empty() && node.kind.ends_with("Operator");
        let operands = match node.kind {
            _ if !is_operator => return,
            "ConditionalOperator" => &node.inner[1..],
            _ if node.opcode.starts_with("<<") || node.opcode.starts_with(">>") => &node.inner[..1],
            _ => &node.inner[..],
        };
        let Some(values) = self.common_values(operands) else { return };
        match &mut expression.operation {
            Operation::Binary(operator, operands) => {
                confine(&mut operands[0], values.clone());
                confine_right_operand(*operator, &mut operands[1], &values);
            }
            Operation::Update(update) => {
                confine_right_operand(update.operator, &mut update.operand, &values);
                update.narrow = Some(values);
                return;
            }
            Operation::Negate(_) | Operation::Complement(_) | Operation::Conditional(_) | Operation::OrElse(_) => {}
            _ => return,
        }
        confine(expression, values);
    }

    fn common_values(&self, operands: &[Node]) -> Option<Values> {
        let all = operands.iter().filter_map(|operand| self.values_of(operand));
        all.reduce(|one, other| *one.start().max(other.start())..=*one.end().min(other.end()))
    }

    /// What the expression's type holds, if gcc may give it that of a wide bit-field.
    fn values_of(&self, node: &Node) -> Option<Values> {
        let node = node.unwrapped();
        match (node.kind, node.opcode) {
            ("MemberExpr", _) => {
                let member = self.named_member(node)?;
                let width = member.bit_field?.width;
                let integer = self.types().integer(member.ty).filter(|_| self.is_wide_bit_field(member.ty, width))?;
                Some(if integer.is_signed { -1 << (width - 1)..=(1 << (width - 1)) - 1 } else { 0..=(1 << width) - 1 })
            }
            (_, "<" | "<=" | ">" | ">=" | "==" | "!=" | "&&" | "||" | "!") | ("UnaryOperator", "*" | "&") => None,
            (_, "=" | "<<" | ">>") | ("CompoundAssignOperator", _) => self.values_of(node.inner.first()?),
            (_, ",") | ("StmtExpr" | "CompoundStmt", _) => self.values_of(node.inner.last()?),
            ("ConditionalOperator", _) => self.common_values(&node.inner[1..]),
            ("UnaryOperator" | "BinaryOperator" | "BinaryConditionalOperator" | "ImplicitCastExpr", _) => {
                self.common_values(&node.inner)
            }
            _ => None,
        }
    }
}
