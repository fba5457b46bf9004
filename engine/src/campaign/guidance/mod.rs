//! Steers a campaign by the blocks of the analyzer that its programs reach.

mod corpus;
mod harvest;
mod saved;
mod scout;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rand::Rng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;

pub use corpus::Program;
use corpus::{Corpus, Entry};
pub use harvest::{Harvest, worth};
pub use saved::Saved;
use scout::{Donor, Parent};
pub use scout::{Recipe, Scouted};

use super::generated::GeneratedSeed;
use super::queue::SeedId;
use super::random::generator;
use super::setup::Setup;
use super::steering::Steering;
use crate::analyzer::Reply;
use crate::coverage::{Block, Tracer};
use crate::seed::mutate::Mutation;
use crate::store::Prospect;

/// So many make one job, which then takes about as long as a short visit.
const MUTANTS_PER_JOB: usize = 8;
const MOST_STACKED_MUTATIONS: usize = 6;
/// Generated programs are tried like mutants too, so that those which reach something new get the visits.
const SHARE_OF_GENERATED_PARENTS: f64 = 0.3;
const SHARE_WITH_OTHER_OPTIONS: f64 = 0.3;
/// A mutant may take so many times as long as most do.
const PATIENCE: u32 = 5;

const MOST_SPARE_MUTANTS: usize = 4;

/// A program that is due a visit.
pub struct Candidate {
    /// Its own in the corpus, or else its parent's.
    pub key: u64,
    pub program: Arc<Program>,
    pub has_new_blocks: bool,
}

pub struct Guidance {
    pub tracer: Arc<Tracer>,
    corpus: Corpus,
    /// Programs of an earlier build's corpus that this one has yet to run, the smallest last.
    untraced: Vec<Entry>,
    /// Those of them that are with a worker.
    being_traced: Vec<Entry>,
    /// The latest that have reached nothing new, but can have witnesses.
    spare_mutants: Vec<Candidate>,
    mutations: Harvest<Mutation>,
    /// That of a mutant's exec, lately. It is `None` before the first.
    usual_time: Option<Duration>,
    rng: ChaCha8Rng,
    /// Whether it has changed since it was last saved.
    is_dirty: bool,
}

impl Guidance {
    /// `executed` tells this run from earlier ones with its random seed, whose mutants must not come again.
    pub fn new(tracer: Arc<Tracer>, random_seed: u64, executed: u64) -> Self {
        Self {
            tracer,
            corpus: Corpus::default(),
            untraced: Vec::new(),
            being_traced: Vec::new(),
            spare_mutants: Vec::new(),
            mutations: Harvest::default(),
            usual_time: None,
            rng: generator(&[random_seed, executed], b"guide"),
            is_dirty: true,
        }
    }

    /// What another build has reached says nothing of this one, so those programs are run again.
    pub fn take_in(&mut self, Saved { digest, seen, corpus }: Saved) -> Result<()> {
        let is_of_this_build = digest == self.tracer.digest;
        if is_of_this_build {
            self.tracer.see(&seen)?;
        }
        for (entry, blocks) in corpus {
            self.is_dirty = true;
            if is_of_this_build && !blocks.is_empty() {
                self.tracer.see(&blocks)?;
                self.corpus.offer(entry, &blocks);
            } else {
                self.untraced.push(entry);
            }
        }
        self.untraced.sort_by_key(|entry| std::cmp::Reverse(entry.program.text.len()));
        self.untraced.drain(..self.untraced.len().saturating_sub(corpus::MOST_PROGRAMS));
        Ok(())
    }

    pub fn saved(&self) -> Saved {
        let traced = self.corpus.listed().into_iter().map(|(entry, blocks)| (entry.clone(), blocks));
        let waiting = self.being_traced.iter().chain(self.untraced.iter().rev());
        let waiting = waiting.filter(|entry| self.corpus.get(entry.program.key).is_none());
        let corpus =
            traced.chain(waiting.map(|entry| (entry.clone(), Vec::new()))).take(corpus::MOST_PROGRAMS).collect();
        Saved { digest: self.tracer.digest.clone(), seen: self.tracer.seen(), corpus }
    }

    pub fn saved_if_changed(&mut self) -> Option<Saved> {
        std::mem::take(&mut self.is_dirty).then(|| self.saved())
    }

    pub fn corpus_size(&self) -> usize {
        corpus::MOST_PROGRAMS.min(self.corpus.len() + self.untraced.len() + self.being_traced.len())
    }

    pub fn can_scout(&self) -> bool {
        self.corpus.len() + self.untraced.len() > 0
    }

    pub fn can_supply_a_seed(&self) -> bool {
        self.corpus.has_unvisited() || !self.spare_mutants.is_empty()
    }

    /// Once each program has had a visit, another mutant is likelier to show something than a second visit.
    pub fn take_next_to_visit(&mut self) -> Option<Candidate> {
        if let Some(program) = self.corpus.take_unvisited() {
            self.is_dirty = true;
            return Some(Candidate { key: program.key, program, has_new_blocks: true });
        }
        self.spare_mutants.pop()
    }

