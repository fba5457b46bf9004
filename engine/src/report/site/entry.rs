//! What is stored of one finding, as its row of the list and as its page.

use std::collections::BTreeSet;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use serde::Serialize;

use super::listing::Listing;
use crate::c::lexer::{self, Class};
use crate::report::sentences::{input_file, sentences};
use crate::report::{Exhibit, ExhibitFile};
use crate::store::bundle::{INITIAL_INPUT, REPRODUCE, SCHEDULE};
use crate::store::{Finding, Record, Relations, read_original};
use crate::trial::Kind;
use crate::trial::Standing;

const MOST_OUTPUT_LINES: usize = 100;
const LONGEST_OUTPUT_LINE: usize = 1000;
/// The index holds so many names from each program, for the search.
const MOST_NAMES: usize = 100;

/// What the list shows, and the top of the finding's page.
#[derive(Serialize)]
pub struct Row {
    id: u64,
    title: String,
    kind: Kind,
    /// The analyzer and its version.
    pub build: String,
    /// Those that hold the bug.
    options: String,
    lines: usize,
    hits: u64,
    label: &'static str,
    note: String,
    /// False for what is set aside: a duplicate, a mended regression, and whatever is no bug.
    pub is_bug: bool,
    caveats: Vec<Caveat>,
    duplicate_of: Option<u64>,
    look_alikes: Vec<u64>,
    /// What else the search finds it by.
    words: String,
}

/// Something that the reader should know before acting on a finding.
#[derive(Serialize)]
struct Caveat {
    tag: &'static str,
    meaning: String,
}

