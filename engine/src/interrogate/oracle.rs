//! The oracles: what an answer must not say, given a witness or an earlier answer.

use std::collections::BTreeSet;

use crate::analyzer::{Answer, Scope};
use crate::native::{Observation, Witness};
use crate::question::{QuestionId, Role, Transformation, Variant};

/// What the analyzer is suspected of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Charge {
    /// It proves an assertion that a native run fails.
    WrongProof,
    Crash(String),
    /// Its answers for a variant and for its transformed twin violate this transformation's oracle.
    Contradiction(Transformation),
}

#[derive(Clone, Debug)]
pub struct Suspicion {
    pub charge: Charge,
    /// The assertions that violate the oracle, the best one to show first.
    pub culprits: Vec<QuestionId>,
    /// For a wrong proof, the inputs that fail the first culprit.
    pub inputs: Vec<Vec<String>>,
}

/// The assertions that `answer` proves and a witness fails, with the shortest such run first.
pub fn wrong_proofs<'a>(
    variant: &Variant,
    answer: &Answer,
    observation: &'a Observation,
) -> Vec<(QuestionId, &'a Witness)> {
    // Beyond the bound, a proof claims nothing.
    if answer.scope != Scope::Complete {
        return Vec::new();
    }
    let horizons: Vec<_> = observation.witnesses.iter().map(|witness| (witness, witness.horizon(variant))).collect();
    let proved = variant.with_role(Role::Assertion).filter(|assertion| answer.proves(assertion.id) == Some(true));
    let mut wrong: Vec<_> = proved
        .filter_map(|assertion| {
            let failures =
                horizons.iter().filter_map(|&(witness, horizon)| Some((witness.failure(assertion, horizon)?, witness)));
            let (step, witness) = failures.min_by_key(|(step, _)| *step)?;
            Some((step, assertion.id, witness))
        })
        .collect();
    wrong.sort_by_key(|&(step, id, _)| (step, id));
    wrong.into_iter().map(|(_, id, witness)| (id, witness)).collect()
}

/// The assertions whose verdicts, `before` and `after` the transformation, cannot both be right.
pub fn contradictions(
    transformation: Transformation,
    touched: &BTreeSet<QuestionId>,
    before: &Answer,
    after: &Answer,
) -> Vec<QuestionId> {
    if !could_contradict(transformation, touched, before) || before.scope != after.scope || !after.alarms.is_empty() {
        return Vec::new();
    }
    let violates = |&id: &QuestionId| match (before.proves(id), after.proves(id), transformation) {
        (Some(true), Some(false), Transformation::Strengthen) | (Some(false), Some(true), Transformation::Weaken) => {
            !touched.contains(&id)
        }
        (Some(was), Some(is), Transformation::WeakenInvariant) => was != is,
        _ => false,
    };
    before.verdicts.keys().copied().filter(violates).collect()
}

/// Whether any answer for the transformed variant could contradict `before`.
pub fn could_contradict(transformation: Transformation, touched: &BTreeSet<QuestionId>, before: &Answer) -> bool {
    let mut untouched = before.verdicts.keys().filter(|id| !touched.contains(id)).map(|&id| before.proves(id));
    // An alarm drops executions, and need not drop the same ones on both sides.
    before.alarms.is_empty()
        && match transformation {
            Transformation::Strengthen => untouched.any(|proved| proved == Some(true)),
            Transformation::Weaken => untouched.any(|proved| proved == Some(false)),
            Transformation::WeakenInvariant => touched.iter().all(|&id| before.proves(id) == Some(true)),
        }
}
