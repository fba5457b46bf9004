//! A finding in words, for the terminal.

use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use similar::{ChangeTag, TextDiff};

use super::sentences::{certification, command_line, confirmation, sentences, title};
use crate::analyzer::Verdict;
use crate::store::{Bundle, Finding};

/// Of a long pair, only this much is shown around each difference.
const CONTEXT_LINES: usize = 20;

/// All that is stored of a finding, as text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exhibit {
    pub title: String,
    pub expected: String,
    pub actual: String,
    /// For a finding with a native run: its inputs, and the builds in which it ran clean.
    pub inputs: Option<String>,
    pub confirmation: Option<String>,
    /// What the checking interpreter has said of that run.
    pub certification: Option<String>,
    /// The seed and the random seed.
    pub origin: String,
    pub initial: ExhibitFile,
    pub transformed: ExhibitFile,
    /// The assertion with the wrong verdict, in both files, from 1.
    pub line: Option<usize>,
    pub command: String,
    /// What `sherlock check` takes as the analyzer, and after `--bin`.
    pub adapter: String,
    pub program: PathBuf,
}

/// One file of a pair, and what the analyzer made of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExhibitFile {
    pub name: String,
    /// Without the marks on inserted lines.
    pub text: String,
    pub verdict: Option<&'static str>,
    pub output: String,
}

impl Exhibit {
    pub fn of(finding: &Finding) -> Result<Self> {
        let bundle = Bundle::read(&finding.folder)?;
        let (record, [initial, transformed], [initial_output, output]) =
            (&bundle.record, bundle.pair(), bundle.outputs());
        let file = |(name, text): (String, &[u8]), verdict: Option<Verdict>, output: &[u8]| ExhibitFile {
            name,
            text: text.to_str_lossy().replace(" //sherlock\n", "\n"),
            verdict: verdict.map(Verdict::in_words),
            output: output.to_str_lossy().into_owned(),
        };
        let sentences = sentences(record);
        Ok(Self {
            title: title(record),
            expected: sentences.expected,
            actual: sentences.actual,
            inputs: confirmation(record).map(|_| record.evidence.tapes().unwrap_or("none".into())),
            confirmation: confirmation(record),
            certification: certification(record),
            origin: format!("{}, with -s {}", record.origin.seed, record.origin.random_seed),
            initial: file(initial, record.evidence.initial_verdict, initial_output),
            transformed: file(transformed, record.evidence.verdict, output),
            line: record.evidence.line,
            command: command_line(&bundle),
            adapter: record.adapter_near(finding.root()),
            program: record.program_near(finding.root()),
        })
    }
}

/// The pair as a diff, with the verdicts and the inputs.
pub fn show(finding: &Finding) -> Result<String> {
    let Finding { id, folder, record, hits, triage, .. } = finding;
    let exhibit = Exhibit::of(finding)?;
    let note = if triage.note.is_empty() { String::new() } else { format!(" ({})", triage.note) };
    let mut facts = vec![
        ("Kind", format!("{}, {} {}", record.kind.name(), hits, if *hits == 1 { "hit" } else { "hits" })),
        ("Label", format!("{}{note}", triage.label.name())),
        ("Analyzer", format!("{} {} {}", record.analyzer, record.version, record.options())),
        ("Seed", exhibit.origin.clone()),
        ("Expected", exhibit.expected.clone()),
        ("Actual", exhibit.actual.clone()),
        ("Repeat", format!("sh {}", shell_words::quote(&folder.join("command").to_string_lossy()))),
    ];
    facts.extend(exhibit.confirmation.clone().map(|confirmation| ("Native", confirmation)));
    facts.extend(exhibit.certification.clone().map(|certification| ("Checked", certification)));
    let others: Vec<String> = finding.examples()?[1..].iter().map(|other| other.dir.display().to_string()).collect();
    facts.extend((!others.is_empty()).then(|| ("Also", others.join(" "))));
    let facts: String = facts.iter().map(|(name, value)| format!("{name:9} {}\n", value.trim_end())).collect();
    Ok(format!("Finding {id}: {}\n\n{facts}\n{}", exhibit.title, diff(&exhibit)))
}

fn diff(Exhibit { initial, transformed, line, .. }: &Exhibit) -> String {
    let diff = TextDiff::from_lines(&initial.text, &transformed.text);
    let changes: Vec<_> = diff.iter_all_changes().filter(|change| !change.value().trim().is_empty()).collect();
    let is_culprit = |index: Option<usize>| index.is_some_and(|index| *line == Some(index + 1));
    let is_notable =
        |change: &similar::Change<&str>| change.tag() != ChangeTag::Equal || is_culprit(change.new_index());
    let mut text = format!("--- {}\n+++ {}\n", initial.name, transformed.name);
    for (position, change) in changes.iter().enumerate() {
        let nearby = &changes[position.saturating_sub(CONTEXT_LINES)..changes.len().min(position + CONTEXT_LINES + 1)];
        if changes.len() > 3 * CONTEXT_LINES && !nearby.iter().any(is_notable) {
            text += if text.ends_with("…\n") { "" } else { "…\n" };
            continue;
        }
        let sides = [(change.old_index(), initial.verdict), (change.new_index(), transformed.verdict)];
        let verdicts: Vec<_> =
            sides.into_iter().filter(|(index, _)| is_culprit(*index)).filter_map(|(_, verdict)| verdict).collect();
        let remark = if verdicts.is_empty() { String::new() } else { format!("   <== {}", verdicts.join(", then ")) };
        text += &format!("{}{}{remark}\n", change.tag(), change.value().trim_end());
    }
    text
}
