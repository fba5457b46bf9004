//! Makes types plainer.

use std::ops::Range;

use super::{Proposal, declare_input, replace, spelled};
use crate::c::edit::Edit;
use crate::c::grammar::{Construct, Field};
use crate::c::lexer;
use crate::c::query::function_name;
use crate::c::syntax::Node;
use crate::question::{Type, Value};
use crate::trial::typing::literal_value;
use crate::trial::view::{View, is_input};

const QUALIFIERS: &[&str] = &[
    "static",
    "extern",
    "const",
    "volatile",
    "register",
    "inline",
    "restrict",
    "__restrict",
    "__inline",
    "__const",
    "__extension__",
];

/// A function that is only declared is the library's, and has the type that it has.
fn library_prototypes(view: &View) -> Vec<Range<usize>> {
    let defined: Vec<_> = view.all(Construct::FunctionDefinition).map(function_name).collect();
    let is_of_library = |declaration: &Node| {
        let functions = declaration.descendants().filter(|part| part.is(Construct::FunctionDeclarator));
        let mut names = functions.filter_map(|function| function.field(Field::Declarator));
        names.any(|name| name.is(Construct::Identifier) && !defined.contains(&name.text()))
    };
    view.all(Construct::Declaration).filter(is_of_library).map(Node::range).collect()
}

/// Spells out typedefs, and drops qualifiers, attributes and members that nothing names.
pub fn plainer(view: &View) -> Vec<Proposal> {
    let tokens = lexer::tokens(view.text);
    let (mut steps, prototypes) = (Vec::new(), library_prototypes(view));
    for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.directive.is_none()) {
        let is_needed = token.text().ends_with("const") && prototypes.iter().any(|range| range.contains(&token.start));
        if QUALIFIERS.contains(&token.text()) && !is_needed {
            steps.push(vec![Edit::delete(token.range())]);
        } else if token.is("__attribute__") {
            steps.extend(
                lexer::closing(&tokens, index + 1).map(|end| vec![Edit::delete(token.start..tokens[end].end())]),
            );
        }
    }
    let aliases: Vec<(Node, Node, Node)> = view
        .all(Construct::TypeDefinition)
        .filter_map(|d| Some((d, d.field(Field::Type)?, d.field(Field::Declarator)?)))
        .collect();
    for &(definition, meaning, name) in &aliases {
        // A chain of typedefs is spelled out from its end, a link at a time.
        if name.inner_declarator().is_some()
            || meaning.field(Field::Body).is_some()
            || aliases.iter().any(|alias| alias.2.text() == meaning.text())
        {
            continue;
        }
        let uses = tokens.iter().filter(|token| token.is(name.text()) && token.start >= definition.end());
        steps.push(
            uses.map(|token| Edit::replace(token.range(), meaning.text())).chain(replace(definition, "")).collect(),
        );
    }
    let is_unnamed = |member: &Node| {
        let names = member.fields(Field::Declarator).into_iter().filter_map(Node::declared_name);
        names.into_iter().all(|name| tokens.iter().filter(|token| token.is(name.text())).count() <= 1)
    };
    let has_siblings = |member: &Node| {
        member.parent().is_some_and(|list| !list.children().iter().all(is_unnamed) || list.children()[0] != *member)
    };
    steps.extend(
        view.all(Construct::FieldDeclaration).filter(is_unnamed).filter(has_siblings).map(|member| replace(member, "")),
    );
    steps
}

/// Tries `int` for every arithmetic type, and then a plainer spelling of the same kind of type.
pub fn ints(view: &View) -> Vec<Proposal> {
    let is_arithmetic = |node: &Node| {
        node.is(Construct::SizedTypeSpecifier)
            || node.is(Construct::EnumSpecifier)
            || node.is(Construct::PrimitiveType)
            || node.text() == "_Bool"
    };
    let is_of_input = |holder: &Node| {
        holder
            .field(Field::Declarator)
            .and_then(Node::declared_name)
            .is_some_and(|name| name.text().contains("nondet_"))
    };
    let prototypes = library_prototypes(view);
    let is_of_library = |holder: Node| prototypes.iter().any(|range| range.contains(&holder.start()));
    let holders = view.nodes.iter().filter(|holder| !holder.is(Construct::SizedTypeSpecifier) && !is_of_input(holder));
    let typed = holders.filter_map(|holder| Some((*holder, holder.field(Field::Type).filter(is_arithmetic)?)));
    let typed: Vec<_> =
        typed.filter(|(holder, ty)| !["int", "void"].contains(&ty.text()) && !is_of_library(*holder)).collect();

    let as_int = |input: Node| -> Proposal {
        let function = input.field(Field::Arguments).and_then(|list| list.children().first()?.field(Field::Function));
        let renamed = function
            .filter(|function| !function.text().ends_with("nondet_int"))
            .map(|function| replace(function, "__VERIFIER_nondet_int"));
        renamed.unwrap_or_default()
    };
    let declared = |mut step: Proposal| {
        step.extend(
            declare_input(view, "int", "int").filter(|_| step.iter().any(|edit| edit.text.ends_with(b"nondet_int"))),
        );
        step
    };
    let inputs = || view.nodes.iter().copied().filter(|node| is_input(*node));
    let everything = typed.iter().flat_map(|(_, ty)| replace(*ty, "int")).chain(inputs().flat_map(as_int));
    let mut steps =
        vec![declared(everything.chain(view.nodes.iter().flat_map(|node| as_int_literal(*node))).collect())];
    for &(holder, ty) in &typed {
        let input = holder
            .field(Field::Declarator)
            .and_then(|declarator| declarator.field(Field::Value))
            .filter(|value| is_input(*value));
        steps.extend(input.map(|input| declared([replace(ty, "int"), as_int(input)].concat())));
        steps.push(replace(ty, "int"));
    }
    steps.extend(inputs().map(as_int).map(declared));
    steps.extend(view.all(Construct::BitfieldClause).map(|width| replace(width, "")));
    steps
}

/// An `int` among operands of another type would bring in a conversion.
fn as_int_literal(node: Node) -> Proposal {
    let Some(value) = literal_value(node).filter(|value| node.is(Construct::NumberLiteral) && value.ty != Type::Int)
    else {
        return Vec::new();
    };
    let number = value.as_integer().unwrap_or_else(|| value.as_float().map_or(0, |number| i128::from(number as i32)));
    replace(node, spelled(Value::integer(Type::Int, number)))
}
