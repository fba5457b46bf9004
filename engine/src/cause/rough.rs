//! Whether a known cause may be behind a case that is not reduced. That is only a guess, by which time is shared out.

use anyhow::Result;

use super::fingerprint::{Fingerprint, Symptom};
use crate::analyzer::{Analyzer, Setting};
use crate::c::Triggers;
use crate::trial::Case;

/// What can be told of a case without reducing it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RoughFingerprint {
    pub symptom: Symptom,
    pub triggers: Triggers,
    pub options: Options,
}

/// The options of a run, as far as they say which of the analyzer's code it uses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    all: Vec<String>,
    /// Those that put another analysis in the place of the default one.
    pub analyses: Vec<String>,
}

impl Options {
    pub fn of(setting: &Setting, analyzer: &Analyzer) -> Self {
        let analyses = setting.options.iter().filter(|option| analyzer.picks_an_analysis(option));
        Self {
            all: setting.options.iter().map(shell_words::join).collect(),
            analyses: analyses.map(shell_words::join).collect(),
        }
    }
}

impl RoughFingerprint {
    pub fn of(case: &Case, analyzer: &Analyzer) -> Result<Self> {
        let Fingerprint { symptom, needs, .. } = Fingerprint::of(case, analyzer)?;
        Ok(Self { symptom, triggers: needs, options: Options::of(case.setting(), analyzer) })
    }
}

impl Fingerprint {
    /// Whether a run with these options uses the code that has this bug.
    pub fn shows_under(&self, options: &Options) -> bool {
        // Only the reduction of a wrong value keeps the analysis, whether or not the bug is in it.
        let is_in_the_analysis =
            self.symptom != Symptom::WrongValue || options.analyses.iter().all(|option| self.options.contains(option));
        let is_mended = self.mending_options.iter().any(|option| options.all.contains(option));
        is_in_the_analysis && !is_mended && self.options.iter().all(|option| options.all.contains(option))
    }

    pub fn may_explain(&self, rough: &RoughFingerprint) -> bool {
        self.symptom == rough.symptom && self.suspects.is_subset(&rough.triggers) && self.shows_under(&rough.options)
    }
}
