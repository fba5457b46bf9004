//! Replaces the analyzers' built-ins and headers with plain C.
//!
//! No name of theirs may stay: the analyzer under test would give it a meaning, and take its answers for ours.

use super::style::{KEPT, PREFIXES};
use super::values::{input, number_type};
use super::{Adoption, PREFIX, cbmc_syntax};
use crate::c::Outline;
use crate::c::edit::Edit;
use crate::c::lexer::{self, Class, Token};

const SYNONYMS: [(&str, &str); 11] = [
    ("__CPROVER_max_malloc_size", "(1UL << 30)"),
    ("__CPROVER_integer", "long long"),
    ("__CPROVER_rational", "double"),
    ("__CPROVER_constant_infinity_uint", "64"),
    ("__CPROVER_size_t", "unsigned long"),
    ("__CPROVER_ssize_t", "long"),
    ("__CPROVER_bool", "_Bool"),
    ("__CPROVER_thread_local", ""),
    ("__CPROVER_rounding_mode", "(int){0}"),
    ("Frama_C_entropy_source", "__VERIFIER_nondet_int()"),
    ("Frama_C_abort", "__builtin_abort"),
];

/// CBMC has these for each floating type, with a suffix.
const CLASSIFIERS: [&str; 4] = ["isnan", "isinf", "isfinite", "isnormal"];

/// How a header's name starts, and the standard headers that do for it. Its built-ins need no declaration.
const HEADERS: [(&str, &str); 4] = [
    ("__fc_builtin", "stddef.h"),
    ("__fc_define_", "stdio.h"),
    ("analyzer-decls", ""),
    ("system-header-simulator", "stdio.h stdlib.h string.h stdarg.h"),
];

pub fn replace(outline: &Outline, adoption: &mut Adoption) -> Result<Vec<Edit>, String> {
    let (tokens, mut edits) = (&outline.tokens, stand_in_for_headers(&outline.tokens));
    for (index, token) in tokens.iter().enumerate() {
        let name = token.text();
        if let Some(replacement) = cbmc_syntax::replace(tokens, index)? {
            edits.extend(replacement);
            continue;
        }
        if token.class != Class::Word || KEPT.contains(&name) || !PREFIXES.iter().any(|it| name.starts_with(it.0)) {
            continue;
        }
        let is_call = tokens.get(index + 1).is_some_and(|next| next.is("("));
        let is_used = !outline.defines(name) && !is_declared(outline, index, is_call);
        let close = lexer::closing(tokens, index + 1).filter(|_| is_call && is_used);
        let synonym = SYNONYMS.iter().find(|it| it.0 == name && is_used);
        let replacement = match (synonym, close) {
            (Some((_, synonym)), _) => Some(vec![Edit::replace(token.range(), *synonym)]),
            (None, Some(close)) => replace_call(tokens, index, close, adoption),
            (None, None) => None,
        };
        // What is left is an ordinary name. If nothing defines it, it gets a body that returns an input.
        let renamed = || vec![Edit::replace(token.range(), format!("{PREFIX}{}", name.trim_start_matches('_')))];
        edits.extend(replacement.unwrap_or_else(renamed));
    }
    Ok(edits)
}

fn is_declared(outline: &Outline, index: usize, is_call: bool) -> bool {
    let is_variable = || index > 0 && outline.tokens[index - 1].is("int");
    if is_call { outline.is_declared_at(index) } else { is_variable() }
}

fn replace_call(tokens: &[Token], index: usize, close: usize, adoption: &mut Adoption) -> Option<Vec<Edit>> {
    let (name, has_arguments) = (tokens[index].text(), close > index + 2);
    let head = tokens[index].start..tokens[index + 1].end();
    let mut call_of = |helper: &str, declaration: String, result: &str, first: String| {
        adoption.add_definition(format!("{declaration} {{ return {result}; }}"));
        adoption.prototypes.insert(declaration);
        Some(vec![Edit::replace(head.clone(), format!("{PREFIX}{helper}({first}"))])
    };
    if let Some(kind) = interval_of(name) {
        let ty = number_type(kind);
        let declaration = format!("static {ty} {PREFIX}{kind}_within({ty} value, {ty} least, {ty} most)");
        let result = "value > most ? most : value >= least ? value : least";
        return call_of(&format!("{kind}_within"), declaration, result, format!("{}, ", input(kind)));
    }
    if let Some((helper, ty)) = match name {
        "Frama_C_nondet" => Some(("either", "int ")),
        "Frama_C_nondet_ptr" => Some(("either_pointer", "void *")),
        _ => None,
    } {
        let declaration = format!("static {ty}{PREFIX}{helper}(_Bool is_second, {ty}first, {ty}second)");
        return call_of(helper, declaration, "is_second ? second : first", format!("{}, ", input("bool")));
    }
    if name == "__CPROVER_allocate" {
        let declaration = format!("static void *{PREFIX}allocate(unsigned long size, _Bool is_zeroed)");
        return call_of("allocate", declaration, "__builtin_calloc(1, size)", String::new());
    }
    if let Some(test) = CLASSIFIERS.iter().find(|test| name.starts_with(&format!("__CPROVER_{test}"))) {
        return Some(vec![Edit::replace(head, format!("!!__builtin_{test}("))]);
    }
    // Whatever it would check, show or do, its arguments stay as something to ask about.
    is_statement(tokens, index, close).then(|| {
        let mut edits = vec![Edit::replace(head, if has_arguments { "(void)(" } else { "(void)(0" })];
        if let [.., comma, message] = &tokens[index..close]
            && comma.is(",")
            && message.class == Class::Quoted
        {
            edits.extend([Edit::delete(comma.range()), Edit::delete(message.range())]);
        }
        edits
    })
}

/// The input that `Frama_C_interval` or one of its kin draws from.
fn interval_of(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("Frama_C_")?.split_once("interval")?.0 {
        "" | "int_" => "int",
        "char_" => "char",
        "unsigned_char_" => "uchar",
        "short_" => "short",
        "unsigned_short_" => "ushort",
        "unsigned_int_" => "uint",
        "long_" => "long",
        "unsigned_long_" | "size_t_" => "ulong",
        "long_long_" => "longlong",
        "unsigned_long_long_" => "ulonglong",
        "float_" => "float",
        "double_" | "real_" => "double",
        _ => return None,
    })
}

/// Whether the call's value is thrown away. The whole body of a macro is taken for a statement.
fn is_statement(tokens: &[Token], index: usize, close: usize) -> bool {
    let neighbour = |at: Option<usize>| tokens.get(at?).filter(|other| other.directive == tokens[index].directive);
    let starts = neighbour(index.checked_sub(1)).is_none_or(|before| {
        before.class == Class::Word && !before.is("return") || [";", "{", "}", ")", ":"].contains(&before.text())
    });
    starts && neighbour(Some(close + 1)).is_none_or(|after| after.is(";"))
}

/// Those that lie beside the seed have been pasted in, so any that is still included is missing.
fn stand_in_for_headers(tokens: &[Token]) -> Vec<Edit> {
    let includes = lexer::directives(tokens).filter(|words| words[0].is("include"));
    let edits = includes.filter_map(|words| {
        let operand: String = words[1..].iter().map(Token::text).collect();
        let file = operand.trim_matches(['"', '<', '>']).rsplit('/').next()?;
        let (_, standard) = HEADERS.iter().find(|it| file.starts_with(it.0))?;
        let lines: Vec<String> = standard.split_whitespace().map(|header| format!("#include <{header}>")).collect();
        Some(Edit::replace(words[0].directive?..words.last()?.end(), lines.join("\n")))
    });
    edits.collect()
}
