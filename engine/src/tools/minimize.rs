//! Reduces what campaigns left pending, and reduces findings further.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use crate::analyzer::{Analyzer, Build};
use crate::native::Compilers;
use crate::pipeline::{Fate, OtherBug, Pipeline, Reducers, StoredHit, baseline_of};
use crate::process::{Context, Stop, Stopped, catch_panic, worker_count};
use crate::reduce::{Effort, ExternalReducer};
use crate::store::{Finding, Label, Log, Record, Store, Task};
use crate::trial::{Bench, ProgramCase};

pub(super) const FIRST_EXEC_LIMIT: Duration = Duration::from_secs(120);
/// Under this name in `campaigns/` wait the other bugs that its reductions come across.
const TASK: &str = "min";

/// What to reduce, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Minimize {
    /// Without any, it takes the pending hits, and then the findings that `with` or more time could shrink,
    /// or that Clang could now certify.
    pub ids: Vec<u64>,
    pub with: Option<ExternalReducer>,
    /// Start `with` from the example as it is, to compare the reducers.
    pub skip_built_in: bool,
    /// In place of the binary that each finding names.
    pub bin: Option<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
    /// Trust the adapter without trying it on programs with known answers.
    pub skip_calibration: bool,
}

/// One entry of `sherlock min --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Minimized {
    /// The finding that it is or has joined; `None` for a hit that has not become one.
    pub id: Option<u64>,
    pub lines_before: usize,
    pub lines: usize,
    pub execs: u64,
    pub seconds: f64,
    /// Why it could not be reduced.
    pub problem: Option<String>,
    /// Whether a hit has turned out to be no bug. With any other problem, it stays as it was.
    #[serde(rename = "dismissed")]
    pub is_dismissed: bool,
    /// What the interpreter has made of it. See [`Record::certificate`].
    pub certificate: Option<&'static str>,
}

/// What one `min` keeps from hit to hit.
struct Minimizer<'a> {
    plan: &'a Minimize,
    store: &'a Store,
    compilers: Compilers,
    context: Context,
    /// By adapter and program.
    analyzers: HashMap<(String, PathBuf), Rc<Analyzer>>,
    on_progress: &'a (dyn Fn(&str) + Sync),
    /// Whether a reduction has left another bug pending.
    has_met_another_bug: bool,
}

impl Minimize {
    /// Tells `on_progress` of each smaller example, and `on_done` of each that is finished.
    pub fn run(
        &self,
        store: &Store,
        stop: &Stop,
        on_progress: &(dyn Fn(&str) + Sync),
        on_done: &mut dyn FnMut(Minimized) -> Result<()>,
    ) -> Result<()> {
        store.check_format()?;
        let mut findings = self.ids.iter().map(|&id| store.finding(id)).collect::<Result<Vec<_>>>()?;
        self.with.map(ExternalReducer::locate).transpose()?;
        store.sweep_findings()?;
        let (compilers, analyzers) = Default::default();
        let mut minimizer = Minimizer {
            plan: self,
            store,
            compilers,
            context: Context::until(stop),
            analyzers,
            on_progress,
            has_met_another_bug: false,
        };
        if self.ids.is_empty() {
            minimizer.reduce_pending(store.idle_tasks()?, on_done)?;
            findings = store.findings()?;
            let can_certify = minimizer.compilers.clang().is_some();
            if !can_certify && findings.iter().any(|finding| finding.record.is_uncertified()) {
                minimizer.compilers.warn_without_clang();
            }
            findings.retain(|Finding { record, triage, .. }| {
                let may_shrink = !record.reduced || self.with.is_some() && record.is_bug();
                let needs_work = triage.label == Label::New && may_shrink || record.is_uncertified() && can_certify;
                needs_work && !record.is_mended()
            });
        }
        let reducers = Reducers { built_in: !(self.skip_built_in && self.with.is_some()), external: self.with };
        for Finding { id, record, .. } in findings {
            let log = store.log_of(&record.origin.campaign);
            on_done(minimizer.reduce(StoredHit::Listed(id), &record, log.as_ref(), reducers)?)?;
            stop.check()?;
        }
        if minimizer.has_met_another_bug {
            minimizer.reduce_pending([store.open_task(TASK)].into_iter(), on_done)?;
        }
        Ok(())
    }
}

