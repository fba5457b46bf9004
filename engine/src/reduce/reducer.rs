//! Shrinks a program: takes the passes' proposals to the predicate, and keeps the best.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use anyhow::Result;
use bstr::BString;

use super::effort::{Aids, Effort, Predicate, Reduction, try_draft};
use super::options;
use super::passes::{self, Pass, Probes, Proposal, Reach};
use super::sliding::SlideGuard;
use crate::c::format::format;
use crate::c::syntax::Tree;
use crate::c::{annotations, edit, lexer};
use crate::interrogate::Claim;
use crate::native::{Native, Rigor};
use crate::process::in_parallel;
use crate::trial::draft::Draft;
use crate::trial::triggers::triggers_in;
use crate::trial::view::{SeenValues, View};
use crate::trial::{Caveats, Confirmed, ProgramCase, Standard, TestOrder};

/// Passes could undo each other for ever, with ever new names.
const MOST_ROUNDS: usize = 24;
/// From so many bytes on, the time of a step grows with the text, so the largest cuts come first.
pub(super) const LONG_TEXT: usize = 4 << 10;
/// The last pass, which runs however late it is.
const NAMES: &str = "names";
/// It brings to light what macros hid, and so cannot slide.
const HEADERS: &str = "headers and unused declarations";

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
    guard: SlideGuard<'a>,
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
        guard: SlideGuard::new(&start.case.claim, aids.on_other_bug),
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
    options::under_the_default_analysis(&best.case, aids).into_iter().for_each(aids.on_other_bug);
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

    fn native_for(&self, draft: &Draft) -> &dyn Native {
        self.aids.native.under((self.aids.data_model_of)(&draft.setting))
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
        self.move_assertion(Reach::Assertion)?;
        for _ in 0..MOST_ROUNDS {
            if !self.run_each(passes::STRUCTURE)?
                && !self.move_assertion(Reach::Program)?
                && !self.run_each(passes::DETAILS)?
                && !self.drop_options()?
                && !self.run(&passes::UNUSED)?
                && !self.run_each(passes::NORMAL_FORM)?
                && !self.run_with_a_new_assertion()?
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
        while self.accept_first("options", options::plainer(self.best(), &self.claim, self.aids).into_iter())?.is_some()
        {
            progress = true;
        }
        Ok(progress)
    }

    /// Whether the claim is that the analyzer is wrong about the value of one condition.
    fn is_about_a_value(&self) -> bool {
        matches!(self.claim, Claim::WrongProof | Claim::FalseAlarm)
    }

    fn move_assertion(&mut self, reach: Reach) -> Result<bool> {
        let draft = self.best().clone();
        self.try_with_a_new_assertion(&draft, reach)
    }

    /// Takes the first step that does away with a trigger.
    fn run_with_a_new_assertion(&mut self) -> Result<bool> {
        let draft = self.best().clone();
        if !self.is_about_a_value() || draft.text.len() > LONG_TEXT {
            return Ok(false);
        }
        let (tree, before) = (Tree::parse(&draft.text)?, triggers_in(&draft.text)?);
        let view = View::new(&draft.text, &tree);
        for step in passes::WITH_A_NEW_ASSERTION.iter().flat_map(|pass| (pass.propose)(&view)) {
            let candidate = draft.with_text(passes::without_unused(&edit::apply(&draft.text, step)));
            let after = triggers_in(&candidate.text)?;
            let is_plainer = after.is_subset(&before) && after != before;
            if is_plainer && self.try_with_a_new_assertion(&candidate, Reach::Assertion)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// One exec with all the probes tells which of them are worth a trial.
    fn try_with_a_new_assertion(&mut self, draft: &Draft, reach: Reach) -> Result<bool> {
        if !self.is_about_a_value() || self.is_late() {
            return Ok(false);
        }
        let tree = Tree::parse(&draft.text)?;
        let mut view = View::new(&draft.text, &tree);
        if view.lone_assertion().is_none_or(|(_, condition)| reach == Reach::Assertion && condition.text() == "0") {
            return Ok(false);
        }
        self.watch(&mut view, draft)?;
        let Some(probes) = Probes::of(&view, reach, self.claim == Claim::FalseAlarm) else { return Ok(false) };
        let with = |step| draft.with_text(edit::apply(&draft.text, step));
        let misjudged = match (Draft { isolated: true, ..with(probes.all_at_once()) }).case(&self.claim) {
            Some(case) => (self.aids.misjudged)(&case)?,
            None => None,
        };
        let candidates = probes.one_by_one(misjudged).into_iter().map(with);
        self.order = TestOrder::AnalyzerFirst;
        Ok(self.accept_first("the first wrong value", candidates)?.is_some())
    }

    /// Does away with headers and macros, which hide the program from every pass.
    fn expand(&mut self) -> Result<()> {
        let draft = self.best().clone();
        let has_directives = lexer::tokens(&draft.text).iter().any(|token| token.directive.is_some());
        let expanded =
            if has_directives { self.native_for(&draft).preprocess(&draft.text, self.aids.context)? } else { None };
        let texts = expanded.into_iter().flat_map(|text| [without_directives(&text), text]).chain([draft.text.clone()]);
        let texts = texts.flat_map(|text| [passes::without_unused(&text), text]);
        self.accept_first(HEADERS, texts.map(|text| draft.with_text(text))).map(drop)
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
            _ => view.watch(draft, &self.claim, self.native_for(draft), self.aids.context)?,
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
                let before = &self.history[self.history.len() - 1];
                match outcome {
                    Some((case, Ok(_))) if pass != HEADERS && self.guard.refuses(before, &draft, &case)? => {}
                    Some((case, Ok(evidence))) => {
                        self.remaining = evidence.caveats;
                        (self.effort.on_progress)(&case, pass);
                        self.history.push(draft);
                        return Ok(Some(index));
                    }
                    Some((case, Err(dismissal))) => self.guard.note_failure(&case, &dismissal),
                    None => {}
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
