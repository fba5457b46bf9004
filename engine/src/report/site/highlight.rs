//! Tells the keywords, literals and comments of C apart, for the site and for the terminal interface.

use std::ops::Range;

use serde::Serialize;

use crate::c::lexer::{self, Class};

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "_Alignas", "_Alignof", "_Atomic", "_Bool", "_Complex", "_Generic", "auto", "break", "case", "char", "const",
    "continue", "default", "do", "double", "else", "enum", "extern", "float", "for", "goto", "if", "inline", "int",
    "long", "register", "restrict", "return", "short", "signed", "sizeof", "static", "struct", "switch", "typedef",
    "typeof", "union", "unsigned", "void", "volatile", "while",
];

/// How a piece of C is to be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Highlight {
    Plain,
    Keyword,
    Literal,
    Comment,
}

/// Cuts C into pieces that together are all of it.
pub fn highlight(code: &str) -> Vec<(Highlight, &str)> {
    let mut marked: Vec<(Highlight, Range<usize>)> = Vec::new();
    let comments = |gap| lexer::comments(code.as_bytes(), gap).into_iter().map(|range| (Highlight::Comment, range));
    let mut end_of_token = 0;
    for token in lexer::tokens(code.as_bytes()) {
        marked.extend(comments(end_of_token..token.start));
        match token.class {
            Class::Number | Class::Quoted => marked.push((Highlight::Literal, token.range())),
            Class::Word if KEYWORDS.contains(&token.text()) => marked.push((Highlight::Keyword, token.range())),
            Class::Word | Class::Punctuation => {}
        }
        end_of_token = token.end();
    }
    marked.extend(comments(end_of_token..code.len()));

    let (mut pieces, mut copied) = (Vec::new(), 0);
    for (highlight, range) in marked {
        pieces.extend([(Highlight::Plain, &code[copied..range.start]), (highlight, &code[range.clone()])]);
        copied = range.end;
    }
    pieces.push((Highlight::Plain, &code[copied..]));
    pieces.retain(|(_, text)| !text.is_empty());
    pieces
}

#[cfg(test)]
mod tests {
    use super::Highlight::{Comment, Keyword, Literal, Plain};
    use super::*;

    #[test]
    fn a_keyword_counts_only_outside_names_literals_and_comments() {
        assert_eq!(
            highlight("int print=\"if\";/* for */"),
            [(Keyword, "int"), (Plain, " print="), (Literal, "\"if\""), (Plain, ";"), (Comment, "/* for */")]
        );
    }

    #[test]
    fn no_text_is_lost_where_it_is_not_c() {
        for code in ["", "é'\\é", "\"open\n1é /* open", "a // b\\\n c\n\u{1b}\u{202e} '\\"] {
            assert_eq!(highlight(code).into_iter().map(|(_, text)| text).collect::<String>(), code);
        }
    }
}
