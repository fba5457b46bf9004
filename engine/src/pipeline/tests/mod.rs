//! The pipeline on a real folder, with functions for the analyzer and the compilers.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::variety::MOST_EXAMPLES;
use super::*;
use crate::analyzer::Analyzer;
use crate::interrogate::Claim;
use crate::native::{Rigor, RunOutcome};
use crate::process::{Context, Ending};
use crate::reduce::Effort;
use crate::stand_ins::{Runs, c_analyzer, for_each_assertion, program_case};
use crate::store::{Bundle, Label, Origin, Stage, Store, StoredCase, Task};
use crate::trial::{Bench, Case, Certificate, ProgramCase, Reason};

mod baseline;
mod grouping;

const FILLER: &str = "int other = 4; if (other > 9) { other = other * 3; }";

struct Folder {
    root: TempDir,
    store: Store,
    task: Task,
}

/// It crashes, always with the same stack, on a program that holds all the words of one of these causes.
fn crashing_on(build: &str, causes: &'static [&'static str]) -> Analyzer {
    c_analyzer(build, move |input| {
        if causes.iter().any(|cause| cause.split(' ').all(|word| input.contains(word))) {
            return (Ending::Signalled(libc::SIGSEGV), "#1 0x1234 in fold ()\n#2 0x5678 in visit ()".into());
        }
        for_each_assertion(input, "refuted")
    })
}

fn crash(statements: &str) -> Case {
    Case::Program(program_case(Claim::Crash("killed by SIGSEGV".into()), &format!("{FILLER} {statements}@"), "1"))
}

fn with_bench<T>(analyzer: &Analyzer, work: impl FnOnce(&Bench) -> T) -> T {
    let native = Runs(|_: &str, _| RunOutcome::Fails(0));
    work(&Bench::new(analyzer, &native, Duration::from_secs(5), &Context::default()).trusting(true))
}

impl Folder {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let store = Store::at(root.path());
        Self { task: store.open_task("toy").unwrap(), store, root }
    }

    fn admit(&self, case: Case, analyzer: &Analyzer) -> Result<u64, Reason> {
        let hit = with_bench(analyzer, |bench| admit(&[case], "toy", Origin::default(), bench, &self.task).unwrap());
        hit.map(|(number, _)| number).map_err(|dismissal| dismissal.reason)
    }

    fn pipeline<'a>(&'a self, bench: &'a Bench, effort: Effort<'a>) -> Pipeline<'a> {
        Pipeline {
            store: &self.store,
            bench,
            adapter: "toy",
            log: Some(&self.task.log),
            reducers: Reducers::BUILT_IN,
            effort,
            shows_progress: false,
            spares_labelled_findings: true,
            is_in_a_gate: bench.baseline().is_some(),
            on_other_bug: &|_| {},
        }
    }

    fn reduce_with(&self, hit: StoredHit, analyzer: &Analyzer, effort: Effort) -> Fate {
        with_bench(analyzer, |bench| self.pipeline(bench, effort).reduce_and_file(hit).unwrap())
    }

    fn reduce(&self, hit: u64, analyzer: &Analyzer) -> Fate {
        self.reduce_with(StoredHit::Pending(&self.task, hit), analyzer, EFFORT)
    }

    /// Returns the finding's id.
    fn file(&self, case: Case, analyzer: &Analyzer) -> u64 {
        match self.reduce(self.admit(case, analyzer).unwrap(), analyzer) {
            Fate::Filed { id, .. } => id,
            other => panic!("{other:?}"),
        }
    }

    fn examples(&self, id: u64) -> Vec<Bundle> {
        let examples = self.store.finding(id).unwrap().examples().unwrap();
        examples.iter().map(|example| Bundle::read(&self.root.path().join(&example.dir)).unwrap()).collect()
    }

    fn programs(&self, id: u64) -> Vec<String> {
        self.examples(id).iter().map(|bundle| String::from_utf8_lossy(bundle.program()).into_owned()).collect()
    }

    fn dismissals(&self) -> Vec<(String, u64, u64)> {
        self.task.write_counts().unwrap();
        self.store.dismissals().unwrap().into_iter().map(|it| (it.reason, it.hits, it.suspicions)).collect()
    }
}

