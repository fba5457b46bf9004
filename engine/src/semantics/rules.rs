//! The rules of C11 that the interpreter checks.

use strum::{EnumIter, IntoStaticStr};

/// A way in which a run is undefined, or depends on a choice that C leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    SignedOverflow,
    DivisionByZero,
    ShiftCount,
    ShiftOfNegative,
    FloatToInteger,
    AbsoluteOverflow,
    ZeroBitCount,

    UnsetValue,
    InvalidBool,
    MissingReturnValue,

    NullAccess,
    InvalidAccess,
    OutOfBounds,
    OutOfMember,
    PointerArithmetic,
    UnrelatedSubtraction,
    UnrelatedComparison,
    Misaligned,

    DeadObject,
    DanglingPointer,
    UseAfterFree,
    DoubleFree,
    InvalidFree,
    ArrayLength,

    EffectiveType,
    WriteToConstant,
    WriteToLiteral,
    VolatileAsPlain,
    Restrict,
    OverlappingAssignment,
    Unsequenced,

    CallType,
    LibraryType,
    NoreturnReturns,
    Unreachable,
    VariableArgument,
    NullArgument,
    OverlappingCopy,
    Format,
    LibraryArgument,
    InconsistentOrder,

    EvaluationOrder,
    Padding,
    RestOfUnion,
    Address,
    AdjacentObjects,
    SharedLiterals,
    NanBits,
    LongDoubleBits,
    ComparisonResult,
    TruthResult,
    MathResult,
    Errno,
    EqualElements,
    ComparisonCalls,
    ResultOfPuts,
    EmptyAllocation,
    FailedAllocation,
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Otherwise the behaviour is unspecified: each of several outcomes is allowed.
    pub fn is_undefined(self) -> bool {
        !matches!(
            self,
            Self::EvaluationOrder
                | Self::Padding
                | Self::RestOfUnion
                | Self::Address
                | Self::AdjacentObjects
                | Self::SharedLiterals
                | Self::NanBits
                | Self::LongDoubleBits
                | Self::ComparisonResult
                | Self::TruthResult
                | Self::MathResult
                | Self::Errno
                | Self::EqualElements
                | Self::ComparisonCalls
                | Self::ResultOfPuts
                | Self::EmptyAllocation
                | Self::FailedAllocation
        )
    }

    /// Where it is written, such as "C11 6.5p5".
    pub fn clause(self) -> &'static str {
        self.text().0
    }

    /// What a program that breaks it does, as a clause that starts with "it".
    pub fn in_words(self) -> &'static str {
        self.text().1
    }

    fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::SignedOverflow => ("C11 6.5p5", "it overflows a signed integer"),
            Self::DivisionByZero => ("C11 6.5.5p5", "it divides an integer by zero"),
            Self::ShiftCount => ("C11 6.5.7p3", "it shifts by a negative count, or by the type's width or more"),
            Self::ShiftOfNegative => ("C11 6.5.7p4", "it shifts a negative number to the left"),
            Self::FloatToInteger => ("C11 6.3.1.4p1", "it converts a floating value to an integer that cannot hold it"),
            Self::AbsoluteOverflow => ("C11 7.22.6.1p2", "it takes the absolute value of the least integer"),
            Self::ZeroBitCount => ("GNU C", "it counts the leading or trailing zeros of 0"),
            Self::UnsetValue => ("C11 6.3.2.1p2, 6.7.9p10", "it uses a value that was never set"),
            Self::InvalidBool => ("C11 6.2.6.1p5", "it reads a _Bool that holds neither 0 nor 1"),
            Self::MissingReturnValue => ("C11 6.9.1p12", "it uses the value of a function that returned none"),
            Self::NullAccess => ("C11 6.5.3.2p4", "it goes through a null pointer"),
            Self::InvalidAccess => ("C11 6.5.3.2p4", "it goes through a pointer that points to no object"),
            Self::OutOfBounds => ("C11 6.5.6p8", "it reads or writes outside an object"),
            Self::OutOfMember => ("C11 6.5.6p8", "it reads or writes outside a member or a row"),
            Self::PointerArithmetic => ("C11 6.5.6p8", "it moves a pointer out of its array"),
            Self::UnrelatedSubtraction => ("C11 6.5.6p9", "it subtracts pointers that are not into one array"),
            Self::UnrelatedComparison => ("C11 6.5.8p5", "it orders pointers that are not into one object"),
            Self::Misaligned => ("C11 6.3.2.3p7", "it has a pointer that need not be aligned for its type"),
            Self::DeadObject => ("C11 6.2.4p2", "it reads or writes a local that is gone"),
            Self::DanglingPointer => ("C11 6.2.4p2", "it uses a pointer to an object that is gone"),
            Self::UseAfterFree => ("C11 7.22.3p1", "it reads or writes a block that was freed"),
            Self::DoubleFree => ("C11 7.22.3.3p2", "it frees a block twice"),
            Self::InvalidFree => ("C11 7.22.3.3p2", "it frees what is not an allocated block"),
            Self::ArrayLength => ("C11 6.7.6.2p5", "it declares an array whose length is not positive"),
            Self::EffectiveType => ("C11 6.5p7", "it reads or writes an object as another type"),
            Self::WriteToConstant => ("C11 6.7.3p6", "it writes to a constant"),
            Self::WriteToLiteral => ("C11 6.4.5p7", "it writes to a string literal"),
            Self::VolatileAsPlain => ("C11 6.7.3p6", "it reads or writes a volatile object as a plain one"),
            Self::Restrict => ("C11 6.7.3.1p4", "it breaks the promise of a `restrict`"),
            Self::OverlappingAssignment => {
                ("C11 6.5.16.1p3", "it assigns to an object from one that partly overlaps it")
            }
            Self::Unsequenced => ("C11 6.5p2", "it writes an object and uses it again with no sequence point between"),
            Self::CallType => ("C11 6.5.2.2p6, p9", "it calls a function as one of another type"),
            Self::LibraryType => ("C11 6.2.7p2", "it calls a library function with another type"),
            Self::NoreturnReturns => ("C11 6.7.4p8", "it returns from a function that must not return"),
            Self::Unreachable => ("GNU C", "it reaches what it has declared unreachable"),
            Self::VariableArgument => {
                ("C11 7.16.1", "it takes a variable argument that is not there with that type, or misuses a list")
            }
            Self::NullArgument => ("C11 7.1.4p1, 7.24.1p2", "it passes null to the library"),
            Self::OverlappingCopy => ("C11 7.24.2", "it copies between objects that overlap"),
            Self::Format => ("C11 7.21.6.1p9", "it prints with a format that does not fit the arguments"),
            Self::LibraryArgument => ("C11 7.1.4p1", "it passes the library a value for which that has no result"),
            Self::InconsistentOrder => ("C11 7.22.5p4", "it sorts or searches by comparisons that give no order"),
            Self::EvaluationOrder => ("C11 6.5.2.2p10, 6.7.9p23", "it may depend on the order of evaluation"),
            Self::Padding => ("C11 6.2.6.1p6", "it uses the value of padding"),
            Self::RestOfUnion => ("C11 6.2.6.1p7", "it uses bytes of a union beyond the member that was stored"),
            Self::Address => ("C11 6.3.2.3p6", "it turns an address into a number"),
            Self::AdjacentObjects => ("C11 6.5.9p6", "it compares the end of one object with the start of another"),
            Self::SharedLiterals => ("C11 6.4.5p7, 6.5.2.5p7", "it compares literals that may or may not share memory"),
            Self::NanBits => ("C11 F.2.1", "it uses the bits of a NaN"),
            Self::LongDoubleBits => ("C11 6.2.6.1p1", "it uses the bits of a long double"),
            Self::ComparisonResult => ("C11 7.24.4p1", "it needs more than the sign of strcmp or memcmp"),
            Self::TruthResult => ("C11 7.4.1p1, 7.12.3.6p3", "it needs more than the truth of isdigit or its kin"),
            Self::MathResult => ("C11 7.12, F.10", "it asks a mathematical function for a result that is left open"),
            Self::Errno => ("C11 7.5p3", "it reads errno after a call that may or may not set it"),
            Self::EqualElements => {
                ("C11 7.22.5.1p4, 7.22.5.2p4", "it sorts or searches elements that compare as equal")
            }
            Self::ComparisonCalls => ("C11 7.22.5", "it may depend on which comparisons qsort or bsearch makes"),
            Self::ResultOfPuts => ("C11 7.21.7.9p3", "it needs the number that puts returns"),
            Self::EmptyAllocation => ("C11 7.22.3p1", "it allocates no bytes, which may or may not give null"),
            Self::FailedAllocation => ("C11 7.22.3p1", "it fails an assertion if an allocation fails"),
        }
    }
}
