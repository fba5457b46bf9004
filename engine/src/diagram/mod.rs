//! Thread-transition diagrams, the second subject language: their text, and the exact answer for a target.

mod cover;
mod edit;
mod parse;

use std::fmt;

pub use cover::{Schedule, TooHard, cover};

/// A shared state, and one thread's local state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThreadState {
    pub shared: u32,
    pub local: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transition {
    pub from: ThreadState,
    pub to: ThreadState,
    /// Whether the thread stays where it is, and a new one starts in `to`.
    pub spawns: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagram {
    /// How many states there are of each kind. They count from 0.
    pub shared: u32,
    pub local: u32,
    pub transitions: Vec<Transition>,
}

/// A shared state with at least these threads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub shared: u32,
    pub locals: Vec<u32>,
}

/// A question for an analyzer. Any number of threads start in `0|0`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub diagram: Diagram,
    pub target: Target,
}

impl Problem {
    /// Gives up within a second or so, where the user's own `cover` would go on.
    pub fn solve(&self) -> Result<Option<Schedule>, TooHard> {
        cover(&self.diagram, ThreadState::default(), &self.target, 30_000)
    }
}

impl fmt::Display for Transition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { from, to, spawns } = self;
        write!(f, "{} {} {} {} {}", from.shared, from.local, if *spawns { "+>" } else { "->" }, to.shared, to.local)
    }
}

impl fmt::Display for Diagram {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} {}", self.shared, self.local)?;
        self.transitions.iter().try_for_each(|transition| writeln!(f, "{transition}"))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}|{}", self.shared, Vec::from_iter(self.locals.iter().map(u32::to_string)).join(","))
    }
}

#[cfg(test)]
mod tests;
