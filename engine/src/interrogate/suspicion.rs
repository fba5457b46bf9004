//! What an answer must not say, given a witness or an earlier answer. Each suspicion then goes to its trial.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::iteration::{Iteration, IterationKind};
use super::pool::Admission;
use crate::analyzer::{Answer, Scope, Verdict};
use crate::native::Witness;
use crate::property::Property;
use crate::question::{QuestionId, Role, Transformation, Variant};

/// What the analyzer is said to get wrong. Each claim has its oracle in `trial::oracles`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Claim {
    /// It proves an assertion that a native run fails.
    WrongProof,
    /// It crashes, with this description.
    Crash(String),
    /// Its answers for a variant and for its transformed twin violate this transformation's oracle.
    Contradiction(Transformation),
    /// It refutes an assertion that holds in the program's only execution.
    FalseAlarm,
    /// Its verdicts with and without options that keep a program's meaning are opposite.
    Disagreement,
    /// It calls a program safe in which a native run commits this fault.
    MissedFault(Property),
    /// It warns of this fault in a program whose only execution has none.
    FalseCheck(Property),
    /// It calls a diagram's reachable target unreachable.
    MissedTarget,
    /// It calls a diagram's unreachable target reachable.
    FalseTarget,
    /// It leaves open an assertion that the baseline proves.
    LostProof,
    /// It takes over ten times as long as the baseline.
    Slowdown,
}

impl Claim {
    /// Whether the analyzer is given the program with its inputs pinned.
    pub fn is_about_one_execution(&self) -> bool {
        matches!(self, Self::FalseAlarm | Self::FalseCheck(_))
    }

