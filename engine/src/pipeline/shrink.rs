//! The second step: reduces a confirmed case with the judge as the predicate.

use anyhow::Result;

use super::confirm::compare;
use super::diagnose::diagnose;
use super::hit::Pipeline;
use super::other_bugs::OtherBug;
use crate::cause::{self, Fingerprint};
use crate::native::Rigor;
use crate::reduce::{Aids, Effort, ExternalReducer, Predicate, Reduction, reduce_diagram, reduce_program};
use crate::store::Origin;
use crate::trial::{
    Bench, Case, Confirmed, DiagramCase, Dismissal, Judgement, ProgramCase, Repetitions, Showing, Standard, Standing,
    TestOrder, judge, oracle_of, require, wrong_proof_behind,
};

/// How often a reduction in which execs have timed out goes over its result again.
const MOST_SECOND_LOOKS: usize = 3;

/// Which reducers run on a program. The external one goes on where the built-in one ends.
#[derive(Clone, Copy)]
pub struct Reducers {
    pub built_in: bool,
    pub external: Option<ExternalReducer>,
}

impl Reducers {
    pub const BUILT_IN: Self = Self { built_in: true, external: None };
}

pub struct Shrunk {
    pub best: Confirmed,
    /// `None` if the reduction was cut short, since what is left then may have nothing to do with the bug.
    pub fingerprint: Option<Fingerprint>,
}

impl Pipeline<'_> {
    /// `origin` is that of the hit, and so of the other bugs that are met on the way.
    pub(super) fn shrink(
        &self,
        Confirmed { case, evidence }: Confirmed,
        origin: &Origin,
        effort: Effort,
    ) -> Result<Result<Shrunk, Dismissal>> {
        let bench = self.bench;
        if oracle_of(case.claim()).rests_on_timing() {
            // Nothing tells which of its constructs it needs.
            let mut fingerprint = Fingerprint { needs: Default::default(), ..Fingerprint::of(&case, bench.analyzer)? };
            fingerprint.title = cause::title(&case, &fingerprint)?;
            return Ok(Ok(Shrunk { best: Confirmed { case, evidence }, fingerprint: Some(fingerprint) }));
        }
        // Where the baseline gives no answer, only a smaller program can tell whether there is a difference to keep.
        let keeps_the_difference = evidence.baseline.as_ref().is_some_and(|it| it.standing == Standing::Regression);
        let predicate = |case: Case, standard: Standard| {
            let evidence = require!(judge(&case, bench, standard)?);
            if keeps_the_difference {
                require!(differs_from_the_baseline(&case, bench, standard)?);
            }
            Ok(Ok(evidence))
        };
        bench.wait_no_longer_than_for(&evidence);
        let shrunk = match case {
            Case::Program(case) => {
                let predicate =
                    |case: &ProgramCase, standard: Standard| predicate(Case::Program(case.clone()), standard);
                self.shrink_program(Confirmed { case, evidence }, &predicate, origin, effort)
            }
            Case::Diagram(case) => {
                let predicate = |case: &DiagramCase| predicate(Case::Diagram(case.clone()), Standard::FULL);
                let reduce = |start| reduce_diagram(start, &predicate, effort);
                self.diagnosed(
                    despite_a_slow_spell(Confirmed { case, evidence }, bench, predicate, reduce)?,
                    Case::Diagram,
                )
            }
        };
        bench.wait_in_full();
        let mut shrunk = shrunk?;
        require!(compare(&mut shrunk.best, bench, shrunk.fingerprint.is_some(), Repetitions::ForAnExample)?);
        Ok(Ok(shrunk))
    }

    fn diagnosed<C>(&self, reduction: Reduction<C>, as_case: fn(C) -> Case) -> Result<Shrunk> {
        let best = Confirmed { case: as_case(reduction.best.case), evidence: reduction.best.evidence };
        let fingerprint = reduction.is_at_fixed_point.then(|| diagnose(&best, self.adapter, self.bench)).transpose()?;
        Ok(Shrunk { fingerprint, best })
    }

    fn shrink_program(
        &self,
        start: Confirmed<ProgramCase>,
        predicate: Predicate,
        origin: &Origin,
        effort: Effort,
    ) -> Result<Shrunk> {
        let bench = self.bench;
        let aids = Aids {
            native: bench.native,
            data_model_of: &|setting| bench.analyzer.data_model(setting),
            context: &bench.context,
            choices_before: &|option| bench.analyzer.choices_before(option),
            picks_an_analysis: &|option| bench.analyzer.picks_an_analysis(option),
            misjudged: &|case| bench.misjudged(case),
            on_other_bug: &|case| OtherBug::met(Case::Program(case), origin).into_iter().for_each(self.on_other_bug),
        };
        let mut reduction = Reduction { best: start, is_at_fixed_point: true };
        if self.reducers.built_in {
            let judge_in_full = |case: &ProgramCase| predicate(case, Standard::FULL);
            let once = |start| reduce_program(start, predicate, aids, effort);
            let reduce = |start| despite_a_slow_spell(start, bench, judge_in_full, once);
            reduction = reduce(reduction.best)?;
            if let Some(case) = wrong_proof_behind(&reduction.best, bench)?
                && let Ok(evidence) = judge_in_full(&case)?
            {
                reduction = reduce(Confirmed { case, evidence })?;
            }
        }
        let Some(external) = self.reducers.external else { return self.diagnosed(reduction, Case::Program) };
        // Its fingerprint is taken first, since the external reducer may be stopped, and keeps to no normal form.
        let start = reduction.best.clone();
        let Shrunk { fingerprint, .. } = self.diagnosed(reduction, Case::Program)?;
        let Confirmed { case, evidence } = external.reduce(start, predicate, effort, &bench.context)?;
        Ok(Shrunk { best: Confirmed { case: Case::Program(case), evidence }, fingerprint })
    }
}

/// A step must leave the baseline's answer right, or the reduction would slide to any older bug that is near.
fn differs_from_the_baseline(case: &Case, bench: &Bench, standard: Standard) -> Result<Result<(), Dismissal>> {
    let standard = Standard { rigor: Rigor::Quick, order: TestOrder::AnalyzerFirst, ..standard };
    Ok(match bench.in_baseline(case, |case, baseline| Showing::of(case, baseline, standard))? {
        Some(Showing::AnswersRightly(_)) | None => Ok(()),
        Some(_) => Err(Dismissal::in_baseline()),
    })
}

/// A step that timed out may only have met a slow spell. So the result is timed anew, and reduced with that patience.
fn despite_a_slow_spell<C: Clone + PartialEq>(
    start: Confirmed<C>,
    bench: &Bench,
    judge_in_full: impl Fn(&C) -> Result<Judgement>,
    reduce: impl Fn(Confirmed<C>) -> Result<Reduction<C>>,
) -> Result<Reduction<C>> {
    let mut reduction = reduce(start)?;
    for _ in 0..MOST_SECOND_LOOKS {
        if !bench.take_time_out() || !reduction.is_at_fixed_point {
            break;
        }
        let case = reduction.best.case.clone();
        bench.wait_in_full();
        let Ok(evidence) = judge_in_full(&case)? else {
            return Ok(Reduction { is_at_fixed_point: false, ..reduction });
        };
        bench.wait_no_longer_than_for(&evidence);
        reduction = reduce(Confirmed { case: case.clone(), evidence })?;
        if reduction.best.case == case {
            break;
        }
    }
    Ok(reduction)
}
