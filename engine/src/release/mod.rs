//! Releases of analyzers in the user's data folder: which there are, and which can be had.

mod conda;
mod debian;
mod install;
mod manager;

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context as _, Result, bail};
use serde::Deserialize;
use sherlock_config::adapter::Version;

pub use manager::Transfer;

use crate::process::{self, Stop};

/// The version that stands for the newest build.
const LATEST: &str = "latest";

/// What one download installs.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    pub name: String,
    /// The built-in adapters whose programs it holds.
    pub analyzers: Vec<String>,
    source: Channel,
    /// The adapters cannot drive an older one.
    earliest: Option<Version>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Channel {
    CondaForge,
    Debian(Vec<debian::DebianRelease>),
}

/// A package that is installed in full.
#[derive(Clone, Debug)]
pub struct Release {
    pub version: Version,
    pub folder: PathBuf,
}

/// What `NAME@VERSION` asks for.
#[derive(Clone, Debug)]
pub struct Request {
    pub analyzer: String,
    /// `None` for the latest.
    pub series: Option<Version>,
}

impl Request {
    /// `None` for text without an `@`, and for a path or an adapter's file, whose name may have one.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        let Some((analyzer, version)) = text.split_once('@') else { return Ok(None) };
        if text.contains('/') || sherlock_config::Adapter::is_file_name(text) {
            return Ok(None);
        }
        let series = match Version::exactly(version) {
            None if version != LATEST => {
                bail!("`{version}` in `{text}` is not a version such as 23 or 2.20.1, nor `{LATEST}`")
            }
            series => series,
        };
        Ok(Some(Self { analyzer: analyzer.to_owned(), series }))
    }

    pub fn accepts(&self, version: &Version) -> bool {
        self.series.as_ref().is_none_or(|series| version.belongs_to(series))
    }

    /// The newest installed release that it accepts.
    pub fn installed(&self) -> Option<Release> {
        let releases = Package::of(&self.analyzer)?.installed();
        releases.into_iter().rfind(|release| self.accepts(&release.version))
    }
}

impl std::fmt::Display for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.series {
            Some(series) => write!(f, "{}@{series}", self.analyzer),
            None => write!(f, "{}@{LATEST}", self.analyzer),
        }
    }
}

impl Release {
    pub fn program(&self, name: &str) -> PathBuf {
        self.folder.join("bin").join(name)
    }
}

impl Package {
    pub fn all() -> &'static [Self] {
        #[derive(Deserialize)]
        struct Catalogue {
            package: Vec<Package>,
        }
        static CATALOGUE: LazyLock<Catalogue> =
            LazyLock::new(|| toml::from_str(include_str!("catalogue.toml")).expect("a test reads the catalogue"));
        &CATALOGUE.package
    }

    pub fn of(analyzer: &str) -> Option<&'static Self> {
        Self::all().iter().find(|package| package.analyzers.iter().any(|name| name == analyzer))
    }

    /// The oldest first.
    pub fn installed(&self) -> Vec<Release> {
        let Ok(entries) = self.folder().and_then(|folder| Ok(folder.read_dir()?)) else { return Vec::new() };
        let releases = entries.flatten().filter_map(|entry| {
            Some(Release { version: Version::exactly(entry.file_name().to_str()?)?, folder: entry.path() })
        });
        let mut releases: Vec<Release> = releases.collect();
        releases.sort_by(|a, b| a.version.cmp(&b.version));
        releases
    }

    /// The versions that can be had, the oldest first. It may ask the network.
    pub fn available(&self, stop: &Stop) -> Result<Vec<Version>> {
        let mut versions = match &self.source {
            Channel::CondaForge => conda::versions(&self.name, stop)?,
            Channel::Debian(releases) => releases.iter().map(|release| release.version.clone()).collect(),
        };
        versions.retain(|version| self.earliest.as_ref().is_none_or(|earliest| version.is_at_least(earliest)));
        versions.sort();
        versions.dedup();
        Ok(versions)
    }

    fn folder(&self) -> Result<PathBuf> {
        Ok(root()?.join(&self.name))
    }
}

fn root() -> Result<PathBuf> {
    let data = process::data_home().context("there is no home folder; XDG_DATA_HOME names a folder for releases")?;
    Ok(data.join("sherlock/releases"))
}

#[cfg(test)]
mod tests {
    use sherlock_config::Adapter;

    use super::*;

    #[test]
    fn the_catalogue_names_only_built_in_adapters() {
        let analyzers: Vec<&String> = Package::all().iter().flat_map(|package| &package.analyzers).collect();
        assert!(analyzers.len() >= 6);
        assert!(analyzers.iter().all(|name| Adapter::built_in_names().contains(&name.as_str())), "{analyzers:?}");
    }

    #[test]
    fn only_a_plain_name_with_an_at_sign_asks_for_a_release() {
        let parsed = |text| Request::parse(text).unwrap().map(|request| request.to_string());
        assert_eq!(parsed("clang@23").as_deref(), Some("clang@23"));
        assert_eq!(parsed("gcc@latest").as_deref(), Some("gcc@latest"));
        assert_eq!([parsed("clang"), parsed("./llvm@23/clang"), parsed("mine@2.toml")], [None, None, None]);
        assert!(Request::parse("clang@new").unwrap_err().to_string().contains("`new` in `clang@new` is not a version"));
    }
}
