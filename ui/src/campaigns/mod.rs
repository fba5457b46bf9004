//! Window 1: the campaigns, as tiled panes or as a table.

mod columns;
mod form;
mod pane;

use std::sync::Arc;

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::widgets::Paragraph;
use sherlock_engine::{Finding, Order, State, Status};

pub use form::{Form, installed_analyzers};

use crate::intent::{Hint, Intent, Window};
use crate::theme;
use crate::widgets::{self, Table};

/// The columns and rows that a pane needs.
const SMALLEST_PANE: (u16, u16) = (40, 10);

/// A campaign, at some moment.
pub struct Seen {
    status: Status,
    now: f64,
}

pub struct Campaigns {
    table: Table<Seen>,
    /// The bugs, by id.
    bugs: Vec<Arc<Finding>>,
    pub is_starting: bool,
    is_table: bool,
    is_zoomed: bool,
    /// The panes as last drawn, each with its index, and how many stood side by side.
    panes: Vec<(usize, Rect)>,
    across: usize,
    first_row: usize,
}

impl Campaigns {
    pub fn new() -> Self {
        Self {
            table: Table::new(columns::COLUMNS, |one, other| one.status.name == other.status.name),
            bugs: Vec::new(),
            is_starting: false,
            is_table: false,
            is_zoomed: false,
            panes: Vec::new(),
            across: 1,
            first_row: 0,
        }
    }

    pub fn update(&mut self, statuses: &[Status], now: f64) {
        let mut rows: Vec<_> = statuses.iter().map(|status| Arc::new(Seen { status: status.clone(), now })).collect();
        rows.sort_by_key(|row| !row.status.state.is_alive());
        self.table.set_rows(rows);
    }

    pub fn update_findings(&mut self, findings: &[Arc<Finding>]) {
        self.bugs = findings.iter().filter(|finding| finding.record.is_bug()).cloned().collect();
    }

    pub fn select(&mut self, status: &Status) {
        self.table.select(&Seen { status: status.clone(), now: 0.0 });
    }

    fn selected(&self) -> Option<&Status> {
        self.table.selected().map(|seen| &seen.status)
    }

    fn shows_table(&self) -> bool {
        self.is_table && !self.is_zoomed
    }

    /// The panes across and down: as many as fit, shaped as near to a terminal's as can be.
    fn grid(&self, area: Rect) -> (usize, usize) {
        let count = if self.is_zoomed { 1 } else { self.table.shown().len() };
        let most = |room: u16, each: u16| usize::from(room / each).max(1);
        let (most_across, most_down) = (most(area.width, SMALLEST_PANE.0), most(area.height, SMALLEST_PANE.1));
        let grids = (1..=most_across).map(|across| (across, count.div_ceil(across)));
        let room = |&(across, down): &(usize, usize)| {
            (usize::from(area.width) / across).min(3 * usize::from(area.height) / down)
        };
        grids.filter(|(_, down)| *down <= most_down).rev().max_by_key(room).unwrap_or((most_across, most_down))
    }

    fn draw_panes(&mut self, frame: &mut Frame, area: Rect) {
        let (mut grid, mut area) = (self.grid(area), area);
        let (count, cursor) = (self.table.shown().len(), self.table.cursor());
        let is_partial = !self.is_zoomed && (grid.0 * grid.1 < count || !self.table.search().is_empty());
        if is_partial {
            area.height -= 1;
            grid = self.grid(area);
        }
        let (across, down) = grid;
        self.first_row = self.first_row.min(count.div_ceil(across).saturating_sub(down));
        self.first_row = self.first_row.clamp((cursor / across + 1).saturating_sub(down), cursor / across);
        self.across = across;
        let mut indices = self.first_row * across..count;
        for &row in &*Layout::vertical(vec![Constraint::Fill(1); down]).split(area) {
            let in_row = indices.len().min(across);
            let cells = Layout::horizontal(vec![Constraint::Fill(1); in_row]).split(row);
            self.panes.extend(cells.iter().zip(&mut indices).map(|(cell, index)| (index, *cell)));
        }
        for &(index, cell) in &self.panes {
            pane::draw(frame, cell, &self.table.shown()[index], &self.bugs, index == cursor);
        }
        if is_partial {
            let (first, search) = (self.first_row * across, self.table.search());
            let more = if search.is_empty() {
                "move on for the rest, or press t for a table".into()
            } else {
                format!("/{search}")
            };
            let note = format!("{} to {} of {count}: {more}", first + 1, first + self.panes.len());
            frame.render_widget(widgets::aside(&note, theme::PLAIN), Rect { y: area.bottom(), height: 1, ..area });
        }
    }

