//! The work that workers do. A job shares nothing with the scheduler but what it is given.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context as _, Result};
use tracing::subscriber::NoSubscriber;

use super::backlog::{HitId, Vetting};
use super::books::EarlierWork;
use super::guidance::{Recipe, Saved, Scouted};
use super::language::{Answered, AnyIteration, Prepared};
use super::profile::Profile;
use super::queue::{SeedId, SeedText};
use super::setbacks::Sought;
use super::setup::Setup;
use super::subjects::Subjects;
use crate::analyzer::{self, Dropped, Reply};
use crate::cause::RoughFingerprint;
use crate::coverage::Extent;
use crate::interrogate::Suspicion;
use crate::native::{Inputs, Rigor};
use crate::pipeline::{self, Fate, Pipeline, Reducers, StoredHit};
use crate::process::{Context, Stop};
use crate::reduce::Effort;
use crate::seed::SeedFile;
use crate::store::{Origin, Record, Row, Store, StoredCase, Task};
use crate::trial::{Bench, Dismissal, Reason, Repetitions};

#[derive(strum::IntoStaticStr)]
pub enum Job {
    /// Looks for seeds that have joined the folders, and for skipped ones that were saved again.
    List {
        skipped: Vec<(usize, SeedFile, Option<SystemTime>)>,
    },
    /// Opens an analyzer that was replaced. If it is another build, these hits of the old one are listed as they are.
    Renew {
        vetted: Vec<u64>,
    },
    /// Tries whether an analyzer answers again.
    Probe,
    Prepare {
        seed: SeedId,
        text: SeedText,
        pass: u64,
    },
    /// Passes on a new witness of the seed with this key.
    Teach {
        seed: u64,
        inputs: Inputs,
    },
    Ask {
        visit: u64,
        iteration: Box<AnyIteration>,
        limit: Duration,
        sought: Sought,
    },
    Scout(Vec<Recipe>),
    /// Reads the corpus of another task of the job array.
    Borrow {
        lender: String,
    },
    /// Puts a suspicion to the baseline.
    Compare(Box<Trial>),
    Confirm(Box<Trial>),
    /// Tries a pending hit as an example would be, so that it may be listed if the run ends before its reduction.
    Vet {
        hit: u64,
        rigor: Rigor,
    },
    /// A pause raises `stop`, since it could take minutes.
    Reduce {
        hit: HitId,
        workers: usize,
        time: Duration,
        stop: Stop,
    },
}

/// A suspicion, with what its campaign needs in order to go on afterwards.
#[derive(Clone)]
pub struct Trial {
    pub visit: u64,
    pub seed: SeedId,
    pub iteration: Box<AnyIteration>,
    pub suspicion: Suspicion,
    pub rough: Option<RoughFingerprint>,
    pub row: Row,
}

pub enum Report {
    Listed {
        files: Vec<SeedFile>,
        saved_again: Vec<usize>,
    },
    /// `listed` has the old build's hits that became findings.
    Renewed {
        setup: Box<Setup>,
        listed: Vec<(u64, u64)>,
        earlier: Box<EarlierWork>,
    },
    Probed,
    /// `modified` is the file's time from before it was read.
    Prepared {
        seed: SeedId,
        pass: u64,
        modified: Option<SystemTime>,
        prepared: Result<Prepared, String>,
        options: Option<Vec<Vec<String>>>,
        took: Duration,
    },
    Taught,
    /// `dropped` has the options that this iteration has shown the analyzer not to take.
    Answered {
        visit: u64,
        iteration: Box<AnyIteration>,
        answered: Box<Answered>,
        dropped: Vec<Dropped>,
    },
    /// `parents` has that of each recipe, even of one that gave no mutant.
    Scouted {
        parents: Vec<SeedId>,
        scouted: Vec<Scouted>,
        dropped: Vec<Dropped>,
        took: Duration,
    },
    Borrowed(Saved),
    /// It has only the wrong answers that the baseline does not give.
    Unshared(Box<Trial>),
    Shared {
        visit: u64,
        seed: SeedId,
        row: Box<Row>,
    },
    /// `hit` is the number and the record of the pending hit, unless the suspicion was dismissed.
    Tried {
        visit: u64,
        seed: SeedId,
        row: Box<Row>,
        profile: Box<Profile>,
        hit: Option<(u64, Box<Record>)>,
    },
    Vetted {
        hit: u64,
        outcome: Vetting,
    },
    /// `other_bugs` has the pending hits that steps of the reduction have led to.
    Reduced {
        hit: HitId,
        fate: Fate,
        other_bugs: Vec<(u64, Record)>,
        execs: u64,
    },
}

