//! `sherlock summary`

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use sherlock_engine::{Dismissals, Finding, Store};

use crate::terminal::{self, counted};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also list imprecisions, which are not counted as bugs, and count what was dismissed
    #[arg(long)]
    all: bool,
}

pub fn main(args: &Args, out: &Path) -> Result<()> {
    let store = Store::existing(out)?;
    let (findings, hidden): (Vec<_>, Vec<_>) =
        store.findings()?.into_iter().partition(|finding| args.all || finding.record.kind.is_bug());
    if args.json {
        return terminal::print_json(&findings.iter().map(as_json).collect::<Result<Vec<_>>>()?);
    }
    let pending = store.pending_count()?;
    if findings.is_empty() {
        terminal::print(if pending == 0 { "No bugs found." } else { "No finding yet." })?;
    } else {
        let rows = findings.iter().map(|Finding { id, record, hits, triage, .. }| {
            let (kind, label) = (record.kind.name().to_owned(), triage.label.name().to_owned());
            [
                id.to_string(),
                kind,
                record.analyzer.clone(),
                record.lines.to_string(),
                hits.to_string(),
                label,
                record.signature.clone(),
            ]
        });
        terminal::print_table(["ID", "KIND", "ANALYZER", "LINES", "HITS", "LABEL", "WHAT"], rows)?;
    }
    if !hidden.is_empty() {
        terminal::print(&format!("{} not shown; see --all.", counted(hidden.len() as u64, "imprecision")))?;
    }
    if pending > 0 {
        terminal::print(&format!("{} not reduced yet; see `sherlock min`.", counted(pending as u64, "hit")))?;
    }
    if args.all { print_dismissals(&store.dismissals()?) } else { Ok(()) }
}

fn print_dismissals(dismissals: &[Dismissals]) -> Result<()> {
    if dismissals.is_empty() {
        return Ok(());
    }
    terminal::print("\nDismissed as no bug. Some of their programs are in campaigns/*/dismissed/.")?;
    let rows = dismissals.iter().map(|it| [it.hits.to_string(), it.suspicions.to_string(), it.reason.clone()]);
    terminal::print_table(["HITS", "SUSPICIONS", "WHY"], rows)
}

fn as_json(finding: &Finding) -> Result<serde_json::Value> {
    let record = &finding.record;
    Ok(json!({
        "id": finding.id,
        "analyzer": record.analyzer,
        "kind": record.kind,
        "hits": finding.hits,
        "lines": record.lines,
        "dir": std::path::absolute(&finding.folder).unwrap_or_default().to_string_lossy(),
        "version": record.version,
        "options": record.options(),
        "signature": record.signature,
        "reduced": record.reduced,
        "label": finding.triage.label,
        "note": finding.triage.note,
        "examples": finding.examples()?,
    }))
}
