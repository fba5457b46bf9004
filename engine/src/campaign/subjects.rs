//! Prepares seeds, and remembers the latest so that campaigns and passes share the work.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};

use anyhow::Result;
use bstr::{BString, ByteSlice};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::language::Prepared;
use super::queue::SeedText;
use super::random::digest;
use super::setup::Setup;
use crate::c::{DataModel, source};
use crate::diagram::Diagram;
use crate::native::{Inputs, Subject};
use crate::process::Context;
use crate::seed::Style;

const CACHE_BYTES: usize = 48 << 20;
/// Each keeps a program of about 1 MB in a scratch folder.
const CACHED_SEEDS: usize = 100;
/// With more seeds than that, none comes again while it is kept, but for another campaign that is at the same place.
const CACHED_OF_MANY_SEEDS: usize = 8;
const PROGRAMS_PER_ILP32: u64 = 10;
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

/// The user's options decide, and then the seed's task. Of the generated programs, some get ILP32 where that works.
fn data_model_for(source: &SeedText, text: &BString, setup: &Setup) -> Result<DataModel> {
    let (analyzer, setting) = (&setup.analyzer, setup.users_setting());
    let is_possible = |data_model| analyzer.under(data_model, &setting).is_some();
    let wanted = match source {
        SeedText::File(file) => file.data_model(),
        SeedText::Kept(_) => None,
        SeedText::Made(_) => {
            let is_drawn = setup.setting.is_none() && digest(&[], text).is_multiple_of(PROGRAMS_PER_ILP32);
            let fits = is_drawn && is_possible(DataModel::Ilp32) && !text.contains_str("__int128");
            let compilers = setup.run.compilers.building_for(DataModel::Ilp32);
            (fits && compilers.toolchain(&setup.context)?.can_sanitize()).then_some(DataModel::Ilp32)
        }
    };
    let own = analyzer.data_model(&setting);
    if let Some(wanted) = wanted.filter(|wanted| !is_possible(*wanted)) {
        static WARNING: Once = Once::new();
        let (name, wanted, own) = (analyzer.name(), wanted.name(), own.name());
        WARNING.call_once(|| {
            tracing::warn!("some tasks are for {wanted}, but run as {own}, since {name} or its options take no other")
        });
    }
    Ok(wanted.filter(|wanted| is_possible(*wanted)).unwrap_or(own))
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
                SeedText::Kept(kept) => Ok(kept.program.text.to_vec()),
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
            SeedText::Kept(kept) => Ok(kept.program.text.clone()),
        };
        let capacity = match source {
            // A generated seed does not come again.
            SeedText::Made(_) | SeedText::Kept(_) => 0,
            SeedText::File(_) if setup.seeds.len() > CACHED_SEEDS => CACHED_OF_MANY_SEEDS,
            SeedText::File(_) => CACHED_SEEDS,
        };
        let style = match source {
            SeedText::File(file) => file.style(),
            SeedText::Made(_) | SeedText::Kept(_) => None,
        };
        let subject = match text {
            // Ever more rarely, a seed gets new witnesses.
            Ok(text) => {
                let (data_model, round) = (data_model_for(source, &text, setup)?, (pass / 2 + 1).ilog2().into());
                self.observed(text, (style, data_model), [setup.random_seed, round], capacity, setup)?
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
        (style, data_model): (Option<Style>, DataModel),
        numbers: [u64; 2],
        capacity: usize,
        setup: &Setup,
    ) -> Result<Result<Arc<Subject>, String>> {
        let key = digest(&numbers, &text);
        let is_it = |entry: &&(u64, Arc<Subject>, usize)| entry.0 == key && entry.1.seed.data_model == data_model;
        if let Some((_, subject, _)) = locked(&self.cache).iter().find(is_it) {
            return Ok(Ok(subject.clone()));
        }
        let toolchain = setup.run.compilers.building_for(data_model).toolchain(&setup.context)?;
        let mut rng = ChaCha8Rng::seed_from_u64(key);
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
