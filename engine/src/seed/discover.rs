//! Finds the seed files under a path.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::BString;
use walkdir::WalkDir;

use super::source;

/// A seed that has not been read yet.
#[derive(Clone, Debug)]
pub struct SeedFile {
    path: PathBuf,
    embedded: Option<&'static [u8]>,
}

impl SeedFile {
    /// A seed that the binary carries, and the path to show for it.
    pub fn embedded(path: PathBuf, bytes: &'static [u8]) -> Self {
        Self { path, embedded: Some(bytes) }
    }

    /// Each file itself and, for each folder, the `.c` and `.i` files below it. `None` without paths.
    pub fn under_all(paths: &[PathBuf]) -> Result<Option<Vec<Self>>> {
        let seeds = paths.iter().map(|path| Self::under(path)).collect::<Result<Vec<_>>>()?;
        Ok((!paths.is_empty()).then(|| seeds.concat()))
    }

    fn under(path: &Path) -> Result<Vec<Self>> {
        let metadata = path.metadata().with_context(|| format!("cannot read the seed path {}", path.display()))?;
        let on_disk = |path| Self { path, embedded: None };
        if !metadata.is_dir() {
            ensure!(metadata.is_file(), "the seed path {} is not a file or a folder", path.display());
            return Ok(vec![on_disk(path.to_owned())]);
        }
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        // A run in the seed folder itself must not take its own findings for seeds.
        let is_ours = |entry: &walkdir::DirEntry| {
            let name = entry.file_name();
            entry.depth() > 0
                && (name == "bug_files" || name == "campaigns" || name.as_encoded_bytes().starts_with(b"."))
        };
        let mut seeds = Vec::new();
        for entry in walk.filter_entry(|entry| !is_ours(entry)) {
            match entry {
                Ok(entry) => {
                    let is_c = entry.path().extension().is_some_and(|end| end == "c" || end == "i");
                    seeds.extend((is_c && entry.file_type().is_file()).then(|| on_disk(entry.into_path())));
                }
                Err(error) => tracing::warn!("skipped: {error}"),
            }
        }
        ensure!(!seeds.is_empty(), "no usable seed in {}: it holds no .c or .i file", path.display());
        Ok(seeds)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn read(&self, include: &[PathBuf]) -> Result<BString> {
        match self.embedded {
            Some(bytes) => source::self_contained(bytes, None, include),
            None => source::self_contained(&source::read(&self.path)?, self.path.parent(), include),
        }
    }
}
