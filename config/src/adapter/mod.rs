//! The schema of an adapter file: how to call one analyzer and how to read its answer.
//!
//! `docs/adapters.md` explains each key. The Rust types serve the engine and are no stable interface.

mod checks;
mod covered_code;
mod exclusion;
mod output;
mod reporting;
mod text;
mod version;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde::de::IgnoredAny;

pub use checks::{Check, Property};
pub use covered_code::CoveredCode;
pub use exclusion::{Exclusion, Need};
pub use output::{AlarmRule, Counterexample, Fault, Memory, Output, Verdict, VerdictRule, WholeVerdict};
pub use reporting::{
    Demand, Expectation, Idiom, IdiomaticAssertion, InReports, IssueForm, Obstacle, Rewrite, TestFormat,
};
pub use text::{Pattern, Words};
pub use version::Version;

use crate::{campaigns, document};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/analyzers");

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Adapter {
    /// The built-in adapter whose keys apply where this file has none.
    pub extends: Option<String>,
    pub name: String,
    pub program: String,
    /// How to get the program.
    #[serde(default = "default_install")]
    pub install: String,
    /// The command that runs the program, which then need not be on this machine.
    #[serde(default)]
    pub wrapper: Words,
    /// The command that loads `{program}`, if that is a shared library.
    pub plugin: Option<Words>,
    /// A command that must succeed before each run.
    pub prepare: Option<Words>,
    /// Written beside the input, by name.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    /// Of the analyzers that name the same lock, one runs at a time on a machine.
    pub lock: Option<String>,
    /// For a program that starts a process group itself, which the leader of a session may not.
    #[serde(default)]
    pub leads_a_group: bool,
    /// For a program that spends most of a small job before its `main`. The steps of a reduction then fork it.
    #[serde(default)]
    pub slow_to_load: bool,
    /// For a program that looks in `PATH` for helpers that lie in its own folder.
    #[serde(default)]
    pub helpers_beside: bool,
    /// An older build is refused, since the adapter would misread it.
    pub earliest: Option<Version>,
    /// The limit for one run, unless the user gives one.
    #[serde(default, deserialize_with = "campaigns::duration")]
    pub timeout: Option<Duration>,
    /// 0 for no limit.
    #[serde(default = "default_memory")]
    pub memory_gib: u32,
    /// Whether every complete answer is meant to be the truth, with no over-approximation.
    #[serde(default)]
    pub exact: bool,
    /// Whether it may leave out executions by design, so that its options are tried for silent limits too.
    #[serde(default)]
    pub bug_finder: bool,
    /// The checks of calibration on which the analyzer itself is wrong.
    #[serde(default)]
    pub waive: Vec<String>,
    /// The versions with which this adapter has really been run.
    #[serde(default)]
    pub versions_run: Vec<String>,
    /// Without a pattern, it is not asked.
    #[serde(default)]
    pub version: VersionQuery,
    pub arguments: Vec<Arguments>,
    /// Present if it reads thread-transition diagrams rather than C.
    pub diagrams: Option<Diagrams>,
    #[serde(default)]
    pub syntax: Syntax,
    pub output: Output,
    pub memory: Option<Memory>,
    #[serde(default, rename = "check")]
    pub checks: Vec<Check>,
    pub counterexample: Option<Counterexample>,
    #[serde(default)]
    pub model: Model,
    #[serde(default)]
    pub causes: Causes,
    #[serde(default)]
    pub coverage: CoveredCode,
    #[serde(default, rename = "option")]
    pub options: Vec<RandomOption>,
    /// Without one, a report has the program as `syntax` spells it.
    pub idiom: Option<Idiom>,
    #[serde(default)]
    pub issue: IssueForm,
    /// Without one, a test is an SV-COMP task.
    pub test: Option<TestFormat>,
}

fn default_install() -> String {
    "install it".into()
}

