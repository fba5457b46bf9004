//! What a run has come to, for a terminal and for a CI service.

mod junit;
mod summary;

use std::path::PathBuf;

use crate::store::{Finding, Status, Store};

/// It can be written as JUnit XML, as Markdown and as plain lines.
#[derive(Default)]
pub struct RunReport {
    pub(crate) campaigns: Vec<CampaignReport>,
    /// Why the run has failed, and says nothing of the analyzer.
    error: Option<String>,
}

pub struct CampaignReport {
    pub status: Status,
    /// The output folder.
    pub out: PathBuf,
    /// The baseline's version.
    pub baseline: Option<String>,
    /// These two are of this run alone.
    pub seconds: f64,
    pub verdicts: u64,
    /// These make the run fail. They come by rank, as do the others.
    pub failing: Vec<Finding>,
    /// How many hits make it fail that the time did not suffice to list.
    pub failing_hits: usize,
    /// How many hits are not reduced yet, on which the baseline gives no answer.
    pub undecided_hits: usize,
    /// Lost proofs and slowdowns that fail no run, and regressions that the user has labelled as ignored.
    pub tolerated: Vec<Finding>,
    /// The regressions of earlier runs that this build no longer has.
    pub mended: Vec<Finding>,
    /// How many suspicions were left alone, since the baseline gives the same answer.
    pub shared_suspicions: u64,
}

impl RunReport {
    /// So that the files of an earlier run, which may have passed, are not taken for this one's.
    pub fn of_error(error: &str) -> Self {
        Self { campaigns: Vec::new(), error: Some(error.to_owned()) }
    }
}

impl CampaignReport {
    /// Such as "clang 21.1.8 against the baseline 23.1.3".
    fn subject(&self) -> String {
        let against = self.baseline.as_ref().map(|version| format!(" against the baseline {version}"));
        format!("{} {}{}", self.status.analyzer, self.status.version, against.unwrap_or_default())
    }

    fn hint(&self, command: &str) -> String {
        Store::at(&self.out).hint(command)
    }

    /// Such as "2 regressions".
    fn result(&self) -> String {
        let noun = if self.baseline.is_some() { "regression" } else { "bug" };
        match self.failing.len() {
            0 if self.failing_hits > 0 => format!("a {noun} that is not reduced yet"),
            0 => format!("no {noun}"),
            1 => format!("1 {noun}"),
            count => format!("{count} {noun}s"),
        }
    }

    /// Each group of findings that is not empty, under its heading.
    fn groups(&self) -> impl Iterator<Item = (&'static str, &[Finding])> {
        let groups = [
            (if self.baseline.is_some() { "Regressions" } else { "Bugs" }, &self.failing[..]),
            ("Listed apart, and no reason to fail", &self.tolerated),
            ("Mended since the last run", &self.mended),
        ];
        groups.into_iter().filter(|(_, findings)| !findings.is_empty())
    }

    fn unreduced_hits(&self) -> Option<String> {
        let (count, verb) = match self.failing_hits {
            0 => return None,
            1 => ("1 confirmed hit".to_owned(), "is"),
            count => (format!("{count} confirmed hits"), "are"),
        };
        Some(format!("{count} {verb} not reduced yet. {} does that, and so does the next run.", self.hint("min")))
    }

    /// What else a reader should know, in sentences.
    fn remarks(&self) -> impl Iterator<Item = String> {
        let (undecided, shared) = (self.undecided_hits, self.shared_suspicions);
        let undecided = (undecided > 0).then(|| {
            format!(
                "Unreduced hits on which the baseline gives no answer: {undecided}. {} decides them.",
                self.hint("min")
            )
        });
        let shared = (shared > 0).then(|| {
            format!("Suspicious answers that the baseline gives too, and that are thus no regressions: {shared}.")
        });
        [self.unreduced_hits(), undecided, shared].into_iter().flatten()
    }
}
