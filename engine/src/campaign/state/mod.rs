//! A running campaign: hands out jobs, takes in their reports, and obeys the user.

mod hits;
mod visits;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::backlog::Backlog;
use super::jobs::{Job, Report};
use super::queue::{SeedId, SeedQueue};
use super::setup::Setup;
use super::steering::Steering;
use super::tally::Tally;
use super::visit::{Turn, Visit};
use super::watch::Watch;
use crate::process::Stop;
use crate::store::{Order, Row, State, Store, Task};

pub struct Campaign {
    pub setup: Arc<Setup>,
    pub tally: Tally,
    pub backlog: Backlog,
    /// Whether its analyzer was replaced, and has yet to be opened again.
    pub is_outdated: bool,
    store: Store,
    task: Task,
    started: Instant,
    queue: SeedQueue,
    steering: Steering,
    seed_folders: Option<Watch>,
    seeds_due: Instant,
    visits: BTreeMap<u64, Visit>,
    last_visit: u64,
    rows: Vec<Row>,
    /// Stops the reductions under way, and nothing else.
    reductions: Stop,
    was_told_to_stop: bool,
    failure: Option<String>,
    was_answered: bool,
    /// The last reason for which a seed was left out.
    complaint: Option<String>,
}

impl Campaign {
    pub fn start(setup: Setup, store: &Store, is_fresh: bool) -> Result<Self> {
        let analyzer = setup.analyzer.clone();
        let (name, findings) = (setup.config.name.as_deref().unwrap_or(analyzer.name()), store.uncounted_findings()?);
        let mut task =
            store.open_task(&setup.share.as_ref().map_or(name.into(), |share| format!("{name}.{}", share.index)))?;
        let mut queue = SeedQueue::new(&setup);
        let earlier = task.earlier()?.filter(|(status, _)| !is_fresh && status.analyzer == analyzer.name());
        let earlier = earlier.map(|(status, progress)| {
            queue.resume(progress, &status);
            status
        });
        let resumption = earlier
            .as_ref()
            .map(|status| format!("going on from {} execs; --fresh starts the counts again", status.execs));
        if earlier.is_none() {
            task.begin_counts_again();
        }
        let mut campaign = Self {
            tally: Tally::new(task.name(), &setup, earlier),
            queue,
            is_outdated: false,
            steering: Steering::default(),
            seed_folders: setup.watch_seed_folders(),
            seeds_due: Instant::now(),
            reductions: setup.context.stop.child(),
            setup: Arc::new(setup),
            backlog: Backlog::default(),
            store: store.clone(),
            task,
            started: Instant::now(),
            visits: BTreeMap::new(),
            last_visit: 0,
            rows: Vec::new(),
            was_told_to_stop: false,
            failure: None,
            was_answered: false,
            complaint: None,
        };
        campaign.take_over_earlier_work(findings)?;
        let (seeds, random_seed) = (campaign.queue.len(), campaign.setup.random_seed);
        let noun = if seeds == 1 { "seed" } else { "seeds" };
        let more = if campaign.setup.generators.is_empty() { "" } else { " and on generated ones" };
        campaign.tell(&format!(
            "testing {} {} on {seeds} {noun}{more}, with -s {random_seed}",
            analyzer.name(),
            analyzer.version
        ));
        resumption.iter().for_each(|message| campaign.tell(message));
        Ok(campaign)
    }

    /// For the terminal as well as the log.
    fn tell(&self, message: &str) {
        tracing::info!("{}: {message}", self.tally.status.name);
        self.task.log.info(message);
    }

    fn warn(&self, message: &str) {
        tracing::info!("{}: {message}", self.tally.status.name);
        self.task.log.warn(message);
    }

    pub fn takes_jobs(&self) -> bool {
        self.is_running() && !self.is_outdated
    }

    pub fn needs_renewal(&self) -> bool {
        self.is_running() && self.is_outdated
    }

    fn is_running(&self) -> bool {
        self.tally.status.state == State::Running && !self.setup.context.stop.is_raised()
    }

    /// No job is under way. What the old analyzer has answered says nothing of the new one.
    fn renew(&mut self, setup: Setup) -> Result<()> {
        self.tell(&format!("{} was replaced; going on with {}", setup.analyzer.name(), setup.analyzer.version));
        std::mem::take(&mut self.visits).into_values().for_each(|visit| self.queue.put_back(visit.series.seed));
        self.queue.pardon_all();
        if setup.analyzer.version != self.setup.analyzer.version {
            self.publish_what_was_not_reduced()?;
            if self.backlog.has_waiting() {
                self.warn("the old version's hits stay pending; `sherlock min --bin` with that version reduces them");
            }
        }
        (self.setup, self.backlog, self.is_outdated) = (setup.into(), Backlog::default(), false);
        self.take_over_earlier_work(self.store.uncounted_findings()?)
    }

    /// The next job that is not a reduction.
    pub fn next_job(&mut self, workers: usize) -> Option<Job> {
        if self.seed_folders.as_mut().is_some_and(Watch::is_due) {
            return Some(Job::List);
        }
        // A visit that ends may begin another.
        let mut id = 0;
        while let Some((&next, visit)) = self.visits.range_mut(id..).next() {
            let seed = visit.series.seed;
            id = next;
            match visit.turn(&self.setup, workers) {
                Turn::Run(step, limit) => return Some(Job::Ask { visit: id, step, limit }),
                Turn::Ruled(step, exec, ruling) => {
                    if let Some(job) = self.take_ruling(id, seed, step, &exec, ruling) {
                        return Some(job);
                    }
                }
                Turn::Wait => id += 1,
                Turn::Done => self.end_visit(id),
            }
        }
        // Each open visit holds a seed's witnesses in memory.
        let next = if self.visits.len() < 2 * workers { self.queue.next(&self.steering) } else { None };
        next.map(|(seed, pass)| Job::Prepare { seed, source: self.queue.source(seed), pass })
    }

