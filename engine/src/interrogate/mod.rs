//! The pool, the transformations and the oracles. No I/O: a test can drive it with a table of answers.

mod ask;
mod mutate;
mod opening;
pub mod oracle;
mod pool;
mod session;
mod transform;

pub use oracle::{Charge, Suspicion};
pub use pool::Admission;
pub use session::{Iteration, Rules, Ruling, Session};

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
