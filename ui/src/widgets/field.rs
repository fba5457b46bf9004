//! A line to type in, which may begin with an offer.

use std::path::PathBuf;

use crossterm::event::{Event, KeyCode, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Rect;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use crate::theme;

#[derive(Default)]
pub struct Field {
    input: Input,
    /// An offer is like selected text: typing replaces it, and any other key keeps it for editing.
    is_offer: bool,
}

impl Field {
    pub fn offering(text: &str) -> Self {
        Self { input: text.into(), is_offer: true }
    }

    pub fn value(&self) -> &str {
        self.input.value().trim()
    }

    /// People type `~/seeds`, and no shell is there to expand it.
    pub fn expanded(&self) -> PathBuf {
        let below_home = self.value().strip_prefix("~/").zip(std::env::home_dir());
        below_home.map_or(self.value().into(), |(below, home)| home.join(below))
    }

    /// Empties it, unless the user has touched it.
    pub fn withdraw_offer(&mut self) {
        if self.is_offer {
            *self = Self::default();
        }
    }

    pub fn take(&mut self, event: &Event) {
        let Some(key) = event.as_key_press_event() else { return };
        if matches!(key.code, KeyCode::Char(_)) && (key.modifiers - KeyModifiers::SHIFT).is_empty() {
            self.withdraw_offer();
        }
        self.is_offer = false;
        self.input.handle_event(event);
    }

    /// With the cursor in it.
    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        super::field(frame, area, &self.input);
        if self.is_offer {
            let width = self.input.visual_cursor().min(area.width.saturating_sub(1).into()) as u16;
            frame.buffer_mut().set_style(Rect { width, ..area }, theme::SELECTED);
        }
    }
}
