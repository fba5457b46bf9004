//! The few styles. They use the terminal's own palette, and only the colours that read on black and on white.
//! Whatever a colour tells, a word or a mark tells too.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const FAINT: Style = Style::new().add_modifier(Modifier::DIM);
pub const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const BAD: Style = Style::new().fg(Color::Red);
pub const ALARM: Style = BAD.add_modifier(Modifier::BOLD);
pub const ACCENT: Style = Style::new().fg(Color::Magenta);
pub const BAR: Style = Style::new().fg(Color::Black).bg(Color::Green);

/// For `NO_COLOR`. What had a background is reversed instead.
pub fn remove_colour(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        if cell.bg != Color::Reset {
            cell.modifier.toggle(Modifier::REVERSED);
        }
        (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
    }
}
