//! One visit to one diagram. Every answer is held against the exact one.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::pool::Admission;
use super::suspicion::{Claim, Ruling, Suspicion};
use crate::analyzer::{Reply, Setting};
use crate::diagram::{Diagram, Problem};

const CAPACITY: usize = 16;

#[derive(Clone, Debug)]
pub struct Iteration {
    pub id: u64,
    pub problem: Problem,
    pub setting: Setting,
    /// 0 for the seed.
    pub parent: u64,
    pub transformation: &'static str,
    /// Whether the target is reachable, if that follows from the parent.
    pub inherited: Option<bool>,
    pub pool_size: usize,
}

pub struct Session {
    seed: Diagram,
    may_spawn: bool,
    setting: Setting,
    rng: ChaCha8Rng,
    /// Iterations that were answered rightly, each with whether its target is reachable.
    pool: Vec<(Iteration, bool)>,
    proposed: u64,
}

impl Session {
    pub fn new(seed: Diagram, may_spawn: bool, setting: Setting, rng: ChaCha8Rng) -> Self {
        Self { seed, may_spawn, setting, rng, pool: Vec::new(), proposed: 0 }
    }

    pub fn propose(&mut self) -> Iteration {
        let rng = &mut self.rng;
        let parent = self.pool.choose(rng).filter(|_| rng.random_ratio(7, 8));
        let (problem, transformation, inherited) = match parent {
            None => (Problem { target: self.seed.random_target(rng), diagram: self.seed.clone() }, "init", None),
            Some((parent, is_reachable)) => transform(parent.problem.clone(), *is_reachable, self.may_spawn, rng),
        };
        self.proposed += 1;
        Iteration {
            id: self.proposed,
            problem,
            setting: self.setting.clone(),
            parent: parent.map_or(0, |(parent, _)| parent.id),
            transformation,
            inherited,
            pool_size: self.pool.len(),
        }
    }

    /// `truth` is whether the target is reachable, unless that was too hard to decide.
    pub fn absorb(&mut self, iteration: &Iteration, reply: &Reply, truth: Option<bool>) -> Ruling {
        let mut ruling = Ruling::default();
        let claim = match (reply, truth) {
            (Reply::Crashed(description), _) => Some(Claim::Crash(description.clone())),
            (Reply::Answered(answer), Some(is_reachable)) => {
                ruling.judged = 1;
                if answer.is_unsafe == is_reachable {
                    self.pool.drain(..usize::from(self.pool.len() == CAPACITY));
                    self.pool.push((iteration.clone(), is_reachable));
                    ruling.admission = Admission::Accepted;
                }
                (answer.is_unsafe != is_reachable).then_some(if is_reachable {
                    Claim::MissedTarget
                } else {
                    Claim::FalseTarget
                })
            }
            _ => None,
        };
        ruling.suspicion =
            claim.map(|claim| Suspicion { claim, culprits: Vec::new(), inputs: Vec::new(), witnesses: Vec::new() });
        ruling
    }
}

/// More transitions keep a target reachable, fewer keep it unreachable, and names change nothing.
fn transform(
    mut problem: Problem,
    is_reachable: bool,
    may_spawn: bool,
    rng: &mut ChaCha8Rng,
) -> (Problem, &'static str, Option<bool>) {
    let (diagram, count) = (&mut problem.diagram, 1 << rng.random_range(0..3));
    match rng.random_range(0..7) {
        0 | 1 => {
            (0..count).for_each(|_| diagram.add(diagram.random_transition(may_spawn, rng)));
            (problem, "add-transition", is_reachable.then_some(true))
        }
        2 | 3 if !diagram.transitions.is_empty() => {
            diagram.transitions.remove(rng.random_range(0..diagram.transitions.len()));
            (problem, "remove-transition", (!is_reachable).then_some(false))
        }
        4 => (problem.renamed(rng), "rename-states", Some(is_reachable)),
        _ => (Problem { target: diagram.random_target(rng), ..problem }, "change-target", None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyzer::Answer;
    use crate::testing::rng;

    #[test]
    fn what_a_transformation_inherits_is_true_and_only_a_wrong_answer_is_suspected() {
        let mut kinds = std::collections::BTreeSet::new();
        for seed in 0..40 {
            let diagram = Diagram::random(8, true, &mut rng(seed));
            let mut session = Session::new(diagram, true, Setting::fixed(Vec::new()), rng(seed));
            for turn in 0..40 {
                let iteration = session.propose();
                let truth = iteration.problem.solve().unwrap().is_some();
                assert!(iteration.inherited.is_none_or(|inherited| inherited == truth), "{iteration:?}");
                kinds.extend(iteration.inherited.map(|_| iteration.transformation));
                let lies = turn % 5 == 4;
                let reply = Reply::Answered(Answer { is_unsafe: truth != lies, ..Answer::default() });
                let claim = session.absorb(&iteration, &reply, Some(truth)).suspicion.map(|suspicion| suspicion.claim);
                assert_eq!(claim, lies.then_some(if truth { Claim::MissedTarget } else { Claim::FalseTarget }));
            }
        }
        assert_eq!(kinds, ["add-transition", "remove-transition", "rename-states"].into());
    }
}
