//! The analyzer and the compilers, as the oracles use them.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::case::{DiagramCase, ProgramCase};
use super::dismissal::{Dismissal, Reason, unfit_if};
use super::evidence::{Caveats, Evidence, Standard};
use crate::analyzer::{Analyzer, Answer, Exec, Reply, Setting, Verdict};
use crate::interrogate::Claim;
use crate::native::{Native, Rigor, survey};
use crate::process::Context;
use crate::property::Property;
use crate::question::{Listing, Rewrite, Side};

/// Larger programs come early in a reduction, and never come again.
const LARGEST_REMEMBERED_EXEC: usize = 16 << 10;

pub struct Bench<'a> {
    pub analyzer: &'a Analyzer,
    pub native: &'a dyn Native,
    /// It counts only this bench's execs.
    pub context: Context,
    /// Whether the user has turned calibration off.
    pub trusts_the_adapter: bool,
    /// The limit for one exec.
    pub full_limit: Duration,
    baseline: Option<Box<Bench<'a>>>,
    /// A lower one while a case is reduced.
    limit: Mutex<Duration>,
    was_last_answered: AtomicBool,
    has_timed_out: AtomicBool,
    disagreement: Mutex<Option<Dismissal>>,
    answers: Mutex<HashMap<(Listing, Setting, bool), Exec>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The limit for an exec that should take about as long as an earlier one.
fn patience_after(earlier: Duration) -> Duration {
    2 * earlier + Duration::from_secs(1)
}

impl<'a> Bench<'a> {
    pub fn new(analyzer: &'a Analyzer, native: &'a dyn Native, limit: Duration, context: &Context) -> Self {
        Self {
            analyzer,
            native,
            context: Context { execs: context.execs.part(), ..context.clone() },
            trusts_the_adapter: false,
            full_limit: limit,
            baseline: None,
            limit: limit.into(),
            was_last_answered: true.into(),
            has_timed_out: false.into(),
            disagreement: Mutex::default(),
            answers: Mutex::default(),
        }
    }

    pub fn trusting(self, trusts_the_adapter: bool) -> Self {
        Self { trusts_the_adapter, ..self }
    }

    /// The same, with an earlier build to compare with.
    pub fn beside(self, baseline: Option<&'a Analyzer>) -> Self {
        // Whoever opens a baseline calibrates it.
        let bench = |baseline| Self::new(baseline, self.native, self.full_limit, &self.context).trusting(true).into();
        Self { baseline: baseline.map(bench), ..self }
    }

    pub fn baseline(&self) -> Option<&Self> {
        self.baseline.as_deref()
    }

    /// The same, but it remembers no answer.
    pub(super) fn without_memory(&self) -> Self {
        let bench = Self::new(self.analyzer, self.native, self.full_limit, &self.context);
        bench.trusting(self.trusts_the_adapter).beside(self.baseline().map(|baseline| baseline.analyzer))
    }

    /// How often it has run the analyzer.
    pub fn execs(&self) -> u64 {
        self.context.execs.get()
    }

    /// From now on it waits only about as long as these execs took. A far slower candidate is no gain.
    pub fn wait_no_longer_than_for(&self, evidence: &Evidence) {
        let slowest = evidence.initial.iter().chain([&evidence.transformed]).map(|exec| exec.wall).max();
        *locked(&self.limit) = patience_after(slowest.unwrap_or_default());
    }

    pub fn wait_in_full(&self) {
        *locked(&self.limit) = self.full_limit;
    }

    /// Whether an exec has timed out since this was last called.
    pub fn take_time_out(&self) -> bool {
        self.has_timed_out.swap(false, Ordering::Relaxed)
    }

    /// The latest case on which the interpreter and the native run have disagreed since this was last called.
    pub fn take_disagreement(&self) -> Option<Dismissal> {
        locked(&self.disagreement).take()
    }

    pub(super) fn note_disagreement(&self, detail: String) -> Dismissal {
        let why = "the interpreter and the native run disagree, so one of them is wrong";
        locked(&self.disagreement).insert(Dismissal::new(Reason::Disagreement, why).with_detail(detail)).clone()
    }

    /// The compilers for the data model that the case's options ask for.
    pub(super) fn native_for(&self, case: &ProgramCase) -> &dyn Native {
        self.native.under(self.analyzer.data_model(&case.setting))
    }

    /// That of the case, except on the first side of a disagreement.
    pub fn setting_of(&self, case: &ProgramCase, side: Side) -> Setting {
        match (&case.claim, side) {
            (Claim::Disagreement, Side::Initial) => self.analyzer.without_random_options(&case.setting),
            _ => case.setting.clone(),
        }
    }

