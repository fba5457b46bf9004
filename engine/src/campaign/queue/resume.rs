//! What a queue leaves for the next run of its campaign, and takes from the last.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Entry, SeedQueue};
use crate::seed::SeedFile;
use crate::store::{Position, Progress, SeedCounts, SeedProgress, Status};

/// No seed within the limit on size has more, whatever a damaged file says.
const MOST_SITES: u64 = 16 << 20;

/// Of earlier runs, what the entries do not hold.
#[derive(Default)]
pub struct Legacy {
    generated: SeedCounts,
    /// Seeds that this run was not given. They are kept for a run that is.
    absent: Vec<SeedProgress>,
}

impl Entry {
    fn progress(&self, file: &SeedFile) -> SeedProgress {
        let (mut asked, mut end) = (Vec::new(), 0);
        for run in self.asked.chunk_by(|a, b| (*a > 0) == (*b > 0)) {
            end += run.len();
            asked.extend((run[0] > 0).then_some([end - run.len(), end]));
        }
        SeedProgress {
            path: file.path().display().to_string(),
            usable: !self.is_skipped,
            sites: self.asked.len() as u64,
            sites_asked: asked.iter().map(|[start, end]| (end - start) as u64).sum(),
            execs: self.execs,
            hits: self.hits,
            remark: self.remark.clone(),
            asked,
            // A run that ends at its first bug must meet it again when it is repeated.
            done: self.is_done && !self.is_skipped && self.hits == 0,
        }
    }

    /// A seed that was skipped or left gets another chance: it, or the analyzer, may have been mended.
    fn resumed(stored: &SeedProgress) -> Self {
        let mut asked = vec![0; stored.sites.min(MOST_SITES) as usize];
        stored.asked_sites().into_iter().for_each(|run| asked.get_mut(run).into_iter().for_each(|run| run.fill(1)));
        let remark = Some(stored.remark.clone()).filter(|remark| stored.usable && !remark.starts_with("left"));
        Self { asked, execs: stored.execs, hits: stored.hits, remark: remark.unwrap_or_default(), ..Self::default() }
    }
}

impl SeedQueue {
    /// Of this run and of earlier ones.
    pub fn counts(&self) -> SeedCounts {
        let generated = if self.supply.has_generators() { self.legacy.generated } else { SeedCounts::default() };
        self.own_counts().plus(generated)
    }

    fn own_counts(&self) -> SeedCounts {
        let Self { visited, sites_total: sites, sites_asked, .. } = *self;
        SeedCounts { seeds: self.len() - self.unusable, visited, sites, sites_asked }
    }

    /// `is_at_end`: whether the next run is to begin with the first pass again.
    pub fn progress(&self, is_at_end: bool) -> Progress {
        let seen =
            self.files.iter().zip(&self.entries).filter(|(_, entry)| entry.is_skipped || !entry.asked.is_empty());
        let mut seeds: Vec<_> = seen.map(|(file, entry)| entry.progress(file)).collect();
        let generated = self.own_counts().without(&seeds).plus(self.legacy.generated);
        seeds.extend(self.legacy.absent.iter().cloned());
        let position = Position { settings: self.settings.clone(), passes: self.passes, made: self.supply.counts() };
        Progress::new(seeds, generated, Some(position).filter(|_| !is_at_end))
    }

    /// Before the first seed is taken.
    pub fn resume(&mut self, progress: Progress, status: &Status) {
        self.legacy.generated = progress.generated(status);
        let here = std::env::current_dir().unwrap_or_default();
        let key = |path: &Path| -> PathBuf { here.join(&*path.to_string_lossy()) };
        let places: HashMap<_, _> =
            self.files.iter().enumerate().map(|(seed, file)| (key(file.path()), seed)).collect();
        let position = progress.position.filter(|position| position.settings == self.settings);
        for stored in progress.seeds {
            let Some(&seed) = places.get(&key(stored.path.as_ref())) else {
                self.legacy.absent.push(SeedProgress { done: false, ..stored });
                continue;
            };
            self.entries[seed] = Entry { is_done: stored.done && position.is_some(), ..Entry::resumed(&stored) };
        }
        for Entry { asked, .. } in &self.entries {
            self.visited += u64::from(!asked.is_empty());
            self.sites_total += asked.len() as u64;
            self.sites_asked += asked.iter().filter(|asked| **asked > 0).count() as u64;
        }
        if let Some(Position { passes: passes @ 1.., made, .. }) = position {
            self.passes = passes - 1;
            self.begin_pass();
            self.supply.resume(&made);
        }
    }
}
