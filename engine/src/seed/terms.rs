//! The side-effect-free expressions to ask about at a site, the most relevant first.

use std::collections::{HashMap, HashSet};

use super::sites::Spot;
use crate::c::grammar::{Construct, Field};
use crate::c::lexer::{self, Class};
use crate::c::scope::{Binding, Meaning, Names, Shape};
use crate::c::syntax::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Number,
    /// Its declared type is not the one that it is promoted to.
    BitField,
    Pointer,
    /// Only the compiler knows whether it is a number.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Term {
    /// Binds at least as tightly as a unary operator.
    pub text: String,
    pub sort: Sort,
    /// The pointers that must be valid to evaluate it, outermost last.
    pub pointers: Vec<String>,
    /// A variable that has had a value since its declaration, so needs no run to show it defined.
    pub is_plain: bool,
    /// The array that it is an element of, with its length.
    pub element_of: Option<(String, u64)>,
}

const LONGEST_EXPRESSION: usize = 60;
const PARTS_PER_VARIABLE: usize = 5;
const DEEPEST_PART: usize = 3;

pub struct Finder<'w, 't> {
    names: &'w Names<'t>,
    /// For each name, the offsets after which it may have been given a value.
    assignments: HashMap<&'t str, Vec<usize>>,
}

impl<'w, 't> Finder<'w, 't> {
    pub fn new(names: &'w Names<'t>, source: &'t [u8]) -> Self {
        let tokens = lexer::tokens(source);
        let mut assignments: HashMap<_, Vec<_>> = HashMap::new();
        for around in tokens.windows(3) {
            let [before, word, after] = around else { continue };
            if word.class == Class::Word && (before.is("&") || after.is("=")) {
                assignments.entry(word.text()).or_default().push(word.start);
            }
        }
        Self { names, assignments }
    }

    pub fn terms(&self, spot: &Spot<'t>, limit: usize) -> Vec<Term> {
        let nearby = [spot.previous, spot.next].into_iter().flatten();
        let words = nearby.flat_map(|statement| {
            let head = &statement.text().as_bytes()[..statement.text().len().min(200)];
            lexer::tokens(head).into_iter().filter(|token| token.class == Class::Word)
        });
        let innermost = self.names.bindings(spot.scope).take(4 * limit).map(|binding| binding.name);
        let mut seen = HashSet::new();
        let names = words.map(|word| word.text()).chain(innermost).filter(|name| seen.insert(*name));
        let variables = names.filter_map(|name| self.variable(spot, name)).take(limit);
        let mut groups: Vec<Vec<Term>> = variables.map(|variable| self.parts_of(variable, spot)).collect();
        groups.insert(groups.len().min(1), self.expressions(spot));

        // One term of each group in turn, so that a large struct does not crowd out the rest.
        let rounds = (0..PARTS_PER_VARIABLE).flat_map(|round| groups.iter().filter_map(move |g| g.get(round)));
        let mut seen = HashSet::new();
        rounds.filter(|term| seen.insert(&term.text)).take(limit).cloned().collect()
    }

    fn variable(&self, spot: &Spot, name: &str) -> Option<&'w Binding<'t>> {
        let binding = self.names.lookup(spot.scope, name)?;
        let has_value = match (binding.meaning, &binding.shape) {
            (Meaning::Initialized, _) => true,
            (Meaning::Uninitialized, Shape::Array(..) | Shape::Record(_)) => true,
            (Meaning::Uninitialized, _) => {
                let since_declaration = binding.declared_at..spot.point.offset;
                self.assignments.get(name)?.iter().any(|at| since_declaration.contains(at))
            }
            _ => false,
        };
        has_value.then_some(binding)
    }

