//! The pipeline beside a baseline.

use super::*;
use crate::trial::Standing;

const UNION: &str = "static int n; n = 1; union { int m; } u;";

fn beside<T>(analyzer: &Analyzer, baseline: &Analyzer, work: impl FnOnce(&Bench) -> T) -> T {
    let native = Runs(|_: &str, _| RunOutcome::Fails(0));
    let bench = Bench::new(analyzer, &native, Duration::from_secs(5), &Context::default());
    work(&bench.trusting(true).beside(Some(baseline)))
}

/// It answers as `crashing_on("a", &["union"])` does, unless `special` has another answer for the input.
fn crashing_on_unions_unless(special: impl Fn(&str) -> Option<(Ending, String)> + Send + Sync + 'static) -> Analyzer {
    c_analyzer("old", move |input| {
        special(input).unwrap_or_else(|| match input.contains("union") {
            true => (Ending::Signalled(libc::SIGSEGV), String::new()),
            false => for_each_assertion(input, "refuted"),
        })
    })
}

impl Folder {
    fn admit_beside(&self, case: Case, analyzer: &Analyzer, baseline: &Analyzer) -> Result<u64, Reason> {
        let hit = beside(analyzer, baseline, |bench| admit(&[case], "toy", Origin::default(), bench, &self.task));
        hit.unwrap().map(|(number, _)| number).map_err(|dismissal| dismissal.reason)
    }

    fn file_beside(&self, case: Case, analyzer: &Analyzer, baseline: &Analyzer) -> u64 {
        let hit = StoredHit::Pending(&self.task, self.admit_beside(case, analyzer, baseline).unwrap());
        match beside(analyzer, baseline, |bench| self.pipeline(bench, EFFORT).reduce_and_file(hit).unwrap()) {
            Fate::Filed { id, .. } => id,
            other => panic!("{other:?}"),
        }
    }

    fn recheck(&self, analyzer: &Analyzer, baseline: &Analyzer) -> Vec<(u64, Standing)> {
        let mut changes = Vec::new();
        let on_change = |id, standing| changes.push((id, standing));
        beside(analyzer, baseline, |bench| recheck_regressions(&self.store, &self.task, bench, on_change)).unwrap();
        changes
    }

    fn standing(&self, id: u64) -> Option<Standing> {
        self.store.finding(id).unwrap().record.standing().map(|(standing, _)| standing)
    }
}

#[test]
fn a_crash_that_the_baseline_has_is_no_hit_whatever_its_message_and_however_seldom() {
    let (folder, new, execs) = (Folder::new(), crashing_on("new", &["union"]), AtomicU32::new(0));
    let renamed = crashing_on_unions_unless(|_| Some((Ending::Exited(1), "internal error: in another place".into())));
    let seldom = crashing_on_unions_unless(move |input| {
        (execs.fetch_add(1, Ordering::Relaxed) % 10 != 9).then(|| for_each_assertion(input, "refuted"))
    });
    for baseline in [crashing_on("old", &["union"]), renamed, seldom] {
        assert_eq!(folder.admit_beside(crash(UNION), &new, &baseline), Err(Reason::InBaseline));
    }
    assert_eq!(folder.dismissals(), [("the baseline gives the same answer".to_owned(), 0, 3)]);
}

#[test]
fn a_reduction_keeps_the_difference_and_an_old_finding_that_looks_alike_hides_no_regression() {
    let (folder, new) = (Folder::new(), crashing_on("new", &["union"]));
    let old = crashing_on_unions_unless(|input| input.contains("static").then(|| for_each_assertion(input, "refuted")));
    assert_eq!(folder.file(crash(UNION), &new), 1);
    assert_eq!(folder.file_beside(crash(UNION), &new, &old), 2);
    assert!(!folder.programs(1)[0].contains("static") && folder.programs(2)[0].contains("static"));
    assert!(!folder.programs(2)[0].contains("other"));
    assert_eq!(Vec::from_iter(folder.store.findings().unwrap().iter().map(|finding| finding.id)), [2, 1]);
}

