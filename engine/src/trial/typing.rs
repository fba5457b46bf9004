//! The types of a draft's expressions, and the conversions between them, as far as its own text tells.
//!
//! Nothing here decides whether a case shows a bug, so a type that it does not know only makes a guess rougher.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::view::{View, is_input};
use crate::c::grammar::{Construct, Field};
use crate::c::lexer::{self, Constant};
use crate::c::query::{ancestors, callee};
use crate::c::syntax::Node;
use crate::native::input_type;
use crate::question::{Type, Value};

const COMPARISONS: [&str; 6] = ["<", "<=", "==", "!=", ">=", ">"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CType {
    Number(Type),
    Enum,
    BitField,
    Pointer(Box<CType>),
    Array(Box<CType>),
    /// A struct or a union, by the place of its body in the text.
    Record(usize),
    /// With its result and its parameters.
    Function(Box<CType>, Vec<CType>),
    Unknown,
}

/// An operand that is converted from one arithmetic type to another, by a cast or implicitly.
#[derive(Clone, Copy)]
pub struct Conversion<'a> {
    pub operand: Node<'a>,
    pub from: Type,
    pub to: Type,
}

#[derive(Default)]
pub struct Typing<'a> {
    /// For variables, functions and typedefs: where each declaration holds, in the order of the text.
    names: HashMap<&'a str, Vec<(Range<usize>, CType)>>,
    typedefs: HashSet<&'a str>,
    tags: HashMap<&'a str, usize>,
    members: HashMap<usize, Vec<(&'a str, CType)>>,
}

pub fn is_comparison(node: Node) -> bool {
    node.is(Construct::BinaryExpression) && COMPARISONS.contains(&node.operator())
}

pub fn is_logical(node: Node) -> bool {
    // The parser takes `(a) && b` for a cast of `&&b`.
    let is_a_false_cast = || node.field(Field::Value).is_some_and(|value| value.text().starts_with("&&"));
    node.is(Construct::BinaryExpression) && ["&&", "||"].contains(&node.operator())
        || node.is(Construct::CastExpression) && is_a_false_cast()
}

/// Whether its value can only be 0 or 1.
pub fn is_truth(node: Node) -> bool {
    let node = node.unparenthesized();
    is_comparison(node) || is_logical(node) || node.operator() == "!"
}

/// The value of a number that is written out.
pub fn literal_value(node: Node) -> Option<Value> {
    let node = node.unparenthesized();
    let text = node.is(Construct::NumberLiteral).then(|| node.text().to_ascii_lowercase())?;
    let sign = if text.starts_with('-') { -1 } else { 1 };
    Some(match lexer::constant(lexer::tokens(text.as_bytes()).last()?)? {
        Constant::Float(number) => {
            Value::float(if text.ends_with('f') { Type::Float } else { Type::Double }, f64::from(sign) * number)
        }
        Constant::Integer(number) => {
            let (is_unsigned, is_decimal) = (text.contains('u'), !text.trim_start_matches('-').starts_with('0'));
            let is_allowed = |ty: &Type| {
                let fits_the_suffix = if ty.is_signed() { !is_unsigned } else { is_unsigned || !is_decimal };
                fits_the_suffix && (ty.bits() == 64 || !text.contains('l')) && number <= ty.limits().1
            };
            let ty = [Type::Int, Type::Unsigned, Type::Long].into_iter().find(is_allowed);
            Value::integer(ty.unwrap_or(Type::UnsignedLong), i128::from(sign) * number)
        }
    })
}

/// For `unsigned short int`, `uint8_t` and the like.
fn arithmetic_type(text: &str) -> Option<Type> {
    let has = |part: &str| text.contains(part);
    let [signed, unsigned] = match () {
        () if has("_Bool") || has("bool") => return Some(Type::Bool),
        () if has("double") => return Some(Type::Double),
        () if has("float") => return Some(Type::Float),
        () if has("char") || has("int8_t") => [Type::SignedChar, Type::UnsignedChar],
        () if has("short") || has("int16_t") => [Type::Short, Type::UnsignedShort],
        () if has("long") || has("int64_t") || has("size_t") || has("ptr") => [Type::Long, Type::UnsignedLong],
        () if has("int") || has("signed") => [Type::Int, Type::Unsigned],
        () => return None,
    };
    Some(if has("unsigned") || has("uint") || text == "size_t" { unsigned } else { signed })
}

