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

/// `./eat` crashes when an allocation fails, and `small.toml` is CBMC with little memory.
fn with_glutton(touched_bytes: &str) -> Folder {
    let folder = Folder::with_seed(PLAIN_SEED);
    let meal = format!("__builtin_memset(__builtin_malloc(1 << 24), 1, {touched_bytes})");
    folder.write("eat.c", format!("int main(void) {{ for (;;) {meal}; }}"));
    folder.shell("gcc -O0 eat.c -o eat").exits(0);
    folder.write("small.toml", "extends = 'cbmc'\nname = 'small'\nmemory_gib = 1\n");
    folder
}

#[test]
fn it_eats_memory_until_it_crashes() {
    let folder = with_glutton("1 << 24");
    let outcomes = outcomes(&folder, &format!("exec {:?}", folder.path("eat")), "-t small.toml");
    assert_costs_two_execs(&outcomes, "gave up");
}

#[test]
fn it_always_crashes_at_our_limit_on_memory_that_it_has_hardly_used() {
    let folder = with_glutton("1 << 20");
    folder.wrap("cbmc", &format!("grep -q 'x = 0' input.c && exec {:?}\nreal \"$@\"", folder.path("eat")));
    folder.sherlock(&format!("{LINE} -t small.toml -b 1 -w 60")).exits(0);
    let row = folder.rows().remove(0);
    assert_eq!((&row["outcome"][..], &row["suspicion"][..]), ("crashed", "dismissed"));
}

#[test]
fn it_crashes_most_of_the_time_and_the_run_ends_before_any_reduction_does() {
    let folder = Folder::with_seed(PLAIN_SEED);
    let (execs, reduction) = (folder.path("execs"), folder.path("bug_files/0"));
    let is_unlucky = format!("grep -q 'x = 0' input.c && echo >> {execs:?} && [ $(($(wc -l < {execs:?}) % 9)) != 0 ]");
    folder.wrap("cbmc", &format!("[ -e {reduction:?} ] && sleep 9999\n{is_unlucky} && kill -SEGV $$\nreal \"$@\""));
    let mut run = folder.start(&format!("{LINE} -w 9999"));
    wait_until("a reduction has begun", || reduction.exists());
    folder.sherlock("whatsup --stop").exits(0);
    assert_eq!((run.0.wait().unwrap().code(), folder.findings().len()), (Some(0), 0));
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

#[test]
fn it_is_gone_for_a_while_behind_its_script() {
    let folder = replaced(|folder| {
        let (inner, tries) = (folder.path("inner"), folder.path("tries"));
        folder.script("gone", &format!("echo >> {tries:?}; exit 127"));
        folder.shell(&format!("cp {inner:?} kept && mv gone inner")).exits(0);
        wait_until("it has been missed", || tries.metadata().is_ok_and(|tries| tries.len() > 8));
        folder.shell("mv kept inner").exits(0);
    });
    assert_eq!((folder.count("cbmc", "seeds_skipped"), &folder.status("cbmc")["state"]), (0, &"stopped".into()));
}
