//! C as text and as a tree: tokens, edits, scopes and queries. Nothing else knows the parser or its names.

pub mod annotations;
pub mod conventions;
mod data_model;
pub mod declarations;
mod disguise;
pub mod edit;
pub mod format;
pub mod grammar;
mod guards;
pub mod lexer;
pub mod library;
mod outline;
pub mod query;
mod recovery;
pub mod respell;
pub mod scope;
pub mod source;
pub mod syntax;
mod trigger;
pub mod types;

pub use data_model::DataModel;
pub use outline::Outline;
pub use trigger::{Trigger, Triggers};

/// The flags with which every compiler reads a program. Old benchmarks do what new compilers refuse by default.
pub const DIALECT: &[&str] = &[
    "-std=gnu11",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=return-type",
];
