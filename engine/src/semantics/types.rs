//! C's types, each stored once, and the relations between them.

use std::ops::Index;

use fnv::FnvHashMap;

use super::layout::Layout;
use crate::c::DataModel;

pub const CHAR_IS_SIGNED: bool = std::ffi::c_char::MIN != 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u16);

/// Qualifiers are no part of it, at any level, so `const int *` and `int *` are one type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Integer(Integer),
    Float,
    Double,
    /// It holds only what a double can, so that its format does not matter.
    LongDouble,
    /// With the floating type of its two parts.
    Complex(TypeId),
    Pointer(TypeId),
    Array(TypeId, Length),
    /// Its number among the program's structs and unions.
    Record(usize),
    Function(Signature),
    /// No value of it can be computed. It has this name.
    Unsupported(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Known(u64),
    Unknown,
    Variable,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: TypeId,
    /// `None` without a prototype.
    pub parameters: Option<Vec<TypeId>>,
    pub is_variadic: bool,
}

/// All enums that are compatible with one integer type count as one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub rank: Rank,
    pub is_signed: bool,
    pub is_plain_char: bool,
    pub is_enum: bool,
    size: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rank {
    Bool,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

/// Those of an array are those of its elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Qualified {
    pub ty: TypeId,
    pub qualifiers: Qualifiers,
}

pub struct Types {
    pub model: DataModel,
    all: Vec<Type>,
    ids: FnvHashMap<Type, TypeId>,
    /// `None` for a record that is incomplete, or whose layout is not known.
    layouts: Vec<Option<Layout>>,
}

impl Qualifiers {
    pub fn with(self, other: Self) -> Self {
        Self {
            is_const: self.is_const || other.is_const,
            is_volatile: self.is_volatile || other.is_volatile,
            is_restrict: self.is_restrict || other.is_restrict,
        }
    }
}

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const INT: Self = Self(1);
    pub const CHAR: Self = Self(2);
    const ONE_TOO_MANY: Self = Self(3);

    pub fn unqualified(self) -> Qualified {
        Qualified { ty: self, qualifiers: Qualifiers::default() }
    }
}

impl Integer {
    pub const INT: Self = Self::of(Rank::Int, true, DataModel::Lp64);
    pub const CHAR: Self = Self { is_plain_char: true, ..Self::of(Rank::Char, CHAR_IS_SIGNED, DataModel::Lp64) };

    pub const fn of(rank: Rank, is_signed: bool, model: DataModel) -> Self {
        let size = match rank {
            Rank::Bool | Rank::Char => 1,
            Rank::Short => 2,
            Rank::Int => 4,
            Rank::Long => model.pointer_size() as u8,
            Rank::LongLong => 8,
            Rank::Int128 => 16,
        };
        Self { rank, is_signed, is_plain_char: false, is_enum: false, size }
    }

    pub fn of_an_enum(self) -> Self {
        Self { is_enum: true, ..self }
    }

    pub fn size(self) -> u64 {
        self.size.into()
    }

    pub fn width(self) -> u32 {
        8 * self.size() as u32
    }

    /// The number that has the same lowest `width` bits. Of 128 unsigned bits, the highest stays its sign.
    pub fn wrapped_to(self, width: u32, number: i128) -> i128 {
        let unused = i128::BITS - width;
        if self.is_signed { number << unused >> unused } else { ((number as u128) << unused >> unused) as i128 }
    }

    pub fn wrapped(self, number: i128) -> i128 {
        self.wrapped_to(self.width(), number)
    }

    pub fn holds(self, number: i128) -> bool {
        self.wrapped(number) == number && (self.is_signed || number >= 0)
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.all[usize::from(id.0)]
    }
}

impl Types {
    pub fn new(model: DataModel) -> Self {
        let mut types = Self { model, all: Vec::new(), ids: FnvHashMap::default(), layouts: Vec::new() };
        // In the order of the constants of `TypeId`.
        types.id_of(Type::Void);
        types.id_of(Type::Integer(Integer::INT));
        types.id_of(Type::Integer(Integer::CHAR));
        types.unsupported("of a program with too many");
        types
    }

    pub fn id_of(&mut self, ty: Type) -> TypeId {
        if let Some(id) = self.ids.get(&ty) {
            return *id;
        }
        let Ok(number) = u16::try_from(self.all.len()) else { return TypeId::ONE_TOO_MANY };
        self.all.push(ty.clone());
        self.ids.insert(ty, TypeId(number));
        TypeId(number)
    }

    pub fn unsupported(&mut self, name: &str) -> TypeId {
        self.id_of(Type::Unsupported(name.to_owned()))
    }

    pub fn new_record(&mut self) -> TypeId {
        self.layouts.push(None);
        self.id_of(Type::Record(self.layouts.len() - 1))
    }

