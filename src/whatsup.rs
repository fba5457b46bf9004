//! `sherlock whatsup`

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use sherlock_engine::{Status, Store};

use crate::terminal::{self, seconds};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args, out: &Path) -> Result<()> {
    let campaigns = Store::existing(out)?.statuses()?;
    if args.json {
        return terminal::print_json(&json!({ "campaigns": campaigns }));
    }
    if campaigns.is_empty() {
        return terminal::print("No campaign has run here.");
    }
    let header =
        ["CAMPAIGN", "STATE", "TIME", "EXECS", "EXEC/S", "VERDICTS", "BUGS", "PENDING", "SEEDS", "SITES", "LAST FIND"];
    terminal::print_table(header, campaigns.iter().map(row))
}

fn row(status: &Status) -> [String; 11] {
    [
        status.name.clone(),
        status.state.name().into(),
        seconds(status.elapsed_s()),
        status.execs.to_string(),
        format!("{:.1}", status.execs_per_second()),
        status.verdicts.to_string(),
        status.bugs.to_string(),
        status.pending.to_string(),
        format!("{}/{}", status.seeds_visited, status.seeds_total),
        format!("{}/{}", status.sites_asked, status.sites_total),
        status.last_find_at.map_or("none".into(), |at| format!("{} ago", seconds(Status::now() - at))),
    ]
}
