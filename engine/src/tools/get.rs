//! Installs releases of analyzers for the user, and lists them.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use serde::Serialize;
use sherlock_config::Adapter;
use sherlock_config::adapter::Version;

use crate::analyzer::Analyzer;
use crate::process::{Context, Stop};
pub use crate::release::Transfer;
use crate::release::{Package, Release, Request};

/// One entry of `sherlock get --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Releases {
    pub analyzer: String,
    /// The oldest first, as are those that are available.
    pub installed: Vec<String>,
    pub available: Vec<String>,
    /// Why it is not known what is available.
    pub problem: Option<String>,
}

/// A release that is ready to be tested.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Installed {
    pub analyzer: String,
    pub version: String,
    pub program: PathBuf,
    /// False if it was there already.
    pub is_new: bool,
}

impl Releases {
    /// For each analyzer that has any, without asking what is available.
    pub fn installed() -> Vec<Self> {
        let of_package = |package: &'static Package| {
            let installed: Vec<String> = package.installed().iter().map(|it| it.version.to_string()).collect();
            package.analyzers.iter().map(move |analyzer| Self {
                analyzer: analyzer.clone(),
                installed: installed.clone(),
                available: Vec::new(),
                problem: None,
            })
        };
        Package::all().iter().flat_map(of_package).collect()
    }

    /// The same, with what is available. Fails only on `stop`.
    pub fn with_available(stop: &Stop) -> Result<Vec<Self>> {
        let mut all = Self::installed();
        for releases in &mut all {
            match package_of(&releases.analyzer)?.available(stop) {
                Ok(versions) => releases.available = versions.iter().map(Version::to_string).collect(),
                Err(error) => releases.problem = Some(format!("{error:#}")),
            }
            stop.check()?;
        }
        Ok(all)
    }
}

/// Installs the newest release that `wanted` allows, which is `NAME@VERSION` or just `NAME`.
///
/// A version that is installed already needs no network.
pub fn get(wanted: &str, stop: &Stop, on_progress: &(dyn Fn(Transfer) + Sync)) -> Result<Installed> {
    let request = Request::parse(wanted)?.unwrap_or(Request { analyzer: wanted.to_owned(), series: None });
    let (package, program) = (package_of(&request.analyzer)?, Adapter::find(&request.analyzer)?.program);
    let installed = |release: Release, is_new| Installed {
        analyzer: request.analyzer.clone(),
        version: release.version.to_string(),
        program: release.program(&program),
        is_new,
    };
    let present = request.installed();
    if let Some(release) = present.clone().filter(|_| request.series.is_some()) {
        return Ok(installed(release, false));
    }
    let known = match (package.available(stop), &present) {
        (Err(error), Some(release)) if !stop.is_raised() => {
            tracing::warn!("there may be a newer {} than {}: {error:#}", request.analyzer, release.version);
            return Ok(installed(release.clone(), false));
        }
        (known, _) => known?,
    };
    let Some(version) = known.iter().rfind(|version| request.accepts(version)) else {
        let known: Vec<String> = known.iter().map(Version::to_string).collect();
        bail!("there is no {request}; the known versions are {}", known.join(", "));
    };
    if let Some(release) = present.filter(|release| release.version >= *version) {
        return Ok(installed(release, false));
    }
    let starts = |release: &Release| {
        let (adapter, bin) = (Adapter::find(&request.analyzer)?, release.program(&program));
        let said = Analyzer::open(adapter, Some(&bin), &Context::until(stop))?.version;
        let said = Version::of(&said).context("it does not start on this machine")?;
        // A release that only mends something may keep the third number of the one before it.
        ensure!(said.major_and_minor() == version.major_and_minor(), "the package holds version {said} instead");
        Ok(())
    };
    let release = package.install(version, starts, stop, on_progress);
    Ok(installed(release.with_context(|| format!("cannot install {} {version}", request.analyzer))?, true))
}

fn package_of(analyzer: &str) -> Result<&'static Package> {
    let install = Adapter::find(analyzer)?.install;
    Package::of(analyzer).with_context(|| {
        let others: Vec<&str> = Package::all().iter().flat_map(|it| &it.analyzers).map(String::as_str).collect();
        format!("`sherlock get` has releases only of {}. For {analyzer}, {install}", others.join(", "))
    })
}
