//! The newest releases of the analyzers, which `make test` installs, beside the system's own.

use crate::support::{Folder, INPUT, PLAIN_SEED};

/// The first that drops a loop's third iteration, and the first that defaults to C23.
const NEW_CLANG: u32 = 20;
const NEW_GCC: u32 = 15;

/// Clang takes `low` for `x`.
const NARROWING: &str = "unsigned char low = x;\n  if (low == 0) {\n    seen = x;\n  }";

fn program(statements: &str) -> String {
    format!(
        "{INPUT}int main(void) {{\n  int x = __VERIFIER_nondet_int(), seen = 0;\n  {statements}\n  return seen;\n}}\n"
    )
}

/// Returns `NAME@MAJOR` too.
fn with_newest(analyzer: &str, seed: &str) -> (Folder, String) {
    let folder = Folder::with_seed(seed);
    let major = folder.add_newest_release(analyzer);
    assert!(major >= if analyzer == "clang" { NEW_CLANG } else { NEW_GCC }, "`make test` gets a newer {analyzer}");
    (folder, format!("{analyzer}@{major}"))
}

#[test]
fn the_newest_clang_and_gcc_calibrate() {
    for analyzer in ["clang", "gcc"] {
        let (folder, release) = with_newest(analyzer, "");
        let diagnosis = &folder.sherlock(&format!("doctor --json {release}")).exits(0).json()[0];
        assert!(diagnosis["calibrated"] == true && diagnosis["dropped"][0].is_null(), "{diagnosis}");
    }
}

#[test]
fn a_loop_that_clang_leaves_on_purpose_is_no_finding() {
    let (folder, release) = with_newest("clang", "");
    folder.write("seeds/while.c", program("while (seen < x)\n    seen++;"));
    folder.write("seeds/both.c", program("for (int i = 0; i < 9 && i < x; i++)\n    seen += 2;"));
    folder.write("seeds/input.c", program("while (seen < 6 && __VERIFIER_nondet_int())\n    seen++;"));
    for analyzer in ["clang", &release] {
        folder.sherlock(&format!("-t {analyzer} -o '' -s 1 -1 -b 8 -w 60 seeds")).exits(0);
        assert!(folder.count(analyzer, "verdicts") > 0);
    }
    assert_eq!(folder.kinds(), [""; 0]);
}

#[test]
fn the_newest_clang_forgets_a_conversion_in_a_loop_and_the_report_lists_the_releases() {
    let (folder, release) =
        with_newest("clang", &program(&format!("for (int i = 0; i < 4; i++) {{\n  {NARROWING}\n}}")));
    folder.sherlock(&format!("-t {release} -o '' -s 1 -b 30 -w 60 seed.c")).exits(2);
    assert_eq!(folder.kinds(), ["soundness"]);
    folder.assert_reproduces(1);
    let report = folder.sherlock("report 1").exits(0).stdout;
    let rows = report.lines().skip_while(|line| !line.contains("## Releases")).filter(|line| line.ends_with("| yes |"));
    assert!(rows.count() == 2 && !report.contains("newest"), "{report}");
}

#[test]
fn the_newest_gcc_forgets_a_conversion_in_a_program_with_its_own_bool() {
    let seed = "long __VERIFIER_nondet_long(void);\ntypedef int bool;\n\
                int main(void) {\n  long wide = __VERIFIER_nondet_long();\n  bool seen = 0;\n  \
                if ((int)wide <= 0)\n    seen = wide > 0;\n  return seen;\n}\n";
    let (folder, release) = with_newest("gcc", seed);
    folder.write("sherlock.toml", format!("[[campaign]]\nanalyzer = 'gcc'\nbin = '{release}'\nseeds = 'seed.c'"));
    folder.sherlock("-o '' -s 1 -b 60 -w 60").exits(2);
    let [finding] = &folder.findings()[..] else { panic!("{:?}", folder.findings()) };
    assert!(finding["kind"] == "soundness" && finding["version"].as_str().unwrap().starts_with(&release[4..]));
    folder.assert_reproduces(1);
}

#[test]
fn a_report_says_first_that_the_newest_release_does_not_have_the_bug() {
    let (folder, _) = with_newest("gcc", PLAIN_SEED);
    folder.wrap("gcc", "grep -q '& 7' input.c && kill -SEGV $$; real \"$@\"");
    folder.sherlock("-t gcc --bin ./wrapper -o '' -b 1 -w 60 seed.c").exits(2);
    let report = folder.sherlock("report 1").exits(0).says("| no |").stdout;
    assert!(report.lines().nth(2).unwrap().contains("does not have this bug"), "{report}");
}

#[test]
fn a_release_that_is_not_installed_is_named_with_those_that_are() {
    let (folder, release) = with_newest("gcc", PLAIN_SEED);
    let installed = format!("Installed: {}.", &release[4..]);
    folder.sherlock("-t gcc@3 seed.c").exits(1).says("`sherlock get gcc@3` installs it").says(&installed);
    folder.sherlock(&format!("-t clang --bin {release} seed.c")).exits(1).says("is not a build of clang");
    folder.write("old.toml", "[[campaign]]\nanalyzer = 'gcc@3'");
    folder.sherlock(&format!("--config old.toml --bin {release} -b 1 -w 60 seed.c")).exits(0);
    let script = folder.sherlock(&format!("submit --dry-run --tasks 2 --time 1h -t {release} seed.c")).exits(0);
    script.says(folder.data_home().to_str().unwrap());
}

#[test]
fn a_run_refutes_what_cppcheck_calls_always_true() {
    let seed = "int main(void) {\n  unsigned a = 6;\n  unsigned long b = a - 7;\n  return b > 9;\n}\n";
    let folder = Folder::with_seed(seed);
    folder.sherlock("-t cppcheck -o '' -s 1 -b 60 -w 60 seed.c").exits(2);
    assert_eq!(folder.kinds(), ["soundness"]);
    folder.assert_reproduces(1);
    folder.shell("sh bug_files/1/command").says("[knownConditionTrueFalse]");
}
