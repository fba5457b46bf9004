//! Conditions with C's semantics, and programs with questions in them, as data.

mod condition;
mod implication;
mod listing;
mod pair;
mod rewrite;
mod triggers;
mod value;
mod variant;

pub use condition::{Arithmetic, Condition, Operand, Relation};
pub use implication::implies;
pub use listing::{Layout, Listing, QuestionId, QuestionText, Role};
pub use pair::{Pair, Side, Slot, Transformation};
pub use rewrite::Rewrite;
pub use value::{Type, Value};
pub use variant::{Question, Variant};
