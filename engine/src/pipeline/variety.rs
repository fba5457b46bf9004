//! Chooses which examples a finding keeps: the best, and those that are least like each other.
//!
//! Two causes can share a fingerprint. An example of the rarer one is unlike the others, and so it stays.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::c::lexer::{self, Class, Token};
use crate::cause::group;
use crate::store::{Bundle, Finding};
use crate::trial::Certainty;

/// With the best one, and without those that are kept whatever the bound.
pub const MOST_EXAMPLES: usize = 8;
/// What other options and another build add to a distance. Programs with nothing in common are 1 apart.
const OTHER_OPTIONS: f64 = 0.25;
/// It is little, or a build a night would fill a finding with copies of its commonest program.
const OTHER_BUILD: f64 = 0.05;

/// A certified example is better than any other, one with fewer options than one with more, and then the smaller.
pub fn is_better(one: &Bundle, other: &Bundle) -> bool {
    let rank = |bundle: &Bundle| {
        let (record, tokens) = (&bundle.record, lexer::tokens(bundle.program()).len());
        let lacks_a_certificate = record.certainty() != Some(Certainty::Certified);
        let lacks_an_answer = matches!(record.certainty(), None | Some(Certainty::Uncertified));
        let standing = (lacks_a_certificate, !record.reduced, lacks_an_answer, record.cause.is_none());
        (standing, record.kind, record.options.len(), record.lines, tokens)
    };
    rank(one) < rank(other)
}

pub fn is_same_example(one: &Bundle, other: &Bundle) -> bool {
    let (a, b) = (&one.record, &other.record);
    one.pair() == other.pair()
        && (&a.options, &a.build, &a.evidence.target) == (&b.options, &b.build, &b.evidence.target)
}

/// If there are too many, which of `others` adds the least to them and `best`. Of two that add as little, the later.
///
/// An example stays if it alone shows that the others have one cause.
pub fn surplus(best: &Bundle, others: &[&Bundle]) -> Option<usize> {
    if others.len() < MOST_EXAMPLES {
        return None;
    }
    let all: Vec<_> = others.iter().copied().chain([best]).map(|bundle| (bundle, token_pairs(bundle))).collect();
    let nearest_first = |index: usize| {
        let rest = all.iter().enumerate().filter(|(other, _)| *other != index);
        let mut distances: Vec<u32> = rest.map(|(_, other)| (1000.0 * distance(&all[index], other)) as u32).collect();
        distances.sort_unstable();
        distances
    };
    let keys: Vec<_> = all.iter().map(|(bundle, _)| bundle.record.keys()).collect();
    let is_no_bridge =
        |index: &usize| group(&[&keys[..*index], &keys[index + 1..]].concat()).len() <= group(&keys).len();
    let mut candidates: Vec<usize> = (0..others.len()).rev().collect();
    candidates.sort_by_cached_key(|&index| nearest_first(index));
    candidates.into_iter().find(is_no_bridge)
}

/// Of findings that the user keeps apart though they share a key, the one with the example most like `bundle`.
pub fn nearest<'f>(bundle: &Bundle, findings: &'f [Finding]) -> Result<Option<&'f Finding>> {
    if findings.len() <= 1 {
        return Ok(findings.first());
    }
    let (own, mut distances) = ((bundle, token_pairs(bundle)), Vec::new());
    for finding in findings {
        for (number, _) in finding.records()?.into_iter().take(MOST_EXAMPLES) {
            let example = finding.example(number)?;
            distances.push((distance(&own, &(&example, token_pairs(&example))), finding));
        }
    }
    Ok(distances.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, finding)| finding))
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
