//! A second process that clears up after children that got away, and after a `kill -9`.
//!
//! Every child has its scratch folder in its environment, and passes that on. A process whose folder is gone
//! has outlived its exec. When Sherlock itself is gone, so are all the folders.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self as os, Pid, Signal};

use super::family::all_processes;
use super::scratch;

/// The variable that holds a child's scratch folder.
pub(super) const BADGE: &str = "SHERLOCK_SCRATCH";
/// The janitor's `argv[0]`.
const NAME: &str = "sherlock-janitor";
const ROUND: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

/// While it lives, no child and no scratch file can outlast this process, however that ends.
///
/// It runs this program again, whose `main` must begin with [`Janitor::work_if_called`].
pub struct Janitor(std::process::Child);

impl Janitor {
    pub fn start() -> Result<Self> {
        let root = scratch::scratch()?;
        let path = std::path::absolute(root.path())?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg0(NAME).arg(&path).current_dir("/").env_remove(BADGE).process_group(0);
        let deafen = || {
            for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
                // SAFETY: takes plain numbers.
                unsafe { libc::signal(signal, libc::SIG_IGN) };
            }
            Ok(())
        };
        // SAFETY: between fork and exec, `deafen` only makes system calls.
        unsafe { command.pre_exec(deafen) };
        let child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let janitor = Self(child.context("cannot start the process that clears up")?);
        let _ = (root.keep(), scratch::ROOT.set(path));
        Ok(janitor)
    }

    /// Returns whether this process was a janitor, and has nothing more to do.
    pub fn work_if_called() -> bool {
        let [name, root] = &Vec::from_iter(std::env::args_os())[..] else { return false };
        if name == NAME {
            work(Path::new(root));
        }
        name == NAME
    }
}

impl Drop for Janitor {
    /// Waiting closes its input first.
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

fn work(root: &Path) {
    // `killall -9 sherlock` must leave it to its work.
    let _ = std::fs::write("/proc/self/comm", "janitor");
    let (input, mut strangers) = (std::io::stdin(), HashSet::new());
    // Nothing is ever written to the input: it is ready when its other end is closed.
    while !poll(&mut [PollFd::new(&input, PollFlags::IN)], Some(&ROUND)).is_ok_and(|ready| ready > 0) {
        let is_stranger = |pid: &Pid| {
            strangers.contains(pid) || folder_of(*pid, root).map(|folder| folder.exists() || kill(*pid)).is_none()
        };
        strangers = all_processes().filter(is_stranger).collect();
    }
    // One that is being killed may just have forked.
    for _ in 0..100 {
        if all_processes().filter(|&pid| folder_of(pid, root).is_some() && kill(pid)).count() == 0 {
            break;
        }
        std::thread::sleep(super::POLL_INTERVAL);
    }
    let _ = std::fs::remove_dir_all(root);
}

fn kill(pid: Pid) -> bool {
    os::kill_process(pid, Signal::KILL).is_ok()
}

/// `None` for a process that is no descendant of ours.
fn folder_of(pid: Pid, root: &Path) -> Option<PathBuf> {
    let environment = std::fs::read(format!("/proc/{}/environ", pid.as_raw_pid())).ok()?;
    let mut variables = environment.split(|byte| *byte == 0);
    let folder = variables.find_map(|variable| variable.strip_prefix(BADGE.as_bytes())?.strip_prefix(b"="))?;
    Some(PathBuf::from(OsStr::from_bytes(folder))).filter(|folder| folder.starts_with(root))
}
