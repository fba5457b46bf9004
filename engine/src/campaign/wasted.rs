//! Learns which features make an analyzer refuse a generated program or give no answer, so that few programs have them.

use std::collections::BTreeMap;

use rand::Rng;

use crate::seed::generate::{Ingredient, Omission};

/// Even a hopeless feature is drawn now and then, since its bad record may be chance.
const MOST_OFTEN_OMITTED: f64 = 0.97;

#[derive(Clone, Copy, Default)]
struct Record {
    /// Its share in the programs that got no answer.
    blame: f64,
    answered: f64,
}

impl Record {
    /// An answer is the stronger evidence, since a program without one may owe that to another of its features.
    fn suspicion(self) -> f64 {
        self.blame / (self.blame + 2.0 * self.answered + 0.2)
    }
}

#[derive(Default)]
pub struct WastedPrograms(BTreeMap<Ingredient, Record>);

impl WastedPrograms {
    /// Most of the blame goes to the features that are suspect already, and next to those that have had no answer yet.
    pub fn learn(&mut self, features: &[Ingredient], was_answered: bool) {
        let weight = |record: &Record| (record.blame + 0.5) / (record.blame + 2.0 * record.answered + 1.0);
        let total: f64 = features.iter().map(|feature| weight(self.0.entry(*feature).or_default())).sum();
        for feature in features {
            let record = self.0.entry(*feature).or_default();
            if was_answered {
                record.answered += 1.0;
            } else {
                record.blame += weight(record) / total;
            }
        }
    }

    /// For one program.
    pub fn omissions(&self, rng: &mut impl Rng) -> Vec<Omission> {
        let omitted = self.0.iter().filter(|(_, record)| {
            let suspicion = record.suspicion();
            suspicion > 0.3 && rng.random_bool(suspicion.min(MOST_OFTEN_OMITTED))
        });
        omitted.filter_map(|(feature, _)| Omission::of_feature(*feature)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::generate;
    use crate::testing::rng;

    #[test]
    fn features_that_an_analyzer_refuses_are_soon_rare_and_the_others_stay() {
        let refused = [Ingredient::Complex, Ingredient::Int128, Ingredient::Generic, Ingredient::Strings];
        let (mut wasted, mut rng) = (WastedPrograms::default(), rng(1));
        let mut programs = |count| {
            let drawn = (0..count).map(|_| {
                let omitted = wasted.omissions(&mut rng).into_iter().collect();
                let features = generate::features(&mut rng, 14, omitted, Default::default());
                let is_refused = features.iter().any(|feature| refused.contains(feature));
                wasted.learn(&features, !is_refused);
                (features, is_refused)
            });
            Vec::from_iter(drawn)
        };
        // Without learning, a quarter would be refused.
        let (early, late) = (programs(100), programs(400));
        let refusals = [&early, &late].map(|programs| programs.iter().filter(|program| program.1).count());
        assert!(refusals[0] < 18 && refusals[1] < 24, "{refusals:?}");
        for feature in Ingredient::all().filter(|feature| !refused.contains(feature)) {
            assert!(late.iter().any(|(features, _)| features.contains(&feature)), "{feature:?}");
        }
    }
}
