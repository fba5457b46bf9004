//! What all the campaigns of a run have in common.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use sherlock_config::Adapter;

use super::share::Share;
use crate::analyzer::Analyzer;
use crate::native::Compilers;
use crate::process::{Context, Counter};
use crate::seed::SeedFile;

/// It is [`Analyzer::open`], unless a test puts a stand-in in its place.
pub type OpenAnalyzer = Arc<dyn Fn(Adapter, Option<&Path>, &Context) -> Result<Analyzer> + Send + Sync>;

#[derive(Clone)]
pub struct RunSettings {
    pub built_in_seeds: Arc<[SeedFile]>,
    pub share: Option<Share>,
    pub limits: TimeLimits,
    pub open_analyzer: OpenAnalyzer,
    pub compilers: Arc<Compilers>,
    /// How many answers the analyzers have given, calibration included.
    pub answers: Counter,
}

/// `docs/long-campaigns.md` and `docs/reduction.md` state these.
#[derive(Clone, Copy)]
pub struct TimeLimits {
    /// For a hit's first reduction. One stubborn program must not hold a worker all night.
    pub reduction: Duration,
    /// Before an analyzer that has stopped answering is first tried again.
    pub first_pause: Duration,
    /// How long such an analyzer is waited for, in a run that is meant to end and in one that is not.
    pub short_outage: Duration,
    pub long_outage: Duration,
}

impl RunSettings {
    pub fn new(built_in_seeds: Vec<SeedFile>) -> Self {
        let limits = TimeLimits {
            reduction: Duration::from_secs(120),
            first_pause: Duration::from_millis(250),
            short_outage: Duration::from_secs(30),
            long_outage: Duration::from_secs(30 * 60),
        };
        Self {
            built_in_seeds: built_in_seeds.into(),
            share: None,
            limits,
            open_analyzer: Arc::new(Analyzer::open),
            compilers: Arc::default(),
            answers: Counter::default(),
        }
    }
}
