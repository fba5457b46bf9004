//! `sherlock merge`, and the grouping of real analyzers' examples.

use serde_json::{Value, json};

use crate::support::{Folder, installed};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

impl Folder {
    /// Merges these examples of the labelled set.
    fn with_examples(names: &[&str]) -> Self {
        let folder = Self::new();
        let paths = names.iter().map(|name| format!("{ROOT}/benchmarks/causes/tuning/{name}"));
        folder.sherlock(&format!("merge {}", shell_words::join(paths))).exits(0);
        folder
    }

    fn copy_format_1(&self, to: &str) {
        let fixture = format!("{ROOT}/tests/fixtures/format-1");
        self.shell(&format!("cp -R {} {to}", shell_words::quote(&fixture))).exits(0);
    }

    fn program_of(&self, finding: &Value) -> String {
        self.read(format!("bug_files/{}/strengthen.c", finding["id"]))
    }
}

fn with<'a>(findings: &'a [Value], key: &str, value: impl Into<Value>) -> &'a Value {
    let value = value.into();
    findings.iter().find(|finding| finding[key] == value).unwrap_or_else(|| panic!("no {value} in {findings:#?}"))
}

#[test]
fn two_folders_keep_their_labels_and_best_examples_and_a_second_merge_changes_nothing() {
    let folder = Folder::new();
    ["a", "b"].into_iter().for_each(|to| folder.copy_format_1(to));
    folder
        .shell("rm -r b/campaigns b/bug_files/2 b/bug_files/1/triage.toml && sed -i 's|seeds/|other/|' b/bug_files/1/finding.toml")
        .exits(0);
    let sources = folder.snapshot("a b");
    folder.sherlock("merge b a --out all").exits(0).says("a/bug_files/1 is in finding 1.");
    let findings = folder.sherlock("summary --json --out all").json().as_array().unwrap().clone();
    let cast = with(&findings, "id", 1);
    assert_eq!(json!([cast["label"], cast["note"], cast["hits"]]), json!(["reported", "issue 8512", 2]));
    let seeds = Vec::from_iter(cast["examples"].as_array().unwrap().iter().map(|example| &example["seed"]));
    assert_eq!(seeds, ["seeds/cast.c", "other/cast.c"]);
    with(&findings, "title", "a write through a cast pointer is ignored");
    with(&findings, "title", "a value stored in a bit-field is not truncated");
    assert_eq!(findings.len(), 3);

    let merged = folder.snapshot("all");
    folder.sherlock("merge b a --out all").exits(0).says("Nothing has changed.");
    assert_eq!((folder.snapshot("all"), folder.snapshot("a b")), (merged, sources));

    folder.sherlock("triage 1 ignored --out a").exits(0);
    folder.sherlock("merge a --out all").exits(0).says("Finding 1 has got its label");
    folder.sherlock("-t clang -o '' -s 1 -b 20 -w 60 a/seeds/cast.c --out all").exits(2);
    let findings = folder.sherlock("summary --json --out all").json().as_array().unwrap().clone();
    let cast = with(&findings, "label", "ignored");
    assert!(findings.len() == 3 && cast["hits"].as_u64() > Some(2), "{findings:#?}");
}

#[test]
fn hits_keep_their_bugs_and_those_of_the_default_analysis_are_kept_too() {
    let folder = Folder::new();
    folder.sherlock(&format!("merge '{ROOT}/tests/fixtures/hits-that-slide'")).exits(0);
    let findings = folder.findings();
    let of_seed = |seed: &str| findings.iter().find(|it| it["examples"][0]["seed"] == seed).unwrap();
    let [memset, recursion] = ["generated/fuel14-5356865592.c", "generated/fuel14-6776436381.c"].map(of_seed);
    assert!(memset["options"].as_str().unwrap().starts_with("--vsd") && folder.program_of(memset).contains("memset("));
    assert!(recursion["options"].as_str().unwrap().starts_with("--intervals"), "{recursion}");
    assert!(recursion["title"].as_str().unwrap().contains("a recursive call"), "{recursion}");
    for hit in [memset, recursion] {
        let twin = with(&findings, "id", hit["may_be_the_same_as"][0].clone());
        assert_eq!([&twin["title"], &twin["options"]], [&hit["title"], &json!("")]);
    }
}

