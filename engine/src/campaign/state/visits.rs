//! The way of a seed through a campaign: from its preparation to its last visit.

use std::time::Duration;

use super::Campaign;
use crate::campaign::language::Prepared;
use crate::campaign::queue::SeedId;
use crate::campaign::visit::{Visit, VisitSeries};

impl Campaign {
    pub(super) fn path_of(&self, seed: SeedId) -> String {
        self.queue.path(seed).display().to_string()
    }

    /// With a budget, nothing may depend on it.
    pub(super) fn credit(&mut self, seed: SeedId, options: &[Vec<String>], news: f64, time: Duration) {
        if self.setup.is_repeatable() {
            return;
        }
        let seconds = time.as_secs_f64();
        self.steering.learn(seed.origin(), options, news, seconds);
        self.queue.supply.charge(seed.origin(), seconds, &self.steering);
        self.queue.score(seed).into_iter().for_each(|score| score.add(news, seconds));
    }

    pub(super) fn take_seed(&mut self, seed: SeedId, pass: u64, prepared: Result<Prepared, String>, took: Duration) {
        self.credit(seed, &[], 0.0, took);
        match prepared {
            Ok(prepared) => self.begin_visit(VisitSeries::new(seed, prepared, pass, took)),
            Err(reason) => {
                self.skip(seed, &reason);
                self.queue.part_with(seed, false);
            }
        }
    }

    fn skip(&mut self, seed: SeedId, reason: &str) {
        if !self.queue.skip(seed, reason) {
            return;
        }
        let complaint = format!("{}: {reason}", self.path_of(seed));
        match seed {
            SeedId::Made(_) => self.task.log.info(&format!("skipped {complaint}")),
            // A lone seed's reason comes with the error that ends the run.
            SeedId::File(_) if self.queue.len() == 1 => {}
            SeedId::File(_) => self.warn(&format!("skipped {complaint}")),
        }
        self.complaint = Some(complaint);
    }

    fn begin_visit(&mut self, series: VisitSeries) {
        let seed = series.seed;
        let is_first = self.queue.open(seed, series.prepared.sites());
        let promise = self.queue.score(seed).map_or(1.0, |score| self.steering.promise(*score));
        let (visit, obstacle) = Visit::new(&self.setup, series, &self.steering, promise);
        self.last_visit += 1;
        self.visits.insert(self.last_visit, visit);
        let Some(obstacle) = obstacle.filter(|_| is_first) else { return };
        self.queue.remark(seed, &format!("no witnesses: {obstacle}"));
        let message = format!("no witnesses for {}: {obstacle}", self.path_of(seed));
        if self.setup.names_files { self.tell(&message) } else { self.task.log.info(&message) }
    }

    pub(super) fn end_visit(&mut self, id: u64) {
        const HOPELESS: &str = "the analyzer keeps giving up or timing out on it";
        let Some(visit) = self.visits.remove(&id) else { return };
        let (seed, was_answered) = (visit.series.seed, visit.was_answered);
        self.was_answered |= was_answered;
        if let Some(refusal) = &visit.refusal {
            self.skip(seed, &format!("{} refuses it: {refusal}", self.setup.analyzer.name()));
        }
        if self.queue.close(seed, was_answered) && self.queue.retire(seed, &format!("left: {HOPELESS}")) {
            self.warn(&format!("leaving {}: {HOPELESS}", self.path_of(seed)));
        }
        match visit.sequel().filter(|_| !self.queue.is_retired(seed)) {
            Some(series) => self.begin_visit(series),
            None => self.queue.part_with(seed, was_answered),
        }
    }
}
