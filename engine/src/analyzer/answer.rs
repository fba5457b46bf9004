//! Reads an analyzer's output. A run that did not finish never counts as an answer.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use sherlock_config::Adapter;
use sherlock_config::adapter::{Output, Pattern, Verdict};

use super::input::Lines;
use crate::process::Ending;
use crate::property::Property;
use crate::question::QuestionId;

const BARE_SIGNAL: &str = "killed by ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Answered(Answer),
    /// With a description that is the same for the same fault.
    Crashed(String),
    /// It ran out of budget or memory, or met something that it does not support.
    GaveUp,
    TimedOut,
    /// It did not accept the program or the options, or we cannot read what it said.
    Refused,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scope {
    #[default]
    Complete,
    /// Some executions were cut at the unwinding bound.
    Bounded,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub scope: Scope,
    /// An assertion that is missing here got no verdict, and no oracle judges it.
    pub verdicts: BTreeMap<QuestionId, Verdict>,
    /// Those that may have cut executions which show no undefined behaviour to the sanitizers.
    pub alarms: Vec<Alarm>,
    /// Whether its verdict on the input as a whole, if it gives one, is that something fails.
    pub is_unsafe: bool,
    /// Only an exec that asks about its own checks has them.
    pub failed_checks: Vec<FailedCheck>,
    /// The functions that it has warned of ignoring. With any, no run can be held against it.
    pub ignored: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailedCheck {
    pub property: Property,
    /// The listing's line, unless it lies elsewhere.
    pub line: Option<usize>,
    /// Whether it says that the program, started at `main`, has this fault.
    pub is_of_the_run: bool,
    /// The analyzer's own.
    pub words: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alarm {
    /// The listing's line, unless it lies elsewhere.
    pub line: Option<usize>,
}

impl Reply {
    /// As `out.csv` has it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Answered(answer) if answer.scope == Scope::Complete => "complete",
            Self::Answered(_) => "bounded",
            Self::Crashed(_) => "crashed",
            Self::GaveUp => "gave up",
            Self::TimedOut => "timed out",
            Self::Refused => "refused",
        }
    }
}

impl Answer {
    /// Whether it says that no execution has anything wrong with it.
    pub fn calls_safe(&self) -> bool {
        self.scope == Scope::Complete && !self.is_unsafe && self.alarms.is_empty() && self.failed_checks.is_empty()
    }

    pub fn alarm_of(&self, property: Property) -> Option<&FailedCheck> {
        self.failed_checks.iter().find(|failed| failed.property == property && failed.is_of_the_run)
    }

    pub(super) fn heed_memory_alarms(&mut self, adapter: &Adapter, output: &str) {
        let alarm = adapter.memory.as_ref().and_then(|memory| memory.alarm.as_ref());
        self.is_unsafe |= alarm.is_some_and(|alarm| alarm.is_match(output));
    }

    /// Unreachable counts as proved.
    pub fn proves(&self, id: QuestionId) -> Option<bool> {
        self.verdicts.get(&id).map(|verdict| *verdict <= Verdict::Proved)
    }
}

pub fn read(rules: &Output, ending: Ending, output: &str, lines: &Lines) -> Reply {
    let output = last_run(rules, output);
    let matches = |pattern: &Option<Pattern>| pattern.as_ref().is_some_and(|pattern| pattern.is_match(output));
    let signal = match ending {
        Ending::TimedOut => return Reply::TimedOut,
        Ending::NotStarted => return Reply::Refused,
        Ending::Flooded => return Reply::GaveUp,
        Ending::Exited(code) if rules.exit_codes.contains(&code) => None,
        _ if matches(&rules.out_of_memory) => return Reply::GaveUp,
        Ending::Signalled(signal) => Some(signal),
        // A wrapper script passes a signal on as an exit code.
        Ending::Exited(code) => Some(code - 128).filter(|signal| (1..32).contains(signal)),
    };
    let exited_well = matches!(ending, Ending::Exited(code) if rules.exit_codes.contains(&code));
    let has_verdict =
        rules.whole.as_ref().is_none_or(|whole| whole.safe.is_match(output) || whole.not_safe.is_match(output));
    let finished = exited_well && has_verdict && (rules.finished.is_none() || matches(&rules.finished));
    if let Some(crash) = crash(rules, signal, output).filter(|_| !finished) {
        return Reply::Crashed(crash);
    }
    match (signal, finished) {
        _ if matches(&rules.gave_up) => Reply::GaveUp,
        // Someone else ended it: the kernel for its memory, say.
        (Some(_), _) => Reply::GaveUp,
        (None, false) => Reply::Refused,
        (None, true) => Reply::Answered(answer(rules, output, lines, matches(&rules.bounded))),
    }
}