    /// That of the analyzer's own check which is said to be wrong.
    pub fn property(&self) -> Option<Property> {
        match self {
            Self::MissedFault(property) | Self::FalseCheck(property) => Some(*property),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Suspicion {
    pub claim: Claim,
    /// The assertions that violate the oracle, the best one to show first. Or the index of a planted fault.
    pub culprits: Vec<QuestionId>,
    /// The inputs of the run that the analyzer disagrees with, or else of any clean run.
    pub inputs: Vec<Vec<String>>,
    /// For a wrong proof: for each culprit, a run that fails it.
    pub witnesses: Vec<Arc<Witness>>,
}

/// What an iteration came to.
#[derive(Debug, Default)]
pub struct Ruling {
    pub suspicion: Option<Suspicion>,
    /// A crash that this session has met before.
    pub repeated_crash: Option<String>,
    /// The verdicts that an oracle judged, at sites that some execution reaches.
    pub judged: u64,
    pub admission: Admission,
    /// A counterexample that does fail its assertion.
    pub new_witness: Option<Arc<Witness>>,
}

/// What an answer may be held against.
pub struct Grounds<'a> {
    /// Empty if native runs do not count for this seed and these options.
    pub witnesses: &'a [Arc<Witness>],
    pub compares_pairs: bool,
    /// Whether an assertion would only show what this visit has shown already.
    pub is_muted: &'a dyn Fn(QuestionId) -> bool,
}

impl Suspicion {
    pub(super) fn against(witness: &Witness, claim: Claim, culprits: Vec<QuestionId>) -> Self {
        Self { claim, culprits, inputs: witness.inputs.spelled(), witnesses: Vec::new() }
    }

    /// Makes the culprit with this index the one to show.
    pub fn put_first(&mut self, index: usize) {
        self.culprits.swap(0, index);
        if let Some(witness) = self.witnesses.get(index) {
            self.inputs = witness.inputs.spelled();
            self.witnesses.swap(0, index);
        }
    }

    pub fn retain_culprits(&mut self, is_kept: impl Fn(QuestionId) -> bool) {
        let mut culprits = self.culprits.iter();
        self.witnesses.retain(|_| culprits.next().is_some_and(|id| is_kept(*id)));
        self.culprits.retain(|id| is_kept(*id));
        if let Some(witness) = self.witnesses.first() {
            self.inputs = witness.inputs.spelled();
        }
    }

    /// For a claim that needs no witness. It gets the inputs of a run that ends cleanly, to show that the program can.
    pub fn of(iteration: &Iteration, claim: Claim, culprits: Vec<QuestionId>) -> Self {
        let witnesses = iteration.subject.witnesses().iter();
        let cleanest = witnesses.max_by_key(|witness| (witness.finished, witness.horizon(&iteration.variant)));
        let inputs = cleanest.map_or(Vec::new(), |witness| witness.inputs.spelled());
        Self { claim, culprits, inputs, witnesses: Vec::new() }
    }
}

/// The gravest suspicion that `answer` raises. Wrong proofs are taken out of it, since they would upset later pairs.
pub fn suspect(iteration: &Iteration, answer: &mut Answer, grounds: &Grounds) -> Option<Suspicion> {
    match &iteration.kind {
        IterationKind::Open | IterationKind::Transform(..) => {
            wrong_proof(iteration, answer, grounds).or_else(|| contradiction(iteration, answer, grounds))
        }
        IterationKind::Compare(earlier) => wrong_proof(iteration, answer, grounds).or_else(|| {
            let mut culprits = disagreements(&earlier.answer, answer);
            culprits.retain(|id| !(grounds.is_muted)(*id));
            (!culprits.is_empty()).then(|| Suspicion::of(iteration, Claim::Disagreement, culprits))
        }),
        IterationKind::Close(witness) => {
            let grounds = Grounds { witnesses: std::slice::from_ref(witness), ..*grounds };
            wrong_proof(iteration, answer, &grounds).or_else(|| false_alarm(iteration, answer, witness, &grounds))
        }
        IterationKind::Check(_) | IterationKind::Replay | IterationKind::Scout => None,
    }
}

fn wrong_proof(iteration: &Iteration, answer: &mut Answer, grounds: &Grounds) -> Option<Suspicion> {
    let mut wrong = wrong_proofs(&iteration.variant, answer, grounds.witnesses);
    for (id, _) in &wrong {
        answer.verdicts.remove(id);
    }
    wrong.retain(|(id, _)| !(grounds.is_muted)(*id));
    let (culprits, witnesses): (_, Vec<_>) = wrong.into_iter().map(|(id, witness)| (id, witness.clone())).unzip();
    let suspicion = Suspicion::against(witnesses.first()?, Claim::WrongProof, culprits);
    Some(Suspicion { witnesses, ..suspicion })
}

fn contradiction(iteration: &Iteration, answer: &Answer, grounds: &Grounds) -> Option<Suspicion> {
    let (transformation, parent) = iteration.parent().filter(|_| grounds.compares_pairs)?;
    let changed =
        iteration.variant.questions.iter().filter(|question| parent.variant.get(question.id) != Some(question));
    let touched = changed.map(|question| question.id).collect();
    let mut culprits = contradictions(transformation, &touched, &parent.answer, answer);
    culprits.retain(|id| iteration.rewrites() || !(grounds.is_muted)(*id));
    (!culprits.is_empty()).then(|| Suspicion::of(iteration, Claim::Contradiction(transformation), culprits))
}

fn false_alarm(iteration: &Iteration, answer: &Answer, witness: &Witness, grounds: &Grounds) -> Option<Suspicion> {
    let mut culprits = false_alarms(&iteration.variant, answer, witness);
    culprits.retain(|id| !(grounds.is_muted)(*id));
    (!culprits.is_empty()).then(|| Suspicion::against(witness, Claim::FalseAlarm, culprits))
}

/// The assertions that `answer` proves and a witness fails, with the shortest such run first.
pub fn wrong_proofs<'a>(
    variant: &Variant,
    answer: &Answer,
    witnesses: &'a [Arc<Witness>],
) -> Vec<(QuestionId, &'a Arc<Witness>)> {
    // Beyond the bound, a proof claims nothing.
    if answer.scope != Scope::Complete || !answer.ignored.is_empty() {
        return Vec::new();
    }
    let horizons: Vec<_> = witnesses.iter().map(|witness| (witness, witness.horizon(variant))).collect();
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
    let is_judged = answer.scope == Scope::Complete
        && answer.alarms.is_empty()
        && answer.ignored.is_empty()
        && witness.completes(variant);
    let refuted =
        variant.with_role(Role::Assertion).filter(|it| answer.verdicts.get(&it.id) == Some(&Verdict::Refuted));
    refuted.filter(|assertion| is_judged && witness.upholds(assertion)).map(|assertion| assertion.id).collect()
}

/// The assertions that one of two answers for the same program proves in full, and the other refutes.
pub fn disagreements(first: &Answer, second: &Answer) -> Vec<QuestionId> {
    let opposes = |proving: &Answer, refuting: &Answer, id: QuestionId| {
        proving.scope == Scope::Complete
            && proving.alarms.is_empty()
            && proving.proves(id) == Some(true)
            && refuting.verdicts.get(&id) == Some(&Verdict::Refuted)
    };
    first.verdicts.keys().copied().filter(|&id| opposes(first, second, id) || opposes(second, first, id)).collect()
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
