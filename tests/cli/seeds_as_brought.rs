//! Files from the analyzers' own test suites, and tasks of SV-COMP.

use std::path::Path;

use crate::support::Folder;

fn with_brought_seeds() -> Folder {
    let (folder, fixture) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/seeds-as-brought"));
    for file in fixture.read_dir().unwrap().flat_map(|kind| kind.unwrap().path().read_dir().unwrap()) {
        let path = file.unwrap().path();
        folder.write(path.strip_prefix(&fixture).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
    folder
}

#[test]
fn each_kind_of_seed_is_witnessed_and_a_task_counts_once() {
    let folder = with_brought_seeds();
    folder.write("pipeline.yml", "jobs: [build]\n");
    let reports = folder.sherlock("seeds --json .").exits(0).json();
    let read = reports.as_array().unwrap().iter().map(|seed| {
        (
            seed["path"].as_str().unwrap(),
            seed["usable"] == true,
            seed["witnessed"] == true,
            seed["rewritten"].is_string(),
        )
    });
    let expected = [
        ("./cbmc-uninitialised-input/seed.c", true, true, true),
        ("./clang-test-no-main/seed.c", true, true, true),
        ("./complex-local/seed.c", true, true, false),
        ("./cprover-assert/seed.c", true, true, true),
        ("./frama-interval/seed.c", true, true, true),
        ("./frama-show-each/seed.c", true, true, true),
        // Only gcc compiles it.
        ("./local-struct-with-vla/seed.c", true, false, false),
        ("./svcomp-ilp32/task.yml", true, true, false),
    ];
    assert_eq!(Vec::from_iter(read), expected);
}

#[test]
fn a_test_of_one_analyzer_serves_another_and_gives_no_false_report() {
    let folder = with_brought_seeds();
    folder.write("pointers.c", "int f(int *p, char **s) { int *q; __CPROVER_assert(q != p, \"\"); return p && *p; }");
    let seeds = "pointers.c clang-test-no-main frama-interval frama-show-each cbmc-uninitialised-input";
    let ran = folder.sherlock(&format!("-t cbmc -o '' -s 1 -1 -b 3 -w 60 {seeds}")).exits(0);
    assert!(!ran.stderr.contains("no witnesses") && !ran.stderr.contains("skipping"), "{}", ran.stderr);
    assert_eq!(folder.rows().len(), 15);
}

#[test]
fn a_task_that_cannot_be_used_says_why() {
    let folder = Folder::new();
    folder.write("a.c", "int main(void) { int x = 1; return x; }");
    folder.write("pipeline.yml", "jobs: [build]\n");
    folder.sherlock("seeds pipeline.yml").exits(1).says("is no task of SV-COMP: missing field `input_files`");
    folder.write("list.yml", "\u{feff}input_files:\r\n  - a.c\r\n");
    folder.write("two.yml", "input_files: [a.c, b.c]");
    folder.write("gone.yml", "input_files: gone.c");
    folder.write("odd.yml", "input_files: a.c\noptions: {data_model: LLP64}");
    let ran = folder.sherlock("seeds .").exits(0).says("4 seeds: 1 usable, 1 with a witness");
    ran.says("a task of 2 files").says("gone.c: cannot be read").says("LLP64, which is neither");
}

#[test]
fn a_test_that_is_invalid_on_purpose_is_refused_with_the_compilers_error() {
    let folder = Folder::new();
    let body = "{ struct s unset; int x; __CPROVER_assert(x, \"\"); return unset.a; }";
    folder.write("itself.c", format!("struct s {{ struct s inner[1]; int a; }}; int main(void) {body}"));
    folder.write("nested.c", format!("struct s {{ struct s {{ int b; }} inner; int a; }}; int main(void) {body}"));
    folder.write("unclosed.c", "int main(void){ if (\n#define X ) }\n");
    folder.sherlock("seeds .").says("3 seeds: 0 usable").says("incomplete").says("nested redefinition");
}
