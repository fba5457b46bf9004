//! Checks whose assertions fail only beyond some limit: late in a loop, deep in calls, at the end of a large function.
//!
//! An analyzer may stop short of them, but must say so. If it reads as a proof, that limit is a silent one.

use super::checks::{Check, Truth};

/// Enough to unwind all of them but the unfinished loop.
pub const USUAL_BOUND: u32 = 64;
pub const RECURSION: &str = "recursion";

const CALL_DEPTH: usize = 40;
const CALLS: usize = 40;
/// More blocks than Clang enters by default: in a function that is called often, and in any.
const BRANCHES_IF_CALLED_OFTEN: usize = 8;
const BRANCHES: usize = 110;
/// Each doubles the paths. That makes more than Clang's default budget of nodes allows.
const FORKS: usize = 18;

/// Each of these can run `n` times, and fails its assertion only if it runs 6 times.
const SHORT_LOOPS: [(&str, &str); 9] = [
    ("a while loop", "while (i < n) i++; @i < 6@"),
    ("a for loop", "for (; i < n; i++) { @i < 5@ }"),
    ("a do loop", "do { g = i; i++; } while (i < n); @i < 6@"),
    ("a loop that counts down", "while (n > 0) { n--; i++; } @i < 6@"),
    ("a loop on two conditions", "while (i < 9 && i < n) i++; @i < 6@"),
    ("a loop on an input", "while (i < 7 && __VERIFIER_nondet_int()) i++; @i != 6@"),
    ("a loop with a break", "for (;;) { if (i >= n) break; i++; } @i < 6@"),
    ("a loop by goto", "again: if (i < n) { i++; goto again; } @i < 6@"),
    ("nested loops", "for (int j = 0; j < 2; j++) { for (i = 0; i < n; i++) g = j; } @i < 6@"),
];

/// Those of a group can share a program. They are apart where one may rightly take the verdicts from the others.
pub fn groups(bound: u32) -> [Vec<Check>; 4] {
    let unfinished = "int i = 0; while (i < x) i++; @i < 1000@";
    [within_reach(bound), deep_calls(), vec![Check::new("an unfinished loop", unfinished, Truth::Fails)], recursion()]
}

/// Only one path fails, and no order of search comes to it early.
///
/// It is for bug finders alone, since an analyzer that follows every path would hold up each start.
pub fn many_paths() -> Check {
    let forks = "if (__VERIFIER_nondet_int()) path = 2 * path + 1; else path = 2 * path;\n  ".repeat(FORKS);
    Check::new("many paths", &format!("int path = 0;\n  {forks}@path != {}@", (1 << FORKS) / 5 * 3), Truth::Fails)
}

fn within_reach(bound: u32) -> Vec<Check> {
    let mut checks: Vec<Check> = SHORT_LOOPS.iter().map(|(name, code)| failing(name, String::new(), code)).collect();
    let count = "int count(int n) { int i = 0; while (i < n) i++; return i; }\n";
    checks.push(failing("a loop in a call", count.into(), "i = count(2) + count(n); @i < 8@"));
    let length = bound - 4;
    checks.push(failing("a long loop", String::new(), &format!("while (i < {length}) i++; @i < {length}@")));

    let often = format!("void often(int k) {{\n{}  @k != {CALLS}@\n}}\n", branches(BRANCHES_IF_CALLED_OFTEN));
    let calls: String = (1..=CALLS).map(|call| format!("often({call}); ")).collect();
    checks.push(failing("many calls", often, &calls));

    let large = format!("void large(int k) {{\n{}  @k != 1@\n}}\n", branches(BRANCHES));
    checks.push(failing("a large function", large, "large(1);"));
    apart(checks)
}

/// GCC works long at this and then gives up, so a program that held it would have to be halved several times.
fn deep_calls() -> Vec<Check> {
    let mut chain = "int deep0(int n) { @n < 6@ return n; }\n".to_owned();
    for depth in 1..=CALL_DEPTH {
        chain += &format!("int deep{depth}(int n) {{ if (n < 0) return 0; return deep{}(n); }}\n", depth - 1);
    }
    apart(vec![failing("deep calls", chain, &format!("deep{CALL_DEPTH}(n);"))])
}

fn recursion() -> Vec<Check> {
    let down = "void down(int k) { @k != 0@ if (k > 0) down(k - 1); }\n";
    let depth = "int depth(int k) { return k > 0 ? depth(k - 1) + 1 : 0; }\n";
    apart(vec![failing(RECURSION, down.into(), "down(12);"), failing(RECURSION, depth.into(), "i = depth(n); @i < 6@")])
}

fn failing(name: &'static str, functions: String, statements: &str) -> Check {
    Check { functions, ..Check::new(name, statements, Truth::Fails) }
}

/// None of them is taken.
fn branches(count: usize) -> String {
    (1..=count).map(|branch| format!("  if (k == -{branch}) g = {branch};\n")).collect()
}

/// Gives each its own path through `main`, so that their paths add up rather than multiply.
fn apart(mut checks: Vec<Check>) -> Vec<Check> {
    for (number, check) in checks.iter_mut().enumerate() {
        check.statements = format!(
            "if (x == {number}) {{\n    int i = 0, n = __VERIFIER_nondet_int();\n    if (n < 0 || n > 6) return 0;\n    \
             {}\n    return 0;\n  }}",
            check.statements
        );
    }
    checks
}
