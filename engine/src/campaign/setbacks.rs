//! How much of a campaign's time goes to lost proofs and slowdowns.
//!
//! Two releases can differ in thousands of proofs, and those must not take the time that finds bugs.

use std::time::Duration;

use crate::interrogate::Claim;

/// Of the workers' time, for each of the two.
const SHARE: f64 = 0.1;

/// What an iteration is to look for beside bugs.
#[derive(Clone, Copy)]
pub struct Sought {
    pub lost_proofs: bool,
    pub slowdowns: bool,
}

#[derive(Default)]
pub struct SetbackPace {
    all: Duration,
    lost_proofs: Account,
    slowdowns: Account,
}

#[derive(Default)]
struct Account {
    spent: Duration,
    is_on_trial: bool,
}

impl SetbackPace {
    fn account_of(&mut self, claim: &Claim) -> Option<&mut Account> {
        match claim {
            Claim::LostProof => Some(&mut self.lost_proofs),
            Claim::Slowdown => Some(&mut self.slowdowns),
            _ => None,
        }
    }

    /// There is always time for a bug.
    pub fn has_time_for(&mut self, claim: &Claim) -> bool {
        let share = self.all.mul_f64(SHARE);
        self.account_of(claim).is_none_or(|account| !account.is_on_trial && account.spent <= share)
    }

    pub fn begin_trial(&mut self, claim: &Claim) {
        if let Some(account) = self.account_of(claim) {
            account.is_on_trial = true;
        }
    }

    /// For a job that has ended. It has a `claim` if it was a trial or a reduction.
    pub fn charge(&mut self, claim: Option<&Claim>, took: Duration) {
        self.all += took;
        if let Some(account) = claim.and_then(|claim| self.account_of(claim)) {
            (account.spent, account.is_on_trial) = (account.spent + took, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_proof_waits_until_the_last_one_has_had_only_a_tenth_of_the_time() {
        let mut pace = SetbackPace::default();
        assert!(pace.has_time_for(&Claim::LostProof));
        pace.begin_trial(&Claim::LostProof);
        assert!(!pace.has_time_for(&Claim::LostProof));
        pace.charge(Some(&Claim::LostProof), Duration::from_secs(10));
        pace.charge(None, Duration::from_secs(80));
        assert!(!pace.has_time_for(&Claim::LostProof));
        assert!(pace.has_time_for(&Claim::Slowdown) && pace.has_time_for(&Claim::WrongProof));
        pace.charge(Some(&Claim::WrongProof), Duration::from_secs(11));
        assert!(pace.has_time_for(&Claim::LostProof));
    }
}
