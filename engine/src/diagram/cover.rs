//! Decides coverability by backward reachability.
//!
//! A *need* is a shared state with the least threads from which the target can be covered. More threads
//! never hurt, so only minimal needs are kept, and by Dickson's lemma there are finitely many.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::fmt;

use super::{Diagram, Target, ThreadState, Transition};

/// Beyond so many pairs of states, a search without them has the first try.
const MOST_CHEAP_PAIRS: usize = 200_000;

/// An execution that covers the target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// How many must be there at the start.
    pub threads: usize,
    /// Each with the thread that takes it, from 1. Spawned threads get the numbers after the first ones.
    pub steps: Vec<(usize, Transition)>,
}

/// The search has looked at as many needs as it may.
#[derive(Debug, PartialEq, Eq)]
pub struct TooHard;

struct Need {
    shared: u32,
    /// Sorted. Threads in the initial local state are left out, since there are always more.
    locals: Box<[u32]>,
    /// A bit for each local state, modulo 64, to rule out most inclusions at once.
    sketch: u64,
    /// The transition that leads on, and the need that is met after it.
    next: Option<(Transition, usize)>,
}

impl Need {
    fn new(shared: u32, mut locals: Vec<u32>, initial: ThreadState, next: Option<(Transition, usize)>) -> Self {
        locals.retain(|&local| local != initial.local);
        locals.sort_unstable();
        Self {
            shared,
            sketch: locals.iter().fold(0, |bits, local| bits | 1 << (local % 64)),
            locals: locals.into(),
            next,
        }
    }

    fn is_within(&self, other: &Self) -> bool {
        let mut others = other.locals.iter();
        self.sketch & !other.sketch == 0
            && self.locals.iter().all(|local| others.find(|other| *other >= local) == Some(local))
    }

    /// The threads that must be there before `transition` for these to be there after it.
    fn before(&self, transition: Transition) -> Vec<u32> {
        let mut locals = self.locals.to_vec();
        if let Some(index) = locals.iter().position(|&local| local == transition.to.local) {
            locals.remove(index);
        }
        if !(transition.spawns && locals.contains(&transition.from.local)) {
            locals.push(transition.from.local);
        }
        locals
    }
}

/// For each shared state, the local states that a thread may be in at the same time, and perhaps more.
///
/// `None` if there are more than `most_pairs`. In a chain, their number is the square of its length.
fn possible_states(diagram: &Diagram, initial: ThreadState, most_pairs: usize) -> Option<HashMap<u32, HashSet<u32>>> {
    let (mut leaving, mut pairs) = (HashMap::<ThreadState, Vec<ThreadState>>::new(), 0);
    diagram.transitions.iter().for_each(|transition| leaving.entry(transition.from).or_default().push(transition.to));
    let (mut possible, mut successors) = (HashMap::<u32, HashSet<u32>>::new(), HashMap::<u32, HashSet<u32>>::new());
    let mut work = vec![initial];
    while let Some(state) = work.pop() {
        let locals = possible.entry(state.shared).or_default();
        if !locals.insert(state.local) {
            continue;
        }
        pairs += 1;
        if pairs > most_pairs {
            return None;
        }
        // A thread keeps its local state while others change the shared one.
        let successors = successors.entry(state.shared).or_default();
        work.extend(successors.iter().map(|&shared| ThreadState { shared, ..state }));
        for &to in leaving.get(&state).into_iter().flatten() {
            work.push(to);
            if successors.insert(to.shared) {
                work.extend(locals.iter().map(|&local| ThreadState { local, ..to }));
            }
        }
    }
    Some(possible)
}

/// `None` if the target cannot be covered, with any number of threads that start in `initial`.
pub fn cover(
    diagram: &Diagram,
    initial: ThreadState,
    target: &Target,
    most_needs: usize,
) -> Result<Option<Schedule>, TooHard> {
    let mut possible = possible_states(diagram, initial, MOST_CHEAP_PAIRS);
    if possible.is_none() {
        // A search that does not branch needs no estimate at all.
        if let Ok(answer) = search(diagram, initial, target, most_needs.min(2 * diagram.transitions.len()), |_, _| true)
        {
            return Ok(answer);
        }
        possible = possible_states(diagram, initial, usize::MAX);
    }
    let possible = possible.unwrap_or_default();
    search(diagram, initial, target, most_needs, |shared, locals| {
        possible.get(&shared).is_some_and(|possible| locals.iter().all(|local| possible.contains(local)))
    })
}

