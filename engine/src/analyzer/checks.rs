//! An analyzer's own checks: which it claims, what switches them on, and how their alarms read.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use regex::Captures;
use sherlock_config::adapter::{Check, Purpose};

use super::answer::{FailedCheck, line_in};
use super::input::Input;
use super::{Analyzer, Exec, Reply, Setting};
use crate::c::Outline;
use crate::c::lexer::line_at;
use crate::process::Context;
use crate::property::{self, MEMORY_FAULTS, Property};
use crate::question::Listing;

/// What may be held against an analyzer's checks under one setting.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    /// It raises an alarm if any run has one of these.
    pub finds: Vec<Property>,
    /// It raises none of these for a program whose only run avoids it.
    pub is_sure_of: Vec<Property>,
    /// The alarms of these name their line, so that one exec can be asked about many.
    pub places: Vec<Property>,
}

impl Claims {
    pub fn all(&self) -> Vec<Property> {
        property::ALL.into_iter().filter(|it| self.finds.contains(it) || self.is_sure_of.contains(it)).collect()
    }

    pub fn retain(&mut self, is_kept: impl Fn(Property) -> bool) {
        for properties in [&mut self.finds, &mut self.is_sure_of, &mut self.places] {
            properties.retain(|property| is_kept(*property));
        }
    }
}

fn purposes_of(properties: &[Property]) -> Vec<Purpose> {
    let purposes = properties.iter().filter_map(|property| match property {
        Property::Leak => Some(Purpose::Leaks),
        property => MEMORY_FAULTS.contains(property).then_some(Purpose::Accesses),
    });
    purposes.collect()
}

impl Analyzer {
    fn checks_of(&self, property: Property) -> impl Iterator<Item = &Check> {
        let checks = self.adapter.checks.iter();
        checks.filter(move |check| check.property == property && self.is_between(&check.since, &check.before))
    }

    pub fn claims(&self, setting: &Setting) -> Claims {
        let mut claims = Claims::default();
        for property in property::ALL {
            let checks = Vec::from_iter(self.checks_of(property));
            let is_claimed = match self.adapter.memory.as_ref().filter(|_| MEMORY_FAULTS.contains(&property)) {
                Some(memory) => memory.faults.iter().any(|fault| Property::from(*fault) == property),
                None => !checks.is_empty(),
            };
            if !is_claimed || checks.iter().any(|check| setting.matches(&check.unless)) {
                continue;
            }
            // A bug finder may always be silent, and a sound analyzer that is not exact may always warn.
            let is_sure = (self.adapter.exact || self.adapter.bug_finder)
                && !checks.is_empty()
                && !setting.matches(&self.adapter.model.imprecise_options);
            let has_lines = checks.iter().any(|check| check.alarm.capture_names().any(|name| name == Some("line")));
            claims.finds.extend((!self.adapter.bug_finder || checks.is_empty()).then_some(property));
            claims.is_sure_of.extend(is_sure.then_some(property));
            claims.places.extend(has_lines.then_some(property));
        }
        claims
    }

    /// Otherwise it is claimed by `[memory]` alone, whose faults take an exec each and so do not hold up a start.
    pub fn is_calibrated_at_the_start(&self, property: Property) -> bool {
        self.checks_of(property).next().is_some()
    }

    /// Whether `setting` itself switches the check on, or it is always on.
    pub fn switches_on(&self, property: Property, setting: &Setting) -> bool {
        self.checks_of(property).all(|check| check.args.0.iter().all(|word| setting.words().contains(word)))
    }

    /// Has it look for these. [`super::Answer::calls_safe`] and [`super::Answer::failed_checks`] tell what it says.
    pub fn ask_about_checks(
        &self,
        listing: &Listing,
        properties: &[Property],
        setting: &Setting,
        limit: Duration,
        context: &Context,
    ) -> Result<Exec> {
        let input = Input::of(listing, &self.adapter, false);
        let first_line = input.lines.first;
        let mut exec = self.exec(input, self.arguments_for_checks(properties, setting), limit, context)?;
        if let Reply::Answered(answer) = &mut exec.reply {
            answer.heed_memory_alarms(&self.adapter, &exec.output);
            answer.ignored = self.ignored_functions(&exec.output);
            answer.failed_checks = self.failed_checks(&exec.output, &listing.code, first_line);
        }
        Ok(exec)
    }

