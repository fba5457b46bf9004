//! The trial of a program that is called safe, and commits a memory fault.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Caveats, Dismissal, Evidence, Judge, Judgement, Replayed, answer_of, unless};
use crate::analyzer::{Fault, Scope};
use crate::native::{Replay, Rigor, RunOutcome};
use crate::question::Side;
use crate::reduce::{Case, doubts};

impl Judge<'_> {
    pub(super) fn missed_fault(
        &self,
        case: &Case,
        fault: Fault,
        rigor: Rigor,
        allowed: Option<&Caveats>,
    ) -> Result<Judgement> {
        let listing = case.pair.side(Side::Transformed);
        require!(unless(
            !self.analyzer.claimed_faults().contains(&fault),
            "the analyzer does not look for such faults"
        ));
        require!(unless(listing.assertions().next().is_some(), "it may have no assertion"));
        require!(self.may_be_run(case));
        let exec = self.ask(case, Side::Transformed, rigor)?;
        let holds = || Dismissal::Holds("the analyzer does not call the program safe".into());
        if exec.has_objected {
            return Ok(Err(holds()));
        }
        let answer = require!(answer_of(&exec));
        require!(unless(answer.scope != Scope::Complete, "the analyzer's answer is bounded"));
        if !answer.calls_safe() {
            return Ok(Err(holds()));
        }
        let mut replay = Replay::new(&listing, &case.inputs, &BTreeSet::new());
        replay.sought = Some(fault);
        let Replayed { outcome, replay, mut caveats, externals } =
            require!(self.replay(replay, &listing, rigor, allowed)?);
        if outcome != RunOutcome::Commits(fault) {
            return Ok(Err(Dismissal::Holds(format!("the native run does not commit {}", fault.in_words()))));
        }
        if rigor == Rigor::Full {
            let control = self.analyzer.calibrate_fault(fault, &case.setting, self.limit, &self.context)?;
            require!(unless(control.is_err(), "with these options, the analyzer does not look for such faults"));
            caveats.doubts = doubts::of_native_run(case, &replay.0, &caveats.warnings, self)?;
            caveats.doubts.extend(doubts::of_fault(&listing.code, &externals));
        }
        Ok(Ok(Evidence { culprit: None, transformed: exec, initial: None, replay: Some(replay), caveats }))
    }
}