/// For a run that gave up: whether it had denied every assertion its proof or, without any, raised an alarm.
///
/// To explore more could not take that back.
pub fn objects(rules: &Output, output: &str, lines: &Lines) -> bool {
    let said = answer(rules, last_run(rules, output), lines, false);
    match lines.assertions.len() {
        0 => !said.alarms.is_empty(),
        _ => lines.assertions.values().all(|id| said.proves(*id) == Some(false)),
    }
}

/// The line of output that gives the verdict for that line of the input.
pub fn statement_about<'a>(rules: &Output, output: &'a str, line: usize) -> Option<&'a str> {
    let mut statements = rules.verdicts.iter().flat_map(|rule| rule.pattern.captures_iter(output));
    let start = statements.find(|found| line_in(found) == Some(line))?.get(0)?.start();
    output[output[..start].rfind('\n').map_or(0, |end| end + 1)..].lines().next().map(str::trim)
}

pub fn line_in(found: &Captures) -> Option<usize> {
    found.name("line")?.as_str().parse().ok()
}

fn last_run<'a>(rules: &Output, output: &'a str) -> &'a str {
    let start = rules.from.as_ref().and_then(|from| from.find_iter(output).last());
    &output[start.map_or(0, |found| found.end())..]
}

/// From a counterexample: each input call's number and bits, in the order of reading.
pub fn inputs_read(pattern: &Pattern, output: &str) -> Vec<(usize, u64)> {
    let reads = pattern.captures_iter(output).filter_map(|found| {
        let bits = found.name("bits")?.as_str().replace(' ', "");
        Some((found.name("call")?.as_str().parse().ok()?, u64::from_str_radix(&bits, 2).ok()?))
    });
    reads.collect()
}

fn crash(rules: &Output, signal: Option<i32>, output: &str) -> Option<String> {
    static PARTICULARS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"0x[0-9a-f]+|\b\d+\b|'[^']*'|`[^']*'|"[^"]*""#).unwrap());
    if let Some(found) = rules.crash.iter().find_map(|pattern| pattern.captures(output)) {
        let groups: Vec<_> = found.iter().skip(1).flatten().map(|group| group.as_str().trim()).collect();
        let description = if groups.is_empty() { found[0].to_owned() } else { groups.join(": ") };
        let words: Vec<_> = description.split_whitespace().collect();
        return Some(PARTICULARS.replace_all(&words.join(" "), "_").chars().take(200).collect());
    }
    let name = match signal? {
        libc::SIGSEGV => "SIGSEGV",
        libc::SIGABRT => "SIGABRT",
        libc::SIGBUS => "SIGBUS",
        libc::SIGFPE => "SIGFPE",
        libc::SIGILL => "SIGILL",
        libc::SIGTRAP => "SIGTRAP",
        _ => return None,
    };
    Some(format!("{BARE_SIGNAL}{name}"))
}

/// Whether a crash's description holds nothing but the signal that ended the analyzer.
pub fn is_a_bare_signal(description: &str) -> bool {
    description.starts_with(BARE_SIGNAL)
}

fn answer(rules: &Output, output: &str, lines: &Lines, is_bounded: bool) -> Answer {
    let line_in = |found: &Captures| line_in(found)?.checked_sub(lines.first);
    let mut verdicts = BTreeMap::new();
    for rule in &rules.verdicts {
        for line in rule.pattern.captures_iter(output).filter_map(|found| line_in(&found)) {
            // Of several records for one line, the weakest claim holds.
            let verdict = verdicts.entry(line).or_insert(rule.verdict);
            *verdict = rule.verdict.max(*verdict);
        }
    }
    let (mut alarms, mut void_lines) = (Vec::new(), Vec::new());
    for rule in &rules.alarms {
        for found in rule.pattern.captures_iter(output) {
            let is = |pattern: &Option<Pattern>| pattern.as_ref().is_some_and(|pattern| pattern.is_match(&found[0]));
            match line_in(&found) {
                _ if is(&rule.except) => {}
                // The verdict is then about only some of the executions that reach the assertion.
                Some(line) if lines.assertions.contains_key(&line) => void_lines.push(line),
                _ if is(&rule.sanitized) => {}
                line => alarms.push(Alarm { line }),
            }
        }
    }
    let counts =
        |line: &usize| !void_lines.contains(line) && lines.followed.as_ref().is_none_or(|main| main.contains(line));
    let assertions = lines.assertions.iter().filter(|(line, _)| counts(line));
    let is_unsafe = rules.whole.as_ref().is_some_and(|whole| whole.not_safe.is_match(output));
    let silence = if rules.whole.is_some() { (!is_unsafe).then_some(Verdict::Proved) } else { rules.silence };
    Answer {
        is_unsafe,
        scope: if is_bounded { Scope::Bounded } else { Scope::Complete },
        verdicts: assertions.filter_map(|(line, id)| Some((*id, verdicts.get(line).copied().or(silence)?))).collect(),
        alarms,
        ..Answer::default()
    }
}
