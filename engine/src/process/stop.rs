//! The order to stop, passed from a run to its campaigns and on to their children.

use tokio_util::sync::CancellationToken;

#[derive(Clone, Debug, Default)]
pub struct Stop(CancellationToken);

/// The error with which work unwinds when it is told to stop.
#[derive(Debug)]
pub struct Stopped;

impl Stop {
    /// A stop that can be raised alone, and is also raised with this one.
    pub(crate) fn child(&self) -> Self {
        Self(self.0.child_token())
    }

    pub fn raise(&self) {
        self.0.cancel();
    }

    pub fn is_raised(&self) -> bool {
        self.0.is_cancelled()
    }

    pub(crate) async fn raised(&self) {
        self.0.cancelled().await;
    }

    pub(crate) fn check(&self) -> Result<(), Stopped> {
        if self.is_raised() { Err(Stopped) } else { Ok(()) }
    }
}

impl std::fmt::Display for Stopped {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("stopped")
    }
}

impl std::error::Error for Stopped {}
