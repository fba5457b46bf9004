//! A case as one C text for reducers to edit: each question is one statement that stands for both
//! sides, and each input call carries its values. No edit can then change one file of a pair alone.

use std::sync::LazyLock;

use bstr::{BString, ByteSlice};
use regex::bytes::Regex;

use super::case::ProgramCase;
use crate::analyzer::Setting;
use crate::c::Outline;
use crate::c::conventions::input_calls;
use crate::c::edit::{self, Edit};
use crate::c::lexer::{self, Class, Constant, Token};
use crate::interrogate::Claim;
use crate::native::input_type;
use crate::question::{Layout, Pair, QuestionText, Role, Slot, Value};

/// `INPUT(call(), value, …)`
pub const INPUT: &str = "__sherlock_input";

pub const NEW_ASSERT: &str = "__sherlock_new_assert";
pub const ASSUME: &str = "__sherlock_assume";

/// The name of each kind of statement, and its role on the initial and on the transformed side.
/// Its arguments are the two sides' conditions, or one for both.
const FORMS: [(&str, Option<Role>, Role); 5] = [
    ("__sherlock_assert", Some(Role::Assertion), Role::Assertion),
    (ASSUME, Some(Role::Assumption), Role::Assumption),
    (NEW_ASSERT, None, Role::Assertion),
    ("__sherlock_new_assume", None, Role::Assumption),
    ("__sherlock_assert_then_assume", Some(Role::Assertion), Role::Assumption),
];

pub fn is_question(name: &str) -> bool {
    FORMS.iter().any(|form| form.0 == name)
}

/// Whether it is an assertion on the transformed side.
pub fn is_assertion(name: &str) -> bool {
    FORMS.iter().any(|form| form.0 == name && form.2 == Role::Assertion)
}

/// Whether it is an assumption wherever it stands.
pub fn is_assumption(name: &str) -> bool {
    FORMS.iter().any(|form| form.0 == name && form.1 != Some(Role::Assertion) && form.2 == Role::Assumption)
}

/// `text` with the declarations that it needs to compile, for reducers that parse it.
pub fn with_declarations(text: &[u8]) -> Vec<u8> {
    let questions: String = FORMS.iter().map(|form| format!("void {}();\n", form.0)).collect();
    [format!("{questions}int {INPUT}();\n").as_bytes(), text].concat()
}

/// Undoes [`with_declarations`], whatever a reducer has made of them.
pub fn without_declarations(text: &[u8]) -> BString {
    static DECLARATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(void|int)?\s*\b__sherlock_\w+\s*\(\s*\)\s*;").unwrap());
    DECLARATION.replace_all(text, b"").into_owned().into()
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Draft {
    pub text: BString,
    pub setting: Setting,
    pub isolated: bool,
}

impl Draft {
    pub fn of(case: &ProgramCase) -> Self {
        let text = case.pair.fill(|_, slot| {
            let roles = (slot.initial.as_ref().map(|claim| claim.role), slot.transformed.role);
            let name = FORMS.iter().find(|form| (form.1, form.2) == roles).map_or("", |form| form.0);
            let new = &slot.transformed.condition;
            match slot.initial.as_ref().filter(|old| old.condition != *new) {
                Some(old) => format!("{name}({}, {new});", old.condition),
                None => format!("{name}({new});"),
            }
        });
        let calls = input_calls(&Outline::of(&text)).into_iter().filter(|call| input_type(&call.type_name).is_some());
        let edits = calls.enumerate().flat_map(|(index, call)| {
            let values =
                case.inputs.get(index).filter(|tape| !tape.is_empty()).map_or("0".into(), |tape| tape.join(", "));
            [Edit::insert(call.range.start, format!("{INPUT}(")), Edit::insert(call.range.end, format!(", {values})"))]
        });
        Self { text: edit::apply(&text, edits.collect()), setting: case.setting.clone(), isolated: case.isolated }
    }

    pub fn with_text(&self, text: BString) -> Self {
        Self { text, ..self.clone() }
    }

    /// `None` unless the text is still a pair of the claim's transformation, with harmless conditions.
    pub fn case(&self, claim: &Claim) -> Option<ProgramCase> {
        let case = self.unchecked_case(claim)?;
        let is_harmless = case.pair.slots.iter().flat_map(Slot::claims).all(|claim| is_pure(&claim.condition));
        (is_harmless && case.pair.obeys(case.transformation())).then_some(case)
    }

    pub fn unchecked_case(&self, claim: &Claim) -> Option<ProgramCase> {
        let (text, inputs) = take_inputs(&self.text)?;
        Some(ProgramCase {
            claim: claim.clone(),
            pair: take_questions(&text)?,
            inputs,
            setting: self.setting.clone(),
            isolated: self.isolated,
        })
    }
}

fn source_of(text: &[u8], tokens: &[Token]) -> Option<String> {
    let words: Vec<_> = text[tokens.first()?.start..tokens.last()?.end()].fields().collect();
    String::from_utf8(bstr::join(" ", words)).ok().filter(|source| !source.contains("//"))
}

/// The arguments of the call whose name is at `index`, and the index of its `)`.
fn arguments<'t, 'a>(tokens: &'t [Token<'a>], index: usize) -> Option<(Vec<&'t [Token<'a>]>, usize)> {
    tokens.get(index + 1).filter(|token| token.is("("))?;
    let close = lexer::closing(tokens, index + 1)?;
    Some((lexer::split(&tokens[index + 2..close], ","), close))
}

