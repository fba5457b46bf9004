//! A campaign's side of the pipeline: which suspicions are tried, which hits are reduced, and what it learns from them.

use std::time::Duration;

use super::Campaign;
use crate::analyzer::Exec;
use crate::campaign::backlog::{Hit, HitId};
use crate::campaign::books::{EarlierWork, Entry};
use crate::campaign::jobs::{Job, Trial};
use crate::campaign::language::AnyIteration;
use crate::campaign::profile::{DuplicateKey, Profile};
use crate::campaign::queue::SeedId;
use crate::campaign::steering::NEW_FINDING;
use crate::campaign::visit;
use crate::cause::RoughFingerprint;
use crate::interrogate::{Claim, Ruling, Suspicion};
use crate::native::Rigor;
use crate::pipeline::Fate;
use crate::store::{Account, Record, Row, Status};
use crate::trial::{Kind, Reason};

/// A slow analyzer gets so many times its limit for one exec, if that is more than the usual time for a reduction.
const EXECS_PER_REDUCTION: u32 = 24;
/// Each takes the scheduler a few milliseconds.
const MOST_SCREENED_CULPRITS: usize = 8;

enum Screened {
    /// It has been counted for a finding or a pending hit.
    Known,
    Untried,
    ToBeTried,
}

impl Campaign {
    pub(super) fn take_over(&mut self, EarlierWork { found, regressions, examples, hits }: EarlierWork) {
        self.tally.found_by_earlier_runs = found.iter().map(|finding| (finding.record.kind, finding.id)).collect();
        self.take_kept_regressions(&regressions);
        for (id, record) in &examples {
            let is_of_this_build = record.is_from(&self.tools.setup.analyzer);
            if let Some(key) = DuplicateKey::of_crash(&record.claim).filter(|_| is_of_this_build) {
                self.duplicates.explain(key, None, *id, record);
            }
            self.step_around(*id, record);
        }
        hits.into_iter().for_each(|hit| self.add_to_backlog(hit));
    }

    pub(super) fn add_to_backlog(&mut self, mut hit: Hit) {
        hit.is_of_a_failing_kind = self.tally.fails_on(hit.record.kind);
        self.backlog.add(hit);
    }

    /// With a budget, nothing may depend on what has been found.
    fn step_around(&mut self, id: u64, record: &Record) {
        if let Some(cause) = record.cause.as_ref().filter(|_| !self.tools.setup.is_repeatable()) {
            self.steering.known.add(id, cause);
        }
    }

    /// Returns the trial of the ruling's suspicion, if it needs one.
    pub(super) fn take_ruling(
        &mut self,
        visit: u64,
        seed: SeedId,
        iteration: Box<AnyIteration>,
        exec: &Exec,
        ruling: Ruling,
    ) -> Option<Job> {
        let setup = self.tools.setup.clone();
        let mut row = visit::row(&setup, &self.queue.path(seed), &iteration, exec, &ruling, self.started.elapsed());
        self.tally.count_iteration(&row, &exec.reply, &ruling);
        let news = self.queue.count_exec(seed, &iteration.verdicts(&exec.reply));
        self.credit(seed, &iteration.setting().options, news, exec.wall);

        if let Some(description) = ruling.repeated_crash {
            row.is_hit = self.count_if_known(&iteration.profile(&Claim::Crash(description), None));
            row.suspicion = if row.is_hit { "known" } else { "dismissed" };
        }
        match ruling.suspicion {
            Some(suspicion) => return self.take_suspicion(visit, seed, iteration, suspicion, row),
            None => self.record(seed, row),
        }
        let (witness, visit) = ruling.new_witness.zip(self.visits.get(&visit))?;
        Some(Job::Teach { seed: visit.series.prepared.key(), inputs: witness.inputs.clone() })
    }

