//! The files of one hit or finding.

use std::path::Path;

use anyhow::{Context, Result, bail};
use bstr::BString;

use super::files;
use super::record::Record;
use crate::analyzer::{Analyzer, INPUT_FILE, Setting};
use crate::interrogate::Charge;
use crate::question::Transformation;
use crate::reduce::{Case, Conclusion, Proven, neutral};

pub const RECORD: &str = "finding.toml";
pub const INITIAL: &str = "initial.c";
pub const INITIAL_INPUT: &str = "input-initial.c";
pub const COMMAND: &str = "command";
pub const OUTPUT: &str = "output.txt";
pub const INITIAL_OUTPUT: &str = "output-initial.txt";
pub const REPRODUCE: &str = "reproduce.c";
pub const REPORT: &str = "report.md";

pub fn transformed_name(transformation: Transformation) -> String {
    format!("{}.c", transformation.name())
}

fn all_names() -> impl Iterator<Item = String> {
    let fixed = [INITIAL, INPUT_FILE, INITIAL_INPUT, COMMAND, OUTPUT, INITIAL_OUTPUT, REPRODUCE, REPORT];
    fixed.map(str::to_owned).into_iter().chain(Transformation::ALL.map(transformed_name))
}

#[derive(Clone, Debug)]
pub struct Bundle {
    pub record: Record,
    files: Vec<(String, BString)>,
}

/// A folder's pair, whoever wrote it.
pub struct Example {
    pub case: Case,
    /// `None` in a folder from the original tool, or one made by hand.
    pub record: Option<Record>,
}

impl Bundle {
    pub fn new(record: Record, proven: &Proven, analyzer: &Analyzer) -> Self {
        let Proven { case, evidence } = proven;
        let [initial, transformed] = neutral::write(&case.pair);
        let mut files = vec![
            (INITIAL.to_owned(), initial),
            (transformed_name(record.transformation), transformed),
            (INPUT_FILE.to_owned(), evidence.transformed.input.clone()),
            (COMMAND.to_owned(), command(analyzer, &evidence.transformed.arguments).into()),
            (OUTPUT.to_owned(), evidence.transformed.output.clone().into()),
        ];
        if let Some(exec) = &evidence.initial {
            files.extend([
                (INITIAL_INPUT.to_owned(), exec.input.clone()),
                (INITIAL_OUTPUT.to_owned(), exec.output.clone().into()),
            ]);
        }
        files.extend(evidence.replay.as_ref().map(|(text, _)| (REPRODUCE.to_owned(), text.clone())));
        let mut bundle = Self { record, files };
        bundle.files.push((REPORT.to_owned(), super::report(&bundle, &[]).into()));
        bundle
    }

    /// The reduced form of the hit that `earlier` describes.
    pub fn of_conclusion(conclusion: Conclusion, earlier: &Record, analyzer: &Analyzer) -> Self {
        let Conclusion { proven, kind, signature } = conclusion;
        let record = Record {
            kind,
            // A finding keeps the signature under which hits are counted for it.
            signature: if earlier.reduced && earlier.kind == kind { earlier.signature.clone() } else { signature },
            reduced: true,
            ..Record::of(&proven, analyzer, &earlier.adapter, earlier.origin.clone())
        };
        Self::new(record, &proven, analyzer)
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let record = files::read_versioned(&folder.join(RECORD))?;
        let record = record.with_context(|| format!("{} holds no {RECORD}", folder.display()))?;
        let mut found = Vec::new();
        for name in all_names() {
            found.extend(files::read(&folder.join(&name))?.map(|bytes| (name, bytes.into())));
        }
        Ok(Self { record, files: found })
    }

    pub fn is_better_than(&self, other: &Self) -> bool {
        let size = |bundle: &Self| (bundle.record.size(), crate::seed::lexer::tokens(bundle.pair()[1].1).len());
        size(self) < size(other)
    }

    /// Empty if there is no such file.
    pub fn file(&self, name: &str) -> &[u8] {
        self.files.iter().find(|file| file.0 == name).map_or(&[], |file| &file.1)
    }

    /// The initial file and the transformed one, each with its name.
    pub fn pair(&self) -> [(String, &[u8]); 2] {
        [INITIAL.to_owned(), transformed_name(self.record.transformation)].map(|name| {
            let text = self.file(&name);
            (name, text)
        })
    }

    /// What the analyzer said of each file of the pair.
    pub fn outputs(&self) -> [&[u8]; 2] {
        [INITIAL_OUTPUT, OUTPUT].map(|name| self.file(name))
    }

    /// Replaces an older example's files, and leaves any others alone.
    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        for (name, bytes) in &self.files {
            files::write(&folder.join(name), bytes)?;
        }
        files::write(&folder.join(RECORD), toml::to_string(&self.record)?.as_bytes())?;
        for name in all_names().filter(|name| self.files.iter().all(|file| file.0 != *name)) {
            let _ = std::fs::remove_file(folder.join(name));
        }
        Ok(())
    }
}

/// A script that repeats the exec, on `input.c` or on the file that it is given.
fn command(analyzer: &Analyzer, arguments: &[String]) -> String {
    let program = analyzer.program.to_string_lossy();
    let words = std::iter::once(&program[..]).chain(arguments.iter().map(String::as_str));
    let quoted =
        words.map(|word| if word == INPUT_FILE { "\"${1:-input.c}\"".into() } else { shell_words::quote(word) });
    let mut script = format!("cd -- \"$(dirname -- \"$0\")\" || exit\n{}", quoted.collect::<Vec<_>>().join(" "));
    if let Some(file) = &analyzer.adapter.output.file {
        script += &format!(" && cat {}", shell_words::quote(file));
    }
    script + "\n"
}

impl Example {
    pub fn read(folder: &Path) -> Result<Self> {
        let record: Option<Record> = files::read_versioned(&folder.join(RECORD))?;
        let present = Transformation::ALL
            .into_iter()
            .filter(|&transformation| folder.join(transformed_name(transformation)).is_file());
        let transformation = match (&record, &present.collect::<Vec<_>>()[..]) {
            (Some(record), _) => record.transformation,
            (None, [only]) => *only,
            _ => bail!("{} must hold one of strengthen.c, weaken.c and weaken-invariant.c", folder.display()),
        };
        let [initial, transformed] = [INITIAL.to_owned(), transformed_name(transformation)].map(|name| {
            files::read(&folder.join(&name))?.with_context(|| format!("{} holds no {name}", folder.display()))
        });
        let pair = neutral::read(&initial?, &transformed?)
            .with_context(|| format!("cannot use the files in {}", folder.display()))?;
        if let Some(line) = pair.defies(transformation) {
            let name = transformed_name(transformation);
            bail!("in {}, the change near line {} is not one that {name} may make", folder.display(), line + 1);
        }
        let case = Case {
            charge: record.as_ref().map_or(Charge::Contradiction(transformation), Record::charge),
            pair,
            inputs: record.as_ref().map_or(Vec::new(), |record| record.evidence.inputs.clone()),
            setting: record.as_ref().map_or(Setting::fixed(Vec::new()), Record::setting),
            isolated: record.as_ref().is_none_or(|record| record.side_branches),
        };
        Ok(Self { case, record })
    }
}
