//! Shrinks a case: takes the passes' proposals to the judge, and keeps the best.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use anyhow::Result;
use bstr::BString;

use super::case::Case;
use super::draft::Draft;
use super::external::ExternalReducer;
use super::judge::{Caveats, Evidence, Judge, Judgement, TestOrder};
use super::passes::{self, Pass, Proposal};
use super::view::View;
use crate::c::format::format;
use crate::c::syntax::Tree;
use crate::c::{edit, lexer};
use crate::interrogate::Claim;
use crate::native::Rigor;
use crate::process::in_parallel;

/// Passes could undo each other for ever, with ever new names.
const MOST_ROUNDS: usize = 12;
/// The last pass, which runs however late it is.
const NAMES: &str = "names";

/// How hard to try, and whom to tell.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// How many candidates to try at once.
    pub workers: usize,
    /// When to make do with the best so far.
    pub deadline: Option<Instant>,
    pub built_in: bool,
    /// Runs on the built-in reducer's result.
    pub external: Option<ExternalReducer>,
    /// Told of each better case, and of the pass that found it.
    pub on_progress: &'a (dyn Fn(&Case, &str) + Sync),
}

/// A case that has passed a full trial.
#[derive(Clone, Debug)]
pub struct Confirmed {
    pub case: Case,
    pub evidence: Evidence,
}

pub struct Reducer<'a> {
    judge: &'a Judge<'a>,
    effort: Effort<'a>,
    claim: Claim,
    /// Every accepted draft since the last full trial, which the first has passed.
    history: Vec<Draft>,
    /// The start's, by which full trials go.
    allowed: Caveats,
    /// The best draft's, by which quick trials go: what a step has removed may not come back.
    remaining: Caveats,
    rigor: Rigor,
    order: TestOrder,
    tried: HashSet<u64>,
    hasher: RandomState,
}

/// How long to wait for a candidate's exec: one that is far slower than the original is no gain.
pub fn patience(evidence: &Evidence) -> Duration {
    let slowest = evidence.initial.iter().chain([&evidence.transformed]).map(|exec| exec.wall).max();
    slowest.unwrap_or_default() * 2 + Duration::from_secs(1)
}

impl<'a> Reducer<'a> {
    /// The result has passed a full trial, with no caveat that `start` lacked.
    pub fn reduce(start: Confirmed, judge: &'a Judge<'a>, effort: Effort<'a>) -> Result<Confirmed> {
        let mut reducer = Self {
            judge,
            effort,
            claim: start.case.claim.clone(),
            history: vec![Draft::of(&start.case)],
            allowed: start.evidence.caveats.clone(),
            remaining: start.evidence.caveats.clone(),
            rigor: Rigor::Quick,
            order: TestOrder::NativeFirst,
            tried: HashSet::new(),
            hasher: RandomState::new(),
        };
        reducer.run_all_passes()?;
        let (confirmed, is_latest) = reducer.last_that_passes_in_full(start)?;
        if is_latest {
            return Ok(confirmed);
        }
        // Some step brought in what only a full trial sees, so from there on each step gets one.
        reducer.history = vec![Draft::of(&confirmed.case)];
        reducer.rigor = Rigor::Full;
        reducer.remaining = confirmed.evidence.caveats.clone();
        reducer.tried.clear();
        reducer.run_all_passes()?;
        Ok(reducer.last_that_passes_in_full(confirmed)?.0)
    }

    fn last_that_passes_in_full(&self, mut best: Confirmed) -> Result<(Confirmed, bool)> {
        let (mut good, mut bad) = (0, self.history.len());
        let mut next = bad - 1;
        while next > good {
            match self.trial(&self.history[next], Rigor::Full)? {
                Some((case, Ok(evidence))) => (good, best) = (next, Confirmed { case, evidence }),
                _ => bad = next,
            }
            next = (good + bad) / 2;
        }
        Ok((best, good + 1 == self.history.len()))
    }

