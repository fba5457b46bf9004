//! What a stored example shows, in sentences.

use crate::analyzer::INPUT_FILE;
use crate::c::Trigger;
use crate::interrogate::Claim;
use crate::store::bundle::COMMAND;
use crate::store::{Bundle, Record};
use crate::trial::{Certainty, Sentences, StoredCertificate, oracle_of};

pub fn sentences(record: &Record) -> Sentences {
    oracle_of(&record.claim).sentences(&record.evidence)
}

pub fn title(record: &Record) -> String {
    format!("{} {}", record.analyzer, headline(record))
}

/// What follows the analyzer's name in the title.
pub fn headline(record: &Record) -> String {
    // A maintainer knows a crash by its message.
    let what = if matches!(record.claim, Claim::Crash(_)) { record.signature.clone() } else { record.headline() };
    format!("{} ({what})", sentences(record).headline)
}

/// Such as "in a run with the input 3".
pub fn in_the_run(record: &Record) -> String {
    let plural = if record.evidence.inputs.len() == 1 { "" } else { "s" };
    record.evidence.tapes().map_or("in every run".into(), |tapes| format!("in a run with the input{plural} {tapes}"))
}

/// What is known of the cause beyond its title, each fact with its name.
pub fn clues(record: &Record) -> Vec<(&'static str, String)> {
    let baseline = record.standing_in_words().map(|standing| ("Baseline", standing));
    let Some(cause) = &record.cause else { return Vec::from_iter(baseline) };
    let needs = Vec::from_iter(cause.needs.iter().map(Trigger::in_words));
    let mending = cause.mending_options.iter().cloned();
    let mending =
        Vec::from_iter(mending.chain(cause.mending_releases.iter().map(|version| format!("version {version}"))));
    let clues = [("Needs", needs.join(", ")), ("Gone with", mending.join("; ")), ("Stack", cause.frames.join(" < "))];
    baseline.into_iter().chain(clues).filter(|(_, text)| !text.is_empty()).collect()
}

/// `None` without a `reproduce.c`.
pub fn confirmation(record: &Record) -> Option<String> {
    let builds = &record.evidence.confirmed_under;
    let lacking = ["gcc", "clang"].into_iter().find(|compiler| !builds.iter().any(|build| build.starts_with(compiler)));
    let caveat = lacking.map_or(String::new(), |compiler| {
        format!(" It is confirmed under one compiler only: {compiler} with its sanitizers was not installed.")
    });
    let when = if record.claim.is_about_one_execution() { "" } else { " before that" };
    (!builds.is_empty())
        .then(|| format!("No sanitizer reports anything{when}, under `{}`.{caveat}", builds.join("`, `")))
}

/// What the interpreter has said of `reproduce.c`. `None` if it was not asked.
pub fn certification(record: &Record) -> Option<String> {
    let StoredCertificate { status, answer, relies_on } = record.evidence.certificate.as_ref()?;
    Some(match status {
        Certainty::Certified => {
            let scope = if answer.starts_with("undefined") {
                "Nothing is undefined before the fault. The run is"
            } else {
                "The run is"
            };
            let limit = record.doubt().map(|reason| format!(" Yet the analyzer has declared this limit: {reason}."));
            let (choices, limit) = (relies_on.join("; that "), limit.unwrap_or_default());
            format!("{scope} {answer}. It takes for granted that {choices}.{limit}")
        }
        Certainty::Refused => format!("It may be no bug, since the run is {answer}."),
        Certainty::Unsupported => format!("It is not certified, since the run is {answer}."),
        Certainty::Uncertified => {
            format!("It is uncertified, since {answer}. `sherlock min` certifies it once there is one.")
        }
    })
}

pub fn input_file(record: &Record) -> &'static str {
    if record.is_of_diagram() { crate::analyzer::DIAGRAM_FILE } else { INPUT_FILE }
}

/// The analyzer's command, without this machine's path to it.
pub fn command_line(bundle: &Bundle) -> String {
    let script = String::from_utf8_lossy(bundle.file(COMMAND));
    let (input, program) = (input_file(&bundle.record), bundle.record.program.to_string_lossy());
    let line =
        script.split_once('\n').map_or("", |(_, line)| line.trim()).replace(&format!("\"${{1:-{input}}}\""), input);
    let name = bundle.record.program.file_name().unwrap_or_default().to_string_lossy();
    // A plug-in's path is part of a word.
    line.replacen(&*shell_words::quote(&program), &shell_words::quote(&name), 1).replacen(&*program, &name, 1)
}
