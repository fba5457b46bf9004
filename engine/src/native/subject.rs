//! Makes a seed ready to be asked about: parsed, known to compile, and observed if it can run.

use std::collections::BTreeSet;

use anyhow::Result;
use bstr::BString;
use rand::Rng;

use super::inputs::input_type;
use super::observe::Observer;
use super::toolchain::Toolchain;
use super::witness::Observation;
use crate::process::Context;
use crate::seed::conventions::{define_checks, input_calls};
use crate::seed::edit::{self, Edit};
use crate::seed::{Outline, Seed, lexer, source};

/// What a native run does differently from any analyzer, or from one run to the next.
const UNFAITHFUL_WORDS: &[(&str, &[&str])] = &[
    ("starts threads", &["pthread_create", "thrd_create"]),
    ("uses an attribute that analyzers ignore", &["constructor", "cleanup", "vector_size"]),
    (
        "tests which tool reads it",
        &[
            "__clang_analyzer__",
            "__SANITIZE_ADDRESS__",
            "__has_feature",
            "__OPTIMIZE__",
            "__FRAMAC__",
            "__CPROVER",
            "__CPROVER__",
            "__builtin_constant_p",
            "__builtin_object_size",
        ],
    ),
];

#[derive(Debug)]
pub struct Subject {
    pub seed: Seed,
    /// The functions and variables that it uses but does not define, inputs and checks aside.
    pub externals: BTreeSet<String>,
    /// Or why there is none.
    pub observation: Result<Observation, String>,
}

/// What can be said of a program without running it.
pub struct Survey;

impl Survey {
    /// Why native runs of `text` would say nothing about what an analyzer should answer.
    pub fn unfaithful(text: &[u8]) -> Option<&'static str> {
        let headers = source::header_ranges(text);
        let tokens = lexer::tokens(text);
        let own: Vec<_> = tokens.iter().filter(|token| !headers.iter().any(|h| h.contains(&token.start))).collect();
        // `asm` after a declarator only names a symbol.
        let has_assembly = own
            .windows(2)
            .any(|t| ["asm", "__asm", "__asm__"].contains(&t[1].text()) && [";", "{", "}", ":"].contains(&t[0].text()));
        let mentioned =
            UNFAITHFUL_WORDS.iter().find(|(_, words)| own.iter().any(|token| words.contains(&token.text())));
        mentioned.map(|(reason, _)| *reason).or(has_assembly.then_some("has inline assembly"))
    }

    /// `text` with inputs and checks that need nothing from outside, line for line.
    pub fn closed(text: &[u8]) -> BString {
        let calls = input_calls(&Outline::of(text)).into_iter().filter(|call| input_type(&call.type_name).is_some());
        let edits = calls.flat_map(|call| {
            [Edit::insert(call.range.start, "((volatile __typeof__("), Edit::insert(call.range.end, ")){1})")]
        });
        let text = edit::apply(text, edits.collect());
        let (checks, text) = define_checks(&text, &Outline::of(&text), "__builtin_trap()");
        bstr::concat([checks.as_bytes(), b"#line 1\n", &text]).into()
    }
}

impl Subject {
    /// The inner error says why the seed is unusable.
    pub fn prepare(
        text: BString,
        toolchain: &Toolchain,
        rng: &mut impl Rng,
        context: &Context,
    ) -> Result<Result<Self, String>> {
        let compiled = toolchain.compile(&Survey::closed(&text), true, context)?;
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
        let obstacle = match (refusal, Survey::unfaithful(&seed.text)) {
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
        Ok(Ok(Self { seed, externals: compiled.externals, observation }))
    }
}
