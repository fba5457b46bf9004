//! Makes a seed ready to be asked about: parsed, known to compile, and observed if it can run.

use anyhow::Result;
use bstr::BString;
use rand::Rng;

use super::observe::Observer;
use super::survey;
use super::toolchain::{Compiled, Toolchain};
use super::witness::Observation;
use crate::process::Context;
use crate::seed::{Outline, Seed};

#[derive(Debug)]
pub struct Subject {
    pub seed: Seed,
    /// With its inputs and checks defined.
    pub compiled: Compiled,
    /// Or why there is none.
    pub observation: Result<Observation, String>,
}

impl Subject {
    /// The inner error says why the seed is unusable.
    pub fn prepare(
        text: BString,
        toolchain: &Toolchain,
        rng: &mut impl Rng,
        context: &Context,
    ) -> Result<Result<Self, String>> {
        let compiled = toolchain.compile(&survey::closed(&text), true, context)?;
        let refusal = compiled.iter().find_map(|result| result.as_ref().err()).cloned();
        let accepted =
            toolchain.compilers.iter().zip(compiled).find_map(|(compiler, result)| Some((compiler, result.ok()?)));
        let Some((first_compiler, compiled)) = accepted else {
            return Ok(Err(format!("does not compile: {}", refusal.unwrap_or_default())));
        };
        let mut seed = match Seed::parse(text) {
            Ok(seed) if seed.sites.is_empty() => return Ok(Err("has no function body to ask about".into())),
            Ok(seed) => seed,
            Err(error) => return Ok(Err(format!("{error:#}"))),
        };
        let sanitizing = toolchain.sanitizing().next().filter(|_| refusal.is_none());
        let obstacle = match (refusal, survey::unfaithful(&seed.text)) {
            (Some(refusal), _) => Some(format!("only one compiler accepts it: {refusal}")),
            _ if Outline::of(&seed.text).main().is_none() => Some("has no main function".into()),
            (_, Some(reason)) => Some(reason.into()),
            _ => sanitizing.is_none().then(|| "no sanitized program runs here".into()),
        };
        let compiler = sanitizing.unwrap_or(first_compiler);

        // The observing build also shows that every term compiles where it stands.
        let mut observe = |seed: &Seed| -> Result<Result<Result<Observation, String>, String>> {
            let observer = match Observer::compile(seed, compiler, context)? {
                Ok(observer) => observer,
                Err(refusal) => return Ok(Err(refusal)),
            };
            Ok(Ok(match &obstacle {
                Some(obstacle) => Err(obstacle.clone()),
                None => {
                    observer.observe(toolchain, rng, context)?.map_err(|refusal| format!("does not link: {refusal}"))
                }
            }))
        };
        let mut observed = observe(&seed)?;
        if observed.is_err() {
            seed.keep_plain_terms();
            observed = observe(&seed)?;
        }
        let observation = match observed {
            Ok(Ok(observation)) if observation.witnesses.is_empty() => Err("no run reaches a site".into()),
            Ok(observation) => observation,
            Err(refusal) => return Ok(Err(format!("does not compile with statements inserted: {refusal}"))),
        };
        Ok(Ok(Self { seed, compiled, observation }))
    }
}
