//! Campaigns: a pool of workers that takes seeds to suspicions, and suspicions to findings.

mod backlog;
mod habits;
mod jobs;
mod plan;
mod roster;
mod scheduler;
mod setup;
mod state;
mod subjects;
mod tally;
mod visit;
mod watch;
mod workers;

pub(crate) use jobs::reduce_folder;
pub use plan::Plan;
pub use scheduler::{Summary, run};
pub(crate) use subjects::Subjects;
