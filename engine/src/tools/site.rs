//! Writes all findings as a web site, and examines the first ones for their releases and suspects.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::report::{in_releases, suspects};
use crate::process::{Context, STACK_SIZE, Stop, worker_count};
use crate::report::InRelease;
use crate::report::site::{Contents, Examination, Gap, Page};
use crate::store::{Finding, Store, StoredCase};

/// How often the progress is told while no result comes.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

/// How much work to put into a site. To examine a finding is to run analyzers for its releases and suspects.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// How many findings to examine, from the top of the list.
    pub examine: usize,
    /// The limit for all examinations together.
    pub time: Duration,
    pub jobs: Option<NonZeroUsize>,
}

impl Default for Site {
    fn default() -> Self {
        Self { examine: 50, time: Duration::from_secs(5 * 60), jobs: None }
    }
}

/// A site that is on disk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WrittenSite {
    pub index: PathBuf,
    pub findings: usize,
    /// What it lacks and why, in the sentences that it shows too.
    pub omissions: Vec<String>,
}

/// Half of an examination.
enum Part {
    Releases(Result<Vec<InRelease>, Gap>),
    Suspects(Result<Vec<String>, Gap>),
}

impl Site {
    /// On `stop` it ends the examinations, and still writes the site.
    pub fn write(&self, store: &Store, folder: &Path, stop: &Stop, on_progress: &dyn Fn(&str)) -> Result<WrittenSite> {
        let mut contents = Contents::read(store)?;
        let count = self.examine.min(contents.pages.len());
        for page in &mut contents.pages[..count] {
            page.examination = Examination::lacking(Gap::UnderWay);
        }
        // A folder that cannot be written is noticed at once, and even a kill leaves a site.
        let index = contents.write(folder)?;
        if count > 0 {
            self.examine(&mut contents.pages[..count], stop, on_progress)?;
            contents.write(folder)?;
        }
        Ok(WrittenSite { index, findings: contents.pages.len(), omissions: contents.omissions() })
    }

    fn examine(&self, pages: &mut [Page], stop: &Stop, on_progress: &dyn Fn(&str)) -> Result<()> {
        let findings: Vec<Finding> = pages.iter().map(|page| page.finding.clone()).collect();
        let (started, context, next_step) = (Instant::now(), Context::until(&stop.child()), AtomicUsize::new(0));
        let (sender, results) = mpsc::channel();
        let (mut releases, mut suspects, count) = (0, 0, pages.len());
        std::thread::scope(|scope| {
            for sender in vec![sender; worker_count(self.jobs).min(2 * count)] {
                let worker = std::thread::Builder::new().stack_size(STACK_SIZE);
                worker.spawn_scoped(scope, || work(&findings, &next_step, &context, sender))?;
            }
            loop {
                on_progress(&format!("releases of {releases}/{count} findings, suspects of {suspects}/{count}"));
                match results.recv_timeout(PROGRESS_INTERVAL) {
                    Ok((position, Part::Releases(found))) => {
                        pages[position].examination.releases = found;
                        releases += 1;
                    }
                    Ok((position, Part::Suspects(found))) => {
                        pages[position].examination.suspects = found;
                        suspects += 1;
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return anyhow::Ok(()),
                }
                if started.elapsed() >= self.time {
                    context.stop.raise();
                }
            }
        })?;
        let reason = if stop.is_raised() { Gap::Interrupted } else { Gap::OutOfTime };
        pages.iter_mut().for_each(|page| page.examination.give_up(&reason));
        Ok(())
    }
}

/// Sends each result with its finding's position. All releases come first: they are quicker, and are no guess.
fn work(findings: &[Finding], next_step: &AtomicUsize, context: &Context, results: Sender<(usize, Part)>) {
    loop {
        let step = next_step.fetch_add(1, Ordering::Relaxed);
        let (round, position) = (step / findings.len(), step % findings.len());
        let part = match round {
            0 => Part::Releases(in_releases(&findings[position], context).map_err(gap)),
            1 => Part::Suspects(suspects_of(&findings[position], context).map_err(gap)),
            _ => return,
        };
        // What was cut short may read as a failure of the analyzer's, so it is not shown.
        if context.stop.is_raised() || results.send((position, part)).is_err() {
            return;
        }
    }
}

fn suspects_of(finding: &Finding, context: &Context) -> Result<Vec<String>> {
    suspects(finding, &StoredCase::read(&finding.folder)?.case, context)
}

fn gap(error: anyhow::Error) -> Gap {
    Gap::Failed(format!("{error:#}"))
}
