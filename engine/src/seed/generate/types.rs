//! C's scalar types, as on LP64. No program needs a `long` to be that wide in order to be defined.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub name: &'static str,
    pub kind: Kind,
    pub bits: u32,
}

pub const BOOL: Type = Type::new("_Bool", Kind::Unsigned, 1);
pub const CHAR: Type = Type::new("signed char", Kind::Signed, 8);
pub const UCHAR: Type = Type::new("unsigned char", Kind::Unsigned, 8);
pub const SHORT: Type = Type::new("short", Kind::Signed, 16);
pub const USHORT: Type = Type::new("unsigned short", Kind::Unsigned, 16);
pub const INT: Type = Type::new("int", Kind::Signed, 32);
pub const UINT: Type = Type::new("unsigned", Kind::Unsigned, 32);
pub const LONG: Type = Type::new("long", Kind::Signed, 64);
pub const ULONG: Type = Type::new("unsigned long", Kind::Unsigned, 64);
pub const LLONG: Type = Type::new("long long", Kind::Signed, 64);
pub const ULLONG: Type = Type::new("unsigned long long", Kind::Unsigned, 64);
pub const FLOAT: Type = Type::new("float", Kind::Float, 32);
pub const DOUBLE: Type = Type::new("double", Kind::Float, 64);

/// Types for which any bytes are a value. The repeats are weights.
pub const INTEGERS: [Type; 12] = [CHAR, UCHAR, SHORT, USHORT, INT, INT, INT, INT, UINT, UINT, LONG, ULONG];
pub const NARROW: [Type; 4] = [CHAR, UCHAR, SHORT, USHORT];
pub const FLOATS: [Type; 2] = [FLOAT, DOUBLE];

impl Type {
    pub const fn new(name: &'static str, kind: Kind, bits: u32) -> Self {
        Self { name, kind, bits }
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    /// Under ILP32, where a `long` is narrower.
    pub fn least_bytes(self) -> u32 {
        if matches!(self, LONG | ULONG) { 4 } else { self.bits.div_ceil(8) }
    }

    /// Whether arithmetic on it is modular, which for narrow types it is not: they are promoted to `int`.
    pub fn wraps(self) -> bool {
        self.kind == Kind::Unsigned && self.bits >= 32
    }

    pub fn promoted(self) -> Self {
        if self.bits < 32 { INT } else { self }
    }

    /// The usual arithmetic conversions, for integers.
    pub fn common(self, other: Self) -> Self {
        let (left, right) = (self.promoted(), other.promoted());
        if (left.bits, left.wraps()) >= (right.bits, right.wraps()) { left } else { right }
    }

    /// The result type and the name's suffix of the function that reads an input of this type.
    pub fn input(self) -> (&'static str, &'static str) {
        match self {
            CHAR => ("char", "char"),
            BOOL => (self.name, "bool"),
            UCHAR => (self.name, "uchar"),
            USHORT => (self.name, "ushort"),
            UINT => (self.name, "uint"),
            ULONG => (self.name, "ulong"),
            _ => (self.name, self.name),
        }
    }
}
