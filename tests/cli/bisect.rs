//! `check` and `min` on other builds than the one that a finding was made with.

use crate::support::{CAST_SEED, Folder, PLAIN_SEED};

const CHECK: &str = "check --bisect --bin ./wrapper clang bug_files/1";
const REWORDED: &str = "real \"$@\" 2>&1 | sed 's/REACHABLE/reached/'";
/// With this option, Clang keeps the conversion that it forgets in [`CAST_SEED`].
const MENDED: &str = "real \"$@\" -Xclang -analyzer-config -Xclang support-symbolic-integer-casts=true";

fn with_a_crash() -> Folder {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("gcc", "grep -q '& 7' input.c && kill -SEGV $$; real \"$@\"");
    folder.sherlock("-t gcc --bin ./wrapper -o '' -b 1 -w 60 seed.c").exits(2);
    folder
}

#[test]
fn a_build_that_has_the_bug_is_bad() {
    let folder = Folder::with_clang_finding();
    folder.wrap("clang", "real \"$@\"");
    folder.sherlock(CHECK).exits(1).says("violated");
}

#[test]
fn a_build_that_has_mended_the_bug_is_good_even_if_it_gives_up_after_objecting() {
    let folder = Folder::with_clang_finding();
    folder.wrap("clang", MENDED);
    folder.sherlock(CHECK).exits(0).says("holds");

    let gives_up = "sed 's/Empty WorkList: yes/Empty WorkList: no/'";
    folder.wrap("clang", &format!("grep -q 'one = 1' input.c && {{ real \"$@\"; exit; }}\n{MENDED} 2>&1 | {gives_up}"));
    folder.sherlock(CHECK).exits(0);
    // Without an objection, giving up tells nothing.
    folder.wrap(
        "clang",
        &format!("grep -q 'one = 1' input.c && {{ real \"$@\"; exit; }}\nreal \"$@\" 2>&1 | {gives_up}"),
    );
    folder.sherlock(CHECK).exits(125).says("gave up");
}

#[test]
fn a_build_whose_messages_are_reworded_is_skipped_and_reduces_nothing() {
    let folder = Folder::with_clang_finding();
    folder.wrap("clang", REWORDED);
    folder.sherlock(CHECK).exits(125).says("is not calibrated");
    folder.sherlock(&format!("{CHECK} --skip-calibration")).exits(1);

    folder.sherlock("check --bisect gcc bug_files").exits(125).says("no findings for gcc");

    let before = folder.snapshot("bug_files/1");
    folder.sherlock("min 1 --bin ./wrapper").exits(1).says("is not calibrated");
    assert_eq!(folder.snapshot("bug_files/1"), before);
    folder.sherlock("min 1 --bin ./wrapper --skip-calibration").exits(0);
}

#[test]
fn a_finding_that_was_made_without_calibration_can_be_checked() {
    let folder = Folder::with_seed(CAST_SEED);
    folder.wrap("clang", REWORDED);
    folder.sherlock("-t clang --bin ./wrapper --skip-calibration -o '' -s 1 -b 5 -w 60 seed.c").exits(2);
    folder.sherlock(CHECK).exits(1);
}

#[test]
fn another_crash_or_one_that_comes_and_goes_is_skipped() {
    let (folder, check) = (with_a_crash(), "check --bisect --bin ./wrapper gcc bug_files/1");
    folder.sherlock(check).exits(1);
    folder.wrap("gcc", "kill -ABRT $$");
    folder.sherlock(check).exits(125).says("SIGABRT");
    let turn = folder.path("turn");
    // It crashes in every second exec: first in the odd ones, and then in the even ones.
    for start in ["rm -rf turn", "mkdir -p turn"] {
        folder.shell(start).exits(0);
        folder.wrap("gcc", &format!("mkdir {turn:?} 2>/dev/null && kill -SEGV $$; rmdir {turn:?}; real \"$@\""));
        folder.sherlock(check).exits(125).says("different answers");
    }
}

#[test]
fn no_build_has_any_of_no_findings() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("bug_files")).unwrap();
    assert_eq!(folder.sherlock("check --json gcc bug_files").exits(17).json(), serde_json::json!([]));
    folder.sherlock("check --bisect gcc bug_files").exits(0).says("holds no findings");
}
