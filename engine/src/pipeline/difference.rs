//! A gate knows a finding by its example, which must therefore go on telling the two builds apart.

use crate::store::Record;
use crate::trial::{Confirmed, Dismissal, Reason, Standing};

/// The builds that once differed on it may be gone, so nothing could show that a smaller program is the same bug.
pub(super) fn spare_if_mended(record: &Record) -> Result<(), Dismissal> {
    match record.is_mended() {
        true => Err(Dismissal::unfit("it has been mended, and a gate needs it as it is to notice if it comes back")),
        false => Ok(()),
    }
}

/// Whether what a regression has `now` become may take its place.
pub(super) fn keep_the_difference(earlier: &Record, now: &Confirmed) -> Result<(), Dismissal> {
    let comparison = now.evidence.baseline.as_ref().filter(|_| earlier.is_regression());
    match comparison.map(|comparison| (comparison.standing, comparison)) {
        // It may answer another time.
        Some((Standing::Unclear, comparison)) => Err(Dismissal::without_the_baseline(comparison)),
        // Until an example is reduced, its reduction decides what it is.
        Some((Standing::Shared, _)) if earlier.reduced => {
            Err(Dismissal::new(Reason::InBaseline, "the baseline has the bug of the smaller program too"))
        }
        _ => Ok(()),
    }
}
