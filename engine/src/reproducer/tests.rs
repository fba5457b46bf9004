//! A function stands in for the analyzer, and is wrong, or only seems so, in the way that each test needs.

use std::time::Duration;

use sherlock_config::Adapter;

use super::*;
use crate::analyzer::{Analyzer, Setting};
use crate::interrogate::Claim;
use crate::process::{Context, Ending, Stop};
use crate::question::{Listing, Pair, Slot};
use crate::trial::ProgramCase;

const STRAIGHT: &str = "int main(void) {\n  int a = 7;\n  @a != 7@\n}\n";
const LOOP: &str = "int main(void) {\n  for (int a = 0; a < 9; a++) {\n    @a != 7@\n  }\n}\n";
const IN_A_CALL: &str = "void f(int a) {\n  @a != 7@\n}\nint main(void) {\n  f(7);\n}\n";

/// `program` gets the input and the arguments in one line, and returns the output.
fn search(
    adapter: &str,
    claim: Claim,
    code: &str,
    options: &str,
    program: impl Fn(&str, &str) -> String + Send + Sync + 'static,
) -> Option<Reproducer> {
    let analyzer = Analyzer::with_stand_in(Adapter::find(adapter).unwrap(), "", move |input, arguments| {
        (Ending::Exited(0), program(input, &arguments.join(" ")))
    })
    .with_random_options();
    let Listing { code, questions } = Listing::marked(code);
    let slots =
        questions.into_iter().map(|(line, _, text)| Slot { line, initial: Some(text.clone()), transformed: text });
    let setting = Setting::fixed(shell_words::split(options).unwrap());
    let case = ProgramCase {
        claim,
        pair: Pair { code, slots: slots.collect() },
        inputs: Vec::new(),
        setting,
        isolated: false,
    };
    Search::new(&analyzer, &case, Some(0), &Context::until(&Stop::default())).run(Duration::from_secs(1)).unwrap()
}

fn wrong_proof(adapter: &str, code: &str, program: impl Fn(&str, &str) -> String + Send + Sync + 'static) -> Run {
    search(adapter, Claim::WrongProof, code, "", program).unwrap().runs.remove(0)
}

fn line_with(text: &str, input: &str) -> Option<usize> {
    input.lines().position(|line| line.contains(text)).map(|index| index + 1)
}

fn cbmc_says(verdict: &str, input: &str) -> String {
    let description = if input.contains("\"question\"") { "question" } else { "assertion" };
    let line = line_with("a != 7", input).unwrap();
    format!("[main.assertion.1] line {line} {description}: {verdict}\nVERIFICATION SUCCESSFUL\n")
}

/// It proves `a != 7`, and reaches any other assertion. `exhausted` is what it says of having cut a path.
fn clang_says(input: &str, arguments: &str, exhausted: &str) -> String {
    let stats =
        format!("input.c:1:5: warning: main -> Total CFGBlocks: 3 | Exhausted Block: {exhausted} [debug.Stats]\n");
    let verdict = match (line_with("eval(a != 7)", input), line_with("  clang_analyzer_warnIfReached();", input)) {
        (Some(line), _) if !input.contains("void f") => {
            format!("input.c:{line}:3: warning: TRUE [debug.ExprInspection]\n")
        }
        (_, Some(line)) => format!("input.c:{line}:3: warning: REACHABLE [debug.ExprInspection]\n"),
        _ => String::new(),
    };
    if arguments.contains("debug.Stats") { stats + &verdict } else { verdict }
}

#[test]
fn what_changes_nothing_goes_and_the_findings_own_options_stay() {
    let says = |input: &str, _: &str| cbmc_says("SUCCESS", input);
    let found = search("cbmc", Claim::WrongProof, STRAIGHT, "--slice-formula", says).unwrap();
    assert!(found.is_in_idiom && found.runs[0].text.contains("\n  assert(a != 7);\n"));
    assert_eq!((&found.runs[0].command[..], found.runs[0].line), ("stand-in input.c --slice-formula", Some(4)));
}

#[test]
fn a_bound_that_is_needed_keeps_its_unwinding_assertions() {
    let run = wrong_proof("cbmc", STRAIGHT, |input, arguments| {
        if arguments.contains("--unwind ") { cbmc_says("SUCCESS", input) } else { "out of memory".into() }
    });
    assert_eq!(run.command, "stand-in input.c --unwinding-assertions --unwind 8");
}

#[test]
fn a_program_with_a_loop_keeps_its_bound_though_the_answer_is_the_same_without() {
    let run = wrong_proof("clang", LOOP, |input, arguments| clang_says(input, arguments, "no"));
    assert!(run.command.ends_with("ExprInspection -Xclang -analyzer-max-loop -Xclang 8"), "{}", run.command);
}

