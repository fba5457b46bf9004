//! What a confirmed hit comes to once it is small: its kind, and which bug it is.

use anyhow::Result;
use bstr::ByteSlice;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::case::Case;
use super::judge::{Dismissal, Judge};
use super::reducer::{Confirmed, Effort, Reducer, patience};
use super::signature;
use crate::analyzer::Reply;
use crate::c::Outline;
use crate::interrogate::Claim;
use crate::native::{Rigor, Subject};
use crate::question::{Role, Side, Slot};

/// The kinds of finding, the most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// The analyzer proves what a native run violates.
    Soundness,
    Crash,
    /// It refutes what cannot fail, or its answers for two related programs contradict each other.
    Precision,
    /// Such a contradiction that widening may explain. It is kept, but is no bug.
    Imprecision,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Soundness => "soundness",
            Self::Crash => "crash",
            Self::Precision => "precision",
            Self::Imprecision => "imprecision",
        }
    }

    pub fn is_bug(self) -> bool {
        self != Self::Imprecision
    }

    pub(crate) fn of(case: &Case, analyzer_is_exact: bool) -> Self {
        match case.claim {
            Claim::Contradiction(_) if !analyzer_is_exact && Outline::of(&case.pair.code).repeats() => {
                Self::Imprecision
            }
            _ => Self::of_claim(&case.claim),
        }
    }

    pub(crate) fn of_claim(claim: &Claim) -> Self {
        match claim {
            Claim::WrongProof | Claim::MissedFault(_) => Self::Soundness,
            Claim::Crash(_) => Self::Crash,
            Claim::Contradiction(_) | Claim::FalseAlarm => Self::Precision,
        }
    }
}

pub struct Conclusion {
    pub confirmed: Confirmed,
    pub kind: Kind,
    /// The same for hits that are taken for the same bug, in words for the user.
    pub signature: String,
}

/// Tries `case` in full, reduces it, and names it.
pub fn conclude(case: Case, judge: &mut Judge, effort: Effort) -> Result<Result<Conclusion, Dismissal>> {
    let evidence = match judge.judge(&case, Rigor::Full, None)? {
        Ok(evidence) => evidence,
        Err(dismissal) => return Ok(Err(dismissal)),
    };
    judge.set_limit(patience(&evidence));
    let mut confirmed = Confirmed { case, evidence };
    if effort.built_in {
        confirmed = Reducer::reduce(confirmed, judge, effort)?;
        if let Some(wrong_proof) = wrong_proof_behind(&confirmed, judge)? {
            confirmed = Reducer::reduce(wrong_proof, judge, effort)?;
        }
    }
    // Before the external reducer, which may be stopped, and whose taste in programs is not ours.
    let signature = signature::of(&confirmed)?;
    if let Some(external) = effort.external {
        confirmed = external.reduce(confirmed, judge, effort)?;
    }
    Ok(match confirmed.evidence.caveats.doubts.first() {
        Some(doubt) => Err(Dismissal::Doubted(doubt)),
        None => Ok(Conclusion { kind: Kind::of(&confirmed.case, judge.analyzer.adapter.exact), signature, confirmed }),
    })
}

/// One side of a contradiction proves the assertion. On a small program, inputs that fail it are easily found.
fn wrong_proof_behind(confirmed: &Confirmed, judge: &Judge) -> Result<Option<Confirmed>> {
    const TARGET: &str = "{ (void)\"fails\"; }";
    let (Claim::Contradiction(_), Some(culprit)) = (&confirmed.case.claim, confirmed.evidence.culprit) else {
        return Ok(None);
    };
    let proves_it = matches!(&confirmed.evidence.transformed.reply, Reply::Answered(answer) if answer.proves(culprit) == Some(true));
    let side = if proves_it { Side::Transformed } else { Side::Initial };
    let slots = confirmed.case.pair.slots.iter().enumerate().filter_map(|(id, slot)| {
        let claim = slot.on(side).filter(|claim| id == culprit || claim.role == Role::Assumption)?;
        Some(Slot { line: slot.line, initial: (id != culprit).then(|| claim.clone()), transformed: claim.clone() })
    });
    let mut case = Case { claim: Claim::WrongProof, isolated: false, ..confirmed.case.clone() };
    case.pair.slots = slots.collect();
    let text = case.pair.fill(|_, slot| {
        let on_failure = if slot.is_touched() { TARGET } else { "__builtin_trap();" };
        format!("if (!({})) {on_failure}", slot.transformed.condition)
    });
    let Ok(subject) = Subject::prepare(text, judge.toolchain, &mut ChaCha8Rng::seed_from_u64(0), &judge.context)?
    else {
        return Ok(None);
    };
    let target = subject
        .seed
        .text
        .find(TARGET)
        .and_then(|at| subject.seed.sites.iter().position(|site| site.statement.start > at));
    let mut witnesses = subject.observation.iter().flat_map(|observation| &observation.witnesses);
    let Some(witness) = witnesses.find(|witness| target.is_some_and(|site| witness.sites.contains_key(&site))) else {
        return Ok(None);
    };
    case.inputs = witness.inputs.spelled();
    Ok(judge.judge(&case, Rigor::Full, None)?.ok().map(|evidence| Confirmed { case, evidence }))
}
