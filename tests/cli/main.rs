//! The `sherlock` command, tried as a user would: on real analyzers, in an empty folder.

mod adapters;
mod alarms;
mod bad_input;
mod campaigns;
mod check;
mod confinement;
mod diagrams;
mod findings;
mod generating;
mod kills;
mod live;
mod manual;
mod memory;
mod min;
mod misbehaviour;
mod oracles;
mod pty;
mod resuming;
mod saved_files;
mod stopping;
mod support;
mod tasks;
mod traps;
mod tui;
