//! The examples of a finding: its best one in its own folder, and the others in `examples/<n>/`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::bundle::{Bundle, RECORD};
use super::findings::Finding;
use super::record::Record;
use super::{files, journal};

pub(super) const EXAMPLES: &str = "examples";
/// In an example's folder, it holds the same files from before reduction.
pub(super) const ORIGINAL: &str = "original";

/// One entry of `examples` in `sherlock summary --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Example {
    /// It is relative to the output folder.
    pub dir: PathBuf,
    pub seed: String,
    /// The best one has 0.
    #[serde(skip)]
    pub number: u64,
    #[serde(skip)]
    pub title: String,
}

impl Finding {
    /// The best one has the number 0.
    pub(crate) fn folder_of_example(&self, number: u64) -> PathBuf {
        if number == 0 { self.folder.clone() } else { self.folder.join(EXAMPLES).join(number.to_string()) }
    }

    /// The number and the record of each example. The best one comes first.
    pub(crate) fn records(&self) -> Result<Vec<(u64, Record)>> {
        let mut records = vec![(0, self.record.clone())];
        for (number, folder) in files::numbered(&self.folder.join(EXAMPLES))? {
            let read = journal::complete(&folder).and_then(|()| files::read_versioned(&folder.join(RECORD)));
            records.extend(files::unless_damaged(read)?.map(|record| (number, record)));
        }
        Ok(records)
    }

    /// The best one comes first.
    pub fn examples(&self) -> Result<Vec<Example>> {
        let examples = self.records()?.into_iter().map(|(number, record)| {
            let folder = self.folder_of_example(number);
            let dir = folder.strip_prefix(self.root()).unwrap_or(&folder).to_owned();
            Example { dir, number, title: record.title().to_owned(), seed: record.origin.seed }
        });
        Ok(examples.collect())
    }

    /// The files of the example with this number.
    pub(crate) fn example(&self, number: u64) -> Result<Bundle> {
        let (id, folder) = (self.id, self.folder_of_example(number));
        ensure!(folder.exists(), "finding {id} has no example {number}; `sherlock show {id}` lists them");
        Bundle::read(&folder)
    }

    /// All but the best whose records are `wanted`, each with its number.
    pub(crate) fn other_examples(&self, wanted: impl Fn(&Record) -> bool) -> Result<Vec<(u64, Bundle)>> {
        let mut others = Vec::new();
        for (number, _) in self.records()?.into_iter().skip(1).filter(|(_, record)| wanted(record)) {
            others.extend(files::unless_damaged(self.example(number).map(Some))?.map(|bundle| (number, bundle)));
        }
        Ok(others)
    }
}

/// The example in `folder` as it was found, which is itself until a reduction has changed it.
pub fn read_original(folder: &Path) -> Result<Bundle> {
    let current = Bundle::read(folder)?;
    Ok(Bundle::read(&folder.join(ORIGINAL)).unwrap_or(current))
}

/// Into a folder that no reader looks at yet.
pub(super) fn write_with_original(folder: &Path, bundle: &Bundle, original: &Bundle) -> Result<()> {
    original.write(&folder.join(ORIGINAL))?;
    bundle.write(folder)
}
