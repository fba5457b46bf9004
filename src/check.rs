//! `sherlock check`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use sherlock_config::parse_duration;
use sherlock_engine::{Check, Checked, Outcome};

use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The analyzer's options [default: those of each finding]
    #[arg(short, long, allow_hyphen_values = true)]
    options: Option<String>,
    /// The build of the analyzer to check, if not the usual one: a program, or NAME@VERSION
    #[arg(long, value_name = "BUILD")]
    bin: Option<PathBuf>,
    /// The limit for one run of the analyzer
    #[arg(short = 'w', long, value_name = "SECONDS", value_parser = parse_duration, default_value = "60")]
    timeout: Duration,
    /// Exit as `git bisect run` expects: 1 with the bug, 0 without, 125 if this build cannot tell
    #[arg(long)]
    bisect: bool,
    /// Trust the adapter without trying it on programs with known answers
    #[arg(long)]
    skip_calibration: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The analyzer's name, perhaps with @VERSION, or an adapter's .toml file
    analyzer: String,
    /// One finding's folder, or all of bug_files
    dir: PathBuf,
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let outcome = match check(args) {
        // As for a shell's command that was interrupted, on which `git bisect` stops.
        Err(error) if error.is::<sherlock_engine::Stopped>() => return Ok(130.into()),
        result => result.unwrap_or_else(|error| {
            terminal::say(&format!("error: {error:#}"));
            Outcome::Error
        }),
    };
    let (plain, for_bisect): (u8, u8) = match outcome {
        Outcome::Violated => (0, 1),
        Outcome::Holds => (17, 0),
        Outcome::Error => (124, 125),
    };
    Ok(if args.bisect { for_bisect } else { plain }.into())
}

/// Of many folders: violated if any is, and otherwise holding only if all do.
fn check(args: &Args) -> Result<Outcome> {
    let mut check = Check::default();
    check.analyzer = args.analyzer.clone();
    check.bin = args.bin.clone();
    check.options =
        args.options.as_deref().map(shell_words::split).transpose().context("cannot read the options after -o")?;
    check.timeout = args.timeout;
    check.skip_calibration = args.skip_calibration;
    let results = check.run(&args.dir, &crate::interrupt::stop_on_signals()?)?;
    let word = |checked: &Checked| match checked.outcome {
        Outcome::Violated => "violated",
        Outcome::Holds => "holds",
        Outcome::Error => "error",
    };
    let count = |outcome| results.iter().filter(|checked| checked.outcome == outcome).count();
    match &results[..] {
        _ if args.json => terminal::print_json(&results)?,
        [] => terminal::print(&format!("{} holds no findings for {}.", args.dir.display(), args.analyzer))?,
        [only] if only.id.is_none() => terminal::print(&format!("{}: {}", word(only), only.reason))?,
        _ => {
            let rows = results.iter().map(|checked| {
                let kind = checked.kind.map_or("", |kind| kind.name());
                [checked.id.unwrap_or_default().to_string(), kind.into(), word(checked).into(), checked.reason.clone()]
            });
            terminal::print_table(["ID", "KIND", "ORACLE", "WHY"], rows)?;
            terminal::print(&format!(
                "This build has {} of {}.",
                count(Outcome::Violated),
                terminal::counted(results.len() as u64, "finding")
            ))?;
        }
    }
    Ok([Outcome::Violated, Outcome::Error].into_iter().find(|&outcome| count(outcome) > 0).unwrap_or(Outcome::Holds))
}
