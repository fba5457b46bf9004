//! The output folder. Nothing else knows its layout, which `docs/output.md` describes.

mod arrays;
mod bundle;
mod example;
mod files;
mod findings;
mod journal;
mod log;
mod monitor;
mod progress;
mod publish;
mod record;
mod report;
mod rows;
mod status;
mod task;
mod words;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use arrays::Array;
pub use bundle::Bundle;
pub use example::{Example, Specimen};
pub use files::write as write_file;
pub use findings::{Finding, Label, Triage};
pub use monitor::Monitor;
pub use progress::{Coverage, Position, Progress, SeedProgress};
pub use publish::Published;
pub use record::{Origin, Record};
pub use report::{InRelease, Opinion, Presence, report};
pub use rows::Row;
pub use status::{State, Status, Totals, Yield};
pub use task::{Order, Task};

/// The version of every file that a later release must read.
const FORMAT: u32 = 1;

/// An output folder.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
    acquaintance: publish::Acquaintance,
}

impl Store {
    /// Touches nothing on disk.
    pub fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), acquaintance: publish::Acquaintance::default() }
    }

    /// For reading: a folder that is not there is a mistake rather than an empty result.
    pub fn existing(root: &Path) -> Result<Self> {
        ensure!(root.is_dir(), "the output folder {} does not exist", root.display());
        Ok(Self::at(root))
    }

    /// Fails, with the file's name, if a newer Sherlock has written here. To be called before anything is written.
    pub(crate) fn check_format(&self) -> Result<()> {
        let parts: [(_, &[&str]); 3] = [
            (self.bug_files(), &[bundle::RECORD, findings::TRIAGE]),
            (self.campaigns(), &[status::STATUS, task::HITS, progress::SEEDS]),
            (self.arrays_folder(), &[arrays::ARRAY]),
        ];
        for (parent, names) in parts {
            for folder in files::entries(&parent)? {
                names.iter().try_for_each(|name| files::check_format(&folder.join(name)))?;
            }
        }
        Ok(())
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    fn bug_files(&self) -> PathBuf {
        self.root.join("bug_files")
    }

    fn campaigns(&self) -> PathBuf {
        self.root.join("campaigns")
    }
}
