//! Whether replies show a bug, and whether others show the same one.

use crate::analyzer::{Answer, Reply, Scope, Verdict};
use crate::interrogate::Claim;
use crate::question::{QuestionId, Transformation};

/// Whether the analyzer still says what the claim holds against it. What is true of the program has not changed.
pub fn shows(claim: &Claim, culprit: Option<QuestionId>, replies: &[&Reply]) -> bool {
    let proves = |answer: &Answer| answer.proves(culprit?);
    match (claim, replies) {
        (Claim::Crash(claimed), [Reply::Crashed(found)]) => claimed == found,
        (Claim::Contradiction(_) | Claim::Disagreement, [Reply::Answered(first), Reply::Answered(second)]) => {
            proves(first).zip(proves(second)).is_some_and(|proofs| match claim {
                Claim::Contradiction(Transformation::Strengthen) => proofs == (true, false),
                Claim::Contradiction(Transformation::Weaken) => proofs == (false, true),
                _ => proofs.0 != proofs.1,
            })
        }
        (_, [Reply::Answered(answer)]) if answer.scope == Scope::Complete => match claim {
            Claim::WrongProof => proves(answer) == Some(true),
            Claim::FalseAlarm => culprit.and_then(|id| answer.verdicts.get(&id)) == Some(&Verdict::Refuted),
            Claim::LostProof => proves(answer) == Some(false),
            Claim::MissedFault(_) => answer.calls_safe(),
            Claim::FalseCheck(property) => answer.alarm_of(*property).is_some(),
            _ => false,
        },
        _ => false,
    }
}

/// Whether `reply` is the same as `measure`, with nothing new in it that could excuse a wrong answer.
///
/// A new alarm, failed check or ignored function would be such an excuse: the analyzer may then drop executions.
pub fn is_like(reply: &Reply, measure: &Reply) -> bool {
    let (Reply::Answered(answer), Reply::Answered(measure)) = (reply, measure) else { return reply == measure };
    // To call an assertion unreachable is one way to prove it.
    let verdicts =
        |answer: &Answer| Vec::from_iter(answer.verdicts.iter().map(|(id, it)| (*id, Verdict::Proved.max(*it))));
    let was_failed = |property| measure.failed_checks.iter().any(|failed| failed.property == property);
    answer.scope == measure.scope
        && verdicts(answer) == verdicts(measure)
        && (measure.is_unsafe || !answer.is_unsafe)
        && answer.alarms.len() <= measure.alarms.len()
        && answer.failed_checks.iter().all(|failed| was_failed(failed.property))
        && answer.ignored.is_subset(&measure.ignored)
}
