//! What a reducer is given, and what it returns.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;

use crate::analyzer::Setting;
use crate::c::DataModel;
use crate::interrogate::Claim;
use crate::native::{Native, Rigor};
use crate::process::Context;
use crate::trial::draft::Draft;
use crate::trial::{Confirmed, Judgement, ProgramCase, Standard};

/// Whether a candidate still shows the bug.
pub type Predicate<'a> = &'a (dyn Fn(&ProgramCase, Standard) -> Result<Judgement> + Sync);

/// What helps the passes to propose. None of it decides whether a step is kept.
#[derive(Clone, Copy)]
pub struct Aids<'a> {
    /// It expands macros, and tells the values that a run computes.
    pub native: &'a dyn Native,
    pub data_model_of: &'a dyn Fn(&Setting) -> DataModel,
    pub context: &'a Context,
    /// The choices that an adapter lists before this option.
    pub choices_before: &'a dyn Fn(&[String]) -> Vec<Vec<String>>,
    /// Whether an option puts another analysis in the place of the analyzer's default one.
    pub picks_an_analysis: &'a dyn Fn(&[String]) -> bool,
    /// The numbers, from 0, of the assertions that get the verdict which the claim is about. `None` without an answer.
    pub misjudged: &'a dyn Fn(&ProgramCase) -> Result<Option<BTreeSet<usize>>>,
    /// It is told of each case that was met on the way and may show another bug.
    pub on_other_bug: &'a dyn Fn(ProgramCase),
}

/// How hard to try, and whom to tell.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// How many candidates to try at once.
    pub workers: usize,
    /// When to stop with the best so far.
    pub deadline: Option<Instant>,
    /// It is told of each better case, and of the pass that found it.
    pub on_progress: &'a (dyn Fn(&ProgramCase, &str) + Sync),
}

/// The best case that a reducer has come to. It has passed a full trial.
pub struct Reduction<C> {
    pub best: Confirmed<C>,
    /// False if the deadline came before every step had been tried.
    pub is_at_fixed_point: bool,
}

impl Effort<'_> {
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }
}

/// Puts a draft to `predicate`: quickly first, since most fail. `None` if the draft is no longer a pair.
pub(super) fn try_draft(
    draft: &Draft,
    claim: &Claim,
    predicate: Predicate,
    standard: Standard,
) -> Result<Option<(ProgramCase, Judgement)>> {
    let Some(case) = draft.case(claim) else { return Ok(None) };
    let mut judgement = predicate(&case, Standard { rigor: Rigor::Quick, ..standard })?;
    if standard.is_full() && judgement.is_ok() {
        judgement = predicate(&case, standard)?;
    }
    Ok(Some((case, judgement)))
}