/// `is_possible` may rule out threads in these local states, while the shared state is that one.
fn search(
    diagram: &Diagram,
    initial: ThreadState,
    target: &Target,
    most_needs: usize,
    is_possible: impl Fn(u32, &[u32]) -> bool,
) -> Result<Option<Schedule>, TooHard> {
    // A transition that keeps the shared state helps only a need for the local state that it leads to.
    let mut entering: HashMap<(u32, Option<u32>), Vec<Transition>> = HashMap::new();
    for transition in diagram.transitions.iter().filter(|it| is_possible(it.from.shared, &[it.from.local])) {
        let only_for = (transition.from.shared == transition.to.shared).then_some(transition.to.local);
        entering.entry((transition.to.shared, only_for)).or_default().push(*transition);
    }
    let mut needs = vec![Need::new(target.shared, target.locals.clone(), initial, None)];
    let mut minimal: HashMap<u32, Vec<usize>> = [(target.shared, vec![0])].into();
    // Small needs first: they make larger ones pointless.
    let mut work = BinaryHeap::from([Reverse((0, 0))]);
    while let Some(Reverse((_, index))) = work.pop() {
        let shared = needs[index].shared;
        if shared == initial.shared && needs[index].locals.is_empty() {
            return Ok(Some(schedule(&needs, index, initial, target)));
        }
        if !minimal[&shared].contains(&index) {
            continue;
        }
        let keys: Vec<_> = needs[index].locals.iter().copied().map(Some).chain([None]).collect();
        for &transition in keys.into_iter().filter_map(|local| entering.get(&(shared, local))).flatten() {
            let need =
                Need::new(transition.from.shared, needs[index].before(transition), initial, Some((transition, index)));
            let known = minimal.entry(need.shared).or_default();
            if is_possible(need.shared, &need.locals) && !known.iter().any(|&other| needs[other].is_within(&need)) {
                known.retain(|&other| !need.is_within(&needs[other]));
                known.push(needs.len());
                work.push(Reverse((need.locals.len(), needs.len())));
                needs.push(need);
            }
        }
        if needs.len() > most_needs {
            return Err(TooHard);
        }
    }
    Ok(None)
}

/// Plays the transitions forward, with a fresh thread whenever one is needed in the initial local state.
fn schedule(needs: &[Need], first: usize, initial: ThreadState, target: &Target) -> Schedule {
    let path = std::iter::successors(needs[first].next, |(_, index)| needs[*index].next);
    // Each thread's local state, and whether it was spawned.
    let (mut threads, mut steps) = (Vec::<(u32, bool)>::new(), Vec::new());
    for (transition, _) in path {
        let thread = threads.iter().position(|(local, _)| *local == transition.from.local).unwrap_or_else(|| {
            threads.push((initial.local, false));
            threads.len() - 1
        });
        steps.push((thread, transition));
        if transition.spawns {
            threads.push((transition.to.local, true));
        } else {
            threads[thread].0 = transition.to.local;
        }
    }
    let idle = threads.iter().filter(|(local, _)| *local == initial.local).count();
    let wanted = target.locals.iter().filter(|local| **local == initial.local).count();
    let count = threads.iter().filter(|(_, is_spawned)| !is_spawned).count() + wanted.saturating_sub(idle);
    let (mut numbers, mut first, mut spawned) = (Vec::new(), 0, count);
    for (_, is_spawned) in &threads {
        let last = if *is_spawned { &mut spawned } else { &mut first };
        *last += 1;
        numbers.push(*last);
    }
    Schedule {
        threads: count,
        steps: steps.into_iter().map(|(thread, transition)| (numbers[thread], transition)).collect(),
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "Schedule, with {} thread{} at the start:",
            self.threads,
            if self.threads == 1 { "" } else { "s" }
        )?;
        let mut last = self.threads;
        self.steps.iter().try_for_each(|(thread, transition)| {
            last += usize::from(transition.spawns);
            let spawned = if transition.spawns { format!(" (starts thread {last})") } else { String::new() };
            writeln!(f, "  thread {thread}: {transition}{spawned}")
        })
    }
}
