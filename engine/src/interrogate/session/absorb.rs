//! Applies the oracles to a reply, and keeps what the next iterations need of it.

use std::sync::Arc;

use rand::seq::IteratorRandom;
use sherlock_config::Strategy;

use super::Session;
use crate::analyzer::{Answer, Reply, Scope, Verdict};
use crate::interrogate::iteration::{Iteration, IterationKind};
use crate::interrogate::pool::{Admission, Answered};
use crate::interrogate::suspicion::{Claim, Grounds, Ruling, Suspicion, suspect};
use crate::native::Witness;
use crate::property::Conduct;
use crate::question::{Condition, Question, QuestionId, Role};

const MOST_OPENING_TIME_OUTS: u32 = 2;

/// What a worker has found out beside the analyzer's reply.
#[derive(Default)]
pub struct Runs {
    /// The native run on the analyzer's counterexample.
    pub replayed: Option<Witness>,
    /// That of [`Iteration::run_to_interpret`].
    pub conduct: Conduct,
}

impl Session {
    /// The crash oracle comes first, and the pair's last.
    pub fn absorb(&mut self, iteration: &Iteration, reply: &Reply, Runs { replayed, conduct }: Runs) -> Ruling {
        let (mut ruling, mut answered) = (Ruling::default(), None);
        match (reply, &iteration.kind) {
            (Reply::Crashed(description), _) if self.muted.crashes.contains(description) => {
                ruling.repeated_crash = Some(description.clone())
            }
            // The trial could not repeat what only this run's arguments bring about.
            (Reply::Crashed(_), IterationKind::Replay) => {}
            (Reply::Crashed(description), _) => {
                ruling.suspicion = Some(Suspicion::of(iteration, Claim::Crash(description.clone()), Vec::new()))
            }
            (Reply::Answered(answer), IterationKind::Check(edge)) => {
                ruling.suspicion = self.judge_alarms(iteration, edge, answer, &conduct);
            }
            (Reply::Answered(_), IterationKind::Replay) => ruling = self.take_counterexample(iteration, replayed),
            // Its verdicts have been counted under the first options.
            (Reply::Answered(answer), IterationKind::Compare(_)) => {
                ruling.suspicion = self.suspect(iteration, &mut answer.clone());
            }
            (Reply::Answered(answer), IterationKind::Close(_)) => {
                ruling.judged = iteration.count_judged(answer, true, false);
                ruling.suspicion = self.suspect(iteration, &mut answer.clone());
            }
            (Reply::Answered(answer), IterationKind::Open | IterationKind::Transform(..)) => {
                self.ignores_a_function |= !answer.ignored.is_empty();
                ruling.judged = iteration.count_judged(answer, self.trusts_witnesses(), self.rules.compares_pairs);
                let mut answer = answer.clone();
                ruling.suspicion = self.suspect(iteration, &mut answer);
                self.note_unexplained(iteration, &answer);
                answered = Some(self.worth_keeping(iteration, answer));
            }
            (Reply::GaveUp | Reply::TimedOut | Reply::Refused, _) | (_, IterationKind::Scout) => {}
        }
        ruling.suspicion.take_if(|it| it.claim.is_about_one_execution() && self.rules.has_an_approximated_call);
        if let Some(suspicion) = &ruling.suspicion {
            self.mute(iteration, suspicion);
        }
        ruling.admission = match answered {
            _ if matches!(iteration.kind, IterationKind::Open) => {
                self.absorb_opening(answered, *reply == Reply::TimedOut)
            }
            Some(answered) if self.rules.strategy == Strategy::Interrogate && ruling.suspicion.is_none() => {
                self.pool.offer(answered)
            }
            _ => Admission::Rejected,
        };
        ruling
    }

