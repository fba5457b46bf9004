//! The reducer, with a predicate that looks at the text.

use std::time::{Duration, Instant};

use super::*;
use crate::analyzer::{Exec, Reply};
use crate::c::syntax::Tree;
use crate::interrogate::Claim;
use crate::native::RunOutcome;
use crate::process::Context;
use crate::stand_ins::{Runs, program_case};
use crate::trial::{Caveats, Confirmed, Dismissal, Evidence, ProgramCase, Standard, neutral};

const STATEMENTS: &str = "int count = 3, total = 0; long unused = 9; while (count > 0) { total += count % 7; count--; }
    if (total > 100) { unused = 1; } total = total << 2;@";

fn text_of(case: &ProgramCase) -> String {
    neutral::write(&case.pair)[1].to_string()
}

/// `shows` gets the program, and whether the trial is a full one.
fn reduced(
    case: ProgramCase,
    deadline: Option<Instant>,
    shows: impl Fn(&ProgramCase, bool) -> bool + Sync,
) -> Reduction<ProgramCase> {
    let evidence = || Evidence::of(Exec::of(Reply::GaveUp), Caveats::default());
    let predicate = |case: &ProgramCase, standard: Standard| {
        let parses = !Tree::parse(text_of(case).as_bytes())?.root().has_error();
        Ok(if parses && shows(case, standard.is_full()) { Ok(evidence()) } else { Err(Dismissal::holds("it is gone")) })
    };
    let native = Runs(|_: &str, _| RunOutcome::Passes);
    let aids = Aids { native: &native, context: &Context::default(), choices_before: &|_| Vec::new() };
    let effort = Effort { workers: 2, deadline, on_progress: &|_, _| {} };
    reduce_program(Confirmed { case, evidence: evidence() }, &predicate, aids, effort).unwrap()
}

fn case() -> ProgramCase {
    program_case(Claim::WrongProof, STATEMENTS, "total != 24")
}

#[test]
fn only_what_the_bug_needs_is_left_and_a_second_reduction_finds_no_more() {
    let mut start = case();
    start.setting.options = vec![vec!["-a".into()], vec!["-b".into()]];
    let shows = |case: &ProgramCase, _| text_of(case).contains("<<") && case.setting.words().contains(&"-b".into());
    let first = reduced(start, None, shows);
    let text = text_of(&first.best.case);
    assert!(first.is_at_fixed_point && first.best.case.lines() <= 4 && !text.contains("while"), "{text}");
    assert_eq!(first.best.case.setting.words(), ["-b"]);
    assert_eq!(text_of(&reduced(first.best.case, None, shows).best.case), text);
}

#[test]
fn a_reduction_that_meets_its_deadline_says_so() {
    let reduction = reduced(case(), Some(Instant::now() - Duration::from_secs(1)), |_, _| true);
    assert!(!reduction.is_at_fixed_point && text_of(&reduction.best.case).contains("while"));
}

#[test]
fn a_step_that_only_the_quick_trial_passes_is_taken_back_and_the_others_are_not() {
    let shows =
        |case: &ProgramCase, is_full: bool| text_of(case).contains("<<") && (!is_full || text_of(case).contains('%'));
    let reduction = reduced(case(), None, shows);
    let text = text_of(&reduction.best.case);
    assert!(reduction.is_at_fixed_point && text.contains('%') && !text.contains("long"), "{text}");
}