    /// Returns its next job, if it needs one.
    pub(super) fn take_suspicion(
        &mut self,
        visit: u64,
        seed: SeedId,
        iteration: Box<AnyIteration>,
        suspicion: Suspicion,
        row: Row,
    ) -> Option<Job> {
        match (&self.tools.setup.baseline, &suspicion.claim) {
            (None, _) => self.screen_suspicion(visit, seed, iteration, suspicion, row),
            (Some(_), Claim::LostProof | Claim::Slowdown) => {
                self.take_setback(Trial { visit, seed, iteration, suspicion, rough: None, row })
            }
            (Some(_), _) => Some(self.comparison_of(Trial { visit, seed, iteration, suspicion, rough: None, row })),
        }
    }

    /// Returns its trial, if it needs one.
    pub(super) fn screen_suspicion(
        &mut self,
        visit: u64,
        seed: SeedId,
        iteration: Box<AnyIteration>,
        mut suspicion: Suspicion,
        mut row: Row,
    ) -> Option<Job> {
        let setup = &self.tools.setup;
        // Without -c, a seed of the user's is left only for a bug that it has itself been shown to have.
        let takes_short_cuts = !setup.is_repeatable() && (setup.config.continue_after_bug || !seed.is_a_file());
        let rough = takes_short_cuts.then(|| self.likeliest_news(&iteration, &mut suspicion)).flatten();
        let profile = Profile { rough, ..iteration.profile(&suspicion.claim, suspicion.culprits.first().copied()) };
        match if takes_short_cuts { self.screen(&profile, &iteration) } else { Screened::ToBeTried } {
            Screened::Known => (row.is_hit, row.suspicion) = (true, "known"),
            Screened::Untried => row.suspicion = "untried",
            Screened::ToBeTried => {
                self.set_waiting(visit, true);
                let rough = profile.rough;
                return Some(Job::Confirm(Trial { visit, seed, iteration, suspicion, rough, row }.into()));
            }
        }
        self.record(seed, row);
        None
    }

    pub(super) fn record(&mut self, seed: SeedId, row: Row) {
        if row.is_hit {
            self.tally.count_hit(&row);
            self.queue.count_hit(seed);
        }
        self.rows.push(row);
    }

    /// Of the assertions with wrong answers, puts one first that no known cause explains, if there is one.
    fn likeliest_news(&self, iteration: &AnyIteration, suspicion: &mut Suspicion) -> Option<RoughFingerprint> {
        let rough_of = |culprit| iteration.rough_fingerprint(&suspicion.claim, culprit, &self.tools.setup.analyzer);
        let first = rough_of(suspicion.culprits.first().copied())?;
        let is_unexplained = |rough: &RoughFingerprint| self.steering.known.explanation(rough).is_none();
        if is_unexplained(&first) {
            return Some(first);
        }
        let mut others = suspicion.culprits.iter().enumerate().skip(1).take(MOST_SCREENED_CULPRITS);
        let other = others.find_map(|(index, culprit)| Some((index, rough_of(Some(*culprit)).filter(is_unexplained)?)));
        let Some((index, rough)) = other else { return Some(first) };
        suspicion.put_first(index);
        Some(rough)
    }

    fn screen(&mut self, profile: &Profile, iteration: &AnyIteration) -> Screened {
        if self.count_if_known(profile) {
            return Screened::Known;
        }
        let explanation = profile.rough.as_ref().and_then(|rough| self.steering.known.explanation(rough));
        // Mutants crash far more often than there is time to reduce, so a known message is enough to explain theirs.
        let is_explained =
            explanation.is_some() || iteration.is_scouting() && self.duplicates.explanation(profile).is_some();
        let admits = |rough| self.screening.admits(rough, is_explained, self.tally.status.iterations);
        // One more hit of what the user ignores would fail the run, if the time ended before its reduction.
        let is_ignored = explanation.is_some_and(|id| self.tally.ignored.contains(&id));
        if !is_ignored && self.backlog.has_room_for(profile) && profile.rough.as_ref().is_none_or(admits) {
            return Screened::ToBeTried;
        }
        // A guess must not be all that makes a run exit with a bug.
        match explanation.filter(|id| self.tally.has_hit(*id)) {
            Some(id) => {
                self.entries.push(Entry::Count(Account::Finding(id)));
                Screened::Known
            }
            None => Screened::Untried,
        }
    }

