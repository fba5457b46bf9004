//! A finding in the form that its project's tracker asks for, around a reproducer.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;
use sherlock_config::adapter::IssueForm;

use super::escape::{code, fenced, plain, without_controls};
use super::excerpt::{USUAL_LINES, excerpt};
use super::markdown::{FOOTER, SecondOpinions, caveats, escaped, evidence, where_it_is_gone};
use super::sentences::{command_line, headline, in_the_run, sentences};
use super::template::fill;
use crate::analyzer::INPUT_FILE;
use crate::interrogate::Claim;
use crate::reproducer::{Reproducer, Run};
use crate::store::bundle::{INITIAL_INPUT, INITIAL_OUTPUT, OUTPUT};
use crate::store::{Bundle, Record};

/// A false alarm comes with the path that the analyzer believes in, and its maintainers need all of that.
const LINES_WITH_A_PATH: usize = 100;
/// A shorter part of a crash's description may be in any line.
const SHORTEST_SIGN: usize = 12;
const TITLE: &str = "{analyzer} {headline}";
const BODY: &str = "{program}\n\n{command}\n\n{output}\n\n\
                    - **Expected:** {expected}\n- **Actual:** {actual}\n- **Version:** {analyzer} {version}, on {system}";

/// What a report shows of the bug.
pub enum Demonstration {
    /// It has just been run. `has_an_idiom` tells whether the adapter had one to try.
    Run { reproducer: Reproducer, has_an_idiom: bool },
    /// Only the stored files are left, for this reason.
    Stored(String),
}

/// The build on which a demonstration was run.
pub struct Environment {
    pub version: String,
    pub system: String,
    pub installation: String,
    /// What it says of itself.
    pub build: Vec<String>,
}

pub struct Issue<'a> {
    pub bundle: &'a Bundle,
    pub form: &'a IssueForm,
    pub demonstration: Demonstration,
    pub environment: Environment,
    pub second_opinions: SecondOpinions<'a>,
}

impl Issue<'_> {
    pub fn markdown(&self) -> String {
        let runs = match &self.demonstration {
            Demonstration::Run { reproducer, .. } => reproducer.runs.clone(),
            Demonstration::Stored(_) => stored_runs(self.bundle),
        };
        let record = &escaped(&self.record_of(&runs));
        let values = self.values(record, &runs);
        let mut parts = vec![format!("# {}", fill(self.form.title.as_deref().unwrap_or(TITLE), &values))];
        parts.extend(caveats(record, self.second_opinions.releases));
        parts.extend(self.fallback());
        parts.push(fill(self.form.body.as_deref().unwrap_or(BODY), &values).trim().to_owned());
        parts.extend(where_it_is_gone(record, self.bundle, self.second_opinions.releases));
        let evidence = evidence(record, self.bundle, &self.second_opinions);
        if self.form.folds && !evidence.is_empty() {
            parts.push(format!("<details><summary>More evidence</summary>\n\n{}\n\n</details>", evidence.join("\n\n")));
        } else {
            parts.extend(evidence);
        }
        parts.push(FOOTER.into());
        parts.extend(self.form.tracker.iter().map(|tracker| format!("<!-- File this at {tracker} -->")));
        without_controls(&(parts.join("\n\n") + "\n"))
    }

    /// The sentences must tell of the answers that the report prints, which need not be in the stored words.
    fn record_of(&self, runs: &[Run]) -> Record {
        let mut record = Record { version: self.environment.version.clone(), ..self.bundle.record.clone() };
        if let (Demonstration::Run { .. }, [first @ .., last]) = (&self.demonstration, runs) {
            record.evidence.initial_verdict = first.first().and_then(|run| run.verdict);
            (record.evidence.verdict, record.evidence.alarm) = (last.verdict, last.alarm.clone());
        }
        record
    }

    fn fallback(&self) -> Option<String> {
        match &self.demonstration {
            Demonstration::Run { reproducer, .. } if reproducer.is_in_idiom => None,
            Demonstration::Run { has_an_idiom: true, .. } => {
                Some("The program is in Sherlock's harness, since the bug does not show in the usual idiom.".into())
            }
            Demonstration::Run { has_an_idiom: false, .. } => {
                Some("The program is in Sherlock's harness, since the adapter describes no other idiom.".into())
            }
            Demonstration::Stored(why) => Some(format!(
                "**This could not be run again:** {}. The program is in Sherlock's harness, as it was stored.",
                plain(why)
            )),
        }
    }

    fn values(&self, record: &Record, runs: &[Run]) -> Vec<(&'static str, String)> {
        let mut programs =
            Vec::from_iter(runs.iter().map(|run| format!("`{}`:\n\n{}", run.file, fenced("c", &run.text))));
        programs.dedup();
        let commands = Vec::from_iter(runs.iter().map(|run| run.command.as_str()));
        let labels: &[&str] = if runs.len() == 1 { &["It"] } else { &["The first command", "The second"] };
        let outputs = Vec::from_iter(runs.iter().zip(labels).map(|(run, label)| self.output(run, label)));
        let Environment { system, installation, build, .. } = &self.environment;
        vec![
            ("analyzer", record.analyzer.clone()),
            ("version", record.version.clone()),
            ("headline", headline(record)),
            ("program", programs.join("\n\n")),
            ("command", fenced("sh", &commands.join("\n"))),
            ("output", outputs.join("\n\n")),
            ("expected", expected(record, runs)),
            ("actual", actual(record, runs)),
            ("system", plain(system)),
            ("installation", plain(installation)),
            (
                "build",
                if build.is_empty() { String::new() } else { fenced("", &without_long_values(&build.join("\n"))) },
            ),
        ]
    }

    fn output(&self, run: &Run, label: &str) -> String {
        let signs = match (&self.bundle.record.claim, run.line) {
            // A description joins parts of the message, and has `_` for what differs from run to run.
            (Claim::Crash(description), _) => {
                let parts = description.split(": ").filter_map(|part| part.split(" _").next());
                parts.filter(|part| part.len() > SHORTEST_SIGN).take(3).map(str::to_owned).collect()
            }
            (_, Some(line)) => vec![format!("{}:{line}:", run.file), format!(" line {line} ")],
            _ => Vec::new(),
        };
        let is_vital = |text: &str| signs.iter().any(|sign| text.contains(sign));
        let most_lines = if run.alarm.is_some() { LINES_WITH_A_PATH } else { USUAL_LINES };
        let quoted = excerpt(&run.output, most_lines, self.form.noise.as_ref(), is_vital);
        let is_whole = quoted.lines().eq(run.output.lines().filter(|line| !line.trim().is_empty()));
        match (quoted.is_empty(), is_whole) {
            (true, true) => format!("{label} prints nothing."),
            (true, false) => format!("{label} prints only its progress."),
            (false, true) => format!("{label} prints:\n\n{}", fenced("text", &quoted)),
            (false, false) => format!("{label} prints, in short:\n\n{}", fenced("text", &quoted)),
        }
    }
}

