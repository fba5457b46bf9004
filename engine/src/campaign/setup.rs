//! Checks a campaign's settings before anything is written, and fixes them for the run.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use notify::RecursiveMode;
use sherlock_config::{Adapter, Campaign, Coverage};

use super::baseline::{Baseline, CALIBRATION_LIMIT};
use super::focus::Focus;
use super::generated::{GeneratedSeed, Generator};
use super::random::digest;
use super::settings::RunSettings;
use super::watch::Watch;
use crate::analyzer::{Analyzer, Build, Flaw, NotInstalled, Outage, Setting};
use crate::coverage::Tracer;
use crate::process::{Confinement, Context, Stop, Stopped};
use crate::seed::SeedFile;

const LISTING_INTERVAL: Duration = Duration::from_secs(60);
/// How long a replaced analyzer may be there and not start, or fail its calibration.
const PATIENCE_IF_BROKEN: Duration = Duration::from_secs(10);
const SETTLING_TIME: Duration = Duration::from_millis(200);

/// What never changes while a campaign runs, unless its analyzer is replaced.
#[derive(Clone)]
pub struct Setup {
    pub config: Campaign,
    pub analyzer: Arc<Analyzer>,
    pub baseline: Option<Arc<Baseline>>,
    /// The seeds that were there at the start.
    pub seeds: Arc<[SeedFile]>,
    /// Whether the seeds are files named one by one, rather than folders to loop over.
    pub names_files: bool,
    /// The user's options; without them, each visit draws its own.
    pub setting: Option<Setting>,
    pub timeout: Duration,
    pub random_seed: u64,
    pub context: Context,
    /// The endless sources of further seeds, and the size of what they make.
    pub generators: Vec<Generator>,
    pub fuel: u32,
    /// Its files are the first of `seeds`.
    pub focus: Focus,
    /// `None` if coverage is turned off. The error says why this build has none.
    pub tracer: Option<Result<Arc<Tracer>, String>>,
    pub run: RunSettings,
}

fn tracer(analyzer: &Analyzer, config: &Campaign, context: &Context) -> Result<Option<Result<Arc<Tracer>, String>>> {
    if config.coverage == Coverage::Off {
        return Ok(None);
    }
    let setting = Setting::fixed(config.options.clone().unwrap_or_default());
    let tracer = analyzer.tracer(&setting, config.timeout.unwrap_or(analyzer.usual_timeout()), context)?;
    Ok(Some(tracer.map(Arc::new)))
}

/// A campaign without seeds of its own generates some, unless it is to end or to be repeatable.
fn generators(config: &Campaign, adapter: &Adapter, focus: &Focus) -> Vec<Generator> {
    let is_asked_to = config.generate || !focus.is_empty();
    let all = match &adapter.diagrams {
        _ if !(is_asked_to || config.seeds.is_empty() && !config.once && config.budget.is_none()) => Vec::new(),
        Some(known) => vec![Generator::Diagrams { spawns: known.spawns }],
        None => vec![Generator::Programs, Generator::Csmith],
    };
    all.into_iter().filter(|generator| generator.is_available()).collect()
}

/// Fails if the adapter misreads. Returns why it is not calibrated yet, if it is not.
fn calibrate(analyzer: &Analyzer, config: &Campaign, context: &Context) -> Result<Option<String>> {
    if config.skip_calibration {
        return Ok(None);
    }
    // A gate that went on could not use the build's verdicts, and would pass it.
    let is_a_gate = config.baseline.is_some();
    let limit = config.timeout.unwrap_or(analyzer.usual_timeout());
    match analyzer.calibrate_once(if is_a_gate { limit.max(CALIBRATION_LIMIT) } else { limit }, context)? {
        Err(flaw) if flaw.is_misreading || is_a_gate => Err(refusal(&flaw, analyzer, config)),
        // It has only crashed or timed out.
        calibration => Ok(calibration.err().map(|flaw| flaw.problem)),
    }
}

