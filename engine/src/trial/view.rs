//! What a pass may know of a draft: its tree, and what its expressions were in its run.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::draft::{self, Draft};
use crate::c::edit::{self, Edit};
use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, callee, is_literal, statements_in};
use crate::c::syntax::{Node, Tree};
use crate::interrogate::Claim;
use crate::native::{Native, Replay, WATCH};
use crate::process::Context;
use crate::question::{Side, Value};

pub struct View<'a> {
    pub text: &'a [u8],
    pub root: Node<'a>,
    /// Every node, parents first. The inside of an input call is left out.
    pub nodes: Vec<Node<'a>>,
    /// By the range of an expression or of a statement in a block; absent until [`View::watch`].
    pub watched: Option<Arc<SeenValues>>,
}

pub type SeenValues = HashMap<Range<usize>, Vec<Option<Value>>>;

pub fn is_input(node: Node) -> bool {
    callee(node) == Some(draft::INPUT)
}

pub fn is_question(statement: Node) -> bool {
    parts_of_question(statement).is_some()
}

/// The name of a question's form, and its one or two conditions.
pub fn parts_of_question(statement: Node<'_>) -> Option<(&str, Vec<Node<'_>>)> {
    let call = statement.children().pop().filter(|_| statement.is(Construct::ExpressionStatement))?;
    Some((callee(call).filter(|name| draft::is_question(name))?, call.field(Field::Arguments)?.children()))
}

pub fn holds_question(node: Node) -> bool {
    node.text().contains("__sherlock_") && node.descendants().any(is_question)
}

/// Whether a computed number, rather than a comparison, stands where C wants true or false.
pub fn is_tested_for_truth(node: Node) -> bool {
    let is_truth = |node: Node| ["<", "<=", "==", "!=", ">=", ">", "&&", "||", "!"].contains(&node.operator());
    let mut outer = ancestors(node).scan(node, |inner, outer| Some((std::mem::replace(inner, outer), outer)));
    let is_tested =
        outer.find(|(_, outer)| !outer.is(Construct::ParenthesizedExpression)).is_some_and(|(operand, user)| {
            let is_condition = user.field(Field::Condition) == Some(operand) && !user.is(Construct::SwitchStatement);
            let is_asked =
                user.is(Construct::ArgumentList) && user.parent().and_then(callee).is_some_and(draft::is_question);
            is_condition || is_asked || ["&&", "||", "!"].contains(&user.operator())
        });
    is_tested && !is_truth(node) && !is_literal(node) && !node.is(Construct::ParenthesizedExpression)
}

impl<'a> View<'a> {
    pub fn new(text: &'a [u8], tree: &'a Tree) -> Self {
        let (mut nodes, mut stack) = (Vec::new(), vec![tree.root()]);
        while let Some(node) = stack.pop() {
            nodes.push(node);
            stack.extend(node.children().into_iter().rev().filter(|_| !is_input(node)));
        }
        Self { text, root: tree.root(), nodes, watched: None }
    }

