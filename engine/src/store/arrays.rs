//! `arrays/<job>/`: a job array on a cluster, whose tasks may have yet to start.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::task::plain_name;
use super::{FORMAT, Order, Store, files};

pub(super) const ARRAY: &str = "array.json";
const STOP: &str = "stop";
/// Each task that has started has a file that ends so.
const LOG: &str = "log";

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

    pub(crate) fn note_task(&self, job: &str, task: u32) -> Result<()> {
        files::open_to_append(&self.array_folder(job).join(format!("{task}.{LOG}"))).map(drop)
    }

    pub fn arrays(&self) -> Result<Vec<Array>> {
        let read = |folder: &Path| -> Result<Option<Array>> {
            let job = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let stored = files::unless_damaged(files::read_versioned::<Stored>(&folder.join(ARRAY)))?;
            let Some(Stored { tasks, .. }) = stored else { return Ok(None) };
            let logs =
                files::entries(folder)?.into_iter().filter(|path| path.extension().is_some_and(|end| end == LOG));
            Ok(Some(Array { stopped: self.is_array_stopped(&job), job, tasks, started: logs.count() as u32 }))
        };
        files::entries(&self.arrays_folder())?.iter().filter_map(|folder| read(folder).transpose()).collect()
    }

    /// Orders every campaign to stop, wherever it runs, and the tasks that still wait. Returns how many are alive.
    pub fn stop_all(&self) -> Result<usize> {
        let mut alive = self.statuses()?;
        alive.retain(|status| status.state.is_alive());
        for array in self.arrays()?.iter().filter(|array| !array.stopped) {
            files::write(&self.array_folder(&array.job).join(STOP), b"")?;
        }
        // An array's tasks look at its one file.
        for status in alive.iter().filter(|status| status.job.is_none()) {
            self.give_order(&status.name, Order::Stop)?;
        }
        Ok(alive.len())
    }
}
