//! Whatever an analyzer does costs at most that exec, and never becomes a false finding.

use crate::support::{Folder, PLAIN_SEED, wait_until};

const LINE: &str = "-t cbmc --bin ./wrapper -o '' -s 1 -c -j 1 seed.c";

/// The analyzer does `misdeed` in the third and the fifth exec on the seed. Returns each iteration's outcome.
fn outcomes(folder: &Folder, misdeed: &str, flags: &str) -> Vec<String> {
    let execs = folder.path("execs");
    let count = format!("grep -q 'x = 0' input.c && echo >> {execs:?} && wc -l < {execs:?}");
    folder.wrap("cbmc", &format!("case $({count}) in 3|5) {misdeed};; esac\nreal \"$@\""));
    assert_eq!(folder.start(&format!("{LINE} -b 8 -w 60 {flags}")).0.wait().unwrap().code(), Some(0));
    assert!(folder.findings().is_empty() && folder.is_cleared_up());
    folder.rows().iter().map(|row| row["outcome"].clone()).collect()
}

#[track_caller]
fn assert_costs_two_execs(outcomes: &[String], outcome: &str) {
    let count = |wanted: &str| outcomes.iter().filter(|it| *it == wanted).count();
    assert_eq!((count(outcome), count("complete")), (2, 6), "{outcomes:?}");
}

#[test]
fn it_hangs_and_ignores_sigterm() {
    let outcomes = outcomes(&Folder::with_seed(PLAIN_SEED), "trap '' TERM; sleep 9999", "-w 8");
    assert_costs_two_execs(&outcomes, "timed out");
}

#[test]
fn it_prints_without_end() {
    assert_costs_two_execs(&outcomes(&Folder::with_seed(PLAIN_SEED), "yes & yes >&2", ""), "gave up");
}

#[test]
fn it_prints_what_is_not_text() {
    let outcomes = outcomes(&Folder::with_seed(PLAIN_SEED), r"printf '\377\376\0\33[2J\303\n'", "");
    assert_eq!(outcomes, ["complete"; 8]);
}

#[test]
fn it_eats_memory_until_it_crashes() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.write("eat.c", "int main(void) { for (;;) __builtin_memset(__builtin_malloc(1 << 24), 1, 1 << 24); }");
    folder.shell("gcc -O0 eat.c -o eat").exits(0);
    folder.write("small.toml", "extends = 'cbmc'\nname = 'small'\nmemory_gib = 1\n");
    let outcomes = outcomes(&folder, &format!("exec {:?}", folder.path("eat")), "-t small.toml");
    assert_costs_two_execs(&outcomes, "gave up");
}

#[test]
fn it_leaves_a_daemon_behind_which_does_not_outlast_the_exec_for_long() {
    let folder = Folder::with_seed(PLAIN_SEED);
    let pid = folder.path("pid");
    let daemon = format!("setsid sh -c 'cd / && echo $$ > {pid:?} && exec sleep 9999' >/dev/null 2>&1 &");
    folder.wrap("cbmc", &format!("[ -s {pid:?} ] || {{ {daemon} }}\nuntil [ -s {pid:?} ]; do :; done\nreal \"$@\""));
    let mut run = folder.start(LINE);
    wait_until("the campaign runs", || folder.count("cbmc", "iterations") > 0);
    let environment = format!("/proc/{}/environ", folder.read("pid").trim());
    wait_until("the daemon is gone", || std::fs::read(&environment).map_or(true, |it| it.is_empty()));
    assert!(run.0.try_wait().unwrap().is_none());
}

#[test]
fn it_answers_differently_each_time() {
    let folder = Folder::with_seed(PLAIN_SEED);
    let execs = folder.path("execs");
    // So long a run of lies gets through the first trial of a suspicion.
    let is_lying = format!("echo >> {execs:?}; [ $(($(wc -l < {execs:?}) % 9)) != 0 ]");
    folder.wrap(
        "cbmc",
        &format!("if {is_lying}; then real \"$@\" | sed 's/: FAILURE$/: SUCCESS/'; else real \"$@\"; fi"),
    );
    folder.sherlock(&format!("{LINE} --skip-calibration -b 12 -w 60")).exits(0);
    assert!(folder.read("campaigns/cbmc/log").contains("different answers to the same input"));
    assert!(folder.findings().is_empty());
}

/// Lets `replace` act in mid-campaign on `./wrapper`, which runs `./inner`, and waits until the campaign has noticed.
fn replaced(replace: impl Fn(&Folder)) -> Folder {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.script("inner", &format!("exec {:?} \"$@\"", crate::support::installed("cbmc")));
    folder.script("wrapper", &format!("exec {:?} \"$@\"", folder.path("inner")));
    let mut run = folder.start(&format!("{LINE} -w 60"));
    wait_until("the campaign runs", || folder.count("cbmc", "iterations") > 3);
    replace(&folder);
    let has_noticed = || folder.read("campaigns/cbmc/log").contains("was replaced");
    wait_until("it has noticed", has_noticed);
    let before = folder.count("cbmc", "iterations");
    wait_until("it goes on or fails", || {
        folder.count("cbmc", "iterations") > before + 5 || folder.status("cbmc")["state"] == "failed"
    });
    folder.sherlock("whatsup --stop").exits(0);
    run.0.wait().unwrap();
    assert!(folder.findings().is_empty());
    folder
}

#[test]
fn it_is_rebuilt_into_another_version_and_crashes_meanwhile() {
    let folder = replaced(|folder| {
        folder.script("half", "echo >> \"$0.ran\"; kill -SEGV $$");
        folder.script("old", &format!("exec {:?} \"$@\"", crate::support::installed("cbmc-5.12")));
        folder.shell("mv half wrapper").exits(0);
        wait_until("the half-made one has run", || folder.path("wrapper.ran").exists());
        folder.shell("mv old wrapper").exits(0);
    });
    let status = folder.status("cbmc");
    assert_eq!((&status["version"], &status["state"]), (&"5.12".into(), &"stopped".into()));
}

#[test]
fn it_is_replaced_behind_its_script_by_a_version_that_the_adapter_misreads() {
    let folder = replaced(|folder| {
        let real = crate::support::installed("cbmc");
        folder.script("new", &format!("{real:?} \"$@\" | sed 's/: FAILURE$/: SUCCESS/; s/^6\\./7./'"));
        folder.shell("mv new inner").exits(0);
    });
    assert!(folder.status("cbmc")["problem"].as_str().unwrap().contains("failed its calibration"));
}
