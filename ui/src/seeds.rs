//! Window 3: what each campaign has done with each seed.

use std::sync::Arc;

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::widgets::Paragraph;
use sherlock_engine::SeedProgress;

use crate::intent::{Hint, Intent, Window};
use crate::widgets::{self, Cell, Column, Table};
use crate::{text, theme};

struct Row {
    campaign: String,
    seed: SeedProgress,
}

impl Row {
    fn remark(&self) -> String {
        format!("{}{}", if self.seed.usable { "" } else { "unusable: " }, self.seed.remark)
    }

    fn coverage(&self) -> Cell {
        let SeedProgress { sites_asked, sites, .. } = self.seed;
        let shown = format!("{sites_asked}/{sites} {}", text::gauge(sites_asked, sites, 5));
        Cell::Number(100.0 * sites_asked as f64 / sites.max(1) as f64, if sites == 0 { String::new() } else { shown })
    }
}

const COLUMNS: &[Column<Row>] = &[
    Column { title: "SEED", width: 0, from: 0, cell: |row| Cell::Path(row.seed.path.clone()) },
    Column { title: "CAMPAIGN", width: 13, from: 0, cell: |row| Cell::text(&row.campaign) },
    Column { title: "SITES ASKED", width: 13, from: 0, cell: Row::coverage },
    Column { title: "EXECS", width: 5, from: 0, cell: |row| Cell::count(row.seed.execs) },
    Column { title: "HITS", width: 4, from: 0, cell: |row| Cell::count(row.seed.hits) },
    Column {
        title: "REMARK",
        width: 0,
        from: 0,
        cell: |row| Cell::Text(row.remark(), if row.seed.usable { theme::PLAIN } else { theme::BAD }),
    },
];

pub struct Seeds(Table<Row>);

impl Seeds {
    pub fn new() -> Self {
        Self(Table::new(COLUMNS, |one, other| one.seed.path == other.seed.path && one.campaign == other.campaign))
    }

    pub fn update(&mut self, campaigns: Vec<(String, Vec<SeedProgress>)>) {
        let rows = campaigns.into_iter().flat_map(|(campaign, seeds)| {
            seeds.into_iter().map(move |seed| Arc::new(Row { campaign: campaign.clone(), seed }))
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by(|one, other| one.seed.path.cmp(&other.seed.path));
        self.0.set_rows(rows);
    }
}

impl Window for Seeds {
    fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let [list, whole] = Layout::vertical([Constraint::Fill(1), Constraint::Length(3)]).areas(area);
        self.0.draw(frame, list, widgets::pane("Seeds that have had a turn", true), "None has yet.");
        if let Some(row) = self.0.selected() {
            let path = widgets::lines(&row.seed.path, whole.width, theme::STRONG);
            frame.render_widget(
                Paragraph::new([path, widgets::lines(&row.remark(), whole.width, theme::PLAIN)].concat()),
                whole,
            );
        }
    }

    fn hints(&self) -> Vec<Hint> {
        vec![("↑↓", "move"), ("s", "sort"), ("/", "search")]
    }

    fn key(&mut self, key: KeyCode) -> Option<Intent> {
        self.0.key(key)
    }

    fn click(&mut self, at: Position) {
        self.0.click(at);
    }

    fn scroll(&mut self, _: Position, steps: isize) {
        self.0.move_by(3 * steps);
    }

    fn search(&self) -> &str {
        self.0.search()
    }

    fn search_for(&mut self, words: &str) {
        self.0.search_for(words);
    }

    fn sort_by(&mut self, column: usize) {
        self.0.sort_by(column);
    }
}
