//! What a campaign does when a job fails: it waits for its analyzer, opens it again, or does without that job.

use std::time::{Duration, Instant};

use anyhow::anyhow;

use super::Campaign;
use crate::analyzer::{Outage, Replaced};
use crate::campaign::backlog::Vetting;
use crate::campaign::books::EarlierWork;
use crate::campaign::duplicates::Duplicates;
use crate::campaign::guidance::Guidance;
use crate::campaign::jobs::{Job, Trial};
use crate::campaign::outage::OutageWait;
use crate::campaign::setup::Setup;
use crate::process::{Panicked, Stopped};

impl Campaign {
    /// The job that may get it going again. An analyzer is opened again only once no other job `is_under_way`.
    pub fn next_recovery(&mut self, is_under_way: bool) -> Option<Job> {
        if !self.is_running() || self.is_outdated && is_under_way {
            return None;
        }
        let is_due = self.outage.as_mut().map_or(self.is_outdated, |outage| outage.is_try_due(Instant::now()));
        match (is_due, self.is_outdated) {
            (false, _) => None,
            (true, false) => Some(Job::Probe),
            (true, true) => Some(Job::Renew { vetted: self.listable_hits().into_iter().map(|(hit, _)| hit).collect() }),
        }
    }

    pub fn take_error(&mut self, job: Job, error: anyhow::Error) {
        if let Some(Outage(cause)) = error.downcast_ref() {
            self.wait_for_the_analyzer(job, cause.clone());
        } else if error.is::<Panicked>() && !matches!(job, Job::Probe | Job::Renew { .. }) {
            self.do_without(job, &error);
        } else if error.is::<Replaced>() {
            // The new build is opened without delay.
            (self.is_outdated, self.outage) = (true, None);
            self.give_up(job);
        } else {
            if !error.is::<Stopped>() {
                self.fail(error);
            }
            self.give_up(job);
        }
    }

    fn outage_limit(&self) -> Duration {
        let Setup { config, run, context, .. } = &*self.tools.setup;
        let is_meant_to_end = config.once || config.budget.is_some();
        // An analyzer that has never answered is more likely set up wrongly than away for a while.
        if is_meant_to_end || context.answers.get() == 0 { run.limits.short_outage } else { run.limits.long_outage }
    }

    fn wait_for_the_analyzer(&mut self, job: Job, cause: String) {
        let (now, limit) = (Instant::now(), self.outage_limit());
        self.last_silence = Some(cause.clone());
        match &mut self.outage {
            None => {
                self.warn(format!("waiting for the analyzer, which does not answer: {cause}"));
                self.outage = Some(OutageWait::begin(cause, self.tools.setup.run.limits.first_pause, now));
            }
            Some(outage) if matches!(job, Job::Probe | Job::Renew { .. }) => {
                outage.note_failed_try(cause, limit, now);
                if outage.length(now) >= limit {
                    let error = anyhow!(outage.describe(now));
                    self.fail(error);
                }
            }
            Some(_) => {}
        }
        match job {
            Job::Ask { .. } | Job::Scout(_) | Job::Compare(_) | Job::Confirm(_) => self.held_jobs.push_back(job),
            _ => self.give_up(job),
        }
    }

    pub(super) fn end_outage(&mut self) {
        if self.outage.take().is_some() {
            self.tell("the analyzer answers again".into());
        }
    }

    /// For a job that was cut off through no fault of its own.
    pub(super) fn give_up(&mut self, job: Job) {
        match job {
            Job::Reduce { hit, .. } => self.backlog.put_back(hit),
            Job::Vet { hit, .. } => self.backlog.end_vetting(hit, Vetting::NotYet),
            Job::Compare(trial) | Job::Confirm(trial) => self.leave_untried(*trial),
            _ => {}
        }
    }

    pub(super) fn leave_untried(&mut self, Trial { visit, seed, mut row, .. }: Trial) {
        row.suspicion = "untried";
        self.record(seed, row);
        self.set_waiting(visit, false);
    }

    /// For a job that has panicked, and would again.
    fn do_without(&mut self, job: Job, error: &anyhow::Error) {
        match job {
            Job::Prepare { seed, .. } => {
                self.queue.mark_prepared(seed, None);
                self.pass_over(seed, &error.to_string());
            }
            Job::Ask { visit, .. } => self.abandon_visit(visit, error),
            Job::Compare(trial) | Job::Confirm(trial) => {
                self.warn(format!("left a suspicion in {} untried, for {error}", self.path_of(trial.seed)));
                self.leave_untried(*trial);
            }
            Job::Vet { hit, .. } => self.backlog.end_vetting(hit, Vetting::Undecided),
            Job::Reduce { hit, .. } => {
                self.warn(format!("left a hit unreduced, for {error}"));
                self.postpone(hit);
            }
            Job::Scout(_) | Job::Borrow { .. } => self.log(format!("left out some mutants, for {error}")),
            Job::List { .. } | Job::Teach { .. } | Job::Probe | Job::Renew { .. } => self.warn(error.to_string()),
        }
    }

    /// No job is under way. What the old analyzer has answered says nothing of the new one.
    pub(super) fn renew(&mut self, setup: Setup, listed: &[(u64, u64)], earlier: EarlierWork) {
        for (hit, record) in self.listable_hits() {
            if let Some((_, id)) = listed.iter().find(|(number, _)| *number == hit) {
                self.note_finding(*id, &record, true);
            }
        }
        self.tell(format!("{} was replaced; going on with {}", setup.analyzer.name(), setup.analyzer.version));
        let is_another_version = setup.analyzer.version != self.tools.setup.analyzer.version;
        if is_another_version && self.backlog.pending_count() > listed.len() {
            self.warn(
                "the old version's hits stay pending; `sherlock min --bin` with that version reduces them".into(),
            );
        }
        for job in std::mem::take(&mut self.held_jobs) {
            self.give_up(job);
        }
        for visit in std::mem::take(&mut self.visits).into_values() {
            self.queue.put_back(visit.series.seed);
        }
        self.queue.pardon_all();
        // The new build takes up the hits of the same version, and no others.
        self.has_left_a_true_bug |= is_another_version && self.backlog.true_bug_count() > 0;
        let old_backlog = std::mem::take(&mut self.backlog);
        (self.duplicates, self.screening, self.steering.known) =
            (Duplicates::default(), Default::default(), Default::default());
        self.steering.asked = Default::default();
        (self.tools.setup, self.is_outdated, self.outage) = (setup.into(), false, None);
        self.take_over(earlier);
        let saved = self.guidance.as_ref().map_or_else(|| std::mem::take(&mut self.dormant_corpus), Guidance::saved);
        self.start_guidance(saved);
        self.backlog.inherit(&old_backlog);
    }
}
