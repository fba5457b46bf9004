//! `campaigns/<task>/`: what one campaign keeps for itself. Its lock makes it the only writer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::bundle::{Bundle, RECORD};
use super::files::{self, Lock};
use super::log::Log;
use super::progress::{Progress, SEEDS, read_progress};
use super::record::Record;
use super::rows::{self, Row};
use super::status::{STATUS, Status, read_status};
use super::{FORMAT, Store};

pub(super) const HITS: &str = "hits.json";
const ORDER: &str = "order";
const PENDING: &str = "pending";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Hits {
    format: u32,
    /// By the id of the finding.
    pub hits: BTreeMap<u64, u64>,
    /// Those of them from before the last `--fresh`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    before_fresh: BTreeMap<u64, u64>,
}

/// What the user wants of a running campaign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    Pause,
    Resume,
    Stop,
}

impl Order {
    const ALL: [Self; 3] = [Self::Pause, Self::Resume, Self::Stop];

    fn name(self) -> &'static str {
        match self {
            Self::Pause => "pause",
            Self::Resume => "resume",
            Self::Stop => "stop",
        }
    }
}

pub struct Task {
    pub log: Log,
    folder: PathBuf,
    hits: Hits,
    has_new_hits: bool,
    last_pending: u64,
    _lock: Lock,
}

impl Store {
    /// The task folder of that name or, while another run holds it, `name-2` and so on.
    pub(crate) fn open_task(&self, name: &str) -> Result<Task> {
        let name = self.folder_name(name);
        for number in 1.. {
            let numbered = if number == 1 { name.clone() } else { format!("{name}-{number}") };
            if let Some(task) = Task::try_open(self.campaigns().join(numbered))? {
                return Ok(task);
            }
        }
        unreachable!("only so many runs can hold a lock")
    }

    /// `clang@23` keeps its name, unless the folder has that campaign as `clang_23`, as format 1 first spelt it.
    fn folder_name(&self, name: &str) -> String {
        let plain = plain_name(name);
        match name.split_once('@') {
            Some((analyzer, version)) if !self.campaigns().join(&plain).exists() => {
                format!("{}@{}", plain_name(analyzer), plain_name(version))
            }
            _ => plain,
        }
    }

    /// The campaign of that name obeys within a second, wherever it runs.
    pub fn give_order(&self, campaign: &str, order: Order) -> Result<()> {
        files::write(&self.campaigns().join(campaign).join(ORDER), format!("{}\n", order.name()).as_bytes())
    }

    /// The tasks with pending hits that no run holds. Each is opened only when its turn comes.
    pub(crate) fn idle_tasks(&self) -> Result<impl Iterator<Item = Result<Task>>> {
        let has_hits = |folder: &PathBuf| files::numbered(&folder.join(PENDING)).is_ok_and(|hits| !hits.is_empty());
        let folders = files::entries(&self.campaigns())?.into_iter().filter(has_hits);
        Ok(folders.filter_map(|folder| Task::try_open(folder).transpose()))
    }

    /// How many confirmed hits wait to be reduced.
    pub fn pending_count(&self) -> Result<usize> {
        let folders = files::entries(&self.campaigns())?.into_iter().filter(|folder| folder.is_dir());
        folders.map(|folder| Ok(files::numbered(&folder.join(PENDING))?.len())).sum()
    }

    pub(super) fn hit_counts(&self) -> Result<BTreeMap<u64, u64>> {
        let mut total = BTreeMap::new();
        for folder in files::entries(&self.campaigns())? {
            for (id, count) in read_hits(&folder)?.hits {
                *total.entry(id).or_default() += count;
            }
        }
        Ok(total)
    }
}

pub(super) fn read_hits(folder: &Path) -> Result<Hits> {
    Ok(files::unless_malformed(files::read_versioned(&folder.join(HITS)))?.unwrap_or_default())
}

/// Fit to be a folder's name.
pub(super) fn plain_name(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_");
    if name.trim_matches('.').is_empty() { "campaign".into() } else { name }
}

