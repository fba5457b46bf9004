//! The one judge of whether a case shows a bug: for new suspicions, reduction steps and `check`.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use bstr::BString;

use super::case::Case;
use super::doubts;
use crate::analyzer::{Analyzer, Answer, Exec, Reply, Scope, Setting};
use crate::interrogate::{Charge, oracle};
use crate::native::{Outcome, Replay, Rigor, Toolchain, survey};
use crate::process::Context;
use crate::question::{Listing, QuestionId, Side};

/// Why a case shows no bug.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dismissal {
    /// The analyzer answered, and the oracle holds.
    Holds(String),
    /// The analyzer crashed, which is not the charge, or not in this way.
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
    /// For a wrong proof: `reproduce.c`, and the builds in which it failed.
    pub replay: Option<(BString, Vec<String>)>,
    pub blemishes: Blemishes,
}

/// What is less than clean about a case. Reduction may add none of it.
#[derive(Clone, Debug, Default)]
pub struct Blemishes {
    pub warnings: BTreeSet<String>,
    pub alarms: usize,
    /// While any remains, the case may not be reported. Only a full trial looks for them.
    pub doubts: BTreeSet<&'static str>,
}

pub type Judgement = Result<Evidence, Dismissal>;

pub struct Judge<'a> {
    pub analyzer: &'a Analyzer,
    pub toolchain: &'a Toolchain,
    pub context: &'a Context,
    limit: Duration,
    answers: Mutex<HashMap<(Listing, Setting, bool), Exec>>,
    execs: AtomicU64,
    expects_the_same_run: AtomicBool,
}

