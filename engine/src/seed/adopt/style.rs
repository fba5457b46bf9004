//! Tells which analyzer a test was written for.

use bstr::ByteSlice;

use crate::c::Outline;
use crate::c::lexer::Class;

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

/// What each suite's test runner looks for.
const MARKS: [(&str, Style); 4] = [
    ("run.config", Style::FramaC),
    ("__fc_builtin.h", Style::FramaC),
    ("RUN: %clang", Style::Compiler),
    ("{ dg-", Style::Compiler),
];

impl Style {
    pub(super) fn of(outline: &Outline, text: &[u8]) -> Option<Self> {
        let mut words = outline.tokens.iter().filter(|token| token.class == Class::Word);
        let by_name = words.find_map(|word| PREFIXES.iter().find(|it| word.bytes.starts_with(it.0.as_bytes())));
        by_name.or_else(|| MARKS.iter().find(|it| text.contains_str(it.0))).map(|it| it.1)
    }
}
