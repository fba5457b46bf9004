//! Which campaigns are to run: at the start, and whenever their file is saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use notify::RecursiveMode;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sherlock_config::{Campaign, Config};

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
    pub(super) source: Option<ConfigFile>,
}

/// What all the campaigns of a run have in common.
#[derive(Clone)]
pub struct RunSettings {
    built_in_seeds: Arc<[SeedFile]>,
    pub share: Option<Share>,
}

impl Plan {
    /// `built_in_seeds` serve the campaigns that name none.
    pub fn new(config: Config, built_in_seeds: Vec<SeedFile>, store: Store) -> Self {
        let settings = RunSettings { built_in_seeds: built_in_seeds.into(), share: None };
        Self { config, settings, is_fresh: false, store, source: None }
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
        let file = std::path::absolute(file)?;
        // An editor may replace the file, so it is its folder that is watched.
        let name = file.file_name().map(ToOwned::to_owned);
        let is_it = move |path: &Path| path.file_name() == name.as_deref();
        let watch = Watch::new(file.parent().as_slice(), RecursiveMode::NonRecursive, POLL_INTERVAL, is_it);
        Ok(Self { source: Some(ConfigFile { modified: modified(&file), file, load: Arc::new(load), watch }), ..self })
    }
}

/// The file that a run follows.
pub struct ConfigFile {
    pub file: PathBuf,
    pub load: Arc<dyn Fn() -> Result<Config> + Send + Sync>,
    modified: Option<SystemTime>,
    watch: Watch,
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() > 0)?.modified().ok()
}

impl ConfigFile {
    /// Since the last call. A file that is gone or empty changes nothing: its saving may have failed.
    pub fn was_saved(&mut self) -> bool {
        let now = self.watch.is_due().then(|| modified(&self.file)).flatten();
        now.is_some() && std::mem::replace(&mut self.modified, now) != now
    }
}

/// How to get from one configuration to the next. A campaign that changes is removed and added.
pub struct Revision {
    pub config: Config,
    pub removed: Vec<Campaign>,
    pub added: Vec<(Campaign, Setup)>,
}

/// In the original tool's range, so that a seed can be passed between the two.
pub fn any_random_seed() -> u64 {
    ChaCha8Rng::from_os_rng().random_range(1..10_000_000)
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
            match removed.iter().position(|other| other == table) {
                Some(unchanged) => drop(removed.remove(unchanged)),
                None => {
                    let setup = Setup::new(
                        table.clone(),
                        &settings.built_in_seeds,
                        random_seed,
                        settings.share.as_ref(),
                        stop,
                    )?;
                    added.extend(setup.map(|setup| (table.clone(), setup)));
                }
            }
        }
        Ok(Self { config, removed, added })
    }
}