    fn arguments_for_checks(&self, properties: &[Property], setting: &Setting) -> Vec<String> {
        let (setting, purposes) = self.asking_for(properties, setting);
        self.arguments(&setting, &purposes)
    }

    /// The indices of the adapter's `[[arguments]]` in an exec about this check, or else about assertions.
    pub fn tables_in(&self, setting: &Setting, check: Option<Property>) -> Vec<usize> {
        let (setting, purposes) = self.asking_about(check, setting);
        self.tables_for(&setting, &purposes)
    }

    /// The arguments of such an exec, without some of those tables.
    pub fn arguments_without(
        &self,
        tables: &BTreeSet<usize>,
        setting: &Setting,
        check: Option<Property>,
    ) -> Vec<String> {
        let (setting, purposes) = self.asking_about(check, setting);
        let mut kept = self.tables_for(&setting, &purposes);
        kept.retain(|table| !tables.contains(table));
        self.arguments_of(&kept, &setting)
    }

    fn asking_about(&self, check: Option<Property>, setting: &Setting) -> (Setting, Vec<Purpose>) {
        match check {
            Some(property) => self.asking_for(&[property], setting),
            None => (setting.clone(), vec![Purpose::Assertions]),
        }
    }

    fn asking_for(&self, properties: &[Property], setting: &Setting) -> (Setting, Vec<Purpose>) {
        let (purposes, mut setting) = (purposes_of(properties), setting.clone());
        for check in properties.iter().flat_map(|property| self.checks_of(*property)) {
            self.add_once(&check.args.0, &mut setting, &purposes);
        }
        (setting, purposes)
    }

    /// `setting` with what switches these checks on as options of its own, for an exec about assertions.
    pub fn with_checks_on(&self, properties: &[Property], setting: &Setting) -> Setting {
        let (purposes, mut setting) = (purposes_of(properties), setting.clone());
        let serves = |own: &Vec<Purpose>| own.iter().any(|purpose| purposes.contains(purpose));
        let of_memory = self.adapter.arguments.iter().filter(|it| it.purposes.as_ref().is_some_and(serves));
        let of_checks = properties.iter().flat_map(|property| self.checks_of(*property));
        for words in of_memory.map(|it| &it.args).chain(of_checks.map(|it| &it.args)) {
            for option in Setting::fixed(words.0.clone()).options {
                self.add_once(&option, &mut setting, &[Purpose::Assertions]);
            }
        }
        setting
    }

    /// An option given twice is an error to some.
    fn add_once(&self, words: &[String], setting: &mut Setting, purposes: &[Purpose]) {
        if !words.is_empty() && !self.arguments(setting, purposes).windows(words.len()).any(|others| others == words) {
            setting.options.push(words.to_vec());
        }
    }

    /// `first_line` is the number that the analyzer gives to line 0 of `code`.
    pub(super) fn failed_checks(&self, output: &str, code: &[u8], first_line: usize) -> Vec<FailedCheck> {
        let outline = Outline::of(code);
        let line_of = |offset: usize| line_at(code, offset);
        let main: Range<usize> = outline.main().map_or(0..0, |body| line_of(body.start)..line_of(body.end) + 1);
        let failed = |property, found: Captures| {
            // A line in one of the analyzer's own models is not the program's.
            let is_in_the_program = found.name("function").is_none_or(|name| outline.defines(name.as_str()));
            let line = line_in(&found).and_then(|line| line.checked_sub(first_line)).filter(|_| is_in_the_program);
            // A model may convert on purpose, as `memset` does.
            let is_the_models_own = line.is_none() && property::is_only_a_hazard(property);
            let may_be_of_another_caller =
                self.adapter.model.starts_anywhere && line.is_none_or(|line| !main.contains(&line));
            let words = found[0].trim().to_owned();
            FailedCheck { property, line, is_of_the_run: !is_the_models_own && !may_be_of_another_caller, words }
        };
        let checks = property::ALL.into_iter().flat_map(|property| self.checks_of(property));
        checks.flat_map(|check| check.alarm.captures_iter(output).map(|found| failed(check.property, found))).collect()
    }
}
