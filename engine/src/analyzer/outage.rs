//! Tells an analyzer that has stopped answering from one that has no answer for some program.

use std::time::Duration;

use anyhow::Result;

use super::{Analyzer, Exec, Reply, Setting};
use crate::process::Context;
use crate::question::Listing;

/// The error of any work with an analyzer that does not answer even a trivial program. It holds what happens instead.
#[derive(Debug)]
pub struct Outage(pub String);

impl std::fmt::Display for Outage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "the analyzer does not answer: {}", self.0)
    }
}

impl std::error::Error for Outage {}

impl Reply {
    /// To give up or to crash is an answer, since it shows that the analyzer is at work.
    pub fn is_answer(&self) -> bool {
        !matches!(self, Self::TimedOut | Self::Refused)
    }
}

impl Analyzer {
    pub(super) fn ask_trivially(&self, setting: &Setting, limit: Duration, context: &Context) -> Result<Exec> {
        if self.adapter.diagrams.is_some() {
            return self.ask_about_diagram("2 2\n0 0 -> 1 1\n", "1|1", setting, limit, context);
        }
        let listing = Listing::marked("int main(void) {\n  int x = 1;\n  @x != 1@return x;\n}\n");
        self.ask(&listing, setting, true, limit, context)
    }

    /// Fails with [`Outage`] unless a trivial program gets an answer, without options or under `setting`.
    ///
    /// Returns how long that answer took.
    pub fn probe(&self, setting: &Setting, limit: Duration, context: &Context) -> Result<Duration> {
        let mut exec = self.ask_trivially(&Setting::fixed(Vec::new()), limit, context)?;
        if !exec.reply.is_answer() && !setting.options.is_empty() {
            exec = self.ask_trivially(setting, limit, context)?;
        }
        match exec.reply {
            Reply::TimedOut => Err(Outage(format!("even a trivial program takes over {limit:?}")).into()),
            Reply::Refused => Err(Outage(format!("even a trivial program fails: {}", exec.complaint())).into()),
            _ => Ok(exec.wall),
        }
    }
}
