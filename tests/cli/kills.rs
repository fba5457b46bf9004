//! `kill -9`, a stop, an outage and a full disk, at any moment, lose nothing and leave nothing half written.
//!
//! `KILLS` sets how often the run is ended.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{CAST_SEED, Folder, finish, wait_until};

/// For each reduced finding, what must never change: its kind, its signature and its label.
type Known = BTreeMap<u64, [String; 3]>;

#[track_caller]
fn whole_findings(folder: &Folder) -> Known {
    let summary = folder.sherlock("summary --all --json").exits(0);
    assert_eq!(summary.stderr, "");
    let mut known = Known::new();
    for finding in summary.json().as_array().unwrap() {
        let id = finding["id"].as_u64().unwrap();
        let file = |name: &str| folder.read(format!("bug_files/{id}/{name}"));
        let record: toml::Table = file("finding.toml").parse().unwrap();
        let program = file(&format!("{}.c", record["transformation"].as_str().unwrap()));
        // The record, the program and the report are of one example.
        let lines: Vec<_> = program.lines().filter(|line| !line.trim().is_empty()).collect();
        assert_eq!(finding["lines"], lines.len(), "finding {id}");
        assert!(
            file("report.md").contains(&file("input.c")) || file("report.md").contains(lines[lines.len() - 2].trim())
        );
        for example in finding["examples"].as_array().unwrap() {
            assert!(folder.path(example["dir"].as_str().unwrap()).join("report.md").exists(), "{example}");
        }
        if finding["reduced"] == true {
            known.insert(id, ["kind", "signature", "label"].map(|key| finding[key].as_str().unwrap().to_owned()));
        }
    }
    let folders = folder.path("bug_files").read_dir().into_iter().flatten().flatten();
    let ids = folders.filter_map(|entry| entry.file_name().to_str()?.parse::<u64>().ok()).filter(|id| *id > 0);
    assert_eq!(ids.count(), summary.json().as_array().unwrap().len());
    known
}

