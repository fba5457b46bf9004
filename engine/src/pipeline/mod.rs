//! The one path from a suspicion to a finding: confirm, reduce, fingerprint and file. `run`, `min`, `check` and
//! `merge` all take it.
//!
//! A confirmed hit is on disk before anything else is done with it, and leaves `pending/` only once it is counted.

mod bundling;
mod confirm;
mod diagnose;
mod difference;
mod filing;
mod hit;
mod localize;
mod other_bugs;
mod recheck;
mod reexamine;
mod regressions;
mod regroup;
mod shrink;
mod variety;

pub use confirm::{admit, confirm, dismiss_suspicion};
pub use filing::list_unreduced;
pub use hit::{Fate, Pipeline, StoredHit, count_without_reducing};
pub use localize::suspect_functions;
pub use other_bugs::OtherBug;
pub use recheck::recheck;
pub use regressions::{baseline_of, recheck_regressions};
pub use regroup::{Regrouped, regroup};
pub use shrink::Reducers;

#[cfg(test)]
mod tests;
