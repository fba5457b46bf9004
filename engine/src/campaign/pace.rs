//! Fits a visit's batch size and time limit to what its execs cost.

use std::time::Duration;

use crate::analyzer::Reply;
use crate::interrogate::USUAL_BATCH;

const SMALLEST_BATCH: usize = 4;
const LEAST_LIMIT: Duration = Duration::from_secs(1);
/// An exec that takes this many times as long as the visit's slowest answer is not worth the wait.
const PATIENCE: u32 = 8;

/// A seed's first questions mostly show what it has to show, and the next seed is waiting.
const AT_FIRST: Depth = Depth { largest_batch: 256, least_iterations: 5 };
const ON_RETURN: Depth = Depth { largest_batch: 1024, least_iterations: 10 };

/// How far a visit goes into its seed.
struct Depth {
    largest_batch: usize,
    /// However slow they are, since the opening asks nothing new.
    least_iterations: u64,
}

pub struct Pace {
    pub batch: usize,
    depth: Depth,
    quickest: Duration,
    slowest: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self { batch: USUAL_BATCH, depth: AT_FIRST, quickest: Duration::MAX, slowest: Duration::ZERO }
    }
}

impl Pace {
    /// For a seed whose last visit has ended with that batch. Other options may well be slower.
    pub fn after(last_batch: usize) -> Self {
        Self { batch: (last_batch / 2).max(USUAL_BATCH), depth: ON_RETURN, ..Self::default() }
    }

    pub fn least_iterations(&self) -> u64 {
        self.depth.least_iterations
    }

    /// The batch grows while start-up is most of an exec's time, and shrinks when the questions are nearly all of it.
    ///
    /// To grow it further does not pay: a solver's time for each assertion rises with their number.
    pub fn learn(&mut self, reply: &Reply, wall: Duration, assertions: usize) {
        let batch = match reply {
            Reply::Answered(_) => {
                let is_first = self.slowest.is_zero();
                (self.quickest, self.slowest) = (self.quickest.min(wall), self.slowest.max(wall));
                match wall.div_duration_f64(self.quickest) {
                    ..2.5 if !is_first && assertions >= self.batch / 2 => self.batch * 2,
                    8.0.. => self.batch / 2,
                    _ => self.batch,
                }
            }
            Reply::TimedOut | Reply::GaveUp if assertions > SMALLEST_BATCH => self.batch / 2,
            _ => self.batch,
        };
        self.batch = batch.clamp(SMALLEST_BATCH, self.depth.largest_batch);
    }

    pub fn limit(&self, most: Duration) -> Duration {
        if self.slowest.is_zero() { most } else { (self.slowest * PATIENCE).max(LEAST_LIMIT).min(most) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settled(start: f64, each: f64) -> Pace {
        settled_from(Pace::default(), start, each)
    }

    /// After execs that take `start` and then `each` milliseconds for an assertion.
    fn settled_from(mut pace: Pace, start: f64, each: f64) -> Pace {
        for turn in 0..20 {
            let assertions = if turn == 0 { 1 } else { pace.batch };
            let wall = Duration::from_secs_f64((start + each * assertions as f64) / 1000.0);
            pace.learn(&Reply::Answered(Default::default()), wall, assertions);
        }
        pace
    }

    #[test]
    fn the_batch_follows_the_cost_of_a_question() {
        assert_eq!([settled(300.0, 0.5), settled(40.0, 1.0), settled(10.0, 20.0)].map(|pace| pace.batch), [256, 64, 8]);
        let mut pace = Pace::default();
        pace.learn(&Reply::GaveUp, Duration::ZERO, 32);
        assert_eq!(pace.batch, 16);
    }

    #[test]
    fn a_seed_that_comes_again_begins_nearer_to_its_last_batch_and_may_go_beyond_it() {
        assert_eq!([4, 256].map(|last| Pace::after(last).batch), [USUAL_BATCH, 128]);
        assert_eq!(settled_from(Pace::after(256), 3000.0, 0.5).batch, 1024);
    }

    #[test]
    fn the_limit_follows_the_slowest_answer() {
        let most = Duration::from_secs(5);
        assert_eq!(Pace::default().limit(most), most);
        assert_eq!([20.0, 250.0, 2000.0].map(|start| settled(start, 0.0).limit(most).as_secs()), [1, 2, 5]);
    }
}
