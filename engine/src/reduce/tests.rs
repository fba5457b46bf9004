//! The reducer, with a predicate that looks at the text.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::*;
use crate::analyzer::{Exec, Reply};
use crate::c::syntax::Tree;
use crate::interrogate::Claim;
use crate::native::RunOutcome;
use crate::process::Context;
use crate::stand_ins::{Runs, program_case};
use crate::trial::{Caveats, Confirmed, Dismissal, Evidence, ProgramCase, Reason, Standard, neutral};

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
    let judge = |case: &ProgramCase, is_full| shows(case, is_full).then_some(()).ok_or(Dismissal::holds("it is gone"));
    reduced_by(case, deadline, judge).0
}

/// Also returns the other bugs. The option `-analysis` picks one.
fn reduced_by(
    case: ProgramCase,
    deadline: Option<Instant>,
    judge: impl Fn(&ProgramCase, bool) -> Result<(), Dismissal> + Sync,
) -> (Reduction<ProgramCase>, Vec<ProgramCase>) {
    let evidence = || Evidence::of(Exec::of(Reply::GaveUp), Caveats::default());
    let predicate = |case: &ProgramCase, standard: Standard| {
        let parses = !Tree::parse(text_of(case).as_bytes())?.root().has_error();
        Ok(if parses { judge(case, standard.is_full()).map(|()| evidence()) } else { Err(Dismissal::unfit("no C")) })
    };
    let (native, other_bugs) = (Runs(|_: &str, _| RunOutcome::Passes), RefCell::new(Vec::new()));
    let aids = Aids {
        native: &native,
        data_model_of: &|_| Default::default(),
        context: &Context::default(),
        choices_before: &|_| Vec::new(),
        picks_an_analysis: &|option| option == ["-analysis"],
        misjudged: &|_| Ok(None),
        on_other_bug: &|case| other_bugs.borrow_mut().push(case),
    };
    let effort = Effort { workers: 2, deadline, on_progress: &|_, _| {} };
    (reduce_program(Confirmed { case, evidence: evidence() }, &predicate, aids, effort).unwrap(), other_bugs.take())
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

#[test]
fn the_option_that_picks_the_analysis_stays_and_the_default_analysis_is_passed_on() {
    let mut start = case();
    start.setting.options = vec![vec!["-analysis".into()], vec!["-b".into()]];
    let (reduction, others) = reduced_by(start, None, |_, _| Ok(()));
    assert_eq!(reduction.best.case.setting.words(), ["-analysis"]);
    assert!(
        matches!(&others[..], [other] if other.setting.options.is_empty() && other.pair == reduction.best.case.pair)
    );
}

#[test]
fn a_step_that_brings_in_another_bug_is_not_taken_and_that_bug_is_passed_on() {
    let start = program_case(Claim::WrongProof, "unsigned a = 7u; a = a >> 1u;@", "a < 3u");
    // One bug needs the shift. The other needs only an `int` that is compared with an unsigned constant.
    let has_the_second = |text: &str| text.contains("int a") && text.contains("a < 3u");
    let judge = |case: &ProgramCase, _| {
        let text = text_of(case);
        let has_the_first = text.contains("a = a >> 1u") && text.contains("a < 3u") && text.contains(" a = 7u");
        (has_the_first || has_the_second(&text)).then_some(()).ok_or(Dismissal::holds("it is gone"))
    };
    let (reduction, others) = reduced_by(start, None, judge);
    assert!(text_of(&reduction.best.case).contains(">>"), "{}", text_of(&reduction.best.case));
    assert!(matches!(&others[..], [other] if has_the_second(&text_of(other))), "{others:?}");
}

#[test]
fn a_crash_that_steps_run_into_is_passed_on_once() {
    let crash = || Dismissal::new(Reason::OtherCrash, "the analyzer crashed").with_detail("oops");
    let (_, others) = reduced_by(case(), None, |case, _| text_of(case).contains("<<").then_some(()).ok_or_else(crash));
    assert_eq!(Vec::from_iter(others.into_iter().map(|other| other.claim)), [Claim::Crash("oops".into())]);
}
