//! Finds where a program has the generator's features, and calls its functions.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, callee, function_name};
use crate::c::source;
use crate::c::syntax::{Node, Tree};
use crate::seed::generate::{Ingredient, Topic};
use crate::trial::triggers::{Scanner, is_constant};
use crate::trial::view::View;

pub fn topics_in(text: &[u8]) -> Result<BTreeSet<Topic>> {
    let tree = Tree::parse_around_errors(text)?;
    let view = View::new(text, &tree);
    let scanner = Scanner::new(&view);
    let mut topics: BTreeSet<_> = marks(&view, &scanner).into_iter().map(|(_, topic)| topic).collect();
    let of_whole_program = scanner.of_whole_program();
    topics.extend(of_whole_program.iter().filter_map(Ingredient::of).map(Topic::Feature));
    Ok(topics)
}

/// The names in the statements that have a wanted topic, and the variables that are made from what those declare.
pub fn names_around(text: &[u8], is_wanted: impl Fn(Topic) -> bool) -> Result<BTreeSet<String>> {
    let tree = Tree::parse_around_errors(text)?;
    let view = View::new(text, &tree);
    let is_a_unit =
        |node: &Node| node.kind().is_statement() || node.is(Construct::Declaration) || node.parent() == Some(view.root);
    let (mut names, mut declared) = (BTreeSet::new(), BTreeSet::new());
    for (node, _) in marks(&view, &Scanner::new(&view)).into_iter().filter(|(_, topic)| is_wanted(*topic)) {
        let Some(unit) = std::iter::once(node).chain(ancestors(node)).find(is_a_unit) else { continue };
        names.extend(names_in(unit));
        declared.extend(declared_by(unit));
        declared.extend(ancestors(node).find(|outer| outer.is(Construct::FunctionDefinition)).map(function_name));
    }
    for declaration in view.all(Construct::Declaration) {
        if names_in(declaration).any(|name| declared.contains(name)) {
            names.extend(declared_by(declaration));
        }
    }
    Ok(names.into_iter().map(String::from).collect())
}

fn names_in<'a>(node: Node<'a>) -> impl Iterator<Item = &'a str> {
    let is_a_name = |part: &Node| part.is(Construct::Identifier) || part.is(Construct::TypeIdentifier);
    node.descendants().filter(is_a_name).map(Node::text)
}

/// Its variables, or its tag.
fn declared_by(node: Node<'_>) -> Vec<&str> {
    let declarators = node.fields(Field::Declarator).into_iter().filter_map(Node::declared_name);
    declarators.chain(node.field(Field::Name)).map(Node::text).collect()
}

fn marks<'a>(view: &View<'a>, scanner: &Scanner<'_, 'a>) -> Vec<(Node<'a>, Topic)> {
    let mut marks = Vec::new();
    for node in scanner.code() {
        let function = callee(node).and_then(Topic::calling);
        // The function says more than the feature that calls it.
        let is_news = |feature: &Ingredient| function.is_none() || feature.functions().is_empty();
        let features = Vec::from_iter(scanner.at(node).iter().filter_map(Ingredient::of).filter(is_news));
        let features = features.into_iter().chain(feature_without_a_trigger(node)).map(Topic::Feature);
        marks.extend(function.into_iter().chain(features).map(|topic| (node, topic)));
    }
    let headers = source::header_ranges(view.text);
    for (offset, trigger) in scanner.spelled() {
        if headers.iter().any(|header| header.contains(&offset)) {
            continue;
        }
        // An attribute is blank to the parser, so it may lie just after the node that it belongs to.
        let before = view.nodes[..view.nodes.partition_point(|node| node.start() <= offset)].last();
        marks.extend(before.copied().zip(Ingredient::of(&trigger).map(Topic::Feature)));
    }
    marks
}

fn feature_without_a_trigger(node: Node) -> Option<Ingredient> {
    let is_of_a_struct = || node.field(Field::Type).is_some_and(|ty| ty.is(Construct::StructSpecifier));
    let declares = |kind| node.field(Field::Declarator).is_some_and(|declarator| declarator.is(kind));
    Some(match node.kind() {
        Construct::AssignmentExpression | Construct::UpdateExpression if is_an_operand(node) => Ingredient::SideEffects,
        Construct::BinaryExpression if is_constant(node) && !node.text().contains("sizeof") => {
            Ingredient::ConstantExpressions
        }
        Construct::AssignmentExpression if node.operator() != "=" => Ingredient::CompoundAssignment,
        Construct::InitializerList if !ancestors(node).any(|outer| outer.is(Construct::FunctionDefinition)) => {
            Ingredient::GlobalAggregates
        }
        Construct::StringLiteral if node.text().starts_with(['u', 'U']) || node.text().contains("\\u") => {
            Ingredient::UnicodeLiterals
        }
        Construct::TypeDefinition | Construct::TypeDescriptor if has_a_variable_length(node) => {
            Ingredient::VariableTypes
        }
        Construct::ParameterDeclaration if is_of_a_struct() && declares(Construct::Identifier) => {
            Ingredient::StructValues
        }
        Construct::FunctionDefinition if is_of_a_struct() && declares(Construct::FunctionDeclarator) => {
            Ingredient::StructValues
        }
        Construct::CallExpression
            if callee(node)?.strip_prefix("__builtin_").is_some_and(Ingredient::has_builtin_form) =>
        {
            Ingredient::BuiltinForms
        }
        _ => return None,
    })
}

fn has_a_variable_length(ty: Node) -> bool {
    let declarators = std::iter::successors(ty.field(Field::Declarator), |outer| outer.inner_declarator());
    declarators.filter_map(|declarator| declarator.field(Field::Size)).any(|size| !is_constant(size))
}

fn is_an_operand(node: Node) -> bool {
    let user = ancestors(node).find(|outer| !outer.is(Construct::ParenthesizedExpression));
    user.is_some_and(|user| !user.kind().is_statement() && !user.is(Construct::CommaExpression))
}
