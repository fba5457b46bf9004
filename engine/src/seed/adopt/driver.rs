//! Writes a `main` that calls one of the seed's functions, chosen by the first input, with inputs for arguments.

use std::collections::HashSet;
use std::fmt::Write;

use super::values::{Values, input};
use super::{PREFIX, Style};
use crate::c::declarations::{Declarations, Global};
use crate::c::edit::Edit;
use crate::c::lexer::{self, Token};
use crate::c::types::{Form, Signature};
use crate::c::{Outline, source};

const MOST_SET_GLOBALS: usize = 16;
const MOST_ARGUMENTS: usize = 6;

pub fn is_needed(outline: &Outline, style: Option<Style>) -> bool {
    // A macro may define `main`, and nothing is known of that one.
    let Some(parameters) = outline.parameters_of("main") else { return !outline.mentions("main") };

    let has_none = parameters.iter().all(|token| token.is("void"));

    match style {
        None => !has_none && !is_command_line(&lexer::split(parameters, ",")),
        Some(Style::Cbmc) => !has_none,
        Some(Style::FramaC | Style::Compiler) => !has_none || outline.uncalled_functions().len() > 1,
    }
}

fn is_command_line(parameters: &[&[Token]]) -> bool {
    let has = |parameter: &[Token], words: &[&str]| parameter.iter().any(|token| words.contains(&token.text()));
    let depth = |parameter: &[Token]| parameter.iter().filter(|token| token.is("*") || token.is("[")).count();
    let is_strings = |parameter: &&[Token]| depth(parameter) == 2 && !has(parameter, &["int", "void"]);
    let ([count, _] | [count, _, _]) = parameters else { return false };
    // An old-style definition lists only the names.
    parameters.iter().all(|parameter| parameter.len() == 1)
        || has(count, &["int"]) && depth(count) == 0 && parameters[1..].iter().all(is_strings)
}

/// Renames the seed's own `main`, and gives `int` to the functions that leave their type out.
pub fn make_way(outline: &Outline) -> Vec<Edit> {
    let typed = outline.untyped_functions().into_iter().map(|offset| Edit::insert(offset, "int "));
    let mains = outline.tokens.iter().filter(|token| token.is("main"));
    typed.chain(mains.map(|main| Edit::replace(main.range(), format!("{PREFIX}main")))).collect()
}

pub fn write(body: &[u8], style: Option<Style>, declarations: &Declarations) -> String {
    let (outline, headers) = (Outline::of(body), source::header_ranges(body));
    let words: HashSet<&str> = outline.tokens.iter().map(Token::text).collect();
    let own_main = format!("{PREFIX}main");
    let only_main = outline.defines(&own_main) && matches!(style, None | Some(Style::Cbmc));
    let mut entries = outline.uncalled_functions();
    entries.retain(|(_, offset)| !headers.iter().any(|header| header.contains(offset)));
    let entries = if only_main { vec![&own_main[..]] } else { entries.into_iter().map(|it| it.0).collect() };
    let mut seen = HashSet::new();
    let calls = entries.into_iter().filter(|name| seen.insert(*name)).filter_map(|name| {
        let Global { ty, is_defined: true, .. } = declarations.global(name)? else { return None };
        let Form::Function(signature) = &ty.form else { return None };
        call(name, signature, Values::new(declarations, &words))
    });
    let calls: Vec<Vec<String>> = calls.collect();

    let mut text = "int main(void) {\n".to_owned();
    if calls.len() > 1 {
        let _ = writeln!(text, "  int {PREFIX}entry = {};", input("int"));
    }
    // An analyzer that starts from any function knows nothing of what the rest of the program has done.
    if !outline.defines(&own_main) && style != Some(Style::FramaC) {
        let is_used = |name: &str| outline.tokens.iter().filter(|token| token.is(name)).nth(1).is_some();
        let is_open = |it: &&Global| {
            it.has_file_scope
                && !it.is_defined
                && !it.is_static
                && !it.ty.is_const
                && words.contains(&*it.name)
                && is_used(&it.name)
        };
        let set = declarations.globals.iter().filter(is_open).filter_map(|global| match global.ty.form {
            Form::Number(kind) => Some(format!("  {} = {};\n", global.name, input(kind))),
            _ => None,
        });
        text.extend(set.take(MOST_SET_GLOBALS));
    }
    if let [only] = &calls[..] {
        text.extend(only.iter().map(|line| format!("  {line}\n")));
    } else {
        for (index, lines) in calls.iter().enumerate() {
            let lines: String = lines.iter().map(|line| format!("    {line}\n")).collect();
            let _ = write!(text, "  if ({PREFIX}entry == {index}) {{\n{lines}    return 0;\n  }}\n");
        }
    }
    text + "  return 0;\n}"
}

/// How many functions the driver in these tokens chooses from, or 0 if it has no choice.
pub fn entries(added: &[Token]) -> usize {
    added.iter().filter(|token| token.text().strip_prefix(PREFIX) == Some("entry")).count().saturating_sub(1)
}

/// The statements that call the function.
fn call(name: &str, signature: &Signature, mut values: Values) -> Option<Vec<String>> {
    if let [(_, count), (_, vector), ..] = &signature.parameters[..]
        && name.strip_prefix(PREFIX) == Some("main")
        && matches!(count.form, Form::Number("int"))
        && vector.declare("").is_some_and(|ty| ty.contains("char") && ty.matches(['*', '[']).count() == 2)
    {
        return Some(call_with_command_line(name, signature.parameters.len()));
    }
    let arguments = signature.parameters.iter().map(|(_, ty)| values.argument(ty)).collect::<Option<Vec<_>>>()?;
    Some([values.objects, vec![format!("{name}({});", arguments.join(", "))]].concat())
}

/// `argc` must count the strings of `argv`, and a null pointer must follow them.
fn call_with_command_line(name: &str, parameters: usize) -> Vec<String> {
    let (count, vector, word) = (format!("{PREFIX}argc"), format!("{PREFIX}argv"), format!("{PREFIX}word"));
    let environment = format!(", (void *)({vector} + {count})").repeat(parameters - 2);
    vec![
        format!("char {word}[3] = {{{0}, {0}}};", input("char")),
        format!("char *{vector}[{}] = {{{}}};", MOST_ARGUMENTS + 1, [&word[..]; MOST_ARGUMENTS].join(", ")),
        format!("int {count} = 1 + {} % {MOST_ARGUMENTS};", input("uchar")),
        format!("{vector}[{count}] = 0;"),
        format!("{name}({count}, (void *){vector}{environment});"),
    ]
}
