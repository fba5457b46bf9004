//! `finding.toml`: what is known of a hit or a finding, beside its programs.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::FORMAT;
use crate::analyzer::{Analyzer, Exec, Fault, Reply, Setting, Verdict};
use crate::interrogate::Claim;
use crate::question::Transformation;
use crate::reduce::{Confirmed, Kind, diagrams, neutral};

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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub crash: Option<String>,
    /// The assertion with the wrong verdict, and its line in both files.
    pub assertion: Option<String>,
    pub line: Option<usize>,
    pub initial_verdict: Option<Verdict>,
    pub verdict: Option<Verdict>,
    /// For each input call in source order, the values that it returns in turn.
    pub inputs: Vec<Vec<String>>,
    /// The builds in which `reproduce.c` showed what the analyzer denies, and nothing else.
    pub confirmed_under: Vec<String>,
    /// What reduction must remove before this may be reported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<String>,
    /// The memory fault of a program that is called safe.
    pub fault: Option<Fault>,
    /// For a false alarm: the pair has its inputs pinned.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub closed: bool,
    /// Only a diagram has one.
    pub target: Option<String>,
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
    /// For a hit that is not reduced yet. `adapter` is the name or path by which the analyzer was chosen.
    pub(crate) fn of(confirmed: &Confirmed, analyzer: &Analyzer, adapter: &str, origin: Origin) -> Self {
        let Confirmed { case, evidence } = confirmed;
        let verdict = |exec: &Exec| match &exec.reply {
            Reply::Answered(answer) => answer.verdicts.get(&evidence.culprit?).copied(),
            _ => None,
        };
        let pair = case.shown_pair();
        let culprit = evidence.culprit.map(|id| &pair.slots[id]);
        let mut record = Self::blank(&case.claim, &case.setting, analyzer, adapter, origin);
        record.kind = Kind::of(case, analyzer.adapter.exact);
        (record.lines, record.transformation, record.side_branches) =
            (case.lines(), case.transformation(), case.isolated);
        record.evidence = Facts {
            assertion: culprit.map(|slot| slot.transformed.condition.clone()),
            line: culprit.map(|slot| neutral::line_of(&pair, slot)),
            initial_verdict: evidence.initial.as_ref().and_then(verdict),
            verdict: verdict(&evidence.transformed),
            inputs: case.inputs.clone(),
            confirmed_under: evidence.replay.as_ref().map_or(Vec::new(), |(_, builds)| builds.clone()),
            doubts: evidence.caveats.doubts.iter().map(|doubt| (*doubt).to_owned()).collect(),
            closed: case.claim == Claim::FalseAlarm,
            ..record.evidence
        };
        record
    }

    pub(crate) fn of_diagram(case: &diagrams::Case, analyzer: &Analyzer, adapter: &str, origin: Origin) -> Self {
        let mut record = Self::blank(&case.claim, &case.setting, analyzer, adapter, origin);
        record.lines = 1 + case.problem.diagram.transitions.len();
        record.evidence.target = Some(case.problem.target.to_string());
        record
    }

    /// With what does not depend on the subject's language.
    fn blank(claim: &Claim, setting: &Setting, analyzer: &Analyzer, adapter: &str, origin: Origin) -> Self {
        let mut evidence = Facts::default();
        match claim {
            Claim::Crash(description) => evidence.crash = Some(description.clone()),
            Claim::MissedFault(fault) => evidence.fault = Some(*fault),
            _ => {}
        }
        Self {
            format: FORMAT,
            kind: Kind::of_claim(claim),
            analyzer: analyzer.name().to_owned(),
            version: analyzer.version.clone(),
            signature: evidence.crash.clone().unwrap_or_else(|| "not reduced yet".into()),
            lines: 0,
            reduced: false,
            transformation: Transformation::Strengthen,
            adapter: adapter.to_owned(),
            program: analyzer.program.clone(),
            options: setting.options.clone(),
            bound: setting.bound,
            side_branches: false,
            evidence,
            origin,
        }
    }

    /// This record of a reduced example, as the successor of `earlier`.
    pub(super) fn succeeding(self, earlier: &Self, signature: String) -> Self {
        // A finding keeps the signature under which hits are counted for it.
        let is_settled = earlier.reduced && earlier.kind == self.kind;
        Self { signature: if is_settled { earlier.signature.clone() } else { signature }, reduced: true, ..self }
    }

    /// Whether it was found with this very version, trusted untried. Any other has to earn that trust.
    pub(crate) fn trusts(&self, analyzer: &Analyzer) -> bool {
        self.origin.skip_calibration && self.version == analyzer.version
    }

    pub(crate) fn is_of_diagram(&self) -> bool {
        self.evidence.target.is_some()
    }

    pub(crate) fn claim(&self) -> Claim {
        match (self.kind, &self.evidence.crash) {
            (Kind::Soundness, _) => self.evidence.fault.map_or(Claim::WrongProof, Claim::MissedFault),
            (_, Some(description)) => Claim::Crash(description.clone()),
            _ if self.evidence.closed || self.is_of_diagram() => Claim::FalseAlarm,
            _ => Claim::Contradiction(self.transformation),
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
            && self.is_of_same_kind(other)
            && self.signature == other.signature
    }

    /// And of the same build.
    pub(super) fn is_of_same_kind(&self, other: &Self) -> bool {
        (self.kind, &self.analyzer, &self.version) == (other.kind, &other.analyzer, &other.version)
    }
}
