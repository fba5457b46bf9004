//! The analyzer calls a program safe that commits a memory fault.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::analyzer::{Analyzer, Fault, Scope};
use crate::interrogate::{Iteration, Suspicion};
use crate::native::{Replay, RunOutcome};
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

pub struct MissedFault(pub Fault);

impl Oracle for MissedFault {
    fn cases(&self, iteration: &Iteration, suspicion: &Suspicion, _: &Analyzer) -> Vec<ProgramCase> {
        vec![case_of(iteration.pair(&iteration.variant, &iteration.variant), false, iteration, suspicion)]
    }

    fn test_program(&self, case: &ProgramCase, bench: &Bench, standard: Standard) -> Result<Judgement> {
        let (fault, analyzer, listing) = (self.0, bench.analyzer, case.pair.side(Side::Transformed));
        require!(unfit_if(!analyzer.claimed_faults().contains(&fault), "the analyzer does not look for such faults"));
        require!(unfit_if(listing.assertions().next().is_some(), "it may have no assertion"));
        require!(bench.may_be_run(case));
        let exec = bench.ask(case, Side::Transformed, standard)?;
        let holds = || Dismissal::holds("the analyzer does not call the program safe");
        if exec.has_objected {
            return Ok(Err(holds()));
        }
        let answer = require!(answer_of(&exec));
        require!(unfit_if(answer.scope != Scope::Complete, "the analyzer's answer is bounded"));
        if !answer.calls_safe() {
            return Ok(Err(holds()));
        }
        let mut replay = Replay::new(&listing, &case.inputs, &BTreeSet::new());
        replay.sought = Some(fault);
        let Replayed { outcome, reproduction, mut caveats, externals } =
            require!(bench.replay(replay, &listing, standard)?);
        if outcome != RunOutcome::Commits(fault) {
            return Ok(Err(Dismissal::holds("the native run does not commit the fault").with_detail(fault.in_words())));
        }
        if standard.is_full() {
            let control = analyzer.calibrate_fault(fault, &case.setting, bench.full_limit, &bench.context)?;
            require!(unfit_if(control.is_err(), "with these options, the analyzer does not look for such faults"));
            caveats.doubts = doubts::of_reading(case, bench);
            caveats.doubts.extend(doubts::of_fault(&externals));
        }
        Ok(Ok(Evidence { reproduction: Some(reproduction), ..Evidence::of(exec, caveats) }))
    }

    fn kind(&self, _: &Case, _: &Analyzer) -> Kind {
        Kind::Soundness
    }

    fn sentences(&self, facts: &Facts) -> Sentences {
        let commits = format!("commits {}", self.0.in_words());
        let fact = format!("the program {commits} {}", facts.for_the_inputs());
        Sentences {
            headline: "calls a program with a memory fault safe",
            expected: format!("an alarm, since {fact}."),
            actual: "it is called safe.".into(),
            in_brief: format!("{fact}, but it is called safe."),
            reproduction: Some((commits, "-fsanitize=address ")),
        }
    }
}