    fn parts_of(&self, variable: &Binding, spot: &Spot) -> Vec<Term> {
        let whole = Term {
            text: variable.name.to_owned(),
            sort: Sort::Unknown,
            pointers: Vec::new(),
            is_plain: variable.meaning == Meaning::Initialized,
            element_of: None,
        };
        let mut parts = Vec::new();
        // The size of a variable-length array is fixed when it is declared, which analyzers forget.
        if let (Shape::Array(_, None), Meaning::Uninitialized) = (&variable.shape, variable.meaning) {
            parts.push(Term { text: format!("sizeof({})", variable.name), sort: Sort::Number, ..whole.clone() });
        }
        self.collect_parts(whole, &variable.shape, DEEPEST_PART, spot, &mut parts);
        // Neighbouring sites start at different parts, so that all get asked about somewhere.
        if parts.len() > PARTS_PER_VARIABLE {
            let skip = spot.point.rank % (parts.len() - 1);
            parts[1..].rotate_left(skip);
        }
        parts
    }

    fn collect_parts(&self, whole: Term, shape: &Shape, depth: usize, spot: &Spot, parts: &mut Vec<Term>) {
        let sort = match shape {
            Shape::Number if whole.sort == Sort::BitField => Some(Sort::BitField),
            Shape::Foreign if whole.sort == Sort::BitField => Some(Sort::BitField),
            Shape::Number => Some(Sort::Number),
            Shape::Foreign => Some(Sort::Unknown),
            Shape::Pointer(_) => Some(Sort::Pointer),
            _ => None,
        };
        parts.extend(sort.map(|sort| Term { sort, ..whole.clone() }));
        if depth == 0 || parts.len() > 8 * PARTS_PER_VARIABLE {
            return;
        }
        let postfixable = match whole.text.starts_with('*') {
            true => format!("({})", whole.text),
            false => whole.text.clone(),
        };
        let element_of = match shape {
            Shape::Array(_, Some(length)) => Some((postfixable.clone(), *length)),
            _ => None,
        };
        let mut descend = |text: String, shape: &Shape, sort, pointer: Option<&String>| {
            let pointers = whole.pointers.iter().chain(pointer).cloned().collect();
            let part = Term { text, sort, pointers, is_plain: false, element_of: element_of.clone() };
            self.collect_parts(part, shape, depth - 1, spot, parts);
        };
        let (record, access, pointer) = match shape {
            Shape::Record(id) => (*id, ".", None),
            Shape::Array(element, length) => {
                for index in sample_indices(length.unwrap_or(1), spot.point.rank as u64) {
                    descend(format!("{postfixable}[{index}]"), element, Sort::Unknown, None);
                }
                return;
            }
            Shape::Pointer(target) => match **target {
                Shape::Record(id) => (id, "->", Some(&whole.text)),
                // A type from a header may be incomplete.
                Shape::Foreign => return,
                _ => return descend(format!("*{}", whole.text), target, Sort::Unknown, Some(&whole.text)),
            },
            _ => return,
        };
        for member in self.members(record, spot) {
            let sort = if member.is_bit_field { Sort::BitField } else { Sort::Unknown };
            descend(format!("{postfixable}{access}{}", member.name), &member.shape, sort, pointer);
        }
    }

    fn members(&self, record: usize, spot: &Spot) -> impl Iterator<Item = &'w crate::c::scope::Member<'t>> {
        let record = &self.names.records[record];
        let is_complete = record.defined_at.is_some_and(|at| at <= spot.point.offset);
        let shows_addresses = record.is_union && record.members.iter().any(|m| matches!(m.shape, Shape::Pointer(_)));
        let members = if is_complete && !shows_addresses { &record.members[..] } else { &[] };
        members.iter().filter(|member| !self.names.macros.contains(member.name))
    }

    /// What the last statement assigned to, and what the next is sure to evaluate first.
    fn expressions(&self, spot: &Spot<'t>) -> Vec<Term> {
        let mut nodes = Vec::new();
        let last = spot.previous.filter(|s| s.is(Construct::ExpressionStatement)).and_then(|s| s.children().pop());
        nodes.extend(last.filter(|e| e.is(Construct::AssignmentExpression)).and_then(|e| e.field(Field::Left)));
        for operand in spot.next.map_or(Vec::new(), first_operands) {
            if !operand.has_effect() {
                evaluated_parts(operand, &mut nodes);
            }
        }
        let declared = spot.next.map_or(Vec::new(), |next| next.fields(Field::Declarator));
        let declared: Vec<_> = declared.iter().filter_map(|d| d.declared_name()).map(Node::text).collect();
        nodes.into_iter().filter_map(|node| self.expression(node, spot, &declared)).collect()
    }

