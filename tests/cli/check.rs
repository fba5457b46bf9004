//! `check` and `equalize`, on our folders, the original tool's, and ones made by hand.

use crate::support::{Folder, INPUT};

/// In the original tool's format, with an assertion that follows the one it shares.
fn original_tools_folder() -> Folder {
    let header = "#include <assert.h>\n    extern void __VERIFIER_assume(int cond);\n    \
                  #define __CBMC_assert(cond) __CPROVER_assert((cond), \"assertion\"); __CPROVER_assume(cond)\n";
    let program = |added: &str| {
        format!(
            "{header}{INPUT}int main() {{\n  int x = __VERIFIER_nondet_int() & 3;\n{added}  assert(x < 4);\n\
                 __CBMC_assert((x < 4) && (x >= 0)); //i_code:8734\n  return 0;\n}}\n"
        )
    };
    let folder = Folder::new();
    folder.write("bug_files/1/initial.c", program(""));
    folder.write(
        "bug_files/1/strengthen.c",
        program("__CBMC_assert(x != 2); //i_code:11\n__VERIFIER_assume(x > 0); //i_code:902\n"),
    );
    folder.wrap(
        "cbmc",
        "if grep -q 'assume(x > 0)' input.c; then real \"$@\" | sed 's/: SUCCESS$/: FAILURE/'; else real \"$@\"; fi",
    );
    folder
}

#[test]
fn exit_codes_are_the_originals_or_those_of_git_bisect() {
    let folder = original_tools_folder();
    for (arguments, plain, for_bisect) in [
        ("--bin ./wrapper cbmc bug_files/1", 0, 1),
        ("-o '--unwind 2' cbmc bug_files/1", 17, 0),
        ("--bin /bin/false cbmc bug_files/1", 124, 125),
        ("--bin ./absent cbmc bug_files/1", 124, 125),
        ("-o --no-such-option cbmc bug_files/1", 124, 125),
        ("cbmc absent", 124, 125),
        ("nonesuch bug_files/1", 124, 125),
    ] {
        folder.sherlock(&format!("check {arguments}")).exits(plain);
        folder.sherlock(&format!("check --bisect {arguments}")).exits(for_bisect);
    }
}

#[test]
fn all_of_bug_files_is_checked_against_a_build() {
    let folder = original_tools_folder();
    folder.write("bug_files/2/initial.c", "int main(void) {\n__VERIFIER_assert(1 > 2);\n__VERIFIER_assert(1);\n}\n");
    folder
        .write("bug_files/2/weaken.c", "int main(void) {\n__VERIFIER_assert(1 > 2);\n__VERIFIER_assert(1 || 0);\n}\n");
    folder.sherlock("check --bin ./wrapper cbmc bug_files").exits(0).says("This build has 1 of 2 findings.");
    folder.sherlock("check cbmc bug_files").exits(17);

    folder.write("bug_files/3/initial.c", "int a;\n");
    folder.write("bug_files/3/weaken.c", "int b;\n");
    let results = folder.sherlock("check --json --bin ./wrapper cbmc bug_files").exits(0).says("not a pair").json();
    let outcomes: Vec<_> = results
        .as_array()
        .unwrap()
        .iter()
        .map(|result| (result["id"].as_u64().unwrap(), result["outcome"].as_str().unwrap()))
        .collect();
    assert_eq!(outcomes, [(1, "violated"), (2, "holds"), (3, "error")]);
}

#[test]
fn equalize_pads_in_place_once_and_leaves_other_files_alone() {
    let (folder, line) = (original_tools_folder(), "equalize bug_files/1/initial.c bug_files/1/strengthen.c");
    folder.sherlock(line).exits(0);
    let (initial, transformed) = (folder.read("bug_files/1/initial.c"), folder.read("bug_files/1/strengthen.c"));
    assert_eq!(initial.lines().count(), transformed.lines().count());
    assert!(
        initial
            .lines()
            .zip(transformed.lines())
            .all(|(old, new)| old == new || old.is_empty() && new.contains("i_code"))
    );
    folder.sherlock(line).exits(0);
    folder.sherlock("check --bin ./wrapper cbmc bug_files/1").exits(0);

    folder.write("other.c", "int other;\n");
    folder.sherlock("equalize bug_files/1/initial.c other.c").exits(1).says("not a pair");
    assert_eq!(folder.read("bug_files/1/initial.c"), initial);
}

#[test]
fn a_crash_found_with_one_build_is_seen_to_be_fixed_in_another() {
    let folder = Folder::with_seed("int main(void) { int x = 1; return x; }");
    folder.wrap("cbmc-5.12", "grep -q 'assert(0' input.c && kill -ABRT $$; real \"$@\"");
    folder.sherlock("-t cbmc --bin ./wrapper -o '' -b 5 -w 60 seed.c").exits(2);
    assert_eq!(folder.findings()[0]["version"], "5.12");
    folder.sherlock("check --bin ./wrapper cbmc bug_files/1").exits(0).says("SIGABRT");
    folder.sherlock("check cbmc bug_files/1").exits(17).says("does not crash");
}

#[test]
fn the_relation_between_two_files_from_elsewhere_is_read_and_checked() {
    let folder = Folder::new();
    let program = |question: &str| {
        format!(
            "int nondet_int();\nint main() {{\n int x = nondet_int() & 1;\n{question}; //i_code:1\n__VERIFIER_assert(x > 0); //i_code:2\n}}\n"
        )
    };
    folder.write("both/initial.c", program("__CBMC_assert(x < 3)"));
    folder.write("both/weaken-invariant.c", program("__VERIFIER_assume(x <= 3)"));
    folder.sherlock("check cbmc both").exits(17);
    folder.sherlock("equalize both/initial.c both/weaken-invariant.c").exits(0);
    folder.write("backwards/initial.c", program("__VERIFIER_assume(x >= 1)"));
    folder.write("backwards/strengthen.c", program("__VERIFIER_assume(x >= 0)"));
    folder.sherlock("check cbmc backwards").exits(124).says("not one that strengthen.c may make");
    folder.sherlock("check --bisect cbmc").exits(128);
}
