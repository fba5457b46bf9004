//! What a trial asks of the compilers, as a trait, so that a test can answer in their place.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;
use bstr::BString;
use rand_chacha::ChaCha8Rng;

use super::interpretation::Interpretation;
use super::replay::{Replay, Rigor, RunOutcome};
use super::subject::Subject;
use super::toolchain::{Compiled, Refusal, Toolchain, risk_of_random_crashes};
use super::watch::Watched;
use crate::c::DataModel;
use crate::process::Context;
use crate::semantics::{Clang, NO_CLANG};

/// Each method does what its namesake in [`Replay`], [`Toolchain`] or [`Subject`] does.
pub trait Native: Sync {
    /// The same compilers, building for that data model.
    fn under(&self, data_model: DataModel) -> &dyn Native;
    fn run(&self, replay: &Replay, rigor: Rigor, context: &Context) -> Result<(RunOutcome, Compiled, Vec<String>)>;
    fn interpret(&self, replay: &Replay, most_steps: u64, context: &Context) -> Result<Interpretation>;
    fn watch(&self, replay: &Replay, context: &Context) -> Result<Option<Watched>>;
    fn compile(&self, text: &[u8], with_each: bool, context: &Context) -> Result<Vec<Result<Compiled, Refusal>>>;
    fn preprocess(&self, text: &[u8], context: &Context) -> Result<Option<BString>>;
    fn prepare(&self, text: BString, rng: &mut ChaCha8Rng, context: &Context) -> Result<Result<Subject, String>>;
}

/// The machine's compilers. They are looked for when they are first needed, which for diagrams is never.
#[derive(Default)]
pub struct Compilers {
    toolchain: Mutex<Option<Arc<Toolchain>>>,
    clang: OnceLock<Option<Clang>>,
    has_warned: AtomicBool,
    data_model: DataModel,
    /// Those for the other data model.
    twins: OnceLock<Box<Self>>,
}

impl Compilers {
    #[cfg(test)]
    pub fn without_clang() -> Self {
        Self { clang: None.into(), ..Self::default() }
    }

    pub fn building_for(&self, data_model: DataModel) -> &Self {
        if data_model == self.data_model {
            return self;
        }
        self.twins.get_or_init(|| Self { data_model, ..Self::default() }.into())
    }

    /// The one that parses for the interpreter.
    pub fn clang(&self) -> Option<&Clang> {
        self.clang.get_or_init(Clang::locate).as_ref()
    }

    /// It does so only once.
    pub fn warn_without_clang(&self) {
        if self.clang().is_none() && !self.has_warned.swap(true, Ordering::Relaxed) {
            tracing::warn!("{NO_CLANG}. Until then, findings are listed as uncertified, and may be false");
        }
    }

    /// The first call warns of whatever the machine lacks.
    pub fn toolchain(&self, context: &Context) -> Result<Arc<Toolchain>> {
        let mut known = self.toolchain.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(toolchain) = &*known {
            return Ok(toolchain.clone());
        }
        let toolchain = Toolchain::detect(self.data_model, context)?;
        // What 32-bit runs lack is said of each seed that needs them.
        if self.data_model == DataModel::Ilp32 {
            return Ok(known.insert(toolchain.into()).clone());
        }
        if let Some(shortcoming) = toolchain.shortcoming() {
            tracing::warn!("{shortcoming}");
        }
        self.warn_without_clang();
        if let Some(risk) = risk_of_random_crashes() {
            tracing::warn!("{risk}");
        }
        Ok(known.insert(toolchain.into()).clone())
    }
}

impl Native for Compilers {
    fn under(&self, data_model: DataModel) -> &dyn Native {
        self.building_for(data_model)
    }

    fn run(&self, replay: &Replay, rigor: Rigor, context: &Context) -> Result<(RunOutcome, Compiled, Vec<String>)> {
        replay.run(&*self.toolchain(context)?, rigor, context)
    }

    fn interpret(&self, replay: &Replay, most_steps: u64, context: &Context) -> Result<Interpretation> {
        self.clang()
            .map_or(Ok(Interpretation::NoClang), |clang| replay.interpret(clang, self.data_model, most_steps, context))
    }

    fn watch(&self, replay: &Replay, context: &Context) -> Result<Option<Watched>> {
        if let Some(watched) =
            self.clang().map(|clang| replay.watch_interpreted(clang, self.data_model, context)).transpose()?.flatten()
        {
            return Ok(Some(watched));
        }
        replay.watch(&*self.toolchain(context)?, context)
    }

    fn compile(&self, text: &[u8], with_each: bool, context: &Context) -> Result<Vec<Result<Compiled, Refusal>>> {
        self.toolchain(context)?.compile(text, with_each, context)
    }

    fn preprocess(&self, text: &[u8], context: &Context) -> Result<Option<BString>> {
        self.toolchain(context)?.preprocess(text, context)
    }

    fn prepare(&self, text: BString, rng: &mut ChaCha8Rng, context: &Context) -> Result<Result<Subject, String>> {
        Subject::prepare(text, &*self.toolchain(context)?, rng, context)
    }
}
