//! A table that is searched and sorted, and whose cursor stays on its row while rows come and go.
//! Only the rows in sight are drawn, so its length costs a key nothing.

use std::sync::Arc;

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph};
use unicode_width::UnicodeWidthStr;

use super::Menu;
use crate::intent::Intent;
use crate::{text, theme};

/// The least that a column of no fixed width gets.
const NARROWEST: u16 = 12;

pub enum Cell {
    Text(String, Style),
    Path(String),
    /// Its value for sorting, and how it is shown.
    Number(f64, String),
    /// A word that sorts by its rank.
    Ranked(usize, &'static str, Style),
}

impl Cell {
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned(), theme::PLAIN)
    }

    pub fn count(count: u64) -> Self {
        Self::Number(count as f64, text::count(count))
    }

    fn words(&self) -> &str {
        match self {
            Self::Text(words, _) | Self::Path(words) | Self::Number(_, words) => words,
            Self::Ranked(_, word, _) => word,
        }
    }

    fn into_key(self) -> (i64, String) {
        match self {
            Self::Text(words, _) | Self::Path(words) => (0, words),
            Self::Number(value, _) => ((value * 100.0) as i64, String::new()),
            Self::Ranked(rank, ..) => (rank as i64, String::new()),
        }
    }

    fn span(&self, width: usize) -> Span<'static> {
        let (shown, style) = match self {
            Self::Number(_, words) => return Span::raw(format!("{:>width$} ", text::head(words, width))),
            Self::Path(path) => (text::tail(path, width), theme::PLAIN),
            Self::Text(_, style) | Self::Ranked(.., style) => (text::head(self.words(), width), *style),
        };
        Span::styled(format!("{shown}{}", " ".repeat(1 + width.saturating_sub(shown.width()))), style)
    }
}

pub struct Column<R> {
    pub title: &'static str,
    /// Zero for a share of what is left.
    pub width: u16,
    /// The column is left out of a table that is narrower.
    pub from: u16,
    pub cell: fn(&R) -> Cell,
}

pub struct Table<R: 'static> {
    columns: &'static [Column<R>],
    is_same: fn(&R, &R) -> bool,
    /// In their natural order.
    rows: Vec<Arc<R>>,
    shown: Vec<Arc<R>>,
    search: String,
    /// A column, and whether the greatest come first.
    sort: Option<(usize, bool)>,
    cursor: usize,
    offset: usize,
    /// Where the rows were last drawn, and each column with its width.
    body: Rect,
    drawn: Vec<(usize, u16)>,
}

impl<R> Table<R> {
    pub fn new(columns: &'static [Column<R>], is_same: fn(&R, &R) -> bool) -> Self {
        let (rows, shown, search, drawn) = Default::default();
        Self { columns, is_same, rows, shown, search, sort: None, cursor: 0, offset: 0, body: Rect::ZERO, drawn }
    }

    pub fn set_rows(&mut self, rows: Vec<Arc<R>>) {
        self.rows = rows;
        self.arrange();
    }

    fn arrange(&mut self) {
        let (selected, search) = (self.selected().cloned(), self.search.to_lowercase());
        let is_found = |row: &&Arc<R>| {
            let cells = || self.columns.iter().map(|column| (column.cell)(row).words().to_lowercase() + " ");
            search.is_empty() || {
                let text: String = cells().collect();
                search.split_whitespace().all(|word| text.contains(word))
            }
        };
        self.shown = self.rows.iter().filter(is_found).cloned().collect();
        if let Some((column, is_descending)) = self.sort {
            let key = |row: &Arc<R>| (self.columns[column].cell)(row).into_key();
            match is_descending {
                true => self.shown.sort_by_cached_key(|row| std::cmp::Reverse(key(row))),
                false => self.shown.sort_by_cached_key(key),
            }
        }
        self.move_to(self.cursor);
        selected.into_iter().for_each(|row| self.select(&row));
    }

