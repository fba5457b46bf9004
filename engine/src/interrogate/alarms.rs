//! What the analyzer's own checks must not say of a program at the edge.

use super::edge::{Change, Edge};
use super::suspicion::{Claim, Suspicion};
use crate::analyzer::{Answer, Claims, Scope};
use crate::property::{self, Conduct};

/// `code` is the edge's program, and `conduct` what the interpreter has made of its run, unless it plants faults.
pub fn suspicions(edge: &Edge, code: &[u8], answer: &Answer, conduct: &Conduct, claims: &Claims) -> Vec<Suspicion> {
    if answer.scope != Scope::Complete || !answer.ignored.is_empty() {
        return Vec::new();
    }
    let suspicion = |claim, culprits| Suspicion::against(&edge.witness, claim, culprits);
    match &edge.change {
        Change::Faults(plants) => {
            let missed = missed_plants(edge, code, answer).into_iter();
            missed.map(|index| suspicion(Claim::MissedFault(plants[index].property), vec![index])).collect()
        }
        _ if answer.calls_safe() => {
            let missed = conduct.commits.iter().filter(|it| edge.properties.contains(it) && claims.finds.contains(it));
            missed.map(|property| suspicion(Claim::MissedFault(*property), Vec::new())).collect()
        }
        _ => {
            let avoided = conduct.avoids.iter().filter(|property| claims.is_sure_of.contains(property));
            let alarmed = avoided.filter(|property| answer.alarm_of(**property).is_some());
            alarmed.map(|property| suspicion(Claim::FalseCheck(*property), Vec::new())).collect()
        }
    }
}

/// The indices of the planted faults that have no alarm.
fn missed_plants(edge: &Edge, code: &[u8], answer: &Answer) -> Vec<usize> {
    if let [_] = edge.plants() {
        return Vec::from_iter(answer.calls_safe().then_some(0));
    }
    let lines = Vec::from_iter(edge.plants().iter().map(|plant| plant.line_in(code)));
    // An analyzer may drop a run that has a hazard of the seed's own, and so never come to what is planted.
    let may_have_dropped_the_run =
        answer.failed_checks.iter().any(|it| property::is_only_a_hazard(it.property) && !lines.contains(&it.line));
    let has_an_alarm = |line| {
        answer.alarms.iter().any(|alarm| alarm.line == line) || answer.failed_checks.iter().any(|it| it.line == line)
    };
    let is_missed = |&index: &usize| {
        let plant = &edge.plants()[index];
        let may_be_unplaced = answer.failed_checks.iter().any(|it| it.line.is_none() && it.property == plant.property);
        let is_reached =
            plant.line_of_control_in(code).map_or(!may_have_dropped_the_run, |line| has_an_alarm(Some(line)));
        is_reached && !has_an_alarm(lines[index]) && !may_be_unplaced
    };
    (0..lines.len()).filter(is_missed).collect()
}
