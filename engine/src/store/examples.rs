//! The examples of a finding: its best one in its own folder, and the others in `examples/<n>/`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::bundle::{Bundle, RECORD};
use super::files;
use super::findings::Finding;
use super::record::Record;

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
}

impl Finding {
    pub(crate) fn folder_of_example(&self, number: u64) -> PathBuf {
        self.folder.join(EXAMPLES).join(number.to_string())
    }

    /// The best one comes first.
    pub fn examples(&self) -> Result<Vec<Example>> {
        let example = |folder: &Path, record: &Record| Example {
            dir: folder.strip_prefix(self.root()).unwrap_or(folder).to_owned(),
            seed: record.origin.seed.clone(),
        };
        let mut examples = vec![example(&self.folder, &self.record)];
        for (_, folder) in files::numbered(&self.folder.join(EXAMPLES))? {
            let record = files::unless_damaged(files::read_versioned(&folder.join(RECORD)))?;
            examples.extend(record.map(|record| example(&folder, &record)));
        }
        Ok(examples)
    }

    /// All but the best, each with its number.
    pub(crate) fn other_examples(&self) -> Result<Vec<(u64, Bundle)>> {
        let mut others = Vec::new();
        for (number, folder) in files::numbered(&self.folder.join(EXAMPLES))? {
            others.extend(files::unless_damaged(Bundle::read(&folder).map(Some))?.map(|bundle| (number, bundle)));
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
