//! What the analyzer's own checks must not say of a program at the edge.

use rand::Rng;
use rand::seq::IteratorRandom;

use super::edge::{Change, Edge};
use super::suspicion::{Claim, Suspicion};
use crate::analyzer::{Answer, Claims, Scope};
use crate::property::{self, Conduct};

/// `code` is the edge's program, and `conduct` what the interpreter has made of its run, unless it plants faults.
pub fn suspect(
    edge: &Edge,
    code: &[u8],
    answer: &Answer,
    conduct: &Conduct,
    claims: &Claims,
    rng: &mut impl Rng,
) -> Option<Suspicion> {
    if answer.scope != Scope::Complete || !answer.ignored.is_empty() {
        return None;
    }
    let (claim, culprits) = match &edge.change {
        Change::Faults(plants) => {
            let index = missed_plants(edge, code, answer).into_iter().choose(rng)?;
            (Claim::MissedFault(plants[index].property), vec![index])
        }
        _ if answer.calls_safe() => {
            let sought = edge.properties.iter().filter(|property| claims.finds.contains(property));
            (Claim::MissedFault(*sought.filter(|it| conduct.commits.contains(it)).choose(rng)?), Vec::new())
        }
        _ => {
            let avoided = claims.is_sure_of.iter().filter(|property| conduct.avoids.contains(property));
            (Claim::FalseCheck(*avoided.filter(|it| answer.alarm_of(**it).is_some()).choose(rng)?), Vec::new())
        }
    };
    Some(Suspicion::against(&edge.witness, claim, culprits))
}

/// The indices of the planted faults that have no alarm.
fn missed_plants(edge: &Edge, code: &[u8], answer: &Answer) -> Vec<usize> {
    if let [_] = edge.plants() {
        return Vec::from_iter(answer.calls_safe().then_some(0));
    }
    let lines = edge.lines_in(code);
    // An analyzer may drop a run that has a hazard of the seed's own, and so never come to what is planted.
    if answer.failed_checks.iter().any(|it| property::is_only_a_hazard(it.property) && !lines.contains(&it.line)) {
        return Vec::new();
    }
    let has_an_alarm = |index: usize| {
        let is_unplaced = |property| property == edge.plants()[index].property;
        answer.alarms.iter().any(|alarm| alarm.line == lines[index])
            || answer
                .failed_checks
                .iter()
                .any(|it| it.line == lines[index] || it.line.is_none() && is_unplaced(it.property))
    };
    (0..lines.len()).filter(|&index| !has_an_alarm(index)).collect()
}
