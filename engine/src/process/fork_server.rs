//! Runs a program many times, and loads it only once.
//!
//! On a small file, Clang spends five sixths of its time before its `main`. A preloaded library holds it there, and
//! forks it for each call. Where that does not work, as for a static binary, each call starts it anew.

use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::process::{self as os, Pid, Signal};
use tempfile::TempDir;

use super::{Child, Context, Ending, Finished, scratch, wait_until_readable};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/fork_server.so"));
/// The files in its folder to which a call prints.
const OUTPUTS: [&str; 2] = [".stdout", ".stderr"];
/// What a server answers once it is ready.
const GREETING: [i64; 2] = [-1, -1];

/// A program that reads no input, with the limits for each call of it.
#[derive(Debug)]
pub struct ForkServers {
    program: PathBuf,
    time_limit: Duration,
    memory_limit: u64,
    /// There are as many as there have been calls at one time.
    idle: Mutex<Vec<Server>>,
    is_impossible: AtomicBool,
}

#[derive(Debug)]
struct Server {
    process: std::process::Child,
    _folder: TempDir,
}

enum Reply {
    Numbers([i64; 2]),
    CutShort(Ending),
    Gone,
}

impl ForkServers {
    pub fn new(program: PathBuf, time_limit: Duration, memory_limit: u64) -> Self {
        Self { program, time_limit, memory_limit, idle: Mutex::default(), is_impossible: false.into() }
    }

    /// For a program that starts quickly, or that is called only once.
    pub fn never_forking(self) -> Self {
        Self { is_impossible: true.into(), ..self }
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    fn child(&self, folder: &Path) -> Child {
        Child::new(&self.program, folder, self.time_limit).memory(self.memory_limit)
    }

    /// As [`Child::run`]. `folder` gets two hidden files.
    pub fn run(&self, folder: &Path, args: &[&str], output_limit: usize, context: &Context) -> Result<Finished> {
        context.stop.check()?;
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        if let Some(server) = idle.map_or_else(|| self.start(context), |server| Ok(Some(server)))?
            && let Some(finished) = self.call(server, &std::path::absolute(folder)?, args, output_limit, context)?
        {
            return Ok(finished);
        }
        self.child(folder).args(args).output_limit(output_limit).run(&context.stop, &context.other_cpu)
    }

    fn start(&self, context: &Context) -> Result<Option<Server>> {
        if self.is_impossible.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let folder = scratch()?;
        std::fs::write(folder.path().join("fork_server.so"), LIBRARY)?;
        let Ok(process) = self.child(folder.path()).env("LD_PRELOAD", "./fork_server.so").spawn_with_input() else {
            return Ok(None);
        };
        let mut server = Server { process, _folder: folder };
        let is_ready = matches!(server.reply(self.time_limit, || false, context)?, Reply::Numbers(GREETING));
        self.is_impossible.store(!is_ready, Ordering::Relaxed);
        Ok(is_ready.then_some(server))
    }

    /// `None` if the server has failed, and not the call.
    fn call(
        &self,
        mut server: Server,
        folder: &Path,
        args: &[&str],
        output_limit: usize,
        context: &Context,
    ) -> Result<Option<Finished>> {
        let words = std::iter::once(folder.as_os_str().as_bytes()).chain(args.iter().map(|word| word.as_bytes()));
        let request: Vec<u8> = words.flat_map(|word| [word, b"\0"].concat()).collect();
        let (started, outputs) = (Instant::now(), OUTPUTS.map(|name| folder.join(name)));
        let request = [&(request.len() as u64).to_ne_bytes()[..], &request].concat();
        if server.process.stdin.as_mut().is_none_or(|input| input.write_all(&request).is_err()) {
            return Ok(None);
        }
        let is_flooded =
            || outputs.iter().any(|path| path.metadata().is_ok_and(|file| file.len() > output_limit as u64));
        let (ending, [stdout, stderr]) = match server.reply(self.time_limit, is_flooded, context)? {
            Reply::Gone => return Ok(None),
            Reply::CutShort(ending) => (ending, Default::default()),
            Reply::Numbers(_) if is_flooded() => (Ending::Flooded, Default::default()),
            Reply::Numbers([status, microseconds]) => {
                context.other_cpu.add(Duration::from_micros(microseconds as u64));
                self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(server);
                let [Ok(stdout), Ok(stderr)] = outputs.each_ref().map(std::fs::read) else { return Ok(None) };
                (Ending::of(ExitStatus::from_raw(status as i32)), [stdout, stderr])
            }
        };
        Ok(Some(Finished { ending, stdout, stderr, wall: started.elapsed(), was_short_of_memory: false }))
    }
}

impl Server {
    fn reply(&mut self, limit: Duration, is_flooded: impl Fn() -> bool, context: &Context) -> Result<Reply> {
        let (Some(output), started) = (&mut self.process.stdout, Instant::now()) else { return Ok(Reply::Gone) };
        while !wait_until_readable(output) {
            context.stop.check()?;
            if started.elapsed() > limit {
                return Ok(Reply::CutShort(Ending::TimedOut));
            }
            if is_flooded() {
                return Ok(Reply::CutShort(Ending::Flooded));
            }
        }
        context.stop.check()?;
        let mut numbers = [[0; 8]; 2];
        let is_whole = output.read_exact(numbers.as_flattened_mut()).is_ok();
        Ok(if is_whole { Reply::Numbers(numbers.map(i64::from_ne_bytes)) } else { Reply::Gone })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = os::kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell() -> ForkServers {
        ForkServers::new("/bin/sh".into(), Duration::from_secs(2), 1 << 30)
    }

    fn run(shell: &ForkServers, line: &str) -> Finished {
        shell.run(scratch().unwrap().path(), &["-c", line], 1000, &Context::default()).unwrap()
    }

    #[test]
    fn a_forked_call_ends_and_prints_as_a_plain_one_does() {
        for shell in [shell(), shell().never_forking()] {
            let finished = run(&shell, r#"cat; echo "a b$LD_PRELOAD"; [ "$TMPDIR" = "$(pwd)" ] && echo c >&2; exit 3"#);
            assert_eq!((finished.ending, finished.text()), (Ending::Exited(3), "a b\nc\n".into()));
            assert_eq!(run(&shell, "kill -KILL $$").ending, Ending::Signalled(libc::SIGKILL));
            assert_eq!(run(&shell, "yes | head -c 5000").ending, Ending::Flooded);
        }
    }

    #[test]
    fn one_server_takes_every_call_until_it_is_killed_or_a_call_hangs() {
        let shell = shell();
        let parent = || run(&shell, "echo $PPID").text().trim().parse::<i32>().unwrap();
        let first = std::thread::scope(|scope| scope.spawn(parent).join().unwrap());
        assert!(first != std::process::id() as i32 && parent() == first);
        assert_eq!(run(&shell, "sleep 60").ending, Ending::TimedOut);
        let second = parent();
        os::kill_process(Pid::from_raw(second).unwrap(), Signal::KILL).unwrap();
        assert!(second != first && parent() != second);
    }
}
