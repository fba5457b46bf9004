//! `finding.toml`: what is known of an example, beside its programs.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::analyzer::{Analyzer, BuildId, Setting};
use crate::cause::{Fingerprint, Key};
use crate::interrogate::Claim;
use crate::question::Transformation;
use crate::trial::{Certainty, Comparison, Dismissal, Facts, Kind, Standing};

/// The contents of `finding.toml`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Record {
    pub format: u32,
    pub kind: Kind,
    pub analyzer: String,
    pub version: String,
    /// A few words that are the same for most hits of its bug.
    pub signature: String,
    /// The non-blank lines of the transformed file.
    pub lines: usize,
    /// False for a hit whose reduction has not come to its end.
    pub reduced: bool,
    pub(crate) claim: Claim,
    pub(crate) stage: Stage,
    /// Format 1 did not store it.
    pub(crate) build: Option<BuildId>,
    pub(crate) transformation: Transformation,
    /// The adapter's name or file, and the binary that was run.
    pub(crate) adapter: String,
    pub(crate) program: PathBuf,
    pub(crate) options: Vec<Vec<String>>,
    pub(crate) bound: u32,
    pub(crate) side_branches: bool,
    /// Whether it stays whatever the bound, as the best example of a finding that was merged, or labelled and joined.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) kept: bool,
    /// If a merge has brought it in, the digest by which every later one knows it.
    pub(crate) arrival: Option<String>,
    pub(crate) evidence: Facts,
    /// An example that is not reduced has none, and neither has one of format 1.
    pub(crate) cause: Option<Fingerprint>,
    pub(crate) origin: Origin,
}

/// The examples of one analyzer that may be grouped with each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation<'a> {
    Version(&'a str),
    Regressions,
    Mended,
}

/// How far an example has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// It has passed its trial, and is as it was found.
    Confirmed,
    /// Its reduction ran out of time, and will be taken up again.
    CutShort,
    Reduced,
    /// It is reduced, and the interpreter cannot run it or the analyzer has declared that limit, as this says.
    Doubted(String),
    Dismissed(Dismissal),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub campaign: String,
    pub seed: String,
    /// As text, because TOML's integers are signed.
    pub random_seed: String,
    pub iteration: u64,
    pub found_at: String,
    /// Whether the campaign trusted its adapter untried. `check` and `min` then do so too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skip_calibration: bool,
}

impl Record {
    pub(crate) fn at_stage(self, stage: Stage) -> Self {
        Self { format: super::FORMAT, reduced: matches!(stage, Stage::Reduced | Stage::Doubted(_)), stage, ..self }
    }

    /// What the analyzer gets wrong. An example without a fingerprint has only its signature for that.
    pub fn title(&self) -> &str {
        self.cause.as_ref().map_or(&self.signature, |cause| &cause.title)
    }

    /// The title, and after it the options that hold the bug, by which findings with one title differ.
    pub fn headline(&self) -> String {
        match self.cause.as_ref().filter(|cause| !cause.options.is_empty()) {
            Some(cause) => format!("{}, with {}", cause.title, cause.options.join(" ")),
            None => self.title().to_owned(),
        }
    }

    /// Builds with one version string share their findings, so that labels outlast a rebuild.
    ///
    /// A regression is followed from version to version, and must never pass for an old bug that looks like it. One
    /// that is mended takes in no later hit, so that it is still there to be tried again.
    pub(crate) fn scope(&self) -> (&str, Generation<'_>, bool, bool) {
        let generation = match self.standing() {
            Some((Standing::Regression, _)) => Generation::Regressions,
            Some((Standing::Mended, _)) => Generation::Mended,
            Some((Standing::Shared | Standing::Unclear, _)) | None => Generation::Version(&self.version),
        };
        (&self.analyzer, generation, self.kind.is_bug(), self.doubt().is_some())
    }

    pub(crate) fn comparison(&self) -> Option<&Comparison> {
        self.evidence.baseline.as_ref()
    }

    /// How it stood when a run last put it to a baseline, and that one's version. `None` if none has.
    pub fn standing(&self) -> Option<(Standing, &str)> {
        self.comparison().map(|comparison| (comparison.standing, &comparison.version[..]))
    }