    /// Where each assertion that is not proved takes a run, only the latest such is asked about again.
    fn worth_keeping(&self, iteration: &Iteration, mut answer: Answer) -> Answered {
        let last_unproved = answer.verdicts.keys().copied().rfind(|&id| answer.proves(id) == Some(false));
        let variant = iteration
            .variant
            .keeping(|id| !self.rules.has_one_verdict || answer.proves(id) == Some(true) || Some(id) == last_unproved);
        answer.verdicts.retain(|id, _| variant.get(*id).is_some());
        Answered { id: iteration.id, variant, setting: iteration.setting.clone(), answer, whole: None }
    }

    fn suspect(&self, iteration: &Iteration, answer: &mut Answer) -> Option<Suspicion> {
        let grounds = Grounds {
            witnesses: if self.trusts_witnesses() { self.subject.witnesses() } else { &[] },
            compares_pairs: self.rules.compares_pairs,
            is_muted: &|id| self.is_muted(iteration, id),
        };
        suspect(iteration, answer, &grounds)
    }

    fn note_unexplained(&mut self, iteration: &Iteration, answer: &Answer) {
        if !(self.rules.is_exact && self.rules.reads_counterexamples && self.trusts_witnesses()) {
            return;
        }
        let (variant, witnesses) = (&iteration.variant, self.subject.witnesses());
        let horizons: Vec<_> = witnesses.iter().map(|witness| witness.horizon(variant)).collect();
        let is_unexplained = |assertion: &&Question| {
            answer.verdicts.get(&assertion.id) == Some(&Verdict::Refuted)
                && witnesses
                    .iter()
                    .zip(&horizons)
                    .all(|(witness, horizon)| witness.failure(assertion, *horizon).is_none())
                && !self.is_muted(iteration, assertion.id)
        };
        let unexplained: Vec<_> = variant.with_role(Role::Assertion).filter(is_unexplained).collect();
        if let Some(assertion) = unexplained.into_iter().choose(&mut self.rng) {
            self.unexplained = Some(variant.keeping(|id| id == assertion.id));
        }
    }

    /// If it does not fail natively, the trial pins its inputs and asks again.
    fn take_counterexample(&mut self, iteration: &Iteration, replayed: Option<Witness>) -> Ruling {
        let (mut ruling, variant) = (Ruling::default(), &iteration.variant);
        let Some((witness, assertion)) = replayed.zip(variant.with_role(Role::Assertion).next()) else { return ruling };
        ruling.judged = 1;
        if witness.failure(assertion, witness.horizon(variant)).is_some() {
            let witness = Arc::new(witness);
            self.subject = self.subject.joined_by([witness.clone()]).into();
            ruling.new_witness = Some(witness);
        } else if witness.completes(variant) && witness.upholds(assertion) {
            ruling.suspicion = Some(Suspicion::against(&witness, Claim::FalseAlarm, vec![assertion.id]));
        }
        ruling
    }

    fn is_muted(&self, iteration: &Iteration, id: QuestionId) -> bool {
        iteration.variant.get(id).is_some_and(|Question { site, condition, .. }| {
            self.muted.sites.contains(site) || self.muted.covers(condition, &self.subject.seed.sites[*site].terms)
        })
    }

    fn absorb_opening(&mut self, answered: Option<Answered>, timed_out: bool) -> Admission {
        if timed_out {
            self.opening_time_outs += 1;
            let may_go_on = self.opening_time_outs < MOST_OPENING_TIME_OUTS;
            // Only narrowing the inputs can make it quicker.
            self.attempts.retain(|attempt| may_go_on && !attempt.variant.questions.is_empty());
        }
        match answered {
            Some(answered) if answered.answer.scope == Scope::Complete || !self.trusts_witnesses() => {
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
        // The culprit of a check is no question.
        if suspicion.claim.property().is_some() {
            return;
        }
        if let Claim::Crash(description) = &suspicion.claim {
            muted.crashes.insert(description.clone());
        }
        let culprits = suspicion.culprits.iter().filter_map(|id| iteration.variant.get(*id));
        for question in culprits.filter(|_| !iteration.rewrites()) {
            match &question.condition {
                Condition::False => drop(muted.sites.insert(question.site)),
                condition => muted.add(condition, &iteration.subject.seed.sites[question.site].terms),
            }
        }
    }
}
