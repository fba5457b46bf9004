//! The questions with known answers, and the programs that ask them.

use crate::question::{Listing, QuestionId};

const HEAD: &str = "int __VERIFIER_nondet_int(void);\nint g;\n";
const MAIN: &str = "int main(void) {\n  int x = __VERIFIER_nondet_int(), one = 1;\n";

pub const HOLDS: &str = "holds";
pub const GLOBALS: &str = "globals";
pub const BATCH: &str = "a large batch";

/// Assertions that hold. A tool that folds the first away before its analysis gets the second.
/// That one has its own input and no join, so it is as easy at the end of a batch as at its start.
pub const TRUTHS: [&str; 2] =
    ["@one == 1@", "{ int y = __VERIFIER_nondet_int(); if (y > 5 && y < 9) { @y + 1 > 3@ } else return 0; }"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    Holds,
    Fails,
    /// It holds, but an analyzer need not see that or say so.
    NotRefuted,
}

/// One question. Its two pieces of code hold one assertion between them, written `@condition@`.
#[derive(Clone, Debug)]
pub struct Check {
    pub name: &'static str,
    pub functions: String,
    /// Statements of `main`, where `x` is an input and `one` is 1.
    pub statements: String,
    pub truth: Truth,
}

/// Some checks in one program.
pub struct Program {
    pub listing: Listing,
    /// Each with the id of its assertion.
    pub checks: Vec<(QuestionId, Check)>,
}

impl Check {
    pub fn new(name: &'static str, statements: &str, truth: Truth) -> Self {
        Self { name, functions: String::new(), statements: statements.to_owned(), truth }
    }

    pub fn condition(&self) -> &str {
        let code = if self.functions.contains('@') { &self.functions } else { &self.statements };
        code.split('@').nth(1).unwrap_or_default()
    }
}

impl Program {
    pub fn of(checks: &[Check]) -> Self {
        let functions: String = checks.iter().map(|check| check.functions.as_str()).collect();
        let statements: String = checks.iter().map(|check| format!("  {}\n", check.statements)).collect();
        let listing = Listing::marked(&format!("{HEAD}{functions}{MAIN}{statements}  return 0;\n}}\n"));
        // Assertions are numbered in the order of the text.
        let (in_functions, in_main): (Vec<_>, Vec<_>) = checks.iter().partition(|check| check.functions.contains('@'));
        Self { listing, checks: in_functions.into_iter().chain(in_main).cloned().enumerate().collect() }
    }
}

/// What shows whether verdicts are read at all. `truth` is one of [`TRUTHS`].
pub fn basic(truth: &str, has_one_verdict: bool) -> Vec<Check> {
    let mut checks = vec![
        Check::new(HOLDS, truth, Truth::Holds),
        Check::new("fails", "@x > 0@", Truth::Fails),
        Check::new("fails after another failure", "@x > 0@", Truth::Fails),
        // An analyzer that learns nothing from `x > 0` may still end the path at what is plainly false.
        Check::new("fails", "if (x < -9) {@one == 2@", Truth::Fails),
        Check::new("fails after another failure", "@one == 2@}", Truth::Fails),
        Check::new("unreachable", "if (one == 2) {@0@}", Truth::NotRefuted),
        Check::new(GLOBALS, "g = 7;@g != 7 || x > 3@", Truth::Fails),
        Check::new(GLOBALS, "@g == 7@", Truth::Holds),
    ];
    for _ in 0..20 {
        checks.push(Check::new(BATCH, truth, Truth::Holds));
        // With one verdict for a program, each failing assertion would take a run.
        checks.push(match has_one_verdict {
            true => Check::new(BATCH, truth, Truth::Holds),
            false => Check::new(BATCH, "@x > 6@", Truth::Fails),
        });
    }
    checks
}

pub fn global_alone() -> Listing {
    Program::of(&[Check::new(GLOBALS, "g = 7;@g == 7@", Truth::Holds)]).listing
}
