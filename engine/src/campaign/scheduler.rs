//! The one loop that owns every campaign: it starts, saves and ends them.
//!
//! It waits only in its `select!`. Whatever may block is a worker's job, or a chore on a thread of its own.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use sherlock_config::Config;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

use super::books::{Books, UserChanges};
use super::plan::{ConfigFile, Plan, Revision};
use super::settings::RunSettings;
use super::setup::Setup;
use super::state::{Campaign, Ended};
use super::terminal::{Notice, Terminal};
use super::watch::Watch;
use super::workers::{Lane, Lanes, Workers, thread_cpu};
use crate::process::{Stop, give_back_free_memory, worker_count};
use crate::report::ci::RunReport;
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
    /// Whether this run has hit a bug, new or known, or leaves one pending that has passed its whole trial.
    ///
    /// With a baseline, only a regression counts.
    pub has_found_a_bug: bool,
    pub report: RunReport,
}

/// What a chore brings back. Chores take no worker, so that no reduction can hold up a heartbeat.
enum Chore {
    Watching(Watch),
    /// The revision is `None` if the file was not saved.
    Revised(ConfigFile, Option<Result<Box<Revision>>>),
    Started(Vec<(u64, Result<Lane>)>),
    Saved(u64, Books, Result<UserChanges>),
    Ended {
        is_latecomer: bool,
        ended: Box<Ended>,
    },
    Trimmed,
}

enum FileEvent {
    Config,
    /// In the seed folders of the campaign with this number.
    Seeds(u64),
}

pub struct Scheduler {
    lanes: Lanes,
    last_lane: u64,
    workers: Workers,
    chores: JoinSet<Chore>,
    /// How many chores are revising, starting or ending campaigns. Revisions and starts wait until there is none.
    changes_under_way: usize,
    file_events: (UnboundedSender<FileEvent>, UnboundedReceiver<FileEvent>),
    config: Config,
    config_file: Option<ConfigFile>,
    config_watch: Option<Watch>,
    /// These start once the campaigns that they replace have given up their names.
    waiting: Vec<(sherlock_config::Campaign, Setup)>,
    settings: RunSettings,
    is_fresh: bool,
    store: Store,
    terminal: Terminal,
    started: Instant,
    save_due: Instant,
    trim_due: Instant,
    own_cpu: Duration,
    ending: Stop,
    summary: Summary,
    /// The first error that ends the run, and the first of a campaign that has failed by itself.
    fatal: Option<anyhow::Error>,
    failure: Option<anyhow::Error>,
}

impl Scheduler {
    pub fn new(plan: Plan, revision: Revision, started: Instant, ending: Stop, terminal: Terminal) -> Self {
        let Plan { settings, is_fresh, store, config_file, .. } = plan;
        let mut scheduler = Self {
            lanes: Lanes::new(),
            last_lane: 0,
            workers: Workers::default(),
            chores: JoinSet::new(),
            changes_under_way: 0,
            file_events: mpsc::unbounded_channel(),
            config: Config::default(),
            config_file: config_file.clone(),
            config_watch: None,
            waiting: Vec::new(),
            settings,
            is_fresh,
            store,
            terminal,
            started,
            save_due: started,
            trim_due: started + TRIM_INTERVAL,
            own_cpu: Duration::ZERO,
            ending,
            summary: Summary::default(),
            fatal: None,
            failure: None,
        };
        scheduler.apply(revision);
        if let Some(file) = config_file {
            let events = scheduler.file_events.0.clone();
            scheduler
                .chores
                .spawn_blocking(move || Chore::Watching(file.watch(move || drop(events.send(FileEvent::Config)))));
        }
        scheduler
    }