fn warn_unless_calibrated(analyzer: &Analyzer, problem: Option<String>) {
    if let Some(problem) = problem {
        tracing::warn!(
            "{} is not calibrated yet, so its verdicts cannot yet make a finding: {problem}",
            analyzer.name()
        );
    }
}

fn try_options(analyzer: &Analyzer, config: &Campaign, context: &Context) -> Result<()> {
    let setting = Setting::fixed(config.options.clone().unwrap_or_default());
    if config.skip_calibration || !setting.options.is_empty() {
        let is_strict = !config.skip_calibration && !analyzer.is_unsound_by_design(&setting);
        let limit = config.timeout.unwrap_or(analyzer.usual_timeout());
        analyzer.try_options(&setting, is_strict, limit, context)?.map_err(|flaw| anyhow!(flaw.problem))?;
        if is_strict && analyzer.adapter.bug_finder {
            analyzer.calibrate_limits(&setting, limit, context)?.map_err(|flaw| refusal(&flaw, analyzer, config))?;
        }
    }
    Ok(())
}

fn refusal(flaw: &Flaw, analyzer: &Analyzer, config: &Campaign) -> anyhow::Error {
    let advice = match config.baseline {
        Some(_) => "The baseline passes. So this build has a new bug, or words its output in a new way.",
        None => "Mend the adapter.",
    };
    anyhow!(
        "{} failed its calibration, so its reports could be false: {}\n{}{}\n--skip-calibration leaves out every check.",
        analyzer.name(),
        flaw.problem,
        flaw.evidence,
        flaw.advice(analyzer).unwrap_or(advice.into())
    )
}

impl Setup {
    /// `None` for an optional campaign whose analyzer is not installed, or fails its calibration.
    pub fn new(mut config: Campaign, run: &RunSettings, random_seed: u64, stop: &Stop) -> Result<Option<Self>> {
        let context = Context { answers: run.answers.part(), ..Context::until(&stop.child()) };
        ensure!(config.fail_on.is_empty() || config.baseline.is_some(), "--fail-on needs a --baseline to compare with");
        // A gate that is left out would pass.
        config.optional &= config.baseline.is_none();
        let build = match Build::choose(&config.analyzer, config.bin.as_deref(), &context) {
            Err(error) if config.optional && error.is::<NotInstalled>() => {
                tracing::info!("leaving out a campaign, since {error}");
                return Ok(None);
            }
            other => other?,
        };
        if config.optional && build.locate().is_none() {
            tracing::info!("leaving out {}, which is not installed: {}", build.adapter.name, build.adapter.install);
            return Ok(None);
        }
        let Build { adapter_name, adapter, bin } = build;
        // Two releases of one analyzer each keep their own counts.
        if adapter_name != config.analyzer {
            config.name.get_or_insert(config.analyzer);
        }
        (config.analyzer, config.bin) = (adapter_name, bin);
        // Findings name their adapter, and are read from other folders.
        if Adapter::is_file_name(&config.analyzer) {
            config.analyzer = std::path::absolute(&config.analyzer)?.display().to_string();
        }
        let reads_diagrams = adapter.diagrams.is_some();
        let mut seeds = SeedFile::under_all(&config.seeds)?.unwrap_or_else(|| run.built_in_seeds.to_vec());
        seeds.retain(|file| file.is_diagram() == reads_diagrams);
        let mut focus = Focus::of(&config.focus, &config.include)?;
        if reads_diagrams && !std::mem::take(&mut focus).is_empty() {
            tracing::warn!("{} reads diagrams, so the focus does not apply to it", adapter.name);
        }
        let generators = generators(&config, &adapter, &focus);
        let wanted = if reads_diagrams { ".ttd files" } else { "C, not diagrams" };
        ensure!(!seeds.is_empty() || !generators.is_empty(), "no usable seed: {} reads {wanted}", adapter.name);
        let mut random_seed = config.random_seed.unwrap_or(random_seed);
        if let Some(share) = &run.share {
            (seeds, random_seed) = (share.of(seeds, !generators.is_empty()), share.random_seed(random_seed));
        }
        seeds.retain(|seed| focus.files.iter().all(|file| file.path() != seed.path()));
        seeds.splice(0..0, focus.files.iter().cloned());
        for folder in &config.include {
            ensure!(folder.is_dir(), "the include folder {} does not exist", folder.display());
        }
        let fuel = GeneratedSeed::checked_fuel(config.fuel)?;
        let baseline =
            config.baseline.as_deref().map(|build| Baseline::open(build, &config, run, &context)).transpose()?;
        let opened = (run.open_analyzer)(adapter, config.bin.as_deref(), &context).and_then(|analyzer| {
            warn_unless_calibrated(&analyzer, calibrate(&analyzer, &config, &context)?);
            Ok(analyzer)
        });
        let analyzer = match opened {
            Err(error) if config.optional && !error.is::<Stopped>() => {
                let cause = error.to_string();
                tracing::warn!(
                    "leaving out {}; see `sherlock doctor`: {}",
                    config.analyzer,
                    cause.lines().next().unwrap_or_default()
                );
                return Ok(None);
            }
            other => other?,
        };
        let timeout = config.timeout.unwrap_or(analyzer.usual_timeout());
        let setting = config.options.clone().map(Setting::fixed);
        try_options(&analyzer, &config, &context)?;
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
        if !reads_diagrams {
            run.compilers.toolchain(&context)?;
        }
        Ok(Some(Self {
            names_files: !config.seeds.is_empty() && config.seeds.iter().all(|path| Path::is_file(path)),
            random_seed,
            tracer: tracer(&analyzer, &config, &context)?,
            analyzer: Arc::new(analyzer),
            baseline: baseline.map(Arc::new),
            config,
            seeds: seeds.into(),
            setting,
            timeout,
            context,
            generators,
            fuel,
            focus,
            run: run.clone(),
        }))
    }

