//! A campaign's own files. The scheduler only notes what is to be written, and these functions run on other threads.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::backlog::{Hit, HitId};
use super::guidance::Saved;
use super::setup::Setup;
use crate::pipeline::count_without_reducing;
use crate::process::Stamp;
use crate::store::{Account, Finding, Order, Progress, Record, Row, Status, Store, Task};
use crate::trial::Standing;

/// Beyond so many, rows no longer wait for a lock on the shared `out.csv`.
const MOST_WAITING_ROWS: usize = 10_000;

/// Something that the scheduler has noted.
pub enum Entry {
    Info(String),
    Warning(String),
    /// An iteration that is taken for a hit without a trial.
    Count(Account),
    /// A pending hit that needs no reduction of its own.
    Settle(u64, Account),
}

/// All that is to be written at once.
pub struct Page {
    pub entries: Vec<Entry>,
    pub rows: Vec<Row>,
    pub progress: Option<Progress>,
    /// With the setup whose analyzer has those blocks.
    pub coverage: Option<(Saved, Arc<Setup>)>,
    pub status: Status,
    /// The findings that the campaign takes to be there.
    pub finding_ids: BTreeSet<u64>,
}

/// What the user has done meanwhile.
pub struct UserChanges {
    pub order: Option<Order>,
    /// Each finding that is no longer listed, with the one that it has become part of, unless it was deleted.
    pub gone_findings: Vec<(u64, Option<u64>)>,
}

pub struct Books {
    store: Store,
    task: Arc<Task>,
    waiting_rows: Vec<Row>,
    listed: BTreeSet<u64>,
    /// The stamp of `bug_files` when it was listed.
    listed_at: Stamp,
}

impl Books {
    pub fn new(store: Store, task: Arc<Task>) -> Self {
        Self { store, task, waiting_rows: Vec::new(), listed: BTreeSet::new(), listed_at: Stamp::default() }
    }

    /// Counts come before rows and rows before the status, so that no file tells of a hit that a kill then loses.
    pub fn write(&mut self, page: Page) -> Result<UserChanges> {
        let Page { entries, rows, progress, coverage, status, finding_ids } = page;
        for entry in entries {
            match entry {
                Entry::Info(message) => self.task.log.info(&message),
                Entry::Warning(message) => self.task.log.warn(&message),
                Entry::Count(account) => self.task.count(account),
                Entry::Settle(hit, account) => count_without_reducing(hit, account, &self.task)?,
            }
        }
        self.task.write_counts()?;
        self.waiting_rows.extend(rows);
        self.write_rows(&status)?;
        if let Some(progress) = progress {
            self.task.write_progress(&progress, &status)?;
        }
        if let Some((saved, setup)) = coverage {
            saved.write(&setup, &self.task)?;
        }
        self.task.write_status(&status)?;
        let is_array_stopped = status.job.as_ref().is_some_and(|job| self.store.is_array_stopped(job));
        let order = if is_array_stopped { Some(Order::Stop) } else { self.task.order() };
        Ok(UserChanges { order, gone_findings: self.gone_among(&finding_ids)? })
    }

    /// A cluster's tasks keep a file each, so that they need not share one lock.
    fn write_rows(&mut self, status: &Status) -> Result<()> {
        if self.waiting_rows.is_empty() {
            return Ok(());
        }
        let shared_with = Some(&self.store).filter(|_| status.task.is_none());
        let is_last_chance = !status.state.is_alive() || self.waiting_rows.len() > MOST_WAITING_ROWS;
        let mut is_written = self.task.append_rows(&self.waiting_rows, shared_with, is_last_chance)?;
        if !is_written && is_last_chance && shared_with.is_some() {
            is_written = self.task.append_rows(&self.waiting_rows, None, true)?;
            let message = format!("out.csv is locked, so rows go to the one in campaigns/{}", status.name);
            tracing::warn!("{message}");
            self.task.log.warn(&message);
        }
        if is_written {
            self.waiting_rows.clear();
        }
        Ok(())
    }

    fn gone_among(&mut self, ids: &BTreeSet<u64>) -> Result<Vec<(u64, Option<u64>)>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let stamp = self.store.stamp_of_findings();
        if stamp != self.listed_at || !ids.is_subset(&self.listed) {
            (self.listed, self.listed_at) = (self.store.finding_ids()?, stamp);
        }
        let successor = |id: u64| Ok((id, Some(self.store.current_id(id)?).filter(|current| *current != id)));
        ids.difference(&self.listed).copied().map(successor).collect()
    }
}

/// What earlier runs have left for a campaign.
pub struct EarlierWork {
    /// The findings that this campaign has hit since its counts began.
    pub found: Vec<Finding>,
    /// With a baseline, those that the last check has left as regressions.
    pub regressions: Vec<Finding>,
    /// The examples of this version of the analyzer that are not doubted, each with its finding's id.
    pub examples: Vec<(u64, Record)>,
    pub hits: Vec<Hit>,
}

impl EarlierWork {
    pub fn read(setup: &Setup, store: &Store, task: &Task) -> Result<Self> {
        let (analyzer, mut findings) = (&setup.analyzer, store.uncounted_findings()?);
        let has_a_baseline = setup.baseline.is_some();
        // Beside a baseline, an old bug neither explains a hit nor gets any time.
        let is_of_interest =
            |record: &Record| !has_a_baseline || record.is_regression() && record.analyzer == analyzer.name();
        findings.retain(|finding| finding.record.doubt().is_none() && is_of_interest(&finding.record));
        // A build that has taken another's place may well have its bugs.
        let is_ours = |record: &Record| match (has_a_baseline, record.is_regression()) {
            (true, true) => is_of_interest(record),
            // Only its reduction can tell whether the baseline has it.
            (true, false) => {
                record.analyzer == analyzer.name() && matches!(record.standing(), Some((Standing::Unclear, _)))
            }
            // Its reduction would lose the difference.
            (false, true) => false,
            (false, false) => !record.is_mended() && (record.is_from(analyzer) || record.is_superseded_by(analyzer)),
        };
        let mut stored: Vec<_> = task.pending()?.into_iter().map(|(number, it)| (HitId::Pending(number), it)).collect();
        if setup.run.share.as_ref().is_none_or(|share| share.index == 0) {
            let provisional = findings.iter().filter(|finding| finding.is_provisional());
            stored.extend(provisional.map(|finding| (HitId::Listed(finding.id), finding.record.clone())));
        }
        let hits = stored.into_iter().filter(|(_, record)| is_ours(record)).map(|(id, record)| {
            let mut hit = Hit::new(id, record);
            hit.is_of_this_build = hit.record.is_from(analyzer);
            hit
        });
        Ok(Self {
            hits: hits.collect(),
            found: findings.iter().filter(|finding| finding.ids().any(|id| task.has_hit(id))).cloned().collect(),
            examples: store.in_every_example(|id, record| {
                let is_of_this_version = record.analyzer == analyzer.name() && record.version == analyzer.version;
                let is_ours = if has_a_baseline { is_of_interest(record) } else { is_of_this_version };
                (is_ours && record.doubt().is_none()).then(|| (id, record.clone()))
            })?,
            regressions: if has_a_baseline { findings } else { Vec::new() },
        })
    }
}
