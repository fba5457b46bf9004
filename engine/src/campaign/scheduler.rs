//! The one loop that owns every campaign, and keeps the workers busy.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sherlock_config::Config;
use tokio::task::{JoinSet, spawn_blocking};

use super::jobs::{Job, Report};
use super::setup::Setup;
use super::state::Campaign;
use super::subjects::Subjects;
use crate::native::Toolchain;
use crate::process::{Context, STACK_SIZE, Stop, Stopped, worker_count};
use crate::seed::SeedFile;
use crate::store::{State, Status, Store};

const TICK: Duration = Duration::from_millis(100);
const SAVE_INTERVAL: Duration = Duration::from_millis(500);
const DEFAULT_REDUCE_SHARE: f64 = 0.5;

/// What to run, and where to put the results.
pub struct Plan {
    config: Config,
    built_in_seeds: Vec<SeedFile>,
    store: Store,
}

impl Plan {
    /// `built_in_seeds` serve the campaigns that name none.
    pub fn new(config: Config, built_in_seeds: Vec<SeedFile>, store: Store) -> Self {
        Self { config, built_in_seeds, store }
    }
}

/// How the campaigns ended.
#[non_exhaustive]
pub struct Summary {
    pub campaigns: Vec<Status>,
}

/// Runs until the campaigns are done, their time is up, or `stop` is raised.
///
/// It blocks the calling thread, and tells `on_progress` of the campaigns about twice a second.
pub fn run(plan: Plan, stop: &Stop, on_progress: &mut dyn FnMut(&[Status])) -> Result<Summary> {
    let workers = worker_count(plan.config.jobs);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .max_blocking_threads(workers + 1)
        .thread_stack_size(STACK_SIZE)
        .build()?;
    let result = runtime.block_on(async {
        let started = Instant::now();
        let ending = stop.child();
        if let Some(time) = plan.config.time {
            let ending = ending.clone();
            tokio::spawn(async move {
                tokio::time::sleep(time).await;
                ending.raise();
            });
        }
        let mut scheduler = Scheduler::start(plan, workers, started, ending).await?;
        let result = scheduler.run(on_progress).await;
        scheduler.finish(result, stop).await
    });
    match result {
        Err(error) if error.is::<Stopped>() => Ok(Summary { campaigns: Vec::new() }),
        other => other,
    }
}

/// A campaign, and its use of the workers.
struct Lane {
    campaign: Campaign,
    busy_workers: usize,
    busy_time: Duration,
}

/// What comes back from a worker.
struct Receipt {
    lane: usize,
    workers: usize,
    is_reduction: bool,
    took: Duration,
    report: Result<Report>,
}

struct Scheduler {
    lanes: Vec<Lane>,
    subjects: Arc<Subjects>,
    store: Store,
    ending: Stop,
    workers: usize,
    running: JoinSet<Receipt>,
    reduce_share: f64,
    reductions_running: usize,
    reducing_time: Duration,
    own_cpu: Duration,
}

fn thread_cpu() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

impl Scheduler {
    async fn start(plan: Plan, workers: usize, started: Instant, ending: Stop) -> Result<Self> {
        let Plan { config, built_in_seeds, store } = plan;
        let stop = ending.clone();
        let check = move || -> Result<_> {
            // In the original tool's range, so that a seed can be passed between the two.
            let random_seed = ChaCha8Rng::from_os_rng().random_range(1..10_000_000);
            let setups = config
                .campaigns
                .into_iter()
                .map(|campaign| Setup::new(campaign, &built_in_seeds, random_seed, &stop).transpose());
            let setups: Vec<Setup> = setups.flatten().collect::<Result<_>>()?;
            ensure!(!setups.is_empty(), "none of the campaigns' analyzers is installed");
            Ok((setups, Toolchain::detect(&Context::until(&stop))?))
        };
        let (setups, toolchain) = spawn_blocking(check).await??;
        if let Some(shortcoming) = toolchain.shortcoming() {
            tracing::warn!("{shortcoming}");
        }
        let lanes = setups.into_iter().map(|setup| {
            Ok(Lane { campaign: Campaign::start(setup, &store, started)?, busy_workers: 0, busy_time: Duration::ZERO })
        });
        Ok(Self {
            lanes: lanes.collect::<Result<_>>()?,
            subjects: Arc::new(Subjects::new(toolchain)),
            store,
            ending,
            workers,
            running: JoinSet::new(),
            reduce_share: config.reduce_share.unwrap_or(DEFAULT_REDUCE_SHARE),
            reductions_running: 0,
            reducing_time: Duration::ZERO,
            own_cpu: Duration::ZERO,
        })
    }

    async fn run(&mut self, on_progress: &mut dyn FnMut(&[Status])) -> Result<()> {
        let mut saved: Option<Instant> = None;
        while !self.ending.is_raised() {
            for lane in self.lanes.iter().filter(|lane| lane.campaign.has_run_for(lane.campaign.setup.config.time)) {
                lane.campaign.setup.context.stop.raise();
            }
            while self.idle_workers() > 0 && self.start_a_job()? {}
            if self.running.is_empty() {
                break;
            }
            self.finish_idle_lanes()?;
            if saved.is_none_or(|saved| saved.elapsed() >= SAVE_INTERVAL) {
                saved = Some(Instant::now());
                self.save()?;
                on_progress(&self.statuses());
            }
            if let Ok(Some(receipt)) = tokio::time::timeout(TICK, self.running.join_next()).await {
                self.take(receipt.context("a worker failed")?)?;
            }
        }
        Ok(())
    }

