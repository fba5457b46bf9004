//! One visit to one seed: proposes iterations, and learns from their answers.
//!
//! What it proposes depends only on its random generator and on what it has absorbed.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::sync::Arc;

use rand_chacha::ChaCha8Rng;
use sherlock_config::Strategy;

use super::ask::{Asker, Muted};
use super::opening::{self, Attempt};
use super::oracle::{self, Charge, Suspicion};
use super::pool::{Admission, Answered, Pool};
use super::transform::{Draft, transform};
use crate::analyzer::{Answer, Reply, Scope, Setting, Verdict};
use crate::native::Subject;
use crate::question::{Condition, QuestionId, Role, Transformation, Variant};

const OPENING_SITES: usize = 16;
const MOST_OPENING_TIME_OUTS: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub strategy: Strategy,
    pub ttl: Option<NonZeroU32>,
    pub trusts_witnesses: bool,
    pub compares_pairs: bool,
}

pub type DrawSetting = Box<dyn Fn(&mut ChaCha8Rng) -> Setting + Send>;

pub struct Session {
    subject: Arc<Subject>,
    rules: Rules,
    rng: ChaCha8Rng,
    draw_setting: DrawSetting,
    pool: Pool,
    muted: Muted,
    proposed: u64,
    /// The attempts at a first variant that are left, the next one last.
    attempts: Vec<Attempt>,
    opening_time_outs: u32,
    /// A bounded first variant, in case no complete one is found.
    fallback: Option<Answered>,
}

/// One variant to put to the analyzer.
#[derive(Clone, Debug)]
pub struct Iteration {
    /// Counts from 1.
    pub id: u64,
    pub subject: Arc<Subject>,
    pub variant: Variant,
    pub setting: Setting,
    /// `None` for an attempt at the first variant.
    pub parent: Option<(Transformation, Arc<Answered>)>,
    pub chain: Vec<&'static str>,
    pub pool_size: usize,
}

/// What the oracles make of a reply.
#[derive(Debug, Default)]
pub struct Ruling {
    pub suspicion: Option<Suspicion>,
    /// A crash that this session has met before.
    pub repeated_crash: Option<String>,
    /// The verdicts that an oracle judged, at sites that some execution reaches.
    pub judged: u64,
    pub admission: Admission,
}

impl Session {
    pub fn new(subject: Arc<Subject>, rules: Rules, draw_setting: DrawSetting, mut rng: ChaCha8Rng) -> Self {
        let mut attempts = opening::attempts(&subject, &mut rng);
        attempts.reverse();
        let is_baseline = rules.strategy != Strategy::Interrogate;
        Self {
            subject,
            rules,
            rng,
            draw_setting,
            pool: Pool::new(rules.ttl.filter(|_| !is_baseline)),
            muted: Muted::default(),
            proposed: 0,
            attempts,
            opening_time_outs: 0,
            fallback: None,
        }
    }

    /// Until it is, each iteration must be absorbed before the next is proposed.
    pub fn is_open(&self) -> bool {
        self.pool.len() > 0
    }

    /// `None` if the analyzer has answered no attempt at a first variant.
    pub fn propose(&mut self) -> Option<Iteration> {
        let pool_size = self.pool.len();
        let (draft, setting, parent) = if self.is_open() {
            let parent = self.pool.draw(&mut self.rng);
            let mut asker = Asker::new(&self.subject, &self.muted, &parent.variant, &mut self.rng);
            let answer = (self.rules.strategy != Strategy::Mt).then_some(&parent.answer);
            let (transformation, draft) = transform(&parent.variant, answer, &mut asker);
            (draft, parent.setting.clone(), Some((transformation, parent)))
        } else {
            let Attempt { bound, variant } = self.attempts.pop()?;
            let setting = Setting { bound, ..(self.draw_setting)(&mut self.rng) };
            (self.opening(variant), setting, None)
        };
        self.proposed += 1;
        Some(Iteration {
            id: self.proposed,
            subject: self.subject.clone(),
            variant: draft.variant,
            setting,
            parent,
            chain: draft.chain,
            pool_size,
        })
    }

    /// Asks only which sites are reachable, so that a wrongly dead region is reported once.
    fn opening(&mut self, variant: Variant) -> Draft {
        let mut asker = Asker::new(&self.subject, &self.muted, &variant, &mut self.rng);
        let mut draft = Draft::of(variant);
        for site in asker.sites(OPENING_SITES) {
            draft.variant.add(site, Role::Assertion, Condition::False);
        }
        // The baselines never leave their first variant, so it needs questions worth changing.
        if self.rules.strategy != Strategy::Interrogate {
            draft.strengthen(OPENING_SITES, &mut asker);
        }
        draft
    }

    /// Applies the oracles, the crash oracle first and the pair's last, and updates the pool.
    pub fn absorb(&mut self, iteration: &Iteration, reply: &Reply) -> Ruling {
        let mut ruling = Ruling::default();
        let mut answered = None;
        match reply {
            Reply::Crashed(description) if self.muted.crashes.contains(description) => {
                ruling.repeated_crash = Some(description.clone())
            }
            Reply::Crashed(description) => {
                ruling.suspicion = Some(iteration.suspect(Charge::Crash(description.clone()), Vec::new()))
            }
            Reply::Answered(answer) => {
                ruling.judged = iteration.count_judged(answer, self.rules);
                let mut answer = answer.clone();
                ruling.suspicion =
                    self.take_wrong_proofs(iteration, &mut answer).or_else(|| self.contradiction(iteration, &answer));
                answered = Some(Answered {
                    id: iteration.id,
                    variant: iteration.variant.clone(),
                    setting: iteration.setting.clone(),
                    answer,
                });
            }
            Reply::GaveUp | Reply::TimedOut | Reply::Refused => {}
        }
        if let Some(suspicion) = &ruling.suspicion {
            self.mute(iteration, suspicion);
        }
        ruling.admission = match answered {
            _ if iteration.parent.is_none() => self.absorb_opening(answered, *reply == Reply::TimedOut),
            Some(answered) if self.rules.strategy == Strategy::Interrogate && ruling.suspicion.is_none() => {
                self.pool.offer(answered)
            }
            _ => Admission::Rejected,
        };
        ruling
    }

