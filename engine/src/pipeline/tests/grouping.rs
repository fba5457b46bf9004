//! Which hits become one finding, and how ids, labels and the user's corrections fare.

use super::*;
use crate::analyzer::Setting;
use crate::cause::Fingerprint;
use crate::store::{Finding, Relations};

const UNION: &str = "union { int m; } u;";
const ENUM: &str = "enum { A } e;";
/// It needs what the first needs, and has the stack of the second.
const LINK: &str = "union { int link; } u;";

/// Its crash has one message.
fn crashing() -> Analyzer {
    c_analyzer("a", |input| match ["union", "enum", "~"].into_iter().find(|word| input.contains(word)) {
        Some(_) => (Ending::Exited(1), "internal error: out of range".into()),
        None => for_each_assertion(input, "refuted"),
    })
}

/// An example of that crash, which is not reduced any further.
fn example(statements: &str, folder: &Folder) -> Bundle {
    let (analyzer, claim) = (crashing(), Claim::Crash("out of range".into()));
    let case = Case::Program(program_case(claim, &format!("{statements}@"), "1"));
    let hit = folder.admit(case.clone(), &analyzer).unwrap();
    let mut bundle = Bundle::read(&folder.task.folder_of(hit)).unwrap();
    std::fs::remove_dir_all(folder.task.folder_of(hit)).unwrap();
    bundle.record = bundle.record.at_stage(Stage::Reduced);
    let has_a_stack = statements.contains(ENUM) || statements == LINK;
    let frames = if has_a_stack { vec!["fold".into(), "visit".into()] } else { Vec::new() };
    bundle.record.cause = Some(Fingerprint { frames, ..Fingerprint::of(&case, &analyzer).unwrap() });
    bundle
}

impl Folder {
    fn put(&self, statements: &str) -> u64 {
        let bundle = example(statements, self);
        filing::file(&bundle, &bundle, &self.store, &self.store.lock_findings(|| false).unwrap()).unwrap().id
    }

    fn regroup(&self) -> Regrouped {
        regroup(&self.store, &self.store.lock_findings(|| false).unwrap()).unwrap()
    }

    /// Each id, with the number of its examples.
    fn sizes(&self) -> Vec<(u64, usize)> {
        let size = |finding: &Finding| (finding.id, finding.examples().unwrap().len());
        let mut sizes = Vec::from_iter(self.store.findings().unwrap().iter().map(size));
        sizes.sort_unstable();
        sizes
    }

    fn related(&self, id: u64) -> Option<String> {
        Relations::among(&self.store.findings().unwrap()).in_words(id)
    }
}

#[test]
fn one_message_for_two_constructs_gives_two_findings_that_may_be_the_same() {
    let folder = Folder::new();
    assert_eq!([UNION, ENUM, "union { int m; } other;"].map(|statements| folder.put(statements)), [1, 2, 1]);
    assert_eq!(folder.related(2).unwrap(), "may be the same as 1");
}

#[test]
fn an_example_that_links_two_findings_makes_them_one_and_their_ids_and_the_label_survive() {
    let folder = Folder::new();
    let _ = [UNION, ENUM].map(|statements| folder.put(statements));
    folder.store.triage(2, Label::Reported, Some("issue 7".into())).unwrap();
    assert_eq!(folder.put(LINK), 1);
    let joint = folder.store.finding(2).unwrap();
    assert_eq!((joint.id, joint.triage.label, &joint.triage.note[..]), (1, Label::Reported, "issue 7"));
    assert!(folder.sizes() == [(1, 3)] && !folder.programs(1)[0].contains("union"));
    folder.store.triage(2, Label::Ignored, None).unwrap();
    assert_eq!(folder.store.finding(1).unwrap().triage.label, Label::Ignored);
}

#[test]
fn findings_with_different_labels_are_never_joined() {
    let folder = Folder::new();
    for (statements, label) in [(UNION, Label::Ignored), (ENUM, Label::Reported)] {
        folder.store.triage(folder.put(statements), label, None).unwrap();
    }
    folder.put(LINK);
    folder.regroup();
    assert_eq!(folder.sizes().len(), 2);
}

#[test]
fn a_join_keeps_the_users_files_and_both_labelled_examples_whatever_the_bound() {
    let folder = Folder::new();
    for (statements, text) in [(UNION, "one"), (ENUM, "two")] {
        let id = folder.put(statements);
        folder.store.triage(id, Label::Reported, Some(text.into())).unwrap();
        folder.store.finding(id).unwrap().write_draft(text).unwrap();
    }
    crate::store::write_file(&folder.root.path().join("bug_files/2/notes/a.txt"), b"mine").unwrap();
    folder.put(LINK);
    for number in 0..2 * MOST_EXAMPLES {
        folder.put(&format!("{ENUM} {}", "{ } ".repeat(number + 1)));
    }
    let read = |name: &str| std::fs::read_to_string(folder.root.path().join("bug_files/1").join(name)).unwrap();
    assert_eq!(["draft.md", "draft.md.2", "notes/a.txt"].map(read), ["one", "two", "mine"]);
    assert_eq!(folder.store.finding(2).unwrap().triage.note, "one; two");
    assert!(folder.programs(1).iter().any(|text| text.contains("enum") && !text.contains("{ }")));
}

