//! Checks a campaign's settings before anything is written, and fixes them for the run.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use notify::RecursiveMode;
use sherlock_config::{Adapter, Campaign};

use super::watch::Watch;
use crate::analyzer::{Analyzer, Setting};
use crate::process::{Context, Stop};
use crate::seed::SeedFile;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);
const LISTING_INTERVAL: Duration = Duration::from_secs(60);

/// What never changes while a campaign runs.
pub struct Setup {
    pub config: Campaign,
    pub analyzer: Arc<Analyzer>,
    /// Those that were there at the start.
    pub seeds: Vec<SeedFile>,
    /// Whether the seeds are files named one by one, rather than folders to loop over.
    pub names_files: bool,
    /// The user's options; without them, each visit draws its own.
    pub setting: Option<Setting>,
    pub timeout: Duration,
    pub random_seed: u64,
    pub context: Context,
}

impl Setup {
    /// `None` for an optional campaign whose analyzer is not installed.
    pub fn new(
        mut config: Campaign,
        built_in_seeds: &[SeedFile],
        random_seed: u64,
        stop: &Stop,
    ) -> Result<Option<Self>> {
        let adapter = Adapter::find(&config.analyzer)?;
        if config.optional && Analyzer::locate(&adapter, config.bin.as_deref()).is_none() {
            tracing::warn!("leaving out {}, which is not installed: {}", adapter.name, adapter.install);
            return Ok(None);
        }
        // Findings name their adapter, and are read from other folders.
        if config.analyzer.ends_with(".toml") {
            config.analyzer = std::path::absolute(&config.analyzer)?.display().to_string();
        }
        let seeds = SeedFile::under_all(&config.seeds)?.unwrap_or_else(|| built_in_seeds.to_vec());
        for folder in &config.include {
            ensure!(folder.is_dir(), "the include folder {} does not exist", folder.display());
        }
        let context = Context::until(&stop.child());
        let analyzer = Analyzer::open(adapter, config.bin.as_deref(), &context)?;
        let timeout = config.timeout.unwrap_or(DEFAULT_TIMEOUT);
        analyzer.try_options(config.options.as_deref().unwrap_or_default(), timeout, &context)?;
        let setting = config.options.clone().map(Setting::fixed);
        if let Some(setting) = setting.as_ref().filter(|setting| analyzer.is_unsound_by_design(setting)) {
            let left = if analyzer.is_stable(setting) {
                "the pair and crash oracles apply"
            } else {
                "the crash oracle applies"
            };
            tracing::warn!(
                "the options `{}` are unsound by design or change what programs mean, so witnesses are left out and only {left}",
                shell_words::join(setting.words())
            );
        }
        Ok(Some(Self {
            names_files: !config.seeds.is_empty() && config.seeds.iter().all(|path| Path::is_file(path)),
            random_seed: config.random_seed.unwrap_or(random_seed),
            analyzer: Arc::new(analyzer),
            config,
            seeds,
            setting,
            timeout,
            context,
        }))
    }

    /// `None` if no seed can join.
    pub fn watch_seed_folders(&self) -> Option<Watch> {
        let folders: Vec<_> =
            self.config.seeds.iter().filter(|path| path.is_dir()).flat_map(|path| path.canonicalize()).collect();
        let watched = folders.clone();
        let matters = move |path: &Path| watched.iter().any(|folder| SeedFile::could_be_under(folder, path));
        let folders: Vec<&Path> = folders.iter().map(AsRef::as_ref).collect();
        (!folders.is_empty()).then(|| Watch::new(&folders, RecursiveMode::Recursive, LISTING_INTERVAL, matters))
    }

    /// With a budget, a seed's iterations may depend on nothing but the seed and its answers.
    pub fn is_repeatable(&self) -> bool {
        self.config.budget.is_some()
    }
}
