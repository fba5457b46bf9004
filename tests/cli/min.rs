//! `sherlock min` with the real C-Reduce and C-Vise.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{CAST_SEED, Folder, installed, wait_until};

/// Starts the reducer on the unreduced hit, and interrupts it once it has made progress.
fn keeps_the_best_result_on_ctrl_c(reducer: &str) {
    installed(reducer);
    let unused: String = (0..12).map(|n| format!("int unused{n}(void);\n")).collect();
    let folder = Folder::with_clang_finding_in(&format!("{unused}{CAST_SEED}"));
    folder.shell("cp bug_files/1/original/* bug_files/1/ && rm -r bug_files/0").exits(0);
    let lines = |folder: &Folder| folder.findings()[0]["lines"].as_u64().unwrap() as usize;
    let before = lines(&folder);

    let mut run = folder
        .command(&format!("min 1 --with {reducer} --alone"))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let shown = || {
        std::fs::read_to_string(folder.path("bug_files/0/strengthen.c"))
            .map(|text| text.lines().filter(|line| !line.trim().is_empty()).count())
    };
    wait_until("the pair is smaller", || shown().is_ok_and(|count| count < before));
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(0));

    assert!(lines(&folder) < before);
    folder.sherlock("check clang bug_files/1").exits(0);
    folder.assert_reproduces(1);
}

#[test]
fn creduce_shrinks_a_finding_and_its_best_result_is_kept_on_ctrl_c() {
    keeps_the_best_result_on_ctrl_c("creduce");
}

#[test]
fn cvise_shrinks_a_finding_and_its_best_result_is_kept_on_ctrl_c() {
    keeps_the_best_result_on_ctrl_c("cvise");
}

#[test]
fn a_finding_that_no_longer_shows_is_left_as_it_is() {
    let folder = Folder::with_clang_finding();
    let before = folder.read("bug_files/1/strengthen.c");
    folder.sherlock("min 1 --bin /bin/false").exits(1).says("Finding 1 is unchanged");
    assert_eq!(folder.read("bug_files/1/strengthen.c"), before);
    folder.sherlock("min").exits(0).says("Nothing is left to reduce");
}

/// Makes a copy of the hit behind finding 1, as it was before reduction.
fn copy_hit(folder: &Folder, to: &str) {
    folder.shell(&format!("mkdir -p {to} && cp bug_files/1/original/* {to}")).exits(0);
}

#[test]
fn hits_that_a_run_left_unreduced_are_kept_joined_or_withdrawn_but_never_lost() {
    let folder = Folder::with_clang_finding();
    ["campaigns/clang/pending/1", "bug_files/2", "bug_files/3"].into_iter().for_each(|to| copy_hit(&folder, to));
    folder.sherlock("min --bin /bin/false").exits(1).says("A hit stays pending");
    folder.sherlock("summary").says("1 hit not reduced yet");
    assert_eq!(folder.findings().len(), 3);

    folder
        .shell("rm -r campaigns/clang/pending && sed -i 's/^inputs = .*/inputs = [[\"0\"]]/' bug_files/3/finding.toml")
        .exits(0);
    folder.sherlock("min").exits(0).says("Finding 1:").says("finding 3 is withdrawn");
    assert_eq!(folder.findings().len(), 1);
    assert!(
        folder.path("bug_files/1/duplicates/2/initial.c").exists()
            && folder.path("bug_files/dismissed/3/initial.c").exists()
    );
}
