//! A run against a baseline, and the script that makes a gate in CI of it.

use std::path::Path;
use std::process::Command;

use crate::support::{CAST_SEED, Folder, PLAIN_SEED, Ran, finish, wait_until};

const ONCE: &str = "-o '' -s 1 -b 6 -j 1 -w 60 --skip-calibration --coverage off seed.c";

const NEGATING_SEED: &str = "int __VERIFIER_nondet_int(void);
int main(void) {
  int x = __VERIFIER_nondet_int();
  if (x < 1 || x > 9)
    return 0;
  int y = ~x;
  if (y < 0)
    return 1;
  return 2;
}
";

/// `line` has the analyzer, the new build and the old one.
fn gate(folder: &Folder, line: &str) -> Ran {
    let (binary, path) = (Path::new(env!("CARGO_BIN_EXE_sherlock")), std::env::var_os("PATH").unwrap());
    let path =
        std::env::join_paths(binary.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&path)));
    let mut script = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("ci/gate.sh"));
    script.args(shell_words::split(&format!("{line} {ONCE} -1 --time 1h")).unwrap()).current_dir(folder.path(""));
    finish(script.env("PATH", path.unwrap()).env("XDG_DATA_HOME", folder.data_home()))
}

#[test]
fn the_gate_fails_for_a_broken_operator_until_that_is_mended() {
    let folder = Folder::with_seed(NEGATING_SEED);
    folder.wrap("cbmc", "sed -i 's/~/+/g' input.c; real \"$@\"");
    gate(&folder, "cbmc ./wrapper cbmc --until-bug")
        .exits(2)
        .says("against the baseline")
        .says("1 regression.")
        .says("summary --out .sherlock");
    let (junit, summary) =
        (|| folder.read("sherlock-results/junit.xml"), || folder.read("sherlock-results/summary.md"));
    assert!(junit().contains("<failure") && junit().contains("name=\"finding 1\""), "{}", junit());
    assert!(summary().contains("1 regression in cbmc") && summary().contains('~'), "{}", summary());
    assert!(summary().contains("`sherlock report 1 --out .sherlock`"), "{}", summary());
    assert!(folder.read("sherlock-results/site/index.html").contains(">regression<"));
    assert_eq!(folder.sherlock("summary --json --out .sherlock").json()[0]["baseline"]["standing"], "regression");

    // This seed cannot show it, so only what was kept can.
    folder.write("seed.c", PLAIN_SEED);
    gate(&folder, "cbmc ./wrapper cbmc --until-bug").exits(2);
    let unread = format!("run --out .sherlock -t cbmc --bin ./wrapper --baseline cbmc {ONCE} --until-bug");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    finish(folder.command(&unread).stdout(writer)).exits(2);
    folder.sherlock("triage 1 ignored --out .sherlock").exits(0);
    gate(&folder, "cbmc ./wrapper cbmc -b 1").exits(0).says("no reason to fail");
    gate(&folder, "cbmc cbmc cbmc -b 1").exits(0).says("finding 1 is mended");
    assert!(!junit().contains("<failure") && summary().contains("Mended"), "{}", summary());

    gate(&folder, "cbmc cbmc ./absent").exits(1);
    assert!(junit().contains("<error") && summary().contains("./absent"), "{}", junit());
}

#[test]
fn an_old_bug_is_neither_reduced_nor_a_reason_to_fail() {
    let folder = Folder::with_seed(CAST_SEED);
    folder.sherlock(&format!("-t clang --baseline clang {ONCE}")).exits(0).says("the baseline gives too");
    assert!(folder.findings().is_empty() && !folder.read("campaigns/clang/log").contains("confirmed"));
}

#[test]
fn a_lost_proof_is_listed_apart_and_fails_only_on_request() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("gcc", "real \"$@\" 2>&1 | sed 's/warning: TRUE$/warning: UNKNOWN/'");
    folder.write("sherlock.toml", "[[campaign]]\nanalyzer = 'gcc'\nbin = './wrapper'\nbaseline = 'gcc'\n");
    folder.sherlock(&format!("{ONCE} -b 2")).exits(0).says("no regression").says("lost-proof");
    folder.sherlock("summary").exits(0).says("No bugs found").says("no longer proved");
    folder.sherlock(&format!("{ONCE} -b 1 --fail-on slowdown")).exits(0);
    folder.sherlock(&format!("{ONCE} -b 1 --fail-on lost-proof --until-bug")).exits(2);
}

#[test]
fn to_lose_a_wrong_proof_is_no_loss() {
    let folder = Folder::with_seed(CAST_SEED);
    folder.wrap("clang", "real \"$@\" -Xclang -analyzer-config -Xclang support-symbolic-integer-casts=true");
    let ran = folder.sherlock(&format!("-t clang --bin ./wrapper --baseline clang {ONCE} -b 1 --fail-on lost-proof"));
    ran.exits(0).says("no regression");
}

#[test]
fn an_exec_that_has_become_endless_is_listed_apart_and_a_run_that_compares_nothing_is_no_pass() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("gcc", "! grep -q '& 7' input.c || exec sleep 9999\nreal \"$@\"");
    let line = format!("-t gcc --bin ./wrapper --baseline gcc {ONCE} -b 1 -w 20");
    folder.sherlock(&line).exits(1).says("never answered");
    assert_eq!(folder.kinds(), ["slowdown"]);
}

#[test]
fn a_build_that_cannot_be_calibrated_and_a_run_that_is_stopped_at_once_do_not_pass() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("gcc", "kill -SEGV $$");
    folder.sherlock("-t gcc --bin ./wrapper --baseline gcc seed.c").exits(1).says("failed its calibration");

    folder.wrap("gcc", &format!("touch {:?}; exec sleep 9999", folder.path("asked")));
    let mut run = folder.start("-t gcc --baseline ./wrapper --junit junit.xml seed.c");
    wait_until("the baseline is being calibrated", || folder.path("asked").exists());
    folder.shell(&format!("kill -TERM {}", run.0.id())).exits(0);
    assert_eq!(run.0.wait().unwrap().code(), Some(1));
    assert!(folder.read("junit.xml").contains("nothing was compared"));
}
