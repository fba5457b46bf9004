//! The start and the end of a campaign. Both read and write its files, so the scheduler has other threads call them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context as _, Result, anyhow};

use super::Campaign;
use crate::campaign::backlog::{Backlog, HitId};
use crate::campaign::books::{Books, EarlierWork, Entry};
use crate::campaign::duplicates::Duplicates;
use crate::campaign::guidance::Saved;
use crate::campaign::jobs::Tools;
use crate::campaign::queue::SeedQueue;
use crate::campaign::setup::Setup;
use crate::campaign::steering::Steering;
use crate::campaign::tally::Tally;
use crate::campaign::terminal::Terminal;
use crate::pipeline::list_unreduced;
use crate::report::ci::CampaignReport;
use crate::store::{State, Status, Store};

/// What is left of a campaign.
pub struct Ended {
    pub status: Status,
    /// Whether this run has hit a finding that is a bug, or leaves a hit pending that has passed its whole trial.
    pub has_found_a_bug: bool,
    /// `None` if its findings cannot be read.
    pub report: Option<CampaignReport>,
    /// Why it failed. That ends no other campaign, but makes the run fail in the end.
    pub failure: Option<anyhow::Error>,
    /// An error that ends the run: it had no usable seed, or its files could not be written.
    pub fatal: Option<anyhow::Error>,
}

impl Campaign {
    /// `on_new_seeds` is called, from another thread, when its seed folders may have changed.
    pub fn start(
        setup: Setup,
        store: &Store,
        is_fresh: bool,
        terminal: Terminal,
        on_new_seeds: impl Fn() + Send + 'static,
    ) -> Result<Self> {
        let analyzer = setup.analyzer.clone();
        let name = setup.config.name.as_deref().unwrap_or(analyzer.name());
        let name = setup.run.share.as_ref().map_or(name.into(), |share| format!("{name}.{}", share.index));
        let task = Arc::new(store.open_task(&name)?);
        let mut queue = SeedQueue::new(&setup);
        let earlier = task.earlier()?.filter(|(status, _)| !is_fresh && status.analyzer == analyzer.name());
        let earlier = earlier.map(|(status, progress)| {
            queue.resume(progress, &status);
            status
        });
        let earlier_execs = earlier.as_ref().map(|status| status.execs);
        let mut saved = if setup.tracer.is_some() {
            Saved::read(store, &task.name(), &setup, |_, _| true)?
        } else {
            Saved::default()
        };
        if earlier.is_none() {
            task.begin_counts_again();
            // The programs stay, and are run again.
            saved.digest.clear();
        }
        let tools = Tools { setup: setup.into(), store: store.clone(), task: task.clone() };
        let (setup, rechecked) = (tools.setup.clone(), tools.recheck_regressions()?);
        let earlier_work = EarlierWork::read(&setup, store, &task)?;
        let (seeds, random_seed) = (queue.len(), setup.random_seed);
        let more = if setup.generators.is_empty() { "" } else { " and on generated ones" };
        let mut campaign = Self {
            tally: Tally::new(task.name(), &setup, earlier),
            backlog: Backlog::default(),
            books: Some(Books::new(store.clone(), task.clone())),
            entries: Vec::new(),
            rows: Vec::new(),
            progress_due: Instant::now(),
            terminal,
            started: Instant::now(),
            queue,
            steering: Steering::default(),
            guidance: None,
            dormant_corpus: Saved::default(),
            coverage_due: Instant::now(),
            borrowing: (Instant::now(), 0),
            duplicates: Duplicates::default(),
            screening: Default::default(),
            setback_pace: Default::default(),
            mended: BTreeSet::new(),
            shared_suspicions: 0,
            seed_folders: setup.watch_seed_folders(on_new_seeds),
            visits: BTreeMap::new(),
            last_visit: 0,
            reductions: setup.context.stop.child(),
            is_outdated: false,
            outage: None,
            held_jobs: VecDeque::new(),
            was_told_to_stop: false,
            failure: None,
            was_answered: false,
            has_left_a_true_bug: false,
            last_silence: None,
            complaint: None,
            tools,
        };
        campaign.take_over(earlier_work);
        let (name, version, noun) = (analyzer.name(), &analyzer.version, if seeds == 1 { "seed" } else { "seeds" });
        let against = setup.baseline.as_ref().map(|it| format!(" against the baseline {}", it.analyzer.version));
        let against = against.unwrap_or_default();
        campaign.tell(format!("testing {name} {version}{against} on {seeds} {noun}{more}, with -s {random_seed}"));
        campaign.take_rechecked(rechecked);
        campaign.tools.setup.clone().focus.descriptions.iter().for_each(|sentence| campaign.tell(sentence.clone()));
        if let Some(execs) = earlier_execs {
            campaign.tell(format!("going on from {execs} execs; --fresh starts the counts again"));
        }
        campaign.start_guidance(saved);
        Ok(campaign)
    }

