//! A running campaign: hands out jobs, and takes in their reports.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::backlog::{Backlog, Hit, Sighting, Trail};
use super::jobs::{Job, Report, Trial};
use super::roster::Roster;
use super::setup::Setup;
use super::visit::{self, Turn, Visit};
use crate::analyzer::{Exec, Reply};
use crate::interrogate::{Charge, Iteration, Ruling};
use crate::native::Subject;
use crate::reduce::{Dismissal, Kind};
use crate::store::{Bundle, Record, Row, State, Status, Store, Task};

pub struct Campaign {
    pub setup: Arc<Setup>,
    pub status: Status,
    pub backlog: Backlog,
    store: Store,
    task: Task,
    started: Instant,
    roster: Roster,
    visits: BTreeMap<u64, Visit>,
    last_visit: u64,
    rows: Vec<Row>,
    /// The findings that this run has hit.
    found: BTreeSet<(Kind, u64)>,
    was_answered: bool,
    /// The last reason for which a seed was left out.
    complaint: Option<String>,
}

impl Campaign {
    pub fn start(setup: Setup, store: &Store, started: Instant) -> Result<Self> {
        let analyzer = setup.analyzer.clone();
        let task = store.open_task(setup.config.name.as_deref().unwrap_or(analyzer.name()))?;
        let mut status = Status::starting();
        status.name = task.name();
        status.analyzer = analyzer.name().to_owned();
        status.version = analyzer.version.clone();
        status.random_seed = setup.random_seed;
        let mut campaign = Self {
            roster: Roster::new(&setup),
            setup: Arc::new(setup),
            status,
            backlog: Backlog::default(),
            store: store.clone(),
            task,
            started,
            visits: BTreeMap::new(),
            last_visit: 0,
            rows: Vec::new(),
            found: BTreeSet::new(),
            was_answered: false,
            complaint: None,
        };
        campaign.take_over_earlier_work()?;
        let (seeds, random_seed) = (campaign.setup.seeds.len(), campaign.setup.random_seed);
        let noun = if seeds == 1 { "seed" } else { "seeds" };
        campaign.tell(&format!(
            "testing {} {} on {seeds} {noun}, with -s {random_seed}",
            analyzer.name(),
            analyzer.version
        ))?;
        Ok(campaign)
    }

    fn take_over_earlier_work(&mut self) -> Result<()> {
        let analyzer = &self.setup.analyzer;
        let is_ours = |record: &Record| {
            record.analyzer == analyzer.name()
                && record.version == analyzer.version
                && record.program == analyzer.program
        };
        let mut hits: Vec<_> =
            self.task.pending()?.into_iter().map(|(folder, record)| (folder, record, None)).collect();
        for finding in self.store.findings()?.into_iter().filter(|finding| is_ours(&finding.record)) {
            if let Some(description) = &finding.record.evidence.crash {
                self.backlog.explain(Trail::Crash(description.clone()), None, finding.id, &finding.record);
            }
            if !finding.record.reduced && finding.triage.label == crate::store::Label::New {
                hits.push((finding.folder, finding.record, Some(finding.id)));
            }
        }
        for (folder, record, finding) in hits.into_iter().filter(|(_, record, _)| is_ours(record)) {
            self.backlog.add(Hit {
                trail: record.evidence.crash.clone().map(Trail::Crash),
                count: u64::from(finding.is_none()),
                folder,
                record,
                finding,
                seed: None,
                visit: None,
            });
        }
        Ok(())
    }

    fn tell(&self, message: &str) -> Result<()> {
        tracing::info!("{}: {message}", self.status.name);
        self.task.log(message)
    }

    /// The next job that is not a reduction.
    pub fn next_job(&mut self, workers: usize) -> Result<Option<Job>> {
        for id in self.visits.keys().copied().collect::<Vec<_>>() {
            while let Some(visit) = self.visits.get_mut(&id) {
                let seed = visit.seed;
                match visit.turn(workers) {
                    Turn::Run(iteration) => return Ok(Some(Job::Ask { visit: id, iteration })),
                    Turn::Ruled(iteration, exec, ruling) => {
                        if let Some(job) = self.take_ruling(id, seed, iteration, &exec, ruling)? {
                            return Ok(Some(job));
                        }
                    }
                    Turn::Wait => break,
                    Turn::Done => self.end_visit(id)?,
                }
            }
        }
        // Each open visit holds a seed's witnesses in memory.
        let next = if self.visits.len() < 2 * workers { self.roster.next() } else { None };
        Ok(next.map(|(seed, pass)| Job::Prepare { seed, pass }))
    }

