//! Shrinks a program: takes the passes' proposals to the predicate, and keeps the best.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use anyhow::Result;
use bstr::BString;

use super::effort::{Effort, Predicate, Reduction, try_draft};
use super::passes::{self, Pass, Proposal};
use crate::c::format::format;
use crate::c::syntax::Tree;
use crate::c::{annotations, edit, lexer};
use crate::interrogate::Claim;
use crate::native::{Native, Rigor};
use crate::process::{Context, in_parallel};
use crate::trial::draft::Draft;
use crate::trial::view::{SeenValues, View};
use crate::trial::{Caveats, Confirmed, ProgramCase, Standard, TestOrder};

/// Passes could undo each other for ever, with ever new names.
const MOST_ROUNDS: usize = 12;
/// From so many bytes on, the time of a step grows with the text, so the largest cuts come first.
const LONG_TEXT: usize = 4 << 10;
/// The last pass, which runs however late it is.
const NAMES: &str = "names";

/// What helps the passes to propose. None of it decides whether a step is kept.
#[derive(Clone, Copy)]
pub struct Aids<'a> {
    /// It expands macros, and tells the values that a run computes.
    pub native: &'a dyn Native,
    pub context: &'a Context,
    /// The choices that an adapter lists before this option.
    pub choices_before: &'a dyn Fn(&[String]) -> Vec<Vec<String>>,
}

struct Reducer<'a> {
    predicate: Predicate<'a>,
    aids: Aids<'a>,
    effort: Effort<'a>,
    /// Whether the deadline has kept any step from being tried.
    was_cut_short: bool,
    claim: Claim,
    /// Every accepted draft since the last full trial, which the first has passed.
    history: Vec<Draft>,
    /// The caveats of the start, by which full trials go.
    allowed: Caveats,
    /// The caveats of the best draft, by which quick trials go: what a step has removed may not come back.
    remaining: Caveats,
    rigor: Rigor,
    order: TestOrder,
    tried: HashSet<u64>,
    hasher: RandomState,
    /// One text and the values of its run, since several passes in a row ask for those.
    last_watched: Option<(BString, Option<Arc<SeenValues>>)>,
}

/// The result has no caveat that `start` lacked.
pub fn reduce_program(
    start: Confirmed<ProgramCase>,
    predicate: Predicate,
    aids: Aids,
    effort: Effort,
) -> Result<Reduction<ProgramCase>> {
    let mut reducer = Reducer {
        predicate,
        aids,
        effort,
        was_cut_short: false,
        claim: start.case.claim.clone(),
        history: vec![Draft::of(&start.case)],
        allowed: start.evidence.caveats.clone(),
        remaining: start.evidence.caveats.clone(),
        rigor: Rigor::Quick,
        order: TestOrder::NativeFirst,
        tried: HashSet::new(),
        hasher: RandomState::new(),
        last_watched: None,
    };
    reducer.run_all_passes()?;
    let (mut best, is_latest) = reducer.last_that_passes_in_full(start)?;
    if !is_latest {
        // Some step brought in what only a full trial sees, so from there on each step gets one.
        reducer.history = vec![Draft::of(&best.case)];
        reducer.rigor = Rigor::Full;
        reducer.remaining = best.evidence.caveats.clone();
        reducer.tried.clear();
        reducer.run_all_passes()?;
        best = reducer.last_that_passes_in_full(best)?.0;
    }
    Ok(Reduction { best, is_at_fixed_point: !reducer.was_cut_short })
}

impl Reducer<'_> {
    /// Also returns whether that is the latest draft.
    fn last_that_passes_in_full(&self, mut best: Confirmed<ProgramCase>) -> Result<(Confirmed<ProgramCase>, bool)> {
        let standard = Standard { rigor: Rigor::Full, order: self.order, allowed: Some(&self.allowed) };
        let (mut good, mut bad) = (0, self.history.len());
        let mut next = bad - 1;
        while next > good {
            match try_draft(&self.history[next], &self.claim, self.predicate, standard)? {
                Some((case, Ok(evidence))) => (good, best) = (next, Confirmed { case, evidence }),
                _ => bad = next,
            }
            next = (good + bad) / 2;
        }
        Ok((best, good + 1 == self.history.len()))
    }

    fn is_late(&mut self) -> bool {
        self.was_cut_short |= self.effort.is_late();
        self.was_cut_short
    }

    fn best(&self) -> &Draft {
        &self.history[self.history.len() - 1]
    }

    fn run_all_passes(&mut self) -> Result<()> {
        if self.best().text.len() > LONG_TEXT {
            self.expand()?;
            self.run_each(passes::FIRST_CUTS)?;
        }
        self.run(&passes::QUESTIONS)?;
        self.drop_options()?;
        self.expand()?;
        self.run(&passes::ANNOTATIONS)?;
        self.run_each(passes::COARSE)?;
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
                let choices = (self.aids.choices_before)(option).into_iter();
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
        let expanded = if has_directives { self.aids.native.preprocess(&draft.text, self.aids.context)? } else { None };
        let texts = expanded.into_iter().flat_map(|text| [without_directives(&text), text]).chain([draft.text.clone()]);
        let texts = texts.flat_map(|text| [passes::without_unused(&text), text]);
        self.accept_first("headers and unused declarations", texts.map(|text| draft.with_text(text))).map(drop)
    }

    /// Returns whether it made progress.
    fn run(&mut self, pass: &Pass) -> Result<bool> {
        let (mut position, mut size, mut progress) = (0, usize::MAX, false);
        // What a pass takes from a run is true of that run.
        self.order = if pass.watches { TestOrder::AnalyzerFirst } else { TestOrder::NativeFirst };
        'text: while !self.is_late() {
            let draft = self.best().clone();
            let tree = Tree::parse(&draft.text)?;
            let mut view = View::new(&draft.text, &tree);
            if pass.watches {
                self.watch(&mut view, &draft)?;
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

    fn watch(&mut self, view: &mut View, draft: &Draft) -> Result<()> {
        match &self.last_watched {
            Some((text, values)) if *text == draft.text => view.watched.clone_from(values),
            _ => view.watch(draft, &self.claim, self.aids.native, self.aids.context)?,
        }
        self.last_watched = Some((draft.text.clone(), view.watched.clone()));
        Ok(())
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
            let standard = Standard { rigor: self.rigor, order: self.order, allowed: Some(&self.remaining) };
            let (claim, predicate) = (&self.claim, self.predicate);
            let trials = in_parallel(&batch, |(_, draft, _)| try_draft(draft, claim, predicate, standard));
            for ((index, draft, fingerprint), outcome) in batch.into_iter().zip(trials) {
                self.tried.insert(fingerprint);
                let outcome = outcome?;
                let why = outcome.as_ref().map_or("no pair".into(), |(_, judgement)| {
                    judgement.as_ref().err().map_or("kept".into(), ToString::to_string)
                });
                tracing::debug!("{pass}, {} bytes, {} execs: {why}", draft.text.len(), self.aids.context.execs.get());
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
        self.hasher.hash_one((tokens, annotations::ranges(&draft.text).len(), &draft.setting, draft.isolated))
    }
}

/// After preprocessing, those are pragmas.
fn without_directives(text: &[u8]) -> BString {
    let tokens = lexer::tokens(text).into_iter().filter(|token| token.directive.is_some());
    edit::apply(text, tokens.map(|token| edit::Edit::delete(token.range())).collect())
}
