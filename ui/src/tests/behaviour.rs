//! What keys and clicks do.

use std::process::Command;

use crossterm::event::{Event, KeyCode, MouseButton, MouseEventKind};
use serde_json::json;
use sherlock_engine::{Label, Store};

use super::fixture::{Fixture, campaign, write, wrong_proof};
use crate::app::Effect;

const CLICK: MouseEventKind = MouseEventKind::Down(MouseButton::Left);

fn triage(fixture: &Fixture, id: u64) -> (Label, String) {
    let triage = Store::at(fixture.folder.path()).finding(id).unwrap().triage;
    (triage.label, triage.note)
}

#[test]
fn labels_and_notes_are_stored_and_undone_in_turn() {
    let mut fixture = Fixture::new(80, 24);
    fixture.press("2");
    for (key, label) in
        [("c", Label::Confirmed), ("r", Label::Reported), ("i", Label::Ignored), ("D", Label::Duplicate)]
    {
        assert_eq!(triage(fixture.press(key), 2).0, label);
    }
    assert_eq!(triage(fixture.press("nof q, d and 3\n"), 2), (Label::Duplicate, "of q, d and 3".into()));
    assert_eq!(triage(fixture.press("jN"), 3), (Label::New, "issue 12".into()));
    assert_eq!(triage(fixture.press("u"), 3).0, Label::Reported);
    assert_eq!(triage(fixture.press("uu").shows(">    2"), 2), (Label::Ignored, String::new()));
    assert_eq!(triage(fixture.press("uuuu").shows("nothing to undo"), 2).0, Label::New);
}

#[test]
fn findings_are_filtered_searched_and_sorted() {
    let mut fixture = Fixture::new(80, 24);
    fixture.press("2o").shows("1/3").lacks("eva").press("fk\n").shows("1/4");
    fixture.press("/LOOP eva\n").shows("1/1").shows("4: eva").press("\x1b").shows("4/4");
    fixture.press("sj\n").shows("ID↓").shows(">    4").press("s\n").shows("ID↑").shows(">    1");
    // With the new ones alone, a label moves on to the next.
    fixture.press("fjj\n").shows("1/2").press("c").shows("1/1").shows(">    2");
}

#[test]
fn a_doubted_finding_is_no_bug_and_has_a_filter_of_its_own() {
    let mut fixture = Fixture::with(80, 24, |out| {
        let record = std::fs::read_to_string(out.join("bug_files/2/finding.toml")).unwrap();
        write(out, "bug_files/2/finding.toml", &format!("stage = {{ doubted = 'inline assembly' }}\n{record}"));
    });
    fixture.press("2o").shows("1/2").lacks("an integer").press("fkkk\n").shows("1/1").shows("(doubted) an integer");
}

