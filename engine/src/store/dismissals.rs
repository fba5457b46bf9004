//! What is kept of the hits and suspicions that were no bug: a count for each reason, and some of their programs.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::bundle::{Bundle, RECORD};
use super::examples::write_with_original;
use super::ledger::read_hits;
use super::record::{Record, Stage};
use super::{Store, files};

pub(super) const DISMISSED: &str = "dismissed";
/// A campaign keeps so many for each reason: the latest hits, and the first suspicions.
const MOST_HITS: usize = 20;
const MOST_SUSPICIONS: usize = 5;

/// How often one reason has been given.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Dismissals {
    pub reason: String,
    /// Those that had passed their first trial.
    pub hits: u64,
    pub suspicions: u64,
}

impl Store {
    /// The most frequent reason comes first.
    pub fn dismissals(&self) -> Result<Vec<Dismissals>> {
        let mut by_reason: BTreeMap<String, Dismissals> = BTreeMap::new();
        for campaign in files::entries(&self.campaigns())? {
            let ledger = read_hits(&campaign)?;
            for (why, count) in ledger.dismissed_hits {
                by_reason.entry(why).or_default().hits += count;
            }
            for (why, count) in ledger.dismissed_suspicions {
                by_reason.entry(why).or_default().suspicions += count;
            }
        }
        let counts = self.hit_counts()?;
        for (id, folder) in files::numbered(&self.bug_files().join(DISMISSED))? {
            let why = match files::unless_damaged(files::read_versioned::<Record>(&folder.join(RECORD)))? {
                Some(Record { stage: Stage::Dismissed(dismissal), .. }) => dismissal.why,
                _ => "no reason was stored".to_owned(),
            };
            by_reason.entry(why).or_default().hits += counts.get(&id).copied().unwrap_or(1);
        }
        let mut all: Vec<_> = by_reason.into_iter().map(|(reason, counts)| Dismissals { reason, ..counts }).collect();
        all.sort_by_key(|counts| std::cmp::Reverse((counts.hits, counts.suspicions)));
        Ok(all)
    }
}

/// Such as `it-turns-an-address-into-a-number`.
fn folder_name(why: &str) -> String {
    let words = why.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

pub(super) fn keep_hit(campaign: &Path, number: u64, why: &str, bundle: &Bundle, original: &Bundle) -> Result<()> {
    let parent = campaign.join(DISMISSED).join("hits").join(folder_name(why));
    let folder = parent.join(number.to_string());
    // A kill may have come between this and the count.
    if !folder.exists() {
        files::write_folder(&folder, |folder| write_with_original(folder, bundle, original))?;
    }
    let kept = files::numbered(&parent)?.into_iter().rev().filter(|(other, _)| *other != number);
    kept.skip(MOST_HITS - 1).try_for_each(|(_, older)| files::remove_folder(&older))
}

pub(super) fn keep_suspicion(campaign: &Path, why: &str, bundle: &Bundle) -> Result<()> {
    let parent = campaign.join(DISMISSED).join("suspicions").join(folder_name(why));
    let mut places = (1..=MOST_SUSPICIONS).map(|number| parent.join(number.to_string()));
    places
        .find(|place| !place.exists())
        .map_or(Ok(()), |free| files::write_folder(&free, |folder| bundle.write(folder)))
}
