//! Reads and writes of objects, with every check that C asks of them.

use std::ops::Range;

use super::order::Effect;
use super::places::Lvalue;
use super::value::{Byte, ObjectId, Pointer, Value};
use super::{Halt, Machine, Step, unless};
use crate::semantics::answer::Choice;
use crate::semantics::program::Origin;
use crate::semantics::rules::Rule;
use crate::semantics::types::{Qualifiers, TypeId};

/// Bits that no block has. In a footprint, they stand for its being alive.
pub const LIFE: Range<u64> = u64::MAX - 1..u64::MAX;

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
        if self.arguments.contains(&extent.object) {
            self.relies_on(Choice::NoArguments);
        }
        let mut value = self.get(lvalue, extent.size)?;
        if let Value::Pointer(pointer) = &mut value {
            if self.memory.is_dangling(*pointer) {
                self.dangling_read.get_or_insert(self.line);
            }
            // To read a pointer needs its block to live, so this conflicts with a `free` and with nothing else.
            if let Some(block) = pointer.object().filter(|id| id.is_allocated) {
                self.footprint.add(block, LIFE, Effect::Read);
            }
            if lvalue.qualifiers.is_restrict {
                let basis =
                    self.promises.basis_after(extent.object, pointer.basis).filter(|_| !lvalue.way.is_to_a_part);
                pointer.basis = basis.ok_or_else(|| Halt::Unsupported("a `restrict` member or element".into()))?;
            }
        }
        self.note_access(lvalue.pointer, extent.bits, Effect::Read).map(|()| value)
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
        // A pointer to a member no longer says which records lie around it, but the object's type does.
        let (part, offset) = lvalue.way.record.unwrap_or((lvalue.ty, lvalue.pointer.offset));
        let declared = object.declared_as.filter(|_| lvalue.way.is_indirect && !lvalue.pointer.is_bytewise);
        let path = declared.map_or_else(Vec::new, |declared| self.types.path_to(declared, offset as u64, part));
        let around = path
            .into_iter()
            .filter_map(|(record, offset, member)| Some(self.types.layout(record)?.spoilt_by(member, offset as i64)));
        for (bits, rule) in lvalue.way.spoilt.iter().cloned().chain(around.flatten()) {
            self.steps += (bits.end - bits.start) as u64 / 64;
            Byte::forget(&mut object.bytes, bits, rule);
        }
        Ok(value)
    }

    /// Reads bytes as the library does, whatever their type.
    pub(super) fn read_bytes(&mut self, pointer: Pointer, size: u64) -> Step<Vec<Byte>> {
        self.memory.accessible(pointer, size)?;
        unless(self.is_qualified(pointer, size, |it| it.is_volatile)?, Rule::VolatileAsPlain)?;
        self.note_access(pointer, bits_at(pointer, size), Effect::Read)?;
        Ok(self.memory.bytes(pointer, size).to_vec())
    }

    /// Gives bytes that start `offset` into a `ty` the types that they have there.
    pub(super) fn assign_types(&mut self, bytes: &mut [Byte], ty: TypeId, offset: u64) -> Step<()> {
        self.spend_on_members((8 + self.types.weight(ty)) * bytes.len() as u64)?;
        for (byte, offset) in bytes.iter_mut().zip(offset..) {
            byte.stored_as = self.types.scalar_at(ty, offset).unwrap_or(byte.stored_as);
        }
        Ok(())
    }

    pub(super) fn write_bytes(&mut self, pointer: Pointer, bytes: &[Byte]) -> Step<()> {
        let size = bytes.len() as u64;
        // Only an object without a declared type takes on that of what is copied into it.
        let keeps_its_type = self.memory.accessible(pointer, size)?.1.declared_as.is_some();
        self.check_writable(pointer, size)?;
        unless(self.is_qualified(pointer, size, |it| it.is_volatile)?, Rule::VolatileAsPlain)?;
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
        if self.promises.would_outgrow(bytes.end - bytes.start) {
            return Err(Halt::Exceeds("it accesses too many bytes while a `restrict` pointer lives".into()));
        }
        self.footprint.add(object, bits, effect);
        unless(self.promises.is_broken_by(object, bytes, pointer.basis, effect != Effect::Read), Rule::Restrict)
    }

    /// Whether the object is so qualified, or a member of it within the next `size` bytes.
    fn is_qualified(&mut self, pointer: Pointer, size: u64, is_so: fn(Qualifiers) -> bool) -> Step<bool> {
        let (_, object) = self.memory.accessible(pointer, 0)?;
        let is_so_as_a_whole = is_so(object.qualifiers);
        let Some(ty) = object.declared_as.filter(|ty| is_so(self.types.qualifiers_within(*ty))) else {
            return Ok(is_so_as_a_whole);
        };
        self.spend_on_members((8 + self.types.weight(ty)) * size)?;
        let mut offsets = (pointer.offset as u64..).take(size as usize);
        Ok(is_so_as_a_whole || offsets.any(|offset| self.types.is_qualified_at(ty, offset, is_so)))
    }

    fn check_writable(&mut self, pointer: Pointer, size: u64) -> Step<()> {
        unless(self.memory.accessible(pointer, 0)?.1.origin == Origin::StringLiteral, Rule::WriteToLiteral)?;
        unless(self.is_qualified(pointer, size, |it| it.is_const)?, Rule::WriteToConstant)
    }

    fn check_declared_type(&mut self, lvalue: &Lvalue, extent: &Extent) -> Step<()> {
        let Some(object) = self.memory.get(extent.object) else { return Ok(()) };
        let (origin, declared) = (object.origin, object.declared_as);
        let is_volatile = lvalue.qualifiers.with(self.types.qualifiers_within(lvalue.ty)).is_volatile;
        // Inputs are built into a replay as volatile literals, and an analyzer sees none of that.
        if is_volatile && origin != Origin::CompoundLiteral {
            self.relies_on(Choice::VolatileIsQuiet);
        }
        let (ty, offset) = lvalue.way.record.unwrap_or((lvalue.ty, lvalue.pointer.offset));
        self.spend_on_members(self.types.weight(declared.unwrap_or(ty)))?;
        let Some(declared) = declared.filter(|_| lvalue.way.is_indirect) else { return Ok(()) };
        unless(
            !is_volatile && self.is_qualified(lvalue.pointer, extent.size, |it| it.is_volatile)?,
            Rule::VolatileAsPlain,
        )?;
        if u64::try_from(offset).is_ok_and(|offset| self.types.extent_at(declared, offset, ty).is_some()) {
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
        let is_another_scalar = |ty: TypeId| {
            !is_record && ty != TypeId::VOID && !types.may_alias(types.real_type(ty), types.real_type(lvalue.ty))
        };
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
