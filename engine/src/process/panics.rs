//! Turns a panic into an error, so that it costs only the work at hand.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;

/// The error for a fault of Sherlock's own.
#[derive(Debug)]
pub struct Panicked(String);

impl std::fmt::Display for Panicked {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "a fault in Sherlock itself: {}", self.0)
    }
}

impl std::error::Error for Panicked {}

/// The caller must not go on with anything that `work` may have left half changed.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Panicked(message.unwrap_or("it gave no message").to_owned()).into())
    })
}
