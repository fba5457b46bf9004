//! Keeps a reduction from sliding to another bug, and passes on the other bugs that its steps come across.
//!
//! A step that makes a variable an `int`, say, may leave it compared with an unsigned constant. If the analyzer is
//! wrong about that conversion too, the bug that was being reduced is no longer needed, and would be reduced away.

use std::collections::HashSet;

use anyhow::Result;

use super::reducer::LONG_TEXT;
use crate::c::{Trigger, Triggers};
use crate::interrogate::Claim;
use crate::question::Transformation;
use crate::trial::draft::Draft;
use crate::trial::triggers::triggers_in;
use crate::trial::{Dismissal, ProgramCase, Reason};

pub struct SlideGuard<'a> {
    on_other_bug: &'a dyn Fn(ProgramCase),
    /// A crash that keeps its message is the same crash.
    is_a_crash: bool,
    /// What it has passed on already.
    crashes: HashSet<String>,
    triggers: HashSet<Triggers>,
}

impl<'a> SlideGuard<'a> {
    pub fn new(claim: &Claim, on_other_bug: &'a dyn Fn(ProgramCase)) -> Self {
        let (crashes, triggers) = Default::default();
        Self { on_other_bug, is_a_crash: matches!(claim, Claim::Crash(_)), crashes, triggers }
    }

    /// For a step after which the analyzer is still wrong: whether it has brought in a telling trigger.
    pub fn refuses(&mut self, before: &Draft, after: &Draft, case: &ProgramCase) -> Result<bool> {
        // A long text has nearly every trigger, and its steps only delete.
        if before.text.len() > LONG_TEXT || before.text == after.text {
            return Ok(false);
        }
        let mut new = &triggers_in(&after.text)? - &triggers_in(&before.text)?;
        new.retain(Trigger::is_telling);
        if new.is_empty() {
            return Ok(false);
        }
        if !self.is_a_crash && self.triggers.insert(new) {
            (self.on_other_bug)(case.clone());
        }
        Ok(true)
    }

    /// For a step that has lost the bug.
    pub fn note_failure(&mut self, case: &ProgramCase, dismissal: &Dismissal) {
        let Some(message) = dismissal.detail.as_ref().filter(|_| dismissal.reason == Reason::OtherCrash) else {
            return;
        };
        if case.pair.obeys(Transformation::Strengthen) && self.crashes.insert(message.clone()) {
            let pair = case.shown_pair().into_owned();
            (self.on_other_bug)(ProgramCase { claim: Claim::Crash(message.clone()), pair, ..case.clone() });
        }
    }
}
