//! One of the analyzer's own checks raises an alarm for a program whose one execution has no such fault.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::analyzer::{Analyzer, Scope};
use crate::c::Outline;
use crate::interrogate::{Iteration, Suspicion};
use crate::native::{Replay, RunOutcome};
use crate::property::{Property, traits};
use crate::question::Side;
use crate::trial::bench::Bench;
use crate::trial::case::{Case, ProgramCase};
use crate::trial::dismissal::{Dismissal, answer_of, unfit_if};
use crate::trial::doubts;
use crate::trial::evidence::{Evidence, Judgement, Standard};
use crate::trial::facts::Facts;
use crate::trial::kind::Kind;
use crate::trial::oracle::{Oracle, Sentences, case_of};
use crate::trial::run::Replayed;

pub struct FalseCheck(pub Property);

impl Oracle for FalseCheck {
    /// The pair is left open, and its trial pins the inputs.
    fn cases(&self, iteration: &Iteration, suspicion: &Suspicion, _: &Analyzer) -> Vec<ProgramCase> {
        iteration.pair_at_the_edge(None).map(|pair| case_of(pair, false, iteration, suspicion)).into_iter().collect()
    }

    fn test_program(&self, case: &ProgramCase, bench: &Bench, standard: Standard) -> Result<Judgement> {
        let (property, closed) = (self.0, case.shown_pair().side(Side::Transformed));
        let is_claimed = bench.analyzer.claims(&case.setting).is_sure_of.contains(&property);
        require!(unfit_if(!is_claimed, "with these options, such an alarm claims no real execution"));
        require!(unfit_if(closed.assertions().next().is_some(), "it may have no assertion"));
        require!(bench.may_be_run(case));
        let (features, unfollowed) =
            (Outline::of(&case.pair.code).features(), &bench.analyzer.adapter.model.unfollowed);
        let exec = bench.ask(case, Side::Transformed, standard)?;
        let answer = require!(answer_of(&exec));
        if answer.alarm_of(property).is_none() {
            return Ok(Err(Dismissal::holds("with its inputs pinned, the analyzer raises no such alarm")));
        }
        require!(unfit_if(answer.scope != Scope::Complete, Dismissal::IS_BOUNDED));
        require!(bench.ignores_nothing(case, answer, standard)?);
        let mut replay = Replay::new(&closed, &case.inputs, &BTreeSet::new());
        replay.allocations_may_fail = true;
        let Replayed { outcome, conduct, reproduction, mut caveats, externals } =
            require!(bench.replay(replay, &closed, case, standard)?);
        require!(unfit_if(outcome != RunOutcome::Passes, "the native run ends in a failed check or in abort"));
        // The sanitizers miss too much, so without the interpreter's word there is no case.
        require!(unfit_if(!conduct.avoids.contains(&property), "the interpreter does not rule out such a fault"));
        if standard.is_full() {
            caveats.doubts = doubts::of_reading(case, bench)?;
            caveats.doubts.extend(caveats.certificate.iter().flat_map(doubts::of_other_executions));
            caveats.doubts.extend(doubts::of_approximation(case, &externals, bench));
            if features.iter().any(|feature| unfollowed.contains(feature)) {
                caveats.doubts.insert("it has a call that the analyzer may not enter");
            }
        }
        Ok(Ok(Evidence { reproduction: Some(reproduction), ..Evidence::of(exec, caveats) }))
    }

    fn kind(&self, _: &Case, _: &Analyzer) -> Kind {
        Kind::Precision
    }

    fn sentences(&self, facts: &Facts) -> Sentences {
        let words = traits(self.0).words;
        let alarm = facts.alarm.as_ref().map_or(String::new(), |alarm| format!(": {alarm}"));
        let actual = format!("it warns of {words}{alarm}");
        Sentences {
            headline: "raises an alarm for a fault that cannot happen",
            expected: "no alarm, since the program has just one execution, which has no such fault.".into(),
            in_brief: format!("the program's one execution has no such fault, but {actual}"),
            actual,
            reproduction: Some(("ends well".into(), "")),
        }
    }
}
