//! `sherlock triage`

use std::path::Path;

use anyhow::{Result, ensure};
use sherlock_engine::{Label, Store};

#[derive(clap::Args)]
pub struct Args {
    id: u64,
    #[arg(value_parser = crate::one_of(Label::ALL, Label::name))]
    label: Label,
    /// A remark to keep with it, such as the address of your report
    #[arg(long, allow_hyphen_values = true)]
    note: Option<String>,
    /// With the label duplicate: the finding that it repeats. The list then shows only that one
    #[arg(long, value_name = "ID")]
    of: Option<u64>,
}

pub fn main(args: Args, out: &Path) -> Result<()> {
    let store = Store::existing(out)?;
    if let Some(original) = args.of {
        ensure!(args.label == Label::Duplicate, "--of goes only with the label duplicate");
        let (id, original) = store.mark_duplicate(args.id, original, args.note)?;
        return crate::terminal::print(&format!("Finding {id} is labelled a duplicate of finding {original}."));
    }
    store.triage(args.id, args.label, args.note)?;
    crate::terminal::print(&format!("Finding {} is labelled {}.", args.id, args.label.name()))
}
