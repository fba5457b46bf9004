//! A file for each oracle, with its test, its kind and its sentences.

mod contradiction;
mod crash;
mod disagreement;
mod false_alarm;
mod false_check;
mod lost_proof;
mod missed_alarm;
mod reachability;
mod slowdown;
mod wrong_proof;

pub use contradiction::wrong_proof_behind;
pub use slowdown::{SLOWDOWN, slow_from};

use super::oracle::Oracle;
use crate::interrogate::Claim;

pub fn oracle_of(claim: &Claim) -> Box<dyn Oracle + '_> {
    match claim {
        Claim::WrongProof => Box::new(wrong_proof::WrongProof),
        Claim::Crash(description) => Box::new(crash::Crash(description)),
        Claim::Contradiction(transformation) => Box::new(contradiction::Contradiction(*transformation)),
        Claim::Disagreement => Box::new(disagreement::Disagreement),
        Claim::FalseAlarm => Box::new(false_alarm::FalseAlarm),
        Claim::MissedFault(property) => Box::new(missed_alarm::MissedAlarm(*property)),
        Claim::FalseCheck(property) => Box::new(false_check::FalseCheck(*property)),
        Claim::LostProof => Box::new(lost_proof::LostProof),
        Claim::Slowdown => Box::new(slowdown::Slowdown),
        Claim::MissedTarget => Box::new(reachability::Reachability { is_reachable: true }),
        Claim::FalseTarget => Box::new(reachability::Reachability { is_reachable: false }),
    }
}
