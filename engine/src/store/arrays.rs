//! `arrays/<job>/`: a job array on a cluster, whose tasks may have yet to start.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::task::plain_name;
use super::{FORMAT, Order, Status, Store, files};

pub(super) const ARRAY: &str = "array.json";
const STOP: &str = "stop";

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    tasks: u32,
}

/// A job array that writes into this folder.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Array {
    /// The scheduler's id for it.
    pub job: String,
    pub tasks: u32,
    /// How many of the tasks have a status here.
    pub started: u32,
    /// Whether it was told to stop. Tasks that start after that end at once.
    pub stopped: bool,
}

impl Store {
    /// Holds a folder for each array, named by its job.
    pub(crate) fn arrays_folder(&self) -> PathBuf {
        self.root.join("arrays")
    }

    fn array_folder(&self, job: &str) -> PathBuf {
        self.arrays_folder().join(plain_name(job))
    }

    pub(crate) fn note_array(&self, job: &str, tasks: u32) -> Result<()> {
        let path = self.array_folder(job).join(ARRAY);
        if path.exists() {
            Ok(())
        } else {
            files::write(&path, &serde_json::to_vec(&Stored { format: FORMAT, tasks })?)
        }
    }

    pub(crate) fn is_array_stopped(&self, job: &str) -> bool {
        self.array_folder(job).join(STOP).exists()
    }

    /// `statuses` are this folder's.
    pub fn arrays(&self, statuses: &[Status]) -> Result<Vec<Array>> {
        let read = |folder: &Path| -> Result<Option<Array>> {
            let job = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let of_job = statuses.iter().filter(|status| status.job.as_deref().is_some_and(|it| plain_name(it) == job));
            let started = of_job.map(|status| status.task).collect::<BTreeSet<_>>().len() as u32;
            let stored = files::unless_damaged(files::read_versioned::<Stored>(&folder.join(ARRAY)))?;
            Ok(stored.map(|Stored { tasks, .. }| Array { stopped: self.is_array_stopped(&job), job, tasks, started }))
        };
        files::entries(&self.arrays_folder())?.iter().filter_map(|folder| read(folder).transpose()).collect()
    }

    /// Orders every campaign to stop, wherever it runs, and the tasks that still wait. Returns how many are alive.
    pub fn stop_all(&self) -> Result<usize> {
        let mut alive = self.statuses()?;
        alive.retain(|status| status.state.is_alive());
        for array in self.arrays(&[])?.iter().filter(|array| !array.stopped) {
            files::write(&self.array_folder(&array.job).join(STOP), b"")?;
        }
        // An array's tasks look at its one file.
        for status in alive.iter().filter(|status| status.job.is_none()) {
            self.give_order(&status.name, Order::Stop)?;
        }
        Ok(alive.len())
    }
}
