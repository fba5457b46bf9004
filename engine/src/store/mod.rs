//! The output folder. Nothing else knows its layout, which `docs/output.md` describes.

mod arrays;
pub mod bundle;
mod changes;
mod corrections;
mod coverage;
mod dismissals;
mod examples;
mod files;
mod findings;
mod format_1;
mod incoming;
mod index;
mod journal;
mod ledger;
mod locked;
mod log;
mod monitor;
mod moved;
mod progress;
mod ranking;
mod record;
mod relations;
mod rows;
mod status;
mod stored_case;
mod task;
mod triage;
mod users_files;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use arrays::Array;
pub use bundle::Bundle;
pub use coverage::{Prospect, StoredCoverage, StoredProgram, TracedCode};
pub use dismissals::Dismissals;
pub use examples::{Example, read_original};
pub use files::write as write_file;
pub use findings::Finding;
pub use incoming::{Arrivals, Incoming};
pub use ledger::Account;
pub use locked::LockedFindings;
pub use log::Log;
pub use monitor::Monitor;
pub use progress::{Position, Progress, SeedCounts, SeedProgress};
pub use record::{Origin, Record, Stage};
pub use relations::Relations;
pub use rows::Row;
pub use status::{State, Status, Totals, Yield};
pub use stored_case::StoredCase;
pub use task::{Order, Task};
pub use triage::{Label, Triage};

/// The version of every file that a later release must read.
pub const FORMAT: u32 = 2;

/// An output folder.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
    index: index::ExampleIndex,
}

impl Store {
    /// Touches nothing on disk.
    pub fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), index: Default::default() }
    }

    /// For reading: a folder that is not there is a mistake rather than an empty result.
    pub fn existing(root: &Path) -> Result<Self> {
        ensure!(root.is_dir(), "the output folder {} does not exist", root.display());
        Ok(Self::at(root))
    }

    /// Fails, with the file's name, if a newer Sherlock has written here. To be called before anything is written.
    pub(crate) fn check_format(&self) -> Result<()> {
        let parts: [(_, &[&str]); 3] = [
            (self.bug_files(), &[bundle::RECORD, triage::TRIAGE]),
            (self.campaigns(), &[status::STATUS, ledger::HITS, progress::SEEDS, coverage::COVERAGE]),
            (self.arrays_folder(), &[arrays::ARRAY]),
        ];
        for (parent, names) in parts {
            for folder in files::entries(&parent)? {
                names.iter().try_for_each(|name| files::check_format(&folder.join(name)))?;
            }
        }
        for campaign in files::entries(&self.campaigns())?.into_iter().filter(|folder| folder.is_dir()) {
            for (_, hit) in files::numbered(&campaign.join(task::PENDING))? {
                files::check_format(&hit.join(bundle::RECORD))?;
            }
        }
        Ok(())
    }

    /// A command of Sherlock's for this folder, as a hint quotes it: "`sherlock min --out night`".
    pub fn hint(&self, command: &str) -> String {
        let root = self.root.to_string_lossy();
        if self.root == Path::new(".") {
            format!("`sherlock {command}`")
        } else if root.contains(['`', '\n']) {
            // In Markdown, such a name would end the quotation.
            format!("`sherlock {command} --out DIR`")
        } else {
            format!("`sherlock {command} --out {}`", shell_words::quote(&root))
        }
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
