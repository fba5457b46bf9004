//! What a failed check leaves for the user: the problem, the evidence, and what to do about it.

use std::collections::BTreeSet;

use crate::analyzer::{Analyzer, Exec, Reply};

/// A text of at most this many lines is shown whole.
const MOST_SHOWN_LINES: usize = 40;
/// Of a longer one, so many lines are shown at each end, and of an input also around the assertion.
const CONTEXT: usize = 8;

/// Why an adapter is not calibrated.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub problem: String,
    /// The command, the input and the output that show it.
    pub evidence: String,
    /// False if the analyzer crashed or timed out, which says nothing of the adapter.
    pub is_misreading: bool,
    /// False if there was no verdict to read, which an outage may have caused.
    pub is_of_a_verdict: bool,
    /// The name of the check that failed, if that can be waived.
    pub check: Option<&'static str>,
}

impl Flaw {
    /// `line` is that of the assertion in the input, counted from 1.
    pub(in crate::analyzer) fn new(problem: String, analyzer: &Analyzer, exec: &Exec, line: Option<usize>) -> Self {
        let input: Vec<String> =
            (1..).zip(exec.input.to_string().lines()).map(|(number, text)| format!("{number:3} {text}")).collect();
        let near_the_assertion = |index: usize| line.is_some_and(|line| (index + 1).abs_diff(line) <= CONTEXT);

        let output: Vec<String> = exec.output.lines().filter(|text| !text.trim().is_empty()).map(Into::into).collect();
        let (number, complaint) = (line.map(|line| line.to_string()), exec.complaint());
        let matters = |index: usize| {
            let mut numbers = output[index].split(|character: char| !character.is_ascii_digit());
            number.as_ref().is_some_and(|number| numbers.any(|other| other == number))
                || output[index].contains(&complaint)
        };
        let evidence = format!(
            "Its command:\n  {}\nIts input:\n{}Its output:\n{}",
            analyzer.command_line(&exec.arguments),
            excerpt(&input, near_the_assertion),
            excerpt(&output, matters)
        );
        let is_misreading = !matches!(exec.reply, Reply::TimedOut | Reply::Crashed(_));
        let is_of_a_verdict = matches!(exec.reply, Reply::Answered(_));
        Self { problem, evidence, is_misreading, is_of_a_verdict, check: None }
    }

    pub(super) fn in_check(self, name: &'static str) -> Self {
        Self { problem: format!("check \"{name}\": {}", self.problem), check: Some(name), ..self }
    }

    /// `None` unless there is a check to waive.
    pub fn advice(&self, analyzer: &Analyzer) -> Option<String> {
        let adapter = &analyzer.adapter;
        let waived: Vec<&str> = adapter.waive.iter().map(String::as_str).chain([self.check?]).collect();
        let base = adapter.extends.as_ref().unwrap_or(&adapter.name);
        let lines = if sherlock_config::Adapter::built_in_names().contains(&base.as_str()) {
            format!("an adapter file with the lines\n  extends = {base:?}\n")
        } else {
            "this line at the top of the adapter file\n".to_owned()
        };
        Some(format!(
            "If the output is misread, or the analyzer leaves out executions on purpose, mend the adapter.\n\
             If the analyzer itself is wrong, this program is a bug to report. To waive this one check, use \
             {lines}  waive = {waived:?}"
        ))
    }
}

/// All the lines if they are few. Otherwise both ends, and some of those that matter.
fn excerpt(lines: &[String], matters: impl Fn(usize) -> bool) -> String {
    let is_at_an_end =
        |index: &usize| lines.len() <= MOST_SHOWN_LINES || *index < CONTEXT || index + CONTEXT >= lines.len();
    let important = (0..lines.len()).filter(|&index| matters(index)).take(MOST_SHOWN_LINES);
    let shown: BTreeSet<usize> = (0..lines.len()).filter(is_at_an_end).chain(important).collect();
    let mut text = String::new();
    for &index in &shown {
        if index > 0 && !shown.contains(&(index - 1)) {
            text += "  …\n";
        }
        text += &format!("  {:.300}\n", lines[index]);
    }
    if text.is_empty() { "  (none)\n".into() } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_keeps_its_ends_and_the_lines_that_matter() {
        let lines: Vec<String> = (0..100).map(|number| number.to_string()).collect();
        let shown = excerpt(&lines, |index| index == 50);
        assert_eq!(
            shown.split_whitespace().collect::<Vec<_>>().join(" "),
            "0 1 2 3 4 5 6 7 … 50 … 92 93 94 95 96 97 98 99"
        );
        assert_eq!(excerpt(&lines[..40], |_| false).lines().count(), 40);
    }
}
