//! The judge, with functions for the analyzer and the compilers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::*;
use crate::analyzer::{Analyzer, Outage};
use crate::interrogate::Claim;
use crate::native::{Native, Rigor, RunOutcome};
use crate::process::{Context, Ending};
use crate::stand_ins::{Runs, c_analyzer, for_each_assertion, program_case};

fn bench<'a>(analyzer: &'a Analyzer, native: &'a dyn Native) -> Bench<'a> {
    Bench::new(analyzer, native, Duration::from_secs(5), &Context::default())
}

fn wrong_proof(statements: &str) -> ProgramCase {
    program_case(Claim::WrongProof, statements, "x != 1")
}

/// With an analyzer that prints `verdict` for each assertion, and a run with that outcome.
fn judged(case: &ProgramCase, verdict: &'static str, outcome: RunOutcome) -> Judgement {
    let analyzer = c_analyzer("a", move |input| for_each_assertion(input, verdict));
    judge_program(case, &bench(&analyzer, &Runs(|_: &str, _| outcome.clone())), Standard::FULL).unwrap()
}

#[test]
fn a_wrong_proof_needs_a_complete_proof_and_a_defined_run_that_fails() {
    let case = wrong_proof("int x = 1;@");
    let evidence = judged(&case, "proved", RunOutcome::Fails(0)).unwrap();
    assert!(evidence.culprit == Some(0) && evidence.caveats.doubts.is_empty());
    assert!(evidence.reproduction.unwrap().text.to_string().contains("assert(x != 1);"));
    for (verdict, outcome, reason) in [
        ("refuted", RunOutcome::Fails(0), Reason::OracleHolds),
        ("proved", RunOutcome::Passes, Reason::OracleHolds),
        ("proved, but cut", RunOutcome::Fails(0), Reason::Unfit),
        ("proved, and gave up", RunOutcome::Fails(0), Reason::GaveUp),
        ("proved", RunOutcome::Undefined("runtime error: an overflow".into()), Reason::Undefined),
        ("proved", RunOutcome::Undefined("AddressSanitizer: out of memory".into()), Reason::NoWitness),
    ] {
        assert_eq!(judged(&case, verdict, outcome).unwrap_err().reason, reason, "{verdict}");
    }
}

#[test]
fn a_false_alarm_needs_a_refutation_and_a_run_that_ends_well() {
    let case = program_case(Claim::FalseAlarm, "int x = 2;@", "x != 1");
    assert!(judged(&case, "refuted", RunOutcome::Passes).is_ok());
    assert_eq!(judged(&case, "proved", RunOutcome::Passes).unwrap_err().reason, Reason::OracleHolds);
    assert_eq!(judged(&case, "refuted", RunOutcome::Fails(0)).unwrap_err().reason, Reason::OracleHolds);
    assert_eq!(judged(&case, "refuted", RunOutcome::Aborts).unwrap_err().reason, Reason::Unfit);
}

#[test]
fn what_the_interpreter_does_not_certify_or_an_analyzer_may_read_otherwise_is_doubted() {
    for (statements, doubt) in [
        ("int y, *restrict p = &y, x = 1;@", "restrict"),
        ("long double x = 1;@", "cannot run it"),
        ("int x = __STDC_VERSION__;@", "version of C"),
        ("_Pragma(\"x\") int x = 1;@", "annotation"),
    ] {
        let caveats = judged(&wrong_proof(statements), "proved", RunOutcome::Fails(0)).unwrap().caveats;
        let doubts: Vec<_> = caveats.all_doubts().collect();
        assert!(doubts.len() == 1 && doubts[0].contains(doubt), "{doubts:?}");
    }
    let in_condition = program_case(Claim::WrongProof, "@", "__STDC_VERSION__ > 201112");
    assert_eq!(judged(&in_condition, "proved", RunOutcome::Fails(0)).unwrap().caveats.doubts.len(), 1);
}

#[test]
fn a_run_on_which_the_interpreter_and_the_compilers_disagree_shows_nothing() {
    let analyzer = c_analyzer("a", |input| for_each_assertion(input, "proved"));
    let (fails, overflows) = (RunOutcome::Fails(0), RunOutcome::Undefined("runtime error: an overflow".into()));
    for [interpreted, native] in [[&fails, &RunOutcome::Passes], [&RunOutcome::Passes, &fails], [&fails, &overflows]] {
        let runs = Runs(|_: &str, rigor| if rigor == Rigor::Quick { interpreted.clone() } else { native.clone() });
        let judgement = judge_program(&wrong_proof("int x = 1;@"), &bench(&analyzer, &runs), Standard::FULL).unwrap();
        assert_eq!(judgement.unwrap_err().reason, Reason::Disagreement);
    }
}

