//! A run in a few lines: as Markdown for a pull request, and plain for a terminal.

use super::{CampaignReport, RunReport};
use crate::report::Exhibit;
use crate::report::escape::{fenced, plain, without_controls};
use crate::report::sentences::sentences;
use crate::store::Finding;

/// A comment on a pull request has a limit on its size, and its reader a lower one.
const MOST_ROWS: usize = 20;
const MOST_PROGRAMS: usize = 3;
const LONGEST_PROGRAM: usize = 40;

impl RunReport {
    pub fn markdown(&self) -> String {
        let mut parts = Vec::from_iter(self.campaigns.iter().flat_map(markdown_of));
        if let Some(error) = &self.error {
            parts.extend(["## Sherlock could not test the analyzer".to_owned(), fenced("", error)]);
        }
        without_controls(&(parts.join("\n\n") + "\n"))
    }

    /// What the campaigns with a baseline have come to. It is empty without one.
    pub fn comparison(&self) -> String {
        let mut lines = Vec::new();
        for campaign in self.campaigns.iter().filter(|campaign| campaign.baseline.is_some()) {
            lines.push(format!("{}: {}.", campaign.subject(), campaign.result()));
            for (heading, findings) in campaign.groups() {
                lines.push(format!("{heading}:"));
                for Finding { id, record, .. } in findings {
                    lines.push(format!("  {id}  {}  {}", record.kind.name(), record.headline()));
                }
            }
            lines.extend(campaign.remarks());
        }
        lines.join("\n")
    }
}

fn markdown_of(campaign: &CampaignReport) -> Vec<String> {
    let mut parts = vec![
        format!("## Sherlock: {} in {}", campaign.result(), plain(&campaign.subject())),
        format!(
            "It checked {} verdicts in {:.0} s, with the random seed {}.",
            campaign.verdicts, campaign.seconds, campaign.status.random_seed
        ),
    ];
    for (heading, findings) in campaign.groups() {
        let mut table = format!("### {heading}\n\n| Finding | Kind | Lines | What |\n|---|---|---|---|");
        for Finding { id, record, .. } in findings.iter().take(MOST_ROWS) {
            table += &format!("\n| {id} | {} | {} | {} |", record.kind.name(), record.lines, plain(&record.headline()));
        }
        parts.push(table);
        if findings.len() > MOST_ROWS {
            parts.push(format!("{} lists all {}.", campaign.hint("summary"), findings.len()));
        }
    }
    let short = campaign.failing.iter().filter(|finding| finding.record.lines <= LONGEST_PROGRAM);
    parts.extend(short.take(MOST_PROGRAMS).filter_map(|finding| program_of(finding, campaign)));
    parts.extend(campaign.remarks());
    parts
}

/// `None` if its folder has gone meanwhile.
fn program_of(finding: &Finding, campaign: &CampaignReport) -> Option<String> {
    let (exhibit, id) = (Exhibit::of(finding).ok()?, finding.id);
    let language = if finding.record.is_of_diagram() { "" } else { "c" };
    Some(format!(
        "### Finding {id}\n\n{}\n\n{}\n\n{} has the command and the evidence.",
        fenced(language, &exhibit.transformed.text),
        fenced("", &sentences(&finding.record).in_brief),
        campaign.hint(&format!("report {id}")),
    ))
}
