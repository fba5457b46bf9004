//! The checking interpreter: runs a closed C program, and knows whether that run is defined.
//!
//! Clang supplies the typed syntax tree. `front` turns that into a `program`, and `machine` runs it.

mod answer;
mod front;
mod hazards;
mod layout;
mod machine;
mod program;
mod routines;
mod rules;
mod subobjects;
mod types;

use std::collections::BTreeSet;

use anyhow::{Context as _, Result};

#[cfg(test)]
pub use answer::Run;
pub use answer::{Answer, Choice, Ending};
pub use front::{Clang, Source, Symbols, WATCH};
pub use hazards::Hazard;
pub use machine::{Seen, Watched};
pub use rules::Rule;
pub use types::Rank;

use crate::c::DataModel;
use crate::process::{Context, Stop, give_back_free_memory};
use front::{Dump, Node};
use machine::Execution;
use program::Program;

pub const NO_CLANG: &str = "the interpreter needs Clang, which is not installed; `sherlock get clang` installs it";

/// The bytes of all objects that live at one time.
pub const MOST_BYTES: u64 = 8 << 20;
pub const MOST_CALL_DEPTH: usize = 2_000;
/// Statements and expressions that are under way, in all calls together.
const MOST_DEPTH: usize = 30_000;
const MOST_SYMBOLS: usize = 2_000_000;
pub const MOST_WATCHED_VALUES: usize = 12;
/// Room for so many levels, and for the deepest tree. Only what is used takes memory.
const STACK_SIZE: usize = 512 << 20;
/// A run with each choice of allocations that fail takes too long beyond this many.
const MOST_RUNS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// A step is about one operator or statement.
    pub most_steps: u64,
    /// Of Clang's tree, which has some 10 KB for a line of C.
    pub most_tree_bytes: usize,
    pub data_model: DataModel,
    /// Whether the answer must also hold if allocations fail.
    pub allocations_may_fail: bool,
}

pub struct Interpreted {
    pub answer: Answer,
    /// What the run has taken for granted, as far as it came.
    pub choices: BTreeSet<Choice>,
    /// As far as the run came, with those of the runs in which allocations fail.
    pub hazards: BTreeSet<Hazard>,
    pub steps: u64,
    pub symbols: Symbols,
    /// As Clang has printed them.
    pub warnings: String,
    pub watched: Watched,
}

impl Interpreted {
    fn not_run(construct: String, is_a_limit: bool, symbols: Symbols, warnings: String) -> Self {
        let answer = Answer::Unsupported { construct, line: 0, is_a_limit };
        Self {
            answer,
            choices: BTreeSet::new(),
            hazards: BTreeSet::new(),
            steps: 0,
            symbols,
            warnings,
            watched: Watched::new(),
        }
    }
}

/// Whether it can run a call of this function of the library.
pub fn knows(function: &str) -> bool {
    routines::Routine::named(function).is_some()
}

/// The inner error has Clang's messages for a program that does not compile.
pub fn interpret(
    clang: &Clang,
    source: Source,
    settings: Settings,
    context: &Context,
) -> Result<Result<Interpreted, String>> {
    let (json, warnings) = match clang.dump(source, settings.data_model, settings.most_tree_bytes, context)? {
        Dump::Tree { json, warnings } => (json, warnings),
        Dump::Refused(messages) => return Ok(Err(messages)),
        Dump::TooLarge => {
            return Ok(Ok(Interpreted::not_run("it is too large".into(), true, Symbols::default(), String::new())));
        }
    };
    let is_large = json.len() > 1 << 20;
    let work = move || -> Result<Interpreted> {
        let root = Node::read(&json, source.name)
            .with_context(|| format!("cannot read the syntax tree that {} has written", clang.path().display()))?;
        Ok(match front::lower(&root, source.text, settings.data_model, &warnings) {
            (Ok(program), symbols) => {
                let Execution { answer, choices, hazards, steps, watched, .. } = run(&program, settings, &context.stop);
                Interpreted { answer, choices, hazards, steps, symbols, warnings, watched }
            }
            (Err(construct), symbols) => Interpreted::not_run(construct, false, symbols, warnings),
        })
    };
    let interpreted = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        thread.context("cannot start the interpreter")?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    if is_large {
        give_back_free_memory();
    }
    // A run that was stopped has only seemed to be too long.
    context.stop.check()?;
    Ok(Ok(interpreted))
}

/// The run in which every allocation succeeds, with the answer of any other that is worse.
fn run(program: &Program, settings: Settings, stop: &Stop) -> Execution {
    let mut plain = machine::run(program, settings.most_steps, &[], stop);
    if !settings.allocations_may_fail || !matches!(plain.answer, Answer::Defined(_)) {
        return plain;
    }
    plain.choices.remove(&Choice::AllocationsSucceed);
    let mut untried: Vec<Vec<usize>> = (0..plain.allocations).map(|failing| vec![failing]).collect();
    for _ in 0..MOST_RUNS {
        let Some(failing) = untried.pop() else { return plain };
        let Execution { answer, choices, hazards, allocations, .. } =
            machine::run(program, settings.most_steps, &failing, stop);
        plain.choices.extend(choices.into_iter().filter(|choice| *choice != Choice::AllocationsSucceed));
        plain.hazards.extend(hazards);
        match answer {
            Answer::Defined(run) => {
                if let Answer::Defined(plain_run) = &mut plain.answer {
                    plain_run.leaves_a_block |= run.leaves_a_block;
                }
                if let Ending::FailsAssertion { line, .. } = run.ending {
                    return Execution {
                        answer: Answer::Breaks { rule: Rule::FailedAllocation, line: line as u32 },
                        ..plain
                    };
                }
            }
            answer => return Execution { answer, ..plain },
        }
        let later = failing.last().map_or(0, |last| last + 1)..allocations;
        untried.extend(later.map(|next| [&failing[..], &[next]].concat()));
    }
    let construct = format!("its allocations can fail in more than {MOST_RUNS} ways");
    Execution { answer: Answer::Unsupported { construct, line: 0, is_a_limit: true }, ..plain }
}

#[cfg(test)]
mod tests;
