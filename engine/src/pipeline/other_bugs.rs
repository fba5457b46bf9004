//! Keeps the other bugs that a reduction has come across, unless a known cause may explain them.

use anyhow::Result;

use super::confirm::admit;
use crate::cause::RoughFingerprint;
use crate::interrogate::Claim;
use crate::native::Rigor;
use crate::store::{Origin, Record, Store, Task};
use crate::trial::{Bench, Case, Standard, judge};

/// It follows the name of the seed.
const ON_THE_WAY: &str = " (a step of its reduction)";

/// A case that a step of a reduction has made, and that may show another bug than the one that was reduced.
pub struct OtherBug {
    case: Case,
    origin: Origin,
}

impl OtherBug {
    /// `None` if the hit was itself found so, since that could go on for ever.
    pub(super) fn met(case: Case, origin: &Origin) -> Option<Self> {
        let seed = format!("{}{ON_THE_WAY}", origin.seed);
        (!origin.seed.ends_with(ON_THE_WAY)).then(|| Self { case, origin: Origin { seed, ..origin.clone() } })
    }

    /// Whether it is one, and is news. The hit that was reduced must have been filed by now.
    pub fn is_news(&self, bench: &Bench, store: &Store) -> Result<bool> {
        let (analyzer, rough) = (bench.analyzer, RoughFingerprint::of(&self.case, bench.analyzer)?);
        let explains_it = |_, known: &Record| {
            let is_ours = known.analyzer == analyzer.name() && known.version == analyzer.version;
            // An old bug explains no regression.
            let is_ours = is_ours && (known.is_regression() || bench.baseline().is_none());
            let by_message = matches!(known.claim, Claim::Crash(_)) && known.claim == *self.case.claim();
            (is_ours && (by_message || known.cause.as_ref().is_some_and(|cause| cause.may_explain(&rough))))
                .then_some(())
        };
        if !store.in_every_example(explains_it)?.is_empty() {
            return Ok(false);
        }
        // A step may have made the program undefined or doubtful, which no seed would have been.
        let judgement = judge(&self.case, bench, Standard::of(Rigor::Quick))?;
        Ok(judgement.is_ok_and(|it| it.caveats.undefined_behaviour.is_none() && it.caveats.warnings.is_empty()))
    }

    pub fn admit_if_news(self, pipeline: &super::Pipeline, task: &Task) -> Result<Option<(u64, Record)>> {
        if !self.is_news(pipeline.bench, pipeline.store)? {
            return Ok(None);
        }
        self.admit(pipeline.adapter, pipeline.bench, task)
    }

    /// Makes a pending hit of it, unless the same crash is pending already.
    pub fn admit(self, adapter: &str, bench: &Bench, task: &Task) -> Result<Option<(u64, Record)>> {
        let is_the_same_crash =
            |record: &Record| matches!(record.claim, Claim::Crash(_)) && record.claim == *self.case.claim();
        if task.pending()?.iter().any(|(_, record)| is_the_same_crash(record)) {
            return Ok(None);
        }
        Ok(admit(&[self.case], adapter, self.origin, bench, task)?.ok())
    }
}
