//! All that a campaign needs of a subject language. There are two: C and thread-transition diagrams.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bstr::{BString, ByteSlice};

use super::known::KnownCauses;
use super::profile::{AssertionShape, DuplicateKey, Profile};
use super::random::digest;
use super::setup::Setup;
use crate::analyzer::{Analyzer, Exec, Reply, Setting, Verdict};
use crate::cause::{Options, RoughFingerprint};
use crate::coverage::Block;
use crate::diagram::Diagram;
use crate::interrogate::{
    Claim, Drawn, Iteration, IterationKind, Memory, Rules, Ruling, Runs, Session, Suspicion, diagrams,
};
use crate::native::{Interpretation, Native, Subject};
use crate::process::Context;
use crate::property;
use crate::question::{Pair, QuestionId, Role};
use crate::reduce::sliced;
use crate::seed::SiteId;
use crate::trial::draft::Draft;
use crate::trial::{Case, Certificate, DiagramCase, ProgramCase, oracle_of};

/// A longer seed has nearly every trigger, and to look for them would hold up the scheduler.
const LONGEST_SCREENED_SEED: usize = 8 << 10;

/// A seed that is ready for a visit.
#[derive(Clone)]
pub enum Prepared {
    Program(Arc<Subject>),
    Diagram(Arc<Diagram>),
}

pub enum Inquiry {
    Program(Box<Session>),
    Diagram(Box<diagrams::Session>),
}

#[derive(Clone)]
pub enum AnyIteration {
    Program(Iteration),
    /// With the key of its seed.
    Diagram(diagrams::Iteration, u64),
}

/// What a worker brings back from an iteration.
pub struct Answered {
    pub exec: Exec,
    /// Those of the analyzer that no earlier iteration has reached.
    pub new_blocks: Vec<Block>,
    /// The suspicion of a lost proof or of a slowdown.
    pub setback: Option<Suspicion>,
    runs: Runs,
    /// For a diagram, unless that is too hard to tell.
    is_reachable: Option<bool>,
}

/// An iteration as `out.csv` describes it.
pub struct RowDetails<'a> {
    pub pool_size: usize,
    pub parent: u64,
    pub transformation: &'static str,
    pub chain: &'a [&'static str],
    pub assertions: usize,
    pub assumptions: usize,
}

impl Prepared {
    pub fn sites(&self) -> usize {
        match self {
            Self::Program(subject) => subject.seed.sites.len(),
            Self::Diagram(_) => 1,
        }
    }

    /// Depends on nothing but the seed's contents.
    pub fn key(&self) -> u64 {
        match self {
            Self::Program(subject) => digest(&[], &subject.seed.text),
            Self::Diagram(diagram) => digest(&[], diagram.to_string().as_bytes()),
        }
    }
}

impl Inquiry {
    /// Also returns why witnesses do not count for this seed, if they do not.
    pub fn new(
        setup: &Setup,
        prepared: &Prepared,
        is_first_pass: bool,
        draw: impl Fn(&mut rand_chacha::ChaCha8Rng) -> Setting + Send + 'static,
        known: KnownCauses,
        asked: Memory,
        mut rng: rand_chacha::ChaCha8Rng,
    ) -> (Self, Option<String>) {
        let (analyzer, adapter) = (setup.analyzer.clone(), &setup.analyzer.adapter);
        let subject = match prepared {
            Prepared::Program(subject) if setup.config.no_witnesses => subject.unobserved("they are turned off").into(),
            Prepared::Program(subject) => subject.clone(),
            Prepared::Diagram(diagram) => {
                let may_spawn = adapter.diagrams.as_ref().is_some_and(|known| known.spawns);
                let session = diagrams::Session::new(Diagram::clone(diagram), may_spawn, draw(&mut rng), rng);
                return (Self::Diagram(session.into()), None);
            }
        };
        let obstacle = match &subject.observation {
            Ok(_) => analyzer.unmodelled(&subject.seed.text, &subject.compiled),
            Err(reason) => Some(reason.clone()),
        };
        let rules = Rules {
            strategy: setup.config.strategy,
            ttl: setup.config.ttl,
            trusts_witnesses: obstacle.is_none(),
            compares_pairs: setup.setting.as_ref().is_none_or(|setting| analyzer.is_stable(setting)),
            is_first_pass,
            goes_on: setup.config.continue_after_bug,
            leaning: setup.focus.leaning(&subject.seed),
            is_exact: adapter.exact,
            reads_counterexamples: adapter.counterexample.is_some(),
            has_an_approximated_call: analyzer.approximates_a_call(&subject.seed.text, &subject.compiled.externals),
            avoids_floats: adapter.model.floats == Some(false),
            has_one_verdict: analyzer.gives_one_verdict(),
            plants_freely: setup.config.seeds.is_empty() || setup.config.generate,
            asked,
        };
        let (are_options_given, data_model) = (setup.setting.is_some(), subject.seed.data_model);
        let draw = move |rng: &mut rand_chacha::ChaCha8Rng| {
            let setting = draw(rng);
            let setting = analyzer.under(data_model, &setting).unwrap_or(setting);
            let is_sound = !analyzer.is_unsound_by_design(&setting);
            let mut claims = analyzer.claims(&setting);
            // Who gives the options decides whether what C defines is checked too.
            claims.retain(|it| {
                !are_options_given || !property::is_only_a_hazard(it) || analyzer.switches_on(it, &setting)
            });
            let avoided = known.avoided(&Options::of(&setting, &analyzer), rng);
            Drawn { avoided, plain: analyzer.without_random_options(&setting), setting, is_sound, claims }
        };
        let obstacle = obstacle.or_else(|| subject.lack_of_values());
        (Self::Program(Session::new(subject, rules, Box::new(draw), rng).into()), obstacle)
    }

