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
    /// Also list imprecisions and doubted hits, which are not counted as bugs, and count what was dismissed
    #[arg(long)]
    all: bool,
}

pub fn main(args: &Args, out: &Path) -> Result<()> {
    let store = Store::existing(out)?;
    let (findings, hidden): (Vec<_>, Vec<_>) =
        store.findings()?.into_iter().partition(|finding| args.all || finding.record.is_bug());
    if args.json {
        return terminal::print_json(&findings.iter().map(as_json).collect::<Result<Vec<_>>>()?);
    }
    let pending = store.pending_count()?;
    let (doubted, findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(|it| it.record.doubt().is_some());
    let (uncertified, findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(|it| it.record.is_uncertified());
    if !findings.is_empty() {
        print_findings(&findings)?;
    } else if uncertified.is_empty() {
        terminal::print(if pending == 0 { "No bugs found." } else { "No finding yet." })?;
    }
    if !uncertified.is_empty() {
        let gap = if findings.is_empty() { "" } else { "\n" };
        let remedy = "`sherlock get clang` and then `sherlock min` certify them.";
        terminal::print(&format!("{gap}Found without Clang, and so uncertified. {remedy}"))?;
        print_findings(&uncertified)?;
    }
    if !doubted.is_empty() {
        terminal::print("\nKept as doubted, since the interpreter cannot run them.")?;
        print_findings(&doubted)?;
    }
    let doubted_count = hidden.iter().filter(|finding| finding.record.doubt().is_some()).count();
    for (count, noun) in [(hidden.len() - doubted_count, "imprecision"), (doubted_count, "doubted finding")] {
        if count > 0 {
            terminal::print(&format!("{} not shown; see --all.", counted(count as u64, noun)))?;
        }
    }
    if pending > 0 {
        terminal::print(&format!("{} not reduced yet; see `sherlock min`.", counted(pending as u64, "hit")))?;
    }
    if args.all { print_dismissals(&store.dismissals()?) } else { Ok(()) }
}

fn print_findings(findings: &[Finding]) -> Result<()> {
    let rows = findings.iter().map(|Finding { id, record, hits, triage, .. }| {
        let what = record.doubt().map_or(record.signature.clone(), |doubt| format!("{} ({doubt})", record.signature));
        let (kind, label) = (record.kind.name().to_owned(), triage.label.name().to_owned());
        [id.to_string(), kind, record.analyzer.clone(), record.lines.to_string(), hits.to_string(), label, what]
    });
    terminal::print_table(["ID", "KIND", "ANALYZER", "LINES", "HITS", "LABEL", "WHAT"], rows)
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
        "certificate": record.certificate(),
        "doubted": record.doubt(),
        "label": finding.triage.label,
        "note": finding.triage.note,
        "examples": finding.examples()?,
    }))
}
