//! One analyzer: a command line in, verdicts out, as its adapter file describes.

mod answer;
mod bisect;
mod build;
mod by_hand;
mod calibrate;
mod checks;
mod debugger;
mod identity;
mod idiom;
mod input;
mod launch;
mod options;
mod outage;
#[cfg(test)]
mod stand_in;
mod traces;
mod trust;
mod vetting;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use bstr::BString;
use sherlock_config::Adapter;
use sherlock_config::adapter::Purpose;
pub use sherlock_config::adapter::Verdict;

pub use answer::{Answer, Reply, Scope, is_a_bare_signal};
pub use build::{Build, NotInstalled};
pub use by_hand::{ByHand, Spelling};
pub use calibrate::Flaw;
pub use checks::Claims;
pub use identity::{BuildId, Replaced};
pub use input::Input;
use input::Lines;
pub use launch::quoted;
pub use options::Setting;
pub use outage::Outage;
pub use traces::traced;
pub use vetting::Dropped;

use crate::native::pin;
use crate::process::{self, Context, ForkServers, Stamp};
use crate::question::{Listing, QuestionId, Role};

pub const INPUT_FILE: &str = "input.c";
pub const DIAGRAM_FILE: &str = "input.ttd";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Analyzer {
    pub adapter: Adapter,
    pub program: PathBuf,
    pub version: String,
    pub build: BuildId,
    /// Which of the adapter's random options this build and this machine can take.
    available_options: Vec<usize>,
    /// Of the program's file, when its version was asked for.
    stamp: Stamp,
    /// The other files that make up this build, as they were then.
    parts: Vec<(PathBuf, Stamp)>,
    /// Whether it has been seen to give two answers to one question.
    is_erratic: AtomicBool,
    calibrations: calibrate::Calibrations,
    vetting: vetting::Vetting,
    fork_servers: Option<ForkServers>,
    #[cfg(test)]
    stand_in: Option<stand_in::StandIn>,
}

/// One run of the analyzer.
#[derive(Clone, Debug)]
pub struct Exec {
    pub reply: Reply,
    pub input: BString,
    pub arguments: Vec<String>,
    pub output: String,
    pub wall: Duration,
    /// Whether it gave up, but only after it had objected to every assertion, or to a program without any.
    pub has_objected: bool,
}

impl Analyzer {
    pub fn open(adapter: Adapter, bin: Option<&Path>, context: &Context) -> Result<Self> {
        calibrate::check_waivers(&adapter)?;
        let program = Self::locate(&adapter, bin).with_context(|| match (adapter.wrapper.0.first(), bin) {
            (Some(wrapper), _) => format!("{wrapper}, the wrapper of {}, was not found", adapter.name),
            (_, Some(bin)) => format!("the binary {} was not found or cannot be run", bin.display()),
            _ => format!("{} was not found: {}, or name it with --bin", adapter.program, adapter.install),
        })?;
        if let Some(tool) =
            adapter.prepare.iter().flat_map(|words| words.0.first()).find(|_| adapter.wrapper.0.is_empty())
        {
            process::locate(tool).with_context(|| format!("{tool}, which {} needs, was not found", adapter.name))?;
        }
        let mut analyzer = Self::unversioned(adapter, program);
        analyzer.version = analyzer.ask_version(context)?;
        if let Some(earliest) = analyzer.adapter.earliest.as_ref().filter(|earliest| !analyzer.is_at_least(earliest)) {
            bail!("{} {} is too old: its adapter reads {earliest} and later", analyzer.name(), analyzer.version);
        }
        let parts = analyzer.find_parts(context)?;
        analyzer.parts = parts.iter().map(|part| (part.clone(), Stamp::of(part))).collect();
        analyzer.build = analyzer.build.with_parts(&parts);
        analyzer.available_options = analyzer.find_available_options();
        Ok(analyzer)
    }

    /// Stands for a build that is no longer there. It can spell programs and commands, but not run them.
    pub fn absent(adapter: Adapter, program: PathBuf, version: &str) -> Self {
        let mut analyzer = Self { version: version.to_owned(), ..Self::unversioned(adapter, program) };
        analyzer.available_options = analyzer.find_available_options();
        analyzer
    }

    fn unversioned(adapter: Adapter, program: PathBuf) -> Self {
        Self {
            fork_servers: launch::fork_servers(&adapter, &program),
            stamp: identity::stamp_of(&program),
            parts: Vec::new(),
            build: BuildId::of(&adapter.wrapper.0, &program),
            adapter,
            program,
            version: String::new(),
            available_options: Vec::new(),
            is_erratic: AtomicBool::new(false),
            calibrations: Default::default(),
            vetting: Default::default(),
            #[cfg(test)]
            stand_in: None,
        }
    }

    pub fn name(&self) -> &str {
        &self.adapter.name
    }

