//! `sherlock triage`

use std::path::Path;

use anyhow::Result;
use sherlock_engine::{Label, Store};

#[derive(clap::Args)]
pub struct Args {
    id: u64,
    #[arg(value_parser = crate::one_of(Label::ALL, Label::name))]
    label: Label,
    /// A remark to keep with it, such as the address of your report
    #[arg(long, allow_hyphen_values = true)]
    note: Option<String>,
}

pub fn main(args: Args, out: &Path) -> Result<()> {
    Store::existing(out)?.triage(args.id, args.label, args.note)?;
    crate::terminal::print(&format!("Finding {} is labelled {}.", args.id, args.label.name()))
}
