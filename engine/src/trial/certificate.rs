//! What the checking interpreter says of a case's run.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::native::InterpretedRun;
use crate::semantics::{Answer, Choice};

/// About half a second.
const MOST_STEPS: u64 = 10_000_000;
/// Many steps of a reduction make a loop endless, so a candidate gets little more than the best so far has needed.
const LEAST_QUICK_STEPS: u64 = 200_000;
const QUICK_STEPS_FACTOR: u64 = 4;

const UNSUPPORTED: &str = "the interpreter cannot run it";

#[derive(Clone, Debug, PartialEq)]
pub enum Certificate {
    /// The run is defined, or is so up to the memory fault that is claimed.
    Granted {
        answer: Answer,
        choices: BTreeSet<Choice>,
        steps: u64,
    },
    /// The answer is not "defined".
    Refused(Answer),
    NoClang,
}

/// The table `[evidence.certificate]` of `finding.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredCertificate {
    pub status: Certainty,
    /// The interpreter's answer for `reproduce.c`, in words.
    pub answer: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relies_on: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Certainty {
    Certified,
    /// The run is undefined or unspecified.
    Refused,
    Unsupported,
    /// There was no Clang to ask.
    Uncertified,
}

impl Certificate {
    pub fn of(run: &InterpretedRun) -> Self {
        match run.outcome {
            Some(_) => Self::Granted { answer: run.answer.clone(), choices: run.choices.clone(), steps: run.steps },
            None => Self::Refused(run.answer.clone()),
        }
    }

    /// How long the interpreter may run a step of a reduction that has come as far as `best`. `None` in a full trial.
    pub fn most_steps(best: Option<&Self>) -> u64 {
        match best {
            Some(Self::Granted { steps, .. }) => (QUICK_STEPS_FACTOR * steps).clamp(LEAST_QUICK_STEPS, MOST_STEPS),
            Some(_) => QUICK_STEPS_FACTOR * LEAST_QUICK_STEPS,
            None => MOST_STEPS,
        }
    }

    pub fn certainty(&self) -> Certainty {
        match self {
            Self::Granted { .. } => Certainty::Certified,
            Self::Refused(Answer::Unsupported { .. }) => Certainty::Unsupported,
            Self::Refused(_) => Certainty::Refused,
            Self::NoClang => Certainty::Uncertified,
        }
    }

    /// Why the case may not be reported as it is.
    pub fn doubt(&self) -> Option<&'static str> {
        match self {
            Self::Refused(Answer::Breaks { rule, .. }) => Some(rule.in_words()),
            Self::Refused(_) => Some(UNSUPPORTED),
            Self::Granted { .. } | Self::NoClang => None,
        }
    }

    pub fn relies_on(&self, choice: Choice) -> bool {
        matches!(self, Self::Granted { choices, .. } if choices.contains(&choice))
    }

    /// Whether a reduction may step from a case with this certificate to one with `next`.
    pub fn may_become(&self, next: &Self) -> bool {
        match (self, next) {
            (_, Self::Granted { .. } | Self::NoClang) => true,
            (Self::Granted { .. } | Self::NoClang, _) => false,
            (Self::Refused(Answer::Breaks { rule, .. }), Self::Refused(Answer::Breaks { rule: next, .. })) => {
                rule == next
            }
            // A run that was too long may have had anything in it.
            (Self::Refused(Answer::Unsupported { is_a_limit, .. }), Self::Refused(Answer::Breaks { .. })) => {
                *is_a_limit
            }
            (Self::Refused(_), Self::Refused(_)) => true,
        }
    }

    pub fn stored(&self) -> StoredCertificate {
        let (answer, choices) = match self {
            Self::Granted { answer, choices, .. } => (answer.to_string(), choices.clone()),
            Self::Refused(answer) => (answer.to_string(), BTreeSet::new()),
            Self::NoClang => ("Clang was not installed".into(), BTreeSet::new()),
        };
        let relies_on = choices.into_iter().map(|choice| choice.in_words().to_owned()).collect();
        StoredCertificate { status: self.certainty(), answer, relies_on }
    }
}
