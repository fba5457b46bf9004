//! Replaces several files of a folder as one step, with nothing but renames, which any file system has.
//!
//! The new files are first put together in `.next`. Once that exists the step has happened, and whoever
//! comes by completes it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::files::{self, Lock};

const NEXT: &str = ".next";
/// Beside the folder.
const LOCK: &str = ".journal-lock";
/// `NAME.gone` stands for the removal of `NAME`.
const GONE: &str = "gone";

/// `fill` writes the new files into the folder that it is given. The files that it does not name stay.
pub fn replace_in(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    complete(folder)?;
    files::write_folder(&folder.join(NEXT), fill)?;
    complete(folder)
}

/// For `fill`: there is to be no such file.
pub fn strike_out(path: &Path) -> Result<()> {
    fs::write(mark_for(path), "").with_context(|| format!("cannot write {}", mark_for(path).display()))
}

fn mark_for(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{GONE}"));
    name.into()
}

/// Completes a step that was cut off, if there is one.
pub fn complete(folder: &Path) -> Result<()> {
    let next = folder.join(NEXT);
    if !next.exists() {
        return Ok(());
    }
    let _lock = Lock::wait_for(&folder.join("..").join(LOCK))?;
    // Another may have done it meanwhile.
    let moved = if next.exists() { move_all(&next, folder) } else { Ok(()) };
    moved.with_context(|| format!("cannot update {}", folder.display()))
}

/// Where the file `name` of `folder` is read without completing a step, and so without writing. `None` if it is gone.
pub fn place_of(folder: &Path, name: &Path) -> Option<PathBuf> {
    let next = folder.join(NEXT).join(name);
    if mark_for(&next).exists() {
        return None;
    }
    Some(if next.exists() { next } else { folder.join(name) })
}

fn move_all(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        if source.is_dir() {
            fs::create_dir_all(&target)?;
            move_all(&source, &target)?;
        } else if source.extension().is_some_and(|extension| extension == GONE) {
            let _ = fs::remove_file(target.with_extension(""));
            fs::remove_file(source)?;
        } else {
            fs::rename(source, target)?;
        }
    }
    fs::remove_dir(from)
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    fn contents(folder: &Path) -> Vec<String> {
        let all = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = all.filter(|entry| entry.path().is_file()).map(walkdir::DirEntry::into_path);
        files
            .map(|path| {
                format!("{}={}", path.strip_prefix(folder).unwrap().display(), fs::read_to_string(&path).unwrap())
            })
            .collect()
    }

    #[test]
    fn a_step_that_fails_changes_nothing_and_one_that_is_cut_off_is_completed() {
        let folder = tempfile::tempdir().unwrap();
        let folder = &folder.path().join("1");
        for name in ["a.c", "b.c", "label", "original/a.c"] {
            files::write(&folder.join(name), b"old").unwrap();
        }
        let before = contents(folder);
        let fill = |next: &Path| {
            ["a.c", "original/a.c"].iter().try_for_each(|name| files::write(&next.join(name), b"new"))?;
            strike_out(&next.join("b.c"))
        };
        assert!(replace_in(folder, |next| fill(next).and_then(|()| bail!("the disk is full"))).is_err());
        assert_eq!(contents(folder), before);

        files::write_folder(&folder.join(NEXT), fill).unwrap();
        fs::rename(folder.join(NEXT).join("a.c"), folder.join("a.c")).unwrap();
        complete(folder).unwrap();
        assert_eq!(contents(folder), ["a.c=new", "label=old", "original/a.c=new"]);
        assert!(!folder.join(NEXT).exists());
    }
}
