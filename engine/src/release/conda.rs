//! Releases from conda-forge, through micromamba.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sherlock_config::adapter::Version;
use walkdir::WalkDir;

use super::Transfer;
use super::manager::{self, Job};
use crate::process::{self, Child, Stop};

const CHANNEL: [&str; 3] = ["--override-channels", "--channel", "conda-forge"];

/// What micromamba's JSON says of a package.
#[derive(Deserialize)]
struct Archive {
    version: String,
    #[serde(rename = "fn")]
    file: String,
    size: u64,
}

#[derive(Deserialize)]
struct Search {
    result: Matches,
}

#[derive(Deserialize)]
struct Matches {
    #[serde(default)]
    pkgs: Vec<Archive>,
}

#[derive(Deserialize)]
struct DryRun {
    actions: Actions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "UPPERCASE")]
struct Actions {
    fetch: Vec<Archive>,
    link: Vec<Archive>,
}

#[derive(Deserialize)]
struct Info {
    #[serde(default, rename = "package cache")]
    caches: Vec<PathBuf>,
}

fn micromamba(folder: &Path) -> Result<Child> {
    let program = process::locate("micromamba");
    let program = program.context("micromamba was not found, and it is what downloads this analyzer: the mamba project has it as one file to put in PATH")?;
    // It would otherwise list the folder that a download is staged in among the user's own environments.
    Ok(manager::child(&program, folder).env("MAMBA_REGISTER_ENVS", "false"))
}

fn json<T: DeserializeOwned>(child: Child, stop: &Stop) -> Result<T> {
    serde_json::from_slice(&manager::output(child.args(["--json"]), stop)?).context("cannot read micromamba's answer")
}

pub fn versions(package: &str, stop: &Stop) -> Result<Vec<Version>> {
    let folder = process::scratch()?;
    let search = micromamba(folder.path())?.args(["search", package]).args(CHANNEL);
    let unreachable = || format!("cannot get conda-forge's list of {package} releases; is the network up?");
    let archives = json::<Search>(search, stop).with_context(unreachable)?.result.pkgs;
    // Release candidates are left out.
    let versions: Vec<Version> = archives.iter().filter_map(|archive| Version::exactly(&archive.version)).collect();
    ensure!(!versions.is_empty(), unreachable());
    Ok(versions)
}

pub fn unpack(package: &str, version: &Version, job: &Job) -> Result<()> {
    let create = || -> Result<Child> {
        let child = micromamba(job.work)?.args(["create", "--yes", "--quiet", &format!("{package}=={version}")]);
        let child = child.args(CHANNEL).args(["--prefix"]).args([job.staged]);
        Ok(child.args(["--relocate-prefix"]).args([job.destination]))
    };
    let failure = || format!("cannot download {package} {version} from conda-forge; is the network up?");
    let actions = json::<DryRun>(create()?.args(["--dry-run"]), job.stop).with_context(failure)?.actions;
    let caches = json::<Info>(micromamba(job.work)?.args(["info"]), job.stop)?.caches;
    let wanted: HashSet<&str> = actions.fetch.iter().map(|archive| archive.file.as_str()).collect();
    let total = actions.fetch.iter().map(|archive| archive.size).sum();
    let measure = || match linked_packages(job.staged) {
        0 if total > 0 => Transfer::Downloading { bytes: downloaded_bytes(&caches, &wanted).min(total), total },
        packages => Transfer::Unpacking { packages, total: actions.link.len() as u64 },
    };
    job.watch(create()?, measure).with_context(failure)
}

fn downloaded_bytes(caches: &[PathBuf], wanted: &HashSet<&str>) -> u64 {
    // A folder with an `info` in it is an unpacked package, with thousands of files and no archive.
    let entries = caches
        .iter()
        .flat_map(|cache| WalkDir::new(cache).into_iter().filter_entry(|it| !it.path().join("info").is_dir()));
    let archives =
        entries.flatten().filter(|entry| entry.file_name().to_str().is_some_and(|name| wanted.contains(name)));
    archives.filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum()
}

fn linked_packages(prefix: &Path) -> u64 {
    let records = prefix.join("conda-meta").read_dir().into_iter().flatten().flatten();
    records.filter(|record| record.path().extension().is_some_and(|extension| extension == "json")).count() as u64
}
