//! What a reducer is given, and what it returns.

use std::time::Instant;

use anyhow::Result;

use crate::interrogate::Claim;
use crate::native::Rigor;
use crate::trial::draft::Draft;
use crate::trial::{Confirmed, Judgement, ProgramCase, Standard};

/// Whether a candidate still shows the bug.
pub type Predicate<'a> = &'a (dyn Fn(&ProgramCase, Standard) -> Result<Judgement> + Sync);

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
