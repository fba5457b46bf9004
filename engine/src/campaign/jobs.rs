//! The work that workers do. A job shares nothing with the scheduler but what it is given.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use tracing::subscriber::NoSubscriber;

use super::backlog::{Hit, Sighting};
use super::language::{Answered, AnyIteration, Prepared};
use super::queue::{SeedId, SeedText};
use super::setup::Setup;
use super::subjects::Subjects;
use crate::analyzer::{Dropped, Reply};
use crate::interrogate::{Claim, Suspicion};
use crate::native::{Inputs, Rigor};
use crate::process::{Context, Stop, Stopped};
use crate::reduce::{Case, Confirmed, Dismissal, Effort, Judge, Stake, conclude, diagrams};
use crate::seed::SeedFile;
use crate::store::{Bundle, Example, Origin, Record, Row, Specimen, Store};

/// One stubborn program must not hold a worker all night; `sherlock min` has no such limit.
const REDUCTION_TIME: Duration = Duration::from_secs(120);

pub enum Job {
    /// Looks for seeds that have joined the folders.
    List,
    /// Opens an analyzer that was replaced.
    Renew,
    Prepare {
        seed: SeedId,
        source: SeedText,
        pass: u64,
    },
    /// Passes on a new witness of the seed with this key.
    Teach {
        seed: u64,
        inputs: Inputs,
    },
    Ask {
        visit: u64,
        step: Box<AnyIteration>,
        limit: Duration,
    },
    Confirm {
        trial: Box<Trial>,
        step: Box<AnyIteration>,
        suspicion: Suspicion,
    },
    /// Tries a pending hit as a finding would be, so that it may be listed if the run ends before its reduction.
    Vet(PathBuf),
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
    pub place: SeedId,
    pub sighting: Sighting,
    pub row: Row,
}

pub enum Report {
    Listed(Vec<SeedFile>),
    Renewed(Box<Setup>),
    /// `modified` is the file's time from before it was read.
    Prepared {
        seed: SeedId,
        pass: u64,
        modified: Option<SystemTime>,
        prepared: Result<Prepared, String>,
        took: Duration,
    },
    Taught,
    Answered {
        visit: u64,
        step: Box<AnyIteration>,
        answered: Box<Answered>,
        /// The options that this step has shown the analyzer not to take.
        dropped: Vec<Dropped>,
    },
    Tried {
        trial: Box<Trial>,
        hit: Result<Box<Bundle>, Dismissal>,
    },
    Vetted {
        folder: PathBuf,
        has_passed: bool,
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
            Judge::new(&setup.analyzer, &subjects.toolchain, 2 * setup.timeout + Duration::from_secs(1), context)
                .trusting(setup.config.skip_calibration);
        Ok(match self {
            Self::List => {
                // What is wrong with the folders was said at the start.
                let list = |path| SeedFile::under_all(std::slice::from_ref(path)).ok().flatten();
                let all =
                    || setup.config.seeds.iter().filter_map(list).flatten().filter(|file| setup.reads(file)).collect();
                Report::Listed(tracing::subscriber::with_default(NoSubscriber::new(), all))
            }
            Self::Renew => Report::Renewed(setup.renewed()?.into()),
            Self::Prepare { seed, source, pass } => {
                let (started, modified) = (Instant::now(), source.modified());
                let prepared = subjects.prepare(&source, setup, pass, context)?;
                Report::Prepared { seed, pass, modified, prepared, took: started.elapsed() }
            }
            Self::Teach { seed, inputs } => {
                subjects.teach(seed, inputs);
                Report::Taught
            }
            Self::Ask { visit, mut step, limit } => {
                let (answered, dropped) = ask(&mut step, limit, setup)?;
                // The seed is not to blame if what a script runs is being rebuilt.
                if answered.exec.reply == Reply::Refused {
                    setup.analyzer.check_version(context)?;
                }
                Report::Answered { visit, answered: answered.into(), step, dropped }
            }
            Self::Confirm { trial, step, suspicion } => {
                if !matches!(suspicion.claim, Claim::Crash(_)) && !setup.is_calibrated()? {
                    return Ok(Report::Tried {
                        trial,
                        hit: Err(Dismissal::Void("the adapter is not calibrated".into())),
                    });
                }
                let origin = Origin {
                    campaign: setup.config.name.clone().unwrap_or_else(|| setup.analyzer.name().to_owned()),
                    seed: trial.row.seed.display().to_string(),
                    random_seed: setup.random_seed.to_string(),
                    iteration: step.id(),
                    found_at: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
                    skip_calibration: setup.config.skip_calibration,
                };
                Report::Tried {
                    trial,
                    hit: step.confirm(&suspicion, &judge, &setup.config.analyzer, origin)?.map(Box::new),
                }
            }
            Self::Vet(folder) => Report::Vetted { has_passed: vet(&folder, &judge)?, folder },
            Self::Reduce { hit, workers, .. } => {
                let effort = Effort {
                    workers,
                    deadline: Some(Instant::now() + REDUCTION_TIME.max(24 * setup.timeout)),
                    built_in: true,
                    external: None,
                    on_progress: &|_, _| {},
                };
                // A cluster's tasks would all wait for the lock on the one folder that shows it.
                let is_shown = setup.share.is_none();
                match reduce_folder(&hit.folder, &hit.record, &mut judge, effort, store, is_shown) {
                    // A scheduler that cancels a job signals our children too, whose end then proves nothing.
                    Ok(Err(_)) if context.stop.is_raised() => Report::Postponed(hit),
                    Err(error) if error.is::<Stopped>() => Report::Postponed(hit),
                    bundle => Report::Reduced { hit, bundle: bundle?.map(Box::new), execs: judge.execs() },
                }
            }
        })
    }
}

