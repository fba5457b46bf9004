//! The analyzer crashes on a valid program or diagram.

use anyhow::Result;

use crate::analyzer::{Analyzer, Exec, Reply};
use crate::interrogate::{Iteration, IterationKind, Suspicion};
use crate::question::{Side, Variant};
use crate::trial::bench::Bench;
use crate::trial::case::{Case, DiagramCase, ProgramCase};
use crate::trial::dismissal::{Dismissal, answer_of};
use crate::trial::evidence::{Caveats, Evidence, Judgement, Standard};
use crate::trial::facts::Facts;
use crate::trial::kind::Kind;
use crate::trial::oracle::{Oracle, Sentences, case_of};

/// With the crash's description.
pub struct Crash<'a>(pub &'a str);

impl Crash<'_> {
    fn judge(&self, exec: Exec, caveats: Caveats) -> Judgement {
        if matches!(&exec.reply, Reply::Crashed(found) if found == self.0) {
            return Ok(Evidence::of(exec, caveats));
        }
        answer_of(&exec)?;
        Err(Dismissal::holds("the analyzer does not crash"))
    }
}

impl Oracle for Crash<'_> {
    fn cases(&self, iteration: &Iteration, suspicion: &Suspicion, analyzer: &Analyzer) -> Vec<ProgramCase> {
        let mut pairs = iteration.plants_by_themselves(None);
        pairs.push(iteration.pair(&iteration.variant, &Variant::default()));
        let setting = match &iteration.kind {
            IterationKind::Check(edge) => analyzer.with_checks_on(&edge.properties, &iteration.setting),
            _ => iteration.setting.clone(),
        };
        let case = |pair| ProgramCase { setting: setting.clone(), ..case_of(pair, true, iteration, suspicion) };
        pairs.into_iter().map(case).collect()
    }

    fn test_program(&self, case: &ProgramCase, bench: &Bench, standard: Standard) -> Result<Judgement> {
        // Most steps of a reduction compile and lose the crash. The bench remembers the answer.
        if !standard.is_full() && matches!(bench.ask(case, Side::Transformed, standard)?.reply, Reply::Answered(_)) {
            return Ok(Err(Dismissal::holds("the analyzer does not crash")));
        }
        let caveats = require!(bench.compile(case, standard)?);
        let mut evidence = require!(self.judge(bench.ask(case, Side::Transformed, standard)?, caveats));
        // No run excuses a crash, but a report is better without what is undefined.
        evidence.caveats.undefined_behaviour = bench.undefined_behaviour(case)?;
        Ok(Ok(evidence))
    }

    fn test_diagram(&self, case: &DiagramCase, bench: &Bench) -> Result<Judgement> {
        Ok(self.judge(bench.exec_diagram(case)?, Caveats::default()))
    }

    fn rests_on_verdicts(&self) -> bool {
        false
    }

    fn kind(&self, _: &Case, _: &Analyzer) -> Kind {
        Kind::Crash
    }

    fn sentences(&self, facts: &Facts) -> Sentences {
        let actual = format!("it crashes: {}", self.0);
        Sentences {
            headline: if facts.target.is_some() { "crashes on a valid diagram" } else { "crashes on a valid program" },
            expected: "verdicts, or an error message.".into(),
            in_brief: actual.clone(),
            actual,
            reproduction: None,
        }
    }
}