#[test]
fn changes_by_others_appear_and_the_cursor_stays_on_its_finding() {
    let mut fixture = Fixture::new(80, 24);
    fixture.press("2j").shows(">    3");
    let out = fixture.folder.path().to_owned();
    wrong_proof(&out, 5, "a union", "@\n");
    Store::at(&out).triage(2, Label::Ignored, None).unwrap();
    write(&out, "campaigns/gcc/hits.json", r#"{"format":1,"hits":{"2":100}}"#);
    std::fs::remove_dir_all(out.join("bug_files/1")).unwrap();
    fixture.app.refresh();
    fixture.shows("a union").shows("131 ignored").lacks("precision").shows(">    3");
}

#[test]
fn a_finding_that_cannot_be_read_hides_no_other() {
    let mut fixture = Fixture::with(80, 24, |out| write(out, "bug_files/1/finding.toml", "format = 99\n"));
    fixture.press("2").shows("1/2");
}

#[test]
fn orders_go_to_the_selected_campaign_and_stopping_asks_first() {
    let mut fixture = Fixture::new(80, 24);
    assert_eq!(fixture.press("lp").read("campaigns/clang/order"), "pause\n");
    assert_eq!(fixture.press("hjp").read("campaigns/gcc/order"), "resume\n");
    assert_eq!(fixture.press("kxn").read("campaigns/cbmc/order"), "");
    assert_eq!(fixture.press("xy").read("campaigns/cbmc/order"), "stop\n");
    assert!(!fixture.press("qn").app.is_over());
    assert_eq!(fixture.press("qy").read("campaigns/gcc/order"), "stop\n");
    assert!(!fixture.shows("Waiting for the campaigns").app.is_over());
    ["cbmc", "clang", "gcc"]
        .into_iter()
        .for_each(|name| campaign(fixture.folder.path(), name, json!({"state": "stopped"})));
    fixture.app.refresh();
    assert!(fixture.app.is_over() && fixture.read("campaigns/eva/order").is_empty());
}

#[test]
fn stopping_all_reaches_a_job_array() {
    let mut fixture = Fixture::new(80, 24);
    let array = fixture.folder.path().join("arrays/7");
    std::fs::create_dir_all(&array).unwrap();
    std::fs::write(array.join("array.json"), r#"{"format":1,"tasks":4}"#).unwrap();
    fixture.press("Xn");
    assert!(!array.join("stop").exists());
    assert_eq!(fixture.press("Xy").read("campaigns/clang/order"), "stop\n");
    assert!(array.join("stop").exists() && !fixture.app.is_over());
}

#[test]
fn of_dozens_of_campaigns_the_selected_one_is_in_sight() {
    let mut fixture = Fixture::with(80, 24, |out| {
        (10..40).for_each(|number| campaign(out, &format!("more-{number}"), json!({"bugs": number})));
    });
    fixture.shows("1 to 4 of 34").press("G").shows("┏ eva").shows("31 to 34 of 34");
    fixture.press("t").mouse(CLICK, "BUGS").shows(">more-39").press("z").shows("┏ more-39");
}

#[test]
fn the_mouse_selects_and_scrolls() {
    let mut fixture = Fixture::new(80, 24);
    fixture
        .mouse(CLICK, "gcc 1.0")
        .shows("┏ gcc")
        .mouse(CLICK, "2:triage")
        .press("o")
        .mouse(CLICK, "precision")
        .shows("1: gcc");
    fixture
        .mouse(MouseEventKind::ScrollUp, "KIND")
        .mouse(MouseEventKind::ScrollUp, "KIND")
        .shows("2: clang")
        .lacks("SUCCESS");
    for _ in 0..6 {
        fixture.mouse(MouseEventKind::ScrollDown, "2: clang");
    }
    fixture.shows("SUCCESS").press("f").mouse(CLICK, "of kind crash").shows("1/1");
}

#[test]
fn pasted_text_is_never_taken_for_commands() {
    let mut fixture = Fixture::new(80, 24);
    fixture.press("2").send(Event::Paste("cd".into()));
    assert!(!fixture.app.is_over());
    fixture.press("n").send(Event::Paste("two\nlines\n".into()));
    assert_eq!(triage(fixture.press("\n"), 2), (Label::New, "two lines".into()));
}

#[test]
fn the_draft_is_what_is_edited_and_copied() {
    let mut fixture = Fixture::new(80, 24);
    let (key, draft) =
        (|key| Event::Key(KeyCode::Char(key).into()), fixture.folder.path().join("bug_files/2/draft.md"));
    assert_eq!(fixture.press("2").send(key('e')), Some(Effect::Edit(draft.clone())));
    assert_eq!(fixture.read("bug_files/2/draft.md"), "# Report 2\n");
    std::fs::write(draft, "my words").unwrap();
    fixture.send(key('e'));
    assert_eq!(fixture.send(key('y')), Some(Effect::Copy("my words".into())));
}

#[test]
fn examples_are_looked_through_and_split_off_and_a_duplicate_leaves_the_list() {
    let mut fixture = Fixture::with(80, 24, |out| {
        wrong_proof(out, 9, "a second cause", "int main(void) {\n@\n}\n");
        std::fs::create_dir(out.join("bug_files/2/examples")).unwrap();
        std::fs::rename(out.join("bug_files/9"), out.join("bug_files/2/examples/1")).unwrap();
    });
    fixture.press("2").shows("example 0, 1 of 2").lacks("a second cause");
    fixture.press("]").shows("example 1, 2 of 2").shows("a second cause").press("Sy").shows("is now finding 5");
    fixture.shows("/3").lacks("example 0").press("=x\n").shows("not the id of a finding");
    fixture.press("=2\n").shows("Finding 5 is a duplicate of 2").shows("/2").lacks("a second cause");
    assert_eq!(triage(fixture.press("u").shows("/3"), 5).0, Label::New);
}

#[test]
fn the_contradictions_of_an_inexact_analyzer_are_folded_at_the_end() {
    let mut fixture = Fixture::new(80, 24);
    fixture.press("2").shows("1 contradiction folded").lacks("a weaker assertion");
    fixture.press("oG").shows("3/3").shows("a weaker assertion").lacks("folded");
}

#[test]
fn a_campaign_that_only_reduces_says_so_in_place_of_its_verdicts() {
    for (iterations, execs, is_reducing) in
        [([9, 0, 0], [9, 5, 5], true), ([0, 0, 9], [5, 5, 9], false), ([9, 0, 0], [9, 0, 0], false)]
    {
        let history = json!({"recent_iterations": iterations, "recent_execs": execs, "recent_verdicts": [0, 0, 0]});
        let mut fixture = Fixture::with(80, 24, |out| campaign(out, "cbmc", history));
        for (keys, words) in [("", "reducing hits, 900"), ("z", "reducing hits  "), ("t", "reducing  1h06m")] {
            let screen = fixture.press(keys).screen();
            assert_eq!(screen.contains(words), is_reducing, "{screen}");
        }
    }
}

#[test]
fn triage_opens_on_the_top_row_until_the_user_has_chosen_a_finding() {
    let mut fixture = Fixture::new(80, 24);
    let out = fixture.folder.path().to_owned();
    fixture.press("2").shows(">    2").press("1");
    wrong_proof(&out, 5, "a shorter one", "a;\n@\n");
    fixture.press("2").shows(">    5").press("j1");
    wrong_proof(&out, 6, "the shortest", "@\n");
    fixture.press("2").shows("the shortest").shows(">    2");
}

#[test]
fn a_notice_says_when_the_example_that_is_being_read_changes() {
    let mut fixture = Fixture::new(80, 24);
    let out = fixture.folder.path().to_owned();
    fixture.press("2c ").lacks("you were reading");
    wrong_proof(&out, 2, "an integer conversion", "int smaller;\n@\n");
    Store::at(&out).triage(2, Label::New, None).unwrap();
    fixture.app.refresh();
    fixture.shows("int smaller;").press(" ").shows("of 2 lines, has replaced the one of 8");
    fixture.press("JK").lacks("you were reading");

    wrong_proof(&out, 5, "the same cause", &"a;\n".repeat(20));
    wrong_proof(&out, 6, "another cause", &"a;\n".repeat(10));
    write(&out, "bug_files/5/duplicates/2/.joined", "");
    std::fs::remove_dir_all(out.join("bug_files/2")).unwrap();
    fixture.app.refresh();
    fixture.shows(">    5").shows("Finding 2, which you were reading, has become part of this one.");
    std::fs::remove_dir_all(out.join("bug_files/5")).unwrap();
    fixture.app.refresh();
    fixture.shows("Finding 5, which you were reading, is no longer listed.");
}

#[test]
fn a_regression_test_goes_into_the_folder_that_is_named_and_its_warnings_are_shown() {
    let mut fixture = Fixture::new(200, 24);
    let out = fixture.folder.path().to_owned();
    write(&out, "script", "#!/bin/sh\nshift; echo \"$@\" >&2; echo 'A warning.' >&2\n");
    // A child makes the program, so that no thread of ours holds it open while another forks.
    assert!(Command::new("install").args(["script", "sherlock"]).current_dir(&out).status().unwrap().success());
    let offer = format!("Export finding 2 as a test into: {}/exports/2", out.display());
    fixture.press("2E").shows(&offer).press("/my tests\n");
    fixture.comes_to_show("Exported finding 2. export 2 --to=/my tests A warning.");
    fixture.press("E \n").shows("needs the name of a folder");
}
