//! Finds what speaks to an analyzer and not to a compiler, such as `//@ admit x > 0;`.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::{BString, ByteSlice};
use regex::bytes::Regex;

use super::edit::{self, Edit};
use super::lexer::{self, Token};

/// ACSL and its kin, and what silences a warning.
static SPEAKING_COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)/[/*]@|\bNOLINT|\bcppcheck-suppress").unwrap());
const ATTRIBUTES: [&str; 3] = ["analyzer_noreturn", "suppress", "annotate"];
/// Every compiler and analyzer that knows these takes them to mean the same.
const PLAIN_PRAGMAS: [&str; 2] = ["pack", "once"];

/// The stretches of `text` that hold one. Each can be taken out, and leaves a program.
pub fn ranges(text: &[u8]) -> Vec<Range<usize>> {
    let tokens = lexer::tokens(text);
    let ends = std::iter::once(0).chain(tokens.iter().map(Token::end));
    let gaps = ends.zip(tokens.iter().map(|token| token.start).chain([text.len()])).map(|(start, end)| start..end);
    let comments = gaps.filter(|gap| gap.len() > 2 && SPEAKING_COMMENT.is_match(&text[gap.clone()]));
    let is_plain = |words: &[Token]| words.get(1).is_none_or(|word| PLAIN_PRAGMAS.contains(&word.text()));
    let pragmas = lexer::directives(&tokens).filter(|words| words[0].is("pragma") && !is_plain(words));
    let pragmas = pragmas.filter_map(|words| Some(words[0].directive?..words.last()?.end()));
    let operators = (0..tokens.len()).filter_map(|index| {
        let is_attribute = tokens[index].is("__attribute__");
        let open = (is_attribute || tokens[index].is("_Pragma")).then_some(index + 1)?;
        let close = lexer::closing(&tokens, open)?;
        let speaks = tokens[index..close].iter().any(|word| ATTRIBUTES.contains(&word.text().trim_matches('_')));
        (speaks || !is_attribute).then(|| tokens[index].start..tokens[close].end())
    });
    comments.chain(pragmas).chain(operators).collect()
}

/// `text` without them, line for line, and with its other comments.
pub fn blanked(text: &[u8]) -> BString {
    let stretches = ranges(text).into_iter().flat_map(|range| match lexer::comments(text, range.clone()) {
        comments if comments.is_empty() => vec![range],
        comments => comments.into_iter().filter(|it| SPEAKING_COMMENT.is_match(&text[it.clone()])).collect(),
    });
    let edits = stretches.map(|range| {
        let line_ends = text[range.clone()].find_iter("\n").count();
        // A comment may span lines inside a directive, which a bare line end would close.
        let line = text[..range.start].rsplit_str("\n").next().unwrap_or_default();
        let end = if line.trim_start().starts_with(b"#") { "\\\n" } else { "\n" };
        Edit::replace(range, format!(" {}", end.repeat(line_ends)))
    });
    edit::apply(text, edits.collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_an_analyzer_may_obey_is_an_annotation() {
        let found = |text: &'static str| -> Vec<&str> {
            super::ranges(text.as_bytes()).into_iter().map(|range| text[range].trim()).collect()
        };
        assert_eq!(found("int n; /*@ admit n > 0; */ //@ assert n;\n"), ["/*@ admit n > 0; */ //@ assert n;"]);
        assert_eq!(found("#pragma CPROVER check push\nint n; // cppcheck-suppress all").len(), 2);
        assert_eq!(found("void f(void) __attribute__((analyzer_noreturn));"), ["__attribute__((analyzer_noreturn))"]);
        assert_eq!(found("_Pragma(\"GCC diagnostic push\") int n;"), ["_Pragma(\"GCC diagnostic push\")"]);
        assert!(found("#pragma pack(1)\nchar *s = \"//@\"; /* a@b */ int n __attribute__((unused));").is_empty());
    }
}
