//! Keeps a campaign's status up to date.

use std::collections::BTreeSet;
use std::time::Instant;

use sherlock_config::Setback;

use super::guidance::Guidance;
use super::queue::SeedQueue;
use super::setup::Setup;
use crate::analyzer::Reply;
use crate::interrogate::{Admission, Ruling};
use crate::store::{Row, SeedCounts, State, Status};
use crate::trial::Kind;

/// How many seconds of speed a status remembers.
const HISTORY: usize = 120;
/// The curve of blocks has up to twice so many.
const CURVE_POINTS: usize = 50;

pub struct Tally {
    pub status: Status,
    /// The findings that this run has hit.
    pub found: BTreeSet<(Kind, u64)>,
    pub found_by_earlier_runs: BTreeSet<(Kind, u64)>,
    /// The regressions that the user has labelled as ignored.
    pub ignored: BTreeSet<u64>,
    fail_on: Vec<Setback>,
    /// The status as this run began.
    earlier: Status,
    started: Instant,
    /// The whole seconds that are in the history, and the execs, iterations and verdicts at the end of the last.
    sampled: (u64, u64, u64, u64),
}

impl Tally {
    pub fn new(name: String, setup: &Setup, earlier: Option<Status>) -> Self {
        let mut status = earlier.map_or_else(Status::starting, Status::resumed);
        status.name = name;
        status.analyzer = setup.analyzer.name().to_owned();
        status.adapter = Some(setup.config.analyzer.clone());
        status.baseline = setup.baseline.as_ref().map(|baseline| baseline.analyzer.program.display().to_string());
        status.bin = setup.config.bin.as_ref().map(|_| setup.analyzer.program.display().to_string());
        status.random_seed = setup.random_seed;
        status.job = setup.run.share.as_ref().and_then(|share| share.job.clone());
        (status.task, status.tasks) = setup.run.share.as_ref().map(|share| (share.index, share.count)).unzip();
        // Checking the analyzer was no work on seeds.
        setup.context.execs.reset();
        Self {
            found: BTreeSet::new(),
            found_by_earlier_runs: BTreeSet::new(),
            ignored: BTreeSet::new(),
            fail_on: setup.config.fail_on.clone(),
            started: Instant::now(),
            sampled: (0, status.execs, status.iterations, status.verdicts),
            earlier: status.clone(),
            status,
        }
    }

    /// The time of this run, pauses aside.
    pub fn elapsed_s(&self) -> f64 {
        self.status.elapsed_s() - self.earlier.elapsed_s()
    }

    /// Those of this run.
    pub fn verdicts(&self) -> u64 {
        self.status.verdicts - self.earlier.verdicts
    }

    /// Whether a hit of this finding makes the run fail.
    pub fn fails(&self, kind: Kind, id: u64) -> bool {
        self.fails_on(kind) && !self.ignored.contains(&id)
    }

    pub fn fails_on(&self, kind: Kind) -> bool {
        match kind {
            Kind::LostProof => self.fail_on.contains(&Setback::LostProof),
            Kind::Slowdown => self.fail_on.contains(&Setback::Slowdown),
            _ => kind.is_bug(),
        }
    }

    /// Whether this run has yet to hit a finding of this kind that makes it fail.
    pub fn lacks(&self, kind: Kind) -> bool {
        self.fails_on(kind) && self.found.iter().all(|found| found.0 != kind || self.ignored.contains(&found.1))
    }

    /// Whether this run has hit the finding.
    pub fn has_hit(&self, id: u64) -> bool {
        self.found.iter().any(|found| found.1 == id)
    }

    /// A finding may hold hits of two kinds, and still counts once.
    pub fn note_hit(&mut self, kind: Kind, id: u64) {
        if !self.has_hit(id) {
            self.found_by_earlier_runs.retain(|found| found.1 != id);
            self.found.insert((kind, id));
        }
    }

    pub fn has_found_a_bug(&self) -> bool {
        self.found.iter().any(|(kind, id)| self.fails(*kind, *id))
    }

    /// The ids of the findings that its counts rest on.
    pub fn finding_ids(&self) -> impl Iterator<Item = u64> {
        self.found.iter().chain(&self.found_by_earlier_runs).map(|(_, id)| *id)
    }

    /// For a finding that has become part of `successor`, or else was deleted.
    pub fn replace_finding(&mut self, id: u64, successor: Option<u64>) {
        let kind_in = |found: &BTreeSet<(Kind, u64)>| found.iter().find(|found| found.1 == id).map(|found| found.0);
        let (now, earlier) = (kind_in(&self.found), kind_in(&self.found_by_earlier_runs));
        self.forget_finding(id);
        match (successor, now, earlier) {
            (Some(successor), Some(kind), _) => self.note_hit(kind, successor),
            (Some(successor), None, Some(kind)) if self.finding_ids().all(|other| other != successor) => {
                self.found_by_earlier_runs.insert((kind, successor));
            }
            _ => {}
        }
    }