#[test]
fn an_argument_stays_if_the_analyzer_would_cut_a_path_without_it_even_when_nothing_printed_would_tell() {
    let run = wrong_proof("clang", STRAIGHT, |input, arguments| {
        clang_says(input, arguments, if arguments.contains("max-nodes") { "no" } else { "yes" })
    });
    assert!(run.command.contains("max-nodes") && !run.command.contains("debug.Stats"), "{}", run.command);
}

#[test]
fn an_argument_stays_if_a_new_alarm_could_excuse_the_proof() {
    let run = wrong_proof("clang", STRAIGHT, |input, arguments| {
        let alarm =
            if arguments.contains("-std=") { "" } else { "input.c:2:1: warning: Null [core.NullDereference]\n" };
        clang_says(input, arguments, "no") + alarm
    });
    assert!(run.command.ends_with(" -std=gnu11"), "{}", run.command);
}

#[test]
fn silence_in_a_call_counts_only_where_it_has_a_meaning_and_no_call_may_be_skipped() {
    let run = wrong_proof("clang", IN_A_CALL, |input, arguments| clang_says(input, arguments, "no"));
    assert!(run.is_silent && run.text.contains("if (!(a != 7)) clang_analyzer_warnIfReached();"), "{}", run.text);
    assert!(run.command.contains("max-inlinable-size"), "{}", run.command);
}

#[test]
fn an_idiom_about_which_the_analyzer_never_speaks_shows_nothing() {
    let found = search("eva", Claim::WrongProof, STRAIGHT, "", |input, arguments| {
        let row = line_with("/*@ check", input)
            .map(|line| format!(".\tinput.c\t{line}\tmain\tuser check\tValid\t__sherlock"));
        if arguments.contains("-report-csv") {
            format!("directory\tfile\tline\t\n{}", row.unwrap_or_default())
        } else {
            String::new()
        }
    });
    let found = found.unwrap();
    assert!(!found.is_in_idiom && found.runs[0].command.ends_with("report.csv && cat report.csv"), "{found:?}");
}

#[test]
fn a_claim_about_part_of_a_condition_is_no_proof_of_it() {
    let run = wrong_proof("cppcheck", STRAIGHT, |input, _| {
        let condition = ["__sherlock_holds", "holds"].into_iter().find(|name| input.contains(name)).unwrap_or("a");
        let line = line_with("a != 7", input).unwrap();
        format!(
            "Checking input.c ...\ninput.c:{line}:1: style: Condition '{condition}' is always true [knownConditionTrueFalse]\n"
        )
    });
    assert!(run.text.contains("{ int holds = !!(a != 7); if (holds) {} }"), "{}", run.text);
}

#[test]
fn a_condition_is_whole_on_its_own_line_though_another_assertion_contains_it() {
    let code = "int main(void) {\n  int a = 7;\n  @a != 7@\n  @a != 70@\n}\n";
    let run = wrong_proof("cppcheck", code, |input, _| {
        let condition = ["__sherlock_holds", "holds"].into_iter().find(|name| input.contains(name)).unwrap_or("a!=7");
        let line = line_with("a != 7)", input).unwrap();
        format!(
            "Checking input.c ...\ninput.c:{line}:1: style: Condition '{condition}' is always true [knownConditionTrueFalse]\n"
        )
    });
    assert!(run.text.contains("if (a != 7) {}") && !run.is_silent, "{}", run.text);
}

#[test]
fn a_disagreement_has_one_program_and_two_commands() {
    let found = search("cbmc", Claim::Disagreement, STRAIGHT, "--no-simplify", |input, arguments| {
        cbmc_says(if arguments.contains("--no-simplify") { "SUCCESS" } else { "FAILURE" }, input)
    });
    let [first, second] = &found.unwrap().runs[..] else { panic!() };
    assert_eq!((&first.command[..], first.verdict), ("stand-in input.c", Some(Verdict::Refuted)));
    assert_eq!((&second.command[..], second.verdict), ("stand-in input.c --no-simplify", Some(Verdict::Proved)));
    assert_eq!(first.text, second.text);
}

#[test]
fn a_build_without_the_bug_has_no_reproducer() {
    assert!(search("cbmc", Claim::WrongProof, STRAIGHT, "", |input, _| cbmc_says("FAILURE", input)).is_none());
}

#[test]
fn one_verdict_for_the_whole_program_is_about_the_only_assertion_left_and_its_files_are_in_the_command() {
    let code = STRAIGHT.replace("}", "  @a > 0@\n}");
    let found = search("cpa", Claim::Disagreement, &code, "--valueAnalysis", |input, arguments| {
        let is_safe = arguments.contains("--valueAnalysis") && !input.contains("a > 0");
        format!("Verification result: {}. Property violation", if is_safe { "TRUE" } else { "FALSE" })
    });
    let [first, second] = &found.unwrap().runs[..] else { panic!() };
    assert_eq!((first.verdict, second.verdict), (Some(Verdict::Unknown), Some(Verdict::Proved)));
    assert!(
        second.command.starts_with("printf %s 'CONTROL") && second.command.contains("--spec \"$PWD\"/question.spc")
    );
}
