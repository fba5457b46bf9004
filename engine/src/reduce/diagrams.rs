//! The trial, the reduction and the name of a wrong answer about a diagram.

use anyhow::Result;

use super::judge::{Dismissal, Judge, answer_of};
use super::reducer::Effort;
use crate::analyzer::{Exec, Reply, Setting};
use crate::diagram::{DiagramFeature, Problem, Schedule, Target, ThreadState, Transition};
use crate::interrogate::Claim;

#[derive(Clone, Debug)]
pub struct Case {
    pub claim: Claim,
    pub problem: Problem,
    pub setting: Setting,
}

#[derive(Clone, Debug)]
pub struct Confirmed {
    pub case: Case,
    pub exec: Exec,
    /// For a wrong proof.
    pub schedule: Option<Schedule>,
}

impl Case {
    pub(super) fn ask(&self, judge: &Judge) -> Result<Exec> {
        let (diagram, target) = (self.problem.diagram.to_string(), self.problem.target.to_string());
        judge.analyzer.ask_about_diagram(&diagram, &target, &self.setting, judge.limit(), &judge.context)
    }
}

pub fn try_case(case: Case, judge: &Judge) -> Result<Result<Confirmed, Dismissal>> {
    let void = |why: &str| Ok(Err(Dismissal::Void(why.into())));
    let (diagram, analyzer) = (&case.problem.diagram, judge.analyzer);
    match &analyzer.adapter.diagrams {
        None => return void("the analyzer reads no diagrams"),
        Some(known) if !known.spawns && diagram.has_spawns() => return void("the analyzer knows no spawns"),
        Some(_) => {}
    }
    let mut schedule = None;
    if !matches!(case.claim, Claim::Crash(_)) {
        if analyzer.is_unsound_by_design(&case.setting) {
            return void("the options change the question");
        }
        let Ok(solved) = case.problem.solve() else { return void("the diagram is too hard to decide") };
        schedule = solved;
        if schedule.is_some() != (case.claim == Claim::WrongProof) {
            return void("the true answer is not the one that was recorded");
        }
    }
    let exec = case.ask(judge)?;
    Ok(match (&case.claim, &exec.reply) {
        (Claim::Crash(wanted), Reply::Crashed(found)) if wanted == found => Ok(Confirmed { case, exec, schedule }),
        (Claim::Crash(_), Reply::Answered(_)) => Err(Dismissal::Holds("the analyzer does not crash".into())),
        (_, Reply::Answered(answer)) if answer.is_unsafe != schedule.is_some() => {
            Ok(Confirmed { case, exec, schedule })
        }
        _ => answer_of(&exec).and(Err(Dismissal::Holds("the analyzer's answer is right".into()))),
    })
}

/// Tries `case`, and reduces it. No step may bring in a feature, which could be that of another fault.
pub fn conclude(case: Case, judge: &Judge, effort: Effort) -> Result<Result<Confirmed, Dismissal>> {
    let mut best = match try_case(case, judge)? {
        Ok(confirmed) => confirmed,
        dismissed => return Ok(dismissed),
    };
    'better: while effort.deadline.is_none_or(|deadline| std::time::Instant::now() < deadline) {
        let Case { claim, problem, setting } = best.case.clone();
        let is_simpler =
            |other: &Problem| other.features().is_subset(&problem.features()) && size(other) < size(&problem);
        let others = simpler(&problem).filter(is_simpler).map(|other| (other, setting.clone()));
        let without =
            |index| Setting { options: [&setting.options[..index], &setting.options[index + 1..]].concat(), ..setting };
        for (problem, setting) in
            (0..setting.options.len()).map(|index| (problem.clone(), without(index))).chain(others)
        {
            if let Ok(confirmed) = try_case(Case { claim: claim.clone(), problem, setting }, judge)? {
                best = confirmed;
                continue 'better;
            }
        }
        break;
    }
    Ok(Ok(best))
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

pub fn signature(Confirmed { case, schedule, .. }: &Confirmed) -> String {
    let plain = match schedule {
        Some(schedule) if schedule.threads > 1 => "plain transitions of several threads",
        _ => "plain transitions",
    };
    let what = case.problem.features().first().copied().map_or(plain, DiagramFeature::in_words);
    match (&case.claim, case.setting.options.first()) {
        (Claim::Crash(description), _) => description.clone(),
        (_, Some(option)) => format!("{what}, with {}", shell_words::join(option)),
        (_, None) => what.to_owned(),
    }
}
