//! Of all that a reduced program needs, which things hold the fault, and which only carry a value to it.

use super::fingerprint::Symptom;
use crate::c::grammar::Construct;
use crate::c::syntax::Node;
use crate::c::{Trigger, Triggers};
use crate::property::traits;
use crate::trial::triggers::Scanner;
use crate::trial::typing::is_logical;
use crate::trial::view::View;

pub const ARITHMETIC: [Trigger; 7] = [
    Trigger::Division,
    Trigger::Shift,
    Trigger::Complement,
    Trigger::Bitwise,
    Trigger::Multiplication,
    Trigger::Addition,
    Trigger::Negation,
];
const PLACES: [Trigger; 3] = [Trigger::Array, Trigger::Struct, Trigger::Loop];

pub fn suspects<'a>(symptom: &Symptom, needs: &Triggers, view: &View<'a>, scanner: &Scanner<'_, 'a>) -> Triggers {
    let needs = &match symptom {
        Symptom::MissedFault(property) | Symptom::FalseCheck(property) => {
            needs - &Triggers::from_iter(traits(*property).takes.iter().cloned())
        }
        _ => needs.clone(),
    };
    match (symptom, view.lone_assertion()) {
        // An analyzer that does not follow a form fails on it in every program.
        (Symptom::Rewrite(_) | Symptom::Slowdown, _) => return Triggers::new(),
        // Most of the program only makes the first proof possible.
        (Symptom::WeakerAssertion, _) => return needs.iter().filter_map(kind_of_data).min().into_iter().collect(),
        // Reduction has asked about each operand, and the analyzer is right about those.
        (Symptom::WrongValue, Some((_, condition))) if is_logical(without_negation(condition)) => {
            return [Trigger::Logical].into();
        }
        _ => {}
    }
    let mut telling: Triggers = needs.iter().filter(|need| need.is_telling()).cloned().collect();
    if telling.iter().any(is_rare) {
        // Beside those, the ones that most programs have only bring a value there or take it away.
        telling.retain(is_rare);
    }
    let with = |others: &[Trigger]| Triggers::from_iter(others.iter().filter(|other| needs.contains(other)).cloned());
    if telling.contains(&Trigger::PointerComparison) && !telling.contains(&Trigger::PointerWrite) {
        // The cast only lets two pointers be compared.
        telling.remove(&Trigger::PointerCast);
    } else if !triggers_of_assertion(view, scanner).any(|trigger| trigger == Trigger::PointerComparison) {
        // Beside a write, the comparison only makes a branch.
        telling.remove(&Trigger::PointerComparison);
    }
    match Vec::from_iter(&telling)[..] {
        [] => needs.first().cloned().into_iter().collect(),
        // What a function of the library is called with is part of the call.
        _ if telling.iter().any(|need| matches!(need, Trigger::Library(_))) => {
            telling.into_iter().filter(|need| matches!(need, Trigger::Library(_))).collect()
        }
        // These two are in most programs, and an analyzer has many ways to be wrong about them.
        [Trigger::IntegerConversion] if *symptom == Symptom::WrongValue => {
            &telling
                | &outermost_operator(view, scanner).map_or_else(|| with(&ARITHMETIC), |operator| [operator].into())
        }
        [Trigger::PointerWrite] if *symptom == Symptom::WrongValue => &telling | &with(&PLACES),
        _ => telling,
    }
}

/// In the assertion. The analyzer is right about its operands, or reduction would have gone on with one of those.
fn outermost_operator<'a>(view: &View<'a>, scanner: &Scanner<'_, 'a>) -> Option<Trigger> {
    triggers_of_assertion(view, scanner).find(|trigger| ARITHMETIC.contains(trigger))
}

/// From the outside in.
fn triggers_of_assertion<'a>(view: &View<'a>, scanner: &Scanner<'_, 'a>) -> impl Iterator<Item = Trigger> {
    view.lone_assertion()
        .into_iter()
        .flat_map(|(_, condition)| condition.descendants())
        .flat_map(|node| scanner.at(node))
}

fn without_negation(condition: Node) -> Node {
    match condition.children()[..] {
        [inner] if condition.operator() == "!" || condition.is(Construct::ParenthesizedExpression) => {
            without_negation(inner)
        }
        _ => condition,
    }
}

pub fn is_rare(trigger: &Trigger) -> bool {
    trigger.is_telling() && !matches!(trigger, Trigger::IntegerConversion | Trigger::TruthValue | Trigger::Logical)
}

/// The one trigger that stands for all that are about the same kind of data.
pub fn kind_of_data(trigger: &Trigger) -> Option<Trigger> {
    use Trigger::*;
    match trigger {
        Complex | Int128 | LongDouble | Varargs | FlexibleArray => Some(trigger.clone()),
        Recursion | FunctionPointer | Union | BitField | Enum | VariableArray => Some(trigger.clone()),
        NonFinite | FloatToInteger | IntegerToFloat | FloatToFloat | Float => Some(Float),
        Heap | Library(_) | PointerComparison | PointerCast | PointerWrite | PointerArithmetic | Pointer => {
            Some(Pointer)
        }
        _ => None,
    }
}
