//! `seeds.json`: what a campaign has done with its seeds, and where it is to go on.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::status::Status;
use super::{FORMAT, files};

pub(super) const SEEDS: &str = "seeds.json";

/// What a campaign has done with one seed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SeedProgress {
    pub path: String,
    pub usable: bool,
    pub sites: u64,
    pub sites_asked: u64,
    pub execs: u64,
    pub hits: u64,
    /// Why it is unusable, was left or has no witnesses.
    pub remark: String,
    /// Which sites were asked about, as the starts and ends of runs.
    pub(crate) asked: Vec<[usize; 2]>,
    /// Whether it has had its turn in the current pass.
    pub(crate) done: bool,
}

impl SeedProgress {
    pub(crate) fn asked_sites(&self) -> Vec<Range<usize>> {
        match self.asked[..] {
            // The first release kept only their number.
            [] => std::iter::once(0..self.sites_asked as usize).collect(),
            _ => self.asked.iter().map(|&[start, end]| start..end).collect(),
        }
    }
}

/// Counts over some seeds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeedCounts {
    /// Without those found unusable.
    pub seeds: u64,
    pub visited: u64,
    pub sites: u64,
    pub sites_asked: u64,
}

impl SeedCounts {
    fn combined(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            seeds: combine(self.seeds, other.seeds),
            visited: combine(self.visited, other.visited),
            sites: combine(self.sites, other.sites),
            sites_asked: combine(self.sites_asked, other.sites_asked),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        self.combined(other, u64::saturating_add)
    }

    /// What is left for generated seeds, if this is of them and of `files`.
    pub fn without(self, files: &[SeedProgress]) -> Self {
        let of = |seed: &SeedProgress| Self {
            seeds: 0,
            visited: seed.sites.min(1),
            sites: seed.sites,
            sites_asked: seed.sites_asked,
        };
        let rest = files.iter().fold(self, |rest, seed| rest.combined(of(seed), u64::saturating_sub));
        Self { seeds: rest.visited, ..rest }
    }
}

/// How far a campaign has come that is not at its end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Position {
    /// A digest of the settings. With others, the seeds have not had their turn.
    pub settings: String,
    /// Those begun.
    pub passes: u64,
    /// How many seeds each source has made.
    pub made: Vec<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    format: u32,
    pub seeds: Vec<SeedProgress>,
    generated: Option<SeedCounts>,
    pub position: Option<Position>,
}

impl Progress {
    pub fn new(seeds: Vec<SeedProgress>, generated: SeedCounts, position: Option<Position>) -> Self {
        Self { format: FORMAT, seeds, generated: Some(generated), position }
    }

    /// The first release counted generated seeds only in its status.
    pub fn generated(&self, status: &Status) -> SeedCounts {
        let Status { seeds_visited: visited, sites_total: sites, sites_asked, .. } = *status;
        self.generated.unwrap_or_else(|| SeedCounts { seeds: 0, visited, sites, sites_asked }.without(&self.seeds))
    }
}

pub(super) fn read_progress(folder: &Path) -> Result<Option<Progress>> {
    files::read_versioned(&folder.join(SEEDS))
}
