//! The analyzer does not prove an assertion that no run is found to fail. That is news only if the baseline proves it.

use anyhow::Result;

use crate::analyzer::{Analyzer, Reply, Scope, Verdict};
use crate::interrogate::{Iteration, Suspicion};
use crate::native::{Replay, RunOutcome};
use crate::question::Side;
use crate::trial::bench::Bench;
use crate::trial::case::{Case, ProgramCase};
use crate::trial::counterexample::{Search, search_for_failing_inputs};
use crate::trial::dismissal::{Dismissal, answer_of, unfit_if};
use crate::trial::evidence::{Evidence, Judgement, Standard};
use crate::trial::facts::Facts;
use crate::trial::kind::Kind;
use crate::trial::oracle::{Oracle, Sentences, case_of};
use crate::trial::run::Replayed;

/// To lose a wrong proof is to mend a bug.
const MAY_FAIL: &str = "the assertion fails in some run, or no run could be made";

pub struct LostProof;

impl Oracle for LostProof {
    fn cases(&self, iteration: &Iteration, suspicion: &Suspicion, _: &Analyzer) -> Vec<ProgramCase> {
        let alone = iteration.variant.keeping(|id| suspicion.culprits.first() == Some(&id));
        vec![case_of(iteration.pair(&alone, &iteration.variant.keeping(|_| false)), false, iteration, suspicion)]
    }

    fn test_program(&self, case: &ProgramCase, bench: &Bench, standard: Standard) -> Result<Judgement> {
        let listing = case.pair.side(Side::Transformed);
        let [(_, culprit)] = listing.assertions().collect::<Vec<_>>()[..] else {
            return Ok(Err(Dismissal::unfit("it needs exactly one assertion")));
        };
        require!(bench.may_be_run(case));
        let exec = bench.ask(case, Side::Transformed, standard)?;
        if exec.reply != Reply::GaveUp {
            let answer = require!(answer_of(&exec));
            require!(unfit_if(answer.scope != Scope::Complete, Dismissal::IS_BOUNDED));
            if answer.proves(culprit) == Some(true) {
                // An alarm drops executions, and so does a call that is ignored.
                require!(unfit_if(!answer.calls_safe(), Dismissal::RAISES_AN_ALARM));
                require!(unfit_if(!answer.ignored.is_empty(), Dismissal::IGNORES_A_FUNCTION));
                return Ok(Err(Dismissal::holds("the analyzer proves the assertion")));
            }
            // If it is refuted, one of the builds is wrong, which is for the other oracles to show.
            let is_open = answer.verdicts.get(&culprit) == Some(&Verdict::Unknown);
            require!(unfit_if(!is_open, "the analyzer refutes the assertion, or gives it no verdict"));
        }
        let replay = Replay::new(&listing, &case.inputs, &[culprit].into());
        let Replayed { outcome, caveats, .. } = require!(bench.replay(replay, &listing, case, standard)?);
        require!(unfit_if(outcome != RunOutcome::Passes, MAY_FAIL));
        if standard.is_full() {
            require!(unfit_if(search_for_failing_inputs(case, bench)? != Search::NoneFails, MAY_FAIL));
        }
        Ok(Ok(Evidence { culprit: Some(culprit), ..Evidence::of(exec, caveats) }))
    }

    fn kind(&self, _: &Case, _: &Analyzer) -> Kind {
        Kind::LostProof
    }

    fn sentences(&self, facts: &Facts) -> Sentences {
        let actual = match facts.verdict {
            Some(verdict) => format!("it is {}.", verdict.in_words()),
            None => "the analyzer gives up.".into(),
        };
        Sentences {
            headline: "has lost a proof",
            expected: format!(
                "{} is proved, since the baseline proves it, and no input that was tried fails it.",
                facts.the_assertion()
            ),
            in_brief: format!("the baseline proves {}, but now {actual}", facts.the_assertion_at_its_line()),
            actual,
            reproduction: None,
        }
    }
}
