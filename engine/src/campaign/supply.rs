//! Shares a campaign's time between its files and its generators.

use super::focus::Focus;
use super::generated::{GeneratedSeed, Generator};
use super::random::{self, digest};
use super::setup::Setup;
use super::steering::{Fuel, SeedSource, Steering};
use super::wasted::WastedPrograms;
use crate::seed::generate::{Omission, Omissions, Topics};

/// Each generator's seeds in a campaign that goes through its seeds once.
const MADE_IN_ONE_PASS: u64 = 50;
/// A generator is given up after so many seeds in a row that were of no use.
const MOST_USELESS_SEEDS: u32 = 40;
/// What a seed is charged before its true time is known.
const ADVANCE_SECONDS: f64 = 1.0;
/// Generated programs get so many times their usual share of the time under a focus, and beside the built-in seeds,
/// which have only the part of C that mature analyzers have long mastered.
const FAVORED_SHARE: f64 = 4.0;

struct Account {
    origin: SeedSource,
    seeds: u64,
    useless_in_a_row: u32,
    /// Its time so far, each second divided by its weight then.
    usage: f64,
    /// By how much its share is multiplied.
    favor: f64,
}

impl Account {
    fn weight(&self, steering: &Steering) -> f64 {
        self.favor * steering.weight(self.origin)
    }
}

pub struct Supply {
    pub fuel: Fuel,
    accounts: Vec<Account>,
    random_seed: u64,
    most_seeds: u64,
    made_by_earlier_runs: u64,
    focus: Focus,
    /// `None` with a budget, when no seed may depend on the answers for another.
    wasted: Option<WastedPrograms>,
}

impl Supply {
    pub fn new(setup: &Setup) -> Self {
        let origins = std::iter::once(None).chain(setup.generators.iter().copied().map(Some));
        let account = |origin| {
            let is_favored = !setup.focus.is_empty() || setup.config.seeds.is_empty();
            let favor = if is_favored && origin == Some(Generator::Programs) { FAVORED_SHARE } else { 1.0 };
            Account { origin, seeds: 0, useless_in_a_row: 0, usage: 0.0, favor }
        };
        Self {
            fuel: Fuel::new(setup.fuel),
            accounts: origins.map(account).collect(),
            random_seed: setup.random_seed,
            most_seeds: if setup.config.once { MADE_IN_ONE_PASS } else { u64::MAX },
            made_by_earlier_runs: 0,
            focus: setup.focus.clone(),
            wasted: (!setup.is_repeatable()).then(WastedPrograms::default),
        }
    }

    fn generating(&self) -> impl Iterator<Item = &Account> {
        let goes_on = |it: &&Account| {
            it.origin.is_some() && it.seeds < self.most_seeds && it.useless_in_a_row < MOST_USELESS_SEEDS
        };
        self.accounts.iter().filter(goes_on)
    }

    pub fn is_exhausted(&self) -> bool {
        self.generating().next().is_none()
    }

    pub fn has_generators(&self) -> bool {
        self.accounts.len() > 1
    }

    /// How many seeds it has generated in this run.
    pub fn made(&self) -> u64 {
        self.counts().iter().sum::<u64>() - self.made_by_earlier_runs
    }

    /// For each source.
    pub fn counts(&self) -> Vec<u64> {
        self.accounts.iter().map(|account| account.seeds).collect()
    }

    /// Goes on after so many seeds of each source, so that none is made again.
    pub fn resume(&mut self, counts: &[u64]) {
        self.accounts.iter_mut().zip(counts).for_each(|(account, count)| account.seeds = *count);
        self.made_by_earlier_runs = self.counts().iter().sum();
    }

    /// A seed to generate, unless it is the turn of a file, and `has_file`.
    pub fn next(&mut self, has_file: bool, steering: &Steering) -> Option<GeneratedSeed> {
        let due = |account: &Account| account.usage + ADVANCE_SECONDS / account.weight(steering);
        let candidates = self.accounts.iter().take(usize::from(has_file)).chain(self.generating());
        let origin = candidates.min_by(|a, b| due(a).total_cmp(&due(b)))?.origin;
        self.charge(origin, ADVANCE_SECONDS, steering);
        let (generator, random_seed): (Generator, _) = (origin?, self.random_seed);
        let account = self.account(origin)?;
        account.seeds += 1;
        // Short enough to type after `sherlock generate -s`.
        let number = digest(&[random_seed, account.seeds], b"generate") % 10_000_000_000;
        let (mut omitted, mut topics) = Default::default();
        if generator == Generator::Programs {
            topics = self.focus.topics_of_program(number);
            omitted = self.omissions(number, topics, steering);
        }
        Some(GeneratedSeed { generator, number, fuel: self.fuel.take(), omitted, topics })
    }

    /// A known bug does not take away what the user has asked for, but an analyzer that cannot read it does.
    fn omissions(&self, number: u64, topics: Topics, steering: &Steering) -> Omissions {
        let mut rng = random::generator(&[number], b"omit");
        let keeps_the_topics = |omission: &Omission| !topics.iter().any(|topic| omission.rules_out(topic.feature()));
        let known = steering.known.omissions(&mut rng).iter().filter(keeps_the_topics);
        known.chain(self.wasted.iter().flat_map(|wasted| wasted.omissions(&mut rng))).collect()
    }

    fn account(&mut self, origin: SeedSource) -> Option<&mut Account> {
        self.accounts.iter_mut().find(|account| account.origin == origin)
    }

    pub fn charge(&mut self, origin: SeedSource, seconds: f64, steering: &Steering) {
        if let Some(account) = self.account(origin) {
            account.usage += seconds / account.weight(steering);
        }
    }

    pub fn count(&mut self, generated: GeneratedSeed, was_of_use: bool) {
        if let Some(wasted) = &mut self.wasted {
            wasted.learn(&generated.features(), was_of_use);
        }
        if let Some(account) = self.account(Some(generated.generator)) {
            account.useless_in_a_row = if was_of_use { 0 } else { account.useless_in_a_row + 1 };
        }
    }
}
