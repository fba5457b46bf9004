//! Runs the analyzer as the reader of a report would: on this very text, under this name, with these arguments.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use regex::Captures;
use sherlock_config::adapter::{Idiom, IdiomaticAssertion, Output};

use super::input::{Input, Lines};
use super::{Analyzer, Exec, INPUT_FILE, Reply, answer};
use crate::process::Context;
use crate::question::Listing;

/// How a program is written.
#[derive(Clone, Copy, Debug)]
pub enum Spelling<'a> {
    /// As a campaign has it. With `isolated`, each assertion stands in a side branch.
    Harness {
        isolated: bool,
    },
    Idiom(&'a Idiom, &'a IdiomaticAssertion),
}

/// One command for one file.
pub struct ByHand<'a> {
    pub listing: &'a Listing,
    pub spelling: Spelling<'a>,
    pub file: &'a str,
    pub arguments: Vec<String>,
    /// Whether the arguments lack those that make the analyzer say that it has finished.
    pub is_unwatched: bool,
}

impl Analyzer {
    /// Every character of it can be printed. `None` if the program does not allow this spelling.
    pub fn spell(&self, listing: &Listing, spelling: Spelling) -> Option<Input> {
        let input = match spelling {
            Spelling::Harness { isolated } => Input::of(listing, &self.adapter, isolated),
            Spelling::Idiom(idiom, form) => Input::in_idiom(listing, &self.adapter, idiom, form)?,
        };
        Some(Input { text: crate::c::respell::printable(&input.text).into(), ..input })
    }

    /// The reply has the verdicts and the failed checks, whose lines count from 0 in `input`.
    pub fn run_by_hand(&self, command: &ByHand, input: &Input, limit: Duration, context: &Context) -> Result<Exec> {
        let run = self.launch_on(command.file, &input.text, &command.arguments, limit, context)?;
        let rules = self.rules_for(command);
        let output = readable(&run.output, command, &input.lines, &rules);
        let mut reply = match answer::read(&rules, run.ending, &output, &input.lines) {
            Reply::Crashed(_) if run.was_short_of_memory => Reply::GaveUp,
            reply => reply,
        };
        if let Reply::Answered(answer) = &mut reply {
            if let (true, [(_, only)]) = (answer.is_unsafe, &input.lines.numbered()[..]) {
                answer.verdicts.entry(*only).or_insert(self.verdict_of_a_failure());
            }
            answer.heed_memory_alarms(&self.adapter, &output);
            answer.ignored = self.ignored_functions(&output);
            answer.failed_checks = self.failed_checks(&output, &input.text, 1);
        }
        let (input, arguments) = (input.text.clone(), command.arguments.clone());
        Ok(Exec {
            reply,
            input,
            arguments,
            output: self.without_its_prefix(&run.output),
            wall: run.wall,
            has_objected: false,
        })
    }

    /// A backtrace names the folder of the installation in each line. It is often in the user's home.
    fn without_its_prefix(&self, output: &str) -> String {
        let prefix = self.program.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
        match prefix.filter(|prefix| prefix.is_absolute() && prefix.iter().count() > 2) {
            Some(prefix) => output.replace(&format!("{}/", prefix.display()), "…/"),
            None => output.to_owned(),
        }
    }

    /// Whether the output says nothing of the assertion at this line, counted from 1.
    pub fn is_silent_about(&self, line: usize, command: &ByHand, input: &Input, output: &str) -> bool {
        let rules = self.rules_for(command);
        let output = readable(output, command, &input.lines, &rules);
        rules.whole.is_none() && answer::statement_about(&rules, &output, line).is_none()
    }

    fn rules_for(&self, command: &ByHand) -> Output {
        let mut rules = self.adapter.output.clone();
        if let Spelling::Idiom(idiom, form) = command.spelling {
            rules.silence = form.silence;
            if !idiom.verdicts.is_empty() {
                rules.verdicts = idiom.verdicts.clone();
            }
        }
        rules.alarms.extend(self.adapter.idiom.iter().flat_map(|idiom| idiom.alarms.clone()));
        rules.finished.take_if(|_| command.is_unwatched);
        rules
    }
}

/// The output with the file's name as the patterns have it, and without verdicts on mere parts of a condition.
fn readable(output: &str, command: &ByHand, lines: &Lines, rules: &Output) -> String {
    let bare = |text: &str| text.replace(|character: char| character.is_whitespace() || "()".contains(character), "");
    let condition_at = |line: usize| {
        let (_, _, text) = command.listing.questions.iter().find(|(_, id, _)| lines.number_of(*id) == Some(line))?;
        Some(bare(&text.condition))
    };
    let keep_if_whole = |found: &Captures| match found.name("condition") {
        Some(said) if answer::line_in(found).and_then(condition_at) != Some(bare(said.as_str())) => String::new(),
        _ => found[0].to_owned(),
    };
    let output = output.replace(command.file, INPUT_FILE);
    rules.verdicts.iter().fold(output, |output, rule| rule.pattern.replace_all(&output, keep_if_whole).into_owned())
}