    /// A full trial asks afresh, so that an answer that does not repeat is no evidence.
    pub(super) fn ask(&self, case: &ProgramCase, side: Side, standard: Standard) -> Result<Exec> {
        let key = (case.shown_pair().side(side), self.setting_of(case, side), case.isolated);
        if let Some(known) = locked(&self.answers).get(&key).filter(|_| !standard.is_full()) {
            return Ok(known.clone());
        }
        let is_a_step = !standard.is_full() && standard.allowed.is_some();
        let exec = self.exec_within(&key.0, case, &key.1, &Context { may_fork: is_a_step, ..self.context.clone() })?;
        if exec.reply.is_answer() && exec.input.len() + exec.output.len() < LARGEST_REMEMBERED_EXEC {
            locked(&self.answers).insert(key, exec.clone());
        }
        Ok(exec)
    }

    /// Asks about the second program as a step of a reduction does. No report may rest on the answer.
    pub fn ask_in_passing(&self, case: &ProgramCase) -> Result<Exec> {
        self.ask(case, Side::Transformed, Standard { allowed: Some(&Caveats::default()), ..Standard::of(Rigor::Quick) })
    }

    /// The numbers, from 0, of the assertions that it refutes for a false alarm, and otherwise of those that it proves.
    pub fn misjudged(&self, case: &ProgramCase) -> Result<Option<BTreeSet<usize>>> {
        let Reply::Answered(answer) = self.ask_in_passing(case)?.reply else { return Ok(None) };
        let has_the_verdict = |id| match case.claim {
            Claim::FalseAlarm => answer.verdicts.get(&id) == Some(&Verdict::Refuted),
            _ => answer.proves(id) == Some(true),
        };
        let listing = case.shown_pair().side(Side::Transformed);
        Ok(Some(listing.assertions().enumerate().filter(|(_, (_, id))| has_the_verdict(*id)).map(|it| it.0).collect()))
    }

