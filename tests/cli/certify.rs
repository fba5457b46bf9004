//! `sherlock certify`, and what the interpreter's answer makes of a hit.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{CAST_SEED, Folder, Ran, finish, installed};

/// CBMC calls `f` before it reads `g`, and both compilers do so after.
const UNSPECIFIED: &str = "int g = 10; int f(void) { g = 20; return 1; } int main(void) { int r = g - f(); return r; }";
const ON_UNSPECIFIED: &str = "-t cbmc -o '' -s 1 -b 25 -w 60 seed.c";

/// With every program of the system's but Clang.
fn without_clang(folder: &Folder, line: &str) -> Ran {
    let programs = folder.path("programs");
    if std::fs::create_dir(&programs).is_ok() {
        for entry in installed("gcc").with_file_name("").read_dir().unwrap().flatten() {
            if !entry.file_name().to_string_lossy().contains("clang") {
                symlink(entry.path(), programs.join(entry.file_name())).unwrap();
            }
        }
    }
    finish(folder.command(line).env("PATH", programs))
}

#[test]
fn each_answer_has_its_exit_code_and_its_json() {
    let folder = Folder::new();
    for (body, code, expected) in [
        ("return -8 >> 1;", 0, json!({"answer": "defined", "ending": "exit", "status": 252})),
        ("int x = 0;\nreturn 1 / x;", 2, json!({"answer": "undefined", "line": 3, "clause": "C11 6.5.5p5"})),
        ("int x;\nreturn (long)&x & 1;", 3, json!({"answer": "unspecified", "line": 3, "rule": "address"})),
        ("__asm__(\"\");", 4, json!({"answer": "unsupported", "line": 2, "construct": "inline assembly"})),
        ("for (;;) {}", 4, json!({"construct": "it runs for more than 1000 steps"})),
    ] {
        folder.write("a.c", format!("int main(void) {{\n{body}\n}}\n"));
        let answer = folder.sherlock("certify --steps 1000 --json a.c").exits(code).json();
        expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(answer[key], *value, "{answer}"));
        folder.sherlock("certify --steps 1000 a.c").exits(code).says(answer["message"].as_str().unwrap());
    }
}

#[test]
fn the_data_model_gives_the_sizes_of_types() {
    let folder = Folder::with_seed("#include <stdlib.h>\nint main(void) { free(malloc(1)); return sizeof(size_t); }\n");
    folder.sherlock("certify seed.c").exits(0).says("exits with 8").says("pointers have 64");
    folder.sherlock("certify --data-model ilp32 seed.c").exits(0).says("exits with 4").says("pointers have 32");
}

#[test]
fn a_file_is_certified_with_its_headers_however_it_is_saved_or_named() {
    let folder = Folder::new();
    folder.write("src/near.h", "#define NEAR -8\n");
    folder.write("include/far.h", "#include <stdio.h>\n");
    let text = "#include \"near.h\"\r\n#include <far.h>\r\nint main(void) { printf(\"é%d\", NEAR >> 1); }\r\n";
    let utf_16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [("a.c", text.into()), ("-o b (1).txt", utf_16), ("@c.c", format!("\u{feff}{text}").into())] {
        folder.write(&format!("src/{name}"), bytes);
        let answer = folder.sherlock(&format!("certify --json -I include 'src/{name}'")).exits(0).json();
        assert_eq!(answer["output"], "é-4");
        assert!(answer["relies_on"].to_string().contains("right shift"), "{answer}");
    }
}

#[test]
fn what_cannot_be_certified_at_all_is_an_error_that_names_its_cause() {
    let folder = Folder::with_seed("int main(void) {\n  return missing;\n}\n");
    folder.sherlock("certify seed.c").exits(1).says("seed.c:2:10: error: use of undeclared identifier 'missing'");
    folder.sherlock("certify absent.c").exits(1).says("absent.c").says("No such file");
    without_clang(&folder, "certify seed.c").exits(1).says("sherlock get clang");
}

#[test]
fn a_finding_is_certified_and_its_report_says_what_it_relies_on() {
    let folder = Folder::with_clang_finding_in(CAST_SEED);
    assert_eq!(folder.findings()[0]["certificate"], "certified");
    folder.sherlock("certify bug_files/1/reproduce.c").exits(0).says("fails the assertion");
    assert!(
        folder.read("bug_files/1/report.md").contains("a conversion to a signed type that cannot hold the value wraps")
    );
}

#[test]
fn a_hit_that_needs_what_is_unsupported_is_kept_as_doubted_and_is_no_bug() {
    let folder = Folder::with_seed("int main(void) { _Atomic int x = 1; int y = 2; return y; }");
    let first_atomic = "$(grep -n -m 1 '_Atomic.*=' input.c | cut -d : -f 1)";
    let proves_what_follows = r#"'first && $3 > first { sub(/: (UNKNOWN|FAILURE).*/, ": SUCCESS") } 1'"#;
    folder.wrap("goto-analyzer", &format!("real \"$@\" | awk -v first={first_atomic} {proves_what_follows}"));
    folder.sherlock("-t goto-analyzer --bin ./wrapper --skip-calibration -o '' -s 1 -b 1 -w 60 seed.c").exits(0);
    assert_eq!(folder.sherlock("summary --json").json(), json!([]));
    folder.sherlock("summary").says("No bugs found.").says("1 doubted finding not shown");
    folder.sherlock("summary --all").says("Kept as doubted").says("unsupported at line");
    folder.sherlock("show 1").says("It is not certified");
    assert_eq!(folder.count("goto-analyzer", "bugs") + folder.count("goto-analyzer", "imprecisions"), 0);
}

#[test]
fn without_clang_a_hit_is_listed_apart_until_min_certifies_or_withdraws_it() {
    let on_a_true_bug = "-t gcc -o '' -s 1 -b 25 -w 60 seed.c";
    let true_bug =
        "int main(void) { union { int n; float f; } u = {-1}; float f = u.f; int same = f == f; return same; }";
    for (campaign, seed, afterwards) in
        [(on_a_true_bug, true_bug, json!("certified")), (ON_UNSPECIFIED, UNSPECIFIED, json!(null))]
    {
        let folder = Folder::with_seed(seed);
        let ran = without_clang(&folder, campaign).exits(2);
        assert_eq!(ran.stderr.matches("`sherlock get clang`").count(), 1, "{}", ran.stderr);
        assert_eq!(folder.findings()[0]["certificate"], "uncertified");
        assert!(!folder.sherlock("summary").says("uncertified").stdout.contains("No bugs"));
        without_clang(&folder, "min").exits(0).says("`sherlock get clang`");
        folder.sherlock("min").exits(0);
        assert_eq!(json!(folder.findings())[0]["certificate"], afterwards);
    }
}

#[test]
fn a_finding_from_before_the_interpreter_stays_listed_with_its_answer() {
    let folder = Folder::with_seed(UNSPECIFIED);
    without_clang(&folder, ON_UNSPECIFIED).exits(2);
    let mut record: toml::Table = folder.read("bug_files/1/finding.toml").parse().unwrap();
    record["evidence"].as_table_mut().unwrap().remove("certificate").unwrap();
    folder.write("bug_files/1/finding.toml", record.to_string());
    folder.sherlock("report 1").exits(0).says("may be false").says("order of evaluation");
    for _ in 0..2 {
        folder.sherlock("min 1").exits(0);
        assert_eq!(folder.sherlock("summary --json").json()[0]["certificate"], "refused");
        assert!(folder.read("bug_files/1/report.md").contains("order of evaluation"));
        folder.sherlock("check cbmc bug_files").exits(0).says("But reproduce.c is unspecified");
    }
}
