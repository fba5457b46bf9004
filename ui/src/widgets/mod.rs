//! The parts that several windows share.

mod field;
mod menu;
mod table;

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph};
use tui_input::Input;

pub use field::Field;
pub use menu::Menu;
pub use table::{Cell, Column, Table};

use crate::{text, theme};

/// A pane's border. That of the one with the focus is heavier, not just greener.
pub fn pane(title: &str, has_focus: bool) -> Block<'static> {
    let (line, style) = if has_focus { (BorderType::Thick, theme::GOOD) } else { (BorderType::Plain, theme::PLAIN) };
    let title = Span::styled(format!(" {} ", text::printable(title)), Style::reset().patch(theme::STRONG));
    Block::bordered().border_type(line).border_style(style).title(title)
}

/// A remark on a border, at its right end.
pub fn aside(remark: &str, style: Style) -> Line<'static> {
    Line::from(Span::styled(format!(" {} ", text::printable(remark)), Style::reset().patch(style))).right_aligned()
}

/// Draws a box in the middle of `area`, with room of this size if it fits, and returns that room.
pub fn popup(frame: &mut Frame, area: Rect, title: &str, width: u16, height: u16) -> Rect {
    let outer = area.centered(Constraint::Length(width + 4), Constraint::Length(height + 2));
    let block = pane(title, true).padding(Padding::horizontal(1));
    frame.render_widget(Clear, outer);
    frame.render_widget(&block, outer);
    block.inner(outer)
}

/// Draws a field that is being typed in, with the cursor.
pub fn field(frame: &mut Frame, area: Rect, input: &Input) {
    let scroll = input.visual_scroll(area.width.saturating_sub(1).into());
    frame.render_widget(Paragraph::new(text::printable(input.value())).scroll((0, scroll as u16)), area);
    frame.set_cursor_position((area.x + input.visual_cursor().saturating_sub(scroll) as u16, area.y));
}

/// The text in lines that fit `width`.
pub fn lines(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    text::wrapped(text, width.into()).into_iter().map(|line| Line::styled(line, style)).collect()
}
