//! Flattens an initializer into the parts that it gives a value.

use super::tree::Node;
use super::{Entity, Lowering, Obstacle, literals, unknown};
use crate::semantics::layout::{BitField, Layout};
use crate::semantics::program::{Content, Expression, Initializer, Operation, Part};
use crate::semantics::types::{Length, Type, TypeId};

/// The object, or the part of one, that a node of an initializer is for.
#[derive(Clone, Copy)]
struct Target {
    ty: TypeId,
    offset: u64,
    bit_field: Option<BitField>,
}

impl<'a> Lowering<'a> {
    pub(super) fn initializer(&mut self, node: &'a Node<'a>, ty: TypeId) -> Initializer {
        let mut parts = Vec::new();
        if let Err(obstacle) = self.add_parts(node, Target { ty, offset: 0, bit_field: None }, &mut parts) {
            let value = Expression { operation: Operation::Unsupported(obstacle), ty, line: node.line };
            parts = vec![Part { offset: 0, content: Content::Value(value, None) }];
        }
        Initializer(parts)
    }

    fn add_parts(&mut self, node: &'a Node<'a>, target: Target, parts: &mut Vec<Part>) -> Result<(), Obstacle> {
        let (Target { ty, offset, bit_field }, inner) = (target, node.unwrapped());
        let keeps_the_rest = inner.array_filler.first().is_some_and(|filler| filler.kind == "NoInitExpr");
        let is_flexible = matches!(self.types()[ty], Type::Array(_, Length::Unknown));
        let is_empty = inner.kind == "ImplicitValueInitExpr"
            || inner.kind == "InitListExpr"
                && inner.inner.is_empty()
                && inner.array_filler.len() <= 1
                && !keeps_the_rest;
        let size = match self.types().size(ty) {
            None if is_flexible && is_empty => return Ok(()),
            // GNU C makes a static object as long as the initializer of its flexible array needs.
            None if is_flexible => {
                let own = self.type_of(inner).ty;
                self.types().size(own).ok_or("this initializer for a flexible array")?;
                return self.add_parts(node, Target { ty: own, ..target }, parts);
            }
            size => size.ok_or_else(|| self.types().obstacle(ty))?,
        };
        let content = match (inner.kind, &self.names.types[ty]) {
            ("NoInitExpr", _) => return Ok(()),
            // Of any other value, gcc keeps nothing once a part is overridden, and Clang keeps the rest.
            ("DesignatedInitUpdateExpr", _)
                if inner
                    .inner
                    .first()
                    .is_some_and(|base| matches!(base.kind, "ImplicitValueInitExpr" | "StringLiteral")) =>
            {
                return inner.inner.iter().try_for_each(|layer| self.add_parts(layer, target, parts));
            }
            _ if is_empty && bit_field.is_some() => {
                Content::Value(Expression { operation: Operation::Integer(0), ty, line: node.line }, bit_field)
            }
            _ if is_empty => Content::Zeros(size),
            ("StringLiteral", &Type::Array(element, _)) => {
                let unit = self.types().size(element).unwrap_or(1);
                let spelling = inner.value.as_str().unwrap_or_default();
                let mut bytes = literals::bytes_of(spelling, unit as usize).ok_or_else(|| unknown(inner))?;
                bytes.truncate(size as usize);
                let given = bytes.len() as u64;
                parts.push(Part { offset: offset + given, content: Content::Zeros(size - given) });
                Content::Bytes(bytes)
            }
            ("InitListExpr", &Type::Array(element, _)) => return self.add_elements(inner, element, target, parts),
            ("InitListExpr", Type::Complex(_)) if inner.inner.len() > 1 => {
                return Err("a complex number from a list of two, on which gcc and clang differ".into());
            }
            ("InitListExpr", _) => return self.add_members(inner, target, parts),
            _ if !self.initializing.insert(node.id) && may_differ_each_time(node) => {
                return Err("a range whose initializer gcc evaluates once, and clang for each element".into());
            }
            _ => Content::Value(self.expression(node), bit_field),
        };
        parts.push(Part { offset, content });
        Ok(())
    }

    fn add_elements(
        &mut self,
        list: &'a Node<'a>,
        element: TypeId,
        array: Target,
        parts: &mut Vec<Part>,
    ) -> Result<(), Obstacle> {
        let given: Vec<&Node> = list.array_filler.iter().skip(1).chain(&list.inner).collect();
        if let [string] = given[..]
            && string.unwrapped().kind == "StringLiteral"
            && self.types().integer(element).is_some()
        {
            return self.add_parts(string, array, parts);
        }
        let [stride, size] = [element, array.ty].map(|ty| self.types().size(ty).unwrap_or_default());
        let mut offset = array.offset;
        for node in given {
            self.add_parts(node, Target { ty: element, offset, bit_field: None }, parts)?;
            offset += stride;
        }
        let rest = (array.offset + size).checked_sub(offset).ok_or("an initializer that is longer than its array")?;
        if list.array_filler.first().is_none_or(|filler| filler.kind != "NoInitExpr") {
            parts.push(Part { offset, content: Content::Zeros(rest) });
        }
        Ok(())
    }

    fn add_members(&mut self, list: &'a Node<'a>, record: Target, parts: &mut Vec<Part>) -> Result<(), Obstacle> {
        let Some(Layout { is_union, size, members, .. }) = self.types().layout(record.ty).cloned() else {
            return self.add_parts(list.inner.first().ok_or_else(|| unknown(list))?, record, parts);
        };
        let given: Vec<_> = match list.field.as_ref().and_then(|field| self.entities.get(field.id)) {
            Some(&Entity::Member(_, index)) => members.get(index).into_iter().collect(),
            _ if is_union => return Err(unknown(list)),
            _ => members.iter().filter(|member| !member.is_padding).collect(),
        };
        if let (true, [member]) = (is_union, &given[..]) {
            let content = Content::RestOfUnion(size - member.size);
            parts.push(Part { offset: record.offset + member.size, content });
        }
        for (member, node) in given.into_iter().zip(&list.inner) {
            let target = Target { ty: member.ty, offset: record.offset + member.offset, bit_field: member.bit_field };
            self.add_parts(node, target, parts)?;
        }
        Ok(())
    }
}

/// Whether it may have an effect, or give the address of a new object.
fn may_differ_each_time(node: &Node) -> bool {
    let takes_an_address = node.opcode == "&" || node.cast_kind == "ArrayToPointerDecay";
    matches!(node.kind, "CallExpr" | "StmtExpr" | "VAArgExpr" | "CompoundAssignOperator")
        || matches!(node.opcode, "=" | "++" | "--")
        || takes_an_address && has_a_literal(node)
        || node.array_filler.iter().chain(&node.inner).any(may_differ_each_time)
}

fn has_a_literal(node: &Node) -> bool {
    node.kind == "CompoundLiteralExpr" || node.inner.iter().any(has_a_literal)
}
