//! Which adapter and which program the user means by `-t` and `--bin`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use sherlock_config::Adapter;
use sherlock_config::adapter::Version;

use super::Analyzer;
use crate::process::{self, Context};
use crate::release::{Package, Release, Request};

/// An adapter, and the program to run with it.
pub struct Build {
    /// The adapter's name or file, without a version.
    pub adapter_name: String,
    pub adapter: Adapter,
    /// `None` for the adapter's usual program.
    pub bin: Option<PathBuf>,
}

/// The error for a release that is not in the data folder.
#[derive(Debug)]
pub struct NotInstalled(Request);

impl std::fmt::Display for NotInstalled {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self(request) = self;
        write!(f, "{request} is not installed: `sherlock get {request}` installs it")?;
        let installed = Package::of(&request.analyzer).map(Package::installed).unwrap_or_default();
        let versions: Vec<String> = installed.iter().map(|release| release.version.to_string()).collect();
        if versions.is_empty() { Ok(()) } else { write!(f, ". Installed: {}", versions.join(", ")) }
    }
}

impl std::error::Error for NotInstalled {}

impl Build {
    /// Either of the two may be `NAME@VERSION`.
    pub fn choose(analyzer: &str, bin: Option<&Path>, context: &Context) -> Result<Self> {
        let (adapter_name, request) = match Request::parse(analyzer)? {
            Some(request) => {
                ensure!(bin.is_none(), "{analyzer} names a build, and so does --bin: give only one of them");
                (request.analyzer.clone(), Some(request))
            }
            None => (analyzer.to_owned(), request_in(bin)?),
        };
        let adapter = Adapter::find(&adapter_name)?;
        let bin = match &request {
            Some(request) => requested_program(request, &adapter_name, &adapter, context)?,
            None => bin.map(Path::to_owned).or_else(|| in_place_of_a_missing_program(&adapter)),
        };
        Ok(Self { adapter_name, adapter, bin })
    }

    /// `None` if the program is not installed.
    pub fn locate(&self) -> Option<PathBuf> {
        Analyzer::locate(&self.adapter, self.bin.as_deref())
    }

    pub fn open(self, context: &Context) -> Result<Analyzer> {
        Analyzer::open(self.adapter, self.bin.as_deref(), context)
    }

    /// The programs of the installed releases that this adapter can run, the oldest first.
    pub fn installed_releases(adapter: &Adapter) -> Result<Vec<PathBuf>> {
        releases_of(adapter).iter().map(|release| program_of(release, family(adapter))).collect()
    }

    /// Those of them that are newer than `version`.
    pub fn releases_after(adapter: &Adapter, version: &Version) -> Result<Vec<PathBuf>> {
        let newer = releases_of(adapter).into_iter().filter(|release| !version.is_at_least(&release.version));
        newer.map(|release| program_of(&release, family(adapter))).collect()
    }
}

fn releases_of(adapter: &Adapter) -> Vec<Release> {
    Package::of(family(adapter)).filter(|_| adapter.wrapper.0.is_empty()).map_or(Vec::new(), Package::installed)
}

/// The built-in adapter that it is or extends.
fn family(adapter: &Adapter) -> &str {
    adapter.extends.as_deref().unwrap_or(&adapter.name)
}

fn program_of(release: &Release, analyzer: &str) -> Result<PathBuf> {
    Ok(release.program(&Adapter::find(analyzer)?.program))
}

/// A program in `PATH` may have an `@` in its own name.
fn request_in(bin: Option<&Path>) -> Result<Option<Request>> {
    match bin.and_then(Path::to_str) {
        Some(name) if process::locate(name).is_none() => Request::parse(name),
        _ => Ok(None),
    }
}

fn in_place_of_a_missing_program(adapter: &Adapter) -> Option<PathBuf> {
    if Analyzer::locate(adapter, None).is_some() {
        return None;
    }
    let releases = Build::installed_releases(adapter).ok()?;
    releases.into_iter().rfind(|program| program.ends_with(&adapter.program))
}

/// `None` if the latest build is asked for, and that is the system's own.
fn requested_program(request: &Request, name: &str, adapter: &Adapter, context: &Context) -> Result<Option<PathBuf>> {
    let Some(package) = Package::of(&request.analyzer) else {
        let install = Adapter::find(&request.analyzer)?.install;
        ensure!(request.series.is_none(), "`sherlock get` has no releases of {}: {install}", request.analyzer);
        ensure!(family(adapter) == request.analyzer, "{request} is not a build of {}", adapter.name);
        return Ok(None);
    };
    let analyzer = match family(adapter) {
        own if package.analyzers.iter().any(|other| other == own) => own,
        own if Adapter::built_in_names().contains(&own) => bail!("{request} is not a build of {}", adapter.name),
        _ => &request.analyzer,
    };
    match (request.installed(), &request.series) {
        (None, Some(_)) => Err(NotInstalled(request.clone()).into()),
        (None, None) => Ok(None),
        (Some(release), None) if system_has(name, &release.version, context) => Ok(None),
        (Some(release), _) => program_of(&release, analyzer).map(Some),
    }
}

/// Whether the system's own build is at least that new.
fn system_has(adapter: &str, version: &Version, context: &Context) -> bool {
    let own = Adapter::find(adapter).and_then(|adapter| Analyzer::open(adapter, None, context));
    own.is_ok_and(|own| Version::of(&own.version).is_some_and(|own| own.is_at_least(version)))
}