    /// Until it is, each iteration must be absorbed before the next is proposed.
    pub fn is_open(&self) -> bool {
        match self {
            Self::Program(session) => session.is_open(),
            Self::Diagram(_) => true,
        }
    }

    pub fn propose(&mut self, key: u64, batch: usize) -> Option<AnyIteration> {
        match self {
            Self::Program(session) => {
                session.set_batch(batch);
                session.propose().map(AnyIteration::Program)
            }
            Self::Diagram(session) => Some(AnyIteration::Diagram(session.propose(), key)),
        }
    }

    pub fn absorb(&mut self, iteration: &AnyIteration, answered: &mut Answered) -> Ruling {
        let reply = &answered.exec.reply;
        match (self, iteration) {
            (Self::Program(session), AnyIteration::Program(iteration)) => {
                session.absorb(iteration, reply, std::mem::take(&mut answered.runs))
            }
            (Self::Diagram(session), AnyIteration::Diagram(iteration, _)) => {
                session.absorb(iteration, reply, answered.is_reachable)
            }
            _ => Ruling::default(),
        }
    }
}

impl AnyIteration {
    pub fn id(&self) -> u64 {
        match self {
            Self::Program(iteration) => iteration.id,
            Self::Diagram(iteration, _) => iteration.id,
        }
    }

    pub fn is_scouting(&self) -> bool {
        matches!(self, Self::Program(Iteration { kind: IterationKind::Scout, .. }))
    }

    pub fn setting(&self) -> &Setting {
        match self {
            Self::Program(iteration) => &iteration.setting,
            Self::Diagram(iteration, _) => &iteration.setting,
        }
    }

    pub fn setting_mut(&mut self) -> &mut Setting {
        match self {
            Self::Program(iteration) => &mut iteration.setting,
            Self::Diagram(iteration, _) => &mut iteration.setting,
        }
    }

