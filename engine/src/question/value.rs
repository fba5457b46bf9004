//! C's scalar values and conversions, where `Long` is whichever type has 64 bits.

use std::cmp::Ordering;
use std::fmt;

use crate::c::DataModel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    // From `Int` to `Double`, this is the order of the usual arithmetic conversions.
    Bool,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    Float,
    Double,
    Pointer,
}

impl Type {
    /// In the order of their discriminants.
    #[rustfmt::skip]
    pub const NUMBERS: [Self; 11] = [
        Self::Bool, Self::SignedChar, Self::UnsignedChar, Self::Short, Self::UnsignedShort,
        Self::Int, Self::Unsigned, Self::Long, Self::UnsignedLong, Self::Float, Self::Double,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::Unsigned => "unsigned",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Pointer => "void *",
        }
    }

    /// The name for ILP32 is right under both.
    pub fn name_under(self, data_model: DataModel) -> String {
        match data_model {
            DataModel::Lp64 => self.name().to_owned(),
            DataModel::Ilp32 => self.name().replace("long", "long long"),
        }
    }

    pub fn is_integer(self) -> bool {
        self < Self::Float
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::SignedChar | Self::Short | Self::Int | Self::Long)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::SignedChar | Self::UnsignedChar => 8,
            Self::Short | Self::UnsignedShort => 16,
            Self::Int | Self::Unsigned | Self::Float => 32,
            _ => 64,
        }
    }

    /// The least and greatest value of an integer type.
    pub fn limits(self) -> (i128, i128) {
        let span = 1_i128 << self.bits();
        if self.is_signed() { (-span / 2, span / 2 - 1) } else { (0, span - 1) }
    }

    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    /// The type in which C computes with operands of these two.
    pub fn common(self, other: Self) -> Self {
        self.max(other).promoted()
    }
}

/// Equality is of type and bits; [`Value::compare`] is C's comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value {
    pub ty: Type,
    /// An integer extended to 64 bits, the bits of an `f64`, or a number that stands for an address.
    pub bits: u64,
}

impl Value {
    pub const NULL: Self = Self::pointer(0);
    /// Not null, but unspecified against other pointers: equal string literals may share storage.
    pub const UNCOMPARABLE: Self = Self::pointer(u64::MAX);

    pub const fn pointer(identity: u64) -> Self {
        Self { ty: Type::Pointer, bits: identity }
    }

    /// Whether it points to the start of a block that may be freed.
    pub fn is_heap_block(self) -> bool {
        self.ty == Type::Pointer && self.bits >> 32 == 1
    }

    /// `bits` are those of an object of type `ty`.
    pub fn from_object(ty: Type, bits: u64) -> Self {
        match ty {
            Type::Float => Self::float(ty, f32::from_bits(bits as u32).into()),
            Type::Double => Self::float(ty, f64::from_bits(bits)),
            _ => Self::integer(ty, bits.into()),
        }
    }

    /// `number` converted to `ty`, wrapping as gcc and clang define it.
    pub fn integer(ty: Type, number: i128) -> Self {
        let unused = 64 - ty.bits();
        let bits = match ty {
            Type::Bool => u64::from(number != 0),
            Type::Float => f64::from(number as f32).to_bits(),
            Type::Double => (number as f64).to_bits(),
            _ if ty.is_signed() => ((number as i64) << unused >> unused) as u64,
            _ => (number as u64) << unused >> unused,
        };
        Self { ty, bits }
    }

    /// `ty` must be a floating type.
    pub fn float(ty: Type, number: f64) -> Self {
        let rounded = if ty == Type::Float { f64::from(number as f32) } else { number };
        // No question can tell one NaN from another.
        let bits = if number.is_nan() { f64::NAN } else { rounded }.to_bits();
        Self { ty, bits }
    }

    pub fn as_integer(self) -> Option<i128> {
        let extended = if self.ty.is_signed() { i128::from(self.bits as i64) } else { i128::from(self.bits) };
        self.ty.is_integer().then_some(extended)
    }

    pub fn as_float(self) -> Option<f64> {
        self.ty.is_float().then(|| f64::from_bits(self.bits))
    }

    /// `None` for the conversions that are not defined for every value.
    pub fn convert(self, ty: Type) -> Option<Self> {
        match (self.as_integer(), self.as_float()) {
            _ if self.ty == ty => Some(self),
            (Some(number), _) if ty != Type::Pointer => Some(Self::integer(ty, number)),
            (_, Some(number)) if ty.is_float() => Some(Self::float(ty, number)),
            _ => None,
        }
    }

    /// `None` if either is NaN or a pointer.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let ty = self.ty.common(other.ty);
        let (left, right) = (self.convert(ty)?, other.convert(ty)?);
        match (left.as_integer(), right.as_integer()) {
            (Some(left), Some(right)) => Some(left.cmp(&right)),
            _ => left.as_float()?.partial_cmp(&right.as_float()?),
        }
    }

    /// The spelling for ILP32 is right under both.
    pub fn spelled_under(self, data_model: DataModel) -> String {
        match data_model {
            DataModel::Lp64 => self.to_string(),
            DataModel::Ilp32 => self.to_string().replace('L', "LL"),
        }
    }

    pub fn is_finite(self) -> bool {
        self.as_float().is_none_or(f64::is_finite)
    }
}

/// A C constant of the promoted type. Only gcc and clang are sure to know one that is not finite.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let suffix = match self.ty {
            Type::Unsigned => "u",
            Type::Long => "L",
            Type::UnsignedLong => "UL",
            Type::Float => "f",
            _ => "",
        };
        match (self.as_integer(), self.as_float()) {
            // The least value's magnitude would have a wider type.
            (Some(number), _) if number < 0 && number == self.ty.promoted().limits().0 => {
                write!(f, "({}{suffix} - 1)", number + 1)
            }
            (Some(number), _) => write!(f, "{number}{suffix}"),
            (_, Some(number)) if number.is_nan() => write!(f, "__builtin_nan{suffix}(\"\")"),
            (_, Some(number)) if number.is_infinite() => {
                write!(f, "{}__builtin_inf{suffix}()", if number < 0.0 { "-" } else { "" })
            }
            (_, Some(number)) if self.ty == Type::Float => write!(f, "{:?}f", number as f32),
            (_, Some(number)) => write!(f, "{number:?}"),
            _ => f.write_str("0"),
        }
    }
}