    /// The same with the analyzer as it is now, once its file has stopped changing.
    ///
    /// Fails with an [`Outage`] if the analyzer is missing or does not answer, as in the middle of a rebuild.
    pub fn renewed(&self) -> Result<Self> {
        let context = Context::until(&self.context.stop);
        let (mut stamp, mut changed) = (self.analyzer.stamps_now(), Instant::now());
        loop {
            std::thread::sleep(SETTLING_TIME);
            context.stop.check()?;
            if std::mem::replace(&mut stamp, self.analyzer.stamps_now()) != stamp {
                changed = Instant::now();
                continue;
            }
            match self.open_again(&context) {
                Ok(analyzer) => {
                    let tracer = tracer(&analyzer, &self.config, &context)?;
                    return Ok(Self { analyzer: analyzer.into(), tracer, ..self.clone() });
                }
                Err(error) if error.is::<Stopped>() || error.is::<Outage>() => return Err(error),
                Err(error) if self.analyzer.is_missing(&context) => {
                    return Err(Outage(error.to_string().lines().next().unwrap_or_default().to_owned()).into());
                }
                Err(error) if changed.elapsed() > PATIENCE_IF_BROKEN => {
                    return Err(error.context("the analyzer was replaced"));
                }
                Err(_) => {}
            }
        }
    }

    fn open_again(&self, context: &Context) -> Result<Analyzer> {
        let adapter = Adapter::find(&self.config.analyzer)?;
        let analyzer = (self.run.open_analyzer)(adapter, self.config.bin.as_deref(), context)?;
        analyzer.probe(&self.users_setting(), self.timeout, context)?;
        let problem = calibrate(&analyzer, &self.config, context)?;
        // The crashes of a build that is half made are no findings.
        if let Some(problem) = problem.clone().filter(|_| self.analyzer.is_missing(context)) {
            return Err(Outage(problem).into());
        }
        warn_unless_calibrated(&analyzer, problem);
        try_options(&analyzer, &self.config, context)?;
        Ok(analyzer)
    }

