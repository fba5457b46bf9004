//! The part of an analyzer's output that a report quotes.

use sherlock_config::adapter::Pattern;

pub const USUAL_LINES: usize = 30;
const GAP: &str = "[…]";

/// Without `noise`, a backtrace's addresses and the middle of a long log. What `is_vital` stays, with two more lines.
pub fn excerpt(output: &str, most_lines: usize, noise: Option<&Pattern>, is_vital: impl Fn(&str) -> bool) -> String {
    let is_noise = |line: &str| noise.is_some_and(|noise| noise.is_match(line)) && !is_vital(line);
    let lines: Vec<&str> =
        output.lines().filter(|line| !line.trim().is_empty() && !line.contains(") [0x") && !is_noise(line)).collect();
    let at_each_end = most_lines / 2;
    let mut kept = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let is_at_an_end = index < at_each_end || index + at_each_end >= lines.len();
        if is_at_an_end || lines[index.saturating_sub(2)..=index].iter().any(|line| is_vital(line)) {
            kept.push(*line);
        } else if kept.last() != Some(&GAP) {
            kept.push(GAP);
        }
    }
    kept.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vital_line_survives_in_the_middle_of_a_long_log() {
        let log: String = (0..100).map(|number| format!("{number}\n")).collect();
        let kept = excerpt(&log, USUAL_LINES, None, |line| line == "50");
        assert!(kept.contains("\n14\n[…]\n50\n51\n52\n[…]\n85\n") && kept.ends_with("\n99"), "{kept}");
    }
}
