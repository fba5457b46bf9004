//! One thing to put to the analyzer.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::edge::{Change, Edge};
use super::pool::Answered;
use super::transform::REWRITE;
use crate::analyzer::{Answer, Scope, Setting, Verdict};
use crate::native::{Replay, Subject, Witness, pin};
use crate::question::{Listing, Pair, QuestionId, Role, Side, Transformation, Variant};

#[derive(Clone, Debug)]
pub struct Iteration {
    /// Counts from 1.
    pub id: u64,
    pub subject: Arc<Subject>,
    pub variant: Variant,
    pub setting: Setting,
    pub kind: IterationKind,
    pub chain: Vec<&'static str>,
    pub pool_size: usize,
}

#[derive(Clone, Debug)]
pub enum IterationKind {
    /// An attempt at the first variant.
    Open,
    Transform(Transformation, Arc<Answered>),
    /// The same variant under other options, with which an exact analyzer must answer alike.
    Compare(Arc<Answered>),
    /// With the inputs pinned to this run's, an exact analyzer must agree with it on every question.
    Close(Arc<Witness>),
    /// Asks for the inputs with which the variant's one assertion fails.
    Replay,
    /// Asks the analyzer's own checks.
    Check(Edge),
    /// Only shows where a mutant takes the analyzer. No session proposes it.
    Scout,
}

impl IterationKind {
    /// As `out.csv` has it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Open => "init",
            Self::Transform(transformation, _) => transformation.name(),
            Self::Compare(_) => "other-options",
            Self::Close(_) => "close",
            Self::Replay => "replay",
            Self::Check(Edge { change: Change::Faults(_), .. }) => "plant-fault",
            Self::Check(_) => "edge",
            Self::Scout => "mutate",
        }
    }
}

impl Iteration {
    pub fn parent(&self) -> Option<(Transformation, &Answered)> {
        match &self.kind {
            IterationKind::Transform(transformation, parent) => Some((*transformation, parent)),
            _ => None,
        }
    }

    /// What it then shows is about a form of comparison, and says nothing of the terms.
    pub(super) fn rewrites(&self) -> bool {
        self.chain.contains(&REWRITE)
    }

    /// `transformed` and `initial`, in the code that this iteration asks about.
    pub fn pair(&self, transformed: &Variant, initial: &Variant) -> Pair {
        let seed = &self.subject.seed;
        match &self.kind {
            IterationKind::Close(witness) => {
                pin::closed_pair(&transformed.paired_with(initial, seed), &witness.inputs.spelled())
            }
            IterationKind::Check(edge) => edge.pair(transformed, seed),
            _ => transformed.paired_with(initial, seed),
        }
    }

    /// The program whose checks it asks about, with its inputs open. Of several planted faults, it keeps `culprit`.
    pub fn pair_at_the_edge(&self, culprit: Option<usize>) -> Option<Pair> {
        let IterationKind::Check(edge) = &self.kind else { return None };
        let edge = culprit.map_or_else(|| edge.clone(), |index| edge.with_only(index));
        Some(edge.open_pair(&self.variant, &self.subject.seed))
    }

    /// Its planted statements, each as a program of its own. Of several, it keeps `culprit`.
    pub fn plants_by_themselves(&self, culprit: Option<usize>) -> Vec<Pair> {
        let IterationKind::Check(edge) = &self.kind else { return Vec::new() };
        let plants = edge.plants().iter().enumerate().filter(|(index, _)| culprit.is_none_or(|it| it == *index));
        plants.filter_map(|(_, plant)| plant.by_itself()).collect()
    }

    /// The run that the interpreter must make before the answer can be judged.
    pub fn run_to_interpret(&self) -> Option<Replay> {
        match &self.kind {
            IterationKind::Check(Edge { change: Change::Fits(_) | Change::Nudge(_), witness, .. }) => {
                Some(Replay::new(&self.listing(), &witness.inputs.spelled(), &BTreeSet::new()))
            }
            _ => None,
        }
    }

    pub fn listing(&self) -> Listing {
        let listing = || self.variant.listing(&self.subject.seed);
        match &self.kind {
            IterationKind::Close(witness) => pin::closed(&listing(), &witness.inputs.spelled()),
            IterationKind::Check(_) => self.pair(&self.variant, &self.variant).side(Side::Transformed),
            _ => listing(),
        }
    }

    /// The assertions that were not proved before, or that a run fails.
    pub fn doubtful(&self) -> BTreeSet<QuestionId> {
        let witnesses = match &self.kind {
            IterationKind::Close(witness) => std::slice::from_ref(witness),
            _ => self.subject.witnesses(),
        };
        let doubtful = self.variant.with_role(Role::Assertion).filter(|assertion| {
            self.parent().is_some_and(|(_, parent)| parent.answer.proves(assertion.id) == Some(false))
                || witnesses.iter().any(|witness| witness.failure(assertion, witness.horizon(&self.variant)).is_some())
        });
        doubtful.map(|assertion| assertion.id).collect()
    }

    pub(super) fn count_judged(&self, answer: &Answer, trusts_witnesses: bool, compares_pairs: bool) -> u64 {
        let observation = self.subject.observation.as_ref().ok();
        let by_witness = trusts_witnesses && answer.scope == Scope::Complete;
        let earlier = self.parent().map(|(_, parent)| &parent.answer);
        let earlier = earlier.filter(|earlier| compares_pairs && earlier.scope == answer.scope);
        let judged = self.variant.with_role(Role::Assertion).filter(|assertion| {
            let Some(verdict) = answer.verdicts.get(&assertion.id) else { return false };
            let is_witnessed =
                observation.is_some_and(|observation| observation.defined_terms.contains_key(&assertion.site));
            let by_pair = earlier.is_some_and(|earlier| earlier.verdicts.contains_key(&assertion.id));
            is_witnessed && by_witness || by_pair && (is_witnessed || *verdict == Verdict::Refuted)
        });
        judged.count() as u64
    }

    pub fn term_texts(&self, id: QuestionId) -> BTreeSet<String> {
        let Some(question) = self.variant.get(id) else { return BTreeSet::new() };
        let terms = &self.subject.seed.sites[question.site].terms;
        question.condition.terms().into_iter().map(|term| terms[term].text.clone()).collect()
    }
}
