//! What a program can be generated without, so that a known bug or a gap in a parser does not get in the way.

use super::features::Ingredient;
use crate::c::Trigger;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omission {
    /// Every variable is then an `int`, but for the members of unions and bit-fields, and where a feature needs a type.
    Conversions,
    Logic,
    /// All of its functions but those of the heap.
    Library,
    /// With the features that build on it.
    Feature(Ingredient),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Omissions(u128);

impl Omission {
    fn all() -> impl Iterator<Item = Self> {
        let features = Ingredient::all().filter_map(Self::of_feature);
        [Self::Conversions, Self::Logic, Self::Library].into_iter().chain(features)
    }

    /// `None` for what programs have whether or not it is one of their features.
    pub fn of_feature(feature: Ingredient) -> Option<Self> {
        use Ingredient::*;
        let is_everywhere = matches!(feature, Arithmetic | Casts | Relations | Loops | Arrays | Structs | Calls);
        (!is_everywhere).then_some(Self::Feature(feature))
    }

    /// The one that keeps this trigger out of a program, if there is one.
    pub fn of(trigger: &Trigger) -> Option<Self> {
        match trigger {
            Trigger::IntegerConversion | Trigger::UnsignedArithmetic => Some(Self::Conversions),
            Trigger::Logical => Some(Self::Logic),
            Trigger::Float => Some(Self::Feature(Ingredient::Floats)),
            Trigger::PointerComparison | Trigger::PointerArithmetic => None,
            _ if trigger.is_telling() => Self::of_feature(Ingredient::of(trigger)?),
            _ => None,
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|omission| omission.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Conversions => "conversions",
            Self::Logic => "logic",
            Self::Library => "library",
            Self::Feature(feature) => feature.name(),
        }
    }

    fn bit(self) -> u128 {
        1 << match self {
            Self::Conversions => 0,
            Self::Logic => 1,
            Self::Library => 2,
            Self::Feature(feature) => 3 + feature as u32,
        }
    }

    pub fn rules_out(self, feature: Ingredient) -> bool {
        use Ingredient::*;
        match self {
            Self::Conversions => feature == Casts,
            Self::Logic => false,
            Self::Library => feature == BuiltinForms || !feature.functions().is_empty() && !feature.allocates(),
            Self::Feature(Floats) => matches!(feature, Floats | Libm | Complex | LongDouble),
            Self::Feature(Pointers) => matches!(feature, Pointers | Bytes) || feature.allocates(),
            Self::Feature(VariableArrays) => matches!(feature, VariableArrays | VariableTypes),
            Self::Feature(Heap) => feature.allocates(),
            Self::Feature(omitted) => feature == omitted,
        }
    }
}

impl Omissions {
    pub fn has(self, omission: Omission) -> bool {
        self.0 & omission.bit() != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Omission> {
        Omission::all().filter(move |omission| self.has(*omission))
    }

    pub fn names(self) -> Vec<&'static str> {
        self.iter().map(Omission::name).collect()
    }

    pub fn all() -> Self {
        Omission::all().collect()
    }

    pub fn rules_out(self, feature: Ingredient) -> bool {
        self.iter().any(|omission| omission.rules_out(feature))
    }
}

impl FromIterator<Omission> for Omissions {
    fn from_iter<I: IntoIterator<Item = Omission>>(omissions: I) -> Self {
        Self(omissions.into_iter().fold(0, |bits, omission| bits | omission.bit()))
    }
}
