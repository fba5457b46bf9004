//! A second run in a folder: what it goes on from, and what it leaves alone.

use std::collections::BTreeSet;

use crate::support::{CAST_SEED, Folder, PLAIN_SEED, wait_until};

fn counts(folder: &Folder, campaign: &str) -> [u64; 4] {
    ["iterations", "seeds_visited", "seeds_total", "sites_asked"].map(|key| folder.count(campaign, key))
}

#[test]
fn counts_and_coverage_go_on_until_a_fresh_start() {
    let folder = Folder::new();
    folder.write("seeds/a.c", PLAIN_SEED);
    let run = |more: &str| folder.sherlock(&format!("-t gcc -o '' -s 1 -b 3 -w 60 {more}")).exits(0);
    run("seeds/a.c");
    assert_eq!(counts(&folder, "gcc"), [3, 1, 1, 6]);
    folder.write("seeds/b.c", PLAIN_SEED);
    // A run on another seed forgets nothing of the first.
    run("seeds/b.c").says("going on from 3 execs");
    run("-1 ./seeds");
    assert_eq!(counts(&folder, "gcc"), [12, 2, 2, 12]);
    assert!(folder.read("campaigns/gcc/seeds.json").contains("\"execs\":6"));
    run("--fresh seeds/b.c");
    assert_eq!((counts(&folder, "gcc"), folder.rows().len()), ([3, 1, 1, 6], 15));
}

#[test]
fn a_pass_that_was_cut_off_goes_on_with_the_seeds_that_are_left() {
    let folder = Folder::new();
    (0..4).for_each(|seed| folder.write(&format!("seeds/{seed}.c"), format!("int seed{seed};\n{PLAIN_SEED}")));
    let hang = folder.path("hang");
    folder.wrap("gcc", &format!("[ -e {hang:?} ] && grep -q seed2 input.c && sleep 9999\nreal \"$@\""));
    folder.write("hang", "");
    let line = "-t gcc --bin ./wrapper -o '' -1 -b 2 -j 2 -w 9999 seeds";
    let run = folder.start(line);
    let seeds = || std::fs::read_to_string(folder.path("campaigns/gcc/seeds.json")).unwrap_or_default();
    wait_until("three are done", || {
        seeds().matches("\"done\":true").count() == 3 && folder.count("gcc", "iterations") == 6
    });
    drop(run);
    std::fs::remove_file(hang).unwrap();
    folder.sherlock(line).exits(0);
    assert_eq!(Vec::from_iter(folder.rows()[6..].iter().map(|row| row["file"].clone())), ["2.c", "2.c"]);
    assert_eq!(counts(&folder, "gcc"), [8, 4, 4, 24]);
}

#[test]
fn no_generated_seed_is_made_twice() {
    let folder = Folder::new();
    folder.write("seeds/a.c", PLAIN_SEED);
    let generated = |from: usize| -> BTreeSet<_> {
        folder.rows()[from..]
            .iter()
            .filter(|row| row["directory"] == "generated")
            .map(|row| row["file"].clone())
            .collect()
    };
    let run = || {
        let (before, mut run) =
            (folder.count("gcc", "seeds_visited"), folder.start("-t gcc -c -s 1 -b 1 --generate seeds"));
        wait_until("it has generated some", || folder.count("gcc", "seeds_visited") > before + 4);
        folder.sherlock("whatsup --stop").exits(0).says("Stopping 1 campaign");
        run.0.wait().unwrap();
    };
    run();
    let (first, rows) = (generated(0), folder.rows().len());
    run();
    assert!(!first.is_empty() && !generated(rows).is_empty() && first.is_disjoint(&generated(rows)));
}

#[test]
fn the_counts_of_the_first_release_are_gone_on_from() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.write(
        "campaigns/gcc/status.json",
        r#"{"format":1,"name":"gcc","analyzer":"gcc","state":"finished","started_at":100.0,"heartbeat_at":160.0,
            "execs":70,"iterations":50,"seeds_visited":1,"seeds_total":1,"sites_asked":4,"sites_total":6}"#,
    );
    let seed = r#"{"path":"seed.c","usable":true,"sites":6,"sites_asked":4,"execs":50,"hits":0,"remark":""}"#;
    folder.write("campaigns/gcc/seeds.json", format!(r#"{{"format":1,"seeds":[{seed}]}}"#));
    folder.sherlock("-t gcc -o '' -b 2 -w 60 seed.c").exits(0).says("72 execs");
    assert_eq!(counts(&folder, "gcc"), [52, 1, 1, 6]);
    let time = |key: &str| folder.status("gcc")[key].as_f64().unwrap();
    assert!((time("resumed_at") - time("started_at") - time("paused_s") - 60.0).abs() < 0.01);
}

#[test]
fn a_folder_with_any_file_of_a_newer_format_is_refused_untouched() {
    for (file, text) in [
        ("bug_files/3/finding.toml", "format = 3\n"),
        ("bug_files/3/triage.toml", "format = 3\n"),
        ("campaigns/gcc/pending/1/finding.toml", "format = 3\n"),
        ("campaigns/other/status.json", r#"{"format":3,"state":[]}"#),
        ("campaigns/gcc/seeds.json", r#"{ "format": 3 }"#),
    ] {
        let folder = Folder::with_seed(PLAIN_SEED);
        folder.write(file, text);
        let before = folder.snapshot(".");
        for line in ["-t gcc -b 1 seed.c", "-t gcc -b 1 --fresh seed.c", "min"] {
            folder
                .sherlock(line)
                .exits(1)
                .says(file)
                .says("format 3, from a newer Sherlock; this one reads up to format 2");
        }
        assert_eq!(folder.snapshot("."), before);
    }
}

#[test]
fn two_runs_at_once_add_to_a_folder_of_the_original_tool() {
    let folder = Folder::with_seed(CAST_SEED);
    for file in ["0/output_files/initial.c", "1/initial.c", "1/strengthen.c", "7/initial.c", "7/weaken.c"] {
        folder.write(&format!("bug_files/{file}"), file);
    }
    let theirs = || folder.snapshot("bug_files/0/output_files bug_files/1 bug_files/7");
    let before = theirs();
    for mut run in [(); 2].map(|()| folder.start("-t clang -o '' -s 1 -b 20 -w 60 seed.c")) {
        assert_eq!(run.0.wait().unwrap().code(), Some(2));
    }
    let [finding] = &folder.findings()[..] else { panic!("{:?}", folder.findings()) };
    assert_eq!((&finding["id"], &finding["hits"], theirs()), (&8.into(), &2.into(), before));
    assert_eq!(folder.rows().len() as u64, folder.count("clang", "iterations") + folder.count("clang-2", "iterations"));
}

#[test]
fn a_run_that_ends_at_its_first_bug_does_so_again() {
    let folder = Folder::new();
    (0..6).for_each(|seed| folder.write(&format!("seeds/{seed}.c"), "int main(void) { return 0; }"));
    folder.write("seeds/cast.c", CAST_SEED);
    for _ in 0..2 {
        folder.sherlock("-t clang -o '' -s 1 -b 4 -1 -j 1 -w 60 --until-bug seeds").exits(2);
    }
}