    fn is_late(&self) -> bool {
        self.effort.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    fn best(&self) -> &Draft {
        &self.history[self.history.len() - 1]
    }

    fn run_all_passes(&mut self) -> Result<()> {
        self.run(&passes::QUESTIONS)?;
        self.drop_options()?;
        self.expand()?;
        for pass in passes::COARSE {
            self.run(pass)?;
        }
        for _ in 0..MOST_ROUNDS {
            if !self.run_each(passes::STRUCTURE)?
                && !self.run_each(passes::DETAILS)?
                && !self.drop_options()?
                && !self.run(&passes::UNUSED)?
            {
                break;
            }
        }
        self.run_each(passes::FINISH)?;
        let draft = self.best().clone();
        let tree = Tree::parse(&draft.text)?;
        let renamed = passes::plain_names(&View::new(&draft.text, &tree));
        let candidates = [renamed, draft.text.clone()].map(|text| draft.with_text(format(&text).unwrap_or(text)));
        // The layout is new, but the tokens need not be.
        self.tried.clear();
        self.accept_first(NAMES, candidates.into_iter()).map(drop)
    }

    fn run_each(&mut self, passes: &[Pass]) -> Result<bool> {
        passes.iter().try_fold(false, |progress, pass| Ok(self.run(pass)? || progress))
    }

    fn drop_options(&mut self) -> Result<bool> {
        let mut progress = false;
        self.order = TestOrder::AnalyzerFirst;
        loop {
            let draft = self.best().clone();
            let with_options = |options| {
                let mut candidate = draft.clone();
                candidate.setting.options = options;
                candidate
            };
            let options = &draft.setting.options;
            let prefixes = (0..options.len().min(2)).map(|kept| with_options(options[..kept].to_vec()));
            let singly =
                (0..options.len()).rev().map(|index| with_options([&options[..index], &options[index + 1..]].concat()));
            // Of two choices that both show it, the adapter's earlier one stands for the bug.
            let earlier = options.iter().enumerate().flat_map(|(index, option)| {
                let choices = self.judge.analyzer.choices_before(option).into_iter();
                choices.map(move |choice| with_options([&options[..index], &[choice], &options[index + 1..]].concat()))
            });
            let earlier: Vec<Draft> = earlier.collect();
            let is_single = draft
                .case(&self.claim)
                .is_some_and(|case| case.assertion_count() <= 1 || matches!(self.claim, Claim::Crash(_)));
            let plain = (draft.isolated && is_single).then(|| Draft { isolated: false, ..draft.clone() });
            if self.accept_first("options", prefixes.chain(singly).chain(plain).chain(earlier))?.is_none() {
                return Ok(progress);
            }
            progress = true;
        }
    }

    /// Does away with headers and macros, which hide the program from every pass.
    fn expand(&mut self) -> Result<()> {
        let draft = self.best().clone();
        let has_directives = lexer::tokens(&draft.text).iter().any(|token| token.directive.is_some());
        let expanded =
            if has_directives { self.judge.toolchain.preprocess(&draft.text, &self.judge.context)? } else { None };
        let texts = expanded.into_iter().flat_map(|text| [without_directives(&text), text]).chain([draft.text.clone()]);
        let texts = texts.flat_map(|text| [passes::without_unused(&text), text]);
        self.accept_first("headers and unused declarations", texts.map(|text| draft.with_text(text))).map(drop)
    }

    /// Returns whether it made progress.
    fn run(&mut self, pass: &Pass) -> Result<bool> {
        let (mut position, mut size, mut progress) = (0, usize::MAX, false);
        // What a pass takes from a native run is true of that run.
        self.order = if pass.watches { TestOrder::AnalyzerFirst } else { TestOrder::NativeFirst };
        'text: while !self.is_late() {
            let draft = self.best().clone();
            let tree = Tree::parse(&draft.text)?;
            let mut view = View::new(&draft.text, &tree);
            if pass.watches {
                view.watch(&draft, &self.claim, self.judge)?;
            }
            // A step takes along what it leaves unused, unless the bug needs something that is.
            let sweeps = passes::without_unused(&draft.text) == draft.text;
            let steps: Vec<Proposal> = (pass.propose)(&view).into_iter().filter(|step| !step.is_empty()).collect();
            size = if pass.in_bulk { size.min(steps.len()).max(1) } else { 1 };
            loop {
                let chunks = steps[position.min(steps.len())..].chunks(size);
                let texts = chunks.map(|chunk| edit::apply(&draft.text, chunk.concat()));
                let texts = texts.map(|text| if sweeps { passes::without_unused(&text) } else { text });
                if let Some(failures) = self.accept_first(pass.name, texts.map(|text| draft.with_text(text)))? {
                    // The steps that followed the accepted ones have moved up to take their place.
                    position += failures * size;
                    progress = true;
                    continue 'text;
                }
                if size == 1 {
                    return Ok(progress);
                }
                (position, size) = (0, if size <= 3 { 1 } else { size.div_ceil(2) });
            }
        }
        Ok(progress)
    }