/// What a job may use of its campaign.
#[derive(Clone)]
pub struct Tools {
    pub setup: Arc<Setup>,
    pub store: Store,
    pub task: Arc<Task>,
}

impl Job {
    /// It leaves the job as it is, so that one which fails can be run again.
    pub fn run(&self, tools: &Tools, subjects: &Subjects) -> Result<Report> {
        let setup = &tools.setup;
        Ok(match self {
            Self::List { skipped } => {
                let was_saved = |file: &SeedFile, read| file.modified().is_some_and(|now| Some(now) != read);
                let saved_again = skipped.iter().filter(|(_, file, read)| was_saved(file, *read));
                Report::Listed { files: list_seeds(setup), saved_again: saved_again.map(|(seed, ..)| *seed).collect() }
            }
            Self::Renew { vetted } => tools.renew(vetted)?,
            Self::Probe => {
                setup.analyzer.probe(&setup.users_setting(), setup.timeout, &setup.context)?;
                Report::Probed
            }
            &Self::Prepare { seed, ref text, pass } => {
                let (started, modified) = (Instant::now(), text.modified());
                let prepared = subjects.prepare(text, setup, pass, &setup.context)?;
                let options = match text {
                    SeedText::Kept(kept) if kept.has_new_blocks => Some(kept.program.options.clone()),
                    _ => None,
                };
                Report::Prepared { seed, pass, modified, prepared, options, took: started.elapsed() }
            }
            Self::Teach { seed, inputs } => {
                subjects.teach(*seed, inputs.clone());
                Report::Taught
            }
            Self::Ask { visit, iteration, limit, sought } => {
                let mut iteration = iteration.clone();
                let (mut answered, dropped) = ask_without_failing_options(&mut iteration, *limit, setup)?;
                if let Some(baseline) = &setup.baseline {
                    answered.setback =
                        baseline.setback(&iteration, &answered.exec, *sought, &tools.bench(&setup.context))?;
                }
                Report::Answered { visit: *visit, iteration, answered: answered.into(), dropped }
            }
            Self::Scout(recipes) => tools.scout(recipes)?,
            Self::Borrow { lender } => {
                // Another task's files may be in any state, and none is needed.
                Report::Borrowed(Saved::borrow(&tools.store, lender, &tools.task.name(), setup).unwrap_or_default())
            }
            Self::Compare(trial) => tools.compare(trial)?,
            Self::Confirm(trial) => tools.confirm(trial)?,
            Self::Vet { hit, rigor } => Report::Vetted { hit: *hit, outcome: tools.vet(*hit, *rigor)? },
            Self::Reduce { hit, workers, time, stop } => tools.reduce(*hit, *workers, *time, stop)?,
        })
    }
}

fn list_seeds(setup: &Setup) -> Vec<SeedFile> {
    let list = |path| SeedFile::under_all(std::slice::from_ref(path)).ok().flatten();
    let all = || setup.config.seeds.iter().filter_map(list).flatten().filter(|file| setup.reads(file)).collect();
    // What is wrong with the folders was said at the start.
    tracing::subscriber::with_default(NoSubscriber::new(), all)
}

/// Asks without the drawn options under which a trivial program fails.
///
/// They are taken from the iteration rather than from the draw, so that no iteration depends on when they were found.
fn ask_without_failing_options(
    iteration: &mut AnyIteration,
    limit: Duration,
    setup: &Setup,
) -> Result<(Answered, Vec<Dropped>)> {
    let analyzer = &setup.analyzer;
    if setup.setting.is_some() {
        return Ok((ask(iteration, limit, setup)?, Vec::new()));
    }
    *iteration.setting_mut() = analyzer.without_dropped(iteration.setting());
    let answered = ask(iteration, limit, setup)?;
    if !answered.exec.reply.is_failure() {
        return Ok((answered, Vec::new()));
    }
    // An option that has begun to crash is a regression, rather than one that this build lacks.
    if let (Reply::Crashed(_), Some(baseline)) = (&answered.exec.reply, &setup.baseline)
        && baseline.takes(iteration.setting(), setup.timeout, &setup.context)?
    {
        return Ok((answered, Vec::new()));
    }
    let dropped = analyzer.drop_failing_options(iteration.setting(), setup.timeout, &setup.context)?;
    let kept = analyzer.without_dropped(iteration.setting());
    if kept == *iteration.setting() {
        return Ok((answered, dropped));
    }
    *iteration.setting_mut() = kept;
    Ok((ask(iteration, limit, setup)?, dropped))
}

