//! Each oracle catches a fault planted in a wrapper around the real CBMC, and real faults too.

use crate::support::{Folder, PLAIN_SEED};

const RUN: &str = "-t cbmc --bin ./wrapper --skip-calibration -o '' -s 1 -b 200 -w 60 seed.c";

/// The wrapper refutes every assertion of a program for which the shell's `test` succeeds.
fn catches_lost_proofs(test: &str, transformation: &str) {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("cbmc", &format!("if {test}; then real \"$@\" | sed 's/: SUCCESS$/: FAILURE/'; else real \"$@\"; fi"));
    folder.sherlock(RUN).exits(2);
    assert_eq!(folder.kinds(), ["precision"]);
    let last = folder.rows().pop().unwrap();
    assert_eq!((&last["transformation type"][..], &last["PASS/FAIL"][..]), (transformation, "FAIL"));
    assert!(folder.path(format!("bug_files/1/{transformation}.c")).exists());
    folder.sherlock("check --bin ./wrapper cbmc bug_files/1").exits(0);
    folder.sherlock("check cbmc bug_files/1").exits(17);
}

#[test]
fn the_strengthen_oracle_catches_proofs_lost_to_an_assumption() {
    catches_lost_proofs(
        "grep -q '__CPROVER_assume(.*x' input.c && grep -q 'assert(0,' input.c && [ $(grep -c 'assume' input.c) = 1 ]",
        "strengthen",
    );
}

#[test]
fn the_weaken_oracle_catches_proofs_that_come_with_a_weaker_assertion() {
    // The first variant asks whether each of the six sites is reachable, and only weakening changes that.
    catches_lost_proofs("[ $(grep -c -e 'assert(0,' -e 'assume(0)' input.c) -ge 6 ]", "weaken");
}

#[test]
fn the_weaken_invariant_oracle_catches_proofs_lost_to_assuming_one() {
    // No assumption is false from the start; this one was a proved assertion in dead code.
    // Pinned programs are spared, or the fault would first be caught as a false alarm.
    catches_lost_proofs(
        "grep -q '__CPROVER_assume(0)' input.c && ! grep -q __sherlock_pin input.c",
        "weaken-invariant",
    );
}

#[test]
fn the_witness_oracle_catches_an_analyzer_that_proves_everything() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("cbmc", "real \"$@\" | sed 's/: FAILURE$/: SUCCESS/'");
    folder.sherlock(RUN).exits(2);
    assert_eq!(folder.kinds(), ["soundness"]);
    folder.assert_reproduces(1);
}

#[test]
fn the_crash_oracle_catches_a_signal_and_counts_it_once() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("cbmc", "grep -q __CPROVER_assume input.c && kill -SEGV $$; real \"$@\"");
    folder.sherlock("-t cbmc --bin ./wrapper -o '' -s 1 -b 30 -w 60 -c seed.c").exits(2);
    let crashes = folder.rows().iter().filter(|row| row["outcome"] == "crashed").count();
    let [finding] = &folder.findings()[..] else { panic!("{:?}", folder.findings()) };
    assert!(crashes > 1);
    assert_eq!(
        (&finding["kind"], &finding["hits"], &finding["signature"]),
        (&"crash".into(), &crashes.into(), &"killed by SIGSEGV".into())
    );
}

#[test]
fn an_answer_that_does_not_repeat_is_no_finding() {
    let folder = Folder::with_seed(PLAIN_SEED);
    let once = folder.path("once");
    folder.wrap("cbmc", &format!("if grep -q '& 7' input.c && mkdir {once:?}; then real \"$@\" | sed 's/: FAILURE$/: SUCCESS/'; else real \"$@\"; fi"));
    folder.sherlock("-t cbmc --bin ./wrapper --skip-calibration -o '' -s 1 -b 3 -w 60 seed.c").exits(0);
    assert_eq!(folder.rows()[0]["suspicion"], "dismissed");
}

#[test]
fn goto_analyzers_real_wrong_proof_is_found_and_replayed() {
    let folder = Folder::with_seed(
        "int down(int n) { if (n > 0) return down(n - 1) + 1; return 0; }\nint main(void) { int steps = down(3); return steps; }",
    );
    folder.sherlock("-t goto-analyzer -o --constants -s 1 -b 20 -w 60 seed.c").exits(2);
    assert_eq!(folder.findings()[0]["signature"], "recursion");
    folder.assert_reproduces(1);
}

#[test]
fn with_one_compiler_a_finding_is_marked_so() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("cbmc", "real \"$@\" | sed 's/: FAILURE$/: SUCCESS/'");
    folder.shell("mkdir bin && for tool in gcc as ld ld.gold sed env; do ln -s \"$(command -v $tool)\" bin/; done");
    crate::support::finish(folder.command(RUN).env("PATH", folder.path("bin"))).exits(2).says("under gcc alone");
    assert!(folder.read("bug_files/1/report.md").contains("confirmed under one compiler only"));
}

#[test]
fn options_that_must_agree_are_held_against_each_other_without_a_witness() {
    let folder = Folder::with_seed(PLAIN_SEED);
    let turning = "sed 's/question: SUCCESS$/question: FAILURE/'; exit 0";
    folder.wrap("cbmc", &format!("case \"$*\" in *--slice-formula*) real \"$@\" | {turning};; esac; real \"$@\""));
    folder.sherlock("-t cbmc --bin ./wrapper --no-witnesses -o --slice-formula -s 1 -b 30 -w 60 seed.c").exits(2);
    assert_eq!(folder.kinds(), ["precision"]);
    folder.sherlock("show 1").says("is refuted with --slice-formula, and proved without");
    folder.sherlock("check --bin ./wrapper cbmc bug_files/1").exits(0);
    folder.sherlock("check cbmc bug_files/1").exits(17);
}
