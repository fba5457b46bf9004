//! Deletes, in one step, the statements that no question seems to depend on. Going by names alone
//! is rough, but a wrong guess costs only one trial.

use std::collections::HashSet;

use anyhow::Result;
use bstr::BString;

use super::statements::is_deletable;
use super::{Proposal, replace, without_unused};
use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, callee, function_name, statements_in};
use crate::c::syntax::{Node, Tree};
use crate::c::{edit, lexer};
use crate::trial::view::{View, is_question};

pub fn irrelevant(view: &View) -> Vec<Proposal> {
    vec![slice(view, false), slice(view, true)]
}

/// A draft's text, without what its questions seem not to depend on.
pub fn sliced(text: &[u8]) -> Result<BString> {
    let tree = Tree::parse(text)?;
    Ok(without_unused(&edit::apply(text, slice(&View::new(text, &tree), true))))
}

/// A draft's text that evaluates nothing on these lines, which count from 0. An initializer or a condition becomes 0.
pub fn without_code_on(text: &[u8], lines: &[usize]) -> Result<BString> {
    let tree = Tree::parse(text)?;
    let is_on_a_line = |node: &Node| {
        let own = lexer::line_at(text, node.start())..=lexer::line_at(text, node.end());
        lines.iter().any(|line| own.contains(line))
    };
    let view = View::new(text, &tree);
    let parts = view.nodes.iter().filter_map(|&node| match node.kind() {
        Construct::ExpressionStatement if is_deletable(node) => Some((node, ";")),
        Construct::InitDeclarator => Some((node.field(Field::Value)?, "{0}")),
        Construct::ReturnStatement => Some((*node.children().first()?, "0")),
        _ => Some((node.field(Field::Condition)?, "(0)")),
    });
    let edits = parts.filter(|(part, _)| is_on_a_line(part)).flat_map(|(part, nothing)| replace(part, nothing));
    Ok(edit::apply(text, edits.collect()))
}

/// A statement without others in it, or the head of one that has.
struct Unit<'a> {
    node: Node<'a>,
    function: &'a str,
    reads: Vec<&'a str>,
    /// The names that it may change, and the functions that it calls or passes on to be called.
    affects: Vec<&'a str>,
}

fn names<'a>(node: Node<'a>) -> impl Iterator<Item = &'a str> {
    node.descendants().filter(|node| node.is(Construct::Identifier)).map(Node::text)
}

fn unit<'a>(node: Node<'a>, functions: &HashSet<&'a str>) -> Option<Unit<'a>> {
    let heads: Vec<Node> = match node.kind() {
        Construct::ExpressionStatement | Construct::Declaration => vec![node],
        _ if node.is_jump() => vec![node],
        Construct::IfStatement
        | Construct::WhileStatement
        | Construct::DoStatement
        | Construct::ForStatement
        | Construct::SwitchStatement => [Field::Initializer, Field::Condition, Field::Update]
            .iter()
            .filter_map(|field| node.field(*field))
            .collect(),
        _ => return None,
    };
    let affects = heads.iter().flat_map(|head| head.descendants()).flat_map(|part| match part.kind() {
        Construct::AssignmentExpression => part.field(Field::Left).and_then(|target| names(target).next()),
        Construct::UpdateExpression => names(part).next(),
        Construct::PointerExpression if part.operator() == "&" => names(part).next(),
        Construct::InitDeclarator => part.declared_name().map(Node::text),
        _ => callee(part),
    });
    let words = heads.iter().flat_map(|head| lexer::tokens(head.text().as_bytes()));
    let affects = affects.chain(words.filter_map(|word| functions.get(word.text()).copied()));
    Some(Unit {
        node,
        function: ancestors(node).find(|outer| outer.is(Construct::FunctionDefinition)).map(function_name)?,
        affects: affects.filter(|name| !name.starts_with("__sherlock_") && !name.contains("nondet_")).collect(),
        reads: heads.into_iter().flat_map(names).collect(),
    })
}

fn slice(view: &View, keeps_jumps: bool) -> Proposal {
    let functions = view.all(Construct::FunctionDefinition).map(function_name).collect();
    let mut waiting: Vec<Unit> = view.nodes.iter().filter_map(|node| unit(*node, &functions)).collect();
    let (mut relevant, mut kept) = (HashSet::new(), Vec::<Node>::new());
    loop {
        let is_needed = |unit: &Unit| {
            let returns_value = unit.node.is(Construct::ReturnStatement) && !["main", "ma"].contains(&unit.function);
            is_question(unit.node)
                || unit.affects.iter().any(|name| relevant.contains(name))
                || (returns_value || keeps_jumps && unit.node.is_jump()) && relevant.contains(unit.function)
                || holds_any(unit.node, &kept)
        };
        let (needed, rest): (Vec<_>, Vec<_>) = waiting.into_iter().partition(is_needed);
        if needed.is_empty() {
            break;
        }
        waiting = rest;
        for unit in needed {
            relevant.extend(unit.reads.into_iter().chain([unit.function]));
            kept.push(unit.node);
        }
        kept.sort_by_key(|node| node.start());
    }
    let statements = view.nodes.iter().flat_map(|block| statements_in(*block));
    let is_target = |node: Node| {
        node.descendants()
            .any(|part| part.is(Construct::LabeledStatement) || part.is(Construct::CaseStatement) && part == node)
    };
    let doomed = statements.filter(|&node| is_deletable(node) && !holds_any(node, &kept) && !is_target(node));
    doomed.flat_map(|node| replace(node, ";")).collect()
}

/// `sorted` is in source order.
fn holds_any(node: Node, sorted: &[Node]) -> bool {
    let first = sorted.partition_point(|other| other.start() < node.start());
    sorted.get(first).is_some_and(|other| other.start() < node.end())
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::*;
    use crate::interrogate::Claim;
    use crate::stand_ins::program_case;
    use crate::trial::draft::Draft;

    #[test]
    fn what_a_line_evaluates_goes_whatever_kind_of_statement_it_is_in() {
        let text = "int f(int *p) {\nint a = *p;\nif (*p) a++;\na =\n*p;\na--;\nreturn *p; }";
        let left = without_code_on(text.as_bytes(), &[1, 2, 4, 6]).unwrap();
        assert_eq!(left, "int f(int *p) {\nint a = {0};\nif (0) ;\n;\na--;\nreturn 0; }");
    }

    #[test]
    fn a_call_stays_if_a_question_depends_on_a_function_that_it_is_given() {
        let case =
            program_case(Claim::WrongProof, "int a[2] = {0}; qsort(a, 2, 4, order); memset(a, 0, 8);@", "!count");
        let functions = "int count; int order(const void *a, const void *b) { count++; return 0; }";
        let text = sliced(&[functions.as_bytes(), &Draft::of(&case).text].concat()).unwrap();
        assert!(text.contains_str("qsort") && !text.contains_str("memset"), "{text}");
    }
}
