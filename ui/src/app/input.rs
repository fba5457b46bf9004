//! Hands each key and click to the dialog, to the app or to the window.

use anyhow::Result;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::backend::crossterm::EventHandler;

use super::{App, Dialog, Effect, Exit};
use crate::chrome::{self, WINDOWS};
use crate::intent::Intent;
use crate::text;

/// The key as windows know it. Others with Ctrl or Alt mean nothing.
fn plain(key: KeyEvent) -> KeyCode {
    match (key.code, key.modifiers - KeyModifiers::SHIFT) {
        (KeyCode::Char('c'), KeyModifiers::CONTROL) => KeyCode::Char('q'),
        (KeyCode::Char('d' | 'f'), KeyModifiers::CONTROL) => KeyCode::PageDown,
        (KeyCode::Char('u' | 'b'), KeyModifiers::CONTROL) => KeyCode::PageUp,
        (_, modifiers) if !modifiers.is_empty() => KeyCode::Null,
        (KeyCode::Char('h'), _) => KeyCode::Left,
        (KeyCode::Char('j'), _) => KeyCode::Down,
        (KeyCode::Char('k'), _) => KeyCode::Up,
        (KeyCode::Char('l'), _) => KeyCode::Right,
        (KeyCode::Char('g'), _) => KeyCode::Home,
        (KeyCode::Char('G'), _) => KeyCode::End,
        (code, _) => code,
    }
}

impl Dialog {
    fn takes_text(&self) -> bool {
        matches!(self, Self::Form(_) | Self::Search(_) | Self::Note(..) | Self::Original(..) | Self::Folder(..))
    }
}

impl App {
    pub fn take(&mut self, event: &Event) -> Option<Effect> {
        let result = match event {
            Event::Key(key) if key.is_press() => {
                self.message = None;
                match self.dialog.take() {
                    Some(dialog) => self.key_in_dialog(dialog, *key),
                    None => self.key(plain(*key)),
                }
            }
            Event::Paste(pasted) if self.dialog.as_ref().is_some_and(Dialog::takes_text) => {
                let typed = pasted.trim().chars().map(|character| if character.is_control() { ' ' } else { character });
                typed.for_each(|character| drop(self.take(&Event::Key(KeyCode::Char(character).into()))));
                Ok(None)
            }
            Event::Mouse(mouse) => self.mouse(*mouse),
            _ => Ok(None),
        };
        result.unwrap_or_else(|error| {
            self.report(Err(error));
            None
        })
    }

    fn key(&mut self, key: KeyCode) -> Result<Option<Effect>> {
        match key {
            KeyCode::Char('d') => self.exit = Some(Exit::Detach),
            KeyCode::Char('q') if self.exit.is_some() || !self.has_campaigns() => self.exit = Some(Exit::Detach),
            KeyCode::Char('q') => {
                let campaigns = text::counted(self.alive().count().max(1) as u64, "campaign");
                self.dialog = Some(Dialog::Confirm(format!("Stop {campaigns} and quit?"), Intent::StopAndQuit));
            }
            // No key may act on what the user cannot see.
            _ if self.is_too_small() => {}
            KeyCode::Char(digit @ '1'..='4') => self.switch_to(digit as usize - '1' as usize),
            KeyCode::Tab => self.switch_to(self.window + 1),
            KeyCode::BackTab => self.switch_to(self.window + WINDOWS.len() - 1),
            KeyCode::Char('?') => self.dialog = Some(Dialog::Help),
            KeyCode::Char('W') => return self.act(Intent::WriteSite),
            KeyCode::Char('/') => self.dialog = Some(Dialog::Search(self.window().search().into())),
            other => return self.window().key(other).map_or(Ok(None), |intent| self.act(intent)),
        }
        Ok(None)
    }

    fn switch_to(&mut self, window: usize) {
        self.window = window % WINDOWS.len();
        self.refresh();
        self.window().enter();
    }

    fn key_in_dialog(&mut self, mut dialog: Dialog, key: KeyEvent) -> Result<Option<Effect>> {
        let is_cancel =
            key.code == KeyCode::Esc || key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL;
        match (&mut dialog, key.code) {
            (Dialog::Search(_), _) if is_cancel => {
                self.window().search_for("");
                return Ok(None);
            }
            _ if is_cancel => return Ok(None),
            (Dialog::Help, _) | (Dialog::Search(_), KeyCode::Enter) | (Dialog::Menu(_), KeyCode::Char('q')) => {
                return Ok(None);
            }
            (Dialog::Confirm(_, intent), KeyCode::Char('y' | 'Y')) => return self.act(intent.clone()),
            (Dialog::Confirm(_, Intent::StopAndQuit), KeyCode::Char('d')) => return self.key(key.code),
            (Dialog::Confirm(..), _) => return Ok(None),
            (Dialog::Note(finding, input), KeyCode::Enter) => {
                return self.triage(finding.clone(), None, Some(input.value().trim().to_owned())).map(|()| None);
            }
            (Dialog::Original(finding, input), KeyCode::Enter) => {
                return self.mark_duplicate(&finding.clone(), input.value()).map(|()| None);
            }
            (Dialog::Folder(product, field), KeyCode::Enter) => {
                return self.write_into(product, &field.expanded()).map(|()| None);
            }
            (Dialog::Folder(_, field), _) => field.take(&Event::Key(key)),
            (Dialog::Note(_, input) | Dialog::Original(_, input), _) => drop(input.handle_event(&Event::Key(key))),
            (Dialog::Search(_), KeyCode::Up | KeyCode::Down) => drop(self.window().key(key.code)),
            (Dialog::Search(input), _) => {
                input.handle_event(&Event::Key(key));
                self.window().search_for(input.value());
            }
            (Dialog::Menu(menu), _) => {
                if let Some(intent) = menu.key(plain(key)) {
                    return self.act(intent);
                }
            }
            (Dialog::Form(_), KeyCode::Enter) => {}
            (Dialog::Form(form), _) => form.take(&Event::Key(key)),
        }
        match dialog {
            Dialog::Form(form) if key.code == KeyCode::Enter => self.run_form(form)?,
            other => self.dialog = Some(other),
        }
        Ok(None)
    }

    fn mouse(&mut self, mouse: MouseEvent) -> Result<Option<Effect>> {
        let (at, is_click) =
            (Position::new(mouse.column, mouse.row), mouse.kind == MouseEventKind::Down(MouseButton::Left));
        match (&self.dialog, mouse.kind) {
            _ if self.is_too_small() => {}
            (Some(Dialog::Menu(menu)), _) if is_click => {
                let choice = menu.click(at);
                self.dialog = None;
                return choice.map_or(Ok(None), |intent| self.act(intent));
            }
            (Some(Dialog::Help), _) if is_click => self.dialog = None,
            (Some(_), _) => {}
            (None, _) if is_click && at.y + 1 == self.area.height => {
                chrome::tab_at(at.x).into_iter().for_each(|tab| self.switch_to(tab))
            }
            (None, _) if is_click => self.window().click(at),
            (None, MouseEventKind::ScrollUp) => self.window().scroll(at, -1),
            (None, MouseEventKind::ScrollDown) => self.window().scroll(at, 1),
            _ => {}
        }
        Ok(None)
    }
}
