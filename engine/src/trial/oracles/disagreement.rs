//! An exact analyzer proves an assertion under one set of options, and refutes it under another that must agree.
//!
//! Two such sets that disagree cannot both agree with the plain one, so that is always the other side.

use anyhow::Result;

use crate::analyzer::{Analyzer, Reply};
use crate::interrogate::suspicion::disagreements;
use crate::interrogate::{Iteration, IterationKind, Suspicion};
use crate::native::Rigor;
use crate::property::{self, Property};
use crate::question::Side;
use crate::semantics::Rule;
use crate::trial::bench::Bench;
use crate::trial::case::{Case, ProgramCase};
use crate::trial::dismissal::{Dismissal, Reason, answer_of, unfit_if};
use crate::trial::doubts;
use crate::trial::evidence::{Evidence, Judgement, Standard};
use crate::trial::facts::{Facts, said};
use crate::trial::kind::Kind;
use crate::trial::oracle::{Oracle, Sentences, case_of};

pub struct Disagreement;

impl Oracle for Disagreement {
    fn cases(&self, iteration: &Iteration, suspicion: &Suspicion, analyzer: &Analyzer) -> Vec<ProgramCase> {
        let IterationKind::Compare(earlier) = &iteration.kind else { return Vec::new() };
        let alone = iteration.variant.keeping(|id| suspicion.culprits.first() == Some(&id));
        let settings = [&iteration.setting, &earlier.setting].into_iter();
        let settings = settings.filter(|setting| analyzer.without_random_options(setting) != **setting);
        let cases = settings.flat_map(|setting| {
            [&alone, &iteration.variant].map(|variant| ProgramCase {
                setting: setting.clone(),
                ..case_of(iteration.pair(variant, variant), true, iteration, suspicion)
            })
        });
        cases.collect()
    }

    fn test_program(&self, case: &ProgramCase, bench: &Bench, standard: Standard) -> Result<Judgement> {
        require!(unfit_if(!bench.analyzer.adapter.exact, "the analyzer's options need not agree"));
        require!(unfit_if(bench.analyzer.is_unsound_by_design(&case.setting), "the options are unsound by design"));
        require!(unfit_if(!case.pair.touched().is_empty(), "the two files differ"));
        let has_no_other_side = bench.setting_of(case, Side::Initial) == case.setting;
        require!(unfit_if(has_no_other_side, "it has no option that must keep the verdicts"));
        let mut caveats = require!(bench.compile(case, standard)?);
        let (transformed, initial) =
            (bench.ask(case, Side::Transformed, standard)?, bench.ask(case, Side::Initial, standard)?);
        let Some(&culprit) = disagreements(require!(answer_of(&initial)), require!(answer_of(&transformed))).first()
        else {
            return Ok(Err(Dismissal::holds("the verdicts under the two sets of options agree")));
        };
        require!(bench.ignores_nothing(case, require!(answer_of(&initial)), Standard::of(Rigor::Quick))?);
        // Options may also rightly differ on what C leaves open, such as an address.
        caveats.undefined_behaviour = bench.broken_rule(case)?;
        if standard.is_full() {
            caveats.doubts.extend(caveats.undefined_behaviour.map(Rule::in_words));
            caveats.doubts.extend(doubts::of_any_execution(&caveats.warnings));
            if !require!(is_called_defined(case, bench)?) {
                caveats.doubts.insert("the analyzer's own checks do not rule out undefined behaviour");
            }
        }
        Ok(Ok(Evidence { culprit: Some(culprit), initial: Some(initial), ..Evidence::of(transformed, caveats) }))
    }

    fn kind(&self, _: &Case, _: &Analyzer) -> Kind {
        Kind::Precision
    }

    fn sentences(&self, facts: &Facts) -> Sentences {
        let options = facts.differing_options.as_deref().unwrap_or_default();
        let verdicts =
            format!("is {} with {options}, and {} without.", said(facts.verdict), said(facts.initial_verdict));
        Sentences {
            headline: "gives opposite verdicts under options that must agree",
            expected: format!("{} has one verdict, since the options keep a program's meaning.", facts.the_assertion()),
            actual: format!("it {verdicts}"),
            in_brief: format!("{} {verdicts}", facts.the_assertion_at_its_line()),
            reproduction: None,
        }
    }
}

/// An analyzer that lacks one of these checks cannot vouch for a program.
const NEEDED_CHECKS: [Property; 5] =
    [Property::DivisionByZero, Property::SignedOverflow, Property::Shift, Property::OutOfBounds, Property::NullAccess];

/// Options may rightly differ on what is undefined. No one run can rule that out, so the analyzer itself must.
fn is_called_defined(case: &ProgramCase, bench: &Bench) -> Result<Result<bool, Dismissal>> {
    let setting = bench.setting_of(case, Side::Initial);
    let mut properties = bench.analyzer.claims(&setting).finds;
    properties.retain(|it| *it != Property::Leak && !property::is_only_a_hazard(*it));
    if !NEEDED_CHECKS.iter().all(|property| properties.contains(property)) {
        return Ok(Ok(false));
    }
    let listing = case.evaluating_every_condition();
    let exec = bench.analyzer.ask_about_checks(&listing, &properties, &setting, bench.full_limit, &bench.context)?;
    Ok(match &exec.reply {
        Reply::Answered(answer) => Ok(answer.calls_safe()),
        // A doubt ends a hit for good, which a time-out must not.
        Reply::TimedOut => Err(Dismissal::new(Reason::NoAnswer, Dismissal::TIMED_OUT)),
        _ => Ok(false),
    })
}
