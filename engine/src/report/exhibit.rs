//! A finding in words, for the terminal.

use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use similar::{ChangeTag, TextDiff};

use super::sentences::{certification, clues, command_line, confirmation, sentences, title};
use crate::analyzer::Verdict;
use crate::store::{Finding, Record, Relations, Store};

/// Of a long pair, only this much is shown around each difference.
const CONTEXT_LINES: usize = 20;

/// All that is stored of a finding, as text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exhibit {
    pub title: String,
    /// What else is known of the cause, each fact with its name.
    pub clues: Vec<(&'static str, String)>,
    /// It is that of this example, which need not be the finding's best.
    pub record: Record,
    pub folder: PathBuf,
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
        Self::of_example(finding, 0)
    }

    /// The best example has the number 0.
    pub fn of_example(finding: &Finding, number: u64) -> Result<Self> {
        let bundle = finding.example(number)?;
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
            clues: clues(record),
            record: record.clone(),
            folder: finding.folder_of_example(number),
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
    show_example(finding, 0)
}

/// The same for the example with this number.
pub fn show_example(finding: &Finding, number: u64) -> Result<String> {
    let (Finding { id, hits, triage, .. }, exhibit) = (finding, Exhibit::of_example(finding, number)?);
    let Exhibit { record, folder, .. } = &exhibit;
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
    facts.extend(exhibit.clues.iter().cloned());
    facts.extend(related(finding)?);
    let examples = finding.examples()?;
    for (index, example) in examples.iter().enumerate().filter(|_| examples.len() > 1) {
        let mark = if example.number == number { '*' } else { ' ' };
        let line = format!("{mark}{} {} ({})", example.number, example.title, example.dir.display());
        facts.push((if index == 0 { "Examples" } else { "" }, line));
    }
    let facts: String = facts.iter().map(|(name, value)| format!("{name:9} {}\n", value.trim_end())).collect();
    Ok(format!("Finding {id}: {}\n\n{facts}\n{}", exhibit.title, diff(&exhibit)))
}

fn related(finding: &Finding) -> Result<Vec<(&'static str, String)>> {
    let all = Store::at(finding.root()).uncounted_findings()?;
    let relations = Relations::among(&all);
    let listed = |ids: Vec<u64>| (!ids.is_empty()).then(|| Vec::from_iter(ids.iter().map(u64::to_string)).join(", "));
    let duplicates = all.iter().map(|other| other.id).filter(|id| relations.original_of(*id) == Some(finding.id));
    let facts = [
        ("Related", relations.in_words(finding.id)),
        ("Repeats", listed(duplicates.collect()).map(|ids| format!("marked as its duplicates: {ids}"))),
        ("Was also", listed(finding.ids().skip(1).collect())),
    ];
    Ok(facts.into_iter().filter_map(|(name, text)| Some((name, text?))).collect())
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
