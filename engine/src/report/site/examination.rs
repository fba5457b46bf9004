//! What only running analyzers tells of a finding, or why that is missing.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use sherlock_config::adapter::Version;

use super::counted;
use crate::report::{InRelease, Presence};
use crate::store::Record;

/// A sentence on what is missing names the findings, if they are no more than this.
const MOST_IDS: usize = 5;

pub struct Examination {
    pub releases: Result<Vec<InRelease>, Gap>,
    /// The analyzer's functions in which the fault may lie, the likeliest first.
    pub suspects: Result<Vec<String>, Gap>,
}

/// Why a part of an examination is missing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    NotAskedFor,
    UnderWay,
    OutOfTime,
    Interrupted,
    Failed(String),
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NotAskedFor => "Sherlock was not asked to examine so many findings (see `--examine`)",
            Self::UnderWay => "Sherlock was still examining findings when it wrote this",
            Self::OutOfTime => "the time for examining findings ran out (see `--time`)",
            Self::Interrupted => "Sherlock was interrupted while it examined findings",
            Self::Failed(why) => why.trim_end_matches('.'),
        })
    }
}

/// An examination as a page shows it.
#[derive(Serialize)]
pub struct Shown<'a> {
    releases: Vec<Release<'a>>,
    releases_gap: Option<String>,
    suspects: &'a [String],
    suspects_gap: Option<String>,
}

#[derive(Serialize)]
struct Release<'a> {
    version: &'a str,
    /// `None` if that cannot be told.
    has_the_bug: Option<bool>,
    how_known: String,
}

impl Examination {
    pub fn lacking(gap: Gap) -> Self {
        Self { releases: Err(gap.clone()), suspects: Err(gap) }
    }

    /// Says of all that is still under way that it will not come, for this reason.
    pub fn give_up(&mut self, reason: &Gap) {
        let gaps = [self.releases.as_mut().err(), self.suspects.as_mut().err()];
        for gap in gaps.into_iter().flatten().filter(|gap| **gap == Gap::UnderWay) {
            gap.clone_from(reason);
        }
    }

    /// What `record` knows of releases stands in for each that was not tried, or gave no answer.
    pub(super) fn shown<'a>(&'a self, record: &'a Record) -> Shown<'a> {
        let tried = self.releases.iter().flatten().map(|InRelease { version, presence }| {
            let (has_the_bug, how_known) = match presence {
                Presence::Present(_) => (Some(true), "tried for this page".to_owned()),
                Presence::Absent(_) => (Some(false), "tried for this page".to_owned()),
                Presence::Unknown(why) => (None, why.clone()),
            };
            Release { version, has_the_bug, how_known }
        });
        let mut releases: Vec<Release> = tried.collect();
        let mending = record.cause.iter().flat_map(|cause| &cause.mending_releases);
        let stored = mending.map(|version| (version, false, "tried when the bug was found"));
        for (version, has_the_bug, how_known) in stored.chain([(&record.version, true, "the bug was found in it")]) {
            releases.retain(|release| release.version != version || release.has_the_bug.is_some());
            if releases.iter().all(|release| release.version != version) {
                releases.push(Release { version, has_the_bug: Some(has_the_bug), how_known: how_known.to_owned() });
            }
        }
        releases.sort_by_key(|release| Reverse(Version::of(release.version)));
        Shown {
            releases,
            releases_gap: self.releases.as_ref().err().map(Gap::to_string),
            suspects: self.suspects.as_deref().unwrap_or_default(),
            suspects_gap: self.suspects.as_ref().err().map(Gap::to_string),
        }
    }
}

/// A sentence for each part and reason. Each examination comes with its finding's id.
pub fn omissions<'a>(examinations: impl Iterator<Item = (u64, &'a Examination)>) -> Vec<String> {
    let mut lacking: BTreeMap<(&Gap, &str), Vec<u64>> = BTreeMap::new();
    for (id, Examination { releases, suspects }) in examinations {
        let mut note = |gap, part| lacking.entry((gap, part)).or_default().push(id);
        match (releases.as_ref().err(), suspects.as_ref().err()) {
            (Some(gap), Some(other)) if gap == other => note(gap, "Other releases and suspects"),
            (releases, suspects) => {
                releases.into_iter().for_each(|gap| note(gap, "Other releases"));
                suspects.into_iter().for_each(|gap| note(gap, "Suspects"));
            }
        }
    }
    let sentence = |((gap, part), mut ids): ((&Gap, &str), Vec<u64>)| {
        ids.sort_unstable();
        let whom = match &ids[..] {
            [id] => format!("finding {id}"),
            few if few.len() <= MOST_IDS => {
                format!("findings {}", Vec::from_iter(few.iter().map(u64::to_string)).join(", "))
            }
            many => counted(many.len(), "finding"),
        };
        format!("{part} are missing for {whom}: {gap}.")
    };
    lacking.into_iter().map(sentence).collect()
}
