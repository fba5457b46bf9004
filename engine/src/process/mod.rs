//! Runs a child: in a session of its own, within limits, with capped output.

mod addresses;
mod confine;
#[cfg(target_arch = "x86_64")]
mod confine_32;
mod context;
mod family;
mod fork_server;
mod janitor;
mod lock;
mod panics;
mod scratch;
mod stamp;
mod stop;
mod threads;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self as os, Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};

pub use addresses::can_fix_addresses;
pub use confine::{ALLOW_UNCONFINED, Confinement};
pub use context::{Context, Counter, Meter};
pub use fork_server::{Call, ForkServers};
pub use janitor::Janitor;
pub use lock::MachineLock;
pub use panics::{Panicked, catch_panic};
pub use scratch::scratch;
pub use stamp::Stamp;
pub use stop::{Stop, Stopped};
pub use threads::{STACK_SIZE, give_back_free_memory, in_parallel, worker_count};

pub const OUTPUT_LIMIT: usize = 32 << 20;
/// How much is kept of output beyond the limit.
const EXCERPT: usize = 64 << 10;
const POLL_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    /// It printed more than we keep, so what we have may mislead; or it used more memory than it is watched for.
    Flooded,
    /// A command that had to come first failed.
    NotStarted,
}

impl Ending {
    fn of(status: ExitStatus) -> Self {
        status.code().map_or_else(|| Self::Signalled(status.signal().unwrap_or_default()), Self::Exited)
    }
}

#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub wall: Duration,
    /// Whether it came near its limit on memory, so that a failure may be for want of more.
    pub was_short_of_memory: bool,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    pub fn errors(&self) -> String {
        String::from_utf8_lossy(&self.stderr).into_owned()
    }

    /// Standard output, then standard error.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned() + &self.errors()
    }
}

/// The folder for the user's data, of which Sherlock has `sherlock/`.
pub fn data_home() -> Option<PathBuf> {
    match std::env::var_os("XDG_DATA_HOME").filter(|folder| !folder.is_empty()) {
        Some(folder) => std::path::absolute(folder).ok(),
        None => Some(std::env::home_dir()?.join(".local/share")),
    }
}

/// Finds a program in `PATH`, or else where `scripts/install-tools.sh` unpacks it.
pub fn locate(program: impl AsRef<OsStr>) -> Option<PathBuf> {
    let unpacked = || which::which_in(&program, Some(data_home()?.join("sherlock/bin")), ".").ok();
    std::path::absolute(which::which(&program).ok().or_else(unpacked)?).ok()
}

pub struct Child {
    command: Command,
    limit: Duration,
    resources: Vec<(Resource, u64)>,
    /// Zero for none.
    cpu_limit: Duration,
    output_limit: usize,
    watched_memory: Option<u64>,
    confinement: Option<Confinement>,
    in_new_session: bool,
    has_fixed_addresses: bool,
}

