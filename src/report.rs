//! `sherlock report`

use std::path::Path;

use anyhow::Result;
use sherlock_engine::Store;

use crate::{interrupt, terminal};

#[derive(clap::Args)]
pub struct Args {
    id: u64,
}

pub fn main(args: &Args, out: &Path) -> Result<()> {
    let finding = Store::existing(out)?.finding(args.id)?;
    terminal::print(&sherlock_engine::report(&finding, &interrupt::stop_on_signals()?)?)
}
