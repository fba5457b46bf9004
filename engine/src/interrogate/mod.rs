//! The pool, the transformations and the oracles. No I/O: a test can drive it with a table of answers.

mod alarms;
mod ask;
pub mod diagrams;
mod edge;
mod iteration;
mod mutate;
mod opening;
mod pool;
mod session;
pub mod suspicion;
mod transform;

pub use ask::{Avoided, Leaning, Memory};
pub use iteration::{Iteration, IterationKind};
pub use pool::Admission;
pub use session::{Drawn, Rules, Runs, Session, USUAL_BATCH};
pub use suspicion::{Claim, Ruling, Suspicion};

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
