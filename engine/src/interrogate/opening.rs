//! The search for a first variant that the analyzer can answer in full.

use std::sync::Arc;

use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;

use crate::analyzer::Setting;
use crate::c::lexer;
use crate::native::{Observation, Subject, Witness};
use crate::question::{Condition, Operand, Relation, Role, Value, Variant};
use crate::seed::generate::Ingredient;

/// Loops that a solver cannot decide are unwound to the bound, nested ones to its square.
pub const CHEAP_BOUND: u32 = 12;
const MOST_PINNED_INPUTS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub bound: u32,
    /// Assumptions that narrow the inputs; none at first.
    pub variant: Variant,
}

/// From the most general attempt to the narrowest.
pub fn attempts(subject: &Subject, rng: &mut ChaCha8Rng) -> Vec<Attempt> {
    let open = |bound| Attempt { bound, variant: Variant::default() };
    let Ok(observation) = &subject.observation else {
        return vec![open(Setting::DEFAULT_BOUND); 2];
    };
    let least = if loops_in_the_library(subject) { CHEAP_BOUND.into() } else { 4 };
    let bound_for =
        |witness: &Arc<Witness>| (witness.most_visits + 2).clamp(least, Setting::LARGEST_BOUND.into()) as u32;
    let needed = observation.witnesses.iter().map(bound_for).max().unwrap_or(Setting::DEFAULT_BOUND);
    let mut attempts = vec![open(needed.min(CHEAP_BOUND))];
    if (CHEAP_BOUND + 1..=6 * CHEAP_BOUND).contains(&needed) {
        attempts.push(open(needed));
    }
    let finished = || observation.witnesses.iter().filter(|witness| witness.finished);
    let short = finished().filter(|witness| bound_for(witness) <= 2 * CHEAP_BOUND).choose(rng);
    if let Some(witness) = short.or(finished().min_by_key(|witness| witness.most_visits)) {
        let variant = pinned_to(witness, subject, observation);
        // Loops in headers have no sites, so the counts miss them.
        for bound in [bound_for(witness), Setting::LARGEST_BOUND] {
            attempts.push(Attempt { bound, variant: variant.clone() });
        }
    }
    attempts.dedup();
    // With random options, a second draw may do better.
    attempts.resize(attempts.len().max(2), open(needed.min(CHEAP_BOUND)));
    attempts
}

/// An analyzer's model of a function on strings has a loop, which no witness has counted.
fn loops_in_the_library(subject: &Subject) -> bool {
    let features = [Ingredient::Strings, Ingredient::Formatting, Ingredient::NumberParsing];
    let is_on_strings = |name: &str| features.iter().any(|feature| feature.functions().contains(&name));
    lexer::tokens(&subject.seed.text).iter().any(|word| is_on_strings(word.text().trim_start_matches("__builtin_")))
}

/// Assumes, after each input, that what took it has one of the witness's values.
fn pinned_to(witness: &Witness, subject: &Subject, observation: &Observation) -> Variant {
    let mut variant = Variant::default();
    let sites = witness
        .sites
        .iter()
        .filter(|(site, visits)| subject.seed.sites[**site].follows_input && visits.sampled_from.is_none());
    for (&site, visits) in sites.take(MOST_PINNED_INPUTS) {
        let Some(&term) = observation.defined_terms[&site].first() else { continue };
        let values: Option<Vec<Value>> =
            visits.recorded.iter().map(|visit| visit.values[term].filter(|value| value.ty.is_integer())).collect();
        let Some(values) = values else { continue };
        let limits = [values.iter().min_by_key(|v| v.as_integer()), values.iter().max_by_key(|v| v.as_integer())];
        let compare =
            |relation, value: &Value| Condition::Compare(Operand::Term(term), relation, Operand::Literal(*value));
        let condition = match limits {
            [Some(least), Some(greatest)] if least != greatest => {
                compare(Relation::AtLeast, least).and(compare(Relation::AtMost, greatest))
            }
            _ => compare(Relation::Equal, &values[0]),
        };
        variant.add(site, Role::Assumption, condition);
    }
    variant
}
