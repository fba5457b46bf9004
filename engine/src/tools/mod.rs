//! What the user does outside a campaign: look at seeds, and check, shrink and report findings.

mod seeds;

pub use seeds::{SeedReport, inspect_seeds};
