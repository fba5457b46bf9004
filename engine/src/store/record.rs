//! `finding.toml`: what is known of a hit or a finding, beside its programs.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::FORMAT;
use crate::analyzer::{Analyzer, Exec, Reply, Setting, Verdict};
use crate::interrogate::Charge;
use crate::question::Transformation;
use crate::reduce::{Kind, Proven};

/// The contents of `finding.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    pub format: u32,
    pub kind: Kind,
    pub analyzer: String,
    pub version: String,
    /// What it has in common with the hits that were counted for it.
    pub signature: String,
    /// The non-blank lines of the transformed file.
    pub lines: usize,
    /// False for a hit that a run had no time left to reduce.
    pub reduced: bool,
    pub(crate) transformation: Transformation,
    /// The adapter's name or file, and the binary that was run.
    pub(crate) adapter: String,
    pub(crate) program: PathBuf,
    pub(crate) options: Vec<Vec<String>>,
    pub(crate) bound: u32,
    pub(crate) side_branches: bool,
    pub(crate) evidence: Facts,
    pub(crate) origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub crash: Option<String>,
    /// The assertion with the wrong verdict, and its line in both files.
    pub assertion: Option<String>,
    pub line: Option<usize>,
    pub initial_verdict: Option<Verdict>,
    pub verdict: Option<Verdict>,
    /// For each input call in source order, the values that it returns in turn.
    pub inputs: Vec<Vec<String>>,
    /// The builds in which `reproduce.c` failed its assertion and nothing else.
    pub confirmed_under: Vec<String>,
    /// What reduction must remove before this may be reported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub campaign: String,
    pub seed: String,
    /// As text, because TOML's integers are signed.
    pub random_seed: String,
    pub iteration: u64,
    pub found_at: String,
}

impl Record {
    /// For a hit that is not reduced yet. `adapter` is the name or path by which the analyzer was chosen.
    pub(crate) fn of(proven: &Proven, analyzer: &Analyzer, adapter: &str, origin: Origin) -> Self {
        let Proven { case, evidence } = proven;
        let verdict = |exec: &Exec| match &exec.reply {
            Reply::Answered(answer) => answer.verdicts.get(&evidence.culprit?).copied(),
            _ => None,
        };
        let crash = match &case.charge {
            Charge::Crash(description) => Some(description.clone()),
            _ => None,
        };
        let culprit = evidence.culprit.map(|id| &case.pair.slots[id]);
        Self {
            format: FORMAT,
            kind: Kind::of(case, analyzer.adapter.exact),
            analyzer: analyzer.name().to_owned(),
            version: analyzer.version.clone(),
            signature: crash.clone().unwrap_or_else(|| "not reduced yet".into()),
            lines: case.lines(),
            reduced: false,
            transformation: case.transformation(),
            adapter: adapter.to_owned(),
            program: analyzer.program.clone(),
            options: case.setting.options.clone(),
            bound: case.setting.bound,
            side_branches: case.isolated,
            evidence: Facts {
                crash,
                assertion: culprit.map(|slot| slot.transformed.condition.clone()),
                line: culprit.map(|slot| crate::reduce::neutral::line_of(&case.pair, slot)),
                initial_verdict: evidence.initial.as_ref().and_then(verdict),
                verdict: verdict(&evidence.transformed),
                inputs: case.inputs.clone(),
                confirmed_under: evidence.replay.as_ref().map_or(Vec::new(), |(_, builds)| builds.clone()),
                doubts: evidence.blemishes.doubts.iter().map(|doubt| (*doubt).to_owned()).collect(),
            },
            origin,
        }
    }

    pub(crate) fn charge(&self) -> Charge {
        match (self.kind, &self.evidence.crash) {
            (Kind::Soundness, _) => Charge::WrongProof,
            (_, Some(description)) => Charge::Crash(description.clone()),
            _ => Charge::Contradiction(self.transformation),
        }
    }

    pub(crate) fn setting(&self) -> Setting {
        Setting { options: self.options.clone(), bound: self.bound }
    }

    /// The analyzer's options, without those that its adapter always adds.
    pub fn options(&self) -> String {
        shell_words::join(self.options.concat())
    }

    pub(super) fn size(&self) -> (bool, usize, usize) {
        (!self.reduced, self.lines, self.options.len())
    }

    pub(super) fn is_same_bug(&self, other: &Self) -> bool {
        // Only a crash has its signature before it is reduced.
        (self.reduced && other.reduced || self.kind == Kind::Crash)
            && (self.kind, &self.analyzer, &self.version, &self.signature)
                == (other.kind, &other.analyzer, &other.version, &other.signature)
    }
}
