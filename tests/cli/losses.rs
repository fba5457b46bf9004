//! Ways in which a true hit or a night could be lost. The engine's own tests try more of each kind.

use std::fs::File;

use serde_json::json;

use crate::support::{Folder, PLAIN_SEED, finish, wait_until};

const LINE: &str = "-t cbmc --bin ./wrapper --skip-calibration -o '' -s 1 -j 1";
const CRASH: &str = "grep -q '& 7' input.c && kill -SEGV $$\nreal \"$@\"";

fn with_wrapper(body: &str) -> Folder {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("cbmc", &body.replace("HERE", folder.path("").to_str().unwrap()));
    folder
}

/// Leaves a crash pending in `campaigns/cbmc/pending/1`, and returns the run's exit code.
fn stopped_before_any_reduction(folder: &Folder) -> Option<i32> {
    folder.write("slow", "");
    let mut run = folder.start(&format!("{LINE} -c -w 9999 seed.c"));
    wait_until("the analyzer hangs", || folder.path("hanging").exists());
    wait_until("the hit is counted", || folder.count("cbmc", "pending") == 1);
    folder.sherlock("whatsup --stop").exits(0);
    let code = run.0.wait().unwrap().code();
    folder.shell("rm slow hanging").exits(0);
    code
}

/// It hangs once a hit is pending, while `slow` exists, and does not crash while `mended` does.
fn with_a_slow_crash() -> Folder {
    let hangs = "[ -e HERE/slow ] && [ -e HERE/campaigns/cbmc/pending/1 ] && touch HERE/hanging && sleep 9999";
    with_wrapper(&format!("{hangs}\n[ -e HERE/mended ] && {{ real \"$@\"; exit; }}\n{CRASH}"))
}

/// The clock is 150 s behind until the file `$JUMP` exists, which is how a stopped process sees the time pass.
const JUMPING_CLOCK: &str = r#"#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
__attribute__((constructor)) static void spare_the_children(void) { unsetenv("LD_PRELOAD"); }
int clock_gettime(clockid_t clock, struct timespec *time) {
  int result = syscall(SYS_clock_gettime, clock, time);
  if (clock == CLOCK_MONOTONIC && access(getenv("JUMP"), F_OK)) time->tv_sec -= 150;
  return result;
}
"#;

#[test]
fn a_reduction_that_loses_minutes_is_taken_up_again() {
    let folder = with_wrapper(&format!("[ -e HERE/bug_files/0 ] && touch HERE/jump\n{CRASH}"));
    folder.write("clock.c", JUMPING_CLOCK);
    folder.shell("gcc -shared -fPIC clock.c -o clock.so").exits(0);
    let mut command = folder.command(&format!("{LINE} -b 1 seed.c"));
    finish(command.env("LD_PRELOAD", folder.path("clock.so")).env("JUMP", folder.path("jump"))).exits(2);
    assert!(!folder.read("bug_files/1/strengthen.c").contains("x > 9"));
    assert!(folder.read("campaigns/cbmc/log").contains("was cut short"));
}

#[test]
fn bare_crashes_of_two_causes_and_of_two_builds_are_all_kept_though_the_first_is_ignored() {
    let body = "grep -q -E 'union|& 7' input.c && kill -SEGV $$\nreal \"$@\"";
    let folder = with_wrapper(body);
    folder.write("union.c", format!("union {{ int m; }} u;\n{}", PLAIN_SEED.replace("& 7", "")));
    folder.sherlock(&format!("{LINE} -b 1 -w 60 seed.c")).exits(2);
    folder.sherlock("triage 1 ignored").exits(0);
    folder.sherlock(&format!("{LINE} -b 1 -w 60 union.c")).exits(2);
    folder.wrap("cbmc", &format!("# It was rebuilt.\n{body}"));
    folder.sherlock(&format!("{LINE} -b 1 -w 60 seed.c")).exits(2);
    let example = |dir: &str, seed: &str| json!({"dir": format!("bug_files/{dir}"), "seed": seed});
    let examples = Vec::from_iter(folder.findings().iter().map(|finding| finding["examples"].clone()));
    assert_eq!(
        examples,
        [json!([example("1", "seed.c"), example("1/examples/1", "seed.c")]), json!([example("2", "union.c")])]
    );
    folder.sherlock("check --bin ./wrapper cbmc bug_files/2").exits(0);
}

