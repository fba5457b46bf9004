//! Moves some statements of one program into another, with all that they need.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bstr::ByteSlice;
use rand::Rng;

use super::operands::{Gap, Mutator};
use crate::c::Outline;
use crate::c::conventions::input_calls;
use crate::c::edit::{self, Edit};
use crate::c::grammar::{Construct, Field};
use crate::c::lexer::{self, Class};
use crate::c::query;
use crate::c::syntax::{Node, Tree};

const LONGEST_RUN: usize = 4;

/// A statement of the donor's `main`, or something that it has at file level.
struct Piece<'d> {
    range: Range<usize>,
    declared: BTreeSet<&'d str>,
    mentioned: BTreeSet<&'d str>,
    /// Whether it only declares a function, whose name must then stay.
    is_prototype: bool,
}

impl<'d> Piece<'d> {
    /// `start` lies before any attribute, which is not part of the node.
    fn of(node: Node<'d>, start: usize, donor: &'d [u8]) -> Self {
        // The definition of a type alone is a node without its `;`.
        let end = if node.kind().is_specifier() {
            donor[node.end()..].find_byte(b';').map_or(node.end(), |at| node.end() + at + 1)
        } else {
            node.end()
        };
        let own = node.fields(Field::Declarator).into_iter().filter_map(Node::declared_name);
        let is_a_definition = |it: &Node| it.kind().is_specifier() && it.field(Field::Body).is_some();
        let is_named = |it: &Node| is_a_definition(it) || it.is(Construct::Enumerator);
        let types = node.descendants().filter(is_named).filter_map(|it| it.field(Field::Name));
        let labels =
            node.descendants().filter(|it| it.is(Construct::LabeledStatement)).filter_map(|it| it.field(Field::Label));
        let words = lexer::tokens(&donor[start..end]).into_iter().filter(|token| token.class == Class::Word);
        let is_function = |it: Node| {
            it.is(Construct::FunctionDeclarator)
                && it.inner_declarator().is_some_and(|inner| inner.is(Construct::Identifier))
        };
        Self {
            range: start..end,
            declared: own.chain(types).chain(labels).map(Node::text).collect(),
            mentioned: words.map(|token| token.text()).collect(),
            is_prototype: node.is(Construct::Declaration) && node.descendants().any(is_function),
        }
    }

    fn all_in(parent: Node<'d>, donor: &'d [u8]) -> Vec<Self> {
        let (mut pieces, mut end) = (Vec::new(), parent.start() + usize::from(parent.is(Construct::CompoundStatement)));
        for node in parent.children() {
            let piece = Self::of(node, lexer::skip_blanks(donor, end).min(node.start()), donor);
            end = piece.range.end;
            pieces.push(piece);
        }
        pieces
    }
}

impl Mutator<'_, '_> {
    pub fn splice(&mut self, donor: &[u8]) -> Option<Vec<Edit>> {
        let (gap, tree) = (self.gap()?, Tree::parse(donor).ok()?);
        let is_main = |node: &Node| node.is(Construct::FunctionDefinition) && query::function_name(*node) == "main";
        let main = tree.root().children().into_iter().find(is_main)?;
        let mut globals = Piece::all_in(tree.root(), donor);
        globals.retain(|piece| !piece.declared.contains("main"));
        let mut statements = Piece::all_in(main.field(Field::Body)?, donor);
        statements.retain(|piece| !donor[piece.range.clone()].starts_with(b"return"));
        let last = self.rng.random_range(0..statements.len().max(1));
        let run = last.saturating_sub(self.rng.random_range(0..LONGEST_RUN))..=last;

        let mut needed: BTreeSet<&str> =
            statements.get(run.clone())?.iter().flat_map(|it| &it.mentioned).copied().collect();
        let earlier = needed_among(&statements[..*run.start()], &mut needed);
        let globals = needed_among(&globals, &mut needed);
        let statements: Vec<&Piece> = earlier.into_iter().chain(&statements[run]).collect();

        let mut new_names = BTreeMap::new();
        for piece in globals.iter().chain(&statements).filter(|piece| !piece.is_prototype) {
            for name in piece.declared.iter().filter(|name| self.text.contains_str(name)).collect::<Vec<_>>() {
                let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
                let fresh = std::iter::repeat_with(|| self.fresh_name(stem)).find(|it| !needed.contains(&it[..]))?;
                new_names.entry(*name).or_insert(fresh);
            }
        }
        let is_known =
            |piece: &&Piece| piece.is_prototype && self.text[..gap.offset].contains_str(&donor[piece.range.clone()]);
        let declarations = globals.iter().copied().filter(|piece| !is_known(piece));
        let declarations: String =
            declarations.map(|piece| renamed(&donor[piece.range.clone()], &new_names) + "\n").collect();
        let lines = statements.iter().map(|piece| renamed(&donor[piece.range.clone()], &new_names));
        let lines: Vec<String> = lines.map(|line| self.fed_from_the_scope(&line, gap)).collect();
        Some(vec![self.before_the_function(gap.offset, declarations)?, self.insertion(gap, &lines)])
    }

    /// Most of the donor's inputs become values of this program, so that the two parts meet.
    fn fed_from_the_scope(&mut self, statement: &str, gap: Gap) -> String {
        let mut edits = Vec::new();
        // An outline takes a call for a declaration unless it is in a function.
        let function = format!("void f(void) {{{statement}}}");
        for call in input_calls(&Outline::of(function.as_bytes())) {
            let number = self.variable_number(gap.scope).filter(|_| self.chance(70));
            edits.extend(number.map(|number| Edit::replace(call.range, number)));
        }
        let function = edit::apply(function.as_bytes(), edits).to_string();
        function["void f(void) {".len()..function.len() - 1].to_owned()
    }
}

/// Those that declare what is `needed`, in their order. What they mention becomes needed too.
fn needed_among<'p, 'd>(pieces: &'p [Piece<'d>], needed: &mut BTreeSet<&'d str>) -> Vec<&'p Piece<'d>> {
    let mut chosen = Vec::new();
    for piece in pieces.iter().rev() {
        if !piece.declared.is_disjoint(needed) {
            needed.extend(&piece.mentioned);
            chosen.push(piece);
        }
    }
    chosen.reverse();
    chosen
}

fn renamed(text: &[u8], new_names: &BTreeMap<&str, String>) -> String {
    let tokens = lexer::tokens(text);
    let edits =
        tokens.iter().filter_map(|token| Some(Edit::replace(token.range(), new_names.get(token.text())?.clone())));
    edit::apply(text, edits.collect()).to_string()
}
