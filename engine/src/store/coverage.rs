//! `coverage.json` and `corpus/`: the blocks that a campaign has reached, and the programs that reach them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::BString;
use serde::{Deserialize, Serialize};

use super::task::{Task, plain_name};
use super::{FORMAT, Store, files};
use crate::coverage::Block;

pub(super) const COVERAGE: &str = "coverage.json";
const CORPUS: &str = "corpus";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StoredCoverage {
    format: u32,
    pub analyzer: String,
    pub version: String,
    pub code: TracedCode,
    pub seen: Vec<Block>,
    /// Whether the programs that reached those were offered to the corpus.
    #[serde(default)]
    pub is_guided: bool,
    pub corpus: Vec<StoredProgram>,
}

/// What the numbers of blocks refer to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TracedCode {
    pub digest: String,
    /// There are none for the edges of AFL++.
    pub files: Vec<String>,
    /// The pattern of the symbols that count.
    pub functions: Option<String>,
    pub blocks: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredProgram {
    pub file: String,
    /// The task in whose corpus the file is, if that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lender: Option<String>,
    pub options: Vec<Vec<String>>,
    /// Those that no smaller program is known to reach. There are none until this build has run it.
    pub blocks: Vec<Block>,
    /// How many it was the first to reach.
    pub discoveries: u32,
    pub prospect: Prospect,
}

/// Whether a program of the corpus is due a visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Prospect {
    Unvisited,
    Visited,
    /// A visit would show little but the crashes that mutants show sooner.
    NoWitnesses,
}

impl StoredCoverage {
    pub fn new(
        analyzer: &str,
        version: &str,
        code: TracedCode,
        seen: Vec<Block>,
        is_guided: bool,
        corpus: Vec<StoredProgram>,
    ) -> Self {
        Self {
            format: FORMAT,
            analyzer: analyzer.to_owned(),
            version: version.to_owned(),
            code,
            seen,
            is_guided,
            corpus,
        }
    }
}

impl StoredProgram {
    pub fn file_name(key: u64) -> String {
        format!("{key:016x}.c")
    }

    /// To show for it. It is relative to its campaign's folder.
    pub fn path(key: u64) -> PathBuf {
        Path::new(CORPUS).join(Self::file_name(key))
    }
}

/// The names of the files that a campaign has written there. Any other is the user's.
fn programs_in(corpus: &Path) -> Result<BTreeSet<String>> {
    let is_a_key = |stem: &str| stem.len() == 16 && stem.bytes().all(|digit| digit.is_ascii_hexdigit());
    let names = files::entries(corpus)?.into_iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
    Ok(names.filter(|name| name.strip_suffix(".c").is_some_and(is_a_key)).collect())
}

impl Store {
    /// `None` if that campaign has recorded none, or if the file is damaged.
    pub(crate) fn coverage_of(&self, campaign: &str) -> Result<Option<StoredCoverage>> {
        files::unless_malformed(files::read_versioned(&self.campaigns().join(campaign).join(COVERAGE)))
    }

    /// For a campaign whose `coverage.json` is gone or damaged. The programs have lost their options and their blocks.
    pub(crate) fn corpus_without_its_list(&self, campaign: &str) -> Result<StoredCoverage> {
        let unlisted = |file| StoredProgram {
            file,
            lender: None,
            options: Vec::new(),
            blocks: Vec::new(),
            discoveries: 0,
            prospect: Prospect::NoWitnesses,
        };
        let corpus = programs_in(&self.campaigns().join(campaign).join(CORPUS))?.into_iter().map(unlisted).collect();
        Ok(StoredCoverage { corpus, ..StoredCoverage::default() })
    }

    /// The text of a program in that campaign's list. `None` if its file is gone.
    pub(crate) fn corpus_text(&self, campaign: &str, program: &StoredProgram) -> Result<Option<BString>> {
        let holder = program.lender.as_deref().unwrap_or(campaign);
        let is_plain = |name: &str| name.split('@').all(|part| plain_name(part) == part);
        if !is_plain(holder) || !is_plain(&program.file) {
            return Ok(None);
        }
        Ok(files::read(&self.campaigns().join(holder).join(CORPUS).join(&program.file))?.map(BString::from))
    }
}

impl Task {
    /// `texts` has each program of the list that is not borrowed, by the name of its file.
    ///
    /// The list never names a file that is not there yet, and a file goes only once the list is rid of it.
    pub fn write_coverage(&self, coverage: &StoredCoverage, texts: &[(String, &[u8])]) -> Result<()> {
        let folder = self.folder().join(CORPUS);
        let mut stale = programs_in(&folder)?;
        for (name, text) in texts {
            if !stale.remove(name) {
                files::write_in_passing(&folder.join(name), text)?;
            }
        }
        files::write(&self.folder().join(COVERAGE), &serde_json::to_vec(coverage)?)?;
        // One that stays is only in the way.
        stale.iter().for_each(|name| drop(std::fs::remove_file(folder.join(name))));
        Ok(())
    }
}