const EFFORT: Effort = Effort { workers: 1, deadline: None, on_progress: &|_, _| {} };

#[test]
fn a_different_bug_with_a_known_fingerprint_is_kept_as_an_example_even_if_that_finding_is_ignored() {
    let (folder, analyzer) = (Folder::new(), crashing_on("a", &["union", "switch goto"]));
    assert_eq!(folder.file(crash("switch (1) { default: goto out; } out: ;"), &analyzer), 1);
    folder.store.triage(1, Label::Ignored, None).unwrap();
    for _ in 0..2 {
        assert_eq!(folder.file(crash("union { int m; } u;"), &analyzer), 1);
    }
    let [best, other] = &folder.programs(1)[..] else { panic!("{:?}", folder.programs(1)) };
    assert!(best.contains("goto") && other.contains("union") && !other.contains('*'), "{best}{other}");
    assert_eq!((folder.store.finding(1).unwrap().hits, folder.store.pending_count().unwrap()), (3, 0));
}

#[test]
fn a_smaller_example_becomes_the_best_and_the_one_that_it_replaces_is_kept() {
    let (folder, analyzer) = (Folder::new(), crashing_on("a", &["~", "switch goto"]));
    folder.file(crash("switch (1) { default: goto out; } out: ;"), &analyzer);
    folder.file(crash("return ~1;"), &analyzer);
    let [best, other] = &folder.programs(1)[..] else { panic!("{:?}", folder.programs(1)) };
    assert!(best.contains('~') && other.contains("goto"), "{best}{other}");
    let original = Bundle::read(&folder.root.path().join("bug_files/1/examples/1/original")).unwrap();
    assert!(String::from_utf8_lossy(original.program()).contains("other * 3"));
}

#[test]
fn a_labelled_finding_keeps_its_best_example_beside_a_smaller_one() {
    let (folder, analyzer) = (Folder::new(), crashing_on("a", &["~", "switch goto"]));
    folder.file(crash("switch (1) { default: goto out; } out: ;"), &analyzer);
    folder.store.triage(1, Label::Reported, None).unwrap();
    folder.file(crash("return ~1;"), &analyzer);
    let [best, other] = &folder.programs(1)[..] else { panic!("{:?}", folder.programs(1)) };
    assert!(best.contains("goto") && other.contains('~'), "{best}{other}");
}

#[test]
fn each_build_has_its_example_up_to_the_bound_and_a_rare_cause_outlasts_them() {
    let folder = Folder::new();
    let build = |night: usize| crashing_on(&night.to_string(), &["~", "switch goto"]);
    for night in 0..2 * MOST_EXAMPLES {
        folder.file(crash("return ~1;"), &build(night));
        if night == MOST_EXAMPLES {
            folder.file(crash("switch (1) { default: goto out; } out: ;"), &build(night));
        }
    }
    let (examples, programs) = (folder.examples(1), folder.programs(1));
    assert_eq!((examples.len(), programs.iter().filter(|text| text.contains("goto")).count()), (MOST_EXAMPLES, 1));
    assert_ne!(examples[0].record.build, examples[1].record.build);
}

#[test]
fn a_reduction_that_is_cut_short_is_neither_dismissed_nor_filed_and_is_taken_up_again() {
    let (folder, analyzer) = (Folder::new(), c_analyzer("a", |input| for_each_assertion(input, "proved")));
    let doubtful = program_case(Claim::WrongProof, &format!("{FILLER} int *restrict p = 0;@"), "other != 4");
    let hit = folder.admit(Case::Program(doubtful), &analyzer).unwrap();
    let late = Effort { deadline: Some(Instant::now() - Duration::from_secs(1)), ..EFFORT };
    assert!(matches!(folder.reduce_with(StoredHit::Pending(&folder.task, hit), &analyzer, late), Fate::CutShort(_)));
    let [(_, record)] = &folder.task.pending().unwrap()[..] else { panic!() };
    assert_eq!((&record.stage, record.reduced, record.evidence.doubts.len()), (&Stage::CutShort, false, 1));
    assert!(folder.store.findings().unwrap().is_empty() && folder.dismissals().is_empty());

    assert!(matches!(folder.reduce(hit, &analyzer), Fate::Filed { id: 1, is_new: true, .. }));
    let original = Bundle::read(&folder.root.path().join("bug_files/1/original")).unwrap();
    assert!(original.record.stage == Stage::Confirmed && !folder.programs(1)[0].contains("restrict"));
}

