//! One visit to a seed, with several execs under way and their answers taken in order.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::language::{Answered, AnyIteration, Inquiry, Prepared};
use super::pace::Pace;
use super::queue::SeedId;
use super::random::generator;
use super::setup::Setup;
use super::steering::Steering;
use crate::analyzer::{Exec, Reply};
use crate::interrogate::{Admission, Memory, Ruling};
use crate::store::Row;

/// With a budget, iteration `n` is made from the answers up to `n - 8`, however many workers there are.
const REPEATABLE_WINDOW: u64 = 8;
/// Without a budget, a visit of usual promise ends after this many iterations, or this much of the analyzer's time.
const VISIT_ITERATIONS: f64 = 40.0;
const VISIT_TIME: Duration = Duration::from_secs(4);
/// Most of what a seed has to show comes in its first iterations, so a long run first meets many seeds briefly.
const FIRST_PASS_SHARE: f64 = 0.3;
/// A seed that keeps hitting or crashing mostly shows the same bug.
const VISIT_SUSPICIONS: u32 = 4;
const VISIT_TIME_OUTS: u32 = 3;
const VISIT_DRY_RUNS: u32 = 3;
/// A seed gets visits with other options until the analyzer has had this many times what preparing it took.
const TIME_PER_PREPARATION: u32 = 10;
/// The next generated program has more that is new than other options have.
const TIME_PER_GENERATED_PREPARATION: u32 = 3;
/// With coverage as its guide, a campaign leaves a program of its own making that reaches nothing new for so long.
const ITERATIONS_WITHOUT_NEW_BLOCKS: u64 = 6;
const MOST_ROUNDS: u64 = 4;

/// The visits that one preparation of a seed serves.
#[derive(Clone)]
pub struct VisitSeries {
    pub seed: SeedId,
    pub prepared: Prepared,
    pub pass: u64,
    round: u64,
    /// The options with which a program of the corpus has reached its blocks. Its first visit has them.
    first_options: Option<Vec<Vec<String>>>,
    /// The analyzer's time that it is still due.
    owed: Duration,
}

pub struct Visit {
    pub series: VisitSeries,
    /// While a suspicion is on trial or a hit awaits its reduction, no more answers are taken.
    pub is_waiting: bool,
    pub was_answered: bool,
    /// The analyzer's words, as long as it has refused every variant.
    pub refusal: Option<String>,
    inquiry: Inquiry,
    key: u64,
    pub pace: Pace,
    /// The number of iterations at which it ends.
    length: u64,
    time_left: Duration,
    is_repeatable: bool,
    proposed: u64,
    absorbed: u64,
    arrived: BTreeMap<u64, (Box<AnyIteration>, Box<Answered>)>,
    suspicions: u32,
    time_outs: u32,
    dry_runs: u32,
    /// Whether it ends early unless it reaches a new block or raises a suspicion.
    must_break_ground: bool,
}

pub enum Turn {
    /// With its time limit.
    Run(Box<AnyIteration>, Duration),
    /// An iteration has had its ruling.
    Ruled(Box<AnyIteration>, Box<Exec>, Ruling),
    Wait,
    Done,
}

impl VisitSeries {
    pub fn new(
        seed: SeedId,
        prepared: Prepared,
        pass: u64,
        first_options: Option<Vec<Vec<String>>>,
        preparation: Duration,
    ) -> Self {
        let factor = if seed.is_a_file() { TIME_PER_PREPARATION } else { TIME_PER_GENERATED_PREPARATION };
        Self { seed, prepared, pass, round: 0, first_options, owed: preparation * factor }
    }
}

