//! `status.json`: a campaign's counts, rewritten every second while it runs.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{FORMAT, Store, files};
use crate::trial::Kind;

pub(super) const STATUS: &str = "status.json";
/// A campaign that has not written its status for this long has died.
const HEARTBEAT_LIMIT_S: f64 = 15.0;
/// A cluster's nodes keep what they have read of a shared folder for up to a minute.
const TASK_HEARTBEAT_LIMIT_S: f64 = 90.0;
/// The speed of the moment is that of so many seconds.
const RECENT_S: usize = 10;
/// A shorter time without an iteration is most often the trial of one suspicion.
const SHORTEST_REDUCTION_S: usize = 2;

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
    Paused,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Finished => "finished",
            Self::Stopped => "stopped",
            Self::Failed => "failed",
            Self::Dead => "dead",
            Self::Paused => "paused",
        }
    }

    pub fn is_alive(self) -> bool {
        matches!(self, Self::Running | Self::Paused)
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
    /// What `-t` takes for it: the adapter's name or file. Earlier releases did not store it.
    pub adapter: Option<String>,
    /// What `--bin` takes for it, unless it tests the adapter's usual program.
    pub bin: Option<String>,
    /// What `--baseline` takes for it, if it has one.
    pub baseline: Option<String>,
    pub state: State,
    pub random_seed: u64,
    /// For a task of a job array: the job's id, and which of how many tasks it is.
    pub job: Option<String>,
    pub task: Option<u32>,
    pub tasks: Option<u32>,
    /// When its counts began.
    pub started_at: f64,
    /// When the run began that went on from them.
    pub resumed_at: Option<f64>,
    pub heartbeat_at: f64,
    pub last_find_at: Option<f64>,
    /// When an exec last ended, or a pause did.
    pub active_at: f64,
    /// The time between its runs counts as a pause.
    pub paused_s: f64,
    /// The limit for one exec.
    pub timeout_s: f64,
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
    pub bugs_by_kind: BTreeMap<Kind, u64>,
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
    /// The analyzer's basic blocks that its iterations have reached, and all of them. Both are 0 without coverage.
    pub blocks_seen: u64,
    pub blocks_total: u64,
    /// How many blocks it had seen after so many seconds, at some moments since its counts began.
    pub blocks_curve: Vec<[u64; 2]>,
    /// The programs that it keeps for the blocks that they reach.
    pub corpus: u64,
    pub analyzer_cpu_s: f64,
    /// Sherlock's own, the compilers' and the native runs'.
    pub other_cpu_s: f64,
    pub current_seed: String,
    pub current_options: String,
    /// By transformation, `init` included.
    pub yields: BTreeMap<String, Yield>,
    /// For each of the last seconds, the oldest first.
    pub recent_execs: Vec<u64>,
    pub recent_iterations: Vec<u64>,
    pub recent_verdicts: Vec<u64>,
    /// The configuration file that its run follows.
    pub config: Option<String>,
    /// Why it failed or, while it lives, why the last change to that file was refused.
    pub problem: Option<String>,
    /// While it waits for an analyzer that has stopped answering: for how long, and what happens instead.
    pub waiting: Option<String>,
}

/// What the iterations of one transformation have brought.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Yield {
    pub iterations: u64,
    /// Variants that joined the pool.
    pub accepted: u64,
    pub hits: u64,
}

/// Several campaigns taken together.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Totals {
    pub running: usize,
    pub paused: usize,
    /// Those that failed or vanished.
    pub dead: usize,
    pub ended: usize,
    pub execs: u64,
    pub verdicts: u64,
    pub execs_per_second: f64,
    pub verdicts_per_second: f64,
    pub seeds_visited: u64,
    pub seeds_total: u64,
    pub sites_asked: u64,
    pub sites_total: u64,
    pub last_find_at: Option<f64>,
}

impl Totals {
    pub fn of(campaigns: &[Status]) -> Self {
        let mut totals = Self::default();
        // A smaller array has shared out the seeds of the tasks that it lacks.
        let first_tasks = campaigns.iter().filter_map(|status| Some((status.name.strip_suffix(".0")?, status.tasks?)));
        let sizes: BTreeMap<_, _> = first_tasks.collect();
        let is_superseded = |status: &Status| {
            let size = status.name.rsplit_once('.').and_then(|(stem, _)| sizes.get(stem));
            status.task.zip(size).is_some_and(|(task, size)| task >= *size)
        };
        for status in campaigns {
            *match status.state {
                State::Running => &mut totals.running,
                State::Paused => &mut totals.paused,
                State::Dead | State::Failed => &mut totals.dead,
                State::Finished | State::Stopped => &mut totals.ended,
            } += 1;
            let (execs, verdicts) = status.speed();
            totals.execs += status.execs;
            totals.verdicts += status.verdicts;
            totals.execs_per_second += execs;
            totals.verdicts_per_second += verdicts;
            if !is_superseded(status) {
                totals.seeds_visited += status.seeds_visited;
                totals.seeds_total += status.seeds_total;
                totals.sites_asked += status.sites_asked;
                totals.sites_total += status.sites_total;
            }
            totals.last_find_at = totals.last_find_at.into_iter().chain(status.last_find_at).reduce(f64::max);
        }
        totals
    }
}

