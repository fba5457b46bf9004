//! A finding for people to read: in the terminal, and as Markdown for a bug tracker.

pub mod ci;
mod escape;
mod exhibit;
mod markdown;
mod sentences;
pub mod site;

pub use exhibit::{Exhibit, ExhibitFile, show, show_example};
pub use markdown::{InRelease, Opinion, Presence, markdown};
