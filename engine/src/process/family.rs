//! Finds a child's descendants among the machine's processes.

use rustix::process::Pid;

pub fn all_processes() -> impl Iterator<Item = Pid> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
}

/// Wrappers such as `timeout` move to a process group of their own, but stay in the session.
pub fn of(leader: Pid) -> impl Iterator<Item = Pid> {
    // SAFETY: these take and return plain numbers. rustix's wrappers panic on kernel threads.
    let leaders = |pid: Pid| unsafe { [libc::getsid(pid.as_raw_pid()), libc::getpgid(pid.as_raw_pid())] };
    all_processes().filter(move |pid| leaders(*pid).contains(&leader.as_raw_pid()))
}

pub fn resident_bytes(leader: Pid) -> u64 {
    let kilobytes = |pid: Pid| -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", pid.as_raw_pid())).ok()?;
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok())
    };
    1024 * of(leader).filter_map(kilobytes).sum::<u64>()
}
