//! Random seeds and digests that are the same in every release, so that `-s` repeats a run.

use std::hash::Hasher;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// In the original tool's range, so that a seed can be passed between the two.
pub fn any_random_seed() -> u64 {
    ChaCha8Rng::from_os_rng().random_range(1..10_000_000)
}

/// A generator that depends on these and on nothing else.
pub fn generator(numbers: &[u64], text: &[u8]) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(digest(numbers, text))
}

pub fn digest(numbers: &[u64], text: &[u8]) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    numbers.iter().for_each(|number| hasher.write(&number.to_le_bytes()));
    hasher.write(text);
    hasher.finish()
}
