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

use super::{Child, Ending, Finished, Meter, Stop, scratch, wait_until_readable};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/fork_server.so"));
/// The files in its folder to which a call prints.
const OUTPUTS: [&str; 2] = [".stdout", ".stderr"];
const START_LIMIT: Duration = Duration::from_secs(10);
/// What a server answers once it is ready.
const GREETING: [i64; 2] = [-1, -1];

/// A program that reads no input, with the limit on memory for each call of it.
#[derive(Debug)]
pub struct ForkServers {
    program: PathBuf,
    memory_limit: u64,
    /// There are as many as there have been calls at one time.
    idle: Mutex<Vec<Server>>,
    is_impossible: AtomicBool,
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// It gets two hidden files.
    pub folder: &'a Path,
    pub args: &'a [&'a str],
    pub time_limit: Duration,
    pub output_limit: usize,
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
    pub fn new(program: PathBuf, memory_limit: u64) -> Self {
        Self { program, memory_limit, idle: Mutex::default(), is_impossible: false.into() }
    }

    /// For a program that starts quickly, or that is called only once.
    pub fn never_forking(self) -> Self {
        Self { is_impossible: true.into(), ..self }
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    fn child(&self, folder: &Path, limit: Duration) -> Child {
        Child::new(&self.program, folder, limit).memory(self.memory_limit)
    }

    /// As [`Child::run`].
    pub fn run(&self, call: Call, stop: &Stop, meter: &Meter) -> Result<Finished> {
        stop.check()?;
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        if let Some(server) = idle.map_or_else(|| self.start(stop), |server| Ok(Some(server)))?
            && let Some(finished) = self.fork(server, call, stop, meter)?
        {
            return Ok(finished);
        }
        self.child(call.folder, call.time_limit).args(call.args).output_limit(call.output_limit).run(stop, meter)
    }

    fn start(&self, stop: &Stop) -> Result<Option<Server>> {
        if self.is_impossible.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let folder = scratch()?;
        std::fs::write(folder.path().join("fork_server.so"), LIBRARY)?;
        let Ok(process) =
            self.child(folder.path(), START_LIMIT).env("LD_PRELOAD", "./fork_server.so").spawn_with_input()
        else {
            return Ok(None);
        };
        let mut server = Server { process, _folder: folder };
        let is_ready = matches!(server.reply(START_LIMIT, || false, stop)?, Reply::Numbers(GREETING));
        self.is_impossible.store(!is_ready, Ordering::Relaxed);
        Ok(is_ready.then_some(server))
    }

    /// `None` if the server has failed, and not the call.
    fn fork(&self, mut server: Server, call: Call, stop: &Stop, meter: &Meter) -> Result<Option<Finished>> {
        let (Call { args, time_limit, output_limit, .. }, folder) = (call, std::path::absolute(call.folder)?);
        let words = std::iter::once(folder.as_os_str().as_bytes()).chain(args.iter().map(|word| word.as_bytes()));
        let request: Vec<u8> = words.flat_map(|word| [word, b"\0"].concat()).collect();
        let (started, outputs) = (Instant::now(), OUTPUTS.map(|name| folder.join(name)));
        let request = [&(request.len() as u64).to_ne_bytes()[..], &request].concat();
        if server.process.stdin.as_mut().is_none_or(|input| input.write_all(&request).is_err()) {
            return Ok(None);
        }
        let is_flooded =
            || outputs.iter().any(|path| path.metadata().is_ok_and(|file| file.len() > output_limit as u64));
        let (ending, [stdout, stderr]) = match server.reply(time_limit, is_flooded, stop)? {
            Reply::Gone => return Ok(None),
            Reply::CutShort(ending) => (ending, Default::default()),
            Reply::Numbers(_) if is_flooded() => (Ending::Flooded, Default::default()),
            Reply::Numbers([status, microseconds]) => {
                meter.add(Duration::from_micros(microseconds as u64));
                self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(server);
                let [Ok(stdout), Ok(stderr)] = outputs.each_ref().map(std::fs::read) else { return Ok(None) };
                (Ending::of(ExitStatus::from_raw(status as i32)), [stdout, stderr])
            }
        };
        Ok(Some(Finished { ending, stdout, stderr, wall: started.elapsed(), was_short_of_memory: false }))
    }
}

impl Server {
    fn reply(&mut self, limit: Duration, is_flooded: impl Fn() -> bool, stop: &Stop) -> Result<Reply> {
        let (Some(output), started) = (&mut self.process.stdout, Instant::now()) else { return Ok(Reply::Gone) };
        while !wait_until_readable(output) {
            stop.check()?;
            if started.elapsed() > limit {
                return Ok(Reply::CutShort(Ending::TimedOut));
            }
            if is_flooded() {
                return Ok(Reply::CutShort(Ending::Flooded));
            }
        }
        stop.check()?;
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
        ForkServers::new("/bin/sh".into(), 1 << 30)
    }

    fn run(shell: &ForkServers, line: &str) -> Finished {
        let (folder, time_limit) =
            (scratch().unwrap(), Duration::from_secs(if line.contains("sleep") { 1 } else { 60 }));
        let call = Call { folder: folder.path(), args: &["-c", line], time_limit, output_limit: 1000 };
        shell.run(call, &Stop::default(), &Meter::default()).unwrap()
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
