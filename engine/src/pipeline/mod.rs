//! The one path from a suspicion to a finding: confirm, reduce, name and file. `run`, `min` and `check` all take it.
//!
//! A confirmed hit is on disk before anything else is done with it, and leaves `pending/` only once it is counted.

mod bundling;
mod confirm;
mod filing;
mod hit;
mod recheck;
mod shrink;
mod signature;
mod variety;

pub use confirm::{admit, confirm};
pub use filing::list_unreduced;
pub use hit::{Fate, Pipeline, StoredHit, count_without_reducing};
pub use recheck::recheck;
pub use shrink::Reducers;

#[cfg(test)]
mod tests;