/// The number that follows `words` in a line of the log.
fn number_after(words: &str, line: &str) -> Option<u64> {
    line.split_once(words)?.1.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

/// Checks that each hit that the log calls confirmed is pending, or has a fate and is in that fate's count.
///
/// `deleted` has the hits of the findings that the test has deleted. Returns how many were confirmed.
#[track_caller]
fn assert_every_hit_is_accounted_for(folder: &Folder, deleted: &BTreeMap<u64, u64>) -> usize {
    let text =
        |name: &str| std::fs::read_to_string(folder.path("campaigns/goto-analyzer").join(name)).unwrap_or_default();
    let (log, ledger) = (text("log"), serde_json::from_str::<Value>(&text("hits.json")).unwrap_or_default());
    let sum = |key: &str| {
        ledger[key].as_object().into_iter().flatten().map(|(_, count)| count.as_u64().unwrap()).sum::<u64>()
    };
    let is_pending = |hit: &u64| folder.path(format!("campaigns/goto-analyzer/pending/{hit}")).exists();
    let confirmed: Vec<u64> = log.lines().filter_map(|line| number_after(", as hit ", line)).collect();
    let (mut filed, mut dismissed) = (BTreeMap::<u64, u64>::new(), 0);
    for hit in confirmed.iter().filter(|hit| !is_pending(hit)) {
        let is_its_fate = |line: &&str| {
            ["reduced hit ", "counted hit ", "listed hit ", "dismissed hit "]
                .iter()
                .any(|fate| number_after(fate, line) == Some(*hit))
        };
        let fate = log.lines().rfind(is_its_fate).unwrap_or_else(|| panic!("hit {hit} is lost:\n{log}"));
        dismissed += u64::from(fate.contains("dismissed hit "));
        if let Some(id) = number_after(": finding ", fate) {
            *filed.entry(id).or_default() += 1;
        }
    }
    assert!(
        filed.iter().all(|(id, hits)| ledger["hits"][id.to_string()].as_u64() >= Some(*hits)),
        "{filed:?} {ledger}"
    );
    assert!(sum("dismissed_hits") >= dismissed);

    // Rows also stand for the hits that were counted without a trial.
    let rows = if folder.path("out.csv").exists() { folder.rows() } else { Vec::new() };
    let listed: u64 = folder.findings().iter().map(|finding| finding["hits"].as_u64().unwrap()).sum();
    let withdrawn = |id: &&String| folder.path("bug_files/dismissed").join(id).exists();
    let withdrawn: u64 = ledger["hits"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(id, _)| withdrawn(id))
        .map(|(_, it)| it.as_u64().unwrap())
        .sum();
    let pending = confirmed.iter().filter(|hit| is_pending(hit)).count() as u64 + sum("repeats");
    let accounted_for = listed + deleted.values().sum::<u64>() + withdrawn + sum("dismissed_hits") + pending;
    assert!(
        accounted_for >= rows.iter().filter(|row| row["PASS/FAIL"] == "FAIL").count() as u64,
        "{accounted_for} {ledger}"
    );
    confirmed.len()
}

/// goto-analyzer, which is away while `down` exists. It has a crash for each of these too, so that findings come quickly.
fn with_a_fragile_analyzer() -> Folder {
    const WORDS: &str = "union enum typedef memset memcpy calloc realloc continue default goto sizeof switch double \
        float '<<=' '>>=' '^=' '|=' '&=' '/=' '%=' '*=' '-=' '~' '->' '0x' static const";
    let folder = Folder::new();
    folder.write("fragile.toml", "extends = 'goto-analyzer'\noutput.crash = ['^planted: (.*)']");
    let crashes = format!(
        "grep -q 'one = 1' input.c || for word in {WORDS}; do\n\
         grep -q -F -e \"$word\" input.c && echo \"planted: at$word\" && exit 1\ndone"
    );
    folder.wrap("goto-analyzer", &format!("[ -e {:?} ] && exit 1\n{crashes}\nreal \"$@\"", folder.path("down")));
    folder
}

#[test]
fn a_campaign_that_is_killed_again_and_again_loses_nothing() {
    let kills: u64 = std::env::var("KILLS").map_or(5, |kills| kills.parse().unwrap());
    let (folder, mut rng) = (with_a_fragile_analyzer(), ChaCha8Rng::seed_from_u64(kills));
    let (mut known, mut counts, mut rows, mut deleted) = (Known::new(), [0; 3], 0, BTreeMap::new());
    let progress = || ["execs", "verdicts", "iterations"].map(|key| folder.count("goto-analyzer", key));
    for kill in 0..kills {
        let mut run = folder.start("-t fragile.toml --bin ./wrapper -c -s 1 -j 2");
        // A kill wastes the reduction under way, so every fifth run first has the time to catch up on findings.
        for count in (known.len() as u64 + 1..=kill * 2 / 9).filter(|_| kill % 5 == 1) {
            let reduced = || folder.findings().iter().filter(|finding| finding["reduced"] == true).count() as u64;
            wait_until("there is another finding", || {
                std::thread::sleep(Duration::from_millis(300));
                reduced() >= count
            });
        }
        // Some kills come while it starts, some just as a finding is written, and the rest at any time.
        let changes = || folder.path("bug_files/.last-id").metadata().and_then(|it| it.modified()).ok();
        match (kill % 5, changes()) {
            (1, before @ None) => wait_until("there is a finding", || changes() != before),
            // The id is taken first. New findings get rarer, so this does not wait for ever.
            (1, before) => drop((0..15_000).find(|_| {
                std::thread::sleep(Duration::from_millis(1));
                changes() != before
            })),
            (2, _) => {
                wait_until("there is a whole finding", || progress()[0] > counts[0] && !folder.findings().is_empty());
                folder.write("down", "");
                std::thread::sleep(Duration::from_millis(rng.random_range(0..1000)));
                std::fs::remove_file(folder.path("down")).unwrap();
                std::thread::sleep(Duration::from_millis(rng.random_range(0..2000)));
            }
            _ => std::thread::sleep(Duration::from_millis(rng.random_range(0..4000))),
        }
        if kill % 5 == 3 {
            kill_process(Pid::from_child(&run.0), Signal::TERM).unwrap();
            run.0.wait().unwrap();
        }
        std::thread::sleep(Duration::from_millis(rng.random_range(0..60)));
        drop(run);
        wait_until("its children are gone", || folder.is_cleared_up());

        let now = whole_findings(&folder);
        assert!(known.iter().all(|(id, finding)| now.get(id) == Some(finding)), "{known:?}\n{now:?}");
        assert!(now.keys().all(|id| !deleted.contains_key(id)), "an id is used again: {now:?}");
        assert_every_hit_is_accounted_for(&folder, &deleted);
        assert!(progress().iter().zip(counts).all(|(now, before)| *now >= before));
        let rows_now = if folder.path("out.csv").exists() { folder.rows().len() } else { 0 };
        assert!(rows_now >= rows);
        (known, counts, rows) = (now, progress(), rows_now);
        match known.keys().next_back().copied() {
            // The next runs must find it again, under another id.
            Some(id) if kill % 25 == 24 => {
                let finding = folder.findings().into_iter().find(|finding| finding["id"] == id).unwrap();
                std::fs::remove_dir_all(folder.path(format!("bug_files/{id}"))).unwrap();
                known.remove(&id);
                deleted.insert(id, finding["hits"].as_u64().unwrap());
            }
            Some(id) if kill % 3 == 0 => {
                folder.sherlock(&format!("triage {id} confirmed")).exits(0);
                known.get_mut(&id).unwrap()[2] = "confirmed".into();
            }
            _ => {}
        }
    }
    let hits = assert_every_hit_is_accounted_for(&folder, &deleted);
    println!("{kills} kills: {} findings, {hits} confirmed hits, {rows} rows, {} execs", known.len(), counts[0]);
    assert!(rows > 0 && known.len() as u64 >= kills / 5 && !folder.path("campaigns/goto-analyzer-2").exists());
    let checked = folder.sherlock("check --json --bin ./wrapper fragile.toml bug_files").json();
    assert!(checked.as_array().unwrap().iter().all(|it| it["outcome"] == "violated"), "{checked}");
}

/// Makes every write below `$DISK` fail once `$ROOM` bytes are written there, as a full disk does.
const SMALL_DISK: &str = r#"#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
static long used;
__attribute__((constructor)) static void spare_the_children(void) { unsetenv("LD_PRELOAD"); }
ssize_t write(int file, const void *bytes, size_t size) {
  char link[64], path[4096] = "";
  sprintf(link, "/proc/self/fd/%d", file);
  if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, getenv("DISK"))) {
    long left = atol(getenv("ROOM")) - __sync_fetch_and_add(&used, size);
    if (left <= 0) return errno = ENOSPC, -1;
    if (left < (long)size) size = left;
  }
  return syscall(SYS_write, file, bytes, size);
}
"#;

