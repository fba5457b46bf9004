//! Window 2: the findings, and the selected one in full.

mod detail;
mod diff;
mod highlight;

use std::collections::HashMap;
use std::sync::Arc;

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use sherlock_engine::{Finding, Kind, Label, Relations, Standing};

use crate::intent::{Hint, Intent, Window};
use crate::widgets::{self, Cell, Column, Menu, Table};
use crate::{text, theme};
use detail::Detail;

/// From this width on, the list stands beside the finding rather than above it.
const WIDE: u16 = 180;

fn kind(finding: &Finding) -> Cell {
    let kind = finding.record.kind;
    Cell::Ranked(kind as usize, kind.name(), if kind == Kind::Soundness { theme::BAD } else { theme::PLAIN })
}

fn label(finding: &Finding) -> Cell {
    let label = finding.triage.label;
    let style = match label {
        Label::New => theme::STRONG,
        Label::Confirmed | Label::Reported => theme::GOOD,
        _ => theme::FAINT,
    };
    Cell::Ranked(label as usize, label.name(), style)
}

fn what(Finding { record, triage, .. }: &Finding) -> Cell {
    let caveat = match record.doubt() {
        Some(_) => "(doubted) ",
        None if record.is_uncertified() => "(uncertified) ",
        None if record.is_regression() && record.is_bug() => "(regression) ",
        None if matches!(record.standing(), Some((Standing::Mended, _))) => "(mended) ",
        None => "",
    };
    let note = if triage.note.is_empty() { String::new() } else { format!("[{}] ", triage.note) };
    Cell::Text(format!("{caveat}{note}{}", record.headline()), theme::PLAIN)
}

const COLUMNS: &[Column<Finding>] = &[
    Column { title: "ID", width: 5, from: 0, cell: |finding| Cell::count(finding.id) },
    Column { title: "KIND", width: 9, from: 0, cell: kind },
    Column { title: "ANALYZER", width: 13, from: 0, cell: |finding| Cell::text(&finding.record.analyzer) },
    Column { title: "LINES", width: 5, from: 0, cell: |finding| Cell::count(finding.record.lines as u64) },
    Column { title: "HITS", width: 5, from: 0, cell: |finding| Cell::count(finding.hits) },
    Column { title: "LABEL", width: 9, from: 0, cell: label },
    Column { title: "WHAT", width: 0, from: 0, cell: what },
];

#[derive(Clone, Copy, PartialEq)]
enum Filter {
    Bugs,
    /// With the lost proofs and the slowdowns.
    NotInBaseline,
    Labelled(Label),
    OfKind(Kind),
    Doubted,
    Uncertified,
    Everything,
}

impl Filter {
    fn all() -> Vec<Self> {
        let kinds = [Kind::Soundness, Kind::Crash, Kind::Precision, Kind::Imprecision].map(Self::OfKind);
        [
            &[Self::Bugs][..],
            &Label::ALL.map(Self::Labelled),
            &kinds,
            &[Self::NotInBaseline, Self::Doubted, Self::Uncertified, Self::Everything],
        ]
        .concat()
    }

    fn name(self) -> String {
        match self {
            Self::Bugs => "all bugs".into(),
            Self::Labelled(label) => format!("labelled {}", label.name()),
            Self::OfKind(kind) => format!("of kind {}", kind.name()),
            Self::NotInBaseline => "not in the baseline".into(),
            Self::Doubted => "doubted".into(),
            Self::Uncertified => "uncertified".into(),
            Self::Everything => "everything".into(),
        }
    }

    fn admits(self, Finding { record, triage, .. }: &Finding) -> bool {
        match self {
            Self::Bugs => record.is_bug(),
            // Imprecisions and doubted hits do not wait to be triaged.
            Self::Labelled(label) => triage.label == label && (record.is_bug() || label != Label::New),
            Self::OfKind(kind) => record.kind == kind && record.doubt().is_none(),
            Self::NotInBaseline => record.is_regression(),
            Self::Doubted => record.doubt().is_some(),
            Self::Uncertified => record.is_uncertified(),
            Self::Everything => true,
        }
    }
}

pub struct Triage {
    /// By their rank.
    findings: Vec<Arc<Finding>>,
    relations: Relations,
    /// Whether the list of all bugs shows the contradictions of inexact analyzers, and how many it hides.
    is_unfolded: bool,
    folded: usize,
    filter: Filter,
    table: Table<Finding>,
    detail: Option<Detail>,
    /// By id, what the latest re-check said.
    pub rechecks: HashMap<u64, String>,
    /// Whether the user has done anything with a finding. Until then, the window opens on its top row.
    has_chosen: bool,
    is_reading: bool,
    is_zoomed: bool,
    detail_area: Rect,
}

