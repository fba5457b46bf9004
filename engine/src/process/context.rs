//! What work on children is told, and what it is billed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::Stop;

/// What a piece of work shares with whoever started it: the order to stop, and the bill.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub stop: Stop,
    pub analyzer_cpu: Meter,
    pub other_cpu: Meter,
    pub execs: Counter,
    /// The execs that the analyzer neither refused nor timed out on.
    pub answers: Counter,
    /// Whether no allocation of the analyzer's may fail for our limit. It is ended instead, which costs more.
    pub spares_allocations: bool,
    /// Whether an analyzer that is slow to load may be forked, since no report will rest on this answer.
    pub may_fork: bool,
    /// Further variables for the analyzer, by which its coverage is recorded.
    pub analyzer_environment: Vec<(&'static str, String)>,
    /// Whether the analyzer must take the very same way each time, which it does only at the same addresses.
    pub fixes_addresses: bool,
}

impl Context {
    pub fn until(stop: &Stop) -> Self {
        Self { stop: stop.clone(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Meter(Arc<AtomicU64>);

impl Meter {
    pub fn add(&self, time: Duration) {
        self.0.fetch_add(time.as_micros() as u64, Ordering::Relaxed);
    }

    pub fn total(&self) -> Duration {
        Duration::from_micros(self.0.load(Ordering::Relaxed))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Counter {
    count: Arc<AtomicU64>,
    whole: Option<Arc<Counter>>,
}

impl Counter {
    /// One that starts at 0, and also adds to this one.
    pub fn part(&self) -> Self {
        Self { count: Arc::default(), whole: Some(self.clone().into()) }
    }

    pub fn increment(&self) {
        self.count.fetch_add(1, Ordering::Relaxed);
        self.whole.iter().for_each(|whole| whole.increment());
    }

    pub fn reset(&self) {
        self.count.store(0, Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.count.load(Ordering::Relaxed)
    }
}
