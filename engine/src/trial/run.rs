//! Runs a case's program: first in the interpreter, and natively where that is needed too.

use std::collections::BTreeSet;

use anyhow::Result;

use super::bench::Bench;
use super::case::ProgramCase;
use super::certificate::Certificate;
use super::dismissal::{Dismissal, Reason};
use super::evidence::{Caveats, Reproduction, Standard};
use crate::native::{Compiled, Interpretation, Replay, Rigor, RunOutcome, blames_the_program};
use crate::property::Conduct;
use crate::question::{Listing, Side};
use crate::semantics::{Answer, Rule};

/// A run that can be held against the analyzer.
pub struct Replayed {
    pub outcome: RunOutcome,
    /// It says nothing unless the interpreter could make the run.
    pub conduct: Conduct,
    pub reproduction: Reproduction,
    pub caveats: Caveats,
    /// The functions and variables that the program takes from outside.
    pub externals: BTreeSet<String>,
}

fn no_witness(why: String) -> Dismissal {
    let reason = if blames_the_program(&why) { Reason::Undefined } else { Reason::NoWitness };
    Dismissal::new(reason, "the native run is no witness").with_detail(why)
}

/// A program that does not build, or that runs out of time, says nothing about the interpreter.
fn contradicts(native: &RunOutcome, interpreted: &RunOutcome) -> bool {
    match native {
        RunOutcome::Spoilt(_) => false,
        // The sanitizers miss much, and what follows an unseen fault is left to chance.
        _ if matches!(interpreted, RunOutcome::Commits(_)) => false,
        RunOutcome::Undefined(why) => blames_the_program(why) || why == crate::native::CRASHES,
        native => native != interpreted,
    }
}

impl Bench<'_> {
    /// Dismisses a run that is no witness, or that the analyzer need not follow.
    ///
    /// A quick trial builds nothing if the interpreter knows how the run ends.
    pub(super) fn replay(
        &self,
        mut replay: Replay,
        listing: &Listing,
        case: &ProgramCase,
        standard: Standard,
    ) -> Result<Result<Replayed, Dismissal>> {
        let (certificate, interpreted, conduct, mut compiled) = match self.interpret(&replay, case, standard)? {
            Interpretation::Done(run) => (Certificate::of(&run), run.outcome, run.conduct, run.compiled),
            Interpretation::DoesNotCompile(refusal) => {
                return Ok(Err(no_witness(format!("it does not compile: {refusal}"))));
            }
            Interpretation::NoClang => (Certificate::NoClang, None, Conduct::default(), Compiled::default()),
        };
        let mut caveats =
            Caveats { certificate: Some(certificate), warnings: compiled.warnings.clone(), ..Caveats::default() };
        require!(standard.admits(&caveats));
        let (outcome, builds) = match interpreted {
            Some(outcome) if !standard.is_full() => (outcome, Vec::new()),
            interpreted => {
                replay.allowed_warnings = standard.allowed.map(|allowed| allowed.warnings.clone());
                let (outcome, natively, builds) = self.native_for(case).run(&replay, standard.rigor, &self.context)?;
                if let Some(interpreted) = interpreted.filter(|interpreted| contradicts(&outcome, interpreted)) {
                    return Ok(Err(
                        self.note_disagreement(format!("the first {interpreted}, and the second {outcome}"))
                    ));
                }
                caveats.warnings.extend(natively.warnings.iter().cloned());
                compiled = natively;
                (outcome, builds)
            }
        };
        if let RunOutcome::Undefined(why) | RunOutcome::Spoilt(why) = outcome {
            return Ok(Err(no_witness(why)));
        }
        if let Some(what) = self.analyzer.unmodelled(&listing.code, &compiled) {
            return Ok(Err(Dismissal::unfit("the analyzer need not follow this program").with_detail(what)));
        }
        let reproduction =
            Reproduction { text: replay.text, builds, data_model: self.analyzer.data_model(&case.setting) };
        Ok(Ok(Replayed { outcome, conduct, reproduction, caveats, externals: compiled.externals }))
    }

    fn interpret(&self, replay: &Replay, case: &ProgramCase, standard: Standard) -> Result<Interpretation> {
        let best = standard.allowed.filter(|_| !standard.is_full()).and_then(|allowed| allowed.certificate.as_ref());
        self.native_for(case).interpret(replay, Certificate::most_steps(best), &self.context)
    }

    /// How a run ends, by the interpreter if it can tell.
    pub(super) fn outcome_of(&self, replay: &Replay, case: &ProgramCase) -> Result<RunOutcome> {
        if let Interpretation::Done(run) = self.interpret(replay, case, Standard::FULL)?
            && let Some(outcome) = run.outcome
        {
            return Ok(outcome);
        }
        Ok(self.native_for(case).run(replay, Rigor::Quick, &self.context)?.0)
    }

    /// Whether the run fails an assertion. `None` unless the interpreter can tell.
    pub fn fails_an_assertion(&self, case: &ProgramCase) -> Result<Option<bool>> {
        let listing = case.pair.side(Side::Transformed);
        let replay = Replay::new(&listing, &case.inputs, &listing.assertions().map(|(_, id)| id).collect());
        let most_steps = Certificate::most_steps(Some(&Certificate::NoClang));
        Ok(match self.native_for(case).interpret(&replay, most_steps, &self.context)? {
            Interpretation::Done(run) => match run.answer {
                // A loop that only the failing assertion ended now goes on for ever.
                Answer::Unsupported { is_a_limit: true, .. } => Some(false),
                _ => run.outcome.map(|outcome| matches!(outcome, RunOutcome::Fails(_))),
            },
            Interpretation::DoesNotCompile(_) | Interpretation::NoClang => None,
        })
    }

    /// The first undefined behaviour of a case that needs no run, as far as the interpreter can run it all the same.
    pub(super) fn undefined_behaviour(&self, case: &ProgramCase) -> Result<Option<Rule>> {
        Ok(self.broken_rule(case)?.filter(|rule| rule.is_undefined()))
    }

    /// The same, but it may also be something unspecified.
    pub(super) fn broken_rule(&self, case: &ProgramCase) -> Result<Option<Rule>> {
        // With no assertion to fail, the run goes on to whatever is undefined in the program.
        let replay = Replay::new(&case.evaluating_every_condition(), &case.inputs, &BTreeSet::new());
        let most_steps = Certificate::most_steps(Some(&Certificate::NoClang));
        Ok(match self.native_for(case).interpret(&replay, most_steps, &self.context)? {
            Interpretation::Done(run) => match run.answer {
                Answer::Breaks { rule, .. } => Some(rule),
                _ => None,
            },
            Interpretation::DoesNotCompile(_) | Interpretation::NoClang => None,
        })
    }
}
