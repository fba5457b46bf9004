//! Whole runs on diagrams, with a function for the analyzer. No process starts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use rand::Rng;
use sherlock_config::{Campaign, Config};
use tempfile::TempDir;

use super::settings::TimeLimits;
use super::*;
use crate::analyzer::Analyzer;
use crate::diagram::{Diagram, Problem};
use crate::process::{Ending, Stop};
use crate::stand_ins::{answer_for, problem_in};
use crate::store::{State, Status, Store};
use crate::testing::rng;

type Said = (Ending, String);

const SEEDS: u64 = 6;
const MOMENT: Duration = Duration::from_millis(1);
const FOR_EVER: Duration = Duration::from_secs(3600);

struct Run {
    folder: TempDir,
    campaign: Campaign,
    limits: TimeLimits,
    stop: Stop,
    is_fresh: bool,
}

fn refusal() -> Said {
    (Ending::Exited(1), "error: no licence".into())
}

/// It overlooks spawns, and crashes on a target of three threads.
fn faulty(problem: &Problem) -> Said {
    if problem.target.locals.len() > 2 {
        return (Ending::Signalled(libc::SIGSEGV), String::new());
    }
    let mut seen = problem.clone();
    seen.diagram.transitions.retain(|transition| !transition.spawns);
    answer_for(&seen)
}

impl Run {
    /// It goes once through its seeds, with a budget.
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let diagrams = (0..).map(|seed| Diagram::random(12, true, &mut rng(seed))).filter(Diagram::has_spawns);
        for (number, diagram) in (0..SEEDS).zip(diagrams) {
            crate::store::write_file(
                &folder.path().join(format!("seeds/{number}.ttd")),
                diagram.to_string().as_bytes(),
            )
            .unwrap();
        }
        let mut campaign: Campaign = toml::from_str("analyzer = 'cutr'").unwrap();
        (campaign.seeds, campaign.random_seed, campaign.budget) =
            (vec![folder.path().join("seeds")], Some(1), 30.try_into().ok());
        (campaign.once, campaign.continue_after_bug, campaign.timeout) = (true, true, Some(Duration::ZERO));
        let limits =
            TimeLimits { reduction: FOR_EVER, first_pause: MOMENT, short_outage: FOR_EVER, long_outage: FOR_EVER };
        Self { folder, campaign, limits, stop: Stop::default(), is_fresh: false }
    }

    fn endless(mut self) -> Self {
        (self.campaign.once, self.campaign.budget) = (false, None);
        self
    }

    fn store(&self) -> Store {
        Store::at(self.folder.path())
    }

    /// The analyzer is also given the number of the exec, from 1. The first two are its calibration.
    fn with(&self, analyzer: impl Fn(u64, &Problem) -> Said + Send + Sync + 'static) -> Result<Summary> {
        self.watched(analyzer, &mut |_| {})
    }

    fn watched(
        &self,
        analyzer: impl Fn(u64, &Problem) -> Said + Send + Sync + 'static,
        on_progress: &mut dyn FnMut(&[Status]),
    ) -> Result<Summary> {
        let mut config = Config::default();
        (config.campaigns, config.jobs) = (vec![self.campaign.clone()], 2.try_into().ok());
        let (mut plan, shared) = (Plan::new(config, Vec::new(), self.store()), Arc::new((analyzer, AtomicU64::new(1))));
        plan.settings.limits = self.limits;
        plan.settings.open_analyzer = Arc::new(move |mut adapter, _, _| {
            adapter.output.crash = crate::stand_ins::c_adapter().output.crash;
            let shared = shared.clone();
            Ok(Analyzer::with_stand_in(adapter, "a", move |input, arguments| {
                shared.0(shared.1.fetch_add(1, Ordering::Relaxed), &problem_in(input, arguments))
            }))
        });
        run(if self.is_fresh { plan.fresh() } else { plan }, &self.stop, on_progress)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    fn log(&self) -> String {
        self.read("campaigns/cutr/log")
    }

    fn status(&self) -> Status {
        self.store().statuses().unwrap().remove(0)
    }

    fn signatures(&self) -> BTreeSet<String> {
        self.store().findings().unwrap().into_iter().map(|finding| finding.record.signature).collect()
    }

    /// The rows of hits, and all that findings, dismissals and pending hits stand for.
    fn hits_seen_and_accounted_for(&self) -> (u64, u64) {
        let store = self.store();
        let filed: u64 = store.findings().unwrap().iter().map(|finding| finding.hits).sum();
        let dismissed: u64 = store.dismissals().unwrap().iter().map(|dismissals| dismissals.hits).sum();
        let ledger: serde_json::Value =
            serde_json::from_str(&self.read("campaigns/cutr/hits.json")).unwrap_or_default();
        let repeats: BTreeMap<u64, u64> = serde_json::from_value(ledger["repeats"].clone()).unwrap_or_default();
        let pending = store.pending_count().unwrap() as u64 + repeats.values().sum::<u64>();
        (self.read("out.csv").matches(",FAIL,").count() as u64, filed + dismissed + pending)
    }
}

