//! `campaigns/<task>/`: what one campaign keeps for itself. Its lock makes it the only writer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::bundle::{Bundle, RECORD};
use super::files::{self, Lock};
use super::log::Log;
use super::record::Record;
use super::status::{STATUS, Status};
use super::{FORMAT, Store};

pub(super) const HITS: &str = "hits.json";
pub(super) const SEEDS: &str = "seeds.json";
const ORDER: &str = "order";
const PENDING: &str = "pending";

#[derive(Default, Serialize, Deserialize)]
struct Hits {
    format: u32,
    /// By the id of the finding.
    hits: BTreeMap<u64, u64>,
}

/// What a campaign has done with one seed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SeedProgress {
    pub path: String,
    pub usable: bool,
    pub sites: u64,
    pub sites_asked: u64,
    pub execs: u64,
    pub hits: u64,
    /// Why it is unusable, was left or has no witnesses.
    pub remark: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Seeds {
    format: u32,
    seeds: Vec<SeedProgress>,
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
        ["pause", "resume", "stop"][self as usize]
    }
}

pub struct Task {
    pub log: Log,
    folder: PathBuf,
    hits: BTreeMap<u64, u64>,
    last_pending: u64,
    _lock: Lock,
}

impl Store {
    /// The task folder of that name or, while another run holds it, `name-2` and so on.
    pub(crate) fn open_task(&self, name: &str) -> Result<Task> {
        let name = name.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_");
        let name = if name.trim_matches('.').is_empty() { "campaign" } else { &name };
        for number in 1.. {
            let numbered = if number == 1 { name.to_owned() } else { format!("{name}-{number}") };
            if let Some(task) = Task::try_open(self.campaigns().join(numbered))? {
                return Ok(task);
            }
        }
        unreachable!("only so many runs can hold a lock")
    }

    /// The campaign of that name obeys within a second, wherever it runs.
    pub fn give_order(&self, campaign: &str, order: Order) -> Result<()> {
        files::write(&self.campaigns().join(campaign).join(ORDER), format!("{}\n", order.name()).as_bytes())
    }

    /// The tasks that no run holds.
    pub(crate) fn idle_tasks(&self) -> Result<Vec<Task>> {
        let folders = files::entries(&self.campaigns())?.into_iter().filter(|folder| folder.is_dir());
        folders.filter_map(|folder| Task::try_open(folder).transpose()).collect()
    }

    /// How many confirmed hits wait to be reduced.
    pub fn pending_count(&self) -> Result<usize> {
        let folders = files::entries(&self.campaigns())?.into_iter().filter(|folder| folder.is_dir());
        folders.map(|folder| Ok(files::numbered(&folder.join(PENDING))?.len())).sum()
    }

    pub(super) fn hit_counts(&self) -> Result<BTreeMap<u64, u64>> {
        let mut total = BTreeMap::new();
        for folder in files::entries(&self.campaigns())? {
            for (id, count) in read_hits(&folder)? {
                *total.entry(id).or_default() += count;
            }
        }
        Ok(total)
    }
}

pub(super) fn read_seeds(folder: &Path) -> Result<Vec<SeedProgress>> {
    Ok(files::read_versioned::<Seeds>(&folder.join(SEEDS))?.unwrap_or_default().seeds)
}

pub(super) fn read_hits(folder: &Path) -> Result<BTreeMap<u64, u64>> {
    Ok(files::read_versioned::<Hits>(&folder.join(HITS))?.unwrap_or_default().hits)
}

impl Task {
    fn try_open(folder: PathBuf) -> Result<Option<Self>> {
        let Some(lock) = Lock::try_for(&folder.join(".lock"))? else {
            return Ok(None);
        };
        // It was meant for an earlier run.
        let _ = std::fs::remove_file(folder.join(ORDER));
        Ok(Some(Self {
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

    pub fn write_status(&self, status: &Status) -> Result<()> {
        files::write(&self.folder.join(STATUS), &serde_json::to_vec(status)?)
    }

    pub fn write_seeds(&self, seeds: Vec<SeedProgress>) -> Result<()> {
        files::write(&self.folder.join(SEEDS), &serde_json::to_vec(&Seeds { format: FORMAT, seeds })?)
    }

    /// The latest order, however often it is asked for.
    pub fn order(&self) -> Option<Order> {
        let word = std::fs::read_to_string(self.folder.join(ORDER)).ok()?;
        Order::ALL.into_iter().find(|order| order.name() == word.trim())
    }

    pub fn count_hits(&mut self, id: u64, count: u64) -> Result<()> {
        *self.hits.entry(id).or_default() += count;
        let hits = Hits { format: FORMAT, hits: self.hits.clone() };
        files::write(&self.folder.join(HITS), &serde_json::to_vec(&hits)?)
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
            pending.extend(files::read_versioned(&folder.join(RECORD))?.map(|record| (folder, record)));
        }
        Ok(pending)
    }

    pub fn remove_pending(&self, folder: &Path) -> Result<()> {
        // Without its record it is no hit, however much of the rest a crash leaves behind.
        let removed = std::fs::remove_file(folder.join(RECORD)).and_then(|()| std::fs::remove_dir_all(folder));
        removed.with_context(|| format!("cannot remove {}", folder.display()))
    }
}
