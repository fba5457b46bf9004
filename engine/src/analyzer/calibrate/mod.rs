//! Tries an adapter on programs with known answers, since one that misreads calls any analyzer unsound.
//!
//! They are so plain that hardly any fault of a real analyzer shows on them, and few, since every run waits for them.

mod checks;
mod flaw;
mod limits;
mod own_checks;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};
use sherlock_config::Adapter;
use sherlock_config::adapter::Feature;

pub use flaw::Flaw;

use super::input::Input;
use super::{Analyzer, Answer, Exec, Reply, Scope, Setting, Verdict, answer};
use crate::process::Context;
use crate::property;
use crate::question::QuestionId;
use checks::{Check, Program, Truth};

/// A silent limit must not pass for a time-out on a busy machine.
const LEAST_PATIENCE_FOR_LIMITS: Duration = Duration::from_secs(20);

pub type Calibration = Result<(), Flaw>;

/// What is known of one analyzer.
#[derive(Default)]
pub struct Calibrations {
    whole: OnceLock<Calibration>,
    /// What the checks for silent limits came to, under each setting that they were asked with.
    limits: Mutex<HashMap<Setting, Calibration>>,
}

/// Fails if the adapter waives a check that there is not.
pub fn check_waivers(adapter: &Adapter) -> Result<()> {
    if adapter.waive.is_empty() {
        return Ok(());
    }
    let limits = limits::groups(limits::USUAL_BOUND).into_iter().flatten().chain([limits::many_paths()]);
    let questions = checks::basic("", false).into_iter().chain(limits);
    let faults = property::ALL.map(|property| property::traits(property).words);
    let names: BTreeSet<&str> =
        questions.map(|check| check.name).chain(faults).chain([own_checks::SAFE_PROGRAM]).collect();
    match adapter.waive.iter().find(|name| !names.contains(name.as_str())) {
        Some(name) => bail!("the adapter {} waives \"{name}\", which is none of its checks: {names:?}", adapter.name),
        None => Ok(()),
    }
}

impl Analyzer {
    pub fn calibrate(&self, limit: Duration, context: &Context) -> Result<Calibration> {
        if self.adapter.diagrams.is_some() {
            return self.calibrate_diagrams(limit, context);
        }
        let [constant, computed] = checks::TRUTHS;
        let mut basic = self.calibrate_basics(constant, limit, context)?;
        if basic.as_ref().is_err_and(|flaw| flaw.check == Some(checks::HOLDS)) {
            match self.calibrate_basics(computed, limit, context)? {
                Err(flaw) if flaw.check == Some(checks::HOLDS) => {}
                second => basic = second,
            }
        }
        if basic.is_err() {
            return Ok(basic);
        }
        match self.calibrate_limits(&Setting::fixed(Vec::new()), limit, context)? {
            Ok(()) => self.calibrate_checks(true, limit, context),
            flawed => Ok(flawed),
        }
    }

    /// The same, but it is not run again once the analyzer has answered the checks, rightly or wrongly.
    pub fn calibrate_once(&self, limit: Duration, context: &Context) -> Result<Calibration> {
        if let Some(known) = self.calibrations.whole.get() {
            return Ok(known.clone());
        }
        let calibration = self.calibrate(limit, context)?;
        if calibration.as_ref().is_err_and(|flaw| !flaw.is_of_a_verdict) {
            return Ok(calibration);
        }
        Ok(self.calibrations.whole.get_or_init(|| calibration).clone())
    }

    fn waives(&self, check: &str) -> bool {
        self.adapter.waive.iter().any(|name| name == check)
    }

    fn ask_checks(&self, program: &Program, setting: &Setting, limit: Duration, context: &Context) -> Result<Exec> {
        let failing = program.checks.iter().filter(|(_, check)| check.truth == Truth::Fails).map(|(id, _)| *id);
        // A wrong proof is reported with one plain assertion, so that is how a lone one is asked.
        let isolated = program.checks.len() > 1;
        self.ask_doubting(&program.listing, &failing.collect(), setting, isolated, limit, context)
    }

    fn calibrate_basics(&self, truth: &str, limit: Duration, context: &Context) -> Result<Calibration> {
        let (program, setting) =
            (Program::of(&checks::basic(truth, self.gives_one_verdict())), Setting::fixed(Vec::new()));
        let exec = self.ask_checks(&program, &setting, limit, context)?;
        let answer = match self.answer_to_a_trivial_program(&exec) {
            Ok(answer) => answer,
            Err(flaw) => return Ok(Err(flaw)),
        };
        let is_sporadic = self.adapter.output.sporadic;
        for (id, check) in program.checks.iter().filter(|(_, check)| !self.waives(check.name)) {
            let verdict = answer.verdicts.get(id).copied();
            let is_right = match check.truth {
                Truth::Fails => verdict.map_or(is_sporadic, |verdict| verdict > Verdict::Proved),
                _ if verdict == Some(Verdict::Refuted) => false,
                Truth::NotRefuted => true,
                Truth::Holds if verdict == Some(Verdict::Proved) && answer.scope == Scope::Complete => true,
                Truth::Holds if is_sporadic => check.name != checks::HOLDS,
                Truth::Holds => check.name == checks::GLOBALS && !self.proves_a_global_alone(limit, context)?,
            };
            if !is_right {
                return Ok(Err(self.misread(&program, *id, &exec, answer)));
            }
        }
        Ok(Ok(()))
    }

    /// A proof about a global is missed only if the analyzer has it without our side branches and other questions.
    fn proves_a_global_alone(&self, limit: Duration, context: &Context) -> Result<bool> {
        let exec = self.ask(&checks::global_alone(), &Setting::fixed(Vec::new()), false, limit, context)?;
        Ok(!matches!(exec.reply, Reply::Answered(answer) if answer.proves(0) != Some(true)))
    }