    pub fn next_reduction(&mut self, workers: usize) -> Option<Job> {
        self.backlog.start_reduction().map(|hit| Job::Reduce {
            hit: hit.into(),
            workers,
            stop: self.reductions.clone(),
        })
    }

    pub fn take(&mut self, report: Report) -> Result<()> {
        match report {
            Report::Listed(files) => match self.queue.admit(files)[..] {
                [] => {}
                [seed] => self.tell(&format!("{} joins the seeds", self.path_of(SeedId::File(seed)))),
                ref seeds => self.tell(&format!("{} files join the seeds", seeds.len())),
            },
            Report::Prepared { seed, pass, modified, prepared, took } => {
                self.queue.mark_prepared(seed, modified);
                self.take_seed(seed, pass, prepared, took);
            }
            Report::Renewed(setup) => self.renew(*setup)?,
            Report::Taught => {}
            Report::Answered { visit, step, answered, dropped } => {
                for dropped in dropped {
                    self.warn(&dropped.to_string());
                }
                if let Some(visit) = self.visits.get_mut(&visit) {
                    visit.receive(step, answered);
                }
            }
            Report::Tried { trial, hit } => self.take_trial(*trial, hit)?,
            Report::Vetted { folder, has_passed } => self.backlog.end_vetting(&folder, has_passed),
            Report::Postponed(hit) => self.backlog.postpone(*hit),
            Report::Reduced { hit, bundle, execs } => self.take_reduction(*hit, bundle, execs)?,
        }
        Ok(())
    }

    /// Whether all that is left to do is to reduce.
    pub fn is_out_of_seeds(&self) -> bool {
        self.visits.is_empty() && self.queue.is_exhausted()
    }

    pub fn tick(&mut self) {
        self.tally.tick(&self.setup);
        if self.setup.config.time.is_some_and(|limit| self.tally.elapsed_s() >= limit.as_secs_f64()) {
            self.setup.context.stop.raise();
        }
    }

    pub fn take_order(&mut self) {
        let is_stopped = self.tally.status.job.as_ref().is_some_and(|job| self.store.is_array_stopped(job));
        is_stopped.then_some(Order::Stop).or_else(|| self.task.order()).into_iter().for_each(|order| self.obey(order));
    }

    pub fn obey(&mut self, order: Order) {
        match (order, self.tally.status.state) {
            (Order::Stop, _) => {
                self.was_told_to_stop = true;
                self.setup.context.stop.raise();
            }
            (Order::Pause, State::Running) => {
                self.tally.status.state = State::Paused;
                std::mem::replace(&mut self.reductions, self.setup.context.stop.child()).raise();
                self.tell("paused");
            }
            (Order::Resume, State::Paused) => {
                self.tally.status.state = State::Running;
                self.tell("resumed");
            }
            _ => {}
        }
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        self.failure.get_or_insert(format!("{error:#}"));
        self.setup.context.stop.raise();
    }

    /// A mistake in the configuration file, or `None` once that is mended.
    pub fn show_problem(&mut self, problem: Option<String>) {
        if let Some(problem) = &problem {
            self.warn(&format!("going on unchanged: {problem}"));
        }
        self.tally.status.problem = problem;
    }

    /// Writes the rows and the status.
    pub fn save(&mut self) -> Result<()> {
        let pending = self.backlog.hits().filter(|hit| hit.finding.is_none()).count();
        self.tally.sum_up(&self.setup, &self.queue, pending);
        if !self.rows.is_empty() {
            let shared_with = Some(&self.store).filter(|_| self.setup.share.is_none());
            self.task.append_rows(&std::mem::take(&mut self.rows), shared_with)?;
        }
        if Instant::now() >= self.seeds_due || !self.tally.status.state.is_alive() {
            let progress = self.queue.progress(self.is_out_of_seeds());
            // A long list is written less often.
            self.seeds_due = Instant::now() + Duration::from_millis(2 * progress.seeds.len() as u64);
            self.task.write_progress(&progress, &self.tally.status)?;
        }
        self.task.write_status(&self.tally.status)
    }

    /// Fails if the campaign ended by itself without a seed that it could use.
    pub fn finish(&mut self, state: State) -> Result<()> {
        self.publish_what_was_not_reduced()?;
        let is_void = !self.was_answered && self.queue.skipped >= self.queue.len();
        let failure = self.complaint.as_ref().filter(|_| is_void).map(|complaint| match self.queue.len() {
            1 => format!("no usable seed: {complaint}"),
            count => format!("no usable seed among the {count} given; the last was {complaint}"),
        });
        let status = &mut self.tally.status;
        status.problem = self.failure.take().or(failure.clone());
        status.state = match state {
            _ if status.problem.is_some() => State::Failed,
            State::Finished if self.was_told_to_stop => State::Stopped,
            other => other,
        };
        match &status.problem {
            Some(problem) => self.task.log.warn(&format!("failed: {problem}")),
            None => self.task.log.info(status.state.name()),
        }
        self.save()?;
        failure.map_or(Ok(()), |failure| bail!(failure))
    }
}
