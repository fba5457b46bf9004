//! What a trial asks of the compilers, as a trait, so that a test can answer in their place.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use bstr::BString;
use rand_chacha::ChaCha8Rng;

use super::replay::{Replay, Rigor, RunOutcome};
use super::subject::Subject;
use super::toolchain::{Compiled, Refusal, Toolchain, risk_of_random_crashes};
use super::watch::Watched;
use crate::process::Context;

/// Each method does what its namesake in [`Replay`], [`Toolchain`] or [`Subject`] does.
pub trait Native: Sync {
    fn run(&self, replay: &Replay, rigor: Rigor, context: &Context) -> Result<(RunOutcome, Compiled, Vec<String>)>;
    fn watch(&self, replay: &Replay, context: &Context) -> Result<Option<Watched>>;
    fn compile(&self, text: &[u8], with_each: bool, context: &Context) -> Result<Vec<Result<Compiled, Refusal>>>;
    fn preprocess(&self, text: &[u8], context: &Context) -> Result<Option<BString>>;
    fn exposes_addresses(&self, text: &[u8], context: &Context) -> Result<bool>;
    fn misdeclares_the_library(&self, text: &[u8], context: &Context) -> Result<bool>;
    fn prepare(&self, text: BString, rng: &mut ChaCha8Rng, context: &Context) -> Result<Result<Subject, String>>;
}

/// The machine's compilers. They are looked for when they are first needed, which for diagrams is never.
#[derive(Default)]
pub struct Compilers(Mutex<Option<Arc<Toolchain>>>);

impl Compilers {
    /// The first call warns of whatever the machine lacks.
    pub fn toolchain(&self, context: &Context) -> Result<Arc<Toolchain>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(toolchain) = &*known {
            return Ok(toolchain.clone());
        }
        let toolchain = Toolchain::detect(context)?;
        if let Some(shortcoming) = toolchain.shortcoming() {
            tracing::warn!("{shortcoming}");
        }
        if let Some(risk) = risk_of_random_crashes() {
            tracing::warn!("{risk}");
        }
        Ok(known.insert(toolchain.into()).clone())
    }
}

impl Native for Compilers {
    fn run(&self, replay: &Replay, rigor: Rigor, context: &Context) -> Result<(RunOutcome, Compiled, Vec<String>)> {
        replay.run(&*self.toolchain(context)?, rigor, context)
    }

    fn watch(&self, replay: &Replay, context: &Context) -> Result<Option<Watched>> {
        replay.watch(&*self.toolchain(context)?, context)
    }

    fn compile(&self, text: &[u8], with_each: bool, context: &Context) -> Result<Vec<Result<Compiled, Refusal>>> {
        self.toolchain(context)?.compile(text, with_each, context)
    }

    fn preprocess(&self, text: &[u8], context: &Context) -> Result<Option<BString>> {
        self.toolchain(context)?.preprocess(text, context)
    }

    fn exposes_addresses(&self, text: &[u8], context: &Context) -> Result<bool> {
        self.toolchain(context)?.exposes_addresses(text, context)
    }

    fn misdeclares_the_library(&self, text: &[u8], context: &Context) -> Result<bool> {
        self.toolchain(context)?.misdeclares_the_library(text, context)
    }

    fn prepare(&self, text: BString, rng: &mut ChaCha8Rng, context: &Context) -> Result<Result<Subject, String>> {
        Subject::prepare(text, &*self.toolchain(context)?, rng, context)
    }
}
