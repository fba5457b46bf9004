//! Brings other output folders into one, gives every example there a fingerprint, and groups them all anew.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context as _, Result, ensure};
use sherlock_config::adapter::Version;

use super::import::import;
use super::minimize::FIRST_EXEC_LIMIT;
use crate::analyzer::{Analyzer, Build};
use crate::native::Compilers;
use crate::pipeline::{Fate, OtherBug, Pipeline, Reducers, Regrouped, StoredHit, baseline_of, regroup};
use crate::process::{Context, Stop, Stopped, catch_panic, in_parallel, worker_count};
use crate::reduce::Effort;
use crate::store::{Finding, Incoming, Record, Store, Task};
use crate::trial::Bench;

/// Under this name in `campaigns/` are the hits that findings have had elsewhere, and the pending hits that came in.
const TASK: &str = "merged";

/// What to bring in, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Merge {
    /// Without any, only the examples that are there already are grouped anew.
    pub sources: Vec<PathBuf>,
    /// In place of the binary that each example names.
    pub bin: Option<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
    /// Trust the adapter without trying it on programs with known answers.
    pub skip_calibration: bool,
}

/// What a merge has done.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Merged {
    /// The folder of each finding that has come in, and the id of the finding that it now is or is part of.
    pub arrived: Vec<(PathBuf, u64)>,
    /// The findings that were here already, and have got a label, a note or a file of the user's from there.
    pub updated: BTreeSet<u64>,
    /// How many hits have been added to the counts.
    pub hits: u64,
    /// How many examples and pending hits have been reduced.
    pub reduced: usize,
    pub regrouped: Regrouped,
    /// A sentence for each example that is kept as it is, or could not be read.
    pub problems: Vec<String>,
}

/// The error says why there is no such build.
type Opened = Result<Arc<Analyzer>, String>;

struct Merger<'a> {
    plan: &'a Merge,
    store: &'a Store,
    compilers: Compilers,
    context: Context,
    /// By the adapter, the program and the version that a record names.
    analyzers: Mutex<HashMap<[String; 3], Opened>>,
    /// Each with the record of the example in whose reduction it was met.
    other_bugs: Mutex<Vec<(OtherBug, Record)>>,
    merged: Mutex<Merged>,
    on_progress: &'a (dyn Fn(&str) + Sync),
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Merge {
    /// If it is stopped, the next merge goes on where this one has ended.
    pub fn run(&self, store: &Store, stop: &Stop, on_progress: &(dyn Fn(&str) + Sync)) -> Result<Merged> {
        store.check_format()?;
        let own = store.root().canonicalize().ok();
        let mut sources = Vec::new();
        for source in &self.sources {
            let is_own =
                |path: &Path| own.as_ref().is_some_and(|own| path == own || path.starts_with(own.join("bug_files")));
            ensure!(
                !source.canonicalize().is_ok_and(|path| is_own(&path)),
                "{} is the output folder itself; --out names another",
                source.display()
            );
            sources.push(Incoming::all_in(source)?);
        }
        let (compilers, analyzers, other_bugs, merged) = Default::default();
        let context = Context::until(stop);
        let merger = Merger { plan: self, store, compilers, context, analyzers, other_bugs, merged, on_progress };
        merger.check_build(&sources)?;
        let task = store.open_task(TASK)?;
        store.sweep_findings()?;
        let offered = import(&sources, store, &task, stop, &mut locked(&merger.merged))?;
        merger.reexamine_all(&offered)?;
        let mut regrouped = regroup(store, &store.lock_findings(|| stop.is_raised())?)?;
        merger.reduce_pending(&task)?;
        let mut merged = std::mem::take(&mut *locked(&merger.merged));
        let holders: HashMap<u64, u64> =
            store.uncounted_findings()?.iter().flat_map(|it| it.ids().map(|id| (id, it.id))).collect();
        // An id that was given only for the time of this merge is nothing to tell of.
        let given: HashSet<u64> = merged.arrived.iter().map(|(_, id)| *id).collect();
        regrouped.joined.retain(|(id, _)| !given.contains(id));
        merged.arrived.iter_mut().for_each(|(_, id)| *id = holders.get(id).copied().unwrap_or(*id));
        Ok(Merged { regrouped, ..merged })
    }
}

