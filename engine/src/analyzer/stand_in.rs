//! A function in place of an analyzer's program, for tests that start no process.

use std::time::Duration;

use anyhow::Result;
use sherlock_config::Adapter;

use super::launch::Run;
use super::{Analyzer, BuildId};
use crate::process::{Context, Ending};

/// From the input and the arguments to the ending and the output.
pub type StandIn = Box<dyn Fn(&str, &[String]) -> (Ending, String) + Send + Sync>;

impl Analyzer {
    /// Every stand-in has version 1.0, whatever its `build`.
    pub fn with_stand_in(
        adapter: Adapter,
        build: &str,
        program: impl Fn(&str, &[String]) -> (Ending, String) + Send + Sync + 'static,
    ) -> Self {
        Self {
            version: "1.0".into(),
            build: BuildId::of(&[build.to_owned()], "stand-in".as_ref()),
            stand_in: Some(Box::new(program)),
            ..Self::unversioned(adapter, "stand-in".into())
        }
    }

    /// A stand-in has none unless it asks for them.
    pub fn with_random_options(self) -> Self {
        Self { available_options: self.find_available_options(), ..self }
    }
}

pub fn launch(stand_in: &StandIn, input: &[u8], arguments: &[String], context: &Context) -> Result<Run> {
    context.stop.check()?;
    let (ending, output) = stand_in(&String::from_utf8_lossy(input), arguments);
    context.stop.check()?;
    context.execs.increment();
    Ok(Run { ending, output, wall: Duration::from_millis(1), was_short_of_memory: false })
}
