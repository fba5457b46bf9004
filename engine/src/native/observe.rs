//! Searches for inputs that reach many sites and values, and keeps the runs worth asking about.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use rand::Rng;
use tempfile::TempDir;

use super::inputs::Inputs;
use super::probe;
use super::selection::{MOST_WITNESSES, WitnessSelection};
use super::toolchain::{Compiled, Compiler, Family, Refusal, Toolchain, sanitized_child};
use super::trace::{self, Fillers};
use super::witness::{Observation, Witness};
use crate::c::lexer::Constant;
use crate::process::{self, Confinement, Context};
use crate::question::Type;
use crate::seed::{Seed, SiteId};

const RUNS_PER_ROUND: usize = 24;
const FEWEST_ROUNDS: usize = 2;
const MOST_ROUNDS: usize = 12;
const MOST_IDLE_ROUNDS: usize = 3;
const MOST_FLOODS: usize = 4 * RUNS_PER_ROUND;
/// A run calls one function, and only so many runs are kept. A seed that has more gets others when it is observed anew.
const MOST_ENTRIES: usize = 2 * MOST_WITNESSES;

/// Loading an unwritten `_Bool` or enum is the probes' doing, not the seed's.
const SANITIZERS: &[&str] = &[
    "-fsanitize=address,undefined,float-cast-overflow",
    "-fno-sanitize=bool,enum",
    "-fsanitize-undefined-trap-on-error",
];

/// A seed's observing build.
#[derive(Debug)]
pub struct Observer {
    pub compiled: Compiled,
    seed: Arc<Seed>,
    family: Family,
    types: Vec<Type>,
    folder: TempDir,
}

impl Observer {
    pub fn compile(seed: &Arc<Seed>, compiler: &Compiler, context: &Context) -> Result<Result<Self, Refusal>> {
        let (text, types) = probe::instrument(seed);
        let folder = process::scratch()?;
        std::fs::write(folder.path().join("seed.c"), text)?;
        // Checks as calls compile in half the time of inline ones.
        let quick = match compiler.family {
            Family::Clang => "-fsanitize-address-outline-instrumentation",
            Family::Gcc => "--param=asan-instrumentation-with-call-threshold=0",
        };
        let sanitized = [SANITIZERS, &[quick, "-ftrivial-auto-var-init=pattern", "-fno-builtin", "-w"]].concat();
        let mut compiled = compiler.compile(folder.path(), "seed.c", &sanitized, context)?;
        // GCC cannot fill a struct of variable length with the pattern.
        let of_our_flags = ["-ftrivial", quick, "clear_padding"];
        if compiled.as_ref().is_err_and(|refusal| of_our_flags.iter().any(|words| refusal.contains(words))) {
            compiled = compiler.compile(folder.path(), "seed.c", SANITIZERS, context)?;
        }
        Ok(compiled.map(|compiled| Self { compiled, seed: seed.clone(), family: compiler.family, types, folder }))
    }

    pub fn observe(
        &self,
        compiler: &Compiler,
        toolchain: &Toolchain,
        rng: &mut impl Rng,
        context: &Context,
    ) -> Result<Result<Observation, Refusal>> {
        let harness = toolchain.harness();
        let objects = [&harness.to_string_lossy(), "program.o"];
        if let Err(refusal) = compiler.link(self.folder.path(), &objects, SANITIZERS, context)? {
            return Ok(Err(refusal));
        }
        // Only the program is kept for later runs.
        for name in ["seed.c", "program.o"] {
            std::fs::remove_file(self.folder.path().join(name))?;
        }
        let witnesses = self.repeated(self.search(rng, context)?, context)?;
        Ok(Ok(Observation::new(witnesses.into_iter().map(Arc::new).collect())))
    }

    /// The run on these inputs, if it reaches a site.
    pub fn witness(&self, reads: &[(usize, u64)], context: &Context) -> Result<Option<Witness>> {
        Ok(self.witnesses(vec![Inputs::of_reads(&self.types, reads)], context)?.pop())
    }

    pub fn witnesses(&self, batch: Vec<Inputs>, context: &Context) -> Result<Vec<Witness>> {
        self.repeated(self.run(batch, false, context)?, context)
    }

    fn repeated(&self, mut witnesses: Vec<Witness>, context: &Context) -> Result<Vec<Witness>> {
        let inputs = witnesses.iter().map(|witness| witness.inputs.clone()).collect();
        let again = self.run(inputs, true, context)?;
        witnesses.truncate(again.len());
        witnesses.iter_mut().zip(&again).for_each(|(witness, again)| witness.intersect(again));
        witnesses.retain(|witness| !witness.sites.is_empty());
        Ok(witnesses)
    }