fn undisturbed() -> Run {
    let run = Run::new();
    assert!(run.with(|_, problem| faulty(problem)).unwrap().has_found_a_bug);
    assert!(run.signatures().len() >= 2, "{:?}", run.signatures());
    run
}

#[test]
fn a_seed_is_left_at_its_first_bug_unless_told_to_go_on() {
    let mut run = Run::new();
    run.campaign.continue_after_bug = false;
    run.with(|_, problem| faulty(problem)).unwrap();
    let (rows, signatures) = (run.read("out.csv"), run.signatures());
    for seed in 0..SEEDS {
        let of_this_seed = rows.lines().filter(|row| row.contains(&format!(",{seed}.ttd,")));
        let from_the_first_hit = of_this_seed.skip_while(|row| !row.contains(",FAIL,"));
        assert_eq!(from_the_first_hit.count(), 1, "{rows}");
    }

    run.campaign.continue_after_bug = true;
    run.with(|_, problem| faulty(problem)).unwrap();
    assert_eq!(run.read("out.csv").lines().count() - rows.lines().count(), 30 * SEEDS as usize);
    assert!(run.signatures().is_superset(&signatures));
    assert_eq!(run.store().findings().unwrap().len(), run.signatures().len());
}

#[test]
fn findings_are_counted_on_and_a_fresh_start_deletes_none() {
    let mut run = undisturbed();
    let findings =
        |run: &Run| Vec::from_iter(run.store().findings().unwrap().into_iter().map(|it| (it.id, it.hits, it.record)));
    let (before, bugs) = (findings(&run), run.status().bugs);
    for (is_fresh, bugs) in [(false, bugs), (true, 0), (false, 0)] {
        run.is_fresh = is_fresh;
        // The exit code is of this run alone.
        assert!(!run.with(|_, problem| answer_for(problem)).unwrap().has_found_a_bug);
        assert_eq!((run.status().bugs, &findings(&run)), (bugs, &before));
    }
}

#[test]
fn outages_of_either_kind_cost_no_seed_no_iteration_and_no_finding() {
    let (run, undisturbed) = (Run::new(), undisturbed());
    let analyzer = |exec: u64, problem: &Problem| match exec % 400 {
        30..36 => refusal(),
        200..206 => (Ending::TimedOut, String::new()),
        _ => faulty(problem),
    };
    run.with(analyzer).unwrap();
    let status = run.status();
    assert_eq!((status.state, status.seeds_skipped, status.iterations), (State::Finished, 0, 30 * SEEDS));
    assert_eq!((run.signatures(), status.pending), (undisturbed.signatures(), 0));
    assert!(run.log().contains("waiting for the analyzer") && run.log().contains("answers again"));
}

#[test]
fn the_status_says_that_it_waits() {
    let run = Run::new().endless();
    let mut warning = None;
    let mut on_progress = |campaigns: &[Status]| {
        if campaigns[0].waiting.is_some() {
            warning = campaigns[0].warning();
            run.stop.raise();
        }
    };
    run.watched(|exec, problem| if exec > 9 { refusal() } else { answer_for(problem) }, &mut on_progress).unwrap();
    assert!(warning.unwrap().ends_with("even a trivial program fails: error: no licence"));
}

#[test]
fn an_outage_beyond_its_limit_fails_the_run_and_blames_no_seed() {
    for (mut run, is_short) in [(Run::new(), true), (Run::new().endless(), false)] {
        *if is_short { &mut run.limits.short_outage } else { &mut run.limits.long_outage } = MOMENT;
        let error = run.with(|exec, problem| if exec > 9 { refusal() } else { answer_for(problem) }).err().unwrap();
        assert!(error.to_string().starts_with("the analyzer has not answered for"), "{error}");
        assert_eq!((run.status().state, run.status().seeds_skipped), (State::Failed, 0));
    }
}

#[test]
fn a_seed_is_blamed_for_a_refusal_while_a_trivial_diagram_is_answered() {
    let run = Run::new();
    std::fs::write(run.folder.path().join("seeds/odd.ttd"), "99 2\n0 0 -> 1 1\n").unwrap();
    run.with(|_, problem| if problem.diagram.shared == 99 { refusal() } else { answer_for(problem) }).unwrap();
    assert!(run.status().seeds_skipped == 1 && !run.log().contains("waiting"));
}

