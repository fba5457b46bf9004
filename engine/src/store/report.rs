//! `report.md`: a finding in the form that a bug tracker asks for.

use bstr::ByteSlice;
use sherlock_config::adapter::Version;

use super::bundle::{Bundle, COMMAND, INITIAL_INPUT, INITIAL_OUTPUT, OUTPUT, REPRODUCE, SCHEDULE};
use super::record::Record;
use crate::analyzer::{DIAGRAM_FILE, INPUT_FILE};

const MOST_OUTPUT_LINES: usize = 30;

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

#[derive(PartialEq, Eq)]
pub enum Presence {
    Present,
    Absent,
    /// With the reason.
    Unknown(String),
}

/// `releases` has the newest first.
pub fn report(bundle: &Bundle, releases: &[InRelease], opinions: &[Opinion]) -> String {
    let record = &bundle.record;
    let mut parts = vec![format!("# {}", record.title())];
    parts.extend(releases.first().and_then(|newest| caveat(record, newest)));
    parts.push(format!(
        "- **Version:** {} {}\n- **Expected:** {}\n- **Actual:** {}",
        record.analyzer,
        record.version,
        record.expected(),
        record.actual()
    ));
    if !releases.is_empty() {
        let rows = releases.iter().map(|InRelease { version, presence }| {
            let answer = match presence {
                Presence::Present => "yes".to_owned(),
                Presence::Absent => "no".to_owned(),
                Presence::Unknown(why) => format!("cannot tell: {why}"),
            };
            (format!("{} {version}", record.analyzer), answer)
        });
        parts.push(table("Releases", ["Release", "Has the bug"], rows));
    }
    let mut section = |heading: &str, language: &str, text: &[u8]| {
        parts.extend((!text.is_empty()).then(|| format!("## {heading}\n\n{}", fenced(language, &text.to_str_lossy()))));
    };
    section(&format!("`{INITIAL_INPUT}`"), "c", bundle.file(INITIAL_INPUT));
    section(&format!("`{INPUT_FILE}`"), "c", bundle.file(INPUT_FILE));
    section(&format!("`{DIAGRAM_FILE}`"), "", bundle.file(DIAGRAM_FILE));
    section("Command", "sh", bundle.command_line().as_bytes());
    section(&format!("Output for `{INITIAL_INPUT}`"), "", &excerpt(bundle.file(INITIAL_OUTPUT)));
    section(&format!("Output for `{}`", bundle.input_file()), "", &excerpt(bundle.file(OUTPUT)));
    section("An execution that covers the target", "", bundle.file(SCHEDULE));
    if let Some(confirmation) = record.confirmation() {
        let (flags, outcome) = match record.evidence.fault {
            Some(fault) => ("-fsanitize=address ", format!("commits {}", fault.in_words())),
            None => ("", format!("{} the assertion", if record.evidence.closed { "passes" } else { "fails" })),
        };
        section(&format!("`{REPRODUCE}`, a run that {outcome}"), "c", bundle.file(REPRODUCE));
        parts.push(format!("`cc {flags}{REPRODUCE} -lm && ./a.out` {outcome}. {confirmation}"));
    }
    if !opinions.is_empty() {
        let rows = opinions.iter().map(|it| (format!("{} {}", it.analyzer, it.version), it.says.clone()));
        parts.push(table("Other analyzers on the same program", ["Analyzer", "Says"], rows));
    }
    parts.push("Found by interrogation testing with Sherlock.\n".into());
    parts.join("\n\n")
}

/// Maintainers turn down a report about a bug that they have mended.
fn caveat(record: &Record, newest: &InRelease) -> Option<String> {
    let meaning = match (Version::of(&newest.version), Version::of(&record.version)) {
        (Some(newest), Some(found_in)) if newest > found_in => "It may have been mended already.",
        _ => "It may be a regression, or peculiar to the build that was tested.",
    };
    let release = format!("{} {}", record.analyzer, newest.version);
    (newest.presence == Presence::Absent)
        .then(|| format!("**The newest installed release, {release}, does not have this bug.** {meaning}"))
}

fn table(heading: &str, [left, right]: [&str; 2], rows: impl Iterator<Item = (String, String)>) -> String {
    let rows = rows.map(|(name, text)| format!("\n| {name} | {} |", text.replace('|', "\\|").replace('\n', " ")));
    format!("## {heading}\n\n| {left} | {right} |\n|---|---|{}", rows.collect::<String>())
}

impl Bundle {
    /// The analyzer's command, without this machine's path to it.
    pub fn command_line(&self) -> String {
        let script = self.file(COMMAND).to_str_lossy();
        let (input, program) = (self.input_file(), self.record.program.to_string_lossy());
        let line =
            script.split_once('\n').map_or("", |(_, line)| line.trim()).replace(&format!("\"${{1:-{input}}}\""), input);
        let name = self.record.program.file_name().unwrap_or_default().to_string_lossy();
        // A plug-in's path is part of a word.
        line.replacen(&*shell_words::quote(&program), &shell_words::quote(&name), 1).replacen(&*program, &name, 1)
    }

    fn input_file(&self) -> &'static str {
        if self.record.is_of_diagram() { DIAGRAM_FILE } else { INPUT_FILE }
    }
}

/// A fence longer than any run of backticks in the text.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// Without a backtrace's addresses, and without the middle of a long log.
fn excerpt(output: &[u8]) -> Vec<u8> {
    let mut lines: Vec<&[u8]> =
        output.lines().filter(|line| !line.trim().is_empty() && !line.contains_str(") [0x")).collect();
    if lines.len() > MOST_OUTPUT_LINES {
        let kept = MOST_OUTPUT_LINES / 2;
        lines.splice(kept..lines.len() - kept, ["[…]".as_bytes()]);
    }
    bstr::join("\n", lines)
}