/// A refusal or a time-out is held against a seed only while a trivial program still gets its answer.
fn ask(iteration: &AnyIteration, limit: Duration, setup: &Setup) -> Result<Answered> {
    let (analyzer, context) = (&setup.analyzer, &setup.context);
    let ask_once = || -> Result<Answered> {
        let answered = run_with_coverage(iteration, limit, setup)?;
        // What a script runs may be in the middle of a rebuild.
        if answered.exec.reply == Reply::Refused {
            analyzer.check_version(context)?;
        }
        if !answered.exec.reply.is_answer() {
            analyzer.probe(&setup.users_setting(), setup.timeout, context)?;
        }
        Ok(answered)
    };
    let answered = ask_once()?;
    // One refusal can end a seed, and an outage may have ended just before the trivial program was tried.
    if answered.exec.reply == Reply::Refused { ask_once() } else { Ok(answered) }
}

/// A block counts only for a program that the analyzer takes and comes to an end with.
fn run_with_coverage(iteration: &AnyIteration, limit: Duration, setup: &Setup) -> Result<Answered> {
    let run = |context: &Context| iteration.run(&setup.analyzer, &*setup.run.compilers, limit, context);
    let Some(tracer) = setup.working_tracer() else { return run(&setup.context) };
    let (mut answered, unseen) = analyzer::traced(tracer, Extent::Unseen, &setup.context, run)?;
    if answered.exec.reply.is_answer() {
        answered.new_blocks = tracer.see(&unseen)?;
    }
    Ok(answered)
}

impl Tools {
    /// What it has found is kept if it is cut off. Whatever has gone wrong, the next job will meet too.
    fn scout(&self, recipes: &[Recipe]) -> Result<Report> {
        let (setup, started) = (&self.setup, Instant::now());
        let tracer = setup.working_tracer().context("mutants need coverage")?;
        let (mut parents, mut scouted, mut dropped) = (Vec::new(), Vec::new(), Vec::new());
        for (index, recipe) in recipes.iter().enumerate() {
            let outcome = recipe.scout(setup, tracer, &self.store, &mut dropped).and_then(|mutant| {
                // In an outage, an earlier build's programs would all seem to reach nothing.
                let is_worth_a_probe = recipe.is_a_run_again() || index == 0;
                if is_worth_a_probe && mutant.as_ref().is_some_and(|it| !it.exec.reply.is_answer()) {
                    setup.analyzer.probe(&setup.users_setting(), setup.timeout, &setup.context)?;
                }
                Ok(mutant)
            });
            match outcome {
                Ok(mutant) => scouted.extend(mutant),
                Err(error) if parents.is_empty() => return Err(error),
                Err(_) => break,
            }
            parents.push(recipe.parent.id());
        }
        Ok(Report::Scouted { parents, scouted, dropped, took: started.elapsed() })
    }

