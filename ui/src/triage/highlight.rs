//! Highlights one line of C.

use ratatui::style::Style;
use ratatui::text::Span;
use sherlock_engine::Highlight;

use crate::theme;

/// A line that has a colour of its own, being added or removed, keeps it.
pub fn highlight(code: &str, base: Style) -> Vec<Span<'static>> {
    let spans = sherlock_engine::highlight(code).into_iter().map(|(highlight, text)| {
        let style = match highlight {
            Highlight::Plain => theme::PLAIN,
            Highlight::Keyword => theme::STRONG,
            Highlight::Literal => theme::ACCENT,
            Highlight::Comment => theme::FAINT,
        };
        Span::styled(text.to_owned(), style.patch(base))
    });
    spans.collect()
}
