//! Finds the statements of a body from its tokens, and hides those that the parser cannot read.
//!
//! The parser's own recovery may take the rest of a function, or of the file, for part of one error.

use std::ops::Range;

use super::disguise::{as_name, overwrite};
use super::lexer::{self, Class, Token};

/// Makes a lone name of each statement or condition in `body` that `is_readable` refuses, and returns their bytes.
pub fn hide_unreadable(
    text: &mut [u8],
    body: Range<usize>,
    mut is_readable: impl FnMut(&[u8]) -> bool,
) -> Vec<Range<usize>> {
    let (original, mut hidden) = (text[body.clone()].to_vec(), Vec::new());
    let mut tokens = lexer::tokens(&original);
    tokens.retain(|token| token.directive.is_none());
    let (text, mut rest) = (&mut text[body.clone()], &tokens[..]);
    while let [first, after @ ..] = rest {
        let next = after.first().map_or("", Token::text);
        let (length, is_head) = match first.text() {
            "if" | "while" | "for" | "switch" if next == "(" => (lexer::closing(rest, 1).map(|end| end + 1), true),
            "{" | "}" | ";" | "else" | "do" => (Some(1), false),
            "case" => (rest.iter().position(|token| token.is(":")).map(|colon| colon + 1), false),
            _ if first.class == Class::Word && next == ":" => (Some(2), false),
            _ => (None, false),
        };
        let is_statement = length.is_none();
        let (part, later) = rest.split_at(length.unwrap_or_else(|| statement_length(rest)));
        rest = later;
        let bytes = first.start..part[part.len() - 1].end();
        let written = &original[bytes.clone()];
        if is_head && !is_statement && !is_readable(&[written, b";"].concat()) {
            let inside = part[1].end()..bytes.end - 1;
            match first.is("for") && inside.len() >= 2 {
                true => overwrite(text, inside, ";;"),
                false => as_name(text, inside),
            }
        } else if is_statement && !is_readable(written) {
            as_name(text, bytes.clone());
            text[bytes.end - 1] = b';';
        } else {
            continue;
        }
        hidden.push(body.start + bytes.start..body.start + bytes.end);
    }
    hidden
}

/// A macro may stand for a whole statement and have no `;`, or for the head of a loop and have a block.
fn statement_length(tokens: &[Token]) -> usize {
    let (mut depth, mut is_expression) = (0, false);
    for (index, token) in tokens.iter().enumerate() {
        is_expression |= depth == 0 && (token.is("=") || token.is("return"));
        let follows_call = index > 0 && tokens[index - 1].is(")") && tokens[0].class == Class::Word;
        if depth == 0 && token.is("{") && follows_call && !is_expression {
            return lexer::closing(tokens, index).map_or(tokens.len(), |end| end + 1);
        }
        depth += token.nesting();
        if depth < 0 {
            return index.max(1);
        }
        if depth == 0 && token.is(";") {
            return index + 1;
        }
    }
    tokens.len()
}
