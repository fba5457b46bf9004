//! The first step: a calibrated analyzer gives the wrong answer, and gives it again.

use std::time::Duration;

use anyhow::Result;

use super::bundling::{bundle_of, bundle_of_case, record_of};
use crate::analyzer::Reply;
use crate::interrogate::Claim;
use crate::native::Rigor;
use crate::reduce::{sliced, without_code_on};
use crate::store::{Origin, Record, Task};
use crate::trial::draft::Draft;
use crate::trial::{
    Bench, Case, Confirmed, Dismissal, Facts, Kind, Reason, Repetitions, Standard, Standing, judge, oracle_of, repeat,
    require,
};

/// An analyzer that was too slow for calibration at the start of a campaign gets this long.
const CALIBRATION_LIMIT: Duration = Duration::from_secs(120);

/// Without `repetitions`, the caller has the analyzer repeat what a reduction makes of the case.
///
/// Fails with an `Outage` rather than dismiss a case for the want of an analyzer.
pub fn confirm(
    case: &Case,
    bench: &Bench,
    rigor: Rigor,
    repetitions: Option<Repetitions>,
) -> Result<Result<Confirmed, Dismissal>> {
    despite_a_hiccup(case, bench, || {
        require!(calibrate_for(case, bench)?);
        if bench.is_in_baseline(case)? {
            return Ok(Err(Dismissal::in_baseline()));
        }
        let evidence = require!(judge(case, bench, Standard::of(rigor))?);
        let mut confirmed = Confirmed { evidence, case: case.clone() };
        if let Some(repetitions) = repetitions {
            require!(repeat(&confirmed, bench, repetitions)?);
        }
        // A hit can fail a run before it is reduced, so a baseline that has the bug only at times must show it now.
        let in_baseline = repetitions.map_or(Repetitions::ForAHit, |_| Repetitions::ForAnExample);
        require!(compare(&mut confirmed, bench, false, in_baseline)?);
        let is_shared = confirmed.evidence.baseline.as_ref().is_some_and(|it| it.standing == Standing::Shared);
        Ok(if is_shared { Err(Dismissal::in_baseline()) } else { Ok(confirmed) })
    })
}

/// Adds what the baseline makes of the case, if there is one. A proof is lost only if the baseline has it.
pub(super) fn compare(
    Confirmed { case, evidence }: &mut Confirmed,
    bench: &Bench,
    is_reduced: bool,
    repetitions: Repetitions,
) -> Result<Result<(), Dismissal>> {
    if oracle_of(case.claim()).rests_on_timing() {
        return Ok(Ok(()));
    }
    let is_a_lost_proof = *case.claim() == Claim::LostProof;
    evidence.baseline = bench.compare(case, is_reduced && !is_a_lost_proof, repetitions)?;
    Ok(match &evidence.baseline {
        Some(it) if is_a_lost_proof && it.standing == Standing::Unclear => Err(Dismissal::without_the_baseline(it)),
        Some(it) if is_a_lost_proof && it.standing == Standing::Shared => Err(Dismissal::in_baseline()),
        _ => Ok(()),
    })
}

/// If `trial` gets no answer while the analyzer does answer, it has one more try.
pub(super) fn despite_a_hiccup<T>(
    case: &Case,
    bench: &Bench,
    trial: impl Fn() -> Result<Result<T, Dismissal>>,
) -> Result<Result<T, Dismissal>> {
    match trial()? {
        Err(dismissal) if matches!(dismissal.reason, Reason::NoAnswer | Reason::Uncalibrated) => {
            bench.analyzer.probe(case.setting(), bench.full_limit, &bench.context)?;
            trial()
        }
        outcome => Ok(outcome),
    }
}

fn calibrate_for(case: &Case, bench: &Bench) -> Result<Result<(), Dismissal>> {
    if bench.trusts_the_adapter || !oracle_of(case.claim()).rests_on_verdicts() {
        return Ok(Ok(()));
    }
    let calibration = bench.analyzer.calibrate_once(bench.full_limit.max(CALIBRATION_LIMIT), &bench.context)?;
    Ok(calibration.map_err(|flaw| {
        Dismissal::new(Reason::Uncalibrated, "the adapter is not calibrated for this build").with_detail(format!(
            "{}. `sherlock doctor` shows the evidence, and --skip-calibration trusts it all the same",
            flaw.problem
        ))
    }))
}

