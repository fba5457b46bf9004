//! Reads the .yml file that defines a task of SV-COMP.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use crate::c::{DataModel, source};

pub struct Task {
    pub program: PathBuf,
    pub data_model: Option<DataModel>,
}

#[derive(Deserialize)]
struct Definition {
    input_files: Files,
    #[serde(default)]
    options: Options,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`input_files` is neither a file's name nor a list of them")]
enum Files {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

#[derive(Default, Deserialize)]
struct Options {
    language: Option<String>,
    data_model: Option<String>,
}

pub fn is_definition(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "yml" || end == "yaml")
}

impl Task {
    /// The files that it names, or why it is no task in C.
    pub fn files_of(path: &Path) -> Result<Vec<PathBuf>> {
        Ok(read(path)?.0)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let (files, options) = read(path)?;
        let [program] = &files[..] else { bail!("is a task of {} files, and a seed is one", files.len()) };
        let data_model = options.data_model.map(|name| {
            let known = DataModel::ALL.into_iter().find(|model| model.name() == name);
            known.with_context(|| format!("is a task with the data model {name}, which is neither ILP32 nor LP64"))
        });
        Ok(Self { program: program.clone(), data_model: data_model.transpose()? })
    }
}

fn read(path: &Path) -> Result<(Vec<PathBuf>, Options)> {
    let bytes = source::plain_lines(&source::read(path)?);
    let Definition { input_files, options } = serde_yaml_ng::from_slice(&bytes).context("is no task of SV-COMP")?;
    let language = options.language.as_deref().unwrap_or("C");
    ensure!(language == "C", "is a task in {language}, not in C");
    let files = match input_files {
        Files::One(file) => vec![file],
        Files::Many(files) => files,
    };
    Ok((files.iter().map(|file| path.with_file_name(file)).collect(), options))
}
