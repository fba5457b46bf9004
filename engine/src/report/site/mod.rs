//! All findings as a static web site, which needs no server and no network.

mod curves;
mod entry;
mod examination;
mod folder;
mod highlight;
mod listing;
mod plot;
mod render;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use crate::store::{Finding, Relations, Status, Store};
use entry::{Entry, Row};
pub use examination::{Examination, Gap};
use folder::Folder;
pub use highlight::{Highlight, highlight};
use plot::Plot;

/// An output folder at one moment, with what the site shows of it.
pub struct Contents {
    /// The bugs by their rank, and then what is set aside.
    pub pages: Vec<Page>,
    /// A sentence for each finding that could not be read.
    unreadable: Vec<String>,
    pending_hits: usize,
    campaigns: Vec<Status>,
    causes: Option<Plot>,
    coverage: Option<Plot>,
}

/// One finding's page.
pub struct Page {
    pub finding: Finding,
    pub examination: Examination,
    row: Row,
    entry: Entry,
}

/// What the first lines of the index say.
#[derive(Serialize)]
struct Overview {
    builds: BTreeSet<String>,
    campaigns: usize,
    is_running: bool,
    /// The time of all campaigns together.
    duration: String,
    execs: u64,
    written_at: String,
}

impl Contents {
    /// Runs no analyzer.
    pub fn read(store: &Store) -> Result<Self> {
        let (mut unlisted, findings) = (store.finding_ids()?, store.findings()?);
        let relations = Relations::among(&findings);
        let (mut pages, mut problems) = (Vec::new(), Vec::new());
        for finding in findings {
            unlisted.remove(&finding.id);
            match Entry::of(&finding) {
                Ok(entry) => {
                    let row = Row::of(&finding, &entry, &relations);
                    pages.push(Page { finding, examination: Examination::lacking(Gap::NotAskedFor), row, entry });
                }
                Err(error) => problems.push((finding.id, error)),
            }
        }
        problems.extend(unlisted.into_iter().filter_map(|id| Some((id, store.finding(id).err()?))));
        let left_out = |(id, error): (u64, anyhow::Error)| format!("Finding {id} is left out: {error}.");
        pages.sort_by_key(|page| !page.row.is_bug);
        let campaigns = store.statuses()?;
        Ok(Self {
            unreadable: problems.into_iter().map(left_out).collect(),
            pending_hits: store.pending_count()?,
            causes: curves::causes(&pages, &campaigns),
            coverage: curves::coverage(&campaigns),
            pages,
            campaigns,
        })
    }

    /// What the site lacks and why, in sentences.
    pub fn omissions(&self) -> Vec<String> {
        let mut omissions = self.unreadable.clone();
        omissions.extend(examination::omissions(self.pages.iter().map(|page| (page.finding.id, &page.examination))));
        if self.pending_hits > 0 {
            let hits = counted(self.pending_hits, "hit");
            omissions.push(format!("The list lacks {hits} that no run has reduced yet; see `sherlock min`."));
        }
        omissions
    }

    /// Returns the path of the index.
    pub fn write(&self, path: &Path) -> Result<PathBuf> {
        let ids: BTreeSet<u64> = self.pages.iter().map(|page| page.finding.id).collect();
        let (folder, templates) = (Folder::open(path, &ids)?, render::templates()?);
        let template = templates.get_template("finding.html")?;
        for (position, page) in self.pages.iter().enumerate() {
            let id_at = |position: Option<usize>| Some(self.pages.get(position?)?.finding.id);
            let text = template.render(context! {
                row => Serde(&page.row),
                entry => Serde(&page.entry),
                examination => Serde(page.examination.shown(&page.finding.record)),
                previous => id_at(position.checked_sub(1)),
                next => id_at(Some(position + 1)),
            })?;
            folder.write_page(page.finding.id, &text)?;
        }
        let index = templates.get_template("index.html")?.render(context! {
            overview => Serde(self.overview()),
            rows => Serde(Vec::from_iter(self.pages.iter().map(|page| &page.row))),
            causes => Serde(&self.causes),
            coverage => Serde(&self.coverage),
            omissions => self.omissions(),
        })?;
        folder.finish(&index)
    }

    fn overview(&self) -> Overview {
        let tested = self.campaigns.iter().map(|status| build_name(&status.analyzer, &status.version));
        Overview {
            builds: tested.chain(self.pages.iter().map(|page| page.row.build.clone())).collect(),
            campaigns: self.campaigns.len(),
            is_running: self.campaigns.iter().any(|status| status.state.is_alive()),
            duration: plot::duration(self.campaigns.iter().map(Status::elapsed_s).sum()),
            execs: self.campaigns.iter().map(|status| status.execs).sum(),
            written_at: date(SystemTime::now()),
        }
    }
}

fn build_name(analyzer: &str, version: &str) -> String {
    format!("{analyzer} {version}")
}

/// `1 bug`, `2,000 bugs`.
fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

/// With commas between the thousands.
fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// Such as `2027-01-02 03:04 UTC`.
fn date(time: SystemTime) -> String {
    format!("{:.16} UTC", humantime::format_rfc3339_seconds(time).to_string().replace('T', " "))
}
