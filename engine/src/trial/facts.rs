//! What is stored of a trial, from which the oracles make their sentences.

use serde::{Deserialize, Serialize};

use super::baseline::Comparison;
use super::case::Case;
use super::certificate::{Certificate, StoredCertificate};
use super::evidence::Evidence;
use super::neutral;
use crate::analyzer::{Exec, Reply, Verdict};
use crate::c::DataModel;
use crate::interrogate::Claim;
use crate::property::Property;

/// The table `[evidence]` of `finding.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// The assertion with the wrong verdict, and its line in both files.
    pub assertion: Option<String>,
    pub line: Option<usize>,
    pub initial_verdict: Option<Verdict>,
    pub verdict: Option<Verdict>,
    /// For each input call in source order, the values that it returns in turn.
    pub inputs: Vec<Vec<String>>,
    /// The builds in which `reproduce.c` showed what the analyzer denies, and nothing else.
    pub confirmed_under: Vec<String>,
    /// That of those builds, unless it is LP64.
    pub data_model: Option<DataModel>,
    /// What reduction must remove before this may be reported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<String>,
    /// The analyzer's words for a false alarm of one of its own checks.
    pub alarm: Option<String>,
    /// For a disagreement, the arguments that the first side lacks.
    pub differing_options: Option<String>,
    /// Only a diagram has one.
    pub target: Option<String>,
    /// These three repeat the claim. Format 1 had only them, and scripts read them.
    pub crash: Option<String>,
    pub fault: Option<Property>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub closed: bool,
    /// What the interpreter has said of `reproduce.c`. A finding from before there was one has none.
    pub certificate: Option<StoredCertificate>,
    /// Only what was found in a run with a baseline has it.
    pub baseline: Option<Comparison>,
}

impl Facts {
    /// What is known of a case before its trial.
    pub fn of_case(case: &Case) -> Self {
        let mut facts = Self::default();
        match case {
            Case::Program(case) => facts.inputs = case.inputs.clone(),
            Case::Diagram(case) => facts.target = Some(case.problem.target.to_string()),
        }
        match case.claim() {
            Claim::Crash(description) => facts.crash = Some(description.clone()),
            Claim::MissedFault(fault) => facts.fault = Some(*fault),
            claim => facts.closed = claim.is_about_one_execution(),
        }
        facts
    }

    pub fn of(case: &Case, evidence: &Evidence) -> Self {
        let verdict = |exec: &Exec| match &exec.reply {
            Reply::Answered(answer) => answer.verdicts.get(&evidence.culprit?).copied(),
            _ => None,
        };
        let mut facts = Self {
            initial_verdict: evidence.initial.as_ref().and_then(verdict),
            verdict: verdict(&evidence.transformed),
            confirmed_under: evidence.reproduction.as_ref().map_or(Vec::new(), |run| run.builds.clone()),
            data_model: evidence.reproduction.as_ref().map(|run| run.data_model).filter(|it| *it != DataModel::Lp64),
            doubts: evidence.caveats.all_doubts().map(str::to_owned).collect(),
            certificate: evidence.caveats.certificate.as_ref().map(Certificate::stored),
            baseline: evidence.baseline.clone(),
            ..Self::of_case(case)
        };
        if let (Claim::FalseCheck(property), Reply::Answered(answer)) = (case.claim(), &evidence.transformed.reply) {
            facts.alarm = answer.alarm_of(*property).map(|failed| failed.words.clone());
        }
        if let (Claim::Disagreement, Some(plain)) = (case.claim(), &evidence.initial) {
            let is_lacking =
                |option: &&Vec<String>| !plain.arguments.windows(option.len()).any(|words| words == *option);
            facts.differing_options =
                Some(shell_words::join(case.setting().options.iter().filter(is_lacking).flatten()));
        }
        if let Some((case, culprit)) = case.program().zip(evidence.culprit) {
            let pair = case.shown_pair();
            facts.assertion = Some(pair.slots[culprit].transformed.condition.clone());
            facts.line = Some(neutral::line_of(&pair, &pair.slots[culprit]));
        }
        facts
    }

    /// The values of each input call, in source order. `None` without any.
    pub fn tapes(&self) -> Option<String> {
        let tapes: Vec<_> = self.inputs.iter().map(|tape| tape.join(" then ")).collect();
        (!tapes.is_empty()).then(|| tapes.join(", "))
    }

    /// Such as "for the input 3".
    pub(super) fn for_the_inputs(&self) -> String {
        match self.tapes() {
            None => "whenever the program runs".into(),
            Some(only) if self.inputs.len() == 1 => format!("for the input {only}"),
            Some(tapes) => format!("for the inputs {tapes} (in source order)"),
        }
    }

    /// Such as "the assertion `a > 0`".
    pub(super) fn the_assertion(&self) -> String {
        format!("the assertion `{}`", self.assertion.as_deref().unwrap_or_default())
    }

    /// Such as "the assertion `a > 0` at line 4".
    pub(super) fn the_assertion_at_its_line(&self) -> String {
        format!("{} at line {}", self.the_assertion(), self.line.unwrap_or_default())
    }
}

pub fn said(verdict: Option<Verdict>) -> &'static str {
    verdict.map_or("given no verdict", Verdict::in_words)
}
