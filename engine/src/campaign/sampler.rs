//! Learns which shapes of assertion keep leading to a known finding, on whatever seed.
//!
//! Once one does, only a sample of its hits is tried and reduced. One that turns out to be something else ends that.

use std::collections::HashMap;

use super::profile::AssertionShape;
use crate::trial::Kind;

/// Sampling begins after so many reductions in a row have come to one finding.
const LEAST_STREAK: u32 = 3;
/// One hit in so many is still tried. A thinner sample would hide a rare bug behind a common one.
const SAMPLE: u32 = 10;

struct Streak {
    finding: (u64, Kind),
    /// The options without which the finding does not show.
    options: Vec<Vec<String>>,
    length: u32,
    /// How many hits were taken for the finding since the last sample.
    untried: u32,
}

pub fn has_options(options: &[Vec<String>], needed: &[Vec<String>]) -> bool {
    needed.iter().all(|option| options.contains(option))
}

impl Streak {
    fn applies_to(&self, options: &[Vec<String>]) -> bool {
        has_options(options, &self.options)
    }

    fn samples(&self, options: &[Vec<String>]) -> bool {
        self.length >= LEAST_STREAK && self.applies_to(options)
    }
}

#[derive(Default)]
pub struct DuplicateSampler(HashMap<AssertionShape, Vec<Streak>>);

impl DuplicateSampler {
    /// A hit under `options` was reduced to `finding`, which needs only `needed`.
    pub fn learn(
        &mut self,
        shape: AssertionShape,
        options: &[Vec<String>],
        finding: (u64, Kind),
        needed: &[Vec<String>],
    ) {
        let streaks = self.0.entry(shape).or_default();
        streaks.retain(|streak| streak.finding == finding || !streak.applies_to(options));
        match streaks.iter_mut().find(|streak| streak.finding == finding && streak.applies_to(options)) {
            Some(streak) => streak.length += 1,
            None => streaks.push(Streak { finding, options: needed.to_vec(), length: 1, untried: 0 }),
        }
    }

    pub fn forget(&mut self, id: u64) {
        self.0.values_mut().for_each(|streaks| streaks.retain(|streak| streak.finding.0 != id));
    }

    pub fn samples(&self, shape: &AssertionShape, options: &[Vec<String>]) -> bool {
        self.0.get(shape).into_iter().flatten().any(|streak| streak.samples(options))
    }

    /// The finding to count such a hit for, unless it is to be tried.
    pub fn guess(&mut self, shape: &AssertionShape, options: &[Vec<String>]) -> Option<(u64, Kind)> {
        let streak = self.0.get_mut(shape)?.iter_mut().find(|streak| streak.samples(options))?;
        streak.untried = (streak.untried + 1) % SAMPLE;
        (streak.untried > 0).then_some(streak.finding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interrogate::Claim;

    #[test]
    fn sampling_begins_after_a_streak_and_ends_with_news() {
        let shape = |condition| AssertionShape::of(&Claim::WrongProof, condition);
        let options = |words: &[&str]| words.iter().map(|word| vec![word.to_string()]).collect::<Vec<_>>();
        let (known, both, mut sampler) = ((1, Kind::Soundness), options(&["-a", "-b"]), DuplicateSampler::default());
        for condition in ["x < 1 && y", "a[0] && b > 2u", "p && q"] {
            assert_eq!(sampler.guess(&shape(condition), &both), None);
            sampler.learn(shape(condition), &both, known, &options(&["-a"]));
        }
        assert_eq!(sampler.guess(&shape("x < 1"), &both), None);
        assert_eq!(sampler.guess(&shape("x && y"), &options(&["-b"])), None);
        let guesses: Vec<_> = (0..20).filter_map(|_| sampler.guess(&shape("x && y"), &options(&["-a"]))).collect();
        assert_eq!(guesses, [known; 18]);

        sampler.learn(shape("x && y"), &both, (2, Kind::Soundness), &both);
        assert_eq!(sampler.guess(&shape("x && y"), &both), None);
    }
}
