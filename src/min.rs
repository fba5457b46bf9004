//! `sherlock min`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sherlock_engine::{ExternalReducer, Minimize, Minimized, Stopped, Store};

use crate::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// Go on with this reducer where the built-in one ends
    #[arg(long, value_name = "REDUCER", value_parser = crate::one_of(ExternalReducer::ALL, ExternalReducer::name))]
    with: Option<ExternalReducer>,
    /// Leave out the built-in reducer, to compare the other with it
    #[arg(long, requires = "with")]
    alone: bool,
    /// The analyzer's build: a program, or NAME@VERSION [default: the one that found the bug]
    #[arg(long, value_name = "BUILD")]
    bin: Option<PathBuf>,
    /// How many candidates to try at once [default: one for each core]
    #[arg(short, long)]
    jobs: Option<NonZeroUsize>,
    /// Trust the adapter without trying it on programs with known answers
    #[arg(long)]
    skip_calibration: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Findings to reduce [default: what runs left unreduced or uncertified; with --with, every unlabelled bug too]
    #[arg(value_name = "ID")]
    ids: Vec<u64>,
}

pub fn main(args: Args, out: &Path) -> Result<()> {
    let mut plan = Minimize::default();
    (plan.ids, plan.with, plan.skip_built_in, plan.bin, plan.jobs) =
        (args.ids, args.with, args.alone, args.bin, args.jobs);
    plan.skip_calibration = args.skip_calibration;
    let progress = if plan.with.is_some() { Progress::of_every_step() } else { Progress::start() };
    let mut results = Vec::new();
    let mut on_done = |done: Minimized| {
        let line = describe(&done);
        results.push(done);
        if args.json { Ok(()) } else { terminal::print(&line) }
    };
    match plan.run(
        &Store::existing(out)?,
        &crate::interrupt::stop_on_signals()?,
        &|line| progress.show(line),
        &mut on_done,
    ) {
        Err(error) if error.is::<Stopped>() => terminal::say("Interrupted; nothing is lost."),
        Ok(()) if results.is_empty() => terminal::say("Nothing is left to reduce."),
        other => other?,
    }
    if args.json {
        terminal::print_json(&results)?;
    }
    ensure!(results.iter().all(|done| done.problem.is_none() || done.is_dismissed), "not everything could be reduced");
    Ok(())
}

fn describe(done: &Minimized) -> String {
    match (done.id, &done.problem) {
        (None, problem) => {
            let fate = if done.is_dismissed { "came to nothing" } else { "stays pending" };
            format!("A hit {fate}: {}", problem.as_deref().unwrap_or_default())
        }
        (Some(id), Some(problem)) => format!("Finding {id} is unchanged: {problem}"),
        (Some(id), None) => {
            let caveat = match done.certificate {
                Some("uncertified") => "; it is uncertified",
                Some("refused" | "unsupported") => "; the interpreter does not certify it, see `sherlock show`",
                _ => "",
            };
            let Minimized { lines_before, lines, execs, seconds, .. } = done;
            format!("Finding {id}: {lines_before} to {lines} lines, in {execs} execs and {seconds:.1} s{caveat}")
        }
    }
}
