//! Dresses what the grammar lacks as something that it has, byte for byte, so that every offset stays.
//!
//! Only the parser sees a disguise. A node's text is still what the program says.

use std::ops::Range;

use super::lexer::{self, Class, Token};

/// How the operators start that the parser takes for others.
pub const OPERATORS: [&str; 3] = ["__real", "__imag", "..."];

/// The calls that take a type, and how many ordinary arguments come before it.
const TYPE_TAKERS: [(&str, usize); 5] = [
    ("va_arg", 1),
    ("__builtin_va_arg", 1),
    ("__builtin_convertvector", 1),
    ("__builtin_offsetof", 0),
    ("__builtin_types_compatible_p", 0),
];

/// Writes `word` at the start of `range`, and blanks the rest of it but for its line ends.
pub fn overwrite(text: &mut [u8], range: Range<usize>, word: &str) {
    let stretch = &mut text[range];
    stretch.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    stretch[..word.len()].copy_from_slice(word.as_bytes());
}

/// Makes one name of all that is in `range`.
pub fn as_name(text: &mut [u8], range: Range<usize>) {
    text[range].fill(b'_');
}

pub fn disguised(text: &[u8]) -> Vec<u8> {
    let mut tokens = lexer::tokens(text);
    tokens.retain(|token| token.directive.is_none());
    let mut result = text.to_vec();
    let mut index = 0;
    while index < tokens.len() {
        index = disguise(&tokens, index, &mut result).unwrap_or(index) + 1;
    }
    result
}

/// Disguises what starts at `index`. Returns the last token that needs no further look, if that is another.
fn disguise(tokens: &[Token], index: usize, text: &mut [u8]) -> Option<usize> {
    let token = &tokens[index];
    let (before, next) =
        (tokens[..index].last().map_or("", Token::text), tokens.get(index + 1).map_or("", Token::text));
    let end_of_operand = || (next == "(").then(|| lexer::closing(tokens, index + 1)).flatten();
    let is_real = |word| ["float", "double"].contains(&word);
    match token.text() {
        "_Complex" | "__int128" => overwrite(text, token.range(), "unsigned"),
        "__complex" => overwrite(text, token.range(), "long long"),
        "__complex__" => overwrite(text, token.range(), "long   long"),
        "complex" if is_real(before) => overwrite(text, token.range(), " signed"),
        "complex" if is_real(next) => overwrite(text, token.range(), "signed"),
        "_Thread_local" => overwrite(text, token.range(), "__thread"),
        // Only `*` may stand left of `=`, but after `/` it would open a comment.
        "__real__" | "__imag__" | "__real" | "__imag" => {
            overwrite(text, token.range(), if before == "/" { "~" } else { "*" });
        }
        "typeof" | "__typeof" | "__typeof__" | "_Atomic" => {
            let end = end_of_operand()?;
            as_name(text, token.start..tokens[end].end());
            return Some(end);
        }
        "case" => {
            let label = tokens[index..].iter().take_while(|token| !token.is(":") && !token.is(";"));
            label.filter(|token| token.is("...")).for_each(|dots| overwrite(text, dots.range(), "|"));
        }
        "goto" if next == "*" => {
            let length = lexer::split(&tokens[index..], ";")[0].len();
            as_name(text, tokens[index + 1].start..tokens[index + length - 1].end());
            return Some(index + length - 1);
        }
        // The grammar's own `offsetof` takes a member's name, and no path to one.
        "offsetof" => {
            let end = end_of_operand().filter(|&end| !tokens[end - 2].is(","))?;
            as_name(text, token.range());
            overwrite(text, tokens[index + 1].end()..tokens[end].start, "");
            return Some(end);
        }
        _ if token.class == Class::Number => {
            let suffix = token.bytes.iter().position(|byte| b"ijIJ".contains(byte))?;
            text[token.start + suffix] = b'L';
        }
        name => {
            let (_, ordinary) = TYPE_TAKERS.iter().find(|taker| taker.0 == name)?;
            let end = end_of_operand()?;
            let arguments = lexer::split(&tokens[index + 2..end], ",");
            let last_kept = if *ordinary == 0 { &tokens[index + 1] } else { arguments[0].last()? };
            overwrite(text, last_kept.end()..tokens[end].start, "");
            return (*ordinary == 0).then_some(end);
        }
    }
    None
}
