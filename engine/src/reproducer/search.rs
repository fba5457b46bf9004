//! Tries each way to spell a case, the most usual first.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use sherlock_config::adapter::InReports;

use super::likeness::{is_like, shows};
use super::{Reproducer, Run};
use crate::analyzer::{Analyzer, ByHand, Exec, INPUT_FILE, Input, Reply, Setting, Spelling};
use crate::c::respell;
use crate::interrogate::Claim;
use crate::process::Context;
use crate::question::{Listing, QuestionId, Role, Side};
use crate::trial::ProgramCase;

/// The adapter's tables of arguments that a command goes without, by their indices.
pub(super) type Omitted = BTreeSet<usize>;

/// One of the programs that a claim rests on, and the options that it gets.
pub(super) struct Subject {
    pub file: &'static str,
    pub listing: Listing,
    pub setting: Setting,
}

/// A run of each subject.
pub(super) struct Attempt {
    pub omitted: Omitted,
    pub runs: Vec<Run>,
    pub execs: Vec<Exec>,
}

pub struct Search<'a> {
    pub(super) analyzer: &'a Analyzer,
    pub(super) case: &'a ProgramCase,
    pub(super) subjects: Vec<Subject>,
    culprit: Option<QuestionId>,
    context: &'a Context,
}

impl<'a> Search<'a> {
    /// `culprit` is the assertion with the wrong verdict, if the claim is about one.
    pub fn new(
        analyzer: &'a Analyzer,
        case: &'a ProgramCase,
        culprit: Option<QuestionId>,
        context: &'a Context,
    ) -> Self {
        let subject = |file, side, setting| {
            let mut listing = case.shown_pair().side(side);
            if analyzer.gives_one_verdict() {
                keep_only(culprit, &mut listing);
            }
            // A seed's comments may be directives to a test suite.
            Subject { file, listing: Listing { code: respell::without_comments(&listing.code), ..listing }, setting }
        };
        let setting = || case.setting.clone();
        let subjects = match case.claim {
            Claim::Contradiction(_) => {
                vec![subject("first.c", Side::Initial, setting()), subject("second.c", Side::Transformed, setting())]
            }
            Claim::Disagreement => vec![
                subject(INPUT_FILE, Side::Initial, analyzer.without_random_options(&case.setting)),
                subject(INPUT_FILE, Side::Transformed, setting()),
            ],
            _ => vec![subject(INPUT_FILE, Side::Transformed, setting())],
        };
        Self { analyzer, case, subjects, culprit, context }
    }

    /// `None` if not even the harness shows the bug. `limit` is that for one run.
    pub fn run(&self, limit: Duration) -> Result<Option<Reproducer>> {
        let Some(measure) = self.attempt(self.harness(), &Omitted::new(), limit)? else { return Ok(None) };
        if !self.shows_the_bug(&measure) {
            return Ok(None);
        }
        for spelling in self.spellings() {
            if let Some(shortest) = self.shorten(spelling, &measure)?
                && !self.is_always_silent(spelling, &shortest, limit)?
            {
                let is_in_idiom = matches!(spelling, Spelling::Idiom(..));
                return Ok(Some(Reproducer { runs: shortest.runs, is_in_idiom }));
            }
        }
        Ok(Some(Reproducer { runs: measure.runs, is_in_idiom: false }))
    }

    /// What would most likely show the bug, for a build that no longer has it. Nothing is run, so it has no answers.
    pub fn untried(&self) -> Option<Reproducer> {
        let omitted = self.tables_that_are(&[InReports::Never, InReports::ToCheck]);
        let mut spellings = self.spellings();
        // Only a spelling whose silence has a meaning gets a verdict wherever it stands.
        spellings.sort_by_key(|spelling| match spelling {
            Spelling::Idiom(_, form) => usize::from(form.silence.is_none()),
            Spelling::Harness { .. } => 2,
        });
        spellings.into_iter().find_map(|spelling| {
            let runs = self.subjects.iter().map(|subject| {
                let input = self.analyzer.spell(&subject.listing, spelling)?;
                Some(self.unanswered(&self.command(subject, spelling, &omitted), subject.file, &input))
            });
            Some(Reproducer {
                runs: runs.collect::<Option<_>>()?,
                is_in_idiom: matches!(spelling, Spelling::Idiom(..)),
            })
        })
    }

    /// The run with this index, as another idiom has it and with no assertion but the culprit, if there is one.
    pub fn respelled(&self, index: usize, run: &Run, spelling: Spelling) -> Option<Run> {
        let mut listing = self.subjects.get(index)?.listing.clone();
        keep_only(self.culprit, &mut listing);
        let input = self.analyzer.spell(&listing, spelling)?;
        let line = self.culprit.and_then(|id| input.lines.number_of(id));
        Some(Run { text: input.text.to_string(), assertions: input.lines.numbered(), line, ..run.clone() })
    }

