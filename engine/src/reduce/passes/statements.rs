//! Deletes statements, and replaces them by their parts.

use super::{Proposal, replace};
use crate::c::edit::Edit;
use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, function_name, statements_in};
use crate::c::syntax::Node;
use crate::trial::view::{View, holds_question, is_input, is_question};

pub fn questions(view: &View) -> Vec<Proposal> {
    view.all(Construct::ExpressionStatement).filter(|node| is_question(*node)).map(|node| replace(node, ";")).collect()
}

pub fn never_ran(view: &View) -> Vec<Proposal> {
    let statements = view.nodes.iter().flat_map(|block| statements_in(*block));
    let dead: Vec<_> = statements.filter(|&node| is_deletable(node) && view.never_ran(node)).collect();
    let idle = view.all(Construct::FunctionDefinition).filter(|function| {
        let first = function.field(Field::Body).and_then(|body| body.children().first().copied());
        first.is_some_and(|first| view.never_ran(first))
    });
    let emptied: Proposal = idle.filter_map(super::functions::empty_body).collect();
    let deleting = |keeps_jumps: bool| {
        let doomed = dead.iter().filter(|node| !(keeps_jumps && node.descendants().any(Node::is_jump)));
        doomed.flat_map(|node| replace(*node, ";")).chain(emptied.clone()).collect()
    };
    // A jump that never ran is often what tells the analyzer the range of a variable.
    vec![deleting(false), deleting(true), emptied.clone()]
}

/// Declarations go when nothing uses them, and a function that returns a value keeps its last `return`.
pub fn is_deletable(statement: Node) -> bool {
    let ends_function = || {
        let function =
            statement.parent().filter(|block| block.children().last() == Some(&statement)).and_then(Node::parent);
        function.is_some_and(|function| function.is(Construct::FunctionDefinition) && function_name(function) != "main")
    };
    match statement.kind() {
        Construct::Declaration | Construct::TypeDefinition => false,
        Construct::ReturnStatement if !statement.children().is_empty() => !ends_function(),
        _ => statement.text() != ";" && !holds_question(statement),
    }
}

/// Whether the block is a function's body, or holds a question.
fn is_outer(block: Node) -> bool {
    block.parent().is_some_and(|parent| parent.is(Construct::FunctionDefinition)) || holds_question(block)
}

/// Last first: what follows a question matters least, and uses go before what they use.
fn deletions(view: &View, outer: bool) -> Vec<Proposal> {
    let blocks = view.nodes.iter().filter(|node| !statements_in(**node).is_empty() && is_outer(**node) == outer);
    let mut statements: Vec<_> =
        blocks.flat_map(|block| statements_in(*block)).filter(|node| is_deletable(*node)).collect();
    statements.sort_by_key(|statement| std::cmp::Reverse(statement.start()));
    let leaves_a_label_bare = |node: &Node| node.parent().is_some_and(|parent| parent.is(Construct::CaseStatement));
    statements.into_iter().map(|node| replace(node, if leaves_a_label_bare(&node) { ";" } else { "" })).collect()
}

pub fn outer(view: &View) -> Vec<Proposal> {
    deletions(view, true)
}

pub fn inner(view: &View) -> Vec<Proposal> {
    deletions(view, false)
}

/// Replaces an `if` by the branch that the native run always took.
pub fn taken(view: &View) -> Vec<Proposal> {
    let steps = view.all(Construct::IfStatement).filter_map(|node| {
        let values = view.values(node.field(Field::Condition)?);
        let is_true = values.first()?.bits != 0;
        let otherwise = node.field(Field::Alternative).and_then(|clause| clause.children().pop());
        let branch = if is_true { node.field(Field::Consequence) } else { otherwise };
        let branch = branch.filter(|branch| holds_question(*branch) || !holds_question(node))?;
        let is_steady = values.iter().all(|value| (value.bits != 0) == is_true);
        // As deletions, so that the steps for nested statements go together.
        is_steady.then(|| vec![Edit::delete(node.start()..branch.start()), Edit::delete(branch.end()..node.end())])
    });
    steps.collect()
}

pub fn unwrapped(view: &View) -> Vec<Proposal> {
    view.nodes.iter().flat_map(|&node| parts_of(view, node).into_iter().map(move |text| replace(node, text))).collect()
}

