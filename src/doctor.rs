//! `sherlock doctor`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use sherlock_config::Adapter;
use sherlock_engine::{Diagnosis, diagnose};

use crate::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The build of the one analyzer that is named, if not the usual one: a program, or NAME@VERSION
    #[arg(long, value_name = "BUILD")]
    bin: Option<PathBuf>,
    /// The same as naming it without the flag
    #[arg(short = 't', long, value_name = "ANALYZER")]
    analyzer: Vec<String>,
    /// Analyzers' names, perhaps with @VERSION, or adapters' .toml files [default: all the built-in ones]
    #[arg(value_name = "ANALYZER")]
    analyzers: Vec<String>,
}

/// Fails if an analyzer that was found or named is not calibrated.
pub fn main(args: &Args) -> Result<ExitCode> {
    let named: Vec<&str> = args.analyzer.iter().chain(&args.analyzers).map(String::as_str).collect();
    ensure!(args.bin.is_none() || named.len() == 1, "--bin needs the name of one analyzer");
    let names = if named.is_empty() { Adapter::built_in_names() } else { named.clone() };
    let (stop, progress) = (crate::interrupt::stop_on_signals()?, Progress::start());
    let diagnoses = names.iter().map(|name| {
        progress.show(&format!("trying {name}"));
        diagnose(name, args.bin.as_deref(), &stop)
    });
    let diagnoses = diagnoses.collect::<Result<Vec<_>>>()?;
    drop(progress);
    if args.json {
        terminal::print_json(&diagnoses)?;
    } else {
        terminal::print_table(["ANALYZER", "STATE", "VERSION", "WHERE, OR HOW TO GET IT"], diagnoses.iter().map(row))?;
        terminal::print("\nThe versions with which each adapter has really been run:")?;
        terminal::print_table(["ANALYZER", "VERSIONS"], diagnoses.iter().map(versions_run))?;
        diagnoses.iter().filter(|it| it.found).try_for_each(explain)?;
    }
    let is_well = diagnoses.iter().all(|it| it.calibrated || !it.found && named.is_empty());
    Ok(if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn explain(diagnosis: &Diagnosis) -> Result<()> {
    let Diagnosis { analyzer, problem, evidence, advice, waived, dropped, .. } = diagnosis;
    let waivers =
        waived.iter().map(|check| format!("the check \"{check}\" is waived, since the analyzer itself fails it"));
    let [evidence, advice] = [evidence, advice].map(|text| text.as_deref().unwrap_or_default());
    let problem = problem.iter().map(|problem| format!("{problem}\n{evidence}{advice}"));
    let mut remarks = waivers.chain(dropped.iter().cloned()).chain(problem);
    remarks.try_for_each(|remark| terminal::print(&format!("\n{analyzer}: {remark}")))
}

fn versions_run(diagnosis: &Diagnosis) -> [String; 2] {
    let versions = match &diagnosis.versions_run[..] {
        [] => "never run".to_owned(),
        versions => versions.join(", "),
    };
    [diagnosis.analyzer.clone(), versions]
}

fn row(diagnosis: &Diagnosis) -> [String; 4] {
    let state = match diagnosis {
        Diagnosis { calibrated: true, .. } => "calibrated",
        Diagnosis { found: true, .. } => "NOT CALIBRATED",
        _ => "not found",
    };
    let version = diagnosis.version.clone().unwrap_or_default();
    [
        diagnosis.analyzer.clone(),
        state.into(),
        version,
        diagnosis.program.as_ref().unwrap_or(&diagnosis.install).clone(),
    ]
}
