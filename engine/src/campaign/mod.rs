//! Campaigns: one loop hands jobs to a pool of workers, which take seeds to suspicions and those down the pipeline.

mod backlog;
mod baseline;
mod books;
mod duplicates;
mod focus;
mod generated;
mod guidance;
mod jobs;
mod known;
mod language;
mod outage;
mod pace;
mod plan;
mod profile;
mod queue;
mod random;
mod run;
mod sampler;
mod scheduler;
mod screening;
mod setbacks;
mod settings;
mod setup;
mod share;
mod state;
mod steering;
mod subjects;
mod supply;
mod tally;
mod terminal;
mod visit;
mod wasted;
mod watch;
mod workers;

pub(crate) use focus::Focus;
pub(crate) use generated::{GeneratedSeed, Generator};
pub use plan::Plan;
pub(crate) use random::{any_random_seed, generator};
pub use run::run;
pub use scheduler::Summary;
pub use share::Share;

#[cfg(test)]
mod tests;
