//! A run as one of several tasks that divide the work without talking to each other.

use anyhow::{Result, ensure};

/// Each array's random seed gives its tasks so many of their own.
const MOST_TASKS: u32 = 1_000_000;

/// Which of how many tasks a run is.
#[derive(Clone, Debug)]
pub struct Share {
    pub(super) index: u32,
    pub(super) count: u32,
    pub(super) job: Option<String>,
}

impl Share {
    /// `index` counts from 0. `job` is the scheduler's id for all the tasks together.
    pub fn new(index: u32, count: u32, job: Option<String>) -> Result<Self> {
        ensure!((1..=MOST_TASKS).contains(&count), "there may be from 1 to {MOST_TASKS} tasks");
        ensure!(index < count, "there is no task {index} of {count}: they count from 0");
        Ok(Self { index, count, job })
    }

    pub(super) fn random_seed(&self, of_all: u64) -> u64 {
        of_all.wrapping_mul(MOST_TASKS.into()).wrapping_add(self.index.into())
    }

    /// With more tasks than seeds and nothing else to do, several tasks have the same one.
    pub(super) fn of<T>(&self, seeds: Vec<T>, has_other_work: bool) -> Vec<T> {
        let first = if has_other_work { self.index as usize } else { self.index as usize % seeds.len().max(1) };
        seeds.into_iter().skip(first).step_by(self.count as usize).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_divide_the_seeds_and_share_one_only_if_they_would_have_nothing() {
        let parts = |seeds: u8, has_other_work| {
            [0, 1, 2].map(|index| Share::new(index, 3, None).unwrap().of((0..seeds).collect(), has_other_work))
        };
        assert_eq!(parts(5, false), [vec![0, 3], vec![1, 4], vec![2]]);
        assert_eq!(parts(2, true), [vec![0], vec![1], vec![]]);
        assert_eq!(parts(2, false), [[0], [1], [0]]);
    }
}
