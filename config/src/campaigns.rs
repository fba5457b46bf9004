//! The schema of `sherlock.toml`.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::document;

/// The contents of `sherlock.toml`.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    pub jobs: Option<NonZeroUsize>,
    #[serde(default, deserialize_with = "duration")]
    pub time: Option<Duration>,
    /// The share of the workers that may reduce hits while seeds still wait.
    #[serde(default, deserialize_with = "share")]
    pub reduce_share: Option<f64>,
    /// End the run at its first bug.
    #[serde(default)]
    pub until_bug: bool,
    #[serde(default, rename = "campaign")]
    pub campaigns: Vec<Campaign>,
}

/// One `[[campaign]]` table: an analyzer, and what to ask it about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Campaign {
    /// The name of a built-in adapter, perhaps with `@VERSION`, or the path of an adapter file.
    pub analyzer: String,
    pub name: Option<String>,
    /// A program, or `NAME@VERSION`.
    pub bin: Option<PathBuf>,
    /// An earlier build, named as `bin` is. Only the bugs that it does not have make the run fail.
    pub baseline: Option<PathBuf>,
    /// What else makes a run with a baseline fail.
    #[serde(default)]
    pub fail_on: Vec<Setback>,
    /// Files and folders; empty means the built-in seeds.
    #[serde(default, deserialize_with = "paths")]
    pub seeds: Vec<PathBuf>,
    /// Where the seeds' headers lie, other than beside them.
    #[serde(default, deserialize_with = "paths")]
    pub include: Vec<PathBuf>,
    /// Replaces the adapter's random options.
    #[serde(default, deserialize_with = "words")]
    pub options: Option<Vec<String>>,
    /// Iterations per seed.
    pub budget: Option<NonZeroU64>,
    /// The limit for one run of the analyzer.
    #[serde(default, deserialize_with = "duration")]
    pub timeout: Option<Duration>,
    /// The limit for this campaign.
    #[serde(default, deserialize_with = "duration")]
    pub time: Option<Duration>,
    pub ttl: Option<NonZeroU32>,
    #[serde(default)]
    pub strategy: Strategy,
    pub random_seed: Option<u64>,
    #[serde(default, rename = "continue")]
    pub continue_after_bug: bool,
    #[serde(default)]
    pub once: bool,
    /// Leave the campaign out, rather than fail, if its analyzer is not installed.
    #[serde(default)]
    pub optional: bool,
    /// Trust the adapter without trying it on programs with known answers.
    #[serde(default)]
    pub skip_calibration: bool,
    /// Run no seed natively: a baseline.
    #[serde(default)]
    pub no_witnesses: bool,
    /// Generate seeds beside the given ones. Without given ones, that is the default.
    #[serde(default)]
    pub generate: bool,
    /// The size of generated seeds, before any find.
    pub fuel: Option<NonZeroU32>,
    /// Features, functions of the library and C files that programs and questions lean towards.
    #[serde(default, deserialize_with = "list")]
    pub focus: Vec<String>,
    #[serde(default)]
    pub coverage: Coverage,
}

/// An answer that is not wrong, but worse than the baseline's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Setback {
    LostProof,
    Slowdown,
}

impl FromStr for Setback {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

/// What a campaign does with the blocks of the analyzer that its programs reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Coverage {
    /// Count them, and steer towards new ones.
    Guide,
    /// Only count them. In ten minutes, that finds more causes.
    #[default]
    Measure,
    /// Leave the analyzer's code alone.
    Off,
}

impl FromStr for Coverage {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

/// How the next variant is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Strategy {
    /// Transform any variant of the pool, using its verdicts.
    #[default]
    Interrogate,
    /// Always transform the first variant, ignoring its verdicts.
    Mt,
    /// Always transform the first variant, using its verdicts.
    MtVr,
}

impl FromStr for Strategy {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

impl Config {
    /// A campaign for each built-in analyzer that is installed, on the built-in seeds.
    pub fn built_in() -> Result<Self> {
        document::parse(include_str!("../sherlock.toml"), "the built-in sherlock.toml")
    }

    /// Reads a configuration file. Paths in it are taken as relative to its folder.
    pub fn load(path: &Path) -> Result<Self> {
        let mut config: Self = document::parse(&document::read(path)?, &path.display().to_string())?;
        let folder = path.parent().unwrap_or(Path::new(""));
        for campaign in &mut config.campaigns {
            campaign.rebase(folder);
        }
        Ok(config)
    }

