//! Sessions and oracles, driven by tables of answers.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::num::NonZeroU32;
use std::sync::{Arc, LazyLock};

use sherlock_config::Strategy;

use super::*;
use crate::analyzer::Verdict::{Proved, Refuted, Unknown, Unreachable};
use crate::analyzer::{Answer, Reply, Scope, Setting, Verdict};
use crate::native::Subject;
use crate::question::{Condition, Question, Role, Transformation, Variant};
use crate::seed::SiteId;
use crate::testing::{rng, subject};

static SUBJECT: LazyLock<Arc<Subject>> = LazyLock::new(|| {
    subject(
        "int __VERIFIER_nondet_int(void);
         int main(void) { int n = __VERIFIER_nondet_int(), sum = 0; if (n > 9) return 0; while (n > 0) sum += n--; return sum; }",
    )
});

fn plainly_drawn() -> Drawn {
    Drawn {
        setting: Setting::fixed(Vec::new()),
        plain: Setting::fixed(Vec::new()),
        is_sound: true,
        avoided: Avoided::default(),
        claims: Default::default(),
    }
}

fn session(strategy: Strategy, ttl: Option<u32>) -> Session {
    let rules = Rules {
        strategy,
        ttl: ttl.and_then(NonZeroU32::new),
        trusts_witnesses: true,
        compares_pairs: true,
        ..Rules::default()
    };
    Session::new(SUBJECT.clone(), rules, Box::new(|_| plainly_drawn()), rng(7))
}

/// The answer of an analyzer for which the witnesses are all the executions there are.
fn exact_answer(iteration: &Iteration) -> Answer {
    let witnesses = &SUBJECT.observation.as_ref().unwrap().witnesses;
    let fails = |assertion: &Question| {
        witnesses.iter().any(|witness| witness.failure(assertion, witness.horizon(&iteration.variant)).is_some())
    };
    let assertions = iteration.variant.with_role(Role::Assertion);
    Answer {
        verdicts: assertions.map(|assertion| (assertion.id, if fails(assertion) { Refuted } else { Proved })).collect(),
        ..Answer::default()
    }
}

fn drive(session: &mut Session, count: usize, answer: impl Fn(&Iteration) -> Reply) -> Vec<(Iteration, Ruling)> {
    let turn = |_| {
        let iteration = session.propose()?;
        let ruling = session.absorb(&iteration, &answer(&iteration), Runs::default());
        Some((iteration, ruling))
    };
    (0..count).map_while(turn).collect()
}

fn honestly(iteration: &Iteration) -> Reply {
    Reply::Answered(exact_answer(iteration))
}

fn parents(history: &[(Iteration, Ruling)]) -> Vec<u64> {
    history.iter().filter_map(|(iteration, _)| Some(iteration.parent()?.1.id)).collect()
}

#[test]
fn an_exact_analyzer_is_never_suspected_whatever_the_mutation() {
    let history = drive(&mut session(Strategy::Interrogate, None), 600, honestly);
    assert!(history.iter().all(|(_, ruling)| ruling.suspicion.is_none()));
    let mutations: BTreeSet<_> = history.iter().flat_map(|(iteration, _)| iteration.chain.iter().copied()).collect();
    let all = [
        "add-assertion",
        "add-assumption",
        "strengthen-assertion",
        "strengthen-assumption",
        "weaken-assumption",
        "weaken-proved-assertion",
        "weaken-unproved-assertion",
        "assume-proved-assertion",
        "rewrite-proved-assertion",
    ];
    assert_eq!(mutations, all.into());
    for (iteration, _) in &history {
        let Some((transformation, parent)) = iteration.parent() else { continue };
        let pair = iteration.variant.paired_with(&parent.variant, &SUBJECT.seed);
        let touched: Vec<_> = pair.touched().into_iter().map(|id| &pair.slots[id]).collect();
        assert!(pair.obeys(transformation), "{:?}: {touched:?}", iteration.chain);
    }
}

