//! Which campaigns are to run: at the start, and whenever their file is saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use notify::RecursiveMode;
use sherlock_config::{Campaign, Config};

use super::random::any_random_seed;
use super::settings::RunSettings;
use super::setup::Setup;
use super::share::Share;
use super::watch::Watch;
use crate::process::Stop;
use crate::seed::SeedFile;
use crate::store::Store;

const POLL_INTERVAL: Duration = Duration::from_secs(5);

/// What to run, and where to put the results.
pub struct Plan {
    pub(super) config: Config,
    pub(super) settings: RunSettings,
    pub(super) is_fresh: bool,
    pub(super) store: Store,
    pub(super) config_file: Option<ConfigFile>,
}

impl Plan {
    /// `built_in_seeds` serve the campaigns that name none.
    pub fn new(config: Config, built_in_seeds: Vec<SeedFile>, store: Store) -> Self {
        Self { config, settings: RunSettings::new(built_in_seeds), is_fresh: false, store, config_file: None }
    }

    /// The campaigns start their counts again, rather than go on from those in the folder.
    pub fn fresh(self) -> Self {
        Self { is_fresh: true, ..self }
    }

    /// The run does only this part of each campaign.
    pub fn as_task(self, share: Share) -> Self {
        Self { settings: RunSettings { share: Some(share), ..self.settings }, ..self }
    }

    /// Fails as a run would at its start. Returns each campaign's number of seeds, unless it generates more.
    pub(crate) fn rehearse(self, stop: &Stop) -> Result<Vec<Option<usize>>> {
        self.store.check_format()?;
        let added = Revision::first(self.config, &self.settings, stop)?.added;
        Ok(added.iter().map(|(_, setup)| setup.generators.is_empty().then_some(setup.seeds.len())).collect())
    }

    /// Whenever `file` is saved, the campaigns become those that `load` then gives.
    pub fn following(self, file: &Path, load: impl Fn() -> Result<Config> + Send + Sync + 'static) -> Result<Self> {
        let path = std::path::absolute(file)?;
        Ok(Self { config_file: Some(ConfigFile { modified: modified(&path), path, load: Arc::new(load) }), ..self })
    }
}

/// The file that a run follows.
#[derive(Clone)]
pub struct ConfigFile {
    pub path: PathBuf,
    load: Arc<dyn Fn() -> Result<Config> + Send + Sync>,
    modified: Option<SystemTime>,
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() > 0)?.modified().ok()
}

impl ConfigFile {
    pub fn watch(&self, on_event: impl Fn() + Send + 'static) -> Watch {
        // An editor may replace the file, so it is its folder that is watched.
        let name = self.path.file_name().map(ToOwned::to_owned);
        let is_it = move |path: &Path| path.file_name() == name.as_deref();
        Watch::start(self.path.parent().as_slice(), RecursiveMode::NonRecursive, POLL_INTERVAL, is_it, on_event)
    }

    /// `None` unless it was saved since the last call. A file that is gone or empty may be one whose saving failed.
    pub fn load_if_saved(&mut self) -> Option<Result<Config>> {
        let now = modified(&self.path)?;
        (self.modified.replace(now) != Some(now)).then(|| (self.load)())
    }
}

/// How to get from one configuration to the next. A campaign that changes is removed and added.
pub struct Revision {
    pub config: Config,
    pub removed: Vec<Campaign>,
    pub added: Vec<(Campaign, Setup)>,
}

impl Revision {
    pub fn first(config: Config, settings: &RunSettings, stop: &Stop) -> Result<Self> {
        let revision = Self::new(Vec::new(), config, settings, stop)?;
        ensure!(!revision.added.is_empty(), "none of the campaigns' analyzers is installed");
        Ok(revision)
    }

    /// Fails, and so changes nothing, if any new campaign could not run.
    pub fn new(current: Vec<Campaign>, config: Config, settings: &RunSettings, stop: &Stop) -> Result<Self> {
        let random_seed = any_random_seed();
        let (mut removed, mut added) = (current, Vec::new());
        for table in &config.campaigns {
            if let Some(unchanged) = removed.iter().position(|other| other == table) {
                removed.remove(unchanged);
            } else if let Some(setup) = Setup::new(table.clone(), settings, random_seed, stop)? {
                added.push((table.clone(), setup));
            }
        }
        Ok(Self { config, removed, added })
    }
}
