//! Walks a program to find where a question can stand.

use std::ops::Range;

use super::lexer;
use super::scope::{Meaning, Names, Place, Scope, Shape};
use super::syntax::Node;

/// A place for inserted text. Several can share an offset, so `rank` gives their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub rank: usize,
    pub offset: usize,
}

/// A site, with what the walk knew there.
pub struct Spot<'t> {
    pub point: Point,
    /// An index into [`Walk::braces`], for a site in a body that has none.
    pub braces: Option<usize>,
    pub scope: Scope,
    pub previous: Option<Node<'t>>,
    pub next: Option<Node<'t>>,
}

impl Spot<'_> {
    pub fn statement(&self) -> Range<usize> {
        self.point.offset..self.next.map_or(self.point.offset, Node::end)
    }
}

pub struct Walk<'t> {
    pub names: Names<'t>,
    pub spots: Vec<Spot<'t>>,
    pub braces: Vec<[Point; 2]>,
    source: &'t [u8],
    ranks: usize,
}

/// The statements of one block, as far as they have been walked.
struct Run<'t> {
    scope: Scope,
    braces: Option<usize>,
    previous: Option<Node<'t>>,
    /// Where the last token before the next statement ends.
    end: usize,
    /// False before a switch's first label and after a `#pragma`.
    is_open: bool,
}

impl<'t> Walk<'t> {
    pub fn of(root: Node<'t>, source: &'t [u8]) -> Self {
        let mut walk = Self { names: Names::default(), spots: Vec::new(), braces: Vec::new(), source, ranks: 0 };
        let tokens = lexer::tokens(source);
        let definitions = lexer::directives(&tokens).filter(|words| words[0].is("define"));
        walk.names.macros = definitions.filter_map(|words| Some(words.get(1)?.text())).collect();
        walk.file_level(root, Place::File, &mut Scope::default());
        walk
    }

    fn file_level(&mut self, parent: Node<'t>, place: Place, scope: &mut Scope) {
        for node in parent.children() {
            match node.kind() {
                "function_definition" => self.function(node, *scope),
                "ERROR" | "preproc_if" | "preproc_ifdef" | "preproc_else" | "preproc_elif" => {
                    self.file_level(node, Place::Doubtful, scope);
                }
                _ => self.declaration(node, place, scope),
            }
        }
    }

    fn declaration(&mut self, node: Node<'t>, place: Place, scope: &mut Scope) {
        let place = if node.has_error() { Place::Doubtful } else { place };
        match node.kind() {
            "declaration" | "type_definition" | "parameter_declaration" => self.names.declare(node, place, scope),
            "struct_specifier" | "union_specifier" | "enum_specifier" => {
                self.names.specified(node, scope);
            }
            _ => {}
        }
    }

    fn function(&mut self, function: Node<'t>, mut scope: Scope) {
        let name = function.field("declarator").and_then(Node::declared_name).map_or("", Node::text);
        // Questions are written as calls to these, so none may stand inside them.
        if name == "__VERIFIER_assert" || name == "__VERIFIER_assume" {
            return;
        }
        // An old-style definition lists its parameters' names, and declares them before the body.
        let old_style = function.children().into_iter().filter(|child| child.is("declaration"));
        for parameter in function.parameters().into_iter().chain(old_style) {
            if parameter.is("identifier") {
                self.names.bind(parameter.text(), Shape::Opaque, Meaning::Hidden, 0, &mut scope);
            }
            // Each analyzer makes up its own `argv`.
            let is_argv = name == "main" && parameter.text().contains("char");
            self.declaration(parameter, if is_argv { Place::Doubtful } else { Place::Parameter }, &mut scope);
        }
        if let Some(body) = function.field("body").filter(|body| !body.has_error()) {
            self.body(body, scope, true);
        }
    }

    /// A block, or the single statement that stands in place of one.
    fn body(&mut self, body: Node<'t>, scope: Scope, is_open: bool) {
        let mut run = Run { scope, braces: None, previous: None, end: body.start() + 1, is_open };
        if body.is("compound_statement") {
            for statement in body.children() {
                self.statement(statement, &mut run);
            }
            self.spot(body.end() - 1, None, &run);
            return;
        }
        run.end = body.end_of_previous().unwrap_or(body.start());
        let open = self.point(run.end);
        let braces = self.braces.len();
        self.braces.push([open, open]);
        run.braces = Some(braces);
        self.statement(body, &mut run);
        self.spot(body.end(), None, &run);
        self.braces[braces][1] = self.point(body.end());
    }

    fn statement(&mut self, node: Node<'t>, run: &mut Run<'t>) {
        if node.kind().starts_with("preproc_") {
            for nested in node.descendants() {
                self.declaration(nested, Place::Doubtful, &mut run.scope);
            }
            (run.end, run.previous) = (node.end(), None);
            run.is_open = !node.is("preproc_call");
            return;
        }
        // Not the node's start: an attribute before it is masked, and belongs to it.
        let start = lexer::skip_blanks(self.source, run.end).min(node.start());
        let is_label = node.is("case_statement") || node.is("labeled_statement");
        self.spot(start, Some(node).filter(|_| !is_label), run);
        run.is_open = true;
        if is_label {
            let name = node.field("value").or(node.field("label"));
            for statement in node.children().into_iter().filter(|child| Some(*child) != name) {
                run.end = statement.end_of_previous().unwrap_or(statement.start());
                if self.source[run.end - 1] == b':' {
                    run.previous = None;
                }
                self.statement(statement, run);
            }
        } else {
            self.inside(node, run);
            run.previous = Some(node);
        }
        run.end = node.end();
    }

    fn inside(&mut self, node: Node<'t>, run: &mut Run<'t>) {
        let mut scope = run.scope;
        let bodies = match node.kind() {
            "compound_statement" => vec![Some(node)],
            "if_statement" => {
                let otherwise = node.field("alternative").and_then(|clause| clause.children().pop());
                vec![node.field("consequence"), otherwise]
            }
            "while_statement" | "do_statement" | "switch_statement" | "for_statement" => {
                if let Some(initializer) = node.field("initializer") {
                    self.declaration(initializer, Place::Block, &mut scope);
                }
                vec![node.field("body")]
            }
            _ => return self.declaration(node, Place::Block, &mut run.scope),
        };
        for body in bodies.into_iter().flatten() {
            self.body(body, scope, !node.is("switch_statement"));
        }
    }

    fn spot(&mut self, offset: usize, next: Option<Node<'t>>, run: &Run<'t>) {
        if run.is_open {
            let point = self.point(offset);
            self.spots.push(Spot { point, braces: run.braces, scope: run.scope, previous: run.previous, next });
        }
    }

    fn point(&mut self, offset: usize) -> Point {
        self.ranks += 1;
        Point { rank: self.ranks, offset }
    }
}
