//! Turns Ctrl-C and its kin into an orderly stop, so that no child is left behind.

use anyhow::Result;
use sherlock_engine::Stop;
use tokio::signal::unix::{SignalKind, signal};

pub fn stop_on_signals() -> Result<Stop> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let stop = Stop::default();
    // Under `nohup`, a hang-up is to be ignored.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let hang_up = ignored.is_none_or(|mask| mask & 1 == 0).then(SignalKind::hangup);
    for kind in [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hang_up) {
        let mut arrivals = runtime.block_on(async { signal(kind) })?;
        let stop = stop.clone();
        runtime.spawn(async move {
            arrivals.recv().await;
            stop.raise();
        });
    }
    std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    Ok(stop)
}
