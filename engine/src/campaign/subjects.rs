//! Prepares seeds, and remembers the latest so that campaigns and passes share the work.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use bstr::BString;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::language::Prepared;
use super::queue::SeedText;
use super::random::digest;
use super::setup::Setup;
use crate::c::source;
use crate::diagram::Diagram;
use crate::native::{Inputs, Subject};
use crate::process::Context;
use crate::seed::Style;

const CACHE_BYTES: usize = 48 << 20;
/// Each keeps a program of about 1 MB in a scratch folder.
const CACHED_SEEDS: usize = 100;
/// With more seeds than that, none comes again while it is kept, but for another campaign that is at the same place.
const CACHED_OF_MANY_SEEDS: usize = 8;
const LESSONS_PER_SEED: usize = 8;
const SEEDS_WITH_LESSONS: usize = 10_000;

#[derive(Default)]
pub struct Subjects {
    /// By the seed of their observation, oldest first, with their size.
    cache: Mutex<VecDeque<(u64, Arc<Subject>, usize)>>,
    /// By the key of a seed, the inputs of counterexamples that did fail.
    lessons: Mutex<HashMap<u64, Vec<Inputs>>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Subjects {
    /// From its next visit on, every campaign on that seed has a witness with these inputs.
    pub fn teach(&self, seed: u64, inputs: Inputs) {
        let mut lessons = locked(&self.lessons);
        if lessons.len() < SEEDS_WITH_LESSONS || lessons.contains_key(&seed) {
            let lessons = lessons.entry(seed).or_default();
            lessons.retain(|other| *other != inputs);
            lessons.push(inputs);
            lessons.drain(..lessons.len().saturating_sub(LESSONS_PER_SEED));
        }
    }

    /// The inner error says why the seed is unusable.
    pub fn prepare(
        &self,
        source: &SeedText,
        setup: &Setup,
        pass: u64,
        context: &Context,
    ) -> Result<Result<Prepared, String>> {
        let (include, described) = (&setup.config.include, |error: anyhow::Error| format!("{error:#}"));
        if let Some(known) = &setup.analyzer.adapter.diagrams {
            let bytes = match source {
                SeedText::File(file) => file.bytes().map_err(described),
                SeedText::Made(generated) => generated.text(context)?,
            };
            return Ok(bytes.and_then(|bytes| match Diagram::parse(&bytes).map_err(described)? {
                diagram if diagram.has_spawns() && !known.spawns => {
                    Err(format!("{} knows no spawns", setup.analyzer.name()))
                }
                diagram => Ok(Prepared::Diagram(diagram.into())),
            }));
        }
        let text = match source {
            SeedText::File(file) => file.read(include).map_err(described),
            SeedText::Made(generated) => generated
                .text(context)?
                .and_then(|text| source::self_contained(&text, None, include).map_err(described)),
        };
        let capacity = match source {
            // A generated seed does not come again.
            SeedText::Made(_) => 0,
            SeedText::File(_) if setup.seeds.len() > CACHED_SEEDS => CACHED_OF_MANY_SEEDS,
            SeedText::File(_) => CACHED_SEEDS,
        };
        let style = match source {
            SeedText::File(file) => file.style(),
            SeedText::Made(_) => None,
        };
        let subject = match text {
            // Ever more rarely, a seed gets new witnesses.
            Ok(text) => {
                self.observed(text, style, [setup.random_seed, (pass / 2 + 1).ilog2().into()], capacity, setup)?
            }
            Err(reason) => Err(reason),
        };
        Ok(match subject {
            Ok(subject) if setup.is_repeatable() => Ok(Prepared::Program(subject)),
            Ok(subject) => Ok(Prepared::Program(self.with_lessons(subject, context)?)),
            Err(reason) => Err(reason),
        })
    }

    fn observed(
        &self,
        text: BString,
        style: Option<Style>,
        numbers: [u64; 2],
        capacity: usize,
        setup: &Setup,
    ) -> Result<Result<Arc<Subject>, String>> {
        let key = digest(&numbers, &text);
        if let Some((_, subject, _)) = locked(&self.cache).iter().find(|entry| entry.0 == key) {
            return Ok(Ok(subject.clone()));
        }
        let (toolchain, mut rng) = (setup.run.compilers.toolchain(&setup.context)?, ChaCha8Rng::seed_from_u64(key));
        let prepared = Subject::of_seed(text, style, &toolchain, &mut rng, &setup.context)?.map(Arc::new);
        if let (Ok(subject), 1..) = (&prepared, capacity) {
            let terms: usize = subject.seed.sites.iter().map(|site| 1 + site.terms.len()).sum();
            let size = subject.seed.text.len()
                + 100 * terms
                + subject.observation.as_ref().map_or(0, |observation| observation.bytes());
            let mut cache = locked(&self.cache);
            cache.push_back((key, subject.clone(), size));
            while cache.len() > capacity || cache.iter().map(|entry| entry.2).sum::<usize>() > CACHE_BYTES {
                cache.pop_front();
            }
        }
        Ok(prepared)
    }

    fn with_lessons(&self, subject: Arc<Subject>, context: &Context) -> Result<Arc<Subject>> {
        let lessons = locked(&self.lessons).get(&digest(&[], &subject.seed.text)).cloned();
        let Some((lessons, observer)) = lessons.zip(subject.observer.as_ref()) else { return Ok(subject) };
        Ok(subject.joined_by(observer.witnesses(lessons, context)?.into_iter().map(Arc::new)).into())
    }
}