impl CType {
    /// The type in which its value takes part in arithmetic.
    pub fn number(&self) -> Option<Type> {
        match self {
            Self::Number(ty) => Some(*ty),
            Self::Enum | Self::BitField => Some(Type::Int),
            _ => None,
        }
    }

    /// What a pointer points to, or an array holds.
    pub fn target(&self) -> Option<&Self> {
        match self {
            Self::Pointer(target) | Self::Array(target) => Some(target),
            _ => None,
        }
    }
}

impl Conversion<'_> {
    /// Whether it may turn an integer into another one.
    pub fn may_change_an_integer(&self) -> bool {
        if !self.from.is_integer() || !self.to.is_integer() {
            return false;
        }
        let (least, greatest) = match literal_value(self.operand).and_then(Value::as_integer) {
            Some(number) => (number, number),
            None if is_truth(self.operand) => (0, 1),
            None => self.from.limits(),
        };
        least < self.to.limits().0 || greatest > self.to.limits().1
    }
}

impl<'a> Typing<'a> {
    pub fn of(view: &View<'a>) -> Self {
        let mut typing = Self::default();
        for &node in &view.nodes {
            match node.kind() {
                Construct::StructSpecifier | Construct::UnionSpecifier => {
                    if let Some((tag, body)) = node.field(Field::Name).zip(node.field(Field::Body)) {
                        typing.tags.insert(tag.text(), body.start());
                    }
                }
                Construct::FieldDeclaration => typing.declare_members(node),
                Construct::Declaration | Construct::TypeDefinition | Construct::FunctionDefinition => {
                    typing.declare(node, node.parent());
                }
                Construct::ParameterDeclaration => {
                    let holders = [Construct::FunctionDefinition, Construct::Declaration, Construct::TypeDefinition];
                    typing.declare(node, ancestors(node).find(|outer| holders.contains(&outer.kind())));
                }
                _ => {}
            }
        }
        typing
    }

    fn declare(&mut self, declaration: Node<'a>, scope: Option<Node>) {
        let scope = declaration.start()..scope.map_or(declaration.end(), Node::end);
        for declarator in declaration.fields(Field::Declarator) {
            let Some(name) = declarator.declared_name() else { continue };
            let ty = self.declared(declaration, Some(declarator));
            self.typedefs.extend(declaration.is(Construct::TypeDefinition).then_some(name.text()));
            self.names.entry(name.text()).or_default().push((scope.clone(), ty));
        }
    }

    fn declare_members(&mut self, declaration: Node<'a>) {
        let is_bit_field = declaration.children().iter().any(|part| part.is(Construct::BitfieldClause));
        let record = declaration.parent().map_or(0, Node::start);
        for declarator in declaration.fields(Field::Declarator) {
            let Some(name) = declarator.declared_name() else { continue };
            let ty = if is_bit_field { CType::BitField } else { self.declared(declaration, Some(declarator)) };
            self.members.entry(record).or_default().push((name.text(), ty));
        }
    }

    /// The type that `declaration` gives with this one of its declarators.
    pub fn declared(&self, declaration: Node, declarator: Option<Node>) -> CType {
        let mut ty = declaration.field(Field::Type).map_or(CType::Unknown, |specifier| self.specified(specifier));
        for part in std::iter::successors(declarator, |part| part.inner_declarator()) {
            ty = match part.kind() {
                kind if kind.is_pointer_declarator() => CType::Pointer(ty.into()),
                Construct::ArrayDeclarator => CType::Array(ty.into()),
                Construct::FunctionDeclarator | Construct::AbstractFunctionDeclarator => {
                    let parameters = part.field(Field::Parameters).map_or(Vec::new(), Node::children);
                    let types = parameters.iter().map(|it| self.declared(*it, it.field(Field::Declarator)));
                    CType::Function(ty.into(), types.collect())
                }
                _ => ty,
            };
        }
        ty
    }