    pub fn take(&mut self, report: Report) -> Result<()> {
        match report {
            Report::Prepared { seed, pass, subject: Ok(subject) } => self.begin_visit(seed, subject, pass),
            Report::Prepared { seed, subject: Err(reason), .. } => {
                self.roster.mark_unusable(seed);
                self.skip(seed, &reason)
            }
            Report::Answered { visit, iteration, exec } => {
                self.status.execs += 1;
                if let Some(visit) = self.visits.get_mut(&visit) {
                    visit.receive(iteration, exec);
                }
                Ok(())
            }
            Report::Tried { trial, hit, execs } => {
                self.status.execs += execs;
                self.take_trial(*trial, hit)
            }
            Report::Reduced { hit, bundle, execs } => {
                self.status.execs += execs;
                self.take_reduction(*hit, bundle, execs)
            }
        }
    }

    fn skip(&mut self, seed: usize, reason: &str) -> Result<()> {
        let complaint = format!("{}: {reason}", self.setup.seeds[seed].path().display());
        // A lone seed's reason comes with the error that ends the run.
        if self.setup.seeds.len() > 1 {
            tracing::warn!("{}: skipped {complaint}", self.status.name);
        }
        self.task.log(&format!("skipped {complaint}"))?;
        self.status.seeds_skipped += 1;
        self.complaint = Some(complaint);
        Ok(())
    }

    fn begin_visit(&mut self, seed: usize, subject: Arc<Subject>, pass: u64) -> Result<()> {
        let is_first = self.roster.open(seed, subject.seed.sites.len());
        let (visit, obstacle) = Visit::new(&self.setup, seed, subject, pass);
        self.last_visit += 1;
        self.visits.insert(self.last_visit, visit);
        let Some(obstacle) = obstacle.filter(|_| is_first) else { return Ok(()) };
        let message = format!("no witnesses for {}: {obstacle}", self.setup.seeds[seed].path().display());
        if self.setup.names_files { self.tell(&message) } else { self.task.log(&message) }
    }

    fn end_visit(&mut self, id: u64) -> Result<()> {
        let Some(visit) = self.visits.remove(&id) else { return Ok(()) };
        self.was_answered |= visit.was_answered;
        match visit.refusal {
            Some(refusal) if self.roster.retire(visit.seed) => {
                self.skip(visit.seed, &format!("{} refuses it: {refusal}", self.status.analyzer))?
            }
            _ => {}
        }
        if self.roster.close(visit.seed, visit.was_answered) {
            let path = self.setup.seeds[visit.seed].path().display();
            self.tell(&format!("leaving {path}: the analyzer keeps giving up or timing out on it"))?;
        }
        Ok(())
    }

    /// Returns the trial of the ruling's suspicion, if it needs one.
    fn take_ruling(
        &mut self,
        visit: u64,
        seed: usize,
        iteration: Iteration,
        exec: &Exec,
        ruling: Ruling,
    ) -> Result<Option<Job>> {
        let mut row = visit::row(&self.setup, seed, &iteration, exec, &ruling, self.started.elapsed());
        self.status.iterations += 1;
        self.status.verdicts += ruling.judged;
        self.status.timeouts += u64::from(exec.reply == Reply::TimedOut);
        self.status.unanswered += u64::from(matches!(exec.reply, Reply::GaveUp | Reply::Refused));
        self.status.current_seed = row.seed.display().to_string();
        self.status.current_options = row.options.clone();
        iteration.variant.questions.iter().for_each(|question| self.roster.mark_asked(seed, question.site));

        if let Some(description) = ruling.repeated_crash {
            row.is_hit = self.count_if_known(&Sighting::new(seed, &iteration, &Charge::Crash(description), None))?;
            row.suspicion = if row.is_hit { "known" } else { "dismissed" };
        }
        if let Some(suspicion) = ruling.suspicion {
            let sighting = Sighting::new(seed, &iteration, &suspicion.charge, suspicion.culprits.first().copied());
            // Without -c, a seed is left only for a bug that it has itself been shown to have.
            let takes_short_cuts = !self.setup.is_repeatable() && self.setup.config.continue_after_bug;
            if takes_short_cuts && self.count_if_known(&sighting)? {
                (row.is_hit, row.suspicion) = (true, "known");
            } else if takes_short_cuts && !self.backlog.has_room_for(&sighting.trail) {
                row.suspicion = "untried";
            } else {
                self.set_waiting(visit, true);
                let trial = Trial { visit, sighting, row }.into();
                return Ok(Some(Job::Confirm { trial, iteration, suspicion }));
            }
        }
        self.rows.push(row);
        Ok(None)
    }

