//! `sherlock report` gives what can be filed as it is.

use crate::support::{Folder, installed};

/// CBMC 6.6 takes such an enum to be signed.
const ENUM: &str = "void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
enum S { A = 0, B = 1 };
int main(void) {
  enum S a = __VERIFIER_nondet_int() & 1;
  __VERIFIER_assert(a >= -128); //sherlock
}
";

/// Holds a wrong proof of the assertion in [`ENUM`] as finding 1, found with this program.
pub fn with_wrong_proof(analyzer: &str, program: &str) -> Folder {
    let folder = Folder::of_format_1();
    let record = folder.read("bug_files/1/finding.toml").replace("/usr/bin/clang", program);
    let record = record.replace("= \"clang\"", &format!("= \"{analyzer}\"")).replace("line = 9", "line = 6");
    folder.write("bug_files/1/finding.toml", record.replace("assertion = \"0\"", "assertion = \"a >= -128\""));
    folder.write("bug_files/1/strengthen.c", ENUM);
    folder.write("bug_files/1/initial.c", ENUM.replace("  __VERIFIER_assert(a >= -128); //sherlock", ""));
    folder
}

fn block<'a>(language: &str, report: &'a str) -> &'a str {
    report.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

#[test]
fn a_reports_own_program_and_command_print_what_it_quotes() {
    let cbmc = installed("cbmc");
    let report = with_wrong_proof("cbmc", cbmc.to_str().unwrap()).sherlock("report 1").exits(0);
    let report =
        report.says("**CBMC version:** 6").says("**Operating system:**").says("At line 6, the assertion").stdout;
    let (program, command) = (block("c", &report), block("sh", &report));
    assert!(program.contains("  assert(a >= -128);\n") && !program.contains("VERIFIER"), "{program}");
    assert!(command == "cbmc input.c\n" && !report.contains("harness"), "{report}");

    let empty = Folder::new();
    empty.write("input.c", program);
    let printed = empty.shell(&format!("PATH={}:$PATH; {command}", cbmc.parent().unwrap().display())).exits(0);
    block("text", &report).lines().fold(printed, |printed, line| printed.says(line)).says("a >= -128: SUCCESS");
}

#[test]
fn a_report_says_when_it_falls_back_on_the_harness_or_on_the_stored_run() {
    let folder = with_wrong_proof("cbmc", "./wrapper");
    folder.wrap("cbmc", "grep -q '\"question\"' input.c || sed -i 's/enum S a/unsigned a/' input.c; real \"$@\"");
    let report = folder.sherlock("report 1").exits(0).says("since the bug does not show in the usual idiom").stdout;
    assert!(block("c", &report).contains("\"question\"") && block("text", &report).contains("question: SUCCESS"));

    std::fs::remove_file(folder.path("wrapper")).unwrap();
    let report = folder.sherlock("report 1").exits(0).says("**This could not be run again:** the binary").stdout;
    assert_eq!(block("c", &report), folder.read("bug_files/1/input.c"));
}
