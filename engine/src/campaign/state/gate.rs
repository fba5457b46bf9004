//! What a campaign does only beside a baseline, and the report of what it has come to.

use std::time::Duration;

use anyhow::Result;

use super::Campaign;
use crate::campaign::jobs::{Job, Tools, Trial};
use crate::campaign::queue::SeedId;
use crate::campaign::setbacks::Sought;
use crate::interrogate::Claim;
use crate::pipeline::recheck_regressions;
use crate::process::Stopped;
use crate::report::ci::CampaignReport;
use crate::store::{Finding, Label, Row};
use crate::trial::Standing;

impl Tools {
    /// Returns the findings that have begun or ceased to be regressions. Without a baseline, there are none.
    pub(super) fn recheck_regressions(&self) -> Result<Vec<(u64, Standing)>> {
        let mut changes = Vec::new();
        if self.setup.baseline.is_none() || self.setup.run.share.as_ref().is_some_and(|share| share.index != 0) {
            return Ok(changes);
        }
        let bench = self.bench(&self.setup.context);
        match recheck_regressions(&self.store, &self.task, &bench, |id, standing| changes.push((id, standing))) {
            Err(error) if !error.is::<Stopped>() => Err(error),
            // Those that the time did not reach still count.
            _ => Ok(changes),
        }
    }
}

impl Campaign {
    pub(super) fn take_rechecked(&mut self, changes: Vec<(u64, Standing)>) {
        for (id, standing) in changes {
            self.tell(match standing {
                Standing::Regression => format!("finding {id} is a regression again"),
                Standing::Mended => format!("finding {id} is mended"),
                Standing::Shared | Standing::Unclear => format!("finding {id} is now in the baseline too"),
            });
            self.mended.extend((standing == Standing::Mended).then_some(id));
        }
    }

    /// A regression that an earlier run has kept counts as hit by this one.
    pub(super) fn take_kept_regressions(&mut self, regressions: &[Finding]) {
        for Finding { id, record, triage, .. } in regressions {
            self.tally.note_hit(record.kind, *id);
            self.tally.ignored.extend((triage.label == Label::Ignored).then_some(*id));
        }
    }

    /// For a suspicion of which the baseline has left something.
    pub(super) fn take_unshared(&mut self, Trial { visit, seed, iteration, suspicion, row, .. }: Trial) {
        self.set_waiting(visit, false);
        let trial = self.screen_suspicion(visit, seed, iteration, suspicion, row);
        self.held_jobs.extend(trial);
    }

    pub(super) fn take_shared(&mut self, visit: u64, seed: SeedId, mut row: Row) {
        row.suspicion = "dismissed";
        self.record(seed, row);
        self.set_waiting(visit, false);
        self.tally.status.dismissed += 1;
        self.shared_suspicions += 1;
    }

    /// The baseline is asked before anything else, so that its bugs use up no trial and are counted for no regression.
    pub(super) fn comparison_of(&mut self, trial: Trial) -> Job {
        self.set_waiting(trial.visit, true);
        Job::Compare(trial.into())
    }

    /// One of each kind is tried and reduced at a time.
    fn seeks(&mut self, claim: &Claim) -> bool {
        self.setback_pace.has_time_for(claim) && !self.backlog.is_at_work_on(claim)
    }

    pub(super) fn sought(&mut self) -> Sought {
        Sought { lost_proofs: self.seeks(&Claim::LostProof), slowdowns: self.seeks(&Claim::Slowdown) }
    }

    /// Returns its trial, if it gets one. The baseline has been asked already.
    pub(super) fn take_setback(&mut self, trial: Trial) -> Option<Job> {
        let claim = trial.suspicion.claim.clone();
        if !self.seeks(&claim) {
            self.leave_untried(trial);
            return None;
        }
        let job = self.screen_suspicion(trial.visit, trial.seed, trial.iteration, trial.suspicion, trial.row)?;
        self.setback_pace.begin_trial(&claim);
        Some(job)
    }

    /// For each job that has ended, before its report is taken.
    pub fn charge(&mut self, job: &Job, took: Duration) {
        let claim = match job {
            Job::Confirm(trial) => Some(&trial.suspicion.claim),
            Job::Reduce { hit, .. } => self.backlog.claim_of(*hit),
            _ => None,
        };
        self.setback_pace.charge(claim, took);
    }

    pub(super) fn report(&self) -> Result<CampaignReport> {
        let (tally, baseline) = (&self.tally, self.tools.setup.baseline.as_ref());
        let (mut failing, mut tolerated, mut mended) = (Vec::new(), Vec::new(), Vec::new());
        // A cluster's tasks report through the folder alone, and cannot each afford to read it.
        let is_a_task = self.tools.setup.run.share.is_some();
        for finding in if is_a_task { Vec::new() } else { self.tools.store.uncounted_findings()? } {
            let (kind, is_hit) = (finding.record.kind, finding.ids().any(|id| tally.has_hit(id)));
            if is_hit && tally.fails(kind, finding.id) {
                failing.push(finding);
            } else if is_hit && (kind.is_bug() || kind.is_a_setback()) {
                tolerated.push(finding);
            } else if self.mended.contains(&finding.id) {
                mended.push(finding);
            }
        }
        Ok(CampaignReport {
            status: tally.status.clone(),
            out: self.tools.store.root().to_owned(),
            baseline: baseline.map(|baseline| baseline.analyzer.version.clone()),
            seconds: tally.elapsed_s(),
            verdicts: tally.verdicts(),
            failing,
            failing_hits: self.backlog.true_bug_count() + usize::from(self.has_left_a_true_bug),
            undecided_hits: self.backlog.undecided_count(),
            tolerated,
            mended,
            shared_suspicions: self.shared_suspicions,
        })
    }
}
