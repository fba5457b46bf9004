//! Sherlock's engine. `docs/architecture.md` maps it.
//!
//! The modules are listed in the order that data flows, and each uses only those above it.

mod process;

mod coverage;

mod release;

mod c;

mod semantics;

mod seed;

mod diagram;

mod question;

mod property;

mod native;

mod analyzer;

mod interrogate;

mod trial;

mod reproducer;

mod reduce;

mod cause;

mod store;

mod report;

mod pipeline;

mod campaign;

mod tools;

#[cfg(test)]
mod fuzzing;
#[cfg(test)]
mod stand_ins;
#[cfg(test)]
mod testing;

pub use c::DataModel;
pub use campaign::{Plan, Share, Summary, run};
pub use pipeline::Regrouped;
pub use process::{ALLOW_UNCONFINED, Janitor, STACK_SIZE, Stop, Stopped};
pub use reduce::{ExternalReducer, run_as_interestingness_test};
pub use report::ci::RunReport;
pub use report::site::{Highlight, highlight};
pub use report::{Exhibit, ExhibitFile, show, show_example};
pub use seed::SeedFile;
pub use store::{
    Array, Dismissals, Example, Finding, Label, Monitor, Order, Record, Relations, SeedProgress, State, Status, Store,
    Totals, Triage, Yield,
};
pub use tools::*;
pub use trial::{Kind, Standing};
