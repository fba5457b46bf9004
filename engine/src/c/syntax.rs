//! The syntax tree of unpreprocessed C. No other file knows the parser.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::grammar::{Construct, Field};
use super::outline::Outline;
use super::{disguise, lexer, recovery, source};

/// Far above what people write or generate, and low enough for recursion over the tree.
const DEPTH_LIMIT: u32 = 4000;

pub struct Tree {
    tree: tree_sitter::Tree,
    /// The source, with blanks for pasted headers and for extensions that trip the parser.
    masked: Vec<u8>,
    unreadable: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    node: tree_sitter::Node<'t>,
    masked: &'t [u8],
}

impl Tree {
    pub fn parse(text: &[u8]) -> Result<Self> {
        let masked = mask(text);
        Ok(Self { tree: parse(&disguise::disguised(&masked))?, masked, unreadable: Vec::new() })
    }

    /// Each statement or condition that cannot be read is a lone name here, so that it spoils nothing around it.
    pub fn parse_around_errors(text: &[u8]) -> Result<Self> {
        let mut parsed = Self::parse(text)?;
        if !parsed.root().has_error() {
            return Ok(parsed);
        }
        let mut disguised = disguise::disguised(&parsed.masked);
        let is_readable = |statement: &[u8]| {
            let function = [b"void f(void) {\n", statement, b"\n}"].concat();
            parse(&function).is_ok_and(|tree| !Node { node: tree.root_node(), masked: &function }.has_error())
        };
        for body in Outline::of(&parsed.masked).function_bodies() {
            let root = parsed.root();
            let node = root.node.descendant_for_byte_range(body.start, body.end).map(|node| root.wrap(node));
            if node.is_none_or(|node| !node.is(Construct::CompoundStatement) || node.has_error()) {
                parsed.unreadable.extend(recovery::hide_unreadable(&mut disguised, body, is_readable));
            }
        }
        if !parsed.unreadable.is_empty() {
            parsed.tree = parse(&disguised)?;
        }
        Ok(parsed)
    }

    /// The statements, and the heads of statements, that [`Self::parse_around_errors`] has passed over.
    pub fn unreadable(&self) -> &[Range<usize>] {
        &self.unreadable
    }

    pub fn root(&self) -> Node<'_> {
        Node { node: self.tree.root_node(), masked: &self.masked }
    }
}

fn parse(text: &[u8]) -> Result<tree_sitter::Tree> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&super::grammar::language())?;
    let tree = parser.parse(text, None).context("the parser gave up")?;
    ensure!(!is_too_deep(&tree), "is nested deeper than the limit of {DEPTH_LIMIT} levels");
    Ok(tree)
}

fn is_too_deep(tree: &tree_sitter::Tree) -> bool {
    let (mut cursor, mut depth) = (tree.walk(), 0);
    while depth <= DEPTH_LIMIT {
        // A subtree cannot be deeper than it has nodes.
        let could_be = cursor.node().descendant_count() > (DEPTH_LIMIT - depth) as usize;
        if could_be && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return false;
            }
            depth -= 1;
        }
    }
    true
}

fn mask(text: &[u8]) -> Vec<u8> {
    // A byte that is not UTF-8 stands in a comment or a literal, and would leave every node around it without a text.
    let mut masked = Vec::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        masked.extend(chunk.valid().bytes().chain(chunk.invalid().iter().map(|_| b'_')));
    }
    let mut overwrite = |range, word| disguise::overwrite(&mut masked, range, word);
    let tokens = lexer::tokens(text);
    let (mut depth, mut masked_until) = (0, 0);
    for (index, token) in tokens.iter().enumerate().filter(|(_, t)| t.directive.is_none()) {
        if token.start < masked_until {
            continue;
        }
        let end_of_operand = || {
            tokens.get(index + 1).filter(|next| next.is("("))?;
            lexer::closing(&tokens, index + 1)
        };
        match token.text() {
            "__const" | "__const__" => overwrite(token.range(), "const"),
            "__signed" | "__signed__" => overwrite(token.range(), "signed"),
            "__volatile" | "__volatile__" => overwrite(token.range(), "volatile"),
            "__restrict" | "__restrict__" | "__extension__" => overwrite(token.range(), ""),
            "__attribute__" | "__attribute" => {
                if let Some(end) = end_of_operand() {
                    masked_until = tokens[end].end();
                    overwrite(token.start..masked_until, "");
                }
            }
            // `main() {`, from before C99: the parser needs a type, and `x ma()` gives it one.
            "main" if depth == 0 && (index == 0 || starts_afresh(&tokens[index - 1])) => {
                overwrite(token.range(), "x ma");
            }
            _ => depth += token.nesting(),
        }
    }
    for header in source::header_ranges(text) {
        overwrite(header, "");
    }
    masked
}

