//! Learns where news comes from, so that a campaign can spend its time there.
//!
//! News is a new finding or, worth far less, a verdict that a site has not had before, or new blocks of the analyzer.

use std::collections::HashMap;

use rand::Rng;

use super::generated::Generator;
use super::known::KnownCauses;
use crate::analyzer::Setting;
use crate::interrogate::Memory;

/// A seed's first visit, which makes all its verdicts new, is worth about 1.
pub const NEW_FINDING: f64 = 30.0;
/// What has had little time is taken to be as good as the rest, as if it had shown that for so many seconds.
const PRIOR_SECONDS: f64 = 10.0;
/// Old news fades: over so many seconds on one thing, to about a third.
const MEMORY_SECONDS: f64 = 300.0;
/// The share of mutants with new blocks at which they get about a quarter of the time.
const USUAL_DISCOVERY_RATE: f64 = 0.12;
const REMEMBERED_MUTANTS: f64 = 64.0;
const LEAST_FUEL: u32 = 4;
const SEEDS_PER_FUEL: u32 = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    news: f64,
    seconds: f64,
}

impl Score {
    pub fn add(&mut self, news: f64, seconds: f64) {
        let kept = (-seconds / MEMORY_SECONDS).exp();
        *self = Self { news: self.news * kept + news, seconds: self.seconds * kept + seconds };
    }
}

/// What a campaign shares its time between.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SeedSource {
    /// The given or built-in seeds.
    Files,
    Generated(Generator),
    /// Visits to the programs that have reached new blocks.
    Corpus,
    /// Single execs on mutants of those.
    Mutants,
}

#[derive(Clone, Default)]
pub struct Steering {
    pub known: KnownCauses,
    pub asked: Memory,
    overall: Score,
    options: HashMap<Vec<String>, Score>,
    origins: HashMap<SeedSource, Score>,
    /// The share of the latest mutants that have reached no new block.
    barren_mutants: f64,
}

impl Steering {
    pub fn learn(&mut self, origin: SeedSource, options: &[Vec<String>], news: f64, seconds: f64) {
        self.overall.add(news, seconds);
        self.origins.entry(origin).or_default().add(news, seconds);
        options.iter().for_each(|option| self.options.entry(option.clone()).or_default().add(news, seconds));
    }

    /// It stays out of the usual rate, or else everything that is visited would seem to promise more than usual.
    pub fn note_time_on_mutants(&mut self, seconds: f64) {
        self.origins.entry(SeedSource::Mutants).or_default().add(0.0, seconds);
    }

    pub fn note_mutant(&mut self, has_new_blocks: bool) {
        self.barren_mutants += (f64::from(!has_new_blocks) - self.barren_mutants) / REMEMBERED_MUTANTS;
    }

    /// How much more news than usual it brings in a second; within limits, so that nothing starves.
    pub fn promise(&self, score: Score) -> f64 {
        let usual = (self.overall.news + 1.0) / (self.overall.seconds + PRIOR_SECONDS);
        ((score.news + usual * PRIOR_SECONDS) / (score.seconds + PRIOR_SECONDS) / usual).clamp(0.5, 3.0)
    }

    /// One of a few drawn settings, the more likely the more its options promise.
    pub fn choose<R: Rng>(&self, draw: impl Fn(&mut R) -> Setting, rng: &mut R) -> Setting {
        let weighed = [(); 3].map(|()| draw(rng)).map(|setting| {
            let promises = setting
                .options
                .iter()
                .map(|option| self.promise(self.options.get(option).copied().unwrap_or_default()));
            (promises.product::<f64>().clamp(0.2, 5.0), setting)
        });
        // Of the keys u^(1/weight), the largest is a draw by weight.
        let keyed = weighed.map(|(weight, setting)| (rng.random::<f64>().powf(1.0 / weight), setting));
        keyed.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(|| draw(rng), |(_, setting)| setting)
    }

    /// The share of the time that it should have, before the shares are made to add up.
    pub fn weight(&self, origin: SeedSource) -> f64 {
        let promise = self.promise(self.origins.get(&origin).copied().unwrap_or_default());
        match origin {
            SeedSource::Files | SeedSource::Generated(Generator::Programs | Generator::Diagrams { .. }) => promise,
            // Csmith's programs are long, and have no inputs.
            SeedSource::Generated(Generator::Csmith) => 0.15 * promise,
            SeedSource::Corpus => 2.0 * promise,
            // Mutants show crashes but no wrong verdicts. So they get much time only while they keep breaking
            // ground, and more if their crashes are news.
            SeedSource::Mutants => {
                let discoveries = (1.0 - self.barren_mutants) / USUAL_DISCOVERY_RATE;
                (3.0 * discoveries.powi(2)).clamp(0.5, 12.0) * promise.max(1.0)
            }
        }
    }
}

/// The size of generated seeds. After a find, smaller ones may show more of it, and are quicker to reduce.
pub struct Fuel {
    full: u32,
    now: u32,
    seeds: u32,
}

impl Fuel {
    pub fn new(full: u32) -> Self {
        Self { full, now: full, seeds: 0 }
    }

    pub fn shrink(&mut self) {
        (self.now, self.seeds) = ((self.now * 3 / 4).max(LEAST_FUEL.min(self.full)), 0);
    }

    /// For one more seed. Without finds, it grows back.
    pub fn take(&mut self) -> u32 {
        self.seeds = (self.seeds + 1) % SEEDS_PER_FUEL;
        self.now = self.full.min(self.now + u32::from(self.seeds == 0));
        self.now
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;

    use super::*;
    use crate::testing::rng;

    #[test]
    fn what_brings_news_gets_more_turns_and_the_rest_still_gets_some() {
        let setting = |word: &str| Setting::fixed(vec![word.into()]);
        let (mut steering, mut rng) = (Steering::default(), rng(1));
        for _ in 0..20 {
            steering.learn(SeedSource::Generated(Generator::Programs), &setting("-rich").options, 5.0, 3.0);
            steering.learn(SeedSource::Files, &setting("-poor").options, 0.0, 3.0);
        }
        let draw = |rng: &mut _| setting(["-rich", "-poor"].choose(rng).unwrap());
        let rich = (0..1000).filter(|_| steering.choose(draw, &mut rng) == setting("-rich")).count();
        assert!((650..850).contains(&rich), "{rich}");
        let shares =
            [SeedSource::Generated(Generator::Programs), SeedSource::Files].map(|origin| steering.weight(origin));
        assert!(shares[0] > 1.5 && shares[1] == 0.5, "{shares:?}");
    }

    #[test]
    fn mutants_get_much_time_while_they_reach_new_blocks_and_little_once_they_do_not() {
        let mut steering = Steering::default();
        let mut weight_at_one_in = |count: u32| {
            (0..500).for_each(|mutant| steering.note_mutant(mutant % count == 0));
            steering.weight(SeedSource::Mutants)
        };
        let weights = [2, 8, 100, 2].map(&mut weight_at_one_in);
        assert!(
            weights[0] > 3.0 * weights[1] && weights[1] > 3.0 * weights[2] && weights[3] == weights[0],
            "{weights:?}"
        );
    }

    #[test]
    fn fuel_shrinks_after_a_find_and_grows_back() {
        let mut fuel = Fuel::new(16);
        assert_eq!(fuel.take(), 16);
        fuel.shrink();
        assert_eq!(fuel.take(), 12);
        (0..20).for_each(|_| fuel.shrink());
        assert_eq!(fuel.take(), LEAST_FUEL);
        assert_eq!((0..200).map(|_| fuel.take()).last(), Some(16));
    }
}
