//! Reads and writes of objects, with every check that C asks of them.

use std::ops::Range;

use super::order::Effect;
use super::places::Lvalue;
use super::value::{Byte, ObjectId, Pointer, Value};
use super::{Halt, Machine, Step, unless};
use crate::semantics::answer::Choice;
use crate::semantics::program::Origin;
use crate::semantics::rules::Rule;
use crate::semantics::types::TypeId;

/// The part of an object that an lvalue covers.
pub struct Extent {
    pub object: ObjectId,
    pub bits: Range<u64>,
    pub size: u64,
}

fn bits_at(pointer: Pointer, size: u64) -> Range<u64> {
    8 * pointer.offset as u64..8 * (pointer.offset as u64 + size)
}

impl Machine<'_> {
    pub(super) fn extent(&self, lvalue: &Lvalue) -> Step<Extent> {
        let size = match lvalue.bit_field {
            Some(field) => u64::from(field.first_bit + field.width).div_ceil(8),
            None => self.size_of(lvalue.ty)?,
        };
        let (object, _) = self.memory.accessible(lvalue.pointer, size)?;
        let mut bits = bits_at(lvalue.pointer, size);
        if let Some(field) = lvalue.bit_field {
            bits.start += u64::from(field.first_bit);
            bits.end = bits.start + u64::from(field.width);
        }
        Ok(Extent { object, bits, size })
    }

    /// `since` marks the start of the expression that has found the lvalue.
    pub(super) fn load(&mut self, lvalue: &Lvalue, since: usize) -> Step<Value> {
        let extent = self.extent(lvalue)?;
        self.footprint.check_own_access(since, extent.object, &extent.bits)?;
        self.check_declared_type(lvalue, &extent)?;
        self.check_stored_type(lvalue, extent.size)?;
        self.note_access(lvalue.pointer, extent.bits, Effect::Read)?;
        if self.arguments.contains(&extent.object) {
            self.relies_on(Choice::NoArguments);
        }
        let mut value = self.get(lvalue, extent.size)?;
        if let Value::Pointer(pointer) = &mut value {
            if self.memory.is_dangling(*pointer) {
                self.dangling_read.get_or_insert(self.line);
            }
            if lvalue.qualifiers.is_restrict {
                let basis =
                    self.promises.basis_after(extent.object, pointer.basis).filter(|_| !lvalue.way.is_to_a_part);
                pointer.basis = basis.ok_or_else(|| Halt::Unsupported("a `restrict` member or element".into()))?;
            }
        }
        Ok(value)
    }

    /// Returns the value that the object then has.
    pub(super) fn store(&mut self, lvalue: &Lvalue, value: Value, since: usize) -> Step<Value> {
        let extent = self.extent(lvalue)?;
        self.footprint.check_own_access(since, extent.object, &extent.bits)?;
        self.check_declared_type(lvalue, &extent)?;
        self.check_writable(lvalue.pointer, if lvalue.way.is_indirect { extent.size } else { 0 })?;
        let (value, has_changed) = self.put(lvalue, value)?;
        self.note_access(lvalue.pointer, extent.bits, if has_changed { Effect::Write } else { Effect::IdleWrite })?;
        let Some(object) = self.memory.get_mut(extent.object) else { return Ok(value) };
        for (bits, rule) in &lvalue.way.spoilt {
            self.steps += (bits.end - bits.start) as u64 / 64;
            Byte::forget(&mut object.bytes, bits.clone(), *rule);
        }
        Ok(value)
    }

    /// Reads bytes as the library does, whatever their type.
    pub(super) fn read_bytes(&mut self, pointer: Pointer, size: u64) -> Step<Vec<Byte>> {
        self.memory.accessible(pointer, size)?;
        self.note_access(pointer, bits_at(pointer, size), Effect::Read)?;
        Ok(self.memory.bytes(pointer, size).to_vec())
    }

    pub(super) fn write_bytes(&mut self, pointer: Pointer, bytes: &[Byte]) -> Step<()> {
        let size = bytes.len() as u64;
        // Only an object without a declared type takes on that of what is copied into it.
        let keeps_its_type = self.memory.accessible(pointer, size)?.1.declared_as.is_some();
        self.check_writable(pointer, size)?;
        self.note_access(pointer, bits_at(pointer, size), Effect::Write)?;
        for (old, new) in self.memory.bytes_mut(pointer, size).iter_mut().zip(bytes) {
            *old = if keeps_its_type { new.untyped() } else { *new };
        }
        Ok(())
    }

    pub(super) fn note_access(&mut self, pointer: Pointer, bits: Range<u64>, effect: Effect) -> Step<()> {
        let Some(object) = pointer.object() else { return Ok(()) };
        let bytes = bits.start / 8..bits.end.div_ceil(8);
        self.spend_on_bytes((bytes.end - bytes.start) * (1 + 8 * self.promises.count()))?;
        self.footprint.add(object, bits, effect);
        unless(self.promises.is_broken_by(object, bytes, pointer.basis, effect != Effect::Read), Rule::Restrict)
    }

    /// Members that are `const` are looked for in the next `size` bytes.
    fn check_writable(&mut self, pointer: Pointer, size: u64) -> Step<()> {
        let (_, object) = self.memory.accessible(pointer, 0)?;
        unless(object.origin == Origin::StringLiteral, Rule::WriteToLiteral)?;
        let mut offsets = (pointer.offset as u64..).take(size as usize);
        let has_constant_member = object.declared_as.is_some_and(|ty| {
            self.types.has_constant_member(ty) && offsets.any(|offset| self.types.is_constant_at(ty, offset))
        });
        unless(object.qualifiers.is_const || has_constant_member, Rule::WriteToConstant)
    }

    fn check_declared_type(&mut self, lvalue: &Lvalue, extent: &Extent) -> Step<()> {
        let Some(object) = self.memory.get(extent.object) else { return Ok(()) };
        let (is_volatile, origin, declared) = (object.qualifiers.is_volatile, object.origin, object.declared_as);
        // Inputs are built into a replay as volatile literals, and an analyzer sees none of that.
        if lvalue.qualifiers.is_volatile && origin != Origin::CompoundLiteral {
            self.relies_on(Choice::VolatileIsQuiet);
        }
        let Some(declared) = declared.filter(|_| lvalue.way.is_indirect) else { return Ok(()) };
        unless(is_volatile && !lvalue.qualifiers.is_volatile, Rule::VolatileAsPlain)?;
        let (ty, offset) = lvalue.way.record.unwrap_or((lvalue.ty, lvalue.pointer.offset));
        if u64::try_from(offset).is_ok_and(|offset| self.types.has_at(declared, offset, ty)) {
            return Ok(());
        }
        self.relies_on(Choice::Representation);
        unless(!self.types.is_character(ty), Rule::EffectiveType)
    }

    /// What has no declared type, or is part of a union, has the type that it was last stored as.
    fn check_stored_type(&mut self, lvalue: &Lvalue, size: u64) -> Step<()> {
        let (types, is_record) = (self.types, self.types.layout(lvalue.ty).is_some());
        let record = lvalue.way.record.map(|(record, _)| record).or(is_record.then_some(lvalue.ty));
        let is_in_another_record = |within: TypeId| {
            record.is_some_and(|own| within != TypeId::VOID && !types.embeds(within, own) && !types.embeds(own, within))
        };
        let is_another_scalar = |ty: TypeId| !is_record && ty != TypeId::VOID && !types.may_alias(ty, lvalue.ty);
        let bytes = self.memory.bytes(lvalue.pointer, size);
        let is_punned = bytes.iter().any(|byte| is_another_scalar(byte.stored_as));
        let is_misplaced = bytes.iter().any(|byte| is_in_another_record(byte.stored_within));
        let is_made_of_bytes = !is_record && bytes.iter().any(|byte| byte.stored_as == TypeId::VOID && byte.bits != 0);
        if is_punned || is_made_of_bytes && lvalue.bit_field.is_none() && !types.is_character(lvalue.ty) {
            self.relies_on(Choice::Representation);
        }
        let is_allowed = lvalue.way.is_through_a_union || record.is_none() && types.is_character(lvalue.ty);
        unless((is_punned || is_misplaced) && !is_allowed, Rule::EffectiveType)
    }
}
