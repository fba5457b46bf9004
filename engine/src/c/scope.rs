//! Which names are visible where, and just enough of their types to spell terms.
//!
//! The exact type of a term is the compiler's business: see `native::probe`.

use std::collections::HashMap;
use std::collections::HashSet;
use std::rc::Rc;

use super::declarations::has_storage;
use super::grammar::{Construct, Field};
use super::lexer::{self, Constant};
use super::syntax::Node;

/// Questions are about values that fit 64 bits and have an order.
const BEYOND_NUMBERS: [&str; 3] = ["_Complex", "complex", "__int128"];

#[derive(Clone, Debug)]
pub enum Shape {
    Number,
    Pointer(Rc<Shape>),
    /// With its length, if that is a literal.
    Array(Rc<Shape>, Option<u64>),
    Record(usize),
    /// A type from a header or a macro, which may be a number.
    Foreign,
    Volatile,
    /// `void`, a function, or anything else that has no value to ask about.
    Opaque,
}

#[derive(Debug, Default)]
pub struct Record<'t> {
    pub members: Vec<Member<'t>>,
    pub is_union: bool,
    /// The offset from which the type is complete.
    pub defined_at: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Member<'t> {
    pub name: &'t str,
    pub shape: Shape,
    pub is_bit_field: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A variable that starts with a value: a parameter, a static, or one with an initializer.
    Initialized,
    /// A local variable that starts without one.
    Uninitialized,
    Typedef,
    Enumerator,
    /// Hides outer names, but may not be asked about.
    Hidden,
}

#[derive(Debug)]
pub struct Binding<'t> {
    pub name: &'t str,
    pub shape: Shape,
    pub meaning: Meaning,
    pub declared_at: usize,
    outer: Scope,
}

/// A point in the program, as the innermost binding visible there.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scope(Option<usize>);

#[derive(Default)]
pub struct Names<'t> {
    bindings: Vec<Binding<'t>>,
    /// A program may have thousands of globals, so typedefs are not looked up by walking a scope.
    typedefs: HashMap<&'t str, Shape>,
    tags: HashMap<&'t str, usize>,
    pub records: Vec<Record<'t>>,
    pub macros: HashSet<&'t str>,
    /// The variables that the file defines somewhere, so that a term may name them where they are only `extern`.
    pub defined_globals: HashSet<&'t str>,
    pub bit_fields: HashSet<&'t str>,
    pub volatile_members: HashSet<&'t str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    File,
    Parameter,
    Block,
    /// Under `#if` or in text that did not parse: the compiler may never see it.
    Doubtful,
}

