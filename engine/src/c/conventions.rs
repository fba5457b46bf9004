//! The functions that verification benchmarks call without defining them: inputs and checks.
//!
//! Each analyzer has its own idea of these, so Sherlock gives every side the same definitions.

use std::fmt::Write;
use std::ops::Range;

use bstr::BString;

use super::edit::{self, Edit};
use super::lexer::Class;
use super::outline::Outline;

pub const PRIVATE_ASSUME: &str = "__sherlock_require";
pub(super) const STOP_UNLESS: &[&str] = &[
    PRIVATE_ASSUME,
    "__VERIFIER_assume",
    "__VERIFIER_assert",
    "__CPROVER_assume",
    "__goblint_assume",
    "__goblint_assert",
    "assume_abort_if_not",
    "assume",
    "assert",
];
pub(super) const STOP: &[&str] = &["__VERIFIER_error", "reach_error"];
pub(super) const IGNORE: &[&str] = &["__goblint_check", "__goblint_split_begin", "__goblint_split_end"];

/// A call such as `__VERIFIER_nondet_int()`.
#[derive(Clone, Debug)]
pub struct InputCall {
    pub range: Range<usize>,
    /// What follows `nondet_`.
    pub type_name: String,
}

/// In source order, the calls inside macro definitions included.
pub fn input_calls(outline: &Outline) -> Vec<InputCall> {
    let calls = outline.tokens.windows(3).enumerate().filter_map(|(index, call)| {
        let name = (call[0].class == Class::Word && call[1].is("(") && call[2].is(")")).then(|| call[0].text())?;
        let type_name = name.strip_prefix("__VERIFIER_").unwrap_or(name).strip_prefix("nondet_")?;
        (!outline.defines(name) && !outline.is_declared_at(index))
            .then(|| InputCall { range: call[0].start..call[2].end(), type_name: type_name.to_owned() })
    });
    calls.collect()
}

pub(super) fn is_left_undefined(check: &str, outline: &Outline) -> bool {
    let has_assert_h = || outline.tokens.windows(3).any(|t| t[0].is("assert") && t[1].is(".") && t[2].is("h"));
    !(outline.defines(check) || check == "assert" && has_assert_h())
}

/// Macros for the checks that `text` leaves undefined, and `text` made fit for them, line for line.
///
/// A failed check or assumption evaluates `stop`.
pub fn define_checks(text: &[u8], outline: &Outline, stop: &str) -> (String, BString) {
    let (mut macros, mut edits) = (String::new(), Vec::new());
    let meanings = [
        (STOP_UNLESS, format!("(condition) ((condition) ? (void)0 : {stop})")),
        (STOP, format!("(...) {stop}")),
        (IGNORE, "(...) ((void)(__VA_ARGS__))".to_owned()),
    ];
    for (names, meaning) in &meanings {
        for &name in *names {
            let uses = outline.tokens.windows(2).enumerate().filter(|(_, t)| t[0].is(name) && t[1].is("("));
            let (declarations, calls): (Vec<_>, Vec<_>) = uses.partition(|(index, _)| outline.is_declared_at(*index));
            if calls.is_empty() || !is_left_undefined(name, outline) {
                continue;
            }
            let _ = writeln!(macros, "#define {name}{meaning}");
            // Parentheses keep the macro out of a declaration.
            edits.extend(declarations.iter().map(|(_, t)| Edit::replace(t[0].range(), format!("({name})"))));
        }
    }
    (macros, edit::apply(text, edits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_calls_are_told_from_declarations_and_definitions() {
        let text = "int __VERIFIER_nondet_int(); int nondet_own() { return 1; }\n#define N nondet_uint()\n\
                    int f() { float nondet_float(); return __VERIFIER_nondet_int() * nondet_char() + nondet_own(); }";
        let calls = input_calls(&Outline::of(text.as_bytes()));
        assert_eq!(calls.iter().map(|call| &call.type_name).collect::<Vec<_>>(), ["uint", "int", "char"]);
    }

    #[test]
    fn only_undefined_checks_are_given_a_meaning() {
        let text =
            b"void __VERIFIER_assume(int); void reach_error() {} void f() { __VERIFIER_assume(1); reach_error(); }";
        let (macros, text) = define_checks(text, &Outline::of(text), "halt()");
        assert_eq!(macros, "#define __VERIFIER_assume(condition) ((condition) ? (void)0 : halt())\n");
        assert!(text.starts_with(b"void (__VERIFIER_assume)(int); void reach_error() {}"));
    }
}