#[test]
fn where_the_baseline_gives_up_the_reduced_program_decides() {
    let new = crashing_on("new", &["union"]);
    for (gives_up_on, standing) in [("static", Standing::Shared), ("union", Standing::Regression)] {
        let folder = Folder::new();
        let old = crashing_on_unions_unless(move |input| {
            input.contains(gives_up_on).then(|| (Ending::Exited(0), "gave up".into()))
        });
        assert_eq!(folder.file_beside(crash(UNION), &new, &old), 1);
        assert_eq!(folder.standing(1), Some(standing));
    }
}

#[test]
fn a_kept_regression_follows_what_the_two_builds_now_say() {
    let (folder, faulty, sound) = (Folder::new(), crashing_on("new", &["union"]), crashing_on("old", &[]));
    let hanging = c_analyzer("slow", |input| match input.contains("union") {
        true => (Ending::TimedOut, String::new()),
        false => for_each_assertion(input, "refuted"),
    });
    let refusing =
        crashing_on_unions_unless(|input| input.contains("union").then(|| (Ending::Exited(1), "error".into())));
    folder.file_beside(crash(UNION), &faulty, &sound);
    assert_eq!(folder.recheck(&faulty, &sound), []);
    assert_eq!(folder.recheck(&hanging, &sound), []);
    assert_eq!(folder.recheck(&faulty, &hanging), []);
    assert_eq!(folder.recheck(&refusing, &refusing), []);
    assert_eq!(folder.recheck(&refusing, &sound), [(1, Standing::Mended)]);
    // A run without a baseline must not take its place.
    assert_eq!(folder.file(crash(UNION), &faulty), 2);
    assert_eq!(folder.recheck(&faulty, &sound), [(1, Standing::Regression)]);
    assert_eq!(folder.recheck(&sound, &sound), [(1, Standing::Mended)]);
    assert_eq!(folder.recheck(&faulty, &sound), [(1, Standing::Regression)]);
    assert_eq!(folder.recheck(&faulty, &faulty), [(1, Standing::Shared)]);
    assert_eq!(folder.standing(1), Some(Standing::Shared));
}

#[test]
fn a_fix_of_one_example_leaves_a_regression_whose_other_example_still_fails() {
    let (folder, faulty, sound) = (Folder::new(), crashing_on("new", &["~", "switch goto"]), crashing_on("old", &[]));
    for statements in ["switch (1) { default: goto out; } out: ;", "return ~1;"] {
        assert_eq!(folder.file_beside(crash(statements), &faulty, &sound), 1);
    }
    assert!(folder.programs(1)[0].contains('~'));
    assert_eq!(folder.recheck(&crashing_on("half", &["switch goto"]), &sound), []);
    assert!(folder.programs(1)[0].contains("goto") && folder.standing(1) == Some(Standing::Regression));
}

#[test]
fn a_regression_that_was_left_pending_is_listed_for_the_next_build() {
    let (folder, sound) = (Folder::new(), crashing_on("old", &[]));
    folder.admit_beside(crash(UNION), &crashing_on("new", &["union"]), &sound).unwrap();
    folder.recheck(&crashing_on("newer", &["union"]), &sound);
    assert_eq!((folder.standing(1), folder.store.pending_count().unwrap()), (Some(Standing::Regression), 0));

    folder.admit_beside(crash("return ~1;"), &crashing_on("newer", &["~"]), &sound).unwrap();
    folder.recheck(&sound, &sound);
    assert_eq!((folder.store.findings().unwrap().len(), folder.store.pending_count().unwrap()), (1, 0));
}

#[test]
fn a_regression_waits_if_its_baseline_times_out_on_it() {
    let (folder, new) = (Folder::new(), crashing_on("new", &["union"]));
    let hit =
        StoredHit::Pending(&folder.task, folder.admit_beside(crash(UNION), &new, &crashing_on("old", &[])).unwrap());
    let slow = crashing_on_unions_unless(|input| input.contains("union").then(|| (Ending::TimedOut, String::new())));
    let fate = beside(&new, &slow, |bench| folder.pipeline(bench, EFFORT).reduce_and_file(hit).unwrap());
    assert!(matches!(fate, Fate::Postponed(_)) && folder.task.pending().unwrap()[0].1.is_regression(), "{fate:?}");
}

