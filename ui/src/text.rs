//! Words and numbers, made fit for a cell. All text from outside goes through [`printable`].

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// On one line, with escape sequences and marks that reorder text shown rather than obeyed.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => shown += "  ",
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.extend(character.escape_default()),
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

fn fitting(characters: impl Iterator<Item = char>, width: usize) -> Vec<char> {
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < width
    };
    characters.take_while(fits).collect()
}

/// Printable, and cut at its end if it is too long.
pub fn head(text: &str, width: usize) -> String {
    let text = printable(text);
    if text.width() <= width { text } else { fitting(text.chars(), width).into_iter().chain(['…']).collect() }
}

/// Printable, and cut at its start if it is too long: the end of a path tells more.
pub fn tail(text: &str, width: usize) -> String {
    let text = printable(text);
    if text.width() <= width {
        return text;
    }
    std::iter::once('…').chain(fitting(text.chars().rev(), width).into_iter().rev()).collect()
}

/// Printable, in lines of at most `width`.
pub fn wrapped(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width.max(1)).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&printable(text), options).into_iter().map(Into::into).collect()
}

/// In at most five characters.
pub fn count(count: u64) -> String {
    match count {
        0..100_000 => count.to_string(),
        100_000..10_000_000 => format!("{}k", count / 1000),
        _ => format!("{}M", count / 1_000_000),
    }
}

pub fn rate(rate: f64) -> String {
    if rate < 9.95 { format!("{rate:.1}") } else { count(rate.round() as u64) }
}

/// Its two largest units.
pub fn duration(seconds: f64) -> String {
    match seconds as u64 {
        seconds @ 0..60 => format!("{seconds}s"),
        seconds @ 60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds @ 3600..86_400 => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
        seconds => format!("{}d{:02}h", seconds / 86_400, seconds / 3600 % 24),
    }
}

pub fn percent(part: u64, whole: u64) -> String {
    format!("{}%", 100 * part / whole.max(1))
}

/// `1 bug`, `2 bugs`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A bar whose halves differ in shape as well as in shade.
pub fn gauge(part: u64, whole: u64, width: usize) -> String {
    let filled = (part.min(whole) as usize * width).div_ceil(whole.max(1) as usize);
    let filled = if part < whole { filled.min(width.saturating_sub(1)) } else { filled };
    "█".repeat(filled) + &"░".repeat(width - filled)
}

/// `points` are times with counts that only grow. The bars rise from the first count above 0, since a first program
/// reaches much of what any will.
pub fn curve(points: &[[u64; 2]], width: usize) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let points = &points[points.partition_point(|[_, count]| *count == 0)..];
    let Some((&[start, least], &[end, most])) = points.first().zip(points.last()) else { return " ".repeat(width) };
    let bar = |column: usize| {
        let time = start as f64 + end.saturating_sub(start) as f64 * column as f64 / (width - 1).max(1) as f64;
        let [_, count] = points[points.partition_point(|[at, _]| *at as f64 <= time).saturating_sub(1)];
        let height = count.saturating_sub(least) as f64 / most.saturating_sub(least).max(1) as f64;
        BARS[((7.0 * height) as usize).min(7)]
    };
    (0..width).map(bar).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_by_its_width_on_screen() {
        assert_eq!(head("日本語.c", 5), "日本…");
        assert_eq!(tail("seeds/日本語.c", 6), "…語.c");
        assert_eq!(head("a\x1b[2J\n", 20), "a\\u{1b}[2J\\n");
    }

    #[test]
    fn a_gauge_is_empty_or_full_only_if_that_is_so() {
        assert_eq!([0, 1, 999, 1000].map(|part| gauge(part, 1000, 4)), ["░░░░", "█░░░", "███░", "████"]);
        assert_eq!(gauge(0, 0, 2), "░░");
    }
}
