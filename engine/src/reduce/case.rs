//! Everything needed to put a suspicion to the test again.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::analyzer::Setting;
use crate::interrogate::{Claim, Iteration, Suspicion};
use crate::native::pin;
use crate::question::{Listing, Pair, Role, Side, Transformation, Variant};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub claim: Claim,
    pub pair: Pair,
    /// For each input call in source order, its values as C constants.
    pub inputs: Vec<Vec<String>>,
    pub setting: Setting,
    /// Whether assertions stand in side branches, for an analyzer that has them.
    pub isolated: bool,
}

impl Case {
    /// Ways to show `suspicion`, the smallest first.
    pub fn candidates(iteration: &Iteration, suspicion: &Suspicion, needs_a_lone_assertion: bool) -> Vec<Self> {
        let (variant, seed) = (&iteration.variant, &iteration.subject.seed);
        let assumptions = variant.keeping(|_| false);
        let alone = variant.keeping(|id| suspicion.culprits.first() == Some(&id));
        let case = |pair, isolated| Self {
            claim: suspicion.claim.clone(),
            pair,
            inputs: suspicion.inputs.clone(),
            setting: iteration.setting.clone(),
            isolated,
        };
        let mut cases = match (&suspicion.claim, iteration.parent()) {
            (Claim::Contradiction(_), Some((_, parent))) => vec![case(iteration.pair(variant, &parent.variant), true)],
            // Its trial pins the inputs.
            (Claim::FalseAlarm, _) => vec![case(alone.paired_with(&assumptions, seed), false)],
            (Claim::MissedFault(_), _) => vec![case(iteration.pair(variant, variant), false)],
            (Claim::WrongProof, _) => {
                let in_company = (!needs_a_lone_assertion).then(|| iteration.pair(variant, &assumptions));
                let pairs = [alone.paired_with(&assumptions, seed), iteration.pair(&alone, &assumptions)];
                pairs.into_iter().chain(in_company).map(|pair| case(pair, false)).collect()
            }
            _ => vec![case(iteration.pair(variant, &Variant::default()), true)],
        };
        cases.dedup();
        cases
    }

    /// What the analyzer is given and the user sees. For a false alarm, that has the inputs pinned.
    pub fn shown_pair(&self) -> Cow<'_, Pair> {
        match self.claim {
            Claim::FalseAlarm => Cow::Owned(pin::closed_pair(&self.pair, &self.inputs)),
            _ => Cow::Borrowed(&self.pair),
        }
    }

    /// The transformation that names the second file.
    pub fn transformation(&self) -> Transformation {
        match self.claim {
            Claim::Contradiction(transformation) => transformation,
            _ => Transformation::Strengthen,
        }
    }

    /// A listing that evaluates the conditions of both sides, and in which no assertion ends a run.
    pub fn evaluating_every_condition(&self) -> Listing {
        let mut listing = self.pair.side(Side::Transformed);
        for (_, id, claim) in &mut listing.questions {
            let initial = self.pair.slots[*id].initial.as_ref().filter(|old| old.condition != claim.condition);
            let initial = initial.map_or("0", |old| &old.condition);
            let passes = if claim.role == Role::Assertion { " + 1" } else { "" };
            claim.condition = format!("!!({initial}) + !!({}){passes}", claim.condition);
            claim.role = Role::Assumption;
        }
        listing
    }

    pub fn assertion_count(&self) -> usize {
        let slots = self.pair.slots.iter();
        slots.filter(|slot| slot.claims().any(|claim| claim.role == Role::Assertion)).count()
    }

    /// Lines, and then tokens: names are not worth shortening.
    pub fn size(&self) -> (usize, usize) {
        (self.lines(), crate::c::lexer::tokens(&super::neutral::write(&self.shown_pair())[1]).len())
    }

    /// The non-blank lines of the transformed file.
    pub fn lines(&self) -> usize {
        super::neutral::write(&self.shown_pair())[1].lines().filter(|line| !line.trim().is_empty()).count()
    }
}