    /// The finding that earlier reductions of the same seed, or of the same crash, have come to.
    fn earlier_finding(&self, profile: &Profile) -> Option<(u64, Kind)> {
        let (id, kind) = self.duplicates.explanation(profile)?;
        // Two faults can print one message, or concern one variable. This is the other, if it lacks what the known one needs.
        let known = &self.steering.known;
        let lacks_its_trigger = |rough| match profile.has_a_message() {
            true => known.finding_ids().any(|other| other == id) && known.explanation(rough).is_none(),
            false => known.rules_out(id, rough),
        };
        (!profile.rough.as_ref().is_some_and(lacks_its_trigger)).then_some((id, kind))
    }

    /// Returns whether the suspicion was taken for a finding or a pending hit.
    fn count_if_known(&mut self, profile: &Profile) -> bool {
        let earlier = self.earlier_finding(profile);
        let account =
            match earlier.or_else(|| profile.rough.is_none().then(|| self.duplicates.guess(profile)).flatten()) {
                Some((id, kind)) => {
                    self.tally.note_hit(kind, id);
                    Account::Finding(id)
                }
                None => match self.backlog.twin_of(profile) {
                    Some(twin) => Account::Pending(twin),
                    None => return false,
                },
            };
        self.entries.push(Entry::Count(account));
        true
    }

    /// `hit` is pending on disk already.
    pub(super) fn take_trial(
        &mut self,
        visit: u64,
        seed: SeedId,
        mut row: Row,
        profile: Profile,
        hit: Option<(u64, Box<Record>)>,
    ) {
        (row.is_hit, row.suspicion) = if hit.is_some() { (true, "confirmed") } else { (false, "dismissed") };
        self.record(seed, row);
        self.set_waiting(visit, false);
        let Some((number, record)) = hit else {
            self.tally.status.dismissed += 1;
            return;
        };
        let goes_on = self.tools.setup.config.continue_after_bug;
        if let Some((id, kind)) = self.earlier_finding(&profile) {
            self.tally.note_hit(kind, id);
            self.entries.push(Entry::Settle(number, Account::Finding(id)));
            if !goes_on && kind.is_bug() {
                self.leave_seed(visit);
            }
        } else if let Some(twin) = self.backlog.twin_of(&profile).filter(|_| goes_on) {
            self.entries.push(Entry::Settle(number, Account::Pending(twin)));
        } else {
            self.set_waiting(visit, !goes_on);
            let mut hit = Hit::new(HitId::Pending(number), *record);
            (hit.profile, hit.seed, hit.visit) = (Some(profile), Some(seed), (!goes_on).then_some(visit));
            self.add_to_backlog(hit);
        }
    }

    pub fn next_vetting(&mut self) -> Option<Job> {
        let hit = self.backlog.start_vetting(|kind| self.tally.lacks(kind))?;
        // A hit of this run has just passed a full trial. An earlier run may have had fewer sanitizers.
        let rigor = if hit.profile.is_some() { Rigor::Quick } else { Rigor::Full };
        Some(Job::Vet { hit: hit.pending_number()?, rigor })
    }

    /// The vetted hits of the kinds that this run has no finding of.
    pub(super) fn listable_hits(&self) -> Vec<(u64, Record)> {
        self.backlog.vetted().into_iter().filter(|(_, record)| self.tally.lacks(record.kind)).collect()
    }

    /// Each time that a reduction is cut short, the next gets twice as long, so that even the slowest comes to its end.
    pub fn next_reduction(&mut self, workers: usize) -> Option<Job> {
        let (setup, hit) = (&self.tools.setup, self.backlog.start_reduction(&self.duplicates)?);
        let first = setup.run.limits.reduction.max(setup.timeout.saturating_mul(EXECS_PER_REDUCTION));
        let time = first.saturating_mul(2_u32.saturating_pow(hit.cuts));
        Some(Job::Reduce { hit: hit.id, workers, time, stop: self.reductions.clone() })
    }

