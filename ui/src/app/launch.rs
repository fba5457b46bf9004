//! Starts runs, and takes in what helpers bring.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

use super::{App, Dialog};
use crate::campaigns::Form;
use crate::helpers::{Ended, Helper, Purpose, option};

/// The exit codes of `sherlock check`.
const VIOLATED: i32 = 0;
const HOLDS: i32 = 17;

impl App {
    fn config_file(&self) -> PathBuf {
        self.options.config.clone().unwrap_or("sherlock.toml".into())
    }

    /// Since the last call.
    pub(super) fn config_was_saved(&mut self) -> bool {
        let now = self.config_file().metadata().and_then(|metadata| metadata.modified()).ok();
        now.is_some() && std::mem::replace(&mut self.config_modified, now) != now
    }

    /// Whether some run takes up the changes to the file by itself.
    pub(super) fn is_config_followed(&self) -> bool {
        let file = self.config_file().canonicalize().or_else(|_| std::path::absolute(self.config_file())).ok();
        let is_it = |other: &String| Some(std::fs::canonicalize(other).unwrap_or(other.into())) == file;
        self.helpers.iter().any(|helper| matches!(helper.purpose, Purpose::RunConfiguration))
            || self.alive().any(|status| status.config.as_ref().is_some_and(is_it))
    }

    pub(super) fn follow_config(&mut self) {
        let may_start = !self.options.only_attach && self.exit.is_none();
        if self.config_was_saved() && may_start && !self.is_config_followed() {
            self.message = None;
            self.run_configuration().err().into_iter().for_each(|error| self.report(Err(error)));
        }
    }

    pub(super) fn run_configuration(&mut self) -> Result<()> {
        let file = self.config_file();
        ensure!(!self.is_config_followed(), "those campaigns were started already; n starts a single one");
        let which = if file.exists() { option("--config", file) } else { "--all".into() };
        self.start_run(vec!["run".into(), "--quiet".into(), which], Purpose::RunConfiguration)
    }

    pub(super) fn run_form(&mut self, form: Box<Form>) -> Result<()> {
        self.start_run(form.arguments(), Purpose::RunForm(form))
    }

    fn start_run(&mut self, arguments: Vec<std::ffi::OsString>, purpose: Purpose) -> Result<()> {
        self.helpers.push(Helper::start(&self.options, arguments, purpose)?);
        (self.starting_since, self.campaigns.is_starting) = (Some((self.clock)()), true);
        self.hurry();
        Ok(())
    }

    pub(super) fn notice_new_campaigns(&mut self) {
        let newest = self.starting_since.and_then(|since| {
            self.statuses.iter().find(|status| status.resumed_at.unwrap_or(status.started_at) >= since)
        });
        if let Some(status) = newest {
            self.campaigns.select(status);
            (self.starting_since, self.campaigns.is_starting) = (None, false);
        }
    }

    /// Returns whether any has ended.
    pub(super) fn hear_helpers(&mut self) -> bool {
        let ended: Vec<Ended> = self.helpers.extract_if(.., Helper::listen).map(Helper::wait).collect();
        let has_ended = !ended.is_empty();
        ended.into_iter().for_each(|ended| self.take_result(ended));
        has_ended
    }

    fn take_result(&mut self, Ended { purpose, code, output, progress, error }: Ended) {
        if purpose.is_run() {
            (self.starting_since, self.campaigns.is_starting) = (None, false);
        }
        let said = output.trim();
        let failure =
            || anyhow!(error.clone().or(said.lines().last().map(Into::into)).unwrap_or("`sherlock` was killed".into()));
        let result = match (purpose, code) {
            // With or without a bug.
            (Purpose::RunConfiguration | Purpose::RunForm(_), Some(0 | 2)) => return,
            (Purpose::RunForm(mut form), _) if self.dialog.is_none() && self.exit.is_none() => {
                form.error = Some(failure().to_string());
                self.dialog = Some(Dialog::Form(form));
                return;
            }
            (Purpose::Recheck(finding), Some(code @ (VIOLATED | HOLDS))) => {
                let verdict = if code == VIOLATED { "the bug is still there" } else { "the bug is gone" };
                let why = said.split_once(": ").map_or(said, |(_, why)| why);
                self.triage.rechecks.insert(finding.id, format!("{verdict}: {why}"));
                Ok(format!("Finding {}: {verdict}.", finding.id))
            }
            // It was stopped before it had anything.
            (Purpose::Reduce(finding), Some(0) | None) if said.is_empty() => {
                Ok(format!("Finding {} is unchanged.", finding.id))
            }
            (Purpose::Reduce(_), Some(0)) => Ok(said.to_owned()),
            (Purpose::Reduce(_), _) if !said.is_empty() => Err(anyhow!(said.to_owned())),
            (Purpose::Report(finding), Some(0)) => finding
                .write_draft(&output)
                .map(|()| format!("Wrote {}. y copies it, and e edits it.", finding.draft().display())),
            // It has said where the test is, and perhaps why that is not to be trusted.
            (Purpose::Export(finding), Some(0)) => {
                return self.announce(format!("Exported finding {}.{progress}", finding.id));
            }
            (Purpose::Site, Some(0)) => {
                // Its first line says where the site is, and any other what that lacks.
                let news = said.split_once('\n').map(|(wrote, _)| format!("{wrote} It says what it leaves out."));
                return self.announce(news.unwrap_or(said.to_owned()));
            }
            _ => Err(failure()),
        };
        self.report(result);
    }
}