    fn expression(&self, node: Node<'t>, spot: &Spot, about_to_be_hidden: &[&str]) -> Option<Term> {
        let node = node.unparenthesized();
        let text = node.text();
        let fits_a_line = text.len() <= LONGEST_EXPRESSION && !text.contains(['\n', '"', '\\']);
        if node.is(Construct::Identifier) || !fits_a_line || text.contains("/*") || text.contains("void") {
            return None;
        }
        let mut variables = 0;
        for part in node.descendants() {
            let is_safe = match part.kind() {
                Construct::Identifier => {
                    let binding = self.names.lookup(spot.scope, part.text())?;
                    variables += usize::from(binding.meaning != Meaning::Enumerator);
                    !matches!(binding.meaning, Meaning::Typedef | Meaning::Hidden)
                        && !binding.shape.leads_to_volatile()
                        && !about_to_be_hidden.contains(&part.text())
                }
                Construct::FieldIdentifier => !self.names.volatile_members.contains(part.text()),
                Construct::TypeQualifier => part.text() == "const",
                Construct::CompoundLiteralExpression => false,
                _ => true,
            };
            is_safe.then_some(())?;
        }
        let is_bit_field = node.field(Field::Member).is_some_and(|f| self.names.bit_fields.contains(f.text()));
        let binds_tightly = !node.is(Construct::BinaryExpression) && !node.is(Construct::ConditionalExpression);
        (variables > 0 && !node.has_effect()).then(|| Term {
            text: if binds_tightly { text.to_owned() } else { format!("({text})") },
            sort: if is_bit_field { Sort::BitField } else { Sort::Unknown },
            pointers: Vec::new(),
            is_plain: false,
            element_of: None,
        })
    }
}

fn sample_indices(length: u64, variation: u64) -> Vec<u64> {
    match length {
        0..=4 => (0..length).collect(),
        _ => vec![0, length - 1, 1 + variation % (length - 2)],
    }
}

/// The expressions that a statement evaluates before it has had any effect.
fn first_operands(statement: Node) -> Vec<Node> {
    let expression = match statement.kind() {
        Construct::IfStatement | Construct::WhileStatement | Construct::SwitchStatement => {
            statement.field(Field::Condition)
        }
        Construct::ExpressionStatement | Construct::ReturnStatement => statement.children().pop(),
        Construct::Declaration => statement.field(Field::Declarator).and_then(|d| d.field(Field::Value)),
        _ => None,
    };
    let Some(expression) = expression.map(Node::unparenthesized) else {
        return Vec::new();
    };
    match expression.kind() {
        Construct::AssignmentExpression => Vec::from_iter(expression.field(Field::Right)),
        _ => vec![expression],
    }
}

fn evaluated_parts<'t>(node: Node<'t>, parts: &mut Vec<Node<'t>>) {
    let node = node.unparenthesized();
    let operands: &[Field] = match (node.kind(), node.operator()) {
        (Construct::BinaryExpression, "&&" | "||") => &[Field::Left],
        (Construct::BinaryExpression, _) => &[Field::Left, Field::Right],
        (Construct::ConditionalExpression, _) => &[Field::Condition],
        (Construct::CastExpression, _) => &[Field::Value],
        (Construct::UnaryExpression, _) => &[Field::Argument],
        (Construct::SubscriptExpression, _) => &[Field::Index],
        (Construct::FieldExpression, _) | (Construct::PointerExpression, "*") => &[],
        _ => return,
    };
    parts.push(node);
    for operand in operands.iter().filter_map(|name| node.field(*name)) {
        evaluated_parts(operand, parts);
    }
}
