//! The kinds of construct that a program may use, and how often each is drawn.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use super::omissions::Omissions;
use super::topics::Topics;
use crate::c::Trigger;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Ingredient {
    Arithmetic,
    Casts,
    Relations,
    CompoundAssignment,
    Floats,
    Enums,
    Loops,
    Switch,
    Goto,
    Pointers,
    Bytes,
    Heap,
    Arrays,
    VariableArrays,
    Structs,
    Unions,
    BitFields,
    Calls,
    Recursion,
    FunctionPointers,
    GlobalAggregates,
    DesignatedInitializers,
    CompoundLiterals,
    FlexibleArrays,
    PackedStructs,
    AnonymousMembers,
    StructValues,
    StringLiterals,
    /// Those of `char16_t` and `char32_t`, and universal character names.
    UnicodeLiterals,
    Complex,
    Int128,
    LongDouble,
    /// Assignments and increments whose values are used.
    SideEffects,
    ConstantExpressions,
    StatementExpressions,
    Generic,
    Typeof,
    Sizeof,
    /// Variable lengths in the names of types.
    VariableTypes,
    StaticLocals,
    Cleanup,
    CaseRanges,
    ShortConditionals,
    ScopeJumps,
    Varargs,
    Memory,
    Strings,
    Formatting,
    NumberParsing,
    Ctype,
    AbsoluteValues,
    Reallocation,
    Sorting,
    Libm,
    OverflowBuiltins,
    BitBuiltins,
    /// The library's functions are called as `__builtin_strlen` and so on.
    BuiltinForms,
}

use Ingredient::*;

impl Ingredient {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::iter()
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether nearly all C has it, so that it says little about a file.
    pub fn is_commonplace(self) -> bool {
        matches!(
            self,
            Arithmetic | Casts | Relations | Loops | Pointers | Arrays | Structs | Calls | Sizeof | StringLiterals
        )
    }

    /// The one that brings this trigger into a program.
    pub fn of(trigger: &Trigger) -> Option<Self> {
        Some(match trigger {
            Trigger::Library(function) => return Self::calling(function).map(|(ingredient, _)| ingredient),
            Trigger::Complex => Complex,
            Trigger::Int128 => Int128,
            Trigger::LongDouble => LongDouble,
            Trigger::Cleanup => Cleanup,
            Trigger::Varargs => Varargs,
            Trigger::Generic => Generic,
            Trigger::StatementExpression => StatementExpressions,
            Trigger::CompoundLiteral => CompoundLiterals,
            Trigger::Designator => DesignatedInitializers,
            Trigger::FlexibleArray => FlexibleArrays,
            Trigger::Packing => PackedStructs,
            Trigger::AnonymousMember => AnonymousMembers,
            Trigger::StaticLocal => StaticLocals,
            Trigger::CaseRange => CaseRanges,
            Trigger::ShortConditional => ShortConditionals,
            Trigger::Typeof => Typeof,
            Trigger::JumpIntoScope => ScopeJumps,
            Trigger::Recursion => Recursion,
            Trigger::FunctionPointer => FunctionPointers,
            Trigger::Heap => Heap,
            Trigger::Union => Unions,
            Trigger::PointerCast => Bytes,
            Trigger::BitField => BitFields,
            Trigger::Enum => Enums,
            Trigger::VariableArray => VariableArrays,
            Trigger::NonFinite
            | Trigger::FloatToInteger
            | Trigger::IntegerToFloat
            | Trigger::FloatToFloat
            | Trigger::Float => Floats,
            Trigger::IntegerConversion => Casts,
            Trigger::Logical | Trigger::VariableComparison | Trigger::Conditional => Relations,
            Trigger::PointerComparison | Trigger::PointerWrite | Trigger::PointerArithmetic | Trigger::Pointer => {
                Pointers
            }
            Trigger::UnsignedArithmetic
            | Trigger::Division
            | Trigger::Shift
            | Trigger::Complement
            | Trigger::Bitwise
            | Trigger::Multiplication => Arithmetic,
            Trigger::StringLiteral => StringLiterals,
            Trigger::Sizeof => Sizeof,
            Trigger::Array => Arrays,
            Trigger::Struct => Structs,
            Trigger::Goto => Goto,
            Trigger::Switch => Switch,
            Trigger::Loop => Loops,
            Trigger::Call => Calls,
            Trigger::TruthValue
            | Trigger::Global
            | Trigger::ComparisonAsNumber
            | Trigger::Addition
            | Trigger::Negation
            | Trigger::Widening => return None,
        })
    }

    fn weight(self) -> u32 {
        match self {
            // With one of these, some analyzers get no witnesses for the whole program.
            Recursion | LongDouble | BuiltinForms => 2,
            // There is little to vary in these.
            UnicodeLiterals | VariableTypes | AbsoluteValues | CaseRanges => 2,
            Arithmetic | Casts | Relations | Pointers => 10,
            // Each stands for many functions.
            Strings | Libm => 8,
            Floats | Enums | Loops | Switch | Goto | Bytes | Heap | Arrays | VariableArrays | Structs | Unions
            | BitFields | Calls | CompoundAssignment | SideEffects | Memory => 5,
            _ => 3,
        }
    }

    /// How many plain statements one use of it is worth. Long idioms must not make a program long.
    pub(super) fn fuel(self) -> u32 {
        if self < GlobalAggregates { 1 } else { 2 }
    }
}

/// Those of `topics`, and others up to a total of two to five, but no more than there is fuel to use.
pub fn draw(rng: &mut ChaCha8Rng, fuel: u32, omitted: Omissions, topics: Topics) -> Vec<Ingredient> {
    let count = rng.random_range(2..=5).min(fuel.max(1)) as usize;
    let mut choices: Vec<_> = Ingredient::all().filter(|feature| !omitted.rules_out(*feature)).collect();
    let mut features: Vec<_> = choices.extract_if(.., |feature| topics.has_feature(*feature)).collect();
    while features.len() < count
        && let Ok(&drawn) = choices.choose_weighted(rng, |feature| feature.weight())
    {
        choices.retain(|feature| *feature != drawn);
        features.push(drawn);
    }
    features.sort();
    features
}
