//! Times `sherlock-tui` over 32 live campaigns and 10,000 findings: `cargo bench --bench tui`.
//!
//! The folder is a real campaign's, multiplied. A thread stands in for the campaigns, and rewrites
//! each status twice a second and a count of hits every second, as they would.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/pty.rs"]
mod pty;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sherlock_engine::Status;

use pty::Tui;

const CAMPAIGNS: u64 = 32;
const FINDINGS: u64 = 10_000;
const SIZE: (u16, u16) = (200, 60);
const IDLE_TIME: Duration = Duration::from_secs(10);

fn replace(path: &Path, contents: &Value) -> Result<()> {
    fs::write(path.with_extension("new"), contents.to_string())?;
    Ok(fs::rename(path.with_extension("new"), path)?)
}

/// Returns the real campaign's status.
fn fill(out: &Path) -> Result<Value> {
    let mut run = Command::new(env!("CARGO_BIN_EXE_sherlock"));
    run.args(["-t", "clang", "-c", "-s", "1", "--until-bug"]).current_dir(out).output()?;
    let (finding, campaign) = (out.join("bug_files/1"), out.join("campaigns/clang"));
    for id in 2..=FINDINGS {
        let folder = out.join(format!("bug_files/{id}"));
        fs::create_dir_all(&folder)?;
        for file in fs::read_dir(&finding)?.flatten().filter(|file| file.path().is_file()) {
            fs::copy(file.path(), folder.join(file.file_name()))?;
        }
        let record = fs::read_to_string(folder.join("finding.toml"))?;
        let record = record.replacen("signature = \"", &format!("signature = \"cause {}, ", id * 7919 % FINDINGS), 1);
        fs::write(folder.join("finding.toml"), record)?;
    }
    for number in 0..CAMPAIGNS {
        let folder = out.join(format!("campaigns/c{number:02}"));
        fs::create_dir(&folder)?;
        for name in ["log", "seeds.json"] {
            fs::copy(campaign.join(name), folder.join(name))?;
        }
        let hits = (1..=FINDINGS).filter(|id| id % CAMPAIGNS == number).map(|id| (id.to_string(), json!(id % 97)));
        replace(&folder.join("hits.json"), &json!({"format": 1, "hits": Value::from_iter(hits)}))?;
    }
    let status = serde_json::from_slice(&fs::read(campaign.join("status.json"))?)?;
    fs::remove_dir_all(campaign)?;
    Ok(status)
}

fn beat(out: &Path, status: &Value, tick: u64) -> Result<()> {
    for number in 0..CAMPAIGNS {
        let mut status: Status = serde_json::from_value(status.clone())?;
        (status.state, status.heartbeat_at, status.active_at) = (Default::default(), Status::now(), Status::now());
        status.execs += 20 * tick;
        status.recent_execs = (0..120).map(|second| (second + tick / 2 + number).pow(2) % 41).collect();
        status.recent_verdicts = status.recent_execs.iter().map(|execs| 30 * execs).collect();
        let path = out.join(format!("campaigns/c{number:02}/status.json"));
        fs::write(path.with_extension("new"), serde_json::to_vec(&status)?)?;
        fs::rename(path.with_extension("new"), path)?;
    }
    let path = out.join(format!("campaigns/c{:02}/hits.json", tick / 2 % CAMPAIGNS));
    let mut hits: Value = serde_json::from_slice(&fs::read(&path)?)?;
    hits["hits"]["1"] = json!(tick / 2);
    replace(&path, &hits)
}

fn cpu_time(tui: &Tui) -> Result<Duration> {
    let stat = fs::read_to_string(format!("/proc/{}/stat", tui.child.process_id().context("it has ended")?))?;
    let ticks = stat.split(' ').skip(13).take(2).map(str::parse::<u64>).sum::<Result<u64, _>>()?;
    Ok(Duration::from_millis(10 * ticks))
}

/// From each key to the screen that shows its effect.
fn time_keys(tui: &mut Tui) -> Vec<(Duration, String)> {
    let mut steps: Vec<(String, String)> = Vec::new();
    let mut step = |keys: &str, words: &str| steps.push((keys.into(), words.into()));
    step("2", "Findings: all bugs");
    (2..50).for_each(|row| step("j", &format!(" {row}/{FINDINGS} ")));
    step("G", &format!(" {FINDINGS}/{FINDINGS} "));
    for (key, words) in
        [("c", "labelled confirmed"), ("u", "Undone"), ("s", "Sort by"), ("k", "> what"), ("\r", "WHAT↑")]
    {
        step(key, words);
    }
    step("/", "Search:");
    "cause".char_indices().for_each(|(index, key)| step(&key.to_string(), &format!("/{}  ", &"cause"[..=index])));
    step("\r", "q quit");
    step("\x1b", &format!("/{FINDINGS} "));
    for (key, words) in [
        ("3", "SITES ASKED"),
        ("4", "MESSAGE"),
        ("1", "1:campaigns*"),
        ("z", "unzoom"),
        ("t", "LAST BUG"),
        ("t", "t table"),
    ] {
        step(key, words);
    }
    let timed = steps.into_iter().map(|(keys, words)| {
        std::thread::sleep(Duration::from_millis(30));
        let pressed = Instant::now();
        tui.press(&keys).shows(&words);
        (pressed.elapsed(), keys)
    });
    timed.collect()
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (out, status) = (folder.path().to_owned(), fill(folder.path())?);
    // Or the kernel would still be writing all those files out.
    rustix::fs::sync();
    beat(&out, &status, 0)?;
    std::thread::spawn(move || {
        (1..).try_for_each(|tick| {
            std::thread::sleep(Duration::from_millis(500));
            beat(&out, &status, tick)
        })
    });
    let open = || {
        let (started, mut tui) = (Instant::now(), Tui::start(folder.path(), SIZE, &[], &[]));
        tui.shows(&format!("{CAMPAIGNS} running")).shows(&format!("{FINDINGS} bugs"));
        (started.elapsed(), tui)
    };
    let mut times: Vec<_> = (0..5).map(|_| open().0).collect();
    times.sort();
    println!("open: median {:.0?}, slowest {:.0?} of {}", times[2], times[4], times.len());

    let mut keys: Vec<_> = (0..3).flat_map(|_| time_keys(&mut open().1)).collect();
    keys.sort();
    println!("key: median {:.1?} of {}, slowest {:.1?}", keys[keys.len() / 2].0, keys.len(), &keys[keys.len() - 3..]);
    let (_, mut tui) = open();
    for window in ["1:campaigns*", "2:triage*", "3:seeds*", "4:log*"] {
        let before = cpu_time(tui.press(&window[..1]).shows(window))?;
        std::thread::sleep(IDLE_TIME);
        println!("idle in {window} {:.2}% of a core", 100.0 * (cpu_time(&tui)? - before).div_duration_f64(IDLE_TIME));
    }
    Ok(())
}
