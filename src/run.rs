//! `sherlock run`

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sherlock_config::{Adapter, Campaign, Config, Coverage, Setback, Strategy, parse_duration};
use sherlock_engine::{Plan, RunReport, Share, Status, Store, Summary};

use crate::terminal::{self, Progress, counted, seconds};

const DEFAULT_CONFIG: &str = "sherlock.toml";
const FOUND_A_BUG: u8 = 2;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub settings: Settings,
    /// Write the result as JUnit XML, also after an error
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a short summary in Markdown, also after an error
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Be task I of N, from 0: take every Nth seed, and exit 0 with a bug too. `submit` passes it
    #[arg(long, value_name = "I/N", value_parser = parse_task)]
    task: Option<(u32, u32)>,
    /// The scheduler's id for all those tasks together
    #[arg(long, value_name = "ID", requires = "task")]
    job: Option<String>,
}

fn parse_task(text: &str) -> Result<(u32, u32)> {
    let (index, count) = text.split_once('/').context("it is not of the form I/N, such as 0/4")?;
    Ok((index.parse()?, count.parse()?))
}

/// What `run` and `submit` have in common.
#[derive(clap::Args)]
pub struct Settings {
    /// The analyzer to test: one that `sherlock doctor` lists, perhaps with @VERSION, or an adapter's .toml file
    #[arg(short = 't', long)]
    analyzer: Option<String>,
    /// Without -t or a sherlock.toml, test the newest installed build of each analyzer
    #[arg(long)]
    all: bool,
    /// The campaign's name [default: the analyzer's]
    #[arg(long, requires = "analyzer")]
    name: Option<String>,
    /// The random seed [default: a random one]
    #[arg(short = 's', long, value_name = "N")]
    random_seed: Option<u64>,
    /// Iterations for each seed. With -s, they are the same in every run
    #[arg(short, long, value_name = "N")]
    budget: Option<NonZeroU64>,
    /// The analyzer's options, in place of random ones
    #[arg(short, long, allow_hyphen_values = true)]
    options: Option<String>,
    /// The limit for one run of the analyzer [default: it adapts, up to the adapter's limit of 5 or more]
    #[arg(short = 'w', long, value_name = "SECONDS", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// How often a variant is used before it leaves the pool [default: for ever]
    #[arg(short = 'l', long)]
    ttl: Option<NonZeroU32>,
    /// Go on with a seed after a bug
    #[arg(short = 'c', long = "continue")]
    continue_after_bug: bool,
    /// Go through the seeds once, rather than for ever
    #[arg(short = '1', long)]
    once: bool,
    /// End the run at its first bug
    #[arg(long)]
    until_bug: bool,
    /// Start the counts and the coverage again. No finding is deleted
    #[arg(long)]
    pub fresh: bool,
    /// How many workers to use [default: one for each core]
    #[arg(short, long)]
    jobs: Option<NonZeroUsize>,
    /// End the run after this long, such as 25s, 10m or 8h
    #[arg(long, value_parser = parse_duration)]
    time: Option<Duration>,
    /// The analyzer's build, if not the usual one: a program, or NAME@VERSION
    #[arg(long, value_name = "BUILD")]
    bin: Option<PathBuf>,
    /// An earlier build, named as for --bin. Only a bug that it does not have makes the exit code 2
    #[arg(long, value_name = "BUILD")]
    baseline: Option<PathBuf>,
    /// With --baseline, also exit 2 for these: lost-proof, slowdown
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<Setback>,
    /// interrogate (the default), or the simpler mt or mt-vr to compare it with
    #[arg(long)]
    strategy: Option<Strategy>,
    /// What to do with the analyzer's own coverage: measure (the default), guide or off
    #[arg(long, value_name = "MODE")]
    coverage: Option<Coverage>,
    /// Run no seed natively, to see what that loses
    #[arg(long)]
    no_witnesses: bool,
    /// Generate seeds beside those of PATH. Without PATH, -1 and -b, that is the default
    #[arg(long)]
    generate: bool,
    /// The size of generated seeds; it shrinks after a find [default: 14]
    #[arg(long, value_name = "N")]
    fuel: Option<NonZeroU32>,
    /// Lean programs and questions towards these: features, functions of the library, or what a C file has
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    focus: Vec<String>,
    /// Trust the adapter without trying it on programs with known answers
    #[arg(long)]
    skip_calibration: bool,
    /// A folder with headers that the seeds include
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// The campaigns to run [default: sherlock.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print only what the campaigns' logs do not hold
    #[arg(short, long)]
    pub quiet: bool,
    /// C files (.c, .i), SV-COMP tasks (.yml), diagrams (.ttd), or folders of them [default: the built-in seeds, and generated ones]
    #[arg(value_name = "PATH")]
    seeds: Vec<PathBuf>,
}

