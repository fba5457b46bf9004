//! What a program can be generated without, so that a known bug does not get in the way of others.

use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use super::features::Ingredient;
use crate::c::Trigger;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Omission {
    /// Every variable is then an `int`, but for the members of unions and bit-fields.
    Conversions,
    Logic,
    Floats,
    Enums,
    Pointers,
    Bytes,
    Heap,
    Library,
    Unions,
    BitFields,
    Recursion,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Omissions(u16);

impl Omission {
    /// The one that keeps this trigger out of a program, if there is one.
    pub fn of(trigger: &Trigger) -> Option<Self> {
        Some(match trigger {
            Trigger::IntegerConversion | Trigger::UnsignedArithmetic => Self::Conversions,
            Trigger::Logical => Self::Logic,
            Trigger::NonFinite
            | Trigger::FloatToInteger
            | Trigger::IntegerToFloat
            | Trigger::FloatToFloat
            | Trigger::Float => Self::Floats,
            Trigger::Enum => Self::Enums,
            Trigger::PointerWrite => Self::Pointers,
            Trigger::PointerCast => Self::Bytes,
            Trigger::Heap => Self::Heap,
            Trigger::Library(_) => Self::Library,
            Trigger::Union => Self::Unions,
            Trigger::BitField => Self::BitFields,
            Trigger::Recursion => Self::Recursion,
            _ => return None,
        })
    }

    fn ingredients(self) -> &'static [Ingredient] {
        match self {
            Self::Conversions => &[Ingredient::Casts],
            Self::Logic => &[],
            Self::Floats => &[Ingredient::Floats, Ingredient::Libm],
            Self::Enums => &[Ingredient::Enums],
            Self::Pointers => &[Ingredient::Pointers, Ingredient::Bytes, Ingredient::Heap],
            Self::Bytes => &[Ingredient::Bytes],
            Self::Heap => &[Ingredient::Heap],
            Self::Library => &[Ingredient::Memory, Ingredient::Libm],
            Self::Unions => &[Ingredient::Unions],
            Self::BitFields => &[Ingredient::BitFields],
            Self::Recursion => &[Ingredient::Recursion],
        }
    }
}

impl Omissions {
    pub fn has(self, omission: Omission) -> bool {
        self.0 & 1 << omission as u16 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Omission> {
        Omission::iter().filter(move |omission| self.has(*omission))
    }

    pub fn names(self) -> Vec<&'static str> {
        self.iter().map(Into::into).collect()
    }

    pub fn all() -> Self {
        Omission::iter().collect()
    }

    pub(super) fn rules_out(self, ingredient: Ingredient) -> bool {
        self.iter().any(|omission| omission.ingredients().contains(&ingredient))
    }
}

impl FromIterator<Omission> for Omissions {
    fn from_iter<I: IntoIterator<Item = Omission>>(omissions: I) -> Self {
        Self(omissions.into_iter().fold(0, |bits, omission| bits | 1 << omission as u16))
    }
}
