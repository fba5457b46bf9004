//! Where the members of a struct or union lie, by the System V ABI.

use std::ops::Range;

use super::rules::Rule;
use super::types::{Qualifiers, TypeId, Types};

#[derive(Clone, Debug)]
pub struct Layout {
    pub is_union: bool,
    pub size: u64,
    pub alignment: u64,
    pub members: Vec<Member>,
    /// The bits that belong to no named member.
    pub padding: Vec<Range<u64>>,
    /// See [`Types::weight`] and [`Types::qualifiers_within`].
    pub weight: u64,
    pub qualifiers_within: Qualifiers,
}

#[derive(Clone, Debug)]
pub struct Member {
    /// Empty if it has none.
    pub name: String,
    pub ty: TypeId,
    pub qualifiers: Qualifiers,
    /// The bytes that hold it. A flexible array has none.
    pub offset: u64,
    pub size: u64,
    pub bit_field: Option<BitField>,
    /// An unnamed bit-field takes no initializer.
    pub is_padding: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// Within the member's first byte.
    pub first_bit: u32,
    pub width: u32,
}

/// A member as it is declared.
pub struct Field {
    pub ty: TypeId,
    pub qualifiers: Qualifiers,
    pub size: u64,
    pub alignment: u64,
    pub width: Option<u32>,
    pub name: String,
    pub attributes: Placement,
}

/// What attributes and pragmas ask of a record or of a member.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub is_packed: bool,
    pub least_alignment: Option<u64>,
    /// That of `#pragma pack`.
    pub most_alignment: Option<u64>,
}

impl Member {
    pub fn bits(&self) -> Range<u64> {
        match self.bit_field {
            Some(BitField { first_bit, width }) => {
                let start = 8 * self.offset + u64::from(first_bit);
                start..start + u64::from(width)
            }
            None => 8 * self.offset..8 * (self.offset + self.size),
        }
    }
}

impl Field {
    fn alignment_in(&self, record: Placement) -> u64 {
        let natural = if record.is_packed || self.attributes.is_packed { 1 } else { self.alignment };
        natural.max(self.attributes.least_alignment.unwrap_or(1)).min(record.most_alignment.unwrap_or(u64::MAX))
    }

    /// Its first bit, if the members before it end at the bit `free`.
    fn start_after(&self, free: u64, record: Placement) -> u64 {
        let unit = 8 * self.alignment;
        let may_straddle = record.is_packed || self.attributes.is_packed || record.most_alignment.is_some();
        match self.width.map(u64::from) {
            None => free.next_multiple_of(8 * self.alignment_in(record)),
            Some(0) => free.next_multiple_of(unit),
            Some(width) => {
                let free = self.attributes.least_alignment.map_or(free, |least| free.next_multiple_of(8 * least));
                if may_straddle || free % unit + width <= 8 * self.size { free } else { free.next_multiple_of(unit) }
            }
        }
    }
}

impl Layout {
    pub fn of(is_union: bool, fields: &[Field], record: Placement, types: &Types) -> Self {
        let (mut members, mut end, mut alignment) = (Vec::new(), 0, record.least_alignment.unwrap_or(1));
        for field in fields {
            let start = field.start_after(if is_union { 0 } else { end }, record);
            let last = start + field.width.map_or(8 * field.size, u64::from);
            let is_padding = field.width.is_some() && field.name.is_empty();
            if !is_padding {
                alignment = alignment.max(field.alignment_in(record));
            }
            members.push(Member {
                name: field.name.clone(),
                ty: field.ty,
                qualifiers: field.qualifiers,
                offset: start / 8,
                size: last.div_ceil(8) - start / 8,
                bit_field: field.width.map(|width| BitField { first_bit: (start % 8) as u32, width }),
                is_padding,
            });
            end = end.max(last);
        }
        let size = end.div_ceil(8).next_multiple_of(alignment);
        let weight = fields.iter().map(|field| 1 + types.weight(field.ty)).sum();
        let qualifiers = fields.iter().map(|field| field.qualifiers.with(types.qualifiers_within(field.ty)));
        let qualifiers_within = qualifiers.fold(Qualifiers::default(), Qualifiers::with);
        Self { is_union, size, alignment, padding: gaps(&members, 8 * size), members, weight, qualifiers_within }
    }

    /// The bits that a store into `member` leaves unspecified, if the record starts `offset` bytes into its object.
    pub fn spoilt_by(&self, member: &Member, offset: i64) -> impl Iterator<Item = (Range<i64>, Rule)> {
        let rest = (self.is_union && member.size > 0).then(|| (member.bits().end..8 * self.size, Rule::RestOfUnion));
        let padding = self.padding.iter().filter(|_| !self.is_union).map(|gap| (gap.clone(), Rule::Padding));
        let spoilt = padding.chain(rest).filter(|(bits, _)| !bits.is_empty());
        spoilt.map(move |(bits, rule)| (8 * offset + bits.start as i64..8 * offset + bits.end as i64, rule))
    }
}

fn gaps(members: &[Member], all_bits: u64) -> Vec<Range<u64>> {
    let (mut gaps, mut covered) = (Vec::new(), 0);
    for member in members.iter().filter(|member| !member.is_padding) {
        gaps.push(covered..member.bits().start);
        // A flexible array may start within what would otherwise be padding.
        covered = if member.size == 0 { all_bits } else { covered.max(member.bits().end) };
    }
    gaps.push(covered..all_bits);
    gaps.retain(|gap| !gap.is_empty());
    gaps
}
