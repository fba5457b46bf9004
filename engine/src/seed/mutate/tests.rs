use std::collections::BTreeSet;

use bstr::{BString, ByteSlice};

use super::Mutation;
use crate::c::{DIALECT, lexer};
use crate::process::{Child, Context, scratch};
use crate::seed::generate::{Omissions, Topics, program};
use crate::testing::rng;

fn generated(seed: u64) -> BString {
    program(&mut rng(seed), 10, Omissions::default(), Topics::default()).into()
}

fn mutant(mutation: Mutation, seed: u64) -> Option<BString> {
    mutation.apply(&generated(seed), &generated(1000 + seed), &mut rng(seed))
}

/// gcc's first error for each program that it refuses.
fn errors(programs: &[BString]) -> Vec<String> {
    let (folder, context) = (scratch().unwrap(), Context::default());
    let names: Vec<String> = (0..programs.len()).map(|index| format!("{index}.c")).collect();
    names.iter().zip(programs).for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let gcc = Child::new("gcc", folder.path(), std::time::Duration::from_secs(600)).args(DIALECT);
    let gcc = gcc.args(["-fsyntax-only", "-w", "-fmax-errors=1"]).args(names);
    let said = gcc.run(&context.stop, &context.other_cpu).unwrap().errors();
    said.lines().filter(|line| line.contains(".c:") && line.contains(" error: ")).map(str::to_owned).collect()
}

#[test]
fn each_mutation_finds_a_place_and_mostly_gives_c() {
    for mutation in Mutation::all() {
        let mutants: Vec<BString> = (0..20).filter_map(|seed| mutant(mutation, seed)).collect();
        let errors = errors(&mutants);
        assert!(
            mutants.len() >= 10 && 4 * errors.len() <= mutants.len(),
            "{mutation:?}, of {}: {errors:#?}",
            mutants.len()
        );
    }
}

#[test]
fn the_random_seed_decides_the_mutant() {
    for mutation in Mutation::all() {
        assert_eq!(mutant(mutation, 3), mutant(mutation, 3));
    }
}

#[test]
fn a_splice_brings_what_its_statements_need_under_names_that_are_free() {
    let program = "struct pair { char c; };\nint main(void) {\n  int a = 1;\n  return a;\n}\n";
    let donor = "struct pair { long low, high; };\nint unrelated;\nstatic long sum(struct pair p) { return p.low + p.high; }\n\
                 int main(void) {\n  struct pair a = {4711, 2};\n  a.low = sum(a);\n  return 0;\n}\n";
    let splice = |seed| Mutation::Splice.apply(program.as_bytes(), donor.as_bytes(), &mut rng(seed)).unwrap();
    let mutants: Vec<BString> = (0..20).map(splice).collect();
    assert_eq!(errors(&mutants), [""; 0]);
    assert!(mutants.iter().all(|mutant| mutant.contains_str("4711") && !mutant.contains_str("unrelated")));
    let has_the_call = mutants.iter().filter(|mutant| mutant.contains_str("static long sum")).count();
    assert!((1..20).contains(&has_the_call), "{has_the_call}");
}

#[test]
fn only_one_mutation_calls_the_system() {
    let words = |mutation| {
        let mutants = (0..60).filter_map(|seed| mutant(mutation, seed));
        let words = |text: BString| Vec::from_iter(lexer::tokens(&text).iter().map(|token| token.text().to_owned()));
        mutants.flat_map(words).collect::<BTreeSet<String>>()
    };
    let calls_it = |mutation| {
        words(mutation).iter().any(|word| ["open", "fopen", "socket", "putenv", "write"].contains(&&word[..]))
    };
    assert!(calls_it(Mutation::AddSystemCall) && !calls_it(Mutation::AddCall));
}

#[test]
fn what_is_no_program_gives_no_panic() {
    for text in ["", "int main(void) {}", "int x", "}{", "int main() { a: ; int \u{e9} = 1; }"] {
        for (mutation, seed) in Mutation::all().flat_map(|mutation| (0..4).map(move |seed| (mutation, seed))) {
            let mutant = mutation.apply(text.as_bytes(), text.as_bytes(), &mut rng(seed));
            assert_ne!(mutant, Some(text.into()));
        }
    }
}
