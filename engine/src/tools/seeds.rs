//! Says of each seed what a campaign could do with it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use serde::Serialize;

use crate::campaign::generator;
use crate::diagram::Diagram;
use crate::native::{Compilers, Subject};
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
    /// The program that stands for it, if it has had to be rewritten.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rewritten: Option<String>,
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
    let compilers = Compilers::default();
    compilers.toolchain(&context)?;
    let next = AtomicUsize::new(0);
    let work = |(): &()| -> Result<Vec<(usize, SeedReport)>> {
        let indices =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < seeds.len());
        indices
            .map(|index| Ok((index, inspect(&seeds[index], include, &compilers, &context)?)))
            .inspect(|_| on_seed())
            .collect()
    };
    let mut reports =
        in_parallel(&vec![(); worker_count(jobs)], work).into_iter().collect::<Result<Vec<_>>>()?.concat();
    reports.sort_by_key(|(index, _)| *index);
    Ok(reports.into_iter().map(|(_, report)| report).collect())
}

fn inspect(file: &SeedFile, include: &[PathBuf], compilers: &Compilers, context: &Context) -> Result<SeedReport> {
    let path = file.path().display().to_string();
    if file.is_diagram() {
        // Its reference needs no run.
        let reason = file.bytes().and_then(|bytes| Diagram::parse(&bytes)).err().map(|error| format!("{error:#}"));
        let (usable, sites) = (reason.is_none(), usize::from(reason.is_none()));
        return Ok(SeedReport {
            path,
            usable,
            witnessed: usable,
            sites,
            sites_reached: sites,
            reason,
            rewritten: None,
        });
    }
    let toolchain = &compilers.building_for(file.data_model().unwrap_or_default()).toolchain(context)?;
    let read = file.read(include);
    let subject = match &read {
        Ok(text) => Subject::of_seed(text.clone(), file.style(), toolchain, &mut generator(&[0, 0], text), context)?,
        Err(error) => Err(format!("{error:#}")),
    };
    let observation = subject.as_ref().and_then(|subject| subject.observation.as_ref());
    let reason = subject.as_ref().map_or_else(|refusal| Some(refusal.clone()), Subject::lack_of_values);
    let program = subject.as_ref().ok().map(|subject| &subject.seed.text);
    Ok(SeedReport {
        path,
        usable: subject.is_ok(),
        witnessed: reason.is_none(),
        sites: subject.as_ref().map_or(0, |subject| subject.seed.sites.len()),
        sites_reached: observation.map_or(0, |observation| observation.defined_terms.len()),
        reason,
        rewritten: program.filter(|program| read.is_ok_and(|text| text != **program)).map(ToString::to_string),
    })
}
