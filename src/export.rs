//! `sherlock export`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use sherlock_engine::{RegressionTest, Store};

use crate::{interrupt, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The finding's id, as `sherlock summary` lists it
    id: u64,
    /// Write the test's files into this folder [default: print the test, if it is one file]
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
}

pub fn main(args: &Args, out: &Path) -> Result<()> {
    let finding = Store::existing(out)?.finding(args.id)?;
    let test = RegressionTest::of(&finding, &interrupt::stop_on_signals()?)?;
    test.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    let names = Vec::from_iter(test.files.iter().map(|(name, _)| name.to_string_lossy())).join(", ");
    match (&args.to, &test.files[..]) {
        (Some(folder), _) => {
            test.write_into(folder)?;
            terminal::say(&format!("{} now holds {}: {names}", folder.display(), test.description));
        }
        (None, [(_, text)]) => terminal::print(text)?,
        (None, _) => bail!("{} has several files ({names}): name a folder for them with --to DIR", test.description),
    }
    Ok(())
}