    /// Whether the build under test had it and the baseline did not, when a run last asked them.
    pub fn is_regression(&self) -> bool {
        self.comparison().is_some_and(|comparison| comparison.standing == Standing::Regression)
    }

    /// Whether a gate has found that its build no longer has it.
    pub(crate) fn is_mended(&self) -> bool {
        matches!(self.standing(), Some((Standing::Mended, _)))
    }

    /// Such as "not in the baseline, 21.1.8".
    pub fn standing_in_words(&self) -> Option<String> {
        self.standing().map(|(standing, version)| match standing {
            Standing::Regression => format!("not in the baseline, {version}"),
            Standing::Mended => "mended since".to_owned(),
            Standing::Shared => format!("also in the baseline, {version}"),
            Standing::Unclear => format!("the baseline, {version}, gives no answer"),
        })
    }

    pub(crate) fn keys(&self) -> Vec<Key> {
        self.cause.iter().flat_map(Fingerprint::keys).map(|key| key.within(self.scope())).collect()
    }

    /// What stands for the keys of a finding without a fingerprint. Only a crash has it before it is reduced.
    pub(crate) fn signature_key(&self) -> Option<Key> {
        (self.reduced || self.kind == Kind::Crash).then(|| Key::of((self.scope(), self.kind, &self.signature)))
    }

    /// False for an imprecision, and for a hit that is doubted.
    pub fn is_bug(&self) -> bool {
        self.kind.is_bug() && self.doubt().is_none()
    }

    /// Why it is kept only as doubted.
    pub fn doubt(&self) -> Option<&str> {
        match &self.stage {
            Stage::Doubted(reason) => Some(reason),
            _ => None,
        }
    }

    /// Whether it waits for the interpreter, which had no Clang when it was found.
    pub fn is_uncertified(&self) -> bool {
        self.certainty() == Some(Certainty::Uncertified)
    }

    /// One of "certified", "refused", "unsupported" and "uncertified". `None` if the interpreter was not asked.
    pub fn certificate(&self) -> Option<&'static str> {
        self.certainty().map(Into::into)
    }

    /// Whether it passed as a bug before there was an interpreter, or has been kept since against that one's answer.
    pub(crate) fn stands_without_a_certificate(&self) -> bool {
        match self.certainty() {
            None => self.evidence.doubts.is_empty(),
            Some(certainty) => certainty == Certainty::Refused && self.stage == Stage::Reduced,
        }
    }

    pub(crate) fn certainty(&self) -> Option<Certainty> {
        self.evidence.certificate.as_ref().map(|certificate| certificate.status)
    }

    /// Whether `analyzer` is the build that gave it.
    pub(crate) fn is_from(&self, analyzer: &Analyzer) -> bool {
        let is_same_file = match &self.build {
            Some(build) => build.is_the_same_as(&analyzer.build),
            None => self.program == analyzer.program,
        };
        is_same_file && self.analyzer == analyzer.name() && self.version == analyzer.version
    }

    /// Whether `analyzer` has taken the place of the build that gave it, under the same version.
    pub(crate) fn is_superseded_by(&self, analyzer: &Analyzer) -> bool {
        // Behind wrappers, such as two containers, builds stand side by side under one path.
        let is_in_its_place = analyzer.adapter.wrapper.0.is_empty()
            && self.program == analyzer.program
            && self.build.as_ref().is_some_and(|build| build.has_its_parts_where(&analyzer.build));
        is_in_its_place
            && self.analyzer == analyzer.name()
            && self.version == analyzer.version
            && !self.is_from(analyzer)
    }

    /// Whether it was found with this very build, trusted untried. Any other has to earn that trust.
    pub(crate) fn trusts(&self, analyzer: &Analyzer) -> bool {
        self.origin.skip_calibration && self.is_from(analyzer)
    }

    pub(crate) fn is_of_diagram(&self) -> bool {
        self.evidence.target.is_some()
    }

    pub(crate) fn setting(&self) -> Setting {
        Setting { options: self.options.clone(), bound: self.bound }
    }

    /// The analyzer's options, without those that its adapter always adds.
    pub fn options(&self) -> String {
        shell_words::join(self.options.concat())
    }
}
