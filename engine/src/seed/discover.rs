//! Finds the seed files under a path.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use bstr::BString;
use walkdir::WalkDir;

use crate::c::source;

/// A seed that has not been read yet.
#[derive(Clone, Debug)]
pub struct SeedFile {
    path: PathBuf,
    embedded: Option<&'static [u8]>,
}

fn is_seed(path: &Path) -> bool {
    // `.C` is C++.
    path.extension().is_some_and(|end| end == "c" || end == "i") || is_diagram(path)
}

fn is_diagram(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ttd"))
}

/// A run in the seed folder itself must not take its own findings for seeds.
fn is_passed_over(name: &OsStr) -> bool {
    name == "bug_files" || name == "campaigns" || name.as_encoded_bytes().starts_with(b".")
}

impl SeedFile {
    /// A seed that the binary carries, and the path to show for it.
    pub fn embedded(path: PathBuf, bytes: &'static [u8]) -> Self {
        Self { path, embedded: Some(bytes) }
    }

    /// Each file itself and, for each folder, the `.c`, `.i` and `.ttd` files below it. `None` without paths.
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
        let mut seeds = Vec::new();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry.file_name())) {
            match entry {
                Ok(entry) if is_seed(entry.path()) && entry.file_type().is_file() => {
                    seeds.push(on_disk(entry.into_path()))
                }
                Ok(_) => {}
                Err(error) => tracing::warn!("skipped: {error}"),
            }
        }
        ensure!(!seeds.is_empty(), "no usable seed in {}: it holds no .c or .i file, and no .ttd file", path.display());
        Ok(seeds)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn is_diagram(&self) -> bool {
        is_diagram(&self.path)
    }

    /// Whether `path` could be a seed under `folder`, or hold some.
    pub(crate) fn could_be_under(folder: &Path, path: &Path) -> bool {
        path.strip_prefix(folder).is_ok_and(|below| !below.iter().any(is_passed_over))
            && (is_seed(path) || path.is_dir())
    }

    pub(crate) fn modified(&self) -> Option<SystemTime> {
        self.embedded.is_none().then(|| self.path.metadata().ok()?.modified().ok()).flatten()
    }

    pub(crate) fn read(&self, include: &[PathBuf]) -> Result<BString> {
        source::self_contained(&self.bytes()?, self.path.parent().filter(|_| self.embedded.is_none()), include)
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        self.embedded.map_or_else(|| source::read(&self.path), |bytes| Ok(bytes.to_vec()))
    }
}
