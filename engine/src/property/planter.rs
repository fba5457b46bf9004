//! Writes a statement that stands at the edge of a property: on the last value that fits, or the first that does not.
//!
//! An analyzer's checks go wrong in single forms and contexts, so each statement draws those at random.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::{Property, traits};
use crate::c::DataModel;
use crate::question::{Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Within,
    Beyond,
}

/// What a program has at one moment of one run.
#[derive(Default)]
pub struct Material {
    /// Each integer term with its value.
    pub integers: Vec<(String, Value)>,
    /// Whether a statement's values must be constants. Otherwise they may be computed from an integer term.
    pub needs_constants: bool,
    /// Each array with its length.
    pub arrays: Vec<(String, u64)>,
    /// Each pointer to the start of a block, another name for that, and a scalar in the block.
    pub blocks: Vec<[String; 3]>,
    /// Scalars behind a pointer that is null.
    pub behind_null: Vec<String>,
    /// The words of the program. A bug that needs a kind of data which it lacks would not be about that program.
    /// `None` if any kind will do.
    pub vocabulary: Option<Vec<&'static str>>,
}

impl Material {
    /// Those that [`Material::vocabulary`] is asked about.
    pub const WORDS: [&str; 12] =
        ["float", "double", "struct", "char", "short", "long", "%", "<<", ">>", "memset", "memcpy", "realloc"];
}

/// A statement at the edge.
#[derive(Clone, Debug)]
pub struct Planted {
    /// It holds at the material's moment.
    pub condition: String,
    pub block: String,
    /// The block with a value in the place of the program's term. `None` if it needs an object of the program.
    pub block_by_itself: Option<String>,
}

pub struct Planter<'a> {
    pub(super) material: &'a Material,
    pub(super) rng: &'a mut ChaCha8Rng,
    side: Side,
    /// The term that must have this value for the statement to run.
    guard: Option<&'a (String, Value)>,
    declarations: Vec<String>,
    /// Whether it has taken an array or a pointer from the material.
    pub(super) has_borrowed: bool,
}

/// `long` has 32 bits in some data models.
pub(super) fn name_of(ty: Type) -> String {
    ty.name_under(DataModel::Ilp32)
}

fn literal(value: Value) -> String {
    match value.spelled_under(DataModel::Ilp32) {
        text if text.starts_with('-') => format!("({text})"),
        text => text,
    }
}

/// An expression that is 0 where the term has that value.
fn zero_from(term: &str, value: Value) -> String {
    format!("({term} - {})", literal(value))
}

impl<'a> Planter<'a> {
    pub fn plant(property: Property, side: Side, material: &'a Material, rng: &'a mut ChaCha8Rng) -> Option<Planted> {
        let guard = material.integers.choose(rng);
        let mut planter = Self { material, rng, side, guard, declarations: Vec::new(), has_borrowed: false };
        let statement = (traits(property).plant)(&mut planter)?;
        planter.declarations.push(statement);
        let block = format!("{{ {} }}", planter.declarations.join(" "));
        let (condition, by_itself) = match guard {
            Some((term, value)) => {
                (format!("{term} == {}", literal(*value)), block.replace(&zero_from(term, *value), "0"))
            }
            None => ("1".into(), block.clone()),
        };
        Some(Planted { condition, block, block_by_itself: (!planter.has_borrowed).then_some(by_itself) })
    }

    pub(super) fn is_beyond(&self) -> bool {
        self.side == Side::Beyond
    }

    /// How far past the last value that fits.
    pub(super) fn excess(&self) -> i128 {
        self.is_beyond().into()
    }

    pub(super) fn may_use(&self, word: &str) -> bool {
        self.material.vocabulary.as_ref().is_none_or(|words| words.contains(&word))
    }