    pub fn forget_finding(&mut self, id: u64) {
        self.found.retain(|found| found.1 != id);
        self.found_by_earlier_runs.retain(|found| found.1 != id);
    }

    pub fn count_iteration(&mut self, row: &Row, reply: &Reply, ruling: &Ruling) {
        let status = &mut self.status;
        status.iterations += 1;
        status.verdicts += ruling.judged;
        status.timeouts += u64::from(*reply == Reply::TimedOut);
        status.unanswered += u64::from(matches!(reply, Reply::GaveUp | Reply::Refused));
        status.current_seed = row.seed.display().to_string();
        status.current_options = row.options.clone();
        let yielded = status.yields.entry(row.transformation.to_owned()).or_default();
        yielded.iterations += 1;
        yielded.accepted += u64::from(ruling.admission != Admission::Rejected);
    }

    pub fn count_hit(&mut self, row: &Row) {
        self.status.yields.entry(row.transformation.to_owned()).or_default().hits += 1;
    }

    pub fn tick(&mut self, setup: &Setup) {
        let (status, now, execs) = (&mut self.status, Status::now(), self.earlier.execs + setup.context.execs.get());
        let is_paused = status.state == State::Paused;
        if is_paused {
            status.paused_s += now - status.heartbeat_at;
        }
        if is_paused || execs > status.execs {
            status.active_at = now;
        }
        (status.heartbeat_at, status.execs) = (now, execs);
        while self.sampled.0 < self.started.elapsed().as_secs() {
            let (seconds, execs, iterations, verdicts) = self.sampled;
            self.sampled = (seconds + 1, status.execs, status.iterations, status.verdicts);
            for (history, count) in [
                (&mut status.recent_execs, status.execs - execs),
                (&mut status.recent_iterations, status.iterations - iterations),
                (&mut status.recent_verdicts, status.verdicts - verdicts),
            ] {
                history.push(count);
                history.drain(..history.len().saturating_sub(HISTORY));
            }
        }
    }

    /// The curve is thinned as it grows, so that it keeps its whole length.
    pub fn note_coverage(&mut self, guidance: Option<&Guidance>) {
        let status = &mut self.status;
        let (seen, total) = guidance.map_or((0, 0), |guidance| (guidance.tracer.seen_count(), guidance.tracer.total()));
        // Another build has other blocks.
        if total != status.blocks_total || seen < status.blocks_seen {
            status.blocks_curve.clear();
        }
        (status.blocks_seen, status.blocks_total) = (seen, total);
        status.corpus = guidance.map_or(0, Guidance::corpus_size) as u64;
        let now = status.elapsed_s() as u64;
        let curve = &mut status.blocks_curve;
        let step = curve.first().map_or(0, |first| now.saturating_sub(first[0]) / CURVE_POINTS as u64).max(1);
        if total > 0 && curve.last().is_none_or(|last| now >= last[0] + step) {
            curve.push([now, seen]);
        }
        if curve.len() > 2 * CURVE_POINTS {
            let mut due = 0;
            curve.retain(|point| (point[0] >= due).then(|| due = point[0] + step).is_some());
        }
    }

    pub fn sum_up(&mut self, setup: &Setup, queue: &SeedQueue, pending: usize) {
        self.tick(setup);
        let (status, found) = (&mut self.status, &self.found | &self.found_by_earlier_runs);
        status.version.clone_from(&setup.analyzer.version);
        status.timeout_s = setup.timeout.as_secs_f64();
        status.bugs_by_kind.clear();
        for (kind, _) in found.iter().filter(|(kind, _)| kind.is_bug()) {
            *status.bugs_by_kind.entry(*kind).or_default() += 1;
        }
        status.bugs = status.bugs_by_kind.values().sum();
        status.imprecisions = found.iter().filter(|(kind, _)| *kind == Kind::Imprecision).count() as u64;
        status.pending = pending as u64;
        let SeedCounts { seeds, visited, sites, sites_asked } = queue.counts();
        (status.seeds_total, status.seeds_visited, status.seeds_skipped) = (seeds, visited, queue.skipped);
        (status.sites_total, status.sites_asked) = (sites, sites_asked);
        status.analyzer_cpu_s = self.earlier.analyzer_cpu_s + setup.context.analyzer_cpu.total().as_secs_f64();
        status.other_cpu_s = self.earlier.other_cpu_s + setup.context.other_cpu.total().as_secs_f64();
    }
}
