//! `out.csv`: a row for each iteration, with the original tool's columns first.

use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::files::Lock;

const ORIGINAL_HEADER: &str = "directory,file,Seed,pool size,prev id,transformation type,id,#failing assertions,\
    #assertions,#assumptions,analyzer time,elapsed time,transformation chain,transformation accept,PASS/FAIL";
const OUR_COLUMNS: &str = ",analyzer,outcome,suspicion,options";

#[derive(Clone, Debug)]
pub struct Row {
    pub seed: PathBuf,
    pub random_seed: u64,
    pub pool_size: usize,
    pub parent: u64,
    pub transformation: &'static str,
    pub id: u64,
    /// `None` if the analyzer gave no answer.
    pub failing: Option<usize>,
    pub assertions: usize,
    pub assumptions: usize,
    pub analyzer_time: Duration,
    pub elapsed: Duration,
    pub chain: String,
    pub admission: &'static str,
    pub is_hit: bool,
    pub analyzer: String,
    pub outcome: &'static str,
    /// What became of the suspicion, if there was one.
    pub suspicion: &'static str,
    pub options: String,
}

impl Row {
    fn cells(&self) -> [String; 19] {
        let directory = self.seed.parent().filter(|folder| !folder.as_os_str().is_empty());
        let result = match (self.is_hit, self.failing) {
            (true, _) => "FAIL",
            (false, Some(_)) => "PASS",
            (false, None) => "ERR",
        };
        [
            as_text(&directory.map_or(".".into(), |folder| folder.to_string_lossy())),
            as_text(&self.seed.file_name().unwrap_or_default().to_string_lossy()),
            self.random_seed.to_string(),
            self.pool_size.to_string(),
            self.parent.to_string(),
            self.transformation.to_owned(),
            self.id.to_string(),
            self.failing.map_or("?".into(), |count| count.to_string()),
            self.assertions.to_string(),
            self.assumptions.to_string(),
            format!("{:.6}", self.analyzer_time.as_secs_f64()),
            format!("{:.6}", self.elapsed.as_secs_f64()),
            self.chain.clone(),
            self.admission.to_owned(),
            result.to_owned(),
            as_text(&self.analyzer),
            self.outcome.to_owned(),
            self.suspicion.to_owned(),
            as_text(&self.options),
        ]
    }
}

/// A spreadsheet would take a cell that starts with one of these for a formula.
fn as_text(cell: &str) -> String {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}") } else { cell.to_owned() }
}

pub(super) fn append(folder: &Path, rows: &[Row]) -> Result<()> {
    let path = folder.join("out.csv");
    let lock = Lock::wait_for(&path)?;
    let attempt = || -> Result<()> {
        let (mut file, mut bytes) = (lock.file(), Vec::new());
        let header = format!("{ORIGINAL_HEADER}{OUR_COLUMNS}");
        let (mut start, mut last) = (vec![0; header.len() + 4], [b'\n']);
        file.read_at(&mut start, 0)?;
        let length = file.metadata()?.len();
        file.read_at(&mut last, length.saturating_sub(1))?;
        match (length, last) {
            (0, _) => writeln!(bytes, "{header}")?,
            (_, [b'\n']) => {}
            _ => bytes.push(b'\n'),
        }
        // A file that the original tool began keeps its own columns.
        let is_ours = length == 0 || String::from_utf8_lossy(&start).contains(OUR_COLUMNS);
        let width = if is_ours { usize::MAX } else { ORIGINAL_HEADER.split(',').count() };
        let mut writer = csv::Writer::from_writer(bytes);
        for row in rows {
            writer.write_record(row.cells().iter().take(width))?;
        }
        // On a full disk, no part of a row stays.
        Ok(file.write_all(&writer.into_inner()?).inspect_err(|_| drop(file.set_len(length)))?)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}