    pub fn bench(&self, context: &Context) -> Bench<'_> {
        let setup = &self.setup;
        // The exec that raised a suspicion may have only just made it in time.
        let limit = 2 * setup.timeout + Duration::from_secs(1);
        let bench = Bench::new(&setup.analyzer, &*setup.run.compilers, limit, context);
        bench.trusting(setup.config.skip_calibration).beside(setup.baseline.as_ref().map(|it| &it.analyzer))
    }

    fn renew(&self, vetted: &[u64]) -> Result<Report> {
        let (old, setup) = (&self.setup.analyzer, self.setup.renewed()?);
        let mut listed = Vec::new();
        if (&old.version, &old.build) != (&setup.analyzer.version, &setup.analyzer.build) {
            for &hit in vetted {
                listed.extend(pipeline::list_unreduced(hit, &self.task, &self.store)?.map(|id| (hit, id)));
            }
        }
        let earlier = EarlierWork::read(&setup, &self.store, &self.task)?.into();
        Ok(Report::Renewed { setup: setup.into(), listed, earlier })
    }

    fn origin_of(&self, Trial { iteration, row, .. }: &Trial) -> Origin {
        let setup = &self.setup;
        Origin {
            campaign: setup.config.name.clone().unwrap_or_else(|| setup.analyzer.name().to_owned()),
            seed: row.seed.display().to_string(),
            random_seed: setup.random_seed.to_string(),
            iteration: iteration.id(),
            found_at: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            skip_calibration: setup.config.skip_calibration,
        }
    }

    fn compare(&self, trial: &Trial) -> Result<Report> {
        let (setup, bench) = (&self.setup, self.bench(&self.setup.context));
        let baseline = setup.baseline.as_ref().context("there is no baseline")?;
        if let Some(suspicion) = baseline.unshared(&trial.iteration, &trial.suspicion, &bench)? {
            return Ok(Report::Unshared(Trial { suspicion, ..trial.clone() }.into()));
        }
        if let Some(case) = trial.iteration.cases(&trial.suspicion, &setup.analyzer).first() {
            let (adapter, origin) = (&setup.config.analyzer, self.origin_of(trial));
            pipeline::dismiss_suspicion(case, &Dismissal::in_baseline(), adapter, origin, &bench, &self.task)?;
        }
        Ok(Report::Shared { visit: trial.visit, seed: trial.seed, row: trial.row.clone().into() })
    }

    fn confirm(&self, trial: &Trial) -> Result<Report> {
        let (Trial { visit, seed, iteration, suspicion, rough, row }, setup) = (trial, &self.setup);
        let origin = self.origin_of(trial);
        let profile = iteration.profile(&suspicion.claim, suspicion.culprits.first().copied());
        let profile = Profile { rough: rough.clone(), ..profile }.into();
        let cases = iteration.cases(suspicion, &setup.analyzer);
        let hit = pipeline::admit(&cases, &setup.config.analyzer, origin, &self.bench(&setup.context), &self.task)?;
        if hit.as_ref().is_err_and(|dismissal| dismissal.reason == Reason::Uncalibrated) {
            setup.check_calibration()?;
        }
        let hit = hit.ok().map(|(number, record)| (number, record.into()));
        Ok(Report::Tried { visit: *visit, seed: *seed, row: row.clone().into(), profile, hit })
    }

    /// The hit has had its full trial, so the quick one only fetches the answer that is to be repeated.
    fn vet(&self, hit: u64, rigor: Rigor) -> Result<Vetting> {
        let Ok(StoredCase { case, .. }) = StoredCase::read(&self.task.folder_of(hit)) else {
            return Ok(Vetting::Undecided);
        };
        let bench = self.bench(&self.setup.context);
        Ok(match pipeline::confirm(&case, &bench, rigor, Some(Repetitions::ForAnExample))? {
            Ok(confirmed) if !confirmed.evidence.caveats.has_doubts() => Vetting::Passed,
            Ok(_) => Vetting::Failed,
            Err(dismissal) if dismissal.reason == Reason::NoAnswer => Vetting::Undecided,
            // A quick trial gives the native run less time than the full one that the hit has passed.
            Err(dismissal) if rigor == Rigor::Quick && !dismissal.is_final() => Vetting::Undecided,
            Err(_) => Vetting::Failed,
        })
    }

    fn reduce(&self, hit: HitId, workers: usize, time: Duration, stop: &Stop) -> Result<Report> {
        let (sender, met) = mpsc::channel();
        let pipeline = Pipeline {
            store: &self.store,
            bench: &self.bench(&Context { stop: stop.clone(), ..self.setup.context.clone() }),
            adapter: &self.setup.config.analyzer,
            log: Some(&self.task.log),
            reducers: Reducers::BUILT_IN,
            effort: Effort { workers, deadline: Instant::now().checked_add(time), on_progress: &|_, _| {} },
            // A cluster's tasks would all want the lock on the one folder that shows it.
            shows_progress: self.setup.run.share.is_none(),
            spares_labelled_findings: true,
            is_in_a_gate: self.setup.baseline.is_some(),
            on_other_bug: &|other| drop(sender.send(other)),
        };
        let fate = pipeline.reduce_and_file(match hit {
            HitId::Pending(number) => StoredHit::Pending(&self.task, number),
            HitId::Listed(id) => StoredHit::Listed(id),
        })?;
        let mut other_bugs = Vec::new();
        for other in met.try_iter() {
            // The fate is on disk, and must reach the campaign. Whatever has gone wrong, its next job will meet too.
            other_bugs.extend(other.admit_if_news(&pipeline, &self.task).ok().flatten());
        }
        Ok(Report::Reduced { hit, fate, other_bugs, execs: pipeline.bench.execs() })
    }
}
