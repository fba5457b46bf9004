//! `--time` and Ctrl-C end a run whose analyzer would go on for ever, and leave no child behind.

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, PLAIN_SEED, Run, wait_until};

/// The analyzer ignores SIGTERM, and leaves the work to children, one of them in a session of its own.
fn with_hanging_analyzer() -> Folder {
    let folder = Folder::with_seed(PLAIN_SEED);
    let pids = folder.path("pids");
    folder.wrap("cbmc", &format!("grep -q '& 7' input.c || {{ real \"$@\"; exit; }}\ntrap '' TERM INT; setsid sleep 9999 & sleep 9999 & echo $$ $! >> {pids:?}; wait"));
    folder
}

fn assert_nothing_is_left(folder: &Folder, state: &str) {
    wait_until("the analyzer's processes are gone", || folder.is_cleared_up());
    assert_eq!(folder.sherlock("whatsup --json").json()["campaigns"][0]["state"], state);
}

fn start(folder: &Folder, line: &str) -> Run {
    folder.start(&format!("-t cbmc --bin ./wrapper --skip-calibration -w 9999 {line} seed.c"))
}

#[test]
fn the_time_limit_ends_a_run() {
    let folder = with_hanging_analyzer();
    assert_eq!(start(&folder, "--time 15s").0.wait().unwrap().code(), Some(0));
    assert_nothing_is_left(&folder, "finished");
}

#[test]
fn ctrl_c_ends_a_run() {
    let folder = with_hanging_analyzer();
    let mut run = start(&folder, "");
    wait_until("the analyzer hangs", || folder.path("pids").exists());
    kill_process(Pid::from_child(&run.0), Signal::INT).unwrap();
    assert_eq!(run.0.wait().unwrap().code(), Some(0));
    assert_nothing_is_left(&folder, "stopped");
}

#[test]
fn nothing_outlives_a_run_that_is_killed() {
    let folder = with_hanging_analyzer();
    let run = start(&folder, "");
    wait_until("the analyzer hangs", || folder.path("pids").exists());
    assert!(!folder.is_cleared_up());
    drop(run);
    wait_until("the analyzer's processes are gone", || folder.is_cleared_up());
}

#[test]
fn a_hit_that_was_cut_off_in_its_reduction_is_shown_and_min_finishes_it() {
    let folder = Folder::with_seed(PLAIN_SEED);
    let (hang, hanging) = (folder.path("hang"), folder.path("hanging"));
    let in_reduction =
        format!("[ -e {hang:?} ] && [ -e {:?} ] && touch {hanging:?} && sleep 9999", folder.path("bug_files/0"));
    folder.wrap("cbmc", &format!("{in_reduction}\nreal \"$@\" | sed 's/: FAILURE$/: SUCCESS/'"));
    folder.write("hang", "");
    let mut run = start(&folder, "-j 1");
    wait_until("the reduction has begun", || hanging.exists());
    kill_process(Pid::from_child(&run.0), Signal::TERM).unwrap();
    assert_eq!(run.0.wait().unwrap().code(), Some(2));
    let before = folder.findings().remove(0);
    assert_eq!((&before["kind"], &before["reduced"]), (&"soundness".into(), &false.into()));
    folder.assert_reproduces(1);

    std::fs::remove_file(hang).unwrap();
    folder.sherlock("min").exits(0).says("Finding 1:");
    let [after] = &folder.findings()[..] else { panic!() };
    assert_eq!((&after["id"], &after["reduced"], &after["lines"]), (&1.into(), &true.into(), &4.into()));
}
