//! The sites and terms that have to do with the user's focus.

use std::collections::{BTreeMap, BTreeSet};

use rand::Rng;

use crate::c::lexer;
use crate::seed::{Seed, SiteId};

/// The share of the choices that keep to the focus.
const FOCUSED_CHOICES: f64 = 0.7;
/// A site's first terms are those of the statements beside it.
const NEAREST_TERMS: usize = 3;

/// For each site that is near the focus, the terms that are in it.
#[derive(Clone, Debug, Default)]
pub struct Leaning(BTreeMap<SiteId, BTreeSet<usize>>);

impl Leaning {
    /// Towards the terms that mention one of `names`.
    pub fn towards(names: &BTreeSet<String>, seed: &Seed) -> Self {
        let mentions_one = |text: &str| lexer::tokens(text.as_bytes()).iter().any(|word| names.contains(word.text()));
        let sites = seed.sites.iter().enumerate().map(|(id, site)| {
            (id, BTreeSet::from_iter((0..site.terms.len()).filter(|&term| mentions_one(&site.terms[term].text))))
        });
        Self(sites.filter(|(_, terms)| terms.first().is_some_and(|&first| first < NEAREST_TERMS)).collect())
    }

    /// Mostly those of `sites` that are near the focus, and otherwise `None`.
    pub(super) fn sites(&self, sites: &[SiteId], rng: &mut impl Rng) -> Option<Vec<SiteId>> {
        mostly(sites.iter().copied().filter(|site| self.0.contains_key(site)).collect(), rng)
    }

    /// Mostly those of `terms` that are in the focus, and otherwise `None`.
    pub(super) fn terms(&self, site: SiteId, terms: &[usize], rng: &mut impl Rng) -> Option<Vec<usize>> {
        let focused = self.0.get(&site)?;
        mostly(terms.iter().copied().filter(|term| focused.contains(term)).collect(), rng)
    }
}

fn mostly(choices: Vec<usize>, rng: &mut impl Rng) -> Option<Vec<usize>> {
    (!choices.is_empty() && rng.random_bool(FOCUSED_CHOICES)).then_some(choices)
}
