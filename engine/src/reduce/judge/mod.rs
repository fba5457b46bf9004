//! The one judge of whether a case shows a bug: for new suspicions, reduction steps and `check`.

/// Returns from a function of `Result<Result<_, Dismissal>>` if the inner result is one.
macro_rules! require {
    ($judgement:expr) => {
        match $judgement {
            Ok(value) => value,
            Err(dismissal) => return Ok(Err(dismissal)),
        }
    };
}

mod false_alarm;
mod missed_fault;
mod repetition;
mod wrong_proof;

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use bstr::BString;

pub use repetition::Stake;

use super::case::Case;
use super::doubts;
use crate::analyzer::{Analyzer, Answer, Exec, Reply, Setting};
use crate::interrogate::{Claim, oracle};
use crate::native::{Replay, Rigor, RunOutcome, Toolchain, survey};
use crate::process::Context;
use crate::question::{Listing, QuestionId, Rewrite, Side, Transformation};

/// Why a case shows no bug.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dismissal {
    /// The analyzer answered, and the oracle holds.
    Holds(String),
    /// The analyzer crashed, which is not the claim, or not in this way.
    Crashed(String),
    /// The analyzer gave no answer, or the case is not fit to be judged.
    Void(String),
    /// It is reduced, and a doubt remains.
    Doubted(&'static str),
}

#[derive(Clone, Debug)]
pub struct Evidence {
    /// The slot whose verdict is wrong; none for a crash.
    pub culprit: Option<QuestionId>,
    pub transformed: Exec,
    /// For a contradiction.
    pub initial: Option<Exec>,
    pub replay: Option<Reproduction>,
    pub caveats: Caveats,
}

/// `reproduce.c`, and the builds in which it ran so.
pub type Reproduction = (BString, Vec<String>);

struct Replayed {
    outcome: RunOutcome,
    replay: Reproduction,
    caveats: Caveats,
    externals: BTreeSet<String>,
}

/// What is less than clean about a case. Reduction may add none of it.
#[derive(Clone, Debug, Default)]
pub struct Caveats {
    pub warnings: BTreeSet<String>,
    pub alarms: usize,
    /// While any remains, the case may not be reported. Only a full trial looks for them all.
    pub doubts: BTreeSet<&'static str>,
}

pub type Judgement = Result<Evidence, Dismissal>;

pub struct Judge<'a> {
    pub analyzer: &'a Analyzer,
    pub toolchain: &'a Toolchain,
    /// It counts only this judge's execs.
    pub context: Context,
    limit: Duration,
    /// Whether the user has turned calibration off.
    trusts_the_adapter: bool,
    answers: Mutex<HashMap<(Listing, Setting, bool), Exec>>,
}

/// What a step of a reduction probably does to the native run. It decides only what is tested first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestOrder {
    NativeFirst,
    AnalyzerFirst,
}

impl std::fmt::Display for Dismissal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Holds(why) | Self::Void(why) => f.write_str(why),
            Self::Doubted(doubt) => write!(f, "even reduced, {doubt}"),
            Self::Crashed(description) => write!(f, "the analyzer crashed: {description}"),
        }
    }
}

impl Dismissal {
    /// For a hit that has stood its trial before, any other may be the fault of the machine or the moment.
    pub fn is_final(&self) -> bool {
        matches!(self, Self::Holds(_) | Self::Doubted(_))
    }
}

impl Caveats {
    fn within(&self, allowed: Option<&Self>) -> Result<(), Dismissal> {
        let fits = allowed.is_none_or(|allowed| {
            self.warnings.is_subset(&allowed.warnings)
                && self.alarms <= allowed.alarms
                && self.doubts.is_subset(&allowed.doubts)
        });
        unless(!fits, "it brings in a new warning, alarm or doubt")
    }
}

fn unless(is_void: bool, why: &str) -> Result<(), Dismissal> {
    if is_void { Err(Dismissal::Void(why.into())) } else { Ok(()) }
}

pub(super) fn answer_of(exec: &Exec) -> Result<&Answer, Dismissal> {
    let why = match &exec.reply {
        Reply::Answered(answer) => return Ok(answer),
        Reply::Crashed(description) => return Err(Dismissal::Crashed(description.clone())),
        Reply::GaveUp => "the analyzer gave up".into(),
        Reply::TimedOut => "the analyzer timed out".into(),
        Reply::Refused => format!("the analyzer failed: {}", exec.complaint()),
    };
    Err(Dismissal::Void(why))
}

