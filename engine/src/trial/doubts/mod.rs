//! What gcc, clang and the sanitizers all agree on, but C leaves open or an analyzer reads otherwise by design.
//!
//! These tests are rough, and err towards doubt. That costs little, since only a reduced program must
//! pass them, and it keeps such a thing only if the wrong proof needs it.

mod bytes;
mod closedness;
mod library;
mod order;

use std::collections::BTreeSet;

use anyhow::Result;
use bstr::ByteSlice;

pub use closedness::other_executions;

use super::bench::Bench;
use super::case::ProgramCase;
use super::draft::Draft;
use super::view::View;
use crate::c::Outline;
use crate::c::edit::{self, Edit};
use crate::c::grammar::{Construct, Field};
use crate::c::lexer;
use crate::c::query::{function_name, is_literal};
use crate::c::syntax::{Node, Tree};
use crate::native::survey;
use crate::question::Listing;

/// `replay` is the case's `reproduce.c`, and `warnings` are the compilers' for it.
pub fn of_native_run(
    case: &ProgramCase,
    replay: &[u8],
    warnings: &BTreeSet<String>,
    bench: &Bench,
) -> Result<BTreeSet<&'static str>> {
    let draft = Draft::of(case);
    let (outline, tree) = (Outline::of(&case.pair.code), Tree::parse(&draft.text)?);
    let mut view = View::new(&draft.text, &tree);
    let (shows_floats, absolutes) =
        (bytes::may_show_a_float(&view), library::calls_of(&view, &["abs", "labs", "llabs"]));
    if shows_floats || !absolutes.is_empty() {
        view.watch(&draft, &case.claim, bench.native, &bench.context)?;
    }
    let has_nan = view
        .operands()
        .into_iter()
        .flat_map(|operand| view.values(operand))
        .any(|value| value.as_float().is_some_and(f64::is_nan));
    // No sanitizer looks into the library.
    let overflows = absolutes
        .into_iter()
        .flat_map(|call| view.values(call))
        .any(|value| value.as_integer().is_some_and(|number| number < 0));
    let casts_a_function = view
        .all(Construct::TypeDescriptor)
        .flat_map(Node::descendants)
        .any(|part| part.is(Construct::AbstractFunctionDeclarator));
    let needs_definitions =
        survey::calls_built_ins(&outline) || bench.analyzer.adapter.model.own_headers && outline.includes_headers();
    let may_call_the_library = bench.analyzer.adapter.model.functions.iter().any(|name| outline.mentions(name));
    let doubts = [
        (
            may_call_the_library && bench.native.misdeclares_the_library(replay, &bench.context)?,
            "it declares a library function with another type",
        ),
        (
            bytes::may_show_an_address(&view) || bench.native.exposes_addresses(replay, &bench.context)?,
            "it turns an address into a number",
        ),
        (shows_floats && has_nan, "it may read the bits of a NaN"),
        (overflows, "it takes the absolute value of the least integer"),
        (library::needs_more_than_a_sign(&view), "it needs more than the sign of strcmp or memcmp"),
        (casts_a_function, "it may call a function through a pointer of another type"),
        (bytes::reads_as_another_type(&view), "it reads a number through a pointer to another type"),
        (bytes::may_leave_a_part(&view), "a pointer may run out of its member or row"),
        (
            outline.tokens.iter().any(|token| token.text().trim_matches('_') == "restrict"),
            "it may break the promise of a `restrict`",
        ),
        (may_compare_dead_addresses(&view), "it may compare a pointer to a local that is gone"),
        (order::matters(&view), "it may depend on the order of evaluation"),
        (has_overlapping_strings(&view), "it has string literals that may or may not share memory"),
        (asks_for_a_version(&draft.text), "it depends on the version of C, of the compiler or of its library"),
        (needs_definitions, "it needs headers or built-ins that the analyzer may define otherwise"),
    ];
    Ok(doubts
        .into_iter()
        .filter_map(|(applies, doubt)| applies.then_some(doubt))
        .chain(from_warnings(warnings))
        .collect())
}

/// What is cheap enough to look for after every step, and spoils any kind of finding.
pub fn of_any_step(case: &ProgramCase) -> Result<Option<&'static str>> {
    let draft = Draft::of(case);
    if !["mem", "strn"].iter().any(|start| draft.text.contains_str(start)) {
        return Ok(None);
    }
    let tree = Tree::parse(&draft.text)?;
    Ok(library::may_pass_null(&View::new(&draft.text, &tree)).then_some("it may pass null to the library"))
}

/// What keeps a memory fault from being one that the analyzer had to see.
pub fn of_fault(code: &[u8], externals: &BTreeSet<String>) -> Vec<&'static str> {
    let outline = Outline::of(code);
    let doubts = [
        (externals.iter().any(|name| name.contains("put") || name.contains("printf")), "the fault may lie in printing"),
        // The leak check does not look there.
        (
            ["_Thread_local", "thread_local", "__thread"].iter().any(|word| outline.mentions(word)),
            "it has a thread-local variable",
        ),
    ];
    doubts.into_iter().filter_map(|(applies, doubt)| applies.then_some(doubt)).collect()
}

