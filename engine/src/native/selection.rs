//! Chooses, among many runs, the few that are worth asking about.

use std::collections::{BTreeSet, HashMap};

use rand::Rng;
use rand::seq::IndexedRandom;

use super::witness::Witness;
use crate::question::Value;
use crate::seed::SiteId;

pub const MOST_WITNESSES: usize = 24;

/// Keeps the runs that reached a new site, or took a term to a new extreme.
#[derive(Default)]
pub struct WitnessSelection {
    /// Each with the number of sites and of extremes that it was the first to show.
    witnesses: Vec<((usize, usize), Witness)>,
    pub reached: BTreeSet<SiteId>,
    extremes: HashMap<(SiteId, usize), (Value, Value)>,
    has_finished: bool,
}

impl WitnessSelection {
    pub fn offer(&mut self, witness: Witness) {
        let is_first_to_finish = witness.finished && !std::mem::replace(&mut self.has_finished, true);
        let new_sites = witness.sites.keys().filter(|site| self.reached.insert(**site)).count();
        let mut new_extremes = 0;
        for (site, visits) in &witness.sites {
            let values = visits.recorded.iter().flat_map(|visit| visit.values.iter().enumerate());
            for (term, value) in values.filter_map(|(term, value)| Some((term, (*value)?))) {
                let (least, greatest) = self.extremes.entry((*site, term)).or_insert((value, value));
                let is_beyond = |extreme: &Value, side| {
                    value != *extreme && value.compare(*extreme).is_none_or(|order| order == side)
                };
                for (extreme, side) in [(least, std::cmp::Ordering::Less), (greatest, std::cmp::Ordering::Greater)] {
                    if is_beyond(extreme, side) {
                        *extreme = value;
                        new_extremes += 1;
                    }
                }
            }
        }
        let worth = (new_sites + usize::from(is_first_to_finish), new_extremes);
        if worth > (0, 0) {
            self.witnesses.push((worth, witness));
        }
        if self.witnesses.len() > 2 * MOST_WITNESSES {
            self.thin_out();
        }
    }

    /// The runs that were the first to reach a site.
    pub fn pioneers(&self) -> impl Iterator<Item = &Witness> {
        self.witnesses.iter().filter(|(worth, _)| worth.0 > 0).map(|(_, witness)| witness)
    }

    /// A run to mutate: mostly one that opened new ground lately.
    pub fn parent(&self, rng: &mut impl Rng) -> Option<&Witness> {
        let readers = self.witnesses.iter().filter(|(_, witness)| !witness.reads.is_empty());
        let pioneers_only = rng.random_ratio(2, 3);
        let candidates: Vec<_> = readers.filter(|(worth, _)| worth.0 > 0 || !pioneers_only).collect();
        let recent = candidates.len().saturating_sub(if rng.random() { 3 } else { usize::MAX });
        candidates[recent..].choose(rng).map(|(_, witness)| witness)
    }

    /// Drops the oldest runs that opened no site, since later ones hold their extremes; then the least.
    fn thin_out(&mut self) {
        while self.witnesses.len() > MOST_WITNESSES {
            let least = (0..self.witnesses.len()).min_by_key(|&index| self.witnesses[index].0.0);
            self.witnesses.remove(least.unwrap_or_default());
        }
    }

    pub fn best(mut self) -> Vec<Witness> {
        self.thin_out();
        self.witnesses.into_iter().map(|(_, witness)| witness).collect()
    }
}
