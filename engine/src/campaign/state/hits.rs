//! The way of a suspicion through a campaign: to its trial, the backlog and a finding.

use std::time::Duration;

use anyhow::Result;

use super::Campaign;
use crate::analyzer::Exec;
use crate::campaign::backlog::{Hit, Sighting, Trail, Vetting};
use crate::campaign::jobs::{Job, Trial};
use crate::campaign::language::AnyIteration;
use crate::campaign::queue::SeedId;
use crate::campaign::steering::NEW_FINDING;
use crate::campaign::visit;
use crate::interrogate::{Claim, Ruling};
use crate::reduce::{Dismissal, Kind};
use crate::store::{Bundle, Finding, Label, Published, Record, Row, Status};

impl Campaign {
    pub(super) fn take_over_earlier_work(&mut self, findings: Vec<Finding>) -> Result<()> {
        let analyzer = &self.setup.analyzer;
        let is_ours = |record: &Record| {
            record.analyzer == analyzer.name()
                && record.version == analyzer.version
                && record.program == analyzer.program
        };
        let is_first_task = self.setup.share.as_ref().is_none_or(|share| share.index == 0);
        let mut hits: Vec<_> =
            self.task.pending()?.into_iter().map(|(folder, record)| (folder, record, None)).collect();
        let were_hit = findings.iter().filter(|finding| self.task.has_hit(finding.id));
        self.tally.found_by_earlier_runs = were_hit.map(|finding| (finding.record.kind, finding.id)).collect();
        for finding in findings.into_iter().filter(|finding| is_ours(&finding.record)) {
            if let Some(description) = &finding.record.evidence.crash {
                self.backlog.explain(Trail::Crash(description.clone()), None, finding.id, &finding.record);
            }
            if !finding.record.reduced && finding.triage.label == Label::New && is_first_task {
                hits.push((finding.folder, finding.record, Some(finding.id)));
            }
        }
        for (folder, record, finding) in hits.into_iter().filter(|(_, record, _)| is_ours(record)) {
            self.backlog.add(Hit {
                trail: record.evidence.crash.clone().map(Trail::Crash),
                count: u64::from(finding.is_none()),
                vetting: if finding.is_some() { Vetting::Passed } else { Vetting::NotYet },
                folder,
                record,
                finding,
                look: None,
                place: None,
                seed: None,
                visit: None,
            });
        }
        Ok(())
    }

    /// Returns the trial of the ruling's suspicion, if it needs one.
    pub(super) fn take_ruling(
        &mut self,
        visit: u64,
        seed: SeedId,
        step: Box<AnyIteration>,
        exec: &Exec,
        ruling: Ruling,
    ) -> Option<Job> {
        let mut row = visit::row(&self.setup, &self.queue.path(seed), &step, exec, &ruling, self.started.elapsed());
        self.tally.count_iteration(&row, &exec.reply, &ruling);
        let news = self.queue.count_exec(seed, &step.verdicts(&exec.reply));
        self.credit(seed, &step.setting().options, news, exec.wall);

        if let Some(description) = ruling.repeated_crash {
            row.is_hit = self.count_if_known(&step.sighting(&Claim::Crash(description), None));
            row.suspicion = if row.is_hit { "known" } else { "dismissed" };
        }
        if let Some(suspicion) = ruling.suspicion {
            let sighting = step.sighting(&suspicion.claim, suspicion.culprits.first().copied());
            // Without -c, a seed is left only for a bug that it has itself been shown to have.
            let takes_short_cuts = !self.setup.is_repeatable() && self.setup.config.continue_after_bug;
            if takes_short_cuts && self.count_if_known(&sighting) {
                (row.is_hit, row.suspicion) = (true, "known");
            } else if takes_short_cuts && !self.backlog.has_room_for(&sighting.trail) {
                row.suspicion = "untried";
            } else {
                self.set_waiting(visit, true);
                let trial = Trial { visit, place: seed, sighting, row }.into();
                return Some(Job::Confirm { trial, step, suspicion });
            }
        }
        self.record(seed, row);
        let lesson = ruling.new_witness.zip(self.visits.get(&visit));
        lesson.map(|(witness, visit)| Job::Teach { seed: visit.series.prepared.key(), inputs: witness.inputs.clone() })
    }

    fn record(&mut self, seed: SeedId, row: Row) {
        if row.is_hit {
            self.tally.count_hit(&row);
            self.queue.count_hit(seed);
        }
        self.rows.push(row);
    }

    fn count_if_known(&mut self, sighting: &Sighting) -> bool {
        let known = self.backlog.explanation(sighting).or_else(|| self.backlog.guess(sighting));
        known.map(|(id, kind)| self.count(id, kind, 1)).is_some() || self.backlog.count_again(sighting)
    }

    fn count(&mut self, id: u64, kind: Kind, hits: u64) {
        self.tally.found.insert((kind, id));
        self.task.count_hits(id, hits);
    }

    fn set_waiting(&mut self, visit: u64, is_waiting: bool) {
        self.visits.get_mut(&visit).into_iter().for_each(|visit| visit.is_waiting = is_waiting);
    }

