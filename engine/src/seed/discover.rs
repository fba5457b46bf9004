//! Finds the seed files under a path.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use bstr::BString;
use walkdir::WalkDir;

use super::Style;
use super::task::{self, Task};
use crate::c::{DataModel, source};

/// A seed that has not been read yet.
#[derive(Clone, Debug)]
pub struct SeedFile {
    path: PathBuf,
    embedded: Option<&'static [u8]>,
}

fn is_seed(path: &Path) -> bool {
    // `.C` is C++.
    path.extension().is_some_and(|end| end == "c" || end == "i") || is_diagram(path) || task::is_definition(path)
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

    /// Each file itself and, for each folder, the `.c`, `.i` and `.ttd` files and the tasks below it. `None` without paths.
    pub fn under_all(paths: &[PathBuf]) -> Result<Option<Vec<Self>>> {
        let seeds = paths.iter().map(|path| Self::under(path)).collect::<Result<Vec<_>>>()?;
        Ok((!paths.is_empty()).then(|| seeds.concat()))
    }

    fn under(path: &Path) -> Result<Vec<Self>> {
        let metadata = path.metadata().with_context(|| format!("cannot read the seed path {}", path.display()))?;
        let on_disk = |path| Self { path, embedded: None };
        if !metadata.is_dir() {
            ensure!(metadata.is_file(), "the seed path {} is not a file or a folder", path.display());
            if task::is_definition(path) {
                Task::files_of(path).with_context(|| format!("cannot use the seed path {}", path.display()))?;
            }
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
        // A task's program is a seed through its task, which tells the data model.
        let tasks = seeds.iter().filter_map(|seed| seed.task().ok()?);
        let programs: HashSet<PathBuf> = tasks.filter_map(|task| task.program.canonicalize().ok()).collect();
        seeds.retain(|seed| !task::is_definition(&seed.path) || Task::files_of(&seed.path).is_ok());
        seeds
            .retain(|seed| programs.is_empty() || !seed.path.canonicalize().is_ok_and(|path| programs.contains(&path)));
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
        let program = self.task().ok().flatten().map(|task| task.program);
        let files = self.embedded.is_none().then_some(&self.path).into_iter().chain(&program);
        files.filter_map(|file| file.metadata().ok()?.modified().ok()).max()
    }

    fn task(&self) -> Result<Option<Task>> {
        task::is_definition(&self.path).then(|| Task::read(&self.path)).transpose()
    }

    /// The one that its task asks for. `None` for any other seed, and for a task that cannot be read.
    pub fn data_model(&self) -> Option<DataModel> {
        self.task().ok()??.data_model
    }

    /// What its place tells of the analyzer that it was written for. CBMC's tests have a `.desc` file beside them.
    pub(crate) fn style(&self) -> Option<Style> {
        let descriptions = [self.path.with_file_name("test.desc"), self.path.with_extension("desc")];
        (self.embedded.is_none() && descriptions.iter().any(|file| file.is_file())).then_some(Style::Cbmc)
    }

    pub(crate) fn read(&self, include: &[PathBuf]) -> Result<BString> {
        if let Some(Task { program, .. }) = self.task()? {
            let text = source::read(&program).and_then(|it| source::self_contained(&it, program.parent(), include));
            return text.with_context(|| format!("its program {}", program.display()));
        }
        source::self_contained(&self.bytes()?, self.path.parent().filter(|_| self.embedded.is_none()), include)
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        self.embedded.map_or_else(|| source::read(&self.path), |bytes| Ok(bytes.to_vec()))
    }
}