#[test]
fn reducing_a_regression_again_does_not_trade_it_for_a_smaller_bug_of_both_builds() {
    let (folder, new) = (Folder::new(), crashing_on("new", &["union"]));
    let old = crashing_on_unions_unless(|input| input.contains("static").then(|| for_each_assertion(input, "refuted")));
    let slow = crashing_on_unions_unless(|input| input.contains("static").then(|| (Ending::TimedOut, String::new())));
    let id = folder.file_beside(crash(UNION), &new, &old);
    beside(&new, &slow, |bench| {
        let by_the_user = Pipeline { spares_labelled_findings: false, ..folder.pipeline(bench, EFFORT) };
        by_the_user.reduce_and_file(StoredHit::Listed(id)).unwrap()
    });
    assert!(folder.programs(id)[0].contains("static") && folder.standing(id) == Some(Standing::Regression));
}

#[test]
fn a_mended_regression_is_not_reduced_and_fails_the_gate_if_it_comes_back() {
    let (folder, faulty, sound) = (Folder::new(), crashing_on("new", &["union"]), crashing_on("old", &[]));
    folder.admit_beside(crash(UNION), &faulty, &sound).unwrap();
    folder.recheck(&faulty, &sound);
    assert_eq!(folder.recheck(&sound, &sound), [(1, Standing::Mended)]);
    let finding = folder.store.finding(1).unwrap();
    with_bench(&faulty, |bench| {
        let pipeline = folder.pipeline(bench, EFFORT);
        assert!(matches!(pipeline.reduce_and_file(StoredHit::Listed(1)).unwrap(), Fate::Postponed(_)));
        assert!(pipeline.reexamine(&finding, 0, &finding.record).unwrap().is_err());
    });
    assert_eq!(folder.recheck(&faulty, &sound), [(1, Standing::Regression)]);
}

#[test]
fn a_merge_leaves_a_regression_as_it_is_if_its_baseline_times_out_on_it() {
    let (folder, faulty, sound) = (Folder::new(), crashing_on("new", &["union"]), crashing_on("old", &[]));
    folder.admit_beside(crash(UNION), &faulty, &sound).unwrap();
    folder.recheck(&faulty, &sound);
    let finding = folder.store.finding(1).unwrap();
    let slow = crashing_on_unions_unless(|input| input.contains("union").then(|| (Ending::TimedOut, String::new())));
    let now = beside(&faulty, &slow, |bench| folder.pipeline(bench, EFFORT).reexamine(&finding, 0, &finding.record));
    assert!(now.unwrap().is_err() && folder.standing(1) == Some(Standing::Regression));
}

#[test]
fn only_a_gate_drops_a_pending_regression_because_another_build_lacks_it() {
    let (folder, sound) = (Folder::new(), crashing_on("old", &[]));
    let number = folder.admit_beside(crash(UNION), &crashing_on("new", &["union"]), &sound).unwrap();
    let mut other = crashing_on("other", &[]);
    other.version = "2.0".into();
    let fate = |is_in_a_gate| {
        beside(&other, &sound, |bench| {
            let pipeline = Pipeline { is_in_a_gate, ..folder.pipeline(bench, EFFORT) };
            pipeline.reduce_and_file(StoredHit::Pending(&folder.task, number)).unwrap()
        })
    };
    assert!(matches!(fate(false), Fate::Postponed(_)));
    assert!(matches!(fate(true), Fate::Dismissed(_)));
}

#[test]
fn a_baseline_that_stops_answering_is_an_error_and_no_outage_to_wait_for() {
    let (folder, new) = (Folder::new(), crashing_on("new", &["union"]));
    let gone = c_analyzer("old", |_| (Ending::Exited(127), "not found".into()));
    let error = beside(&new, &gone, |bench| admit(&[crash(UNION)], "toy", Origin::default(), bench, &folder.task));
    let error = error.unwrap_err();
    assert!(error.to_string().starts_with("the baseline has failed") && !error.is::<crate::analyzer::Outage>());
}
