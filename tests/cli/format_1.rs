//! A folder that the first release wrote opens whole, and its campaign goes on.

use serde_json::{Value, json};

use crate::support::{Folder, wait_until};

const RUN: &str = "-t clang -o '' -s 1 -b 20 -w 60 seeds/cast.c";

/// Each finding's id, label, note and hits, by id.
fn listed(folder: &Folder) -> Vec<Value> {
    let mut findings = folder.findings();
    findings.sort_by_key(|finding| finding["id"].as_u64());
    findings.iter().map(|it| json!([it["id"], it["label"], it["note"], it["hits"]])).collect()
}

#[test]
fn reading_it_changes_nothing() {
    let folder = Folder::of_format_1();
    let before = folder.snapshot(".");
    assert_eq!(listed(&folder), [json!([1, "reported", "issue 8512", 2]), json!([2, "new", "", 1])]);
    assert_eq!(folder.findings()[0]["examples"], json!([{"dir": "bug_files/2", "seed": "seeds/byte.c"}]));
    folder.sherlock("summary --all").exits(0).says("1 hit not reduced yet");
    folder.sherlock("show 1").exits(0).says("proves an assertion that fails (an integer conversion)");
    folder.sherlock("whatsup").exits(0).says("196 execs");
    folder.sherlock("check clang bug_files").exits(0).says("This build has 2 of 2 findings.");
    assert_eq!(folder.snapshot("."), before);
}

#[test]
fn its_campaign_goes_on_even_if_the_first_run_in_the_new_format_is_killed() {
    let folder = Folder::of_format_1();
    let users_files = || folder.shell("cd bug_files/1 && cksum *.* command").exits(0).stdout;
    let (files, rows) = (users_files(), folder.read("out.csv"));
    let run = folder.start(RUN);
    wait_until("one file has the new format", || folder.status("clang")["format"] == 2);
    drop(run);
    assert_eq!(listed(&folder)[0], json!([1, "reported", "issue 8512", 2]));

    folder.sherlock(RUN).exits(2).says("going on from");
    let [first, second, third] = &listed(&folder)[..] else { panic!("{:?}", listed(&folder)) };
    assert!(first[3].as_u64() > Some(2) && first[1] == "reported" && first[2] == "issue 8512", "{first}");
    assert_eq!([second, third], [&json!([2, "new", "", 1]), &json!([3, "new", "", 1])]);
    assert!(folder.read("bug_files/3/report.md").contains("a bit-field") && users_files() == files);
    assert!(folder.read("out.csv").starts_with(&rows) && folder.count("clang", "execs") > 196);
    assert_eq!([folder.count("clang", "bugs"), folder.count("clang", "pending")], [3, 0]);
}
