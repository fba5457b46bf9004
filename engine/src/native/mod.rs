//! Runs programs: observes a seed to get witnesses, and replays one to confirm it, natively and in the interpreter.

mod adoption;
mod compilers;
mod detect;
mod faults;
mod inputs;
mod interpretation;
mod observe;
pub mod pin;
mod probe;
mod replay;
mod selection;
mod subject;
pub mod survey;
mod toolchain;
mod trace;
mod watch;
mod witness;

pub use compilers::{Compilers, Native};
pub use faults::blames_the_program;
pub use inputs::{Inputs, input_type};
pub use interpretation::{Interpretation, InterpretedRun};
pub use replay::{CRASHES, Replay, Rigor, RunOutcome};
pub use subject::Subject;
pub use toolchain::Compiled;
#[cfg(test)]
pub use toolchain::Toolchain;
pub use watch::WATCH;
#[cfg(test)]
pub use watch::Watched;
pub use witness::{Observation, Witness};

#[cfg(test)]
mod adoption_tests;
#[cfg(test)]
mod tests;
