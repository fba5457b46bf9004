//! `sherlock summary`

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use sherlock_engine::{Dismissals, Finding, Relations, Store};

use crate::terminal::{self, counted};

const MOST_IDS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also list what is folded, duplicates, imprecisions and doubted hits, and count what was dismissed
    #[arg(long)]
    all: bool,
}

pub fn main(args: &Args, out: &Path) -> Result<()> {
    let store = Store::existing(out)?;
    let (findings, hidden): (Vec<_>, Vec<_>) =
        store.findings()?.into_iter().partition(|finding| args.all || finding.record.is_bug());
    let relations = &Relations::among(&findings);
    if args.json {
        return terminal::print_json(&findings.iter().map(|it| as_json(it, relations)).collect::<Result<Vec<_>>>()?);
    }
    let pending = store.pending_count()?;
    let is_open_setback = |it: &Finding| it.record.kind.is_a_setback() && it.record.is_regression();
    let (setbacks, hidden): (Vec<_>, Vec<_>) = hidden.into_iter().partition(is_open_setback);
    let (duplicates, findings): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|it| !args.all && relations.original_of(it.id).is_some());
    let (doubted, findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(|it| it.record.doubt().is_some());
    let (uncertified, findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(|it| it.record.is_uncertified());
    let (folded, findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(|it| !args.all && it.is_folded());
    let print_findings = |findings: &[Finding]| print_findings(findings, relations);
    if !findings.is_empty() {
        print_findings(&findings)?;
    } else if uncertified.is_empty() && folded.is_empty() && duplicates.is_empty() {
        terminal::print(if pending == 0 { "No bugs found." } else { "No finding yet." })?;
    }
    if !uncertified.is_empty() {
        let gap = if findings.is_empty() { "" } else { "\n" };
        let remedy = format!("`sherlock get clang` and then {} certify them.", store.hint("min"));
        terminal::print(&format!("{gap}Found without Clang, and so uncertified. {remedy}"))?;
        print_findings(&uncertified)?;
    }
    if !doubted.is_empty() {
        terminal::print(
            "\nKept as doubted, since the interpreter cannot run them or the analyzer declares that limit.",
        )?;
        print_findings(&doubted)?;
    }
    if !setbacks.is_empty() {
        terminal::print("\nNo bugs, but worse than the baseline's answers.")?;
        print_findings(&setbacks)?;
    }
    if !folded.is_empty() {
        let (count, ids) = (counted(folded.len() as u64, "contradiction"), in_brief(folded.iter().map(|it| it.id)));
        terminal::print(&format!("{count} of an analyzer that is inexact by design, folded: {ids}; see --all."))?;
    }
    let doubted_count = hidden.iter().filter(|finding| finding.record.doubt().is_some()).count();
    let former_count = hidden.iter().filter(|it| it.record.kind.is_a_setback() && it.record.doubt().is_none()).count();
    let counts = [duplicates.len(), hidden.len() - doubted_count - former_count, doubted_count, former_count];
    for (count, noun) in counts.into_iter().zip(["duplicate", "imprecision", "doubted finding", "former setback"]) {
        if count > 0 {
            terminal::print(&format!("{} not shown; see --all.", counted(count as u64, noun)))?;
        }
    }
    if pending > 0 {
        terminal::print(&format!("{} not reduced yet; see {}.", counted(pending as u64, "hit"), store.hint("min")))?;
    }
    if args.all { print_dismissals(&store.dismissals()?) } else { Ok(()) }
}

fn in_brief(ids: impl ExactSizeIterator<Item = u64>) -> String {
    let more = if ids.len() > MOST_IDS { " and more" } else { "" };
    Vec::from_iter(ids.take(MOST_IDS).map(|id| id.to_string())).join(", ") + more
}

fn print_findings(findings: &[Finding], relations: &Relations) -> Result<()> {
    let rows = findings.iter().map(|Finding { id, record, hits, triage, .. }| {
        let remarks = [record.standing_in_words(), record.doubt().map(str::to_owned), relations.in_words(*id)];
        let what = remarks.into_iter().flatten().fold(record.headline(), |what, remark| format!("{what} ({remark})"));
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

fn as_json(finding: &Finding, relations: &Relations) -> Result<serde_json::Value> {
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
        "title": record.title(),
        "folded": finding.is_folded(),
        "may_be_the_same_as": relations.look_alikes_of(finding.id),
        "duplicate_of": relations.original_of(finding.id),
        "former_ids": Vec::from_iter(finding.ids().skip(1)),
        "reduced": record.reduced,
        "certificate": record.certificate(),
        "doubted": record.doubt(),
        "regression": record.is_regression(),
        "baseline": record.standing().map(|(standing, version)| json!({"standing": standing, "version": version})),
        "label": finding.triage.label,
        "note": finding.triage.note,
        "examples": finding.examples()?,
    }))
}
