//! `out.csv`: a row for each iteration, with the original tool's columns first.

use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use csv::{QuoteStyle, WriterBuilder};

use super::files::Lock;

/// Another run holds the lock for milliseconds. A spreadsheet may hold it all day.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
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

/// Spells out control characters, and puts `'` before whatever a spreadsheet could take for a formula.
fn as_text(cell: &str) -> String {
    let mut text = String::new();
    for character in cell.chars() {
        // A spreadsheet that splits only at semicolons pays no heed to quotes in the middle of a line.
        if "=+-@".contains(character) && (text.is_empty() || text.ends_with(';')) {
            text.push('\'');
        }
        // A line break is safe, since the cell is then quoted.
        if character.is_control() && character != '\n' {
            text.extend(character.escape_default());
        } else {
            text.push(character);
        }
    }
    text
}

/// Returns false, and writes nothing, if another holds the file's lock.
pub(super) fn append(folder: &Path, rows: &[Row], insists: bool) -> Result<bool> {
    let path = folder.join("out.csv");
    let started = Instant::now();
    let Some(lock) = Lock::wait_until(&path, || !insists || started.elapsed() > LONGEST_WAIT)? else {
        return Ok(false);
    };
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
        for cells in rows.iter().map(Row::cells) {
            // Many spreadsheets split at semicolons too.
            let has_semicolon = cells.iter().any(|cell| cell.contains(';'));
            let style = if has_semicolon { QuoteStyle::NonNumeric } else { QuoteStyle::Necessary };
            let mut writer = WriterBuilder::new().quote_style(style).from_writer(&mut bytes);
            writer.write_record(cells.iter().take(width))?;
            writer.flush()?;
        }
        // On a full disk, no part of a row stays.
        Ok(file.write_all(&bytes).inspect_err(|_| drop(file.set_len(length)))?)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))?;
    Ok(true)
}
