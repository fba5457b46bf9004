//! Everything needed to put a suspicion to the test again.

use bstr::ByteSlice;

use crate::analyzer::Setting;
use crate::interrogate::{Charge, Iteration, Suspicion};
use crate::question::{Listing, Pair, Question, Role, Side, Transformation, Variant};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub charge: Charge,
    pub pair: Pair,
    /// For each input call in source order, its values as C constants.
    pub inputs: Vec<Vec<String>>,
    pub setting: Setting,
    /// Whether assertions stand in side branches, for an analyzer that has them.
    pub isolated: bool,
}

impl Case {
    /// Ways to show `suspicion`, the smallest first.
    pub fn candidates(iteration: &Iteration, suspicion: &Suspicion, has_side_branches: bool) -> Vec<Self> {
        let variant = &iteration.variant;
        let keeping = |keep: &dyn Fn(&Question) -> bool| Variant {
            questions: variant.questions.iter().filter(|question| keep(question)).cloned().collect(),
        };
        let assumptions = keeping(&|question| question.role == Role::Assumption);
        let case = |transformed: &Variant, initial: &Variant, isolated| Self {
            charge: suspicion.charge.clone(),
            pair: transformed.paired_with(initial, &iteration.subject.seed),
            inputs: suspicion.inputs.clone(),
            setting: iteration.setting.clone(),
            isolated,
        };
        match (&suspicion.charge, &iteration.parent) {
            (Charge::Contradiction(_), Some((_, parent))) => vec![case(variant, &parent.variant, true)],
            (Charge::WrongProof, _) => {
                let alone =
                    keeping(&|question| question.role == Role::Assumption || question.id == suspicion.culprits[0]);
                // A proof must be wrong without our side branches: their guards are not C.
                let in_company = (!has_side_branches && alone != *variant).then(|| case(variant, &assumptions, false));
                std::iter::once(case(&alone, &assumptions, false)).chain(in_company).collect()
            }
            _ => vec![case(variant, &Variant::default(), true)],
        }
    }

    /// The transformation that names the second file.
    pub fn transformation(&self) -> Transformation {
        match self.charge {
            Charge::Contradiction(transformation) => transformation,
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
        (self.lines(), crate::seed::lexer::tokens(&super::neutral::write(&self.pair)[1]).len())
    }

    /// The non-blank lines of the transformed file.
    pub fn lines(&self) -> usize {
        super::neutral::write(&self.pair)[1].lines().filter(|line| !line.trim().is_empty()).count()
    }
}
