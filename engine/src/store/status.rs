//! `status.json`: a campaign's counts, rewritten every second while it runs.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{FORMAT, Store, files};

pub(super) const STATUS: &str = "status.json";
/// A campaign that has not written its status for this long has died.
const HEARTBEAT_LIMIT_S: f64 = 15.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum State {
    #[default]
    Running,
    /// It used up its seeds, its budget or its time.
    Finished,
    /// It was interrupted.
    Stopped,
    Failed,
    /// It vanished without a word.
    Dead,
}

impl State {
    pub fn name(self) -> &'static str {
        ["running", "finished", "stopped", "failed", "dead"][self as usize]
    }
}

/// The contents of `status.json`. Times of day are seconds since 1970.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Status {
    pub format: u32,
    pub name: String,
    pub analyzer: String,
    pub version: String,
    pub state: State,
    pub random_seed: u64,
    pub started_at: f64,
    pub heartbeat_at: f64,
    pub last_find_at: Option<f64>,
    /// All runs of the analyzer: iterations, confirmations and reductions.
    pub execs: u64,
    pub iterations: u64,
    /// Those that an oracle could judge, at sites that some execution reaches.
    pub verdicts: u64,
    pub timeouts: u64,
    /// Iterations in which the analyzer gave up or refused the program.
    pub unanswered: u64,
    /// Distinct findings that this campaign has hit, imprecisions aside.
    pub bugs: u64,
    pub imprecisions: u64,
    /// Confirmed hits that wait to be reduced.
    pub pending: u64,
    /// Suspicions that did not stand their trial.
    pub dismissed: u64,
    pub seeds_visited: u64,
    /// Without those found unusable so far.
    pub seeds_total: u64,
    pub seeds_skipped: u64,
    pub sites_asked: u64,
    /// Of the seeds visited so far.
    pub sites_total: u64,
    pub analyzer_cpu_s: f64,
    /// Sherlock's own, the compilers' and the native runs'.
    pub other_cpu_s: f64,
    pub current_seed: String,
    pub current_options: String,
}

impl Status {
    pub(crate) fn starting() -> Self {
        Self { format: FORMAT, started_at: Self::now(), heartbeat_at: Self::now(), ..Self::default() }
    }

    pub fn now() -> f64 {
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
    }

    pub fn elapsed_s(&self) -> f64 {
        (self.heartbeat_at - self.started_at).max(0.0)
    }

    pub fn execs_per_second(&self) -> f64 {
        self.execs as f64 / self.elapsed_s().max(0.1)
    }
}

impl Store {
    /// Every campaign that has run here, by name.
    pub fn statuses(&self) -> Result<Vec<Status>> {
        let mut statuses: Vec<Status> = Vec::new();
        for folder in files::entries(&self.campaigns())? {
            statuses.extend(files::read_versioned(&folder.join(STATUS))?);
        }
        let is_silent = |status: &&mut Status| {
            status.state == State::Running && Status::now() - status.heartbeat_at > HEARTBEAT_LIMIT_S
        };
        statuses.iter_mut().filter(is_silent).for_each(|status| status.state = State::Dead);
        Ok(statuses)
    }
}