    /// Keeps the campaigns of this analyzer or name. If there is none, it gets one: the file's only
    /// campaign, without what belongs to the other analyzer, or else one with the defaults.
    ///
    /// `clang` also picks a campaign of `clang@23`, and `clang@23` has those of `clang` test that release.
    pub fn choose(&mut self, analyzer: &str) {
        let is_named =
            |campaign: &Campaign| campaign.analyzer == analyzer || campaign.name.as_deref() == Some(analyzer);
        let name = without_version(analyzer);
        if name != analyzer && !self.campaigns.iter().any(is_named) {
            for campaign in self.campaigns.iter_mut().filter(|campaign| campaign.analyzer == name) {
                (campaign.analyzer, campaign.bin) = (analyzer.to_owned(), None);
            }
        }
        let is_chosen = |campaign: &Campaign| is_named(campaign) || without_version(&campaign.analyzer) == analyzer;
        let (chosen, others): (Vec<_>, Vec<_>) = self.campaigns.drain(..).partition(is_chosen);
        self.campaigns = match (chosen.is_empty(), &others[..]) {
            (false, _) => chosen,
            (true, [only]) => {
                let (name, bin, baseline, fail_on, options) = Default::default();
                vec![Campaign { analyzer: analyzer.to_owned(), name, bin, baseline, fail_on, options, ..only.clone() }]
            }
            (true, _) => vec![Campaign::of(analyzer)],
        };
        self.campaigns.iter_mut().for_each(|campaign| campaign.optional = false);
    }
}

fn without_version(analyzer: &str) -> &str {
    match analyzer.split_once('@') {
        Some((name, _)) if !crate::Adapter::is_file_name(analyzer) => name,
        _ => analyzer,
    }
}

impl Campaign {
    fn of(analyzer: &str) -> Self {
        Self { analyzer: analyzer.to_owned(), ..Self::default() }
    }

    /// Whether this part of a focus is a path, rather than a name.
    pub fn is_focus_file(word: &str) -> bool {
        word.contains(['/', '.'])
    }

    fn rebase(&mut self, folder: &Path) {
        // A bare program name is looked up in PATH.
        let bin = self.bin.iter_mut().chain(&mut self.baseline).filter(|bin| bin.iter().count() > 1);
        for path in self.seeds.iter_mut().chain(&mut self.include).chain(bin) {
            *path = folder.join(&path);
        }
        for file in self.focus.iter_mut().filter(|word| Self::is_focus_file(word)) {
            *file = folder.join(&file).display().to_string();
        }
        if crate::Adapter::is_file_name(&self.analyzer) {
            self.analyzer = folder.join(&self.analyzer).display().to_string();
        }
    }
}

/// Reads `90`, `0.5` (both seconds), `25s` or `1h 30m`.
pub fn parse_duration(text: &str) -> Result<Duration> {
    const LONGEST: Duration = Duration::from_secs(100 * 365 * 24 * 3600);
    let parsed = match text.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    let Some(duration) = parsed else {
        bail!("`{text}` is not a duration such as 30, 25s, 10m or 8h");
    };
    ensure!(!duration.is_zero(), "a duration must be more than 0");
    Ok(duration.min(LONGEST))
}

pub(crate) fn duration<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
    let text = match toml::Value::deserialize(from)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    parse_duration(&text).map(Some).map_err(D::Error::custom)
}

fn share<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    match f64::deserialize(from)? {
        share if (0.0..=1.0).contains(&share) => Ok(Some(share)),
        _ => Err(D::Error::custom("a share lies between 0 and 1")),
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

fn paths<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
    Ok(match OneOrMany::deserialize(from)? {
        OneOrMany::One(path) => vec![path.into()],
        OneOrMany::Many(paths) => paths.into_iter().map(PathBuf::from).collect(),
    })
}

fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(match OneOrMany::deserialize(from)? {
        OneOrMany::One(line) => line.split(',').map(|word| word.trim().to_owned()).collect(),
        OneOrMany::Many(words) => words,
    })
}

