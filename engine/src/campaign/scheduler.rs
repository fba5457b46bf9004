//! The one loop that owns every campaign: it starts, saves and ends them.

use std::time::{Duration, Instant};

use anyhow::Result;
use sherlock_config::Config;
use tokio::task::{JoinHandle, spawn_blocking};

use super::plan::{ConfigFile, Plan, Revision, RunSettings};
use super::setup::Setup;
use super::share::Share;
use super::state::Campaign;
use super::subjects::Subjects;
use super::workers::{Lane, Lanes, Workers, thread_cpu};
use crate::native::{self, Toolchain};
use crate::process::{Context, STACK_SIZE, Stop, Stopped, worker_count};
use crate::store::{Order, State, Status, Store};

const TICK: Duration = Duration::from_millis(100);
const SAVE_INTERVAL: Duration = Duration::from_millis(500);
/// For a cluster's tasks, which share a file system.
const TASK_SAVE_INTERVAL: Duration = Duration::from_secs(5);
const TRIM_INTERVAL: Duration = Duration::from_secs(5);
const DEFAULT_REDUCE_SHARE: f64 = 0.5;

/// How the campaigns ended.
#[derive(Default)]
#[non_exhaustive]
pub struct Summary {
    /// With the counts of their earlier runs.
    pub campaigns: Vec<Status>,
    /// Whether this run has hit a bug, new or known.
    pub has_found_a_bug: bool,
}

/// Runs until the campaigns are done, their time is up, or `stop` is raised.
///
/// It blocks the calling thread, and tells `on_progress` of the campaigns about twice a second.
pub fn run(plan: Plan, stop: &Stop, on_progress: &mut dyn FnMut(&[Status])) -> Result<Summary> {
    match &plan.settings.share {
        // `submit` has looked at the whole folder, which not every task can afford.
        Some(Share { job: Some(job), index, count }) => {
            if plan.store.is_array_stopped(job) {
                return Ok(Summary::default());
            }
            plan.store.note_array(job, *count)?;
            plan.store.note_task(job, *index)?;
        }
        _ => plan.store.check_format()?,
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        // The workers are counted here, since their number may change.
        .max_blocking_threads(u16::MAX.into())
        .thread_stack_size(STACK_SIZE)
        .build()?;
    let result = runtime.block_on(async {
        let mut scheduler = Scheduler::start(plan, stop.child()).await?;
        let result = scheduler.run(on_progress).await;
        scheduler.finish(result, stop).await
    });
    match result {
        Err(error) if error.is::<Stopped>() => Ok(Summary::default()),
        other => other,
    }
}

/// glibc would keep for each thread the most that it ever needed, which also slows every fork.
fn give_back_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: takes a plain number.
    unsafe {
        libc::malloc_trim(0)
    };
}

struct Scheduler {
    lanes: Lanes,
    last_lane: u64,
    ended: Summary,
    workers: Workers,
    config: Config,
    settings: RunSettings,
    is_fresh: bool,
    store: Store,
    source: Option<ConfigFile>,
    revising: Option<JoinHandle<Result<Revision>>>,
    /// These start once the campaigns that they replace have given up their names.
    waiting: Vec<(sherlock_config::Campaign, Setup)>,
    started: Instant,
    ending: Stop,
    own_cpu: Duration,
}

impl Scheduler {
    async fn start(plan: Plan, ending: Stop) -> Result<Self> {
        let (Plan { config, settings, is_fresh, store, source }, started) = (plan, Instant::now());
        let (time, common, stop) = (config.time, settings.clone(), ending.clone());
        let checks = spawn_blocking(move || -> Result<_> {
            Ok((Revision::first(config, &common, &stop)?, Toolchain::detect(&Context::until(&stop))?))
        });
        let Ok(checked) = tokio::time::timeout(time.unwrap_or(Duration::MAX), checks).await else {
            ending.raise();
            return Err(Stopped.into());
        };
        let (revision, toolchain) = checked??;
        if let Some(shortcoming) = toolchain.shortcoming() {
            tracing::warn!("{shortcoming}");
        }
        if let Some(risk) = native::risk_of_random_crashes() {
            tracing::warn!("{risk}");
        }
        let mut scheduler = Self {
            lanes: Lanes::new(),
            last_lane: 0,
            ended: Summary::default(),
            workers: Workers::new(Subjects::new(toolchain), store.clone()),
            config: Config::default(),
            settings,
            is_fresh,
            store,
            source,
            revising: None,
            waiting: Vec::new(),
            started,
            ending,
            own_cpu: Duration::ZERO,
        };
        scheduler.apply(revision);
        scheduler.start_waiting_campaigns()?;
        Ok(scheduler)
    }