impl<'t> Names<'t> {
    /// Innermost first, hidden ones included.
    pub fn bindings(&self, scope: Scope) -> impl Iterator<Item = &Binding<'t>> {
        let at = |scope: Scope| scope.0.map(|index| &self.bindings[index]);
        std::iter::successors(at(scope), move |binding| at(binding.outer))
    }

    pub fn lookup(&self, scope: Scope, name: &str) -> Option<&Binding<'t>> {
        let found = self.bindings(scope).find(|binding| binding.name == name);
        found.filter(|_| !self.macros.contains(name))
    }

    /// Adds what a declaration, typedef, parameter or function definition declares.
    pub fn declare(&mut self, node: Node<'t>, place: Place, scope: &mut Scope) {
        let base = self.base_shape(node, scope);
        let (is_extern, is_static) = (has_storage(node, "extern"), has_storage(node, "static"));
        for declarator in node.fields(Field::Declarator) {
            let Some((name, mut shape)) = derive(declarator, base.clone()) else {
                continue;
            };
            if let (Place::Parameter, Shape::Array(element, _)) = (place, &shape) {
                shape = Shape::Pointer(element.clone());
            }
            let meaning = match place {
                _ if node.is(Construct::TypeDefinition) => Meaning::Typedef,
                Place::Doubtful => Meaning::Hidden,
                _ if declarator.is(Construct::InitDeclarator) => Meaning::Initialized,
                _ if is_extern && self.defined_globals.contains(name) => Meaning::Initialized,
                _ if is_extern => Meaning::Hidden,
                Place::Block if !is_static => Meaning::Uninitialized,
                _ => Meaning::Initialized,
            };
            if meaning == Meaning::Typedef {
                let known = if place == Place::Doubtful { Shape::Foreign } else { shape.clone() };
                self.typedefs.insert(name, known);
            }
            self.bind(name, shape, meaning, declarator.end(), scope);
        }
    }

    pub fn bind(&mut self, name: &'t str, shape: Shape, meaning: Meaning, declared_at: usize, scope: &mut Scope) {
        self.bindings.push(Binding { name, shape, meaning, declared_at, outer: *scope });
        *scope = Scope(Some(self.bindings.len() - 1));
    }

    fn base_shape(&mut self, declaration: Node<'t>, scope: &mut Scope) -> Shape {
        let shape = declaration.field(Field::Type).map_or(Shape::Opaque, |t| self.specified(t, scope));
        if is_volatile(declaration) { Shape::Volatile } else { shape }
    }

    /// The shape that a type specifier names, recording the members or enumerators in it.
    pub fn specified(&mut self, specifier: Node<'t>, scope: &mut Scope) -> Shape {
        let text = specifier.text();
        match specifier.kind() {
            Construct::PrimitiveType | Construct::TypeIdentifier if self.typedefs.contains_key(text) => {
                self.typedefs[text].clone()
            }
            Construct::PrimitiveType | Construct::SizedTypeSpecifier if text.contains("volatile") => Shape::Volatile,
            Construct::SizedTypeSpecifier if BEYOND_NUMBERS.iter().any(|word| text.contains(word)) => Shape::Opaque,
            Construct::TypeIdentifier if text.ends_with(')') && self.may_be_volatile(text, *scope) => Shape::Volatile,
            Construct::PrimitiveType => match text {
                "void" => Shape::Opaque,
                "char" | "float" | "double" | "bool" | "size_t" | "ssize_t" | "ptrdiff_t" => Shape::Number,
                _ if text.contains("int") => Shape::Number,
                _ => Shape::Foreign,
            },
            Construct::TypeIdentifier if text == "_Bool" => Shape::Number,
            Construct::TypeIdentifier => Shape::Foreign,
            Construct::SizedTypeSpecifier => Shape::Number,
            Construct::EnumSpecifier => {
                let enumerators = specifier.field(Field::Body).map_or(Vec::new(), Node::children);
                for name in enumerators.iter().filter_map(|e| e.field(Field::Name)) {
                    self.bind(name.text(), Shape::Number, Meaning::Enumerator, name.end(), scope);
                }
                Shape::Number
            }
            Construct::StructSpecifier | Construct::UnionSpecifier => Shape::Record(self.record(specifier, scope)),
            _ => Shape::Opaque,
        }
    }

    /// For `typeof(…)` and `_Atomic(…)`.
    fn may_be_volatile(&self, specifier: &str, scope: Scope) -> bool {
        lexer::tokens(specifier.as_bytes()).iter().map(lexer::Token::text).any(|word| {
            ["volatile", "_Atomic"].contains(&word)
                || self.volatile_members.contains(word)
                || self.lookup(scope, word).is_some_and(|binding| binding.shape.leads_to_volatile())
        })
    }

    fn record(&mut self, specifier: Node<'t>, scope: &mut Scope) -> usize {
        let (tag, body) = (specifier.field(Field::Name).map(Node::text), specifier.field(Field::Body));
        let known = tag.and_then(|tag| self.tags.get(tag).copied());
        let reusable = known.filter(|&id| body.is_none() || self.records[id].defined_at.is_none());
        let id = reusable.unwrap_or_else(|| {
            self.records.push(Record::default());
            self.records.len() - 1
        });
        self.tags.extend(tag.map(|tag| (tag, id)));
        if let Some(body) = body {
            let fields = body.children().into_iter().filter(|field| field.is(Construct::FieldDeclaration));
            let members = fields.flat_map(|field| self.members(field, scope)).collect();
            self.records[id] =
                Record { members, is_union: specifier.is(Construct::UnionSpecifier), defined_at: Some(body.end()) };
        }
        id
    }

    fn members(&mut self, field: Node<'t>, scope: &mut Scope) -> Vec<Member<'t>> {
        let base = self.base_shape(field, scope);
        let is_bit_field = field.children().iter().any(|child| child.is(Construct::BitfieldClause));
        let declared = field.fields(Field::Declarator).into_iter().filter_map(|d| derive(d, base.clone()));
        // The parser invents an empty name for an unnamed bit-field.
        let members = declared.filter(|(name, _)| !name.is_empty()).map(|(name, shape)| {
            self.bit_fields.extend(is_bit_field.then_some(name));
            self.volatile_members.extend(shape.leads_to_volatile().then_some(name));
            Member { name, shape, is_bit_field }
        });
        members.collect()
    }
}

impl Shape {
    pub fn leads_to_volatile(&self) -> bool {
        match self {
            Self::Volatile => true,
            Self::Pointer(inner) | Self::Array(inner, _) => inner.leads_to_volatile(),
            _ => false,
        }
    }
}

fn is_volatile(node: Node) -> bool {
    let qualifiers = node.children().into_iter().filter(|child| child.is(Construct::TypeQualifier));
    qualifiers.map(Node::text).any(|word| word == "volatile" || word == "_Atomic")
}

fn derive<'t>(declarator: Node<'t>, base: Shape) -> Option<(&'t str, Shape)> {
    let shape = match declarator.kind() {
        Construct::PointerDeclarator if is_volatile(declarator) => Shape::Volatile,
        Construct::PointerDeclarator => Shape::Pointer(base.into()),
        Construct::ArrayDeclarator => Shape::Array(base.into(), declarator.field(Field::Size).and_then(literal)),
        Construct::FunctionDeclarator => Shape::Opaque,
        Construct::InitDeclarator | Construct::ParenthesizedDeclarator | Construct::AttributedDeclarator => base,
        _ => return Some((declarator.declared_name()?.text(), base)),
    };
    derive(declarator.inner_declarator()?, shape)
}

/// The value of an integer literal.
pub fn literal(node: Node) -> Option<u64> {
    match lexer::tokens(node.text().as_bytes())[..] {
        [token] => match lexer::constant(&token)? {
            Constant::Integer(value) => value.try_into().ok(),
            Constant::Float(_) => None,
        },
        _ => None,
    }
}
