//! From a suspicion to a small, true report: one judge, and passes that propose.

mod case;
mod conclusion;
pub mod diagrams;
mod doubts;
mod draft;
mod equalize;
mod external;
mod judge;
pub mod neutral;
mod passes;
mod reducer;
mod signature;
mod view;

pub use case::Case;
pub use conclusion::{Conclusion, Kind, conclude};
pub use equalize::padded;
pub use external::{ExternalReducer, run_as_interestingness_test};
pub use judge::{Dismissal, Judge, Stake};
pub use reducer::{Confirmed, Effort};
