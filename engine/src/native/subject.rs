//! Makes a seed ready to be asked about: parsed, known to compile, and observed if it can run.

use std::sync::Arc;

use anyhow::Result;
use bstr::BString;
use rand::Rng;

use super::observe::Observer;
use super::survey;
use super::toolchain::{Compiled, Toolchain};
use super::witness::{Observation, Witness};
use crate::c::{DataModel, Outline};
use crate::process::Context;
use crate::seed::{Seed, Site};

/// With more, asking would cost more than they bring.
const MOST_WITNESSES: usize = 40;

pub(super) const DOES_NOT_LINK: &str = "does not link";

#[derive(Debug)]
pub struct Subject {
    pub seed: Arc<Seed>,
    /// With its inputs and checks defined.
    pub compiled: Compiled,
    /// Or why there is none.
    pub observation: Result<Observation, String>,
    /// Makes further runs, if there is an observation.
    pub observer: Option<Arc<Observer>>,
}

impl Subject {
    /// The inner error says why the seed is unusable.
    pub fn prepare(
        text: BString,
        toolchain: &Toolchain,
        rng: &mut impl Rng,
        context: &Context,
    ) -> Result<Result<Self, String>> {
        let closed = survey::closed(&text);
        let mut seed = match Seed::parse(text) {
            Ok(seed) => Arc::new(seed.under(toolchain.data_model())),
            Err(error) => return Ok(Err(format!("{error:#}"))),
        };
        tracing::debug!("parsed: {} sites", seed.sites.len());
        // The observing build shows that the seed compiles, and that every term does where it stands.
        let preferred = toolchain.sanitizing().next().unwrap_or(&toolchain.compilers[0]);
        let at_once = if seed.sites.is_empty() { None } else { Observer::compile(&seed, preferred, context)?.ok() };
        let (mut accepting, mut refusal) = (Vec::new(), None);
        for compiler in &toolchain.compilers {
            let is_shown = at_once.is_some() && compiler.family == preferred.family;
            match if is_shown { Ok(()) } else { compiler.accepts(&closed, context)? } {
                Ok(()) => accepting.push(compiler),
                Err(why) => refusal = refusal.or(Some(why)),
            }
        }
        let Some(compiler) = accepting.into_iter().min_by_key(|compiler| compiler.family != preferred.family) else {
            return Ok(Err(format!("does not compile: {}", refusal.unwrap_or_default())));
        };
        if seed.sites.is_empty() {
            return Ok(Err("has no function body to ask about".into()));
        }
        let observer = match at_once {
            None if compiler.family != preferred.family => Observer::compile(&seed, compiler, context)?.ok(),
            observer => observer,
        };
        if observer.is_none() {
            Arc::get_mut(&mut seed).into_iter().for_each(Seed::keep_plain_terms);
        }
        let observer = match observer.map_or_else(|| Observer::compile(&seed, compiler, context), |it| Ok(Ok(it)))? {
            Ok(observer) => observer,
            Err(refusal) => return Ok(Err(format!("does not compile with statements inserted: {refusal}"))),
        };
        let obstacle = match (refusal, survey::unfaithful(&seed.text)) {
            (Some(refusal), _) => Some(format!("only one compiler accepts it: {refusal}")),
            _ if Outline::of(&seed.text).main().is_none() => Some("has no main function".into()),
            (_, Some(reason)) => Some(reason.into()),
            _ if compiler.can_sanitize => None,
            _ if seed.data_model == DataModel::Ilp32 => {
                Some("no sanitized 32-bit program runs here; on Debian, install gcc-multilib".into())
            }
            _ => Some("no sanitized program runs here".into()),
        };
        let observation = match obstacle {
            Some(obstacle) => Err(obstacle),
            None => match observer.observe(compiler, toolchain, rng, context)? {
                Ok(observation) if observation.witnesses.is_empty() => {
                    Err("no run reaches a site: each ends at once, at undefined behaviour or at a check that fails"
                        .into())
                }
                observation => observation.map_err(|refusal| format!("{DOES_NOT_LINK}: {refusal}")),
            },
        };
        tracing::debug!(
            "ready: {} witnesses",
            observation.as_ref().map_or(0, |observation| observation.witnesses.len())
        );
        let (compiled, observer) = (observer.compiled.clone(), observation.is_ok().then(|| observer.into()));
        Ok(Ok(Self { seed, compiled, observation, observer }))
    }

    /// Why no native run gives any term a value, if none does.
    pub fn lack_of_values(&self) -> Option<String> {
        let observation = match &self.observation {
            Ok(observation) => observation,
            Err(obstacle) => return Some(obstacle.clone()),
        };
        if observation.defined_terms.values().any(|terms| !terms.is_empty()) {
            return None;
        }
        let has_terms = |site: &Site| !site.terms.is_empty();
        let reason = if !self.seed.sites.iter().any(has_terms) {
            "no number or pointer is set at any of its sites"
        } else if observation.defined_terms.keys().any(|&site| has_terms(&self.seed.sites[site])) {
            "no run gives any term a value: what the runs pass is uninitialised, or an address"
        } else if observation.witnesses.iter().any(|witness| witness.finished) {
            "no run reaches a site that has a term"
        } else {
            "each run ends before any term has a value, at undefined behaviour or at a check that fails"
        };
        Some(reason.into())
    }

    pub fn witnesses(&self) -> &[Arc<Witness>] {
        self.observation.as_ref().map_or(&[], |observation| &observation.witnesses)
    }

    /// With these witnesses in place of its own.
    pub fn seen_by(&self, witnesses: Vec<Arc<Witness>>) -> Self {
        let observation = self.observation.as_ref().map(|_| Observation::new(witnesses)).map_err(Clone::clone);
        Self { seed: self.seed.clone(), compiled: self.compiled.clone(), observation, observer: self.observer.clone() }
    }

    /// With these witnesses too. If they are too many, the earliest of those that came so make room.
    pub fn joined_by(&self, new: impl IntoIterator<Item = Arc<Witness>>) -> Self {
        let mut witnesses = self.witnesses().to_vec();
        witnesses.extend(new);
        let excess = witnesses.len().saturating_sub(MOST_WITNESSES);
        let first = super::selection::MOST_WITNESSES.min(witnesses.len() - excess);
        witnesses.drain(first..first + excess);
        self.seen_by(witnesses)
    }

    pub fn unobserved(&self, why: &str) -> Self {
        Self { seed: self.seed.clone(), compiled: self.compiled.clone(), observation: Err(why.into()), observer: None }
    }
}
