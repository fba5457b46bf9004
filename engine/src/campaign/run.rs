//! Starts the scheduler, and shows what it has to say.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::plan::{Plan, Revision};
use super::scheduler::{Scheduler, Summary};
use super::share::Share;
use super::terminal::{Notice, Terminal};
use crate::process::{STACK_SIZE, Stop, Stopped};
use crate::store::Status;

/// Runs until the campaigns are done, their time is up, or `stop` is raised.
///
/// It blocks the calling thread, and tells `on_progress` of the campaigns about twice a second.
pub fn run(plan: Plan, stop: &Stop, on_progress: &mut dyn FnMut(&[Status])) -> Result<Summary> {
    match &plan.settings.share {
        // `submit` has looked at the whole folder, which not every task can afford.
        Some(Share { job: Some(job), index, count }) => {
            if plan.store.is_array_stopped(job) {
                return Ok(Summary::default());
            }
            plan.store.note_array(job, *count)?;
            plan.store.note_task(job, *index)?;
        }
        _ => plan.store.check_format()?,
    }
    let (terminal, notices) = Terminal::new();
    let is_a_gate = plan.config.campaigns.iter().any(|campaign| campaign.baseline.is_some());
    let result = std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_SIZE);
        let scheduler = builder.spawn_scoped(scope, || schedule(plan, stop, terminal))?;
        for notice in notices {
            match notice {
                Notice::Message(message) => tracing::info!("{message}"),
                Notice::Warning(message) => tracing::warn!("{message}"),
                Notice::Progress(campaigns) => on_progress(&campaigns),
            }
        }
        scheduler.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    match result {
        Err(error) if error.is::<Stopped>() && is_a_gate => {
            bail!("nothing was compared with the baseline: the run ended before both builds were calibrated")
        }
        Err(error) if error.is::<Stopped>() => Ok(Summary::default()),
        other => other,
    }
}

fn schedule(mut plan: Plan, stop: &Stop, terminal: Terminal) -> Result<Summary> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        // The workers are counted elsewhere, since their number may change.
        .max_blocking_threads(u16::MAX.into())
        .thread_stack_size(STACK_SIZE)
        .build()?;
    let (started, ending) = (Instant::now(), stop.child());
    runtime.block_on(async {
        let revision = check_campaigns(&mut plan, &ending).await?;
        Scheduler::new(plan, revision, started, ending, terminal).run(stop).await
    })
}

/// Opens and calibrates the analyzers, within the run's time. Nothing is written before that has succeeded.
async fn check_campaigns(plan: &mut Plan, ending: &Stop) -> Result<Revision> {
    let (time, config) = (plan.config.time.unwrap_or(Duration::MAX), std::mem::take(&mut plan.config));
    let (settings, store, stop) = (plan.settings.clone(), plan.store.clone(), ending.clone());
    let checks = tokio::task::spawn_blocking(move || {
        let revision = Revision::first(config, &settings, &stop)?;
        if settings.share.as_ref().is_none_or(|share| share.index == 0) {
            store.sweep_findings()?;
        }
        Ok(revision)
    });
    let Ok(checked) = tokio::time::timeout(time, checks).await else {
        ending.raise();
        if plan.settings.answers.get() == 0 {
            bail!("the analyzer never answered, so nothing was tested: the time was up first");
        }
        return Err(Stopped.into());
    };
    checked?
}
