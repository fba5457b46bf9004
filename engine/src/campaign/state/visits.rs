//! The way of a seed through a campaign: from its preparation to its last visit.

use std::time::Duration;

use super::Campaign;
use crate::analyzer::Reply;
use crate::campaign::jobs::Job;
use crate::campaign::language::{Answered, AnyIteration};
use crate::campaign::pace::Pace;
use crate::campaign::queue::SeedId;
use crate::campaign::visit::{Turn, Visit, VisitSeries};
use crate::process::catch_panic;

impl Campaign {
    pub(super) fn path_of(&self, seed: SeedId) -> String {
        self.queue.path(seed).display().to_string()
    }

    /// Tells the steering what a seed has cost and brought. With a budget, nothing may depend on that.
    pub(super) fn credit(&mut self, seed: SeedId, options: &[Vec<String>], news: f64, time: Duration) {
        if self.tools.setup.is_repeatable() {
            return;
        }
        let seconds = time.as_secs_f64();
        self.steering.learn(seed.origin(), options, news, seconds);
        self.queue.supply.charge(seed.origin(), seconds, &self.steering);
        if let Some(score) = self.queue.score(seed) {
            score.add(news, seconds);
        }
    }

    /// For a seed that cannot be visited.
    pub(super) fn pass_over(&mut self, seed: SeedId, reason: &str) {
        self.skip(seed, reason);
        self.queue.part_with(seed, false);
    }

    fn skip(&mut self, seed: SeedId, reason: &str) {
        if !self.queue.skip(seed, reason) {
            return;
        }
        let complaint = format!("{}: {reason}", self.path_of(seed));
        match seed {
            // A lone seed's reason comes with the error that ends the run.
            SeedId::File(_) if self.queue.len() == 1 => {}
            SeedId::File(_) => self.warn(format!("skipped {complaint}")),
            _ => self.log(format!("skipped {complaint}")),
        }
        self.complaint = Some(complaint);
    }

    pub(super) fn begin_visit(&mut self, series: VisitSeries) {
        let (seed, sites) = (series.seed, series.prepared.sites());
        let promise = self.queue.score(seed).map_or(1.0, |score| self.steering.promise(*score));
        let returns = series.pass > 0 && !self.tools.setup.is_repeatable();
        let last_batch = self.queue.last_batch(seed).filter(|_| returns);
        let pace = last_batch.map_or_else(Pace::default, Pace::after);
        let (visit, obstacle) =
            match catch_panic(|| Ok(Visit::new(&self.tools.setup, series, &self.steering, promise, pace))) {
                Ok(begun) => begun,
                Err(error) => return self.pass_over(seed, &error.to_string()),
            };
        let is_first = self.queue.open(seed, sites);
        self.last_visit += 1;
        self.visits.insert(self.last_visit, visit);
        let Some(obstacle) = obstacle.filter(|_| is_first) else { return };
        self.queue.remark(seed, &format!("no witnesses: {obstacle}"));
        let message = format!("no witnesses for {}: {obstacle}", self.path_of(seed));
        if self.tools.setup.names_files { self.tell(message) } else { self.log(message) }
    }

    pub(super) fn next_job_of_a_visit(&mut self, workers: usize) -> Option<Job> {
        // A visit that ends may begin another, which comes later in this order.
        let mut id = 0;
        while let Some((&next, visit)) = self.visits.range_mut(id..).next() {
            let seed = visit.series.seed;
            id = next;
            match catch_panic(|| Ok(visit.turn(&self.tools.setup, workers))) {
                Ok(Turn::Run(iteration, limit)) => {
                    return Some(Job::Ask { visit: id, iteration, limit, sought: self.sought() });
                }
                Ok(Turn::Ruled(iteration, exec, ruling)) => {
                    if let Some(job) = self.take_ruling(id, seed, iteration, &exec, ruling) {
                        return Some(job);
                    }
                }
                Ok(Turn::Wait) => id += 1,
                Ok(Turn::Done) => self.end_visit(id),
                Err(error) => self.abandon_visit(id, &error),
            }
        }
        None
    }

    pub(super) fn take_answer(&mut self, visit: u64, iteration: Box<AnyIteration>, answered: Box<Answered>) {
        match answered.exec.reply {
            Reply::TimedOut => self.last_silence = Some("it timed out on each seed; -w gives it longer".into()),
            Reply::Refused => self.last_silence = Some(answered.exec.complaint()),
            _ => self.was_answered = true,
        }
        if let Some(seed) = self.visits.get(&visit).map(|visit| visit.series.seed) {
            self.take_new_blocks(seed, &iteration, &answered);
        }
        if let Some(visit) = self.visits.get_mut(&visit) {
            visit.receive(iteration, answered);
        }
    }

    pub(super) fn set_waiting(&mut self, visit: u64, is_waiting: bool) {
        if let Some(visit) = self.visits.get_mut(&visit) {
            visit.is_waiting = is_waiting;
        }
    }

    /// Without -c, a seed's first bug is its last iteration.
    pub(super) fn leave_seed(&mut self, visit: u64) {
        if let Some(seed) = self.visits.get(&visit).map(|visit| visit.series.seed) {
            self.queue.retire(seed, "left at its first bug");
        }
        self.end_visit(visit);
    }

    /// For a visit in which something has panicked. Its seed keeps its later turns, unless each goes so.
    pub(super) fn abandon_visit(&mut self, id: u64, error: &anyhow::Error) {
        let Some(visit) = self.visits.get_mut(&id) else { return };
        let seed = visit.series.seed;
        visit.was_answered = false;
        self.last_silence = Some(error.to_string());
        self.warn(format!("ended a visit to {}, for {error}", self.path_of(seed)));
        self.end_visit(id);
    }

    fn end_visit(&mut self, id: u64) {
        const HOPELESS: &str = "the analyzer keeps giving up or timing out on it";
        let Some(visit) = self.visits.remove(&id) else { return };
        let (seed, was_answered) = (visit.series.seed, visit.was_answered);
        *self.queue.last_batch(seed) = Some(visit.pace.batch);
        if let Some(refusal) = &visit.refusal {
            self.skip(seed, &format!("{} refuses it: {refusal}", self.tools.setup.analyzer.name()));
        }
        if self.queue.close(seed, was_answered) && self.queue.retire(seed, &format!("left: {HOPELESS}")) {
            self.warn(format!("leaving {}: {HOPELESS}", self.path_of(seed)));
        }
        match visit.sequel().filter(|_| !self.queue.is_retired(seed)) {
            Some(series) => self.begin_visit(series),
            None => self.queue.part_with(seed, was_answered),
        }
    }
}
