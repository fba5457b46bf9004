//! The causes that are known of a campaign's analyzer, and how the campaign steps around them.
//!
//! A shallow bug is hit by most programs, and hides whatever else they would show. So most programs and questions
//! leave out what triggers it. The rest do not, since a second bug may need the same thing.

use std::sync::Arc;

use rand::Rng;
use rand::seq::IteratorRandom;

use crate::cause::{Fingerprint, Options, RoughFingerprint, Symptom};
use crate::interrogate::Avoided;
use crate::seed::generate::{Omission, Omissions};

/// The share of visits whose questions keep clear of one cause.
const AVOIDING_VISITS: f64 = 0.85;
/// The share of generated programs that leave out one thing. It is lower, since that takes away more than the trigger.
const OMITTING_PROGRAMS: f64 = 0.6;

/// Each with the id of its finding. Every visit holds a copy.
#[derive(Clone, Default)]
pub struct KnownCauses(Arc<Vec<(u64, Fingerprint)>>);

impl KnownCauses {
    pub fn add(&mut self, id: u64, cause: &Fingerprint) {
        let is_alike = |known: &Fingerprint| {
            (&known.symptom, &known.suspects, &known.options) == (&cause.symptom, &cause.suspects, &cause.options)
        };
        if !self.0.iter().any(|(_, known)| is_alike(known)) {
            Arc::make_mut(&mut self.0).push((id, cause.clone()));
        }
    }

    /// For a finding that has become part of `successor`, or else was deleted.
    pub fn replace(&mut self, id: u64, successor: Option<u64>) {
        Arc::make_mut(&mut self.0).retain_mut(|known| {
            if known.0 == id {
                known.0 = successor.unwrap_or(id);
            }
            known.0 != id
        });
    }

    pub fn finding_ids(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|known| known.0)
    }

    /// The finding that may be behind a suspicion. A wrong value that needs only what any program has explains none.
    pub fn explanation(&self, rough: &RoughFingerprint) -> Option<u64> {
        let is_specific = |cause: &Fingerprint| match cause.suspects.first() {
            _ if cause.symptom != Symptom::WrongValue => true,
            Some(first) => first.is_telling() || !first.is_commonplace() && cause.needs.is_subset(&rough.triggers),
            None => false,
        };
        self.0.iter().find(|(_, cause)| is_specific(cause) && cause.may_explain(rough)).map(|known| known.0)
    }

    /// Whether the suspicion lacks what each known cause of that finding needs, and so cannot be one of its hits.
    pub fn rules_out(&self, id: u64, rough: &RoughFingerprint) -> bool {
        let mut causes = self.0.iter().filter(|known| known.0 == id).peekable();
        causes.peek().is_some() && !causes.any(|(_, cause)| cause.may_explain(rough))
    }

    /// For one visit. Of a cause that needs several things, one is enough to leave out.
    pub fn avoided(&self, options: &Options, rng: &mut impl Rng) -> Avoided {
        let mut avoided = Avoided::default();
        for (_, cause) in self.0.iter().filter(|(_, cause)| cause.shows_under(options)) {
            match cause.symptom {
                _ if !rng.random_bool(AVOIDING_VISITS) => {}
                Symptom::Rewrite(rewrite) => avoided.rewrites.push(rewrite),
                Symptom::WrongValue | Symptom::Crash(_) => {
                    avoided.triggers.extend(cause.suspects.iter().choose(rng).cloned())
                }
                _ => {}
            }
        }
        avoided
    }

    /// For one generated program, which will be visited under any options.
    pub fn omissions(&self, rng: &mut impl Rng) -> Omissions {
        let masking =
            self.0.iter().filter(|(_, cause)| matches!(cause.symptom, Symptom::WrongValue | Symptom::Crash(_)));
        let useful: Omissions = masking.filter_map(|(_, cause)| cause.suspects.iter().find_map(Omission::of)).collect();
        useful.iter().filter(|_| rng.random_bool(OMITTING_PROGRAMS)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyzer::Setting;
    use crate::c::Trigger;
    use crate::interrogate::Claim;
    use crate::stand_ins::{c_analyzer, for_each_assertion, program_case};
    use crate::testing::rng;
    use crate::trial::Case;

    #[test]
    fn a_suspicion_without_the_trigger_of_a_finding_is_not_one_of_its_hits() {
        let analyzer = c_analyzer("a", |input| for_each_assertion(input, "proved"));
        let case = |condition| Case::Program(program_case(Claim::WrongProof, "int a = 300;@", condition));
        let mut known = KnownCauses::default();
        known.add(1, &Fingerprint::of(&case("(char)a > 99"), &analyzer).unwrap());
        let rules_out =
            |id, condition| known.rules_out(id, &RoughFingerprint::of(&case(condition), &analyzer).unwrap());
        assert!(rules_out(1, "a > 1 && a < 9"));
        assert!(!rules_out(1, "(char)a > 1 && a < 9") && !rules_out(2, "a > 1 && a < 9"));
    }

    #[test]
    fn a_known_cause_is_mostly_stepped_around_but_only_under_its_options_and_never_always() {
        let analyzer = c_analyzer("a", |input| for_each_assertion(input, "proved"));
        let mut case = program_case(Claim::WrongProof, "int a = 300;@", "(char)a > 99");
        case.setting = Setting::fixed(vec!["-x".into()]);
        let mut known = KnownCauses::default();
        known.add(1, &Fingerprint::of(&Case::Program(case.clone()), &analyzer).unwrap());

        let mut rng = rng(1);
        let mut avoiding = |setting: &Setting| {
            let options = Options::of(setting, &analyzer);
            (0..100)
                .filter(|_| known.avoided(&options, &mut rng).triggers == [Trigger::IntegerConversion].into())
                .count()
        };
        assert!((70..97).contains(&avoiding(&case.setting)) && avoiding(&Setting::fixed(Vec::new())) == 0);
        let omitting = (0..100).filter(|_| known.omissions(&mut rng).names() == ["conversions"]).count();
        assert!((40..80).contains(&omitting), "{omitting}");
    }
}
