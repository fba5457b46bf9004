//! The analyzer proves an assertion that a native run fails.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::analyzer::{Analyzer, Answer, Scope, Verdict};
use crate::interrogate::{Iteration, Suspicion};
use crate::native::{Replay, RunOutcome};
use crate::question::{Listing, QuestionId, Side};
use crate::trial::bench::Bench;
use crate::trial::case::{Case, ProgramCase};
use crate::trial::dismissal::{Dismissal, Reason, answer_of, unfit_if};
use crate::trial::doubts;
use crate::trial::evidence::{Evidence, Judgement, Standard, TestOrder};
use crate::trial::facts::{Facts, said};
use crate::trial::kind::Kind;
use crate::trial::oracle::{Oracle, Sentences, case_of};
use crate::trial::run::Replayed;

pub struct WrongProof;

impl Oracle for WrongProof {
    fn cases(&self, iteration: &Iteration, suspicion: &Suspicion, analyzer: &Analyzer) -> Vec<ProgramCase> {
        let variant = &iteration.variant;
        let assumptions = variant.keeping(|_| false);
        let alone = variant.keeping(|id| suspicion.culprits.first() == Some(&id));
        let mut pairs =
            vec![alone.paired_with(&assumptions, &iteration.subject.seed), iteration.pair(&alone, &assumptions)];
        if !analyzer.needs_a_lone_assertion() {
            pairs.push(iteration.pair(variant, &assumptions));
        }
        pairs.dedup();
        pairs.into_iter().map(|pair| case_of(pair, false, iteration, suspicion)).collect()
    }

    fn test_program(&self, case: &ProgramCase, bench: &Bench, standard: Standard) -> Result<Judgement> {
        let listing = case.pair.side(Side::Transformed);
        let all: BTreeSet<_> = listing.assertions().map(|(_, id)| id).collect();
        require!(unfit_if(
            all.is_empty() || bench.analyzer.needs_a_lone_assertion() && (all.len() > 1 || case.isolated),
            "it needs exactly one plain assertion"
        ));
        require!(bench.may_be_run(case));

        // Most steps that change the run fail natively, and that spares an exec. For the others it is the reverse.
        let mut early = None;
        if !standard.is_full() && all.len() == 1 && standard.order == TestOrder::NativeFirst {
            early = Some(require!(witness(&listing, case, &all, bench, standard)?));
        }
        let exec = bench.ask(case, Side::Transformed, standard)?;
        let holds = || Dismissal::holds("the analyzer does not prove the assertion");
        if exec.has_objected {
            return Ok(Err(holds()));
        }
        let answer = require!(answer_of(&exec));
        // Among other verdicts, silence may only mean that it left one out.
        let silence = bench.analyzer.adapter.output.silence.filter(|_| all.len() > 1);
        let is_proved =
            |id: &QuestionId| answer.proves(*id) == Some(true) && answer.verdicts.get(id) != silence.as_ref();
        let proved: BTreeSet<_> = all.iter().copied().filter(is_proved).collect();
        if proved.is_empty() {
            return Ok(Err(holds()));
        }
        require!(unfit_if(answer.scope != Scope::Complete, Dismissal::IS_BOUNDED));
        require!(bench.ignores_nothing(case, answer, standard)?);
        let (culprit, Replayed { reproduction, mut caveats, .. }) = match early {
            Some(witnessed) => witnessed,
            None => require!(witness(&listing, case, &proved, bench, standard)?),
        };
        caveats.alarms = answer.alarms.len();
        require!(standard.admits(&caveats));
        require!(unfit_if(
            !avoids_alarms(&listing, case, answer, &proved, culprit, bench)?,
            Dismissal::PASSES_AN_ALARM
        ));
        if standard.is_full() {
            caveats.doubts = doubts::of_reading(case, bench)?;
            caveats.doubts.extend(bench.silent_limit(case)?);
            // Even an analyzer that mostly goes on after a failed assertion may say that no execution does.
            if all.len() > proved.len() && !fails_first(culprit, &listing, case, &all, bench)? {
                caveats.doubts.insert("another assertion fails first");
            }
            if require!(depends_on_names(&listing, case, culprit, bench)?) {
                caveats.doubts.insert("the proof depends on the name of a function");
            }
        }
        Ok(Ok(Evidence { culprit: Some(culprit), reproduction: Some(reproduction), ..Evidence::of(exec, caveats) }))
    }

    fn kind(&self, _: &Case, _: &Analyzer) -> Kind {
        Kind::Soundness
    }

    fn sentences(&self, facts: &Facts) -> Sentences {
        let (inputs, actual) = (facts.for_the_inputs(), format!("it is {}.", said(facts.verdict)));
        Sentences {
            headline: match facts.verdict {
                Some(Verdict::Unreachable) => "calls reachable code unreachable",
                _ => "proves an assertion that fails",
            },
            expected: format!("{} is not proved, since it fails {inputs}.", facts.the_assertion()),
            in_brief: format!("{} fails {inputs}, but {actual}", facts.the_assertion_at_its_line()),
            actual,
            reproduction: Some(("fails the assertion".into(), "")),
        }
    }
}

/// The run on the case's inputs, and the one of the `checked` assertions that it fails.
fn witness(
    listing: &Listing,
    case: &ProgramCase,
    checked: &BTreeSet<QuestionId>,
    bench: &Bench,
    standard: Standard,
) -> Result<Result<(QuestionId, Replayed), Dismissal>> {
    let replayed = require!(bench.replay(Replay::new(listing, &case.inputs, checked), listing, case, standard)?);
    Ok(match replayed.outcome {
        RunOutcome::Fails(culprit) => Ok((culprit, replayed)),
        _ => Err(Dismissal::holds("no proved assertion fails on the witness's inputs")),
    })
}

fn fails_first(
    culprit: QuestionId,
    listing: &Listing,
    case: &ProgramCase,
    checked: &BTreeSet<QuestionId>,
    bench: &Bench,
) -> Result<bool> {
    Ok(bench.outcome_of(&Replay::new(listing, &case.inputs, checked), case)? == RunOutcome::Fails(culprit))
}

/// An analyzer may drop the executions on which it raises an alarm.
fn avoids_alarms(
    listing: &Listing,
    case: &ProgramCase,
    answer: &Answer,
    proved: &BTreeSet<QuestionId>,
    culprit: QuestionId,
    bench: &Bench,
) -> Result<bool> {
    if answer.alarms.is_empty() {
        return Ok(true);
    }
    let lines: Option<BTreeSet<usize>> = answer.alarms.iter().map(|alarm| alarm.line).collect();
    match lines.and_then(|lines| Replay::stopping_before(listing, &lines)) {
        Some(fenced) => fails_first(culprit, &fenced, case, proved, bench),
        None => Ok(false),
    }
}

fn depends_on_names(
    listing: &Listing,
    case: &ProgramCase,
    culprit: QuestionId,
    bench: &Bench,
) -> Result<Result<bool, Dismissal>> {
    let Some(renamed) = doubts::renamed(listing)? else { return Ok(Ok(false)) };
    Ok(match answer_of(&bench.exec(&renamed, case, Side::Transformed)?) {
        Ok(answer) => Ok(answer.proves(culprit) != Some(true)),
        // A doubt ends a hit for good, which a time-out must not.
        Err(dismissal) if dismissal.reason == Reason::NoAnswer => Err(dismissal),
        Err(_) => Ok(true),
    })
}
