//! Reading and writing the store's files so that no reader ever sees half of one.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::FORMAT;
use crate::c::source::read_at_most;

/// What a kill leaves half written has a name that starts so.
const TEMPORARY: &str = ".tmp";
/// A folder that is checked may come from anywhere, and a link in it may lead to an endless file.
const LARGEST_FILE: usize = 256 << 20;
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(10);
/// No file is in the making for so long.
const ABANDONED: Duration = Duration::from_secs(600);

/// The contents reach the disk before the name does: a network file system may say only then that it is full.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_then(path, bytes, File::sync_data)
}

/// For a file that will soon be written again.
pub fn write_in_passing(path: &Path, bytes: &[u8]) -> Result<()> {
    write_then(path, bytes, |_| Ok(()))
}

fn write_then(path: &Path, bytes: &[u8], settle: fn(&File) -> std::io::Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let folder = path.parent().context("it has no folder")?;
        if !folder.is_dir() {
            fs::create_dir_all(folder)?;
        }
        let mut file = temporary(0o666).tempfile_in(folder)?;
        file.as_file_mut().write_all(bytes)?;
        settle(file.as_file())?;
        file.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// A name that `tempfile` has made ends in six letters or digits. A user's own file may only start so.
pub fn is_temporary(path: &Path) -> bool {
    let random = path.file_name().and_then(|name| name.to_str()?.strip_prefix(TEMPORARY));
    random.is_some_and(|random| random.len() == 6 && random.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// Removes what killed runs left half written in `folder`, in which others may be writing.
pub fn sweep_abandoned(folder: &Path) {
    let is_old = |path: &Path| Some(path.metadata().ok()?.modified().ok()?.elapsed().ok()? > ABANDONED);
    for path in unsorted_entries(folder).unwrap_or_default() {
        if is_temporary(&path) && is_old(&path) == Some(true) {
            remove(&path);
        }
    }
}

/// The same at any depth, whatever its age. The caller holds the lock on all that is there.
pub fn sweep_below(folder: &Path) {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).contents_first(true).into_iter().flatten();
    entries.filter(|entry| is_temporary(entry.path())).for_each(|entry| remove(entry.path()));
}

/// Builds a folder beside `path` with `fill`, and then gives it that name.
pub fn write_folder(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let parent = path.parent().context("it has no folder")?;
        fs::create_dir_all(parent)?;
        let folder = temporary(0o777).tempdir_in(parent)?;
        fill(folder.path())?;
        Ok(fs::rename(folder.path(), path)?)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// A kill leaves all of it under its name, or nothing. The user may have removed it already.
pub fn remove_folder(path: &Path) -> Result<()> {
    let attempt = || -> Result<()> {
        let bin = temporary(0o777).tempdir_in(path.parent().context("it has no folder")?)?;
        Ok(fs::rename(path, bin.path())?)
    };
    if !path.exists() {
        return Ok(());
    }
    attempt().with_context(|| format!("cannot remove {}", path.display()))
}

/// The user's umask decides who may read, as for any other file.
fn temporary(mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY).permissions(fs::Permissions::from_mode(mode));
    builder
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match read_at_most(path, LARGEST_FILE) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// A file that must not be used or changed, as opposed to a damaged one.
#[derive(Debug)]
pub struct TooNew(PathBuf, u32);

impl std::fmt::Display for TooNew {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "{} has format {}, from a newer Sherlock; this one reads up to format {FORMAT}",
            self.0.display(),
            self.1
        )
    }
}

/// A damaged file is passed over with a warning, so that it does not hide the others.
pub fn unless_damaged<T>(read: Result<Option<T>>) -> Result<Option<T>> {
    match read {
        Err(error) if !error.is::<TooNew>() => {
            tracing::warn!("passed over: {error:#}");
            Ok(None)
        }
        other => other,
    }
}

/// For a file that will be written over: that it cannot be read just now is no sign that it is damaged.
pub fn unless_malformed<T>(read: Result<Option<T>>) -> Result<Option<T>> {
    if read.as_ref().is_err_and(|error| error.is::<std::io::Error>()) { read } else { unless_damaged(read) }
}

/// Reads a TOML or JSON file that carries a format version.
pub fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Versioned {
        /// A file written by hand may have none.
        #[serde(default)]
        format: u32,
    }
    fn parse<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T> {
        let parsed = match path.extension().is_some_and(|extension| extension == "json") {
            true => serde_json::from_slice(bytes).map_err(anyhow::Error::new),
            false => toml::from_str(&encoding_rs::UTF_8.decode(bytes).0).map_err(anyhow::Error::new),
        };
        parsed.with_context(|| format!("cannot read {}", path.display()))
    }
    let Some(bytes) = read(path)? else { return Ok(None) };
    if !is_current(&bytes) {
        let Versioned { format } = parse(path, &bytes)?;
        ensure!(format <= FORMAT, TooNew(path.to_owned(), format));
    }
    parse(path, &bytes).map(Some)
}

