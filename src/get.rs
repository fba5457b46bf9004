//! `sherlock get`

use std::process::ExitCode;

use anyhow::Result;
use sherlock_engine::{Installed, Releases, Stop, Stopped, Transfer};

use crate::terminal::{self, Progress};

const BAR_WIDTH: u64 = 24;
const MEGABYTE: u64 = 1_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// Get the newest release of each analyzer that has any
    #[arg(long, conflicts_with = "releases")]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Such as clang@23 or cppcheck@2.20.1; a name alone is its newest release [default: list them]
    #[arg(value_name = "NAME@VERSION")]
    releases: Vec<String>,
}

pub fn main(args: Args) -> Result<ExitCode> {
    let stop = crate::interrupt::stop_on_signals()?;
    let wanted =
        if args.all { Releases::installed().into_iter().map(|it| it.analyzer).collect() } else { args.releases };
    let is_well = if wanted.is_empty() { list(args.json, &stop)? } else { install(&wanted, args.json, &stop)? };
    Ok(if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// One that fails does not keep the others from being installed.
fn install(wanted: &[String], as_json: bool, stop: &Stop) -> Result<bool> {
    let mut done = Vec::new();
    for name in wanted {
        let progress = Progress::start();
        progress.show(&format!("{name}: looking for it"));
        let result = sherlock_engine::get(name, stop, &|transfer| progress.show(&bar(name, transfer)));
        drop(progress);
        match result {
            Ok(installed) => {
                if !as_json {
                    terminal::print(&describe(&installed))?;
                }
                done.push(installed);
            }
            Err(error) if error.is::<Stopped>() => {
                terminal::say(&format!("Interrupted; {name} is not installed."));
                break;
            }
            Err(error) => terminal::say(&format!("error: {error:#}")),
        }
    }
    if as_json {
        terminal::print_json(&done)?;
    }
    Ok(done.len() == wanted.len())
}

fn describe(Installed { analyzer, version, is_new, .. }: &Installed) -> String {
    let state = if *is_new { "is now installed" } else { "was installed already" };
    format!("{analyzer} {version} {state}: test it with `sherlock -t {analyzer}@{version}`.")
}

fn bar(name: &str, transfer: Transfer) -> String {
    let (done, total, words) = match transfer {
        Transfer::Downloading { bytes, total } => {
            (bytes, total, format!("downloading, {} of {} MB", bytes / MEGABYTE, total.div_ceil(MEGABYTE)))
        }
        Transfer::Unpacking { packages, total } => {
            (packages, total, format!("unpacking, {packages} of {total} packages"))
        }
    };
    let filled = (done * BAR_WIDTH / total.max(1)).min(BAR_WIDTH);
    format!("{name}: {}{} {words}", "█".repeat(filled as usize), "░".repeat((BAR_WIDTH - filled) as usize))
}

fn list(as_json: bool, stop: &Stop) -> Result<bool> {
    let all = Releases::with_available(stop)?;
    if as_json {
        terminal::print_json(&all)?;
    } else {
        let row = |releases: &Releases| {
            let installed = if releases.installed.is_empty() { "none".into() } else { releases.installed.join(", ") };
            let available = if releases.problem.is_some() { "not known".into() } else { releases.available.join(", ") };
            [releases.analyzer.clone(), installed, available]
        };
        terminal::print_table(["ANALYZER", "INSTALLED", "CAN BE HAD"], all.iter().map(row))?;
    }
    let mut problems: Vec<&String> = all.iter().filter_map(|releases| releases.problem.as_ref()).collect();
    problems.dedup();
    for problem in &problems {
        terminal::say(&format!("error: {problem}"));
    }
    Ok(problems.is_empty())
}
