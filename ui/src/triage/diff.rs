//! A pair as a diff: side by side, or unified where that would not fit.
//! The two files agree in their line numbers, so lines are compared in step.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use sherlock_engine::{Exhibit, ExhibitFile, Kind};
use unicode_width::UnicodeWidthChar;

use super::highlight::highlight;
use crate::{text, theme};

const SIDE_BY_SIDE: usize = 100;
/// A pair with more lines is shown only around its differences.
const LONG: usize = 60;
const CONTEXT: usize = 8;
const LONGEST_LINE: usize = 400;

pub struct Diff {
    pub lines: Vec<Line<'static>>,
    /// How many of them it takes to show the wrong verdict.
    pub marked: usize,
}

/// One line of one file.
struct Half<'a> {
    number: usize,
    sign: char,
    code: &'a str,
    verdict: Option<String>,
}

impl Half<'_> {
    /// In rows of exactly `width`.
    fn rows(&self, digits: usize, width: usize) -> Vec<Line<'static>> {
        let style = match self.sign {
            '+' => theme::GOOD,
            '-' => theme::BAD,
            _ => theme::PLAIN,
        };
        let room = width.saturating_sub(digits + 3).max(1);
        let mut rows = broken(highlight(&text::head(self.code, LONGEST_LINE), style), room);
        if let Some(verdict) = &self.verdict {
            let mark = |arrow| Span::styled(format!(" {arrow} {verdict} "), theme::ALARM.patch(theme::SELECTED));
            match rows.last_mut().filter(|row| row.width() + 1 + mark('◀').width() <= room) {
                Some(row) => row.extend([Span::raw(" "), mark('◀')]),
                None => rows.extend(broken(vec![mark('▲')], room)),
            }
        }
        for (index, row) in rows.iter_mut().enumerate() {
            let gutter = match index {
                0 => [
                    Span::styled(if self.verdict.is_some() { "▶" } else { " " }, theme::ALARM),
                    Span::styled(format!("{:digits$}", self.number), theme::FAINT),
                    Span::styled(format!("{} ", self.sign), style),
                ]
                .to_vec(),
                _ => vec![Span::raw(" ".repeat(digits + 3))],
            };
            row.spans.splice(0..0, gutter);
            row.push_span(" ".repeat(width.saturating_sub(row.width())));
        }
        rows
    }
}

/// Breaks at any character, so that code keeps its spaces.
fn broken(spans: Vec<Span<'static>>, width: usize) -> Vec<Line<'static>> {
    let (mut rows, mut row, mut used) = (Vec::new(), Line::default(), 0);
    for span in spans {
        let mut piece = String::new();
        for character in span.content.chars() {
            let columns = character.width().unwrap_or(0);
            if used + columns > width {
                row.push_span(Span::styled(std::mem::take(&mut piece), span.style));
                rows.push(std::mem::take(&mut row));
                used = 0;
            }
            piece.push(character);
            used += columns;
        }
        row.push_span(Span::styled(piece, span.style));
    }
    rows.push(row);
    rows
}

fn side_by_side([left, right]: [Vec<Line<'static>>; 2], half: usize) -> Vec<Line<'static>> {
    let row = |index: usize| {
        let side =
            |rows: &[Line<'static>]| rows.get(index).map_or(vec![Span::raw(" ".repeat(half))], |row| row.spans.clone());
        Line::from([side(&left), vec![Span::styled("│", theme::FAINT)], side(&right)].concat())
    };
    (0..left.len().max(right.len())).map(row).collect()
}

fn heading(text: String, style: Style) -> Span<'static> {
    Span::styled(text, theme::STRONG.patch(style))
}

pub fn of(Exhibit { initial, transformed, line, .. }: &Exhibit, kind: Kind, width: usize) -> Diff {
    let old = initial.text.lines().chain(std::iter::repeat(""));
    let pairs = (1..)
        .zip(old.zip(transformed.text.lines()))
        .map(|(number, (old, new))| (number, old.trim_end(), new.trim_end()));
    let pairs: Vec<_> = pairs.filter(|(_, old, new)| !old.is_empty() || !new.is_empty()).collect();
    let digits = pairs.last().map_or(1, |(number, ..)| number.to_string().len());
    let half = (width >= SIDE_BY_SIDE).then(|| (width - 1) / 2);
    let names = [
        heading(format!("--- {:1$} ", initial.name, half.unwrap_or(0).saturating_sub(4)), theme::BAD),
        heading(format!("+++ {}", transformed.name), theme::GOOD),
    ];
    let (mut diff, mut is_folding) = (Diff { lines: vec![Line::from(names.to_vec())], marked: 0 }, false);
    for (index, &(number, old, new)) in pairs.iter().enumerate() {
        let nearby = &pairs[index.saturating_sub(CONTEXT)..pairs.len().min(index + CONTEXT + 1)];
        let is_dull =
            pairs.len() > LONG && nearby.iter().all(|(number, old, new)| old == new && Some(*number) != *line);
        if is_dull && !is_folding {
            diff.lines.push(Line::styled(" …", theme::FAINT));
        }
        is_folding = is_dull;
        if is_dull {
            continue;
        }
        let verdict = |file: &ExhibitFile| {
            let verdict = file.verdict.filter(|_| Some(number) == *line)?;
            Some(if kind == Kind::Soundness { format!("{verdict}, but it fails") } else { verdict.to_owned() })
        };
        let signed = |sign| if old == new { ' ' } else { sign };
        let old = (!old.is_empty()).then(|| Half { number, sign: signed('-'), code: old, verdict: verdict(initial) });
        let new =
            (!new.is_empty()).then(|| Half { number, sign: signed('+'), code: new, verdict: verdict(transformed) });
        let rows = |side: Option<Half>, width| side.map_or(Vec::new(), |side| side.rows(digits, width));
        diff.lines.extend(match (half, old, new) {
            (Some(half), old, new) => side_by_side([rows(old, half), rows(new, half)], half),
            (None, Some(old), Some(new)) if old.sign == ' ' => {
                let verdicts: Vec<_> = old.verdict.iter().chain(&new.verdict).cloned().collect();
                rows(Some(Half { verdict: (!verdicts.is_empty()).then(|| verdicts.join(", then ")), ..new }), width)
            }
            (None, old, new) => [rows(old, width), rows(new, width)].concat(),
        });
        if Some(number) == *line {
            diff.marked = diff.lines.len();
        }
    }
    diff
}
