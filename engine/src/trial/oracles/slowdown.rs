//! The analyzer takes over ten times as long as the baseline for one program.

use std::time::Duration;

use anyhow::Result;

use crate::analyzer::{Analyzer, Reply};
use crate::interrogate::{Iteration, Suspicion};
use crate::question::{Side, Variant};
use crate::trial::baseline::{Comparison, Standing, blaming_the_baseline, setting_for_the_baseline};
use crate::trial::bench::Bench;
use crate::trial::case::{Case, ProgramCase};
use crate::trial::dismissal::{Dismissal, unfit_if};
use crate::trial::evidence::{Caveats, Evidence, Judgement, Standard};
use crate::trial::facts::Facts;
use crate::trial::kind::Kind;
use crate::trial::oracle::{Oracle, Sentences, case_of};

pub const SLOWDOWN: u32 = 10;
/// A busy machine can hold up any exec for less than this.
const LEAST_SLOW_EXEC: Duration = Duration::from_millis(500);
/// The builds take turns, so that a slow spell meets both.
const ROUNDS: usize = 3;

/// How long an exec must take to be a slowdown, if the baseline needs so long for it.
pub fn slow_from(in_baseline: Duration) -> Duration {
    (SLOWDOWN * in_baseline).max(LEAST_SLOW_EXEC)
}

pub struct Slowdown;

impl Oracle for Slowdown {
    fn cases(&self, iteration: &Iteration, suspicion: &Suspicion, _: &Analyzer) -> Vec<ProgramCase> {
        vec![case_of(iteration.pair(&iteration.variant, &Variant::default()), true, iteration, suspicion)]
    }

    /// It waits no longer than it takes to tell, since the exec may never end.
    fn test_program(&self, case: &ProgramCase, bench: &Bench, _: Standard) -> Result<Judgement> {
        let Some(baseline) = bench.baseline().map(|baseline| baseline.analyzer) else {
            return Ok(Err(Dismissal::unfit("only a run with --baseline can time it")));
        };
        let (listing, context) = (case.pair.side(Side::Transformed), &bench.context);
        let setting = setting_for_the_baseline(&case.setting, bench.analyzer, baseline);
        require!(unfit_if(setting != case.setting, "the baseline does not take the options"));
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let before = blaming_the_baseline(baseline.ask(&listing, &setting, true, bench.full_limit, context))?;
            // To give up or to crash early is no speed.
            require!(unfit_if(!matches!(before.reply, Reply::Answered(_)), "the baseline gives no answer"));
            let limit = slow_from(before.wall);
            let now = bench.analyzer.ask(&listing, &setting, true, limit, context)?;
            if now.reply != Reply::TimedOut && now.wall <= limit {
                return Ok(Err(Dismissal::holds("the analyzer is not ten times slower than the baseline")));
            }
            rounds.push((before.wall, now));
        }
        let (before, now) = rounds.swap_remove(0);
        let (before, limit) = (before.as_secs_f64(), slow_from(before).as_secs_f64());
        let comparison = Comparison {
            standing: Standing::Regression,
            version: baseline.version.clone(),
            program: baseline.program.clone(),
            says: format!("the baseline answers in {before:.2} s, and this build not within {limit:.2} s"),
        };
        Ok(Ok(Evidence { baseline: Some(comparison), ..Evidence::of(now, Caveats::default()) }))
    }

    fn rests_on_verdicts(&self) -> bool {
        false
    }

    fn rests_on_timing(&self) -> bool {
        true
    }

    fn kind(&self, _: &Case, _: &Analyzer) -> Kind {
        Kind::Slowdown
    }

    fn sentences(&self, facts: &Facts) -> Sentences {
        let actual = format!("{}.", facts.baseline.as_ref().map_or("it is slower", |baseline| &baseline.says));
        Sentences {
            headline: "has become over ten times slower",
            expected: "an answer in about the baseline's time.".into(),
            in_brief: actual.clone(),
            actual,
            reproduction: None,
        }
    }
}