    pub(super) fn take_fate(&mut self, id: HitId, fate: Fate) {
        let filed = match fate {
            Fate::CutShort(record) => return self.backlog.put_back_cut_short(id, *record),
            Fate::Postponed(dismissal) => {
                if dismissal.reason != Reason::NoAnswer {
                    self.backlog.discredit(id);
                }
                if let (HitId::Listed(finding), Reason::InBaseline) = (id, dismissal.reason) {
                    self.tally.forget_finding(finding);
                }
                return self.postpone(id);
            }
            Fate::Dismissed(_) => {
                if let HitId::Listed(finding) = id {
                    self.tally.forget_finding(finding);
                }
                self.tally.status.dismissed += 1;
                None
            }
            Fate::Deleted => None,
            // No later hit is taken for it untried, since that one might be certified.
            Fate::Filed { id, is_new, record } if record.doubt().is_some() => {
                self.tally.forget_finding(id);
                if is_new {
                    self.log(format!("finding {id} is doubted: {}", record.doubt().unwrap_or_default()));
                }
                None
            }
            // Nor may an old bug, which only its reduction has shown to be one, explain any later hit.
            Fate::Filed { id: finding, record, .. }
                if self.tools.setup.baseline.is_some() && !record.is_regression() =>
            {
                if let HitId::Listed(listed) = id {
                    self.tally.forget_finding(listed);
                }
                let standing = record.standing_in_words().unwrap_or_default();
                self.log(format!("an example of finding {finding} is no regression: {standing}"));
                None
            }
            Fate::Filed { id, is_new, record } => Some((id, is_new, record)),
        };
        let Some(hit) = self.backlog.remove(id) else { return };
        let (mut is_news, mut is_bug) = (false, false);
        if let Some((id, is_new, record)) = filed {
            (is_news, is_bug) = (is_new, record.kind.is_bug());
            self.note_finding(id, &record, is_new);
            self.learn(&hit, id, &record, is_new);
        }
        if let Some(profile) = hit.profile.as_ref().filter(|_| !is_news) {
            self.duplicates.note_nothing_new(profile);
        }
        match hit.visit {
            Some(visit) if is_bug => self.leave_seed(visit),
            Some(visit) => self.set_waiting(visit, false),
            None => {}
        }
    }

    pub(super) fn postpone(&mut self, hit: HitId) {
        if let Some(visit) = self.backlog.postpone(hit) {
            self.set_waiting(visit, false);
        }
    }

    fn learn(&mut self, hit: &Hit, id: u64, record: &Record, is_new: bool) {
        match (&hit.profile, DuplicateKey::of_crash(&record.claim)) {
            (Some(profile), _) => self.duplicates.learn(profile, id, record),
            (None, Some(key)) => self.duplicates.explain(key, None, id, record),
            (None, None) => {}
        }
        self.step_around(id, record);
        if let Some(rough) = hit.profile.as_ref().and_then(|profile| profile.rough.as_ref()).filter(|_| is_new) {
            self.screening.note_news(rough);
        }
        if let Some(seed) = hit.seed.filter(|_| is_new && record.kind.is_bug()) {
            self.credit(seed, &record.options, NEW_FINDING, Duration::ZERO);
            if matches!(seed, SeedId::Made(_)) && !self.tools.setup.is_repeatable() {
                self.queue.supply.fuel.shrink();
            }
        }
    }

    pub(super) fn note_finding(&mut self, id: u64, record: &Record, is_new: bool) {
        let (Record { kind, lines, .. }, title) = (record, record.title());
        // A finding that was listed unreduced may have turned out to be of another kind.
        self.tally.forget_finding(id);
        self.tally.found.insert((*kind, id));
        if !is_new {
            return;
        }
        let folder = self.tools.store.folder_of(id);
        let caveat = if record.is_uncertified() { ", uncertified," } else { "" };
        let noun = if record.is_regression() && kind.is_bug() { "regression" } else { "finding" };
        let message = format!("new {} {noun}{caveat} in {}, {lines} lines: {title}", kind.name(), folder.display());
        if kind.is_bug() || kind.is_a_setback() {
            self.tally.status.last_find_at = Some(Status::now());
            self.tell(message);
        } else {
            self.log(message);
        }
    }
}
