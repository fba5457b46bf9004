//! `sherlock generate`

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;
use sherlock_engine::Generate;

use crate::terminal::{self, counted};

#[derive(clap::Args)]
pub struct Args {
    /// How many seeds to write
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    count: u64,
    /// The number of the first seed; the others follow it [default: a random one]
    #[arg(short = 's', long, value_name = "N")]
    random_seed: Option<u64>,
    /// Their size: about so many statements or transitions [default: 14]
    #[arg(long, value_name = "N")]
    fuel: Option<NonZeroU32>,
    /// Have Csmith write them
    #[arg(long, conflicts_with = "diagrams")]
    csmith: bool,
    /// Write thread-transition diagrams rather than C
    #[arg(long)]
    diagrams: bool,
    /// Leave spawns out of them, as for BWS
    #[arg(long, requires = "diagrams")]
    no_spawns: bool,
    /// Leave these out of the programs, as a campaign does once it knows a bug in them
    #[arg(long, value_name = "WHAT", value_delimiter = ',', conflicts_with_all = ["csmith", "diagrams"])]
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(Generate::omissions()))]
    without: Vec<String>,
    /// Make most programs about these: features, functions of the library, or what a C file has
    #[arg(long, value_name = "WHAT", value_delimiter = ',', conflicts_with_all = ["csmith", "diagrams"])]
    focus: Vec<String>,
    dir: PathBuf,
}

pub fn main(args: &Args) -> Result<()> {
    let mut plan = Generate::default();
    (plan.count, plan.random_seed, plan.fuel) = (args.count, args.random_seed, args.fuel);
    (plan.csmith, plan.diagrams, plan.without_spawns) = (args.csmith, args.diagrams, args.no_spawns);
    plan.without.clone_from(&args.without);
    plan.focus.clone_from(&args.focus);
    let files = plan.write(&args.dir, &crate::interrupt::stop_on_signals()?)?;
    terminal::print(&format!("Wrote {} into {}", counted(files.len() as u64, "seed"), args.dir.display()))
}