#[test]
fn only_a_new_pattern_joins_the_pool() {
    let history = drive(&mut session(Strategy::Interrogate, None), 60, honestly);
    let mut patterns = Vec::new();
    for (Iteration { id, variant, setting, .. }, ruling, answer) in
        history.iter().map(|(it, ruling)| (it.clone(), ruling, exact_answer(it)))
    {
        let pattern = pool::Answered { id, variant, setting, answer, whole: None }.pattern();
        let is_new = !patterns.contains(&pattern);
        assert_eq!(ruling.admission == Admission::Accepted, is_new);
        patterns.extend(is_new.then_some(pattern));
    }
    assert!((3..60).contains(&patterns.len()));
}

#[test]
fn a_variant_leaves_the_pool_when_its_time_is_up() {
    let most_uses = |ttl| {
        let history = drive(&mut session(Strategy::Interrogate, ttl), 300, honestly);
        let mut uses = BTreeMap::new();
        // The pool's last variant stays until there is another.
        for (iteration, _) in history.iter().filter(|(iteration, _)| iteration.pool_size > 1) {
            *uses.entry(iteration.parent().unwrap().1.id).or_insert(0) += 1;
        }
        uses.into_values().max().unwrap()
    };
    assert_eq!(most_uses(Some(3)), 3);
    assert!(most_uses(None) > 3);
}

#[test]
fn the_baselines_always_transform_the_first_variant_and_mt_ignores_verdicts() {
    let transformations = |strategy| {
        let history = drive(&mut session(strategy, None), 80, honestly);
        assert_eq!(parents(&history), [1; 79]);
        history.iter().filter_map(|(iteration, _)| Some(iteration.parent()?.0)).collect::<BTreeSet<_>>()
    };
    assert_eq!(transformations(Strategy::MtVr), Transformation::ALL.into());
    assert_eq!(transformations(Strategy::Mt), [Transformation::Strengthen, Transformation::Weaken].into());
}

#[test]
fn a_wrongly_dead_region_is_suspected_once_and_only_if_the_answer_is_complete() {
    let suspicions = |scope| {
        let all_dead = |iteration: &Iteration| {
            let verdicts = exact_answer(iteration).verdicts.into_keys().map(|id| (id, Unreachable)).collect();
            Reply::Answered(Answer { scope, verdicts, ..Answer::default() })
        };
        let history = drive(&mut session(Strategy::Interrogate, None), 40, all_dead);
        history.into_iter().filter_map(|(_, ruling)| Some(ruling.suspicion?.claim)).collect::<Vec<_>>()
    };
    assert_eq!(suspicions(Scope::Complete), [Claim::WrongProof]);
    assert_eq!(suspicions(Scope::Bounded), []);
}

#[test]
fn inputs_are_narrowed_until_the_answer_is_complete() {
    let needs_narrowing = |iteration: &Iteration| match iteration.variant.with_role(Role::Assumption).next() {
        Some(_) => honestly(iteration),
        None => Reply::GaveUp,
    };
    let history = drive(&mut session(Strategy::Interrogate, None), 10, needs_narrowing);
    assert_eq!(history.len(), 10);
    assert!(!parents(&history).contains(&1) && !parents(&history).is_empty());
}

#[test]
fn a_seed_that_gets_no_answer_is_soon_left() {
    assert_eq!(drive(&mut session(Strategy::Interrogate, None), 10, |_| Reply::TimedOut).len(), 2);
}

/// Question 1 is the one that is judged, and question 2 is proved and touched.
fn violates(transformation: Transformation, is_touched: bool, before: Verdict, after: Option<Verdict>) -> bool {
    let answer = |verdict: Option<Verdict>| Answer {
        verdicts: verdict.map(|verdict| (1, verdict)).into_iter().chain([(2, Proved)]).collect(),
        ..Answer::default()
    };
    let touched = if is_touched { [1, 2].into() } else { [2].into() };
    suspicion::contradictions(transformation, &touched, &answer(Some(before)), &answer(after)) == [1]
}

