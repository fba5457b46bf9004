//! `sherlock merge`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use sherlock_engine::{Merge, Merged, Stopped, Store};

use crate::terminal::{self, Progress, counted};

#[derive(clap::Args)]
pub struct Args {
    /// Try the examples on this build, and file them under its version [default: the one that found each]
    #[arg(long, value_name = "BUILD")]
    bin: Option<PathBuf>,
    /// How many examples to reduce at once [default: one for each core]
    #[arg(short, long)]
    jobs: Option<NonZeroUsize>,
    /// Trust the adapter without trying it on programs with known answers
    #[arg(long)]
    skip_calibration: bool,
    /// Output folders, bug_files folders or single findings. Without any, what is in --out is grouped anew
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
}

pub fn main(args: Args, out: &Path) -> Result<()> {
    let store = if args.folders.is_empty() { Store::existing(out)? } else { Store::at(out) };
    let mut plan = Merge::default();
    (plan.sources, plan.bin, plan.jobs, plan.skip_calibration) =
        (args.folders, args.bin, args.jobs, args.skip_calibration);
    let progress = Progress::start();
    let outcome = plan.run(&store, &crate::interrupt::stop_on_signals()?, &|line| progress.show(line));
    let Merged { arrived, updated, hits, reduced, regrouped, problems, .. } = match outcome {
        Err(error) if error.is::<Stopped>() => bail!("interrupted; the same command goes on from here"),
        other => other?,
    };
    problems.iter().for_each(|problem| terminal::say(problem));
    let mut lines: Vec<String> =
        arrived.iter().map(|(folder, id)| format!("{} is in finding {id}.", folder.display())).collect();
    lines.extend(
        regrouped
            .split
            .iter()
            .map(|(new, old)| format!("Finding {new} is new: its cause was hidden in finding {old}.")),
    );
    lines.extend(regrouped.joined.iter().map(|(old, id)| format!("Finding {old} is now part of finding {id}.")));
    lines.extend(updated.iter().map(|id| format!("Finding {id} has got its label, its note or a file from there.")));
    lines.extend((hits > 0).then(|| format!("Counted {} from there.", counted(hits, "hit"))));
    if lines.is_empty() && reduced == 0 {
        return terminal::print("Nothing has changed.");
    }
    let findings = store.findings()?.iter().filter(|finding| finding.record.is_bug()).count();
    lines.push(format!(
        "Reduced {}. {} lists the {}.",
        counted(reduced as u64, "example"),
        store.hint("summary"),
        counted(findings as u64, "finding")
    ));
    terminal::print(&lines.join("\n"))
}
