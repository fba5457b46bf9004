//! `sherlock seeds`, and the seeds that the binary carries.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use include_dir::{Dir, include_dir};
use sherlock_engine::{SeedFile, SeedReport, inspect_seeds};

use crate::terminal::{self, Progress, counted};

static TESTFILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/testfiles");

pub fn built_in() -> Vec<SeedFile> {
    let files = TESTFILES.dirs().flat_map(Dir::files);
    files.map(|file| SeedFile::embedded(Path::new("testfiles").join(file.path()), file.contents())).collect()
}

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// How many workers to use [default: one for each core]
    #[arg(short, long)]
    jobs: Option<NonZeroUsize>,
    /// A folder with headers that the seeds include
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// C or .ttd files, tasks of SV-COMP (.yml), or folders of them [default: the built-in seeds]
    #[arg(value_name = "PATH")]
    seeds: Vec<PathBuf>,
}

pub fn main(args: &Args) -> Result<()> {
    let seeds = SeedFile::under_all(&args.seeds)?.unwrap_or_else(built_in);
    let stop = crate::interrupt::stop_on_signals()?;
    let (progress, done) = (Progress::start(), AtomicUsize::new(0));
    let on_seed = || progress.show(&format!("{} of {} seeds", 1 + done.fetch_add(1, Ordering::Relaxed), seeds.len()));
    let reports = inspect_seeds(&seeds, &args.include, args.jobs, &stop, &on_seed)?;
    drop(progress);
    if args.json {
        return terminal::print_json(&reports);
    }
    let rows = reports.iter().map(|report| {
        let state = if report.witnessed {
            "witnessed"
        } else if report.usable {
            "usable"
        } else {
            "unusable"
        };
        let sites = if report.usable { format!("{}/{}", report.sites_reached, report.sites) } else { String::new() };
        [report.path.clone(), state.into(), sites, report.reason.clone().unwrap_or_default()]
    });
    terminal::print_table(["SEED", "STATE", "SITES REACHED", "REASON"], rows)?;
    let count = |wanted: fn(&&SeedReport) -> bool| reports.iter().filter(wanted).count();
    let (usable, witnessed) = (count(|report| report.usable), count(|report| report.witnessed));
    terminal::print(&format!("{}: {usable} usable, {witnessed} with a witness", counted(reports.len() as u64, "seed")))
}
