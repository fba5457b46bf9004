//! Puts mutants to the analyzer, only to see where they take it.
//!
//! That takes one exec and no native run, so it costs a small part of a visit.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bstr::BString;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::corpus::{LONGEST_PROGRAM, Program};
use crate::analyzer::{self, Dropped, Exec, Reply, Setting};
use crate::campaign::generated::GeneratedSeed;
use crate::campaign::queue::SeedId;
use crate::campaign::random::generator;
use crate::campaign::setup::Setup;
use crate::coverage::{Block, Extent, Tracer};
use crate::interrogate::{Iteration, IterationKind};
use crate::native::{Compiled, Native, Subject, survey};
use crate::process::Context;
use crate::question::{Condition, Role, Side, Variant};
use crate::seed::Seed;
use crate::seed::mutate::Mutation;
use crate::store::{Prospect, Store, StoredCase};

/// An analyzer that crashes may take long to print its stack.
const LEAST_LIMIT: Duration = Duration::from_secs(1);
/// Compilers warn of these in programs that are C all the same.
const HAZARDS: &[&str] = &["uninitialized", "array-bounds", "by-zero", "shift-count", "return-local", "return-stack"];

/// How to make one mutant. Without mutations, the parent is tried as it is.
pub struct Recipe {
    pub parent: Parent,
    pub mutations: Vec<Mutation>,
    /// Only a splice has one.
    pub donor: Option<Donor>,
    pub options: Vec<Vec<String>>,
    pub random_seed: u64,
    /// A mutant that takes longer is not kept, since it would make slow mutants, visits and reductions.
    pub patience: Duration,
}

#[derive(Clone)]
pub enum Parent {
    Kept(Arc<Program>),
    Generated(GeneratedSeed),
}

/// Where a splice takes its statements from.
pub enum Donor {
    Program(Parent),
    Finding(u64),
}

pub struct Scouted {
    pub parent: SeedId,
    pub mutations: Vec<Mutation>,
    pub program: Arc<Program>,
    pub iteration: Iteration,
    pub exec: Exec,
    pub new_blocks: usize,
    /// Some that it reaches, with the new ones. There are none unless it is fit for the corpus.
    pub blocks: Vec<Block>,
    /// It is only worked out for one with new blocks.
    pub prospect: Prospect,
}

impl Parent {
    pub fn id(&self) -> SeedId {
        match self {
            Self::Kept(program) => SeedId::Mutant(program.key),
            Self::Generated(seed) => SeedId::Made(*seed),
        }
    }

    fn text(&self, context: &Context) -> Result<BString> {
        Ok(match self {
            Self::Kept(program) => program.text.clone(),
            Self::Generated(seed) => seed.text(context)?.unwrap_or_default().into(),
        })
    }
}

impl Donor {
    /// It is empty if the finding is gone.
    fn text(&self, store: &Store, context: &Context) -> Result<BString> {
        let stored = match self {
            Self::Program(program) => return program.text(context),
            Self::Finding(id) => StoredCase::read(&store.folder_of(*id)).ok(),
        };
        let Some(case) = stored.as_ref().and_then(|stored| stored.case.program()) else {
            return Ok(BString::default());
        };
        // What goes wrong is often in the assertion itself.
        let listing = case.pair.side(Side::Transformed);
        Ok(listing.fill(&listing.code, |id, question| format!("int holds{id} = {};", question.condition)))
    }
}

impl Recipe {
    /// For a program whose blocks were counted with another build.
    pub fn again(program: Arc<Program>, patience: Duration) -> Self {
        let options = program.options.clone();
        Self { parent: Parent::Kept(program), mutations: Vec::new(), donor: None, options, random_seed: 0, patience }
    }

    pub fn is_a_run_again(&self) -> bool {
        self.mutations.is_empty() && matches!(self.parent, Parent::Kept(_))
    }

