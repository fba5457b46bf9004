//! Sherlock's terminal interface. It reads the output folder and starts `sherlock`, but never an analyzer.

mod app;
mod campaigns;
mod chrome;
mod helpers;
mod intent;
mod log;
mod screen;
mod seeds;
mod session;
mod text;
mod theme;
mod triage;
mod widgets;

#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use session::run;
pub use text::printable;

/// What to show, and what to start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The `sherlock` binary.
    pub sherlock: PathBuf,
    pub out: PathBuf,
    /// In place of `sherlock.toml`.
    pub config: Option<PathBuf>,
    /// Start no campaign unless the user asks for it.
    pub only_attach: bool,
}

impl Options {
    pub fn new(sherlock: PathBuf) -> Self {
        Self { sherlock, out: ".".into(), config: None, only_attach: false }
    }
}