    /// Removes them from `answer`, where they would also upset the pair oracles.
    fn take_wrong_proofs(&self, iteration: &Iteration, answer: &mut Answer) -> Option<Suspicion> {
        let observation = self.subject.observation.as_ref().ok().filter(|_| self.rules.trusts_witnesses)?;
        let mut wrong = oracle::wrong_proofs(&iteration.variant, answer, observation);
        for (id, _) in &wrong {
            answer.verdicts.remove(id);
        }
        wrong.retain(|(id, _)| !self.is_muted(iteration, *id));
        Some(Suspicion {
            charge: Charge::WrongProof,
            inputs: wrong.first()?.1.inputs.spelled(),
            culprits: wrong.iter().map(|(id, _)| *id).collect(),
        })
    }

    fn contradiction(&self, iteration: &Iteration, answer: &Answer) -> Option<Suspicion> {
        let (transformation, parent) = iteration.parent.as_ref().filter(|_| self.rules.compares_pairs)?;
        let changed =
            iteration.variant.questions.iter().filter(|question| parent.variant.get(question.id) != Some(question));
        let touched = changed.map(|question| question.id).collect();
        let mut culprits = oracle::contradictions(*transformation, &touched, &parent.answer, answer);
        culprits.retain(|id| !self.is_muted(iteration, *id));
        (!culprits.is_empty()).then(|| iteration.suspect(Charge::Contradiction(*transformation), culprits))
    }

    fn is_muted(&self, iteration: &Iteration, id: QuestionId) -> bool {
        iteration.variant.get(id).is_some_and(|question| self.muted.sites.contains(&question.site))
            || !self.muted.terms.is_disjoint(&iteration.term_texts(id))
    }

    fn absorb_opening(&mut self, answered: Option<Answered>, timed_out: bool) -> Admission {
        if timed_out {
            self.opening_time_outs += 1;
            let may_go_on = self.opening_time_outs < MOST_OPENING_TIME_OUTS;
            // Only narrowing the inputs can make it quicker.
            self.attempts.retain(|attempt| may_go_on && !attempt.variant.questions.is_empty());
        }
        match answered {
            Some(answered) if answered.answer.scope == Scope::Complete || !self.rules.trusts_witnesses => {
                return self.pool.offer(answered);
            }
            // The earliest is the cheapest and the most general.
            bounded => self.fallback = self.fallback.take().or(bounded),
        }
        if let Some(fallback) = self.fallback.take_if(|_| self.attempts.is_empty()) {
            self.pool.offer(fallback);
        }
        Admission::Rejected
    }

    fn mute(&mut self, iteration: &Iteration, suspicion: &Suspicion) {
        let muted = &mut self.muted;
        if let Charge::Crash(description) = &suspicion.charge {
            muted.crashes.insert(description.clone());
        }
        for question in suspicion.culprits.iter().filter_map(|id| iteration.variant.get(*id)) {
            match iteration.term_texts(question.id) {
                terms if terms.is_empty() => drop(muted.sites.insert(question.site)),
                terms => muted.terms.extend(terms),
            }
        }
    }
}

impl Iteration {
    /// With the inputs of a run that ends cleanly, to show that the program can.
    fn suspect(&self, charge: Charge, culprits: Vec<QuestionId>) -> Suspicion {
        let witnesses = self.subject.observation.iter().flat_map(|observation| &observation.witnesses);
        let cleanest = witnesses.max_by_key(|witness| (witness.finished, witness.horizon(&self.variant)));
        Suspicion { charge, culprits, inputs: cleanest.map_or(Vec::new(), |witness| witness.inputs.spelled()) }
    }

    fn count_judged(&self, answer: &Answer, rules: Rules) -> u64 {
        let observation = self.subject.observation.as_ref().ok();
        let by_witness = rules.trusts_witnesses && answer.scope == Scope::Complete;
        let earlier = self.parent.as_ref().map(|(_, parent)| &parent.answer);
        let earlier = earlier.filter(|earlier| rules.compares_pairs && earlier.scope == answer.scope);
        let judged = self.variant.with_role(Role::Assertion).filter(|assertion| {
            let Some(verdict) = answer.verdicts.get(&assertion.id) else { return false };
            let is_witnessed =
                observation.is_some_and(|observation| observation.defined_terms.contains_key(&assertion.site));
            let by_pair = earlier.is_some_and(|earlier| earlier.verdicts.contains_key(&assertion.id));
            is_witnessed && by_witness || by_pair && (is_witnessed || *verdict == Verdict::Refuted)
        });
        judged.count() as u64
    }

    pub fn term_texts(&self, id: QuestionId) -> BTreeSet<String> {
        let Some(question) = self.variant.get(id) else { return BTreeSet::new() };
        let terms = &self.subject.seed.sites[question.site].terms;
        question.condition.terms().into_iter().map(|term| terms[term].text.clone()).collect()
    }
}
