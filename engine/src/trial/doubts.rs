//! Why an analyzer may rightly differ from a run that is defined. What C leaves open is the interpreter's business.
//!
//! These tests are rough, and err towards doubt. That costs little, since only a reduced program must
//! pass them, and it keeps such a thing only if the finding needs it.

use std::collections::BTreeSet;

use anyhow::Result;

use super::bench::Bench;
use super::case::ProgramCase;
use super::certificate::Certificate;
use super::draft::Draft;
use crate::c::edit::{self, Edit};
use crate::c::grammar::Construct;
use crate::c::query::function_name;
use crate::c::syntax::Tree;
use crate::c::{Outline, annotations, lexer};
use crate::native::survey;
use crate::question::Listing;
use crate::semantics::Choice;

/// Where the analyzer may read another program than the compilers do.
pub fn of_reading(case: &ProgramCase, bench: &Bench) -> Result<BTreeSet<&'static str>> {
    let (text, outline, model) = (Draft::of(case).text, Outline::of(&case.pair.code), &bench.analyzer.adapter.model);
    let needs_definitions = !model.whole_library && survey::calls_built_ins(&outline)
        || model.own_headers && outline.includes_headers() && !takes_only_functions_from_headers(case, bench)?;
    Ok(those_that_apply([
        (asks_for_a_version(&text), "it depends on the version of C, of the compiler or of its library"),
        (needs_definitions, "it needs headers or built-ins that the analyzer may define otherwise"),
        (!annotations::ranges(&text).is_empty(), "it has an annotation that only an analyzer obeys"),
    ]))
}

/// A header's constants and types may rightly differ, and its functions may not. Those need no declaration to compile.
fn takes_only_functions_from_headers(case: &ProgramCase, bench: &Bench) -> Result<bool> {
    const ALIKE_EVERYWHERE: &[u8] = b"#include <stddef.h>\n";
    let listing = case.evaluating_every_condition();
    let text = listing.fill(&listing.code, |_, claim| format!("(void)({});", claim.condition));
    let tokens = lexer::tokens(&text);
    let includes = lexer::directives(&tokens).filter(|words| words[0].is("include"));
    let edits = includes.filter_map(|words| Some(Edit::delete(words[0].directive?..words.last()?.end())));
    let text = [ALIKE_EVERYWHERE, &survey::closed(&edit::apply(&text, edits.collect()))].concat();
    Ok(bench.native_for(case).compile(&text, false, &bench.context)?.iter().all(Result::is_ok))
}

/// For a claim that needs the analyzer to know just what each function does.
pub fn of_approximation(case: &ProgramCase, externals: &BTreeSet<String>, bench: &Bench) -> Option<&'static str> {
    let is_approximate = bench.analyzer.approximates_a_call(&case.pair.code, externals);
    is_approximate.then_some("it calls a function of which the analyzer has no full model")
}

/// What gives a program more than one execution, in an analyzer's eyes, even with its inputs pinned.
pub fn of_other_executions(certificate: &Certificate) -> BTreeSet<&'static str> {
    let reads_its_surroundings = [Choice::NoArguments, Choice::VolatileIsQuiet].map(|it| certificate.relies_on(it));
    those_that_apply([
        (certificate.relies_on(Choice::PrintingSucceeds), "it uses a part of the library that may vary"),
        (reads_its_surroundings.contains(&true), "it reads its arguments or something volatile"),
    ])
}

/// What keeps a fault from being one that the analyzer had to see.
pub fn of_fault(externals: &BTreeSet<String>) -> Option<&'static str> {
    let prints = externals.iter().any(|name| name.contains("put") || name.contains("printf"));
    prints.then_some("the fault may lie in printing")
}

/// A contradiction is about every execution, and the interpreter runs only one.
pub fn of_any_execution(warnings: &BTreeSet<String>) -> Option<&'static str> {
    let is_grave = |name: &String| name.contains("uninitialized") || name.contains("sequence");
    warnings.iter().any(is_grave).then_some("a compiler warns of an uninitialised or unsequenced use")
}

fn those_that_apply<const N: usize>(doubts: [(bool, &'static str); N]) -> BTreeSet<&'static str> {
    doubts.into_iter().filter_map(|(applies, doubt)| applies.then_some(doubt)).collect()
}

/// Not every analyzer can be told which C to read. Reduction expands such macros unless the bug needs them.
fn asks_for_a_version(text: &[u8]) -> bool {
    const PREFIXES: [&str; 6] = ["__STDC", "__GNUC", "__GLIBC", "__clang", "__has_", "__OPTIMIZE"];
    lexer::tokens(text).iter().any(|token| PREFIXES.iter().any(|prefix| token.text().starts_with(prefix)))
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
