//! The pool, the transformations and the oracles. No I/O: a test can drive it with a table of answers.

mod ask;
pub mod diagrams;
mod iteration;
mod mutate;
mod opening;
pub mod oracle;
mod plant;
mod pool;
mod session;
mod transform;

pub use iteration::{Iteration, IterationKind, Ruling};
pub use oracle::{Claim, Suspicion};
pub use pool::Admission;
pub use session::{Rules, Session, USUAL_BATCH};

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
