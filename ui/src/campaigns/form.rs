//! The form for a new campaign. `sherlock run` is the judge of what is typed in.

use std::ffi::OsString;

use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;
use sherlock_config::Adapter;
use sherlock_engine::{Diagnosis, Releases, Status};

use crate::helpers::option;
use crate::widgets::Field;
use crate::{text, theme, widgets};

const WIDTH: u16 = 68;
const LABEL_WIDTH: u16 = 12;

/// Each field's label, its flag, and what it means when it is empty.
const FIELDS: [(&str, &str, &str); 9] = [
    ("Analyzer", "--analyzer", "a name, NAME@VERSION, or an adapter's .toml file"),
    ("Seeds", "", "the built-in seeds; or a C file or a folder"),
    ("Options", "--options", "random ones"),
    ("Binary", "--bin", "the usual one; or a path, or NAME@VERSION"),
    ("Time", "--time", "no limit; or 10m, 8h"),
    ("Workers", "--jobs", "one for each core"),
    ("Name", "--name", "the analyzer's"),
    ("Baseline", "--baseline", "none; or a build to compare with, as for Binary"),
    ("Focus", "--focus", "none; or features, functions or C files, with commas"),
];
/// The places of some of them.
const ANALYZER: usize = 0;
const BINARY: usize = 3;
const WORKERS: usize = 5;
const NAME: usize = 6;
const BASELINE: usize = 7;

pub struct Form {
    fields: [Field; FIELDS.len()],
    cursor: usize,
    /// What the arrow keys go through.
    analyzers: Vec<String>,
    /// Why the last try failed.
    pub error: Option<String>,
}

impl Form {
    /// It offers the build that the campaign `like` tests, or else the first of `analyzers`.
    pub fn new(like: Option<&Status>, analyzers: Vec<String>) -> Self {
        let mut fields: [Field; FIELDS.len()] = Default::default();
        let analyzer = like.map(|status| status.adapter.as_ref().unwrap_or(&status.analyzer)).or(analyzers.first());
        fields[ANALYZER] = Field::offering(analyzer.map_or("", String::as_str));
        if let Some(Status { bin: Some(bin), name, task, .. }) = like {
            fields[BINARY] = Field::offering(bin);
            // Under the analyzer's name, it would go on from the counts of the usual build.
            fields[NAME] = Field::offering(if task.is_none() { name } else { "" });
        }
        fields[BASELINE] = Field::offering(like.and_then(|status| status.baseline.as_deref()).unwrap_or_default());
        // Its workers come on top of those that run already.
        fields[WORKERS] = Field::offering("1");
        Self { fields, cursor: 0, analyzers, error: None }
    }

    pub fn take(&mut self, event: &Event) {
        let (analyzer, count) = (self.fields[ANALYZER].value().to_owned(), self.analyzers.len());
        let chosen = self.analyzers.iter().position(|name| *name == analyzer).filter(|_| self.cursor == ANALYZER);
        match (event.as_key_press_event().map(|key| key.code), chosen) {
            (Some(KeyCode::Down | KeyCode::Tab), _) => self.cursor = (self.cursor + 1) % FIELDS.len(),
            (Some(KeyCode::Up | KeyCode::BackTab), _) => self.cursor = (self.cursor + FIELDS.len() - 1) % FIELDS.len(),
            (Some(KeyCode::Right), Some(chosen)) => self.choose((chosen + 1) % count),
            (Some(KeyCode::Left), Some(chosen)) => self.choose((chosen + count - 1) % count),
            _ => self.fields[self.cursor].take(event),
        }
        if self.fields[ANALYZER].value() != analyzer {
            // They were offered for the other analyzer.
            self.fields[BINARY].withdraw_offer();
            self.fields[BASELINE].withdraw_offer();
            self.fields[NAME].withdraw_offer();
        }
    }

    fn choose(&mut self, analyzer: usize) {
        self.fields[ANALYZER] = Field::offering(&self.analyzers[analyzer]);
    }

    pub fn arguments(&self) -> Vec<OsString> {
        // The campaigns of sherlock.toml have nothing to do with this one.
        let mut arguments = ["run", "--quiet", "--continue", "--config=/dev/null"].map(OsString::from).to_vec();
        let given = FIELDS.iter().zip(&self.fields).filter(|(_, field)| !field.value().is_empty());
        let (seeds, flags): (Vec<_>, Vec<_>) =
            given.map(|((_, flag, _), field)| (flag, field.expanded())).partition(|(flag, _)| flag.is_empty());
        arguments.extend(flags.into_iter().map(|(flag, value)| option(flag, value)));
        arguments.extend(seeds.into_iter().flat_map(|(_, path)| ["--".into(), path.into()]));
        arguments
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let error = self.error.iter().flat_map(|error| widgets::lines(&format!("! {error}"), WIDTH, theme::ALARM));
        let error: Vec<_> = std::iter::once(Line::default()).chain(error.take(8)).collect();
        let room = widgets::popup(frame, area, "New campaign", WIDTH, (FIELDS.len() + error.len()) as u16);
        let mut rows = room.rows();
        for (index, (((label, _, default), field), row)) in FIELDS.iter().zip(&self.fields).zip(&mut rows).enumerate() {
            let value = Rect { x: row.x + LABEL_WIDTH, width: row.width.saturating_sub(LABEL_WIDTH), ..row };
            let mark = if index == self.cursor { '>' } else { ' ' };
            frame.render_widget(
                Line::styled(format!("{mark} {label}"), theme::STRONG),
                Rect { width: LABEL_WIDTH, ..row },
            );
            match field.value() {
                "" => frame.render_widget(Line::styled(format!("({default})"), theme::FAINT), value),
                typed if index != self.cursor => {
                    frame.render_widget(Line::raw(text::tail(typed, value.width.into())), value)
                }
                _ => {}
            }
            if index == self.cursor {
                field.draw(frame, value);
            }
        }
        if let Some(row) = rows.next() {
            frame.render_widget(Paragraph::new(error), Rect { height: room.bottom() - row.y, ..row });
        }
    }
}

/// Each analyzer that is installed, and after it its releases.
pub fn installed_analyzers() -> Vec<String> {
    let (releases, mut names) = (Releases::installed(), Vec::new());
    for name in Adapter::built_in_names().into_iter().filter(|name| Diagnosis::is_found(name)) {
        names.push(name.to_owned());
        let versions = releases.iter().filter(|it| it.analyzer == name).flat_map(|it| it.installed.iter().rev());
        names.extend(versions.map(|version| format!("{name}@{version}")));
    }
    names
}
