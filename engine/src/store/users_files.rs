//! What the user has put into a finding's folder, the draft included. It goes wherever the finding goes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::bundle::{RECORD, all_names};
use super::examples::{EXAMPLES, ORIGINAL};
use super::files;
use super::findings::{DUPLICATES, Finding};
use super::locked::LockedFindings;
use super::triage::TRIAGE;

/// Each with its path within `folder`. Links are not followed.
pub(super) fn users_files(folder: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let is_ours = |name: &str| {
        [RECORD, TRIAGE, EXAMPLES, ORIGINAL, DUPLICATES].contains(&name)
            || all_names().any(|own| own == name)
            || [".next", ".journal-lock", ".joined"].contains(&name)
            || files::is_temporary(Path::new(name))
    };
    let entries = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    for entry in entries.filter_entry(|entry| entry.depth() > 1 || !entry.file_name().to_str().is_some_and(is_ours)) {
        let entry = entry.with_context(|| format!("cannot read {}", folder.display()))?;
        if entry.file_type().is_file() {
            found.extend(
                files::read(entry.path())?.map(|bytes| (entry.path().strip_prefix(folder).map(Path::to_owned), bytes)),
            );
        }
    }
    found.into_iter().map(|(name, bytes)| Ok((name?, bytes))).collect()
}

impl LockedFindings<'_> {
    /// If something else has its name, or a file has that of a folder above it, that name gets a number after it.
    /// Returns false if the finding has the file already.
    pub fn add_users_file(&self, finding: &Finding, name: &Path, bytes: &[u8]) -> Result<bool> {
        let mut folder = finding.folder.clone();
        for part in name.parent().into_iter().flatten() {
            let free = numbered_names(folder.join(part)).find(|path| path.is_dir() || !path.exists());
            folder = free.context("no name is left for a folder")?;
        }
        for path in numbered_names(folder.join(name.file_name().unwrap_or_default())).filter(|path| !path.is_dir()) {
            match files::read(&path)? {
                None => return files::write(&path, bytes).map(|()| true),
                Some(there) if there == bytes => break,
                Some(_) => {}
            }
        }
        Ok(false)
    }
}

/// `notes`, `notes.2`, `notes.3` and so on.
fn numbered_names(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    std::iter::once(path.clone()).chain((2_u64..).map(move |number| {
        let mut name = path.clone().into_os_string();
        name.push(format!(".{number}"));
        name.into()
    }))
}
