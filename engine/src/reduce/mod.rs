//! Shrinks a case. Passes only propose, and a predicate says whether a candidate still shows the bug.

mod diagrams;
mod effort;
mod external;
mod options;
mod passes;
mod reducer;
mod sliding;

pub use diagrams::reduce_diagram;
pub use effort::{Aids, Effort, Predicate, Reduction};
pub use external::{ExternalReducer, run_as_interestingness_test};
pub use passes::{sliced, without_code_on};
pub use reducer::reduce_program;

#[cfg(test)]
mod tests;