impl<'a> Judge<'a> {
    pub fn new(analyzer: &'a Analyzer, toolchain: &'a Toolchain, limit: Duration, context: &Context) -> Self {
        let context = Context { execs: context.execs.part(), ..context.clone() };
        Self { analyzer, toolchain, context, limit, trusts_the_adapter: false, answers: Mutex::default() }
    }

    pub fn trusting(self, trusts_the_adapter: bool) -> Self {
        Self { trusts_the_adapter, ..self }
    }

    /// How often it has run the analyzer.
    pub fn execs(&self) -> u64 {
        self.context.execs.get()
    }

    pub fn set_limit(&mut self, limit: Duration) {
        self.limit = limit;
    }

    pub fn limit(&self) -> Duration {
        self.limit
    }

    /// A full trial asks the analyzer afresh, so that an answer that does not repeat is no evidence.
    pub fn judge(&self, case: &Case, rigor: Rigor, allowed: Option<&Caveats>) -> Result<Judgement> {
        self.judge_step(case, rigor, TestOrder::AnalyzerFirst, allowed)
    }

    pub fn judge_step(
        &self,
        case: &Case,
        rigor: Rigor,
        order: TestOrder,
        allowed: Option<&Caveats>,
    ) -> Result<Judgement> {
        let mut evidence = require!(match &case.claim {
            Claim::WrongProof => self.wrong_proof(case, rigor, order, allowed)?,
            Claim::Crash(description) => self.crash(case, description, rigor, allowed)?,
            Claim::Contradiction(_) => self.contradiction(case, rigor, allowed)?,
            Claim::FalseAlarm => self.false_alarm(case, rigor, allowed)?,
            Claim::MissedFault(fault) => self.missed_fault(case, *fault, rigor, allowed)?,
        });
        evidence.caveats.doubts.extend(doubts::of_any_step(case)?);
        Ok(evidence.caveats.within(allowed).map(|()| evidence))
    }

    fn ask(&self, case: &Case, side: Side, rigor: Rigor) -> Result<Exec> {
        let key = (case.shown_pair().side(side), case.setting.clone(), case.isolated);
        let answers = || self.answers.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some(known) = answers().get(&key).filter(|_| rigor == Rigor::Quick) {
            return Ok(known.clone());
        }
        let exec = self.exec(&key.0, case)?;
        // Large programs come early in a reduction, and never come again.
        if exec.input.len() + exec.output.len() < 16 << 10 {
            answers().insert(key, exec.clone());
        }
        Ok(exec)
    }

    fn exec(&self, listing: &Listing, case: &Case) -> Result<Exec> {
        match case.claim {
            Claim::MissedFault(fault) => {
                self.analyzer.ask_if_safe(listing, fault, &case.setting, self.limit, &self.context)
            }
            _ => self.analyzer.ask(listing, &case.setting, case.isolated, self.limit, &self.context),
        }
    }

    /// Whether a native run can be held against the analyzer at all.
    fn may_be_run(&self, case: &Case) -> Result<(), Dismissal> {
        unless(self.analyzer.is_unsound_by_design(&case.setting), "the options are unsound by design")?;
        survey::unfaithful(&case.pair.code).map_or(Ok(()), |why| unless(true, why))
    }

