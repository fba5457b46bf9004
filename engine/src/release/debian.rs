//! Releases from Debian's packages, which apt downloads and which are unpacked beside their own C library.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use regex::NoExpand;
use serde::Deserialize;
use sherlock_config::adapter::{Pattern, Version};
use walkdir::WalkDir;

use super::Transfer;
use super::manager::{self, Job};
use crate::process::{self, Child};

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// What makes up one release.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DebianRelease {
    pub version: Version,
    /// The packages to take from each suite.
    suites: BTreeMap<String, Vec<String>>,
    /// Packages that the system must have, each with a file that shows it.
    #[serde(default)]
    needs: BTreeMap<String, PathBuf>,
    /// Environment variables for its programs, each naming a folder of the release.
    #[serde(default)]
    folders: BTreeMap<String, PathBuf>,
    #[serde(default)]
    patches: Vec<Patch>,
}

/// Replaces a line that names a fixed path.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Patch {
    file: PathBuf,
    line: Pattern,
    becomes: String,
}

impl DebianRelease {
    pub fn unpack(&self, job: &Job) -> Result<()> {
        for (package, file) in &self.needs {
            ensure!(file.exists(), "it needs the system's package {package}, which is not installed");
        }
        let archives = job.work.join("archives");
        fs::create_dir(&archives)?;
        self.download(&archives, job)?;
        let files = files_in(&archives)?;
        for (done, file) in files.iter().enumerate() {
            (job.on_progress)(Transfer::Unpacking { packages: done as u64, total: files.len() as u64 });
            let extract = manager::child(&tool("dpkg-deb")?, job.work).args(["--extract"]).args([file, job.staged]);
            manager::output(extract, job.stop).with_context(|| format!("cannot unpack {}", file.display()))?;
        }
        for Patch { file, line, becomes } in &self.patches {
            let changed = || format!("Debian's package has changed: {} is not as it was", file.display());
            let text = fs::read_to_string(job.staged.join(file)).with_context(changed)?;
            ensure!(line.is_match(&text), changed());
            fs::write(job.staged.join(file), &*line.replace(&text, NoExpand(becomes)))?;
        }
        self.write_launchers(job)
    }

    fn download(&self, archives: &Path, job: &Job) -> Result<()> {
        let apt = Apt { program: tool("apt-get")?, state: job.work.join("apt"), folder: archives.to_owned() };
        let mirror = apt.mirror(job)?;
        let sources =
            self.suites.keys().map(|suite| format!("deb [signed-by={KEYRING}] {mirror} {suite} main non-free\n"));
        fs::write(apt.state.join("sources.list"), sources.collect::<String>())?;
        let failure = || format!("cannot download from {mirror}; is the network up?");
        manager::output(apt.with_own_sources().args(["update", "--error-on=any"]), job.stop).with_context(failure)?;

        let packages =
            self.suites.iter().flat_map(|(suite, names)| names.iter().map(move |name| format!("{name}/{suite}")));
        let download = || apt.with_own_sources().args(["download"]).args(packages.clone());
        let listing = manager::output(download().args(["--print-uris"]), job.stop);
        let listing = listing.context("Debian no longer has the packages of this release")?;
        // Each line has an address, a file's name, its size and its checksum.
        let size = |line: &str| line.split(' ').nth(2)?.parse::<u64>().ok();
        let total = String::from_utf8_lossy(&listing).lines().filter_map(size).sum();
        let measure = || {
            let files = files_in(archives).unwrap_or_default();
            let bytes = files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum();
            Transfer::Downloading { bytes, total }
        };
        job.watch(download(), measure).with_context(failure)
    }

