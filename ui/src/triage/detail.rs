//! One finding as a page to scroll through: its pair, the evidence, the command and the output.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use sherlock_engine::{Exhibit, ExhibitFile, Finding, Kind};

use super::diff::{self, Diff};
use crate::{text, theme, widgets};

const NAME_WIDTH: usize = 10;
const MOST_OUTPUT_LINES: usize = 200;

pub struct Detail {
    finding: Arc<Finding>,
    /// The numbers of its examples, and of the one that is shown.
    examples: Vec<u64>,
    example: u64,
    exhibit: Result<Exhibit, String>,
    /// Says that what the user was reading has changed. It stays until they turn to something else.
    notice: Option<String>,
    /// `None` until the user scrolls; the wrong verdict is then kept in sight.
    offset: Option<usize>,
    drawn_offset: usize,
}

fn fact(name: &str, value: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    let lines = text::wrapped(value, width.saturating_sub(NAME_WIDTH)).into_iter().enumerate().map(|(index, line)| {
        let name = Span::styled(format!("{:NAME_WIDTH$}", if index == 0 { name } else { "" }), theme::STRONG);
        Line::from(vec![name, Span::styled(line, style)])
    });
    lines.collect()
}

fn output(file: &ExhibitFile, width: usize) -> Vec<Line<'static>> {
    let said: Vec<&str> = file.output.lines().filter(|line| !line.trim().is_empty()).collect();
    let heading = format!("Output for {} (given as input.c, with other line numbers)", file.name);
    let mut lines = vec![Line::default(), Line::styled(heading, theme::STRONG)];
    let shown = said.iter().take(MOST_OUTPUT_LINES).map(|line| text::head(line, 10 * width));
    lines.extend(shown.flat_map(|line| widgets::lines(&line, width as u16, theme::PLAIN)));
    if said.len() > MOST_OUTPUT_LINES {
        lines.push(Line::styled(format!("… and {} more lines", said.len() - MOST_OUTPUT_LINES), theme::FAINT));
    }
    lines
}

fn numbers_of_examples(finding: &Finding) -> Vec<u64> {
    finding.examples().map_or(vec![0], |examples| examples.iter().map(|example| example.number).collect())
}

impl Detail {
    /// Reads the files again only if the finding has changed since `earlier` showed it.
    pub fn of(finding: Arc<Finding>, earlier: Option<Self>) -> Self {
        match earlier {
            Some(earlier) if Arc::ptr_eq(&earlier.finding, &finding) => earlier,
            Some(earlier) if earlier.id() == finding.id => earlier.read_again(finding),
            _ => Self::of_example(finding, 0),
        }
    }

    /// For the finding that the cursor has come to because the one with the id `gone` is no longer listed.
    pub fn in_place_of(gone: u64, finding: Arc<Finding>) -> Self {
        let notice = match finding.ids().any(|id| id == gone) {
            true => format!("Finding {gone}, which you were reading, has become part of this one."),
            false => format!("Finding {gone}, which you were reading, is no longer listed."),
        };
        Self { notice: Some(notice), ..Self::of_example(finding, 0) }
    }

    fn read_again(self, finding: Arc<Finding>) -> Self {
        let is_still_there = numbers_of_examples(&finding).contains(&self.example);
        let fresh = Self::of_example(finding, if is_still_there { self.example } else { 0 });
        match (&self.exhibit, &fresh.exhibit) {
            (Ok(old), Ok(new)) if old.transformed.text != new.transformed.text || old.command != new.command => {
                let (lines, before) = (text::counted(new.record.lines as u64, "line"), old.record.lines);
                let notice =
                    format!("This example, of {lines}, has replaced the one of {before} that you were reading.");
                Self { notice: Some(notice), ..fresh }
            }
            _ => Self { notice: self.notice, offset: self.offset, drawn_offset: self.drawn_offset, ..fresh },
        }
    }

    fn of_example(finding: Arc<Finding>, example: u64) -> Self {
        let exhibit = Exhibit::of_example(&finding, example).map_err(|error| format!("{error:#}"));
        let examples = numbers_of_examples(&finding);
        Self { examples, finding, example, exhibit, notice: None, offset: None, drawn_offset: 0 }
    }

    pub fn example(&self) -> u64 {
        self.example
    }

    fn position(&self) -> usize {
        self.examples.iter().position(|number| *number == self.example).unwrap_or(0)
    }

