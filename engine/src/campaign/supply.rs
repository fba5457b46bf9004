//! Shares a campaign's time between its files and its generators.

use rand::Rng;

use super::focus::Focus;
use super::generated::{GeneratedSeed, Generator};
use super::guidance::Harvest;
use super::random::{self, digest};
use super::setup::Setup;
use super::steering::{Fuel, SeedSource, Steering};
use super::wasted::WastedPrograms;
use crate::seed::generate::{Omission, Omissions, Topic, Topics};

/// Each generator's seeds in a campaign that goes through its seeds once.
const MADE_IN_ONE_PASS: u64 = 50;
/// A generator is given up after so many seeds in a row that were of no use.
const MOST_USELESS_SEEDS: u32 = 40;
/// What a seed is charged before its true time is known.
const ADVANCE_SECONDS: f64 = 1.0;
/// Generated programs get so many times their usual share of the time under a focus, and beside the built-in seeds,
/// which have only the part of C that mature analyzers have long mastered.
const FAVORED_SHARE: f64 = 4.0;
/// The shares of programs that get a feature or a function for what that has reached. Most wrong verdicts need only
/// common features, so the programs that are visited mostly keep to those.
const GUIDED_OF_THE_VISITED: f64 = 0.2;
const GUIDED_OF_THE_SCOUTED: f64 = 0.9;
const SCOUTED_FUEL: std::ops::RangeInclusive<u32> = 4..=12;
/// That of a program is short enough to type after `sherlock generate -s`.
const LARGEST_NUMBER: u64 = 10_000_000_000;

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
    /// `None` unless coverage guides the campaign.
    reached: Option<Harvest<Topic>>,
}

/// Its features, and the functions that it was asked to call.
fn topics_of(generated: GeneratedSeed) -> impl Iterator<Item = Topic> {
    let functions = generated.topics.iter().filter(|topic| matches!(topic, Topic::Function(..)));
    generated.features().into_iter().map(Topic::Feature).chain(functions)
}

impl Supply {
    pub fn new(setup: &Setup) -> Self {
        let generated = setup.generators.iter().copied().map(SeedSource::Generated);
        let origins =
            std::iter::once(SeedSource::Files).chain(generated).chain([SeedSource::Corpus, SeedSource::Mutants]);
        let account = |origin| {
            let is_favored = !setup.focus.is_empty() || setup.config.seeds.is_empty();
            let favor =
                if is_favored && origin == SeedSource::Generated(Generator::Programs) { FAVORED_SHARE } else { 1.0 };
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
            reached: setup.is_guided().then(Harvest::default),
        }
    }

    fn generating(&self) -> impl Iterator<Item = &Account> {
        let goes_on = |it: &&Account| {
            matches!(it.origin, SeedSource::Generated(_))
                && it.seeds < self.most_seeds
                && it.useless_in_a_row < MOST_USELESS_SEEDS
        };
        self.accounts.iter().filter(goes_on)
    }

    pub fn is_exhausted(&self) -> bool {
        self.generating().next().is_none()
    }

    pub fn has_generators(&self) -> bool {
        self.accounts.iter().any(|account| matches!(account.origin, SeedSource::Generated(_)))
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

    /// The source whose turn it is, of the generators and of the others that are `ready`.
    pub fn next(&mut self, ready: &[SeedSource], steering: &Steering) -> Option<SeedSource> {
        let due = |account: &Account| account.usage + ADVANCE_SECONDS / account.weight(steering);
        let candidates =
            self.accounts.iter().filter(|account| ready.contains(&account.origin)).chain(self.generating());
        let origin = candidates.min_by(|a, b| due(a).total_cmp(&due(b)))?.origin;
        // A batch of mutants is over sooner than that, and no visit follows from it.
        self.charge(
            origin,
            if origin == SeedSource::Mutants { ADVANCE_SECONDS / 10.0 } else { ADVANCE_SECONDS },
            steering,
        );
        // Mutants are no seeds.
        self.account(origin)?.seeds += u64::from(!matches!(origin, SeedSource::Files | SeedSource::Mutants));
        Some(origin)
    }

    /// For a generator whose turn it is.
    pub fn generate(&mut self, generator: Generator, steering: &Steering) -> GeneratedSeed {
        let made = self.account(SeedSource::Generated(generator)).map_or(0, |account| account.seeds);
        let number = digest(&[self.random_seed, made], b"generate") % LARGEST_NUMBER;
        let (omitted, topics) = if generator == Generator::Programs {
            self.outline_of_program(number, GUIDED_OF_THE_VISITED, steering)
        } else {
            Default::default()
        };
        let generated = GeneratedSeed { generator, number, fuel: self.fuel.take(), omitted, topics };
        self.note_use(generated);
        generated
    }

    /// One that gets no visit unless it reaches something new.
    pub fn program_to_scout(&self, steering: &Steering, rng: &mut impl Rng) -> GeneratedSeed {
        let number = rng.random_range(0..LARGEST_NUMBER);
        let (omitted, topics) = self.outline_of_program(number, GUIDED_OF_THE_SCOUTED, steering);
        GeneratedSeed { generator: Generator::Programs, number, fuel: rng.random_range(SCOUTED_FUEL), omitted, topics }
    }

    fn outline_of_program(&self, number: u64, guided_share: f64, steering: &Steering) -> (Omissions, Topics) {
        let focused = self.focus.topics_of_program(number);
        let omitted = self.omissions(number, focused, steering);
        let promising = || self.promising_topics(guided_share, omitted, &mut random::generator(&[number], b"reach"));
        (omitted, if focused == Topics::default() { promising() } else { focused })
    }

    /// For that share of the programs, one that has lately reached new blocks, or has not been tried.
    fn promising_topics(&self, share: f64, omitted: Omissions, rng: &mut impl Rng) -> Topics {
        let Some(reached) = self.reached.as_ref().filter(|_| rng.random_bool(share)) else {
            return Topics::default();
        };
        let choices: Vec<Topic> = Topic::all().filter(|topic| !omitted.rules_out(topic.feature())).collect();
        reached.draw(&choices, rng).into_iter().collect()
    }

    pub fn note_use(&mut self, generated: GeneratedSeed) {
        if let Some(reached) = &mut self.reached {
            topics_of(generated).for_each(|topic| reached.note_use(topic));
        }
    }

    pub fn note_new_blocks(&mut self, generated: GeneratedSeed, count: usize) {
        if let Some(reached) = &mut self.reached {
            topics_of(generated).for_each(|topic| reached.note_gain(topic, count));
        }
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
        if let Some(account) = self.account(SeedSource::Generated(generated.generator)) {
            account.useless_in_a_row = if was_of_use { 0 } else { account.useless_in_a_row + 1 };
        }
    }
}