    fn specified(&self, specifier: Node) -> CType {
        match specifier.kind() {
            Construct::EnumSpecifier => CType::Enum,
            Construct::StructSpecifier | Construct::UnionSpecifier => {
                let by_tag = || self.tags.get(specifier.field(Field::Name)?.text()).copied();
                specifier.field(Field::Body).map(Node::start).or_else(by_tag).map_or(CType::Unknown, CType::Record)
            }
            _ if self.typedefs.contains(specifier.text()) => self.named(specifier).unwrap_or(CType::Unknown),
            Construct::TypeIdentifier if specifier.text() != "_Bool" => CType::Unknown,
            _ => arithmetic_type(specifier.text()).map_or(CType::Unknown, CType::Number),
        }
    }

    fn named(&self, name: Node) -> Option<CType> {
        let declarations = self.names.get(name.text())?;
        declarations.iter().rfind(|(scope, _)| scope.contains(&name.start())).map(|(_, ty)| ty.clone())
    }

    fn type_in(&self, node: Node, field: Field) -> CType {
        node.field(field).map_or(CType::Unknown, |part| self.type_of(part))
    }

    pub fn type_of(&self, expression: Node) -> CType {
        self.known_type_of(expression.unparenthesized()).unwrap_or(CType::Unknown)
    }

    fn known_type_of(&self, node: Node) -> Option<CType> {
        let promoted = |field| Some(CType::Number(self.type_in(node, field).number()?.promoted()));
        Some(match node.kind() {
            _ if is_truth(node) => CType::Number(Type::Int),
            Construct::NumberLiteral => CType::Number(literal_value(node)?.ty),
            Construct::CharLiteral => CType::Number(Type::Int),
            // A name without a declaration is an enumerator.
            Construct::Identifier => self.named(node).unwrap_or(CType::Number(Type::Int)),
            Construct::SizeofExpression => CType::Number(Type::UnsignedLong),
            Construct::CastExpression | Construct::CompoundLiteralExpression => {
                let descriptor = node.field(Field::Type)?;
                self.declared(descriptor, descriptor.field(Field::Declarator))
            }
            Construct::PointerExpression if node.operator() == "&" => {
                CType::Pointer(self.type_in(node, Field::Argument).into())
            }
            Construct::PointerExpression | Construct::SubscriptExpression => {
                self.type_in(node, Field::Argument).target()?.clone()
            }
            Construct::FieldExpression => {
                let (holder, name) = (self.type_in(node, Field::Argument), node.field(Field::Member)?.text());
                let CType::Record(record) = holder.target().unwrap_or(&holder) else { return None };
                self.members.get(record)?.iter().find(|member| member.0 == name)?.1.clone()
            }
            Construct::CallExpression => self.result_of(node)?,
            Construct::AssignmentExpression => self.type_in(node, Field::Left),
            Construct::UpdateExpression => self.type_in(node, Field::Argument),
            Construct::CommaExpression => self.type_in(node, Field::Right),
            Construct::UnaryExpression => promoted(Field::Argument)?,
            Construct::BinaryExpression if ["<<", ">>"].contains(&node.operator()) => promoted(Field::Left)?,
            Construct::BinaryExpression => self.common(node, [Field::Left, Field::Right])?,
            Construct::ConditionalExpression => self.common(node, [Field::Consequence, Field::Alternative])?,
            _ => return None,
        })
    }

    fn result_of(&self, call: Node) -> Option<CType> {
        if is_input(call) {
            let function = callee(*call.field(Field::Arguments)?.children().first()?)?;
            return input_type(function.split_once("nondet_")?.1).map(CType::Number);
        }
        let function = self.type_in(call, Field::Function);
        match function.target().unwrap_or(&function) {
            CType::Function(result, _) => Some(CType::clone(result)),
            _ => None,
        }
    }

