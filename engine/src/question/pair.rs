//! Two variants as one program: the code is shared, so only the questions can differ.

use std::collections::BTreeSet;

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::implication::implies;
use super::listing::{Listing, QuestionId, QuestionText, Role, fill_lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transformation {
    Strengthen,
    Weaken,
    WeakenInvariant,
}

impl Transformation {
    pub const ALL: [Self; 3] = [Self::Strengthen, Self::Weaken, Self::WeakenInvariant];

    pub fn name(self) -> &'static str {
        match self {
            Self::Strengthen => "strengthen",
            Self::Weaken => "weaken",
            Self::WeakenInvariant => "weaken-invariant",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Initial,
    Transformed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// A slot's line holds only its indentation.
    pub code: BString,
    /// By rising line. A slot's index is the id of its question.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    pub line: usize,
    /// `None` for a question that the transformation added.
    pub initial: Option<QuestionText>,
    pub transformed: QuestionText,
}

impl Slot {
    pub fn is_touched(&self) -> bool {
        self.initial.as_ref() != Some(&self.transformed)
    }

    pub fn claims(&self) -> impl Iterator<Item = &QuestionText> {
        self.initial.iter().chain([&self.transformed])
    }

    pub fn on(&self, side: Side) -> Option<&QuestionText> {
        match side {
            Side::Initial => self.initial.as_ref(),
            Side::Transformed => Some(&self.transformed),
        }
    }

    fn obeys(&self, transformation: Transformation) -> bool {
        let new = &self.transformed;
        let Some(old) = &self.initial else {
            return transformation == Transformation::Strengthen;
        };
        match transformation {
            _ if old == new => true,
            Transformation::Strengthen => old.role == new.role && implies(&new.condition, &old.condition),
            Transformation::Weaken => old.role == new.role && implies(&old.condition, &new.condition),
            Transformation::WeakenInvariant => old.role == Role::Assertion && implies(&old.condition, &new.condition),
        }
    }
}

impl Pair {
    pub fn side(&self, side: Side) -> Listing {
        let slots = self.slots.iter().enumerate();
        Listing {
            code: self.code.clone(),
            questions: slots.filter_map(|(id, slot)| Some((slot.line, id, slot.on(side)?.clone()))).collect(),
        }
    }

    /// With these whole lines before it.
    pub fn after(mut self, lines: &str) -> Self {
        self.slots.iter_mut().for_each(|slot| slot.line += lines.lines().count());
        Self { code: [lines.as_bytes(), &self.code].concat().into(), ..self }
    }

    pub fn touched(&self) -> BTreeSet<QuestionId> {
        (0..self.slots.len()).filter(|&id| self.slots[id].is_touched()).collect()
    }

    /// Whether each difference between the sides is one that `transformation` may make.
    pub fn obeys(&self, transformation: Transformation) -> bool {
        self.slots.iter().all(|slot| slot.obeys(transformation))
    }

    /// The line of a difference that is plainly the opposite of what `transformation` may make.
    pub fn defies(&self, transformation: Transformation) -> Option<usize> {
        let is_backwards = |slot: &&Slot| {
            let turned = slot.initial.clone().map(|old| Slot {
                initial: Some(slot.transformed.clone()),
                transformed: old,
                line: 0,
            });
            !slot.obeys(transformation) && turned.is_none_or(|turned| turned.obeys(transformation))
        };
        self.slots.iter().find(is_backwards).map(|slot| slot.line)
    }

    /// The code with each slot as `spell` writes it.
    pub fn fill(&self, mut spell: impl FnMut(QuestionId, &Slot) -> String) -> BString {
        let slots = self.slots.iter().enumerate();
        fill_lines(&self.code, slots.map(|(id, slot)| (slot.line, spell(id, slot))))
    }
}
