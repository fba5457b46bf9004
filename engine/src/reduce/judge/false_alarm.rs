//! The trial of a refutation in a program whose one execution does not fail.

use anyhow::Result;

use super::{Caveats, Dismissal, Evidence, Judge, Judgement, Replayed, answer_of, unless};
use crate::analyzer::{Scope, Verdict};
use crate::native::{Replay, Rigor, RunOutcome};
use crate::question::Side;
use crate::reduce::{Case, doubts};

impl Judge<'_> {
    pub(super) fn false_alarm(&self, case: &Case, rigor: Rigor, allowed: Option<&Caveats>) -> Result<Judgement> {
        let closed = case.shown_pair().side(Side::Transformed);
        let [(_, culprit)] = closed.assertions().collect::<Vec<_>>()[..] else {
            return Ok(Err(Dismissal::Void("it needs exactly one assertion".into())));
        };
        require!(unless(!self.analyzer.adapter.exact, "the analyzer claims no real execution"));
        require!(self.may_be_run(case));
        let exec = self.ask(case, Side::Transformed, rigor)?;
        let answer = require!(answer_of(&exec));
        if answer.verdicts.get(&culprit) != Some(&Verdict::Refuted) {
            return Ok(Err(Dismissal::Holds(
                "with its inputs pinned, the analyzer does not refute the assertion".into(),
            )));
        }
        require!(unless(answer.scope != Scope::Complete, "the analyzer's answer is bounded"));
        require!(unless(!answer.alarms.is_empty(), "the analyzer raises an alarm of its own"));
        let replay = Replay::new(&closed, &case.inputs, &[culprit].into());
        let Replayed { outcome, replay, mut caveats, externals } =
            require!(self.replay(replay, &closed, rigor, allowed)?);
        require!(match outcome {
            RunOutcome::Passes => Ok(()),
            // An analyzer may go on after a failed check.
            RunOutcome::Aborts => unless(true, "the native run ends in a failed check or in abort"),
            _ => Err(Dismissal::Holds("the assertion does fail".into())),
        });
        if rigor == Rigor::Full {
            caveats.doubts = doubts::of_native_run(case, &replay.0, &caveats.warnings, self)?;
            caveats.doubts.extend(doubts::other_executions(case, &externals)?);
        }
        Ok(Ok(Evidence { culprit: Some(culprit), transformed: exec, initial: None, replay: Some(replay), caveats }))
    }
}
