//! `sherlock export` gives a test that fails until the bug is mended. `benchmarks/exports.sh` uses the real harnesses.

use crate::reports::with_wrong_proof;
use crate::support::{Folder, PLAIN_SEED, installed};

/// Writes finding 1 as `test.c`, and returns the command that lit would run.
fn export_for_lit(folder: &Folder) -> String {
    let test = folder.sherlock("export 1").exits(0).stdout;
    folder.write("test.c", &test);
    let run: String = test.lines().filter_map(|line| line.strip_prefix("// RUN:")).collect();
    run.replace('\\', "").replace("%clang_analyze_cc1", "clang -cc1 -analyze").replace("%s", "test.c")
}

#[test]
fn a_lit_test_of_a_lost_proof_passes_on_the_baseline() {
    let folder = Folder::with_seed(PLAIN_SEED);
    // This build forgets the mask, and with it the range of x.
    folder.wrap("clang", "sed -i 's/ & 7//' input.c; real \"$@\"");
    let flags = "-o '' -s 1 -b 6 -j 1 -w 60 --skip-calibration --fail-on lost-proof --until-bug seed.c";
    folder.sherlock(&format!("-t clang --bin ./wrapper --baseline clang {flags}")).exits(2);
    assert_eq!(folder.kinds()[0], "lost-proof");
    folder.shell(&export_for_lit(&folder)).exits(0);
}

#[test]
fn a_lit_test_fails_until_clang_minds_the_conversion() {
    let folder = Folder::of_format_1();
    let run = export_for_lit(&folder);
    folder.shell(&run).exits(1).says("expected but not seen").says("REACHABLE");
    folder.shell(&format!("{run} -analyzer-config support-symbolic-integer-casts=true")).exits(0);
}

#[test]
fn several_files_need_a_folder_in_which_no_other_file_is_overwritten() {
    let cbmc = installed("cbmc");
    let folder = with_wrong_proof("cbmc", cbmc.to_str().unwrap());
    assert_eq!(folder.sherlock("export 1").exits(1).says("name a folder for them with --to DIR").stdout, "");
    folder.write("mine/test.desc", "mine");
    folder.sherlock("export 1 --to mine").exits(1).says("mine/test.desc is already there");
    assert!(folder.read("mine/test.desc") == "mine" && !folder.path("mine/main.c").exists());
    for _ in 0..2 {
        folder.sherlock("export 1 --to new/test").exits(0).says("main.c, test.desc");
    }

    let is_met = format!("{} new/test/main.c | grep -P \"$(sed -n 4p new/test/test.desc)\"", cbmc.display());
    folder.shell(&is_met).exits(1);
    // So would a CBMC answer that gave the enum its right type.
    folder.write("new/test/main.c", folder.read("new/test/main.c").replace("enum S a", "unsigned a"));
    folder.shell(&is_met).exits(0).says("a >= -128: FAILURE");
}

#[test]
fn a_build_without_the_bug_or_none_at_all_still_gives_a_test_but_with_a_warning() {
    for (program, why) in [("gcc", "does not show the bug now"), ("./gone", "was not found")] {
        let test = with_wrong_proof("gcc", program).sherlock("export 1").exits(0).says(why);
        test.says("dg-options \"-fanalyzer ")
            .says("__analyzer_eval(a >= -128); /* { dg-warning \"FALSE|UNKNOWN\" } */");
    }
}

#[test]
fn an_analyzer_without_a_format_gets_an_sv_comp_task_whose_verdict_is_true_of_its_program() {
    let folder = with_wrong_proof("cppcheck", "cppcheck");
    folder.sherlock("export 1 --to task").exits(0).says("an SV-COMP task");
    let task = folder.read("task/sherlock-1.yml");
    assert!(task.contains("property_file: properties/unreach-call.prp\n    expected_verdict: false\n"), "{task}");
    assert!(folder.read("task/properties/unreach-call.prp").contains("call(reach_error())"));
    folder.write("input.c", "int __VERIFIER_nondet_int(void) { return 128; }");
    folder.shell("gcc task/sherlock-1.c input.c && ./a.out").says("reach_error: Assertion");
}

#[test]
fn a_string_that_the_suite_would_obey_is_not_exported() {
    let folder = Folder::of_format_1();
    for file in ["bug_files/1/initial.c", "bug_files/1/strengthen.c"] {
        folder.write(file, folder.read(file) + "const char *order = \"first\\nRUN: touch obeyed\";\n");
    }
    assert_eq!(folder.sherlock("export 1").exits(1).says("for a directive").stdout, "");
}