    /// `interruption` is the user's own order to stop.
    pub async fn run(mut self, interruption: &Stop) -> Result<Summary> {
        let mut timer = tokio::time::interval(TICK);
        timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            if self.is_over() {
                self.ending.raise();
            }
            let is_ending = self.ending.is_raised();
            if is_ending {
                // What the jobs still bring is kept.
                let state = if interruption.is_raised() { State::Stopped } else { State::Finished };
                self.end_campaigns(state, |_| true);
                if self.lanes.is_empty() && self.chores.is_empty() {
                    return self.fatal.or(self.failure).map_or(Ok(self.summary), Err);
                }
            } else {
                self.start_what_is_due();
            }
            tokio::select! {
                Some(receipt) = self.workers.next_receipt() => self.workers.deliver(receipt?, &mut self.lanes),
                Some(chore) = self.chores.join_next() => self.take(chore?),
                Some(event) = self.file_events.1.recv() => self.note(&event),
                () = self.ending.raised(), if !is_ending => {}
                _ = timer.tick() => {}
            }
        }
    }

    fn has_the_awaited_bug(&self) -> bool {
        let has_a_bug = |lane: &Lane| lane.campaign.tally.has_found_a_bug();
        self.config.until_bug && (self.summary.has_found_a_bug || self.lanes.values().any(has_a_bug))
    }

    fn is_over(&self) -> bool {
        self.fatal.is_some()
            || self.config.time.is_some_and(|time| self.started.elapsed() >= time)
            || self.has_the_awaited_bug()
            || self.lanes.is_empty() && self.waiting.is_empty() && self.changes_under_way == 0
    }

    fn start_what_is_due(&mut self) {
        self.start_waiting_campaigns();
        self.follow_config_file();
        self.lanes.values_mut().for_each(|lane| lane.campaign.tick());
        while self.workers.idle() > 0 && self.workers.start_a_job(&mut self.lanes) {}
        // With a worker to spare, a campaign that runs nothing has nothing left to run.
        let has_spare = self.workers.idle() > 0;
        self.end_campaigns(State::Finished, |campaign| {
            let is_done = || has_spare || campaign.is_out_of_seeds() && !campaign.backlog.has_waiting();
            campaign.is_stopped() || campaign.takes_jobs() && is_done()
        });
        let now = Instant::now();
        if now >= self.save_due && !self.lanes.is_empty() {
            self.save_due = now + if self.settings.share.is_some() { TASK_SAVE_INTERVAL } else { SAVE_INTERVAL };
            self.save();
        }
        if now >= self.trim_due {
            self.trim_due = now + TRIM_INTERVAL;
            self.chores.spawn_blocking(|| {
                give_back_free_memory();
                Chore::Trimmed
            });
        }
    }

    fn note(&mut self, event: &FileEvent) {
        match event {
            FileEvent::Config => self.config_watch.iter_mut().for_each(Watch::note_event),
            FileEvent::Seeds(number) => {
                if let Some(lane) = self.lanes.get_mut(number) {
                    lane.campaign.note_change_of_seeds();
                }
            }
        }
    }

    fn take(&mut self, chore: Chore) {
        if matches!(chore, Chore::Revised(..) | Chore::Started(_) | Chore::Ended { .. }) {
            self.changes_under_way -= 1;
        }
        match chore {
            Chore::Watching(watch) => self.config_watch = Some(watch),
            Chore::Revised(file, revision) => {
                self.config_file = Some(file);
                let Some(revision) = revision.filter(|_| !self.ending.is_raised()) else { return };
                let problem = revision.map(|revision| self.apply(*revision)).err().map(|error| format!("{error:#}"));
                self.lanes.values_mut().for_each(|lane| lane.campaign.show_problem(problem.clone()));
            }
            Chore::Started(started) => {
                for (number, lane) in started {
                    match lane {
                        Ok(lane) => _ = self.lanes.insert(number, lane),
                        Err(error) => _ = self.fatal.get_or_insert(error),
                    }
                }
            }
            Chore::Saved(number, books, changes) => {
                let Some(lane) = self.lanes.get_mut(&number) else { return };
                lane.campaign.take_books(books);
                match changes {
                    Ok(changes) => lane.campaign.take_changes(changes),
                    Err(error) => _ = self.fatal.get_or_insert(error),
                }
            }
            Chore::Ended { is_latecomer, ended } => self.take_ended(*ended, is_latecomer),
            Chore::Trimmed => {}
        }
    }

    fn take_ended(&mut self, Ended { status, has_found_a_bug, report, failure, fatal }: Ended, is_latecomer: bool) {
        self.summary.has_found_a_bug |= has_found_a_bug;
        self.summary.campaigns.push(status);
        self.summary.report.campaigns.extend(report);
        self.failure = self.failure.take().or(failure);
        match fatal {
            Some(error) if is_latecomer => self.terminal.send(Notice::Warning(format!("{error:#}"))),
            Some(error) => _ = self.fatal.get_or_insert(error),
            None => {}
        }
    }

    fn follow_config_file(&mut self) {
        if self.changes_under_way > 0 || !self.config_watch.as_mut().is_some_and(Watch::is_due) {
            return;
        }
        let Some(mut file) = self.config_file.clone() else { return };
        let (current, settings, stop) = (self.config.campaigns.clone(), self.settings.clone(), self.ending.clone());
        self.changes_under_way += 1;
        self.chores.spawn_blocking(move || {
            let revision =
                file.load_if_saved().map(|config| Revision::new(current, config?, &settings, &stop).map(Box::new));
            Chore::Revised(file, revision)
        });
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

    fn start_waiting_campaigns(&mut self) {
        if self.waiting.is_empty() || self.changes_under_way > 0 || self.lanes.values().any(|lane| lane.table.is_none())
        {
            return;
        }
        let (waiting, is_latecomer) = (std::mem::take(&mut self.waiting), self.last_lane > 0);
        let numbers = self.last_lane + 1..;
        self.last_lane += waiting.len() as u64;
        let busy_time = self.lanes.values().map(|lane| lane.busy_time).min().unwrap_or_default();
        let (store, terminal, events) = (self.store.clone(), self.terminal.clone(), self.file_events.0.clone());
        let is_fresh = self.is_fresh && !is_latecomer;
        let config = self.config_file.as_ref().map(|file| file.path.display().to_string());
        let start = move |number: u64, table, setup| {
            let events = events.clone();
            let on_new_seeds = move || drop(events.send(FileEvent::Seeds(number)));
            let mut campaign = Campaign::start(setup, &store, is_fresh, terminal.clone(), on_new_seeds)?;
            campaign.tally.status.config.clone_from(&config);
            Ok(Lane { campaign, table: Some(table), is_latecomer, busy_workers: 0, busy_time })
        };
        self.changes_under_way += 1;
        self.chores.spawn_blocking(move || {
            Chore::Started(
                numbers.zip(waiting).map(|(number, (table, setup))| (number, start(number, table, setup))).collect(),
            )
        });
    }

    /// Ends each campaign that `is_over`, once it has no job and no chore under way.
    fn end_campaigns(&mut self, state: State, is_over: impl Fn(&Campaign) -> bool) {
        let had_its_time = !self.has_the_awaited_bug();
        let is_at_rest = |lane: &Lane| lane.busy_workers == 0 && !lane.campaign.is_writing();
        let ended = self.lanes.iter().filter(|(_, lane)| is_at_rest(lane) && is_over(&lane.campaign));
        for number in ended.map(|(number, _)| *number).collect::<Vec<_>>() {
            let Some(Lane { mut campaign, is_latecomer, .. }) = self.lanes.remove(&number) else { continue };
            if let Some(error) = &self.fatal {
                campaign.fail(anyhow!("{error:#}"));
            }
            self.changes_under_way += 1;
            self.chores.spawn_blocking(move || Chore::Ended {
                is_latecomer,
                ended: campaign.finish(state, had_its_time).into(),
            });
        }
    }

    fn save(&mut self) {
        let before = std::mem::replace(&mut self.own_cpu, thread_cpu());
        let share = (self.own_cpu - before) / self.lanes.len() as u32;
        for (&number, lane) in &mut self.lanes {
            lane.campaign.tools.setup.context.other_cpu.add(share);
            if let Some((mut books, page)) = lane.campaign.next_page() {
                self.chores.spawn_blocking(move || {
                    let changes = books.write(page);
                    Chore::Saved(number, books, changes)
                });
            }
        }
        let running = self.lanes.values().map(|lane| &lane.campaign.tally.status);
        self.terminal.send(Notice::Progress(self.summary.campaigns.iter().chain(running).cloned().collect()));
    }
}
