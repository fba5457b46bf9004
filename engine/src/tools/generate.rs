//! Writes the seeds that campaigns generate for themselves.

use std::io::Write;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::campaign::{GeneratedSeed, Generator};
use crate::process::{Context, Stop};
use crate::seed::generate::{Omission, Omissions};

/// What to generate.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Generate {
    pub count: u64,
    /// The number of the first seed; the others follow it. A random one by default.
    pub random_seed: Option<u64>,
    pub fuel: Option<NonZeroU32>,
    pub csmith: bool,
    pub diagrams: bool,
    pub without_spawns: bool,
    /// What the programs leave out, by the names that [`Generate::omissions`] gives.
    pub without: Vec<String>,
}

impl Generate {
    pub fn omissions() -> Vec<&'static str> {
        Omissions::all().names()
    }

    /// Returns the files. It replaces none that differs.
    pub fn write(&self, folder: &Path, stop: &Stop) -> Result<Vec<PathBuf>> {
        let generator = match (self.diagrams, self.csmith) {
            (true, _) => Generator::Diagrams { spawns: !self.without_spawns },
            (_, true) => Generator::Csmith,
            _ => Generator::Programs,
        };
        ensure!(generator.is_available(), "csmith was not found: install the packages csmith and libcsmith-dev");
        let omission =
            |name: &String| name.parse::<Omission>().with_context(|| format!("no program can leave out `{name}`"));
        let omitted: Omissions = self.without.iter().map(omission).collect::<Result<_>>()?;
        let first = self.random_seed.unwrap_or_else(|| ChaCha8Rng::from_os_rng().random_range(1..10_000_000));
        let (fuel, context) = (GeneratedSeed::checked_fuel(self.fuel)?, Context::until(stop));
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let write = |index: u64| {
            stop.check()?;
            let generated = GeneratedSeed { generator, number: first.wrapping_add(index), fuel, omitted };
            let (path, text) =
                (folder.join(generated.file_name()), generated.text(&context)?.map_err(|why| anyhow!(why))?);
            if std::fs::read(&path).is_ok_and(|old| old == text) {
                return Ok(path);
            }
            let written = std::fs::File::create_new(&path).and_then(|mut file| file.write_all(&text));
            written.with_context(|| format!("cannot write {}", path.display())).map(|()| path)
        };
        (0..self.count).map(write).collect()
    }
}
