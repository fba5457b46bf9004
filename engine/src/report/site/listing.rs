//! A program as numbered and highlighted lines.

use serde::Serialize;

use super::highlight::{Highlight, highlight};

/// A program that was never reduced may have many thousands of lines.
const MOST_LINES: usize = 400;

#[derive(Serialize)]
pub struct Listing {
    name: String,
    lines: Vec<Line>,
    /// How many lines are not shown, blank ones aside.
    cut: usize,
}

#[derive(Serialize)]
struct Line {
    number: usize,
    pieces: Vec<(Highlight, String)>,
    /// On the line that the finding is about, what the analyzer says of it.
    remark: Option<String>,
}

impl Listing {
    /// `remark` has a line's number, from 1. A long program is shown around that line.
    pub fn of(name: &str, code: &str, remark: Option<(usize, String)>) -> Self {
        let mut lines = vec![Line::blank(1)];
        for (highlight, piece) in highlight(code) {
            for (index, text) in piece.split('\n').enumerate() {
                if index > 0 {
                    lines.push(Line::blank(lines.len() + 1));
                }
                let last = lines.len() - 1;
                lines[last].pieces.push((highlight, text.trim_end_matches('\r').to_owned()));
            }
        }
        // The files of a pair are padded with blank lines, so that their numbers agree.
        lines.retain(|line| line.pieces.iter().any(|(_, text)| !text.trim().is_empty()));
        let (number, remark) = remark.unzip();
        let marked = lines.iter().position(|line| Some(line.number) == number);
        if let Some(marked) = marked {
            lines[marked].remark = remark;
        }
        let cut = lines.len().saturating_sub(MOST_LINES);
        let first = marked.unwrap_or(0).saturating_sub(MOST_LINES / 2).min(cut);
        Self { name: name.to_owned(), lines: lines.into_iter().skip(first).take(MOST_LINES).collect(), cut }
    }
}

impl Line {
    fn blank(number: usize) -> Self {
        Self { number, pieces: Vec::new(), remark: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_keeps_its_colour_over_lines_and_blank_lines_keep_their_numbers() {
        let listing = Listing::of("a.c", "/* a\n\nint */\n", None);
        let [first, last] = &listing.lines[..] else { panic!("it has {} lines", listing.lines.len()) };
        assert_eq!((first.number, last.number), (1, 3));
        assert_eq!(last.pieces[0], (Highlight::Comment, "int */".to_owned()));
    }

    #[test]
    fn a_long_program_is_shown_around_its_marked_line() {
        let listing = Listing::of("a.c", &"a;\n".repeat(5000), Some((3000, "proved".into())));
        let marked = listing.lines.iter().filter(|line| line.remark.is_some());
        assert_eq!(Vec::from_iter(marked.map(|line| line.number)), [3000]);
        assert_eq!(listing.lines.len() + listing.cut, 5000);
        assert_eq!(listing.lines.len(), MOST_LINES);
    }
}