    pub fn shown(&self) -> &[Arc<R>] {
        &self.shown
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn selected(&self) -> Option<&Arc<R>> {
        self.shown.get(self.cursor)
    }

    /// Does nothing if it is not shown.
    pub fn select(&mut self, wanted: &R) {
        self.cursor = self.shown.iter().position(|row| (self.is_same)(row, wanted)).unwrap_or(self.cursor);
    }

    pub fn move_to(&mut self, index: usize) {
        self.cursor = index.min(self.shown.len().saturating_sub(1));
    }

    pub fn move_by(&mut self, steps: isize) {
        self.move_to(self.cursor.saturating_add_signed(steps));
    }

    pub fn search(&self) -> &str {
        &self.search
    }

    pub fn search_for(&mut self, words: &str) {
        self.search = words.to_owned();
        self.arrange();
    }

    /// `choice` is an index into the menu of `s`. Choosing a column again turns it round.
    pub fn sort_by(&mut self, choice: usize) {
        self.sort = choice.checked_sub(1).map(|column| match self.sort {
            Some((old, is_descending)) if old == column => (column, !is_descending),
            _ => (column, self.is_numeric(column)),
        });
        self.arrange();
        self.move_to(0);
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.first().is_some_and(|row| matches!((self.columns[column].cell)(row), Cell::Number(..)))
    }

    pub fn key(&mut self, key: KeyCode) -> Option<Intent> {
        let page = self.body.height.max(1) as isize;
        match key {
            KeyCode::Up => self.move_by(-1),
            KeyCode::Down => self.move_by(1),
            KeyCode::PageUp => self.move_by(-page),
            KeyCode::PageDown => self.move_by(page),
            KeyCode::Home => self.move_to(0),
            KeyCode::End => self.move_to(usize::MAX),
            KeyCode::Esc => self.search_for(""),
            KeyCode::Char('s') => {
                let titles = self.columns.iter().map(|column| column.title.to_lowercase());
                let items = std::iter::once("the usual order".to_owned()).chain(titles).collect();
                let current = self.sort.map_or(0, |(column, _)| column + 1);
                return Some(Intent::Menu(Menu::new("Sort by (twice to reverse)", items, current, Intent::Sort)));
            }
            _ => {}
        }
        None
    }

    /// Selects a row, or sorts by a heading.
    pub fn click(&mut self, at: Position) {
        if self.body.contains(at) {
            self.move_to(self.offset + usize::from(at.y - self.body.y));
        } else if at.y + 1 == self.body.y && at.x < self.body.right() {
            let mut end = self.body.x + 1;
            let under = self.drawn.iter().find(|(_, width)| {
                end += width + 1;
                at.x < end
            });
            under.copied().into_iter().for_each(|(column, _)| self.sort_by(column + 1));
        }
    }

    /// `nothing` is shown if there are no rows at all.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect, block: Block, nothing: &str) {
        let place = format!("{}/{}", (self.cursor + 1).min(self.shown.len()), self.shown.len());
        let search =
            if self.search.is_empty() { String::new() } else { format!("/{}  ", text::head(&self.search, 20)) };
        let block = block.title(super::aside(&(search + &place), theme::PLAIN));
        let inner = block.inner(area);
        self.body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
        self.lay_out(inner.width);
        let height = usize::from(self.body.height.max(1));
        self.offset = self.offset.min(self.shown.len().saturating_sub(height));
        self.offset = self.offset.clamp((self.cursor + 1).saturating_sub(height), self.cursor);

        let mut lines = vec![self.heading()];
        lines.extend(self.shown.iter().enumerate().skip(self.offset).take(height).map(|(index, row)| {
            let cells = self.drawn.iter().map(|&(column, width)| (self.columns[column].cell)(row).span(width.into()));
            match index == self.cursor {
                true => Line::styled(cells.fold(">".to_owned(), |line, cell| line + &cell.content), theme::SELECTED),
                false => Line::from_iter(std::iter::once(Span::raw(" ")).chain(cells)),
            }
        }));
        if self.shown.is_empty() {
            let why = if self.rows.is_empty() { nothing } else { "Nothing matches the search. Esc ends it." };
            lines.push(Line::raw(format!(" {why}")));
        }
        frame.render_widget(Paragraph::new(lines).block(block), area);
    }

    fn lay_out(&mut self, width: u16) {
        let columns = || self.columns.iter().enumerate().filter(|(_, column)| column.from <= width);
        let fixed: u16 = columns().map(|(_, column)| column.width + 1).sum();
        let flexible = columns().filter(|(_, column)| column.width == 0).count().max(1) as u16;
        let share = (width.saturating_sub(fixed) / flexible).max(NARROWEST);
        self.drawn =
            columns().map(|(index, column)| (index, if column.width == 0 { share } else { column.width })).collect();
    }

    fn heading(&self) -> Line<'static> {
        let titles = self.drawn.iter().map(|&(column, width)| {
            let arrow = self.sort.filter(|sort| sort.0 == column).map_or("", |sort| if sort.1 { "↓" } else { "↑" });
            let (title, width) = (self.columns[column].title, usize::from(width));
            match self.is_numeric(column) {
                true => format!("{title:>width$}{arrow:1}"),
                false => format!("{:width$} ", title.to_owned() + arrow),
            }
        });
        Line::styled(format!(" {}", titles.collect::<String>()), theme::STRONG)
    }
}
