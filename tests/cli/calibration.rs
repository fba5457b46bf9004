//! Silent limits, options that a build cannot take, and what `doctor` says of both.

use crate::support::{Folder, PLAIN_SEED};

#[test]
fn a_silent_limit_stops_a_campaign_before_it_starts() {
    let clang = include_str!("../../config/analyzers/clang.toml");
    let folder = Folder::with_seed(PLAIN_SEED);
    // Each is a limit that Clang really has by default.
    for (lifted, by_default, check) in [
        ("max-inlinable-size=1000000", "max-inlinable-size=100", "a large function"),
        ("max-times-inline-large=1000000", "max-times-inline-large=32", "many calls"),
        ("-analyzer-inline-max-stack-depth=1000", "-analyzer-inline-max-stack-depth=5", "deep calls"),
    ] {
        assert!(clang.contains(lifted));
        folder.write("limited.toml", clang.replace(lifted, by_default));
        folder.sherlock("-t limited.toml -b 1 -w 60 seed.c").exits(1).says(&format!("check \"{check}\""));
    }
    folder.wrap("clang", "real \"$@\" 2>&1 | sed 's/Empty WorkList: no/Work list empty: no/'");
    folder.sherlock("-t clang --bin ./wrapper -b 1 -w 60 seed.c").exits(1).says("check \"many paths\"");
    folder.write("recursive.toml", "extends = 'goto-analyzer'\nwaive = []");
    folder.sherlock("-t recursive.toml -b 1 -w 60 seed.c").exits(1).says("check \"recursion\"");
    assert!(!folder.path("campaigns").exists());
}

#[test]
fn the_loops_that_a_new_clang_leaves_unseen_fail_calibration() {
    let folder = Folder::new();
    folder.add_newest_release("clang");
    let clang = include_str!("../../config/analyzers/clang.toml");
    folder.write("unwidened.toml", clang.replace("since = 20", "before = 1"));
    folder.sherlock("doctor unwidened.toml --bin clang@latest").exits(1).says("loop\"").says("analyzer's silence");
}

#[test]
fn doctor_shows_what_the_analyzer_got_wrong_and_how_to_waive_that_check() {
    let folder = Folder::new();
    folder.write("strict.toml", "extends = 'goto-analyzer'\nwaive = []");
    let ran = folder.sherlock("doctor strict.toml").exits(1).says("Its command:").says("goto-analyzer input.c");
    ran.says("The analyzer itself says").says("down(k - 1)").says("waive = [\"recursion\"]");

    folder.write("strict.toml", "extends = 'goto-analyzer'\nwaive = ['recursoin']");
    folder.sherlock("doctor strict.toml").exits(1).says("\"recursoin\", which is none of its checks");
}

#[test]
fn an_option_under_which_a_trivial_program_fails_is_dropped_once_and_fails_the_doctor() {
    let folder = Folder::new();
    ["a", "b", "c"].iter().for_each(|name| folder.write(&format!("seeds/{name}.c"), PLAIN_SEED));
    let adapter = "extends = 'gcc'\nname = 'odd'\n[[option]]\nchoices = ['-fanalyzer-transitivty']\nchance = 1.0\n";
    folder.write("odd.toml", adapter);
    folder.sherlock("doctor odd.toml").exits(1).says("[[option]] `-fanalyzer-transitivty`").says("unrecognized");
    folder.write("odd.toml", format!("{adapter}optional = true"));
    folder.sherlock("doctor odd.toml").exits(0).says("is dropped");

    // As ESBMC does for a solver that is not built in.
    folder.wrap("gcc", "case \"$*\" in *transitivty*) kill -ABRT $$ ;; esac; real \"$@\"");
    folder.sherlock("-t odd.toml --bin ./wrapper -s 1 -1 -b 2 -w 60 seeds").exits(0);
    assert_eq!(folder.read("campaigns/odd/log").matches("`-fanalyzer-transitivty` is dropped").count(), 1);
    assert!(folder.count("odd", "verdicts") > 0 && folder.count("odd", "seeds_skipped") == 0);
    assert_eq!(folder.kinds(), [""; 0]);
}
