//! `sherlock show`

use std::path::Path;

use anyhow::Result;
use sherlock_engine::Store;

#[derive(clap::Args)]
pub struct Args {
    id: u64,
    /// Show this one of its examples, by the number that `show` lists [default: 0, the best]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    example: u64,
}

pub fn main(args: &Args, out: &Path) -> Result<()> {
    crate::terminal::print(&sherlock_engine::show_example(&Store::existing(out)?.finding(args.id)?, args.example)?)
}