impl Child {
    pub fn new(program: impl AsRef<OsStr>, folder: &Path, limit: Duration) -> Self {
        let mut command = Command::new(program);
        command.stdin(Stdio::null());
        // Frama-C resolves paths against PWD, and a killed compiler leaves its files in TMPDIR.
        command.current_dir(folder).env("LC_ALL", "C");
        command.env("PWD", folder).env("TMPDIR", folder).env(janitor::BADGE, folder);
        Self {
            command,
            limit,
            resources: vec![(Resource::Core, 0)],
            cpu_limit: Duration::ZERO,
            output_limit: OUTPUT_LIMIT,
            watched_memory: None,
            confinement: None,
            in_new_session: true,
            has_fixed_addresses: false,
        }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.command.args(args.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn memory(mut self, bytes: u64) -> Self {
        self.resources.push((Resource::Data, bytes));
        self
    }

    fn output_limit(mut self, bytes: usize) -> Self {
        self.output_limit = bytes;
        self
    }

    /// Ends it once it and its descendants have so many bytes in memory. No allocation fails before that.
    pub fn watched_memory(mut self, bytes: u64) -> Self {
        self.watched_memory = Some(bytes);
        self
    }

    /// Ends the child with SIGPROF once it has computed for this long, however busy the machine is.
    pub fn cpu_limit(mut self, limit: Duration) -> Self {
        self.cpu_limit = limit;
        // For a child that turns the timer off.
        self.resources.push((Resource::Cpu, limit.as_secs() + 2));
        self
    }

    /// Otherwise it only leads a new process group.
    pub fn in_new_session(mut self, in_new_session: bool) -> Self {
        self.in_new_session = in_new_session;
        self
    }

    /// Turns address randomisation off, where that is allowed.
    pub fn with_fixed_addresses(mut self) -> Self {
        self.has_fixed_addresses = true;
        self
    }

    /// A confined child also starts with none of the user's environment.
    pub fn confined(mut self, confinement: Confinement) -> Self {
        let folder = self.command.get_current_dir().map(Path::to_owned).unwrap_or_default();
        self.command.env_clear().env(janitor::BADGE, folder);
        self.confinement = Some(confinement).filter(|_| !Confinement::is_waived());
        self
    }

    /// Fails with [`Stopped`] if `stop` is raised first. No descendant outlives the call.
    pub fn run(mut self, stop: &Stop, meter: &Meter) -> Result<Finished> {
        stop.check()?;
        let started = Instant::now();
        let mut child =
            self.spawn().with_context(|| format!("cannot start {}", self.command.get_program().display()))?;
        let pid = Pid::from_child(&child);
        let mut streams = [Stream::new(child.stdout.take()), Stream::new(child.stderr.take())];
        let cut_short = watch(pid, &mut streams, started + self.limit, self.output_limit, self.watched_memory, stop);
        // The child is not yet reaped, so its id still names its group and its session.
        let _ = os::kill_process_group(pid, Signal::KILL);
        if streams.iter().any(|stream| stream.pipe.is_some()) {
            family::of(pid).for_each(|member| _ = os::kill_process(member, Signal::KILL));
        }
        let (status, cpu, peak_memory) = reap(pid)?;
        meter.add(cpu);
        stop.check()?;
        let ending = cut_short?.unwrap_or(Ending::of(status));
        let [stdout, stderr] = streams.map(|Stream { bytes, .. }| match ending {
            Ending::Flooded => bytes[..bytes.len().min(EXCERPT)].to_vec(),
            _ => bytes,
        });
        // A child starts with our own peak as its figure, so only a higher one says anything of the child.
        let is_its_own_peak = peak_memory > own_peak_memory();
        // A table that doubles fails when it fills a third of the limit.
        let is_near = |&(resource, limit): &(Resource, u64)| resource == Resource::Data && peak_memory > limit / 4;
        let was_short_of_memory = is_its_own_peak && self.resources.iter().any(is_near);
        Ok(Finished { ending, stdout, stderr, wall: started.elapsed(), was_short_of_memory })
    }

    /// Whoever calls this must watch the child, and end it.
    fn spawn_with_input(mut self) -> Result<std::process::Child> {
        self.command.stdin(Stdio::piped());
        self.spawn()
    }

    fn spawn(&mut self) -> Result<std::process::Child> {
        let (resources, in_new_session) = (self.resources.clone(), self.in_new_session);
        let has_fixed_addresses = self.has_fixed_addresses;
        let time = |time: Duration| libc::timeval { tv_sec: time.as_secs() as _, tv_usec: time.subsec_micros().into() };
        let timer = libc::itimerval { it_interval: time(Duration::ZERO), it_value: time(self.cpu_limit) };
        let mut filter = self.confinement.map(Confinement::filter).transpose()?;
        let prepare = move || {
            let exactly = |value| Rlimit { current: Some(value), maximum: Some(value) };
            if in_new_session { os::setsid().map(drop) } else { os::setpgid(None, None) }?;
            os::set_parent_process_death_signal(Some(Signal::KILL))?;
            for &(resource, limit) in &resources {
                // This fails only if a lower limit is in force already.
                let _ = os::setrlimit(resource, exactly(limit));
            }
            // SAFETY: `timer` outlives the call, and the old value is not asked for.
            unsafe { libc::syscall(libc::SYS_setitimer, libc::ITIMER_PROF, &timer, 0_usize) };
            if has_fixed_addresses {
                addresses::fix();
            }
            filter.as_mut().map_or(Ok(()), confine::apply)
        };
        // SAFETY: between fork and exec, `prepare` only makes system calls.
        unsafe { self.command.pre_exec(prepare) };
        self.command.stdout(Stdio::piped()).stderr(Stdio::piped());
        // A program that we have just written stays busy until other threads' forks have exec'd.
        for _ in 0..50 {
            match self.command.spawn() {
                Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                    std::thread::sleep(POLL_INTERVAL);
                }
                other => return Ok(other?),
            }
        }
        Ok(self.command.spawn()?)
    }
}

struct Stream {
    pipe: Option<std::fs::File>,
    bytes: Vec<u8>,
}

impl Stream {
    fn new(pipe: Option<impl Into<OwnedFd>>) -> Self {
        Self { pipe: pipe.map(|pipe| pipe.into().into()), bytes: Vec::new() }
    }

