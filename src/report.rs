//! `sherlock report`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use sherlock_config::parse_duration;
use sherlock_engine::{Site, Store};

use crate::interrupt;
use crate::terminal::{self, Progress, counted};

#[derive(clap::Args)]
#[command(override_usage = "sherlock report [OPTIONS] <ID>\n       sherlock report [OPTIONS] --html <DIR>")]
pub struct Args {
    /// The finding to print
    #[arg(required_unless_present = "html", conflicts_with_all = ["html", "examine", "time", "jobs"])]
    id: Option<u64>,
    /// Write all findings as a web site into this folder, with DIR/index.html as its first page
    #[arg(long, value_name = "DIR")]
    html: Option<PathBuf>,
    /// For the site, run analyzers for the releases and suspects of the first N findings; 0 runs none [default: 50]
    #[arg(long, value_name = "N")]
    examine: Option<usize>,
    /// Stop examining findings after this long, such as 30s or 1h [default: 5m]
    #[arg(long, value_parser = parse_duration)]
    time: Option<Duration>,
    /// How many findings to examine at once [default: one for each core]
    #[arg(short, long)]
    jobs: Option<NonZeroUsize>,
}

pub fn main(args: &Args, out: &Path) -> Result<()> {
    let store = Store::existing(out)?;
    if let Some(folder) = &args.html {
        return write_site(args, &store, folder);
    }
    let finding = store.finding(args.id.context("name a finding, or a folder with --html")?)?;
    let progress = Progress::start();
    progress.show("Trying the report on the analyzer, on its other releases and on other analyzers");
    let report = sherlock_engine::report(&finding, &interrupt::stop_on_signals()?)?;
    drop(progress);
    terminal::print(&report)
}

fn write_site(args: &Args, store: &Store, folder: &Path) -> Result<()> {
    let mut site = Site::default();
    site.examine = args.examine.unwrap_or(site.examine);
    site.time = args.time.unwrap_or(site.time);
    site.jobs = args.jobs;
    let progress = Progress::start();
    let show = |line: &str| progress.show(&format!("Examining: {line}"));
    let written = site.write(store, folder, &interrupt::stop_on_signals()?, &show)?;
    drop(progress);
    let findings = counted(written.findings as u64, "finding");
    terminal::print(&format!("Wrote {}, with {findings}.", written.index.display()))?;
    written.omissions.iter().try_for_each(|omission| terminal::print(omission))
}