pub fn main(Args { settings, junit, markdown, task, job }: Args, out: &Path) -> Result<ExitCode> {
    let files = ResultFiles { junit, markdown };
    // A run that is killed then leaves no pass behind, and a mistyped path shows before the time is spent.
    files.write(&RunReport::of_error("the run has not come to its end"))?;
    let Summary { campaigns, has_found_a_bug, report, .. } = match run_campaigns(settings, task, job, out) {
        Ok(summary) => summary,
        Err(error) => return files.write(&RunReport::of_error(&format!("{error:#}"))).and(Err(error)),
    };
    if !campaigns.is_empty() {
        files.write(&report)?;
    }
    let comparison = if task.is_none() { report.comparison() } else { String::new() };
    // The exit code must tell of a bug even if nobody reads the output any more.
    let _ = print_result(&campaigns, &comparison, &Store::at(out));
    // A scheduler would take any other code for a failure.
    Ok(if has_found_a_bug && task.is_none() { FOUND_A_BUG.into() } else { ExitCode::SUCCESS })
}

fn print_result(campaigns: &[Status], comparison: &str, store: &Store) -> Result<()> {
    let total = |count: fn(&Status) -> u64| campaigns.iter().map(count).sum::<u64>();
    terminal::print(&progress_line(campaigns))?;
    if !comparison.is_empty() {
        terminal::print(comparison)?;
    }
    if total(|status| status.bugs) > 0 {
        terminal::print(&format!("{} lists the findings.", store.hint("summary")))?;
    }
    if total(|status| status.pending) > 0 && comparison.is_empty() {
        terminal::print(&format!("{}, or the next run, reduces the pending hits.", store.hint("min")))?;
    }
    Ok(())
}

struct ResultFiles {
    junit: Option<PathBuf>,
    markdown: Option<PathBuf>,
}

impl ResultFiles {
    fn write(&self, report: &RunReport) -> Result<()> {
        for (path, text) in [(&self.junit, report.junit()?), (&self.markdown, report.markdown())] {
            let Some(path) = path else { continue };
            let written =
                path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, text));
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

fn run_campaigns(args: Settings, task: Option<(u32, u32)>, job: Option<String>, out: &Path) -> Result<Summary> {
    let (mut plan, quiet) = (Plan::new(args.load_campaigns()?, crate::seeds::built_in(), Store::at(out)), args.quiet);
    if args.fresh {
        plan = plan.fresh();
    }
    if let Some((index, count)) = task {
        plan = plan.as_task(Share::new(index, count, job)?);
    }
    if let Some(file) = args.config_file().or(args.all.then_some(Path::new(DEFAULT_CONFIG))).map(Path::to_owned) {
        plan = plan.following(&file, move || args.load())?;
    }
    let stop = crate::interrupt::stop_on_signals()?;
    let progress = Progress::start();
    let mut show = |campaigns: &[Status]| {
        if !quiet {
            progress.show(&progress_line(campaigns));
        }
    };
    sherlock_engine::run(plan, &stop, &mut show)
}

fn progress_line(campaigns: &[Status]) -> String {
    let total = |count: fn(&Status) -> u64| campaigns.iter().map(count).sum::<u64>();
    let elapsed = campaigns.iter().map(Status::elapsed_s).fold(0.0, f64::max);
    format!(
        "{} | {}, {} pending | {} ({:.0}/s) | {} | seeds {}/{}",
        seconds(elapsed),
        counted(total(|status| status.bugs), "bug"),
        total(|status| status.pending),
        counted(total(|status| status.execs), "exec"),
        total(|status| status.execs) as f64 / elapsed.max(0.1),
        counted(total(|status| status.verdicts), "verdict"),
        total(|status| status.seeds_visited),
        total(|status| status.seeds_total),
    )
}

impl Settings {
    fn config_file(&self) -> Option<&Path> {
        let default = Path::new(DEFAULT_CONFIG);
        self.config.as_deref().or(default.exists().then_some(default))
    }

