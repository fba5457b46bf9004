//! All that reaches the user's terminal: results on standard output, the rest on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tracing::Level;

/// How often a pipe gets a line of progress.
const PIPE_INTERVAL: Duration = Duration::from_secs(5);

/// Draws nothing unless standard error is a terminal.
static PROGRESS_LINE: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{wide_msg}").unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::no_length().with_style(style)
});

/// Seeds, file names and analyzers' output may hold escape sequences; they are shown, not obeyed.
pub fn printable(text: &str) -> String {
    // Line breaks and tabs are the only controls that a terminal's text may keep.
    let line = |line: &str| Vec::from_iter(line.split('\t').map(sherlock_ui::printable)).join("\t");
    Vec::from_iter(text.split('\n').map(line)).join("\n")
}

pub fn print(text: &str) -> Result<()> {
    Ok(PROGRESS_LINE.suspend(|| writeln!(io::stdout(), "{}", printable(text.trim_end())))?)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)?)
}

/// Pads each column but the last to its widest cell.
pub fn print_table<const WIDTH: usize>(
    header: [&str; WIDTH],
    rows: impl Iterator<Item = [String; WIDTH]>,
) -> Result<()> {
    let one_line = |cell: String| printable(&cell).replace('\n', "\\n").replace('\t', "\\t");
    let rows: Vec<_> = std::iter::once(header.map(str::to_owned)).chain(rows.map(|row| row.map(one_line))).collect();
    let widths: [usize; WIDTH] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    rows.iter().try_for_each(|row| {
        print(&row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>())
    })
}

pub fn say(text: &str) {
    PROGRESS_LINE.suspend(|| drop(writeln!(io::stderr(), "{}", printable(text.trim_end()))));
}

/// One line that is redrawn on a terminal, and repeated now and then in a pipe.
pub struct Progress {
    last_line: Mutex<Instant>,
    pipe_interval: Duration,
}

impl Progress {
    pub fn start() -> Self {
        Self { last_line: Mutex::new(Instant::now()), pipe_interval: PIPE_INTERVAL }
    }

    /// For lines that are rare, so that a pipe should get each.
    pub fn of_every_step() -> Self {
        Self { last_line: Mutex::new(Instant::now()), pipe_interval: Duration::ZERO }
    }

    pub fn show(&self, line: &str) {
        let mut last_line = self.last_line.lock().unwrap_or_else(PoisonError::into_inner);
        if io::stderr().is_terminal() && !PROGRESS_LINE.is_hidden() {
            PROGRESS_LINE.set_message(printable(line));
        } else if last_line.elapsed() >= self.pipe_interval {
            *last_line = Instant::now();
            say(line);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        PROGRESS_LINE.finish_and_clear();
    }
}

/// `1 bug`, `2 bugs`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `1200/4800 (25%)`.
pub fn blocks(seen: u64, total: u64) -> String {
    format!("{seen}/{total} ({}%)", 100 * seen / total.max(1))
}

pub fn seconds(seconds: f64) -> String {
    humantime::format_duration(Duration::from_secs(seconds as u64)).to_string()
}

struct Log;

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        say(&String::from_utf8_lossy(line));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start_logging(quiet: bool) {
    let logger = tracing_subscriber::fmt().with_writer(|| Log).with_target(false).with_level(false);
    match std::env::var("SHERLOCK_LOG").ok().and_then(|level| level.parse::<Level>().ok()) {
        Some(level) => logger.with_max_level(level).with_timer(tracing_subscriber::fmt::time::uptime()).init(),
        None => logger.with_max_level(if quiet { Level::WARN } else { Level::INFO }).without_time().init(),
    }
}
