//! From a suspicion to a small, true report: one judge, and passes that propose.

mod case;
mod conclusion;
mod draft;
mod format;
mod judge;
pub mod neutral;
mod passes;
mod reducer;
mod signature;
mod view;

pub use case::Case;
pub use conclusion::{Conclusion, Kind, conclude};
pub use judge::{Dismissal, Evidence, Judge};
pub use reducer::Proven;
