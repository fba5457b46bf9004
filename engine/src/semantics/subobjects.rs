//! What lies where within an object of a given type.

use std::ops::Range;

use super::layout::Member;
use super::types::{Length, Qualifiers, Type, TypeId, Types};

impl Types {
    /// The element type of an array, and the offset within one element of what is at `offset`.
    ///
    /// A complex number is an array of its two parts.
    fn element_at(&self, array: TypeId, offset: u64) -> Option<(TypeId, u64)> {
        let (Type::Array(element, _) | Type::Complex(element)) = self[array] else { return None };
        Some((element, offset.checked_rem(self.size(element)?)?))
    }

    /// Those that are no bit-fields. Only a union has several.
    fn members_at(&self, record: TypeId, offset: u64) -> impl Iterator<Item = &Member> {
        let members = self.layout(record).into_iter().flat_map(|layout| &layout.members);
        members.filter(move |it| {
            let is_flexible = matches!(self[it.ty], Type::Array(_, Length::Unknown));
            it.bit_field.is_none() && offset >= it.offset && (is_flexible || offset < it.offset + it.size)
        })
    }

    /// How many members it has at all levels, which is what a search through it may cost.
    pub fn weight(&self, ty: TypeId) -> u64 {
        match self[ty] {
            Type::Array(element, _) => self.weight(element),
            _ => self.layout(ty).map_or(0, |layout| layout.weight),
        }
    }

    /// Those that any member has, at any level.
    pub fn qualifiers_within(&self, ty: TypeId) -> Qualifiers {
        match self[ty] {
            Type::Array(element, _) => self.qualifiers_within(element),
            _ => self.layout(ty).map_or_else(Qualifiers::default, |layout| layout.qualifiers_within),
        }
    }

    /// Whether the byte at `offset` lies in a member that is so qualified, and in no other.
    pub fn is_qualified_at(&self, whole: TypeId, offset: u64, is_so: fn(Qualifiers) -> bool) -> bool {
        if let Some((element, within)) = self.element_at(whole, offset) {
            return self.is_qualified_at(element, within, is_so);
        }
        let mut members = self.members_at(whole, offset).peekable();
        members.peek().is_some()
            && members.all(|it| is_so(it.qualifiers) || self.is_qualified_at(it.ty, offset - it.offset, is_so))
    }

    /// If `whole` has an object at `offset` that may be accessed as `part`, the bytes that a pointer to it may move over.
    pub fn extent_at(&self, whole: TypeId, offset: u64, part: TypeId) -> Option<Range<u64>> {
        if offset == 0 && self.may_alias(whole, part) {
            return Some(0..self.size(whole).unwrap_or(u64::MAX >> 1));
        }
        let moved = |extent: Range<u64>, start: u64| start + extent.start..start + extent.end;
        match self.element_at(whole, offset) {
            Some((element, 0)) if self.may_alias(element, part) => Some(0..self.size(whole).unwrap_or(u64::MAX >> 1)),
            Some((element, within)) => Some(moved(self.extent_at(element, within, part)?, offset - within)),
            None => {
                let extent_in = |it: &Member| Some(moved(self.extent_at(it.ty, offset - it.offset, part)?, it.offset));
                self.members_at(whole, offset).filter_map(extent_in).max_by_key(|extent| extent.end - extent.start)
            }
        }
    }

    /// The records around the `part` at `offset`, outermost first: each with its offset, and the member that holds it.
    pub fn path_to(&self, mut whole: TypeId, mut offset: u64, part: TypeId) -> Vec<(TypeId, u64, &Member)> {
        let (mut path, absolute) = (Vec::new(), offset);
        while offset != 0 || !self.may_alias(whole, part) {
            if let Some(inner) = self.element_at(whole, offset) {
                (whole, offset) = inner;
                continue;
            }
            let holds_it = |it: &&Member| self.extent_at(it.ty, offset - it.offset, part).is_some();
            // Of a union's members that would do, the largest leaves the most bytes known.
            let Some(member) = self.members_at(whole, offset).filter(holds_it).max_by_key(|it| it.size) else { break };
            path.push((whole, absolute - offset, member));
            (whole, offset) = (member.ty, offset - member.offset);
        }
        path
    }

    /// The scalar that the byte at `offset` belongs to. `None` within a union, a bit-field or padding.
    pub fn scalar_at(&self, whole: TypeId, offset: u64) -> Option<TypeId> {
        match (self.element_at(whole, offset), self.layout(whole)) {
            (Some((element, within)), _) => self.scalar_at(element, within),
            (None, Some(layout)) => {
                let member = self.members_at(whole, offset).next().filter(|_| !layout.is_union)?;
                self.scalar_at(member.ty, offset - member.offset)
            }
            (None, None) => Some(if self.is_character(whole) { TypeId::VOID } else { whole }),
        }
    }

    /// Whether `part` is `whole`, or lies anywhere within it.
    pub fn embeds(&self, whole: TypeId, part: TypeId) -> bool {
        match self[whole] {
            _ if whole == part => true,
            Type::Array(element, _) => self.embeds(element, part),
            _ => self.layout(whole).is_some_and(|layout| layout.members.iter().any(|it| self.embeds(it.ty, part))),
        }
    }
}
