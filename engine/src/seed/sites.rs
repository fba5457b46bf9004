//! Walks a program to find where a question can stand.

use std::ops::Range;

use crate::c::declarations::has_storage;
use crate::c::grammar::{Construct, Field};
use crate::c::lexer::{self, Class};
use crate::c::scope::{Meaning, Names, Place, Scope, Shape};
use crate::c::syntax::{Node, Tree};

/// Clang refuses brackets that are nested more than 256 deep, and each `else if` is a body without braces.
const MOST_ADDED_LEVELS: usize = 64;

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
    unreadable: &'t [Range<usize>],
    /// The functions that are passed to `qsort` or `bsearch`.
    comparisons: Vec<&'t str>,
    ranks: usize,
    /// How many pairs of braces would be added around the statement at hand.
    added_levels: usize,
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
    pub fn of(tree: &'t Tree, source: &'t [u8]) -> Self {
        let tokens = lexer::tokens(source);
        let searches = (0..tokens.len()).filter(|&index| tokens[index].is("qsort") || tokens[index].is("bsearch"));
        let last_words = searches.filter_map(|index| Some(tokens[lexer::closing(&tokens, index + 1)? - 1].text()));
        let mut walk = Self {
            comparisons: last_words.collect(),
            names: Names::default(),
            spots: Vec::new(),
            braces: Vec::new(),
            source,
            unreadable: tree.unreadable(),
            ranks: 0,
            added_levels: 0,
        };
        let definitions = lexer::directives(&tokens).filter(|words| words[0].is("define"));
        walk.names.macros = definitions.filter_map(|words| Some(words.get(1)?.text())).collect();
        let declarations = tree.root().children().into_iter().filter(|node| node.is(Construct::Declaration));
        let defined = declarations.flat_map(|declaration| {
            let is_extern = has_storage(declaration, "extern");
            let declarators = declaration.fields(Field::Declarator).into_iter();
            declarators.filter(move |declarator| !is_extern || declarator.is(Construct::InitDeclarator))
        });
        walk.names.defined_globals = defined.filter_map(Node::declared_name).map(Node::text).collect();
        walk.file_level(tree.root(), Place::File, &mut Scope::default());
        walk
    }

    fn file_level(&mut self, parent: Node<'t>, place: Place, scope: &mut Scope) {
        for node in parent.children() {
            match node.kind() {
                Construct::FunctionDefinition => self.function(node, *scope),
                Construct::Error
                | Construct::PreprocIf
                | Construct::PreprocIfdef
                | Construct::PreprocElse
                | Construct::PreprocElif => {
                    self.file_level(node, Place::Doubtful, scope);
                }
                _ => self.declaration(node, place, scope),
            }
        }
    }

    fn declaration(&mut self, node: Node<'t>, place: Place, scope: &mut Scope) {
        let place = if node.has_error() { Place::Doubtful } else { place };
        match node.kind() {
            Construct::Declaration | Construct::TypeDefinition | Construct::ParameterDeclaration => {
                self.names.declare(node, place, scope)
            }
            Construct::StructSpecifier | Construct::UnionSpecifier | Construct::EnumSpecifier => {
                self.names.specified(node, scope);
            }
            _ => {}
        }
    }

    fn function(&mut self, function: Node<'t>, mut scope: Scope) {
        let name = function.field(Field::Declarator).and_then(Node::declared_name).map_or("", Node::text);
        // Questions are written as calls to these, so none may stand inside them.
        if name == "__VERIFIER_assert" || name == "__VERIFIER_assume" {
            return;
        }
        // C does not say which comparisons the library makes, so no run could tell what holds there.
        if self.comparisons.contains(&name) {
            return;
        }
        // An old-style definition lists its parameters' names, and declares them before the body.
        let old_style = function.children().into_iter().filter(|child| child.is(Construct::Declaration));
        for parameter in function.parameters().into_iter().chain(old_style) {
            if parameter.is(Construct::Identifier) {
                self.names.bind(parameter.text(), Shape::Opaque, Meaning::Hidden, 0, &mut scope);
            }
            // Each analyzer makes up its own `argv`.
            let is_argv = name == "main" && parameter.text().contains("char");
            self.declaration(parameter, if is_argv { Place::Doubtful } else { Place::Parameter }, &mut scope);
        }
        if let Some(body) = function.field(Field::Body).filter(|body| !body.has_error()) {
            self.body(body, scope, true);
        }
    }

    /// A block, or the single statement that stands in place of one.
    fn body(&mut self, body: Node<'t>, scope: Scope, is_open: bool) {
        let mut run = Run { scope, braces: None, previous: None, end: body.start() + 1, is_open };
        if body.is(Construct::CompoundStatement) {
            for statement in body.children() {
                self.statement(statement, &mut run);
            }
            self.spot(body.end() - 1, None, &run);
            return;
        }
        if self.added_levels >= MOST_ADDED_LEVELS
            && body.field(Field::Body).or(body.field(Field::Consequence)).is_some()
        {
            // The statement itself gets no site, but its own bodies do.
            return self.inside(body, &mut run);
        }
        run.end = body.end_of_previous().unwrap_or(body.start());
        let open = self.point(run.end);
        let braces = self.braces.len();
        self.braces.push([open, open]);
        run.braces = Some(braces);
        self.added_levels += 1;
        self.statement(body, &mut run);
        self.added_levels -= 1;
        self.spot(body.end(), None, &run);
        self.braces[braces][1] = self.point(body.end());
    }

    fn statement(&mut self, node: Node<'t>, run: &mut Run<'t>) {
        if node.kind().is_directive() {
            for nested in node.descendants() {
                self.declaration(nested, Place::Doubtful, &mut run.scope);
            }
            (run.end, run.previous) = (node.end(), None);
            run.is_open = !node.is(Construct::PreprocCall);
            return;
        }
        // Local labels must be declared first in their block.
        if node.field(Field::Type).is_some_and(|specifier| specifier.text() == "__label__") {
            run.end = node.end();
            return;
        }
        // Not the node's start: an attribute before it is masked, and belongs to it.
        let start = lexer::skip_blanks(self.source, run.end).min(node.start());
        let is_label = node.is(Construct::CaseStatement) || node.is(Construct::LabeledStatement);
        self.spot(start, Some(node).filter(|_| !is_label), run);
        run.is_open = true;
        if is_label {
            let name = node.field(Field::Value).or(node.field(Field::Label));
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
        // The definition of a type alone is a node without its `;`.
        if node.kind().is_specifier() {
            run.end += self.source[run.end..].iter().position(|byte| *byte == b';').map_or(0, |at| at + 1);
        }
    }

    /// Hides the outer names that an unreadable statement or head of a loop may declare anew.
    fn hide_declared(&mut self, node: Node<'t>, scope: &mut Scope) {
        let Some(bytes) = self.unreadable.iter().find(|bytes| bytes.start == node.start()) else { return };
        let tokens = lexer::tokens(&self.source[bytes.clone()]);
        let declaration = if node.is(Construct::ForStatement) { &tokens[2..] } else { &tokens[..] };
        if !declaration.get(1).is_some_and(|second| second.class == Class::Word || second.is("*")) {
            return;
        }
        for declarator in lexer::split(declaration, ",") {
            for word in lexer::split(declarator, "=")[0].iter().filter(|token| token.class == Class::Word) {
                self.names.bind(word.text(), Shape::Opaque, Meaning::Hidden, bytes.end, scope);
            }
        }
    }

    fn inside(&mut self, node: Node<'t>, run: &mut Run<'t>) {
        let mut scope = run.scope;
        self.hide_declared(node, if node.is(Construct::ForStatement) { &mut scope } else { &mut run.scope });
        let bodies = match node.kind() {
            Construct::CompoundStatement => vec![Some(node)],
            Construct::IfStatement => {
                let otherwise = node.field(Field::Alternative).and_then(|clause| clause.children().pop());
                vec![node.field(Field::Consequence), otherwise]
            }
            Construct::WhileStatement
            | Construct::DoStatement
            | Construct::SwitchStatement
            | Construct::ForStatement => {
                if let Some(initializer) = node.field(Field::Initializer) {
                    self.declaration(initializer, Place::Block, &mut scope);
                }
                vec![node.field(Field::Body)]
            }
            _ => return self.declaration(node, Place::Block, &mut run.scope),
        };
        for body in bodies.into_iter().flatten() {
            self.body(body, scope, !node.is(Construct::SwitchStatement));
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
