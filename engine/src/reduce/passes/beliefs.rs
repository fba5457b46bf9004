//! Moves the assertion back to the first value about which the analyzer is wrong.
//!
//! If it proves `(a + 1) * 2 < 9` because it is wrong about `a`, it also proves `a != 7`, which leaves no arithmetic to
//! take the blame. And what then stands in the assertion is where the fault shows first.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Proposal, as_operand, negated, spelled};
use crate::c::edit::Edit;
use crate::c::grammar::Construct;
use crate::c::query::{ancestors, statements_in};
use crate::c::syntax::Node;
use crate::question::{Type, Value};
use crate::trial::draft::NEW_ASSERT;
use crate::trial::triggers::is_constant;
use crate::trial::typing::{Typing, is_comparison, is_truth};
use crate::trial::view::View;

/// Of an expression in a loop, so many different values are asked about.
const MOST_VALUES: usize = 3;
/// Each probe costs an analyzer that splits paths a path.
const MOST_OPERANDS: usize = 12;

/// Which expressions are asked about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// In a long program, an earlier wrong value may be that of another bug.
    Assertion,
    Program,
}

/// It asks whether its place is reached at all.
const UNREACHED: &str = "0";

/// An assertion that may take the place of the draft's own.
struct Probe {
    /// The start of the statement before which it stands.
    at: usize,
    condition: String,
}

/// In the order of the text, and each operand before its operator.
pub struct Probes {
    all: Vec<Probe>,
    assertion: Range<usize>,
    asks_for_reachability: bool,
}

impl Probes {
    /// They hold in the run if the assertion `must_hold`, and otherwise fail in it. `None` if there is none.
    pub fn of(view: &View, reach: Reach, must_hold: bool) -> Option<Self> {
        let (assertion, condition) = view.lone_assertion()?;
        let mut operands = view.operands();
        operands.retain(|operand| {
            let is_in_reach = reach == Reach::Program || assertion.range().contains(&operand.start());
            is_in_reach && *operand != condition && !is_constant(*operand) && !operand.has_effect()
        });
        // To ask about the subject of a plain comparison in other words is no progress.
        if view.values(condition).iter().all(|value| value.bits != 0) == must_hold {
            let subject = subject_of(condition, &Typing::of(view));
            operands.retain(|operand| Some(*operand) != subject);
        }
        operands.sort_by_key(|operand| (operand.end(), operand.range().len()));
        let mut all: Vec<Probe> = Vec::new();
        for operand in operands.iter().skip(operands.len().saturating_sub(MOST_OPERANDS)) {
            let Some(at) = ancestors(*operand).find(|outer| is_in_a_block(*outer)).map(Node::start) else { continue };
            let values = BTreeSet::from_iter(view.values(*operand)).into_iter().take(MOST_VALUES);
            let conditions: Vec<String> = values.flat_map(|value| about(*operand, value, must_hold)).collect();
            let unreached = (!must_hold && !conditions.is_empty()).then(|| UNREACHED.to_owned());
            for condition in unreached.into_iter().chain(conditions) {
                if !all.iter().any(|probe| probe.at == at && probe.condition == condition) {
                    all.push(Probe { at, condition });
                }
            }
        }
        all.sort_by_key(|probe| probe.at);
        let asks_for_reachability = !must_hold && condition.text() == UNREACHED;
        (!all.is_empty()).then(|| Self { all, assertion: assertion.range(), asks_for_reachability })
    }

    fn in_place_of_the_assertion(&self, probes: &[Probe]) -> Proposal {
        let insertions =
            probes.iter().map(|probe| Edit::insert(probe.at, format!("{NEW_ASSERT}({}); ", probe.condition)));
        insertions.chain([Edit::delete(self.assertion.clone())]).collect()
    }

    pub fn all_at_once(&self) -> Proposal {
        self.in_place_of_the_assertion(&self.all)
    }

    /// Each that is worth a trial, given the numbers of those that were `misjudged` when all were asked at once.
    pub fn one_by_one(&self, misjudged: Option<BTreeSet<usize>>) -> Vec<Proposal> {
        let is_wrong =
            |index: usize| misjudged.as_ref().map_or(!self.asks_for_reachability, |all| all.contains(&index));
        // Where the analyzer believes that no execution comes, it proves anything.
        let wrong = misjudged.iter().flatten().filter_map(|index| self.all.get(*index));
        let unreached: Vec<usize> = wrong.filter(|probe| probe.condition == UNREACHED).map(|probe| probe.at).collect();
        let tells = |probe: &Probe| match probe.condition == UNREACHED {
            true => !self.asks_for_reachability,
            false => !unreached.contains(&probe.at),
        };
        let telling = self.all.iter().enumerate().filter(|(index, probe)| is_wrong(*index) && tells(probe));
        telling.map(|(_, probe)| self.in_place_of_the_assertion(std::slice::from_ref(probe))).collect()
    }
}

fn is_in_a_block(statement: Node) -> bool {
    statement.parent().is_some_and(|block| statements_in(block).contains(&statement))
        && !statement.is(Construct::CaseStatement)
}

/// The `e` of `e < 3`, unless the comparison converts it in a way that may matter.
fn subject_of<'a>(condition: Node<'a>, typing: &Typing<'a>) -> Option<Node<'a>> {
    let [left, right] = condition.children()[..] else { return None };
    let conversions = typing.conversions(condition);
    let converts = conversions.iter().any(|it| it.operand == left && it.trigger().is_some_and(|it| it.is_telling()));
    (is_comparison(condition) && is_constant(right) && !converts && !is_truth(left)).then(|| left.unparenthesized())
}

/// Not every analyzer can tell `!=`, so each side of the value is tried too.
fn about(operand: Node, value: Value, must_hold: bool) -> Vec<String> {
    if is_truth(operand) {
        return vec![if (value.bits != 0) == must_hold { operand.text().to_owned() } else { negated(operand) }];
    }
    if value.ty == Type::Pointer || !value.is_finite() {
        return Vec::new();
    }
    let relations: &[&str] = if must_hold { &["=="] } else { &["!=", "<", ">"] };
    relations.iter().map(|relation| format!("{} {relation} {}", as_operand(operand), spelled(value))).collect()
}