    /// Fails if they name no campaign.
    pub fn load_campaigns(&self) -> Result<Config> {
        let config = self.load()?;
        ensure!(
            !config.campaigns.is_empty(),
            "name an analyzer with -t ({}), or put a [[campaign]] table in {}",
            Adapter::built_in_names().join(", "),
            self.config_file().unwrap_or(Path::new(DEFAULT_CONFIG)).display()
        );
        Ok(config)
    }

    /// The file's settings, with the flags over them.
    fn load(&self) -> Result<Config> {
        let mut config = match self.config_file() {
            Some(file) => Config::load(file)?,
            None if self.all && self.analyzer.is_none() => Config::built_in()?,
            None => Config::default(),
        };
        if let Some(analyzer) = &self.analyzer {
            config.choose(analyzer);
        }
        config.jobs = self.jobs.or(config.jobs);
        config.time = self.time.or(config.time);
        config.until_bug |= self.until_bug;
        let options =
            self.options.as_deref().map(shell_words::split).transpose().context("cannot read the options after -o")?;
        for campaign in &mut config.campaigns {
            self.override_settings(campaign);
            campaign.options = options.clone().or(campaign.options.take());
        }
        Ok(config)
    }

    fn override_settings(&self, campaign: &mut Campaign) {
        campaign.name = self.name.clone().or(campaign.name.take());
        campaign.random_seed = self.random_seed.or(campaign.random_seed);
        campaign.budget = self.budget.or(campaign.budget);
        campaign.timeout = self.timeout.or(campaign.timeout);
        campaign.time = campaign.time.filter(|_| self.time.is_none());
        campaign.ttl = self.ttl.or(campaign.ttl);
        campaign.continue_after_bug |= self.continue_after_bug;
        campaign.once |= self.once;
        campaign.no_witnesses |= self.no_witnesses;
        campaign.generate |= self.generate;
        campaign.fuel = self.fuel.or(campaign.fuel);
        campaign.skip_calibration |= self.skip_calibration;
        campaign.bin = self.bin.clone().or(campaign.bin.take());
        // The flag also overrides a release that the file names.
        if self.bin.is_some()
            && self.analyzer.as_ref() != Some(&campaign.analyzer)
            && let Some((name, _)) = campaign.analyzer.split_once('@')
            && Adapter::built_in_names().contains(&name)
        {
            campaign.analyzer = name.to_owned();
        }
        campaign.baseline = self.baseline.clone().or(campaign.baseline.take());
        if !self.fail_on.is_empty() {
            campaign.fail_on = self.fail_on.clone();
        }
        campaign.strategy = self.strategy.unwrap_or(campaign.strategy);
        campaign.coverage = self.coverage.unwrap_or(campaign.coverage);
        campaign.include.splice(0..0, self.include.iter().cloned());
        if !self.focus.is_empty() {
            campaign.focus = self.focus.clone();
        }
        if !self.seeds.is_empty() {
            campaign.seeds = self.seeds.clone();
        }
    }
}
