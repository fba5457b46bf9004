//! Gives a stored example that lacks one a fingerprint. Whatever becomes of that, it stays on the list.

use anyhow::Result;

use super::confirm::{confirm, despite_a_hiccup};
use super::difference::{keep_the_difference, spare_if_mended};
use super::hit::Pipeline;
use crate::native::Rigor;
use crate::store::{Finding, Record, StoredCase, read_original};
use crate::trial::{Certainty, Dismissal, Reason, Repetitions, repeat, require};

impl Pipeline<'_> {
    /// `earlier` is the record of the finding's example with this number. Returns the record that it now has.
    pub fn reexamine(&self, finding: &Finding, number: u64, earlier: &Record) -> Result<Result<Record, Dismissal>> {
        require!(spare_if_mended(earlier));
        let folder = finding.folder_of_example(number);
        let (case, original) = (StoredCase::read(&folder)?.case, read_original(&folder)?);
        let confirmed = require!(confirm(&case, self.bench, Rigor::Full, None)?);
        require!(keep_the_difference(earlier, &confirmed));
        let shrunk = require!(self.shrink(confirmed, &earlier.origin, self.effort)?);
        require!(keep_the_difference(earlier, &shrunk.best));
        let (caveats, stands) = (&shrunk.best.evidence.caveats, earlier.reduced && !earlier.is_uncertified());
        let is_refused = caveats.certainty() == Some(Certainty::Refused);
        if let Some(doubt) = caveats.all_doubts().next().filter(|_| is_refused || !caveats.doubts.is_empty()) {
            return Ok(Err(Dismissal::new(Reason::Doubted, doubt)));
        }
        require!(despite_a_hiccup(&case, self.bench, || repeat(&shrunk.best, self.bench, Repetitions::ForAnExample))?);
        let bundle = self.bundle_of(&shrunk, earlier, stands && earlier.doubt().is_none());
        let locked = self.lock()?;
        let now = self.store.uncounted_finding(finding.id)?;
        let Some(finding) = now.filter(|now| now.example(number).is_ok_and(|it| it.record == *earlier)) else {
            return Ok(Err(Dismissal::unfit("it has been changed meanwhile")));
        };
        // What the user has labelled in this folder must not change under them.
        if number == 0 && finding.is_triaged() && earlier.arrival.is_none() {
            let record = Record { cause: bundle.record.cause, ..earlier.clone() };
            return locked.replace_record(&finding, number, &record).map(|()| Ok(record));
        }
        locked.replace_example(&finding, number, &bundle, Some(&original))?;
        Ok(Ok(bundle.record))
    }
}
