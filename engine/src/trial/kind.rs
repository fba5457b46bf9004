//! The kinds of finding.

use serde::{Deserialize, Serialize};

/// The most serious comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// The analyzer proves what a native run violates.
    Soundness,
    Crash,
    /// It refutes what cannot fail, or its answers for two related programs contradict each other.
    Precision,
    /// Such a contradiction that widening may explain. It is kept, but is no bug.
    Imprecision,
    /// The baseline proves an assertion that this build leaves open.
    LostProof,
    /// An exec takes over ten times as long as the baseline's.
    Slowdown,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Soundness => "soundness",
            Self::Crash => "crash",
            Self::Precision => "precision",
            Self::Imprecision => "imprecision",
            Self::LostProof => "lost-proof",
            Self::Slowdown => "slowdown",
        }
    }

    pub fn is_bug(self) -> bool {
        self != Self::Imprecision && !self.is_a_setback()
    }

    /// Whether it is no wrong answer, but a worse one than the baseline's.
    pub fn is_a_setback(self) -> bool {
        matches!(self, Self::LostProof | Self::Slowdown)
    }
}