    pub fn complete(&mut self, record: TypeId, layout: Layout) {
        if let Type::Record(number) = self[record] {
            self.layouts[number] = Some(layout);
        }
    }

    pub fn layout(&self, ty: TypeId) -> Option<&Layout> {
        match self[ty] {
            Type::Record(number) => self.layouts[number].as_ref(),
            _ => None,
        }
    }

    pub fn integer(&self, ty: TypeId) -> Option<Integer> {
        match self[ty] {
            Type::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    pub fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        match self[ty] {
            Type::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The type of each part of a complex type. Any other type is its own.
    pub fn real_type(&self, ty: TypeId) -> TypeId {
        match self[ty] {
            Type::Complex(part) => part,
            _ => ty,
        }
    }

    pub fn is_complex(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Complex(_))
    }

    pub fn is_real_floating(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Float | Type::Double | Type::LongDouble)
    }

    pub fn signature(&self, ty: TypeId) -> Option<&Signature> {
        match &self[ty] {
            Type::Function(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn is_character(&self, ty: TypeId) -> bool {
        self.integer(ty).is_some_and(|integer| integer.rank == Rank::Char)
    }

    /// Whether a pointer to it sees plain bytes.
    pub fn is_void_or_character(&self, ty: TypeId) -> bool {
        ty == TypeId::VOID || self.is_character(ty)
    }

    pub fn size(&self, ty: TypeId) -> Option<u64> {
        match &self[ty] {
            Type::Integer(integer) => Some(integer.size()),
            Type::Float => Some(4),
            Type::Double => Some(8),
            Type::LongDouble => Some(if self.model == DataModel::Ilp32 { 12 } else { 16 }),
            Type::Complex(part) => Some(2 * self.size(*part)?),
            Type::Pointer(_) => Some(self.model.pointer_size()),
            Type::Array(element, Length::Known(length)) => self.size(*element)?.checked_mul(*length),
            Type::Record(_) => Some(self.layout(ty)?.size),
            Type::Unsupported(_) | Type::Void | Type::Function(_) | Type::Array(..) => None,
        }
    }

    pub fn alignment(&self, ty: TypeId) -> Option<u64> {
        match &self[ty] {
            Type::Array(element, _) | Type::Complex(element) => self.alignment(*element),
            Type::Record(_) => Some(self.layout(ty)?.alignment),
            _ if self.model == DataModel::Ilp32 => Some(self.size(ty)?.min(4)),
            _ => self.size(ty),
        }
    }

    /// What GNU's `__alignof__` gives: the alignment of a variable, which may exceed that of a member.
    pub fn preferred_alignment(&self, ty: TypeId) -> Option<u64> {
        match &self[ty] {
            Type::Array(element, _) | Type::Complex(element) => self.preferred_alignment(*element),
            Type::Integer(_) | Type::Double => self.size(ty),
            _ => self.alignment(ty),
        }
    }

    /// Why nothing can be done with this type, as a construct that is unsupported.
    pub fn obstacle(&self, ty: TypeId) -> String {
        match &self[ty] {
            Type::Unsupported(name) => format!("the type {name}"),
            Type::Array(element, _) if self.size(*element).is_none() => self.obstacle(*element),
            Type::Array(..) => "a type whose size is variable".into(),
            Type::Record(_) => "a struct or union whose layout is not known".into(),
            _ => "an operand of an unusual type".into(),
        }
    }

    /// As C11 6.2.7 has it.
    pub fn are_compatible(&self, one: TypeId, other: TypeId) -> bool {
        match (&self[one], &self[other]) {
            _ if one == other => true,
            (Type::Integer(one), Type::Integer(other)) => *one == Integer { is_enum: one.is_enum, ..*other },
            (Type::Pointer(one), Type::Pointer(other)) => self.are_compatible(*one, *other),
            (Type::Array(one, first), Type::Array(other, second)) => {
                let differ =
                    matches!((first, second), (Length::Known(first), Length::Known(second)) if first != second);
                !differ && self.are_compatible(*one, *other)
            }
            (Type::Function(one), Type::Function(other)) => {
                let parameters_agree = match (&one.parameters, &other.parameters) {
                    (Some(first), Some(second)) => {
                        first.len() == second.len()
                            && first.iter().zip(second).all(|(a, b)| self.are_compatible(*a, *b))
                    }
                    _ => true,
                };
                parameters_agree
                    && one.is_variadic == other.is_variadic
                    && self.are_compatible(one.result, other.result)
            }
            _ => false,
        }
    }

    /// Whether an object of the one type may be read or written as the other.
    pub fn may_alias(&self, one: TypeId, other: TypeId) -> bool {
        match (&self[one], &self[other]) {
            (Type::Integer(one), Type::Integer(other)) => one.rank == other.rank,
            _ => self.are_compatible(one, other),
        }
    }
}
