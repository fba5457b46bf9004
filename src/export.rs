//! `sherlock export`

use std::path::Path;

use anyhow::{Result, bail};

#[derive(clap::Args)]
pub struct Args {
    id: u64,
}

pub fn main(args: &Args, _out: &Path) -> Result<()> {
    bail!("finding {} cannot be exported yet", args.id)
}