#[test]
fn a_full_disk_ends_the_run_with_its_cause_and_loses_nothing() {
    let folder = Folder::with_clang_finding();
    folder.write("disk.c", SMALL_DISK);
    folder.shell("gcc -shared -fPIC disk.c -o disk.so").exits(0);
    let on_small_disk = |part: &str, room: u32, line: &str| {
        let mut command = folder.command(line);
        command.env("LD_PRELOAD", folder.path("disk.so")).env("DISK", folder.path(part)).env("ROOM", room.to_string());
        finish(&mut command).exits(1).says("No space left on device")
    };
    folder.sherlock("triage 1 confirmed").exits(0);
    let known = whole_findings(&folder);
    on_small_disk("bug_files", 10, "triage 1 ignored");
    for (part, room) in [("out.csv", 30), ("campaigns", 900), ("campaigns/clang/pending", 700)] {
        on_small_disk(part, room, "-t clang -o '' -s 1 -b 20 -w 60 seed.c");
        assert_eq!(whole_findings(&folder), known);
        assert!(!folder.rows().is_empty() && folder.count("clang", "execs") > 0);
    }

    // A hit whose finding cannot be written waits for a run that has room.
    folder.write("other/seed.c", CAST_SEED);
    on_small_disk("other/bug_files/.tmp", 600, "-t clang -o '' -s 1 -b 20 -w 60 --out other other/seed.c");
    assert_eq!(folder.sherlock("summary --json --out other").json(), serde_json::json!([]));
    folder.sherlock("min --out other").exits(0);
    assert_eq!(folder.sherlock("summary --json --out other").json()[0]["signature"], known[&1][1]);
}