    pub(super) fn take_trial(&mut self, trial: Trial, hit: Result<Box<Bundle>, Dismissal>) -> Result<()> {
        let Trial { visit, place, sighting, mut row } = trial;
        (row.is_hit, row.suspicion) = if hit.is_ok() { (true, "confirmed") } else { (false, "dismissed") };
        let which = format!("iteration {} of {}", row.id, row.seed.display());
        self.record(place, row);
        self.set_waiting(visit, false);
        let bundle = match hit {
            Ok(bundle) => bundle,
            Err(dismissal) => {
                self.tally.status.dismissed += 1;
                self.task.log.info(&format!("dismissed the suspicion of {which}: {dismissal}"));
                return Ok(());
            }
        };
        self.task.log.info(&format!("confirmed a {} hit in {which}", bundle.record.kind.name()));
        let goes_on = self.setup.config.continue_after_bug;
        if let Some((id, kind)) = self.backlog.explanation(&sighting) {
            self.count(id, kind, 1);
            if !goes_on && kind.is_bug() {
                self.leave_seed(visit);
            }
            return Ok(());
        }
        if goes_on && self.backlog.count_again(&sighting) {
            return Ok(());
        }
        self.set_waiting(visit, !goes_on);
        self.backlog.add(Hit {
            folder: self.task.add_pending(&bundle)?,
            record: bundle.record,
            finding: None,
            trail: Some(sighting.trail),
            look: sighting.look,
            place: Some(place),
            seed: Some(sighting.seed),
            visit: (!goes_on).then_some(visit),
            count: 1,
            vetting: Vetting::NotYet,
        });
        Ok(())
    }

    /// Without -c, a seed's first bug is its last iteration.
    fn leave_seed(&mut self, visit: u64) {
        if let Some(seed) = self.visits.get(&visit).map(|visit| visit.series.seed) {
            self.queue.retire(seed, "left at its first bug");
        }
        self.end_visit(visit);
    }

    pub(super) fn take_reduction(
        &mut self,
        hit: Hit,
        bundle: Result<Box<Bundle>, Dismissal>,
        execs: u64,
    ) -> Result<()> {
        let (from, origin) = (hit.record.lines, hit.record.origin.seed.clone());
        let is_done_with = bundle.as_ref().err().is_none_or(Dismissal::is_final);
        let (hit, is_bug) = match bundle {
            Ok(bundle) => {
                let published = match hit.finding {
                    Some(id) => Published { id: self.store.settle(id, &bundle)?, is_new: false },
                    None => self.store.publish(&bundle, &Bundle::read(&hit.folder)?)?,
                };
                let moved_here = hit.finding.is_some_and(|id| id != published.id);
                let (hit, record) = (self.backlog.end_reduction(hit, published.is_new), &bundle.record);
                self.count(published.id, record.kind, hit.count + u64::from(moved_here));
                self.backlog.learn(&hit, published.id, record);
                self.task.log.info(&format!(
                    "reduced a hit in {origin} from {from} to {} lines in {execs} execs: finding {}",
                    record.lines, published.id
                ));
                if published.is_new {
                    self.announce(published.id, record);
                    hit.place.into_iter().filter(|_| record.kind.is_bug()).for_each(|seed| self.reward(seed, record));
                }
                (hit, record.kind.is_bug())
            }
            Err(dismissal) if !is_done_with => {
                self.task.log.warn(&format!("left a hit in {origin} for `sherlock min` or the next run: {dismissal}"));
                (self.backlog.end_reduction(hit, false), false)
            }
            Err(dismissal) => {
                hit.finding.map(|id| self.store.withdraw(id)).transpose()?;
                self.tally.status.dismissed += 1;
                self.task.log.info(&format!("dismissed a hit in {origin}: {dismissal}"));
                (self.backlog.end_reduction(hit, false), false)
            }
        };
        if hit.finding.is_none() && is_done_with {
            self.task.remove_pending(&hit.folder)?;
        }
        match hit.visit {
            Some(visit) if is_bug => self.leave_seed(visit),
            visit => visit.into_iter().for_each(|visit| self.set_waiting(visit, false)),
        }
        Ok(())
    }

    fn reward(&mut self, seed: SeedId, record: &Record) {
        self.credit(seed, &record.options, NEW_FINDING, Duration::ZERO);
        if seed.origin().is_some() && !self.setup.is_repeatable() {
            self.queue.supply.fuel.shrink();
        }
    }

    fn announce(&mut self, id: u64, record: &Record) {
        let message = format!(
            "new {} finding in {}, {} lines: {}",
            record.kind.name(),
            self.store.folder_of(id).display(),
            record.lines,
            record.signature
        );
        if !record.kind.is_bug() {
            return self.task.log.info(&message);
        }
        self.tally.status.last_find_at = Some(Status::now());
        self.tell(&message);
    }

    pub fn next_vetting(&mut self) -> Option<Job> {
        self.backlog.start_vetting(|kind| self.tally.lacks(kind)).map(Job::Vet)
    }

    /// A short run must not end with a true hit of some kind and nothing to show for it.
    pub(super) fn publish_what_was_not_reduced(&mut self) -> Result<()> {
        let vetted = self.backlog.hits().filter(|hit| hit.vetting == Vetting::Passed && hit.finding.is_none());
        for hit in Vec::from_iter(vetted.filter(|hit| self.tally.lacks(hit.record.kind)).cloned()) {
            let kind = hit.record.kind;
            let bundle = Bundle::read(&hit.folder)?;
            self.tally.has_unlisted_bug = true;
            let Some(published) = self.store.publish_unreduced(&bundle)? else { continue };
            self.count(published.id, kind, hit.count);
            if published.is_new {
                self.announce(published.id, &bundle.record);
                self.task.remove_pending(&hit.folder)?;
                self.backlog.forget(&hit);
            }
        }
        Ok(())
    }
}
