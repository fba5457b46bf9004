//! Carries out what the user wants.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use sherlock_engine::{Exhibit, Finding, Label, Order};

use super::{App, Dialog, Effect, Exit, Product};
use crate::campaigns::{Form, installed_analyzers};
use crate::helpers::{Helper, Purpose, option};
use crate::intent::Intent;
use crate::text;
use crate::widgets::Field;

impl App {
    pub(super) fn act(&mut self, intent: Intent) -> Result<Option<Effect>> {
        match intent {
            Intent::Confirm(question, intent) => self.dialog = Some(Dialog::Confirm(question, *intent)),
            Intent::Menu(menu) => self.dialog = Some(Dialog::Menu(menu)),
            Intent::Sort(column) => self.window().sort_by(column),
            Intent::Filter(choice) => self.window().filter_by(choice),
            Intent::Order(campaigns, order) => self.give_orders(&campaigns, order)?,
            Intent::NewCampaign(like) => {
                self.dialog = Some(Dialog::Form(Form::new(like.as_deref(), installed_analyzers()).into()))
            }
            Intent::RunConfiguration => self.run_configuration()?,
            Intent::Label(finding, label) => self.triage(finding, Some(label), None)?,
            Intent::Note(finding) => {
                self.dialog = Some(Dialog::Note(finding.clone(), finding.triage.note.clone().into()))
            }
            Intent::AskForOriginal(finding, offer) => self.dialog = Some(Dialog::Original(finding, offer.into())),
            Intent::Split(finding, example) => {
                let new = self.store.split(finding.id, example)?;
                self.report(Ok(format!(
                    "That example is now finding {new}. = makes it a duplicate of {}.",
                    finding.id
                )));
                self.refresh();
                self.triage.select(&self.store.finding(new)?);
            }
            Intent::Undo => self.undo()?,
            Intent::Recheck(finding) => self.recheck(finding)?,
            Intent::Reduce(finding) => match self.reduction().map(|(id, _)| id) {
                Some(id) => {
                    let question = format!("Stop reducing finding {id}, and keep its best result?");
                    self.dialog = Some(Dialog::Confirm(question, Intent::StopReducing));
                }
                None => self.start(&["min", "--with=creduce", &finding.id.to_string()], Purpose::Reduce(finding))?,
            },
            Intent::StopReducing => self.reduction().into_iter().for_each(|(_, helper)| helper.interrupt()),
            Intent::WriteReport(finding) => {
                self.start(&["report", &finding.id.to_string()], Purpose::Report(finding))?
            }
            Intent::Copy(finding) => {
                let report = finding.report_text()?;
                let (id, hint) = (finding.id, if finding.draft().exists() { "" } else { " w writes the one to file." });
                self.report(Ok(format!("Sent the report of finding {id} to the terminal's clipboard.{hint}")));
                return Ok(Some(Effect::Copy(report)));
            }
            Intent::Edit(finding) => {
                if !finding.draft().exists() {
                    finding.write_draft(&finding.report_text()?)?;
                }
                return Ok(Some(Effect::Edit(finding.draft())));
            }
            Intent::Export(finding) => {
                let folder = format!("exports/{}", finding.id);
                self.ask_for_folder(Product::RegressionTest(finding), &folder);
            }
            Intent::WriteSite if self.site_writer().is_some() => {
                let question = "Finish the site now, without the remaining releases and suspects?";
                self.dialog = Some(Dialog::Confirm(question.into(), Intent::FinishSite));
            }
            Intent::WriteSite => self.ask_for_folder(Product::Site, "site"),
            Intent::FinishSite => self.site_writer().into_iter().for_each(Helper::interrupt),
            Intent::StopAll => self.stop_all()?,
            Intent::StopAndQuit => {
                self.stop_all()?;
                self.exit = Some(Exit::Stopping(Instant::now()));
            }
        }
        Ok(None)
    }

    fn stop_all(&mut self) -> Result<()> {
        // A run that is only starting has no campaign to give an order to.
        self.helpers.iter().filter(|helper| helper.purpose.is_run()).for_each(Helper::interrupt);
        let alive = self.store.stop_all()?;
        self.report(Ok(format!("Stopping {}.", text::counted(alive as u64, "campaign"))));
        self.hurry();
        Ok(())
    }

