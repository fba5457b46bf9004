//! What a trial is held to, and what it yields.

use std::collections::BTreeSet;

use bstr::BString;

use super::baseline::Comparison;
use super::case::Case;
use super::certificate::{Certainty, Certificate};
use super::dismissal::{Dismissal, unfit_if};
use crate::analyzer::Exec;
use crate::c::DataModel;
use crate::diagram::Schedule;
use crate::native::Rigor;
use crate::question::QuestionId;
use crate::semantics::Rule;

pub type Judgement = Result<Evidence, Dismissal>;

/// A case that has passed its trial.
#[derive(Clone, Debug)]
pub struct Confirmed<C = Case> {
    pub case: C,
    pub evidence: Evidence,
}

#[derive(Clone, Debug)]
pub struct Evidence {
    /// The assertion whose verdict is wrong, if the claim is about one.
    pub culprit: Option<QuestionId>,
    /// The exec on the second program of a pair, or on the diagram.
    pub transformed: Exec,
    /// The exec on the first program, for a contradiction.
    pub initial: Option<Exec>,
    pub reproduction: Option<Reproduction>,
    /// An execution that covers a diagram's target.
    pub schedule: Option<Schedule>,
    pub caveats: Caveats,
    /// The pipeline adds it, if there is a baseline.
    pub baseline: Option<Comparison>,
}

/// `reproduce.c`, and the builds in which it showed what the analyzer denies.
#[derive(Clone, Debug)]
pub struct Reproduction {
    pub text: BString,
    pub builds: Vec<String>,
    pub data_model: DataModel,
}

/// What is less than clean about a case. Reduction may add none of it.
#[derive(Clone, Debug, Default)]
pub struct Caveats {
    pub warnings: BTreeSet<String>,
    pub alarms: usize,
    /// While any remains, the case may not be reported. Only a full trial looks for them all.
    pub doubts: BTreeSet<&'static str>,
    /// For a claim that rests on a run.
    pub certificate: Option<Certificate>,
    /// For any other claim, the first undefined behaviour that a run would have.
    pub undefined_behaviour: Option<Rule>,
}

/// How strict a trial is.
#[derive(Clone, Copy)]
pub struct Standard<'a> {
    pub rigor: Rigor,
    pub order: TestOrder,
    /// If given, a case with any other caveat is dismissed.
    pub allowed: Option<&'a Caveats>,
}

/// Which side to ask first: the one that is more likely to dismiss the case. The judgement is the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestOrder {
    NativeFirst,
    AnalyzerFirst,
}

impl Caveats {
    /// Those about the analyzer, and then the interpreter's.
    pub fn all_doubts(&self) -> impl Iterator<Item = &'static str> {
        self.doubts.iter().copied().chain(self.certificate.as_ref().and_then(Certificate::doubt))
    }

    pub fn has_doubts(&self) -> bool {
        self.all_doubts().next().is_some()
    }

    pub fn certainty(&self) -> Option<Certainty> {
        self.certificate.as_ref().map(Certificate::certainty)
    }
}

impl Evidence {
    pub fn of(transformed: Exec, caveats: Caveats) -> Self {
        Self { culprit: None, transformed, initial: None, reproduction: None, schedule: None, caveats, baseline: None }
    }
}

impl Standard<'_> {
    pub const FULL: Self = Self::of(Rigor::Full);

    pub const fn of(rigor: Rigor) -> Self {
        Self { rigor, order: TestOrder::AnalyzerFirst, allowed: None }
    }

    pub fn is_full(self) -> bool {
        self.rigor == Rigor::Full
    }

    pub(super) fn admits(self, caveats: &Caveats) -> Result<(), Dismissal> {
        let stays_as_defined = self.allowed.is_none_or(|allowed| {
            let certificates = allowed.certificate.as_ref().zip(caveats.certificate.as_ref());
            certificates.is_none_or(|(before, after)| before.may_become(after))
                && [None, allowed.undefined_behaviour].contains(&caveats.undefined_behaviour)
        });
        unfit_if(!stays_as_defined, "it brings in what is undefined, unspecified or unsupported")?;
        let fits = self.allowed.is_none_or(|allowed| {
            caveats.warnings.is_subset(&allowed.warnings)
                && caveats.alarms <= allowed.alarms
                && caveats.doubts.is_subset(&allowed.doubts)
        });
        unfit_if(!fits, "it brings in a new warning, alarm or doubt")
    }
}
