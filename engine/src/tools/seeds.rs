//! Says of each seed what a campaign could do with it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use serde::Serialize;

use crate::campaign::Subjects;
use crate::native::Toolchain;
use crate::process::{Context, Stop, in_parallel, worker_count};
use crate::seed::SeedFile;

/// One entry of `sherlock seeds --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeedReport {
    pub path: String,
    pub usable: bool,
    /// Whether some native run gives a term a value before anything undefined happens.
    pub witnessed: bool,
    pub sites: usize,
    pub sites_reached: usize,
    /// Why it is not usable, or not witnessed.
    pub reason: Option<String>,
}

/// Works on `jobs` seeds at once, and tells `on_seed` of each as it is done.
pub fn inspect_seeds(
    seeds: &[SeedFile],
    include: &[PathBuf],
    jobs: Option<NonZeroUsize>,
    stop: &Stop,
    on_seed: &(dyn Fn() + Sync),
) -> Result<Vec<SeedReport>> {
    let context = Context::until(stop);
    let subjects = Subjects::new(Toolchain::detect(&context)?);
    let next = AtomicUsize::new(0);
    let work = |(): &()| -> Result<Vec<(usize, SeedReport)>> {
        let indices =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < seeds.len());
        indices
            .map(|index| Ok((index, inspect(&seeds[index], include, &subjects, &context)?)))
            .inspect(|_| on_seed())
            .collect()
    };
    let mut reports =
        in_parallel(&vec![(); worker_count(jobs)], work).into_iter().collect::<Result<Vec<_>>>()?.concat();
    reports.sort_by_key(|(index, _)| *index);
    Ok(reports.into_iter().map(|(_, report)| report).collect())
}

fn inspect(file: &SeedFile, include: &[PathBuf], subjects: &Subjects, context: &Context) -> Result<SeedReport> {
    let subject = subjects.prepare(file, include, 0, 0, context)?;
    let observation = subject.as_ref().and_then(|subject| subject.observation.as_ref());
    let has_values =
        observation.is_ok_and(|observation| observation.defined_terms.values().any(|terms| !terms.is_empty()));
    Ok(SeedReport {
        path: file.path().display().to_string(),
        usable: subject.is_ok(),
        witnessed: has_values,
        sites: subject.as_ref().map_or(0, |subject| subject.seed.sites.len()),
        sites_reached: observation.map_or(0, |observation| observation.defined_terms.len()),
        reason: observation.err().cloned().or((!has_values).then(|| "no run gives any term a value".into())),
    })
}