impl Triage {
    pub fn new() -> Self {
        Self {
            findings: Vec::new(),
            relations: Relations::default(),
            is_unfolded: false,
            folded: 0,
            filter: Filter::Bugs,
            table: Table::new(COLUMNS, |one, other| one.id == other.id),
            detail: None,
            rechecks: HashMap::new(),
            has_chosen: false,
            is_reading: false,
            is_zoomed: false,
            detail_area: Rect::ZERO,
        }
    }

    /// `findings` come by id.
    pub fn update(&mut self, findings: Vec<Arc<Finding>>) {
        let selected = self.table.selected().map(|finding| finding.id);
        self.findings = findings;
        self.findings.sort_by_cached_key(|finding| finding.rank());
        self.relations = Relations::among(self.findings.iter().map(Arc::as_ref));
        self.apply_filter();
        // A finding that has become part of another is followed there.
        if let Some(holder) = self.findings.iter().find(|finding| finding.ids().any(|id| Some(id) == selected)) {
            self.table.select(holder);
        }
    }

    pub fn select(&mut self, finding: &Finding) {
        self.table.select(finding);
    }

    fn apply_filter(&mut self) {
        let mut rows: Vec<_> = self.findings.iter().filter(|finding| self.filter.admits(finding)).cloned().collect();
        self.folded = 0;
        if self.filter == Filter::Bugs && self.table.search().is_empty() {
            rows.retain(|finding| self.relations.original_of(finding.id).is_none());
            let count = rows.len();
            rows.retain(|finding| self.is_unfolded || !finding.is_folded());
            self.folded = count - rows.len();
        }
        self.table.set_rows(rows);
    }

    fn has_lost(&self, id: u64) -> bool {
        self.table.selected().is_some_and(|selected| selected.id != id) && self.findings.iter().all(|it| it.id != id)
    }

    fn filter_menu(&self) -> Menu {
        let count = |filter: Filter| self.findings.iter().filter(|finding| filter.admits(finding)).count();
        let items =
            Filter::all().into_iter().map(|filter| format!("{:24}{:>8}", filter.name(), count(filter))).collect();
        let current = Filter::all().iter().position(|filter| *filter == self.filter).unwrap_or(0);
        Menu::new("Show", items, current, Intent::Filter)
    }

    fn intent(&self, key: char) -> Option<Intent> {
        let finding = self.table.selected()?.clone();
        Some(match key {
            'c' => Intent::Label(finding, Label::Confirmed),
            'r' => Intent::Label(finding, Label::Reported),
            'D' => Intent::Label(finding, Label::Duplicate),
            'i' => Intent::Label(finding, Label::Ignored),
            'N' => Intent::Label(finding, Label::New),
            'n' => Intent::Note(finding),
            '=' => {
                let offer = self.relations.look_alikes_of(finding.id).first().map(u64::to_string);
                Intent::AskForOriginal(finding, offer.unwrap_or_default())
            }
            'S' => {
                let example =
                    self.detail.as_ref().filter(|detail| detail.id() == finding.id).map_or(0, Detail::example);
                let question = format!("Make a finding of its own of example {example} of finding {}?", finding.id);
                Intent::Confirm(question, Intent::Split(finding, example).into())
            }
            'v' => Intent::Recheck(finding),
            'm' => Intent::Reduce(finding),
            'w' if finding.draft().exists() => Intent::Confirm(
                format!("Replace your draft {}?", finding.draft().display()),
                Intent::WriteReport(finding).into(),
            ),
            'w' => Intent::WriteReport(finding),
            'y' => Intent::Copy(finding),
            'e' => Intent::Edit(finding),
            'E' => Intent::Export(finding),
            _ => return None,
        })
    }
}

