//! `report.md`: a finding in the form that a bug tracker asks for.

use bstr::ByteSlice;

use super::bundle::{Bundle, COMMAND, INITIAL_INPUT, INITIAL_OUTPUT, OUTPUT, REPRODUCE};
use super::record::Record;
use crate::analyzer::{INPUT_FILE, Verdict};
use crate::question::Transformation;
use crate::reduce::Kind;

const MOST_OUTPUT_LINES: usize = 30;

/// What another analyzer says of a finding's program.
pub struct Opinion {
    pub analyzer: String,
    pub version: String,
    pub says: String,
}

pub fn report(bundle: &Bundle, opinions: &[Opinion]) -> String {
    let record = &bundle.record;
    let mut parts = vec![
        format!("# {}", record.title()),
        format!(
            "- **Version:** {} {}\n- **Expected:** {}\n- **Actual:** {}",
            record.analyzer,
            record.version,
            record.expected(),
            record.actual()
        ),
    ];
    let mut section = |heading: &str, language: &str, text: &[u8]| {
        parts.extend((!text.is_empty()).then(|| format!("## {heading}\n\n{}", fenced(language, &text.to_str_lossy()))));
    };
    section(&format!("`{INITIAL_INPUT}`"), "c", bundle.file(INITIAL_INPUT));
    section(&format!("`{INPUT_FILE}`"), "c", bundle.file(INPUT_FILE));
    section("Command", "sh", bundle.command_line().as_bytes());
    section(&format!("Output for `{INITIAL_INPUT}`"), "", &excerpt(bundle.file(INITIAL_OUTPUT)));
    section(&format!("Output for `{INPUT_FILE}`"), "", &excerpt(bundle.file(OUTPUT)));
    section(&format!("`{REPRODUCE}`, a run that fails the assertion"), "c", bundle.file(REPRODUCE));
    if record.kind == Kind::Soundness {
        parts.push(format!("`cc {REPRODUCE} -lm && ./a.out` fails its assertion. {}", record.confirmation()));
    }
    if !opinions.is_empty() {
        let rows = opinions.iter().map(|opinion| {
            format!("| {} {} | {} |", opinion.analyzer, opinion.version, opinion.says.replace('|', "\\|"))
        });
        parts.push(format!(
            "## Other analyzers on the same program\n\n| Analyzer | Says |\n|---|---|\n{}",
            rows.collect::<Vec<_>>().join("\n")
        ));
    }
    parts.push("Found by interrogation testing with Sherlock.\n".into());
    parts.join("\n\n")
}

impl Bundle {
    /// The analyzer's command, without this machine's path to it.
    pub fn command_line(&self) -> String {
        let script = self.file(COMMAND).to_str_lossy();
        let line = script.split_once('\n').map_or("", |(_, line)| line.trim()).replace("\"${1:-input.c}\"", INPUT_FILE);
        let name = self.record.program.file_name().unwrap_or_default().to_string_lossy();
        line.replacen(&*shell_words::quote(&self.record.program.to_string_lossy()), &shell_words::quote(&name), 1)
    }
}

impl Record {
    pub(crate) fn title(&self) -> String {
        let what = match self.kind {
            Kind::Soundness if self.evidence.verdict == Some(Verdict::Unreachable) => {
                "calls reachable code unreachable"
            }
            Kind::Soundness => "proves an assertion that fails",
            Kind::Crash => "crashes on a valid program",
            Kind::Precision | Kind::Imprecision => "gives contradictory verdicts",
        };
        format!("{} {what} ({})", self.analyzer, self.signature)
    }

    fn assertion(&self) -> String {
        format!("the assertion `{}`", self.evidence.assertion.as_deref().unwrap_or_default())
    }

    pub(crate) fn expected(&self) -> String {
        let assertion = self.assertion();
        match (self.kind, self.transformation) {
            (Kind::Soundness, _) => format!("{assertion} is not proved, since it fails {}.", self.inputs()),
            (Kind::Crash, _) => "verdicts, or an error message.".into(),
            (_, Transformation::Strengthen) => format!(
                "{assertion} stays proved, since the second program only adds or strengthens assumptions and other assertions."
            ),
            (_, Transformation::Weaken) => format!(
                "{assertion} is proved in the first program if it is in the second, which only weakens assumptions and other assertions."
            ),
            (_, Transformation::WeakenInvariant) => format!(
                "{assertion} is proved in both programs or in neither, since the second only weakens or assumes what was proved in the first."
            ),
        }
    }

    pub(crate) fn actual(&self) -> String {
        let said = |verdict: Option<Verdict>| verdict.map_or("given no verdict", Verdict::in_words);
        match (&self.evidence.crash, self.kind) {
            (Some(crash), _) => format!("it crashes: {crash}"),
            (_, Kind::Soundness) => format!("it is {}.", said(self.evidence.verdict)),
            _ => format!(
                "it is {} in the first and {} in the second.",
                said(self.evidence.initial_verdict),
                said(self.evidence.verdict)
            ),
        }
    }

    /// The violation in one sentence.
    pub(crate) fn in_brief(&self) -> String {
        let actual = self.actual();
        match (self.kind, self.evidence.line) {
            (Kind::Soundness, Some(line)) => {
                format!("{} at line {line} fails {}, but {actual}", self.assertion(), self.inputs())
            }
            (_, Some(line)) => format!("{} at line {line} {}", self.assertion(), actual.trim_start_matches("it ")),
            (_, None) => actual,
        }
    }

    /// The values of each input call, in source order. `None` without any.
    pub(crate) fn tapes(&self) -> Option<String> {
        let tapes: Vec<_> = self.evidence.inputs.iter().map(|tape| tape.join(" then ")).collect();
        (!tapes.is_empty()).then(|| tapes.join(", "))
    }

    fn inputs(&self) -> String {
        match self.tapes() {
            None => "whenever the program runs".into(),
            Some(only) if self.evidence.inputs.len() == 1 => format!("for the input {only}"),
            Some(tapes) => format!("for the inputs {tapes} (in source order)"),
        }
    }

    pub(crate) fn confirmation(&self) -> String {
        let builds = &self.evidence.confirmed_under;
        let lacking =
            ["gcc", "clang"].into_iter().find(|compiler| !builds.iter().any(|build| build.starts_with(compiler)));
        let caveat = lacking.map_or(String::new(), |compiler| {
            format!(" It is confirmed under one compiler only: {compiler} with its sanitizers was not installed.")
        });
        format!("No sanitizer reports anything before that, under `{}`.{caveat}", builds.join("`, `"))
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