    fn harness(&self) -> Spelling<'a> {
        Spelling::Harness { isolated: self.case.isolated }
    }

    fn spellings(&self) -> Vec<Spelling<'a>> {
        let idioms = self.analyzer.adapter.idiom.iter().flat_map(|idiom| {
            let count = if self.case.assertion_count() == 0 { 1 } else { usize::MAX };
            idiom.assertions.iter().take(count).map(move |form| Spelling::Idiom(idiom, form))
        });
        idioms.chain([self.harness()]).collect()
    }

    fn shows_the_bug(&self, attempt: &Attempt) -> bool {
        shows(&self.case.claim, self.culprit, &Vec::from_iter(attempt.execs.iter().map(|exec| &exec.reply)))
    }

    /// `None` unless the analyzer answers as it did in `measure`.
    pub(super) fn repeat(&self, spelling: Spelling, omitted: &Omitted, measure: &Attempt) -> Result<Option<Attempt>> {
        let slowest = measure.execs.iter().map(|exec| exec.wall).max().unwrap_or_default();
        let attempt = self.attempt(spelling, omitted, 4 * slowest + Duration::from_secs(3))?;
        Ok(attempt.filter(|attempt| {
            let mut pairs = attempt.execs.iter().zip(&measure.execs);
            self.shows_the_bug(attempt) && pairs.all(|(exec, measure)| is_like(&exec.reply, &measure.reply))
        }))
    }

    /// A proof that is only silence shows nothing if the command is as silent about an assertion that plainly fails.
    fn is_always_silent(&self, spelling: Spelling, attempt: &Attempt, limit: Duration) -> Result<bool> {
        let Some((subject, _)) = self.subjects.iter().zip(&attempt.runs).find(|(_, run)| run.is_silent) else {
            return Ok(false);
        };
        let listing = &Listing::marked("int main(void) {\n  @0@\n}\n");
        let Some(input) = self.analyzer.spell(listing, spelling) else { return Ok(true) };
        let command = ByHand { listing, ..self.command(subject, spelling, &attempt.omitted) };
        let reply = self.analyzer.run_by_hand(&command, &input, limit, self.context)?.reply;
        Ok(!matches!(reply, Reply::Answered(answer) if answer.proves(0) == Some(false)))
    }

    /// `None` if a program does not allow this spelling.
    fn attempt(&self, spelling: Spelling, omitted: &Omitted, limit: Duration) -> Result<Option<Attempt>> {
        let mut attempt = Attempt { omitted: omitted.clone(), runs: Vec::new(), execs: Vec::new() };
        for subject in &self.subjects {
            let Some(input) = self.analyzer.spell(&subject.listing, spelling) else { return Ok(None) };
            let command = self.command(subject, spelling, omitted);
            let exec = self.analyzer.run_by_hand(&command, &input, limit, self.context)?;
            let mut run = Run { output: exec.output.clone(), ..self.unanswered(&command, subject.file, &input) };
            if let Reply::Answered(answer) = &exec.reply {
                run.verdict = self.culprit.and_then(|id| answer.verdicts.get(&id).copied());
                run.is_silent =
                    run.line.is_some_and(|line| self.analyzer.is_silent_about(line, &command, &input, &exec.output));
                if let Some(alarm) = self.case.claim.property().and_then(|property| answer.alarm_of(property)) {
                    (run.alarm, run.line) = (Some(alarm.words.clone()), alarm.line.map(|line| line + 1));
                }
            }
            attempt.runs.push(run);
            attempt.execs.push(exec);
        }
        Ok(Some(attempt))
    }

    pub(super) fn command<'s>(&self, subject: &'s Subject, spelling: Spelling<'s>, omitted: &Omitted) -> ByHand<'s> {
        let arguments = self.analyzer.arguments_without(omitted, &subject.setting, self.case.claim.property());
        ByHand {
            listing: &subject.listing,
            spelling,
            file: subject.file,
            arguments: arguments.iter().map(|word| word.replace(INPUT_FILE, subject.file)).collect(),
            is_unwatched: !omitted.is_disjoint(&self.tables_that_are(&[InReports::ToCheck])),
        }
    }

    fn unanswered(&self, command: &ByHand, file: &'static str, input: &Input) -> Run {
        Run {
            file,
            text: input.text.to_string(),
            assertions: input.lines.numbered(),
            line: self.culprit.and_then(|id| input.lines.number_of(id)),
            arguments: command.arguments.clone(),
            command: self.analyzer.as_typed(file, &command.arguments),
            ..Run::default()
        }
    }

    /// Of the tables that the case's commands have.
    pub(super) fn tables_that_are(&self, kinds: &[InReports]) -> Omitted {
        let tables =
            self.subjects.iter().flat_map(|it| self.analyzer.tables_in(&it.setting, self.case.claim.property()));
        tables.filter(|&index| kinds.contains(&self.analyzer.adapter.arguments[index].in_reports)).collect()
    }
}

/// Takes away the other assertions, for an answer that is about the whole program. Without a culprit, all stay.
fn keep_only(culprit: Option<QuestionId>, listing: &mut Listing) {
    listing
        .questions
        .retain(|(_, id, text)| text.role == Role::Assumption || culprit.is_none_or(|culprit| culprit == *id));
}
