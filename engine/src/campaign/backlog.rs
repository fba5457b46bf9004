//! The confirmed hits that wait to be reduced.

use std::collections::{BTreeMap, BTreeSet};

use super::duplicates::Duplicates;
use super::profile::{DuplicateKey, Profile};
use super::queue::SeedId;
use crate::interrogate::Claim;
use crate::store::{Record, Stage};
use crate::trial::Kind;

const CAPACITY: usize = 100;
const CAPACITY_PER_SEED: usize = 2;
/// With more hits than this, looking for others would only leave them pending when the run ends.
const SHORT_BACKLOG: usize = 3;

/// Where a hit is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitId {
    Pending(u64),
    /// It was listed unreduced, as this finding.
    Listed(u64),
}

pub struct Hit {
    pub id: HitId,
    pub record: Record,
    /// A hit that an earlier run left has neither.
    pub profile: Option<Profile>,
    pub seed: Option<SeedId>,
    /// The visit that waits to learn whether this is a bug.
    pub visit: Option<u64>,
    /// False for one that an earlier build of the analyzer left.
    pub is_of_this_build: bool,
    /// Whether the run fails for a hit of its kind.
    pub is_of_a_failing_kind: bool,
    /// Whether it passed its whole trial in this run, before its build was replaced.
    has_passed_before_a_rebuild: bool,
    /// How often its reduction has been cut short.
    pub cuts: u32,
    state: HitState,
    vetting: Vetting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum HitState {
    Waiting,
    InReduction,
    /// This run does not try it again.
    Postponed,
}

/// Whether a hit has passed a full trial in this run, with as many repetitions as it takes to be listed as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vetting {
    NotYet,
    UnderWay,
    Passed,
    Failed,
    /// The analyzer gave no answer.
    Undecided,
}

impl Hit {
    pub fn new(id: HitId, record: Record) -> Self {
        Self {
            id,
            cuts: u32::from(record.stage == Stage::CutShort),
            is_of_a_failing_kind: record.kind.is_bug(),
            record,
            profile: None,
            seed: None,
            visit: None,
            is_of_this_build: true,
            has_passed_before_a_rebuild: false,
            state: HitState::Waiting,
            vetting: Vetting::NotYet,
        }
    }

    pub fn pending_number(&self) -> Option<u64> {
        match self.id {
            HitId::Pending(number) => Some(number),
            HitId::Listed(_) => None,
        }
    }

    /// Whether it is a bug of this build or this run with no doubt left, and is not listed.
    fn has_passed_its_whole_trial(&self) -> bool {
        let is_sure = self.record.evidence.doubts.is_empty() && self.vetting != Vetting::Failed;
        let is_current = self.is_of_this_build || self.has_passed_before_a_rebuild;
        is_sure && is_current && self.is_of_a_failing_kind && !self.may_be_old() && self.pending_number().is_some()
    }

    /// Whether a baseline was asked, and was not seen to lack it.
    fn may_be_old(&self) -> bool {
        self.record.comparison().is_some() && !self.record.is_regression()
    }

    fn key(&self) -> Option<DuplicateKey> {
        self.profile.as_ref().map(|profile| profile.key.clone()).or(DuplicateKey::of_crash(&self.record.claim))
    }

    fn is_from_seed(&self, seed: u64) -> bool {
        self.profile.as_ref().is_some_and(|profile| profile.seed == seed)
    }
}

#[derive(Default)]
pub struct Backlog {
    hits: Vec<Hit>,
    /// How many reductions of each kind have begun.
    reductions: BTreeMap<Kind, u32>,
}

impl Backlog {
    pub fn add(&mut self, hit: Hit) {
        self.hits.push(hit);
    }

    pub fn remove(&mut self, id: HitId) -> Option<Hit> {
        Some(self.hits.remove(self.hits.iter().position(|hit| hit.id == id)?))
    }

    fn get_mut(&mut self, id: HitId) -> Option<&mut Hit> {
        self.hits.iter_mut().find(|hit| hit.id == id)
    }

    fn waiting(&self) -> impl Iterator<Item = &Hit> {
        self.hits.iter().filter(|hit| hit.state == HitState::Waiting)
    }

    /// The hits that wait or are being reduced.
    fn active(&self) -> impl Iterator<Item = &Hit> {
        self.hits.iter().filter(|hit| hit.state != HitState::Postponed)
    }

    pub fn active_count(&self) -> usize {
        self.active().count()
    }

    pub fn is_at_work_on(&self, claim: &Claim) -> bool {
        self.active().any(|hit| hit.record.claim == *claim)
    }

    pub fn claim_of(&self, id: HitId) -> Option<&Claim> {
        self.hits.iter().find(|hit| hit.id == id).map(|hit| &hit.record.claim)
    }

    pub fn pending_count(&self) -> usize {
        self.hits.iter().filter_map(Hit::pending_number).count()
    }

    pub fn has_waiting(&self) -> bool {
        self.waiting().next().is_some()
    }

    pub fn true_bug_count(&self) -> usize {
        self.hits.iter().filter(|hit| hit.has_passed_its_whole_trial()).count()
    }

    /// The hits whose reduction has yet to show whether the baseline has them.
    pub fn undecided_count(&self) -> usize {
        self.hits.iter().filter(|hit| hit.may_be_old()).count()
    }

    /// Keeps what the hits had passed in `earlier`, the backlog of a build that has just been replaced.
    pub fn inherit(&mut self, earlier: &Self) {
        for passed in earlier.hits.iter().filter(|hit| hit.has_passed_its_whole_trial()) {
            if let Some(hit) = self.get_mut(passed.id) {
                hit.has_passed_before_a_rebuild = true;
            }
        }
    }

