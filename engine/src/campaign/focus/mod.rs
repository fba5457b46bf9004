//! What the user has aimed a campaign at: features and functions by name, or those of a C file.

mod marks;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use rand::Rng;
use rand::seq::IndexedRandom;
use sherlock_config::Campaign;

use super::random::generator;
use crate::interrogate::Leaning;
use crate::seed::generate::{Ingredient, Omissions, Topic, Topics};
use crate::seed::{Seed, SeedFile};

/// The share of the generated programs that are about the focus. The rest keep everything else from starving.
const FOCUSED_PROGRAMS: f64 = 0.8;
/// To look through a longer seed would hold up the scheduler.
const LONGEST_SEARCHED_SEED: usize = 32 << 10;

#[derive(Clone, Default)]
pub struct Focus {
    topics: BTreeSet<Topic>,
    /// They serve as seeds too.
    pub files: Vec<SeedFile>,
    /// A sentence for each thing that the user has given.
    pub descriptions: Vec<String>,
}

fn listed(topics: impl IntoIterator<Item = Topic>) -> String {
    Vec::from_iter(topics.into_iter().map(Topic::name)).join(", ")
}

fn unknown_name(name: &str) -> anyhow::Error {
    let nearest = sherlock_config::nearest(name, Topic::all().map(Topic::name));
    let guess = nearest.map_or(".".into(), |nearest| format!("; did you mean `{nearest}`?"));
    anyhow!(
        "unknown focus `{name}`{guess} A focus is a .c file, a function of the library such as \
         strtol, or one of these features: {}",
        listed(Ingredient::all().map(Topic::Feature))
    )
}

impl Focus {
    pub fn of(words: &[String], include: &[PathBuf]) -> Result<Self> {
        let (paths, names): (Vec<_>, Vec<_>) = words.iter().partition(|word| Campaign::is_focus_file(word));
        let named = names.iter().map(|name| Topic::named(name.trim()).ok_or_else(|| unknown_name(name)));
        let mut focus = Self { topics: named.collect::<Result<_>>()?, ..Self::default() };
        if !focus.topics.is_empty() {
            focus.descriptions.push(format!("focusing on {}", listed(focus.topics.iter().copied())));
        }
        for path in paths {
            focus.add_file(Path::new(path), include).with_context(|| format!("cannot focus on {path}"))?;
        }
        Ok(focus)
    }

    fn add_file(&mut self, path: &Path, include: &[PathBuf]) -> Result<()> {
        ensure!(!path.is_dir(), "it is a folder, and a focus is one C file or a feature");
        let files = SeedFile::under_all(&[path.to_owned()])?.unwrap_or_default();
        for file in files {
            let found = marks::topics_in(&file.read(include)?)?;
            ensure!(
                !found.is_empty(),
                "it has no construct and calls no function that the generator knows. To use it only as a seed, give it as PATH"
            );
            // Nearly every file has loops and pointers, and they are seldom what it was written for.
            let is_common = |topic: &Topic| topic.feature().is_commonplace();
            let (common, rare): (Vec<_>, Vec<_>) = found.into_iter().partition(is_common);
            let chosen = if rare.is_empty() { &common } else { &rare };
            let mut description = format!("focusing on what {} has: {}", path.display(), listed(chosen.clone()));
            if !rare.is_empty() && !common.is_empty() {
                description += &format!(" (and not on what most C has: {})", listed(common.clone()));
            }
            self.descriptions.push(description);
            self.topics.extend(chosen);
            self.files.push(file);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.topics.is_empty()
    }

    /// The name of a topic that no program can have with these omissions.
    pub fn ruled_out_by(&self, omitted: Omissions) -> Option<&'static str> {
        self.topics.iter().find(|topic| omitted.rules_out(topic.feature())).map(|topic| topic.name())
    }

    /// For the generated program of this number. A focus on just those topics gives them again.
    pub fn topics_of_program(&self, number: u64) -> Topics {
        let mut rng = generator(&[number], b"focus");
        let count = if rng.random_bool(FOCUSED_PROGRAMS) { Topics::MOST } else { 0 };
        Vec::from_iter(&self.topics).choose_multiple(&mut rng, count).map(|topic| **topic).collect()
    }

    fn covers(&self, found: Topic) -> bool {
        self.topics.contains(&found) || self.topics.contains(&Topic::Feature(found.feature()))
    }

    /// What to ask about most in this seed.
    pub fn leaning(&self, seed: &Seed) -> Leaning {
        if self.is_empty() || seed.text.len() > LONGEST_SEARCHED_SEED {
            return Leaning::default();
        }
        let names = marks::names_around(&seed.text, |topic| self.covers(topic));
        Leaning::towards(&names.unwrap_or_default(), seed)
    }
}