fn starts_afresh(previous: &lexer::Token) -> bool {
    previous.is(";") || previous.is("}") || previous.directive.is_some()
}

impl<'t> Node<'t> {
    pub fn kind(self) -> Construct {
        match Construct::of(self.node) {
            // `__real__` and `__imag__` are parsed as `*`.
            Construct::PointerExpression if self.masked.get(self.start()) == Some(&b'_') => Construct::UnaryExpression,
            construct => construct,
        }
    }

    pub fn is(self, kind: Construct) -> bool {
        self.kind() == kind
    }

    pub fn range(self) -> Range<usize> {
        self.node.byte_range()
    }

    pub fn start(self) -> usize {
        self.node.start_byte()
    }

    pub fn end(self) -> usize {
        self.node.end_byte()
    }

    /// It has `_` for each byte that is not UTF-8.
    pub fn text(self) -> &'t str {
        self.masked[self.range()].to_str().unwrap_or_default()
    }

    pub fn has_error(self) -> bool {
        // The grammar lacks unnamed bit-fields, and makes do with a missing name.
        let is_faulty = self.node.is_error() || self.node.is_missing() && !self.is(Construct::FieldIdentifier);
        let in_children = || self.node.children(&mut self.node.walk()).any(|child| self.wrap(child).has_error());
        self.node.has_error() && (is_faulty || in_children())
    }

    pub fn field(self, field: Field) -> Option<Self> {
        self.node.child_by_field_name(field.name()).map(|node| self.wrap(node))
    }

    pub fn fields(self, field: Field) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let nodes = self.node.children_by_field_name(field.name(), &mut cursor);
        nodes.filter(|node| node.is_named()).map(|node| self.wrap(node)).collect()
    }

    pub fn operator(self) -> &'static str {
        let Some(operator) = self.field(Field::Operator) else { return "" };
        let is_written = |name: &&str| self.masked[operator.start()..].starts_with(name.as_bytes());
        disguise::OPERATORS.into_iter().find(is_written).unwrap_or(operator.node.kind())
    }

    /// Without punctuation and comments.
    pub fn children(self) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let nodes = self.node.named_children(&mut cursor).map(|node| self.wrap(node));
        nodes.filter(|node| !node.is(Construct::Comment)).collect()
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| self.wrap(node))
    }

    /// Where the token before this node ends, if that has the same parent.
    pub fn end_of_previous(self) -> Option<usize> {
        let mut before = std::iter::successors(self.node.prev_sibling(), |node| node.prev_sibling());
        before.find(|node| Construct::of(*node) != Construct::Comment).map(|node| node.end_byte())
    }

    /// This node and all below it, parents first and in source order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(node.children().into_iter().rev());
            Some(node)
        })
    }

    /// The expression inside any parentheses.
    pub fn unparenthesized(self) -> Self {
        match self.children()[..] {
            [inner] if self.is(Construct::ParenthesizedExpression) => inner.unparenthesized(),
            _ => self,
        }
    }

    /// The identifier at the core of a declarator.
    pub fn declared_name(self) -> Option<Self> {
        match self.kind() {
            Construct::Identifier
            | Construct::FieldIdentifier
            | Construct::TypeIdentifier
            | Construct::PrimitiveType => Some(self),
            _ => self.inner_declarator()?.declared_name(),
        }
    }

    pub fn inner_declarator(self) -> Option<Self> {
        match self.kind() {
            Construct::ParenthesizedDeclarator | Construct::AttributedDeclarator => self.children().first().copied(),
            _ => self.field(Field::Declarator),
        }
    }

    /// The parameter declarations of a function definition.
    pub fn parameters(self) -> Vec<Self> {
        let declarators = std::iter::successors(self.field(Field::Declarator), |d| d.inner_declarator());
        let innermost = declarators.filter_map(|d| d.field(Field::Parameters)).last();
        innermost.map_or(Vec::new(), Self::children)
    }

    pub fn is_jump(self) -> bool {
        [Construct::ReturnStatement, Construct::BreakStatement, Construct::ContinueStatement, Construct::GotoStatement]
            .contains(&self.kind())
    }

    /// Whether evaluating it may change something.
    pub fn has_effect(self) -> bool {
        let effects = [
            Construct::AssignmentExpression,
            Construct::UpdateExpression,
            Construct::CallExpression,
            Construct::CompoundStatement,
        ];
        self.descendants().any(|node| effects.contains(&node.kind()))
    }

    fn wrap(self, node: tree_sitter::Node<'t>) -> Self {
        Self { node, ..self }
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}
