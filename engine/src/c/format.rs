//! Lays out a reduced program: a statement a line, evenly indented, without comments.

use std::collections::HashMap;

use bstr::BString;

use super::grammar::{Construct, Field};
use super::lexer::{self, Class, Token};
use super::syntax::{Node, Tree};

/// `None` for a text with preprocessor directives or syntax errors, whose lines matter.
pub fn format(text: &[u8]) -> Option<BString> {
    let (tokens, tree) = (lexer::tokens(text), Tree::parse(text).ok()?);
    if tree.root().has_error() || tokens.iter().any(|token| token.directive.is_some()) {
        return None;
    }
    let mut lines = Lines::default();
    tree.root().children().into_iter().for_each(|item| lines.statement(item, 0));
    let mut formatted = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match (lines.0.get(&token.start), tokens[..index].last()) {
            (_, None) => {}
            (Some(depth), _) => formatted.extend(format!("\n{}", "  ".repeat(*depth)).bytes()),
            (None, Some(previous)) => formatted.extend(is_spaced(previous, token).then_some(b' ')),
        }
        formatted.extend(token.bytes);
    }
    formatted.push(b'\n');
    Some(formatted.into())
}

fn is_spaced(previous: &Token, token: &Token) -> bool {
    let always =
        |token: &Token| ["=", "==", "!=", "<=", ">=", "<", ">", "&&", "||", "?", "else"].contains(&token.text());
    match (previous.text(), token.text()) {
        ("(" | "[", _) | (_, ")" | "]" | "," | ";") => false,
        ("," | ";" | "if" | "while" | "for" | "switch" | "return", _) | (")", "{") => true,
        _ if always(previous) || always(token) => true,
        _ => previous.end() < token.start || previous.class == Class::Word && token.class == Class::Word,
    }
}

/// The offsets at which a line starts, with its depth.
#[derive(Default)]
struct Lines(HashMap<usize, usize>);

impl Lines {
    fn statement(&mut self, node: Node, depth: usize) {
        self.0.insert(node.start(), depth);
        self.inside(node, depth);
    }

    fn inside(&mut self, node: Node, depth: usize) {
        match node.kind() {
            Construct::CompoundStatement | Construct::FieldDeclarationList => {
                node.children().into_iter().for_each(|child| self.statement(child, depth + 1));
                self.0.extend((!node.children().is_empty()).then_some((node.end() - 1, depth)));
            }
            Construct::IfStatement => {
                let consequence = node.field(Field::Consequence);
                self.body(consequence, depth);
                let Some(otherwise) = node.field(Field::Alternative) else { return };
                self.0.extend(
                    consequence
                        .filter(|body| !body.is(Construct::CompoundStatement))
                        .map(|_| (otherwise.start(), depth)),
                );
                match otherwise.children().pop() {
                    Some(chained) if chained.is(Construct::IfStatement) => self.inside(chained, depth),
                    body => self.body(body, depth),
                }
            }
            Construct::FunctionDefinition
            | Construct::WhileStatement
            | Construct::ForStatement
            | Construct::DoStatement
            | Construct::SwitchStatement => {
                self.body(node.field(Field::Body), depth);
            }
            Construct::CaseStatement | Construct::LabeledStatement => {
                let (name, depth) = (
                    node.field(Field::Value).or(node.field(Field::Label)),
                    depth + usize::from(node.is(Construct::CaseStatement)),
                );
                node.children()
                    .into_iter()
                    .filter(|child| Some(*child) != name)
                    .for_each(|child| self.statement(child, depth));
            }
            Construct::StructSpecifier | Construct::UnionSpecifier => {
                node.field(Field::Body).into_iter().for_each(|body| self.inside(body, depth))
            }
            _ => node.field(Field::Type).into_iter().for_each(|specifier| self.inside(specifier, depth)),
        }
    }

    fn body(&mut self, body: Option<Node>, depth: usize) {
        match body {
            Some(block) if block.is(Construct::CompoundStatement) => self.inside(block, depth),
            Some(statement) => self.statement(statement, depth + 1),
            None => {}
        }
    }
}