    /// For an iteration of a visit that has reached these blocks first. Without a `program`, they only count.
    pub fn note_discovery(&mut self, program: Option<Program>, new_blocks: &[Block]) {
        self.is_dirty = true;
        if let Some(program) = program {
            self.corpus.offer(Entry::new(program.into(), new_blocks.len() as u32, Prospect::Visited), new_blocks);
        }
    }

    /// For one job. `generated` makes a seed that may serve as a parent or a donor.
    pub fn recipes(
        &mut self,
        setup: &Setup,
        steering: &Steering,
        generated: impl Fn(&mut ChaCha8Rng) -> GeneratedSeed,
    ) -> Vec<Recipe> {
        let recipes = (0..MUTANTS_PER_JOB).filter_map(|_| match self.untraced.pop() {
            Some(entry) => {
                let recipe = Recipe::again(entry.program.clone(), setup.timeout);
                self.being_traced.push(entry);
                Some(recipe)
            }
            None => self.recipe(setup, steering, &generated),
        });
        recipes.collect()
    }

    fn recipe(
        &mut self,
        setup: &Setup,
        steering: &Steering,
        generated: &impl Fn(&mut ChaCha8Rng) -> GeneratedSeed,
    ) -> Option<Recipe> {
        let rng = &mut self.rng;
        let (parent, count) = match rng.random_bool(SHARE_OF_GENERATED_PARENTS) {
            true => (Parent::Generated(generated(rng)), rng.random_range(0..=1)),
            false => (Parent::Kept(self.corpus.draw_parent(rng)?), rng.random_range(1..=MOST_STACKED_MUTATIONS)),
        };
        let may_call_the_system = setup.analyzer.adapter.coverage.system_calls;
        let choices: Vec<Mutation> =
            Mutation::all().filter(|it| may_call_the_system || *it != Mutation::AddSystemCall).collect();
        let mutations: Vec<Mutation> = (0..count).filter_map(|_| self.mutations.draw(&choices, rng)).collect();
        let donor = match (rng.random_range(0..10), steering.known.finding_ids().choose(rng)) {
            _ if !mutations.contains(&Mutation::Splice) => None,
            (0, Some(finding)) => Some(Donor::Finding(finding)),
            (..5, _) => Some(Donor::Program(Parent::Generated(generated(rng)))),
            _ => Some(Donor::Program(Parent::Kept(self.corpus.draw_any(rng)?))),
        };
        let options = match &parent {
            _ if setup.setting.is_some() => Vec::new(),
            Parent::Kept(program) if !rng.random_bool(SHARE_WITH_OTHER_OPTIONS) => program.options.clone(),
            _ => steering.choose(|rng| setup.analyzer.random_setting(rng), rng).options,
        };
        let patience = self.usual_time.map_or(setup.timeout, |usual| usual * PATIENCE);
        Some(Recipe { parent, mutations, donor, options, random_seed: rng.random(), patience })
    }

    /// Returns whether the mutant has joined the corpus.
    pub fn take_scouted(&mut self, scouted: &Scouted) -> bool {
        for &mutation in &scouted.mutations {
            self.mutations.note_use(mutation);
            self.mutations.note_gain(mutation, scouted.new_blocks);
        }
        let (wall, usual) = (scouted.exec.wall, self.usual_time.unwrap_or(scouted.exec.wall));
        // A refusal is quick, and a slow one must not count for much.
        if scouted.exec.reply != Reply::Refused {
            self.usual_time = Some((usual * 7 + wall.min(usual * 2)) / 8);
        }
        self.is_dirty |= scouted.new_blocks > 0;
        if scouted.blocks.is_empty() {
            self.keep_as_a_spare(scouted);
            return false;
        }
        if let SeedId::Mutant(parent) = scouted.parent {
            self.corpus.note_fruitful_mutant(parent);
        }
        let entry = Entry::new(scouted.program.clone(), scouted.new_blocks as u32, scouted.prospect);
        self.corpus.offer(entry, &scouted.blocks)
    }

    fn keep_as_a_spare(&mut self, Scouted { parent, mutations, program, exec, .. }: &Scouted) {
        let SeedId::Mutant(key) = *parent else { return };
        let has_a_fit_parent = self.corpus.get(key).is_some_and(|entry| entry.prospect != Prospect::NoWitnesses);
        let is_answered = matches!(exec.reply, Reply::Answered(_));
        if has_a_fit_parent
            && is_answered
            && !mutations.is_empty()
            && mutations.iter().all(|it| it.mostly_stays_defined())
        {
            self.spare_mutants.push(Candidate { key, program: program.clone(), has_new_blocks: false });
            self.spare_mutants.drain(..self.spare_mutants.len().saturating_sub(MOST_SPARE_MUTANTS));
        }
    }

    /// For recipes that have had their turn. Those of an earlier build's programs are then kept only for what they reach.
    pub fn finish(&mut self, parents: &[SeedId]) {
        self.is_dirty |= !self.being_traced.is_empty();
        self.being_traced.retain(|entry| !parents.contains(&SeedId::Mutant(entry.program.key)));
    }
}
