//! Campaigns: a pool of workers that takes seeds to suspicions, and suspicions to findings.

mod backlog;
mod jobs;
mod roster;
mod scheduler;
mod setup;
mod state;
mod subjects;
mod visit;

pub(crate) use jobs::reduce_folder;
pub use scheduler::{Plan, Summary, run};
pub(crate) use subjects::Subjects;
