//! Seeds that are made rather than read.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::c::source;
use crate::diagram::Diagram;
use crate::process::{self, Child, Context};
use crate::seed::generate::{self, Ingredient, Omissions, Topic, Topics};

const DEFAULT_FUEL: u32 = 14;
const MOST_FUEL: u32 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Generator {
    Programs,
    Csmith,
    Diagrams { spawns: bool },
}

/// All that a generated seed depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GeneratedSeed {
    pub generator: Generator,
    pub number: u64,
    pub fuel: u32,
    /// Only our own generator of programs heeds these two.
    pub omitted: Omissions,
    pub topics: Topics,
}

impl Generator {
    pub fn is_available(self) -> bool {
        self != Self::Csmith || process::locate("csmith").is_some() && source::has_csmith_headers()
    }
}

impl GeneratedSeed {
    pub fn checked_fuel(fuel: Option<NonZeroU32>) -> Result<u32> {
        let fuel = fuel.map_or(DEFAULT_FUEL, NonZeroU32::get);
        ensure!(fuel <= MOST_FUEL, "the fuel may be at most {MOST_FUEL}");
        Ok(fuel)
    }

    pub fn file_name(&self) -> String {
        let (prefix, extension) = match self.generator {
            Generator::Programs => ("", "c"),
            Generator::Csmith => ("csmith-", "c"),
            Generator::Diagrams { spawns } => (if spawns { "" } else { "no-spawns-" }, "ttd"),
        };
        let part = |word: &str, names: Vec<&str>| match names.is_empty() {
            true => String::new(),
            false => format!("-{word}-{}", names.join("+")),
        };
        let focus = part("focus", self.topics.iter().map(Topic::name).collect());
        format!("{prefix}fuel{}-{}{focus}{}.{extension}", self.fuel, self.number, part("without", self.omitted.names()))
    }

    /// None unless our own generator of programs makes it.
    pub fn features(&self) -> Vec<Ingredient> {
        match self.generator {
            Generator::Programs => generate::features(&mut self.rng(), self.fuel, self.omitted, self.topics),
            _ => Vec::new(),
        }
    }

    fn rng(&self) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(self.number)
    }

    /// To show for it; there is no such file.
    pub fn path(&self) -> PathBuf {
        ["generated", &self.file_name()].iter().collect()
    }

    /// The inner error is Csmith's.
    pub fn text(&self, context: &Context) -> Result<Result<Vec<u8>, String>> {
        let mut rng = self.rng();
        Ok(Ok(match self.generator {
            Generator::Programs => generate::program(&mut rng, self.fuel, self.omitted, self.topics).into(),
            Generator::Diagrams { spawns } => Diagram::random(self.fuel, spawns, &mut rng).to_string().into(),
            Generator::Csmith => return self.ask_csmith(context),
        }))
    }

    fn ask_csmith(&self, context: &Context) -> Result<Result<Vec<u8>, String>> {
        // Its checksum needs loops that no bounded analyzer finishes, and analyzers differ on what is volatile.
        const SMALL: &str = "--concise --no-argc --no-checksum --no-volatiles --no-volatile-pointers --no-packed-struct \
            --max-block-depth 2 --max-expr-complexity 3 --max-array-dim 2 --max-array-len-per-dim 4 --max-pointer-depth 2";
        let sizes = [
            ("--seed", self.number),
            ("--max-funcs", (1 + self.fuel / 8).into()),
            ("--max-block-size", (2 + self.fuel / 7).into()),
        ];
        let (folder, csmith) = (process::scratch()?, process::locate("csmith").unwrap_or("csmith".into()));
        let child = Child::new(csmith, folder.path(), Duration::from_secs(20)).args(SMALL.split_whitespace());
        let child = child.args(sizes.iter().flat_map(|(name, size)| [name.to_string(), size.to_string()]));
        let run = child.run(&context.stop, &context.other_cpu)?;
        Ok(if run.succeeded() { Ok(run.stdout) } else { Err(format!("csmith failed: {:.200}", run.text().trim())) })
    }
}
