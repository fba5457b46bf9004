//! Inputs of unusual shape, and text that must stay text on its way out.

use crate::support::{Folder, INPUT, PLAIN_SEED};

#[track_caller]
fn assert_witnessed(folder: &Folder) {
    let seed = &folder.sherlock("seeds --json seed.c").exits(0).json()[0];
    assert_eq!(seed["witnessed"], true, "{seed}");
}

/// Runs a command with little time to compute and little memory, so that it fails if it takes the square of its input.
fn within_limits(folder: &Folder, line: &str) -> crate::support::Ran {
    folder.shell(&format!("ulimit -t 30 && ulimit -d 300000 && {:?} {line}", env!("CARGO_BIN_EXE_sherlock")))
}

#[test]
fn guarded_headers_may_all_include_each_other() {
    let folder = Folder::with_seed(&format!("#include \"0.h\"\n{PLAIN_SEED}"));
    let all: String = (0..20).map(|other| format!("#include \"{other}.h\"\n")).collect();
    for number in 0..20 {
        folder.write(
            &format!("{number}.h"),
            format!("#ifndef H{number}\n#define H{number}\n{all}int g{number};\n#endif\n"),
        );
    }
    assert_witnessed(&folder);
}

#[test]
fn a_seed_may_ask_for_its_line_on_each_of_very_many() {
    // It ends before any compiler starts, which the limits would hit too.
    let folder = Folder::with_seed(&format!("{}#include \"large.h\"\n", "__LINE__,\n".repeat(200_000)));
    folder.write("large.h", vec![b' '; 17 << 20]);
    within_limits(&folder, "seeds seed.c").says("larger than the limit");
}

#[test]
fn a_long_chain_of_else_if_is_witnessed() {
    let chain: String = (0..400).map(|value| format!("  if (x == {value}) y = {value}; else\n")).collect();
    let main =
        format!("int main(void) {{\n  int x = __VERIFIER_nondet_int(), y = 0;\n{chain}  y = 1;\n  return y;\n}}\n");
    assert_witnessed(&Folder::with_seed(&format!("{INPUT}{main}")));
}

#[test]
fn cover_takes_a_long_chain_in_its_stride_and_refuses_an_endless_file() {
    let folder = Folder::new();
    let steps: String = (0..10_000).map(|state| format!("{state} {state} -> {0} {0}\n", state + 1)).collect();
    folder.write("chain.ttd", format!("10001 10001\n{steps}"));
    within_limits(&folder, "cover -f chain.ttd -a '10000|10000'").exits(0).says("with 1 thread");
    folder.shell("ln -s /dev/zero endless.ttd").exits(0);
    within_limits(&folder, "cover -f endless.ttd -a '0|0'").exits(1).says("larger than the limit of 16 MiB");
}

#[test]
fn a_crash_message_and_a_file_name_stay_text() {
    let (folder, name) = (Folder::new(), "a;=3+3;\x1b[2J.c");
    folder.write(name, PLAIN_SEED);
    folder.write("odd.toml", "extends = 'cbmc'\noutput.crash = ['oops: (.*)']");
    let message = r"printf 'oops: <img src=x> [y](z) \033[2J\n'";
    folder.wrap("cbmc", &format!("grep -q -s -- '& 7' \"$@\" && {{ {message}; exit 1; }}\nreal \"$@\""));
    folder.sherlock(&format!("-t odd.toml --bin ./wrapper -o '' -b 1 -w 60 '{name}'")).exits(2);

    let (report, rows) = (folder.read("bug_files/1/report.md"), folder.read("out.csv"));
    assert!(report.starts_with("# cbmc crashes on a valid program (`<img src=x> [y](z) \\033[2J`)"), "{report}");
    assert!(!report.contains('\x1b') && rows.contains(r#""a;'=3+3;\u{1b}[2J.c""#), "{rows}");
}

#[test]
fn a_findings_command_takes_the_callers_file() {
    let folder = Folder::with_clang_finding();
    folder.write("my.c", "int main(void) { int zero = 0; return 1 / zero; }");
    folder.shell("sh bug_files/1/command my.c 2>&1").exits(0).says("Division by zero");
}

#[test]
fn an_adapters_file_may_end_in_capitals() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.write("odd.TOML", "extends = 'cbmc'");
    folder.sherlock("-t odd.TOML -o '' -b 1 -w 60 seed.c").exits(0);
}

#[test]
fn what_a_kill_left_in_a_finding_is_swept_and_the_users_own_files_are_not() {
    let folder = Folder::of_format_1();
    let names = ["1/.tmpAb12Cd", "1/original/.tmpAb12Cd", "2/.tmpEf34Gh/input.c", "1/.tmp-notes"];
    names.iter().for_each(|name| folder.write(&format!("bug_files/{name}"), "x"));
    folder.sherlock("min 1 --bin /bin/false").exits(1);
    assert_eq!(names.map(|name| folder.path("bug_files").join(name).exists()), [false, false, false, true]);
}
