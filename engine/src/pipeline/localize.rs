//! Guesses in which functions of the analyzer an example's bug lies.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow};

use crate::analyzer;
use crate::cause;
use crate::coverage::{Block, Extent, Spectrum, Tracer};
use crate::interrogate::Claim;
use crate::native::Rigor;
use crate::process::Context;
use crate::trial::{Bench, Caveats, ProgramCase, Reason, Standard, judge_program};

const MOST_MUTANTS: usize = 64;
const TIME_LIMIT: Duration = Duration::from_secs(20);

enum Outcome {
    Fails(ProgramCase),
    Passes(ProgramCase),
    /// Such as a mutant that does not compile, is undefined, or asks something else.
    TellsNothing,
}

/// The likeliest first. The error says why there are none.
pub fn suspect_functions(case: &ProgramCase, bench: &Bench, tracer: &Tracer) -> Result<Vec<String>> {
    let map = tracer.map().filter(|map| map.has_names()).context("the analyzer's functions have no names")?;
    let mutants = cause::near_mutants(case)?;
    let evidence = judge_program(case, bench, Standard::of(Rigor::Quick))?;
    let caveats = evidence.map_err(|why| anyhow!("the build does not show the bug: {why}"))?.caveats;
    let own = blocks_of(case, bench, tracer)?.context("the analyzer gives no answer when it is traced")?;
    let mut spectrum = Spectrum { failing: vec![own], ..Spectrum::default() };
    for program in cause::ordinary_programs(case) {
        spectrum.ordinary.extend(blocks_of(&program, bench, tracer)?);
    }
    let deadline = Instant::now() + TIME_LIMIT;
    for mutant in mutants.into_iter().take(MOST_MUTANTS).take_while(|_| Instant::now() < deadline) {
        match outcome_of(mutant, &caveats, bench)? {
            Outcome::Fails(mutant) => spectrum.failing.extend(blocks_of(&mutant, bench, tracer)?),
            Outcome::Passes(mutant) => spectrum.passing.extend(blocks_of(&mutant, bench, tracer)?),
            Outcome::TellsNothing => {}
        }
    }
    let mut names = HashMap::new();
    Ok(spectrum.suspects(|block| {
        let function = map.function_of(block);
        names.entry(function).or_insert_with(|| map.functions[function].name()).clone()
    }))
}

fn outcome_of(mutant: ProgramCase, allowed: &Caveats, bench: &Bench) -> Result<Outcome> {
    let standard = Standard { allowed: Some(allowed), ..Standard::of(Rigor::Quick) };
    match judge_program(&mutant, bench, standard)? {
        Ok(_) => return Ok(Outcome::Fails(mutant)),
        Err(dismissal) if dismissal.reason != Reason::OracleHolds => return Ok(Outcome::TellsNothing),
        Err(_) if !matches!(mutant.claim, Claim::WrongProof | Claim::FalseAlarm) => return Ok(Outcome::Passes(mutant)),
        Err(_) => {}
    }
    if bench.fails_an_assertion(&mutant)? == Some(mutant.claim == Claim::WrongProof) {
        return Ok(Outcome::Passes(mutant));
    }
    // The mutation has turned the assertion's truth, and the analyzer may have the wrong value all the same.
    Ok(match cause::with_the_opposite_assertion(&mutant) {
        Some(opposite) if judge_program(&opposite, bench, standard)?.is_ok() => Outcome::Fails(opposite),
        _ => Outcome::TellsNothing,
    })
}

fn blocks_of(case: &ProgramCase, bench: &Bench, tracer: &Tracer) -> Result<Option<Vec<Block>>> {
    let context = Context { fixes_addresses: true, ..bench.context.clone() };
    let (is_taken, blocks) = analyzer::traced(tracer, Extent::All, &context, |context| bench.ask_again(case, context))?;
    Ok(is_taken.then_some(blocks))
}