impl Task {
    fn try_open(folder: PathBuf) -> Result<Option<Self>> {
        [STATUS, HITS, SEEDS].iter().try_for_each(|name| files::check_format(&folder.join(name)))?;
        let Some(lock) = Lock::try_for(&folder.join(".lock"))? else {
            return Ok(None);
        };
        // It was meant for an earlier run.
        let _ = std::fs::remove_file(folder.join(ORDER));
        [&folder, &folder.join(PENDING)].into_iter().for_each(|folder| files::sweep(folder));
        Ok(Some(Self {
            has_new_hits: false,
            log: Log::in_folder(&folder),
            hits: read_hits(&folder)?,
            last_pending: files::numbered(&folder.join(PENDING))?.last().map_or(0, |(number, _)| *number),
            folder,
            _lock: lock,
        }))
    }

    pub fn name(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// What the last run left, unless that is damaged.
    pub fn earlier(&self) -> Result<Option<(Status, Progress)>> {
        let progress = files::unless_malformed(read_progress(&self.folder))?.unwrap_or_default();
        Ok(files::unless_malformed(read_status(&self.folder))?.map(|status| (status, progress)))
    }

    pub fn write_status(&mut self, status: &Status) -> Result<()> {
        self.write_hits()?;
        self.write_as_of(status, STATUS, status)
    }

    pub fn write_progress(&self, progress: &Progress, status: &Status) -> Result<()> {
        self.write_as_of(status, SEEDS, progress)
    }

    /// A local campaign that runs writes too often to wait for the disk.
    fn write_as_of(&self, status: &Status, name: &str, value: &impl Serialize) -> Result<()> {
        let write =
            if status.state.is_alive() && status.task.is_none() { files::write_in_passing } else { files::write };
        write(&self.folder.join(name), &serde_json::to_vec(value)?)
    }

    /// A cluster's tasks keep a file each, so that they need not wait for one lock.
    pub fn append_rows(&self, rows: &[Row], shared_with: Option<&Store>) -> Result<()> {
        rows::append(shared_with.map_or(&self.folder, |store| &store.root), rows)
    }

    /// The latest order, however often it is asked for.
    pub fn order(&self) -> Option<Order> {
        let word = std::fs::read_to_string(self.folder.join(ORDER)).ok()?;
        Order::ALL.into_iter().find(|order| order.name() == word.trim())
    }

    /// They are written with the next status.
    pub fn count_hits(&mut self, id: u64, count: u64) {
        *self.hits.hits.entry(id).or_default() += count;
        self.has_new_hits = true;
    }

    fn write_hits(&mut self) -> Result<()> {
        if self.has_new_hits {
            self.hits.format = FORMAT;
            files::write(&self.folder.join(HITS), &serde_json::to_vec(&self.hits)?)?;
            self.has_new_hits = false;
        }
        Ok(())
    }

    /// Whether it has hit this finding since its counts began.
    pub fn has_hit(&self, id: u64) -> bool {
        self.hits.hits.get(&id) > self.hits.before_fresh.get(&id)
    }

    /// The findings keep their hits.
    pub fn begin_counts_again(&mut self) {
        self.has_new_hits |= self.hits.before_fresh != self.hits.hits;
        self.hits.before_fresh = self.hits.hits.clone();
    }

    /// Keeps a confirmed hit until it is reduced, and returns its folder.
    pub fn add_pending(&mut self, bundle: &Bundle) -> Result<PathBuf> {
        self.last_pending += 1;
        let folder = self.folder.join(PENDING).join(self.last_pending.to_string());
        files::write_folder(&folder, |folder| bundle.write(folder))?;
        Ok(folder)
    }

    pub fn pending(&self) -> Result<Vec<(PathBuf, Record)>> {
        let mut pending = Vec::new();
        for (_, folder) in files::numbered(&self.folder.join(PENDING))? {
            pending.extend(
                files::unless_damaged(files::read_versioned(&folder.join(RECORD)))?.map(|record| (folder, record)),
            );
        }
        Ok(pending)
    }

    pub fn remove_pending(&mut self, folder: &Path) -> Result<()> {
        self.write_hits()?;
        files::remove_folder(folder)
    }
}
