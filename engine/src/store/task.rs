//! `campaigns/<task>/`: what one campaign keeps for itself. Its lock makes it the only writer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde::Serialize;

use super::bundle::{Bundle, RECORD};
use super::examples::ORIGINAL;
use super::files::{self, Lock};
use super::ledger::{Account, HITS, Ledger, read_hits};
use super::log::Log;
use super::progress::{Progress, SEEDS, read_progress};
use super::record::{Record, Stage};
use super::rows::{self, Row};
use super::status::{STATUS, Status, read_status};
use super::{Store, dismissals, journal};
use crate::trial::Dismissal;

const ORDER: &str = "order";
pub(super) const PENDING: &str = "pending";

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
    ledger: Mutex<Ledger>,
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

    /// The log of the campaign of that name, if it has run here.
    pub(crate) fn log_of(&self, campaign: &str) -> Option<Log> {
        let folder = self.campaigns().join(self.folder_name(campaign));
        folder.is_dir().then(|| Log::in_folder(&folder))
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
        // Others write orders there, so only what is old is swept.
        files::sweep_abandoned(&folder);
        files::sweep_below(&folder.join(PENDING));
        files::sweep_below(&folder.join(dismissals::DISMISSED));
        let mut ledger = read_hits(&folder)?;
        for (number, hit) in files::numbered(&folder.join(PENDING))? {
            ledger.last_hit = ledger.last_hit.max(number);
            if ledger.settled.contains(&number) {
                files::remove_folder(&hit)?;
            }
        }
        for hit in ledger.settled.clone() {
            ledger.note_removal(hit);
        }
        Ok(Some(Self { log: Log::in_folder(&folder), ledger: ledger.into(), folder, _lock: lock }))
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn name(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// What the last run left, unless that is damaged.
    pub fn earlier(&self) -> Result<Option<(Status, Progress)>> {
        let progress = files::unless_malformed(read_progress(&self.folder))?.unwrap_or_default();
        Ok(files::unless_malformed(read_status(&self.folder))?.map(|status| (status, progress)))
    }

    pub fn write_counts(&self) -> Result<()> {
        self.ledger().write(&self.folder)
    }

    pub fn write_status(&self, status: &Status) -> Result<()> {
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

    /// To the `out.csv` that it is `shared_with`, or else to its own. Returns false if another holds that file's lock.
    ///
    /// If it `insists`, it waits a moment for that lock.
    pub fn append_rows(&self, rows: &[Row], shared_with: Option<&Store>, insists: bool) -> Result<bool> {
        rows::append(shared_with.map_or(&self.folder, |store| &store.root), rows, insists)
    }

    /// The latest order, however often it is asked for.
    pub fn order(&self) -> Option<Order> {
        let word = std::fs::read_to_string(self.folder.join(ORDER)).ok()?;
        Order::ALL.into_iter().find(|order| order.name() == word.trim())
    }

    /// It reaches the disk with the next [`Self::write_counts`].
    pub fn count(&self, account: Account) {
        self.ledger().count(account, 1);
    }

    /// For a merged finding with these examples, which has `hits` in its own folder. Returns how many of them are new.
    pub fn count_hits_elsewhere(&self, digests: &[String], id: u64, hits: u64, hits_here: u64) -> u64 {
        self.ledger().count_hits_elsewhere(digests, id, hits, hits_here)
    }

    /// Whether it has hit this finding since its counts began.
    pub fn has_hit(&self, id: u64) -> bool {
        self.ledger().has_hit(id)
    }

    pub fn begin_counts_again(&self) {
        self.ledger().begin_counts_again();
    }

    pub fn folder_of(&self, hit: u64) -> PathBuf {
        self.folder.join(PENDING).join(hit.to_string())
    }

    /// Keeps a confirmed hit until it is settled, and returns its number.
    pub fn add_pending(&self, bundle: &Bundle) -> Result<u64> {
        let number = {
            let mut ledger = self.ledger();
            ledger.last_hit += 1;
            ledger.last_hit
        };
        files::write_folder(&self.folder_of(number), |folder| bundle.write(folder))?;
        Ok(number)
    }

    /// Keeps what a reduction that was cut short has come to.
    pub fn replace_pending(&self, hit: u64, bundle: &Bundle, original: &Bundle) -> Result<()> {
        journal::replace_in(&self.folder_of(hit), |next| {
            original.write_over(&next.join(ORIGINAL))?;
            bundle.write_over(next)
        })
    }

    pub fn pending(&self) -> Result<Vec<(u64, Record)>> {
        let mut pending = Vec::new();
        for (number, folder) in files::numbered(&self.folder.join(PENDING))? {
            let read = journal::complete(&folder).and_then(|()| files::read_versioned(&folder.join(RECORD)));
            pending.extend(files::unless_damaged(read)?.map(|record| (number, record)));
        }
        Ok(pending)
    }

    /// Counts a pending hit for `account`, and removes its folder.
    pub fn settle(&self, hit: u64, account: Account) -> Result<()> {
        let mut ledger = self.ledger();
        ledger.settle(hit, account);
        ledger.write(&self.folder)?;
        files::remove_folder(&self.folder_of(hit))?;
        // Otherwise a folder that the user puts back under this number would be taken for a leftover.
        ledger.note_removal(hit);
        ledger.write(&self.folder)
    }

    /// Settles a pending hit as no bug, and keeps its program with the reason.
    pub fn dismiss_hit(&self, hit: u64, dismissal: &Dismissal, bundle: &Bundle, original: &Bundle) -> Result<()> {
        {
            let _one_at_a_time = self.ledger();
            dismissals::keep_hit(&self.folder, hit, &dismissal.why, &dismissed(bundle, dismissal), original)?;
        }
        self.settle(hit, Account::Dismissed(dismissal.why.clone()))
    }

    pub fn dismiss_suspicion(&self, dismissal: &Dismissal, bundle: &Bundle) -> Result<()> {
        let mut ledger = self.ledger();
        ledger.count_dismissed_suspicion(&dismissal.why);
        dismissals::keep_suspicion(&self.folder, &dismissal.why, &dismissed(bundle, dismissal))
    }
}

fn dismissed(bundle: &Bundle, dismissal: &Dismissal) -> Bundle {
    let mut dismissed = bundle.clone();
    dismissed.record = dismissed.record.at_stage(Stage::Dismissed(dismissal.clone()));
    dismissed
}