#[test]
fn the_link_between_two_kinds_of_example_outlasts_the_bound() {
    let folder = Folder::new();
    let _ = [UNION, ENUM, LINK].map(|statements| folder.put(statements));
    for filler in ["while (1) ;", "-1;", "1 + 2;", "int a[2];", "goto l; l: ;", "1 ? 2 : 3;", "1 << 2;", "{ { } }"] {
        folder.put(&format!("{UNION} {filler}"));
        folder.put(&format!("{ENUM} {filler}"));
    }
    folder.regroup();
    assert_eq!(folder.sizes(), [(1, MOST_EXAMPLES)]);
}

#[test]
fn a_split_lasts_through_new_hits_and_regrouping_and_each_part_gets_the_hits_like_it() {
    let (folder, looping) = (Folder::new(), format!("{UNION} while (1) {{ int a = 1; a = a + a; }}"));
    let _ = [UNION, &looping].map(|statements| folder.put(statements));
    assert_eq!(folder.store.split(1, 1).unwrap(), 2);
    assert_eq!([&looping.replace("a + a", "a - a")[..], "union { int n; } u;"].map(|it| folder.put(it)), [2, 1]);
    folder.regroup();
    assert_eq!((folder.sizes(), folder.related(2)), (vec![(1, 2), (2, 2)], None));

    assert_eq!(folder.store.split(1, 0).unwrap(), 3);
    assert!(folder.programs(3)[0].contains("int m") && folder.programs(1)[0].contains("int n"));
    let last = folder.store.finding(2).unwrap().examples().unwrap()[1].number;
    folder.store.triage(2, Label::Reported, None).unwrap();
    assert!(folder.store.split(2, 0).unwrap_err().to_string().contains("split off the others"));
    assert!(folder.store.split(2, last).unwrap() == 4 && folder.regroup().joined.is_empty());
    assert!(folder.store.split(3, 0).unwrap_err().to_string().contains("only one example"));
}

#[test]
fn a_duplicate_stays_one_until_it_gets_another_label_and_none_leads_back_to_itself() {
    let folder = Folder::new();
    let _ = [UNION, ENUM].map(|statements| folder.put(statements));
    folder.store.mark_duplicate(2, 1, None).unwrap();
    assert!(folder.store.mark_duplicate(1, 2, None).is_err() && folder.store.mark_duplicate(1, 1, None).is_err());
    folder.put(LINK);
    folder.regroup();
    assert_eq!(folder.related(2).unwrap(), "a duplicate of 1");
    folder.store.triage(2, Label::New, None).unwrap();
    assert_eq!(folder.regroup().joined, [(2, 1)]);
}

#[test]
fn regrouping_brings_out_a_cause_that_was_hidden_in_a_labelled_finding_and_then_changes_nothing() {
    let folder = Folder::new();
    folder.store.triage(folder.put(UNION), Label::Ignored, None).unwrap();
    let (hidden, locked) = (example(ENUM, &folder), folder.store.lock_findings(|| false).unwrap());
    locked.add_example(&folder.store.finding(1).unwrap(), &hidden, &hidden).unwrap();
    drop(locked);
    assert_eq!(folder.regroup().split, [(2, 1)]);
    assert_eq!([1, 2].map(|id| folder.store.finding(id).unwrap().triage.label), [Label::Ignored, Label::New]);
    let again = folder.regroup();
    assert!(again.split.is_empty() && again.joined.is_empty());
}

#[test]
fn a_wrong_proof_and_the_crash_that_it_turns_into_are_one_finding() {
    let analyzer = c_analyzer("a", |input| match (input.contains("(char)a"), input.contains("a <= 0")) {
        (true, true) => (Ending::Exited(1), "internal error: empty range".into()),
        (true, false) if input.contains("a = __VERIFIER_nondet_int") => for_each_assertion(input, "proved"),
        _ => for_each_assertion(input, "refuted"),
    });
    let (folder, input) = (Folder::new(), "int a = __VERIFIER_nondet_int();");
    let crash = program_case(Claim::Crash("empty range".into()), &format!("{input} if (a <= 0) return (char)a;@"), "1");
    let wrong_proof = program_case(Claim::WrongProof, &format!("{input}@"), "(char)a > 0");
    assert_eq!([crash, wrong_proof].map(|case| folder.file(Case::Program(case), &analyzer)), [1, 1]);
    assert_eq!(Vec::from_iter(folder.examples(1).iter().map(|it| it.record.kind.name())), ["soundness", "crash"]);
}

#[test]
fn the_list_has_default_options_before_others_and_an_option_that_holds_a_bug_keeps_it_apart() {
    let proves = |input: &str, arguments: &[String]| {
        let has_the_bug =
            input.contains("enum") && input.contains("union") || arguments.len() > 1 && input.contains("enum");
        for_each_assertion(input, if has_the_bug { "proved" } else { "refuted" })
    };
    let (folder, analyzer) = (Folder::new(), Analyzer::with_stand_in(crate::stand_ins::c_adapter(), "a", proves));
    for (statements, options) in [(ENUM.to_owned(), vec!["-x".into()]), (format!("{ENUM} {UNION}"), Vec::new())] {
        let case = program_case(Claim::WrongProof, &format!("{statements}@"), "0");
        folder.file(Case::Program(ProgramCase { setting: Setting::fixed(options), ..case }), &analyzer);
    }
    assert_eq!(Vec::from_iter(folder.store.findings().unwrap().iter().map(|finding| finding.id)), [2, 1]);
}
