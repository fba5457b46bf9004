//! Notices that files may have changed: at once through notify, and now and then regardless,
//! because network file systems send no events.

use std::path::Path;
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// An editor saves a file in several steps.
const SETTLING_TIME: Duration = Duration::from_millis(200);

pub struct Watch {
    last_event: Option<Instant>,
    last_look: Instant,
    interval: Duration,
    _watcher: Option<RecommendedWatcher>,
}

impl Watch {
    /// Calls `on_event`, from another thread, for each change to a path that `matters`. It blocks while it starts.
    pub fn start(
        folders: &[&Path],
        mode: RecursiveMode,
        interval: Duration,
        matters: impl Fn(&Path) -> bool + Send + 'static,
        on_event: impl Fn() + Send + 'static,
    ) -> Self {
        let handler = move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(|path| matters(path))) {
                on_event();
            }
        };
        // Past the kernel's limits on watches, the interval has to do.
        let mut watcher = notify::recommended_watcher(handler).ok();
        if let Some(watcher) = &mut watcher {
            for folder in folders {
                let _ = watcher.watch(folder, mode);
            }
        }
        Self { last_event: None, last_look: Instant::now(), interval, _watcher: watcher }
    }

    pub fn note_event(&mut self) {
        self.last_event = Some(Instant::now());
    }

    /// Whether it is time to look. The caller is taken to do so.
    pub fn is_due(&mut self) -> bool {
        let is_due = self.last_event.is_some_and(|at| at.elapsed() >= SETTLING_TIME)
            || self.last_look.elapsed() >= self.interval;
        if is_due {
            (self.last_event, self.last_look) = (None, Instant::now());
        }
        is_due
    }
}
