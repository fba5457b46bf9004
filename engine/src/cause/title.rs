//! Says what the analyzer gets wrong, from where the fault shows and from what would make its answer right.

use anyhow::Result;
use bstr::BString;

use super::fingerprint::{Fingerprint, Symptom};
use crate::c::Trigger;
use crate::c::edit::{self, Edit};
use crate::c::grammar::{Construct, Field};
use crate::c::query::ancestors;
use crate::c::syntax::{Node, Tree};
use crate::interrogate::Claim;
use crate::property::traits;
use crate::question::Type;
use crate::trial::draft::{self, Draft};
use crate::trial::triggers::Scanner;
use crate::trial::typing::{CType, literal_value};
use crate::trial::view::{View, parts_of_question};
use crate::trial::{Case, ProgramCase};

/// A guess at what the analyzer does in place of what C says.
pub struct Hypothesis {
    /// The program, changed to do that. If the analyzer's answer is right for it, the guess explains the bug.
    pub case: ProgramCase,
    pub title: String,
}

/// Where the first suspect stands in the program.
struct Scene<'v, 'a> {
    view: &'v View<'a>,
    scanner: Scanner<'v, 'a>,
    suspect: &'v Trigger,
    nodes: Vec<Node<'a>>,
    /// Whether the bug needs an array or a struct.
    is_about_a_part: bool,
}

fn at_the_scene<T>(case: &ProgramCase, fingerprint: &Fingerprint, look: impl FnOnce(&Scene) -> T) -> Result<Option<T>> {
    let Some(suspect) = fingerprint.first_suspect() else { return Ok(None) };
    let text = Draft::of(case).text;
    let tree = Tree::parse(&text)?;
    let view = &View::new(&text, &tree);
    let scanner = Scanner::new(view);
    let nodes = scanner.code().filter(|node| scanner.at(*node).contains(suspect)).collect();
    let is_about_a_part = [Trigger::Array, Trigger::Struct].iter().any(|it| fingerprint.needs.contains(it));
    Ok(Some(look(&Scene { view, scanner, suspect, nodes, is_about_a_part })))
}

pub fn hypothesis(case: &ProgramCase, fingerprint: &Fingerprint) -> Result<Option<Hypothesis>> {
    if fingerprint.symptom != Symptom::WrongValue {
        return Ok(None);
    }
    let guess = at_the_scene(case, fingerprint, |scene| scene.without_the_suspect())?.flatten();
    Ok(guess
        .and_then(|(text, title)| Some(Hypothesis { case: Draft::of(case).with_text(text).case(&case.claim)?, title })))
}

/// The title that needs no hypothesis.
pub fn title(case: &Case, fingerprint: &Fingerprint) -> Result<String> {
    let described = match case.program() {
        Some(case) => at_the_scene(case, fingerprint, |scene| {
            (scene.suspect_in_words(), scene.wrong_value_in_words(&case.claim))
        })?,
        None => None,
    };
    let (suspect, wrong_value) = described.unzip();
    let after =
        |preposition: &str| suspect.as_ref().map_or(String::new(), |suspect| format!(" {preposition} {suspect}"));
    let given = suspect.as_ref().map_or(String::new(), |suspect| format!(", given {suspect}"));
    Ok(match &fingerprint.symptom {
        Symptom::WrongValue => wrong_value.unwrap_or("a plain comparison is decided wrongly".into()),
        Symptom::Crash(message) => format!("a crash{}: {message}", after("on")),
        Symptom::MissedFault(fault) => format!("{} gets no alarm{given}", traits(*fault).words),
        Symptom::FalseCheck(fault) => format!("a false alarm of {}{given}", traits(*fault).words),
        Symptom::Rewrite(rewrite) => format!("an assertion is proved, but not the same one {}", rewrite.in_words()),
        Symptom::WeakerAssertion => format!("an assertion{} is proved, but not a weaker one", after("about")),
        Symptom::OtherQuestion => format!("a proof comes and goes with another question{}", after("about")),
        Symptom::OtherOptions => format!("a verdict{} turns with the options", after("about")),
        Symptom::LostProof => format!("an assertion{} is no longer proved", after("about")),
        Symptom::Slowdown => "some programs take over ten times as long".into(),
        Symptom::Target { is_reachable: true, feature } => format!("a target that is reached by {feature} is missed"),
        Symptom::Target { is_reachable: false, feature } => format!("a target is wrongly reached by {feature}"),
    })
}

fn is_in_a_guard(node: Node) -> bool {
    let statement = ancestors(node).find(|outer| outer.kind().is_statement() || outer.is(Construct::Declaration));
    statement.is_some_and(|statement| {
        let is_its_condition = statement.field(Field::Condition).is_some_and(|it| it.range().contains(&node.start()));
        is_its_condition || parts_of_question(statement).is_some_and(|(form, _)| draft::is_assumption(form))
    })
}