    fn count_if_known(&mut self, sighting: &Sighting) -> Result<bool> {
        match self.backlog.explanation(sighting) {
            Some((id, kind)) => self.count(id, kind, 1).map(|()| true),
            None => Ok(self.backlog.count_again(sighting)),
        }
    }

    fn count(&mut self, id: u64, kind: Kind, hits: u64) -> Result<()> {
        self.found.insert((kind, id));
        self.task.count_hits(id, hits)
    }

    fn set_waiting(&mut self, visit: u64, is_waiting: bool) {
        self.visits.get_mut(&visit).into_iter().for_each(|visit| visit.is_waiting = is_waiting);
    }

    fn take_trial(&mut self, trial: Trial, hit: Result<Box<Bundle>, Dismissal>) -> Result<()> {
        let Trial { visit, sighting, mut row } = trial;
        (row.is_hit, row.suspicion) = if hit.is_ok() { (true, "confirmed") } else { (false, "dismissed") };
        let place = format!("iteration {} of {}", row.id, row.seed.display());
        self.rows.push(row);
        self.set_waiting(visit, false);
        let bundle = match hit {
            Ok(bundle) => bundle,
            Err(dismissal) => {
                self.status.dismissed += 1;
                return self.task.log(&format!("dismissed the suspicion of {place}: {dismissal}"));
            }
        };
        let goes_on = self.setup.config.continue_after_bug;
        if let Some((id, kind)) = self.backlog.explanation(&sighting) {
            self.count(id, kind, 1)?;
            return if !goes_on && kind.is_bug() { self.leave_seed(visit) } else { Ok(()) };
        }
        if goes_on && self.backlog.count_again(&sighting) {
            return Ok(());
        }
        self.set_waiting(visit, !goes_on);
        self.backlog.add(Hit {
            folder: self.task.add_pending(&bundle)?,
            record: bundle.record,
            finding: None,
            trail: Some(sighting.trail),
            seed: Some(sighting.seed),
            visit: (!goes_on).then_some(visit),
            count: 1,
        });
        Ok(())
    }

    /// Without -c, a seed's first bug is its last iteration.
    fn leave_seed(&mut self, visit: u64) -> Result<()> {
        if let Some(seed) = self.visits.get(&visit).map(|visit| visit.seed) {
            self.roster.retire(seed);
        }
        self.end_visit(visit)
    }

    fn take_reduction(&mut self, hit: Hit, bundle: Result<Box<Bundle>, Dismissal>, execs: u64) -> Result<()> {
        let (from, origin) = (hit.record.lines, hit.record.origin.seed.clone());
        let (hit, is_bug) = match bundle {
            Ok(bundle) => {
                let published = self.store.file_reduced(&bundle, &hit.folder, hit.finding)?;
                let (hit, record) = (self.backlog.end_reduction(hit, published.is_new), &bundle.record);
                self.count(published.id, record.kind, hit.count)?;
                hit.trail.iter().for_each(|trail| self.backlog.explain(trail.clone(), hit.seed, published.id, record));
                self.task.log(&format!(
                    "reduced a hit in {origin} from {from} to {} lines in {execs} execs: finding {}",
                    record.lines, published.id
                ))?;
                if published.is_new {
                    self.announce(published.id, record)?;
                }
                (hit, record.kind.is_bug())
            }
            Err(dismissal) => {
                self.status.dismissed += 1;
                self.task.log(&format!("dismissed a hit in {origin}: {dismissal}"))?;
                (self.backlog.end_reduction(hit, false), false)
            }
        };
        if hit.finding.is_none() {
            self.task.remove_pending(&hit.folder)?;
        }
        match hit.visit {
            Some(visit) if is_bug => self.leave_seed(visit),
            visit => {
                visit.into_iter().for_each(|visit| self.set_waiting(visit, false));
                Ok(())
            }
        }
    }

