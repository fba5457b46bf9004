//! The site's files on disk. The folder may also hold the user's, which are never changed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

/// Each file of the site says this near its start. Only a file that does is replaced or removed.
pub const MARK: &str = "Written by sherlock report, which will replace this file.";
const MARKED_PART: u64 = 256;
const INDEX: &str = "index.html";
const PAGES: &str = "findings";
const ASSETS: [(&str, &str); 2] =
    [("sherlock.css", include_str!("assets/sherlock.css")), ("sherlock.js", include_str!("assets/sherlock.js"))];

pub struct Folder {
    root: PathBuf,
    /// The pages that the site is to have.
    pages: BTreeSet<PathBuf>,
}

impl Folder {
    /// For the findings with these ids. Fails before it writes anything if a file of the user's is in the way.
    pub fn open(root: &Path, ids: &BTreeSet<u64>) -> Result<Self> {
        let pages: BTreeSet<PathBuf> = ids.iter().map(|id| page_in(root, *id)).collect();
        let others = std::iter::once(INDEX).chain(ASSETS.map(|(name, _)| name)).map(|name| root.join(name));
        for path in others.chain(pages.iter().cloned()) {
            // A full disk leaves an empty file behind, and nothing is lost with one.
            let is_free = path.symlink_metadata().ok().is_none_or(|file| file.is_file() && file.len() == 0);
            let name = path.display();
            ensure!(is_free || is_ours(&path), "{name} is not Sherlock's to replace: move it, or name another folder");
        }
        fs::create_dir_all(root.join(PAGES)).with_context(|| format!("cannot make the folder {}", root.display()))?;
        for (name, text) in ASSETS {
            write(&root.join(name), &format!("/* {MARK} */\n{text}"))?;
        }
        Ok(Self { root: root.to_owned(), pages })
    }

    pub fn write_page(&self, id: u64, text: &str) -> Result<()> {
        write(&page_in(&self.root, id), text)
    }

    /// Writes the index, removes the pages that it no longer links to, and returns its path.
    pub fn finish(self, index: &str) -> Result<PathBuf> {
        write(&self.root.join(INDEX), index)?;
        let folder = self.root.join(PAGES);
        for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
            let path = entry?.path();
            // The user's copy of a page has the mark too, but not a page's name.
            let id = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            let is_a_page = id.is_some_and(|id| path == page_in(&self.root, id));
            if is_a_page && !self.pages.contains(&path) && is_ours(&path) {
                fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            }
        }
        Ok(self.root.join(INDEX))
    }
}

fn page_in(root: &Path, id: u64) -> PathBuf {
    root.join(PAGES).join(format!("{id}.html"))
}

/// A link is the user's, wherever it leads.
fn is_ours(path: &Path) -> bool {
    let mut start = Vec::new();
    path.symlink_metadata().is_ok_and(|file| file.is_file())
        && File::open(path).and_then(|file| file.take(MARKED_PART).read_to_end(&mut start)).is_ok()
        && start.contains_str(MARK)
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
