//! A short list to choose from.

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use crate::intent::Intent;
use crate::theme;

#[derive(Clone)]
pub struct Menu {
    title: &'static str,
    items: Vec<String>,
    cursor: usize,
    /// Makes the intent from the index of the choice.
    meaning: fn(usize) -> Intent,
    area: Rect,
}

impl Menu {
    pub fn new(title: &'static str, items: Vec<String>, cursor: usize, meaning: fn(usize) -> Intent) -> Self {
        Self { title, items, cursor, meaning, area: Rect::ZERO }
    }

    /// Returns the choice, once it is made.
    pub fn key(&mut self, key: KeyCode) -> Option<Intent> {
        let count = self.items.len();
        match key {
            KeyCode::Enter => return Some((self.meaning)(self.cursor)),
            KeyCode::Down | KeyCode::Tab => self.cursor = (self.cursor + 1) % count,
            KeyCode::Up | KeyCode::BackTab => self.cursor = (self.cursor + count - 1) % count,
            _ => {}
        }
        None
    }

    pub fn click(&self, at: Position) -> Option<Intent> {
        self.area.contains(at).then(|| (self.meaning)((at.y - self.area.y).into()))
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        self.area = super::popup(frame, area, self.title, 36, self.items.len() as u16);
        let lines = self.items.iter().enumerate().map(|(index, item)| match index == self.cursor {
            true => Line::styled(format!("> {item:34}"), theme::SELECTED),
            false => Line::raw(format!("  {item}")),
        });
        frame.render_widget(Paragraph::new(Vec::from_iter(lines)), self.area);
    }
}