    /// A script in `bin/` for each program, which starts it on the release's own libraries.
    fn write_launchers(&self, job: &Job) -> Result<()> {
        let installed = |staged: &Path| job.destination.join(staged.strip_prefix(job.staged).unwrap_or(staged));
        let quoted = |path: &Path| shell_words::quote(&path.to_string_lossy()).into_owned();
        let files = || WalkDir::new(job.staged).sort_by_file_name().into_iter().flatten();
        let mut libraries: Vec<PathBuf> = files()
            .filter(|file| file.file_name().to_string_lossy().contains(".so"))
            .filter_map(|file| Some(installed(file.path().parent()?)))
            .collect();
        libraries.sort();
        libraries.dedup();
        let libraries = std::env::join_paths(libraries).context("the path of the data folder may not hold a colon")?;
        // Older suites also have a link of that name in /lib64, which leads to the system's loader.
        let is_loader = |path: &Path| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("ld-linux"))
                && !path.read_link().is_ok_and(|target| target.is_absolute())
        };
        let loader = files().find(|file| is_loader(file.path())).context("the packages hold no C library")?;
        let loading = format!("{} --library-path {} ", quoted(&installed(loader.path())), quoted(libraries.as_ref()));
        let variables = self
            .folders
            .iter()
            .map(|(name, folder)| format!("export {name}={}\n", quoted(&job.destination.join(folder))));
        let variables: String = variables.collect();

        fs::create_dir_all(job.staged.join("bin"))?;
        for program in files_in(&job.staged.join("usr/bin"))?.into_iter().filter(|program| program.is_file()) {
            let mut magic = Vec::new();
            fs::File::open(&program)?.take(4).read_to_end(&mut magic)?;
            let start = if magic == b"\x7fELF" { &loading[..] } else { "" };
            let launcher = job.staged.join("bin").join(program.file_name().unwrap_or_default());
            fs::write(
                &launcher,
                format!("#!/bin/sh\n{variables}exec {start}{} \"$@\"\n", quoted(&installed(&program))),
            )?;
            fs::set_permissions(&launcher, PermissionsExt::from_mode(0o755))?;
        }
        Ok(())
    }
}

/// apt with the machine's configuration, but with lists of its own, so that it needs no root and changes nothing.
struct Apt {
    program: PathBuf,
    state: PathBuf,
    /// Where it runs, and so where it downloads to.
    folder: PathBuf,
}

impl Apt {
    fn plain(&self) -> Child {
        manager::child(&self.program, &self.folder).args(["-qq"])
    }

    fn with_own_lists(&self) -> Child {
        let path = |key: &str, name: &str| format!("-oDir::{key}={}", self.state.join(name).display());
        let paths = [path("State::Lists", "lists"), path("State::Status", "status"), path("Cache", "cache")];
        // As root, apt would download as a user who cannot write to the data folder.
        self.plain().args(paths).args(["-oAPT::Sandbox::User=root", "-oAcquire::Languages=none"])
    }

    fn with_own_sources(&self) -> Child {
        let sources = format!("-oDir::Etc::SourceList={}", self.state.join("sources.list").display());
        self.with_own_lists().args([sources, "-oDir::Etc::SourceParts=/dev/null".into()])
    }

    /// The address of the Debian mirror that this machine uses. It also makes apt's own folders.
    fn mirror(&self, job: &Job) -> Result<String> {
        fs::create_dir_all(self.state.join("lists/partial"))?;
        fs::create_dir_all(self.state.join("cache"))?;
        fs::write(self.state.join("status"), "")?;
        let find = |apt: Child| -> Result<Option<String>> {
            let targets = manager::output(apt.args(["indextargets", "--format", "$(LABEL) $(REPO_URI)"]), job.stop)?;
            let targets = String::from_utf8_lossy(&targets);
            let addresses = targets.lines().filter_map(|line| line.strip_prefix("Debian "));
            Ok(addresses.into_iter().find(|address| !address.contains(' ')).map(str::to_owned))
        };
        if let Some(mirror) = find(self.plain())? {
            return Ok(mirror);
        }
        // apt knows whose a source is only once it has read that source's lists.
        let update = manager::output(self.with_own_lists().args(["update"]), job.stop);
        job.stop.check()?;
        match (find(self.with_own_lists())?, update) {
            (Some(mirror), _) => Ok(mirror),
            (None, Err(error)) => Err(error.context("cannot read apt's sources; is the network up?")),
            (None, Ok(_)) => anyhow::bail!("it comes from Debian's packages, and apt reaches no Debian mirror here"),
        }
    }
}

fn tool(name: &str) -> Result<PathBuf> {
    process::locate(name).with_context(|| format!("it comes from Debian's packages, and {name} was not found"))
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    entries.map(|entry| Ok(entry?.path())).collect()
}
