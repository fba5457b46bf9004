use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::SliceRandom;

use super::*;
use crate::analyzer::{Analyzer, Setting};
use crate::interrogate::Claim;
use crate::stand_ins::{c_adapter, for_each_assertion, program_case};
use crate::testing::rng;
use crate::trial::{Case, ProgramCase};

fn wrong_proof(statements: &str, condition: &str, options: &str) -> (Case, Fingerprint) {
    let mut adapter = c_adapter();
    adapter.causes = toml::from_str("exposing_options = '^-unroll'").unwrap();
    let analyzer = Analyzer::with_stand_in(adapter, "a", |input, _| for_each_assertion(input, "proved"));
    let setting = Setting::fixed(options.split_whitespace().map(str::to_owned).collect());
    let case =
        Case::Program(ProgramCase { setting, ..program_case(Claim::WrongProof, &format!("{statements}@"), condition) });
    let fingerprint = Fingerprint::of(&case, &analyzer).unwrap();
    (case, fingerprint)
}

fn groups_of(fingerprints: &[Fingerprint]) -> Vec<Vec<usize>> {
    group(&Vec::from_iter(fingerprints.iter().map(Fingerprint::keys)))
}

#[test]
fn the_groups_do_not_depend_on_the_order_and_one_more_example_splits_none() {
    for seed in 0..50 {
        let mut rng = rng(seed);
        let mut keys = || Vec::from_iter((0..rng.random_range(0..3)).map(|_| Key::of(rng.random_range(0..40))));
        let examples: Vec<Vec<Key>> = (0..30).map(|_| keys()).collect();
        let groups_in = |order: &[usize]| -> BTreeSet<BTreeSet<usize>> {
            let groups = group(&Vec::from_iter(order.iter().map(|index| examples[*index].clone())));
            groups.iter().map(|members| members.iter().map(|member| order[*member]).collect()).collect()
        };
        let mut order = Vec::from_iter(0..examples.len());
        let all = groups_in(&order);
        order.shuffle(&mut rng);
        assert_eq!(groups_in(&order), all);
        assert!(groups_in(&order[1..]).iter().all(|fewer| all.iter().any(|group| fewer.is_subset(group))));
        assert!(all.len() > 1 && all.len() < examples.len());
    }
}

#[test]
fn what_only_carries_a_value_and_an_option_that_only_exposes_split_no_cause() {
    let fingerprints = [
        ("int a = 300;", "(char)a > 99", ""),
        ("struct { int m; } s = {-1}; while (s.m > 0) ;", "s.m < 1u", "-unroll 4"),
        ("int a = 300;", "(char)a > 99", "-octagons"),
        ("int a = 0; *&a = 1;", "a < 1", ""),
        ("int a = 0;", "a > 2.0 || 0", ""),
        ("union { int m; } u = {0};", "u.m > 0 && 1", ""),
    ];
    let fingerprints =
        fingerprints.map(|(statements, condition, options)| wrong_proof(statements, condition, options).1);
    assert_eq!(groups_of(&fingerprints), [vec![0, 1], vec![2], vec![3], vec![4, 5]]);
}

#[test]
fn an_option_that_mends_two_examples_joins_them_and_a_release_that_mends_only_one_parts_them() {
    let [mut cast, mut complement] =
        ["(char)a > 99", "~a != 0"].map(|condition| wrong_proof("int a = 1;", condition, "").1);
    assert_eq!(groups_of(&[cast.clone(), complement.clone()]).len(), 2);
    (cast.mending_options, complement.mending_options) = (vec!["-casts".into()], vec!["-casts".into()]);
    let unmended = Fingerprint { mending_options: Vec::new(), ..cast.clone() };
    assert_eq!(groups_of(&[cast, complement, unmended]), [vec![0, 1], vec![2]]);

    let lasting = wrong_proof("int a = 1;", "(char)a > 99", "").1;
    let mended = Fingerprint { mending_releases: vec!["2.0".into()], ..lasting.clone() };
    assert_eq!(groups_of(&[lasting.clone(), mended.clone()]).len(), 2);
    assert_eq!(lasting.hints(), mended.hints());
}

#[test]
fn the_top_frames_are_those_of_the_analyzer_in_every_way_of_printing_them() {
    let llvm = " #0 0x00007ff5a64a5291 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (libLLVM-14.so.1+0xea5291)
 #1 0x00007ff5a545b050 (libc.so.6+0x3c050)
 #2 0x00007ff5ae7db130 ento::(anonymous namespace)::fold(int) (libclang-cpp.so.14+0x27db130)
 #3 0x00007ff5ae817ec7 ento::visit(int) (libclang-cpp.so.14+0x2817ec7)
 #4 0x00007ff5ae817b74 main (clang+0x17b74)";
    let gdb = "#0  0x00007ffff7a8aeec in raise () from /lib/libc.so.6\n#1  fold (x=1) at a.c:3
#2  0x0000555555555171 in fold (x=2) at a.c:4\n#3  0x0000555555555199 in visit () at a.c:9";
    let gcc =
        "0x1b2c3d4 internal_error(char const*, ...)\n\t../gcc/diagnostic.cc:9\n0x11 ana::fold(int)\n0x12 ana::visit()";
    let ocaml = "Raised at Stdlib.failwith in file \"stdlib.ml\"\n  Called from Eva.fold in file\n  Called from Eva.visit in file";
    for (output, frames) in [
        (llvm, ["ento::(anonymous namespace)::fold", "ento::visit"]),
        (gdb, ["fold", "visit"]),
        (gcc, ["ana::fold", "ana::visit"]),
        (ocaml, ["Eva.fold", "Eva.visit"]),
    ] {
        assert_eq!(top_frames(output), frames);
    }
    let glibc = |base: &str| format!("cbmc(+0x5e034a) [0x{base}e034a]\ncbmc(+0x10b40c) [0x{base}0b40c]\n");
    assert_eq!([glibc("7f9a363"), glibc("7fd8331")].map(|output| top_frames(&output)), [["+34a", "+40c"]; 2]);
}

#[test]
fn a_title_says_where_the_fault_shows() {
    for (statements, condition, expected) in [
        ("int a = -6;", "a % 8 >= 0", "the operator % gives a wrong value"),
        (
            "int a = 1; if (a > 0 || a < 0) return 0;",
            "0",
            "a condition with the operator || rules out executions that meet it",
        ),
        ("int a; void *p = &a;", "&a != p", "two equal pointers are taken to differ"),
        ("main();", "0", "code after a recursive call is taken for unreachable"),
    ] {
        let (case, fingerprint) = wrong_proof(statements, condition, "");
        assert_eq!(title(&case, &fingerprint).unwrap(), expected);
    }
}

#[test]
fn a_hypothesis_is_the_program_without_the_effect_of_its_suspect() {
    for (statements, gone, expected) in [
        ("struct { int m : 3; } a = {9};", ": 3", "a value stored in a bit-field is not truncated"),
        ("int b = 300; char a = b;", "char", "a conversion from int to signed char is taken to keep the value"),
        ("int a = 0; *&a = 9;", "= 9", "a write through a pointer is ignored"),
        ("int a = 0; memset(&a, 9, 1);", "memset", "the effect of a call of memset is ignored"),
    ] {
        let (case, fingerprint) = wrong_proof(statements, "1 < 0", "");
        let guess = hypothesis(case.program().unwrap(), &fingerprint).unwrap().unwrap();
        assert!(guess.title == expected && !guess.case.pair.code.to_string().contains(gone), "{}", guess.title);
    }
}
