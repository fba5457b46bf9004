//! Notices that files may have changed: at once through notify, and now and then regardless,
//! because network file systems send no events.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// An editor saves a file in several steps.
const SETTLING_TIME: Duration = Duration::from_millis(200);

pub struct Watch {
    last_event: Arc<Mutex<Option<Instant>>>,
    last_look: Instant,
    interval: Duration,
    _watcher: Option<RecommendedWatcher>,
}

impl Watch {
    /// Only events on paths that `matter` count.
    pub fn new(
        folders: &[&Path],
        mode: RecursiveMode,
        interval: Duration,
        matter: impl Fn(&Path) -> bool + Send + 'static,
    ) -> Self {
        let last_event = Arc::new(Mutex::new(None));
        let shared = last_event.clone();
        let on_event = move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(|path| matter(path))) {
                *shared.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
            }
        };
        // Past the kernel's limits on watches, the interval has to do.
        let mut watcher = notify::recommended_watcher(on_event).ok();
        for folder in folders {
            let _ = watcher.as_mut().map(|watcher| watcher.watch(folder, mode));
        }
        Self { last_event, last_look: Instant::now(), interval, _watcher: watcher }
    }

    /// Whether it is time to look. The caller is taken to do so.
    pub fn is_due(&mut self) -> bool {
        let mut last_event = self.last_event.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due =
            last_event.is_some_and(|at| at.elapsed() >= SETTLING_TIME) || self.last_look.elapsed() >= self.interval;
        if is_due {
            (*last_event, self.last_look) = (None, Instant::now());
        }
        is_due
    }
}