    /// No job of its own is under way, and no page is being written.
    ///
    /// Its analyzer is blamed for a lack of answers only if it `had_its_time`, and no bug elsewhere ended the run.
    pub fn finish(mut self, state: State, had_its_time: bool) -> Ended {
        for job in std::mem::take(&mut self.held_jobs) {
            self.give_up(job);
        }
        let written = self.write_now().and_then(|()| self.list_what_was_not_reduced());
        let state = if state == State::Finished && self.was_told_to_stop { State::Stopped } else { state };
        let mut fatal = written.err().or(self.lack_of_seeds());
        // A gate that is stopped before its first answer has not passed either.
        let owes_an_answer = state == State::Finished || self.tools.setup.baseline.is_some();
        if owes_an_answer && had_its_time && fatal.is_none() && self.failure.is_none() {
            self.failure = self.lack_of_answers();
        }
        let status = &mut self.tally.status;
        status.problem = self.failure.as_ref().or(fatal.as_ref()).map(|error| format!("{error:#}"));
        status.state = if status.problem.is_some() { State::Failed } else { state };
        self.entries.push(match &status.problem {
            Some(problem) => Entry::Warning(format!("failed: {problem}")),
            None => Entry::Info(status.state.name().into()),
        });
        fatal = fatal.or(self.write_now().err());
        let report = self.report().map_err(|error| fatal.get_or_insert(error)).ok();
        Ended {
            has_found_a_bug: self.has_found_a_bug(),
            status: self.tally.status,
            report,
            failure: self.failure,
            fatal,
        }
    }

    fn has_found_a_bug(&self) -> bool {
        self.tally.has_found_a_bug() || self.backlog.true_bug_count() > 0 || self.has_left_a_true_bug
    }

    fn write_now(&mut self) -> Result<()> {
        let (mut books, page) = self.next_page().context("a campaign ended while its files were being written")?;
        let changes = books.write(page);
        self.take_books(books);
        for (id, successor) in changes?.gone_findings {
            self.tally.replace_finding(id, successor);
        }
        Ok(())
    }

    /// A short run must not end with a true hit of some kind and nothing to show for it.
    fn list_what_was_not_reduced(&mut self) -> Result<()> {
        for (hit, record) in self.listable_hits() {
            if let Some(id) = list_unreduced(hit, &self.tools.task, &self.tools.store)? {
                self.backlog.remove(HitId::Pending(hit));
                self.note_finding(id, &record, true);
            }
        }
        Ok(())
    }

    fn lack_of_seeds(&self) -> Option<anyhow::Error> {
        let is_void = !self.was_answered && self.queue.skipped >= self.queue.len();
        let complaint = self.complaint.as_ref().filter(|_| is_void)?;
        Some(match self.queue.len() {
            1 => anyhow!("no usable seed: {complaint}"),
            count => anyhow!("no usable seed among the {count} given; the last was {complaint}"),
        })
    }

    /// A run that has tested nothing, or not for a long while, must not pass for one without bugs.
    fn lack_of_answers(&self) -> Option<anyhow::Error> {
        let (setup, now) = (&self.tools.setup, Instant::now());
        if let Some(outage) = self.outage.as_ref().filter(|outage| outage.length(now) >= setup.run.limits.short_outage)
        {
            return Some(anyhow!(outage.describe(now)));
        }
        let cause = match &self.last_silence {
            _ if self.was_answered || setup.baseline.is_some() && self.has_found_a_bug() => return None,
            Some(cause) => cause,
            None if setup.baseline.is_some() => "the run ended first",
            None if setup.context.answers.get() == 0 => "the time was up first",
            None => return None,
        };
        Some(anyhow!("{} never answered, so nothing was tested: {cause}", setup.analyzer.name()))
    }
}