#[test]
fn examples_of_one_bug_come_to_one_form_and_the_user_corrects_the_grouping() {
    let folder = Folder::with_examples(&["goto-analyzer-t45", "goto-analyzer-t37", "goto-analyzer-t59"]);
    let [write, contradiction] = &folder.findings()[..] else { panic!("{:#?}", folder.findings()) };
    assert_eq!(
        [&write["title"], &contradiction["folded"]],
        [&json!("a write through a pointer is ignored"), &json!(true)]
    );
    folder.sherlock("summary").exits(0).says("1 contradiction of an analyzer that is inexact by design, folded: 3");
    folder.sherlock("show 2").exits(0).says("Finding 1:").says("Was also  2");
    let number = write["examples"][1]["dir"].as_str().unwrap().rsplit('/').next().unwrap();
    folder.sherlock(&format!("show 1 --example {number}")).exits(0).says(&format!("*{number} a write")).says("&a = ");

    folder.sherlock("split 1 9").exits(1).says("no example 9");
    folder.sherlock(&format!("split 1 {number}")).exits(0).says("is now finding 4");
    folder.sherlock("merge").exits(0).says("Nothing has changed.");
    folder.sherlock("triage 4 ignored --of 1").exits(1).says("only with the label duplicate");
    folder.sherlock("triage 4 duplicate --of 1").exits(0);
    folder.sherlock("summary").exits(0).says("1 duplicate not shown");
    assert_eq!(with(&folder.findings(), "id", 4)["duplicate_of"], 1);
}

