//! A finding in words: for the terminal, and for a bug tracker.

use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;
use sherlock_config::Adapter;
use similar::{ChangeTag, TextDiff};

use crate::analyzer::{Analyzer, Reply, Scope, Setting};
use crate::process::{Context, Stop};
use crate::question::Side;
use crate::reduce::{Case, Kind};
use crate::store::{self, Bundle, Example, Finding, Opinion};

const OPINION_TIME: Duration = Duration::from_secs(10);
/// Of a long pair, only this much is shown around each difference.
const CONTEXT_LINES: usize = 20;

/// The pair as a diff, with the verdicts and the inputs.
pub fn show(finding: &Finding) -> Result<String> {
    let Finding { id, folder, record, hits, triage } = finding;
    let bundle = Bundle::read(folder)?;
    let note = if triage.note.is_empty() { String::new() } else { format!(" ({})", triage.note) };
    let mut facts = vec![
        ("Kind", format!("{}, {} {}", record.kind.name(), hits, if *hits == 1 { "hit" } else { "hits" })),
        ("Label", format!("{}{note}", triage.label.name())),
        ("Analyzer", format!("{} {} {}", record.analyzer, record.version, record.options())),
        ("Seed", format!("{}, with -s {}", record.origin.seed, record.origin.random_seed)),
        ("Expected", record.expected()),
        ("Actual", record.actual()),
        ("Repeat", format!("sh {}", shell_words::quote(&folder.join("command").to_string_lossy()))),
    ];
    facts.extend((record.kind == Kind::Soundness).then(|| ("Native", record.confirmation())));
    let facts: String = facts.iter().map(|(name, value)| format!("{name:9} {}\n", value.trim_end())).collect();
    Ok(format!("Finding {id}: {}\n\n{facts}\n{}", record.title(), diff(&bundle)))
}

fn diff(bundle: &Bundle) -> String {
    let [(old_name, old), (new_name, new)] = bundle.pair();
    let (old, new, facts) = (old.to_str_lossy(), new.to_str_lossy(), &bundle.record.evidence);
    let diff = TextDiff::from_lines(&old, &new);
    let changes: Vec<_> = diff.iter_all_changes().filter(|change| !change.value().trim().is_empty()).collect();
    let is_culprit = |index: Option<usize>| index.is_some_and(|index| facts.line == Some(index + 1));
    let is_notable =
        |change: &similar::Change<&str>| change.tag() != ChangeTag::Equal || is_culprit(change.new_index());
    let mut text = format!("--- {old_name}\n+++ {new_name}\n");
    for (position, change) in changes.iter().enumerate() {
        let nearby = &changes[position.saturating_sub(CONTEXT_LINES)..changes.len().min(position + CONTEXT_LINES + 1)];
        if changes.len() > 3 * CONTEXT_LINES && !nearby.iter().any(is_notable) {
            text += if text.ends_with("…\n") { "" } else { "…\n" };
            continue;
        }
        let sides = [(change.old_index(), facts.initial_verdict), (change.new_index(), facts.verdict)];
        let verdicts: Vec<_> = sides
            .into_iter()
            .filter(|(index, _)| is_culprit(*index))
            .filter_map(|(_, verdict)| Some(verdict?.in_words()))
            .collect();
        let remark = if verdicts.is_empty() { String::new() } else { format!("   <== {}", verdicts.join(", then ")) };
        text += &format!("{}{}{remark}\n", change.tag(), change.value().trim_end().trim_end_matches(" //sherlock"));
    }
    text
}

/// Markdown for a bug tracker, with what the other installed analyzers say of the same program.
pub fn report(finding: &Finding, stop: &Stop) -> Result<String> {
    let (case, context) = (Example::read(&finding.folder)?.case, Context::until(stop));
    let mut opinions = Vec::new();
    for name in Adapter::built_in_names().into_iter().filter(|name| *name != finding.record.analyzer) {
        let adapter = Adapter::find(name)?;
        if Analyzer::locate(&adapter, None).is_some() {
            let analyzer = Analyzer::open(adapter, None, &context)?;
            opinions.push(Opinion {
                says: opinion(&analyzer, &case, finding, &context)?,
                analyzer: name.to_owned(),
                version: analyzer.version,
            });
        }
    }
    Ok(store::report(&Bundle::read(&finding.folder)?, &opinions))
}

fn opinion(analyzer: &Analyzer, case: &Case, finding: &Finding, context: &Context) -> Result<String> {
    let is_culprit = |slot| Some(crate::reduce::neutral::line_of(&case.pair, slot)) == finding.record.evidence.line;
    let culprit = case.pair.slots.iter().position(is_culprit);
    let setting = Setting { options: Vec::new(), bound: case.setting.bound.max(Setting::DEFAULT_BOUND) };
    let ask = |side| -> Result<String> {
        let exec = analyzer.ask(&case.pair.side(side), &setting, case.assertion_count() > 1, OPINION_TIME, context)?;
        Ok(match (exec.reply, culprit) {
            (Reply::Answered(answer), Some(culprit)) => {
                let verdict = answer.verdicts.get(&culprit).map_or("no verdict", |verdict| verdict.in_words());
                format!("{verdict}{}", if answer.scope == Scope::Bounded { " within its bound" } else { "" })
            }
            (Reply::Answered(_), None) => "does not crash".into(),
            (Reply::Crashed(description), _) => format!("crashes: {description}"),
            (Reply::GaveUp | Reply::TimedOut | Reply::Refused, _) => "no answer".into(),
        })
    };
    match finding.record.kind {
        Kind::Soundness | Kind::Crash => ask(Side::Transformed),
        Kind::Precision | Kind::Imprecision => {
            Ok(format!("first: {}; second: {}", ask(Side::Initial)?, ask(Side::Transformed)?))
        }
    }
}
