//! A variant: the questions to insert into a seed.

use bstr::BString;

use super::condition::Condition;
use super::listing::{Layout, Listing, QuestionId, QuestionText, Role};
use super::pair::{Pair, Slot};
use crate::seed::{Insertion, Seed, SiteId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    /// A question keeps its id through every transformation.
    pub id: QuestionId,
    pub site: SiteId,
    pub role: Role,
    pub condition: Condition,
}

/// Questions at one site are asked in the order of their ids.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    /// By rising id.
    pub questions: Vec<Question>,
}

impl Question {
    pub fn claim(&self, seed: &Seed) -> QuestionText {
        QuestionText { role: self.role, condition: self.condition.print(&seed.sites[self.site].terms, seed.data_model) }
    }
}

impl Variant {
    pub fn add(&mut self, site: SiteId, role: Role, condition: Condition) {
        let id = self.questions.last().map_or(1, |last| last.id + 1);
        self.questions.push(Question { id, site, role, condition });
    }

    pub fn get(&self, id: QuestionId) -> Option<&Question> {
        let index = self.questions.binary_search_by_key(&id, |question| question.id);
        index.ok().map(|index| &self.questions[index])
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Question> {
        self.questions.iter().filter(move |question| question.role == role)
    }

    /// Its assumptions, and of its assertions those that `keep` accepts.
    pub fn keeping(&self, keep: impl Fn(QuestionId) -> bool) -> Self {
        let kept = self.questions.iter().filter(|question| question.role == Role::Assumption || keep(question.id));
        Self { questions: kept.cloned().collect() }
    }

    /// The same on both sides, with each statement as part of the code, after any question at its site.
    pub fn planted(&self, statements: &[(SiteId, String)], seed: &Seed) -> Pair {
        let mut marked = self.clone();
        statements.iter().for_each(|(site, _)| marked.add(*site, Role::Assertion, Condition::False));
        let mut pair = marked.paired_with(self, seed);
        // The slots are in the order of the text, as the sites are.
        let mut in_order = Vec::from_iter(statements);
        in_order.sort_by_key(|(site, _)| *site);
        let mut texts = in_order.into_iter().map(|(_, text)| text.clone());
        pair.code = pair.fill(|_, slot| slot.is_touched().then(|| texts.next()).flatten().unwrap_or_default());
        pair.slots.retain(|slot| !slot.is_touched());
        pair
    }

    pub fn listing(&self, seed: &Seed) -> Listing {
        let (code, placed) = self.lay_out(seed);
        let questions = placed.into_iter().map(|(line, question)| (line, question.id, question.claim(seed)));
        Listing { code, questions: questions.collect() }
    }

    /// This variant as the transformed side, and `initial` as the other.
    pub fn paired_with(&self, initial: &Self, seed: &Seed) -> Pair {
        let (code, placed) = self.lay_out(seed);
        let slots = placed.into_iter().map(|(line, question)| Slot {
            line,
            initial: initial.get(question.id).map(|old| old.claim(seed)),
            transformed: question.claim(seed),
        });
        Pair { code, slots: slots.collect() }
    }

    fn lay_out(&self, seed: &Seed) -> (BString, Vec<(usize, &Question)>) {
        let (mut layout, mut placed, mut copied) = (Layout::default(), Vec::new(), 0);
        for (offset, insertion) in seed.insertions(self.questions.iter().map(|question| question.site)) {
            layout.code(&seed.text[copied..offset]);
            copied = offset;
            match insertion {
                Insertion::OpenBrace => layout.code(b" {"),
                Insertion::CloseBrace => layout.code(b" }"),
                Insertion::Site(site) => {
                    for question in self.questions.iter().filter(|question| question.site == site) {
                        placed.push((layout.reserve_line(seed.text.get(offset) == Some(&b'}')), question));
                    }
                }
            }
        }
        layout.code(&seed.text[copied..]);
        (layout.finish(), placed)
    }
}