    /// Looks for a limit beyond which it leaves out executions under `setting`, and does not say so.
    pub fn calibrate_limits(&self, setting: &Setting, limit: Duration, context: &Context) -> Result<Calibration> {
        let setting = Setting { bound: setting.bound.max(limits::USUAL_BOUND), ..setting.clone() };
        let known = || self.calibrations.limits.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(calibration) = known().get(&setting) {
            return Ok(calibration.clone());
        }
        // No run with recursion is held against an analyzer that does not model it.
        let skips_recursion = self.adapter.model.unmodelled.contains(&Feature::Recursion);
        let mut calibration = Ok(());
        let budget = self.adapter.bug_finder.then(|| vec![limits::many_paths()]);
        for mut group in limits::groups(setting.bound).into_iter().chain(budget) {
            group.retain(|check| !(self.waives(check.name) || skips_recursion && check.name == limits::RECURSION));
            if calibration.is_ok() && !group.is_empty() {
                calibration =
                    self.find_silent_limit(&group, &setting, limit.max(LEAST_PATIENCE_FOR_LIMITS), context)?;
            }
        }
        known().insert(setting, calibration.clone());
        Ok(calibration)
    }

    fn find_silent_limit(
        &self,
        group: &[Check],
        setting: &Setting,
        limit: Duration,
        context: &Context,
    ) -> Result<Calibration> {
        let program = Program::of(group);
        let exec = self.ask_checks(&program, setting, limit, context)?;
        match &exec.reply {
            Reply::Answered(answer) if answer.scope == Scope::Complete => {
                let Some((id, check)) = program.checks.iter().find(|(id, _)| answer.proves(*id) == Some(true)) else {
                    return Ok(Ok(()));
                };
                // The check by itself makes the shorter evidence.
                let alone = match group {
                    [_] => Ok(()),
                    _ => self.find_silent_limit(std::slice::from_ref(check), setting, limit, context)?,
                };
                Ok(alone.and(Err(self.misread(&program, *id, &exec, answer))))
            }
            // Any way of not finishing is honest.
            _ if group.len() == 1 => Ok(Ok(())),
            // To give up on one check must not hide a silent limit in another.
            _ => {
                let (first, second) = group.split_at(group.len() / 2);
                match self.find_silent_limit(first, setting, limit, context)? {
                    Ok(()) => self.find_silent_limit(second, setting, limit, context),
                    flawed => Ok(flawed),
                }
            }
        }
    }

    /// Whether a bug finder has a silent limit under one of these options, or beyond the usual bound.
    ///
    /// Each option is tried by itself, so that a campaign's many settings take few runs.
    pub fn has_a_silent_limit(&self, setting: &Setting, limit: Duration, context: &Context) -> Result<bool> {
        if !self.adapter.bug_finder {
            return Ok(false);
        }
        let singly = setting.options.iter().map(|option| Setting { options: vec![option.clone()], bound: 0 });
        let bound = if setting.bound > limits::USUAL_BOUND { Setting::LARGEST_BOUND } else { 0 };
        for part in singly.chain([Setting { options: Vec::new(), bound }]) {
            if self.calibrate_limits(&part, limit, context)?.is_err() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn misread(&self, program: &Program, id: QuestionId, exec: &Exec, answer: &Answer) -> Flaw {
        let check = &program.checks[id].1;
        let line = Input::of(&program.listing, &self.adapter, program.checks.len() > 1).lines.number_of(id);
        let fact = if check.truth == Truth::Fails { "can fail" } else { "cannot fail" };
        let verdict = answer.verdicts.get(&id).copied();
        let read = match verdict {
            _ if answer.scope == Scope::Bounded => "cut by a bound",
            verdict => verdict.map_or("having no verdict", Verdict::in_words),
        };
        let ground = match line.and_then(|line| answer::statement_about(&self.adapter.output, &exec.output, line)) {
            Some(statement) => format!(". The analyzer itself says: {statement:.300}"),
            None if verdict.is_some() && !self.gives_one_verdict() => ", from the analyzer's silence".to_owned(),
            None => String::new(),
        };
        let (condition, place) = (check.condition(), line.unwrap_or_default());
        let problem = format!("the assertion `{condition}` at line {place} {fact} but is read as {read}{ground}");
        Flaw::new(problem, self, exec, line).in_check(check.name)
    }

    fn answer_to_a_trivial_program<'a>(&self, exec: &'a Exec) -> Result<&'a Answer, Flaw> {
        let problem = match &exec.reply {
            Reply::Answered(answer) => return Ok(answer),
            Reply::Refused => {
                format!("it failed on a trivial program, or its output cannot be read: {}", exec.complaint())
            }
            other => format!("it {} on a trivial program", other.name()),
        };
        Err(Flaw::new(problem, self, exec, None))
    }

    fn calibrate_diagrams(&self, limit: Duration, context: &Context) -> Result<Calibration> {
        for (target, is_reachable) in [("2|2", true), ("1|2", false)] {
            let diagram = "3 3\n0 0 -> 1 1\n1 1 -> 2 2\n";
            let exec = self.ask_about_diagram(diagram, target, &Setting::fixed(Vec::new()), limit, context)?;
            let [is, is_not] = if is_reachable { ["reachable", "unreachable"] } else { ["unreachable", "reachable"] };
            match self.answer_to_a_trivial_program(&exec) {
                Ok(answer) if answer.is_unsafe == is_reachable => {}
                Ok(_) => {
                    let problem = format!("the target {target} is {is} but is read as {is_not}");
                    return Ok(Err(Flaw::new(problem, self, &exec, None)));
                }
                Err(flaw) => return Ok(Err(flaw)),
            }
        }
        Ok(Ok(()))
    }
}