    pub fn details(&self) -> RowDetails<'_> {
        match self {
            Self::Program(iteration) => RowDetails {
                pool_size: iteration.pool_size,
                parent: iteration.parent().map_or(0, |(_, parent)| parent.id),
                transformation: iteration.kind.name(),
                chain: &iteration.chain,
                assertions: iteration.variant.with_role(Role::Assertion).count(),
                assumptions: iteration.variant.with_role(Role::Assumption).count(),
            },
            Self::Diagram(diagrams::Iteration { pool_size, parent, transformation, .. }, _) => RowDetails {
                pool_size: *pool_size,
                parent: *parent,
                transformation,
                chain: &[],
                assertions: 1,
                assumptions: 0,
            },
        }
    }

    /// Its program without the questions, but with any planted statement. `None` for a diagram.
    pub fn program_text(&self) -> Option<BString> {
        let Self::Program(iteration) = self else { return None };
        Some(iteration.pair_at_the_edge(None).map_or_else(|| iteration.subject.seed.text.clone(), |pair| pair.code))
    }

    /// The site of each question, with its verdict if it got one.
    pub fn verdicts(&self, reply: &Reply) -> Vec<(SiteId, Option<Verdict>)> {
        let answer = if let Reply::Answered(answer) = reply { Some(answer) } else { None };
        match self {
            Self::Program(iteration) => {
                let verdict = |id| answer?.verdicts.get(&id).copied();
                iteration.variant.questions.iter().map(|question| (question.site, verdict(question.id))).collect()
            }
            Self::Diagram(..) => {
                vec![(0, answer.map(|answer| if answer.is_unsafe { Verdict::Refuted } else { Verdict::Proved }))]
            }
        }
    }

    pub fn run(
        &self,
        analyzer: &Analyzer,
        native: &dyn Native,
        limit: Duration,
        context: &Context,
    ) -> Result<Answered> {
        let (mut runs, mut is_reachable, setting) = (Runs::default(), None, self.setting());
        let exec = match self {
            Self::Diagram(diagrams::Iteration { problem, inherited, .. }, _) => {
                let solved = || problem.solve().ok().map(|schedule| schedule.is_some());
                is_reachable = inherited.or_else(solved).filter(|_| !analyzer.is_unsound_by_design(setting));
                analyzer.ask_about_diagram(
                    &problem.diagram.to_string(),
                    &problem.target.to_string(),
                    setting,
                    limit,
                    context,
                )?
            }
            Self::Program(iteration) => match (&iteration.kind, iteration.listing()) {
                (IterationKind::Check(edge), listing) => {
                    let most_steps = Certificate::most_steps(Some(&Certificate::NoClang));
                    if let Some(replay) = iteration.run_to_interpret()
                        && let Interpretation::Done(run) =
                            native.under(iteration.subject.seed.data_model).interpret(&replay, most_steps, context)?
                    {
                        runs.conduct = run.conduct;
                    }
                    analyzer.ask_about_checks(&listing, &edge.properties, setting, limit, context)?
                }
                (IterationKind::Replay, listing) => {
                    let (exec, reads) = analyzer.ask_for_counterexample(&listing, setting, limit, context)?;
                    let is_refuted = matches!(&exec.reply, Reply::Answered(answer) if answer.verdicts.values().eq([&Verdict::Refuted]));
                    if let Some(observer) = iteration.subject.observer.as_ref().filter(|_| is_refuted) {
                        runs.replayed = observer.witness(&reads, context)?;
                    }
                    exec
                }
                (_, listing) if analyzer.gives_one_verdict() => {
                    analyzer.ask_doubting(&listing, &iteration.doubtful(), setting, true, limit, context)?
                }
                (_, listing) => analyzer.ask(&listing, setting, true, limit, context)?,
            },
        };
        Ok(Answered { exec, new_blocks: Vec::new(), setback: None, runs, is_reachable })
    }

    pub fn profile(&self, claim: &Claim, culprit: Option<QuestionId>) -> Profile {
        let (seed, seed_lines, terms, shape) = match self {
            Self::Program(iteration) => {
                let (seed, culprit) = (&iteration.subject.seed, culprit.filter(|_| claim.property().is_none()));
                let question = culprit.and_then(|id| iteration.variant.get(id));
                let condition = question.map(|question| question.claim(seed).condition).unwrap_or_default();
                let terms = culprit.map(|id| iteration.term_texts(id)).unwrap_or_default();
                (digest(&[], &seed.text), seed.text.lines().count(), terms, AssertionShape::of(claim, &condition))
            }
            Self::Diagram(diagrams::Iteration { problem, .. }, key) => {
                let features: BTreeSet<_> = problem.features().into_iter().map(|feature| feature.in_words()).collect();
                let terms = features.iter().map(|feature| feature.to_string()).collect();
                (*key, 1 + problem.diagram.transitions.len(), terms, AssertionShape::with_marks(claim, features))
            }
        };
        let (key, shape) = match DuplicateKey::of_crash(claim) {
            Some(key) => (key, None),
            None => (DuplicateKey::Seed { seed, claim: claim.clone(), terms }, Some(shape)),
        };
        Profile { key, seed, seed_lines, setting: self.setting().clone(), shape, rough: None }
    }

    /// What the culprit depends on, or for a crash all that the program has. `None` for a diagram or a long seed.
    pub fn rough_fingerprint(
        &self,
        claim: &Claim,
        culprit: Option<QuestionId>,
        analyzer: &Analyzer,
    ) -> Option<RoughFingerprint> {
        let Self::Program(iteration) = self else { return None };
        if iteration.subject.seed.text.len() > LONGEST_SCREENED_SEED {
            return None;
        }
        if let (IterationKind::Check(edge), Some(index)) = (&iteration.kind, culprit) {
            // A planted fault has all that it needs in its own statement.
            let code = format!("int main(void) {{ {} }}", edge.plants()[index].statement()).into();
            let (pair, setting) = (Pair { code, slots: Vec::new() }, iteration.setting.clone());
            let case = ProgramCase { claim: claim.clone(), pair, inputs: Vec::new(), setting, isolated: false };
            return RoughFingerprint::of(&Case::Program(case), analyzer).ok();
        }
        let is_kept = |id| culprit.is_none_or(|culprit| id == culprit);
        let earlier = iteration.parent().filter(|_| matches!(claim, Claim::Contradiction(_)));
        let initial =
            earlier.map_or_else(|| iteration.variant.keeping(|_| false), |(_, parent)| parent.variant.keeping(is_kept));
        let pair = iteration.pair(&iteration.variant.keeping(is_kept), &initial);
        let mut case = ProgramCase {
            claim: claim.clone(),
            pair,
            inputs: Vec::new(),
            setting: iteration.setting.clone(),
            isolated: false,
        };
        if culprit.is_some() {
            let draft = Draft::of(&case);
            case = draft.with_text(sliced(&draft.text).ok()?).unchecked_case(claim)?;
        }
        RoughFingerprint::of(&Case::Program(case), analyzer).ok()
    }

    /// The ways to show `suspicion`, the smallest first.
    pub fn cases(&self, suspicion: &Suspicion, analyzer: &Analyzer) -> Vec<Case> {
        match self {
            Self::Program(iteration) => {
                let cases = oracle_of(&suspicion.claim).cases(iteration, suspicion, analyzer);
                cases.into_iter().map(Case::Program).collect()
            }
            Self::Diagram(diagrams::Iteration { problem, setting, .. }, _) => {
                let (claim, problem, setting) = (suspicion.claim.clone(), problem.clone(), setting.clone());
                vec![Case::Diagram(DiagramCase { claim, problem, setting })]
            }
        }
    }
}