impl Window for Triage {
    fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let selected = self.table.selected().cloned();
        let list_height = (self.table.shown().len().min(100) as u16 + 3).min((area.height / 3).max(6));
        let [list, detail] = match selected {
            None => [area, Rect::ZERO],
            Some(_) if self.is_zoomed => [Rect::ZERO, area],
            Some(_) if area.width >= WIDE => Layout::horizontal([Constraint::Fill(5), Constraint::Fill(7)]).areas(area),
            Some(_) => Layout::vertical([Constraint::Length(list_height), Constraint::Fill(1)]).areas(area),
        };
        self.is_reading &= selected.is_some();
        self.is_zoomed &= selected.is_some();
        let nothing =
            if self.findings.is_empty() { "No bug has been found yet." } else { "None. Press f to show others." };
        let mut pane = widgets::pane(&format!("Findings: {}", self.filter.name()), !self.is_reading);
        if self.folded > 0 {
            let remark = format!("{} folded: o", text::counted(self.folded as u64, "contradiction"));
            pane = pane.title_bottom(widgets::aside(&remark, theme::PLAIN).left_aligned());
        }
        self.table.draw(frame, list, pane, nothing);
        self.detail_area = detail;
        let gone = self.detail.as_ref().map(Detail::id).filter(|id| self.has_lost(*id));
        self.detail = selected.map(|finding| match gone {
            Some(gone) => Detail::in_place_of(gone, finding),
            None => Detail::of(finding, self.detail.take()),
        });
        if let Some(shown) = &mut self.detail {
            let recheck = self.rechecks.get(&shown.id()).map(|said| ("Re-check", said.clone()));
            let related = self.relations.in_words(shown.id()).map(|words| ("Related", words));
            shown.draw(
                frame,
                detail,
                &Vec::from_iter(recheck.into_iter().chain(related)),
                self.is_reading || self.is_zoomed,
            );
        }
    }

    fn enter(&mut self) {
        if !self.has_chosen {
            self.table.move_to(0);
        }
    }

    fn hints(&self) -> Vec<Hint> {
        let acting = [
            ("c", "confirmed"),
            ("r", "reported"),
            ("D", "duplicate"),
            ("i", "ignored"),
            ("n", "note"),
            ("u", "undo"),
            ("v", "re-check"),
            ("w", "report"),
            ("y", "copy"),
            ("e", "edit"),
            ("E", "export"),
            ("W", "site"),
            ("m", "reduce"),
        ];
        let zoom = ("z", if self.is_zoomed { "unzoom" } else { "zoom" });
        let acting = acting.into_iter().filter(|(key, _)| self.table.selected().is_some() || *key == "u");
        acting
            .chain([("/", "search"), ("f", "filter"), ("s", "sort"), zoom, ("→", "scroll it"), ("=", "duplicate of")])
            .collect()
    }

    fn key(&mut self, key: KeyCode) -> Option<Intent> {
        self.has_chosen |= self.table.selected().is_some();
        let (is_reading, page) =
            (self.is_reading || self.is_zoomed, self.detail_area.height.saturating_sub(3) as isize);
        let steps = match key {
            KeyCode::Up if is_reading => -1,
            KeyCode::Down if is_reading => 1,
            KeyCode::PageUp if is_reading => -page,
            KeyCode::PageDown if is_reading => page,
            KeyCode::Home if is_reading => isize::MIN,
            KeyCode::End if is_reading => isize::MAX,
            KeyCode::Char(' ') => page,
            _ => 0,
        };
        match key {
            _ if steps != 0 => self.detail.iter_mut().for_each(|detail| detail.scroll(steps)),
            KeyCode::Char('J') => self.table.move_by(1),
            KeyCode::Char('K') => self.table.move_by(-1),
            KeyCode::Right | KeyCode::Enter => self.is_reading = true,
            KeyCode::Left | KeyCode::Esc if is_reading => (self.is_reading, self.is_zoomed) = (false, false),
            KeyCode::Char('[') => self.detail.iter_mut().for_each(|detail| detail.turn_to_example(-1)),
            KeyCode::Char(']') => self.detail.iter_mut().for_each(|detail| detail.turn_to_example(1)),
            KeyCode::Char('o') => {
                self.is_unfolded ^= true;
                self.apply_filter();
            }
            KeyCode::Char('z') => self.is_zoomed ^= true,
            KeyCode::Char('f') => return Some(Intent::Menu(self.filter_menu())),
            KeyCode::Char('u') => return Some(Intent::Undo),
            KeyCode::Char(letter) => return self.intent(letter).or_else(|| self.table.key(key)),
            other => return self.table.key(other),
        }
        None
    }

    fn click(&mut self, at: Position) {
        self.has_chosen |= self.table.selected().is_some();
        self.is_reading = self.detail_area.contains(at);
        self.table.click(at);
    }

    fn scroll(&mut self, at: Position, steps: isize) {
        self.has_chosen |= self.table.selected().is_some();
        match &mut self.detail {
            Some(detail) if self.detail_area.contains(at) => detail.scroll(3 * steps),
            _ => self.table.move_by(steps),
        }
    }

    fn search(&self) -> &str {
        self.table.search()
    }

    fn search_for(&mut self, words: &str) {
        (self.is_reading, self.is_zoomed) = (false, false);
        self.table.search_for(words);
        self.apply_filter();
    }

    fn sort_by(&mut self, column: usize) {
        self.table.sort_by(column);
    }

    fn filter_by(&mut self, choice: usize) {
        self.filter = Filter::all()[choice];
        self.apply_filter();
    }
}
