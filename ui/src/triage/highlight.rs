//! Highlights one line of C.

use std::sync::LazyLock;

use ratatui::style::Style;
use ratatui::text::Span;
use regex::Regex;

use crate::theme;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x-u)
        (?<comment> // (?u:.)* | /\* (?u:.)*? \*/ )
      | (?<literal> " (?u: [^"\\] | \\. )* " | ' (?u: [^'\\] | \\. )* ' | \b \d [\w.]* )
      | \b ( _Bool | break | case | char | const | continue | default | do | double | else | enum | extern | float | for
           | goto | if | int | long | return | short | signed | sizeof | static | struct | switch | typedef | union
           | unsigned | void | volatile | while ) \b"#;
    Regex::new(pattern).unwrap()
});

/// A line that has a colour of its own, being added or removed, keeps it.
pub fn highlight(code: &str, base: Style) -> Vec<Span<'static>> {
    let (mut spans, mut copied) = (Vec::new(), 0);
    for found in TOKEN.captures_iter(code) {
        let style = match (found.name("comment"), found.name("literal")) {
            (Some(_), _) => theme::FAINT,
            (_, Some(_)) => theme::ACCENT,
            _ => theme::STRONG,
        };
        let token = found.get_match();
        spans.push(Span::styled(code[copied..token.start()].to_owned(), base));
        spans.push(Span::styled(token.as_str().to_owned(), style.patch(base)));
        copied = token.end();
    }
    spans.push(Span::styled(code[copied..].to_owned(), base));
    spans
}
