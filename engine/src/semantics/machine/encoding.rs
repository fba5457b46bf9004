//! Turns values into bytes and back. Whether the access is allowed has been checked before.

use super::places::Lvalue;
use super::value::{Byte, Hidden, Pointer, Symbol, Unknown, Value};
use super::{Halt, Machine, Step, unless};
use crate::semantics::answer::Choice;
use crate::semantics::hazards::Hazard;
use crate::semantics::layout::BitField;
use crate::semantics::rules::Rule;
use crate::semantics::types::{Integer, Rank, Type, TypeId};

fn known_bytes(bits: u128, size: u64) -> Vec<Byte> {
    bits.to_le_bytes().into_iter().take(size as usize).map(Byte::known).collect()
}

/// For each byte that holds a part of the bit-field, the mask of that part.
fn masks(field: BitField) -> [u8; 16] {
    (((1_u128 << field.width) - 1) << field.first_bit).to_le_bytes()
}

impl Machine<'_> {
    pub(super) fn get(&mut self, lvalue: &Lvalue, size: u64) -> Step<Value> {
        if let Some(field) = lvalue.bit_field {
            return self.get_bit_field(lvalue, field, size);
        }
        if self.types.is_complex(lvalue.ty) {
            let real = self.get(&self.part(lvalue, 0)?, size / 2)?;
            let imaginary = self.get(&self.part(lvalue, 1)?, size / 2)?;
            return Ok(Value::Complex([self.float(&real)?, self.float(&imaginary)?]));
        }
        let (bytes, ty) = (self.memory.bytes(lvalue.pointer, size), &self.types[lvalue.ty]);
        // Memory that was never set may be copied, as a record or as characters, unless it could be in a register.
        let is_unset = |byte: &Byte| byte.known == 0 && byte.unknown == Unknown::Because(Rule::UnsetValue);
        if !lvalue.way.is_indirect && !lvalue.way.is_to_a_part && size > 0 && bytes.iter().all(is_unset) {
            unless(!self.memory.accessible(lvalue.pointer, size)?.1.is_address_taken, Rule::UnsetValue)?;
        }
        if let Type::Record(_) = ty {
            // The copy counts for no limit on memory, so its cost in steps must bound it.
            self.steps += 2 * size;
            // A union has given the bytes the types of this member, whatever they were stored as.
            let as_read = |byte: &Byte| if lvalue.way.is_through_a_union { byte.untyped() } else { *byte };
            return Ok(Value::Record(bytes.iter().map(as_read).collect()));
        }
        let Some(unknown) = bytes.iter().find(|byte| byte.value().is_none()) else {
            let bits = bytes.iter().rfold(0, |bits, byte| bits << 8 | u128::from(byte.bits));
            return self.scalar_with_bits(bits, lvalue.ty);
        };
        Ok(match (ty, self.memory.symbol_in(bytes)) {
            (Type::Integer(Integer { rank: Rank::Char, .. }), _) => Value::Hidden(Hidden::Byte(*unknown)),
            (Type::Pointer(_), Some(Symbol::Pointer(pointer))) => Value::Pointer(pointer),
            (Type::Integer(_), Some(Symbol::Pointer(pointer))) if size == self.pointer_size() => {
                Value::Hidden(Hidden::Address(pointer))
            }
            (Type::Integer(integer), Some(Symbol::Sign { sign, size: own })) if integer.is_signed && own == size => {
                Value::Hidden(Hidden::Sign(sign))
            }
            (Type::Float | Type::Double, Some(Symbol::Nan { size: own })) if own == size => self.float_read(f64::NAN),
            (Type::LongDouble, Some(Symbol::LongDouble { bits })) => self.float_read(f64::from_bits(bits)),
            _ => return Err(self.memory.rule_against(*unknown).into()),
        })
    }

    fn float_read(&mut self, number: f64) -> Value {
        self.note_if(!number.is_finite(), Hazard::NonFinite);
        Value::Float(number)
    }

    fn float_with_bits(&mut self, number: f64, bits: u128, mantissa_digits: u32) -> Value {
        let quiet_bit = 1 << (mantissa_digits - 2);
        self.has_read_a_signalling_nan |= number.is_nan() && bits & quiet_bit == 0;
        self.float_read(number)
    }

    fn scalar_with_bits(&mut self, bits: u128, ty: TypeId) -> Step<Value> {
        Ok(match self.types[ty] {
            Type::Integer(integer) => {
                unless(integer.rank == Rank::Bool && bits > 1, Rule::InvalidBool)?;
                if integer.is_plain_char && bits > 127 {
                    self.relies_on(Choice::SignOfChar);
                }
                Value::wrapped(bits as i128, integer)
            }
            Type::Float => self.float_with_bits(f32::from_bits(bits as u32).into(), bits, f32::MANTISSA_DIGITS),
            Type::Double => self.float_with_bits(f64::from_bits(bits as u64), bits, f64::MANTISSA_DIGITS),
            Type::LongDouble if bits == 0 => Value::Float(0.0),
            Type::LongDouble => return Err(Halt::Unsupported("a long double that is made of bytes".into())),
            Type::Pointer(_) => Value::Pointer(self.pointer_from_number(bits as i128)),
            _ => return Err(self.obstacle(ty)),
        })
    }

    fn get_bit_field(&mut self, lvalue: &Lvalue, field: BitField, size: u64) -> Step<Value> {
        let integer = self.integer_type(lvalue.ty)?;
        let bytes = self.memory.bytes(lvalue.pointer, size);
        if let Some((byte, _)) = bytes.iter().zip(masks(field)).find(|(byte, mask)| byte.known & mask != *mask) {
            return Err(self.memory.rule_against(*byte).into());
        }
        let bits = bytes.iter().rfold(0, |bits, byte| bits << 8 | i128::from(byte.bits));
        let number = integer.wrapped_to(field.width, bits >> field.first_bit);
        if number < 0 {
            self.relies_on(Choice::SignOfBitField);
        }
        Ok(Value::Integer(number))
    }

    /// Returns the value that the object then has, and whether that is another than before.
    pub(super) fn put(&mut self, lvalue: &Lvalue, value: Value) -> Step<(Value, bool)> {
        if let Some(field) = lvalue.bit_field {
            return self.put_bit_field(lvalue, field, &value);
        }
        let (size, is_record) = (self.size_of(lvalue.ty)?, matches!(value, Value::Record(_)));
        let mut bytes = match &value {
            Value::Nothing => return Err(self.unusable(&value)),
            Value::Integer(number) => known_bytes(*number as u128, size),
            Value::Huge(number) => known_bytes(*number, size),
            Value::Complex([real, imaginary]) => {
                let (_, has_new_real) = self.put(&self.part(lvalue, 0)?, Value::Float(*real))?;
                let (_, has_new_imaginary) = self.put(&self.part(lvalue, 1)?, Value::Float(*imaginary))?;
                return Ok((value, has_new_real || has_new_imaginary));
            }
            Value::Float(number) if self.types[lvalue.ty] == Type::LongDouble => {
                self.memory.bytes_of(Symbol::LongDouble { bits: number.to_bits() }, size)?
            }
            Value::Float(number) if number.is_nan() => self.memory.bytes_of(Symbol::Nan { size }, size)?,
            Value::Float(number) if size == 4 => known_bytes((*number as f32).to_bits().into(), size),
            Value::Float(number) => known_bytes(number.to_bits().into(), size),
            Value::Pointer(pointer) | Value::Hidden(Hidden::Address(pointer)) => self.bytes_of_pointer(*pointer)?,
            Value::Hidden(Hidden::Byte(byte)) => vec![*byte; size as usize],
            Value::Hidden(Hidden::Sign(sign)) => self.memory.bytes_of(Symbol::Sign { sign: *sign, size }, size)?,
            Value::Record(bytes) => bytes.clone(),
        };
        let has_declared_type = self.memory.accessible(lvalue.pointer, size)?.1.declared_as.is_some();
        if is_record {
            self.spend_on_members(self.types.weight(lvalue.ty))?;
            self.forget_padding(&mut bytes, lvalue.ty);
        }
        if is_record && (!has_declared_type || lvalue.way.is_through_a_union) {
            self.assign_types(&mut bytes, lvalue.ty, 0)?;
        }
        let record = lvalue.way.record.map(|(record, _)| record).or(is_record.then_some(lvalue.ty));
        let scalar = if self.types.is_character(lvalue.ty) { TypeId::VOID } else { lvalue.ty };
        let mut has_changed = false;
        for (old, mut new) in self.memory.bytes_mut(lvalue.pointer, size).iter_mut().zip(bytes) {
            new.stored_as = if is_record { new.stored_as } else { scalar };
            new.stored_within = match record {
                Some(record) => record,
                None if old.stored_as == new.stored_as => old.stored_within,
                None => TypeId::VOID,
            };
            has_changed |= !old.has_same_content(&new);
            *old = new;
        }
        Ok((value, has_changed))
    }

    /// A copy of a struct need not include its padding.
    fn forget_padding(&self, bytes: &mut [Byte], ty: TypeId) {
        if let Type::Array(element, _) = self.types[ty]
            && let Some(size) = self.types.size(element).filter(|size| *size > 1)
        {
            bytes.chunks_mut(size as usize).for_each(|bytes| self.forget_padding(bytes, element));
        }
        // Which member of a union holds a value is not known here.
        let Some(layout) = self.types.layout(ty).filter(|layout| !layout.is_union) else { return };
        for gap in &layout.padding {
            Byte::forget(bytes, gap.start as i64..gap.end as i64, Rule::Padding);
        }
        for member in layout.members.iter().filter(|member| member.bit_field.is_none()) {
            self.forget_padding(&mut bytes[member.offset as usize..][..member.size as usize], member.ty);
        }
    }

    fn put_bit_field(&mut self, lvalue: &Lvalue, field: BitField, value: &Value) -> Step<(Value, bool)> {
        let (integer, given) = (self.integer_type(lvalue.ty)?, self.bits(value)?);
        let number = integer.wrapped_to(field.width, given);
        self.note_if(number != given, Hazard::LossyConversion);
        if integer.is_signed && number != given {
            self.relies_on(Choice::WrappingConversion);
        }
        let size = u64::from(field.first_bit + field.width).div_ceil(8);
        let parts = (number << field.first_bit).to_le_bytes().into_iter().zip(masks(field));
        let mut has_changed = false;
        for (byte, (bits, mask)) in self.memory.bytes_mut(lvalue.pointer, size).iter_mut().zip(parts) {
            let (bits, known) = (byte.bits & !mask | bits & mask, byte.known | mask);
            has_changed |= (bits, known) != (byte.bits, byte.known);
            *byte = Byte { bits, known, ..byte.untyped() };
        }
        Ok((Value::Integer(number), has_changed))
    }

    pub(super) fn bytes_of_pointer(&mut self, pointer: Pointer) -> Step<Vec<Byte>> {
        match pointer.number() {
            Some(number) => Ok(known_bytes(number.into(), self.pointer_size())),
            None => self.memory.bytes_of(Symbol::Pointer(pointer), self.pointer_size()),
        }
    }
}