    fn common(&self, node: Node, operands: [Field; 2]) -> Option<CType> {
        let [left, right] = operands.map(|field| self.type_in(node, field));
        Some(match (left.target(), right.target()) {
            (Some(_), Some(_)) if node.operator() == "-" => CType::Number(Type::Long),
            (Some(target), _) | (_, Some(target)) => CType::Pointer(target.clone().into()),
            (None, None) => CType::Number(left.number()?.common(right.number()?)),
        })
    }

    /// Those that `node` applies to its own operands.
    pub fn conversions(&self, node: Node<'a>) -> Vec<Conversion<'a>> {
        let converted = self.destinations(node).unwrap_or_default().into_iter().filter_map(|(operand, ty)| {
            let (source, CType::Number(to)) = (self.type_of(operand), ty) else { return None };
            // Among integers, bit-fields and enums have rules of their own.
            let from = source.number().filter(|_| matches!(source, CType::Number(_)) || to.is_float())?;
            (from != to).then_some(Conversion { operand, from, to })
        });
        converted.chain(self.conversion_back(node)).collect()
    }

    /// That of `a++` or `a += b`, from the type in which it computes to the type of `a`.
    fn conversion_back(&self, node: Node<'a>) -> Option<Conversion<'a>> {
        let other = match node.kind() {
            Construct::UpdateExpression => Type::Int,
            Construct::AssignmentExpression if node.operator() != "=" => self.type_in(node, Field::Right).number()?,
            _ => return None,
        };
        let CType::Number(to) = self.type_of(node) else { return None };
        (to.common(other) != to).then_some(Conversion { operand: node, from: to.common(other), to })
    }

    /// The operands of `node`, each with the type that it is brought to.
    pub fn destinations(&self, node: Node<'a>) -> Option<Vec<(Node<'a>, CType)>> {
        let both = |fields: [Field; 2]| {
            let common = self.common(node, fields)?;
            fields.iter().map(|field| Some((node.field(*field)?, common.clone()))).collect()
        };
        match node.kind() {
            Construct::CastExpression => Some(vec![(node.field(Field::Value)?, self.type_of(node))]),
            Construct::AssignmentExpression => Some(vec![(node.field(Field::Right)?, self.type_of(node))]),
            Construct::InitDeclarator => {
                Some(self.initialized(node.field(Field::Value)?, self.declared(node.parent()?, Some(node))))
            }
            Construct::BinaryExpression if !["&&", "||", "<<", ">>"].contains(&node.operator()) => {
                both([Field::Left, Field::Right])
            }
            Construct::ConditionalExpression => both([Field::Consequence, Field::Alternative]),
            Construct::CallExpression => {
                let CType::Function(_, parameters) = self.type_in(node, Field::Function) else { return None };
                Some(node.field(Field::Arguments)?.children().into_iter().zip(parameters).collect())
            }
            Construct::ReturnStatement => {
                let function = ancestors(node).find(|outer| outer.is(Construct::FunctionDefinition))?;
                let CType::Function(result, _) = self.declared(function, function.field(Field::Declarator)) else {
                    return None;
                };
                Some(vec![(*node.children().first()?, *result)])
            }
            _ => None,
        }
    }

    fn initialized(&self, value: Node<'a>, ty: CType) -> Vec<(Node<'a>, CType)> {
        if !value.is(Construct::InitializerList) {
            return vec![(value, ty)];
        }
        let type_at = |index: usize| match &ty {
            CType::Record(record) => Some(self.members.get(record)?.get(index)?.1.clone()),
            other => other.target().cloned(),
        };
        let parts = value.children().into_iter().enumerate();
        parts.filter_map(|(index, part)| Some(self.initialized(part, type_at(index)?))).flatten().collect()
    }
}
