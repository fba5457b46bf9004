//! The stored `report.md`, and the sections that it shares with an issue.

use bstr::ByteSlice;
use sherlock_config::adapter::Version;

use super::escape::{code, fenced, plain, without_controls};
use super::excerpt::{USUAL_LINES, excerpt};
use super::sentences::{certification, command_line, confirmation, input_file, sentences, title};
use crate::analyzer::{DIAGRAM_FILE, INPUT_FILE};
use crate::interrogate::Claim;
use crate::store::bundle::{INITIAL_INPUT, INITIAL_OUTPUT, OUTPUT, REPRODUCE, SCHEDULE};
use crate::store::{Bundle, Record};
use crate::trial::Certainty;

pub(super) const FOOTER: &str = "Found by interrogation testing with Sherlock.";
const IN_THE_HARNESS: &str = "The program and the command below are in Sherlock's harness. \
                              `sherlock report ID`, with this finding's id, gives the form to file.";

/// What another analyzer says of a finding's program.
pub struct Opinion {
    pub analyzer: String,
    pub version: String,
    pub says: String,
}

/// What one release makes of a finding.
pub struct InRelease {
    pub version: String,
    pub presence: Presence,
}

/// Whether a build has a bug. Each holds a sentence that says why.
#[derive(Debug, PartialEq, Eq)]
pub enum Presence {
    Present(String),
    Absent(String),
    Unknown(String),
}

/// What is known of a finding from other builds and analyzers.
pub struct SecondOpinions<'a> {
    /// The newest comes first.
    pub releases: &'a [InRelease],
    pub opinions: &'a [Opinion],
    pub suspects: &'a [String],
}

/// From the stored files alone. `releases` has the newest first.
pub fn markdown(bundle: &Bundle, releases: &[InRelease], opinions: &[Opinion], suspects: &[String]) -> String {
    let record = &escaped(&bundle.record);
    let sentences = sentences(record);
    let mut parts = vec![format!("# {}", title(record))];
    parts.extend(caveats(record, releases));
    parts.push(format!(
        "- **Version:** {} {}\n- **Expected:** {}\n- **Actual:** {}",
        record.analyzer, record.version, sentences.expected, sentences.actual
    ));
    parts.extend((!record.is_of_diagram() && !record.kind.is_a_setback()).then(|| IN_THE_HARNESS.to_owned()));
    parts.extend(where_it_is_gone(record, bundle, releases));
    let mut add = |heading: &str, language: &str, text: &[u8]| parts.extend(section(heading, language, text));
    let first_output = match &record.evidence.differing_options {
        Some(options) => format!("Output without {options}"),
        None => {
            add(&format!("`{INITIAL_INPUT}`"), "c", bundle.file(INITIAL_INPUT));
            format!("Output for `{INITIAL_INPUT}`")
        }
    };
    let output = |name| excerpt(&bundle.file(name).to_str_lossy(), USUAL_LINES, None, |_| false);
    add(&format!("`{INPUT_FILE}`"), "c", bundle.file(INPUT_FILE));
    add(&format!("`{DIAGRAM_FILE}`"), "", bundle.file(DIAGRAM_FILE));
    add("Command", "sh", command_line(bundle).as_bytes());
    add(&first_output, "", output(INITIAL_OUTPUT).as_bytes());
    add(&format!("Output for `{}`", input_file(record)), "", output(OUTPUT).as_bytes());
    parts.extend(evidence(record, bundle, &SecondOpinions { releases, opinions, suspects }));
    parts.push(format!("{FOOTER}\n"));
    without_controls(&parts.join("\n\n"))
}

/// What a reader must know before all else. Here and below, `record` is [`escaped`].
pub(super) fn caveats(record: &Record, releases: &[InRelease]) -> Vec<String> {
    let is_in_question = record.certainty().is_some_and(|certainty| certainty != Certainty::Certified);
    let doubt = is_in_question.then(|| "**This report is not certified, and may be false.** See below.".to_owned());
    doubt.into_iter().chain(releases.first().and_then(|newest| caveat(record, newest))).collect()
}

