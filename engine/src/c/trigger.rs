//! The things in a C program that an analyzer may get wrong. Those that a reduced program still has, its bug needs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// From the most telling to the least.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trigger {
    /// `_Complex`.
    Complex,
    Int128,
    LongDouble,
    /// The attribute that calls a function as a variable's scope ends.
    Cleanup,
    Varargs,
    /// `_Generic`.
    Generic,
    StatementExpression,
    CompoundLiteral,
    /// In an initialiser.
    Designator,
    FlexibleArray,
    /// An attribute, a pragma or `_Alignas` that changes a layout.
    Packing,
    AnonymousMember,
    StaticLocal,
    CaseRange,
    /// `?:` without a middle.
    ShortConditional,
    Typeof,
    /// To a label or a case in a block that the jump is not in.
    JumpIntoScope,
    Recursion,
    FunctionPointer,
    Heap,
    /// A call of this function of the library.
    Library(String),
    Union,
    PointerComparison,
    /// An object is reached through a pointer to another type.
    PointerCast,
    BitField,
    Enum,
    VariableArray,
    /// An infinity or a NaN.
    NonFinite,
    FloatToInteger,
    IntegerToFloat,
    /// Between `float` and `double`.
    FloatToFloat,
    /// A number that stands where C wants true or false.
    TruthValue,
    /// One that may change the value.
    IntegerConversion,
    /// `&&` or `||`.
    Logical,
    PointerWrite,
    PointerArithmetic,
    /// From here on they mostly carry a value to a fault, and tell its cause only if nothing else does.
    Float,
    StringLiteral,
    /// Also `_Alignof` and `offsetof`.
    Sizeof,
    UnsignedArithmetic,
    Global,
    Pointer,
    Division,
    Shift,
    Complement,
    Bitwise,
    Multiplication,
    Array,
    Struct,
    ComparisonAsNumber,
    VariableComparison,
    Goto,
    Switch,
    Loop,
    Addition,
    Negation,
    Conditional,
    Widening,
    Call,
}

pub type Triggers = BTreeSet<Trigger>;

impl Trigger {
    pub fn is_telling(&self) -> bool {
        *self < Self::Float
    }

    pub fn is_commonplace(&self) -> bool {
        *self >= Self::Loop || *self == Self::VariableComparison
    }

    pub fn in_words(&self) -> String {
        let words = match self {
            Self::Library(function) => return format!("a call of {function}"),
            Self::Complex => "a complex number",
            Self::Int128 => "a 128-bit integer",
            Self::LongDouble => "a long double",
            Self::Cleanup => "a cleanup attribute",
            Self::Varargs => "a variadic function",
            Self::Generic => "a generic selection",
            Self::StatementExpression => "a statement expression",
            Self::CompoundLiteral => "a compound literal",
            Self::Designator => "a designated initialiser",
            Self::FlexibleArray => "a flexible array member",
            Self::Packing => "a packed or aligned type",
            Self::AnonymousMember => "an anonymous member",
            Self::StaticLocal => "a static local variable",
            Self::CaseRange => "a case range",
            Self::ShortConditional => "a conditional without a middle",
            Self::Typeof => "a typeof",
            Self::JumpIntoScope => "a jump into a block",
            Self::StringLiteral => "a string literal",
            Self::Sizeof => "a size or an offset",
            Self::Recursion => "recursion",
            Self::FunctionPointer => "a function pointer",
            Self::Heap => "the heap",
            Self::Union => "a union",
            Self::PointerComparison => "a comparison of pointers",
            Self::PointerCast => "a cast pointer",
            Self::BitField => "a bit-field",
            Self::Enum => "an enum",
            Self::VariableArray => "a variable-length array",
            Self::NonFinite => "an infinity or a NaN",
            Self::FloatToInteger => "a conversion from floating point",
            Self::IntegerToFloat => "a conversion to floating point",
            Self::FloatToFloat => "a conversion between float and double",
            Self::TruthValue => "a number as a truth value",
            Self::IntegerConversion => "an integer conversion",
            Self::Logical => "a logical operator",
            Self::PointerWrite => "a write through a pointer",
            Self::PointerArithmetic => "pointer arithmetic",
            Self::Float => "floating point",
            Self::UnsignedArithmetic => "unsigned arithmetic",
            Self::Global => "a global variable",
            Self::Pointer => "a pointer",
            Self::Division => "a division",
            Self::Shift => "a shift",
            Self::Complement => "a bitwise complement",
            Self::Bitwise => "a bitwise operator",
            Self::Multiplication => "a multiplication",
            Self::Array => "an array",
            Self::Struct => "a struct",
            Self::ComparisonAsNumber => "a comparison as a number",
            Self::VariableComparison => "a comparison of two variables",
            Self::Goto => "a goto",
            Self::Switch => "a switch",
            Self::Loop => "a loop",
            Self::Addition => "an addition",
            Self::Negation => "a negation",
            Self::Conditional => "a conditional operator",
            Self::Widening => "a widening conversion",
            Self::Call => "a call",
        };
        words.to_owned()
    }
}
