//! Shares the workers out among the campaigns, and between seeds and reductions.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::task::{JoinError, JoinSet};

use super::jobs::{Job, Report};
use super::state::Campaign;
use super::subjects::Subjects;
use crate::process::catch_panic;

/// Each campaign has a number that is never used again.
pub type Lanes = BTreeMap<u64, Lane>;

/// A campaign, and its use of the workers.
pub struct Lane {
    pub campaign: Campaign,
    /// What it was started from, for as long as the configuration has that.
    pub table: Option<sherlock_config::Campaign>,
    /// Whether it joined a run under way, which its failure must not end.
    pub is_latecomer: bool,
    pub busy_workers: usize,
    pub busy_time: Duration,
}

/// What comes back from a worker.
pub struct Receipt {
    lane: u64,
    job: Job,
    took: Duration,
    report: Result<Report>,
}

/// There are none until the configuration has set `count`.
#[derive(Default)]
pub struct Workers {
    pub count: usize,
    pub reduce_share: f64,
    subjects: Arc<Subjects>,
    running: JoinSet<Receipt>,
    busy: usize,
    reductions_running: usize,
    busy_time: Duration,
    reducing_time: Duration,
}

pub fn thread_cpu() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

impl Job {
    fn workers(&self) -> usize {
        if let Self::Reduce { workers, .. } = self { *workers } else { 1 }
    }

    fn is_reduction(&self) -> bool {
        matches!(self, Self::Reduce { .. })
    }
}

impl Workers {
    pub fn idle(&self) -> usize {
        self.count.saturating_sub(self.busy)
    }

    /// The campaign that has had the least goes first. Reductions get their share, and whatever is left idle.
    pub fn start_a_job(&mut self, lanes: &mut Lanes) -> bool {
        for (&number, lane) in lanes.iter_mut() {
            if let Some(job) = lane.campaign.next_recovery(lane.busy_workers > 0) {
                self.spawn(number, lane, job);
                return true;
            }
        }
        let mut order: Vec<_> = lanes.iter_mut().filter(|(_, lane)| lane.campaign.takes_jobs()).collect();
        order.sort_by_key(|(_, lane)| (lane.busy_workers, lane.busy_time));
        let has_worker = (self.reductions_running as f64) < self.reduce_share * self.count as f64;
        let has_time = self.reducing_time <= self.busy_time.mul_f64(self.reduce_share);
        for (&number, lane) in order {
            let backlog = &lane.campaign.backlog;
            let has_its_share = backlog.has_waiting() && has_worker && (has_time || backlog.is_urgent());
            let is_due = has_its_share || backlog.is_long() && self.reduce_share > 0.0;
            let mut job = lane.campaign.next_vetting();
            if job.is_none() && !is_due {
                job = lane.campaign.next_job(self.count);
            }
            // A visit that waits for an exec or a trial will soon have work again.
            if job.is_none() && (is_due || lane.busy_workers == 0 || lane.campaign.is_out_of_seeds()) {
                let workers = if is_due || lane.campaign.backlog.active_count() > 1 { 1 } else { self.idle() };
                job = lane.campaign.next_reduction(workers);
            }
            if let Some(job) = job {
                self.spawn(number, lane, job);
                return true;
            }
        }
        false
    }

    fn spawn(&mut self, number: u64, lane: &mut Lane, job: Job) {
        lane.busy_workers += job.workers();
        self.busy += job.workers();
        self.reductions_running += usize::from(job.is_reduction());
        let (tools, subjects) = (lane.campaign.tools.clone(), self.subjects.clone());
        self.running.spawn_blocking(move || {
            let (started, cpu) = (Instant::now(), thread_cpu());
            let report = catch_panic(|| job.run(&tools, &subjects));
            tools.setup.context.other_cpu.add(thread_cpu() - cpu);
            Receipt { lane: number, took: started.elapsed() * job.workers() as u32, job, report }
        });
    }

    /// `None` at once if no job is under way.
    pub async fn next_receipt(&mut self) -> Option<Result<Receipt, JoinError>> {
        self.running.join_next().await
    }

    /// Hands a job's report to its campaign.
    pub fn deliver(&mut self, Receipt { lane, job, took, report }: Receipt, lanes: &mut Lanes) {
        // A campaign that is new, or has been paused or waiting, has no claim to the time that it missed.
        let least = lanes.values().filter(|lane| lane.campaign.takes_jobs());
        let least = least.map(|lane| lane.busy_time).min().unwrap_or_default();
        for lane in lanes.values_mut() {
            lane.busy_time = lane.busy_time.max(least);
        }
        tracing::debug!("job {} took {:.3} s", <&str>::from(&job), took.as_secs_f64());
        self.busy -= job.workers();
        self.busy_time += took;
        if job.is_reduction() {
            self.reductions_running -= 1;
            self.reducing_time += took;
        }
        let Some(lane) = lanes.get_mut(&lane) else { return };
        lane.busy_workers -= job.workers();
        lane.busy_time += took;
        lane.campaign.charge(&job, took);
        match report {
            Ok(report) => lane.campaign.take(report),
            Err(error) => lane.campaign.take_error(job, error),
        }
    }
}
