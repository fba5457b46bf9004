//! Tells which analyzer a test was written for.

use bstr::ByteSlice;

use crate::c::Outline;
use crate::c::lexer::{self, Class, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A local without a value is an input.
    Cbmc,
    /// What is `volatile` is an input, and any function may be the entry point.
    FramaC,
    /// Clang and GCC start from every function.
    Compiler,
}

/// How each analyzer's built-ins start.
pub(super) const PREFIXES: [(&str, Style); 4] = [
    ("__CPROVER_", Style::Cbmc),
    ("Frama_C_", Style::FramaC),
    ("clang_analyzer_", Style::Compiler),
    ("__analyzer_", Style::Compiler),
];

/// Ordinary seeds have these too. The first means the same on every side already, and the second is a test for CBMC.
pub(super) const KEPT: [&str; 2] = ["__CPROVER_assume", "__CPROVER__"];

/// What each suite's test runner looks for in comments.
const MARKS: [(&str, Style); 3] =
    [("run.config", Style::FramaC), ("RUN: %clang", Style::Compiler), ("{ dg-", Style::Compiler)];

impl Style {
    pub(super) fn of(outline: &Outline, text: &[u8]) -> Option<Self> {
        let tokens = &outline.tokens;
        by_built_in(tokens).or_else(|| by_header(tokens, text)).or_else(|| by_comment(tokens, text))
    }
}

fn by_built_in(tokens: &[Token]) -> Option<Style> {
    let mut words = tokens.iter().filter(|token| token.class == Class::Word && !KEPT.contains(&token.text()));
    words.find_map(|word| PREFIXES.iter().find(|it| word.bytes.starts_with(it.0.as_bytes()))).map(|it| it.1)
}

fn by_header(tokens: &[Token], text: &[u8]) -> Option<Style> {
    let includes = lexer::directives(tokens).filter(|words| words[0].is("include"));
    let mut lines = includes.map(|words| &text[words[0].start..words[words.len() - 1].end()]);
    lines.any(|line| line.contains_str("__fc_builtin.h")).then_some(Style::FramaC)
}

fn by_comment(tokens: &[Token], text: &[u8]) -> Option<Style> {
    let starts = [0].into_iter().chain(tokens.iter().map(Token::end));
    let ends = tokens.iter().map(|token| token.start).chain([text.len()]);
    let mut comments = starts.zip(ends).flat_map(|(start, end)| lexer::comments(text, start..end));
    comments.find_map(|comment| MARKS.iter().find(|it| text[comment.clone()].contains_str(it.0))).map(|it| it.1)
}
