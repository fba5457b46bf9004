//! Waiting for an analyzer that has stopped answering.

use std::time::{Duration, Instant};

const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub struct OutageWait {
    since: Instant,
    pause: Duration,
    /// `None` while the analyzer is being tried.
    next_try: Option<Instant>,
    /// What happened at the last try.
    cause: String,
}

impl OutageWait {
    pub fn begin(cause: String, first_pause: Duration, now: Instant) -> Self {
        Self { since: now, pause: first_pause, next_try: Some(now + first_pause), cause }
    }

    /// Whether it is time to try the analyzer. The caller is taken to do so.
    pub fn is_try_due(&mut self, now: Instant) -> bool {
        self.next_try.take_if(|due| *due <= now).is_some()
    }

    /// The next pause is twice as long, but ends no later than `limit` after the outage began.
    pub fn note_failed_try(&mut self, cause: String, limit: Duration, now: Instant) {
        (self.cause, self.pause) = (cause, LONGEST_PAUSE.min(2 * self.pause));
        self.next_try = Some((now + self.pause).min(self.since + limit));
    }

    pub fn length(&self, now: Instant) -> Duration {
        now - self.since
    }

    /// Such as "the analyzer has not answered for 1m 5s: even a trivial program fails: …".
    pub fn describe(&self, now: Instant) -> String {
        let length = humantime::format_duration(Duration::from_secs(self.length(now).as_secs()));
        format!("the analyzer has not answered for {length}: {}", self.cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pauses_grow_and_the_last_try_is_at_the_limit() {
        let (start, seconds) = (Instant::now(), Duration::from_secs);
        let (mut wait, mut tries) = (OutageWait::begin("gone".into(), seconds(4), start), Vec::new());
        for second in 0..=100 {
            if wait.is_try_due(start + seconds(second)) {
                tries.push(second);
                wait.note_failed_try("still gone".into(), seconds(100), start + seconds(second));
            }
        }
        assert_eq!(tries, [4, 12, 28, 58, 88, 100]);
        assert_eq!(wait.describe(start + seconds(65)), "the analyzer has not answered for 1m 5s: still gone");
    }
}