impl Minimizer<'_> {
    fn reduce_pending(
        &mut self,
        tasks: impl Iterator<Item = Result<Task>>,
        on_done: &mut dyn FnMut(Minimized) -> Result<()>,
    ) -> Result<()> {
        for task in tasks {
            let task = task?;
            let mut pending = task.pending()?;
            pending.sort_by_key(|(_, record)| (record.kind, record.lines));
            for (number, record) in pending {
                on_done(self.reduce(
                    StoredHit::Pending(&task, number),
                    &record,
                    Some(&task.log),
                    Reducers::BUILT_IN,
                )?)?;
            }
        }
        Ok(())
    }

    /// Fails only if it is stopped. Whatever else keeps one hit from being reduced does not keep the next.
    fn reduce(&mut self, hit: StoredHit, record: &Record, log: Option<&Log>, reducers: Reducers) -> Result<Minimized> {
        let (started, execs_before) = (Instant::now(), self.context.execs.get());
        let fate = catch_panic(|| self.run_pipeline(hit, record, log, reducers));
        let mut done = Minimized {
            id: if let StoredHit::Listed(id) = hit { Some(id) } else { None },
            lines_before: record.lines,
            lines: record.lines,
            execs: self.context.execs.get() - execs_before,
            seconds: started.elapsed().as_secs_f64(),
            problem: None,
            is_dismissed: false,
            certificate: None,
        };
        match fate {
            Ok(Fate::Filed { id, record: reduced, .. }) => {
                done.certificate = reduced.certificate();
                let stays_as_it_was =
                    record.reduced && record.lines < reduced.lines && record.certainty() == reduced.certainty();
                (done.id, done.lines) = (Some(id), if stays_as_it_was { record.lines } else { reduced.lines });
            }
            Ok(Fate::CutShort(_)) => done.problem = Some("its reduction was cut short".into()),
            Ok(Fate::Dismissed(dismissal)) => {
                let withdrawal = done.id.take().map_or(String::new(), |id| format!("finding {id} is withdrawn: "));
                (done.problem, done.is_dismissed) = (Some(format!("{withdrawal}{dismissal}")), true);
            }
            Ok(Fate::Postponed(dismissal)) => done.problem = Some(dismissal.to_string()),
            Ok(Fate::Deleted) => {
                (done.id, done.problem, done.is_dismissed) = (None, Some(format!("{hit} was deleted")), true)
            }
            Err(error) if error.is::<Stopped>() => return Err(error),
            Err(error) => done.problem = Some(format!("{error:#}")),
        }
        Ok(done)
    }

    fn run_pipeline(&mut self, hit: StoredHit, record: &Record, log: Option<&Log>, reducers: Reducers) -> Result<Fate> {
        let adapter = record.adapter_near(self.store.root());
        let bin = self.plan.bin.clone().unwrap_or_else(|| record.program_near(self.store.root()));
        let analyzer = self.open(adapter.clone(), bin)?;
        let is_trusted = self.plan.skip_calibration || record.trusts(&analyzer);
        let baseline = baseline_of(record, self.store.root(), &self.context)?;
        let bench = Bench::new(&analyzer, &self.compilers, FIRST_EXEC_LIMIT, &self.context);
        let bench = bench.trusting(is_trusted).beside(baseline.as_ref());
        let tell = self.on_progress;
        let on_progress = |case: &ProgramCase, pass: &str| {
            tell(&format!("{hit}: {} of {} lines left ({pass})", case.lines(), record.lines))
        };
        let effort = Effort { workers: worker_count(self.plan.jobs), deadline: None, on_progress: &on_progress };
        let (sender, other_bugs) = mpsc::channel::<OtherBug>();
        let fate = Pipeline {
            store: self.store,
            bench: &bench,
            adapter: &adapter,
            log,
            reducers,
            effort,
            shows_progress: true,
            spares_labelled_findings: false,
            is_in_a_gate: false,
            on_other_bug: &|other| drop(sender.send(other)),
        }
        .reduce_and_file(hit)?;
        // An external reducer may have been interrupted, and nothing more can then be run.
        for other in other_bugs.try_iter().filter(|_| !self.context.stop.is_raised()) {
            if other.is_news(&bench, self.store)? {
                self.has_met_another_bug |= other.admit(&adapter, &bench, &self.store.open_task(TASK)?)?.is_some();
            }
        }
        Ok(fate)
    }

    fn open(&mut self, adapter: String, bin: PathBuf) -> Result<Rc<Analyzer>> {
        let key = (adapter, bin);
        if let Some(analyzer) = self.analyzers.get(&key) {
            return Ok(analyzer.clone());
        }
        let analyzer = Rc::new(Build::choose(&key.0, Some(&key.1), &self.context)?.open(&self.context)?);
        self.analyzers.insert(key, analyzer.clone());
        Ok(analyzer)
    }
}
