//! Sherlock's TOML files: `sherlock.toml` with its campaigns, and one adapter file per analyzer.

pub mod adapter;
mod campaigns;
mod document;

pub use adapter::Adapter;
pub use campaigns::{Campaign, Config, Coverage, Setback, Strategy, parse_duration};
pub use document::nearest;
