//! An exact analyzer refutes an assertion in a program whose one execution does not fail it.

use anyhow::Result;

use crate::analyzer::{Analyzer, Scope, Verdict};
use crate::interrogate::{Iteration, Suspicion};
use crate::native::{Replay, RunOutcome};
use crate::question::Side;
use crate::trial::bench::Bench;
use crate::trial::case::{Case, ProgramCase};
use crate::trial::dismissal::{Dismissal, answer_of, unfit_if};
use crate::trial::doubts;
use crate::trial::evidence::{Evidence, Judgement, Standard};
use crate::trial::facts::{Facts, said};
use crate::trial::kind::Kind;
use crate::trial::oracle::{Oracle, Sentences, case_of};
use crate::trial::run::Replayed;

pub struct FalseAlarm;

impl Oracle for FalseAlarm {
    /// The pair is left open, and its trial pins the inputs.
    fn cases(&self, iteration: &Iteration, suspicion: &Suspicion, _: &Analyzer) -> Vec<ProgramCase> {
        let alone = iteration.variant.keeping(|id| suspicion.culprits.first() == Some(&id));
        let pair = alone.paired_with(&iteration.variant.keeping(|_| false), &iteration.subject.seed);
        vec![case_of(pair, false, iteration, suspicion)]
    }

    fn test_program(&self, case: &ProgramCase, bench: &Bench, standard: Standard) -> Result<Judgement> {
        let closed = case.shown_pair().side(Side::Transformed);
        let [(_, culprit)] = closed.assertions().collect::<Vec<_>>()[..] else {
            return Ok(Err(Dismissal::unfit("it needs exactly one assertion")));
        };
        require!(unfit_if(!bench.analyzer.adapter.exact, "the analyzer claims no real execution"));
        require!(bench.may_be_run(case));
        let exec = bench.ask(case, Side::Transformed, standard)?;
        let answer = require!(answer_of(&exec));
        if answer.verdicts.get(&culprit) != Some(&Verdict::Refuted) {
            return Ok(Err(Dismissal::holds("with its inputs pinned, the analyzer does not refute the assertion")));
        }
        require!(unfit_if(answer.scope != Scope::Complete, Dismissal::IS_BOUNDED));
        require!(unfit_if(!answer.alarms.is_empty(), Dismissal::RAISES_AN_ALARM));
        require!(bench.ignores_nothing(case, answer, standard)?);
        let mut replay = Replay::new(&closed, &case.inputs, &[culprit].into());
        replay.allocations_may_fail = true;
        let Replayed { outcome, reproduction, mut caveats, externals, .. } =
            require!(bench.replay(replay, &closed, case, standard)?);
        match outcome {
            RunOutcome::Passes => {}
            // An analyzer may go on after a failed check.
            RunOutcome::Aborts => {
                return Ok(Err(Dismissal::unfit("the native run ends in a failed check or in abort")));
            }
            _ => return Ok(Err(Dismissal::holds("the assertion does fail"))),
        }
        if standard.is_full() {
            caveats.doubts = doubts::of_reading(case, bench)?;
            caveats.doubts.extend(doubts::of_approximation(case, &externals, bench));
            caveats.doubts.extend(caveats.certificate.iter().flat_map(doubts::of_other_executions));
        }
        Ok(Ok(Evidence { culprit: Some(culprit), reproduction: Some(reproduction), ..Evidence::of(exec, caveats) }))
    }

    fn kind(&self, _: &Case, _: &Analyzer) -> Kind {
        Kind::Precision
    }

    fn sentences(&self, facts: &Facts) -> Sentences {
        let actual = format!("it is {}.", said(facts.verdict));
        Sentences {
            headline: "refutes an assertion that cannot fail",
            expected: format!(
                "{} is proved, since the program has just one execution, in which it does not fail.",
                facts.the_assertion()
            ),
            in_brief: format!("{} cannot fail, but {actual}", facts.the_assertion_at_its_line()),
            actual,
            reproduction: Some(("passes the assertion".into(), "")),
        }
    }
}
