//! A finding's folder, and the commands that show and label it.

use crate::support::{CAST_SEED, Folder};

#[test]
fn a_finding_is_small_true_and_complete() {
    let folder = Folder::with_clang_finding();
    let [finding] = &folder.findings()[..] else { panic!() };
    assert_eq!(
        (&finding["id"], &finding["analyzer"], &finding["kind"]),
        (&1.into(), &"clang".into(), &"soundness".into())
    );
    assert_eq!(
        std::path::Path::new(finding["dir"].as_str().unwrap()),
        folder.path("bug_files/1").canonicalize().unwrap()
    );
    let transformed = folder.read("bug_files/1/strengthen.c");
    assert_eq!(finding["lines"], transformed.lines().filter(|line| !line.trim().is_empty()).count());
    assert!(finding["lines"].as_u64() <= Some(12) && !transformed.contains("tally"), "{transformed}");
    assert_eq!(folder.read("bug_files/0/strengthen.c"), transformed);
    assert_eq!(folder.read("bug_files/1/initial.c").lines().count(), transformed.lines().count());

    // Apart from the questions, the unreduced pair is the seed.
    let original = folder.read("bug_files/1/original/strengthen.c");
    let squeezed = |text: &str| text.replace(|c: char| c.is_whitespace() || "{}".contains(c), "");
    let code: String = original.lines().filter(|line| !line.contains("__VERIFIER_ass")).collect();
    assert_eq!(squeezed(&code), squeezed(CAST_SEED));

    folder.assert_reproduces(1);
    folder.shell("gcc -Werror -fsyntax-only bug_files/1/initial.c bug_files/1/strengthen.c").exits(0);
    assert_eq!(folder.shell("sh bug_files/1/command").exits(0).stderr, folder.read("bug_files/1/output.txt"));
    folder.sherlock("check clang bug_files/1").exits(0).says("violated");
    folder.sherlock("check clang bug_files/1/original").exits(0);
    folder.sherlock("check cbmc bug_files/1").exits(17);

    assert!(folder.read("bug_files/1/report.md").contains("`sherlock report ID`"));
    folder.sherlock("show 1").exits(0).says("+++ strengthen.c").says("<== proved").says("for the input");
    let report = folder
        .sherlock("report 1")
        .exits(0)
        .says("**Version:** clang 1")
        .says("**Expected:**")
        .says("**Actual:** It is proved");
    report.says("clang --analyze input.c").says("| cbmc 6").says("| refuted |").says("cc reproduce.c -lm");
}

#[test]
fn a_new_label_keeps_the_note_and_an_unknown_one_is_refused() {
    let folder = Folder::of_format_1();
    folder.sherlock("triage 2 reported --note '-> tracker, #12'").exits(0);
    folder.sherlock("triage 2 confirmed").exits(0);
    let finding = folder.findings().into_iter().find(|finding| finding["id"] == 2).unwrap();
    assert_eq!((&finding["label"], &finding["note"]), (&"confirmed".into(), &"-> tracker, #12".into()));
    folder.sherlock("summary").exits(0).says("confirmed");
    folder.sherlock("triage 2 fixed").exits(1).says("duplicate");
}
