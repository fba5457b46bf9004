//! An analyzer's command line: the arguments that it always needs, and the options that vary.

use rand::Rng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use sherlock_config::adapter::{Pattern, Purpose, RandomOption, Version, Words};

use super::Analyzer;
use crate::c::DataModel;
use crate::process;

/// What must be the same for two answers to be compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Setting {
    /// Words that belong together, such as an option and its value, share a group.
    pub options: Vec<Vec<String>>,
    /// How far to unwind loops and recursion, for an analyzer that needs telling.
    pub bound: u32,
}

impl Setting {
    pub const DEFAULT_BOUND: u32 = 8;
    pub const LARGEST_BOUND: u32 = 300;

    /// Options from the user, grouped by their look.
    pub fn fixed(words: Vec<String>) -> Self {
        let mut options: Vec<Vec<String>> = Vec::new();
        for word in words {
            let continues = |group: &Vec<String>| match &group[..] {
                // `-Xclang -analyzer-config -Xclang key=value`
                [.., last] if last.starts_with("-X") => true,
                [first, last] if first.starts_with("-X") && *first == word => {
                    !last.contains('=') && last.contains("config")
                }
                _ => !word.starts_with('-'),
            };
            match options.last_mut().filter(|group| continues(group)) {
                Some(group) => group.push(word),
                None => options.push(vec![word]),
            }
        }
        Self { options, bound: Self::DEFAULT_BOUND }
    }

    pub fn words(&self) -> Vec<String> {
        self.options.concat()
    }

    pub(super) fn matches(&self, pattern: &Option<Pattern>) -> bool {
        pattern.as_ref().is_some_and(|pattern| pattern.is_match(&self.words().join(" ")))
    }
}

impl Analyzer {
    /// A build whose version cannot be read is taken for a new one.
    pub(super) fn is_at_least(&self, version: &Version) -> bool {
        Version::of(&self.version).is_none_or(|own| own.is_at_least(version))
    }

    pub(super) fn is_between(&self, since: &Option<Version>, before: &Option<Version>) -> bool {
        since.as_ref().is_none_or(|since| self.is_at_least(since))
            && before.as_ref().is_none_or(|before| !self.is_at_least(before))
    }

    pub(super) fn find_available_options(&self) -> Vec<usize> {
        let options = self.adapter.options.iter().enumerate();
        let available = options.filter(|(_, option)| {
            self.is_between(&option.from, &option.before)
                && option.program.as_ref().is_none_or(|program| process::locate(program).is_some())
        });
        available.map(|(index, _)| index).collect()
    }

    /// Draws options from those that preserve a program's meaning.
    pub fn random_setting(&self, rng: &mut impl Rng) -> Setting {
        self.draw_setting(|option| option.chance, rng)
    }

    pub(super) fn draw_setting(&self, chance: impl Fn(&RandomOption) -> f64, rng: &mut impl Rng) -> Setting {
        let mut setting = Setting::fixed(Vec::new());
        for option in self.available_options.iter().map(|&index| &self.adapter.options[index]) {
            let fits = (option.needs.is_none() || setting.matches(&option.needs)) && !setting.matches(&option.unless);
            if fits && rng.random::<f64>() < chance(option) {
                setting.options.extend(option.choices.choose(rng).map(|choice| choice.0.clone()));
            }
        }
        setting
    }

    /// The adapter's tables that have `option` among their choices.
    fn tables_with(&self, option: &[String]) -> impl Iterator<Item = &RandomOption> {
        let available = self.available_options.iter().map(|&index| &self.adapter.options[index]);
        available.filter(move |table| table.choices.iter().any(|choice| choice.0 == option))
    }

    fn is_random(&self, option: &[String]) -> bool {
        self.tables_with(option).next().is_some()
    }

    pub fn data_model(&self, setting: &Setting) -> DataModel {
        let ilp32 = self.adapter.model.ilp32.as_ref();
        let is_asked_for = ilp32.is_some_and(|ilp32| ilp32.options.is_match(&setting.words().join(" ")));
        if is_asked_for { DataModel::Ilp32 } else { DataModel::Lp64 }
    }

    /// `setting` with what asks for this data model. `None` if the analyzer cannot be told, or is told otherwise.
    pub fn under(&self, data_model: DataModel, setting: &Setting) -> Option<Setting> {
        let mut setting = setting.clone();
        if (self.data_model(&setting), data_model) == (DataModel::Lp64, DataModel::Ilp32) {
            setting.options.push(self.adapter.model.ilp32.as_ref()?.args.0.clone());
        }
        (self.data_model(&setting) == data_model).then_some(setting)
    }

