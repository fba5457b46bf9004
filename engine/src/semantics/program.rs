//! A program as the interpreter runs it: every name resolved, and every conversion spelled out.
//!
//! What is unsupported is a node like any other, so it matters only if the run comes to it.

use std::ops::{Range, RangeInclusive};

use super::layout::BitField;
use super::routines::Routine;
use super::types::{Qualified, Qualifiers, TypeId, Types};

pub struct Program {
    pub types: Types,
    pub statics: Vec<Static>,
    pub functions: Vec<Function>,
}

pub struct Variable {
    pub ty: TypeId,
    pub qualifiers: Qualifiers,
    /// What an attribute asks for.
    pub alignment: Option<u64>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Declaration,
    StringLiteral,
    CompoundLiteral,
}

pub struct Static {
    pub name: String,
    pub variable: Variable,
    /// False if the program takes it from outside.
    pub is_defined: bool,
    pub initializer: Option<Initializer>,
}

pub struct Function {
    pub name: String,
    pub body: Body,
}

pub enum Body {
    Defined(Definition),
    /// With the type that it really has, unless it is a built-in.
    Library(Routine, Option<TypeId>),
    Unsupported(String),
}

pub struct Definition {
    pub ty: TypeId,
    /// The parameters come first.
    pub locals: Vec<Variable>,
    pub parameter_count: usize,
    pub body: Statement,
    pub is_noreturn: bool,
    pub cleanups: Vec<Cleanup>,
}

/// What the attribute `cleanup` asks for.
pub struct Cleanup {
    pub local: usize,
    pub call: Expression,
    /// The first label after the declaration. A jump to an earlier one leaves the variable's scope.
    pub first_label: Label,
}

/// The parts that it gives a value. Whatever lies between them is padding.
pub struct Initializer(pub Vec<Part>);

pub struct Part {
    pub offset: u64,
    pub content: Content,
}

pub enum Content {
    Value(Expression, Option<BitField>),
    Bytes(Vec<u8>),
    Zeros(u64),
    /// These bytes of a union lie beyond the member that is given.
    RestOfUnion(u64),
}

/// Labels are numbered in the order of the text, those of cases too.
pub type Label = usize;

pub struct Statement {
    pub action: Action,
    /// The labels within it.
    pub labels: Range<Label>,
}

pub enum Action {
    Nothing,
    Evaluate(Expression),
    /// The run has come to the declaration of this local.
    Declare {
        local: usize,
        initializer: Option<Initializer>,
        length: Option<Expression>,
        /// Its number among the function's cleanups.
        cleanup: Option<usize>,
        line: u32,
    },
    Block(Block),
    If(Expression, Box<Statement>, Box<Statement>),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Labelled(Label, Box<Statement>),
    Goto(Label),
    Break,
    Continue,
    Return(Option<Expression>),
}

pub struct Block {
    /// Those that live as long as it runs.
    pub locals: Vec<usize>,
    pub statements: Vec<Statement>,
}

pub struct Loop {
    pub condition: Option<Expression>,
    pub step: Option<Expression>,
    pub body: Statement,
    pub tests_first: bool,
}

pub struct Switch {
    pub subject: Expression,
    pub cases: Vec<Case>,
    pub default: Option<Label>,
    pub body: Statement,
}

pub struct Case {
    pub first: Expression,
    /// The end of a GNU range.
    pub last: Option<Expression>,
    pub label: Label,
}

pub struct Expression {
    pub operation: Operation,
    pub ty: TypeId,
    /// In the program's own file. It is 0 within a header.
    pub line: u32,
}

