//! What native runs showed, and what follows from that for a variant's questions.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::inputs::Inputs;
use crate::question::{Question, QuestionId, Role, Value, Variant};
use crate::seed::SiteId;

/// A run, up to its end or to its first undefined behaviour.
#[derive(Clone, Debug, Default)]
pub struct Witness {
    pub inputs: Inputs,
    pub sites: BTreeMap<SiteId, Visits>,
    /// The input calls that it made, in order.
    pub reads: Vec<usize>,
    /// Whether it came to the program's end.
    pub finished: bool,
    /// How often it passed its busiest site.
    pub most_visits: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Visits {
    pub recorded: Vec<Visit>,
    /// From this step on, only a sample of the visits was recorded.
    pub sampled_from: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visit {
    /// Counts the visits to all sites.
    pub step: u64,
    /// One for each of the site's terms.
    pub values: Box<[Option<Value>]>,
}

/// A step, and the question being asked in it.
type Moment = (u64, QuestionId);

impl Witness {
    /// The first moment at which the run is not known to pass one of the variant's assumptions.
    pub fn horizon(&self, variant: &Variant) -> Moment {
        let failures = variant.with_role(Role::Assumption).filter_map(|assumption| {
            let visits = self.sites.get(&assumption.site)?;
            let fails = |visit: &&Visit| assumption.condition.evaluate(&visit.values) != Some(true);
            let failure = visits.recorded.iter().find(fails).map(|visit| visit.step);
            Some((failure.into_iter().chain(visits.sampled_from).min()?, assumption.id))
        });
        failures.min().unwrap_or((u64::MAX, 0))
    }

    /// The visits that a question with this id at this site would see before `horizon`.
    pub fn visits(&self, site: SiteId, id: QuestionId, horizon: Moment) -> impl Iterator<Item = &Visit> {
        let recorded = self.sites.get(&site).into_iter().flat_map(|visits| &visits.recorded);
        recorded.take_while(move |visit| (visit.step, id) < horizon)
    }

    /// The step at which the run first fails `assertion`.
    pub fn failure(&self, assertion: &Question, horizon: Moment) -> Option<u64> {
        let mut visits = self.visits(assertion.site, assertion.id, horizon);
        visits.find(|visit| assertion.condition.evaluate(&visit.values) == Some(false)).map(|visit| visit.step)
    }

    /// Whether the whole run is known, and passes the variant's assumptions.
    pub fn completes(&self, variant: &Variant) -> bool {
        self.finished && self.horizon(variant).0 == u64::MAX
    }

    /// Whether `assertion` is known to hold at every visit to its site, if there is any.
    pub fn upholds(&self, assertion: &Question) -> bool {
        self.sites.get(&assertion.site).is_none_or(|visits| {
            let holds = |visit: &Visit| assertion.condition.evaluate(&visit.values) == Some(true);
            visits.sampled_from.is_none() && visits.recorded.iter().all(holds)
        })
    }

    /// Keeps only what a second run on the same inputs, with its heap elsewhere, showed too.
    pub(super) fn intersect(&mut self, again: &Self) {
        let twin = |site: &SiteId, index: usize| again.sites.get(site)?.recorded.get(index);
        let strays = self.sites.iter().flat_map(|(site, visits)| {
            let indexed = visits.recorded.iter().enumerate();
            indexed.filter(|(index, visit)| twin(site, *index).is_none_or(|twin| twin.step != visit.step))
        });
        let parting = strays.map(|(_, visit)| visit.step).min().unwrap_or(u64::MAX);
        self.finished &= again.finished && parting == u64::MAX;
        self.sites.retain(|site, visits| {
            visits.recorded.retain(|visit| visit.step < parting);
            for (index, visit) in visits.recorded.iter_mut().enumerate() {
                let others = twin(site, index).into_iter().flat_map(|twin| &twin.values);
                for (value, other) in visit.values.iter_mut().zip(others) {
                    *value = value.filter(|_| value == other);
                }
            }
            !visits.recorded.is_empty()
        });
    }
}

#[derive(Debug, Default)]
pub struct Observation {
    pub witnesses: Vec<Arc<Witness>>,
    /// For each site that a witness reached, the terms that had a value at every visit.
    pub defined_terms: BTreeMap<SiteId, Vec<usize>>,
}

impl Observation {
    pub fn new(witnesses: Vec<Arc<Witness>>) -> Self {
        let mut defined_terms = BTreeMap::new();
        for (site, visits) in witnesses.iter().flat_map(|witness| &witness.sites) {
            for visit in &visits.recorded {
                let terms: &mut Vec<usize> =
                    defined_terms.entry(*site).or_insert_with(|| (0..visit.values.len()).collect());
                terms.retain(|&term| visit.values[term].is_some());
            }
        }
        Self { witnesses, defined_terms }
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        let visits = self.witnesses.iter().flat_map(|w| w.sites.values()).flat_map(|visits| &visits.recorded);
        visits.map(|visit| size_of::<Visit>() + 16 + size_of_val(&*visit.values)).sum()
    }
}