    /// `setting` without the options that a campaign could have drawn. Those keep a program's meaning.
    pub fn without_random_options(&self, setting: &Setting) -> Setting {
        let own = setting.options.iter().filter(|option| !self.is_random(option));
        Setting { options: own.cloned().collect(), bound: setting.bound }
    }

    /// Those of its options that a campaign could have drawn.
    pub fn only_random_options(&self, setting: &Setting) -> Vec<Vec<String>> {
        setting.options.iter().filter(|option| self.is_random(option)).cloned().collect()
    }

    pub(super) fn has_what_it_needs(&self, option: &[String], earlier: &Setting) -> bool {
        let mut tables = self.tables_with(option).peekable();
        tables.peek().is_none() || tables.any(|table| table.needs.is_none() || earlier.matches(&table.needs))
    }

    /// Whether the adapter expects some builds not to have `option`.
    pub fn may_lack(&self, option: &[String]) -> bool {
        self.tables_with(option).any(|table| table.optional)
    }

    /// The alternatives that the adapter lists before `option`, under the same first word.
    pub fn choices_before(&self, option: &[String]) -> Vec<Vec<String>> {
        let lists = self.available_options.iter().map(|&index| &self.adapter.options[index].choices);
        let earlier =
            lists.filter_map(|choices| Some(&choices[..choices.iter().position(|choice| choice.0 == option)?]));
        let is_alike = |choice: &&Words| {
            choice
                .0
                .first()
                .zip(option.first())
                .is_some_and(|(a, b)| a.trim_end_matches(char::is_numeric) == b.trim_end_matches(char::is_numeric))
        };
        earlier.flatten().filter(is_alike).map(|choice| choice.0.clone()).collect()
    }

    pub fn picks_an_analysis(&self, option: &[String]) -> bool {
        self.adapter.causes.analysis_options.as_ref().is_some_and(|pattern| pattern.is_match(&option.join(" ")))
    }

    pub fn only_exposes(&self, option: &[String]) -> bool {
        self.adapter.causes.exposing_options.as_ref().is_some_and(|pattern| pattern.is_match(&option.join(" ")))
    }

    /// The options that could join `setting` and switch something on that mends a bug.
    ///
    /// One of several choices would only go round the faulty code, and one that only exposes would hide it again.
    pub fn switches_beside(&self, setting: &Setting) -> Vec<Vec<String>> {
        let tables = self.available_options.iter().map(|&index| &self.adapter.options[index]);
        let open = tables.filter(|table| {
            (table.needs.is_none() || setting.matches(&table.needs)) && !setting.matches(&table.unless)
        });
        let switches = open.filter(|table| table.choices.len() == 1).map(|table| table.choices[0].0.clone());
        switches
            .filter(|it| !setting.options.contains(it) && !self.only_exposes(it) && !self.picks_an_analysis(it))
            .collect()
    }

    pub fn arguments(&self, setting: &Setting, purposes: &[Purpose]) -> Vec<String> {
        self.arguments_of(&self.tables_for(setting, purposes), setting)
    }

    /// The indices of the adapter's `[[arguments]]` that apply.
    pub(super) fn tables_for(&self, setting: &Setting, purposes: &[Purpose]) -> Vec<usize> {
        let wanted = self.adapter.arguments.iter().enumerate().filter(|(_, arguments)| {
            self.is_between(&arguments.from, &arguments.before)
                && !setting.matches(&arguments.unless)
                && arguments.purposes.as_ref().is_none_or(|own| own.iter().any(|it| purposes.contains(it)))
        });
        wanted.map(|(index, _)| index).collect()
    }

    pub(super) fn arguments_of(&self, tables: &[usize], setting: &Setting) -> Vec<String> {
        let fixed = |last: bool| {
            let wanted = tables.iter().map(|&index| &self.adapter.arguments[index]).filter(move |it| it.last == last);
            let words = wanted.flat_map(|arguments| &arguments.args.0);
            words.map(|word| word.replace("{input}", self.input_file()).replace("{bound}", &setting.bound.to_string()))
        };
        fixed(false).chain(setting.words()).chain(fixed(true)).collect()
    }
}