fn expected(record: &Record, runs: &[Run]) -> String {
    let expected = sentences(record).expected;
    let Some(&Run { line: Some(line), file, is_silent, .. }) = runs.last() else { return capitalized(&expected) };
    match (&record.claim, record.evidence.assertion.as_deref()) {
        // Such an idiom only marks the place, so a reader sees no assertion.
        (Claim::WrongProof, Some("0")) if is_silent => {
            format!("Line {line} is reached, as it is {}.", in_the_run(record))
        }
        (Claim::Contradiction(_), _) => format!("At line {line} of {}, {expected}", code(file)),
        _ => format!("At line {line}, {expected}"),
    }
}

fn actual(record: &Record, runs: &[Run]) -> String {
    let silences = runs
        .iter()
        .filter(|run| run.is_silent)
        .filter_map(|run| Some(format!(" The output has nothing for line {} of {}.", run.line?, code(run.file))));
    capitalized(&sentences(record).actual) + &silences.collect::<String>()
}

/// A package's build is configured with paths of hundreds of characters, which tell a maintainer nothing.
fn without_long_values(text: &str) -> String {
    static LONG_VALUE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"=\S{60,}").unwrap());
    LONG_VALUE.replace_all(text, "=…").into_owned()
}

fn capitalized(sentence: &str) -> String {
    let mut characters = sentence.chars();
    characters.next().map_or(String::new(), |first| first.to_uppercase().chain(characters).collect())
}

fn stored_runs(bundle: &Bundle) -> Vec<Run> {
    let text = |name| bundle.file(name).to_str_lossy().into_owned();
    let run = |file, output, command| Run { file, text: text(file), command, output: text(output), ..Run::default() };
    let command = command_line(bundle);
    let first = match (&bundle.record.claim, &bundle.record.evidence.differing_options) {
        (Claim::Contradiction(_), _) => {
            Some(run(INITIAL_INPUT, INITIAL_OUTPUT, command.replace(INPUT_FILE, INITIAL_INPUT)))
        }
        (_, Some(options)) => Some(run(INPUT_FILE, INITIAL_OUTPUT, format!("# The same as below, without {options}"))),
        _ => None,
    };
    first.into_iter().chain([run(INPUT_FILE, OUTPUT, command)]).collect()
}