fn words<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    match OneOrMany::deserialize(from)? {
        OneOrMany::One(line) => shell_words::split(&line).map(Some).map_err(D::Error::custom),
        OneOrMany::Many(words) => Ok(Some(words)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Config> {
        document::parse(text, "sherlock.toml")
    }

    fn error(text: &str) -> String {
        parse(text).unwrap_err().to_string()
    }

    #[test]
    fn an_analyzer_alone_is_a_campaign() {
        let config = parse("[[campaign]]\nanalyzer = 'cbmc'").unwrap();
        let campaign = &config.campaigns[0];
        assert_eq!(campaign.analyzer, "cbmc");
        assert!(campaign.seeds.is_empty() && campaign.options.is_none());
        assert_eq!(campaign.strategy, Strategy::Interrogate);
    }

    #[test]
    fn an_unknown_key_is_named_with_its_line_and_the_nearest_valid_one() {
        assert_eq!(
            error("[[campaign]]\nanalyzer = 'cbmc'\n\nbugdet = 3"),
            "sherlock.toml, line 4: unknown key `bugdet`; did you mean `budget`?"
        );
        assert!(
            error("[[campaign]]\ntrials = 3").contains("line 2: unknown key `trials`, expected one of `analyzer`, ")
        );
        assert_eq!(
            error("[[campaigns]]\nanalyzer = 'cbmc'"),
            "sherlock.toml, line 1: unknown key `campaigns`; did you mean `campaign`?"
        );
    }

    #[test]
    fn wrong_values_are_named_with_their_line() {
        let campaign = |line: &str| error(&format!("[[campaign]]\nanalyzer = 'eva'\n{line}"));
        assert!(campaign("strategy = 'mtvr'").ends_with("did you mean `mt-vr`?"));
        assert!(campaign("timeout = 'soon'").contains("line 3: `soon` is not a duration"));
        assert!(campaign("options = '\"open'").contains("line 3: missing closing quote"));
        assert!(campaign("budget = 0").contains("line 3"));
    }

    #[test]
    fn a_bom_and_crlf_change_nothing() {
        let config = parse("\u{feff}time = 90\r\n[[campaign]]\r\nanalyzer = 'gcc'\r\n").unwrap();
        assert_eq!(config.time, Some(Duration::from_secs(90)));
        assert_eq!(config.campaigns[0].analyzer, "gcc");
    }

    #[test]
    fn options_are_a_command_line_or_a_list() {
        for options in ["\"-a 'b c'\"", "['-a', 'b c']"] {
            let text = format!("[[campaign]]\nanalyzer = 'gcc'\noptions = {options}");
            let campaign = parse(&text).unwrap().campaigns.remove(0);
            assert_eq!(campaign.options.unwrap(), ["-a", "b c"]);
        }
    }

    #[test]
    fn a_release_and_its_analyzer_pick_each_others_campaigns() {
        let chosen = |name: &str| {
            let text = "[[campaign]]\nanalyzer = 'gcc'\nbin = 'gcc-13'\noptions = '-O1'\n\
                        [[campaign]]\nanalyzer = 'clang@21'\n[[campaign]]\nanalyzer = 'clang@23'";
            let mut config = parse(text).unwrap();
            config.choose(name);
            config.campaigns
        };
        let analyzers = |name| Vec::from_iter(chosen(name).into_iter().map(|campaign| campaign.analyzer));
        assert_eq!(analyzers("clang"), ["clang@21", "clang@23"]);
        assert_eq!(analyzers("clang@23"), ["clang@23"]);
        let [gcc] = &chosen("gcc@16")[..] else { panic!() };
        assert_eq!((&gcc.analyzer[..], &gcc.bin, &gcc.options), ("gcc@16", &None, &Some(vec!["-O1".into()])));
    }

    #[test]
    fn paths_are_relative_to_the_file_but_a_bare_program_is_not() {
        let text = "[[campaign]]\nanalyzer = 'gcc'\nseeds = 'c'\nbin = 'gcc-13'\nfocus = 'strings, new.c'";
        let mut campaign = parse(text).unwrap().campaigns.remove(0);
        campaign.rebase(Path::new("project"));
        assert_eq!(campaign.seeds, [Path::new("project/c")]);
        assert_eq!(campaign.focus, ["strings", "project/new.c"]);
        assert_eq!(campaign.bin.unwrap(), Path::new("gcc-13"));
    }
}