    pub fn input_file(&self) -> &'static str {
        if self.adapter.diagrams.is_some() { DIAGRAM_FILE } else { INPUT_FILE }
    }

    /// The limit for one exec, unless the user gives one.
    pub fn usual_timeout(&self) -> Duration {
        self.adapter.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    /// For the program as a whole, so that asking about many assertions may take many runs.
    pub fn gives_one_verdict(&self) -> bool {
        self.adapter.output.whole.is_some()
    }

    /// What it means for a program's only assertion that the program as a whole is not called safe.
    fn verdict_of_a_failure(&self) -> Verdict {
        if self.adapter.exact { Verdict::Refuted } else { Verdict::Unknown }
    }

    /// With `isolated`, each assertion stands in a side branch, if this analyzer needs that.
    pub fn ask(
        &self,
        listing: &Listing,
        setting: &Setting,
        isolated: bool,
        limit: Duration,
        context: &Context,
    ) -> Result<Exec> {
        self.ask_doubting(listing, &BTreeSet::new(), setting, isolated, limit, context)
    }

    /// `doubtful` are the assertions that will probably not be proved, which may spare runs.
    pub fn ask_doubting(
        &self,
        listing: &Listing,
        doubtful: &BTreeSet<QuestionId>,
        setting: &Setting,
        isolated: bool,
        limit: Duration,
        context: &Context,
    ) -> Result<Exec> {
        let ask = |listing: &Listing| {
            let arguments = self.arguments(setting, &[Purpose::Assertions]);
            self.exec(Input::of(listing, &self.adapter, isolated), arguments, limit, context)
        };
        if !self.gives_one_verdict() {
            return ask(listing);
        }
        let assertions: Vec<_> = listing.assertions().map(|(_, id)| id).collect();
        bisect::verdicts(&assertions, doubtful, self.verdict_of_a_failure(), |group| {
            let mut part = listing.clone();
            part.questions.retain(|(_, id, claim)| claim.role == Role::Assumption || group.contains(id));
            ask(&part)
        })
    }

    /// Whether a compiler's front end or optimizer decides the assertion `id`, so that the analyzer never sees it.
    /// `None` if it gives no answer.
    pub fn folds(
        &self,
        listing: &Listing,
        id: QuestionId,
        setting: &Setting,
        isolated: bool,
        limit: Duration,
        context: &Context,
    ) -> Result<Option<bool>> {
        let Some(folded) = &self.adapter.output.folded else { return Ok(Some(false)) };
        let input = Input::of(listing, &self.adapter, isolated);
        let line = input.lines.number_of(id);
        let exec =
            self.exec(input, self.arguments(setting, &[Purpose::Assertions, Purpose::Folding]), limit, context)?;
        let is_answered = matches!(exec.reply, Reply::Answered(_));
        Ok(is_answered.then(|| folded.captures_iter(&exec.output).any(|found| answer::line_in(&found) == line)))
    }

    /// For a listing with one assertion. Also returns each input call's number and bits, in the order of reading.
    pub fn ask_for_counterexample(
        &self,
        listing: &Listing,
        setting: &Setting,
        limit: Duration,
        context: &Context,
    ) -> Result<(Exec, Vec<(usize, u64)>)> {
        let rule = self.adapter.counterexample.as_ref().context("the adapter reads no counterexamples")?;
        let mut setting = setting.clone();
        // An option given twice is an error to some.
        let lacking = rule.args.0.iter().filter(|word| !setting.words().contains(word)).cloned().collect();
        setting.options.push(lacking);
        let input = Input::of(&pin::traced(listing), &self.adapter, false);
        let exec = self.exec(input, self.arguments(&setting, &[Purpose::Assertions]), limit, context)?;
        let reads = answer::inputs_read(&rule.input, &exec.output);
        Ok((exec, reads))
    }

    /// [`Answer::is_unsafe`] tells whether it calls the target reachable.
    pub fn ask_about_diagram(
        &self,
        diagram: &str,
        target: &str,
        setting: &Setting,
        limit: Duration,
        context: &Context,
    ) -> Result<Exec> {
        let arguments = self
            .arguments(setting, &[Purpose::Assertions])
            .iter()
            .map(|word| word.replace("{target}", target))
            .collect();
        self.exec(Input { text: diagram.into(), lines: Lines::default() }, arguments, limit, context)
    }

    fn exec(&self, input: Input, arguments: Vec<String>, limit: Duration, context: &Context) -> Result<Exec> {
        let run = self.launch(&input.text, &arguments, limit, context)?;
        let mut reply = match answer::read(&self.adapter.output, run.ending, &run.output, &input.lines) {
            // Few programs survive a failed allocation, and the limit is ours.
            Reply::Crashed(_) if run.was_short_of_memory => Reply::GaveUp,
            reply => reply,
        };
        if let Reply::Answered(answer) = &mut reply {
            answer.ignored = self.ignored_functions(&run.output);
            // Without its header, a function that is modelled only lacks the checks of its arguments.
            answer.ignored.retain(|name| !(self.adapter.syntax.needs_headers && self.models_in_full(name)));
        }
        if reply.is_answer() {
            context.answers.increment();
        }
        let has_objected = reply == Reply::GaveUp && answer::objects(&self.adapter.output, &run.output, &input.lines);
        Ok(Exec { reply, input: input.text, arguments, output: run.output, wall: run.wall, has_objected })
    }
}

impl Exec {
    #[cfg(test)]
    pub fn of(reply: Reply) -> Self {
        let (input, arguments, output, wall) = Default::default();
        Self { reply, input, arguments, output, wall, has_objected: false }
    }

    /// The line of output that most likely says what went wrong.
    pub fn complaint(&self) -> String {
        let lines = || self.output.lines().map(str::trim).filter(|line| !line.is_empty());
        let about = |word: &str| lines().find(|line| line.to_lowercase().contains(word));
        let words = ["unknown option", "unrecognized", "is unknown", "error", "invalid", "not found"];
        let line = words.into_iter().find_map(about).or(lines().next_back());
        line.unwrap_or("it printed nothing").chars().take(300).collect()
    }
}

#[cfg(test)]
mod recorded;
#[cfg(test)]
mod tests;
