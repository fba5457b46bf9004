//! The oracles: what an answer must not say, given a witness or an earlier answer.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::analyzer::{Answer, Fault, Scope, Verdict};
use crate::native::Witness;
use crate::question::{QuestionId, Role, Transformation, Variant};

/// What the analyzer is suspected of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    /// It proves an assertion that a native run fails.
    WrongProof,
    Crash(String),
    /// Its answers for a variant and for its transformed twin violate this transformation's oracle.
    Contradiction(Transformation),
    /// It refutes an assertion that holds in the program's only execution.
    FalseAlarm,
    /// It calls a program safe in which a native run commits this fault.
    MissedFault(Fault),
}

#[derive(Clone, Debug)]
pub struct Suspicion {
    pub claim: Claim,
    /// The assertions that violate the oracle, the best one to show first.
    pub culprits: Vec<QuestionId>,
    /// Those of the run that the analyzer disagrees with, or else of any clean one.
    pub inputs: Vec<Vec<String>>,
}

/// The assertions that `answer` proves and a witness fails, with the shortest such run first.
pub fn wrong_proofs<'a>(
    variant: &Variant,
    answer: &Answer,
    witnesses: &'a [Arc<Witness>],
) -> Vec<(QuestionId, &'a Witness)> {
    // Beyond the bound, a proof claims nothing.
    if answer.scope != Scope::Complete {
        return Vec::new();
    }
    let horizons: Vec<_> = witnesses.iter().map(|witness| (&**witness, witness.horizon(variant))).collect();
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

/// The assertions that `answer` refutes for the program closed with `witness`, which fails none of them.
pub fn false_alarms(variant: &Variant, answer: &Answer, witness: &Witness) -> Vec<QuestionId> {
    let is_judged = answer.scope == Scope::Complete && answer.alarms.is_empty() && witness.completes(variant);
    let refuted =
        variant.with_role(Role::Assertion).filter(|it| answer.verdicts.get(&it.id) == Some(&Verdict::Refuted));
    refuted.filter(|assertion| is_judged && witness.upholds(assertion)).map(|assertion| assertion.id).collect()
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
