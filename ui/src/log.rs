//! Window 4: the campaigns' logs and our own, merged by time.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::widgets::Paragraph;
use tracing::Dispatch;

use crate::intent::{Hint, Intent, Window};
use crate::theme;
use crate::widgets::{self, Cell, Column, Table};

const MOST_OWN_LINES: usize = 1000;

/// Where tracing-subscriber writes while the screen is ours.
#[derive(Clone, Default)]
pub struct OwnLog(Arc<Mutex<Vec<String>>>);

impl OwnLog {
    pub fn subscriber(&self) -> Dispatch {
        let log = self.clone();
        tracing_subscriber::fmt().with_writer(move || log.clone()).with_target(false).finish().into()
    }

    pub fn take_lines(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Write for OwnLog {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(String::from_utf8_lossy(line).trim_end().into());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// As in RFC 3339, which sorts as text.
    time: String,
    source: String,
    pub is_warning: bool,
    pub message: String,
}

impl Entry {
    pub fn of(source: &str, line: &str) -> Self {
        let (time, rest) = line.split_once(' ').unwrap_or(("", line));
        let (level, message) = rest.trim_start().split_once(' ').unwrap_or(("", rest));
        Self { time: time.into(), source: source.into(), is_warning: level != "INFO", message: message.into() }
    }

    fn message(&self) -> Cell {
        match self.is_warning {
            true => Cell::Text(format!("warning: {}", self.message), theme::BAD),
            false => Cell::text(&self.message),
        }
    }
}

const COLUMNS: &[Column<Entry>] = &[
    Column { title: "DAY", width: 10, from: 120, cell: |entry| Cell::text(entry.time.get(..10).unwrap_or_default()) },
    Column { title: "UTC", width: 8, from: 0, cell: |entry| Cell::text(entry.time.get(11..19).unwrap_or_default()) },
    Column { title: "CAMPAIGN", width: 13, from: 0, cell: |entry| Cell::text(&entry.source) },
    Column { title: "MESSAGE", width: 0, from: 0, cell: Entry::message },
];

pub struct Log {
    table: Table<Entry>,
    own: Vec<Arc<Entry>>,
    campaigns: Vec<Arc<Entry>>,
}

impl Log {
    pub fn new() -> Self {
        Self { table: Table::new(COLUMNS, Entry::eq), own: Vec::new(), campaigns: Vec::new() }
    }

    pub fn add_own(&mut self, entry: Entry) {
        self.own.push(entry.into());
        self.own.drain(..self.own.len().saturating_sub(MOST_OWN_LINES));
        self.merge();
    }

    pub fn update(&mut self, logs: &[(String, Vec<String>)]) {
        let entries = logs.iter().flat_map(|(name, lines)| lines.iter().map(|line| Entry::of(name, line).into()));
        self.campaigns = entries.collect();
        self.merge();
    }

    fn merge(&mut self) {
        let mut entries = [&self.campaigns[..], &self.own].concat();
        entries.sort();
        self.keeping_to_the_end(|table| table.set_rows(entries));
    }

    fn keeping_to_the_end(&mut self, change: impl FnOnce(&mut Table<Entry>)) {
        let is_at_the_end = self.table.cursor() + 1 >= self.table.shown().len();
        change(&mut self.table);
        if is_at_the_end {
            self.table.move_to(usize::MAX);
        }
    }
}

impl Window for Log {
    fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let [list, whole] = Layout::vertical([Constraint::Fill(1), Constraint::Length(3)]).areas(area);
        self.table.draw(frame, list, widgets::pane("Log", true), "Nothing has happened yet.");
        if let Some(entry) = self.table.selected() {
            frame.render_widget(Paragraph::new(widgets::lines(&entry.message, whole.width, theme::PLAIN)), whole);
        }
    }

    fn hints(&self) -> Vec<Hint> {
        vec![("↑↓", "move"), ("G", "follow the end"), ("/", "search")]
    }

    fn key(&mut self, key: KeyCode) -> Option<Intent> {
        self.table.key(key)
    }

    fn click(&mut self, at: Position) {
        self.table.click(at);
    }

    fn scroll(&mut self, _: Position, steps: isize) {
        self.table.move_by(3 * steps);
    }

    fn search(&self) -> &str {
        self.table.search()
    }

    fn search_for(&mut self, words: &str) {
        self.keeping_to_the_end(|table| table.search_for(words));
    }

    fn sort_by(&mut self, column: usize) {
        self.table.sort_by(column);
    }
}