    pub fn all(&self, kind: Construct) -> impl DoubleEndedIterator<Item = Node<'a>> {
        self.nodes.iter().copied().filter(move |node| node.is(kind))
    }

    /// The statement and the condition of the assertion, if there is just one, with one condition.
    pub fn lone_assertion(&self) -> Option<(Node<'a>, Node<'a>)> {
        let mut assertions = self.nodes.iter().filter_map(|&statement| {
            let (_, conditions) = parts_of_question(statement).filter(|(name, _)| draft::is_assertion(name))?;
            Some((statement, conditions))
        });
        match (assertions.next()?, assertions.next()) {
            ((statement, conditions), None) if conditions.len() == 1 => {
                Some((statement, conditions[0].unparenthesized()))
            }
            _ => None,
        }
    }

    /// The identifiers spelled `name` within `scope`.
    pub fn mentions(&self, name: &str, scope: Range<usize>) -> Vec<Node<'a>> {
        let first = self.nodes.partition_point(|node| node.start() < scope.start);
        let within = self.nodes[first..].iter().copied().take_while(|node| node.start() < scope.end);
        within.filter(|node| node.is(Construct::Identifier) && node.text() == name).collect()
    }

    /// The expressions whose value is used at run time, outermost first.
    pub fn operands(&self) -> Vec<Node<'a>> {
        let mut operands = Vec::new();
        for body in self.all(Construct::FunctionDefinition).filter_map(|function| function.field(Field::Body)) {
            collect_operands(body, false, &mut operands);
        }
        operands
    }

    /// Runs the draft to learn what [`View::values`] and [`View::never_ran`] tell.
    pub fn watch(&mut self, draft: &Draft, claim: &Claim, native: &dyn Native, context: &Context) -> Result<()> {
        let mut ranges = Vec::new();
        let mut edits = Vec::new();
        for statement in self.nodes.iter().flat_map(|block| statements_in(*block)) {
            if !statement.is(Construct::CaseStatement) && !statement.is(Construct::LabeledStatement) {
                edits.push(Edit::insert(statement.start(), format!("{WATCH}({}, 0); ", ranges.len())));
                ranges.push(statement.range());
            }
        }
        for operand in self.operands().into_iter().filter(|operand| !is_literal(*operand)) {
            edits.push(Edit::insert(operand.start(), format!(" {WATCH}({}, ", ranges.len())));
            edits.push(Edit::insert(operand.end(), ")"));
            ranges.push(operand.range());
        }
        let Some(case) = draft.with_text(edit::apply(self.text, edits)).unchecked_case(claim) else {
            return Ok(());
        };
        let listing = case.pair.side(Side::Transformed);
        // A wrong proof's run ends where it fails; any other must get past its assertions.
        let replay = match claim {
            Claim::WrongProof => Replay::new(&listing, &case.inputs, &listing.assertions().map(|(_, id)| id).collect()),
            _ => Replay::new(&case.evaluating_every_condition(), &case.inputs, &BTreeSet::new()),
        };
        self.watched = native.watch(&replay, context)?.map(|mut watched| {
            let numbered = ranges.into_iter().enumerate();
            Arc::new(numbered.map(|(number, range)| (range, watched.remove(&number).unwrap_or_default())).collect())
        });
        Ok(())
    }

    /// The numbers that an operand was, in turn; empty if it was none or never ran.
    pub fn values(&self, operand: Node) -> Vec<Value> {
        let values = self.watched.as_ref().and_then(|watched| watched.get(&operand.unparenthesized().range()));
        values.into_iter().flatten().copied().flatten().collect()
    }

    pub fn never_ran(&self, statement: Node) -> bool {
        self.watched.as_ref().and_then(|watched| watched.get(&statement.range())).is_some_and(Vec::is_empty)
    }
}

fn collect_operands<'a>(node: Node<'a>, is_used: bool, operands: &mut Vec<Node<'a>>) {
    if is_used
        && !node.is(Construct::ParenthesizedExpression)
        && !node.is(Construct::InitializerList)
        && !node.is(Construct::InitializerPair)
    {
        operands.push(node);
    }
    let is_void = || node.field(Field::Type).is_some_and(|ty| ty.text() == "void");
    for child in node.children() {
        let is = |field| node.field(field) == Some(child);
        let child_is_used = match node.kind() {
            Construct::CallExpression if is_input(node) => return,
            Construct::SizeofExpression
            | Construct::TypeDescriptor
            | Construct::GnuAsmExpression
            | Construct::ArrayDeclarator => return,
            Construct::Declaration if node.text().starts_with("static") => return,
            Construct::CaseStatement if is(Field::Value) => continue,
            Construct::InitializerPair if !is(Field::Value) => continue,
            Construct::ParenthesizedExpression => is_used,
            Construct::BinaryExpression
            | Construct::UnaryExpression
            | Construct::ArgumentList
            | Construct::InitializerList
            | Construct::InitializerPair
            | Construct::ReturnStatement => true,
            Construct::ConditionalExpression => is_used || is(Field::Condition),
            Construct::CastExpression => is(Field::Value) && !is_void(),
            Construct::AssignmentExpression => is(Field::Right),
            Construct::InitDeclarator => is(Field::Value),
            Construct::SubscriptExpression => is(Field::Index),
            _ => is(Field::Condition),
        };
        collect_operands(child, child_is_used, operands);
    }
}
