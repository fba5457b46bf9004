//! One visit to a seed, with several execs under way and their answers taken in order.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::setup::Setup;
use super::subjects::generator;
use crate::analyzer::{Exec, Reply, Scope};
use crate::interrogate::{Admission, Iteration, Rules, Ruling, Session};
use crate::native::Subject;
use crate::question::Role;
use crate::store::Row;

/// With a budget, iteration `n` is made from the answers up to `n - 8`, however many workers there are.
const REPEATABLE_WINDOW: u64 = 8;
/// Without a budget, a visit ends after this many iterations, or this much of the analyzer's time.
const VISIT_ITERATIONS: u64 = 40;
const VISIT_TIME: Duration = Duration::from_secs(6);
/// A seed that keeps hitting or crashing mostly shows the same bug.
const VISIT_SUSPICIONS: u32 = 4;

pub struct Visit {
    pub seed: usize,
    /// While a suspicion is on trial or a hit awaits its reduction, no more answers are taken.
    pub is_waiting: bool,
    pub was_answered: bool,
    /// The analyzer's words, as long as it has refused every variant.
    pub refusal: Option<String>,
    session: Session,
    /// The number of iterations at which it ends.
    length: u64,
    is_repeatable: bool,
    proposed: u64,
    absorbed: u64,
    arrived: BTreeMap<u64, (Iteration, Box<Exec>)>,
    analyzer_time: Duration,
    suspicions: u32,
}

pub enum Turn {
    Run(Iteration),
    /// An iteration has had its ruling.
    Ruled(Iteration, Box<Exec>, Ruling),
    Wait,
    Done,
}

impl Visit {
    /// Also returns why witnesses do not count for this seed, if they do not.
    pub fn new(setup: &Setup, seed: usize, subject: Arc<Subject>, pass: u64) -> (Self, Option<String>) {
        let (analyzer, fixed) = (setup.analyzer.clone(), setup.setting.clone());
        let obstacle = match &subject.observation {
            Ok(_) => analyzer.unmodelled(&subject.seed.text, &subject.compiled),
            Err(reason) => Some(reason.clone()),
        };
        let rules = Rules {
            strategy: setup.config.strategy,
            ttl: setup.config.ttl,
            trusts_witnesses: obstacle.is_none()
                && fixed.as_ref().is_none_or(|setting| !analyzer.is_unsound_by_design(setting)),
            compares_pairs: fixed.as_ref().is_none_or(|setting| analyzer.is_stable(setting)),
        };
        let rng = generator(&[setup.random_seed, pass, 0], &subject.seed.text);
        let draw = move |rng: &mut _| fixed.clone().unwrap_or_else(|| analyzer.random_setting(rng));
        let visit = Self {
            seed,
            is_waiting: false,
            was_answered: false,
            refusal: None,
            session: Session::new(subject, rules, Box::new(draw), rng),
            length: setup.config.budget.map_or(VISIT_ITERATIONS, u64::from),
            is_repeatable: setup.is_repeatable(),
            proposed: 0,
            absorbed: 0,
            arrived: BTreeMap::new(),
            analyzer_time: Duration::ZERO,
            suspicions: 0,
        };
        (visit, obstacle)
    }

    pub fn receive(&mut self, iteration: Iteration, exec: Box<Exec>) {
        self.arrived.insert(iteration.id, (iteration, exec));
    }

    /// Proposes no more iterations.
    pub fn wind_up(&mut self) {
        self.length = self.proposed;
    }

    pub fn turn(&mut self, workers: usize) -> Turn {
        let window = match self.session.is_open() {
            true if self.is_repeatable => REPEATABLE_WINDOW,
            true => 2 * workers as u64,
            false => 1,
        };
        let may_propose = self.proposed < self.length && self.proposed - self.absorbed < window;
        // To be repeatable, an answer is taken only when the next iteration cannot do without it.
        let may_absorb = !(self.is_waiting || self.is_repeatable && may_propose);
        if may_absorb && let Some((iteration, exec)) = self.arrived.remove(&(self.absorbed + 1)) {
            let ruling = self.absorb(&iteration, &exec);
            return Turn::Ruled(iteration, exec, ruling);
        }
        if may_propose {
            if let Some(iteration) = self.session.propose() {
                self.proposed += 1;
                return Turn::Run(iteration);
            }
            self.wind_up();
        }
        if self.absorbed == self.length && !self.is_waiting { Turn::Done } else { Turn::Wait }
    }

    fn absorb(&mut self, iteration: &Iteration, exec: &Exec) -> Ruling {
        let ruling = self.session.absorb(iteration, &exec.reply);
        self.absorbed += 1;
        self.was_answered |= matches!(exec.reply, Reply::Answered(_) | Reply::Crashed(_));
        let refuses_all = exec.reply == Reply::Refused && (self.absorbed == 1 || self.refusal.is_some());
        self.refusal = refuses_all.then(|| exec.complaint());
        self.analyzer_time += exec.wall;
        self.suspicions += u32::from(ruling.suspicion.is_some() || ruling.repeated_crash.is_some());
        if !self.is_repeatable
            && (self.analyzer_time > VISIT_TIME && self.absorbed > 4 || self.suspicions >= VISIT_SUSPICIONS)
        {
            self.wind_up();
        }
        ruling
    }
}

/// The row of an iteration whose suspicion, if any, has not been tried yet.
pub fn row(setup: &Setup, seed: &Path, iteration: &Iteration, exec: &Exec, ruling: &Ruling, elapsed: Duration) -> Row {
    let (failing, outcome) = match &exec.reply {
        Reply::Answered(answer) => {
            let failing = answer.verdicts.keys().filter(|&&id| answer.proves(id) == Some(false)).count();
            (Some(failing), if answer.scope == Scope::Complete { "complete" } else { "bounded" })
        }
        Reply::Crashed(_) => (None, "crashed"),
        Reply::GaveUp => (None, "gave up"),
        Reply::TimedOut => (None, "timed out"),
        Reply::Refused => (None, "refused"),
    };
    let runs = iteration.chain.chunk_by(|a, b| a == b);
    let chain: Vec<_> = runs
        .map(|run| if let [only] = run { (*only).to_owned() } else { format!("{}*{}", run[0], run.len()) })
        .collect();
    Row {
        seed: seed.to_owned(),
        random_seed: setup.random_seed,
        pool_size: iteration.pool_size,
        parent: iteration.parent.as_ref().map_or(0, |(_, parent)| parent.id),
        transformation: iteration.parent.as_ref().map_or("init", |(transformation, _)| transformation.name()),
        id: iteration.id,
        failing,
        assertions: iteration.variant.with_role(Role::Assertion).count(),
        assumptions: iteration.variant.with_role(Role::Assumption).count(),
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
        outcome,
        suspicion: "",
        options: shell_words::join(iteration.setting.words()),
    }
}
