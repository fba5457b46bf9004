//! Keeps a picture of an output folder up to date, reading only what has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::changes::ChangeReader;
use super::findings::{Finding, read_finding};
use super::ledger::{HITS, read_hits};
use super::progress::{SEEDS, SeedProgress, read_progress};
use super::status::{STATUS, Status, read_status};
use super::{Store, files, log};
use crate::process::{Stamp, in_parallel, worker_count};

#[derive(Default)]
struct Cached<T> {
    stamp: Stamp,
    value: T,
}

impl<T: Default> Cached<T> {
    /// Returns whether the file has changed. One that cannot be read counts as empty.
    fn refresh(&mut self, path: &Path, read: impl FnOnce() -> Result<T>) -> bool {
        let now = Stamp::of(path);
        let has_changed = std::mem::replace(&mut self.stamp, now) != now;
        if has_changed {
            self.value = read().inspect_err(|error| tracing::warn!("{error:#}")).unwrap_or_default();
        }
        has_changed
    }
}

#[derive(Default)]
struct TaskPicture {
    status: Cached<Option<Status>>,
    hits: Cached<BTreeMap<u64, u64>>,
    seeds: Cached<Vec<SeedProgress>>,
    log: Cached<Vec<String>>,
}

/// A reader that stays. It logs what it cannot read, and goes on without that.
pub struct Monitor {
    store: Store,
    campaigns_stamp: Stamp,
    tasks: BTreeMap<PathBuf, TaskPicture>,
    bug_files_stamp: Stamp,
    changes: ChangeReader,
    listed: BTreeSet<u64>,
    findings: BTreeMap<u64, Arc<Finding>>,
}

impl Monitor {
    /// Reads nothing yet.
    pub fn new(store: Store) -> Self {
        let (tasks, listed, findings) = Default::default();
        Self {
            store,
            campaigns_stamp: Stamp::default(),
            tasks,
            bug_files_stamp: Stamp::default(),
            changes: ChangeReader::default(),
            listed,
            findings,
        }
    }

    /// Reads afresh, and returns every campaign by name.
    pub fn campaigns(&mut self) -> Vec<Status> {
        let now = Stamp::of(&self.store.campaigns());
        if std::mem::replace(&mut self.campaigns_stamp, now) != now {
            let mut known = std::mem::take(&mut self.tasks);
            let folders = files::entries(&self.store.campaigns()).unwrap_or_default().into_iter();
            self.tasks = folders.map(|folder| (folder.clone(), known.remove(&folder).unwrap_or_default())).collect();
        }
        let statuses = self.tasks.iter_mut().filter_map(|(folder, task)| {
            task.status.refresh(&folder.join(STATUS), || read_status(folder));
            task.status.value.clone().map(Status::judged_now)
        });
        statuses.collect()
    }

    /// By id, as of the last [`Monitor::refresh_findings`].
    pub fn findings(&self) -> impl DoubleEndedIterator<Item = &Arc<Finding>> {
        self.findings.values()
    }

    /// Returns whether anything has changed.
    pub fn refresh_findings(&mut self) -> bool {
        let (mut stale, count) = (self.changes.take(&self.store), self.findings.len());
        let now = Stamp::of(&self.store.bug_files());
        if std::mem::replace(&mut self.bug_files_stamp, now) != now {
            let numbered = files::numbered(&self.store.bug_files()).unwrap_or_default();
            let listed: BTreeSet<u64> = numbered.into_iter().map(|(id, _)| id).collect();
            stale.extend(listed.difference(&self.listed));
            self.findings.retain(|id, _| listed.contains(id));
            self.listed = listed;
        }
        let mut has_changed = !stale.is_empty() || self.findings.len() != count;
        self.reread(&Vec::from_iter(stale));
        for (folder, task) in &mut self.tasks {
            has_changed |= task.hits.refresh(&folder.join(HITS), || Ok(read_hits(folder)?.hits));
        }
        if has_changed {
            let mut hits = BTreeMap::new();
            for (id, count) in self.tasks.values().flat_map(|task| &task.hits.value) {
                *hits.entry(*id).or_default() += count;
            }
            for finding in self.findings.values_mut() {
                let count = finding.hits_among(&hits);
                if finding.hits != count {
                    Arc::make_mut(finding).hits = count;
                }
            }
        }
        has_changed
    }

    fn reread(&mut self, ids: &[u64]) {
        let read = |&id: &u64| (id, read_finding(id, self.store.folder_of(id), &BTreeMap::new()));
        let shares: Vec<_> = ids.chunks(ids.len().div_ceil(worker_count(None)).max(100)).collect();
        let results = in_parallel(&shares, |share| share.iter().map(read).collect::<Vec<_>>());
        for (id, result) in results.into_iter().flatten() {
            match result.inspect_err(|error| tracing::warn!("{error:#}")) {
                Ok(Some(finding)) => drop(self.findings.insert(id, finding.into())),
                _ => drop(self.findings.remove(&id)),
            }
        }
    }

    /// For each campaign's name, the seeds that it has come to; `None` if nothing has changed since the last call.
    pub fn changed_seeds(&mut self) -> Option<Vec<(String, Vec<SeedProgress>)>> {
        let refresh = |folder: &Path, task: &mut TaskPicture| {
            task.seeds.refresh(&folder.join(SEEDS), || Ok(read_progress(folder)?.unwrap_or_default().seeds))
        };
        self.changed(refresh, |task| task.seeds.value.clone())
    }

    /// For each campaign's name, the end of its log; `None` if nothing has changed since the last call.
    pub fn changed_logs(&mut self) -> Option<Vec<(String, Vec<String>)>> {
        let refresh =
            |folder: &Path, task: &mut TaskPicture| task.log.refresh(&log::path_in(folder), || Ok(log::tail(folder)?));
        self.changed(refresh, |task| task.log.value.clone())
    }

    fn changed<T>(
        &mut self,
        refresh: impl Fn(&Path, &mut TaskPicture) -> bool,
        part: impl Fn(&TaskPicture) -> T,
    ) -> Option<Vec<(String, T)>> {
        let changes = self.tasks.iter_mut().map(|(folder, task)| usize::from(refresh(folder, task))).sum::<usize>();
        let name = |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        (changes > 0).then(|| self.tasks.iter().map(|(folder, task)| (name(folder), part(task))).collect())
    }
}
