//! Splits C text into tokens without preprocessing it, for work that must also see into macros.

use std::ops::Range;

use bstr::ByteSlice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    Number,
    /// A string or character literal.
    Quoted,
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub bytes: &'a [u8],
    pub start: usize,
    /// Where the preprocessor directive that holds this token starts.
    pub directive: Option<usize>,
}

impl<'a> Token<'a> {
    pub fn is(&self, text: &str) -> bool {
        self.bytes == text.as_bytes()
    }

    /// Empty for a literal that is not UTF-8.
    pub fn text(&self) -> &'a str {
        self.bytes.to_str().unwrap_or_default()
    }

    pub fn end(&self) -> usize {
        self.start + self.bytes.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// 1 for an opening bracket of any shape, -1 for a closing one.
    pub fn nesting(&self) -> i32 {
        match self.bytes {
            b"(" | b"[" | b"{" => 1,
            b")" | b"]" | b"}" => -1,
            _ => 0,
        }
    }
}

#[rustfmt::skip]
const LONG_OPERATORS: &[&str] = &[
    "...", "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
    "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
];

pub fn tokens(text: &[u8]) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let (mut at, mut directive, mut line_is_fresh) = (0, None, true);
    while let Some(&byte) = text.get(at) {
        let blank = blank_length(&text[at..]);
        if blank > 0 {
            if byte == b'\n' {
                (directive, line_is_fresh) = (None, true);
            }
            at += blank;
            continue;
        }
        if byte == b'#' && line_is_fresh {
            directive = Some(at);
        }
        line_is_fresh = false;
        let (class, length) = measure(&text[at..]);
        tokens.push(Token { class, bytes: &text[at..at + length], start: at, directive });
        at += length;
    }
    tokens
}

/// The first offset from `at` that is neither white space nor in a comment.
pub fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    while let length @ 1.. = blank_length(&text[at..]) {
        at += length;
    }
    at
}

/// The comments in `gap`, which holds no token.
pub fn comments(text: &[u8], gap: Range<usize>) -> Vec<Range<usize>> {
    let (mut at, mut comments) = (gap.start, Vec::new());
    while let length @ 1.. = blank_length(&text[at..gap.end]) {
        comments.extend((text[at] == b'/').then_some(at..at + length));
        at += length;
    }
    comments
}

fn blank_length(rest: &[u8]) -> usize {
    match rest {
        [b'\\', b'\n', ..] => 2,
        [b'/', b'*', body @ ..] => body.find("*/").map_or(rest.len(), |end| end + 4),
        [b'/', b'/', ..] => {
            let mut ends = rest.find_iter("\n");
            ends.find(|&end| rest[end - 1] != b'\\').unwrap_or(rest.len())
        }
        [byte, ..] if byte.is_ascii_whitespace() => 1,
        _ => 0,
    }
}

fn measure(rest: &[u8]) -> (Class, usize) {
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    let until = |ends: &dyn Fn(usize) -> bool| (1..rest.len()).find(|&i| ends(i)).unwrap_or(rest.len());
    match rest {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let signs_exponent = |i: usize| b"+-".contains(&rest[i]) && b"eEpP".contains(&rest[i - 1]);
            let ends = |i: usize| !(in_word(rest[i]) || rest[i] == b'.' || signs_exponent(i));
            (Class::Number, until(&ends))
        }
        [b'"' | b'\'', ..] => (Class::Quoted, quoted_length(rest)),
        [b'L' | b'u' | b'U', b'"' | b'\'', ..] => (Class::Quoted, 1 + quoted_length(&rest[1..])),
        [byte, ..] if in_word(*byte) => (Class::Word, until(&|i| !in_word(rest[i]))),
        _ => {
            let long = LONG_OPERATORS.iter().find(|op| rest.starts_with(op.as_bytes()));
            (Class::Punctuation, long.map_or(1, |op| op.len()))
        }
    }
}

fn quoted_length(rest: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = rest.get(at) {
        match byte {
            b'\\' => at += 2,
            // An apostrophe in `#error` or under `#if 0` opens nothing.
            b'\n' => return at,
            _ if byte == rest[0] => return at + 1,
            _ => at += 1,
        }
    }
    rest.len()
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|&index| {
        depth += tokens[index].nesting();
        depth <= 0
    })
}

/// Splits at each `separator` that is outside all brackets.
pub fn split<'t, 'a>(tokens: &'t [Token<'a>], separator: &str) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let parts = tokens.split(|token| {
        depth += token.nesting();
        depth == 0 && token.is(separator)
    });
    parts.collect()
}

/// The tokens of each preprocessor directive, without its `#`.
pub fn directives<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let runs = tokens.chunk_by(|a, b| a.directive == b.directive);
    runs.filter(|run| run[0].directive.is_some() && run.len() > 1).map(|run| &run[1..])
}

/// The value of a numeric or plain character literal.
pub fn constant(token: &Token) -> Option<Constant> {
    if let [b'\'', character, b'\''] = token.bytes {
        return Some(Constant::Integer(i128::from(*character)));
    }
    let text = (token.class == Class::Number).then(|| token.text().to_ascii_lowercase())?;
    let digits = text.trim_end_matches(['u', 'l']);
    let integer = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let float = || digits.trim_end_matches('f').parse().ok().map(Constant::Float);
    integer.ok().map(|value| Constant::Integer(value.into())).or_else(float)
}

/// The value of the last token, with the unary minus before it.
pub fn signed_constant(tokens: &[Token]) -> Option<Constant> {
    let is_negated = matches!(tokens, [.., before, minus, _] if minus.is("-") && before.class == Class::Punctuation && before.nesting() >= 0);
    Some(match constant(tokens.last()?)? {
        Constant::Integer(number) if is_negated => Constant::Integer(-number),
        Constant::Float(number) if is_negated => Constant::Float(-number),
        plain => plain,
    })
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Constant {
    Integer(i128),
    Float(f64),
}

/// The line on which `offset` lies, counted from 0.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    text[..offset].find_iter("\n").count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(source: &str) -> Vec<&str> {
        tokens(source.as_bytes()).iter().map(Token::text).collect()
    }

    #[test]
    fn comments_vanish_and_literals_stay_whole() {
        assert_eq!(
            texts("a/*\"*/>>=1e-3f // b \\\n c\n \"x\\\"/*\" '\\''"),
            ["a", ">>=", "1e-3f", "\"x\\\"/*\"", "'\\''"]
        );
    }

    #[test]
    fn a_directive_runs_to_its_unescaped_line_end() {
        let tokens = tokens(b"a # b\n #define c \\\n d\ne");
        let found: Vec<Vec<_>> = directives(&tokens).map(|run| run.iter().map(Token::text).collect()).collect();
        assert_eq!(found, [["define", "c", "d"]]);
    }

    #[test]
    fn constants_are_read_in_every_base() {
        let values: Vec<_> = tokens(b"0x1fUL 017 0 9 2.5f 'A' x").iter().map(constant).collect();
        let integer = |value| Some(Constant::Integer(value));
        let float = Some(Constant::Float(2.5));
        assert_eq!(values, [integer(31), integer(15), integer(0), integer(9), float, integer(65), None]);
    }
}
