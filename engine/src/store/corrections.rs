//! The user's corrections of the grouping. They are kept in `triage.toml`, and every regrouping obeys them.

use anyhow::{Result, bail, ensure};

use super::Store;
use super::triage::{Label, Triage};

impl Store {
    /// Labels finding `id` a duplicate of `original`. Any other label takes that back. Returns both ids as they now are.
    pub fn mark_duplicate(&self, id: u64, original: u64, note: Option<String>) -> Result<(u64, u64)> {
        self.check_format()?;
        self.finding(id)?;
        let locked = self.lock_findings(|| false)?;
        let (finding, original) = (self.finding(id)?, self.finding(original)?);
        let mut chain = vec![original.id];
        while let Some(next) = self.finding(chain[chain.len() - 1])?.triage.duplicate_of {
            match self.finding(next) {
                Ok(next) if !chain.contains(&next.id) => chain.push(next.id),
                _ => break,
            }
        }
        ensure!(finding.id != original.id, "finding {} cannot be a duplicate of itself", finding.id);
        ensure!(!chain.contains(&finding.id), "finding {} is itself a duplicate of {}", original.id, finding.id);
        let note = note.unwrap_or(finding.triage.note.clone());
        let triage =
            Triage { label: Label::Duplicate, duplicate_of: Some(original.id), note, ..finding.triage.clone() };
        locked.set_triage(&finding, &triage)?;
        Ok((finding.id, original.id))
    }

    /// Makes a new finding of one example, which is never put together with the rest again. Returns the new id.
    ///
    /// The best example has the number 0.
    pub fn split(&self, id: u64, example: u64) -> Result<u64> {
        self.check_format()?;
        self.finding(id)?;
        let locked = self.lock_findings(|| false)?;
        let finding = self.finding(id)?;
        let numbers: Vec<u64> = finding.records()?.into_iter().map(|(number, _)| number).collect();
        finding.example(example)?;
        let number = match (example, &numbers[..]) {
            (_, [_]) => bail!("finding {} has only one example", finding.id),
            (0, _) if finding.is_triaged() => {
                bail!(
                    "the label, note or draft of finding {id} goes with its best example: split off the others instead"
                )
            }
            (0, [_, next, ..]) => locked.make_best(&finding, *next)?,
            (number, _) => number,
        };
        let new = locked.split_off(&finding, number, &finding.triage.for_a_part_of(finding.id))?;
        let apart_from = [&finding.triage.apart_from[..], &[new]].concat();
        locked.set_triage(&finding, &Triage { apart_from, ..finding.triage.clone() })?;
        Ok(new)
    }
}
