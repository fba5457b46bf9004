//! Campaigns: a pool of workers that takes seeds to suspicions, and suspicions to findings.

mod backlog;
mod generated;
mod habits;
mod jobs;
mod language;
mod pace;
mod plan;
mod queue;
mod scheduler;
mod setup;
mod share;
mod state;
mod steering;
mod subjects;
mod supply;
mod tally;
mod visit;
mod watch;
mod workers;

pub(crate) use generated::{GeneratedSeed, Generator};
pub(crate) use jobs::reduce_folder;
pub use plan::Plan;
pub(crate) use plan::any_random_seed;
pub use scheduler::{Summary, run};
pub use share::Share;
pub(crate) use subjects::generator;
