//! The `sherlock` processes that the interface starts.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::thread::JoinHandle;
use std::time::Instant;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use sherlock_engine::Finding;

use crate::Options;
use crate::campaigns::Form;

pub enum Purpose {
    RunConfiguration,
    /// The form comes back if the run fails.
    RunForm(Box<Form>),
    Recheck(Arc<Finding>),
    Reduce(Arc<Finding>),
    Report(Arc<Finding>),
    Export(Arc<Finding>),
    Site,
}

pub struct Helper {
    pub purpose: Purpose,
    pub started: Instant,
    /// Its latest line on standard error or, for an export, all of them.
    pub progress: String,
    /// What it said from `error:` on.
    error: Option<String>,
    child: Child,
    lines: Receiver<String>,
    output: JoinHandle<String>,
}

pub struct Ended {
    pub purpose: Purpose,
    pub code: Option<i32>,
    pub output: String,
    pub progress: String,
    pub error: Option<String>,
}

impl Purpose {
    pub fn is_run(&self) -> bool {
        matches!(self, Self::RunConfiguration | Self::RunForm(_))
    }
}

impl Helper {
    pub fn start(options: &Options, arguments: Vec<OsString>, purpose: Purpose) -> Result<Self> {
        let mut command = Command::new(&options.sherlock);
        command.arg(option("--out", &options.out)).args(arguments).env_remove("SHERLOCK_LOG");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Out of reach of the terminal's signals, so that it outlives us.
        if purpose.is_run() {
            command.process_group(0);
        }
        let mut child = command.spawn().with_context(|| format!("cannot start {}", options.sherlock.display()))?;
        let (mut stdout, stderr) = child.stdout.take().zip(child.stderr.take()).context("it has no pipes")?;
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(stderr).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let output = std::thread::spawn(move || {
            let mut output = String::new();
            let _ = stdout.read_to_string(&mut output);
            output
        });
        Ok(Self { purpose, started: Instant::now(), progress: String::new(), error: None, child, lines, output })
    }

    /// Takes in what it has said, and returns whether it will say no more.
    pub fn listen(&mut self) -> bool {
        loop {
            let line = match self.lines.try_recv() {
                Ok(line) => line,
                Err(silence) => return silence == TryRecvError::Disconnected,
            };
            match (&mut self.error, line.strip_prefix("error: ")) {
                (Some(error), _) => *error += &format!(" {}", line.trim()),
                (None, Some(error)) => self.error = Some(error.to_owned()),
                (None, None) if self.purpose.is_run() => tracing::warn!("{}", crate::printable(&line)),
                (None, None) if matches!(self.purpose, Purpose::Export(_)) => self.progress += &format!(" {line}"),
                (None, None) => self.progress = line,
            }
        }
    }

    /// It then ends in good order, and keeps what it has.
    pub fn interrupt(&self) {
        let _ = kill_process(Pid::from_child(&self.child), Signal::TERM);
    }

    pub fn wait(mut self) -> Ended {
        let code = self.child.wait().ok().and_then(|status| status.code());
        let output = self.output.join().unwrap_or_default();
        Ended { purpose: self.purpose, code, output, progress: self.progress, error: self.error }
    }
}

/// `--name=value`, in which no value can be taken for an option.
pub fn option(name: &str, value: impl AsRef<std::ffi::OsStr>) -> OsString {
    OsString::from_iter([name.as_ref(), "=".as_ref(), value.as_ref()])
}
