//! Looks for inputs on which a case's new assertion fails. On a small program, they are easily found.

use anyhow::Result;
use bstr::ByteSlice;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::bench::Bench;
use super::case::ProgramCase;
use crate::question::Role;

const TARGET: &str = "{ (void)\"fails\"; }";

#[derive(Debug, PartialEq, Eq)]
pub enum Search {
    Fails(Vec<Vec<String>>),
    NoneFails,
    NoRun,
}

/// The case has one assertion.
pub fn search_for_failing_inputs(case: &ProgramCase, bench: &Bench) -> Result<Search> {
    let text = case.pair.fill(|_, slot| {
        let on_failure = if slot.transformed.role == Role::Assertion { TARGET } else { "__builtin_trap();" };
        format!("if (!({})) {on_failure}", slot.transformed.condition)
    });
    let Ok(subject) = bench.native_for(case).prepare(text, &mut ChaCha8Rng::seed_from_u64(0), &bench.context)? else {
        return Ok(Search::NoRun);
    };
    let (seed, witnesses) = (&subject.seed, subject.witnesses());
    let target = seed.text.find(TARGET).and_then(|at| seed.sites.iter().position(|site| site.statement.start > at));
    let Some(target) = target.filter(|_| !witnesses.is_empty()) else { return Ok(Search::NoRun) };
    let failing = witnesses.iter().find(|witness| witness.sites.contains_key(&target));
    Ok(failing.map_or(Search::NoneFails, |witness| Search::Fails(witness.inputs.spelled())))
}
