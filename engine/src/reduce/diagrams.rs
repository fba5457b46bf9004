//! Shrinks a diagram.

use anyhow::Result;

use super::effort::{Effort, Reduction};
use crate::analyzer::Setting;
use crate::diagram::{Problem, Target, ThreadState, Transition};
use crate::trial::{Confirmed, DiagramCase, Judgement};

/// No step may bring in a feature, which could be that of another fault.
pub fn reduce_diagram(
    mut best: Confirmed<DiagramCase>,
    predicate: &dyn Fn(&DiagramCase) -> Result<Judgement>,
    effort: Effort,
) -> Result<Reduction<DiagramCase>> {
    'better: loop {
        let DiagramCase { claim, problem, setting } = best.case.clone();
        let is_simpler =
            |other: &Problem| other.features().is_subset(&problem.features()) && size(other) < size(&problem);
        let others = simpler(&problem).filter(is_simpler).map(|other| (other, setting.clone()));
        let without =
            |index| Setting { options: [&setting.options[..index], &setting.options[index + 1..]].concat(), ..setting };
        let fewer_options = (0..setting.options.len()).map(|index| (problem.clone(), without(index)));
        for (problem, setting) in fewer_options.chain(others) {
            if effort.is_late() {
                return Ok(Reduction { best, is_at_fixed_point: false });
            }
            let case = DiagramCase { claim: claim.clone(), problem, setting };
            if let Ok(evidence) = predicate(&case)? {
                best = Confirmed { case, evidence };
                continue 'better;
            }
        }
        return Ok(Reduction { best, is_at_fixed_point: true });
    }
}

fn size(problem: &Problem) -> (usize, usize, usize, u64) {
    let Problem { diagram, target } = problem;
    let oddities =
        diagram.transitions.iter().map(|it| usize::from(it.spawns) + usize::from(it.from.local == it.to.local));
    (
        problem.features().len(),
        diagram.transitions.len(),
        oddities.sum::<usize>() + target.locals.len(),
        u64::from(diagram.shared) + u64::from(diagram.local),
    )
}

/// The boldest first. Each is made only when it is wanted, since a diagram may be large.
fn simpler(problem: &Problem) -> impl Iterator<Item = Problem> {
    let count = problem.diagram.transitions.len();
    let edited = move |edit: &dyn Fn(&mut Problem)| {
        let mut other = problem.clone();
        edit(&mut other);
        other
    };
    let on_schedule = problem.solve().ok().flatten().map(|schedule| {
        edited(&|it| {
            it.diagram.transitions.retain(|transition| schedule.steps.iter().any(|step| step.1 == *transition))
        })
    });
    let lengths = std::iter::successors(Some(count), |length| (*length > 1).then(|| length.div_ceil(2)))
        .filter(|length| *length > 0);
    let stretches =
        lengths.flat_map(move |length| (0..count).step_by(length).map(move |start| start..count.min(start + length)));
    let shorter = stretches.map(move |stretch| edited(&|it| drop(it.diagram.transitions.drain(stretch.clone()))));
    let threads = (0..problem.target.locals.len()).filter(|_| problem.target.locals.len() > 1);
    let fewer_threads = threads.map(move |thread| edited(&|it| _ = it.target.locals.remove(thread)));
    let plainer = (0..count).map(move |index| {
        edited(&|it| {
            let Transition { from, to, spawns } = &mut it.diagram.transitions[index];
            if !std::mem::take(spawns) && from.local == to.local && it.diagram.local < u32::MAX {
                to.local = it.diagram.local;
                it.diagram.local += 1;
            }
        })
    });
    // The last step of the way may have nothing to do with the fault.
    let earlier = problem.diagram.transitions.iter().enumerate().map(move |(index, transition)| {
        let ThreadState { shared, local } = transition.from;
        edited(&|it| (it.target, _) = (Target { shared, locals: vec![local] }, it.diagram.transitions.remove(index)))
    });
    // Nor may a step on the way: those that follow it can start where it does.
    let bypassed = problem.diagram.transitions.iter().map(move |step| {
        let bypass = |from, to, state| if state == to && to != 0 { from } else { state };
        let mut other = problem.clone();
        other.diagram.transitions.retain(|transition| transition != step);
        other.mapped(
            |state| bypass(step.from.shared, step.to.shared, state),
            |state| bypass(step.from.local, step.to.local, state),
        )
    });
    let merged = problem.used_states().into_iter().enumerate().flat_map(move |(kind, states)| {
        let pairs = (0..states.len()).flat_map(|high| (0..high).map(move |low| (high, low)));
        pairs.map(move |(high, low)| {
            let merge = |of_kind, state| if of_kind == kind && state == states[high] { states[low] } else { state };
            problem.mapped(|state| merge(0, state), |state| merge(1, state)).compacted()
        })
    });
    on_schedule
        .into_iter()
        .chain(shorter)
        .chain([problem.compacted()])
        .chain(fewer_threads)
        .chain(plainer)
        .chain(earlier)
        .chain(bypassed)
        .chain(merged)
}