/// The files of this release and of earlier ones begin so, and need not be parsed for their format.
fn is_current(bytes: &[u8]) -> bool {
    let mut starts =
        (1..=FORMAT).flat_map(|format| [format!("format = {format}\n"), format!("{{\"format\":{format},")]);
    starts.any(|start| bytes.starts_with(start.as_bytes()))
}

/// Fails only for a file from a newer release.
pub fn check_format(path: &Path) -> Result<()> {
    let mut start = [0; 16];
    match File::open(path).and_then(|mut file| file.read(&mut start)) {
        Ok(_) if !is_current(&start) => {
            read_versioned::<IgnoredAny>(path).err().filter(|error| error.is::<TooNew>()).map_or(Ok(()), Err)
        }
        _ => Ok(()),
    }
}

/// The entries of a folder, by name; none if there is no such folder.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = unsorted_entries(folder)?;
    paths.sort();
    Ok(paths)
}

fn unsorted_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        listing => {
            let paths = listing.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
            paths.with_context(|| format!("cannot read {}", folder.display()))
        }
    }
}

/// The entries whose names are numbers from 1, in their order.
pub fn numbered(folder: &Path) -> Result<Vec<(u64, PathBuf)>> {
    let with_number =
        |path: PathBuf| Some((path.file_name()?.to_str()?.parse().ok().filter(|number| *number > 0)?, path));
    let mut numbered: Vec<_> = unsorted_entries(folder)?.into_iter().filter_map(with_number).collect();
    numbered.sort_by_key(|(number, _)| *number);
    Ok(numbered)
}

pub fn open_to_append(path: &Path) -> Result<File> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let file = folder.and_then(|()| File::options().create(true).read(true).append(true).open(path));
    file.with_context(|| format!("cannot write {}", path.display()))
}

/// Holds a file's lock until it is dropped.
pub struct Lock(File);

impl Lock {
    pub fn wait_for(path: &Path) -> Result<Self> {
        let file = open_to_append(path)?;
        file.lock().with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(Self(file))
    }

    /// `None` if another still holds it when the caller `gives_up`.
    pub fn wait_until(path: &Path, gives_up: impl Fn() -> bool) -> Result<Option<Self>> {
        loop {
            match Self::try_for(path)? {
                None if !gives_up() => std::thread::sleep(LOCK_POLL_INTERVAL),
                outcome => return Ok(outcome),
            }
        }
    }

    /// `None` if another holds it.
    pub fn try_for(path: &Path) -> Result<Option<Self>> {
        let file = open_to_append(path)?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            other => other.map(|()| Some(Self(file))).with_context(|| format!("cannot lock {}", path.display())),
        }
    }

    pub fn file(&self) -> &File {
        &self.0
    }
}

impl Drop for Lock {
    /// Closing is not enough while a child that another thread has just forked shares the file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