    /// Pauses those that run or, if none does, resumes them.
    fn toggle<'a>(campaigns: impl Iterator<Item = &'a Status>) -> Option<Intent> {
        let alive: Vec<_> = campaigns.filter(|status| status.state.is_alive()).collect();
        let order =
            if alive.iter().any(|status| status.state == State::Running) { Order::Pause } else { Order::Resume };
        (!alive.is_empty()).then(|| Intent::Order(alive.iter().map(|status| status.name.clone()).collect(), order))
    }
}

impl Window for Campaigns {
    fn draw(&mut self, frame: &mut Frame, area: Rect) {
        self.panes.clear();
        let nothing = match self.is_starting {
            _ if !self.table.search().is_empty() => "No campaign matches the search. Esc ends it.",
            true => "Starting the campaigns…",
            false => "No campaign has run here. Press n to start one, or R to start them all.",
        };
        if self.table.shown().is_empty() {
            frame.render_widget(Paragraph::new(format!(" {nothing}")).block(widgets::pane("Campaigns", true)), area);
        } else if self.shows_table() {
            self.table.draw(frame, area, widgets::pane("Campaigns", true), nothing);
        } else {
            self.draw_panes(frame, area);
        }
    }

    fn hints(&self) -> Vec<Hint> {
        let mut hints = vec![("z", if self.is_zoomed { "unzoom" } else { "zoom" })];
        hints.extend(if self.shows_table() { &[("t", "panes"), ("s", "sort")][..] } else { &[("t", "table")] });
        hints.push(("n", "new"));
        hints.extend(match self.selected().map(|status| status.state) {
            Some(State::Running) => &[("p", "pause"), ("x", "stop")][..],
            Some(State::Paused) => &[("p", "resume"), ("x", "stop")],
            _ => &[("R", "start all")],
        });
        hints.push(("/", "search"));
        hints
    }

    fn key(&mut self, key: KeyCode) -> Option<Intent> {
        let row = if self.shows_table() { 1 } else { self.across as isize };
        match key {
            KeyCode::Left => self.table.move_by(-1),
            KeyCode::Right => self.table.move_by(1),
            KeyCode::Up if self.table.cursor() >= row as usize => self.table.move_by(-row),
            KeyCode::Up => {}
            KeyCode::Down => self.table.move_by(row),
            KeyCode::Char('z') | KeyCode::Enter => self.is_zoomed ^= true,
            KeyCode::Esc if self.is_zoomed => self.is_zoomed = false,
            KeyCode::Esc if self.table.search().is_empty() => self.is_table = false,
            KeyCode::Char('t') => (self.is_table, self.is_zoomed) = (!self.shows_table(), false),
            KeyCode::Char('n') => {
                return Some(Intent::NewCampaign(self.selected().cloned().map(Box::new)));
            }
            KeyCode::Char('R') => return Some(Intent::RunConfiguration),
            KeyCode::Char('p') => return Self::toggle(self.selected().into_iter()),
            KeyCode::Char('P') => return Self::toggle(self.table.shown().iter().map(|seen| &seen.status)),
            KeyCode::Char('X') => {
                let question = "Stop every campaign, and the tasks that wait on a cluster?";
                return Some(Intent::Confirm(question.into(), Intent::StopAll.into()));
            }
            KeyCode::Char('x') => {
                let name = &self.selected().filter(|status| status.state.is_alive())?.name;
                return Some(Intent::Confirm(
                    format!("Stop {name}?"),
                    Intent::Order(vec![name.clone()], Order::Stop).into(),
                ));
            }
            other => return self.table.key(other),
        }
        None
    }

    fn click(&mut self, at: Position) {
        match self.panes.iter().find(|(_, area)| area.contains(at)) {
            Some(&(index, _)) => self.table.move_to(index),
            None if self.shows_table() => self.table.click(at),
            None => {}
        }
    }

    fn scroll(&mut self, _: Position, steps: isize) {
        self.key(if steps < 0 { KeyCode::Up } else { KeyCode::Down });
    }

    fn search(&self) -> &str {
        self.table.search()
    }

    fn search_for(&mut self, words: &str) {
        self.table.search_for(words);
    }

    fn sort_by(&mut self, column: usize) {
        self.table.sort_by(column);
    }
}