impl Visit {
    /// `promise` scales its length. Also returns why witnesses do not count for this seed, if they do not.
    pub fn new(
        setup: &Setup,
        series: VisitSeries,
        steering: &Steering,
        promise: f64,
        pace: Pace,
    ) -> (Self, Option<String>) {
        let (analyzer, key) = (setup.analyzer.clone(), series.prepared.key());
        let fixed = series.first_options.as_ref().map(|options| setup.setting_with(options)).or(setup.setting.clone());
        let known = steering.known.clone();
        let asked = if setup.is_repeatable() { Memory::default() } else { steering.asked.about(key) };
        let steering = (!setup.is_repeatable()).then(|| steering.clone());
        let draw = move |rng: &mut _| match (&fixed, &steering) {
            (Some(setting), _) => setting.clone(),
            (None, Some(steering)) => steering.choose(|rng| analyzer.random_setting(rng), rng),
            (None, None) => analyzer.random_setting(rng),
        };
        let turn = if let SeedId::Kept(_, turn) = series.seed { turn } else { series.pass };
        let rng = generator(&[setup.random_seed, turn, series.round, key], b"visit");
        let (inquiry, obstacle) = Inquiry::new(setup, &series.prepared, series.pass == 0, draw, known, asked, rng);
        let is_brief = series.pass == 0 && setup.config.continue_after_bug && !setup.config.once;
        let promise = if is_brief { promise * FIRST_PASS_SHARE } else { promise };
        // A program of the corpus has reached its new blocks already.
        let gets_its_full_length = series.seed.is_a_file() || series.first_options.is_some();
        let visit = Self {
            must_break_ground: setup.is_guided() && !gets_its_full_length,
            series,
            is_waiting: false,
            was_answered: false,
            refusal: None,
            inquiry,
            key,
            pace,
            length: setup.config.budget.map_or((VISIT_ITERATIONS * promise) as u64, u64::from),
            time_left: VISIT_TIME.mul_f64(promise),
            is_repeatable: setup.is_repeatable(),
            proposed: 0,
            absorbed: 0,
            arrived: BTreeMap::new(),
            suspicions: 0,
            time_outs: 0,
            dry_runs: 0,
        };
        (visit, obstacle)
    }

    /// The next visit, if it is due one.
    pub fn sequel(self) -> Option<VisitSeries> {
        let is_fruitful = self.was_answered && self.suspicions < VISIT_SUSPICIONS && self.time_outs < VISIT_TIME_OUTS;
        let is_due =
            !self.is_repeatable && is_fruitful && !self.series.owed.is_zero() && self.series.round + 1 < MOST_ROUNDS;
        is_due.then(|| VisitSeries { round: self.series.round + 1, first_options: None, ..self.series })
    }

    pub fn receive(&mut self, iteration: Box<AnyIteration>, answered: Box<Answered>) {
        self.arrived.insert(iteration.id(), (iteration, answered));
    }

    /// Proposes no more iterations.
    fn wind_up(&mut self) {
        self.length = self.proposed;
    }

    pub fn turn(&mut self, setup: &Setup, workers: usize) -> Turn {
        let window = match self.inquiry.is_open() {
            true if self.is_repeatable => REPEATABLE_WINDOW,
            true => 2 * workers as u64,
            false => 1,
        };
        let may_propose = self.proposed < self.length && self.proposed - self.absorbed < window;
        // To be repeatable, an answer is taken only when the next iteration cannot do without it.
        let may_absorb = !(self.is_waiting || self.is_repeatable && may_propose);
        if may_absorb && let Some((iteration, mut answered)) = self.arrived.remove(&(self.absorbed + 1)) {
            let mut ruling = self.absorb(&iteration, &mut answered);
            ruling.suspicion = ruling.suspicion.or(answered.setback.take().filter(|_| ruling.repeated_crash.is_none()));
            return Turn::Ruled(iteration, answered.exec.into(), ruling);
        }
        if may_propose {
            if let Some(iteration) = self.inquiry.propose(self.key, self.pace.batch) {
                self.proposed += 1;
                // The user's own limit stands, and so does the full one until a first variant is answered.
                let adapts = setup.config.timeout.is_none() && self.inquiry.is_open();
                return Turn::Run(
                    iteration.into(),
                    if adapts { self.pace.limit(setup.timeout) } else { setup.timeout },
                );
            }
            self.wind_up();
        }
        if self.absorbed == self.length && !self.is_waiting { Turn::Done } else { Turn::Wait }
    }

