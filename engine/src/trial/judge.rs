//! Hands a case to its oracle, and has the analyzer repeat the evidence.

use anyhow::Result;

use super::bench::Bench;
use super::case::{Case, DiagramCase, ProgramCase};
use super::dismissal::{Dismissal, answer_of, unfit_if};
use super::evidence::{Confirmed, Judgement, Standard};
use super::oracles::oracle_of;
use crate::analyzer::Reply;
use crate::process::Context;
use crate::question::Side;

/// How often an answer must be given again before it counts.
#[derive(Clone, Copy)]
pub enum Repetitions {
    /// Before a hit is kept, or counted for a finding.
    ForAHit,
    /// Before an example is shown to the user.
    ForAnExample,
}

impl Repetitions {
    pub fn count(self) -> usize {
        match self {
            Self::ForAHit => 2,
            Self::ForAnExample => 12,
        }
    }
}

pub fn judge(case: &Case, bench: &Bench, standard: Standard) -> Result<Judgement> {
    match case {
        Case::Program(case) => judge_program(case, bench, standard),
        Case::Diagram(case) => judge_diagram(case, bench),
    }
}

pub fn judge_program(case: &ProgramCase, bench: &Bench, standard: Standard) -> Result<Judgement> {
    require!(unfit_if(bench.analyzer.adapter.diagrams.is_some(), "the analyzer reads no C"));
    let evidence = require!(oracle_of(&case.claim).test_program(case, bench, standard)?);
    Ok(standard.admits(&evidence.caveats).map(|()| evidence))
}

fn judge_diagram(case: &DiagramCase, bench: &Bench) -> Result<Judgement> {
    let Some(known) = &bench.analyzer.adapter.diagrams else {
        return Ok(Err(Dismissal::unfit("the analyzer reads no diagrams")));
    };
    require!(unfit_if(!known.spawns && case.problem.diagram.has_spawns(), "the analyzer knows no spawns"));
    oracle_of(&case.claim).test_diagram(case, bench)
}

/// Evidence counts only if the analyzer gives it every time, and is still the build that it was.
pub fn repeat(confirmed: &Confirmed, bench: &Bench, repetitions: Repetitions) -> Result<Result<(), Dismissal>> {
    let Confirmed { case, evidence } = confirmed;
    if oracle_of(case.claim()).rests_on_timing() {
        return Ok(Ok(()));
    }
    let initial = evidence.initial.iter().map(|exec| (Side::Initial, exec));
    for (side, exec) in initial.chain([(Side::Transformed, &evidence.transformed)]) {
        // A crash that our limit on memory has caused must not repeat.
        let context = Context { spares_allocations: matches!(exec.reply, Reply::Crashed(_)), ..bench.context.clone() };
        let bench = Bench::new(bench.analyzer, bench.native, bench.full_limit, &context);
        let again = || match case {
            Case::Program(case) => bench.exec(&case.shown_pair().side(side), case, side),
            Case::Diagram(case) => bench.exec_diagram(case),
        };
        match bench.analyzer.dissent(exec, repetitions.count(), again)? {
            None => {}
            Some(other) if other.reply.is_telling() => return Ok(Err(Dismissal::erratic())),
            Some(other) => return Ok(answer_of(&other).map(drop)),
        }
    }
    bench.analyzer.check_version(&bench.context).map(Ok)
}