#[test]
fn a_run_that_leaves_a_true_hit_pending_does_not_say_that_there_is_no_bug() {
    let folder = with_a_slow_crash();
    assert_eq!(stopped_before_any_reduction(&folder), Some(2));
    assert!(!folder.sherlock("summary").exits(0).says("1 hit not reduced yet").stdout.contains("No bugs found."));
}

#[test]
fn a_hit_that_min_dismisses_is_logged_counted_and_kept() {
    let folder = with_a_slow_crash();
    stopped_before_any_reduction(&folder);
    folder.write("mended", "");
    folder.sherlock("min").exits(0).says("came to nothing");
    assert!(folder.read("campaigns/cbmc/log").contains("dismissed hit 1 in seed.c: the analyzer does not crash"));
    folder.sherlock("summary --all").exits(0).says("the analyzer does not crash");
    assert!(folder.read("campaigns/cbmc/dismissed/hits/the-analyzer-does-not-crash/1/strengthen.c").contains("& 7"));
}

#[test]
fn min_goes_on_past_a_missing_binary_and_finds_what_was_moved_with_the_folder() {
    let folder = with_a_slow_crash();
    stopped_before_any_reduction(&folder);
    folder.write("tools/mine.toml", "extends = 'cbmc'");
    let edit = |hit: u32, key: &str, value: &str| {
        folder
            .shell(&format!("sed -i 's|^{key} = .*|{key} = \"{value}\"|' campaigns/cbmc/pending/{hit}/finding.toml"))
            .exits(0)
    };
    folder.shell("cp -R campaigns/cbmc/pending/1 campaigns/cbmc/pending/2").exits(0);
    edit(1, "program", "/nowhere/cbmc");
    edit(2, "program", "/where/it/was/wrapper");
    edit(2, "adapter", "/where/it/was/tools/mine.toml");
    folder.sherlock("min").exits(1).says("A hit stays pending: the binary /nowhere/cbmc").says("Finding 1:");
}

#[test]
fn what_is_deleted_during_a_run_ends_nothing_and_is_filed_again_under_a_new_id() {
    let folder = with_wrapper(&format!(
        "[ -e HERE/bug_files/0 ] && [ ! -e HERE/bug_files/1 ] && rm -rf HERE/campaigns/cbmc/pending/1\n{CRASH}"
    ));
    let mut run = folder.start(&format!("{LINE} -c -w 60 seed.c"));
    wait_until("the deleted hit is filed", || folder.count("cbmc", "bugs") == 1);
    assert!(run.0.try_wait().unwrap().is_none());
    folder.shell("mv bug_files gone").exits(0);
    wait_until("it is filed again", || folder.path("bug_files/2").exists());
    assert!(!folder.path("bug_files/1").exists());
}

#[test]
fn a_finding_that_is_deleted_during_a_run_is_filed_again() {
    let folder = with_wrapper(CRASH);
    let _run = folder.start(&format!("{LINE} -c -w 60 seed.c"));
    wait_until("it is filed", || folder.count("cbmc", "bugs") == 1);
    folder.shell("mv bug_files/1 gone").exits(0);
    wait_until("it is filed again", || folder.path("bug_files/2").exists());
}

#[test]
fn a_label_as_people_type_it_hides_no_finding() {
    let folder = Folder::of_format_1();
    folder.write("bug_files/1/triage.toml", b"label = \"Reported\"\nnote = \"d\xe9j\xe0 vu\"\n");
    folder.write("bug_files/2/triage.toml", "note = 'look again'");
    let listed = || Vec::from_iter(folder.findings().iter().map(|it| json!([it["label"], it["note"]])));
    assert_eq!(listed(), [json!(["new", "look again"]), json!(["reported", "déjà vu"])]);
    folder.sherlock("triage 1 confirmed").exits(0);
    assert_eq!(listed()[1], json!(["confirmed", "déjà vu"]));
}

