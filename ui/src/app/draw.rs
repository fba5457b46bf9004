//! Lays out a frame: the window, what there is to say, the keys and the status bar.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;
use sherlock_engine::Totals;
use unicode_width::UnicodeWidthStr;

use super::{App, Dialog, Exit, Product};
use crate::helpers::{Helper, Purpose};
use crate::intent::{Hint, Intent};
use crate::{chrome, text, theme, widgets};

const SMALLEST: (u16, u16) = (80, 23);
const MOST_NOTICE_LINES: usize = 4;

fn progress(helper: &Helper) -> Option<String> {
    let doing = match &helper.purpose {
        Purpose::Recheck(finding) => format!("Re-checking finding {}", finding.id),
        Purpose::Report(finding) => format!("Asking the other analyzers about finding {}", finding.id),
        Purpose::Reduce(finding) if helper.progress.is_empty() => {
            format!("Reducing finding {}; m stops it", finding.id)
        }
        Purpose::Reduce(_) => format!("Reducing {}; m stops it", helper.progress),
        Purpose::Export(finding) => format!("Exporting finding {}", finding.id),
        Purpose::Site => match helper.progress.strip_prefix("Examining: ") {
            Some(done) => format!("Site: {done}; W finishes it now"),
            None => "Writing the site; W finishes it now".into(),
        },
        Purpose::RunConfiguration | Purpose::RunForm(_) => return None,
    };
    Some(format!("[{}] {doing}", text::duration(helper.started.elapsed().as_secs_f64())))
}

impl App {
    pub(super) fn is_too_small(&self) -> bool {
        !self.area.is_empty() && (self.area.width < SMALLEST.0 || self.area.height < SMALLEST.1)
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        self.area = frame.area();
        if self.is_too_small() || self.area.is_empty() {
            self.draw_too_small(frame);
        } else {
            self.draw_whole(frame);
        }
        if !self.has_colour {
            theme::remove_colour(frame.buffer_mut());
        }
    }

    fn draw_too_small(&self, frame: &mut Frame) {
        let Rect { width, height, .. } = self.area;
        let last = match &self.dialog {
            Some(Dialog::Confirm(question, _)) => format!("{question} (y/n)"),
            _ => "d detaches, q quits.".into(),
        };
        let words = [format!("The terminal is too small: {width}x{height}, and Sherlock needs 80x24."), last];
        frame.render_widget(
            Paragraph::new(words.map(|words| widgets::lines(&words, width, theme::PLAIN)).concat()),
            self.area,
        );
    }

    fn draw_whole(&mut self, frame: &mut Frame) {
        let (notices, keys) = (self.notices(), self.keys());
        let has_prompt = matches!(
            self.dialog,
            Some(
                Dialog::Confirm(..) | Dialog::Search(_) | Dialog::Note(..) | Dialog::Original(..) | Dialog::Folder(..)
            )
        );
        let below = [notices.len(), has_prompt.into(), keys.len(), 1].map(|height| Constraint::Length(height as u16));
        let areas = Layout::vertical([Constraint::Fill(1)].into_iter().chain(below)).split(self.area);
        self.window().draw(frame, areas[0]);
        frame.render_widget(Paragraph::new(notices), areas[1]);
        frame.render_widget(Paragraph::new(keys), areas[3]);
        chrome::status_bar(frame, areas[4], self.window, &Totals::of(&self.statuses), self.bugs, (self.clock)());
        let mut prompt = |words: &str| {
            let words = format!("{} ", text::head(words, usize::from(self.area.width) - 2));
            let [label, rest] =
                Layout::horizontal([Constraint::Length(words.width() as u16), Constraint::Fill(1)]).areas(areas[2]);
            frame.render_widget(Line::styled(words, theme::STRONG), label);
            rest
        };
        let typing = match &self.dialog {
            Some(Dialog::Confirm(question, _)) => {
                prompt(&format!("{} (y/n)", text::head(question, usize::from(self.area.width) - 8)));
                None
            }
            Some(Dialog::Search(input)) => Some((prompt("Search:"), input)),
            Some(Dialog::Note(finding, input)) => Some((prompt(&format!("Note on finding {}:", finding.id)), input)),
            Some(Dialog::Original(finding, input)) => {
                Some((prompt(&format!("Finding {} is a duplicate of finding:", finding.id)), input))
            }
            Some(Dialog::Folder(product, field)) => {
                let area = prompt(&match product {
                    Product::RegressionTest(finding) => format!("Export finding {} as a test into:", finding.id),
                    Product::Site => "Write the web site into:".into(),
                });
                field.draw(frame, area);
                None
            }
            _ => None,
        };
        typing.into_iter().for_each(|(area, input)| widgets::field(frame, area, input));
        match &mut self.dialog {
            Some(Dialog::Help) => chrome::help(frame, areas[0]),
            Some(Dialog::Menu(menu)) => menu.draw(frame, areas[0]),
            Some(Dialog::Form(form)) => form.draw(frame, areas[0]),
            _ => {}
        }
    }

    fn notices(&self) -> Vec<Line<'static>> {
        let (mut lines, width) = (Vec::new(), self.area.width);
        let mut add = |words: &str, style| lines.extend(widgets::lines(words, width, style));
        match &self.message {
            _ if matches!(self.exit, Some(Exit::Stopping(_))) => {
                add("Waiting for the campaigns to stop; q leaves now.", theme::STRONG)
            }
            Some(message) if message.is_error => add(&format!("! {}", message.text), theme::ALARM),
            Some(message) => add(&message.text, theme::PLAIN),
            None if self.starting_since.is_some() && !self.statuses.is_empty() => add("Starting…", theme::PLAIN),
            None => {}
        }
        if let Some(problem) = self.alive().find_map(|status| status.problem.as_ref()) {
            add(&format!("! Going on unchanged: {problem}"), theme::ALARM);
        }
        self.helpers.iter().filter_map(progress).for_each(|line| add(&line, theme::ACCENT));
        lines.truncate(MOST_NOTICE_LINES);
        lines
    }

    fn keys(&mut self) -> Vec<Line<'static>> {
        let width = self.area.width;
        let own: &[Hint] = match &self.dialog {
            None => return chrome::keys(&self.window().hints(), chrome::ALWAYS, width),
            Some(Dialog::Help) => &[("Esc", "back")],
            Some(Dialog::Menu(_)) => &[("↑↓", "move"), ("Enter", "choose"), ("Esc", "back")],
            Some(Dialog::Form(_)) => &[("↑↓", "field"), ("←→", "analyzer"), ("Enter", "start"), ("Esc", "cancel")],
            Some(Dialog::Confirm(_, Intent::StopAndQuit)) => {
                &[("y", "stop and quit"), ("n", "stay"), ("d", "detach, and let them run")]
            }
            Some(Dialog::Confirm(..)) => &[("y", "yes"), ("n", "no")],
            Some(Dialog::Search(_)) => &[("Enter", "keep the search"), ("Esc", "end it")],
            Some(Dialog::Note(..) | Dialog::Original(..)) => &[("Enter", "save"), ("Esc", "cancel")],
            Some(Dialog::Folder(..)) => &[("Enter", "write"), ("Esc", "cancel")],
        };
        chrome::keys(own, &[], width)
    }
}