/// A compiler may give a later object the same address. No sanitizer minds as long as it is only compared.
fn may_compare_dead_addresses(view: &View) -> bool {
    let lasts = |declaration: &Node| {
        let block = declaration.parent().filter(|parent| parent.is(Construct::CompoundStatement));
        declaration.parent() == Some(view.root)
            || declaration.text().starts_with("static")
            || block.and_then(Node::parent).is_some_and(|function| function_name(function) == "main")
    };
    let is_addressed = |declarator: Node| {
        let name = declarator.declared_name().map_or("", Node::text);
        let mut addresses = view.all(Construct::PointerExpression).filter(|node| node.operator() == "&");
        declarator.descendants().any(|part| part.is(Construct::ArrayDeclarator))
            || addresses
                .any(|address| address.descendants().any(|part| part.is(Construct::Identifier) && part.text() == name))
    };
    let compares = |node: Node| {
        ["==", "!="].contains(&node.operator())
            && !node.children().into_iter().any(|side| is_literal(side.unparenthesized()))
    };
    let short_lived =
        view.all(Construct::Declaration).chain(view.all(Construct::ParameterDeclaration)).filter(|node| !lasts(node));
    view.all(Construct::PointerDeclarator).next().is_some()
        && view.all(Construct::BinaryExpression).any(compares)
        && short_lived.flat_map(|declaration| declaration.fields(Field::Declarator)).any(is_addressed)
}

/// Not every analyzer can be told which C to read. Reduction expands such macros unless the bug needs them.
fn asks_for_a_version(text: &[u8]) -> bool {
    const PREFIXES: [&str; 6] = ["__STDC", "__GNUC", "__GLIBC", "__clang", "__has_", "__OPTIMIZE"];
    lexer::tokens(text).iter().any(|token| PREFIXES.iter().any(|prefix| token.text().starts_with(prefix)))
}

/// The sanitizers miss these, and analyzers rightly make of them what they like.
pub fn from_warnings(warnings: &BTreeSet<String>) -> Option<&'static str> {
    let is_grave = |name: &String| name.contains("uninitialized") || name.contains("sequence");
    warnings.iter().any(is_grave).then_some("a compiler warns of an uninitialised or unsequenced use")
}

/// The listing with other names for its functions, unless theirs are too short to mean anything.
/// An analyzer may take `error` or `panic` for a function that does not return.
pub fn renamed(listing: &Listing) -> Result<Option<Listing>> {
    let tree = Tree::parse(&listing.code)?;
    let functions = tree.root().descendants().filter(|node| node.is(Construct::FunctionDefinition));
    let names: BTreeSet<&str> = functions.map(function_name).filter(|name| name.len() > 2 && *name != "main").collect();
    let rename = |text: &[u8]| {
        let mentions = lexer::tokens(text).into_iter().filter(|token| names.contains(token.text()));
        edit::apply(
            text,
            mentions.map(|token| Edit::replace(token.range(), format!("own_{}_", token.text()))).collect(),
        )
    };
    let mut renamed = Listing { code: rename(&listing.code), questions: listing.questions.clone() };
    renamed
        .questions
        .iter_mut()
        .for_each(|(.., claim)| claim.condition = rename(claim.condition.as_bytes()).to_string());
    Ok((!names.is_empty()).then_some(renamed))
}

fn has_overlapping_strings(view: &View) -> bool {
    let fills_an_array = |literal: &Node| {
        literal
            .parent()
            .and_then(|parent| parent.field(Field::Declarator))
            .is_some_and(|declarator| declarator.is(Construct::ArrayDeclarator))
    };
    let literals = view.all(Construct::StringLiteral).filter(|literal| !fills_an_array(literal));
    // Backwards, so that a string sorts next to those that end with it.
    let contents = literals.filter_map(|literal| literal.text().split_once('"')).map(|(_, contents)| contents);
    let mut reversed: Vec<String> = contents.map(|contents| contents.chars().rev().collect()).collect();
    reversed.sort();
    reversed.windows(2).any(|pair| pair[1].starts_with(&pair[0]))
}

#[cfg(test)]
#[track_caller]
fn check(test: fn(&View) -> bool, doubtful: &[&str], clean: &[&str]) {
    for text in doubtful.iter().chain(clean) {
        let tree = Tree::parse(text.as_bytes()).unwrap();
        assert_eq!(test(&View::new(text.as_bytes(), &tree)), doubtful.contains(text), "{text}");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_an_address_that_may_be_dead_may_not_be_compared() {
        super::check(
            super::may_compare_dead_addresses,
            &[
                "int main() { int *p, *q; { int t; p = &t; } { int t; q = &t; } return p == q; }",
                "int *f(int a) { return &a; } int main() { return f(1) != f(2); }",
            ],
            &[
                "int g; int main() { int t[1], *p = t, *q = &g; return p == q; }",
                "int main() { { int t, *p = &t; return p != 0; } }",
            ],
        );
    }

    #[test]
    fn strings_may_share_memory_if_one_ends_the_other() {
        super::check(
            super::has_overlapping_strings,
            &[r#"char *p = "abc", *q = "x", *r = "abc";"#, r#"char *p = "abc", *q = "bc";"#],
            &[r#"char *p = "abc", *q = "ab";"#, r#"char p[] = "abc", *q = "abc";"#],
        );
    }
}
