//! Finds and parses seeds: their sites, and the terms at each.

mod adopt;
mod discover;
pub mod generate;
pub mod mutate;
pub mod sites;
mod task;
mod terms;

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;
use bstr::{BString, ByteSlice};

pub use adopt::{Adoption, Style};
pub use discover::SeedFile;
use sites::{Point, Walk};
pub use terms::{Sort, Term};

use crate::c::grammar::Construct;
use crate::c::lexer::{self, Constant};
use crate::c::{DataModel, edit, source, syntax};

/// An index into [`Seed::sites`].
pub type SiteId = usize;

/// Each term costs the observing build about half a millisecond, so large seeds get fewer a site.
const TERMS_PER_SEED: usize = 3000;
const TERMS_PER_SITE: usize = 12;

#[derive(Debug)]
pub struct Seed {
    pub text: BString,
    /// In source order.
    pub sites: Vec<Site>,
    /// Each literal, with its offset.
    pub constants: Vec<(usize, Constant)>,
    /// That of its native runs, for which its questions are spelled too.
    pub data_model: DataModel,
    pub is_rewritten: bool,
    /// If it has been given a driver, the number of functions among which its first input chooses.
    pub entries: usize,
    braces: Vec<[Point; 2]>,
}

#[derive(Debug)]
pub struct Site {
    /// The statement that follows; empty at the end of a block.
    pub statement: Range<usize>,
    pub terms: Vec<Term>,
    /// Whether the statement before it reads an input.
    pub follows_input: bool,
    /// Whether the statement before it always jumps away.
    pub is_dead: bool,
    point: Point,
    braces: Option<usize>,
}

/// What to insert so that statements can stand at some sites.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Insertion {
    OpenBrace,
    Site(SiteId),
    CloseBrace,
}

impl Seed {
    pub fn parse(text: BString) -> Result<Self> {
        let tree = syntax::Tree::parse_around_errors(&text)?;
        let own_end = text.find(adopt::ADDED).unwrap_or(text.len());
        let mut walk = Walk::of(&tree, &text);
        walk.spots.retain(|spot| spot.point.offset < own_end);
        let finder = terms::Finder::new(&walk.names, &text);
        let per_site = (TERMS_PER_SEED / walk.spots.len().max(1)).clamp(1, TERMS_PER_SITE);
        let stride = walk.spots.len().div_ceil(TERMS_PER_SEED);
        let sites = walk.spots.iter().enumerate().map(|(id, spot)| {
            let follows_input = spot.previous.is_some_and(|statement| {
                (statement.is(Construct::Declaration) || statement.is(Construct::ExpressionStatement))
                    && statement.text().contains("nondet_")
            });
            Site {
                statement: spot.statement(),
                terms: if id % stride == 0 { finder.terms(spot, per_site) } else { Vec::new() },
                follows_input,
                is_dead: spot.previous.is_some_and(syntax::Node::is_jump),
                point: spot.point,
                braces: spot.braces,
            }
        });
        let sites = sites.collect();
        let headers = source::header_ranges(&text);
        let tokens = lexer::tokens(&text);
        let (tokens, added) = tokens.split_at(tokens.partition_point(|token| token.start < own_end));
        let own =
            (0..tokens.len()).filter(|&index| !headers.iter().any(|header| header.contains(&tokens[index].start)));
        let constants =
            own.filter_map(|index| Some((tokens[index].start, lexer::signed_constant(&tokens[..=index])?))).collect();
        let (entries, braces) = (adopt::entries(added), walk.braces);
        Ok(Self {
            data_model: DataModel::Lp64,
            is_rewritten: own_end < text.len(),
            text,
            sites,
            constants,
            entries,
            braces,
        })
    }

    pub fn under(self, data_model: DataModel) -> Self {
        Self { data_model, ..self }
    }

    /// The insertions that `sites` need, each with its offset, in source order.
    pub fn insertions(&self, sites: impl IntoIterator<Item = SiteId>) -> Vec<(usize, Insertion)> {
        let sites: BTreeSet<SiteId> = sites.into_iter().collect();
        let braces: BTreeSet<usize> = sites.iter().filter_map(|&id| self.sites[id].braces).collect();
        let mut points: Vec<_> = sites.iter().map(|&id| (self.sites[id].point, Insertion::Site(id))).collect();
        for [open, close] in braces.into_iter().map(|index| self.braces[index]) {
            points.extend([(open, Insertion::OpenBrace), (close, Insertion::CloseBrace)]);
        }
        points.sort_by_key(|(point, _)| *point);
        points.into_iter().map(|(point, insertion)| (point.offset, insertion)).collect()
    }

    /// The text with a statement at each of `sites`, and every line where it was.
    pub fn with_statements(
        &self,
        sites: impl IntoIterator<Item = SiteId>,
        statement: impl Fn(SiteId) -> String,
    ) -> BString {
        let edits = self.insertions(sites).into_iter().map(|(offset, insertion)| match insertion {
            Insertion::OpenBrace => edit::Edit::insert(offset, " {"),
            Insertion::Site(id) => edit::Edit::insert(offset, statement(id)),
            Insertion::CloseBrace => edit::Edit::insert(offset, " }"),
        });
        edit::apply(&self.text, edits.collect())
    }

    /// Sites of which an execution must pass one before it evaluates anything in `bytes`.
    pub fn sites_before(&self, bytes: &Range<usize>) -> Vec<SiteId> {
        let ids = || 0..self.sites.len();
        let around = ids().rfind(|&id| self.sites[id].statement.contains(&bytes.start));
        let within = ids().filter(|&id| bytes.contains(&self.sites[id].statement.start));
        around.into_iter().chain(within).collect()
    }

    /// Leaves only the terms that no misread declaration can have spoilt.
    pub fn keep_plain_terms(&mut self) {
        for site in &mut self.sites {
            site.terms.retain(|term| term.is_plain && term.sort == Sort::Number);
        }
    }
}

#[cfg(test)]
mod tests;