    /// Accepts the first candidate that shows the bug, and returns its index.
    fn accept_first(&mut self, pass: &str, candidates: impl Iterator<Item = Draft>) -> Result<Option<usize>> {
        let mut candidates = candidates.enumerate();
        while pass == NAMES || !self.is_late() {
            let current = self.fingerprint(self.best());
            let mut batch = Vec::new();
            while batch.len() < self.effort.workers
                && let Some((index, draft)) = candidates.next()
            {
                let fingerprint = self.fingerprint(&draft);
                let is_new = fingerprint != current || pass == NAMES && draft != *self.best();
                batch.extend((is_new && !self.tried.contains(&fingerprint)).then_some((index, draft, fingerprint)));
            }
            if batch.is_empty() {
                break;
            }
            let (judge, claim, allowed, rigor, order) =
                (self.judge, &self.claim, &self.remaining, self.rigor, self.order);
            let trials = in_parallel(&batch, |(_, draft, _)| trial(judge, draft, claim, rigor, order, allowed));
            for ((index, draft, fingerprint), outcome) in batch.into_iter().zip(trials) {
                self.tried.insert(fingerprint);
                let outcome = outcome?;
                let why = outcome.as_ref().map_or("no pair".into(), |(_, judgement)| {
                    judgement.as_ref().err().map_or("kept".into(), ToString::to_string)
                });
                tracing::debug!("{pass}, {} bytes, {} execs: {why}", draft.text.len(), judge.execs());
                if let Some((case, Ok(evidence))) = outcome {
                    self.remaining = evidence.caveats;
                    (self.effort.on_progress)(&case, pass);
                    self.history.push(draft);
                    return Ok(Some(index));
                }
            }
        }
        Ok(None)
    }

    /// The same for drafts that differ only in white space.
    fn fingerprint(&self, draft: &Draft) -> u64 {
        let tokens: Vec<&[u8]> = lexer::tokens(&draft.text).iter().map(|token| token.bytes).collect();
        self.hasher.hash_one((tokens, &draft.setting, draft.isolated))
    }

    fn trial(&self, draft: &Draft, rigor: Rigor) -> Result<Option<(Case, Judgement)>> {
        trial(self.judge, draft, &self.claim, rigor, self.order, &self.allowed)
    }
}

/// After preprocessing, those are pragmas.
fn without_directives(text: &[u8]) -> BString {
    let tokens = lexer::tokens(text).into_iter().filter(|token| token.directive.is_some());
    edit::apply(text, tokens.map(|token| edit::Edit::delete(token.range())).collect())
}

/// `None` if the draft is no longer a pair.
pub fn trial(
    judge: &Judge,
    draft: &Draft,
    claim: &Claim,
    rigor: Rigor,
    order: TestOrder,
    allowed: &Caveats,
) -> Result<Option<(Case, Judgement)>> {
    let Some(case) = draft.case(claim) else { return Ok(None) };
    let mut judgement = judge.judge_step(&case, Rigor::Quick, order, Some(allowed))?;
    if rigor == Rigor::Full && judgement.is_ok() {
        judgement = judge.judge(&case, rigor, Some(allowed))?;
    }
    Ok(Some((case, judgement)))
}
