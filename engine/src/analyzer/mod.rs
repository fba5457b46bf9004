//! One analyzer: a command line in, verdicts out, as its adapter file describes.

mod answer;
mod input;
mod options;
mod trust;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};
use bstr::BString;
use rustix::fs::Access;
use sherlock_config::Adapter;
pub use sherlock_config::adapter::Verdict;

pub use answer::{Answer, Reply, Scope};
pub use options::Setting;

use crate::process::{self, Child, Context};
use crate::question::{Claim, Layout, Listing, Role};

pub const INPUT_FILE: &str = "input.c";
const MEMORY_LIMIT: u64 = 4 << 30;
const REBUILD_TIME: Duration = Duration::from_secs(60);

pub struct Analyzer {
    pub adapter: Adapter,
    pub program: PathBuf,
    pub version: String,
    /// Which of the adapter's random options this build and this machine can take.
    available_options: Vec<usize>,
}

/// One run of the analyzer.
#[derive(Clone, Debug)]
pub struct Exec {
    pub reply: Reply,
    pub input: BString,
    pub arguments: Vec<String>,
    pub output: String,
    pub wall: Duration,
}

impl Analyzer {
    /// `None` if the program is not installed.
    pub fn locate(adapter: &Adapter, bin: Option<&Path>) -> Option<PathBuf> {
        process::locate(bin.unwrap_or(Path::new(&adapter.program)))
    }

    pub fn open(adapter: Adapter, bin: Option<&Path>, context: &Context) -> Result<Self> {
        let program = Self::locate(&adapter, bin).with_context(|| match bin {
            Some(bin) => format!("the binary {} was not found or cannot be run", bin.display()),
            None => format!("{} was not found: {}, or name it with --bin", adapter.program, adapter.install),
        })?;
        let folder = process::scratch()?;
        let query = Child::new(&program, folder.path(), Duration::from_secs(20)).args(&adapter.version.args.0);
        let said = query.run(&context.stop, &context.other_cpu)?.text();
        let version = adapter.version.pattern.captures(&said).and_then(|found| found.get(1));
        let version = version.map_or("unknown", |version| version.as_str()).to_owned();
        let mut analyzer = Self { adapter, program, version, available_options: Vec::new() };
        analyzer.available_options = analyzer.find_available_options();
        Ok(analyzer)
    }

    pub fn name(&self) -> &str {
        &self.adapter.name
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
        let input = input::Input::of(listing, &self.adapter, isolated);
        let arguments = self.arguments(setting);
        self.wait_out_a_rebuild(context)?;
        let folder = process::scratch()?;
        std::fs::write(folder.path().join(INPUT_FILE), &input.text).context("cannot write the analyzer's input")?;
        let child = Child::new(&self.program, folder.path(), limit).args(&arguments).memory(MEMORY_LIMIT);
        let run = child.run(&context.stop, &context.analyzer_cpu)?;
        context.execs.increment();
        let mut output = run.text();
        if let Some(Ok(report)) = self.adapter.output.file.as_ref().map(|name| std::fs::read(folder.path().join(name)))
        {
            output += &String::from_utf8_lossy(&report);
        }
        Ok(Exec {
            reply: answer::read(&self.adapter.output, run.ending, &output, &input.lines),
            input: input.text,
            arguments,
            output,
            wall: run.wall,
        })
    }

    /// Its user may rebuild the analyzer while a campaign runs, and the binary is then gone for a moment.
    fn wait_out_a_rebuild(&self, context: &Context) -> Result<()> {
        let started = Instant::now();
        while rustix::fs::access(&self.program, Access::EXEC_OK).is_err() && started.elapsed() < REBUILD_TIME {
            context.stop.check()?;
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    /// Fails, with the analyzer's own words, unless it answers the simplest of questions under `options`.
    pub fn try_options(&self, options: &[String], limit: Duration, context: &Context) -> Result<()> {
        let mut layout = Layout::default();
        layout.code(b"int main(void) {\n  int x = 1;\n  ");
        let line = layout.reserve_line(false);
        layout.code(b"return x;\n}\n");
        let claim = Claim { role: Role::Assertion, condition: "x != 1".into() };
        let listing = Listing { code: layout.finish(), questions: vec![(line, 1, claim)] };
        let setting = Setting::fixed(options.to_vec());
        let exec = self.ask(&listing, &setting, true, limit, context)?;
        let problem = match &exec.reply {
            Reply::Refused => "failed",
            Reply::Answered(answer) if answer.verdicts.is_empty() => "gave no verdict",
            _ => return Ok(()),
        };
        let with = match options {
            [] => String::new(),
            _ => format!(" with the options `{}`", shell_words::join(options)),
        };
        bail!("{} {problem} on a trivial program{with}: {}", self.program.display(), exec.complaint())
    }
}

impl Exec {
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
mod tests;