#[test]
fn a_dismissal_leaves_its_reason_and_its_program_up_to_a_bound() {
    let proves = |input: &str| for_each_assertion(input, if input.contains("restrict") { "proved" } else { "refuted" });
    let (folder, analyzer) = (Folder::new(), c_analyzer("a", proves));
    let case = |statements| Case::Program(program_case(Claim::WrongProof, statements, "0"));
    for _ in 0..22 {
        let hit = folder.admit(case("int *restrict p;@"), &analyzer).unwrap();
        assert!(matches!(folder.reduce(hit, &analyzer), Fate::Dismissed(it) if it.reason == Reason::Doubted));
        assert_eq!(folder.admit(case("int *p;@"), &analyzer), Err(Reason::OracleHolds));
    }
    let reasons = ["it breaks the promise of a `restrict`", "the analyzer does not prove the assertion"];
    assert_eq!(folder.dismissals(), [(reasons[0].into(), 22, 0), (reasons[1].into(), 0, 22)]);
    for (kept, count, latest) in [
        ("hits/it-breaks-the-promise-of-a-restrict", 20, "22"),
        ("suspicions/the-analyzer-does-not-prove-the-assertion", 5, "5"),
    ] {
        let kept = folder.root.path().join("campaigns/toy/dismissed").join(kept);
        let record = StoredCase::read(&kept.join(latest)).unwrap().record.unwrap();
        assert!(kept.read_dir().unwrap().count() == count && matches!(record.stage, Stage::Dismissed(_)));
    }
}

#[test]
fn another_build_with_the_same_version_dismisses_a_hit_only_if_it_has_replaced_the_one_that_showed_it() {
    let folder = Folder::new();
    let hit = folder.admit(crash("return ~1;"), &crashing_on("a", &["~"])).unwrap();
    let mut elsewhere = crashing_on("mended", &[]);
    elsewhere.program = "elsewhere".into();
    assert!(matches!(folder.reduce(hit, &elsewhere), Fate::Postponed(_)));
    let mut in_a_container = crashing_on("mended", &[]);
    in_a_container.adapter.wrapper.0 = vec!["container".into()];
    assert!(matches!(folder.reduce(hit, &in_a_container), Fate::Postponed(_)));
    assert_eq!(folder.store.pending_count().unwrap(), 1);
    assert!(matches!(folder.reduce(hit, &crashing_on("mended", &[])), Fate::Dismissed(_)));
    assert_eq!(folder.dismissals(), [("the build that has replaced its own does not have it".into(), 1, 0)]);
}

#[test]
fn steps_that_timed_out_in_a_slow_spell_are_tried_again() {
    let is_slow = Arc::new(AtomicBool::new(false));
    let slowness = is_slow.clone();
    let analyzer = c_analyzer("a", move |input| match (input.contains('~'), input.contains("other * 3")) {
        (true, false) if slowness.load(Ordering::Relaxed) => (Ending::TimedOut, String::new()),
        (true, _) => (Ending::Signalled(libc::SIGSEGV), String::new()),
        (false, _) => for_each_assertion(input, "refuted"),
    });
    let folder = Folder::new();
    let hit = folder.admit(crash("return ~1;"), &analyzer).unwrap();
    is_slow.store(true, Ordering::Relaxed);
    let until_the_last_pass = |_: &ProgramCase, pass: &str| {
        is_slow.fetch_and(pass != "names", Ordering::Relaxed);
    };
    let effort = Effort { on_progress: &until_the_last_pass, ..EFFORT };
    folder.reduce_with(StoredHit::Pending(&folder.task, hit), &analyzer, effort);
    assert!(!folder.programs(1)[0].contains('*'), "{:?}", folder.programs(1));
}

