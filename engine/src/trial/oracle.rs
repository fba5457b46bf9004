//! What each oracle must provide.

use anyhow::Result;

use super::bench::Bench;
use super::case::{Case, DiagramCase, ProgramCase};
use super::dismissal::Dismissal;
use super::evidence::{Judgement, Standard};
use super::facts::Facts;
use super::kind::Kind;
use crate::analyzer::Analyzer;
use crate::interrogate::{Iteration, Suspicion};
use crate::question::Pair;

/// All that is particular to one way in which an analyzer can be wrong.
pub trait Oracle {
    /// The ways to show a suspicion about a program, the smallest first.
    fn cases(&self, _: &Iteration, _: &Suspicion, _: &Analyzer) -> Vec<ProgramCase> {
        Vec::new()
    }

    fn test_program(&self, _: &ProgramCase, _: &Bench, _: Standard) -> Result<Judgement> {
        Ok(Err(Dismissal::unfit("the claim is not one about a program")))
    }

    fn test_diagram(&self, _: &DiagramCase, _: &Bench) -> Result<Judgement> {
        Ok(Err(Dismissal::unfit("the claim is not one about a diagram")))
    }

    /// If it does, the adapter must be calibrated first.
    fn rests_on_verdicts(&self) -> bool {
        true
    }

    /// If it does, its trial asks both builds and repeats itself, and no reduction could keep to what it has seen.
    fn rests_on_timing(&self) -> bool {
        false
    }

    fn kind(&self, case: &Case, analyzer: &Analyzer) -> Kind;

    fn sentences(&self, facts: &Facts) -> Sentences;
}

/// A finding in words.
pub struct Sentences {
    /// It follows the analyzer's name, as in "proves an assertion that fails".
    pub headline: &'static str,
    pub expected: String,
    pub actual: String,
    /// The last two in one sentence.
    pub in_brief: String,
    /// What `reproduce.c` does, and the flags under which it does so.
    pub reproduction: Option<(String, &'static str)>,
}

/// The case that shows `suspicion` with this pair. With `isolated`, its assertions stand in side branches.
pub fn case_of(pair: Pair, isolated: bool, iteration: &Iteration, suspicion: &Suspicion) -> ProgramCase {
    let (claim, inputs) = (suspicion.claim.clone(), suspicion.inputs.clone());
    ProgramCase { claim, pair, inputs, setting: iteration.setting.clone(), isolated }
}
