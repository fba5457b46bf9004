//! Statements, and the blocks that bound the lives of locals.

use super::tree::Node;
use super::{Lowering, Obstacle, children, unknown};
use crate::semantics::program::{Action, Block, Case, Expression, Label, Loop, Operation, Statement, Switch};
use crate::semantics::types::TypeId;

impl<'a> Lowering<'a> {
    pub(super) fn statement(&mut self, node: &'a Node<'a>) -> Statement {
        self.statement_of(node, |lowering| match node.kind {
            // Each of these is a block, which matters for the compound literals in it.
            "IfStmt" | "SwitchStmt" | "WhileStmt" | "DoStmt" | "ForStmt" => {
                Ok(lowering.as_block(|lowering| lowering.statement_of(node, |lowering| lowering.action(node))).action)
            }
            _ => lowering.action(node),
        })
    }

    fn statement_of(&mut self, node: &Node, action: impl FnOnce(&mut Self) -> Result<Action, Obstacle>) -> Statement {
        let first_label = self.function.next_label;
        let action = action(self).unwrap_or_else(|obstacle| {
            let operation = Operation::Unsupported(obstacle);
            Action::Evaluate(Expression { operation, ty: TypeId::VOID, line: node.line })
        });
        Statement { action, labels: first_label..self.function.next_label }
    }

    pub(super) fn block(&mut self, statements: impl FnOnce(&mut Self) -> Vec<Statement>) -> Block {
        self.names.enter_scope();
        self.function.blocks.push(Vec::new());
        let statements = statements(self);
        self.names.leave_scope();
        Block { locals: self.function.blocks.pop().unwrap_or_default(), statements }
    }

    /// The statement, within a block of its own if it has locals.
    fn as_block(&mut self, statement: impl FnOnce(&mut Self) -> Statement) -> Statement {
        let mut block = self.block(|lowering| vec![statement(lowering)]);
        if block.locals.is_empty() {
            return block.statements.remove(0);
        }
        Statement { labels: block.statements[0].labels.clone(), action: Action::Block(block) }
    }

    fn substatement(&mut self, node: &'a Node<'a>) -> Statement {
        self.as_block(|lowering| lowering.statement(node))
    }

    pub(super) fn compound(&mut self, node: &'a Node<'a>) -> Block {
        self.block(|lowering| node.inner.iter().map(|child| lowering.statement(child)).collect())
    }

    fn action(&mut self, node: &'a Node<'a>) -> Result<Action, Obstacle> {
        Ok(match node.kind {
            "" | "NullStmt" => Action::Nothing,
            "CompoundStmt" => Action::Block(self.compound(node)),
            "DeclStmt" => {
                let declare = |child| self.statement_of(child, |lowering| lowering.local_declaration(child));
                Action::Block(Block { locals: Vec::new(), statements: node.inner.iter().map(declare).collect() })
            }
            "AttributedStmt" => self.statement(node.inner.last().ok_or_else(|| unknown(node))?).action,
            "IfStmt" => {
                let [condition, then] = children(node)?;
                let (condition, then) = (self.expression(condition), self.substatement(then));
                let nothing = Statement { action: Action::Nothing, labels: 0..0 };
                let otherwise = node.inner.get(2).map_or(nothing, |otherwise| self.substatement(otherwise));
                Action::If(condition, then.into(), otherwise.into())
            }
            "WhileStmt" | "DoStmt" | "ForStmt" => self.loop_statement(node)?,
            "SwitchStmt" => {
                let [subject, body] = children(node)?;
                let subject = self.expression(subject);
                self.function.switches.push((Vec::new(), None));
                let body = self.substatement(body);
                let (cases, default) = self.function.switches.pop().unwrap_or_default();
                Action::Switch(Switch { subject, cases, default, body }.into())
            }
            "LabelStmt" | "CaseStmt" | "DefaultStmt" => self.labelled(node)?,
            "GotoStmt" => Action::Goto(self.label(node.target_label_decl_id).ok_or_else(|| unknown(node))?),
            "BreakStmt" => Action::Break,
            "ContinueStmt" => Action::Continue,
            "ReturnStmt" => Action::Return(node.inner.first().map(|value| self.expression(value))),
            _ => Action::Evaluate(self.expression(node)),
        })
    }

    fn label(&self, id: &str) -> Option<Label> {
        self.function.labels.get(id).copied()
    }

    fn labelled(&mut self, node: &'a Node<'a>) -> Result<Action, Obstacle> {
        let id = if node.kind == "LabelStmt" { node.decl_id } else { node.id };
        let (label, (statement, values)) = self.label(id).zip(node.inner.split_last()).ok_or_else(|| unknown(node))?;
        self.function.next_label = label + 1;
        let mut values: Vec<Expression> = values.iter().rev().map(|value| self.expression(value)).collect();
        match (node.kind, self.function.switches.last_mut(), values.pop()) {
            ("CaseStmt", Some((cases, _)), Some(first)) => cases.push(Case { first, last: values.pop(), label }),
            ("DefaultStmt", Some((_, default)), _) => *default = Some(label),
            _ => {}
        }
        Ok(Action::Labelled(label, self.statement(statement).into()))
    }

    fn loop_statement(&mut self, node: &'a Node<'a>) -> Result<Action, Obstacle> {
        let (start, condition, step, body) = match (node.kind, &node.inner[..]) {
            ("WhileStmt", [condition, body]) | ("DoStmt", [body, condition]) => (None, condition, None, body),
            ("ForStmt", [start, _, condition, step, body]) => (Some(start), condition, Some(step), body),
            _ => return Err(unknown(node)),
        };
        let start = start.map(|start| self.statement(start));
        let repeated = self.statement_of(node, |lowering| {
            let [condition, step] = [Some(condition), step]
                .map(|part| part.filter(|part| !part.kind.is_empty()).map(|part| lowering.expression(part)));
            let (body, tests_first) = (lowering.substatement(body), node.kind != "DoStmt");
            Ok(Action::Loop(Loop { condition, step, body, tests_first }.into()))
        });
        Ok(Action::Block(Block { locals: Vec::new(), statements: start.into_iter().chain([repeated]).collect() }))
    }
}
