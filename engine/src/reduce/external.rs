//! Runs C-Reduce or C-Vise on a draft, with our predicate as the interestingness test.
//!
//! The test is this very program: started with [`SOCKET`] set, it hands the candidate to the process
//! that started the reducer. That process thus sees every good candidate, and loses none to Ctrl-C.

use std::io::{ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context as _, Result};

use super::effort::{Effort, Predicate, try_draft};
use crate::c::format::format;
use crate::process::{self, Child, Context, Stopped, in_parallel};
use crate::trial::draft::{self, Draft};
use crate::trial::{Caveats, Confirmed, ProgramCase, Standard, TestOrder};

const SOCKET: &str = "SHERLOCK_JUDGE";
const CANDIDATE: &str = "draft.c";
const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 3600);

/// A reducer that is a program of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExternalReducer {
    CReduce,
    CVise,
}

impl ExternalReducer {
    pub const ALL: [Self; 2] = [Self::CReduce, Self::CVise];

    /// The name of its program, and of its Debian package.
    pub fn name(self) -> &'static str {
        match self {
            Self::CReduce => "creduce",
            Self::CVise => "cvise",
        }
    }

    pub(crate) fn locate(self) -> Result<std::path::PathBuf> {
        process::locate(self.name()).with_context(|| format!("{0} was not found: install the package {0}", self.name()))
    }

    /// Returns the best case so far even if it is stopped, or the reducer fails.
    pub(crate) fn reduce(
        self,
        start: Confirmed<ProgramCase>,
        predicate: Predicate,
        effort: Effort,
        context: &Context,
    ) -> Result<Confirmed<ProgramCase>> {
        let folder = process::scratch()?;
        let (socket, test) = (folder.path().join("judge"), folder.path().join("interesting"));
        let draft = Draft::of(&start.case);
        std::fs::write(folder.path().join(CANDIDATE), draft::with_declarations(&draft.text))?;
        // The reducers pass the test's path through a shell, so it must be a plain one.
        std::os::unix::fs::symlink(std::env::current_exe()?, &test)?;
        let listener = UnixListener::bind(&socket).with_context(|| format!("cannot listen at {}", socket.display()))?;
        listener.set_nonblocking(true)?;
        let child = Child::new(self.locate()?, folder.path(), NO_LIMIT)
            .args(["--tidy", "--skip-key-off", "--n", &effort.workers.to_string(), "./interesting", CANDIDATE])
            .env(SOCKET, &socket.to_string_lossy());
        let server = Server {
            listener,
            predicate,
            allowed: start.evidence.caveats.clone(),
            draft,
            best: Mutex::new(start),
            is_over: AtomicBool::new(false),
        };
        let run = std::thread::scope(|scope| {
            let runner = scope.spawn(|| {
                let run = child.run(&context.stop, &context.other_cpu);
                server.is_over.store(true, Ordering::Relaxed);
                run
            });
            in_parallel(&vec![(); effort.workers], |()| server.serve(self.name(), effort));
            runner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        match run {
            Ok(run) if run.succeeded() => {}
            Ok(run) => {
                let said = run.text();
                let last = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
                tracing::warn!("{} failed, so its best result until then is kept: {last}", self.name());
            }
            Err(error) if error.is::<Stopped>() => {}
            Err(error) => return Err(error),
        }
        Ok(server.best.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

struct Server<'a> {
    listener: UnixListener,
    predicate: Predicate<'a>,
    allowed: Caveats,
    draft: Draft,
    best: Mutex<Confirmed<ProgramCase>>,
    is_over: AtomicBool,
}

impl Server<'_> {
    fn serve(&self, name: &str, effort: Effort) {
        while !self.is_over.load(Ordering::Relaxed) {
            match self.listener.accept() {
                // A reducer kills the tests that it no longer needs, so an error here only means "no".
                Ok((stream, _)) => drop(self.answer(stream, name, effort)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => _ = process::wait_until_readable(&self.listener),
                Err(_) => return,
            }
        }
    }

    fn answer(&self, mut stream: UnixStream, name: &str, effort: Effort) -> Result<()> {
        let mut text = Vec::new();
        stream.read_to_end(&mut text)?;
        let text = draft::without_declarations(&text);
        let candidate = self.draft.with_text(format(&text).unwrap_or(text));
        let best = || self.best.lock().unwrap_or_else(PoisonError::into_inner);
        let claim = best().case.claim.clone();
        let standard = Standard { order: TestOrder::NativeFirst, allowed: Some(&self.allowed), ..Standard::FULL };
        if let Some((case, Ok(evidence))) = try_draft(&candidate, &claim, self.predicate, standard)? {
            let mut best = best();
            if case.size() < best.case.size() {
                (effort.on_progress)(&case, name);
                *best = Confirmed { case, evidence };
            }
            stream.write_all(b"y")?;
        }
        Ok(())
    }
}

/// If this process is a reducer's interestingness test, whether the candidate is interesting.
pub fn run_as_interestingness_test() -> Option<bool> {
    let socket = std::env::var_os(SOCKET).filter(|_| std::env::args_os().len() == 1)?;
    let ask = || -> std::io::Result<bool> {
        let mut stream = UnixStream::connect(Path::new(&socket))?;
        stream.write_all(&std::fs::read(CANDIDATE)?)?;
        stream.shutdown(Shutdown::Write)?;
        Ok(stream.read(&mut [0])? == 1)
    };
    Some(ask().unwrap_or(false))
}
