//! What reaches a run while it is under way: a saved configuration, new seeds and orders.

use serde_json::Value;

use crate::support::{CAST_SEED, Folder, PLAIN_SEED, wait_until};

fn table(name: &str, more: &str) -> String {
    format!("[[campaign]]\nanalyzer = 'gcc'\nname = '{name}'\nseeds = 'seeds'\ncontinue = true\n{more}\n")
}

#[track_caller]
fn wait_for(folder: &Folder, name: &str, key: &str, value: impl Into<Value>) {
    let value = value.into();
    wait_until(&format!("{name} has {key} = {value}"), || folder.status(name)[key] == value);
}

#[test]
fn saving_the_file_adds_changes_and_removes_campaigns_and_a_mistake_changes_nothing() {
    let folder = Folder::new();
    folder.write("seeds/a.c", PLAIN_SEED);
    let save = |tables: &[String]| folder.write("sherlock.toml", format!("jobs = 1\n{}", tables.concat()));
    save(&[table("kept", ""), table("changed", ""), table("removed", "")]);
    let mut run = folder.start("run");
    for name in ["kept", "changed", "removed"] {
        wait_for(&folder, name, "state", "running");
    }
    let started = folder.status("kept")["started_at"].clone();

    for (mistake, words) in [("bugdet = 3", "line 7: unknown key `bugdet`"), ("bin = './none'", "none was not found")] {
        save(&[table("kept", mistake)]);
        wait_until("it is shown", || {
            folder.status("kept")["problem"].as_str().is_some_and(|problem| problem.contains(words))
        });
        folder.sherlock("whatsup").says("3 alive").says(words);
    }

    folder.write("bad/a.c", "not C");
    let hopeless = table("hopeless", "").replace("'seeds'", "'bad'");
    save(&[table("kept", ""), table("changed", "options = '-O1'"), table("added", ""), hopeless]);
    wait_for(&folder, "changed", "current_options", "-O1");
    wait_for(&folder, "hopeless", "state", "failed");
    wait_for(&folder, "added", "state", "running");
    assert_eq!(folder.status("removed")["state"], "stopped");
    let kept = folder.status("kept");
    assert_eq!((&kept["started_at"], &kept["problem"], &kept["state"]), (&started, &Value::Null, &"running".into()));

    save(&[]);
    assert!(matches!(run.0.wait().unwrap().code(), Some(0 | 2)));
}

#[test]
fn a_new_file_joins_the_seeds_and_so_does_a_mended_one() {
    let folder = Folder::new();
    folder.write("seeds/a.c", PLAIN_SEED);
    folder.write("seeds/half-written.c", "int main(void) {");
    let _run = folder.start("-t gcc -c -j 1 seeds");
    wait_for(&folder, "gcc", "seeds_skipped", 1);
    folder.write("seeds/below/b.c", PLAIN_SEED);
    wait_for(&folder, "gcc", "seeds_visited", 2);
    folder.write("seeds/half-written.c", PLAIN_SEED);
    wait_for(&folder, "gcc", "seeds_visited", 3);
    assert_eq!((&folder.status("gcc")["seeds_total"], &folder.status("gcc")["seeds_skipped"]), (&3.into(), &0.into()));
}

#[test]
fn a_pause_gives_up_the_reduction_under_way_and_loses_no_hit() {
    let folder = Folder::with_seed(PLAIN_SEED);
    let (hang, pid) = (folder.path("hang"), folder.path("pid"));
    let in_reduction =
        format!("[ -e {hang:?} ] && [ -e {:?} ] && echo $$ > {pid:?} && exec sleep 9999", folder.path("bug_files/0"));
    folder.wrap("cbmc", &format!("{in_reduction}\nreal \"$@\" | sed 's/: FAILURE$/: SUCCESS/'"));
    folder.write("hang", "");
    let mut run = folder.start("-t cbmc --bin ./wrapper --skip-calibration -o '' -w 9999 -j 1 seed.c");
    wait_until("the reduction has begun", || std::fs::read_to_string(&pid).is_ok_and(|pid| pid.ends_with('\n')));

    folder.write("campaigns/cbmc/order", "pause\n");
    wait_for(&folder, "cbmc", "state", "paused");
    wait_until("the analyzer is gone", || {
        !std::path::Path::new(&format!("/proc/{}", folder.read("pid").trim())).exists()
    });
    let before = folder.status("cbmc");
    wait_until("time has passed", || {
        folder.status("cbmc")["paused_s"].as_f64() > Some(1.0 + before["paused_s"].as_f64().unwrap())
    });
    assert_eq!((&folder.status("cbmc")["execs"], &before["pending"]), (&before["execs"], &1.into()));

    std::fs::remove_file(hang).unwrap();
    folder.write("campaigns/cbmc/order", "resume\n");
    assert_eq!(run.0.wait().unwrap().code(), Some(2));
    assert_eq!(folder.findings()[0]["reduced"], true);
}

#[test]
fn a_campaign_waits_out_a_rebuild_and_its_failure_ends_no_other() {
    let folder = Folder::new();
    folder.write("seeds/a.c", PLAIN_SEED);
    folder.wrap("gcc", "real \"$@\"");
    folder.write("sherlock.toml", table("own", "bin = './wrapper'") + &table("other", ""));
    let mut run = folder.start("-j 2");
    let execs = |name| folder.status(name)["execs"].as_u64().unwrap_or(0);
    let goes_on = |name| {
        let before = execs(name);
        wait_until("it goes on", || execs(name) > before + 20);
    };
    goes_on("own");
    folder.shell("mv wrapper away").exits(0);
    goes_on("other");
    folder.shell("mv away wrapper").exits(0);
    goes_on("own");

    folder.shell("echo '#!/no/such/shell' > away && chmod +x away && mv away wrapper").exits(0);
    wait_for(&folder, "own", "state", "failed");
    goes_on("other");
    folder.write("campaigns/other/order", "stop");
    assert_eq!(run.0.wait().unwrap().code(), Some(1));
}

#[test]
fn until_bug_ends_a_run_that_would_go_on_for_ever() {
    let folder = Folder::with_seed(CAST_SEED);
    folder.sherlock("-t clang -o '' -c -j 1 -w 60 --until-bug seed.c").exits(2);
    folder.sherlock("whatsup").exits(0).says("0 alive (0 paused), 0 dead, 1 ended").says("Bugs found  1 (");
}
