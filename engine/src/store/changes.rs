//! `bug_files/.changes`: the id of each finding that was written to, so that a reader need not look at them all.

use std::collections::BTreeSet;
use std::io::{Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result};

use super::{Store, files};

const CHANGES: &str = ".changes";

/// It knows how much of the list it has read.
#[derive(Debug, Default)]
pub(super) struct ChangeReader(u64);

impl Store {
    pub(super) fn note_change(&self, id: u64) -> Result<()> {
        let path = self.bug_files().join(CHANGES);
        let written = files::open_to_append(&path)?.write_all(format!("{id}\n").as_bytes());
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}

impl ChangeReader {
    /// The findings that were written to since the last call.
    pub fn take(&mut self, store: &Store) -> BTreeSet<u64> {
        let path = store.bug_files().join(CHANGES);
        let length = path.metadata().map_or(0, |metadata| metadata.len());
        if length == self.0 {
            return BTreeSet::new();
        }
        // A shorter list belongs to a folder that was made anew.
        let (start, mut text) = (if length < self.0 { 0 } else { self.0 }, String::new());
        if let Ok(mut file) = std::fs::File::open(path) {
            let _ = file.seek(SeekFrom::Start(start)).and_then(|_| file.read_to_string(&mut text));
        }
        text.truncate(text.rfind('\n').map_or(0, |end| end + 1));
        self.0 = start + text.len() as u64;
        text.lines().filter_map(|line| line.parse().ok()).collect()
    }
}