#[test]
fn an_outage_is_waited_out_and_costs_no_seed() {
    let folder = with_wrapper("[ -e HERE/down ] && { echo no licence >&2; exit 1; }\nreal \"$@\"");
    let mut run = folder.start(&format!("{LINE} -c -w 60 seed.c"));
    wait_until("the campaign runs", || folder.count("cbmc", "iterations") > 0);
    folder.write("down", "");
    wait_until("it waits or ends", || {
        folder.status("cbmc")["waiting"].is_string() || run.0.try_wait().unwrap().is_some()
    });
    folder.sherlock("whatsup").says("waiting: the analyzer has not answered").says("no licence");
    let before = folder.count("cbmc", "verdicts");
    std::fs::remove_file(folder.path("down")).unwrap();
    wait_until("it goes on", || folder.count("cbmc", "verdicts") > before);
    assert_eq!((folder.count("cbmc", "seeds_skipped"), &folder.status("cbmc")["state"]), (0, &"running".into()));
}

#[test]
fn a_run_in_which_the_analyzer_never_answers_fails() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.sherlock("-t cbmc -w 0.001 -c --time 3s seed.c").exits(1).says("never answered");
}

#[test]
fn a_wrong_proof_beside_a_string_in_latin_1_is_reported() {
    let folder = with_wrapper("real \"$@\" | sed 's/: FAILURE$/: SUCCESS/'");
    folder.write("seed.c", b"int main(void) {\n  const char *name = \"caf\xe9\";\n  return name[0];\n}\n");
    folder.sherlock(&format!("{LINE} -b 1 -w 60 seed.c")).exits(2);
    folder.assert_reproduces(1);
}

#[test]
fn a_limit_on_addresses_is_named_even_once_the_compilers_are_remembered() {
    let folder = Folder::with_seed(PLAIN_SEED);
    let seeds = format!("XDG_CACHE_HOME=$PWD/cache {:?} seeds --json seed.c", env!("CARGO_BIN_EXE_sherlock"));
    assert_eq!(folder.shell(&seeds).exits(0).json()[0]["witnessed"], true);
    folder.shell(&format!("ulimit -v 8000000 && {seeds}")).says("no sanitized program runs here").says("ulimit -v");
}

#[test]
fn a_lock_on_out_csv_stops_neither_the_heartbeat_nor_the_end() {
    let folder = with_wrapper("real \"$@\"");
    let held = File::create(folder.path("out.csv")).unwrap();
    held.lock().unwrap();
    let mut run = folder.start(&format!("{LINE} -b 12 -w 60 seed.c"));
    wait_until("the run ends", || run.0.try_wait().unwrap().is_some());
    assert_eq!(folder.read("campaigns/cbmc/out.csv").lines().count(), 1 + 12);
}

#[test]
fn a_pending_hit_that_now_fails_its_trial_is_neither_listed_nor_counted_as_a_bug() {
    for (change, why, pending) in [
        ("int big = 2147483647; int unused = (big + 1) > big;", "signed integer overflow", 0),
        ("int missing(void); int unused = missing();", "left hit 1", 1),
    ] {
        let folder = Folder::of_format_1();
        for file in ["initial.c", "strengthen.c"] {
            let path = format!("campaigns/clang/pending/1/{file}");
            folder.write(&path, folder.read(&path).replace("int unused = 3;", change));
        }
        folder.write("plain.c", "int main(void) { int x = 0; return x; }\n");
        folder.sherlock("-t clang -o '' -s 1 -b 1 -w 60 plain.c").exits(0);
        assert!(folder.read("campaigns/clang/log").contains(why));
        assert_eq!((folder.findings().len(), folder.count("clang", "pending")), (2, pending));
    }
}
