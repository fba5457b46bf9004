//! A finding's folder, and the commands that show and label it.

use crate::support::{CAST_SEED, Folder, INPUT};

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

    folder.sherlock("show 1").exits(0).says("+++ strengthen.c").says("<== proved").says("for the input");
    let report = folder
        .sherlock("report 1")
        .exits(0)
        .says("**Version:** clang 1")
        .says("**Expected:**")
        .says("**Actual:** it is proved");
    report.says("clang --analyze input.c").says("| cbmc 6").says("| refuted |").says("cc reproduce.c -lm");
}

#[test]
fn a_smaller_example_replaces_a_larger_one_until_the_user_has_labelled_it() {
    let run = |folder: &Folder, words: usize| {
        // The wrapper crashes only while all of the seed's `kept` variables are there.
        let variables: String = (0..words).map(|n| format!("int kept{n};\n")).collect();
        folder.write("seed.c", format!("{INPUT}{variables}int main(void) {{ return 0; }}"));
        folder.wrap("cbmc", &format!("[ $(grep -c kept input.c) = {words} ] && kill -SEGV $$; real \"$@\""));
        folder.sherlock("-t cbmc --bin ./wrapper -o '' -b 1 -w 60 seed.c").exits(2);
    };
    let (folder, kept) =
        (Folder::new(), |folder: &Folder| folder.read("bug_files/1/strengthen.c").matches("kept").count());
    run(&folder, 3);
    assert_eq!(kept(&folder), 3);
    run(&folder, 2);
    assert_eq!(kept(&folder), 2);

    folder.sherlock("triage 1 reported --note '-> tracker, #12'").exits(0);
    run(&folder, 1);
    assert_eq!(kept(&folder), 2);
    folder.sherlock("triage 1 confirmed").exits(0);
    let [finding] = &folder.findings()[..] else { panic!() };
    assert_eq!(
        (&finding["hits"], &finding["label"], &finding["note"]),
        (&3.into(), &"confirmed".into(), &"-> tracker, #12".into())
    );
    folder.sherlock("summary").exits(0).says("confirmed").says("killed by SIGSEGV");
    folder.sherlock("triage 1 fixed").exits(1).says("duplicate");

    // Not even a deleted finding's id is used again.
    std::fs::remove_dir_all(folder.path("bug_files/1")).unwrap();
    run(&folder, 1);
    assert_eq!(folder.findings()[0]["id"], 2);
}
