//! Keeps what a seed or an analyzer wrote from being read as Markdown, HTML or a terminal's commands.

/// For words in a sentence or a table.
pub fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.replace('\n', " ").chars() {
        if "\\`*_[]<>&|~@#$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// In a code span, not even an address becomes a link.
pub fn code(text: &str) -> String {
    let (fence, padding) = (fence_for(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", text.replace('\n', " "))
}

pub fn fenced(language: &str, text: &str) -> String {
    let fence = fence_for(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// It is longer than any run of backticks in the text.
fn fence_for(text: &str, shortest: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}

/// Spells each control character in octal, which in a literal of C means the same.
pub fn without_controls(text: &str) -> String {
    crate::c::respell::printable(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(plain("<b>a|b</b> [x](y)"), r"\<b\>a\|b\</b\> \[x\](y)");
        assert_eq!([code("a <b>"), code("`a` ``")], ["`a <b>`", "``` `a` `` ```"]);
        assert_eq!(without_controls("a\x1b[2J\u{9b}\r\n"), "a\\033[2J\\302\\233\n");
    }
}
