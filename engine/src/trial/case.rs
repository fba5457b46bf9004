//! Everything needed to put a suspicion to the test again.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::analyzer::Setting;
use crate::diagram::Problem;
use crate::interrogate::Claim;
use crate::native::pin;
use crate::question::{Listing, Pair, Role, Side, Transformation};

#[derive(Clone, Debug)]
pub enum Case {
    Program(ProgramCase),
    Diagram(DiagramCase),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiagramCase {
    pub claim: Claim,
    pub problem: Problem,
    pub setting: Setting,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProgramCase {
    pub claim: Claim,
    pub pair: Pair,
    /// For each input call in source order, its values as C constants.
    pub inputs: Vec<Vec<String>>,
    pub setting: Setting,
    /// Whether assertions stand in side branches, for an analyzer that has them.
    pub isolated: bool,
}

impl Case {
    pub fn claim(&self) -> &Claim {
        match self {
            Self::Program(case) => &case.claim,
            Self::Diagram(case) => &case.claim,
        }
    }

    pub fn setting(&self) -> &Setting {
        match self {
            Self::Program(case) => &case.setting,
            Self::Diagram(case) => &case.setting,
        }
    }

    pub fn setting_mut(&mut self) -> &mut Setting {
        match self {
            Self::Program(case) => &mut case.setting,
            Self::Diagram(case) => &mut case.setting,
        }
    }

    pub fn program(&self) -> Option<&ProgramCase> {
        match self {
            Self::Program(case) => Some(case),
            Self::Diagram(_) => None,
        }
    }

    pub fn lines(&self) -> usize {
        match self {
            Self::Program(case) => case.lines(),
            Self::Diagram(case) => 1 + case.problem.diagram.transitions.len(),
        }
    }
}

impl ProgramCase {
    /// What the analyzer is given and the user sees. For a false alarm, that has the inputs pinned.
    pub fn shown_pair(&self) -> Cow<'_, Pair> {
        match self.claim.is_about_one_execution() {
            true => Cow::Owned(pin::closed_pair(&self.pair, &self.inputs)),
            false => Cow::Borrowed(&self.pair),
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
