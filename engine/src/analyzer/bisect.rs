//! Gets a verdict for each assertion from an analyzer that gives one for the whole program.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Answer, Exec, Reply, Scope, Verdict};
use crate::question::QuestionId;

/// `ask` runs the analyzer with only some of the assertions. Each `doubtful` one is asked about alone,
/// and the others together, until they turn out not to hold. `failing` is the verdict for one that does not.
///
/// The result shows the first run, or else the one that gave no answer.
pub fn verdicts(
    assertions: &[QuestionId],
    doubtful: &BTreeSet<QuestionId>,
    failing: Verdict,
    mut ask: impl FnMut(&[QuestionId]) -> Result<Exec>,
) -> Result<Exec> {
    let (alone, together): (Vec<_>, Vec<_>) = assertions.iter().partition(|id| doubtful.contains(id));
    let mut groups: Vec<Vec<QuestionId>> = alone.into_iter().map(|id| vec![id]).collect();
    let mut group = if together.is_empty() { groups.pop().unwrap_or_default() } else { together };
    let mut exec = ask(&group)?;
    let (mut first, mut merged) = (exec.clone(), Answer::default());
    // An assertion is to blame only if the program is safe without it.
    let (mut has_blamed, mut was_safe) = (false, false);
    loop {
        let Reply::Answered(answer) = &exec.reply else {
            // What it objected to was only some of the assertions.
            return Ok(Exec { wall: first.wall, has_objected: false, ..exec });
        };
        merged.scope = if answer.scope == Scope::Bounded { Scope::Bounded } else { merged.scope };
        merged.alarms.extend(&answer.alarms);
        merged.verdicts.extend(&answer.verdicts);
        was_safe |= !answer.is_unsafe;
        let open: Vec<_> = group.iter().copied().filter(|id| !answer.verdicts.contains_key(id)).collect();
        match open[..] {
            _ if !answer.is_unsafe => {}
            _ if group.is_empty() => return Ok(Exec { reply: Reply::GaveUp, ..first }),
            [] => {}
            // It named some, which may have hidden others.
            _ if open.len() < group.len() => groups.push(open),
            [only] => {
                merged.verdicts.insert(only, failing);
                has_blamed = true;
            }
            _ => groups.extend(open.chunks(open.len().div_ceil(2)).map(<[_]>::to_vec)),
        }
        group = match groups.pop() {
            Some(next) => next,
            None if has_blamed && !was_safe => Vec::new(),
            None => return Ok(Exec { reply: Reply::Answered(merged), ..first }),
        };
        exec = ask(&group)?;
        first.wall += exec.wall;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ids that are not proved, unless it gives up, and the number of runs.
    fn failing(doubtful: &[QuestionId], answer: impl Fn(&[QuestionId]) -> Answer) -> (Option<Vec<QuestionId>>, usize) {
        let (all, mut runs) = (Vec::from_iter(0..16), 0);
        let ask = |group: &[QuestionId]| {
            runs += 1;
            let mut answer = answer(group);
            answer.verdicts.extend(group.iter().filter(|_| !answer.is_unsafe).map(|id| (*id, Verdict::Proved)));
            Ok(Exec::of(Reply::Answered(answer)))
        };
        let exec = verdicts(&all, &doubtful.iter().copied().collect(), Verdict::Refuted, ask).unwrap();
        let Reply::Answered(answer) = exec.reply else { return (None, runs) };
        assert_eq!(answer.verdicts.len(), all.len());
        (Some(all.into_iter().filter(|id| answer.proves(*id) == Some(false)).collect()), runs)
    }

    fn unsafe_with(wrong: &[QuestionId], group: &[QuestionId]) -> Answer {
        Answer { is_unsafe: group.iter().any(|id| wrong.contains(id)), ..Answer::default() }
    }

    #[test]
    fn a_failing_assertion_is_found_by_halving_or_at_once_if_it_was_doubted() {
        assert_eq!(failing(&[], |group| unsafe_with(&[], group)), (Some(vec![]), 1));
        assert_eq!(failing(&[], |group| unsafe_with(&[5], group)), (Some(vec![5]), 9));
        assert_eq!(failing(&[5], |group| unsafe_with(&[5], group)), (Some(vec![5]), 2));
    }

    #[test]
    fn a_named_failure_is_left_out_to_see_those_behind_it() {
        let naming_the_first = |group: &[QuestionId]| Answer {
            verdicts: group.iter().filter(|id| [3, 9].contains(id)).take(1).map(|id| (*id, Verdict::Refuted)).collect(),
            ..unsafe_with(&[3, 9], group)
        };
        assert_eq!(failing(&[], naming_the_first), (Some(vec![3, 9]), 3));
    }

    #[test]
    fn a_program_that_is_unsafe_by_itself_gets_no_verdict() {
        assert_eq!(failing(&[], |_| Answer { is_unsafe: true, ..Answer::default() }).0, None);
    }
}
