//! Shrinks a case. Passes only propose, and a predicate says whether a candidate still shows the bug.

mod diagrams;
mod effort;
mod external;
mod passes;
mod reducer;

pub use diagrams::reduce_diagram;
pub use effort::{Effort, Reduction};
pub use external::{ExternalReducer, run_as_interestingness_test};
pub use reducer::{Aids, reduce_program};

#[cfg(test)]
mod tests;