    fn read_ready(&mut self) -> io::Result<()> {
        let mut buffer = [0; 1 << 16];
        match self.pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut buffer))? {
            0 => self.pipe = None,
            count => self.bytes.extend_from_slice(&buffer[..count]),
        }
        Ok(())
    }
}

/// Collects output until the child exits, or returns why it must be cut short.
fn watch(
    pid: Pid,
    streams: &mut [Stream; 2],
    deadline: Instant,
    output_limit: usize,
    memory: Option<u64>,
    stop: &Stop,
) -> io::Result<Option<Ending>> {
    let (mut pause, mut weighed) = (Duration::from_micros(50), Instant::now());
    loop {
        if stop.is_raised() || Instant::now() >= deadline {
            return Ok(Some(Ending::TimedOut));
        }
        if streams.iter().any(|stream| stream.bytes.len() > output_limit) {
            return Ok(Some(Ending::Flooded));
        }
        if let Some(limit) = memory.filter(|_| weighed.elapsed() >= POLL_INTERVAL) {
            if family::resident_bytes(pid) > limit {
                return Ok(Some(Ending::Flooded));
            }
            weighed = Instant::now();
        }
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let exited = os::waitid(WaitId::Pid(pid), peek)?.is_some();
        if streams.iter().all(|stream| stream.pipe.is_none()) && !exited {
            std::thread::sleep(pause);
            pause = POLL_INTERVAL.min(pause * 2);
        } else if !read_some(streams, if exited { Duration::ZERO } else { POLL_INTERVAL })? && exited {
            return Ok(None);
        }
    }
}

/// Returns true when there is something to read, or else false after a moment.
pub fn wait_until_readable(source: &impl std::os::fd::AsFd) -> bool {
    let patience = Timespec::try_from(POLL_INTERVAL).ok();
    poll(&mut [PollFd::new(source, PollFlags::IN)], patience.as_ref()).is_ok_and(|ready| ready > 0)
}

fn read_some(streams: &mut [Stream; 2], patience: Duration) -> io::Result<bool> {
    let pipes = streams.iter().filter_map(|stream| stream.pipe.as_ref());
    let mut polled: Vec<_> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    let patience = Timespec::try_from(patience).map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| poll(&mut polled, Some(&patience)))?;
    let ready: Vec<bool> = polled.iter().map(|fd| !fd.revents().is_empty()).collect();
    let open = streams.iter_mut().filter(|stream| stream.pipe.is_some());
    for (stream, _) in open.zip(&ready).filter(|(_, ready)| **ready) {
        stream.read_ready()?;
    }
    Ok(ready.contains(&true))
}

fn own_peak_memory() -> u64 {
    // SAFETY: all zeros is a valid `rusage`, and the pointer outlives the call.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    unsafe { libc::getrusage(libc::RUSAGE_SELF, &mut usage) };
    // The kernel's counters lag a little behind the truth.
    usage.ru_maxrss as u64 * 1024 + (8 << 20)
}

/// Also returns its CPU time, and the most bytes that it or a child of it had in memory.
fn reap(pid: Pid) -> io::Result<(ExitStatus, Duration, u64)> {
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    while unsafe { libc::wait4(pid.as_raw_pid(), &mut status, 0, &mut usage) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    let time = |t: libc::timeval| Duration::new(t.tv_sec as u64, t.tv_usec as u32 * 1000);
    let cpu = time(usage.ru_utime) + time(usage.ru_stime);
    Ok((ExitStatus::from_raw(status), cpu, usage.ru_maxrss as u64 * 1024))
}

#[cfg(test)]
mod tests;
