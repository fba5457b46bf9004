//! The interface on a made-up output folder. `tests/cli/tui.rs` tries it with real campaigns.

mod behaviour;
mod fixture;
mod form;
mod looks;
