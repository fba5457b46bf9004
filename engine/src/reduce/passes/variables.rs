//! Makes do with fewer and simpler variables.

use std::collections::HashSet;

use super::{Proposal, as_operand, assignment, input_of, replace};
use crate::c::edit::Edit;
use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, is_literal};
use crate::c::syntax::Node;
use crate::question::{Type, Value};
use crate::trial::view::{View, is_input};

/// A declaration of one variable, and its later mentions.
struct Variable<'a> {
    declaration: Node<'a>,
    /// Without the initializer.
    declarator: Node<'a>,
    name: Node<'a>,
    value: Option<Node<'a>>,
    mentions: Vec<Node<'a>>,
}

impl Variable<'_> {
    fn zero(&self) -> &'static str {
        let is_record = self
            .declaration
            .field(Field::Type)
            .is_some_and(|ty| !ty.is(Construct::PrimitiveType) && !ty.is(Construct::SizedTypeSpecifier));
        if self.declarator.is(Construct::ArrayDeclarator) || is_record && self.declarator == self.name {
            "{0}"
        } else {
            "0"
        }
    }

    /// As in `int *p`.
    fn head(&self) -> &str {
        &self.declaration.text()[..self.declarator.end() - self.declaration.start()]
    }
}

fn variables<'a>(view: &View<'a>) -> Vec<Variable<'a>> {
    let variables = view.all(Construct::Declaration).filter_map(|declaration| {
        let [whole] = declaration.fields(Field::Declarator)[..] else { return None };
        let declarator = if whole.is(Construct::InitDeclarator) { whole.inner_declarator()? } else { whole };
        let name = declarator.declared_name()?;
        let scope = declaration.parent().filter(|parent| !parent.is(Construct::ForStatement))?;
        let is_function = name.parent().is_some_and(|parent| parent.is(Construct::FunctionDeclarator));
        (!is_function && !declaration.text().is_empty()).then(|| Variable {
            declaration,
            declarator,
            name,
            value: whole.field(Field::Value),
            mentions: view.mentions(name.text(), declaration.end()..scope.end()),
        })
    });
    variables.collect()
}

/// `int x = 0; … x = e;` becomes `int x = e;`.
pub fn declared_when_assigned(view: &View) -> Vec<Proposal> {
    let steps = variables(view).into_iter().filter_map(|variable| {
        let statement = ancestors(*variable.mentions.first()?).find(|outer| outer.kind().is_statement())?;
        let (target, value) = assignment(statement).filter(|(target, _)| *target == variable.mentions[0])?;
        let mut step = [replace(variable.declaration, ""), replace(target, variable.head())].concat();
        match view.mentions(variable.name.text(), value.range())[..] {
            [] => {}
            [only] => step.extend(replace(only, as_operand(variable.value?))),
            _ => return None,
        }
        Some(step)
    });
    steps.collect()
}

pub(super) fn is_changed(mention: &Node) -> bool {
    mention.parent().is_some_and(|parent| match parent.kind() {
        Construct::AssignmentExpression => parent.field(Field::Left) == Some(*mention),
        Construct::PointerExpression => parent.operator() == "&",
        kind => kind == Construct::UpdateExpression,
    })
}

/// Puts a variable's initial value in place of its uses.
pub fn substituted(view: &View) -> Vec<Proposal> {
    let constant = variables(view).into_iter().filter(|variable| !variable.mentions.iter().any(is_changed));
    let steps = constant.filter_map(|variable| {
        let value = variable
            .value
            .filter(|value| {
                !value.is(Construct::InitializerList) && !variable.declarator.is(Construct::ArrayDeclarator)
            })?
            .unparenthesized();
        let is_cheap = is_literal(value) || value.is(Construct::Identifier) || value.is(Construct::PointerExpression);
        // An input in a variable of its own reads better, unless it only moves to another variable.
        let only_moves = || {
            variable.mentions[0].parent().is_some_and(|parent| {
                parent.is(Construct::InitDeclarator) || parent.is(Construct::AssignmentExpression)
            })
        };
        if !is_cheap && (variable.mentions.len() != 1 || is_input(value) && !only_moves()) {
            return None;
        }
        let with = |text: String| {
            let uses = variable.mentions.iter().flat_map(|mention| replace(*mention, &text[..]));
            uses.chain(replace(variable.declaration, "")).collect::<Proposal>()
        };
        Some(with(as_operand(value)))
    });
    steps.collect()
}

