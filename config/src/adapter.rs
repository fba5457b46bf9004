//! The schema of an adapter file: how to call one analyzer and how to read its answer.
//!
//! `docs/adapters.md` explains each key. The Rust types serve the engine and are no stable interface.

use std::path::Path;

use anyhow::{Result, bail};
use include_dir::{Dir, include_dir};
use regex::{Regex, RegexBuilder};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::document;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/analyzers");

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Adapter {
    pub name: String,
    pub program: String,
    /// How to get the program.
    pub install: String,
    /// Whether every complete answer is meant to be the truth, with no over-approximation.
    #[serde(default)]
    pub exact: bool,
    pub version: VersionQuery,
    pub arguments: Vec<Arguments>,
    pub syntax: Syntax,
    pub output: Output,
    #[serde(default)]
    pub model: Model,
    #[serde(default, rename = "option")]
    pub options: Vec<RandomOption>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VersionQuery {
    pub args: Words,
    pub pattern: Pattern,
}

/// Arguments that every run gets. `{input}` and `{bound}` are filled in.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Arguments {
    pub args: Words,
    /// The first major version that takes them.
    pub since: Option<u32>,
    /// Left out if the options match this.
    pub unless: Option<Pattern>,
    /// Put after the options rather than before them.
    #[serde(default)]
    pub last: bool,
}

/// C templates, in which `{condition}`, `{assert}` and `{id}` are filled in.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Syntax {
    #[serde(default)]
    pub prelude: String,
    pub assert: String,
    pub assume: String,
    /// An expression that ends the execution silently.
    pub stop: String,
    /// Keeps assertions from affecting each other.
    pub side_branch: Option<SideBranch>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SideBranch {
    pub prelude: String,
    pub statement: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Output {
    /// A file that the analyzer writes, read after its standard output and error.
    pub file: Option<String>,
    /// The exit codes of a run that finished, whatever its verdicts.
    pub exit_codes: Vec<i32>,
    /// Must match for a run to count as finished.
    pub finished: Option<Pattern>,
    pub bounded: Option<Pattern>,
    pub gave_up: Option<Pattern>,
    pub out_of_memory: Option<Pattern>,
    /// The first that matches names the crash by its groups.
    #[serde(default)]
    pub crash: Vec<Pattern>,
    /// What it means when a finished run does not mention an assertion; by default, nothing.
    pub silence: Option<Verdict>,
    pub verdicts: Vec<VerdictRule>,
    #[serde(default)]
    pub alarms: Vec<AlarmRule>,
}

/// What an analyzer says of one assertion, from its strongest claim of safety to its weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Unreachable,
    Proved,
    Unknown,
    Refuted,
}

impl Verdict {
    pub fn in_words(self) -> &'static str {
        ["called unreachable", "proved", "not proved", "refuted"][self as usize]
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VerdictRule {
    #[serde(deserialize_with = "pattern_with_line")]
    pub pattern: Pattern,
    pub verdict: Verdict,
}

/// A warning after which the analyzer drops the executions that it warned of.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AlarmRule {
    pub pattern: Pattern,
    /// Matches that are no alarms.
    pub except: Option<Pattern>,
    /// Matches that a run which is clean under the sanitizers cannot have triggered.
    pub sanitized: Option<Pattern>,
}

/// Where the analyzer's idea of C and a native run's may rightly differ.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Model {
    /// External functions that it means to model soundly.
    #[serde(default)]
    pub functions: Vec<String>,
    /// A program with one of these is not compared with native runs.
    #[serde(default)]
    pub unmodelled: Vec<Feature>,
    /// In a program with one of these, only the verdicts in `main` count.
    #[serde(default)]
    pub unfollowed: Vec<Feature>,
    /// Whether it replaces the system's headers, whose constants and types may then differ.
    #[serde(default)]
    pub own_headers: bool,
    /// Options that are unsound by design or change the data model.
    pub unsound_options: Option<Pattern>,
    /// Options under which inserting a statement may rightly change other verdicts.
    pub unstable_options: Option<Pattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Feature {
    Recursion,
    FunctionPointers,
    VariadicFunctions,
    LongDouble,
}

/// With probability `chance`, one of `choices` joins a seed's options.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RandomOption {
    pub choices: Vec<Words>,
    #[serde(default = "default_chance")]
    pub chance: f64,
    pub since: Option<u32>,
    /// Drawn only if the options so far match this.
    pub needs: Option<Pattern>,
    pub unless: Option<Pattern>,
    /// Drawn only if this program is installed.
    pub program: Option<String>,
}

fn default_chance() -> f64 {
    0.15
}

/// Part of a command line, written as a shell would split it.
#[derive(Debug)]
pub struct Words(pub Vec<String>);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let line = String::deserialize(from)?;
        shell_words::split(&line).map(Self).map_err(D::Error::custom)
    }
}

/// A regular expression in which `^` and `$` match at each line.
#[derive(Debug)]
pub struct Pattern(Regex);

impl std::ops::Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let source = String::deserialize(from)?;
        let regex = RegexBuilder::new(&source).multi_line(true).build();
        regex.map(Self).map_err(D::Error::custom)
    }
}

fn pattern_with_line<'de, D: Deserializer<'de>>(from: D) -> Result<Pattern, D::Error> {
    let pattern = Pattern::deserialize(from)?;
    if pattern.capture_names().any(|name| name == Some("line")) {
        Ok(pattern)
    } else {
        Err(D::Error::custom("the pattern needs a group `(?<line>…)`"))
    }
}

impl Adapter {
    /// The built-in adapter of that name or, for a name that ends in `.toml`, that file.
    pub fn find(name: &str) -> Result<Self> {
        if name.ends_with(".toml") {
            return document::load(Path::new(name));
        }
        let file = BUILT_IN.get_file(format!("{name}.toml"));
        if let Some(text) = file.and_then(|file| file.contents_utf8()) {
            return document::parse(text, name);
        }
        let known = Self::built_in_names();
        let nearest = document::nearest(name, known.iter().copied()).unwrap_or_default();
        bail!("unknown analyzer `{name}`; did you mean `{nearest}`? The analyzers are {}", known.join(", "))
    }

    pub fn built_in_names() -> Vec<&'static str> {
        let stems = BUILT_IN.files().filter_map(|file| file.path().file_stem());
        stems.filter_map(|stem| stem.to_str()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_adapter_parses_and_bears_its_file_name() {
        for name in Adapter::built_in_names() {
            assert_eq!(Adapter::find(name).unwrap().name, name);
        }
    }

    #[test]
    fn an_unknown_analyzer_gets_a_suggestion() {
        let message = Adapter::find("cmbc").unwrap_err().to_string();
        assert!(message.starts_with("unknown analyzer `cmbc`; did you mean `cbmc`?"));
    }
}