fn default_memory() -> u32 {
    4
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Diagrams {
    /// Whether it knows `+>`.
    pub spawns: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VersionQuery {
    pub args: Words,
    pub pattern: Pattern,
    /// Arguments that make a driver print the path of the program that does its analysis.
    pub helper: Option<Words>,
}

/// Arguments that every run gets. `{input}`, `{bound}`, `{target}` and `{dir}` are filled in.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Arguments {
    pub args: Words,
    /// The first version that takes them.
    #[serde(rename = "since")]
    pub from: Option<Version>,
    /// The first number of `from`, as [`Adapter::find`] fills it in.
    #[serde(skip)]
    pub since: Option<u32>,
    /// The first version that no longer takes them.
    pub before: Option<Version>,
    /// Left out if the options match this.
    pub unless: Option<Pattern>,
    /// Put after the options rather than before them.
    #[serde(default)]
    pub last: bool,
    /// Only in runs that look for this; by default in all.
    #[serde(rename = "for")]
    pub purposes: Option<Vec<Purpose>>,
    #[serde(default)]
    pub in_reports: InReports,
    /// A report keeps them as long as its other arguments match this.
    pub stays_beside: Option<Pattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    Assertions,
    /// Memory faults other than leaks.
    Accesses,
    Leaks,
    /// Assertions that were decided before the analysis began.
    Folding,
}

/// C templates, in which `{condition}`, `{assert}` and `{id}` are filled in.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Syntax {
    #[serde(default)]
    pub prelude: String,
    pub assert: String,
    pub assume: String,
    /// An expression that ends the execution silently.
    pub stop: String,
    /// Stands for each `{call}` of an input function, for an analyzer that does not know them.
    pub input: Option<String>,
    /// Whether its models of the library are in its headers, which must then be included.
    #[serde(default)]
    pub needs_headers: bool,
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

/// Where the analyzer's idea of C and a native run's may rightly differ.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Model {
    /// External functions that it means to model in full.
    #[serde(default)]
    pub functions: Vec<String>,
    /// Whether it is meant to be sound for the rest of the library too, unless [`Output::ignores`] matches.
    #[serde(default)]
    pub whole_library: bool,
    /// Whether it also starts from functions other than `main`, so that an alarm there may be about any caller.
    #[serde(default)]
    pub starts_anywhere: bool,
    /// A program with one of these is not compared with native runs.
    #[serde(default)]
    pub unmodelled: Vec<Feature>,
    /// In a program with one of these, only the verdicts in `main` count.
    #[serde(default)]
    pub unfollowed: Vec<Feature>,
    #[serde(default)]
    pub excluded: Vec<Exclusion>,
    /// Whether it replaces the system's headers, whose constants and types may then differ.
    #[serde(default)]
    pub own_headers: bool,
    /// If false, no question has floating point in it.
    pub floats: Option<bool>,
    /// Present if it can read a program as 32-bit x86 does.
    pub ilp32: Option<Ilp32>,
    /// Options that are unsound by design, or change the data model in another way.
    pub unsound_options: Option<Pattern>,
    /// Options that give up precision, so that its own checks may rightly raise false alarms.
    pub imprecise_options: Option<Pattern>,
    /// Options under which inserting a statement may rightly change other verdicts.
    pub unstable_options: Option<Pattern>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Ilp32 {
    /// The option that a seed which needs this data model gets.
    pub args: Words,
    /// Matches each way to ask for it.
    pub options: Pattern,
}

/// What an option says about the cause of a bug that needs it. Each pattern is matched with one option at a time.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Causes {
    /// Options that put another analysis in the place of the default one. A wrong proof keeps them in its reduction.
    pub analysis_options: Option<Pattern>,
    /// Options that only change how far the analyzer gets, and so may expose a bug but do not hold it.
    pub exposing_options: Option<Pattern>,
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
    #[serde(rename = "since")]
    pub from: Option<Version>,
    /// The first number of `from`, as [`Adapter::find`] fills it in.
    #[serde(skip)]
    pub since: Option<u32>,
    pub before: Option<Version>,
    /// Drawn only if the options so far match this.
    pub needs: Option<Pattern>,
    pub unless: Option<Pattern>,
    /// Drawn only if this program is installed.
    pub program: Option<String>,
    /// Whether some builds lack it, so that its failing is no mistake of the adapter's.
    #[serde(default)]
    pub optional: bool,
}

