//! Why a case shows no bug.

use serde::{Deserialize, Serialize};

use crate::analyzer::{Answer, Exec, Reply};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The analyzer answered, and is not wrong in the way that was claimed.
    OracleHolds,
    /// The analyzer gives different answers to the same input.
    Erratic,
    /// The case is reduced, and a doubt remains.
    Doubted,
    /// The analyzer crashed, and that crash is not the claim.
    OtherCrash,
    /// The analyzer timed out, or refused the input.
    NoAnswer,
    GaveUp,
    /// A sanitizer has found undefined behaviour in the native run.
    Undefined,
    /// The interpreter and the native run end differently.
    Disagreement,
    /// The native run fails otherwise, or differs from build to build.
    NoWitness,
    /// The case is not one that this oracle can judge with this analyzer.
    Unfit,
    Uncalibrated,
    /// It may be a bug, but it is no regression.
    InBaseline,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dismissal {
    pub reason: Reason,
    /// One of a fixed set of sentences, so that dismissals can be counted by it.
    pub why: String,
    /// What is particular to this case.
    pub detail: Option<String>,
}

impl Dismissal {
    pub const PASSES_AN_ALARM: &str = "the witness passes through one of the analyzer's own alarms";
    pub const RAISES_AN_ALARM: &str = "the analyzer raises an alarm of its own";
    pub const IGNORES_A_FUNCTION: &str = "the analyzer warns that it ignores a function";
    pub const IS_BOUNDED: &str = "the analyzer's answer is bounded";
    pub const TIMED_OUT: &str = "the analyzer timed out";

    pub fn new(reason: Reason, why: &'static str) -> Self {
        Self { reason, why: why.to_owned(), detail: None }
    }

    pub fn holds(why: &'static str) -> Self {
        Self::new(Reason::OracleHolds, why)
    }

    pub fn unfit(why: &'static str) -> Self {
        Self::new(Reason::Unfit, why)
    }

    pub fn erratic() -> Self {
        Self::new(Reason::Erratic, "the analyzer gives different answers to the same input")
    }

    pub fn in_baseline() -> Self {
        Self::new(Reason::InBaseline, "the baseline gives the same answer")
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    /// Whether the analyzer itself has said that its answer does not cover every execution.
    pub fn is_a_reservation(&self) -> bool {
        let reservations = [Self::PASSES_AN_ALARM, Self::RAISES_AN_ALARM, Self::IGNORES_A_FUNCTION, Self::IS_BOUNDED];
        self.reason == Reason::GaveUp || reservations.contains(&&self.why[..])
    }

    /// For a hit that has stood its trial before, any other reason may be the fault of the machine or the moment.
    pub fn is_final(&self) -> bool {
        matches!(
            self.reason,
            Reason::OracleHolds | Reason::Erratic | Reason::Doubted | Reason::Undefined | Reason::Disagreement
        )
    }
}

impl std::fmt::Display for Dismissal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.reason == Reason::Doubted {
            f.write_str("even reduced, ")?;
        }
        match &self.detail {
            Some(detail) => write!(f, "{}: {detail}", self.why),
            None => f.write_str(&self.why),
        }
    }
}

pub fn unfit_if(condition: bool, why: &'static str) -> Result<(), Dismissal> {
    if condition { Err(Dismissal::unfit(why)) } else { Ok(()) }
}

pub fn answer_of(exec: &Exec) -> Result<&Answer, Dismissal> {
    Err(match &exec.reply {
        Reply::Answered(answer) => return Ok(answer),
        Reply::Crashed(crash) => Dismissal::new(Reason::OtherCrash, "the analyzer crashed").with_detail(crash),
        Reply::GaveUp => Dismissal::new(Reason::GaveUp, "the analyzer gave up"),
        Reply::TimedOut => Dismissal::new(Reason::NoAnswer, Dismissal::TIMED_OUT),
        Reply::Refused => Dismissal::new(Reason::NoAnswer, "the analyzer failed").with_detail(exec.complaint()),
    })
}
