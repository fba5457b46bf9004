//! A finding as a test for its analyzer's own suite: one program, its options, and one demand.

use anyhow::{Context, Result, bail};
use sherlock_config::adapter::{Demand, Expectation, TestFormat};

use super::sentences::in_the_run;
use super::template::fill;
use crate::analyzer::{INPUT_FILE, Verdict, quoted};
use crate::c::DataModel;
use crate::interrogate::Claim;
use crate::property::traits;
use crate::reproducer::Run;
use crate::store::Record;

/// What a mended analyzer must do, and in which of a reproducer's runs. `None` if no format has a test for that.
pub fn demand_of(record: &Record) -> Option<(Demand, usize)> {
    let is_first_proved = record.evidence.initial_verdict.is_some_and(|verdict| verdict <= Verdict::Proved);
    Some(match record.claim {
        _ if record.is_of_diagram() => return None,
        // No format can ask an analyzer not to give up.
        Claim::LostProof if record.evidence.verdict.is_none() => return None,
        Claim::WrongProof => (Demand::NoProof, 0),
        Claim::FalseAlarm | Claim::LostProof => (Demand::Proof, 0),
        // Had any inputs been found that fail the assertion, the finding would be a wrong proof.
        Claim::Contradiction(_) | Claim::Disagreement => (Demand::Proof, usize::from(is_first_proved)),
        Claim::MissedFault(_) => (Demand::Alarm, 0),
        Claim::FalseCheck(_) => (Demand::NoAlarm, 0),
        Claim::Crash(_) => (Demand::NoCrash, 0),
        Claim::MissedTarget | Claim::FalseTarget | Claim::Slowdown => return None,
    })
}

pub struct TestOfAFinding<'a> {
    pub name: String,
    pub record: &'a Record,
    pub demand: Demand,
    pub run: &'a Run,
    pub data_model: DataModel,
}

impl TestOfAFinding<'_> {
    /// Each file's relative path and its text.
    pub fn files(&self, format: &TestFormat) -> Result<Vec<(String, String)>> {
        if let Some(obstacle) = format.obstacles.iter().find(|obstacle| obstacle.pattern.is_match(&self.run.text)) {
            bail!("the program cannot be {}: {}", format.description, obstacle.why);
        }
        let expectation = self.expectation(format)?;
        let mut values = self.values(format);
        let own = Vec::from_iter(expectation.fill.iter().map(|(name, template)| (&name[..], fill(template, &values))));
        values.push(("program", self.program(expectation, &values)?));
        values.extend(own);
        Ok(format.files.iter().map(|(path, text)| (fill(path, &values), fill(text, &values))).collect())
    }

    fn expectation<'f>(&self, format: &'f TestFormat) -> Result<&'f Expectation> {
        let property = self.record.claim.property();
        let statement = self.run.line.and_then(|line| self.run.text.lines().nth(line - 1)).unwrap_or_default();
        let fits = |it: &&Expectation| {
            it.demand == self.demand
                && it.properties.as_ref().is_none_or(|own| property.is_some_and(|property| own.contains(&property)))
                && it.statement.as_ref().is_none_or(|pattern| pattern.is_match(statement))
        };
        format.expectations.iter().find(fits).with_context(|| {
            let what = property.map_or("this program's assertion", |property| traits(property).words);
            format!("the format has no way to ask about {what}; it is {}", format.description)
        })
    }

    fn values(&self, format: &TestFormat) -> Vec<(&'static str, String)> {
        let Run { arguments, assertions, line, file, .. } = self.run;
        let words = arguments.iter().map(|word| quoted(&word.replace(file, INPUT_FILE)));
        let options = format.rewrites.iter().fold(Vec::from_iter(words).join(" "), |options, rewrite| {
            rewrite.from.replace_all(&options, &rewrite.to).into_owned()
        });
        let words = self.run.alarm.as_ref().or(self.record.evidence.alarm.as_ref()).map_or("", String::as_str);
        let part = format.alarm.as_ref().and_then(|pattern| pattern.captures(words)?.iter().skip(1).flatten().next());
        let alarm = part.map_or(words, |part| part.as_str());
        let number = assertions.iter().position(|(own, _)| Some(*own) == *line).map(|index| index + 1);
        vec![
            ("name", self.name.clone()),
            ("summary", self.summary()),
            ("options", Vec::from_iter(options.split_whitespace()).join(" ")),
            ("line", line.unwrap_or_default().to_string()),
            ("number", number.unwrap_or_default().to_string()),
            ("alarm", alarm.to_owned()),
            ("alarm_pattern", regex::escape(alarm)),
            ("data_model", self.data_model.name().to_owned()),
        ]
    }

    /// One line. It has no character with which text could end a comment or become a suite's directive.
    fn summary(&self) -> String {
        let inputs = in_the_run(self.record);
        let summary = match &self.record.claim {
            Claim::WrongProof => format!("The assertion fails {inputs}, so it must not be proved."),
            Claim::FalseAlarm => "The assertion holds in the program's only execution.".into(),
            Claim::Contradiction(_) => {
                "The assertion must be proved, since the analyzer's answer for a related program implies it.".into()
            }
            Claim::Disagreement => {
                "The assertion is proved under options that must agree, and no input was found that fails it.".into()
            }
            Claim::MissedFault(fault) => {
                format!("There is {} {inputs}, so there must be an alarm.", traits(*fault).words)
            }
            Claim::FalseCheck(fault) => {
                format!("The program has one execution, in which there is no such fault as {}.", traits(*fault).words)
            }
            Claim::LostProof => "An earlier build proves the assertion, and no input was found that fails it.".into(),
            Claim::Crash(_) | Claim::MissedTarget | Claim::FalseTarget | Claim::Slowdown => {
                "The analyzer must not crash.".into()
            }
        };
        summary.replace(|character: char| !character.is_ascii_alphanumeric() && !" ,.'()_+-".contains(character), " ")
    }

    fn program(&self, expectation: &Expectation, values: &[(&str, String)]) -> Result<String> {
        if expectation.remark.is_some() && self.run.line.is_none() {
            bail!("this test must mark the line of the false alarm, which only a build that has the bug can tell");
        }
        let lines = self.run.text.lines().zip(1..).map(|(text, number)| {
            let is_an_assertion = self.run.assertions.iter().any(|(line, _)| *line == number);
            let remark = match self.run.line {
                Some(line) if line == number => expectation.remark.as_ref(),
                _ => expectation.other_remark.as_ref().filter(|_| is_an_assertion),
            };
            remark.map_or(format!("{text}\n"), |remark| format!("{text} {}\n", fill(remark, values)))
        });
        Ok(lines.collect())
    }
}