pub enum Operation {
    Integer(i128),
    Float(f64),
    /// The real and the imaginary part.
    Complex(Box<[Expression; 2]>),
    /// The size or the alignment of a struct or union.
    Measure(u64),
    /// The address of the function with this number.
    Function(usize),
    Load(Box<Place>),
    AddressOf(Box<Place>),
    /// An array becomes a pointer to its first element.
    Decay(Box<Place>),
    SizeOfArray(Box<Place>),
    /// The size of an array type with these lengths, whose innermost elements have that size.
    SizeOfType(Vec<Expression>, u64),
    Convert(Box<Expression>),
    Negate(Box<Expression>),
    Complement(Box<Expression>),
    Not(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    And(Box<[Expression; 2]>),
    Or(Box<[Expression; 2]>),
    Comma(Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
    /// GNU's `a ?: b`.
    OrElse(Box<[Expression; 2]>),
    Assign(Box<Place>, Box<Expression>),
    Update(Box<Update>),
    /// The callee, and then the arguments.
    Call(Vec<Expression>),
    /// GNU's `({ ... })`. Its value is that of the last statement.
    Statements(Block),
    /// `va_arg`, on the list that the operand points to.
    NextArgument(Box<Expression>),
    /// Notes the operand's value under this number.
    Watch(usize, Box<Expression>),
    /// The operand, which gcc gives the type of a wide bit-field. Only within these values does Clang agree.
    Narrow(Box<RangeInclusive<i128>>, Box<Expression>),
    Unsupported(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
pub enum Operator {
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Subtract,
    #[strum(serialize = "*")]
    Multiply,
    #[strum(serialize = "/")]
    Divide,
    #[strum(serialize = "%")]
    Remainder,
    #[strum(serialize = "<<")]
    ShiftLeft,
    #[strum(serialize = ">>")]
    ShiftRight,
    #[strum(serialize = "&")]
    BitAnd,
    #[strum(serialize = "|")]
    BitOr,
    #[strum(serialize = "^")]
    BitXor,
    #[strum(serialize = "==")]
    Equal,
    #[strum(serialize = "!=")]
    Unequal,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    AtMost,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = ">=")]
    AtLeast,
}

/// A compound assignment, an increment or a decrement.
pub struct Update {
    pub operator: Operator,
    pub target: Place,
    pub operand: Expression,
    pub computed_in: TypeId,
    pub yields_old_value: bool,
    /// As [`Operation::Narrow`] has it, for the old value and the new.
    pub narrow: Option<RangeInclusive<i128>>,
}

/// An expression that designates an object.
pub struct Place {
    pub location: Location,
    pub ty: Qualified,
    pub line: u32,
}

pub enum Location {
    Local(usize),
    Static(usize),
    Pointee(Expression),
    /// The member with this index.
    Member(Box<Place>, usize),
    /// The real part of a complex number is 0, and the imaginary part 1.
    Part(Box<Place>, u64),
    /// A compound literal, which this local holds.
    Literal(usize, Initializer),
    /// A struct or a complex number that is only a value, as in `f().x`.
    Temporary(Expression),
    Unsupported(String),
}

impl Initializer {
    /// The offset after its last part. With a flexible array, that may lie beyond the size of its type.
    pub fn end(&self, types: &Types) -> u64 {
        let size_of = |content: &Content| match content {
            Content::Value(_, Some(_)) => 0,
            Content::Value(expression, None) => types.size(expression.ty).unwrap_or(0),
            Content::Bytes(bytes) => bytes.len() as u64,
            Content::Zeros(count) | Content::RestOfUnion(count) => *count,
        };
        self.0.iter().map(|part| part.offset + size_of(&part.content)).max().unwrap_or(0)
    }
}

impl Operator {
    /// Whether a comparison holds of operands in that order, or in none, as with a NaN. `None` for another operator.
    pub fn holds_for(self, order: Option<std::cmp::Ordering>) -> Option<bool> {
        Some(match self {
            Self::Equal => order.is_some_and(|order| order.is_eq()),
            Self::Unequal => order.is_none_or(|order| order.is_ne()),
            Self::Less => order.is_some_and(|order| order.is_lt()),
            Self::AtMost => order.is_some_and(|order| order.is_le()),
            Self::Greater => order.is_some_and(|order| order.is_gt()),
            Self::AtLeast => order.is_some_and(|order| order.is_ge()),
            _ => return None,
        })
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal)
    }
}