    fn give_orders(&mut self, campaigns: &[String], order: Order) -> Result<()> {
        campaigns.iter().try_for_each(|campaign| self.store.give_order(campaign, order))?;
        let doing = match order {
            Order::Pause => "Pausing",
            Order::Resume => "Resuming",
            _ => "Stopping",
        };
        let whom =
            if let [only] = campaigns { only.clone() } else { text::counted(campaigns.len() as u64, "campaign") };
        self.report(Ok(format!("{doing} {whom}.")));
        self.hurry();
        Ok(())
    }

    /// What is `None` stays as it is on disk, where someone else may just have changed it.
    pub(super) fn triage(&mut self, finding: Arc<Finding>, label: Option<Label>, note: Option<String>) -> Result<()> {
        let before = self.store.finding(finding.id)?;
        let done = label.map_or("has its note".into(), |label| format!("is labelled {}", label.name()));
        self.store.triage(finding.id, label.unwrap_or(before.triage.label), note)?;
        self.undoable.push(before.into());
        self.report(Ok(format!("Finding {} {done}. u undoes that.", finding.id)));
        self.refresh();
        Ok(())
    }

    pub(super) fn mark_duplicate(&mut self, finding: &Finding, typed: &str) -> Result<()> {
        let original = typed.trim().parse().ok().with_context(|| format!("`{typed}` is not the id of a finding"))?;
        let before = self.store.finding(finding.id)?;
        let (id, original) = self.store.mark_duplicate(finding.id, original, None)?;
        self.undoable.push(before.into());
        self.report(Ok(format!("Finding {id} is a duplicate of {original}. u undoes that.")));
        self.refresh();
        Ok(())
    }

    fn undo(&mut self) -> Result<()> {
        let before = self.undoable.pop().context("there is nothing to undo")?;
        // The label alone would keep an original that was named since.
        self.store.triage(before.id, Label::New, None)?;
        self.store.triage(before.id, before.triage.label, Some(before.triage.note.clone()))?;
        if let Some(original) = before.triage.duplicate_of {
            self.store.mark_duplicate(before.id, original, None)?;
        }
        self.report(Ok(format!(
            "Undone: finding {} is labelled {}, as before.",
            before.id,
            before.triage.label.name()
        )));
        self.refresh();
        self.triage.select(&before);
        Ok(())
    }

    fn recheck(&mut self, finding: Arc<Finding>) -> Result<()> {
        let Exhibit { adapter, program, .. } = Exhibit::of(&finding)?;
        let mut arguments = vec![OsString::from("check")];
        // On another machine, the usual binary has to do.
        arguments.extend(program.exists().then(|| option("--bin", program)));
        arguments.extend(["--".into(), adapter.into(), finding.folder.clone().into()]);
        self.triage.rechecks.remove(&finding.id);
        self.helpers.push(Helper::start(&self.options, arguments, Purpose::Recheck(finding))?);
        Ok(())
    }

    fn start(&mut self, arguments: &[&str], purpose: Purpose) -> Result<()> {
        self.helpers.push(Helper::start(&self.options, arguments.iter().map(OsString::from).collect(), purpose)?);
        Ok(())
    }

    /// `offer` is relative to the output folder.
    fn ask_for_folder(&mut self, product: Product, offer: &str) {
        let offer = Field::offering(&self.options.out.join(offer).to_string_lossy());
        self.dialog = Some(Dialog::Folder(product, offer));
    }

    pub(super) fn write_into(&mut self, product: &Product, folder: &Path) -> Result<()> {
        // The user is told a path that a browser or another terminal can open.
        let folder = std::path::absolute(folder).context("that needs the name of a folder")?;
        let (arguments, purpose) = match product {
            Product::Site => (vec!["report".into(), option("--html", folder)], Purpose::Site),
            Product::RegressionTest(finding) => {
                let arguments = vec!["export".into(), finding.id.to_string().into(), option("--to", folder)];
                (arguments, Purpose::Export(finding.clone()))
            }
        };
        self.helpers.push(Helper::start(&self.options, arguments, purpose)?);
        Ok(())
    }

    fn site_writer(&self) -> Option<&Helper> {
        self.helpers.iter().find(|helper| matches!(helper.purpose, Purpose::Site))
    }

    /// There is one at a time, since it takes every core.
    fn reduction(&self) -> Option<(u64, &Helper)> {
        self.helpers.iter().find_map(|helper| match &helper.purpose {
            Purpose::Reduce(finding) => Some((finding.id, helper)),
            _ => None,
        })
    }
}
