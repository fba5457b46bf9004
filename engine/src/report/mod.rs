//! A finding for people to read: in the terminal, as Markdown for a bug tracker, and as a test for a suite.

pub mod ci;
mod escape;
mod excerpt;
mod exhibit;
mod issue;
mod markdown;
mod regression_test;
mod sentences;
pub mod site;
mod template;

pub use exhibit::{Exhibit, ExhibitFile, show, show_example};
pub use issue::{Demonstration, Environment, Issue};
pub use markdown::{InRelease, Opinion, Presence, SecondOpinions, markdown};
pub use regression_test::{TestOfAFinding, demand_of};
