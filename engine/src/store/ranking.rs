//! The order of the list.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use sherlock_config::Adapter;

use super::findings::Finding;
use crate::interrogate::Claim;
use crate::trial::Kind;

/// An adapter that cannot be found is given the benefit of the doubt, so that nothing is folded by mistake.
fn is_exact(adapter: String) -> bool {
    static KNOWN: LazyLock<Mutex<HashMap<String, bool>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    *known.entry(adapter).or_insert_with_key(|adapter| Adapter::find(adapter).map_or(true, |adapter| adapter.exact))
}

impl Finding {
    /// Whether it is a contradiction of an analyzer that is inexact by design, which a list shows as one group.
    pub fn is_folded(&self) -> bool {
        let is_old_contradiction = matches!(self.record.claim, Claim::Contradiction(_)) && !self.record.is_regression();
        is_old_contradiction && !is_exact(self.record.adapter_near(self.root()))
    }

    /// It is the lower, the likelier a maintainer is to act on the finding.
    pub fn rank(&self) -> impl Ord + use<> {
        let record = &self.record;
        let is_a_contradiction = matches!(record.claim, Claim::Contradiction(_));
        let gravity = (!record.is_bug(), self.is_folded(), is_a_contradiction, record.kind > Kind::Crash);
        let is_mended =
            record.cause.as_ref().is_some_and(|cause| !cause.mending_releases.is_empty()) || record.is_mended();
        (
            !(record.is_regression() && record.is_bug()),
            gravity,
            record.options.len(),
            is_mended,
            record.kind,
            record.lines,
            self.id,
        )
    }
}
