//! Expressions that designate an object.

use super::tree::Node;
use super::{Entity, Lowering, Obstacle, children, unknown};
use crate::semantics::program::{Expression, Location, Operation, Operator, Origin, Place, Variable};
use crate::semantics::types::Qualified;

impl<'a> Lowering<'a> {
    pub(super) fn place(&mut self, node: &'a Node<'a>) -> Place {
        let (ty, node) = (self.type_of(node), node.unwrapped());
        Place { location: self.location(node, ty).unwrap_or_else(Location::Unsupported), ty, line: node.line }
    }

    fn location(&mut self, node: &'a Node<'a>, ty: Qualified) -> Result<Location, Obstacle> {
        let variable = |origin| Variable { ty: ty.ty, qualifiers: ty.qualifiers, alignment: None, origin };
        Ok(match node.kind {
            "DeclRefExpr" => self.named(node)?,
            "UnaryOperator" if node.opcode == "*" => Location::Pointee(self.expression(&children::<1>(node)?[0])),
            "UnaryOperator" if matches!(node.opcode, "__real" | "__imag") => {
                let whole = self.place(&children::<1>(node)?[0]);
                if !self.types().is_complex(whole.ty.ty) {
                    return Err(unknown(node));
                }
                Location::Part(whole.into(), (node.opcode == "__imag").into())
            }
            "ArraySubscriptExpr" => {
                let mut operands: Box<[Expression; 2]> = self.operands(node)?;
                // `1[a]` is `a[1]`.
                if self.types().integer(operands[0].ty).is_some() {
                    operands.reverse();
                }
                let ty = operands[0].ty;
                Location::Pointee(Expression {
                    operation: Operation::Binary(Operator::Add, operands),
                    ty,
                    line: node.line,
                })
            }
            "MemberExpr" => self.member(node)?,
            "StringLiteral" => {
                let initializer = self.initializer(node, ty.ty);
                Location::Static(self.add_literal(variable(Origin::StringLiteral), initializer))
            }
            "CompoundLiteralExpr" => {
                let initializer = self.initializer(&children::<1>(node)?[0], ty.ty);
                if self.function.blocks.is_empty() {
                    Location::Static(self.add_literal(variable(Origin::CompoundLiteral), initializer))
                } else {
                    Location::Literal(self.add_local(variable(Origin::CompoundLiteral)), initializer)
                }
            }
            _ => Location::Temporary(self.expression(node)),
        })
    }

    fn named(&mut self, node: &'a Node<'a>) -> Result<Location, Obstacle> {
        let declaration = node.referenced_decl.as_ref().ok_or_else(|| unknown(node))?;
        match self.entities.get(declaration.id) {
            Some(Entity::Local(local)) => Ok(Location::Local(*local)),
            Some(Entity::Static(number)) => {
                if self.static_numbers.get(&*declaration.name) == Some(number) {
                    self.used_names.insert(&declaration.name);
                }
                Ok(Location::Static(*number))
            }
            _ => Err(format!("the declaration of `{}`", declaration.name)),
        }
    }

    fn member(&mut self, node: &'a Node<'a>) -> Result<Location, Obstacle> {
        let [base] = children(node)?;
        let record = if node.is_arrow {
            let pointer = self.expression(base);
            let ty = self.types().pointee(pointer.ty).ok_or_else(|| self.types().obstacle(pointer.ty))?;
            Place { location: Location::Pointee(pointer), ty: ty.unqualified(), line: node.line }
        } else {
            self.place(base)
        };
        match self.entities.get(node.referenced_member_decl) {
            Some(&Entity::Member(owner, index)) if owner == record.ty.ty && self.types().layout(owner).is_some() => {
                Ok(Location::Member(record.into(), index))
            }
            _ => Err(self.types().obstacle(record.ty.ty)),
        }
    }
}
