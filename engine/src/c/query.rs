//! Small questions about a syntax tree.

use super::grammar::{Construct, Field};
use super::syntax::Node;

/// The name that a call calls.
pub fn callee<'a>(node: Node<'a>) -> Option<&'a str> {
    node.field(Field::Function)
        .filter(|name| node.is(Construct::CallExpression) && name.is(Construct::Identifier))
        .map(Node::text)
}

pub fn is_literal(node: Node) -> bool {
    node.kind().is_literal()
}

pub fn ancestors(node: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(node.parent(), |node| node.parent())
}

pub fn function_name<'a>(function: Node<'a>) -> &'a str {
    function.field(Field::Declarator).and_then(Node::declared_name).map_or("", Node::text)
}

/// The statements that stand directly in a block, or after a `case`.
pub fn statements_in(block: Node) -> Vec<Node> {
    let mut children = block.children();
    children.retain(|child| {
        (block.is(Construct::CompoundStatement) || block.is(Construct::CaseStatement))
            && Some(*child) != block.field(Field::Value)
    });
    children
}