/// Gives every local a first value, so that deleting an assignment brings in no uninitialised read.
pub fn all_initialized(view: &View) -> Vec<Proposal> {
    let is_plain = |variable: &Variable| {
        let has_variable_length =
            variable.declarator.descendants().any(|part| part.is(Construct::Identifier) && part != variable.name);
        variable.declaration.parent() != Some(view.root)
            && !variable.declaration.text().starts_with("extern")
            && !has_variable_length
    };
    let bare = variables(view).into_iter().filter(|variable| variable.value.is_none() && is_plain(variable));
    vec![bare.map(|variable| Edit::insert(variable.declarator.end(), format!(" = {}", variable.zero()))).collect()]
}

/// Gives a value to each local that is read before it gets one, as far as the text shows.
pub fn initialized(view: &View) -> Vec<Proposal> {
    let bare = variables(view)
        .into_iter()
        .filter(|variable| variable.value.is_none() && variable.declaration.parent() != Some(view.root));
    let steps = bare.filter(|variable| variable.mentions.first().is_some_and(|first| !is_changed(first))).flat_map(
        |variable| {
            let with = |value: &str| Edit::insert(variable.declarator.end(), format!(" = {value}"));
            let (input, declaration) = input_of(view, &[Value::integer(Type::Int, 0)]);
            [vec![with(variable.zero())], declaration.into_iter().chain([with(&input)]).collect()]
        },
    );
    steps.collect()
}

/// Moves a global that one function uses into it.
pub fn localized(view: &View) -> Vec<Proposal> {
    let globals = variables(view).into_iter().filter(|variable| variable.declaration.parent() == Some(view.root));
    let steps = globals.filter_map(|variable| {
        let function = ancestors(*variable.mentions.first()?).find(|outer| outer.is(Construct::FunctionDefinition))?;
        variable.mentions.last().filter(|last| last.end() < function.end())?;
        let local = format!(" {} = {};", variable.head(), variable.value.map_or(variable.zero(), Node::text));
        Some(vec![
            Edit::delete(variable.declaration.range()),
            Edit::insert(function.field(Field::Body)?.start() + 1, local),
        ])
    });
    steps.collect()
}

fn is_access(node: &Node) -> bool {
    node.is(Construct::SubscriptExpression)
        || node.is(Construct::FieldExpression)
        || node.is(Construct::PointerExpression) && node.operator() == "*"
}

/// An access's text without its indices, so that `a[0]` and `a[i]` are one.
fn shape(access: Node) -> String {
    let mut depth = 0;
    let outside = access.text().chars().filter(|&character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        depth == 0 && !character.is_whitespace() && !"()".contains(character)
    });
    outside.collect()
}

/// Replaces a member, an element or a pointer's target by a plain variable.
pub fn scalars(view: &View) -> Vec<Proposal> {
    let mut seen = HashSet::new();
    let accesses = view.operands().into_iter().filter(is_access).filter(|access| seen.insert(access.text()));
    let steps = accesses.filter_map(|access| {
        let first = *view.values(access).first().filter(|value| value.is_finite())?;
        let name = format!("scalar_{}", access.start());
        let with = |is_same: &dyn Fn(&Node) -> bool, (value, declared): (String, Option<Edit>)| {
            let twins: Vec<Node> = view.nodes.iter().copied().filter(is_access).filter(is_same).collect();
            let body =
                ancestors(*twins.first()?).find(|outer| outer.is(Construct::FunctionDefinition))?.field(Field::Body)?;
            let at = if twins.last()?.end() < body.end() { body.start() + 1 } else { 0 };
            let declaration = Edit::insert(at, format!(" {} {name} = {value};", first.ty.name()));
            Some(
                twins
                    .into_iter()
                    .flat_map(|twin| replace(twin, &name[..]))
                    .chain(declared)
                    .chain([declaration])
                    .collect::<Proposal>(),
            )
        };
        let (constant, is_alike) = ((first.to_string(), None), |other: &Node| shape(*other) == shape(access));
        let by_text = with(&|other| other.text() == access.text(), constant.clone())?;
        Some([with(&is_alike, constant)?, by_text, with(&is_alike, input_of(view, &[first]))?])
    });
    steps.flatten().collect()
}