#[test]
fn a_reduction_that_is_cut_short_changes_a_listed_example_only_to_one_that_the_analyzer_repeats() {
    let is_erratic = Arc::new(AtomicBool::new(false));
    let (erratic, execs) = (is_erratic.clone(), AtomicU32::new(0));
    let analyzer = c_analyzer("a", move |input| {
        let wavers = erratic.load(Ordering::Relaxed) && execs.fetch_add(1, Ordering::Relaxed) >= 5;
        for_each_assertion(input, if wavers { "refuted" } else { "proved" })
    });
    let (folder, case) = (Folder::new(), program_case(Claim::WrongProof, &format!("{FILLER}@"), "0"));
    list_unreduced(folder.admit(Case::Program(case), &analyzer).unwrap(), &folder.task, &folder.store).unwrap();
    let before = folder.programs(1);
    let late = Effort { deadline: Some(Instant::now() - Duration::from_secs(1)), ..EFFORT };
    is_erratic.store(true, Ordering::Relaxed);
    assert!(matches!(folder.reduce_with(StoredHit::Listed(1), &analyzer, late), Fate::CutShort(_)));
    assert_eq!((folder.programs(1), folder.store.finding(1).unwrap().record.stage), (before, Stage::Confirmed));
}

#[test]
fn a_hit_that_is_deleted_before_its_reduction_is_counted_and_one_deleted_during_it_is_filed() {
    let (folder, analyzer) = (Folder::new(), crashing_on("a", &["~"]));
    let [before, during] = [(); 2].map(|()| folder.admit(crash("return ~1;"), &analyzer).unwrap());
    std::fs::remove_dir_all(folder.task.folder_of(before)).unwrap();
    assert!(matches!(folder.reduce(before, &analyzer), Fate::Deleted));
    assert_eq!(folder.dismissals(), [("its folder was deleted".into(), 1, 0)]);

    let path = folder.task.folder_of(during);
    let deleting = Effort { on_progress: &|_, _| drop(std::fs::remove_dir_all(&path)), ..EFFORT };
    let fate = folder.reduce_with(StoredHit::Pending(&folder.task, during), &analyzer, deleting);
    assert!(matches!(fate, Fate::Filed { id: 1, .. }), "{fate:?}");
}

#[test]
fn a_hit_that_was_listed_unreduced_takes_its_count_to_the_finding_that_it_turns_out_to_be() {
    let (folder, analyzer) = (Folder::new(), c_analyzer("a", |input| for_each_assertion(input, "proved")));
    let case = || Case::Program(program_case(Claim::WrongProof, &format!("{FILLER}@"), "0"));
    let listed = list_unreduced(folder.admit(case(), &analyzer).unwrap(), &folder.task, &folder.store).unwrap();
    assert_eq!((listed, folder.file(case(), &analyzer)), (Some(1), 2));
    assert!(matches!(folder.reduce_with(StoredHit::Listed(1), &analyzer, EFFORT), Fate::Filed { id: 2, .. }));
    let [finding] = &folder.store.findings().unwrap()[..] else { panic!() };
    assert_eq!((finding.id, finding.hits), (2, 2));
}

#[test]
fn a_hit_that_was_listed_unreduced_is_doubted_once_it_turns_out_to_meet_a_declared_limit() {
    let (folder, mut analyzer) = (Folder::new(), c_analyzer("a", |input| for_each_assertion(input, "proved")));
    analyzer.adapter.model.excluded.push(toml::from_str("reason = 'its manual says so'").unwrap());
    let case = Case::Program(program_case(Claim::WrongProof, &format!("{FILLER}@"), "0"));
    list_unreduced(folder.admit(case, &analyzer).unwrap(), &folder.task, &folder.store).unwrap();
    assert!(matches!(folder.reduce_with(StoredHit::Listed(1), &analyzer, EFFORT), Fate::Filed { id: 1, .. }));
    assert_eq!(folder.store.finding(1).unwrap().record.doubt(), Some("its manual says so"));
}