#[test]
fn a_run_without_any_answer_fails_and_giving_up_is_an_answer() {
    let is_trivial = |problem: &Problem| problem.diagram.transitions.len() <= 2;
    let unless_trivial =
        |said: Said| move |_, problem: &Problem| if is_trivial(problem) { answer_for(problem) } else { said.clone() };
    let error = Run::new().with(unless_trivial((Ending::TimedOut, String::new()))).err().unwrap();
    assert!(error.to_string().contains("never answered"), "{error}");
    assert!(Run::new().with(unless_trivial((Ending::Flooded, String::new()))).is_ok());
}

#[test]
fn a_panic_costs_its_job_and_no_more() {
    let run = Run::new();
    let analyzer = |exec: u64, problem: &Problem| {
        assert!(exec % 97 != 20, "exec {exec}");
        faulty(problem)
    };
    assert!(run.with(analyzer).unwrap().has_found_a_bug);
    assert!(run.status().state == State::Finished && run.log().contains("a fault in Sherlock itself: exec "));
    let (seen, accounted_for) = run.hits_seen_and_accounted_for();
    assert!(seen > 0 && seen == accounted_for, "{seen} {accounted_for}");
}

#[test]
fn reductions_that_are_cut_short_come_to_the_same_findings() {
    let mut run = Run::new();
    run.limits.reduction = Duration::from_micros(50);
    run.with(|_, problem| faulty(problem)).unwrap();
    assert!(run.log().contains("was cut short"));
    assert_eq!((run.signatures(), run.status().pending), (undisturbed().signatures(), 0));
}

#[test]
fn a_run_that_ends_with_a_true_hit_pending_has_found_a_bug() {
    let run = Run::new();
    let (stop, store) = (run.stop.clone(), run.store());
    let analyzer = move |_, problem: &Problem| {
        if store.pending_count().unwrap() > 0 {
            stop.raise();
        }
        faulty(problem)
    };
    assert!(run.with(analyzer).unwrap().has_found_a_bug);
    assert!(run.signatures().is_empty() && run.status().pending > 0);
}

#[test]
fn a_finding_that_is_deleted_during_a_run_is_filed_again() {
    let (run, deleted) = (Run::new().endless(), Mutex::new(None));
    let mut on_progress = |_: &[Status]| {
        let (findings, mut deleted) = (run.store().findings().unwrap(), deleted.lock().unwrap());
        match (findings.iter().find(|finding| finding.record.signature == "the tables are full"), *deleted) {
            (Some(finding), None) => {
                std::fs::remove_dir_all(&finding.folder).unwrap();
                *deleted = Some(finding.id);
            }
            (Some(finding), Some(id)) if finding.id > id => run.stop.raise(),
            _ => {}
        }
    };
    let analyzer = |_, problem: &Problem| match problem.target.locals.len() {
        1 => answer_for(problem),
        _ => (Ending::Exited(1), "internal error: the tables are full".into()),
    };
    assert!(run.watched(analyzer, &mut on_progress).unwrap().has_found_a_bug);
    assert_eq!((run.status().bugs, run.store().findings().unwrap().len()), (1, 1));
}

#[test]
fn a_lock_on_out_csv_holds_nothing_up_and_loses_no_row() {
    let run = Run::new();
    let held = std::fs::File::create(run.folder.path().join("out.csv")).unwrap();
    held.lock().unwrap();
    run.with(|_, problem| answer_for(problem)).unwrap();
    assert_eq!(run.read("campaigns/cutr/out.csv").lines().count() as u64, 1 + 30 * SEEDS);
}

#[test]
fn every_hit_is_accounted_for_through_stops_outages_and_cuts() {
    let (mut run, mut rng) = (Run::new().endless(), rng(13));
    run.limits.reduction = Duration::from_millis(2);
    // Two workers and a deadline decide which trial a lie falls into, so it may take more rounds to see a dismissal.
    for round in 0..200 {
        (run.stop, run.campaign.random_seed) = (Stop::default(), Some(round));
        let (stop, last, outage, lie) =
            (run.stop.clone(), rng.random_range(20..900), rng.random_range(3..600), rng.random_range(3..900));
        let analyzer = move |exec: u64, problem: &Problem| match exec {
            _ if exec > last => {
                stop.raise();
                refusal()
            }
            _ if (outage..outage + 4).contains(&exec) => refusal(),
            _ if (lie..lie + 9).contains(&exec) => answer_for(problem),
            _ => faulty(problem),
        };
        run.with(analyzer).unwrap();
        let (seen, accounted_for) = run.hits_seen_and_accounted_for();
        assert_eq!(seen, accounted_for, "in round {round}:\n{}", run.log());
        if round >= 16 && seen > 100 && run.store().dismissals().unwrap().iter().any(|it| it.hits > 0) {
            return;
        }
    }
    panic!("too few hits were made and dismissed:\n{}", run.log());
}
