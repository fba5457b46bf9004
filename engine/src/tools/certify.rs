//! Says whether a closed C program is defined, as the trial of a finding asks it.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow};
use serde::Serialize;

use crate::c::{DataModel, source};
use crate::process::{Context, Stop};
use crate::semantics::{self, Answer, Clang, Ending, Interpreted, Settings, Source};

/// A program from a file may be far longer than a reduced one.
const MOST_TREE_BYTES: usize = 1 << 30;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Certify {
    /// Where to look for headers.
    pub include: Vec<PathBuf>,
    pub most_steps: u64,
    pub data_model: DataModel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Definedness {
    Defined,
    Undefined,
    Unspecified,
    Unsupported,
}

/// What `sherlock certify --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Certified {
    pub answer: Definedness,
    /// The answer in a sentence.
    pub message: String,
    pub line: Option<u32>,
    /// The name of the rule that is broken, and where C11 has it.
    pub rule: Option<&'static str>,
    pub clause: Option<&'static str>,
    /// What is unsupported.
    pub construct: Option<String>,
    /// Of a defined run: "exit", "abort", "trap" or "assertion".
    pub ending: Option<&'static str>,
    pub status: Option<i32>,
    pub output: Option<String>,
    pub relies_on: Vec<&'static str>,
}

impl Default for Certify {
    fn default() -> Self {
        Self { include: Vec::new(), most_steps: 50_000_000, data_model: DataModel::default() }
    }
}

impl Certify {
    /// Fails with the compiler's messages if the program does not compile.
    pub fn run(&self, file: &Path, stop: &Stop) -> Result<Certified> {
        let bytes = source::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        let clang = Clang::locate().context(semantics::NO_CLANG)?.for_one_program();
        let file = std::path::absolute(file)?;
        let mut flags = vec!["-Wno-all".to_owned()];
        flags.extend(file.parent().map(|folder| format!("-iquote{}", folder.display())));
        for folder in source::header_folders(&self.include) {
            flags.push(format!("-I{}", std::path::absolute(folder)?.display()));
        }
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let name = if name.starts_with(['-', '@']) { format!("./{name}") } else { name.into_owned() };
        let source = Source { text: &source::plain_lines(&bytes), name: &name, flags: &flags };
        let settings = Settings {
            most_steps: self.most_steps,
            most_tree_bytes: MOST_TREE_BYTES,
            data_model: self.data_model,
            allocations_may_fail: false,
        };
        let interpreted = semantics::interpret(&clang, source, settings, &Context::until(stop))?;
        Ok(Certified::of(interpreted.map_err(|messages| anyhow!("{name} does not compile:\n{messages}"))?))
    }
}

impl Certified {
    fn of(Interpreted { answer, choices, .. }: Interpreted) -> Self {
        let bare = Self {
            answer: Definedness::Unsupported,
            message: answer.to_string(),
            line: None,
            rule: None,
            clause: None,
            construct: None,
            ending: None,
            status: None,
            output: None,
            relies_on: Vec::new(),
        };
        match answer {
            Answer::Defined(run) => {
                let (ending, status, line) = match run.ending {
                    Ending::Exits(status) => ("exit", Some(status), None),
                    Ending::Aborts => ("abort", None, None),
                    Ending::Traps => ("trap", None, None),
                    Ending::FailsAssertion { line, .. } => ("assertion", None, Some(line as u32)),
                };
                let (output, relies_on) =
                    (Some(run.output.to_string()), choices.iter().map(|it| it.in_words()).collect());
                Self { answer: Definedness::Defined, ending: Some(ending), status, line, output, relies_on, ..bare }
            }
            Answer::Breaks { rule, line } => {
                let answer = if rule.is_undefined() { Definedness::Undefined } else { Definedness::Unspecified };
                Self { answer, line: Some(line), rule: Some(rule.name()), clause: Some(rule.clause()), ..bare }
            }
            Answer::Unsupported { construct, line, .. } => {
                Self { line: (line > 0).then_some(line), construct: Some(construct), ..bare }
            }
        }
    }
}
