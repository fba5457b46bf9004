//! Arithmetic, comparisons and conversions of pointers.

use std::cmp::Ordering;

use super::memory::Object;
use super::value::{Byte, Hidden, Pointer, Target, Value};
use super::{Halt, Machine, Step, unless};
use crate::semantics::answer::Choice;
use crate::semantics::program::{Operator, Origin};
use crate::semantics::rules::Rule;
use crate::semantics::types::{Integer, TypeId};

impl Machine<'_> {
    /// `None` if it does not point into an object.
    fn object_behind(&self, pointer: Pointer) -> Step<Option<&Object>> {
        Ok(pointer.object().map(|id| self.memory.get(id).ok_or(Rule::DanglingPointer)).transpose()?)
    }

    fn bounds(&self, pointer: Pointer) -> Step<Option<(i64, i64)>> {
        let object = self.object_behind(pointer)?;
        Ok(object.map(|object| if pointer.is_bytewise { (0, object.size()) } else { (pointer.start, pointer.end) }))
    }

    pub(super) fn check_within_bounds(&self, pointer: Pointer) -> Step<()> {
        let is_within = self.bounds(pointer)?.is_some_and(|(start, end)| (start..=end).contains(&pointer.offset));
        unless(!is_within, Rule::PointerArithmetic)
    }

    pub(super) fn check_alignment(&self, pointer: Pointer, pointee: TypeId) -> Step<()> {
        let (needed, object) = (self.types.alignment(pointee), pointer.object().and_then(|id| self.memory.get(id)));
        let is_misaligned =
            needed.zip(object).is_some_and(|(needed, it)| it.alignment < needed || pointer.offset % needed as i64 != 0);
        unless(is_misaligned, Rule::Misaligned)
    }

    /// The size of what a pointer of type `ty` points to. For GNU C, `void` has one byte.
    fn stride(&self, ty: TypeId) -> Step<u64> {
        match self.types.pointee(ty) {
            Some(TypeId::VOID) => Ok(1),
            pointee => self.size_of(pointee.unwrap_or(ty)),
        }
    }

    pub(super) fn advance(&self, pointer: Pointer, ty: TypeId, elements: i128) -> Step<Value> {
        let moved = pointer.advanced(elements, self.stride(ty)?);
        self.check_within_bounds(moved)?;
        Ok(Value::Pointer(moved))
    }

    fn check_not_being_sorted(&self, pointer: Pointer, other: Pointer) -> Step<()> {
        let is_being_sorted = self.being_sorted.is_some() && pointer.object() == self.being_sorted;
        unless(is_being_sorted && pointer.target == other.target, Rule::ComparisonCalls)
    }

    pub(super) fn distance(&self, left: Pointer, right: Pointer, ty: TypeId) -> Step<Value> {
        self.check_not_being_sorted(left, right)?;
        let (bytes, stride) = (left.offset.wrapping_sub(right.offset), self.stride(ty)? as i64);
        let covers = |outer: (i64, i64), inner: (i64, i64)| outer.0 <= inner.0 && inner.1 <= outer.1;
        let bounds = self.bounds(left)?.zip(self.bounds(right)?).filter(|_| left.target == right.target);
        let is_in_one_array = bounds.is_some_and(|(own, other)| covers(own, other) || covers(other, own));
        unless(!is_in_one_array || bytes.checked_rem(stride) != Some(0), Rule::UnrelatedSubtraction)?;
        Ok(Value::Integer((bytes / stride).into()))
    }

    /// Unless `operator` asks for more than equality, pointers that differ may be given in any order.
    pub(super) fn compare_pointers(&self, operator: Operator, left: Pointer, right: Pointer) -> Step<Ordering> {
        self.check_not_being_sorted(left, right)?;
        let objects = (self.object_behind(left)?, self.object_behind(right)?);
        if left.target == right.target && (operator.is_equality() || objects.0.is_some()) {
            return Ok(left.offset.cmp(&right.offset));
        }
        unless(!operator.is_equality(), Rule::UnrelatedComparison)?;
        let is_a_guess = |one: Pointer, other: Pointer| one.target == Target::Number && !other.is_null();
        unless(is_a_guess(left, right) || is_a_guess(right, left), Rule::Address)?;
        if let (Some(first), Some(second)) = objects {
            let ends_where_starts =
                |object: &Object, end: Pointer, start: Pointer| end.offset == object.size() && start.offset == 0;
            unless(
                ends_where_starts(first, left, right) || ends_where_starts(second, right, left),
                Rule::AdjacentObjects,
            )?;
            unless(may_share_memory(first, left.offset, second, right.offset), Rule::SharedLiterals)?;
        }
        Ok(Ordering::Less)
    }

    pub(super) fn is_not_null(&self, pointer: Pointer) -> Step<bool> {
        self.object_behind(pointer).map(|_| !pointer.is_null())
    }

    pub(super) fn convert_pointer(&mut self, pointer: Pointer, from: TypeId, to: TypeId) -> Step<Pointer> {
        let (Some(object), Some(from), Some(to)) =
            (pointer.object().and_then(|id| self.memory.get(id)), self.types.pointee(from), self.types.pointee(to))
        else {
            return Ok(pointer);
        };
        self.check_alignment(pointer, to)?;
        if self.types.is_void_or_character(to) {
            let is_bytewise = pointer.is_bytewise || !self.types.is_void_or_character(from);
            return Ok(Pointer { is_bytewise, ..pointer });
        }
        // A pointer to a struct may become one to its first member and back, and bytes may have led to another member.
        let (start, end) = match object.declared_as {
            _ if from == TypeId::VOID && pointer.offset == pointer.end => None,
            Some(declared) => self.bounds_in(declared, 0, pointer, to),
            None => self
                .bounds_in(from, pointer.offset, pointer, to)
                .filter(|_| !self.types.may_alias(from, to))
                .or_else(|| {
                    let needed = pointer.offset + self.types.size(to).unwrap_or(0) as i64;
                    (pointer.offset < pointer.start || needed > pointer.end).then_some((0, object.size()))
                }),
        }
        .unwrap_or((pointer.start, pointer.end));
        let (end, weight) = (end.min(object.size()), self.types.weight(object.declared_as.unwrap_or(from)));
        self.spend_on_members(weight).map(|()| Pointer { start, end, is_bytewise: false, ..pointer })
    }

    /// The bounds that `pointer` has as one to `part`, within a `whole` that starts at the offset `start`.
    fn bounds_in(&self, whole: TypeId, start: i64, pointer: Pointer, part: TypeId) -> Option<(i64, i64)> {
        let extent = self.types.extent_at(whole, u64::try_from(pointer.offset - start).ok()?, part)?;
        Some((start + extent.start as i64, start.saturating_add_unsigned(extent.end)))
    }

    pub(super) fn pointer_from_number(&mut self, number: i128) -> Pointer {
        if number != 0 {
            self.relies_on(Choice::PointerConversion);
        }
        match number & ((1 << (8 * self.pointer_size())) - 1) {
            0 => Pointer::NULL,
            address => Pointer { offset: address as i64, ..Pointer::to(Target::Number, 0) },
        }
    }

    pub(super) fn number_from_pointer(&mut self, pointer: Pointer, integer: Integer) -> Step<Value> {
        self.object_behind(pointer)?;
        self.relies_on(Choice::PointerConversion);
        match pointer.number() {
            Some(number) if integer.size() > self.pointer_size() && number >> (8 * self.pointer_size() - 1) != 0 => {
                Err(Halt::Unsupported("a high address as a wider integer, on which gcc and clang differ".into()))
            }
            Some(number) => Ok(Value::Integer(integer.wrapped(number.into()))),
            None if integer.size() == self.pointer_size() => Ok(Value::Hidden(Hidden::Address(pointer))),
            None => Err(Halt::Breaks(Rule::Address)),
        }
    }
}

/// Literals that cannot be written may overlap, wherever their bytes agree.
fn may_share_memory(first: &Object, first_offset: i64, second: &Object, second_offset: i64) -> bool {
    let is_shareable = |object: &Object| {
        object.origin == Origin::StringLiteral || object.origin == Origin::CompoundLiteral && object.qualifiers.is_const
    };
    let before = first_offset.min(second_offset);
    let [own, other] =
        [(first, first_offset), (second, second_offset)].map(|(it, at)| &it.bytes[(at - before) as usize..]);
    let may_agree = |(own, other): (&Byte, &Byte)| (own.bits ^ other.bits) & own.known & other.known == 0;
    is_shareable(first) && is_shareable(second) && own.iter().zip(other).all(may_agree)
}
