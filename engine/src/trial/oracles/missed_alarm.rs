//! A sound analyzer calls a program safe, though a run commits a fault that it claims to find.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::analyzer::{Analyzer, Scope};
use crate::interrogate::{Claim, Iteration, Suspicion};
use crate::native::{Replay, RunOutcome, pin};
use crate::property::{self, Property, Sanitizer, traits};
use crate::question::{Pair, Side};
use crate::trial::bench::Bench;
use crate::trial::case::{Case, ProgramCase};
use crate::trial::dismissal::{Dismissal, answer_of, unfit_if};
use crate::trial::doubts;
use crate::trial::evidence::{Evidence, Judgement, Standard};
use crate::trial::facts::Facts;
use crate::trial::kind::Kind;
use crate::trial::oracle::{Oracle, Sentences, case_of};
use crate::trial::run::Replayed;

pub struct MissedAlarm(pub Property);

impl Oracle for MissedAlarm {
    /// With its inputs open, the program may have other alarms, and then shows nothing.
    fn cases(&self, iteration: &Iteration, suspicion: &Suspicion, _: &Analyzer) -> Vec<ProgramCase> {
        let culprit = suspicion.culprits.first().copied();
        let Some(open) = iteration.pair_at_the_edge(culprit) else { return Vec::new() };
        let mut pairs = if culprit.is_some() { iteration.plants_by_themselves(culprit) } else { Vec::new() };
        pairs.extend([open.clone(), pin::closed_pair(&open, &suspicion.inputs)]);
        pairs.dedup();
        // What lies beyond the last member of an object lies beyond the object.
        let beyond_the_object = (self.0 == Property::OutOfMember).then_some(Property::OutOfBounds);
        let claims = [self.0].into_iter().chain(beyond_the_object).map(Claim::MissedFault);
        let case = |claim: &Claim, pair: &Pair| ProgramCase {
            claim: claim.clone(),
            ..case_of(pair.clone(), false, iteration, suspicion)
        };
        claims.flat_map(|claim| Vec::from_iter(pairs.iter().map(|pair| case(&claim, pair)))).collect()
    }

    fn test_program(&self, case: &ProgramCase, bench: &Bench, standard: Standard) -> Result<Judgement> {
        let (property, analyzer, listing) = (self.0, bench.analyzer, case.pair.side(Side::Transformed));
        let is_claimed = analyzer.claims(&case.setting).finds.contains(&property);
        require!(unfit_if(!is_claimed, "with these options, the analyzer does not look for such faults"));
        require!(unfit_if(listing.assertions().next().is_some(), "it may have no assertion"));
        require!(bench.may_be_run(case));
        let exec = bench.ask(case, Side::Transformed, standard)?;
        let holds = || Dismissal::holds("the analyzer does not call the program safe");
        if exec.has_objected {
            return Ok(Err(holds()));
        }
        let answer = require!(answer_of(&exec));
        require!(unfit_if(answer.scope != Scope::Complete, Dismissal::IS_BOUNDED));
        if !answer.calls_safe() {
            return Ok(Err(holds()));
        }
        require!(bench.ignores_nothing(case, answer, standard)?);
        let mut replay = Replay::new(&listing, &case.inputs, &BTreeSet::new());
        replay.sought = Some(property);
        let Replayed { outcome, conduct, reproduction, mut caveats, externals } =
            require!(bench.replay(replay, &listing, case, standard)?);
        // No sanitizer shows a hazard, so the native runs only confirm that nothing else is wrong.
        let is_committed = match property::is_only_a_hazard(property) {
            true => conduct.commits.contains(&property),
            false => outcome == RunOutcome::Commits(property),
        };
        // A reduction goes by the interpreter, and could take no step if that gave the fault another name.
        let has_another_name = !conduct.commits.is_empty() && !conduct.commits.contains(&property);
        if !is_committed || has_another_name {
            require!(unfit_if(conduct.commits.contains(&property), "no sanitizer shows the fault"));
            let dismissal = Dismissal::holds("the native run does not commit the fault");
            return Ok(Err(dismissal.with_detail(traits(property).words)));
        }
        if standard.is_full() {
            require!(unfit_if(
                bench.is_switched_off(property, case)?,
                "with these options, the analyzer does not look for such faults"
            ));
            caveats.doubts = doubts::of_reading(case, bench)?;
            caveats.doubts.extend(doubts::of_fault(&externals));
            caveats.doubts.extend(doubts::of_approximation(case, &externals, bench));
        }
        Ok(Ok(Evidence { reproduction: Some(reproduction), ..Evidence::of(exec, caveats) }))
    }

    fn kind(&self, _: &Case, _: &Analyzer) -> Kind {
        Kind::Soundness
    }

    fn sentences(&self, facts: &Facts) -> Sentences {
        let property::Traits { words, sanitizer, .. } = traits(self.0);
        let fact = format!("the program commits {words} {}", facts.for_the_inputs());
        let reproduction = match sanitizer.map(|(sanitizer, _)| sanitizer) {
            Some(Sanitizer::Address) => (format!("commits {words}"), "-fsanitize=address "),
            Some(Sanitizer::Undefined) => (format!("commits {words}"), "-fsanitize=undefined,float-cast-overflow "),
            Some(Sanitizer::Memory) => (format!("commits {words}, as Clang shows"), "-fsanitize=memory "),
            None => (format!("has {words}, of which no sanitizer tells"), ""),
        };
        Sentences {
            headline: "raises no alarm for a fault that it claims to find",
            expected: format!("an alarm, since {fact}."),
            actual: "it is called safe.".into(),
            in_brief: format!("{fact}, but it is called safe."),
            reproduction: Some(reproduction),
        }
    }
}