    fn absorb(&mut self, iteration: &AnyIteration, answered: &mut Answered) -> Ruling {
        let ruling = self.inquiry.absorb(iteration, answered);
        let exec = &answered.exec;
        self.absorbed += 1;
        self.was_answered |= exec.reply.is_telling();
        let refuses_all = exec.reply == Reply::Refused && (self.absorbed == 1 || self.refusal.is_some());
        self.refusal = refuses_all.then(|| exec.complaint());
        if self.is_repeatable {
            return ruling;
        }
        self.pace.learn(&exec.reply, exec.wall, iteration.details().assertions);
        self.time_left = self.time_left.saturating_sub(exec.wall);
        self.series.owed = self.series.owed.saturating_sub(exec.wall);
        self.suspicions += u32::from(ruling.suspicion.is_some() || ruling.repeated_crash.is_some());
        self.time_outs += u32::from(exec.reply == Reply::TimedOut);
        // A suspicion mutes its terms, which on a small seed may leave nothing to ask.
        let details = iteration.details();
        self.dry_runs +=
            u32::from(self.suspicions > 0 && details.transformation == "strengthen" && details.chain.len() <= 1);
        // No run counts against it then, and another program costs little.
        let ignores_a_call = matches!(&exec.reply, Reply::Answered(answer) if !answer.ignored.is_empty());
        self.must_break_ground &= answered.new_blocks.is_empty() && self.suspicions == 0;
        let is_on_known_ground = self.must_break_ground && self.absorbed >= ITERATIONS_WITHOUT_NEW_BLOCKS;
        if is_on_known_ground || ignores_a_call && !self.series.seed.is_a_file() && details.transformation == "init" {
            self.series.owed = Duration::ZERO;
            self.wind_up();
        }
        let is_late = self.time_left.is_zero() && self.absorbed >= self.pace.least_iterations();
        if is_late
            || self.dry_runs >= VISIT_DRY_RUNS
            || self.suspicions >= VISIT_SUSPICIONS
            || self.time_outs >= VISIT_TIME_OUTS
        {
            self.wind_up();
        }
        ruling
    }
}

/// The row of an iteration whose suspicion, if any, has not been tried yet.
pub fn row(
    setup: &Setup,
    seed: &Path,
    iteration: &AnyIteration,
    exec: &Exec,
    ruling: &Ruling,
    elapsed: Duration,
) -> Row {
    let failing = match &exec.reply {
        Reply::Answered(answer) if answer.verdicts.is_empty() => {
            Some(usize::from(answer.is_unsafe || !answer.alarms.is_empty()))
        }
        Reply::Answered(answer) => Some(answer.verdicts.keys().filter(|&&id| answer.proves(id) == Some(false)).count()),
        _ => None,
    };
    let details = iteration.details();
    let runs = details.chain.chunk_by(|a, b| a == b);
    let chain: Vec<_> = runs
        .map(|run| if let [only] = run { (*only).to_owned() } else { format!("{}*{}", run[0], run.len()) })
        .collect();
    Row {
        seed: seed.to_owned(),
        random_seed: setup.random_seed,
        pool_size: details.pool_size,
        parent: details.parent,
        transformation: details.transformation,
        id: iteration.id(),
        failing,
        assertions: details.assertions,
        assumptions: details.assumptions,
        analyzer_time: exec.wall,
        elapsed,
        chain: chain.join(" "),
        admission: match ruling.admission {
            Admission::Accepted => "ACCEPT",
            Admission::Replaced => "REPLACE",
            Admission::Rejected => "REJECT",
        },
        is_hit: false,
        analyzer: setup.analyzer.name().to_owned(),
        outcome: exec.reply.name(),
        suspicion: "",
        options: shell_words::join(iteration.setting().words()),
    }
}