/// An alarm on the way to a wrong proof may have nothing to do with it, and can then be cut away.
fn confirm_past_alarms(case: &Case, bench: &Bench) -> Result<Result<Confirmed, Dismissal>> {
    let as_a_hit = |case: &Case| confirm(case, bench, Rigor::Full, Some(Repetitions::ForAHit));
    let (dismissal, program) = match (as_a_hit(case)?, case) {
        (Err(dismissal), Case::Program(program)) if dismissal.why == Dismissal::PASSES_AN_ALARM => (dismissal, program),
        (outcome, _) => return Ok(outcome),
    };
    let draft = Draft::of(program);
    let mut texts = vec![sliced(&draft.text)?];
    // A slice goes by names, so it keeps the alarm's statement if a question so much as mentions what that changes.
    if let Reply::Answered(answer) = bench.ask_in_passing(program)?.reply {
        let lines = Vec::from_iter(answer.alarms.iter().filter_map(|alarm| alarm.line));
        texts.push(without_code_on(&draft.text, &lines)?);
    }
    for text in texts.into_iter().filter(|text| *text != draft.text) {
        let Some(rest) = draft.with_text(text).case(&program.claim) else { continue };
        match as_a_hit(&Case::Program(rest))? {
            Err(why) if why.reason != Reason::Erratic => {}
            outcome => return Ok(outcome),
        }
    }
    Ok(Err(dismissal))
}

/// Tries the ways to show one suspicion. The first that stands becomes a pending hit, whose number is returned.
///
/// If none stands, the last that was tried is kept with its reason. `adapter` is the name or path by which the
/// analyzer was chosen.
pub fn admit(
    cases: &[Case],
    adapter: &str,
    origin: Origin,
    bench: &Bench,
    task: &Task,
) -> Result<Result<(u64, Record), Dismissal>> {
    let which = format!("iteration {} of {}", origin.iteration, origin.seed);
    let (mut kept, mut dismissal) = (None, Dismissal::unfit("there is no way to show it"));
    for case in cases {
        match confirm_past_alarms(case, bench)? {
            Ok(confirmed) => {
                let case = &confirmed.case;
                let record = record_of(case, Facts::of(case, &confirmed.evidence), bench.analyzer, adapter, origin);
                let number = task.add_pending(&bundle_of(&confirmed, record.clone(), bench.analyzer))?;
                let kind = record.kind.name();
                let article = if record.kind == Kind::Imprecision { "an" } else { "a" };
                task.log.info(&format!("confirmed {article} {kind} hit in {which}, as hit {number}"));
                return Ok(Ok((number, record)));
            }
            // That the analyzer is right about another claim tells nothing about the first.
            Err(why) if why.reason == Reason::OracleHolds && case.claim() != cases[0].claim() => {}
            Err(why) => (kept, dismissal) = (Some(case), why),
        }
        // No other way to show it can mend these.
        if matches!(dismissal.reason, Reason::Erratic | Reason::Uncalibrated | Reason::InBaseline) {
            break;
        }
    }
    if let Some(case) = kept {
        dismiss_suspicion(case, &dismissal, adapter, origin, bench, task)?;
    }
    task.log.info(&format!("dismissed the suspicion of {which}: {dismissal}"));
    Ok(Err(dismissal))
}

/// Counts a suspicion for its reason, and keeps its case if that is among the first.
pub fn dismiss_suspicion(
    case: &Case,
    dismissal: &Dismissal,
    adapter: &str,
    origin: Origin,
    bench: &Bench,
    task: &Task,
) -> Result<()> {
    let record = record_of(case, Facts::of_case(case), bench.analyzer, adapter, origin);
    task.dismiss_suspicion(dismissal, &bundle_of_case(case, record))
}
