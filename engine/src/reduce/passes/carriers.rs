//! Replaces what only carries a value to the fault, or only makes it unknown, by a plain input or constant.

use std::collections::HashSet;
use std::ops::Range;

use super::{Proposal, input_of, replace, spelled};
use crate::c::edit::Edit;
use crate::c::grammar::{Construct, Field};
use crate::c::query::ancestors;
use crate::c::syntax::Node;
use crate::question::{Type, Value};
use crate::trial::triggers::is_constant;
use crate::trial::typing::{Conversion, Typing, is_truth, literal_value};
use crate::trial::view::{View, is_input};

/// Puts an input in the place of an expression: a new one, or the one that it is computed from, with its value.
pub fn inputs(view: &View) -> Vec<Proposal> {
    let (operands, mut seen, mut steps) = (view.operands(), HashSet::new(), Vec::new());
    let is_computed = |node: &&Node| {
        !is_constant(**node) && !is_truth(**node) && !node.has_effect() && !is_plain_variable(view, **node)
    };
    for &operand in operands.iter().filter(is_computed).filter(|operand| seen.insert(operand.text())) {
        let function = ancestors(operand).find(|outer| outer.is(Construct::FunctionDefinition));
        let value = view.values(operand).pop().filter(|value| value.ty != Type::Pointer && value.is_finite());
        let Some((body, value)) = function.and_then(|function| function.field(Field::Body)).zip(value) else {
            continue;
        };
        let (name, (input, declaration)) = (format!("carried_{}", operand.start()), input_of(view, &[value]));
        let twins =
            operands.iter().filter(|twin| twin.text() == operand.text() && body.range().contains(&twin.start()));
        let with = |name: &str| Proposal::from_iter(twins.clone().flat_map(|twin| replace(*twin, name)));
        let definition = Edit::insert(body.start() + 1, format!(" {} {name} = {input};", value.ty.name()));
        steps.push(with(&name).into_iter().chain(declaration).chain([definition]).collect());
        // What the analyzer has learnt of that input from conditions then still holds of the value.
        if let Some((variable, tape)) = lone_input_of(view, operand) {
            steps.push([with(variable), vec![Edit::replace(tape, value.to_string())]].concat());
        }
    }
    steps
}

/// The one variable in `operand`, if it holds an input, and where the values of that stand.
fn lone_input_of<'a>(view: &View<'a>, operand: Node<'a>) -> Option<(&'a str, Range<usize>)> {
    let mut names = operand.descendants().filter(|part| part.is(Construct::Identifier));
    let name = names.next().filter(|name| *name != operand && names.next().is_none())?.text();
    let declarator = view.mentions(name, 0..operand.start()).first()?.parent()?;
    let input =
        declarator.field(Field::Value).filter(|value| declarator.is(Construct::InitDeclarator) && is_input(*value))?;
    let arguments = input.field(Field::Arguments)?.children();
    Some((name, arguments.get(1)?.start()..arguments.last()?.end()))
}

/// Whether it is a variable that gets an input or a constant, and is only read from then on.
fn is_plain_variable(view: &View, node: Node) -> bool {
    let is_harmless = |mention: &Node| match mention.parent() {
        Some(parent) if parent.is(Construct::InitDeclarator) && parent.field(Field::Declarator) == Some(*mention) => {
            parent.field(Field::Value).is_some_and(|value| is_input(value) || is_constant(value))
        }
        _ => !super::variables::is_changed(mention),
    };
    node.is(Construct::Identifier) && view.mentions(node.text(), 0..view.text.len()).iter().all(is_harmless)
}

/// Gives a constant or an input the type that it is converted to.
pub fn unconverted(view: &View) -> Vec<Proposal> {
    let typing = Typing::of(view);
    let conversions = view.nodes.iter().flat_map(|node| typing.conversions(*node));
    let steps = conversions.filter_map(|conversion @ Conversion { operand, from, to }| {
        if is_input(operand) {
            let matters = conversion.may_change_an_integer() || from.is_float() || to.is_float();
            let tape = operand.field(Field::Arguments)?.children().into_iter().skip(1);
            let values: Vec<Value> = tape
                .map(|value| constant_value(value).and_then(|value| value.convert(from).unwrap_or(value).convert(to)))
                .collect::<Option<_>>()?;
            let (input, declaration) = (matters && !values.is_empty()).then(|| input_of(view, &values))?;
            return Some(replace(operand, input).into_iter().chain(declaration).collect());
        }
        let value = literal_value(operand).filter(|_| conversion.may_change_an_integer())?.convert(to)?;
        Some(super::expressions::replace_twins(operand, &spelled(value)))
    });
    steps.collect()
}

/// A value of an input, which for the least of a type is written as in `(-2147483647 - 1)`.
fn constant_value(node: Node) -> Option<Value> {
    match node.unparenthesized().children()[..] {
        [left, right] if node.unparenthesized().operator() == "-" => {
            let (left, right) = (literal_value(left)?, literal_value(right)?);
            Some(Value::integer(left.ty, left.as_integer()? - right.as_integer()?))
        }
        _ => literal_value(node),
    }
}