/// Returns from a function of `Result<Result<_, Dismissal>>` if the inner result is one.
macro_rules! require {
    ($judgement:expr) => {
        match $judgement {
            Ok(value) => value,
            Err(dismissal) => return Ok(Err(dismissal)),
        }
    };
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

impl Blemishes {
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

fn answer_of(exec: &Exec) -> Result<&Answer, Dismissal> {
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
    pub fn new(analyzer: &'a Analyzer, toolchain: &'a Toolchain, limit: Duration, context: &'a Context) -> Self {
        let (answers, execs, expects_the_same_run) = Default::default();
        Self { analyzer, toolchain, context, limit, answers, execs, expects_the_same_run }
    }

    /// How often it has run the analyzer.
    pub fn execs(&self) -> u64 {
        self.execs.load(Ordering::Relaxed)
    }

    pub fn set_limit(&mut self, limit: Duration) {
        self.limit = limit;
    }

    /// Whether the next cases probably run as the last did. It decides only what is tested first.
    pub fn expect_the_same_run(&self, expects: bool) {
        self.expects_the_same_run.store(expects, Ordering::Relaxed);
    }

    /// A full trial asks the analyzer afresh, so that an answer that does not repeat is no evidence.
    pub fn judge(&self, case: &Case, rigor: Rigor, allowed: Option<&Blemishes>) -> Result<Judgement> {
        let evidence = require!(match &case.charge {
            Charge::WrongProof => self.wrong_proof(case, rigor, allowed)?,
            Charge::Crash(description) => self.crash(case, description, rigor, allowed)?,
            Charge::Contradiction(_) => self.contradiction(case, rigor, allowed)?,
        });
        Ok(evidence.blemishes.within(allowed).map(|()| evidence))
    }

    fn ask(&self, case: &Case, side: Side, rigor: Rigor) -> Result<Exec> {
        let key = (case.pair.side(side), case.setting.clone(), case.isolated);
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
        self.execs.fetch_add(1, Ordering::Relaxed);
        self.analyzer.ask(listing, &case.setting, case.isolated, self.limit, self.context)
    }

    fn wrong_proof(&self, case: &Case, rigor: Rigor, allowed: Option<&Blemishes>) -> Result<Judgement> {
        let listing = case.pair.side(Side::Transformed);
        let all: BTreeSet<_> = listing.assertions().map(|(_, id)| id).collect();
        let has_side_branches = self.analyzer.adapter.syntax.side_branch.is_some();
        require!(unless(
            all.is_empty() || has_side_branches && (all.len() > 1 || case.isolated),
            "it needs exactly one plain assertion"
        ));
        require!(unless(self.analyzer.is_unsound_by_design(&case.setting), "the options are unsound by design"));
        require!(survey::unfaithful(&listing.code).map_or(Ok(()), |why| unless(true, why)));

        // Most steps that change the run fail natively, and that spares an exec. For the others it is the reverse.
        let early = match rigor {
            Rigor::Quick if all.len() == 1 && !self.expects_the_same_run.load(Ordering::Relaxed) => {
                Some(require!(self.witness(&listing, case, &all, rigor, allowed)?))
            }
            _ => None,
        };
        let exec = self.ask(case, Side::Transformed, rigor)?;
        let answer = require!(answer_of(&exec));
        let proved: BTreeSet<_> = all.into_iter().filter(|&id| answer.proves(id) == Some(true)).collect();
        if proved.is_empty() {
            return Ok(Err(Dismissal::Holds("the analyzer does not prove the assertion".into())));
        }
        require!(unless(answer.scope != Scope::Complete, "the analyzer's answer is bounded"));
        let (culprit, replay, mut blemishes) = match early {
            Some(witnessed) => witnessed,
            None => require!(self.witness(&listing, case, &proved, rigor, allowed)?),
        };
        blemishes.alarms = answer.alarms.len();
        require!(blemishes.within(allowed));
        if !answer.alarms.is_empty() {
            let lines: Option<BTreeSet<usize>> = answer.alarms.iter().map(|alarm| alarm.line).collect();
            let fenced = lines.and_then(|lines| Replay::stopping_before(&listing, &lines));
            let run =
                |fenced| Replay::new(&fenced, &case.inputs, &proved).run(self.toolchain, Rigor::Quick, self.context);
            let avoids_alarms =
                fenced.map(run).transpose()?.is_some_and(|(outcome, ..)| outcome == Outcome::Fails(culprit));
            require!(unless(!avoids_alarms, "the witness passes through one of the analyzer's own alarms"));
        }
        if rigor == Rigor::Full {
            blemishes.doubts = doubts::of_wrong_proof(case, &replay.0, self)?;
            blemishes.doubts.extend(doubts::from_warnings(&blemishes.warnings));
            if let Some(renamed) = doubts::renamed(&listing)? {
                let reply = self.exec(&renamed, case)?.reply;
                let is_the_same = matches!(reply, Reply::Answered(answer) if answer.proves(culprit) == Some(true));
                blemishes.doubts.extend((!is_the_same).then_some("the proof depends on the name of a function"));
            }
        }
        Ok(Ok(Evidence { culprit: Some(culprit), transformed: exec, initial: None, replay: Some(replay), blemishes }))
    }

    fn witness(
        &self,
        listing: &Listing,
        case: &Case,
        checked: &BTreeSet<QuestionId>,
        rigor: Rigor,
        allowed: Option<&Blemishes>,
    ) -> Result<Result<Witnessed, Dismissal>> {
        let mut replay = Replay::new(listing, &case.inputs, checked);
        replay.allowed_warnings = allowed.map(|allowed| allowed.warnings.clone());
        let (outcome, compiled, builds) = replay.run(self.toolchain, rigor, self.context)?;
        let culprit = require!(match outcome {
            Outcome::Fails(culprit) => Ok(culprit),
            Outcome::Passes => Err(Dismissal::Holds("no proved assertion fails on the witness's inputs".into())),
            Outcome::Undefined(why) | Outcome::Spoilt(why) =>
                Err(Dismissal::Void(format!("the native run is no witness: {why}"))),
        });
        require!(self.analyzer.unmodelled(&listing.code, &compiled).map_or(Ok(()), |why| unless(true, &why)));
        let blemishes = Blemishes { warnings: compiled.warnings, ..Blemishes::default() };
        Ok(Ok((culprit, (replay.text, builds), blemishes)))
    }

    fn crash(&self, case: &Case, description: &str, rigor: Rigor, allowed: Option<&Blemishes>) -> Result<Judgement> {
        let blemishes = require!(self.compiles(case, rigor, allowed)?);
        let exec = self.ask(case, Side::Transformed, rigor)?;
        if !matches!(&exec.reply, Reply::Crashed(found) if found == description) {
            return Ok(answer_of(&exec).and(Err(Dismissal::Holds("the analyzer does not crash".into()))));
        }
        Ok(Ok(Evidence { culprit: None, transformed: exec, initial: None, replay: None, blemishes }))
    }

    fn contradiction(&self, case: &Case, rigor: Rigor, allowed: Option<&Blemishes>) -> Result<Judgement> {
        let (transformation, touched) = (case.transformation(), case.pair.touched());
        require!(unless(
            !self.analyzer.is_stable(&case.setting),
            "under these options, any insertion may change verdicts"
        ));
        require!(unless(touched.is_empty(), "the two files do not differ"));
        let mut blemishes = require!(self.compiles(case, rigor, allowed)?);
        let initial = self.ask(case, Side::Initial, rigor)?;
        let before = require!(answer_of(&initial));
        let holds = || Dismissal::Holds("the verdicts for the two files agree with each other".into());
        if !oracle::could_contradict(transformation, &touched, before) {
            return Ok(Err(holds()));
        }
        let transformed = self.ask(case, Side::Transformed, rigor)?;
        let after = require!(answer_of(&transformed));
        let culprit = require!(
            oracle::contradictions(transformation, &touched, before, after).first().copied().ok_or_else(holds)
        );
        if rigor == Rigor::Full {
            // With no assertion to fail, the run goes on to whatever is undefined in the program.
            let replay = Replay::new(&case.evaluating_every_condition(), &case.inputs, &BTreeSet::new());
            let (outcome, ..) = replay.run(self.toolchain, rigor, self.context)?;
            blemishes.doubts.extend(matches!(outcome, Outcome::Undefined(_)).then_some("it has undefined behaviour"));
            blemishes.doubts.extend(doubts::from_warnings(&blemishes.warnings));
        }
        Ok(Ok(Evidence { culprit: Some(culprit), transformed, initial: Some(initial), replay: None, blemishes }))
    }

    fn compiles(&self, case: &Case, rigor: Rigor, allowed: Option<&Blemishes>) -> Result<Result<Blemishes, Dismissal>> {
        let listing = case.evaluating_every_condition();
        let text = listing.fill(&listing.code, |_, claim| format!("if (!({})) __builtin_trap();", claim.condition));
        let mut blemishes = Blemishes::default();
        for compiled in self.toolchain.compile(&survey::closed(&text), rigor == Rigor::Full, self.context)? {
            let compiled =
                require!(compiled.map_err(|refusal| Dismissal::Void(format!("it does not compile: {refusal}"))));
            blemishes.warnings.extend(compiled.warnings);
        }
        Ok(blemishes.within(allowed).map(|()| blemishes))
    }
}

type Witnessed = (QuestionId, (BString, Vec<String>), Blemishes);