    fn announce(&mut self, id: u64, record: &Record) -> Result<()> {
        let message = format!(
            "new {} finding in {}, {} lines: {}",
            record.kind.name(),
            self.store.folder_of(id).display(),
            record.lines,
            record.signature
        );
        if !record.kind.is_bug() {
            return self.task.log(&message);
        }
        self.status.last_find_at = Some(Status::now());
        self.tell(&message)
    }

    /// Writes the rows and the status.
    pub fn save(&mut self) -> Result<()> {
        let (status, roster, context) = (&mut self.status, &self.roster, &self.setup.context);
        status.heartbeat_at = Status::now();
        status.bugs = self.found.iter().filter(|(kind, _)| kind.is_bug()).count() as u64;
        status.imprecisions = self.found.len() as u64 - status.bugs;
        status.pending = self.backlog.hits().filter(|hit| hit.finding.is_none()).count() as u64;
        status.seeds_visited = roster.visited;
        status.seeds_total = self.setup.seeds.len() as u64 - roster.unusable;
        status.sites_asked = roster.sites_asked;
        status.sites_total = roster.sites_total;
        status.analyzer_cpu_s = context.analyzer_cpu.total().as_secs_f64();
        status.other_cpu_s = context.other_cpu.total().as_secs_f64();
        if !self.rows.is_empty() {
            self.store.append_rows(&std::mem::take(&mut self.rows))?;
        }
        self.task.write_status(&self.status)
    }

    /// Whether all that is left to do is to reduce.
    pub fn is_out_of_seeds(&self) -> bool {
        self.visits.is_empty() && self.roster.is_exhausted()
    }

    pub fn has_run_for(&self, limit: Option<Duration>) -> bool {
        limit.is_some_and(|limit| self.started.elapsed() >= limit)
    }

    /// Fails if the campaign ended by itself without a seed that it could use.
    pub fn finish(&mut self, state: State) -> Result<()> {
        self.publish_what_was_not_reduced()?;
        let is_void = !self.was_answered && self.status.seeds_skipped >= self.setup.seeds.len() as u64;
        self.status.state = if is_void { State::Failed } else { state };
        self.save()?;
        match (&self.complaint, self.setup.seeds.len()) {
            (Some(complaint), 1) if is_void => bail!("no usable seed: {complaint}"),
            (Some(complaint), count) if is_void => {
                bail!("no usable seed among the {count} given; the last was {complaint}")
            }
            _ => Ok(()),
        }
    }

    /// A short run must not end with a true hit of some kind and nothing to show for it.
    fn publish_what_was_not_reduced(&mut self) -> Result<()> {
        for kind in [Kind::Soundness, Kind::Crash, Kind::Precision] {
            let candidates =
                self.backlog.hits().filter(|hit| hit.record.kind == kind && hit.record.evidence.doubts.is_empty());
            let smallest = candidates.min_by_key(|hit| (hit.finding.is_none(), hit.record.lines)).cloned();
            let Some(hit) =
                smallest.filter(|hit| hit.finding.is_none() && self.found.iter().all(|found| found.0 != kind))
            else {
                continue;
            };
            let bundle = Bundle::read(&hit.folder)?;
            let published = self.store.publish(&bundle, &bundle)?;
            self.count(published.id, kind, hit.count)?;
            if published.is_new {
                self.announce(published.id, &bundle.record)?;
                self.task.remove_pending(&hit.folder)?;
                self.backlog.forget(&hit);
            }
        }
        Ok(())
    }
}