/// What might stand in a control statement's place, the likeliest first.
fn parts_of(view: &View, node: Node) -> Vec<String> {
    let text = |field| node.field(field).map_or("", Node::text);
    let keeps_questions = |part: &Node| holds_question(*part) || !holds_question(node);
    match node.kind() {
        Construct::IfStatement => {
            let otherwise = node.field(Field::Alternative).and_then(|clause| clause.children().pop());
            let mut branches: Vec<_> = node.field(Field::Consequence).into_iter().chain(otherwise).collect();
            let last_value = node.field(Field::Condition).and_then(|condition| view.values(condition).pop());
            if last_value.is_some_and(|value| value.bits == 0) {
                branches.reverse();
            }
            let mut parts: Vec<_> =
                branches.into_iter().filter(keeps_questions).map(|branch| branch.text().to_owned()).collect();
            if let Some(otherwise) = otherwise {
                parts.extend(
                    node.field(Field::Consequence)
                        .filter(keeps_questions)
                        .map(|then| format!("if {} {}", text(Field::Condition), then.text())),
                );
                parts.extend(
                    keeps_questions(&otherwise)
                        .then(|| format!("if (!{}) {}", text(Field::Condition), otherwise.text())),
                );
            }
            parts
        }
        Construct::WhileStatement | Construct::DoStatement | Construct::ForStatement => {
            let start = text(Field::Initializer).trim_end_matches(';');
            let body = node.field(Field::Body).map_or(String::new(), without_loop_jumps);
            let once = format!("{{ {start}; {body} }}");
            let guarded = node
                .field(Field::Condition)
                .map(|condition| format!("{{ {start}; if ({}) {body} }}", condition.unparenthesized().text()));
            let plainer = node.field(Field::Condition).filter(|_| node.is(Construct::ForStatement)).map(|condition| {
                format!(
                    "{{ {start}; while ({}) {{ {} {}; }} }}",
                    condition.text(),
                    text(Field::Body),
                    text(Field::Update)
                )
            });
            std::iter::once(once).chain(guarded).chain(plainer).collect()
        }
        Construct::SwitchStatement => {
            let cases = node.field(Field::Body).map_or(Vec::new(), statements_in);
            let parts = cases.into_iter().filter(keeps_questions).flat_map(|case| {
                let body: Vec<_> = statements_in(case).into_iter().map(without_loop_jumps).collect();
                let body = format!("{{ {} }}", body.join(" "));
                let guarded = case
                    .field(Field::Value)
                    .map(|value| format!("if ({} == {}) {body}", text(Field::Condition), value.text()));
                std::iter::once(body).chain(guarded)
            });
            parts.collect()
        }
        Construct::GotoStatement => vec!["return 0;".into()],
        Construct::Declaration if node.parent().is_some_and(|parent| parent.is(Construct::CompoundStatement)) => {
            // What is left of a variable that nothing reads is the call in its initializer.
            let declarator = node.field(Field::Declarator);
            let name = declarator.and_then(Node::declared_name).map_or("", Node::text);
            let is_unused = node.parent().is_some_and(|block| view.mentions(name, block.range()).len() == 1);
            let call = declarator
                .and_then(|d| d.field(Field::Value))
                .filter(|value| is_unused && value.has_effect() && !is_input(*value));
            Vec::from_iter(call.map(|call| format!("{};", call.text())))
        }
        _ => Vec::new(),
    }
}

/// A body's text, fit to stand outside its loop or switch.
fn without_loop_jumps(body: Node) -> String {
    let is_own = |jump: &Node| {
        let mut between = ancestors(*jump).take_while(|outer| outer.start() >= body.start());
        !between.any(|outer| outer.field(Field::Body).is_some())
    };
    let jumps = body
        .descendants()
        .filter(|node| node.is(Construct::BreakStatement) || node.is(Construct::ContinueStatement))
        .filter(is_own);
    let edits = jumps.map(|jump| Edit::replace(jump.start() - body.start()..jump.end() - body.start(), ";"));
    crate::c::edit::apply(body.text().as_bytes(), edits.collect()).to_string()
}

pub fn braces(view: &View) -> Vec<Proposal> {
    let blocks = view.all(Construct::CompoundStatement).filter(|block| {
        match (block.parent().map_or(Construct::Other, Node::kind), &block.children()[..]) {
            (Construct::CompoundStatement, _) => true,
            (Construct::FunctionDefinition | Construct::SwitchStatement | Construct::ParenthesizedExpression, _) => {
                false
            }
            (_, [only]) => !is_question(*only) && (only.is(Construct::ExpressionStatement) || only.is_jump()),
            _ => false,
        }
    });
    blocks
        .map(|block| vec![Edit::delete(block.start()..block.start() + 1), Edit::delete(block.end() - 1..block.end())])
        .collect()
}
