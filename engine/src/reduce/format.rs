//! Lays out a reduced program: a statement a line, evenly indented, without comments.

use std::collections::HashMap;

use bstr::BString;

use crate::seed::lexer::{self, Class, Token};
use crate::seed::syntax::{Node, Tree};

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
            "compound_statement" | "field_declaration_list" => {
                node.children().into_iter().for_each(|child| self.statement(child, depth + 1));
                self.0.extend((!node.children().is_empty()).then_some((node.end() - 1, depth)));
            }
            "if_statement" => {
                let consequence = node.field("consequence");
                self.body(consequence, depth);
                let Some(otherwise) = node.field("alternative") else { return };
                self.0.extend(
                    consequence.filter(|body| !body.is("compound_statement")).map(|_| (otherwise.start(), depth)),
                );
                match otherwise.children().pop() {
                    Some(chained) if chained.is("if_statement") => self.inside(chained, depth),
                    body => self.body(body, depth),
                }
            }
            "function_definition" | "while_statement" | "for_statement" | "do_statement" | "switch_statement" => {
                self.body(node.field("body"), depth);
            }
            "case_statement" | "labeled_statement" => {
                let (name, depth) =
                    (node.field("value").or(node.field("label")), depth + usize::from(node.is("case_statement")));
                node.children()
                    .into_iter()
                    .filter(|child| Some(*child) != name)
                    .for_each(|child| self.statement(child, depth));
            }
            "struct_specifier" | "union_specifier" => {
                node.field("body").into_iter().for_each(|body| self.inside(body, depth))
            }
            _ => node.field("type").into_iter().for_each(|specifier| self.inside(specifier, depth)),
        }
    }

    fn body(&mut self, body: Option<Node>, depth: usize) {
        match body {
            Some(block) if block.is("compound_statement") => self.inside(block, depth),
            Some(statement) => self.statement(statement, depth + 1),
            None => {}
        }
    }
}