    fn search(&self, rng: &mut impl Rng, context: &Context) -> Result<Vec<Witness>> {
        let mut kept = WitnessSelection::default();
        let first = self.run(vec![Inputs::all(&self.types, 0)], false, context)?;
        let reads_inputs = first.iter().any(|witness| !witness.reads.is_empty());
        let chooser =
            first.first().and_then(|witness| witness.reads.first().copied()).filter(|_| self.seed.entries > 0);
        first.into_iter().for_each(|witness| kept.offer(witness));
        let all_constants: Vec<Constant> = self.seed.constants.iter().map(|(_, constant)| *constant).collect();
        let entries = rand::seq::index::sample(rng, self.seed.entries, self.seed.entries.min(MOST_ENTRIES)).into_vec();
        if let Some(chooser) = chooser {
            // Each function that the driver can choose is tried with zeros, with ones and at random.
            let random = Inputs::random(&self.types, &all_constants, rng);
            for inputs in [Inputs::all(&self.types, 0), Inputs::all(&self.types, 1), random] {
                let batch = entries.iter().map(|&entry| inputs.clone().with(chooser, entry));
                self.run(batch.collect(), false, context)?.into_iter().for_each(|witness| kept.offer(witness));
            }
        }
        let mut idle_rounds = 0;
        for round in (0..MOST_ROUNDS).filter(|_| reads_inputs) {
            let (frontier, reached) = (self.constants_between(&kept.reached, &kept.reached), kept.reached.len());
            let batch = (0..RUNS_PER_ROUND).map(|run| {
                let constants = if frontier.is_empty() || rng.random_ratio(1, 3) { &all_constants } else { &frontier };
                let fresh = match kept.parent(rng).filter(|_| round > 0 && run % 6 != 0) {
                    Some(parent) => return parent.inputs.mutated(&parent.reads, constants, rng),
                    None if run == 1 => Inputs::all(&self.types, 1),
                    None => Inputs::random(&self.types, constants, rng),
                };
                match chooser {
                    Some(chooser) => fresh.with(chooser, entries[rng.random_range(0..entries.len())]),
                    None => fresh,
                }
            });
            let witnesses = self.run(batch.collect(), false, context)?;
            let is_slow = witnesses.len() < RUNS_PER_ROUND;
            witnesses.into_iter().for_each(|witness| kept.offer(witness));
            idle_rounds = if kept.reached.len() > reached { 0 } else { idle_rounds + 1 };
            let is_covered = kept.reached.len() >= self.seed.sites.iter().filter(|site| !site.is_dead).count();
            if is_slow || round + 1 >= FEWEST_ROUNDS && (is_covered || idle_rounds >= MOST_IDLE_ROUNDS) {
                break;
            }
        }
        if self.seed.is_rewritten && reads_inputs {
            self.run(self.floods(&kept, chooser), false, context)?.into_iter().for_each(|witness| kept.offer(witness));
        }
        Ok(kept.best())
    }

    /// Rewriting makes many inputs, and a mutation seldom picks the one that a condition tests. So all get its constant.
    fn floods(&self, kept: &WitnessSelection, chooser: Option<usize>) -> Vec<Inputs> {
        let mut batch = Vec::new();
        for witness in kept.pioneers() {
            let passed: BTreeSet<SiteId> = witness.sites.keys().copied().collect();
            for constant in self.constants_between(&passed, &kept.reached) {
                let Constant::Integer(number) = constant else { continue };
                let inputs = witness.inputs.flooded(number, chooser);
                if batch.len() < MOST_FLOODS && !batch.contains(&inputs) {
                    batch.push(inputs);
                }
            }
        }
        batch
    }

    /// The constants in the conditions that stand between `passed` sites and those that are not `reached`.
    fn constants_between(&self, passed: &BTreeSet<SiteId>, reached: &BTreeSet<SiteId>) -> Vec<Constant> {
        let (sites, constants) = (&self.seed.sites, &self.seed.constants);
        let position = |offset| constants.partition_point(|(at, _)| *at < offset);
        let unreached = (1..sites.len()).filter(|&site| !reached.contains(&site) && !sites[site].is_dead);
        let guards = unreached.filter_map(|site| {
            // Its condition stands before one of the last reached sites.
            let guard = passed.range(site.saturating_sub(4)..site).next()?;
            constants.get(position(sites[*guard].statement.start)..position(sites[site].statement.start))
        });
        guards.flatten().map(|(_, constant)| *constant).collect()
    }

    /// With `displaced`, the heap lies elsewhere and holds other rubbish.
    fn run(&self, batch: Vec<Inputs>, displaced: bool, context: &Context) -> Result<Vec<Witness>> {
        let fillers = Fillers {
            stack: if self.family == Family::Clang { 0xaa } else { 0xfe },
            heap: if displaced { 0xbd } else { 0xbe },
        };
        let redzone = if displaced { 128 } else { 16 };
        let options = format!("redzone={redzone}:malloc_fill_byte={}:max_malloc_fill_size=65536", fillers.heap);
        // Several campaigns may run the program at once.
        let folder = process::scratch()?;
        std::os::unix::fs::symlink(self.folder.path().join("program"), folder.path().join("program"))?;
        std::fs::write(folder.path().join("inputs"), trace::encode(&batch, self.seed.sites.len(), fillers))?;
        let child = sanitized_child(folder.path(), Confinement::ForkServer, &options);
        let run = child.run(&context.stop, &context.other_cpu)?;
        Ok(trace::decode(&run.stdout, batch, &self.seed))
    }
}
