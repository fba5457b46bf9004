//! Finds an example's adapter file and program again, after the folder that holds them has been moved.

use std::path::{Path, PathBuf};

use sherlock_config::Adapter;

use super::record::Record;

impl Record {
    /// What to name as the analyzer. `root` is the output folder.
    pub(crate) fn adapter_near(&self, root: &Path) -> String {
        if Adapter::built_in_names().contains(&self.adapter.as_str()) {
            return self.adapter.clone();
        }
        let found = places_of(Path::new(&self.adapter), root).find(|path| path.is_file());
        found.map_or(self.adapter.clone(), |path| path.display().to_string())
    }

    /// A program elsewhere counts only if it is the very build.
    pub(crate) fn program_near(&self, root: &Path) -> PathBuf {
        if self.program.exists() {
            return self.program.clone();
        }
        let is_the_build =
            |path: &PathBuf| path.is_file() && self.build.as_ref().is_some_and(|it| it.has_program(path));
        places_of(&self.program, root).find(is_the_build).unwrap_or(self.program.clone())
    }
}

/// The path itself, and then ever shorter ends of it, in the output folder and in the current one.
fn places_of(path: &Path, root: &Path) -> impl Iterator<Item = PathBuf> {
    let ends = (1..path.iter().count()).map(|skipped| path.iter().skip(skipped).collect::<PathBuf>());
    let moved = ends.flat_map(|end| [root.join(&end), end]).filter_map(|place| std::path::absolute(place).ok());
    std::iter::once(path.to_owned()).chain(moved)
}