fn default_chance() -> f64 {
    0.15
}

/// What a file says itself, rather than through `extends`.
#[derive(Deserialize)]
struct Head {
    extends: Option<String>,
    arguments: Option<IgnoredAny>,
    check: Option<IgnoredAny>,
    syntax: Option<IgnoredAny>,
    idiom: Option<IgnoredAny>,
    test: Option<IgnoredAny>,
    #[serde(default)]
    model: HeadOfModel,
}

#[derive(Default, Deserialize)]
struct HeadOfModel {
    functions: Option<IgnoredAny>,
    whole_library: Option<IgnoredAny>,
}

impl Adapter {
    /// The built-in adapter of that name or, for a name that ends in `.toml`, that file.
    pub fn find(name: &str) -> Result<Self> {
        if !Self::is_file_name(name) {
            return document::parse(Self::built_in_text(name)?, name).map(Self::with_major_versions);
        }
        let text = document::read(Path::new(name))?;
        let head: Head = document::parse(&text, name)?;
        let base = head.extends.as_ref().map_or(Ok(""), |base| Self::built_in_text(base));
        let mut adapter: Self = document::parse_over(base.with_context(|| format!("{name}: `extends`"))?, &text, name)?;
        // These claims of the base rest on keys that the file has replaced.
        if head.arguments.is_some() && head.check.is_none() {
            adapter.checks.clear();
        }
        if (head.arguments.is_some() || head.syntax.is_some()) && head.idiom.is_none() {
            adapter.idiom = None;
            adapter.test = adapter.test.filter(|_| head.test.is_some());
        }
        if head.model.functions.is_some() && head.model.whole_library.is_none() {
            adapter.model.whole_library = false;
        }
        adapter.check().with_context(|| name.to_owned())?;
        Ok(adapter.with_major_versions())
    }

    /// Whether `name` is that of an adapter's file, rather than of a built-in adapter.
    pub fn is_file_name(name: &str) -> bool {
        name.to_ascii_lowercase().ends_with(".toml")
    }

    fn with_major_versions(mut self) -> Self {
        let major = |version: &Option<Version>| version.as_ref().map(|version| version.major_and_minor().0);
        for arguments in &mut self.arguments {
            arguments.since = major(&arguments.from);
        }
        for option in &mut self.options {
            option.since = major(&option.from);
        }
        self
    }