#[test]
fn copies_of_a_folder_go_their_own_ways_and_come_together_again() {
    let folder = Folder::with_examples(&["goto-analyzer-t45", "goto-analyzer-t37"]);
    let counts = |hits: u64| format!(r#"{{"format":2,"hits":{{"1":{hits}}}}}"#);
    let listed = |out: &str| {
        let findings = folder.sherlock(&format!("summary --json --out {out}")).json();
        let mut rows =
            Vec::from_iter(findings.as_array().unwrap().iter().map(|it| json!([it["id"], it["label"], it["hits"]])));
        rows.sort_by_key(|row| row[0].as_u64());
        rows
    };
    folder.write("campaigns/night/hits.json", counts(5));
    folder.shell("mkdir ann bob && cp -R bug_files campaigns ann && cp -R bug_files campaigns bob").exits(0);
    folder.sherlock("triage 1 reported --note 'issue 7' --out ann").exits(0);
    folder.sherlock("triage 1 ignored --note deliberate --out bob").exits(0);
    folder.write("bob/bug_files/1/why.txt", "mine");
    folder
        .sherlock("merge ann bob --out team")
        .exits(0)
        .says("stays reported, but bob/bug_files/1 is labelled ignored");
    folder.sherlock("show 1 --out team").says("issue 7; ").says("; deliberate");
    assert_eq!(
        (listed("team"), folder.read("team/bug_files/1/why.txt")),
        (vec![json!([1, "reported", 5])], "mine".into())
    );

    // The way back counts nothing twice.
    folder.sherlock("merge team").exits(0);
    assert_eq!(listed("."), [json!([1, "reported", 5])]);

    folder.write("ann/campaigns/night/hits.json", counts(9));
    let number = folder.findings()[0]["examples"][1]["dir"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
    folder.sherlock(&format!("split 1 {number} --out ann")).exits(0);
    folder.sherlock("triage 3 confirmed --out ann").exits(0);
    folder.sherlock("merge ann --out team").exits(0);
    assert_eq!(listed("team"), [json!([1, "reported", 9]), json!([2, "confirmed", 1])]);
    folder.sherlock("merge ann --out team").exits(0).says("Nothing has changed.");
}

#[test]
fn an_old_split_is_not_followed_twice_and_labels_and_files_arrive_whatever_is_here() {
    let folder = Folder::with_examples(&["goto-analyzer-t45", "goto-analyzer-t37"]);
    let number = folder.findings()[0]["examples"][1]["dir"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
    folder.sherlock(&format!("split 1 {number}")).exits(0).says("is now finding 3");
    folder.shell("mkdir ann bob && cp -R bug_files ann && cp -R bug_files bob && rm -r ann/bug_files/1").exits(0);
    folder.sherlock(&format!("merge '{ROOT}/benchmarks/causes/tuning/goto-analyzer-t45' --out team")).exits(0);
    folder.sherlock("triage 1 new --note look --out team").exits(0);
    folder.sherlock("merge ann --out team").exits(0);
    folder.sherlock("merge ann --out team").exits(0).says("Nothing has changed.");

    folder.write("bob/bug_files/1/notes/a", "in a folder");
    folder.write("bug_files/1/notes", "in a file");
    for label in ["confirmed", "ignored", "confirmed"] {
        folder.sherlock(&format!("triage 1 {label} --out bob")).exits(0);
        folder.sherlock("merge bob").exits(0);
        assert_eq!(with(&folder.findings(), "id", 1)["label"], label);
    }
    assert_eq!([folder.read("bug_files/1/notes"), folder.read("bug_files/1/notes.2/a")], ["in a file", "in a folder"]);

    folder.sherlock("triage 3 new --note look").exits(0);
    folder.sherlock("triage 3 duplicate --of 1 --out bob").exits(0);
    folder.sherlock("merge bob").exits(0);
    assert_eq!(with(&folder.findings(), "id", 3)["duplicate_of"], 1);
}

#[test]
fn another_build_is_only_for_the_examples_of_this_merge() {
    let folder = Folder::with_examples(&["goto-analyzer-t45"]);
    folder.shell("sed -i 's/^version = .*/version = \"5.0.0\"/' bug_files/1/finding.toml").exits(0);
    let before = folder.read("bug_files/1/finding.toml");
    let other = format!("{ROOT}/benchmarks/causes/tuning/goto-analyzer-t37");
    folder.sherlock(&format!("merge '{other}' --bin '{}'", installed("goto-analyzer").display())).exits(0);
    assert_eq!((folder.read("bug_files/1/finding.toml"), folder.findings().len()), (before, 2));
}

#[test]
fn a_crash_without_a_stack_gets_one_from_the_debugger() {
    installed("gdb");
    Folder::with_examples(&["goto-analyzer-t4"]).sherlock("show 1").exits(0).says("killed by SIGSEGV").says("Stack ");
}

#[test]
fn what_cannot_be_read_or_run_is_named_and_nothing_is_lost() {
    let folder = Folder::new();
    folder.copy_format_1("old");
    folder.sherlock("merge missing --out all").exits(1).says("missing does not exist");
    folder.sherlock("merge old/seeds --out all").exits(1).says("holds no findings");
    folder.sherlock("merge old --out old").exits(1).says("the output folder itself");
    folder.sherlock("merge old --bin /bin/nothing --out all").exits(1).says("/bin/nothing");
    assert!(!folder.path("all").exists());

    folder.shell("sed -i 's/^version = .*/version = \"1.0\"/' old/bug_files/*/finding.toml old/campaigns/*/pending/*/finding.toml").exits(0);
    folder.write("old/bug_files/2/finding.toml", "format = 1\nkind = ");
    folder.sherlock("merge old --out all").exits(0).says("clang 1.0 is not installed").says("bug_files/2 is left out");
    folder.sherlock("summary --out all").exits(0).says("reported").says("1 hit not reduced yet");
}
