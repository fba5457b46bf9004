//! The work that workers do. A job shares nothing with the scheduler but what it is given.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use tracing::subscriber::NoSubscriber;

use super::backlog::{Hit, Sighting};
use super::setup::Setup;
use super::subjects::Subjects;
use crate::analyzer::Exec;
use crate::interrogate::{Iteration, Suspicion};
use crate::native::{Rigor, Subject};
use crate::process::{Context, Stop, Stopped};
use crate::reduce::{Case, Dismissal, Effort, Judge, Proven, conclude};
use crate::seed::SeedFile;
use crate::store::{Bundle, Example, Origin, Record, Row, Store};

/// One stubborn program must not hold a worker all night; `sherlock min` has no such limit.
const REDUCTION_TIME: Duration = Duration::from_secs(120);

pub enum Job {
    /// Looks for seeds that have joined the folders.
    List,
    Prepare {
        seed: usize,
        file: SeedFile,
        pass: u64,
    },
    Ask {
        visit: u64,
        iteration: Iteration,
    },
    Confirm {
        trial: Box<Trial>,
        iteration: Iteration,
        suspicion: Suspicion,
    },
    /// A pause raises `stop`, since it could take minutes.
    Reduce {
        hit: Box<Hit>,
        workers: usize,
        stop: Stop,
    },
}

/// What a campaign needs in order to go on after a suspicion's trial.
pub struct Trial {
    pub visit: u64,
    pub sighting: Sighting,
    pub row: Row,
}

pub enum Report {
    Listed(Vec<SeedFile>),
    /// `modified` is the file's time from before it was read.
    Prepared {
        seed: usize,
        pass: u64,
        modified: Option<SystemTime>,
        subject: Result<Arc<Subject>, String>,
    },
    Answered {
        visit: u64,
        iteration: Iteration,
        exec: Box<Exec>,
    },
    Tried {
        trial: Box<Trial>,
        hit: Result<Box<Bundle>, Dismissal>,
    },
    Postponed(Box<Hit>),
    Reduced {
        hit: Box<Hit>,
        bundle: Result<Box<Bundle>, Dismissal>,
        execs: u64,
    },
}

impl Job {
    pub fn run(self, setup: &Setup, subjects: &Subjects, store: &Store) -> Result<Report> {
        let context = &match &self {
            Self::Reduce { stop, .. } => Context { stop: stop.clone(), ..setup.context.clone() },
            _ => setup.context.clone(),
        };
        // The exec that raised a suspicion may have only just made it in time.
        let mut judge =
            Judge::new(&setup.analyzer, &subjects.toolchain, 2 * setup.timeout + Duration::from_secs(1), context);
        Ok(match self {
            Self::List => {
                // What is wrong with the folders was said at the start.
                let list = |path| SeedFile::under_all(std::slice::from_ref(path)).ok().flatten();
                let all = || setup.config.seeds.iter().filter_map(list).flatten().collect();
                Report::Listed(tracing::subscriber::with_default(NoSubscriber::new(), all))
            }
            Self::Prepare { seed, file, pass } => {
                let modified = file.modified();
                let subject = subjects.prepare(&file, &setup.config.include, setup.random_seed, pass, context)?;
                Report::Prepared { seed, pass, modified, subject }
            }
            Self::Ask { visit, iteration } => {
                let listing = iteration.variant.listing(&iteration.subject.seed);
                let exec = setup.analyzer.ask(&listing, &iteration.setting, true, setup.timeout, context)?;
                Report::Answered { visit, iteration, exec: exec.into() }
            }
            Self::Confirm { trial, iteration, suspicion } => {
                let hit = confirm(&iteration, &suspicion, &judge)?.map(|proven| {
                    let origin = Origin {
                        campaign: setup.config.name.clone().unwrap_or_else(|| setup.analyzer.name().to_owned()),
                        seed: trial.row.seed.display().to_string(),
                        random_seed: setup.random_seed.to_string(),
                        iteration: iteration.id,
                        found_at: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
                    };
                    let record = Record::of(&proven, &setup.analyzer, &setup.config.analyzer, origin);
                    Bundle::new(record, &proven, &setup.analyzer).into()
                });
                Report::Tried { trial, hit }
            }
            Self::Reduce { hit, workers, .. } => {
                let effort = Effort {
                    workers,
                    deadline: Some(Instant::now() + REDUCTION_TIME.max(24 * setup.timeout)),
                    built_in: true,
                    external: None,
                    on_progress: &|_, _| {},
                };
                match reduce_folder(&hit.folder, &hit.record, &mut judge, effort, store) {
                    Err(error) if error.is::<Stopped>() => Report::Postponed(hit),
                    bundle => Report::Reduced { hit, bundle: bundle?.map(Box::new), execs: judge.execs() },
                }
            }
        })
    }
}

fn confirm(iteration: &Iteration, suspicion: &Suspicion, judge: &Judge) -> Result<Result<Proven, Dismissal>> {
    let mut last = Dismissal::Void("there is no way to show it".into());
    for case in Case::candidates(iteration, suspicion, judge.analyzer.adapter.syntax.side_branch.is_some()) {
        match judge.judge(&case, Rigor::Full, None)? {
            Ok(evidence) => return Ok(Ok(Proven { case, evidence })),
            Err(dismissal) => last = dismissal,
        }
    }
    Ok(Err(last))
}

/// Reduces the example in `folder`, showing each better pair in `bug_files/0`.
pub fn reduce_folder(
    folder: &Path,
    record: &Record,
    judge: &mut Judge,
    effort: Effort,
    store: &Store,
) -> Result<Result<Bundle, Dismissal>> {
    let show = |case: &Case, pass: &str| {
        (effort.on_progress)(case, pass);
        // If the disk is at fault, publishing will say so.
        let _ = store.show_progress(case);
    };
    let case = match Example::read(folder) {
        Ok(example) => example.case,
        // The user, or another run, may have taken it away.
        Err(error) => return Ok(Err(Dismissal::Void(format!("{error:#}")))),
    };
    let _ = store.show_progress(&case);
    Ok(conclude(case, judge, Effort { on_progress: &show, ..effort })?.map(|conclusion| {
        let _ = store.show_progress(&conclusion.proven.case);
        Bundle::of_conclusion(conclusion, record, judge.analyzer)
    }))
}
