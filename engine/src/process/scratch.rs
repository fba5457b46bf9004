//! The folders in which children work.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// With less, a child could fail or crash for want of space, and be blamed for it.
const LEAST_FREE_BYTES: u64 = 8 << 20;

/// The folder that holds them all, if a janitor looks after one.
pub(super) static ROOT: OnceLock<PathBuf> = OnceLock::new();

/// A folder for one child's files, removed on drop.
pub fn scratch() -> Result<TempDir> {
    let root = ROOT.get().cloned().unwrap_or_else(std::env::temp_dir);
    let folder = TempDir::with_prefix_in("sherlock-", &root).context("cannot make a scratch folder")?;
    let disk = rustix::fs::statvfs(folder.path())?;
    ensure!(
        disk.f_blocks == 0 || disk.f_bavail.saturating_mul(disk.f_frsize) >= LEAST_FREE_BYTES,
        "no space is left on the disk of the scratch folder {}; TMPDIR names another",
        root.display()
    );
    Ok(folder)
}