/// The options that mend the bug, and the releases with and without it.
pub(super) fn where_it_is_gone(record: &Record, bundle: &Bundle, releases: &[InRelease]) -> Vec<String> {
    let mending = record.cause.iter().flat_map(|cause| &cause.mending_options);
    let mut parts = Vec::from_iter(mending.map(|option| format!("With {}, the answer is not wrong.", code(option))));
    if let Some(baseline) = record.comparison().filter(|_| record.is_regression()) {
        parts.push(format!(
            "**It was found as a regression:** in Sherlock's harness, the baseline, version {}, does not have it.",
            plain(&baseline.version)
        ));
    }
    if !releases.is_empty() {
        let rows = releases.iter().map(|InRelease { version, presence }| {
            let answer = match presence {
                Presence::Present(_) => "yes".to_owned(),
                Presence::Absent(_) => "no".to_owned(),
                Presence::Unknown(why) => format!("cannot tell: {why}"),
            };
            (format!("{} {version}", bundle.record.analyzer), answer)
        });
        parts.push(table("Releases", ["Release", "Has the bug"], rows));
    }
    parts
}

/// Why the answer is wrong, and where the fault may lie.
pub(super) fn evidence(record: &Record, bundle: &Bundle, others: &SecondOpinions) -> Vec<String> {
    let mut parts = Vec::from_iter(section("An execution that covers the target", "", bundle.file(SCHEDULE)));
    if let Some(((outcome, flags), confirmation)) = sentences(record).reproduction.zip(confirmation(record)) {
        parts.extend(section(&format!("`{REPRODUCE}`, a run that {outcome}"), "c", bundle.file(REPRODUCE)));
        let target = record.evidence.data_model.unwrap_or_default().compiler_flags();
        let flags = target.iter().map(|flag| format!("{flag} ")).collect::<String>() + flags;
        parts.push(format!("`cc {flags}{REPRODUCE} -lm && ./a.out` {outcome}. {confirmation}"));
        parts.extend(certification(record).map(|text| format!("**By Sherlock's checking interpreter:** {text}")));
    }
    if !others.suspects.is_empty() {
        let items = others.suspects.iter().zip(1..).map(|(suspect, rank)| format!("\n{rank}. {}", code(suspect)));
        parts.push(format!(
            "## Suspects: a guess\n\nThese functions have code that this program reaches, and that programs with the \
             right answer mostly do not. The likeliest comes first. Nobody has checked them.\n{}",
            items.collect::<String>()
        ));
    }
    if !others.opinions.is_empty() {
        let rows = others.opinions.iter().map(|it| (format!("{} {}", it.analyzer, it.version), it.says.clone()));
        parts.push(table("Other analyzers on the same program", ["Analyzer", "Says, rightly or not"], rows));
    }
    parts
}

fn section(heading: &str, language: &str, text: &[u8]) -> Option<String> {
    (!text.is_empty()).then(|| format!("## {heading}\n\n{}", fenced(language, &text.to_str_lossy())))
}

/// The record, with each text that a sentence quotes made fit for Markdown.
pub(super) fn escaped(record: &Record) -> Record {
    let mut escaped = record.clone();
    (escaped.analyzer, escaped.version) = (plain(&record.analyzer), plain(&record.version));
    // A sentence puts it between backticks, and in C one can stand only in a literal.
    escaped.evidence.assertion = record.evidence.assertion.as_ref().map(|text| text.replace('`', "\\140"));
    escaped.evidence.alarm = record.evidence.alarm.as_deref().map(code);
    escaped.evidence.differing_options = record.evidence.differing_options.as_deref().map(code);
    if let Some(certificate) = &mut escaped.evidence.certificate {
        certificate.answer = plain(&certificate.answer);
    }
    if let Some(cause) = &mut escaped.cause {
        cause.title = plain(&cause.title);
        cause.options.iter_mut().for_each(|option| *option = code(option));
    }
    match &record.claim {
        Claim::Crash(message) => {
            (escaped.signature, escaped.claim) = (code(&record.signature), Claim::Crash(code(message)))
        }
        _ => escaped.signature = plain(&record.signature),
    }
    escaped
}

/// Maintainers turn down a report about a bug that they have mended.
fn caveat(record: &Record, newest: &InRelease) -> Option<String> {
    let meaning = match (Version::of(&newest.version), Version::of(&record.version)) {
        (Some(newest), Some(found_in)) if newest > found_in => "It may have been mended already.",
        _ => "It may be a regression, or peculiar to the build that was tested.",
    };
    let release = format!("{} {}", record.analyzer, plain(&newest.version));
    matches!(newest.presence, Presence::Absent(_))
        .then(|| format!("**The newest installed release, {release}, does not have this bug.** {meaning}"))
}

fn table(heading: &str, [left, right]: [&str; 2], rows: impl Iterator<Item = (String, String)>) -> String {
    let rows = rows.map(|(name, text)| format!("\n| {} | {} |", plain(&name), plain(&text)));
    format!("## {heading}\n\n| {left} | {right} |\n|---|---|{}", rows.collect::<String>())
}
