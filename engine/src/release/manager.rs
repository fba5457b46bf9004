//! Runs a package manager, and tells how far it has come.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, bail};

use crate::process::{Child, Ending, Meter, Stop};

/// The managers have their own limits for a connection that stalls.
const LONGEST_RUN: Duration = Duration::from_secs(12 * 3600);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// How far the installing of a release has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Downloading { bytes: u64, total: u64 },
    Unpacking { packages: u64, total: u64 },
}

/// One release on its way.
pub struct Job<'a> {
    /// A folder for anything, which is removed afterwards.
    pub work: &'a Path,
    /// The folder to make. It becomes `destination` once it is complete.
    pub staged: &'a Path,
    pub destination: &'a Path,
    pub stop: &'a Stop,
    pub on_progress: &'a (dyn Fn(Transfer) + Sync),
}

/// It inherits the user's environment, and so the machine's mirrors and proxies.
pub fn child(program: &Path, folder: &Path) -> Child {
    Child::new(program, folder, LONGEST_RUN)
}

/// Returns its standard output, or fails with the last lines that it printed.
pub fn output(child: Child, stop: &Stop) -> Result<Vec<u8>> {
    let run = child.run(stop, &Meter::default())?;
    if run.succeeded() {
        return Ok(run.stdout);
    }
    let text = if run.stderr.is_empty() { run.text() } else { run.errors() };
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    match run.ending {
        Ending::Exited(_) if !lines.is_empty() => bail!("{}", lines[lines.len().saturating_sub(4)..].join("\n  ")),
        Ending::Exited(code) => bail!("the package manager exited with {code}"),
        _ => bail!("the package manager was ended before it had finished"),
    }
}

impl Job<'_> {
    /// Runs `child`, and reports what `measure` says meanwhile.
    pub fn watch(&self, child: Child, measure: impl Fn() -> Transfer + Sync) -> Result<()> {
        let (done, ended) = mpsc::channel::<()>();
        let report = || (self.on_progress)(measure());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    report();
                }
            });
            let result = output(child, self.stop);
            drop(done);
            result.map(drop)
        })
    }
}