    /// After the last comes the first.
    pub fn turn_to_example(&mut self, steps: isize) {
        let position = (self.position() as isize + steps).rem_euclid(self.examples.len() as isize);
        *self = Self::of_example(self.finding.clone(), self.examples[position as usize]);
    }

    pub fn id(&self) -> u64 {
        self.finding.id
    }

    pub fn scroll(&mut self, steps: isize) {
        self.offset = Some(self.offset.unwrap_or(self.drawn_offset).saturating_add_signed(steps));
    }

    /// Also returns the number of the line after the wrong verdict.
    fn page(&self, exhibit: &Exhibit, remarks: &[(&str, String)], width: usize) -> (Vec<Line<'static>>, usize) {
        let (Exhibit { record, folder, .. }, triage) = (exhibit, &self.finding.triage);
        let fact = |name, value: &str| fact(name, value, theme::PLAIN, width);
        let mut lines = Vec::new();
        lines.extend(remarks.iter().flat_map(|(name, text)| fact(name, text)));
        lines
            .extend(Some(&triage.note).filter(|note| !note.is_empty()).into_iter().flat_map(|note| fact("Note", note)));
        lines.extend(exhibit.inputs.iter().flat_map(|inputs| fact("Inputs", &text::head(inputs, 3 * width))));
        if record.kind == Kind::Crash {
            lines.extend(self::fact("Crash", &record.signature, theme::ALARM, width));
        }
        let Diff { lines: pair, marked } = diff::of(exhibit, record.kind, width);
        let marked = lines.len() + marked;
        lines.extend(pair);
        lines.push(Line::default());
        lines.extend(fact("Expected", &exhibit.expected));
        lines.extend(fact("Actual", &exhibit.actual));
        lines.extend(exhibit.confirmation.iter().flat_map(|confirmation| fact("Native", confirmation)));
        lines.extend(exhibit.certification.iter().flat_map(|certification| fact("Checked", certification)));
        lines.extend(exhibit.clues.iter().flat_map(|(name, text)| fact(name, text)));
        lines.extend(fact("Command", &exhibit.command));
        lines.extend(fact("Version", &format!("{} {}", record.analyzer, record.version)));
        lines.extend(fact("Seed", &exhibit.origin));
        lines.extend(fact("Folder", &folder.to_string_lossy()));
        let files = [&exhibit.initial, &exhibit.transformed].into_iter().filter(|file| !file.output.is_empty());
        lines.extend(files.flat_map(|file| output(file, width)));
        (lines, marked)
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, remarks: &[(&str, String)], has_focus: bool) {
        let width = area.width.saturating_sub(2);
        // The notice does not scroll away.
        let notice = self
            .notice
            .as_ref()
            .map_or(Vec::new(), |notice| widgets::lines(&format!("! {notice}"), width, theme::ALARM));
        let height = usize::from(area.height.saturating_sub(2)).saturating_sub(notice.len());
        let (title, (lines, marked)) = match &self.exhibit {
            Ok(exhibit) => (&exhibit.title[..], self.page(exhibit, remarks, width.into())),
            Err(error) => ("cannot be shown", (widgets::lines(error, width, theme::ALARM), 0)),
        };
        let last = lines.len().saturating_sub(height);
        self.offset = self.offset.map(|offset| offset.min(last));
        self.drawn_offset = self.offset.unwrap_or(marked.saturating_sub(height).min(last));
        let label = self.finding.triage.label.name();
        let title = text::head(&format!("{}: {title}", self.id()), usize::from(width).saturating_sub(label.len() + 5));
        let mut block = widgets::pane(&title, has_focus).title(widgets::aside(label, theme::STRONG));
        if self.examples.len() > 1 {
            let remark = format!("example {}, {} of {}: [ ] S", self.example, self.position() + 1, self.examples.len());
            block = block.title_bottom(widgets::aside(&remark, theme::PLAIN).left_aligned());
        }
        if self.drawn_offset < last {
            let how = if has_focus { "↓" } else { "space" };
            block = block
                .title_bottom(widgets::aside(&format!("{} more lines: {how}", last - self.drawn_offset), theme::PLAIN));
        }
        let in_sight = lines.into_iter().skip(self.drawn_offset).take(height);
        frame.render_widget(Paragraph::new(Vec::from_iter(notice.into_iter().chain(in_sight))).block(block), area);
    }
}
