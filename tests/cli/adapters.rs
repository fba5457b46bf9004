//! Adapters of one's own, and the calibration that refuses those that misread.

use serde_json::json;

use crate::support::{Folder, PLAIN_SEED, finish, installed};

const PAGE: &str = include_str!("../../docs/new-analyzer.md");

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    PAGE.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn with_the_pages_files(seed: &str) -> Folder {
    let folder = Folder::with_seed(seed);
    blocks("toml").for_each(|file| folder.write(file.lines().next().unwrap().trim_start_matches("# "), file));
    folder
}

#[test]
fn the_page_on_adding_an_analyzer_can_be_followed() {
    let folder = with_the_pages_files(PLAIN_SEED);
    // No engine runs in tests. This one checks its folder, and finds the program where Sherlock would not.
    let image = installed("cbmc");
    folder.script("bin/docker", &format!("[ \"$4\" = \"$PWD:$PWD\" ] || exit 125\nshift 10\nexec {image:?} \"$@\""));
    let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
    let commands: Vec<_> = blocks("sh").flat_map(str::lines).collect();
    assert_eq!(commands.len(), 6);
    for command in commands {
        finish(folder.command(command.strip_prefix("sherlock ").unwrap()).env("PATH", &path)).exits(0);
    }
    for campaign in ["closing", "eva-assert"] {
        assert!(folder.status(campaign)["verdicts"].as_u64() > Some(5), "{}", folder.status(campaign));
    }
    let diagnoses = folder.sherlock("doctor --json old-cbmc.toml").exits(0).json();
    assert_eq!((&diagnoses[0]["analyzer"], &diagnoses[0]["version"]), (&"old-cbmc".into(), &"5.12".into()));
}

#[test]
fn a_real_wrong_proof_is_found_from_the_closing_verdict_alone() {
    let folder = with_the_pages_files(
        "enum side { LEFT, RIGHT };\nint main(void) { enum side s = LEFT; if (s - 1 < 0) return 1; return 0; }",
    );
    folder.sherlock("-t closing.toml -s 1 -b 60 -w 60 seed.c").exits(2);
    assert_eq!(folder.kinds(), ["soundness"]);
    folder.assert_reproduces(1);
    folder.shell("sh bug_files/1/command").says("VERIFICATION SUCCESSFUL");
}

#[test]
fn an_adapter_that_misreads_is_refused_with_the_output() {
    let folder = with_the_pages_files(PLAIN_SEED);
    let without_side_branch =
        folder.read("eva-assert.toml").replace("if (__sherlock_guard) { {assert} __sherlock_stop(); }", "{assert}");
    let column_for_line = r"extends = 'gcc'
        output.verdicts = [{ pattern = '^input\.c:\d+:(?<line>\d+): warning: TRUE$', verdict = 'proved' }]";
    for (adapter, check, output) in [
        (column_for_line, "holds", "warning: TRUE"),
        (&without_side_branch, "fails after another failure", "[eva"),
        ("extends = 'gcc'\nsyntax.side_branch.prelude = 'int __sherlock_guard(int);'", "globals", "warning: TRUE"),
        ("extends = 'cbmc'\noutput.bounded = 'never'", "an unfinished loop", "unwinding assertion"),
        (
            "extends = 'clang'\n[syntax.side_branch]\nprelude = 'volatile int guard;'\n\
             statement = 'if (guard) { {assert} __builtin_abort(); }'",
            "fails",
            "Total CFGBlocks",
        ),
    ] {
        folder.write("wrong.toml", adapter);
        folder.sherlock("-t wrong.toml -b 1 -w 60 seed.c").exits(1).says(&format!("check \"{check}\"")).says(output);
        assert!(!folder.path("campaigns").exists());
    }
    folder.write("both.toml", "[[campaign]]\nanalyzer = 'wrong.toml'\noptional = true\n[[campaign]]\nanalyzer = 'gcc'");
    folder.sherlock("--config both.toml -b 1 -w 60 seed.c").exits(0).says("leaving out").says("wrong.toml; see");
    let diagnoses = folder.sherlock("doctor --json wrong.toml").exits(1).json();
    assert_eq!((&diagnoses[0]["found"], &diagnoses[0]["calibrated"]), (&true.into(), &false.into()));
}

#[test]
fn an_adapter_that_could_not_be_calibrated_at_first_is_before_any_report() {
    let folder = Folder::with_seed(PLAIN_SEED);
    let once = folder.path("once");
    folder.wrap("cbmc", &format!("mkdir {once:?} && kill -SEGV $$\nreal \"$@\" | sed 's/: FAILURE$/: SUCCESS/'"));
    folder
        .sherlock("-t cbmc --bin ./wrapper -b 5 -w 60 seed.c")
        .exits(1)
        .says("not calibrated yet")
        .says("failed its calibration");
    assert_eq!(folder.kinds(), [""; 0]);
}

#[test]
fn doctor_calibrates_what_is_installed_and_says_how_to_get_the_rest() {
    let folder = Folder::new();
    let diagnoses = folder.sherlock("doctor --json").exits(0).json();
    let of = |name: &str| diagnoses.as_array().unwrap().iter().find(|it| it["analyzer"] == name).unwrap();
    for name in ["cbmc", "goto-analyzer", "eva", "clang", "gcc", "cppcheck"] {
        assert!(of(name)["calibrated"] == true && of(name)["problem"].is_null(), "{}", of(name));
    }
    assert_eq!((&of("cpa")["versions_run"], &of("ikos")["versions_run"]), (&json!([]), &json!(["3.5"])));
    assert_eq!(diagnoses.as_array().unwrap().len(), 17);
    folder.write("absent.toml", "extends = 'klee'\nprogram = 'no-such-klee'");
    folder.sherlock("doctor absent.toml").exits(1).says("not found").says("build klee/klee");
}
