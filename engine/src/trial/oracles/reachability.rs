//! The analyzer's answer for a diagram is not the exact one.

use anyhow::Result;

use crate::analyzer::Analyzer;
use crate::trial::bench::Bench;
use crate::trial::case::{Case, DiagramCase};
use crate::trial::dismissal::{Dismissal, answer_of, unfit_if};
use crate::trial::evidence::{Caveats, Evidence, Judgement};
use crate::trial::facts::Facts;
use crate::trial::kind::Kind;
use crate::trial::oracle::{Oracle, Sentences};

pub struct Reachability {
    /// The truth about the target. The analyzer says the opposite.
    pub is_reachable: bool,
}

impl Oracle for Reachability {
    fn test_diagram(&self, case: &DiagramCase, bench: &Bench) -> Result<Judgement> {
        require!(unfit_if(bench.analyzer.is_unsound_by_design(&case.setting), "the options change the question"));
        let Ok(schedule) = case.problem.solve() else {
            return Ok(Err(Dismissal::unfit("the diagram is too hard to decide")));
        };
        require!(unfit_if(schedule.is_some() != self.is_reachable, "the true answer is not the one that was recorded"));
        let exec = bench.exec_diagram(case)?;
        if require!(answer_of(&exec)).is_unsafe == self.is_reachable {
            return Ok(Err(Dismissal::holds("the analyzer's answer is right")));
        }
        Ok(Ok(Evidence { schedule, ..Evidence::of(exec, Caveats::default()) }))
    }

    fn kind(&self, _: &Case, _: &Analyzer) -> Kind {
        if self.is_reachable { Kind::Soundness } else { Kind::Precision }
    }

    fn sentences(&self, facts: &Facts) -> Sentences {
        let (headline, truth, said) = if self.is_reachable {
            ("calls a reachable target unreachable", "reachable, as a schedule shows", "unreachable")
        } else {
            ("calls an unreachable target reachable", "unreachable, with any number of threads", "reachable")
        };
        let fact = format!("the target {} is {truth}", facts.target.as_deref().unwrap_or_default());
        Sentences {
            headline,
            expected: format!("{fact}."),
            actual: format!("it is called {said}."),
            in_brief: format!("{fact}, but it is called {said}."),
            reproduction: None,
        }
    }
}
