//! Reduces what campaigns left pending, and reduces findings further.

use std::cell::RefCell;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use crate::analyzer::{Analyzer, Build};
use crate::campaign::reduce_folder;
use crate::native::Toolchain;
use crate::process::{Context, Stop, worker_count};
use crate::reduce::{Case, Dismissal, Effort, ExternalReducer, Judge, Kind};
use crate::store::{Bundle, Finding, Label, Record, Store};

const FIRST_EXEC_LIMIT: Duration = Duration::from_secs(120);

/// What to reduce, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Minimize {
    /// Without any: the pending hits, and then the findings that `with` or more time could shrink.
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
}

struct Workshop<'a> {
    plan: &'a Minimize,
    store: &'a Store,
    toolchain: Toolchain,
    context: Context,
    /// By adapter and program.
    analyzers: RefCell<HashMap<(String, PathBuf), Rc<Analyzer>>>,
    on_progress: &'a (dyn Fn(&str) + Sync),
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
        let context = Context::until(stop);
        let (toolchain, analyzers) = (Toolchain::detect(&context)?, RefCell::default());
        let workshop = Workshop { plan: self, store, toolchain, context, analyzers, on_progress };
        if self.ids.is_empty() {
            workshop.finish_pending(on_done)?;
            findings = store.findings()?;
            findings.retain(|Finding { record, triage, .. }| {
                triage.label == Label::New && (!record.reduced || self.with.is_some() && record.kind.is_bug())
            });
        }
        for Finding { id, folder, record, triage, .. } in findings {
            let (mut done, bundle) = workshop.reduce(&format!("finding {id}"), &folder, &record, self.with)?;
            done.id = Some(id);
            let is_provisional = !record.reduced && triage.label == Label::New;
            match bundle {
                Ok(bundle) if is_provisional => done.id = Some(store.settle(id, &bundle)?),
                Err(dismissal) if is_provisional && done.is_dismissed => {
                    store.withdraw(id)?;
                    (done.id, done.problem) = (None, Some(format!("finding {id} is withdrawn: {dismissal}")));
                }
                // An example that is no smaller is not worth a change under the user's eyes.
                Ok(bundle) if bundle.is_better_than(&Bundle::read(&folder)?) => store.replace(id, &bundle)?,
                _ => (done.lines, done.is_dismissed) = (record.lines, false),
            }
            on_done(done)?;
            stop.check()?;
        }
        Ok(())
    }
}

impl Workshop<'_> {
    fn finish_pending(&self, on_done: &mut dyn FnMut(Minimized) -> Result<()>) -> Result<()> {
        for task in self.store.idle_tasks()? {
            let mut task = task?;
            let mut pending = task.pending()?;
            pending.sort_by_key(|(_, record)| (record.kind, record.lines));
            for (folder, record) in pending {
                let (mut done, bundle) = self.reduce("a pending hit", &folder, &record, None)?;
                if let Ok(bundle) = bundle {
                    let id = self.store.publish(&bundle, &Bundle::read(&folder)?)?.id;
                    task.count_hits(id, 1);
                    done.id = Some(id);
                }
                if done.id.is_some() || done.is_dismissed {
                    task.remove_pending(&folder)?;
                }
                on_done(done)?;
            }
        }
        Ok(())
    }

    fn open(&self, record: &Record) -> Result<Rc<Analyzer>> {
        let bin = self.plan.bin.as_ref().unwrap_or(&record.program);
        let key = (record.adapter.clone(), bin.clone());
        if let Some(analyzer) = self.analyzers.borrow().get(&key) {
            return Ok(analyzer.clone());
        }
        let analyzer = Rc::new(Build::choose(&record.adapter, Some(bin), &self.context)?.open(&self.context)?);
        self.analyzers.borrow_mut().insert(key, analyzer.clone());
        Ok(analyzer)
    }

    fn reduce(
        &self,
        name: &str,
        folder: &Path,
        record: &Record,
        with: Option<ExternalReducer>,
    ) -> Result<(Minimized, Result<Bundle, Dismissal>)> {
        let analyzer = self.open(record)?;
        let is_trusted = self.plan.skip_calibration || record.trusts(&analyzer);
        let mut judge = Judge::new(&analyzer, &self.toolchain, FIRST_EXEC_LIMIT, &self.context).trusting(is_trusted);
        let (started, on_progress) = (Instant::now(), self.on_progress);
        let effort = Effort {
            workers: worker_count(self.plan.jobs),
            deadline: None,
            built_in: !(self.plan.skip_built_in && with.is_some()),
            external: with,
            on_progress: &|case: &Case, pass: &str| {
                on_progress(&format!("{name}: {} of {} lines left ({pass})", case.lines(), record.lines))
            },
        };
        // A crash rests on no verdict.
        let calibration = match is_trusted || record.kind == Kind::Crash {
            true => Ok(()),
            false => analyzer.calibrate_once(FIRST_EXEC_LIMIT, &self.context)?,
        };
        let bundle = match calibration {
            Ok(()) => reduce_folder(folder, record, &mut judge, effort, self.store, true)?,
            Err(flaw) => Err(Dismissal::Void(flaw.in_brief(&analyzer))),
        };
        // Another build may just have the fix.
        let is_same_build = self.plan.bin.is_none() && analyzer.version == record.version;
        let done = Minimized {
            is_dismissed: is_same_build && bundle.as_ref().is_err_and(Dismissal::is_final),
            id: None,
            lines_before: record.lines,
            lines: bundle.as_ref().map_or(record.lines, |bundle| bundle.record.lines),
            execs: judge.execs(),
            seconds: started.elapsed().as_secs_f64(),
            problem: bundle.as_ref().err().map(ToString::to_string),
        };
        Ok((done, bundle))
    }
}
