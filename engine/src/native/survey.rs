//! What can be said of a program's native runs without making one.

use std::sync::LazyLock;

use bstr::BString;
use regex::Regex;

use super::inputs::input_type;
use crate::c::conventions::{define_checks, input_calls};
use crate::c::edit::{self, Edit};
use crate::c::lexer::{self, Token};
use crate::c::{Outline, source};

const THREADS: &[&str] = &["pthread_create", "thrd_create"];
const IGNORED_ATTRIBUTES: &[&str] = &["constructor", "destructor", "section", "ifunc", "alias", "vector_size"];
#[rustfmt::skip]
const TOOL_MACROS: &[&str] = &[
    "__clang_analyzer__", "__SANITIZE_ADDRESS__", "__has_feature", "__OPTIMIZE__", "__FRAMAC__", "__CPROVER__",
    "__builtin_constant_p", "__builtin_object_size",
];
/// Not modelling one of these only makes an analyzer know less.
const PLAIN_BUILT_INS: &[&str] = &["trap", "abort", "expect", "offsetof", "inf", "nan", "huge_val", "isnan", "isinf"];

static COUNTING_FORMAT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"^".*%[\d$]*[hljzt]*n"#).unwrap());

/// Why native runs of `text` would say nothing about what an analyzer should answer.
pub fn unfaithful(text: &[u8]) -> Option<&'static str> {
    let headers = source::header_ranges(text);
    let mut tokens = lexer::tokens(text);
    tokens.retain(|token| !headers.iter().any(|header| header.contains(&token.start)));
    let has_any = |tokens: &[Token], words: &[&str]| tokens.iter().any(|token| words.contains(&token.text()));
    let mut attributes = (0..tokens.len()).filter(|&index| tokens[index].is("__attribute__"));
    let is_ignored = |index: usize| {
        let words = &tokens[index..lexer::closing(&tokens, index + 1).unwrap_or(index)];
        words.iter().any(|word| IGNORED_ATTRIBUTES.contains(&word.text().trim_matches('_')))
    };
    // After a declarator, `asm` only names a symbol.
    let is_assembly =
        |pair: &[Token]| has_any(&pair[..1], &[";", "{", "}", ":"]) && pair[1].text().trim_matches('_') == "asm";
    let obstacles = [
        (has_any(&tokens, THREADS), "starts threads"),
        (attributes.any(is_ignored), "uses an attribute that analyzers ignore"),
        (has_any(&tokens, TOOL_MACROS), "tests which tool reads it"),
        (tokens.windows(2).any(is_assembly), "has inline assembly"),
        (tokens.iter().any(|token| COUNTING_FORMAT.is_match(token.text())), "has a format that writes through %n"),
    ];
    obstacles.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}

/// Such calls need no library, so they do not show among a program's externals.
pub fn calls_built_ins(outline: &Outline) -> bool {
    let mut names = outline.tokens.iter().filter_map(|token| token.text().strip_prefix("__builtin_"));
    names.any(|name| !PLAIN_BUILT_INS.iter().any(|plain| name.starts_with(plain)))
}

/// `text` with inputs and checks that need nothing from outside, line for line.
pub fn closed(text: &[u8]) -> BString {
    let calls = input_calls(&Outline::of(text)).into_iter().filter(|call| input_type(&call.type_name).is_some());
    let edits = calls.flat_map(|call| {
        [Edit::insert(call.range.start, "((volatile __typeof__("), Edit::insert(call.range.end, ")){1})")]
    });
    let text = edit::apply(text, edits.collect());
    let (checks, text) = define_checks(&text, &Outline::of(&text), "__builtin_trap()");
    bstr::concat([checks.as_bytes(), b"#line 1\n", &text]).into()
}
