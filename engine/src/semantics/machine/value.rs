//! Values, and the bytes that hold them.

use std::ops::Range;

use crate::semantics::rules::Rule;
use crate::semantics::types::{Integer, TypeId};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// That of a void expression, or of a function that has returned none.
    Nothing,
    Integer(i128),
    /// An `unsigned __int128` that is too large for the variant before.
    Huge(u128),
    /// A `float` is held exactly, and so is every `long double` that is supported.
    Float(f64),
    /// The real and the imaginary part.
    Complex([f64; 2]),
    Pointer(Pointer),
    Record(Vec<Byte>),
    /// An integer that may be copied, but whose number is not known.
    Hidden(Hidden),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hidden {
    /// Its bytes are as this one, which is not known. Only a character is ever read so.
    Byte(Byte),
    /// Any `int` but 0 that has this sign.
    Sign(Sign),
    Address(Pointer),
}

/// `strcmp` promises a sign for strings that differ, and `isdigit` not even that for a digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Negative,
    Positive,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub target: Target,
    pub offset: i64,
    /// The array, row or member that it may move within.
    pub start: i64,
    pub end: i64,
    /// Whether it was made to see an object's bytes, and may so move within the whole object.
    pub is_bytewise: bool,
    /// The `restrict` pointers that it is based on. See [`super::restrict`].
    pub basis: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Null,
    /// It was made from a number, which is its offset.
    Number,
    Object(ObjectId),
    Function(u32),
    /// The state of a `va_list`: the serial of the frame that has started it, and its number there. The offset is the
    /// number of arguments that were taken.
    Arguments {
        frame: u32,
        list: u32,
    },
}

/// A slot is used again, and the generation tells its objects apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId {
    pub slot: u32,
    pub generation: u32,
    pub is_allocated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Byte {
    pub bits: u8,
    /// The mask of the bits that are known.
    pub known: u8,
    /// What the other bits are.
    pub unknown: Unknown,
    /// The scalar type that it was last stored as, and the record that this was part of. `VOID` stands for none.
    pub stored_as: TypeId,
    pub stored_within: TypeId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unknown {
    /// To use them is to break this rule.
    Because(Rule),
    /// The byte with this index of the symbol with that number.
    PartOf { symbol: u32, index: u8 },
}

/// A scalar whose bytes are not known, and which can therefore be read only as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Pointer(Pointer),
    Sign {
        sign: Sign,
        size: u64,
    },
    Nan {
        size: u64,
    },
    /// With its bits as a double.
    LongDouble {
        bits: u64,
    },
}

impl Sign {
    /// The rule that a program breaks when it needs to know more.
    pub fn rule(self) -> Rule {
        if self == Self::Either { Rule::TruthResult } else { Rule::ComparisonResult }
    }
}

impl Value {
    /// What a function returns that promises only "nonzero" for true.
    pub fn nonzero_if(is_true: bool) -> Self {
        if is_true { Self::Hidden(Hidden::Sign(Sign::Either)) } else { Self::Integer(0) }
    }

    /// The number of that type whose bits are the lowest of `bits`.
    pub fn wrapped(bits: i128, integer: Integer) -> Self {
        match integer.wrapped(bits) {
            number if number < 0 && !integer.is_signed => Self::Huge(number as u128),
            number => Self::Integer(number),
        }
    }
}

impl Byte {
    pub const UNSET: Self = Self::unknown(Unknown::Because(Rule::UnsetValue));

    pub const fn unknown(unknown: Unknown) -> Self {
        Self { bits: 0, known: 0, unknown, stored_as: TypeId::VOID, stored_within: TypeId::VOID }
    }

    pub const fn known(bits: u8) -> Self {
        Self { bits, known: u8::MAX, ..Self::UNSET }
    }

    pub fn untyped(self) -> Self {
        Self { stored_as: TypeId::VOID, stored_within: TypeId::VOID, ..self }
    }

    pub fn value(self) -> Option<u8> {
        (self.known == u8::MAX).then_some(self.bits)
    }

    /// Makes those of `bits` unspecified that lie within `bytes`.
    pub fn forget(bytes: &mut [Self], bits: Range<i64>, rule: Rule) {
        let bits = bits.start.max(0)..bits.end.min(8 * bytes.len() as i64);
        for index in (bits.start / 8..(bits.end + 7) / 8).filter(|_| !bits.is_empty()) {
            let (first, end) = ((bits.start - 8 * index).max(0), (bits.end - 8 * index).min(8));
            let (byte, kept) = (&mut bytes[index as usize], !((1_u16 << end) - (1 << first)) as u8);
            // A bit-field in the same byte may not have been set yet.
            let unknown = if kept & !byte.known == 0 { Unknown::Because(rule) } else { byte.unknown };
            *byte = Self { bits: byte.bits & kept, known: byte.known & kept, unknown, ..*byte };
        }
    }

    pub fn has_same_content(&self, other: &Self) -> bool {
        (self.bits, self.known) == (other.bits, other.known) && (self.known == u8::MAX || self.unknown == other.unknown)
    }
}

impl Symbol {
    /// The rule that a program breaks when it uses the symbol's bytes one by one.
    pub fn rule(self) -> Rule {
        match self {
            Self::Pointer(_) => Rule::Address,
            Self::Sign { sign, .. } => sign.rule(),
            Self::Nan { .. } => Rule::NanBits,
            Self::LongDouble { .. } => Rule::LongDoubleBits,
        }
    }
}

impl Pointer {
    pub const NULL: Self = Self::to(Target::Null, 0);

    pub const fn to(target: Target, size: u64) -> Self {
        Self { target, offset: 0, start: 0, end: size as i64, is_bytewise: false, basis: 0 }
    }

    pub fn object(self) -> Option<ObjectId> {
        match self.target {
            Target::Object(id) => Some(id),
            _ => None,
        }
    }

    /// The number that it was made from, which for null is 0.
    pub fn number(self) -> Option<u64> {
        matches!(self.target, Target::Null | Target::Number).then_some(self.offset as u64)
    }

    pub fn is_null(self) -> bool {
        self.target == Target::Null
    }

    /// Whether it stays within its bounds is for the caller to check.
    pub fn moved(self, bytes: i128) -> Self {
        // No object is nearly so large, so a pointer that is held back here is still outside of it.
        const FAR: i128 = 1 << 48;
        Self { offset: bytes.saturating_add(self.offset.into()).clamp(-FAR, FAR) as i64, ..self }
    }

    pub fn advanced(self, elements: i128, size: u64) -> Self {
        self.moved(elements.saturating_mul(size.into()))
    }

    /// It may then move only over the next `size` bytes, or with `None` only forwards.
    pub fn confined(self, size: Option<u64>) -> Self {
        let end = size.map_or(self.end, |size| self.end.min(self.offset.saturating_add_unsigned(size)));
        Self { start: self.start.max(self.offset), end, is_bytewise: false, ..self }
    }
}
