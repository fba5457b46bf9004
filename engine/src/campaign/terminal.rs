//! The scheduler's way to the user's terminal. Another thread does the writing, since a full pipe would block it.

use std::sync::mpsc::{self, Receiver, SyncSender};

use crate::store::Status;

/// Notices beyond so many are dropped. The campaigns' logs and status files have them all.
const MOST_WAITING_NOTICES: usize = 256;

pub enum Notice {
    Message(String),
    Warning(String),
    Progress(Vec<Status>),
}

#[derive(Clone)]
pub struct Terminal(SyncSender<Notice>);

impl Terminal {
    pub fn new() -> (Self, Receiver<Notice>) {
        let (sender, receiver) = mpsc::sync_channel(MOST_WAITING_NOTICES);
        (Self(sender), receiver)
    }

    pub fn send(&self, notice: Notice) {
        let _ = self.0.try_send(notice);
    }
}
