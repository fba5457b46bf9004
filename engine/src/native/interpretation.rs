//! Runs a replay in the checking interpreter, and says how it ends in the terms of a native run.

use std::collections::BTreeSet;

use anyhow::Result;

use super::replay::{FILE, Replay, RunOutcome};
use super::toolchain::{Compiled, Refusal, worrying_warnings};
use crate::c::DataModel;
use crate::process::Context;
use crate::property::{self, Conduct, Property};
use crate::semantics::{self, Answer, Choice, Clang, Ending, Interpreted, Settings, Source, Symbols};

/// Enough for some thousand lines. A longer program is certified once it is reduced.
pub(super) const MOST_TREE_BYTES: usize = 32 << 20;

pub enum Interpretation {
    Done(Box<InterpretedRun>),
    DoesNotCompile(Refusal),
    NoClang,
}

pub struct InterpretedRun {
    pub answer: Answer,
    /// `None` unless the run is defined, or is so up to a fault in a replay that looks for one.
    pub outcome: Option<RunOutcome>,
    pub conduct: Conduct,
    pub choices: BTreeSet<Choice>,
    pub steps: u64,
    pub compiled: Compiled,
}

impl Replay {
    pub(super) fn interpret(
        &self,
        clang: &Clang,
        data_model: DataModel,
        most_steps: u64,
        context: &Context,
    ) -> Result<Interpretation> {
        let source = Source { text: &self.text, name: FILE, flags: &[] };
        let settings = Settings {
            most_steps,
            most_tree_bytes: MOST_TREE_BYTES,
            data_model,
            allocations_may_fail: self.allocations_may_fail,
        };
        let Interpreted { answer, choices, hazards, steps, symbols, warnings, .. } =
            match semantics::interpret(clang, source, settings, context)? {
                Ok(interpreted) => interpreted,
                Err(messages) => {
                    let first = messages.lines().find(|line| line.contains("error:")).unwrap_or(&messages);
                    return Ok(Interpretation::DoesNotCompile(format!("clang: {}", first.trim())));
                }
            };
        let Symbols { externals, definitions } = symbols;
        let compiled = Compiled { externals, definitions, warnings: worrying_warnings(&warnings) };
        let outcome = self.outcome_of(&answer);
        let conduct = Conduct::of(&answer, &hazards);
        Ok(Interpretation::Done(InterpretedRun { answer, outcome, conduct, choices, steps, compiled }.into()))
    }

    fn outcome_of(&self, answer: &Answer) -> Option<RunOutcome> {
        let run = match answer {
            Answer::Defined(run) => run,
            Answer::Breaks { rule, .. } => return self.sought.and(property::broken_by(*rule)).map(RunOutcome::Commits),
            Answer::Unsupported { .. } => return None,
        };
        Some(match &run.ending {
            Ending::Exits(_) if run.loses_a_block && self.sought == Some(Property::Leak) => {
                RunOutcome::Commits(Property::Leak)
            }
            Ending::Exits(_) => RunOutcome::Passes,
            Ending::FailsAssertion { file, line } => {
                let ours = self.assertions.iter().find(|(own, _)| file == FILE && own == line);
                ours.map_or(RunOutcome::Aborts, |(_, id)| RunOutcome::Fails(*id))
            }
            Ending::Aborts => RunOutcome::Aborts,
            Ending::Traps => RunOutcome::Spoilt("it traps".into()),
        })
    }
}
