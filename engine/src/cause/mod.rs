//! Which examples one fix would mend, and what to call their bug. Nothing here reads a file or runs a program.

mod fingerprint;
mod frames;
mod group;
mod near_mutants;
mod neighbours;
mod rough;
mod suspects;
mod title;

pub use fingerprint::{CrashSite, Fingerprint, Key, Symptom};
pub use frames::top_frames;
pub use group::group;
pub use near_mutants::{near_mutants, ordinary_programs, with_the_opposite_assertion};
pub use neighbours::with_a_bounded_input;
pub use rough::{Options, RoughFingerprint};
pub use title::{Hypothesis, hypothesis, title};

#[cfg(test)]
mod tests;
