//! What the engine's tests share. They need the real compilers and analyzers, and fail without them.

use std::sync::{Arc, LazyLock};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::native::{Subject, Toolchain};
use crate::process::Context;

pub static TOOLCHAIN: LazyLock<Toolchain> = LazyLock::new(|| {
    let toolchain = Toolchain::detect(Default::default(), &Context::default()).unwrap();
    assert_eq!(toolchain.shortcoming(), None);
    toolchain
});

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn subject(text: &str) -> Arc<Subject> {
    Arc::new(Subject::prepare(text.into(), &TOOLCHAIN, &mut rng(1), &Context::default()).unwrap().unwrap())
}

/// The first site whose statement starts with `start`.
pub fn site_before(subject: &Subject, start: &str) -> usize {
    let seed = &subject.seed;
    seed.sites.iter().position(|site| seed.text[site.statement.start..].starts_with(start.as_bytes())).unwrap()
}