    async fn run(&mut self, on_progress: &mut dyn FnMut(&[Status])) -> Result<()> {
        let (mut saved, mut trimmed): (Option<Instant>, _) = (None, Instant::now());
        let save_interval = if self.settings.share.is_some() { TASK_SAVE_INTERVAL } else { SAVE_INTERVAL };
        while !self.is_over() {
            self.follow_source().await?;
            self.start_waiting_campaigns()?;
            self.campaigns().for_each(Campaign::tick);
            while self.workers.idle() > 0 && self.workers.start_a_job(&mut self.lanes) {}
            self.end_idle_campaigns()?;
            if saved.is_none_or(|saved| saved.elapsed() >= save_interval) {
                saved = Some(Instant::now());
                self.save()?;
                on_progress(&self.statuses());
            }
            if trimmed.elapsed() >= TRIM_INTERVAL {
                trimmed = Instant::now();
                give_back_free_memory();
            }
            self.workers.collect(&mut self.lanes, TICK).await?;
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        let has_bug =
            || self.ended.has_found_a_bug || self.lanes.values().any(|lane| lane.campaign.tally.has_found_a_bug());
        self.ending.is_raised()
            || self.config.time.is_some_and(|time| self.started.elapsed() >= time)
            || self.config.until_bug && has_bug()
            || self.lanes.is_empty() && self.waiting.is_empty() && self.revising.is_none()
    }

    fn campaigns(&mut self) -> impl Iterator<Item = &mut Campaign> {
        self.lanes.values_mut().map(|lane| &mut lane.campaign)
    }

    async fn follow_source(&mut self) -> Result<()> {
        if let Some(revising) = self.revising.take_if(|revising| revising.is_finished()) {
            let problem = match revising.await? {
                Ok(revision) => {
                    self.apply(revision);
                    None
                }
                Err(error) => Some(format!("{error:#}")),
            };
            self.campaigns().for_each(|campaign| campaign.show_problem(problem.clone()));
        }
        if let Some(source) = self.source.as_mut().filter(|_| self.revising.is_none())
            && source.was_saved()
        {
            let (load, current) = (source.load.clone(), self.config.campaigns.clone());
            let (settings, stop) = (self.settings.clone(), self.ending.clone());
            self.revising = Some(spawn_blocking(move || Revision::new(current, load()?, &settings, &stop)));
        }
        Ok(())
    }

    fn apply(&mut self, Revision { config, removed, added }: Revision) {
        for table in removed {
            if let Some(unstarted) = self.waiting.iter().position(|(other, _)| *other == table) {
                self.waiting.remove(unstarted);
            } else if let Some(lane) = self.lanes.values_mut().rfind(|lane| lane.table.as_ref() == Some(&table)) {
                lane.table = None;
                lane.campaign.obey(Order::Stop);
            }
        }
        self.waiting.extend(added);
        self.workers.count = worker_count(config.jobs);
        self.workers.reduce_share = config.reduce_share.unwrap_or(DEFAULT_REDUCE_SHARE);
        self.config = config;
    }

    fn start_waiting_campaigns(&mut self) -> Result<()> {
        if self.waiting.is_empty() || self.lanes.values().any(|lane| lane.table.is_none()) {
            return Ok(());
        }
        let is_latecomer = self.last_lane > 0;
        let busy_time = self.lanes.values().map(|lane| lane.busy_time).min().unwrap_or_default();
        for (table, setup) in std::mem::take(&mut self.waiting) {
            let mut campaign = Campaign::start(setup, &self.store, self.is_fresh && !is_latecomer)?;
            campaign.tally.status.config = self.source.as_ref().map(|source| source.file.display().to_string());
            self.last_lane += 1;
            let lane = Lane { campaign, table: Some(table), is_latecomer, busy_workers: 0, busy_time };
            self.lanes.insert(self.last_lane, lane);
        }
        Ok(())
    }

    fn end_idle_campaigns(&mut self) -> Result<()> {
        // With a worker to spare, a campaign that runs nothing has nothing left to run.
        let has_spare = self.workers.idle() > 0;
        let is_over = |Lane { campaign, busy_workers, .. }: &Lane| {
            let is_done = || has_spare || campaign.is_out_of_seeds() && !campaign.backlog.has_waiting();
            *busy_workers == 0 && (campaign.setup.context.stop.is_raised() || campaign.takes_jobs() && is_done())
        };
        while let Some(number) = self.lanes.iter().find(|(_, lane)| is_over(lane)).map(|(number, _)| *number)
            && !self.ending.is_raised()
        {
            self.end(number, State::Finished)?;
        }
        Ok(())
    }

    fn end(&mut self, number: u64, state: State) -> Result<()> {
        let Some(mut lane) = self.lanes.remove(&number) else { return Ok(()) };
        let result = lane.campaign.finish(state);
        self.ended.has_found_a_bug |= lane.campaign.tally.has_found_a_bug();
        self.ended.campaigns.push(lane.campaign.tally.status);
        match result {
            Err(error) if lane.is_latecomer => tracing::warn!("{error:#}"),
            other => other?,
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let before = std::mem::replace(&mut self.own_cpu, thread_cpu());
        let share = (self.own_cpu - before) / self.lanes.len().max(1) as u32;
        self.campaigns().try_for_each(|campaign| {
            campaign.setup.context.other_cpu.add(share);
            campaign.take_order();
            campaign.save()
        })
    }

    fn statuses(&self) -> Vec<Status> {
        self.ended
            .campaigns
            .iter()
            .chain(self.lanes.values().map(|lane| &lane.campaign.tally.status))
            .cloned()
            .collect()
    }

    /// Ends every job, keeps what they still bring, and returns the first error.
    async fn finish(mut self, mut result: Result<()>, interruption: &Stop) -> Result<Summary> {
        self.ending.raise();
        while !self.workers.are_at_rest() {
            result = result.and(self.workers.collect(&mut self.lanes, TICK).await);
        }
        let state = match &result {
            Err(error) => {
                self.campaigns().for_each(|campaign| campaign.fail(error));
                State::Failed
            }
            Ok(()) if interruption.is_raised() => State::Stopped,
            Ok(()) => State::Finished,
        };
        while let Some(&number) = self.lanes.keys().next() {
            result = result.and(self.end(number, state));
        }
        result.and(self.workers.failure.map_or(Ok(()), Err)).map(|()| self.ended)
    }
}
