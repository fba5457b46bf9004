//! Chooses which examples a finding keeps: those that are least like each other.
//!
//! Two causes can share a signature. An example of the rarer one is unlike the others, and so it stays.

use std::collections::BTreeSet;

use crate::c::lexer::{self, Class, Token};
use crate::store::Bundle;

/// With the best one.
pub const MOST_EXAMPLES: usize = 8;
/// What other options and another build add to a distance. Programs with nothing in common are 1 apart.
const OTHER_OPTIONS: f64 = 0.25;
/// It is little, or a build a night would fill a finding with copies of its commonest program.
const OTHER_BUILD: f64 = 0.05;

pub fn is_same_example(one: &Bundle, other: &Bundle) -> bool {
    let (a, b) = (&one.record, &other.record);
    one.pair() == other.pair()
        && (&a.options, &a.build, &a.evidence.target) == (&b.options, &b.build, &b.evidence.target)
}

/// Which of `others` adds the least to them and `best`. Of two that add as little, it is the later one.
pub fn least_different(best: &Bundle, others: &[&Bundle]) -> Option<usize> {
    let all: Vec<_> = others.iter().copied().chain([best]).map(|bundle| (bundle, token_pairs(bundle))).collect();
    let nearest_first = |index: usize| {
        let rest = all.iter().enumerate().filter(|(other, _)| *other != index);
        let mut distances: Vec<u32> = rest.map(|(_, other)| (1000.0 * distance(&all[index], other)) as u32).collect();
        distances.sort_unstable();
        distances
    };
    (0..others.len()).rev().min_by_key(|&index| nearest_first(index))
}

type TokenPairs<'a> = BTreeSet<[&'a [u8]; 2]>;

/// In a program, all numbers count as one token. A diagram has little else.
fn token_pairs(bundle: &Bundle) -> TokenPairs<'_> {
    let is_any_number = |token: &Token| token.class == Class::Number && !bundle.record.is_of_diagram();
    let tokens = lexer::tokens(bundle.program());
    let words: Vec<&[u8]> = tokens.iter().map(|token| if is_any_number(token) { b"0" } else { token.bytes }).collect();
    words.windows(2).map(|pair| [pair[0], pair[1]]).collect()
}

/// The Jaccard distance of the two programs' token pairs, and a little more for options and builds.
fn distance((one, its_pairs): &(&Bundle, TokenPairs), (other, other_pairs): &(&Bundle, TokenPairs)) -> f64 {
    let (shared, all) = (its_pairs.intersection(other_pairs).count(), its_pairs.union(other_pairs).count());
    let mut distance = 1.0 - shared as f64 / all.max(1) as f64;
    if one.record.options != other.record.options {
        distance += OTHER_OPTIONS;
    }
    if one.record.build != other.record.build {
        distance += OTHER_BUILD;
    }
    distance
}