#[test]
fn each_pair_oracle_is_violated_only_as_its_transformation_says() {
    use Transformation::{Strengthen, Weaken, WeakenInvariant};
    let changes =
        [(Proved, Unknown), (Unreachable, Refuted), (Refuted, Proved), (Proved, Unreachable), (Unknown, Refuted)];
    let table = |transformation, is_touched| {
        changes.map(|(before, after)| violates(transformation, is_touched, before, Some(after)))
    };
    assert_eq!(table(Strengthen, false), [true, true, false, false, false]);
    assert_eq!(table(Weaken, false), [false, false, true, false, false]);
    assert_eq!(table(WeakenInvariant, false), [true, true, true, false, false]);
    assert_eq!(table(WeakenInvariant, true), [true, true, false, false, false]);
    assert_eq!([table(Strengthen, true), table(Weaken, true)], [[false; 5]; 2]);
    assert!(!violates(Strengthen, false, Proved, None), "silence is no verdict");
}

#[test]
fn answers_of_different_scope_are_not_compared() {
    let answer = |scope, verdict| Answer { scope, verdicts: [(1, verdict)].into(), ..Answer::default() };
    let compare = |scope| {
        suspicion::contradictions(
            Transformation::Strengthen,
            &[].into(),
            &answer(Scope::Bounded, Proved),
            &answer(scope, Refuted),
        )
    };
    assert_eq!((compare(Scope::Bounded), compare(Scope::Complete)), (vec![1], vec![]));
}

#[test]
fn an_analyzer_with_one_verdict_gets_at_most_one_new_question_that_should_fail() {
    let rules = Rules { trusts_witnesses: true, compares_pairs: true, has_one_verdict: true, ..Rules::default() };
    let mut session = Session::new(SUBJECT.clone(), rules, Box::new(|_| plainly_drawn()), rng(7));
    let history = drive(&mut session, 200, honestly);
    let doubts: Vec<usize> = history.iter().map(|(iteration, _)| iteration.doubtful().len()).collect();
    // The parent may bring one, and a stronger assertion may be another.
    assert!(doubts.iter().sum::<usize>() < 2 * doubts.len() && doubts.contains(&1), "{doubts:?}");
    assert!(history.iter().all(|(_, ruling)| ruling.suspicion.is_none()));
}

/// The new assertions of a visit of 40 iterations.
fn asked_in_a_visit(asked: &Memory, random_seed: u64) -> HashSet<(SiteId, Condition)> {
    let rules = Rules { trusts_witnesses: true, asked: asked.clone(), ..Rules::default() };
    let mut session = Session::new(SUBJECT.clone(), rules, Box::new(|_| plainly_drawn()), rng(random_seed));
    let history = drive(&mut session, 40, honestly);
    let questions = history.into_iter().flat_map(|(iteration, _)| iteration.variant.questions);
    questions.map(|question| (question.site, question.condition)).collect()
}

#[test]
fn a_visit_seldom_asks_what_an_earlier_one_has() {
    let memory = Memory::default();
    let first = asked_in_a_visit(&memory, 1);
    let repeats = |memory: &Memory| asked_in_a_visit(memory, 2).intersection(&first).count();
    let (remembering, forgetting) = (repeats(&memory), repeats(&Memory::default()));
    assert!(2 * remembering < forgetting, "{remembering} against {forgetting}");
}

#[test]
fn a_large_batch_is_inherited_only_in_part_and_with_its_verdicts() {
    let mut session = session(Strategy::Interrogate, None);
    session.set_batch(200);
    let history = drive(&mut session, 80, honestly);
    let size = |variant: &Variant| variant.with_role(Role::Assertion).count();
    let mut thinned = 0;
    for (iteration, ruling) in &history {
        assert!(ruling.suspicion.is_none());
        let Some((_, parent)) = iteration.parent() else { continue };
        assert_eq!(parent.answer.verdicts.len(), size(&parent.variant));
        assert!(size(&parent.variant) <= 232);
        let answered = &history[parent.id as usize - 1].0.variant;
        assert_eq!(parent.whole.as_ref().unwrap_or(&parent.variant), answered);
        thinned += usize::from(size(&parent.variant) < size(answered));
    }
    assert!(thinned > 10, "{thinned}");
}