impl Scene<'_, '_> {
    fn suspect_in_words(&self) -> String {
        let conversions = self.nodes.iter().flat_map(|node| self.scanner.typing.conversions(*node));
        let conversion = conversions.into_iter().find(|it| it.trigger().as_ref() == Some(self.suspect));
        let operator = self.nodes.first().map_or("", |node| node.operator());
        match (self.suspect, conversion) {
            (_, Some(conversion)) => {
                format!("a conversion from {} to {}", conversion.from.name(), conversion.to.name())
            }
            (Trigger::Logical | Trigger::Division | Trigger::Shift | Trigger::Complement | Trigger::Bitwise, _) => {
                format!("the operator {operator}")
            }
            (Trigger::Addition, _) if operator.starts_with('-') => "a subtraction".into(),
            (Trigger::Recursion, _) => "a recursive call".into(),
            (Trigger::Heap, _) => "a call of malloc, free or their kin".into(),
            (Trigger::PointerCast, _) => "an access through a cast pointer".into(),
            (suspect, _) => suspect.in_words(),
        }
    }

    fn wrong_value_in_words(&self, claim: &Claim) -> String {
        let (suspect, assertion) = (self.suspect_in_words(), self.view.lone_assertion().map(|it| it.1));
        let is_asserted = |node: &Node| assertion.is_some_and(|condition| condition.range().contains(&node.start()));
        let compared = match self.suspect {
            Trigger::PointerComparison => Some("pointers"),
            Trigger::VariableComparison => Some("values"),
            _ => None,
        };
        let proved = assertion.filter(|condition| *claim == Claim::WrongProof && self.nodes.contains(condition));
        let holds_values = [
            Trigger::Complex,
            Trigger::Int128,
            Trigger::LongDouble,
            Trigger::Varargs,
            Trigger::CompoundLiteral,
            Trigger::FlexibleArray,
            Trigger::AnonymousMember,
            Trigger::StaticLocal,
            Trigger::Union,
            Trigger::BitField,
            Trigger::Enum,
            Trigger::VariableArray,
            Trigger::Array,
            Trigger::Struct,
            Trigger::Global,
        ];
        if let Some((things, "!=")) = compared.zip(proved.map(Node::operator)) {
            format!("two equal {things} are taken to differ")
        } else if let Some((things, "==")) = compared.zip(proved.map(Node::operator)) {
            format!("two different {things} are taken to be equal")
        } else if holds_values.contains(self.suspect) {
            format!("a value that goes through {suspect} is wrong")
        } else if *self.suspect == Trigger::Packing {
            format!("the layout of {suspect} is wrong")
        } else if self.nodes.iter().any(is_asserted) {
            format!("{suspect} gives a wrong value")
        } else if self.nodes.iter().any(|node| is_in_a_guard(*node)) {
            format!("a condition with {suspect} rules out executions that meet it")
        } else if assertion.is_some_and(|condition| condition.text() == "0") {
            format!("code after {suspect} is taken for unreachable")
        } else {
            format!("a value is wrong after {suspect}")
        }
    }

    /// The text as it would be if the suspect had no effect, and the title for that.
    fn without_the_suspect(&self) -> Option<(BString, String)> {
        let suspect = self.suspect_in_words();
        let (edits, title) = match self.suspect {
            Trigger::BitField => (
                self.nodes.iter().map(|width| Edit::delete(width.range())).collect(),
                "a value stored in a bit-field is not truncated".into(),
            ),
            Trigger::Enum => (self.with_enums_as_ints(), "an enum is taken to have the type int".into()),
            Trigger::IntegerConversion => (self.with_wide_integers(), format!("{suspect} is taken to keep the value")),
            Trigger::UnsignedArithmetic => {
                (self.with_wide_integers(), "unsigned arithmetic does not wrap around".into())
            }
            // The analyzer may well see the write through that same pointer.
            Trigger::PointerWrite if self.is_about_a_part => {
                (self.without_statements(), format!("{suspect} is not seen in the array or struct that it changes"))
            }
            Trigger::PointerWrite => (self.without_statements(), format!("{suspect} is ignored")),
            Trigger::PointerCast => (self.without_statements(), "a write through a cast pointer is ignored".into()),
            Trigger::Library(_) => (self.without_statements(), format!("the effect of {suspect} is ignored")),
            _ => return None,
        };
        (!edits.is_empty()).then(|| (edit::apply(self.view.text, edits), title))
    }

    /// Takes away the last statement with the suspect in it. An earlier one may only set the scene.
    fn without_statements(&self) -> Vec<Edit> {
        let mut statements =
            self.nodes.iter().filter_map(|node| ancestors(*node).find(|it| it.is(Construct::ExpressionStatement)));
        let last = statements.rfind(|statement| parts_of_question(*statement).is_none());
        last.map(|statement| Edit::replace(statement.range(), ";")).into_iter().collect()
    }

    fn with_enums_as_ints(&self) -> Vec<Edit> {
        let uses = self.nodes.iter().filter(|specifier| specifier.field(Field::Body).is_none());
        uses.map(|specifier| Edit::replace(specifier.range(), "int")).collect()
    }

    /// A `long` holds the values of nearly every reduced program, so that no conversion changes one.
    fn with_wide_integers(&self) -> Vec<Edit> {
        let edits = self.scanner.code().filter_map(|node| {
            if let Some(number) = literal_value(node).filter(|_| node.is(Construct::NumberLiteral)) {
                return Some(Edit::replace(node.range(), format!("{}L", number.as_integer()?)));
            }
            let is_an_integer = matches!(self.scanner.typing.declared(node, None), CType::Number(ty) if ty.is_integer() && ty != Type::Bool);
            let specifier = node.field(Field::Type).filter(|_| is_an_integer && !node.is(Construct::FunctionDefinition))?;
            Some(Edit::replace(specifier.range(), "long"))
        });
        edits.collect()
    }
}