    /// Whether a hit holds up its seed, is the first of its kind, or has been screened. Its cause then screens the next.
    pub fn is_urgent(&self) -> bool {
        let was_screened = |hit: &Hit| hit.cuts == 0 && hit.profile.as_ref().is_some_and(|it| it.rough.is_some());
        self.waiting()
            .any(|hit| hit.visit.is_some() || was_screened(hit) || !self.reductions.contains_key(&hit.record.kind))
    }

    pub fn is_long(&self) -> bool {
        self.waiting().count() > SHORT_BACKLOG
    }

    /// A crash with a new message is certainly a new bug. Of other hits, more would only wait.
    pub fn has_room_for(&self, profile: &Profile) -> bool {
        let DuplicateKey::Seed { seed, claim, .. } = &profile.key else { return true };
        let alike = || self.active().filter(|hit| hit.record.claim == *claim);
        alike().count() < CAPACITY && alike().filter(|hit| hit.is_from_seed(*seed)).count() < CAPACITY_PER_SEED
    }

    /// The number of a pending hit that this one is taken to repeat.
    pub fn twin_of(&self, profile: &Profile) -> Option<u64> {
        let is_twin = |hit: &&Hit| {
            let is_alike = if profile.has_a_message() {
                // A much smaller seed will be much quicker to reduce.
                hit.is_from_seed(profile.seed) || hit.record.lines < 4 * profile.seed_lines + 100
            } else {
                hit.profile.as_ref().is_some_and(|own| own.setting.options == profile.setting.options)
            };
            is_alike && hit.is_of_this_build && !hit.may_be_old() && hit.key().as_ref() == Some(&profile.key)
        };
        self.active().filter(is_twin).find_map(Hit::pending_number)
    }

    /// A pending hit to vet: the smallest of a kind that `is_wanted` and has none yet.
    pub fn start_vetting(&mut self, is_wanted: impl Fn(Kind) -> bool) -> Option<&Hit> {
        let covered = self.hits.iter().filter(|hit| matches!(hit.vetting, Vetting::UnderWay | Vetting::Passed));
        let covered: BTreeSet<_> = covered.map(|hit| hit.record.kind).collect();
        let is_fit = |hit: &Hit| {
            (hit.state, hit.vetting) == (HitState::Waiting, Vetting::NotYet)
                && hit.has_passed_its_whole_trial()
                && !covered.contains(&hit.record.kind)
                && is_wanted(hit.record.kind)
        };
        let hit = self.hits.iter_mut().filter(|hit| is_fit(hit)).min_by_key(|hit| hit.record.lines)?;
        hit.vetting = Vetting::UnderWay;
        Some(hit)
    }

    pub fn end_vetting(&mut self, number: u64, outcome: Vetting) {
        if let Some(hit) = self.get_mut(HitId::Pending(number)).filter(|hit| hit.vetting == Vetting::UnderWay) {
            hit.vetting = outcome;
        }
    }

    /// The number and the record of each pending hit that may be listed as it is.
    pub fn vetted(&self) -> Vec<(u64, Record)> {
        let vetted = self.hits.iter().filter(|hit| hit.vetting == Vetting::Passed);
        vetted.filter_map(|hit| Some((hit.pending_number()?, hit.record.clone()))).collect()
    }

    /// The hit most likely to be news: of the kind least reduced so far, unlike earlier duplicates, and small.
    pub fn start_reduction(&mut self, duplicates: &Duplicates) -> Option<&Hit> {
        let rank = |hit: &&Hit| {
            let done = self.reductions.get(&hit.record.kind).copied().unwrap_or(0);
            // The lesser kinds get fewer turns.
            let turns = match hit.record.kind {
                // A slowdown is only filed, which takes no time.
                Kind::Crash | Kind::Slowdown => 0,
                Kind::Soundness => done,
                Kind::Precision => 2 * done + 1,
                Kind::Imprecision | Kind::LostProof => 4 * done + 2,
            };
            let (is_sampled, earlier) = hit.profile.as_ref().map(|it| duplicates.staleness(it)).unwrap_or_default();
            // A cut counts as a duplicate, so that a stubborn hit lets others go first and still has its turn.
            (hit.visit.is_none(), is_sampled, turns, earlier + hit.cuts, hit.record.lines)
        };
        let (id, kind) = self.waiting().min_by_key(rank).map(|hit| (hit.id, hit.record.kind))?;
        *self.reductions.entry(kind).or_default() += 1;
        let hit = self.get_mut(id)?;
        hit.state = HitState::InReduction;
        Some(hit)
    }

    /// For a reduction that was stopped through no fault of its hit's.
    pub fn put_back(&mut self, id: HitId) {
        if let Some(hit) = self.get_mut(id) {
            hit.state = HitState::Waiting;
        }
    }

    /// `record` is of what the hit has been reduced to so far.
    pub fn put_back_cut_short(&mut self, id: HitId, record: Record) {
        if let Some(hit) = self.get_mut(id) {
            (hit.record, hit.state, hit.vetting) = (record, HitState::Waiting, Vetting::NotYet);
            hit.cuts += 1;
            hit.is_of_this_build |= hit.pending_number().is_some();
        }
    }

    /// For a hit that has failed its latest trial. It is no longer listed as it is, and no longer counts as a bug.
    pub fn discredit(&mut self, id: HitId) {
        if let Some(hit) = self.get_mut(id) {
            hit.vetting = Vetting::Failed;
        }
    }

    /// Returns the visit that has been waiting for it.
    pub fn postpone(&mut self, id: HitId) -> Option<u64> {
        let hit = self.get_mut(id)?;
        hit.state = HitState::Postponed;
        hit.visit.take()
    }
}
