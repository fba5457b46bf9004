//! The analyzer's answers for two related programs cannot both be right.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::analyzer::{Analyzer, Reply};
use crate::c::{DataModel, Outline};
use crate::interrogate::suspicion::{contradictions, could_contradict};
use crate::interrogate::{Claim, Iteration, Suspicion};
use crate::native::{Replay, RunOutcome};
use crate::question::{QuestionId, Rewrite, Role, Side, Slot, Transformation};
use crate::semantics::Rule;
use crate::trial::bench::Bench;
use crate::trial::case::{Case, ProgramCase};
use crate::trial::counterexample::{Search, search_for_failing_inputs};
use crate::trial::dismissal::{Dismissal, Reason, answer_of, unfit_if};
use crate::trial::doubts;
use crate::trial::evidence::{Confirmed, Evidence, Judgement, Standard};
use crate::trial::facts::{Facts, said};
use crate::trial::kind::Kind;
use crate::trial::oracle::{Oracle, Sentences, case_of};

pub struct Contradiction(pub Transformation);

impl Oracle for Contradiction {
    fn cases(&self, iteration: &Iteration, suspicion: &Suspicion, _: &Analyzer) -> Vec<ProgramCase> {
        let Some((_, parent)) = iteration.parent() else { return Vec::new() };
        let case = |pair| case_of(pair, true, iteration, suspicion);
        // It may be the assertions that were left out that have cost the parent a proof.
        let has_gained_a_proof = suspicion.culprits.iter().any(|&id| parent.answer.proves(id) == Some(false));
        let with_the_rest = parent.whole.as_ref().filter(|_| has_gained_a_proof).map(|whole| ProgramCase {
            claim: Claim::Contradiction(Transformation::Strengthen),
            ..case(iteration.pair(whole, &parent.variant))
        });
        std::iter::once(case(iteration.pair(&iteration.variant, &parent.variant))).chain(with_the_rest).collect()
    }

    fn test_program(&self, case: &ProgramCase, bench: &Bench, standard: Standard) -> Result<Judgement> {
        let (transformation, touched) = (self.0, case.pair.touched());
        require!(unfit_if(
            !bench.analyzer.is_stable(&case.setting),
            "under these options, any insertion may change verdicts"
        ));
        require!(unfit_if(touched.is_empty(), "the two files do not differ"));
        require!(unfit_if(
            bench.analyzer.data_model(&case.setting) == DataModel::Ilp32 && case.pair.slots.iter().any(is_a_rewrite),
            "under ILP32, a rewrite need not say the same"
        ));
        let mut caveats = require!(bench.compile(case, standard)?);
        let initial = bench.ask(case, Side::Initial, standard)?;
        let holds = || Dismissal::holds("the verdicts for the two files agree with each other");
        // A contradiction needs a proof: in the second file after weakening, and otherwise in the first.
        let is_weakening = transformation == Transformation::Weaken;
        if initial.has_objected && !is_weakening {
            return Ok(Err(holds()));
        }
        let before = require!(answer_of(&initial));
        if !could_contradict(transformation, &touched, before) {
            return Ok(Err(holds()));
        }
        let transformed = bench.ask(case, Side::Transformed, standard)?;
        if transformed.has_objected && is_weakening {
            return Ok(Err(holds()));
        }
        let after = require!(answer_of(&transformed));
        let Some(&culprit) = contradictions(transformation, &touched, before, after).first() else {
            return Ok(Err(holds()));
        };
        let proving = if before.proves(culprit) == Some(true) { Side::Initial } else { Side::Transformed };
        require!(is_the_analyzers_own_proof(case, proving, culprit, bench)?);
        caveats.undefined_behaviour = bench.undefined_behaviour(case)?;
        require!(standard.admits(&caveats));
        if standard.is_full() {
            caveats.doubts.extend(caveats.undefined_behaviour.map(Rule::in_words));
            caveats.doubts.extend(bench.silent_limit(case)?);
            let replay = Replay::new(&case.evaluating_every_condition(), &case.inputs, &BTreeSet::new());
            if let (RunOutcome::Undefined(_), ..) =
                bench.native_for(case).run(&replay, standard.rigor, &bench.context)?
            {
                caveats.doubts.insert("it has undefined behaviour");
            }
            caveats.doubts.extend(doubts::of_any_execution(&caveats.warnings));
        }
        Ok(Ok(Evidence { culprit: Some(culprit), initial: Some(initial), ..Evidence::of(transformed, caveats) }))
    }