impl Merger<'_> {
    /// A `--bin` that fits none of the examples is a mistake, which is better said before anything is written.
    fn check_build(&self, sources: &[Vec<Incoming>]) -> Result<()> {
        let mut complaint = None;
        for incoming in sources.iter().flatten().filter(|_| self.plan.bin.is_some()) {
            let Ok((example, _)) = incoming.read_example(&incoming.folder) else { continue };
            match self.open(&example.record) {
                Ok(_) => return Ok(()),
                Err(error) => complaint = Some(error),
            }
        }
        complaint.map_or(Ok(()), Err)
    }

    /// `--bin` is for the examples that the sources have `offered`, not for those of earlier merges.
    fn needs_a_fingerprint(&self, record: &Record, offered: &HashSet<String>) -> bool {
        let is_offered = record.arrival.as_ref().is_some_and(|digest| offered.contains(digest));
        let is_for_another_version = || self.open(record).is_ok_and(|analyzer| analyzer.version != record.version);
        record.cause.is_none() || self.plan.bin.is_some() && is_offered && is_for_another_version()
    }

    fn reexamine_all(&self, offered: &HashSet<String>) -> Result<()> {
        let mut examples = Vec::new();
        for finding in self.store.uncounted_findings()? {
            let lacking =
                finding.records()?.into_iter().filter(|(_, record)| self.needs_a_fingerprint(record, offered));
            examples.extend(lacking.map(|(number, record)| (finding.clone(), number, record)));
        }
        examples.sort_by_key(|(finding, number, _)| (finding.id, *number));
        let (count, waiting) = (examples.len(), Mutex::new(examples.into_iter().enumerate()));
        let work = |(): &()| -> Result<()> {
            loop {
                let Some((index, (finding, number, record))) = locked(&waiting).next() else { return Ok(()) };
                (self.on_progress)(&format!("reducing example {} of {count}", index + 1));
                self.reexamine(&finding, number, &record)?;
            }
        };
        in_parallel(&vec![(); worker_count(self.plan.jobs)], work).into_iter().collect()
    }

    fn reexamine(&self, finding: &Finding, number: u64, record: &Record) -> Result<()> {
        let outcome = self.with_pipeline(record, 1, |pipeline| pipeline.reexamine(finding, number, record))?;
        let why = match outcome {
            Ok(Ok(_)) => None,
            Ok(Err(dismissal)) => Some(dismissal.to_string()),
            Err(error) => Some(error),
        };
        self.count(why.map(|why| format!("Example {number} of finding {} is kept as it is: {why}", finding.id)));
        Ok(())
    }

    fn count(&self, problem: Option<String>) {
        let mut merged = locked(&self.merged);
        merged.reduced += usize::from(problem.is_none());
        merged.problems.extend(problem);
    }

    /// The hits that came in pending, and then those of other bugs, each only if those before it do not explain it.
    fn reduce_pending(&self, task: &Task) -> Result<()> {
        for (number, record) in task.pending()? {
            self.reduce(task, number, &record)?;
        }
        loop {
            let Some((other, record)) = locked(&self.other_bugs).pop() else { return Ok(()) };
            let admitted = self.with_pipeline(&record, 1, |pipeline| other.admit_if_news(pipeline, task))?;
            if let Ok(Some((number, record))) = admitted {
                self.reduce(task, number, &record)?;
            }
        }
    }

    fn reduce(&self, task: &Task, number: u64, record: &Record) -> Result<()> {
        (self.on_progress)(&format!("reducing pending hit {number}"));
        let (hit, workers) = (StoredHit::Pending(task, number), worker_count(self.plan.jobs));
        let seed = &record.origin.seed;
        self.count(match self.with_pipeline(record, workers, |pipeline| pipeline.reduce_and_file(hit))? {
            Ok(Fate::Dismissed(why)) => Some(format!("A hit in {seed} came to nothing: {why}")),
            Ok(Fate::Postponed(why)) => Some(format!("A hit in {seed} stays pending: {why}")),
            Err(why) => Some(format!("A hit in {seed} stays pending: {why}")),
            Ok(_) => None,
        });
        Ok(())
    }

    /// Fails only if it is stopped. Whatever else keeps one example from being reduced does not keep the next.
    fn with_pipeline<T>(
        &self,
        record: &Record,
        workers: usize,
        work: impl FnOnce(&Pipeline) -> Result<T>,
    ) -> Result<Result<T, String>> {
        self.context.stop.check()?;
        let outcome = catch_panic(|| {
            let analyzer = self.open(record)?;
            let is_trusted = self.plan.skip_calibration || record.trusts(&analyzer);
            let baseline = baseline_of(record, self.store.root(), &self.context)?;
            let bench = Bench::new(&analyzer, &self.compilers, FIRST_EXEC_LIMIT, &self.context);
            work(&Pipeline {
                store: self.store,
                bench: &bench.trusting(is_trusted).beside(baseline.as_ref()),
                adapter: &record.adapter_near(self.store.root()),
                log: None,
                reducers: Reducers::BUILT_IN,
                effort: Effort { workers, deadline: None, on_progress: &|_, _| {} },
                shows_progress: false,
                spares_labelled_findings: true,
                is_in_a_gate: false,
                on_other_bug: &|other| locked(&self.other_bugs).push((other, record.clone())),
            })
        });
        match outcome {
            Err(error) if error.is::<Stopped>() => Err(error),
            outcome => Ok(outcome.map_err(|error| format!("{error:#}"))),
        }
    }

    fn open(&self, record: &Record) -> Result<Arc<Analyzer>> {
        let key = [record.adapter.clone(), record.program.display().to_string(), record.version.clone()];
        let mut analyzers = locked(&self.analyzers);
        let opened = analyzers
            .entry(key)
            .or_insert_with(|| self.find_build(record).map(Arc::new).map_err(|error| format!("{error:#}")));
        self.context.stop.check()?;
        opened.clone().map_err(anyhow::Error::msg)
    }

    /// The build that the record names may have been on another machine. One of the same major version stands in.
    fn find_build(&self, record: &Record) -> Result<Analyzer> {
        let (adapter, root) = (record.adapter_near(self.store.root()), self.store.root());
        let open = |bin: Option<&Path>| Build::choose(&adapter, bin, &self.context)?.open(&self.context);
        if let Some(bin) = &self.plan.bin {
            return open(Some(bin));
        }
        let releases = Build::installed_releases(&Build::choose(&adapter, None, &self.context)?.adapter)?;
        let programs = [Some(record.program_near(root)), None].into_iter().chain(releases.into_iter().rev().map(Some));
        let major = |version: &str| Version::of(version).map(|version| version.major_and_minor().0);
        let mut stand_in = None;
        for analyzer in programs.filter_map(|program| open(program.as_deref()).ok()) {
            if analyzer.version == record.version {
                return Ok(analyzer);
            }
            if stand_in.is_none() && major(&analyzer.version) == major(&record.version) {
                stand_in = Some(analyzer);
            }
        }
        stand_in
            .with_context(|| format!("{} {} is not installed; --bin names a build", record.analyzer, record.version))
    }
}
