//! Tries each check that the adapter claims on the plainest program with its fault, and all of them on one without.

use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;

use super::{Calibration, Flaw};
use crate::analyzer::{Analyzer, Reply, Setting};
use crate::process::Context;
use crate::property::{self, PLAIN_DECLARATIONS, Property, traits};
use crate::question::Listing;

pub const SAFE_PROGRAM: &str = "a safe program";

fn program(body: &str) -> Listing {
    Listing::marked(&format!(
        "int __VERIFIER_nondet_int(void);\nvoid *malloc(__SIZE_TYPE__);\nvoid free(void *);\nint main(void) {{\n  \
         {PLAIN_DECLARATIONS}\n  int *p = malloc(sizeof *p);\n  if (!p) return 0;\n  {body}\n  free(p);\n  \
         return a[0] + rows[0][0] + (q != 0) + (i > 0);\n}}\n"
    ))
}

impl Analyzer {
    /// Those that are calibrated at the start, or else the others.
    pub fn calibrate_checks(&self, at_the_start: bool, limit: Duration, context: &Context) -> Result<Calibration> {
        let setting = Setting::fixed(Vec::new());
        let mut claims = self.claims(&setting);
        claims.retain(|property| self.is_calibrated_at_the_start(property) == at_the_start);
        for property in self.not_shown_together(&claims.finds, &claims.places, limit, context)? {
            if let Err(flaw) = self.calibrate_check(property, &setting, limit, context)? {
                return Ok(Err(flaw));
            }
        }
        if claims.all().is_empty() || self.waives(SAFE_PROGRAM) {
            return Ok(Ok(()));
        }
        let exec = self.ask_about_checks(&program("*p = 1;"), &claims.all(), &setting, limit, context)?;
        let problem = match &exec.reply {
            Reply::Answered(answer) if !answer.calls_safe() => "it is read as unsafe".to_owned(),
            Reply::Refused => format!("it fails: {}", exec.complaint()),
            _ => return Ok(Ok(())),
        };
        Ok(Err(Flaw::new(problem, self, &exec, None).in_check(SAFE_PROGRAM)))
    }

    /// One exec, with each fault on a line and a path of its own, spares most of the checks one of their own.
    fn not_shown_together(
        &self,
        claimed: &[Property],
        placed: &[Property],
        limit: Duration,
        context: &Context,
    ) -> Result<Vec<Property>> {
        let together = Vec::from_iter(claimed.iter().copied().filter(|property| placed.contains(property)));
        let branch = |fault: &str| format!("if (__VERIFIER_nondet_int()) {{ {fault} free(p); return i > 0; }}");
        let branches = together.iter().flat_map(|property| traits(*property).plainest).map(|fault| branch(fault));
        let listing = program(&Vec::from_iter(branches).join("\n  "));
        let mut alarmed = Vec::new();
        if !together.is_empty()
            && let Reply::Answered(answer) =
                self.ask_about_checks(&listing, &together, &Setting::fixed(Vec::new()), limit, context)?.reply
        {
            alarmed.extend(answer.failed_checks.iter().filter_map(|failed| listing.code.lines().nth(failed.line?)));
        }
        let is_shown = |fault: &&str| alarmed.iter().any(|line| line.contains_str(branch(fault)));
        Ok(claimed.iter().copied().filter(|property| !traits(*property).plainest.iter().all(is_shown)).collect())
    }

    /// Whether it reports the plainest faults of this kind under `setting`.
    pub fn calibrate_check(
        &self,
        property: Property,
        setting: &Setting,
        limit: Duration,
        context: &Context,
    ) -> Result<Calibration> {
        let property::Traits { words, plainest, .. } = traits(property);
        for fault in plainest.iter().filter(|_| !self.waives(words)) {
            let exec = self.ask_about_checks(&program(fault), &[property], setting, limit, context)?;
            let problem = match &exec.reply {
                Reply::Answered(answer) if answer.calls_safe() => {
                    format!("`{fault}` gets no alarm that the adapter knows")
                }
                Reply::Refused => format!("it fails: {}", exec.complaint()),
                _ => continue,
            };
            return Ok(Err(Flaw::new(problem, self, &exec, None).in_check(words)));
        }
        Ok(Ok(()))
    }
}