    /// Fails if the adapter, which could not be calibrated at the start, has since been seen to misread.
    pub fn check_calibration(&self) -> Result<()> {
        calibrate(&self.analyzer, &self.config, &self.context).map(drop)
    }

    /// It has no options if each visit draws its own.
    pub fn users_setting(&self) -> Setting {
        self.setting.clone().unwrap_or(Setting::fixed(Vec::new()))
    }

    /// With the user's options, or else with those of `drawn` that this build takes.
    pub fn setting_with(&self, drawn: &[Vec<String>]) -> Setting {
        let stored = Setting { options: drawn.to_vec(), bound: Setting::DEFAULT_BOUND };
        let known = Setting { options: self.analyzer.only_random_options(&stored), ..stored };
        self.setting.clone().unwrap_or_else(|| self.analyzer.without_dropped(&known))
    }

    pub fn working_tracer(&self) -> Option<&Arc<Tracer>> {
        self.tracer.as_ref()?.as_ref().ok()
    }

    /// Whether new blocks count as news, and their programs are kept.
    pub fn is_guided(&self) -> bool {
        self.working_tracer().is_some() && self.config.coverage == Coverage::Guide && !self.is_repeatable()
    }

    /// Whether it also tries mutants of those programs. Nobody has read a mutant, so none is run unconfined.
    pub fn mutates(&self) -> bool {
        let goes_on_generating = self.generators.contains(&Generator::Programs) && !self.config.once;
        self.is_guided() && goes_on_generating && !Confinement::is_waived()
    }

    /// A digest of what decides how a seed is asked about, so that a seed that has had its turn need not have it again.
    pub fn digest(&self) -> String {
        let Campaign { options, budget, ttl, strategy, timeout, include, no_witnesses, .. } = &self.config;
        let questions = (options, budget, ttl, strategy, timeout, include, no_witnesses);
        let random_seed = self.config.random_seed.filter(|_| self.is_repeatable());
        let tasks = self.run.share.as_ref().map(|share| share.count);
        let Campaign { continue_after_bug, once, .. } = self.config;
        let order = (continue_after_bug, once, random_seed, tasks, self.names_files, &self.generators);
        // Nodes with a copy each have different files for one build.
        let file = tasks.is_none().then(|| self.analyzer.stamp_now());
        let mut settings =
            format!("{questions:?} {order:?} {:?}", (&self.analyzer.program, &self.analyzer.version, file));
        settings.extend(self.config.focus.iter().map(|word| format!(" {word:?}")));
        settings.extend(self.baseline.iter().map(|baseline| format!(" beside {}", baseline.analyzer.build)));
        format!("{:016x}", digest(&[], settings.as_bytes()))
    }

    pub fn reads(&self, file: &SeedFile) -> bool {
        file.is_diagram() == self.analyzer.adapter.diagrams.is_some()
    }

    /// `None` if no seed can join. A thousand tasks must not each list a shared folder every minute.
    pub fn watch_seed_folders(&self, on_event: impl Fn() + Send + 'static) -> Option<Watch> {
        let folders: Vec<_> =
            self.config.seeds.iter().filter(|path| path.is_dir()).flat_map(|path| path.canonicalize()).collect();
        let watched = folders.clone();
        let matters = move |path: &Path| watched.iter().any(|folder| SeedFile::could_be_under(folder, path));
        let folders: Vec<&Path> = folders.iter().map(AsRef::as_ref).collect();
        (!folders.is_empty() && self.run.share.is_none())
            .then(|| Watch::start(&folders, RecursiveMode::Recursive, LISTING_INTERVAL, matters, on_event))
    }

    /// With a budget, a seed's iterations may depend on nothing but the seed and its answers.
    pub fn is_repeatable(&self) -> bool {
        self.config.budget.is_some()
    }
}