/// Asks without the drawn options under which a trivial program fails.
///
/// They are taken from the step rather than from the draw, so that no iteration depends on when they were found.
fn ask(step: &mut AnyIteration, limit: Duration, setup: &Setup) -> Result<(Answered, Vec<Dropped>)> {
    let (analyzer, context) = (&setup.analyzer, &setup.context);
    if setup.setting.is_some() {
        return Ok((step.run(analyzer, limit, context)?, Vec::new()));
    }
    *step.setting_mut() = analyzer.without_dropped(step.setting());
    let answered = step.run(analyzer, limit, context)?;
    if !answered.exec.reply.is_failure() {
        return Ok((answered, Vec::new()));
    }
    let dropped = analyzer.drop_failing_options(step.setting(), setup.timeout, context)?;
    let kept = analyzer.without_dropped(step.setting());
    if kept == *step.setting() {
        return Ok((answered, dropped));
    }
    *step.setting_mut() = kept;
    Ok((step.run(analyzer, limit, context)?, dropped))
}

fn vet(folder: &Path, judge: &Judge) -> Result<bool> {
    Ok(match Example::read(folder).map(|example| example.specimen) {
        Ok(Specimen::Program(case)) => match judge.judge(&case, Rigor::Quick, None)? {
            Ok(evidence) => judge.repeat(&Confirmed { case, evidence }, Stake::Finding)?.is_ok(),
            Err(_) => false,
        },
        Ok(Specimen::Diagram(case)) => match diagrams::try_case(case, judge)? {
            Ok(confirmed) => judge.repeat_diagram(&confirmed, Stake::Finding)?.is_ok(),
            Err(_) => false,
        },
        Err(_) => false,
    })
}

/// Reduces the example in `folder`. With `is_shown`, `bug_files/0` has each better pair.
pub fn reduce_folder(
    folder: &Path,
    record: &Record,
    judge: &mut Judge,
    effort: Effort,
    store: &Store,
    is_shown: bool,
) -> Result<Result<Bundle, Dismissal>> {
    // If the disk is at fault, publishing will say so.
    let exhibit = |case: &Case| drop(is_shown.then(|| store.show_progress(case)));
    let show = |case: &Case, pass: &str| {
        (effort.on_progress)(case, pass);
        exhibit(case);
    };
    let stake = |bundle: &Bundle| -> Result<_> {
        Ok(if store.known_and_no_worse(bundle)?.is_some() { Stake::Hit } else { Stake::Finding })
    };
    let case = match Example::read(folder).map(|example| example.specimen) {
        Ok(Specimen::Program(case)) => case,
        Ok(Specimen::Diagram(case)) => {
            return diagrams::conclude(case, judge, effort)?.map_or_else(
                |dismissal| Ok(Err(dismissal)),
                |confirmed| {
                    let bundle = Bundle::of_reduced_diagram(&confirmed, record, judge.analyzer);
                    Ok(judge.repeat_diagram(&confirmed, stake(&bundle)?)?.map(|()| bundle))
                },
            );
        }
        // The user, or another run, may have taken it away.
        Err(error) => return Ok(Err(Dismissal::Void(format!("{error:#}")))),
    };
    exhibit(&case);
    let conclusion = match conclude(case, judge, Effort { on_progress: &show, ..effort })? {
        Ok(conclusion) => conclusion,
        Err(dismissal) => return Ok(Err(dismissal)),
    };
    let confirmed = conclusion.confirmed.clone();
    exhibit(&confirmed.case);
    let bundle = Bundle::of_conclusion(conclusion, record, judge.analyzer);
    // An external reducer that is interrupted keeps its best result, and nothing more can be run.
    if effort.external.is_some() && judge.context.stop.is_raised() {
        return Ok(Ok(bundle));
    }
    Ok(judge.repeat(&confirmed, stake(&bundle)?)?.map(|()| bundle))
}