    /// `None` if no mutant comes of it. The options that it shows the analyzer not to take join `dropped`.
    pub fn scout(
        &self,
        setup: &Setup,
        tracer: &Tracer,
        store: &Store,
        dropped: &mut Vec<Dropped>,
    ) -> Result<Option<Scouted>> {
        let (analyzer, context) = (&setup.analyzer, &setup.context);
        let mut rng = generator(&[self.random_seed], b"mutate");
        let parent = self.parent.text(context)?;
        let (text, mutations) = self.mutant(&parent, store, context, &mut rng)?;
        let is_unchanged = mutations.is_empty() && !self.mutations.is_empty();
        let is_a_repeat = is_unchanged && matches!(&self.parent, Parent::Kept(it) if it.options == self.options);
        let Some(seed) = Seed::parse(text.clone()).ok().filter(|_| !is_a_repeat) else { return Ok(None) };
        let setting = setup.setting_with(&self.options);
        let seed = seed.under(analyzer.data_model(&setting));
        let iteration = asking_for_the_end(seed, setting, &mutations, &mut rng);

        let (listing, limit) = (iteration.listing(), self.patience.max(LEAST_LIMIT).min(setup.timeout));
        let ask = |context: &Context| analyzer.ask(&listing, &iteration.setting, true, limit, context);
        // A program that is run again keeps its place for any block, whether or not another exec has seen that.
        let is_run_again = self.is_a_run_again();
        let extent = if is_run_again { Extent::All } else { Extent::Unseen };
        let (mut exec, reached) = analyzer::traced(tracer, extent, context, ask)?;
        let has_crashed = matches!(exec.reply, Reply::Crashed(_));
        // An option that fails on every program is no bug, and no reason to give up a program of the corpus.
        if (has_crashed || is_run_again && exec.reply.is_failure()) && setup.setting.is_none() {
            dropped.extend(analyzer.drop_failing_options(&iteration.setting, setup.timeout, context)?);
            if analyzer.without_dropped(&iteration.setting) != iteration.setting {
                return self.scout(setup, tracer, store, dropped);
            }
        }
        let has_news = exec.reply.is_answer() && !reached.is_empty();
        let mut prospect = Prospect::NoWitnesses;
        if has_news || has_crashed {
            let can_have_witnesses =
                |it| analyzer.unmodelled(&text, &it).is_none() && survey::unfaithful(&text).is_none();
            match compiled(&text, &iteration.setting, setup)?.map(can_have_witnesses) {
                Some(true) => prospect = Prospect::Unvisited,
                Some(false) => {}
                None => exec.reply = Reply::Refused,
            }
        }
        let new_blocks = if exec.reply.is_answer() { tracer.see(&reached)?.len() } else { 0 };
        // Most mutants of a program that crashes would crash too.
        let is_fit = exec.reply.is_answer() && !has_crashed && exec.wall <= self.patience;
        let mut blocks = if is_fit && (new_blocks > 0 || is_run_again) { reached } else { Vec::new() };
        // To learn all that it reaches takes two execs' time. That pays only if it may take the place of others.
        if !blocks.is_empty() && text.len() < parent.len() {
            blocks.extend(analyzer::traced(tracer, Extent::All, context, ask)?.1);
        }
        let program = Program::new(text, self.options.clone()).into();
        Ok(Some(Scouted {
            parent: self.parent.id(),
            mutations,
            program,
            iteration,
            exec,
            new_blocks,
            blocks,
            prospect,
        }))
    }

    /// With the mutations that have found a place.
    fn mutant(
        &self,
        parent: &BString,
        store: &Store,
        context: &Context,
        rng: &mut ChaCha8Rng,
    ) -> Result<(BString, Vec<Mutation>)> {
        let donor = self.donor.as_ref().map(|donor| donor.text(store, context)).transpose()?.unwrap_or_default();
        let (mut text, mut applied) = (parent.clone(), Vec::new());
        for &mutation in &self.mutations {
            if let Some(mutant) = mutation.apply(&text, &donor, rng).filter(|it| it.len() <= LONGEST_PROGRAM) {
                text = mutant;
                applied.push(mutation);
            }
        }
        Ok((text, applied))
    }
}

/// Some analyzers leave out whatever no assertion depends on, so there is one near the end.
fn asking_for_the_end(seed: Seed, setting: Setting, mutations: &[Mutation], rng: &mut impl Rng) -> Iteration {
    let mut variant = Variant::default();
    let live = (0..seed.sites.len()).rev().filter(|&site| !seed.sites[site].is_dead);
    if let Some(site) = live.take(rng.random_range(1..=3)).last() {
        variant.add(site, Role::Assertion, Condition::False);
    }
    let observation = Err("it is only being scouted".into());
    let subject = Subject { seed: seed.into(), compiled: Default::default(), observation, observer: None };
    let chain = mutations.iter().map(|mutation| mutation.name()).collect();
    Iteration { id: 1, subject: subject.into(), variant, setting, kind: IterationKind::Scout, chain, pool_size: 0 }
}

/// `None` unless it is C. What an analyzer does with anything else is nobody's bug, and no coverage.
fn compiled(text: &[u8], setting: &Setting, setup: &Setup) -> Result<Option<Compiled>> {
    let compilers = setup.run.compilers.under(setup.analyzer.data_model(setting));
    let build = compilers.compile(&survey::closed(text), false, &setup.context)?.pop().and_then(Result::ok);
    let is_a_hazard = |warning: &String| HAZARDS.iter().any(|hazard| warning.contains(hazard));
    Ok(build.filter(|compiled| compiled.warnings.iter().all(is_a_hazard)))
}
