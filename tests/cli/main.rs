//! The `sherlock` command, tried as a user would: on real analyzers, in an empty folder.

mod bad_input;
mod campaigns;
mod check;
mod findings;
mod live;
mod min;
mod oracles;
mod pty;
mod stopping;
mod support;
mod traps;
mod tui;
