//! C as text and as a tree: tokens, edits, scopes and queries. Nothing else knows the parser or its names.

pub mod conventions;
pub mod edit;
pub mod format;
pub mod grammar;
mod guards;
pub mod lexer;
mod outline;
pub mod query;
pub mod scope;
pub mod source;
pub mod syntax;

pub use outline::Outline;
