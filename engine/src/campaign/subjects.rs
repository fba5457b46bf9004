//! Prepares seeds, and remembers the latest so that campaigns and passes share the work.

use std::collections::VecDeque;
use std::hash::Hasher;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::native::{Subject, Toolchain};
use crate::process::Context;
use crate::seed::SeedFile;

const CACHE_BYTES: usize = 48 << 20;
/// After this many passes over the seeds, each gets new witnesses.
const PASSES_PER_OBSERVATION: u64 = 4;

pub struct Subjects {
    pub toolchain: Toolchain,
    /// By the seed of their observation, oldest first, with their size.
    cache: Mutex<VecDeque<(u64, Arc<Subject>, usize)>>,
}

/// A generator that depends on these and on nothing else, in any release.
pub fn generator(numbers: &[u64], text: &[u8]) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(digest(numbers, text))
}

fn digest(numbers: &[u64], text: &[u8]) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    numbers.iter().for_each(|number| hasher.write(&number.to_le_bytes()));
    hasher.write(text);
    hasher.finish()
}

impl Subjects {
    pub fn new(toolchain: Toolchain) -> Self {
        Self { toolchain, cache: Mutex::default() }
    }

    /// The inner error says why the seed is unusable.
    pub fn prepare(
        &self,
        file: &SeedFile,
        include: &[PathBuf],
        random_seed: u64,
        pass: u64,
        context: &Context,
    ) -> Result<Result<Arc<Subject>, String>> {
        let text = match file.read(include) {
            Ok(text) => text,
            Err(error) => return Ok(Err(format!("{error:#}"))),
        };
        let key = digest(&[random_seed, pass / PASSES_PER_OBSERVATION], &text);
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, subject, _)) = cache().iter().find(|entry| entry.0 == key) {
            return Ok(Ok(subject.clone()));
        }
        let prepared =
            Subject::prepare(text, &self.toolchain, &mut ChaCha8Rng::seed_from_u64(key), context)?.map(Arc::new);
        if let Ok(subject) = &prepared {
            let terms: usize = subject.seed.sites.iter().map(|site| 1 + site.terms.len()).sum();
            let size = subject.seed.text.len()
                + 100 * terms
                + subject.observation.as_ref().map_or(0, |observation| observation.bytes());
            let mut cache = cache();
            cache.push_back((key, subject.clone(), size));
            while cache.iter().map(|entry| entry.2).sum::<usize>() > CACHE_BYTES {
                cache.pop_front();
            }
        }
        Ok(prepared)
    }
}