fn take_inputs(text: &[u8]) -> Option<(BString, Vec<Vec<String>>)> {
    let outline = Outline::of(text);
    let tokens = &outline.tokens;
    let (mut edits, mut inputs, mut wrapped) = (Vec::new(), Vec::new(), 0);
    for call in input_calls(&outline).iter().filter(|call| input_type(&call.type_name).is_some()) {
        let index = tokens.partition_point(|token| token.start < call.range.start);
        let Some(wrapper) = index.checked_sub(2).filter(|&wrapper| tokens[wrapper].is(INPUT)) else {
            inputs.push(vec!["0".to_owned()]);
            continue;
        };
        let (arguments, close) = arguments(tokens, wrapper)?;
        let is_constant = |value: &&[Token]| {
            value.iter().all(|token| token.class != Class::Word || token.text().starts_with("__builtin_"))
        };
        (arguments[0].len() == 3 && arguments[1..].iter().all(is_constant)).then_some(())?;
        let spelt = |value: &&[Token]| as_returned(value, &call.type_name).or_else(|| source_of(text, value));
        inputs.push(arguments[1..].iter().map(spelt).collect::<Option<_>>()?);
        edits.extend([
            Edit::delete(tokens[wrapper].start..call.range.start),
            Edit::delete(call.range.end..tokens[close].end()),
        ]);
        wrapped += 1;
    }
    (tokens.iter().filter(|token| token.is(INPUT)).count() == wrapped).then(|| (edit::apply(text, edits), inputs))
}

/// The integer that an input call returns for this constant, which a step may have left with another type.
fn as_returned(constant: &[Token], type_name: &str) -> Option<String> {
    let (sign, digits) = match constant {
        [minus, digits] if minus.is("-") && !digits.text().contains(['u', 'U']) => (-1, digits),
        [digits] => (1, digits),
        _ => return None,
    };
    let Constant::Integer(number) = lexer::constant(digits)? else { return None };
    let ty = input_type(type_name).filter(|ty| !ty.is_float())?;
    Some(Value::integer(ty, sign * number).to_string())
}

fn take_questions(text: &[u8]) -> Option<Pair> {
    let tokens = lexer::tokens(text);
    let (mut layout, mut slots, mut copied, mut parentheses) = (Layout::default(), Vec::new(), 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        if token.directive.is_none() && (token.is("(") || token.is(")")) {
            parentheses += token.nesting();
        }
        let Some(&(_, old_role, new_role)) = FORMS.iter().find(|form| token.is(form.0)) else { continue };
        let (arguments, close) = arguments(&tokens, index)?;
        let end = tokens.get(close + 1).filter(|end| end.is(";"))?.end();
        let is_whole = token.directive.is_none() && token.start >= copied && parentheses == 0;
        (is_whole && may_vanish(&tokens[..index], tokens.get(close + 2)?) && arguments.len() <= 2).then_some(())?;
        let claim = |role, tokens: Option<&&[Token]>| Some(QuestionText { role, condition: source_of(text, tokens?)? });
        layout.code(&text[copied..token.start]);
        copied = end;
        slots.push(Slot {
            line: layout.reserve_line(false),
            initial: match old_role {
                Some(role) => Some(claim(role, arguments.first())?),
                None => None,
            },
            transformed: claim(new_role, arguments.last())?,
        });
    }
    layout.code(&text[copied..]);
    Some(Pair { code: layout.finish(), slots })
}

/// Whether the statement between these tokens can be left out without another taking its place.
fn may_vanish(before: &[Token], after: &Token) -> bool {
    let mut own = before.iter().rev().filter(|token| token.directive.is_none());
    let labels: Vec<_> = own.by_ref().take_while(|token| !token.is(";") && !token.is("{") && !token.is("}")).collect();
    let is_a_body =
        labels.iter().any(|token| ["if", "else", "do", "while", "switch", ")", "?"].contains(&token.text()));
    labels.first().is_none_or(|last| last.is(":") && !is_a_body && !after.is("}"))
}

fn is_pure(condition: &str) -> bool {
    let tokens = lexer::tokens(condition.as_bytes());
    let changes = |token: &Token| {
        let is_comparison = ["==", "!=", "<=", ">="].contains(&token.text());
        token.class == Class::Punctuation
            && (["++", "--", "{", ";"].contains(&token.text()) || token.text().ends_with('=') && !is_comparison)
    };
    let calls = |pair: &[Token]| pair[0].class == Class::Word && pair[1].is("(") && !pair[0].is("sizeof");
    !tokens.iter().any(changes) && !tokens.windows(2).any(calls)
}
