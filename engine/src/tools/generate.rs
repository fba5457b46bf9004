//! Writes the seeds that campaigns generate for themselves.

use std::io::Write;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::campaign::{Focus, GeneratedSeed, Generator};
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
    /// Features, functions of the library and C files that most programs are to be about.
    pub focus: Vec<String>,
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
            |name: &String| Omission::named(name).with_context(|| format!("no program can leave out `{name}`"));
        let omitted: Omissions = self.without.iter().map(omission).collect::<Result<_>>()?;
        let focus = Focus::of(&self.focus, &[])?;
        if let Some(topic) = focus.ruled_out_by(omitted) {
            bail!("the programs cannot both be about {topic} and be without {}", self.without.join(", "));
        }
        focus.descriptions.iter().for_each(|sentence| tracing::info!("{sentence}"));
        let first = self.random_seed.unwrap_or_else(|| ChaCha8Rng::from_os_rng().random_range(1..10_000_000));
        let (fuel, context) = (GeneratedSeed::checked_fuel(self.fuel)?, Context::until(stop));
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let write = |index: u64| {
            stop.check()?;
            let number = first.wrapping_add(index);
            let generated = GeneratedSeed { generator, number, fuel, omitted, topics: focus.topics_of_program(number) };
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
