//! The form for a new campaign. `sherlock run` is the judge of what is typed in.

use std::ffi::OsString;
use std::path::PathBuf;

use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;
use sherlock_config::Adapter;
use sherlock_engine::Releases;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use crate::helpers::option;
use crate::{text, theme, widgets};

const WIDTH: u16 = 68;
const LABEL_WIDTH: u16 = 12;

/// Each field's label, its flag, and what it means when it is empty.
const FIELDS: [(&str, &str, &str); 7] = [
    ("Analyzer", "--analyzer", "a name, NAME@VERSION, or an adapter's .toml file"),
    ("Seeds", "", "the built-in seeds; or a C file or a folder"),
    ("Options", "--options", "random ones"),
    ("Binary", "--bin", "the usual one; or a path, or NAME@VERSION"),
    ("Time", "--time", "no limit; or 10m, 8h"),
    ("Workers", "--jobs", "one for each core"),
    ("Name", "--name", "the analyzer's"),
];

pub struct Form {
    inputs: [Input; FIELDS.len()],
    cursor: usize,
    /// What the arrow keys go through: each analyzer, and after it its installed releases.
    analyzers: Vec<String>,
    /// Why the last try failed.
    pub error: Option<String>,
}

impl Form {
    pub fn new(analyzer: Option<String>) -> Self {
        let mut inputs: [Input; FIELDS.len()] = Default::default();
        inputs[0] = analyzer.unwrap_or(Adapter::built_in_names()[0].into()).into();
        // Its workers come on top of those that run already.
        inputs[5] = "1".into();
        Self { inputs, cursor: 0, analyzers: analyzers(&Releases::installed()), error: None }
    }

    pub fn take(&mut self, event: &Event) {
        let names = &self.analyzers;
        let chosen = names.iter().position(|name| *name == self.inputs[0].value()).filter(|_| self.cursor == 0);
        match (event.as_key_press_event().map(|key| key.code), chosen) {
            (Some(KeyCode::Down | KeyCode::Tab), _) => self.cursor = (self.cursor + 1) % FIELDS.len(),
            (Some(KeyCode::Up | KeyCode::BackTab), _) => self.cursor = (self.cursor + FIELDS.len() - 1) % FIELDS.len(),
            (Some(KeyCode::Right), Some(chosen)) => self.inputs[0] = names[(chosen + 1) % names.len()].as_str().into(),
            (Some(KeyCode::Left), Some(chosen)) => {
                self.inputs[0] = names[(chosen + names.len() - 1) % names.len()].as_str().into()
            }
            _ => drop(self.inputs[self.cursor].handle_event(event)),
        }
    }

    pub fn arguments(&self) -> Vec<OsString> {
        // The campaigns of sherlock.toml have nothing to do with this one.
        let mut arguments = ["run", "--quiet", "--continue", "--config=/dev/null"].map(OsString::from).to_vec();
        let given = FIELDS.iter().zip(&self.inputs).map(|(field, input)| (field.1, input.value().trim()));
        let (seeds, flags): (Vec<_>, Vec<_>) =
            given.filter(|(_, value)| !value.is_empty()).partition(|(flag, _)| flag.is_empty());
        arguments.extend(flags.into_iter().map(|(flag, value)| option(flag, at_home(value))));
        arguments.extend(seeds.into_iter().flat_map(|(_, path)| ["--".into(), at_home(path).into()]));
        arguments
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let error = self.error.iter().flat_map(|error| widgets::lines(&format!("! {error}"), WIDTH, theme::ALARM));
        let error: Vec<_> = std::iter::once(Line::default()).chain(error.take(8)).collect();
        let room = widgets::popup(frame, area, "New campaign", WIDTH, (FIELDS.len() + error.len()) as u16);
        let mut rows = room.rows();
        for (index, (((label, _, default), input), row)) in FIELDS.iter().zip(&self.inputs).zip(&mut rows).enumerate() {
            let value = Rect { x: row.x + LABEL_WIDTH, width: row.width.saturating_sub(LABEL_WIDTH), ..row };
            let mark = if index == self.cursor { '>' } else { ' ' };
            frame.render_widget(
                Line::styled(format!("{mark} {label}"), theme::STRONG),
                Rect { width: LABEL_WIDTH, ..row },
            );
            match input.value() {
                "" => frame.render_widget(Line::styled(format!("({default})"), theme::FAINT), value),
                typed if index != self.cursor => {
                    frame.render_widget(Line::raw(text::head(typed, value.width.into())), value)
                }
                _ => {}
            }
            if index == self.cursor {
                widgets::field(frame, value, input);
            }
        }
        if let Some(row) = rows.next() {
            frame.render_widget(Paragraph::new(error), Rect { height: room.bottom() - row.y, ..row });
        }
    }
}

fn analyzers(releases: &[Releases]) -> Vec<String> {
    let mut names = Vec::new();
    for name in Adapter::built_in_names() {
        names.push(name.to_owned());
        let versions = releases.iter().filter(|it| it.analyzer == name).flat_map(|it| it.installed.iter().rev());
        names.extend(versions.map(|version| format!("{name}@{version}")));
    }
    names
}

/// People type `~/seeds`, and no shell is there to expand it.
fn at_home(value: &str) -> PathBuf {
    value.strip_prefix("~/").zip(std::env::home_dir()).map_or(value.into(), |(below, home)| home.join(below))
}
