//! Shares the workers out among the campaigns, and between seeds and reductions.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use tokio::task::JoinSet;

use super::jobs::{Job, Report};
use super::state::Campaign;
use super::subjects::Subjects;
use crate::analyzer::Replaced;
use crate::process::Stopped;
use crate::store::{State, Store};

/// By a number that is never used again.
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
struct Receipt {
    lane: u64,
    workers: usize,
    is_reduction: bool,
    took: Duration,
    report: Result<Report>,
}

pub struct Workers {
    pub count: usize,
    pub reduce_share: f64,
    /// The first error of a job. It ends that job's campaign, but not the others.
    pub failure: Option<anyhow::Error>,
    subjects: Arc<Subjects>,
    store: Store,
    running: JoinSet<Receipt>,
    busy: usize,
    reductions_running: usize,
    busy_time: Duration,
    reducing_time: Duration,
}

pub fn thread_cpu() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

impl Workers {
    /// None at first.
    pub fn new(subjects: Subjects, store: Store) -> Self {
        Self {
            count: 0,
            reduce_share: 0.0,
            failure: None,
            subjects: Arc::new(subjects),
            store,
            running: JoinSet::new(),
            busy: 0,
            reductions_running: 0,
            busy_time: Duration::ZERO,
            reducing_time: Duration::ZERO,
        }
    }

    pub fn idle(&self) -> usize {
        self.count.saturating_sub(self.busy)
    }

    pub fn are_at_rest(&self) -> bool {
        self.running.is_empty()
    }

    /// The campaign that has had the least goes first. Reductions get their share, and whatever is left idle.
    pub fn start_a_job(&mut self, lanes: &mut Lanes) -> bool {
        let is_ready = |lane: &Lane| lane.campaign.needs_renewal() && lane.busy_workers == 0;
        if let Some((&number, lane)) = lanes.iter_mut().find(|(_, lane)| is_ready(lane)) {
            self.spawn(number, lane, Job::Renew);
            return true;
        }
        let mut order: Vec<_> = lanes.iter_mut().filter(|(_, lane)| lane.campaign.takes_jobs()).collect();
        order.sort_by_key(|(_, lane)| (lane.busy_workers, lane.busy_time));
        let has_worker = (self.reductions_running as f64) < self.reduce_share * self.count as f64;
        let has_time = self.reducing_time <= self.busy_time.mul_f64(self.reduce_share);
        for (&number, lane) in order {
            let backlog = &lane.campaign.backlog;
            let is_due = backlog.has_waiting() && has_worker && (has_time || backlog.is_urgent());
            let mut job = lane.campaign.next_vetting();
            if job.is_none() && !is_due {
                job = lane.campaign.next_job(self.count);
            }
            // A visit that waits for an exec or a trial will soon have work again.
            if job.is_none() && (is_due || lane.busy_workers == 0 || lane.campaign.is_out_of_seeds()) {
                let workers = if is_due || lane.campaign.backlog.hits().count() > 1 { 1 } else { self.idle() };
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
        let (is_reduction, workers) = match job {
            Job::Reduce { workers, .. } => (true, workers),
            _ => (false, 1),
        };
        lane.busy_workers += workers;
        self.busy += workers;
        self.reductions_running += usize::from(is_reduction);
        let (setup, subjects, store) = (lane.campaign.setup.clone(), self.subjects.clone(), self.store.clone());
        self.running.spawn_blocking(move || {
            let (started, cpu) = (Instant::now(), thread_cpu());
            let report = job.run(&setup, &subjects, &store);
            setup.context.other_cpu.add(thread_cpu() - cpu);
            Receipt { lane: number, workers, is_reduction, took: started.elapsed() * workers as u32, report }
        });
    }

    /// Waits at most `patience` for a job to end, and hands its report to its campaign.
    pub async fn collect(&mut self, lanes: &mut Lanes, patience: Duration) -> Result<()> {
        let receipt = match tokio::time::timeout(patience, self.running.join_next()).await {
            Ok(Some(receipt)) => receipt.context("a worker failed")?,
            Ok(None) => {
                tokio::time::sleep(patience).await;
                return Ok(());
            }
            Err(_) => return Ok(()),
        };
        // A campaign that is new or was paused has no claim to the time that it missed.
        let least = lanes.values().filter(|lane| lane.campaign.tally.status.state == State::Running);
        let least = least.map(|lane| lane.busy_time).min().unwrap_or_default();
        for lane in lanes.values_mut() {
            lane.busy_time = lane.busy_time.max(least);
        }
        let lane = lanes.get_mut(&receipt.lane).context("a campaign ended before its job")?;
        lane.busy_workers -= receipt.workers;
        lane.busy_time += receipt.took;
        self.busy -= receipt.workers;
        self.busy_time += receipt.took;
        if receipt.is_reduction {
            self.reductions_running -= 1;
            self.reducing_time += receipt.took;
        }
        match receipt.report {
            Ok(report) => lane.campaign.take(report),
            Err(error) if error.is::<Stopped>() => Ok(()),
            Err(error) if error.is::<Replaced>() => {
                lane.campaign.is_outdated = true;
                Ok(())
            }
            Err(error) => {
                lane.campaign.fail(&error);
                self.failure.get_or_insert(error);
                Ok(())
            }
        }
    }
}
