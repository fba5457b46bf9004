//! A program that is being mutated: its places, and random operands for each.

use bstr::ByteSlice;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::c::edit::Edit;
use crate::c::grammar::{Construct, Field};
use crate::c::query;
use crate::c::scope::{Meaning, Scope, Shape};
use crate::c::syntax::Node;
use crate::seed::sites::Walk;

#[rustfmt::skip]
pub const INTEGER_TYPES: &[&str] = &[
    "_Bool", "char", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long",
    "unsigned long", "long long", "unsigned long long",
];
const OTHER_TYPES: &[&str] = &["float", "double", "long double", "__int128", "unsigned __int128", "_Complex double"];
#[rustfmt::skip]
const EDGE_VALUES: &[&str] = &[
    "0", "1", "(-1)", "2", "7", "8", "31", "32", "63", "64", "127", "128", "255", "256", "(-128)", "65535", "4096",
    "2147483647", "(-2147483647 - 1)", "4294967295u", "4294967296LL", "9223372036854775807LL",
    "18446744073709551615ULL", "0u", "1L", "'a'", "sizeof(int)",
];
const STRINGS: &[&str] = &[r#""""#, r#""a""#, r#""abc""#, r#""r""#, r#""a,b c""#, r#""K=1""#, r#""0123456789abcdef""#];
/// How often an operand is drawn before a plain one is taken.
const TRIES: usize = 8;

pub struct Mutator<'t, 'r> {
    pub text: &'t [u8],
    pub root: Node<'t>,
    pub walk: Walk<'t>,
    pub rng: &'r mut ChaCha8Rng,
    names_made: Vec<String>,
}

/// Where a new statement may stand.
#[derive(Clone, Copy)]
pub struct Gap {
    pub offset: usize,
    pub scope: Scope,
}

impl<'t, 'r> Mutator<'t, 'r> {
    pub fn new(text: &'t [u8], root: Node<'t>, walk: Walk<'t>, rng: &'r mut ChaCha8Rng) -> Self {
        Self { text, root, walk, rng, names_made: Vec::new() }
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.random_ratio(percent, 100)
    }

    /// `choices` must not be empty.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.random_range(0..choices.len())]
    }

    pub fn any_node(&mut self, fits: impl Fn(&Self, Node<'t>) -> bool) -> Option<Node<'t>> {
        let nodes: Vec<Node> = self.root.descendants().filter(|node| fits(self, *node)).collect();
        nodes.choose(self.rng).copied()
    }

    /// Nothing that follows a jump, since an analyzer would not look at it.
    pub fn gap(&mut self) -> Option<Gap> {
        let spots = self.walk.spots.iter().filter(|spot| spot.braces.is_none());
        let live = spots.filter(|spot| !spot.previous.is_some_and(Node::is_jump));
        // No declaration may follow a label.
        let free = live.filter(|spot| !self.text[..spot.point.offset].trim_end().ends_with(b":"));
        let gaps: Vec<Gap> = free.map(|spot| Gap { offset: spot.point.offset, scope: spot.scope }).collect();
        // More is in scope in a later one.
        let [first, second] = [gaps.choose(self.rng)?, gaps.choose(self.rng)?];
        Some(if first.offset > second.offset { *first } else { *second })
    }

    /// Puts each line on a line of its own there.
    pub fn insertion(&self, gap: Gap, lines: &[String]) -> Edit {
        let line_start = self.text[..gap.offset].rfind_byte(b'\n').map_or(0, |end| end + 1);
        let indentation = " ".repeat(self.text[line_start..].iter().take_while(|byte| **byte == b' ').count());
        Edit::insert(gap.offset, lines.iter().map(|line| format!("{line}\n{indentation}")).collect::<String>())
    }

    /// Puts `text` before the function that has this offset.
    pub fn before_the_function(&self, offset: usize, text: String) -> Option<Edit> {
        let items = self.root.children();
        let index = items.iter().position(|item| item.range().contains(&offset))?;
        // An attribute before the function is not part of its node.
        let after_previous =
            |previous: &Node| self.text[previous.end()..].find_byte(b'\n').map(|at| previous.end() + at + 1);
        let start = items[..index].last().map_or(Some(0), after_previous)?;
        Some(Edit::insert(start.min(items[index].start()), text))
    }

    pub fn fresh_name(&mut self, stem: &str) -> String {
        let is_free = |name: &String| !self.text.contains_str(name) && !self.names_made.contains(name);
        let name = (1..).map(|number| format!("{stem}{number}")).find(is_free).unwrap_or_default();
        self.names_made.push(name.clone());
        name
    }

    /// That before the statement which holds the node. Outside functions, it is empty.
    pub fn scope_of(&self, node: Node) -> Scope {
        let holding = self.walk.spots.iter().rfind(|spot| spot.statement().contains(&node.start()));
        holding.map_or_else(Scope::default, |spot| spot.scope)
    }

    /// As far as names and operators tell it.
    pub fn shape_of(&self, node: Node) -> Option<Shape> {
        let of = |field| self.shape_of(node.field(field)?);
        let target = |shape| match shape {
            Shape::Pointer(inner) | Shape::Array(inner, _) => Some(Shape::clone(&inner)),
            _ => None,
        };
        match node.kind() {
            Construct::NumberLiteral | Construct::CharLiteral | Construct::SizeofExpression => Some(Shape::Number),
            Construct::UnaryExpression => Some(Shape::Number),
            Construct::StringLiteral => Some(Shape::Pointer(Shape::Number.into())),
            Construct::Identifier => Some(self.walk.names.lookup(self.scope_of(node), node.text())?.shape.clone()),
            Construct::ParenthesizedExpression => self.shape_of(*node.children().first()?),
            Construct::BinaryExpression if ["+", "-"].contains(&node.operator()) => of(Field::Left),
            Construct::BinaryExpression => Some(Shape::Number),
            Construct::CastExpression if !node.field(Field::Type)?.text().contains(['*', 'v']) => Some(Shape::Number),
            Construct::SubscriptExpression => target(of(Field::Argument)?),
            Construct::PointerExpression if node.operator() == "&" => Some(Shape::Pointer(of(Field::Argument)?.into())),
            Construct::PointerExpression => target(of(Field::Argument)?),
            Construct::FieldExpression => {
                let whole = of(Field::Argument)?;
                let Shape::Record(id) = target(whole.clone()).unwrap_or(whole) else { return None };
                let name = node.field(Field::Member)?.text();
                Some(self.walk.names.records[id].members.iter().find(|member| member.name == name)?.shape.clone())
            }
            _ => None,
        }
    }

    /// Whether any other expression of its type could stand there.
    pub fn is_only_read(node: Node) -> bool {
        let Some(parent) = node.parent() else { return false };
        let is_the = |field| parent.fields(field).contains(&node);
        match parent.kind() {
            Construct::AssignmentExpression => !is_the(Field::Left),
            Construct::PointerExpression => parent.operator() == "*",
            Construct::ParenthesizedExpression => {
                Self::is_only_read(parent) || !parent.parent().is_some_and(|it| it.kind().is_expression())
            }
            Construct::UpdateExpression | Construct::FieldExpression => false,
            // The parentheses of a condition are part of its statement.
            _ if node.is(Construct::ParenthesizedExpression) && parent.kind().is_statement() => false,
            _ => !is_the(Field::Declarator) && !is_the(Field::Function) && !is_the(Field::Name),
        }
    }

    pub fn number_node(&mut self) -> Option<Node<'t>> {
        self.any_node(|mutator, node| {
            matches!(mutator.shape_of(node), Some(Shape::Number))
                && Self::is_only_read(node)
                && query::ancestors(node).any(|outer| outer.is(Construct::CompoundStatement))
        })
    }

    /// A variable or a part of one, the newer the likelier.
    pub fn object(&mut self, scope: Scope) -> Option<(String, Shape)> {
        let variables = self.walk.names.bindings(scope);
        let variables = variables.filter(|it| matches!(it.meaning, Meaning::Initialized | Meaning::Uninitialized));
        let variables: Vec<_> =
            variables.filter(|it| !matches!(it.shape, Shape::Opaque)).map(|it| (it.name, it.shape.clone())).collect();
        let mut index = || (!variables.is_empty()).then(|| self.rng.random_range(0..variables.len()));
        let (name, mut shape) = variables[index()?.min(index()?)].clone();
        let mut text = name.to_owned();
        while self.chance(70) {
            (text, shape) = match &shape {
                Shape::Array(element, length) => {
                    (format!("{text}[{}]", self.index(scope, *length)), Shape::clone(element))
                }
                Shape::Pointer(target) if !matches!(**target, Shape::Opaque) => {
                    (format!("(*{text})"), Shape::clone(target))
                }
                Shape::Record(id) => match self.walk.names.records[*id].members.choose(self.rng) {
                    Some(member) => (format!("{text}.{}", member.name), member.shape.clone()),
                    None => break,
                },
                _ => break,
            };
        }
        Some((text, shape))
    }

    fn index(&mut self, scope: Scope, length: Option<u64>) -> String {
        let length = length.unwrap_or(2).max(1);
        let mut numbers = self
            .walk
            .names
            .bindings(scope)
            .filter(|it| matches!(it.shape, Shape::Number) && it.meaning == Meaning::Initialized);
        match numbers.nth(self.rng.random_range(0..8)) {
            Some(number) if self.rng.random_ratio(1, 2) => format!("(unsigned){} % {length}", number.name),
            _ => self.rng.random_range(0..length).to_string(),
        }
    }

    pub fn object_like(&mut self, scope: Scope, fits: impl Fn(&Shape) -> bool) -> Option<(String, Shape)> {
        (0..TRIES).find_map(|_| self.object(scope).filter(|(_, shape)| fits(shape)))
    }

    pub fn variable_number(&mut self, scope: Scope) -> Option<String> {
        self.object_like(scope, |shape| matches!(shape, Shape::Number | Shape::Volatile)).map(|(text, _)| text)
    }

    pub fn constant(&mut self) -> String {
        if self.chance(50) { self.rng.random_range(0..10).to_string() } else { self.pick(EDGE_VALUES).to_owned() }
    }

    pub fn number(&mut self, scope: Scope) -> String {
        let variable = self.variable_number(scope).filter(|_| self.chance(65));
        variable.unwrap_or_else(|| self.constant())
    }

    /// Of any type of object, so whoever needs a certain one must cast it.
    pub fn pointer(&mut self, scope: Scope) -> String {
        let is_pointer = |shape: &Shape| matches!(shape, Shape::Pointer(_) | Shape::Array(..));
        match (self.rng.random_range(0..20), self.object_like(scope, is_pointer), self.object(scope)) {
            (0, ..) => "(void *)0".into(),
            (1..=2, Some((pointer, _)), _) => format!("((char *){pointer} + (long){})", self.number(scope)),
            (3..=13, Some((pointer, _)), _) => pointer,
            (..=16, _, Some((object, _))) => format!("&{object}"),
            _ => self.string().into(),
        }
    }

    pub fn string(&mut self) -> &'static str {
        self.pick(STRINGS)
    }

    pub fn number_type(&mut self) -> &'static str {
        let types = if self.chance(80) { INTEGER_TYPES } else { OTHER_TYPES };
        self.pick(types)
    }

    pub fn condition(&mut self, scope: Scope) -> String {
        let relation = self.pick(&["==", "!=", "<", "<=", ">", ">="]);
        match self.variable_number(scope).filter(|_| self.chance(75)) {
            Some(number) => format!("{number} {relation} {}", self.number(scope)),
            None if self.chance(60) => format!("{}{}", self.pick(&["", "!"]), self.pointer(scope)),
            None => format!("(char *){} {relation} (char *){}", self.pointer(scope), self.pointer(scope)),
        }
    }
}