    pub(super) fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.random_range(0..choices.len())].clone()
    }

    pub(super) fn integer_type(&mut self) -> Type {
        let mut types = vec![Type::Int, Type::Unsigned, Type::Long, Type::UnsignedLong];
        types.extend([Type::SignedChar, Type::UnsignedChar].into_iter().filter(|_| self.may_use("char")));
        types.extend([Type::Short, Type::UnsignedShort].into_iter().filter(|_| self.may_use("short")));
        self.one_of(&types)
    }

    pub(super) fn float_type(&mut self) -> Option<Type> {
        let types = Vec::from_iter([Type::Float, Type::Double].into_iter().filter(|ty| self.may_use(ty.name())));
        types.choose(self.rng).copied()
    }

    /// Adds what `declaration` writes for a new name, and returns that name.
    pub(super) fn declare(&mut self, declaration: impl FnOnce(&str) -> String) -> String {
        let name = format!("edge{}", self.declarations.len());
        self.declarations.push(declaration(&name));
        name
    }

    /// Adds a statement or a declaration without a name of ours.
    pub(super) fn first(&mut self, text: &str) {
        self.declarations.push(text.to_owned());
    }

    /// An expression with this value, which mostly depends on the program's own.
    pub(super) fn computed(&mut self, value: Value) -> String {
        match self.guard.filter(|_| !self.material.needs_constants && self.rng.random_ratio(3, 4)) {
            Some((term, own)) => format!("({}){} + {}", name_of(value.ty), zero_from(term, *own), literal(value)),
            None => literal(value),
        }
    }

    /// An lvalue that holds this value.
    pub(super) fn holding(&mut self, value: Value) -> String {
        let (ty, initial) = (name_of(value.ty), self.computed(value));
        match self.rng.random_range(0..8) {
            0 => self.declare(|name| format!("{ty} {name}[2] = {{0, {initial}}};")) + "[1]",
            1 if self.may_use("struct") => {
                self.declare(|name| format!("struct {{ int other; {ty} part; }} {name} = {{0, {initial}}};")) + ".part"
            }
            2 => format!("(*{}_at)", self.declare(|name| format!("{ty} {name} = {initial}, *{name}_at = &{name};"))),
            _ => self.declare(|name| format!("{ty} {name} = {initial};")),
        }
    }

    pub(super) fn integer(&mut self, ty: Type, number: i128) -> String {
        self.holding(Value::integer(ty, number))
    }

    /// A right operand, which may also be a constant.
    pub(super) fn operand(&mut self, value: Value) -> String {
        if self.rng.random_ratio(1, 4) { literal(value) } else { self.holding(value) }
    }

    /// A statement that applies the operator, perhaps as a compound assignment. `left` is an lvalue of type `ty`.
    pub(super) fn applying(&mut self, ty: Type, left: &str, operator: &str, right: &str) -> String {
        if self.rng.random_ratio(1, 3) {
            return format!("{left} {operator}= {right};");
        }
        self.using(ty.promoted(), &format!("{left} {operator} {right}"))
    }

    /// A statement that evaluates `expression`, of type `ty`, and keeps its value.
    pub(super) fn using(&mut self, ty: Type, expression: &str) -> String {
        let ty = name_of(ty);
        let result = self.declare(|name| format!("{ty} {name} = 0;"));
        match self.rng.random_range(0..12) {
            0 => format!("if (({result} = {expression}) > 5) {result} = 1;"),
            1 => format!("{result} = {result} ? 1 : {expression};"),
            2 => format!("{result} = !{result} && ({result} = {expression}, 1);"),
            3 => format!("{{ {ty} {result}_list[2] = {{1, {expression}}}; {result} = {result}_list[1]; }}"),
            4 => format!("{result} = ({ty}){{{expression}}};"),
            5 => format!("for ({result} = {expression}; {result} > 5;) break;"),
            6 => format!("{result} = ({result} = 1, {expression});"),
            _ => format!("{result} = {expression};"),
        }
    }

    /// A statement that reads or writes `place`, a number.
    pub(super) fn accessing(&mut self, place: &str) -> String {
        if self.rng.random() {
            return format!("{place} = 0;");
        }
        self.using(Type::Int, &format!("{place} != 0"))
    }
}
