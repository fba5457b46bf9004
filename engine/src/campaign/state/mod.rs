//! A running campaign: hands out jobs, takes in their reports, and obeys the user.
//!
//! Only `lifecycle` touches the disk. The rest notes what is to be written, so that the scheduler never waits.

mod gate;
mod hits;
mod lifecycle;
mod recovery;
mod scouting;
mod visits;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

pub use lifecycle::Ended;

use super::backlog::{Backlog, Hit, HitId};
use super::books::{Books, Entry, Page, UserChanges};
use super::duplicates::Duplicates;
use super::guidance::{Guidance, Saved};
use super::jobs::{Job, Report, Tools};
use super::outage::OutageWait;
use super::queue::{SeedId, SeedQueue, Turn};
use super::screening::Screening;
use super::setbacks::SetbackPace;
use super::steering::Steering;
use super::tally::Tally;
use super::terminal::{Notice, Terminal};
use super::visit::{Visit, VisitSeries};
use super::watch::Watch;
use crate::pipeline::Fate;
use crate::process::Stop;
use crate::store::{Order, Row, State};

/// The list of blocks is long, and what a kill loses of it is soon found again.
const COVERAGE_SAVE_INTERVAL: Duration = Duration::from_secs(5);

pub struct Campaign {
    pub tools: Tools,
    pub tally: Tally,
    pub backlog: Backlog,
    /// `None` while a page is being written.
    books: Option<Books>,
    entries: Vec<Entry>,
    rows: Vec<Row>,
    progress_due: Instant,
    terminal: Terminal,
    started: Instant,
    queue: SeedQueue,
    steering: Steering,
    /// `None` without coverage.
    guidance: Option<Guidance>,
    /// What it had before a build without coverage, for the next that has some.
    dormant_corpus: Saved,
    coverage_due: Instant,
    /// When it next looks at another task's corpus, and how often it has.
    borrowing: (Instant, u32),
    duplicates: Duplicates,
    screening: Screening,
    setback_pace: SetbackPace,
    /// The regressions of earlier runs that this build no longer has.
    mended: BTreeSet<u64>,
    /// How many of this run's suspicions the baseline has shared.
    shared_suspicions: u64,
    seed_folders: Option<Watch>,
    visits: BTreeMap<u64, Visit>,
    last_visit: u64,
    /// It stops the reductions under way, and nothing else.
    reductions: Stop,
    /// Whether its analyzer was replaced, and has yet to be opened again.
    is_outdated: bool,
    outage: Option<OutageWait>,
    /// They come first: those that an outage has cut off, and the trials that no visit hands out.
    held_jobs: VecDeque<Job>,
    was_told_to_stop: bool,
    failure: Option<anyhow::Error>,
    /// Whether any iteration of this run got an answer.
    was_answered: bool,
    /// Whether a version that has since been replaced has left a hit that passed its whole trial.
    has_left_a_true_bug: bool,
    /// What happened at the last exec that got none.
    last_silence: Option<String>,
    /// The last reason for which a seed was left out.
    complaint: Option<String>,
}

impl Campaign {
    fn log(&mut self, message: String) {
        self.entries.push(Entry::Info(message));
    }

    /// For the terminal as well as the log.
    fn tell(&mut self, message: String) {
        self.terminal.send(Notice::Message(format!("{}: {message}", self.tally.status.name)));
        self.log(message);
    }

    fn warn(&mut self, message: String) {
        self.terminal.send(Notice::Message(format!("{}: {message}", self.tally.status.name)));
        self.entries.push(Entry::Warning(message));
    }

    pub fn is_stopped(&self) -> bool {
        self.tools.setup.context.stop.is_raised()
    }

    fn is_running(&self) -> bool {
        self.tally.status.state == State::Running && !self.is_stopped()
    }

    pub fn takes_jobs(&self) -> bool {
        self.is_running() && !self.is_outdated && self.outage.is_none()
    }

    /// The next job that is not a reduction.
    pub fn next_job(&mut self, workers: usize) -> Option<Job> {
        if let Some(job) = self.held_jobs.pop_front() {
            return Some(job);
        }
        if self.seed_folders.as_mut().is_some_and(Watch::is_due) {
            return Some(Job::List { skipped: self.queue.skipped_files() });
        }
        if let Some(job) = self.next_job_of_a_visit(workers) {
            return Some(job);
        }
        if let Some(job) = self.next_borrowing() {
            return Some(job);
        }
        // Each open visit holds a seed's witnesses in memory.
        if self.visits.len() >= 2 * workers {
            return None;
        }
        let guidance =
            self.guidance.as_mut().filter(|_| self.tools.setup.mutates() && !self.queue.supply.is_exhausted());
        match self.queue.next(&self.steering, guidance)? {
            Turn::Prepare(seed, text, pass) => Some(Job::Prepare { seed, text, pass }),
            Turn::Scout => self.scouting_job(),
        }
    }

