//! Finds the object that an expression designates.

use std::ops::Range;

use super::memory::Object;
use super::value::Pointer;
use super::{Halt, Machine, Step};
use crate::semantics::layout::BitField;
use crate::semantics::program::{Expression, Location, Operation, Operator, Place};
use crate::semantics::rules::Rule;
use crate::semantics::types::{Qualifiers, Type, TypeId};

/// An object, and the way by which it was reached. Nothing says yet that it may be accessed.
#[derive(Clone)]
pub struct Lvalue {
    pub pointer: Pointer,
    pub ty: TypeId,
    pub qualifiers: Qualifiers,
    pub bit_field: Option<BitField>,
    pub way: Way,
}

#[derive(Clone, Default)]
pub struct Way {
    /// Whether it has followed a pointer. Otherwise it starts at a variable, whose type is then right.
    pub is_indirect: bool,
    /// Whether it names a member or an element, rather than all of what it starts at.
    pub is_to_a_part: bool,
    /// The outermost record on it, with its offset.
    pub record: Option<(TypeId, i64)>,
    pub is_through_a_union: bool,
    /// The bits that a store at its end leaves unspecified.
    pub spoilt: Vec<(Range<i64>, Rule)>,
}

impl Lvalue {
    pub fn of(pointer: Pointer, ty: TypeId) -> Self {
        Self { pointer, ty, qualifiers: Qualifiers::default(), bit_field: None, way: Way::default() }
    }
}

impl Machine<'_> {
    pub(super) fn locate(&mut self, place: &Place) -> Step<Lvalue> {
        let mut lvalue = self.nested(|machine| machine.follow(place))?;
        lvalue.qualifiers = place.ty.qualifiers;
        self.move_to(place.line);
        Ok(lvalue)
    }

    fn follow(&mut self, place: &Place) -> Step<Lvalue> {
        self.move_to(place.line);
        let ty = place.ty.ty;
        let pointer = match &place.location {
            Location::Local(local) => self.local(*local)?,
            Location::Static(number) => self.statics[*number].clone().map_err(Halt::Unsupported)?,
            Location::Pointee(pointer) => return self.pointee(pointer, ty),
            Location::Member(record, index) => {
                let record = self.locate(record)?;
                return self.member(record, *index);
            }
            Location::Part(whole, index) => {
                let whole = self.locate(whole)?;
                return self.part(&whole, *index);
            }
            Location::Literal(local, initializer) => {
                let object = self.local(*local)?;
                self.initialize(object, ty, initializer)?;
                object
            }
            Location::Temporary(expression) => {
                let value = self.evaluate(expression)?;
                // To modify it is undefined, as for a constant.
                let qualifiers = Qualifiers { is_const: true, ..Qualifiers::default() };
                let object = Object::untyped(self.types.alignment(ty).unwrap_or(1));
                let object = self.memory.add(
                    Object { declared_as: Some(ty), qualifiers, ..object },
                    self.size_of(ty)?,
                    false,
                )?;
                self.temporaries.extend(object.object());
                self.put(&Lvalue::of(object, ty), value)?;
                object
            }
            Location::Unsupported(construct) => return Err(Halt::Unsupported(construct.clone())),
        };
        Ok(Lvalue::of(pointer, ty))
    }

    /// The last step of the pointer is not checked, so that `a[9]` is named as the access that it is.
    fn pointee(&mut self, pointer: &Expression, ty: TypeId) -> Step<Lvalue> {
        let (pointer, way) = match &pointer.operation {
            Operation::Binary(operator @ (Operator::Add | Operator::Subtract), operands)
                if self.types.pointee(operands[0].ty).is_some() =>
            {
                let [base, index] = &**operands;
                let ((base, way), index) = self.in_either_order(|it| it.base(base), |it| it.evaluate(index))?;
                let index = if *operator == Operator::Add {
                    self.integer(&index)?
                } else {
                    self.integer(&index)?.saturating_neg()
                };
                (base.advanced(index, self.size_of(ty)?), way)
            }
            _ => self.base(pointer)?,
        };
        Ok(Lvalue { way, ..Lvalue::of(pointer, ty) })
    }

    /// An array that is indexed where it stands is still reached by the way to it.
    fn base(&mut self, pointer: &Expression) -> Step<(Pointer, Way)> {
        if let Operation::Decay(array) = &pointer.operation {
            let array = self.locate(array)?;
            return Ok((self.first_element(&array), Way { is_to_a_part: true, ..array.way }));
        }
        let value = self.evaluate(pointer)?;
        let (value, ty) = (self.pointer(&value)?, self.types.pointee(pointer.ty).unwrap_or(TypeId::VOID));
        self.check_alignment(value, ty)?;
        Ok((value, Way { is_indirect: true, ..Way::default() }))
    }

    pub(super) fn first_element(&self, array: &Lvalue) -> Pointer {
        // An array of length 0 is GNU's flexible array.
        array.pointer.confined(self.types.size(array.ty).filter(|size| *size > 0))
    }

    /// The real or the imaginary part of a complex number.
    pub(super) fn part(&self, whole: &Lvalue, index: u64) -> Step<Lvalue> {
        let ty = self.types.real_type(whole.ty);
        let pointer = whole.pointer.confined(self.types.size(whole.ty)).advanced(index.into(), self.size_of(ty)?);
        Ok(Lvalue { pointer, ty, way: Way { is_to_a_part: true, ..whole.way.clone() }, ..*whole })
    }

    fn member(&mut self, record: Lvalue, index: usize) -> Step<Lvalue> {
        let layout = self.types.layout(record.ty).ok_or_else(|| self.obstacle(record.ty))?;
        let (member, Lvalue { pointer, mut way, ty, .. }) = (&layout.members[index], record);
        way.is_to_a_part = true;
        way.record.get_or_insert((ty, pointer.offset));
        way.is_through_a_union |= layout.is_union;
        way.spoilt.extend(layout.spoilt_by(member, pointer.offset));
        let is_flexible = member.size == 0 && matches!(self.types[member.ty], Type::Array(..));
        let has_flexible_end =
            self.types.layout(member.ty).is_some_and(|it| it.members.last().is_some_and(|it| it.size == 0));
        let extent = (!is_flexible && !has_flexible_end).then_some(member.size);
        let pointer = pointer.moved(member.offset.into()).confined(extent);
        Ok(Lvalue { pointer, ty: member.ty, qualifiers: member.qualifiers, bit_field: member.bit_field, way })
    }

    /// Checks a pointer that leaves its expression, as the result of `&` or of an array's decay.
    pub(super) fn expose(&mut self, pointer: Pointer, lvalue: &Lvalue) -> Step<Pointer> {
        if let Some(object) = pointer.object().and_then(|id| self.memory.get_mut(id)) {
            object.is_address_taken = true;
        }
        if lvalue.way.is_indirect || lvalue.way.is_to_a_part {
            self.check_within_bounds(pointer)?;
        }
        Ok(pointer)
    }
}
