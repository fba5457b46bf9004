//! Installs a release so that it is either there in full or not at all.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result};
use sherlock_config::adapter::Version;

use super::manager::Job;
use super::{Channel, Package, Release, Transfer, conda, root};
use crate::process::Stop;

impl Package {
    /// `version` is one of [`Self::available`]. The release stays only if `check` accepts it.
    pub fn install(
        &self,
        version: &Version,
        check: impl Fn(&Release) -> Result<()>,
        stop: &Stop,
        on_progress: &(dyn Fn(Transfer) + Sync),
    ) -> Result<Release> {
        let (root, folder) = (root()?, self.folder()?);
        make(&root)?;
        let _lock = lock(&root.join(".lock"), stop)?;
        let release = Release { version: version.clone(), folder: folder.join(version.to_string()) };
        // Another process may have installed it while we waited.
        if release.folder.exists() {
            return Ok(release);
        }
        // It has one name for all releases, so what a kill leaves there goes with the next download.
        let work = root.join(".partial");
        remove(&work)?;
        make(&work)?;
        make(&folder)?;
        let job = Job { work: &work, staged: &work.join("release"), destination: &release.folder, stop, on_progress };
        let result = self.unpack(version, &job).and_then(|()| put_in_place(job.staged, &release, check));
        let removal = remove(&work);
        // This succeeds only if no release is in it.
        let _ = fs::remove_dir(&folder);
        result.and(removal).map(|()| release)
    }

    fn unpack(&self, version: &Version, job: &Job) -> Result<()> {
        match &self.source {
            Channel::CondaForge => conda::unpack(&self.name, version, job),
            Channel::Debian(releases) => {
                let release = releases.iter().find(|release| release.version == *version);
                release.with_context(|| format!("Debian has no {} {version}", self.name))?.unpack(job)
            }
        }
    }
}

/// A release knows its own path, so it can be tried only once it is there.
fn put_in_place(staged: &Path, release: &Release, check: impl Fn(&Release) -> Result<()>) -> Result<()> {
    fs::rename(staged, &release.folder).with_context(|| format!("cannot make {}", release.folder.display()))?;
    let checked = check(release);
    if checked.is_err() {
        fs::rename(&release.folder, staged)?;
    }
    checked
}

fn make(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))
}

fn remove(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot remove {}", folder.display())),
    }
}

fn lock(path: &Path, stop: &Stop) -> Result<File> {
    let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
    let mut has_said_so = false;
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => stop.check()?,
            result => return result.map(|()| file).with_context(|| format!("cannot lock {}", path.display())),
        }
        if !std::mem::replace(&mut has_said_so, true) {
            tracing::info!("waiting for another `sherlock get` to finish");
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}
