//! Defines the functions and variables that a seed uses, and that neither it nor the C library has.

use std::collections::{BTreeSet, HashSet};

use super::values::{Values, input};
use super::{Adoption, PREFIX};
use crate::c::Outline;
use crate::c::declarations::{Declarations, Global};
use crate::c::edit::Edit;
use crate::c::lexer::{self, Token};
use crate::c::types::{CType, Form, Signature};

/// The length of an array that is declared without one.
const OPEN_LENGTH: usize = 16;
/// An analyzer may rely on an attribute, so a body must keep its promise. These are kept by never returning.
const HARD_PROMISES: [&str; 6] =
    ["noreturn", "malloc", "alloc_size", "alloc_align", "assume_aligned", "ownership_returns"];
/// These are kept by always returning the same.
const STEADY: [&str; 2] = ["const", "pure"];

/// What cannot be defined is left for the linker to name.
pub fn define(name: &str, declarations: &Declarations, adoption: &mut Adoption) {
    let body = adoption.body.clone();
    let outline = Outline::of(&body);
    let words: HashSet<&str> = outline.tokens.iter().map(Token::text).collect();
    // A name that is neither written nor declared is the compiler's own.
    let is_known = words.contains(name) || declarations.global(name).is_some();
    if name == "main" || !is_known || name.starts_with("__builtin_") || name.starts_with("__atomic_") {
        return;
    }
    let implicit = Signature { result: CType::int(), parameters: Vec::new(), is_variadic: false, is_prototype: false };
    let mut function = |signature: &Signature, attributes: &BTreeSet<String>| {
        if !signature.is_prototype {
            adoption.edit(without_arguments(name, &outline));
        }
        // A tag that first stands among parameters would name another type in each declaration.
        adoption.prototypes.extend(signature.parameters.iter().filter_map(|(_, ty)| incomplete_tag(ty, declarations)));
        let statements = statements(&signature.result, attributes, Values::new(declarations, &words))?;
        Some(format!("{} {{{statements} }}", signature.declare(name)?))
    };
    let definition = match declarations.global(name) {
        // An `inline` definition alone gives the linker nothing.
        Some(Global { is_defined: true, ty, .. }) => ty.declare(name).map(|it| format!("extern {it};")),
        Some(Global { ty, attributes, .. }) => match &ty.form {
            Form::Function(signature) => function(signature, attributes),
            Form::Array(element, length) if length.text.is_empty() => {
                element.declare(&format!("{name}[{OPEN_LENGTH}]")).map(|it| it + ";")
            }
            Form::Record(id) if declarations.records[*id].members.is_none() => None,
            Form::Void => None,
            _ => Some(ty.declare(name).unwrap_or_else(|| format!("__typeof__({name}) {name}")) + ";"),
        },
        None => {
            let definition = function(&implicit, &BTreeSet::new());
            let is_never_declared = uses(name, &outline).all(|index| !outline.is_declared_at(index));
            adoption.prototypes.extend(is_never_declared.then(|| format!("int {name}()")));
            definition
        }
    };
    definition.into_iter().for_each(|definition| adoption.add_definition(definition));
}

fn incomplete_tag(ty: &CType, declarations: &Declarations) -> Option<String> {
    match &ty.form {
        Form::Pointer(target) if ty.name.is_none() => incomplete_tag(target, declarations),
        Form::Record(id) if declarations.records[*id].members.is_none() => {
            ty.name.clone().filter(|it| it.contains(' '))
        }
        _ => None,
    }
}

fn statements(result: &CType, attributes: &BTreeSet<String>, mut values: Values) -> Option<String> {
    let has_any = |words: &[&str]| words.iter().any(|word| attributes.contains(*word));
    let (name, is_steady) = (format!("{PREFIX}result"), has_any(&STEADY));
    Some(match &result.form {
        _ if has_any(&HARD_PROMISES) => " __builtin_abort();".into(),
        Form::Void => String::new(),
        Form::Number(_) if is_steady => " return 0;".into(),
        Form::Number(kind) => format!(" return {};", input(kind)),
        Form::Pointer(target) => {
            let object = match &target.form {
                Form::Number(_) => target.declare(&format!("{name}[{OPEN_LENGTH}]")),
                Form::Pointer(_) => target.declare(&format!("{name}[1]")),
                Form::Record(id) if values.is_complete(*id) => target.declare(&format!("{name}[1]")),
                Form::Function(_) => return Some(" __builtin_abort();".into()),
                _ => None,
            };
            let object = object.unwrap_or_else(|| format!("long {name}[{OPEN_LENGTH}]"));
            let is_never_null = is_steady || has_any(&["returns_nonnull"]);
            let choice = if is_never_null { String::new() } else { format!("{} ? 0 : ", input("bool")) };
            format!(" static {object}; return {choice}(void *){name};")
        }
        _ => {
            let value = if is_steady { "{0}".into() } else { values.flat(result) };
            format!(" {} = {value}; return {name};", result.declare(&name)?)
        }
    })
}

fn uses(name: &str, outline: &Outline) -> impl Iterator<Item = usize> {
    let pairs = outline.tokens.windows(2).enumerate();
    pairs.filter(move |(_, pair)| pair[0].is(name) && pair[1].is("(")).map(|(index, _)| index)
}

/// No one definition fits all calls of a function without a prototype, so `f(a, b)` becomes `((void)(a, b), f())`.
fn without_arguments(name: &str, outline: &Outline) -> Vec<Edit> {
    let tokens = &outline.tokens;
    let calls = uses(name, outline).filter(|&index| !outline.is_declared_at(index));
    let edits = calls.filter_map(|index| {
        let close = lexer::closing(tokens, index + 1).filter(|&close| close > index + 2)?;
        Some([
            Edit::replace(tokens[index].range(), "((void)"),
            Edit::insert(tokens[close].end(), format!(", {name}())")),
        ])
    });
    edits.flatten().collect()
}