    fn idle_workers(&self) -> usize {
        self.workers - self.lanes.iter().map(|lane| lane.busy_workers).sum::<usize>()
    }

    /// The campaign that has had the least goes first. Reductions get their share, and whatever is left idle.
    fn start_a_job(&mut self) -> Result<bool> {
        let is_open =
            |lane: &Lane| lane.campaign.status.state == State::Running && !lane.campaign.setup.context.stop.is_raised();
        let mut order: Vec<usize> = (0..self.lanes.len()).filter(|&index| is_open(&self.lanes[index])).collect();
        order.sort_by_key(|&index| (self.lanes[index].busy_workers, self.lanes[index].busy_time));
        let all_time: Duration = self.lanes.iter().map(|lane| lane.busy_time).sum();
        let has_worker = (self.reductions_running as f64) < self.reduce_share * self.workers as f64;
        let has_time = self.reducing_time <= all_time.mul_f64(self.reduce_share);
        for index in order {
            let idle = self.idle_workers();
            let lane = &mut self.lanes[index];
            let backlog = &lane.campaign.backlog;
            let is_due = backlog.has_waiting() && has_worker && (has_time || backlog.is_urgent());
            let mut job = if is_due { None } else { lane.campaign.next_job(self.workers)? };
            // A visit that waits for an exec or a trial will soon have work again.
            if job.is_none() && (is_due || lane.busy_workers == 0 || lane.campaign.is_out_of_seeds()) {
                let backlog = &mut lane.campaign.backlog;
                let workers = if is_due || backlog.hits().count() > 1 { 1 } else { idle };
                job = backlog.start_reduction().map(|hit| Job::Reduce { hit: hit.into(), workers });
            }
            if let Some(job) = job {
                self.spawn(index, job);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn spawn(&mut self, lane: usize, job: Job) {
        let (is_reduction, workers) = match job {
            Job::Reduce { workers, .. } => (true, workers),
            _ => (false, 1),
        };
        self.lanes[lane].busy_workers += workers;
        self.reductions_running += usize::from(is_reduction);
        let (setup, subjects, store) =
            (self.lanes[lane].campaign.setup.clone(), self.subjects.clone(), self.store.clone());
        self.running.spawn_blocking(move || {
            let (started, cpu) = (Instant::now(), thread_cpu());
            let report = job.run(&setup, &subjects, &store);
            setup.context.other_cpu.add(thread_cpu() - cpu);
            Receipt { lane, workers, is_reduction, took: started.elapsed() * workers as u32, report }
        });
    }

    fn take(&mut self, receipt: Receipt) -> Result<()> {
        let lane = &mut self.lanes[receipt.lane];
        lane.busy_workers -= receipt.workers;
        lane.busy_time += receipt.took;
        if receipt.is_reduction {
            self.reductions_running -= 1;
            self.reducing_time += receipt.took;
        }
        match receipt.report {
            Ok(report) => lane.campaign.take(report),
            Err(error) if error.is::<Stopped>() => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// With a worker to spare, a campaign that runs nothing has nothing left to run.
    fn finish_idle_lanes(&mut self) -> Result<()> {
        let has_spare = self.idle_workers() > 0;
        for Lane { campaign, .. } in self.lanes.iter_mut().filter(|lane| lane.busy_workers == 0) {
            let is_over = has_spare
                || campaign.setup.context.stop.is_raised()
                || campaign.is_out_of_seeds() && !campaign.backlog.has_waiting();
            if campaign.status.state == State::Running && is_over && !self.ending.is_raised() {
                campaign.finish(State::Finished)?;
            }
        }
        Ok(())
    }

    fn running_campaigns(&mut self) -> impl Iterator<Item = &mut Campaign> {
        self.lanes.iter_mut().map(|lane| &mut lane.campaign).filter(|campaign| campaign.status.state == State::Running)
    }

    fn save(&mut self) -> Result<()> {
        let before = std::mem::replace(&mut self.own_cpu, thread_cpu());
        let spent = self.own_cpu - before;
        let share = spent / self.running_campaigns().count().max(1) as u32;
        self.running_campaigns().try_for_each(|campaign| {
            campaign.setup.context.other_cpu.add(share);
            campaign.save()
        })
    }

    fn statuses(&self) -> Vec<Status> {
        self.lanes.iter().map(|lane| lane.campaign.status.clone()).collect()
    }

    /// Ends every job, keeps what they still bring, and returns the first error.
    async fn finish(mut self, mut result: Result<()>, interruption: &Stop) -> Result<Summary> {
        self.ending.raise();
        while let Some(receipt) = self.running.join_next().await {
            result = result.and(receipt.context("a worker failed").and_then(|receipt| self.take(receipt)));
        }
        let state = match result {
            Err(_) => State::Failed,
            Ok(()) if interruption.is_raised() => State::Stopped,
            Ok(()) => State::Finished,
        };
        for campaign in self.running_campaigns() {
            result = result.and(campaign.finish(state));
        }
        result.map(|()| Summary { campaigns: self.statuses() })
    }
}
