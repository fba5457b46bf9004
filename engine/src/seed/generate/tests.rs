use std::collections::BTreeSet;
use std::process::Command;

use super::{Ingredient, Omission, Omissions, Topic, Topics, program};
use crate::c::lexer::{self, Class};
use crate::c::syntax::Tree;
use crate::c::{DIALECT, edit};
use crate::testing::rng;

fn programs(count: u64, fuel: u32) -> Vec<String> {
    (0..count).map(|seed| program(&mut rng(seed), fuel, Omissions::default(), Topics::default())).collect()
}

fn names(text: &str, feature: Ingredient) -> bool {
    let header = text.lines().next().unwrap().strip_prefix("// Features: ").unwrap();
    header.split(", ").any(|name| name == feature.name())
}

#[test]
fn the_random_seed_decides_the_program() {
    let texts = programs(20, 14);
    assert_eq!(texts, programs(20, 14));
    assert!(texts.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn size_grows_with_fuel() {
    let sizes = [1, 14, 60, 500].map(|fuel| programs(10, fuel).concat().lines().count());
    assert!(sizes.windows(2).all(|pair| 2 * pair[0] < pair[1]), "{sizes:?}");
}

#[test]
fn each_feature_occurs_in_some_programs_but_not_most() {
    let texts = programs(300, 14);
    for feature in Ingredient::all() {
        let count = texts.iter().filter(|text| names(text, feature)).count();
        assert!((1..150).contains(&count), "{feature:?} occurs {count} times");
    }
}

#[test]
fn a_construct_occurs_exactly_when_its_feature_is_named() {
    let marks = [
        (Ingredient::Enums, "LOW"),
        (Ingredient::Recursion, "descend"),
        (Ingredient::FunctionPointers, "action"),
        (Ingredient::VariableArrays, "sizeof(row"),
        (Ingredient::Complex, "_Complex"),
        (Ingredient::Int128, "__int128"),
        (Ingredient::LongDouble, "long double"),
        (Ingredient::Generic, "_Generic"),
        (Ingredient::Cleanup, "cleanup("),
        (Ingredient::Varargs, "va_start"),
        (Ingredient::OverflowBuiltins, "_overflow("),
    ];
    for text in [programs(100, 1), programs(200, 14)].concat() {
        for (feature, mark) in marks {
            assert_eq!(names(&text, feature), text.contains(mark), "{feature:?} in\n{text}");
        }
    }
}

#[test]
fn programs_are_self_contained_and_read_few_inputs() {
    for text in programs(200, 14) {
        assert!(!text.contains("#include") && text.contains("int main(void) {"), "{text}");
        assert!(!Tree::parse(text.as_bytes()).unwrap().root().has_error(), "{text}");
        assert!((1..=4).contains(&text.matches("= __VERIFIER_nondet_").count()), "{text}");
    }
}

#[test]
fn what_is_omitted_is_rare_or_gone() {
    let with = |mark: &str, omitted: Omissions| {
        let texts = (0..200).map(|seed| program(&mut rng(seed), 14, omitted, Topics::default()));
        texts.filter(|text| text.contains(mark)).count()
    };
    for (omission, mark) in [
        (Omission::Feature(Ingredient::Unions), "union"),
        (Omission::Feature(Ingredient::Int128), "__int128"),
        (Omission::Feature(Ingredient::Heap), "alloc("),
        (Omission::Library, "extern int str"),
        (Omission::Logic, "||"),
        (Omission::Conversions, "nondet_ulong"),
    ] {
        assert!(with(mark, Omissions::default()) > 2 && with(mark, [omission].into_iter().collect()) == 0, "{mark}");
    }
    assert_eq!(with("int main(void)", Omissions::all()), 200);
}

/// Gives each program's numbered names, and its `main`, a suffix of their own.
fn renamed(text: &str, suffix: usize) -> String {
    let is_numbered = |word: &str| word.starts_with(char::is_alphabetic) && word.ends_with(char::is_numeric);
    let mut words = lexer::tokens(text.as_bytes());
    words.retain(|word| word.class == Class::Word && (word.is("main") || is_numbered(word.text())));
    let edits = words.iter().map(|word| edit::Edit::insert(word.end(), format!("_{suffix}")));
    edit::apply(text.as_bytes(), edits.collect()).to_string()
}

/// One program that runs each of `texts` on a few inputs, and prints what it returns.
fn joined(texts: &[String]) -> String {
    let mut whole = String::from_iter(texts.iter().enumerate().map(|(index, text)| renamed(text, index)));
    whole += "int printf(const char *, ...); static int drawn;\n";
    for declaration in BTreeSet::from_iter(texts.iter().flat_map(|text| text.lines())) {
        if let Some(input) = declaration.strip_prefix("extern ").filter(|it| it.contains("nondet")) {
            whole += &format!("{} {{ return drawn++ * 7 % 11 - 2; }}\n", input.trim_end_matches(';'));
        }
    }
    let calls = (0..texts.len()).map(|index| format!("printf(\"{index}: %d\\n\", main_{index}());\n"));
    whole + &format!("int main(void) {{ for (int pass = 0; pass < 8; pass++) {{\n{}}} }}\n", String::from_iter(calls))
}

#[test]
fn a_program_on_each_topic_runs_clean_under_the_sanitizers_and_alike_under_both_compilers() {
    let on = |(number, topic): (u64, Topic)| {
        program(&mut rng(number), 5, Omissions::default(), [topic].into_iter().collect())
    };
    let (folder, texts) = (tempfile::tempdir().unwrap(), Vec::from_iter((0..).zip(Topic::all()).map(on)));
    std::fs::write(folder.path().join("all.c"), joined(&texts)).unwrap();
    let run = |program: &str, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).current_dir(folder.path()).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && errors.is_empty(), "{program}: {errors}");
        String::from_utf8(output.stdout).unwrap()
    };
    let outputs = ["gcc", "clang"].map(|compiler| {
        let flags = [
            "-w",
            "-fsanitize=address,undefined,float-cast-overflow",
            "-fno-sanitize=signed-integer-overflow",
            "-fwrapv",
        ];
        run(compiler, &[DIALECT, &flags, &["all.c", "-o", "all", "-lm"]].concat());
        run(&folder.path().join("all").display().to_string(), &[])
    });
    assert_eq!(outputs[0].lines().count(), 8 * texts.len());
    assert_eq!(outputs[0].lines().zip(outputs[1].lines()).find(|(gcc, clang)| gcc != clang), None);
}