#[test]
fn a_step_of_a_reduction_builds_nothing_and_may_lose_no_certificate() {
    let analyzer = c_analyzer("a", |input| for_each_assertion(input, "proved"));
    let native = Runs(|_: &str, _| RunOutcome::Fails(0));
    let step = |from: &str, to: &str| {
        let start = judged(&wrong_proof(from), "proved", RunOutcome::Fails(0)).unwrap().caveats;
        let standard = Standard { allowed: Some(&start), ..Standard::of(Rigor::Quick) };
        let evidence = judge_program(&wrong_proof(to), &bench(&analyzer, &native), standard).unwrap().ok()?;
        Some(!evidence.reproduction?.builds.is_empty())
    };
    let (defined, undefined, unsupported) = ("int x;@", "int *restrict x;@", "long double x;@");
    assert_eq!([defined, undefined, unsupported].map(|to| step(defined, to)), [Some(false), None, None]);
    assert_eq!([defined, undefined, unsupported].map(|to| step(unsupported, to)), [Some(false), None, Some(true)]);
    assert_eq!([defined, undefined].map(|to| step(undefined, to)), [Some(false), Some(true)]);
}

#[test]
fn only_the_very_crash_counts() {
    let analyzer = c_analyzer("a", |_| (Ending::Exited(1), "internal error: in parse".into()));
    let native = Runs(|_: &str, _| RunOutcome::Passes);
    let judge_as = |message: &str| {
        let case = program_case(Claim::Crash(message.into()), "@", "1");
        judge_program(&case, &bench(&analyzer, &native), Standard::FULL).unwrap().map(drop).map_err(|it| it.reason)
    };
    assert_eq!([judge_as("in parse"), judge_as("in solve")], [Ok(()), Err(Reason::OtherCrash)]);
}

#[test]
fn an_answer_that_changes_is_no_evidence_and_must_then_be_repeated_far_more_often() {
    let execs = Arc::new(AtomicU32::new(0));
    let counted = execs.clone();
    let analyzer = c_analyzer("a", move |input| {
        for_each_assertion(input, if counted.fetch_add(1, Ordering::Relaxed) % 9 == 8 { "refuted" } else { "proved" })
    });
    let (native, case) = (Runs(|_: &str, _| RunOutcome::Fails(0)), Case::Program(wrong_proof("int x = 1;@")));
    let bench = bench(&analyzer, &native);
    let confirmed = Confirmed { evidence: judge(&case, &bench, Standard::FULL).unwrap().unwrap(), case };
    let outcomes = [Repetitions::ForAHit, Repetitions::ForAnExample, Repetitions::ForAHit]
        .map(|repetitions| repeat(&confirmed, &bench, repetitions).unwrap().map_err(|it| it.reason));
    assert_eq!(outcomes, [Ok(()), Err(Reason::Erratic), Err(Reason::Erratic)]);
}

#[test]
fn a_second_exec_without_an_answer_is_an_outage_unless_a_trivial_program_gets_one() {
    let (native, case) = (Runs(|_: &str, _| RunOutcome::Fails(0)), wrong_proof("int x = 1, hard;@"));
    let twice = |analyzer: Analyzer| {
        let bench = bench(&analyzer, &native);
        let first = judge_program(&case, &bench, Standard::of(Rigor::Quick)).unwrap();
        assert_eq!(first.unwrap_err().reason, Reason::NoAnswer);
        judge_program(&case, &bench, Standard::of(Rigor::Quick)).map(|judgement| judgement.unwrap_err().reason)
    };
    assert!(twice(c_analyzer("a", |_| (Ending::Exited(1), "no licence".into()))).unwrap_err().is::<Outage>());
    let slow = |input: &str| {
        if input.contains("hard") { (Ending::TimedOut, String::new()) } else { for_each_assertion(input, "refuted") }
    };
    assert_eq!(twice(c_analyzer("a", slow)).unwrap(), Reason::NoAnswer);
}