/// The rest of the page.
#[derive(Serialize)]
pub struct Entry {
    /// Such as "gcc proves an assertion that fails".
    headline: String,
    expected: String,
    actual: String,
    /// The two programs of a contradiction, or else the one that shows the bug.
    programs: Vec<Listing>,
    is_diagram: bool,
    inputs: Option<String>,
    confirmation: Option<String>,
    certification: Option<String>,
    clues: Vec<(&'static str, String)>,
    schedule: String,
    command: String,
    /// The files as the analyzer was given them.
    given: Vec<Listing>,
    /// Each with what it is the output for.
    outputs: Vec<(String, String)>,
    reproduction: Option<(Listing, String)>,
    seed: String,
    random_seed: String,
    campaign: String,
    found_at: Option<String>,
    /// The title and the seed of each example but the best.
    other_examples: Vec<(String, String)>,
    /// When the earliest of its stored examples was found.
    #[serde(skip)]
    pub first_found: Option<SystemTime>,
    #[serde(skip)]
    names: Vec<String>,
}

impl Row {
    pub fn of(finding: &Finding, entry: &Entry, relations: &Relations) -> Self {
        let Finding { id, record, hits, triage, .. } = finding;
        let duplicate_of = relations.original_of(*id);
        let seeds = entry.other_examples.iter().map(|(_, seed)| seed).chain([&entry.seed]);
        let frames = record.cause.iter().flat_map(|cause| &cause.frames);
        let options = record.options();
        let words = seeds.chain(frames).chain(&entry.names).chain([&record.signature, &options]);
        Self {
            id: *id,
            title: record.title().to_owned(),
            kind: record.kind,
            build: super::build_name(&record.analyzer, &record.version),
            options: record.cause.as_ref().map(|cause| cause.options.join(" ")).unwrap_or_default(),
            lines: record.lines,
            hits: *hits,
            label: triage.label.name(),
            note: triage.note.clone(),
            is_bug: record.is_bug() && duplicate_of.is_none() && !record.is_mended(),
            caveats: caveats(finding),
            duplicate_of,
            look_alikes: relations.look_alikes_of(*id).to_vec(),
            words: Vec::from_iter(words.map(String::as_str)).join(" "),
        }
    }
}

fn caveats(finding: &Finding) -> Vec<Caveat> {
    let record = &finding.record;
    let mut caveats = Vec::new();
    let mut add = |tag, meaning: &str| caveats.push(Caveat { tag, meaning: meaning.to_owned() });
    match record.standing() {
        Some((Standing::Regression, version)) => {
            add("regression", &format!("The baseline, version {version}, does not have this."))
        }
        Some((Standing::Mended, _)) => add("mended", "This was a regression, and a later build no longer has it."),
        _ => {}
    }
    if let Some(reason) = record.doubt() {
        add("doubted", &format!("This may be no bug: {reason}."));
    } else if record.certificate().is_some_and(|certificate| certificate != "certified") {
        add("uncertified", "Sherlock could not confirm that the program is free of undefined behaviour.");
    }
    if !record.reduced {
        add("not reduced", "Sherlock has not finished shrinking the program, so most of it may not matter.");
    }
    if finding.is_folded() && record.is_bug() {
        add("minor", "This analyzer is inexact by design, so its maintainers may accept such a contradiction.");
    }
    // A regression's baseline may be a later release, and then says as much.
    if let Some(cause) =
        record.cause.as_ref().filter(|cause| !cause.mending_releases.is_empty() && record.standing().is_none())
    {
        add("mended", &format!("The bug does not show in version {}.", cause.mending_releases.join(" or ")));
    }
    caveats
}

impl Entry {
    pub fn of(finding: &Finding) -> Result<Self> {
        let (exhibit, bundle, examples) = (Exhibit::of(finding)?, finding.example(0)?, finding.records()?);
        let Exhibit { record, initial, transformed, .. } = &exhibit;
        ensure!(!transformed.text.is_empty(), "{} holds no {}", finding.folder.display(), transformed.name);
        let stored = |name: &str| {
            let text = bundle.file(name).to_str_lossy();
            (!text.is_empty()).then(|| Listing::of(name, &text, None))
        };
        let sentences = sentences(record);
        let reproduction = sentences.reproduction.map(|(outcome, flags)| {
            let target = record.evidence.data_model.unwrap_or_default().compiler_flags();
            let flags = target.iter().map(|flag| format!("{flag} ")).collect::<String>() + flags;
            format!("`cc {flags}{REPRODUCE} -lm && ./a.out` {outcome}.")
        });
        let first_output = match &record.evidence.differing_options {
            Some(options) => format!("without {options}"),
            None => format!("for {INITIAL_INPUT}"),
        };
        let outputs = [(first_output, initial), (format!("for {}", input_file(record)), transformed)];
        let outputs = outputs.into_iter().filter(|(_, file)| !file.output.is_empty());
        let original = read_original(&finding.folder)?.record;
        let others = examples.iter().skip(1).map(|(_, other)| (other.headline(), other.origin.seed.clone()));
        Ok(Self {
            headline: format!("{} {}", record.analyzer, sentences.headline),
            expected: sentences.expected,
            actual: sentences.actual,
            programs: programs(&exhibit),
            is_diagram: record.is_of_diagram(),
            inputs: exhibit.inputs.clone(),
            confirmation: exhibit.confirmation.clone(),
            certification: exhibit.certification.clone(),
            clues: exhibit.clues.clone(),
            schedule: bundle.file(SCHEDULE).to_str_lossy().into_owned(),
            command: exhibit.command.clone(),
            given: [INITIAL_INPUT, input_file(record)].into_iter().filter_map(stored).collect(),
            outputs: outputs.map(|(what, file)| (what, excerpt(&file.output))).collect(),
            reproduction: stored(REPRODUCE).zip(reproduction),
            seed: record.origin.seed.clone(),
            random_seed: record.origin.random_seed.clone(),
            campaign: record.origin.campaign.clone(),
            found_at: found_at(record).map(super::date),
            other_examples: others.collect(),
            first_found: examples.iter().map(|(_, record)| record).chain([&original]).filter_map(found_at).min(),
            names: names(&transformed.text),
        })
    }
}

fn found_at(record: &Record) -> Option<SystemTime> {
    humantime::parse_rfc3339(&record.origin.found_at).ok()
}

fn programs(Exhibit { record, initial, transformed, line, .. }: &Exhibit) -> Vec<Listing> {
    let listing = |file: &ExhibitFile, remark: Option<String>| Listing::of(&file.name, &file.text, line.zip(remark));
    let said = |file: &ExhibitFile| file.verdict.map(str::to_owned);
    let remark = match (said(initial), said(transformed), record.kind) {
        (Some(first), second, Kind::Precision | Kind::Imprecision) if initial.text != transformed.text => {
            return vec![listing(initial, Some(first)), listing(transformed, second)];
        }
        (Some(first), Some(second), Kind::Precision | Kind::Imprecision) => format!("{first}, then {second}"),
        (_, Some(verdict), Kind::Soundness) => format!("{verdict}, but it fails"),
        (_, verdict, _) => verdict.unwrap_or("here".into()),
    };
    vec![listing(transformed, Some(remark))]
}

fn names(code: &str) -> Vec<String> {
    let words = lexer::tokens(code.as_bytes()).into_iter().filter(|token| token.class == Class::Word);
    let names: BTreeSet<&str> = words.map(|word| word.text()).filter(|word| word.len() > 2).collect();
    names.into_iter().take(MOST_NAMES).map(str::to_owned).collect()
}

/// A log says at its start what was run, and at its end what came of it.
fn excerpt(output: &str) -> String {
    let shortened = |line: &str| match line.char_indices().nth(LONGEST_OUTPUT_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    };
    let mut lines: Vec<String> = output.trim_end().lines().map(shortened).collect();
    if lines.len() > MOST_OUTPUT_LINES {
        let (kept, cut) = (MOST_OUTPUT_LINES / 2, lines.len() - MOST_OUTPUT_LINES);
        lines.splice(kept..kept + cut, [format!("[… {} left out …]", super::counted(cut, "line"))]);
    }
    lines.join("\n")
}