    /// Asks afresh about each program that the claim rests on, and returns whether the analyzer took them.
    pub fn ask_again(&self, case: &ProgramCase, context: &Context) -> Result<bool> {
        let is_about_a_pair = matches!(case.claim, Claim::Contradiction(_) | Claim::Disagreement);
        for side in [Side::Initial, Side::Transformed].into_iter().skip(usize::from(!is_about_a_pair)) {
            let exec = self.exec_within(&case.shown_pair().side(side), case, &self.setting_of(case, side), context)?;
            if !exec.reply.is_answer() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Asks about `listing` in the way that this side of `case` is asked.
    pub(super) fn exec(&self, listing: &Listing, case: &ProgramCase, side: Side) -> Result<Exec> {
        self.exec_within(listing, case, &self.setting_of(case, side), &self.context)
    }

    fn exec_within(&self, listing: &Listing, case: &ProgramCase, setting: &Setting, context: &Context) -> Result<Exec> {
        self.watching_for_an_outage(setting, |limit| match case.claim.property() {
            Some(property) => self.analyzer.ask_about_checks(listing, &[property], setting, limit, context),
            None => self.analyzer.ask(listing, setting, case.isolated, limit, context),
        })
    }

    pub(super) fn exec_diagram(&self, case: &DiagramCase) -> Result<Exec> {
        let (diagram, target) = (case.problem.diagram.to_string(), case.problem.target.to_string());
        self.watching_for_an_outage(&case.setting, |limit| {
            self.analyzer.ask_about_diagram(&diagram, &target, &case.setting, limit, &self.context)
        })
    }

    /// One exec without an answer is usual in a reduction. From the second in a row, the analyzer itself is tried.
    ///
    /// Otherwise an outage or a slow spell would reject every step, and the reduction would seem to be at its end.
    fn watching_for_an_outage(&self, setting: &Setting, exec: impl Fn(Duration) -> Result<Exec>) -> Result<Exec> {
        let limit = *locked(&self.limit);
        let first = exec(limit)?;
        self.has_timed_out.fetch_or(first.reply == Reply::TimedOut, Ordering::Relaxed);
        let was_last_answered = self.was_last_answered.swap(first.reply.is_answer(), Ordering::Relaxed);
        if first.reply.is_answer() || was_last_answered {
            return Ok(first);
        }
        let trivial = self.analyzer.probe(setting, self.full_limit, &self.context)?;
        if first.reply != Reply::TimedOut || 2 * trivial < limit || limit >= self.full_limit {
            return Ok(first);
        }
        let longer = patience_after(trivial).min(self.full_limit);
        *locked(&self.limit) = longer;
        exec(longer)
    }

    /// Whether a native run can be held against the analyzer at all.
    pub(super) fn may_be_run(&self, case: &ProgramCase) -> Result<(), Dismissal> {
        unfit_if(self.analyzer.is_unsound_by_design(&case.setting), "the options are unsound by design")?;
        survey::unfaithful(&case.pair.code).map_or(Ok(()), |why| Err(Dismissal::unfit(why)))
    }

    /// `answer` is that for the case. A slicer may take away a call together with the warning about it.
    pub(super) fn ignores_nothing(
        &self,
        case: &ProgramCase,
        answer: &Answer,
        standard: Standard,
    ) -> Result<Result<(), Dismissal>> {
        let (mut ignored, plain) = (answer.ignored.clone(), self.analyzer.without_random_options(&case.setting));
        if standard.is_full() && plain != case.setting && self.analyzer.adapter.output.ignores.is_some() {
            let listing = case.shown_pair().side(Side::Transformed);
            // An analyzer warns before it solves, so its output tells even if it then gives no answer.
            let exec = self.exec_within(&listing, case, &plain, &self.context)?;
            ignored.extend(self.analyzer.ignored_functions(&exec.output));
            if ignored.is_empty() && !matches!(exec.reply, Reply::Answered(_)) && self.may_ignore_a_call(case)? {
                let why = "without the random options, the analyzer does not say whether it ignores a function";
                return Ok(Err(Dismissal::new(Reason::NoAnswer, why)));
            }
        }
        let dismissal = Dismissal::unfit(Dismissal::IGNORES_A_FUNCTION);
        Ok(ignored.first().map_or(Ok(()), |function| Err(dismissal.with_detail(function))))
    }

    fn may_ignore_a_call(&self, case: &ProgramCase) -> Result<bool> {
        let listing = case.evaluating_every_condition();
        let text = listing.fill(&listing.code, |_, claim| format!("(void)({});", claim.condition));
        let builds = self.native_for(case).compile(&survey::closed(&text), false, &self.context)?;
        Ok(builds
            .iter()
            .any(|build| build.as_ref().map_or(true, |it| self.analyzer.may_ignore_a_call(&text, &it.externals))))
    }

    /// Whether the check fails what the calibration at the start has not tried, such as options of the user's own.
    pub(super) fn is_switched_off(&self, property: Property, case: &ProgramCase) -> Result<bool> {
        let own = self.analyzer.without_random_options(&case.setting);
        if self.trusts_the_adapter || own.options.is_empty() && self.analyzer.is_calibrated_at_the_start(property) {
            return Ok(false);
        }
        Ok(self.analyzer.calibrate_check(property, &own, self.full_limit, &self.context)?.is_err())
    }

    /// The doubt about a proof under options that calibration has not met.
    pub(super) fn silent_limit(&self, case: &ProgramCase) -> Result<Option<&'static str>> {
        let has_one = !self.trusts_the_adapter
            && self.analyzer.has_a_silent_limit(&case.setting, self.full_limit, &self.context)?;
        Ok(has_one.then_some("under these options, the analyzer leaves out executions without saying so"))
    }

    /// Dismisses a pair that is not C, and otherwise returns the compilers' warnings.
    pub(super) fn compile(&self, case: &ProgramCase, standard: Standard) -> Result<Result<Caveats, Dismissal>> {
        let listing = case.evaluating_every_condition();
        let text = listing.fill(&listing.code, |id, claim| {
            // A rewrite may be one only for some types, and reduction changes types.
            let slot = &case.pair.slots[id];
            let rewrite =
                slot.initial.as_ref().and_then(|old| Rewrite::between(&old.condition, &slot.transformed.condition));
            let ints = rewrite.into_iter().flat_map(|(_, ints)| ints);
            let checks: String = ints.map(|operand| format!("(void)_Generic(+({operand}), int: 0); ")).collect();
            format!("{checks}if (!({})) __builtin_trap();", claim.condition)
        });
        let mut caveats = Caveats::default();
        for compiled in self.native_for(case).compile(&survey::closed(&text), standard.is_full(), &self.context)? {
            match compiled {
                Ok(compiled) => caveats.warnings.extend(compiled.warnings),
                Err(refusal) => return Ok(Err(Dismissal::unfit("it does not compile").with_detail(refusal))),
            }
        }
        Ok(standard.admits(&caveats).map(|()| caveats))
    }
}
