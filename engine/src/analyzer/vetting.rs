//! Tries options on a trivial program, and drops the random ones that this build cannot take.
//!
//! A solver that is not built in may abort on every program, and that is no bug.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::calibrate::Calibration;
use super::{Analyzer, Exec, Flaw, Reply, Setting};
use crate::process::Context;
use crate::question::Listing;

/// Enough, with even chances, to meet each choice of an option that needs two others.
const DRAWS: usize = 1000;

type Options = Vec<Vec<String>>;

/// An option under which a trivial program fails, or several under which it does only together.
#[derive(Clone, Debug)]
pub struct Dropped {
    pub options: Options,
    pub flaw: Flaw,
}

#[derive(Default)]
pub struct Vetting {
    dropped: Mutex<Vec<Options>>,
    /// Held during a trial, so that one fault is found once.
    accepted: Mutex<HashSet<Options>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Reply {
    /// Whether an option that the build lacks could be the cause.
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Refused | Self::Crashed(_))
    }
}

impl Dropped {
    pub fn words(&self) -> String {
        shell_words::join(self.options.concat())
    }
}

impl std::fmt::Display for Dropped {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let noun = if self.options.len() == 1 { "option" } else { "combination" };
        write!(
            f,
            "the {noun} `{}` is dropped, since a trivial program fails under it: {}",
            self.words(),
            self.flaw.problem
        )
    }
}

impl Analyzer {
    /// Whether it answers the simplest of questions under the user's options; with `is_strict`, also whether rightly.
    pub fn try_options(
        &self,
        setting: &Setting,
        is_strict: bool,
        limit: Duration,
        context: &Context,
    ) -> Result<Calibration> {
        let mut exec = self.ask_trivially(setting, limit, context)?;
        let owes_a_verdict = self.adapter.diagrams.is_none() && !self.adapter.output.sporadic;
        // A tool that folds constants needs an input to have anything to say.
        if owes_a_verdict && matches!(&exec.reply, Reply::Answered(answer) if answer.verdicts.is_empty()) {
            let main = "int main(void) {\n  int x = __VERIFIER_nondet_int();\n  @x != 1@return 0;\n}\n";
            let listing = Listing::marked(&format!("int __VERIFIER_nondet_int(void);\n{main}"));
            exec = self.ask(&listing, setting, true, limit, context)?;
        }
        let problem = match &exec.reply {
            Reply::Refused => "failed",
            Reply::Answered(answer) if answer.verdicts.is_empty() && owes_a_verdict => "gave no verdict",
            Reply::Answered(answer) if is_strict && answer.proves(0) == Some(true) => "is read as proving what fails",
            _ => return Ok(Ok(())),
        };
        let with = match &setting.words()[..] {
            [] => String::new(),
            words => format!(" with the options `{}`", shell_words::join(words)),
        };
        let problem = format!("{} {problem} on a trivial program{with}: {}", self.program.display(), exec.complaint());
        Ok(Err(Flaw::new(problem, self, &exec, None)))
    }

    /// A drawn setting without the options that have been dropped, and without those that need them.
    pub fn without_dropped(&self, setting: &Setting) -> Setting {
        let dropped = locked(&self.vetting.dropped);
        let mut kept = Setting { options: Vec::new(), ..*setting };
        for option in &setting.options {
            let is_there = |other: &Vec<String>| other == option || kept.options.contains(other);
            if !dropped.iter().any(|set| set.iter().all(is_there)) && self.has_what_it_needs(option, &kept) {
                kept.options.push(option.clone());
            }
        }
        kept
    }

    /// Drops what keeps a trivial program from being answered under a drawn setting, and returns that.
    pub fn drop_failing_options(&self, setting: &Setting, limit: Duration, context: &Context) -> Result<Vec<Dropped>> {
        let (mut accepted, mut found) = (locked(&self.vetting.accepted), Vec::new());
        let failure = |options: &[Vec<String>]| -> Result<Option<Exec>> {
            let exec = self.ask_trivially(&Setting { options: options.to_vec(), ..*setting }, limit, context)?;
            Ok(Some(exec).filter(|exec| exec.reply.is_failure()))
        };
        loop {
            let options = self.without_dropped(setting).options;
            if options.is_empty() || accepted.contains(&options) {
                return Ok(found);
            }
            if failure(&options)?.is_none() {
                accepted.insert(options);
                return Ok(found);
            }
            let Some((options, exec)) = culprits(&options, failure)? else { return Ok(found) };
            let problem = match &exec.reply {
                Reply::Crashed(description) => format!("{description}: {}", exec.complaint()),
                _ => exec.complaint(),
            };
            locked(&self.vetting.dropped).push(options.clone());
            found.push(Dropped { options, flaw: Flaw::new(problem, self, &exec, None) });
        }
    }

    /// Tries each choice of the adapter's random options, several in one run.
    pub fn try_each_option(&self, limit: Duration, context: &Context) -> Result<Vec<Dropped>> {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let drawn: Vec<Setting> = (0..DRAWS).map(|_| self.draw_setting(|_| 0.5, &mut rng)).collect();
        let (mut tried, mut dropped) = (HashSet::new(), Vec::new());
        loop {
            let untried = |setting: &Setting| setting.options.iter().filter(|option| !tried.contains(*option)).count();
            let best = drawn.iter().map(|setting| self.without_dropped(setting)).max_by_key(untried);
            let Some(setting) = best.filter(|setting| untried(setting) > 0) else { return Ok(dropped) };
            dropped.extend(self.drop_failing_options(&setting, limit, context)?);
            tried.extend(self.without_dropped(&setting).options);
        }
    }
}

/// The fewest of `options` under which it fails, with that run. `None` if the options are not to blame.
fn culprits(
    options: &[Vec<String>],
    failure: impl Fn(&[Vec<String>]) -> Result<Option<Exec>>,
) -> Result<Option<(Options, Exec)>> {
    // An option follows those that it needs, so each start of the list is a setting that could be drawn.
    let mut length = 1;
    while length < options.len() && failure(&options[..length])?.is_none() {
        length += 1;
    }
    let mut culprits = options[..length].to_vec();
    for index in (0..length - 1).rev() {
        let fewer = [&culprits[..index], &culprits[index + 1..]].concat();
        if failure(&fewer)?.is_some() {
            culprits = fewer;
        }
    }
    // In this order, an outage that begins or ends meanwhile is not taken for an option's fault.
    if failure(&[])?.is_some() {
        return Ok(None);
    }
    let Some(exec) = failure(&culprits)? else { return Ok(None) };
    Ok(if failure(&[])?.is_some() { None } else { Some((culprits, exec)) })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    fn blamed(fails: impl Fn(&str) -> bool) -> Option<String> {
        let options: Options = "abcd".chars().map(|letter| vec![letter.to_string()]).collect();
        let failure = |options: &[Vec<String>]| Ok(fails(&options.concat().concat()).then(|| Exec::of(Reply::Refused)));
        culprits(&options, failure).unwrap().map(|(options, _)| options.concat().concat())
    }

    #[test]
    fn only_the_options_that_fail_are_blamed() {
        assert_eq!(blamed(|options| options.contains('c')).as_deref(), Some("c"));
        assert_eq!(blamed(|options| options.contains('a') && options.contains('d')).as_deref(), Some("ad"));
    }

    #[test]
    fn no_option_is_blamed_for_an_outage_however_long_it_lasts() {
        for length in 0..12 {
            let runs = Cell::new(0);
            assert_eq!(blamed(|_| runs.replace(runs.get() + 1) < length), None, "{length}");
        }
    }
}