impl Status {
    pub(crate) fn starting() -> Self {
        let now = Self::now();
        Self { format: FORMAT, started_at: now, heartbeat_at: now, active_at: now, ..Self::default() }
    }

    /// These counts, for a run that begins now.
    pub(crate) fn resumed(self) -> Self {
        let Self { format, state, heartbeat_at: now, .. } = Self::starting();
        let paused_s = now - self.started_at - self.elapsed_s();
        let (recent_execs, recent_iterations, recent_verdicts, config, problem) = Default::default();
        let (resumed_at, heartbeat_at, active_at) = (Some(now), now, now);
        Self {
            format,
            state,
            resumed_at,
            heartbeat_at,
            active_at,
            paused_s,
            recent_execs,
            recent_iterations,
            recent_verdicts,
            config,
            problem,
            waiting: None,
            ..self
        }
    }

    pub fn now() -> f64 {
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
    }

    /// Pauses aside.
    pub fn elapsed_s(&self) -> f64 {
        (self.heartbeat_at - self.started_at - self.paused_s).max(0.0)
    }

    pub fn execs_per_second(&self) -> f64 {
        self.execs as f64 / self.elapsed_s().max(0.1)
    }

    /// Execs and verdicts a second, just now.
    pub fn speed(&self) -> (f64, f64) {
        let rate = |history: &[u64]| match &history[history.len().saturating_sub(RECENT_S)..] {
            recent if recent.is_empty() || self.state != State::Running => 0.0,
            recent => recent.iter().sum::<u64>() as f64 / recent.len() as f64,
        };
        (rate(&self.recent_execs), rate(&self.recent_verdicts))
    }

    /// Whether all its latest execs have gone into confirming and reducing hits, which brings no verdicts.
    pub fn is_reducing(&self) -> bool {
        let seconds = self.recent_iterations.iter().rev().take_while(|count| **count == 0).count();
        let has_had_execs = self.recent_execs.iter().rev().take(seconds).any(|count| *count > 0);
        self.state == State::Running && self.waiting.is_none() && seconds >= SHORTEST_REDUCTION_S && has_had_execs
    }

    /// What its user should know at a glance, if anything.
    pub fn warning(&self) -> Option<String> {
        let (quiet, failures) = (self.heartbeat_at - self.active_at, self.timeouts + self.unanswered);
        match self.state {
            State::Failed => self.problem.clone(),
            State::Dead => Some("it vanished without a word".into()),
            State::Running if self.waiting.is_some() => self.waiting.clone(),
            State::Running if quiet > 30.0 + 2.0 * self.timeout_s => Some(format!("stalled: no exec for {quiet:.0}s")),
            State::Running if self.iterations >= 10 && 2 * failures > self.iterations => {
                let how = if self.timeouts > self.unanswered { "time out" } else { "get no answer" };
                Some(format!("mostly failing: {}% {how}", 100 * failures / self.iterations))
            }
            _ => None,
        }
    }

    pub(super) fn judged_now(mut self) -> Self {
        let limit = if self.task.is_some() { TASK_HEARTBEAT_LIMIT_S } else { HEARTBEAT_LIMIT_S };
        if self.state.is_alive() && Self::now() - self.heartbeat_at > limit {
            self.state = State::Dead;
        }
        self
    }
}

pub(super) fn read_status(folder: &Path) -> Result<Option<Status>> {
    let status: Option<Status> = files::read_versioned(&folder.join(STATUS))?;
    // Orders go by the name, and the folder may have been renamed.
    let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(status.map(|status| Status { name, ..status }))
}

impl Store {
    /// Every campaign that has run here, by name.
    pub fn statuses(&self) -> Result<Vec<Status>> {
        let folders = files::entries(&self.campaigns())?.into_iter();
        let statuses = folders.filter_map(|folder| files::unless_damaged(read_status(&folder)).transpose());
        statuses.map(|status| status.map(Status::judged_now)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_campaign_is_flagged_when_it_is_stalled_mostly_failing_or_silent() {
        let healthy = Status { iterations: 40, timeouts: 20, timeout_s: 60.0, ..Status::starting() };
        let quiet_for = |seconds: f64| Status { active_at: healthy.active_at - seconds, ..healthy.clone() };
        assert_eq!(quiet_for(100.0).warning(), None);
        assert_eq!(quiet_for(200.0).warning().unwrap(), "stalled: no exec for 200s");
        assert_eq!(Status { timeouts: 30, ..healthy.clone() }.warning().unwrap(), "mostly failing: 75% time out");
        assert_eq!(Status { heartbeat_at: 0.0, state: State::Paused, ..healthy }.judged_now().state, State::Dead);
    }
}
