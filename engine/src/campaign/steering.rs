//! Learns where news comes from, so that a campaign can spend its time there.
//!
//! News is a new finding or, worth far less, a verdict that a site has not had before.

use std::collections::HashMap;

use rand::Rng;

use super::generated::Generator;
use super::known::KnownCauses;
use crate::analyzer::Setting;

/// A seed's first visit, which makes all its verdicts new, is worth about 1.
pub const NEW_FINDING: f64 = 30.0;
/// What has had little time is taken to be as good as the rest, as if it had shown that for so many seconds.
const PRIOR_SECONDS: f64 = 10.0;
/// Old news fades: over so many seconds on one thing, to about a third.
const MEMORY_SECONDS: f64 = 300.0;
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

/// Where a seed comes from: `None` for the given or built-in ones.
pub type SeedSource = Option<Generator>;

#[derive(Clone, Default)]
pub struct Steering {
    pub known: KnownCauses,
    overall: Score,
    options: HashMap<Vec<String>, Score>,
    origins: HashMap<SeedSource, Score>,
}

impl Steering {
    pub fn learn(&mut self, origin: SeedSource, options: &[Vec<String>], news: f64, seconds: f64) {
        self.overall.add(news, seconds);
        self.origins.entry(origin).or_default().add(news, seconds);
        options.iter().for_each(|option| self.options.entry(option.clone()).or_default().add(news, seconds));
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
        // Csmith's programs are long, and have no inputs.
        let usual = if origin == Some(Generator::Csmith) { 0.15 } else { 1.0 };
        usual * self.promise(self.origins.get(&origin).copied().unwrap_or_default())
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
            steering.learn(Some(Generator::Programs), &setting("-rich").options, 5.0, 3.0);
            steering.learn(None, &setting("-poor").options, 0.0, 3.0);
        }
        let draw = |rng: &mut _| setting(["-rich", "-poor"].choose(rng).unwrap());
        let rich = (0..1000).filter(|_| steering.choose(draw, &mut rng) == setting("-rich")).count();
        assert!((650..850).contains(&rich), "{rich}");
        let shares = [Some(Generator::Programs), None].map(|origin| steering.weight(origin));
        assert!(shares[0] > 1.5 && shares[1] == 0.5, "{shares:?}");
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