    fn built_in_text(name: &str) -> Result<&'static str> {
        if let Some(text) = BUILT_IN.get_file(format!("{name}.toml")).and_then(|file| file.contents_utf8()) {
            return Ok(text);
        }
        let known = Self::built_in_names();
        let nearest = document::nearest(name, known.iter().copied());
        let guess = nearest.map_or(".".into(), |nearest| format!("; did you mean `{nearest}`?"));
        bail!("unknown analyzer `{name}`{guess} The analyzers are {}", known.join(", "))
    }

    /// What the types alone do not rule out.
    fn check(&self) -> Result<()> {
        let is_plain_name = |name: &String| Path::new(name).file_name().is_some_and(|last| last == name.as_str());
        if let Some(name) = self.files.keys().chain(&self.lock).find(|name| !is_plain_name(name)) {
            bail!("`{name}` must be a plain name, without a folder");
        }
        ensure!(self.prepare.iter().chain(&self.plugin).all(|words| !words.0.is_empty()), "a command is empty");
        self.idiom.iter().try_for_each(Idiom::check)?;
        self.test.iter().try_for_each(TestFormat::check)?;
        if self.diagrams.is_some() {
            ensure!(self.output.whole.is_some(), "an analyzer of diagrams needs the table [output.whole]");
            return Ok(());
        }
        for (key, template) in [("assert", &self.syntax.assert), ("assume", &self.syntax.assume)] {
            ensure!(template.contains("{condition}"), "the table [syntax] needs an `{key}` with `{{condition}}` in it");
        }
        let branch = self.syntax.side_branch.iter().map(|branch| &branch.statement);
        let mut templates =
            [&self.syntax.assert, &self.syntax.assume].into_iter().chain(branch).chain(&self.syntax.input);
        ensure!(templates.all(|template| !template.contains('\n')), "a template in [syntax] must stay on one line");
        ensure!(
            self.output.whole.is_some() || self.output.silence.is_some() || !self.output.verdicts.is_empty(),
            "the table [output] needs `verdicts`, or else the table [output.whole]"
        );
        Ok(())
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
            let adapter = Adapter::find(name).unwrap();
            assert_eq!(adapter.name, name);
            adapter.check().unwrap();
        }
        TestFormat::sv_comp().unwrap().check().unwrap();
    }

    fn from_file(text: &str) -> Result<Adapter, String> {
        let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
        std::fs::write(&file, text).unwrap();
        Adapter::find(file.path().to_str().unwrap()).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn an_extending_file_replaces_single_keys_and_keeps_the_rest() {
        let adapter = from_file("\u{feff}extends = 'cbmc'\r\nname = 'mine'\r\n[syntax]\r\nstop = 'halt()'").unwrap();
        assert_eq!((&adapter.name[..], &adapter.program[..], &adapter.syntax.stop[..]), ("mine", "cbmc", "halt()"));
        assert!(adapter.syntax.assert.starts_with("__CPROVER_assert") && !adapter.options.is_empty());
    }

    #[test]
    fn a_claim_is_not_inherited_without_what_it_rests_on() {
        let claims = |text: &str| {
            let adapter = from_file(&format!("extends = 'cbmc'\n{text}")).unwrap();
            (!adapter.checks.is_empty(), adapter.model.whole_library)
        };
        assert_eq!(claims("name = 'mine'"), (true, true));
        assert_eq!(claims("arguments = [{ args = '{input}' }]"), (false, true));
        assert_eq!(claims("model.functions = ['malloc']"), (true, false));
    }

    #[test]
    fn an_idiom_and_its_tests_are_not_inherited_by_another_syntax_or_other_arguments() {
        let inherits = |text: &str| {
            let adapter = from_file(&format!("extends = 'cbmc'\n{text}")).unwrap();
            (adapter.idiom.is_some(), adapter.test.is_some())
        };
        assert_eq!(inherits("name = 'mine'"), (true, true));
        assert_eq!(inherits("syntax.stop = 'halt()'"), (false, false));
        assert_eq!(inherits("arguments = [{ args = '{input}' }]"), (false, false));
        assert_eq!(inherits("syntax.stop = 'halt()'\nidiom.stop = 'halt()'"), (true, true));
    }

    #[test]
    fn since_is_still_the_major_version() {
        let adapter = from_file("extends = 'cbmc'\n[[arguments]]\nargs = 'x'\nsince = '8.2'").unwrap();
        assert_eq!((adapter.arguments[0].since, &adapter.arguments[0].from), (Some(8), &Version::of("8.2")));
    }

    #[test]
    fn a_mistake_in_a_file_is_named() {
        for (text, cause) in [
            ("extends = 'cbmc'\n\nprogramm = 'x'", "line 3: unknown key `programm`; did you mean `program`?"),
            ("extends = 'cmbc'", "did you mean `cbmc`?"),
            ("extends = 'cbmc'\nlock = '../x'", "`../x` must be a plain name"),
            ("extends = 'cbmc'\nsyntax.assert = 'check();'", "an `assert` with `{condition}`"),
            ("extends = 'cbmc'\nidiom.assume = 'assume();'", "one line with `{condition}`"),
            ("extends = 'cbmc'\ntest.files.'../x' = ''", "must be a relative path"),
            ("extends = 'cbmc'\noutput.verdicts = []", "needs `verdicts`"),
            ("extends = 'cbmc'\ncounterexample.input = 'x'", "line 2: the pattern needs a group `(?<call>…)`"),
        ] {
            let error = from_file(text).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn an_unknown_analyzer_gets_a_suggestion() {
        let message = Adapter::find("cmbc").unwrap_err().to_string();
        assert!(message.starts_with("unknown analyzer `cmbc`; did you mean `cbmc`?"));
    }
}