    fn kind(&self, case: &Case, analyzer: &Analyzer) -> Kind {
        let may_widen = case.program().is_some_and(|case| Outline::of(&case.pair.code).repeats());
        if may_widen && !analyzer.adapter.exact { Kind::Imprecision } else { Kind::Precision }
    }

    fn sentences(&self, facts: &Facts) -> Sentences {
        let expected = match self.0 {
            Transformation::Strengthen => {
                "stays proved, since the second program only adds or strengthens assumptions and other assertions"
            }
            Transformation::Weaken => {
                "is proved in the first program if it is in the second, which only weakens assumptions and other assertions"
            }
            Transformation::WeakenInvariant => {
                "is proved in both programs or in neither, since the second only weakens or assumes what was proved in the first"
            }
        };
        let verdicts =
            format!("is {} in the first and {} in the second.", said(facts.initial_verdict), said(facts.verdict));
        Sentences {
            headline: "gives contradictory verdicts",
            expected: format!("{} {expected}.", facts.the_assertion()),
            actual: format!("it {verdicts}"),
            in_brief: format!("{} {verdicts}", facts.the_assertion_at_its_line()),
            reproduction: None,
        }
    }
}

fn is_a_rewrite(slot: &Slot) -> bool {
    slot.initial.as_ref().is_some_and(|old| {
        *old != slot.transformed && Rewrite::between(&old.condition, &slot.transformed.condition).is_some()
    })
}

/// A compiler's front end may decide a condition that the analyzer behind it never sees.
fn is_the_analyzers_own_proof(
    case: &ProgramCase,
    side: Side,
    culprit: QuestionId,
    bench: &Bench,
) -> Result<Result<(), Dismissal>> {
    let (listing, limit) = (case.pair.side(side), bench.full_limit);
    Ok(match bench.analyzer.folds(&listing, culprit, &case.setting, case.isolated, limit, &bench.context)? {
        Some(false) => Ok(()),
        Some(true) => Err(Dismissal::holds("the compiler decided the assertion before the analyzer saw it")),
        None => Err(Dismissal::new(Reason::NoAnswer, "the analyzer did not say what it was given")),
    })
}

/// One side of a contradiction or a disagreement proves the assertion. If some inputs fail it, returns that graver case, untried.
pub fn wrong_proof_behind(reduced: &Confirmed<ProgramCase>, bench: &Bench) -> Result<Option<ProgramCase>> {
    let (Claim::Contradiction(_) | Claim::Disagreement, Some(culprit)) =
        (&reduced.case.claim, reduced.evidence.culprit)
    else {
        return Ok(None);
    };
    let proves_it =
        matches!(&reduced.evidence.transformed.reply, Reply::Answered(answer) if answer.proves(culprit) == Some(true));
    let side = if proves_it { Side::Transformed } else { Side::Initial };
    let slots = reduced.case.pair.slots.iter().enumerate().filter_map(|(id, slot)| {
        let text = slot.on(side).filter(|text| id == culprit || text.role == Role::Assumption)?;
        Some(Slot { line: slot.line, initial: (id != culprit).then(|| text.clone()), transformed: text.clone() })
    });
    let setting = bench.setting_of(&reduced.case, side);
    let mut case = ProgramCase { claim: Claim::WrongProof, setting, isolated: false, ..reduced.case.clone() };
    case.pair.slots = slots.collect();
    Ok(match search_for_failing_inputs(&case, bench)? {
        Search::Fails(inputs) => Some(ProgramCase { inputs, ..case }),
        Search::NoneFails | Search::NoRun => None,
    })
}
