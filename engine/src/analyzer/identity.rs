//! Which build an analyzer is, whether it is still that one, and whether it gives one answer to one question.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Analyzer, Exec, Reply};
use crate::process::{self, Child, Context, Stamp};

const UNKNOWN: &str = "unknown";
const QUERY_LIMIT: Duration = Duration::from_secs(20);
/// How often an erratic analyzer must repeat an answer. One that tosses a coin does so once in 16 million.
const REPEATS_IF_ERRATIC: usize = 24;

/// Digests of a program's file and of its parts. Two builds may print one version, and a build stays itself when it is moved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BuildId(String);

impl BuildId {
    /// A program that we cannot read, such as one behind a `wrapper`, is known by its command.
    pub fn of(wrapper: &[String], program: &Path) -> Self {
        let mut hasher = blake3::Hasher::new();
        let is_read = wrapper.is_empty()
            && std::fs::File::open(program).and_then(|file| hasher.update_reader(file).map(drop)).is_ok();
        if !is_read {
            hasher.update(shell_words::join(wrapper).as_bytes()).update(program.as_os_str().as_encoded_bytes());
        }
        Self(hasher.finalize().to_hex()[..16].to_owned())
    }

    /// Parts go by their size and time, since Clang's are hundreds of megabytes to read at each start.
    pub(super) fn with_parts(self, parts: &[PathBuf]) -> Self {
        if parts.is_empty() {
            return self;
        }
        let (mut places, mut contents) = (blake3::Hasher::new(), blake3::Hasher::new());
        for (part, file) in parts.iter().filter_map(|part| Some((part, part.metadata().ok()?))) {
            places.update(part.as_os_str().as_encoded_bytes());
            contents.update(format!("{} {}.{}\n", file.len(), file.mtime(), file.mtime_nsec()).as_bytes());
        }
        Self(format!("{}+{}@{}", self.0, &contents.finalize().to_hex()[..16], &places.finalize().to_hex()[..8]))
    }

    /// Whether both take their parts from the same paths.
    pub fn has_its_parts_where(&self, other: &Self) -> bool {
        self.places() == other.places()
    }

    fn places(&self) -> Option<&str> {
        self.0.split_once('@').map(|(_, places)| places)
    }

    /// Whether both are of the same files, wherever those are now.
    pub fn is_the_same_as(&self, other: &Self) -> bool {
        self.0.split('@').next() == other.0.split('@').next()
    }

    /// Whether `program` is this build's own file.
    pub fn has_program(&self, program: &Path) -> bool {
        self.0.starts_with(&Self::of(&[], program).0)
    }
}

impl std::fmt::Display for BuildId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// A program behind a wrapper is named as it is in there, and has no file here.
pub(super) fn stamp_of(program: &Path) -> Stamp {
    if program.is_absolute() { Stamp::of(program) } else { Stamp::default() }
}

/// The error of any work with an analyzer that its user has since rebuilt, upgraded or removed.
#[derive(Debug)]
pub struct Replaced;

impl std::fmt::Display for Replaced {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the analyzer was replaced while it was in use")
    }
}

impl std::error::Error for Replaced {}

impl Analyzer {
    pub(super) fn ask_version(&self, context: &Context) -> Result<String> {
        #[cfg(test)]
        if self.stand_in.is_some() {
            return Ok(self.version.clone());
        }
        let query = &self.adapter.version;
        let said = if query.pattern.as_str().is_empty() { String::new() } else { self.query(&query.args.0, context)? };
        let version = query.pattern.captures(&said).and_then(|found| found.get(1));
        Ok(version.map_or(UNKNOWN, |version| version.as_str()).to_owned())
    }

    /// What the project's form for an issue wants to know of the build, line by line.
    pub fn describe_build(&self, context: &Context) -> Result<Vec<String>> {
        let Some(query) = &self.adapter.issue.build else { return Ok(Vec::new()) };
        let said = self.query(&query.args.0, context)?;
        Ok(query.pattern.find_iter(&said).map(|found| found.as_str().to_owned()).collect())
    }

    fn query(&self, arguments: &[String], context: &Context) -> Result<String> {
        let folder = process::scratch()?;
        let child = self.child(&self.command(arguments), folder.path(), QUERY_LIMIT, context);
        Ok(child.run(&context.stop, &context.other_cpu)?.text())
    }

    /// The libraries that the program loads, and the helper that its adapter names. The analysis is often in those.
    pub(super) fn find_parts(&self, context: &Context) -> Result<Vec<PathBuf>> {
        if !self.adapter.wrapper.0.is_empty() {
            return Ok(Vec::new());
        }
        let folder = process::scratch()?;
        let output = |child: Child| child.run(&context.stop, &context.other_cpu).map(|run| run.text());
        let mut parts = Vec::new();
        if let Some(query) = &self.adapter.version.helper {
            let said = output(self.child(&self.command(&query.0), folder.path(), QUERY_LIMIT, context))?;
            parts.push(PathBuf::from(said.trim()));
        }
        if let Some(ldd) = process::locate("ldd") {
            let said = output(Child::new(ldd, folder.path(), QUERY_LIMIT).args([&self.program]))?;
            let libraries = said.lines().filter_map(|line| line.split_once(" => ")?.1.rsplit_once(" (0x"));
            parts.extend(libraries.map(|(path, _)| PathBuf::from(path)));
        }
        parts.retain(|part| part.is_absolute() && part.is_file());
        Ok(parts)
    }

    /// Of its file and of each of its parts.
    pub fn stamps_now(&self) -> Vec<Stamp> {
        self.parts.iter().map(|(part, _)| Stamp::of(part)).chain([self.stamp_now()]).collect()
    }

    pub fn stamp_now(&self) -> Stamp {
        stamp_of(&self.program)
    }

    /// Whether its file is gone, or what a script should run no longer tells its version.
    pub fn is_missing(&self, context: &Context) -> bool {
        self.program.is_absolute() && self.stamp_now() == Stamp::default()
            || self.ask_version(context).is_ok_and(|version| version == UNKNOWN && self.version != UNKNOWN)
    }

    pub(super) fn check_file(&self) -> Result<()> {
        let has_its_parts = self.parts.iter().all(|(part, stamp)| Stamp::of(part) == *stamp);
        ensure!(self.stamp_now() == self.stamp && has_its_parts, Replaced);
        Ok(())
    }

    /// What a script or a container runs may change while the file that we start stays the same.
    pub fn check_version(&self, context: &Context) -> Result<()> {
        let version = self.ask_version(context);
        self.check_file()?;
        ensure!(version? == self.version, Replaced);
        Ok(())
    }

    /// Asks `again` so many `times`, and returns the first exec whose reply is not that of `first`.
    pub fn dissent(&self, first: &Exec, times: usize, again: impl Fn() -> Result<Exec>) -> Result<Option<Exec>> {
        for _ in 0..if self.is_erratic.load(Ordering::Relaxed) { REPEATS_IF_ERRATIC } else { times } {
            let exec = again()?;
            if exec.reply != first.reply {
                // A busy machine is not the analyzer's fault.
                self.is_erratic.fetch_or(exec.reply.is_telling(), Ordering::Relaxed);
                return Ok(Some(exec));
            }
        }
        Ok(None)
    }
}

impl Reply {
    /// Whether it says something of the program, rather than of limits or of the moment.
    pub fn is_telling(&self) -> bool {
        matches!(self, Self::Answered(_) | Self::Crashed(_))
    }
}
