//! Makes the objects of variables, gives them their first values, and ends their lives.

use super::memory::Object;
use super::order::Sequencing;
use super::places::Lvalue;
use super::value::{Byte, Pointer, Unknown, Value};
use super::{Machine, Step, unless};
use crate::semantics::program::{Content, Expression, Initializer, Variable};
use crate::semantics::rules::Rule;
use crate::semantics::types::{Length, Type, TypeId};

impl Machine<'_> {
    pub(super) fn create(&mut self, variable: &Variable, size: u64) -> Step<Pointer> {
        let Variable { ty, qualifiers, alignment, origin } = *variable;
        let alignment = alignment.or(self.types.alignment(ty)).unwrap_or(1);
        let object = Object { declared_as: Some(ty), qualifiers, origin, ..Object::untyped(alignment) };
        let pointer = self.memory.add(object, size, false)?;
        self.spend_on_bytes(size)?;
        if let Some(id) = pointer.object().filter(|_| qualifiers.is_restrict) {
            self.promises.begin(id);
        }
        Ok(pointer)
    }

    /// An array of variable length starts to live only at its declaration.
    pub(super) fn start_locals(&mut self, locals: &[usize]) -> Step<()> {
        for &local in locals {
            let variable = &self.frame()?.function.locals[local];
            let object = self.types.size(variable.ty).map(|size| self.create(variable, size)).transpose()?;
            self.frame()?.locals[local] = object;
        }
        Ok(())
    }

    pub(super) fn end_locals(&mut self, locals: impl IntoIterator<Item = usize>) {
        let Some(frame) = self.frames.last_mut() else { return };
        for id in locals.into_iter().filter_map(|local| frame.locals[local].take()?.object()) {
            self.promises.end(id);
            self.memory.remove(id);
        }
    }

    pub(super) fn local(&mut self, local: usize) -> Step<Pointer> {
        let frame = self.frame()?;
        let (object, ty) = (frame.locals[local], frame.function.locals[local].ty);
        object.ok_or_else(|| self.obstacle(ty))
    }

    pub(super) fn declare(
        &mut self,
        local: usize,
        initializer: Option<&Initializer>,
        length: Option<&Expression>,
    ) -> Step<()> {
        let variable = &self.frame()?.function.locals[local];
        if let (Some(length), &Type::Array(element, Length::Variable)) = (length, &self.types[variable.ty]) {
            let length = self.evaluate(length)?;
            let length = self.integer(&length)?;
            unless(length <= 0, Rule::ArrayLength)?;
            self.end_locals([local]);
            let object =
                self.create(variable, self.size_of(element)?.saturating_mul(length.try_into().unwrap_or(u64::MAX)))?;
            self.frame()?.locals[local] = Some(object);
        }
        // Each time that the run comes to a declaration, the old value is gone.
        if let Some(object) = self.frame()?.locals[local] {
            self.spend_on_bytes(object.end as u64)?;
            self.memory.bytes_mut(object, object.end as u64).fill(Byte::UNSET);
        }
        match (initializer, self.local(local)) {
            (Some(initializer), Ok(object)) => self.initialize(object, variable.ty, initializer),
            (Some(_), Err(obstacle)) => Err(obstacle),
            (None, _) => Ok(()),
        }
    }

    pub(super) fn initialize(&mut self, object: Pointer, ty: TypeId, Initializer(parts): &Initializer) -> Step<()> {
        let values = self.in_any_order(parts, Sequencing::Indeterminate, |machine, part| match &part.content {
            Content::Value(expression, _) => machine.evaluate(expression),
            _ => Ok(Value::Nothing),
        })?;
        let size = self.size_of(ty)?.max(object.end as u64);
        self.spend_on_bytes(size)?;
        let unspecified = |rule| Byte::unknown(Unknown::Because(rule));
        self.memory.bytes_mut(object, size).fill(unspecified(Rule::Padding));
        for (part, value) in parts.iter().zip(values) {
            let at = object.moved(part.offset.into());
            match &part.content {
                Content::Value(expression, bit_field) => {
                    self.put(&Lvalue { bit_field: *bit_field, ..Lvalue::of(at, expression.ty) }, value)?;
                }
                Content::Bytes(given) => {
                    let bytes = self.memory.bytes_mut(at, given.len() as u64);
                    bytes.iter_mut().zip(given).for_each(|(byte, bits)| *byte = Byte::known(*bits));
                }
                Content::Zeros(count) => self.memory.bytes_mut(at, *count).fill(Byte::known(0)),
                Content::RestOfUnion(count) => self.memory.bytes_mut(at, *count).fill(unspecified(Rule::RestOfUnion)),
            }
        }
        Ok(())
    }
}