    /// The doubt about a proof under options that calibration has not met.
    fn silent_limit(&self, case: &Case) -> Result<Option<&'static str>> {
        let has_one =
            !self.trusts_the_adapter && self.analyzer.has_a_silent_limit(&case.setting, self.limit, &self.context)?;
        Ok(has_one.then_some("under these options, the analyzer leaves out executions without saying so"))
    }

    /// Dismisses a run that is undefined, or that the analyzer need not follow.
    fn replay(
        &self,
        mut replay: Replay,
        listing: &Listing,
        rigor: Rigor,
        allowed: Option<&Caveats>,
    ) -> Result<Result<Replayed, Dismissal>> {
        replay.allowed_warnings = allowed.map(|allowed| allowed.warnings.clone());
        let (outcome, compiled, builds) = replay.run(self.toolchain, rigor, &self.context)?;
        if let RunOutcome::Undefined(why) | RunOutcome::Spoilt(why) = outcome {
            return Ok(Err(Dismissal::Void(format!("the native run is no witness: {why}"))));
        }
        require!(self.analyzer.unmodelled(&listing.code, &compiled).map_or(Ok(()), |why| unless(true, &why)));
        let caveats = Caveats { warnings: compiled.warnings, ..Caveats::default() };
        Ok(Ok(Replayed { outcome, replay: (replay.text, builds), caveats, externals: compiled.externals }))
    }

    fn crash(&self, case: &Case, description: &str, rigor: Rigor, allowed: Option<&Caveats>) -> Result<Judgement> {
        let caveats = require!(self.compiles(case, rigor, allowed)?);
        let exec = self.ask(case, Side::Transformed, rigor)?;
        if !matches!(&exec.reply, Reply::Crashed(found) if found == description) {
            return Ok(answer_of(&exec).and(Err(Dismissal::Holds("the analyzer does not crash".into()))));
        }
        Ok(Ok(Evidence { culprit: None, transformed: exec, initial: None, replay: None, caveats }))
    }

    fn contradiction(&self, case: &Case, rigor: Rigor, allowed: Option<&Caveats>) -> Result<Judgement> {
        let (transformation, touched) = (case.transformation(), case.pair.touched());
        require!(unless(
            !self.analyzer.is_stable(&case.setting),
            "under these options, any insertion may change verdicts"
        ));
        require!(unless(touched.is_empty(), "the two files do not differ"));
        let mut caveats = require!(self.compiles(case, rigor, allowed)?);
        let initial = self.ask(case, Side::Initial, rigor)?;
        let holds = || Dismissal::Holds("the verdicts for the two files agree with each other".into());
        // A contradiction needs a proof: in the second file after weakening, and otherwise in the first.
        let is_weakening = transformation == Transformation::Weaken;
        if initial.has_objected && !is_weakening {
            return Ok(Err(holds()));
        }
        let before = require!(answer_of(&initial));
        if !oracle::could_contradict(transformation, &touched, before) {
            return Ok(Err(holds()));
        }
        let transformed = self.ask(case, Side::Transformed, rigor)?;
        if transformed.has_objected && is_weakening {
            return Ok(Err(holds()));
        }
        let after = require!(answer_of(&transformed));
        let culprit = require!(
            oracle::contradictions(transformation, &touched, before, after).first().copied().ok_or_else(holds)
        );
        let proving = if before.proves(culprit) == Some(true) { Side::Initial } else { Side::Transformed };
        let listing = case.pair.side(proving);
        require!(match self.analyzer.folds(
            &listing,
            culprit,
            &case.setting,
            case.isolated,
            self.limit,
            &self.context
        )? {
            Some(false) => Ok(()),
            Some(true) => Err(Dismissal::Holds("the compiler decided the assertion before the analyzer saw it".into())),
            None => Err(Dismissal::Void("the analyzer did not say what it was given".into())),
        });
        if rigor == Rigor::Full {
            caveats.doubts.extend(self.silent_limit(case)?);
            // With no assertion to fail, the run goes on to whatever is undefined in the program.
            let replay = Replay::new(&case.evaluating_every_condition(), &case.inputs, &BTreeSet::new());
            let (outcome, ..) = replay.run(self.toolchain, rigor, &self.context)?;
            caveats.doubts.extend(matches!(outcome, RunOutcome::Undefined(_)).then_some("it has undefined behaviour"));
            caveats.doubts.extend(doubts::from_warnings(&caveats.warnings));
        }
        Ok(Ok(Evidence { culprit: Some(culprit), transformed, initial: Some(initial), replay: None, caveats }))
    }

    fn compiles(&self, case: &Case, rigor: Rigor, allowed: Option<&Caveats>) -> Result<Result<Caveats, Dismissal>> {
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
        for compiled in self.toolchain.compile(&survey::closed(&text), rigor == Rigor::Full, &self.context)? {
            let compiled =
                require!(compiled.map_err(|refusal| Dismissal::Void(format!("it does not compile: {refusal}"))));
            caveats.warnings.extend(compiled.warnings);
        }
        Ok(caveats.within(allowed).map(|()| caveats))
    }
}