#[test]
fn a_kill_between_the_count_and_the_removal_of_a_hit_does_not_count_it_twice() {
    let (folder, analyzer) = (Folder::new(), crashing_on("a", &["~"]));
    let hit = folder.admit(crash("return ~1;"), &analyzer).unwrap();
    let (pending, record) =
        (folder.task.folder_of(hit), std::fs::read(folder.task.folder_of(hit).join("finding.toml")).unwrap());
    folder.reduce(hit, &analyzer);
    crate::store::write_file(&pending.join("finding.toml"), &record).unwrap();
    let ledger = folder.root.path().join("campaigns/toy/hits.json");
    let before_the_removal = std::fs::read_to_string(&ledger).unwrap().replace(r#""settled":[]"#, r#""settled":[1]"#);
    std::fs::write(ledger, before_the_removal).unwrap();
    let Folder { store, task, root: _root } = folder;
    drop(task);
    assert!(store.open_task("toy").unwrap().pending().unwrap().is_empty());
    assert_eq!(store.finding(1).unwrap().hits, 1);
}

#[test]
fn an_uncertified_finding_whose_best_example_is_false_goes_on_with_its_next() {
    let proves = |input: &str| {
        let has_the_bug = input.contains("restrict") || input.contains("volatile") && input.contains("static");
        for_each_assertion(input, if has_the_bug { "proved" } else { "refuted" })
    };
    let (folder, analyzer) = (Folder::new(), c_analyzer("a", proves));
    for statements in ["int *restrict p;@", "static volatile int a;@"] {
        let hit = folder.admit(Case::Program(program_case(Claim::WrongProof, statements, "0")), &analyzer).unwrap();
        let mut bundle = Bundle::read(&folder.task.folder_of(hit)).unwrap();
        bundle.record = bundle.record.at_stage(Stage::Reduced);
        bundle.record.evidence.certificate = Some(Certificate::NoClang.stored());
        filing::file(&bundle, &bundle, &folder.store, &folder.store.lock_findings(|| false).unwrap()).unwrap();
    }
    assert!(folder.programs(1).len() == 2 && folder.programs(1)[0].contains("restrict"));
    assert!(matches!(folder.reduce_with(StoredHit::Listed(1), &analyzer, EFFORT), Fate::Filed { id: 1, .. }));
    let [only] = &folder.examples(1)[..] else { panic!() };
    assert!(only.record.certificate() == Some("certified") && folder.programs(1)[0].contains("volatile"));
}

#[test]
fn a_step_on_which_the_interpreter_and_the_compilers_disagree_is_taken_back_and_logged() {
    let (folder, analyzer) = (Folder::new(), c_analyzer("a", |input| for_each_assertion(input, "proved")));
    let hit = folder.admit(Case::Program(program_case(Claim::WrongProof, &format!("{FILLER}@"), "0")), &analyzer);
    let native = Runs(|text: &str, rigor| match rigor {
        Rigor::Full if !text.contains(" * ") => RunOutcome::Passes,
        _ => RunOutcome::Fails(0),
    });
    let bench = Bench::new(&analyzer, &native, Duration::from_secs(5), &Context::default()).trusting(true);
    folder.pipeline(&bench, EFFORT).reduce_and_file(StoredHit::Pending(&folder.task, hit.unwrap())).unwrap();
    let log = std::fs::read_to_string(folder.root.path().join("campaigns/toy/log")).unwrap();
    assert!(log.contains("one of them is wrong") && folder.programs(1)[0].contains(" * "), "{log}");
}

#[test]
fn no_id_comes_again_after_all_findings_are_deleted() {
    let (folder, analyzer) = (Folder::new(), crashing_on("a", &["~"]));
    assert_eq!([(); 2].map(|()| folder.file(crash("return ~1;"), &analyzer)), [1, 1]);
    std::fs::remove_dir_all(folder.root.path().join("bug_files")).unwrap();
    assert_eq!(folder.file(crash("return ~1;"), &analyzer), 2);
    assert_eq!(folder.store.finding(2).unwrap().hits, 1);
}