    pub fn take(&mut self, report: Report) {
        match report {
            Report::Listed { files, saved_again } => match self.queue.admit(files, saved_again)[..] {
                [] => {}
                [seed] => self.tell(format!("{} joins the seeds", self.path_of(SeedId::File(seed)))),
                ref seeds => self.tell(format!("{} files join the seeds", seeds.len())),
            },
            Report::Prepared { seed, pass, modified, prepared, options, took } => {
                self.queue.mark_prepared(seed, modified);
                self.credit(seed, &[], 0.0, took);
                match prepared {
                    Ok(prepared) => self.begin_visit(VisitSeries::new(seed, prepared, pass, options, took)),
                    Err(reason) => self.pass_over(seed, &reason),
                }
            }
            Report::Scouted { parents, scouted, dropped, took } => {
                dropped.iter().for_each(|dropped| self.warn(dropped.to_string()));
                self.take_scouted(&parents, scouted, took);
            }
            Report::Borrowed(saved) => self.take_saved(saved),
            Report::Renewed { setup, listed, earlier } => self.renew(*setup, &listed, *earlier),
            Report::Probed => self.end_outage(),
            Report::Taught => {}
            Report::Answered { visit, iteration, answered, dropped } => {
                for dropped in dropped {
                    self.warn(dropped.to_string());
                }
                self.take_answer(visit, iteration, answered);
            }
            Report::Unshared(trial) => self.take_unshared(*trial),
            Report::Shared { visit, seed, row } => self.take_shared(visit, seed, *row),
            Report::Tried { visit, seed, row, profile, hit } => self.take_trial(visit, seed, *row, *profile, hit),
            Report::Vetted { hit, outcome } => self.backlog.end_vetting(hit, outcome),
            Report::Reduced { hit, fate, other_bugs, execs } => {
                if matches!(fate, Fate::Filed { is_new: false, .. }) {
                    self.screening.note_waste(execs, self.tally.status.iterations);
                }
                self.take_fate(hit, fate);
                for (number, record) in other_bugs {
                    self.add_to_backlog(Hit::new(HitId::Pending(number), record));
                }
            }
        }
    }

    pub fn note_change_of_seeds(&mut self) {
        if let Some(watch) = &mut self.seed_folders {
            watch.note_event();
        }
    }

    /// Whether all that is left to do is to reduce.
    pub fn is_out_of_seeds(&self) -> bool {
        self.visits.is_empty() && self.queue.is_exhausted()
    }

    pub fn tick(&mut self) {
        let setup = &self.tools.setup;
        self.tally.tick(setup);
        if setup.config.time.is_some_and(|limit| self.tally.elapsed_s() >= limit.as_secs_f64()) {
            setup.context.stop.raise();
        }
    }

    pub fn obey(&mut self, order: Order) {
        match (order, self.tally.status.state) {
            (Order::Stop, _) => {
                self.was_told_to_stop = true;
                self.tools.setup.context.stop.raise();
            }
            (Order::Pause, State::Running) => {
                self.tally.status.state = State::Paused;
                std::mem::replace(&mut self.reductions, self.tools.setup.context.stop.child()).raise();
                self.tell("paused".into());
            }
            (Order::Resume, State::Paused) => {
                self.tally.status.state = State::Running;
                // The pause may have been for mending the analyzer, and does not count against it.
                self.outage = None;
                self.tell("resumed".into());
            }
            _ => {}
        }
    }

    pub fn fail(&mut self, error: anyhow::Error) {
        self.failure.get_or_insert(error);
        self.tools.setup.context.stop.raise();
    }

    /// A mistake in the configuration file, or `None` once that is mended.
    pub fn show_problem(&mut self, problem: Option<String>) {
        if let Some(problem) = &problem {
            self.warn(format!("going on unchanged: {problem}"));
        }
        self.tally.status.problem = problem;
    }

    pub fn is_writing(&self) -> bool {
        self.books.is_none()
    }

    /// What is to be written, and the books to write it with. `None` while the last page is still being written.
    pub fn next_page(&mut self) -> Option<(Books, Page)> {
        Some((self.books.take()?, self.page()))
    }

    fn page(&mut self) -> Page {
        let now = Instant::now();
        self.tally.sum_up(&self.tools.setup, &self.queue, self.backlog.pending_count());
        let is_alive = self.tally.status.state.is_alive();
        let outage = self.outage.as_ref().filter(|_| is_alive);
        self.tally.status.waiting = outage.map(|outage| format!("waiting: {}", outage.describe(now)));
        let progress = (now >= self.progress_due || !is_alive).then(|| self.queue.progress(self.is_out_of_seeds()));
        if let Some(progress) = &progress {
            // A long list is written less often.
            self.progress_due = now + Duration::from_millis(2 * progress.seeds.len() as u64);
        }
        self.tally.note_coverage(self.guidance.as_ref());
        let is_due = now >= self.coverage_due || !is_alive;
        let coverage = self.guidance.as_mut().filter(|_| is_due).and_then(Guidance::saved_if_changed);
        if coverage.is_some() {
            self.coverage_due = now + COVERAGE_SAVE_INTERVAL;
        }
        Page {
            coverage: coverage.map(|saved| (saved, self.tools.setup.clone())),
            entries: std::mem::take(&mut self.entries),
            rows: std::mem::take(&mut self.rows),
            progress,
            status: self.tally.status.clone(),
            finding_ids: self
                .tally
                .finding_ids()
                .chain(self.duplicates.finding_ids())
                .chain(self.steering.known.finding_ids())
                .collect(),
        }
    }

    pub fn take_books(&mut self, books: Books) {
        self.books = Some(books);
    }

    pub fn take_changes(&mut self, UserChanges { order, gone_findings }: UserChanges) {
        for (id, successor) in gone_findings {
            self.tally.replace_finding(id, successor);
            self.duplicates.forget_finding(id);
            self.steering.known.replace(id, successor);
        }
        if let Some(order) = order {
            self.obey(order);
        }
    }
}
