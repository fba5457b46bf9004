//! Finds out whether the order in which operands are evaluated could matter.
//!
//! Operands run from left to right, and each leaves a footprint of what it has read and written. If no footprint
//! touches what another has written, every other order would have read the same values and done the same.

use std::ops::Range;

use super::value::ObjectId;
use super::{Halt, Machine, Step, unless};
use crate::semantics::rules::Rule;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sequencing {
    /// The operands may even overlap in time.
    None,
    /// One runs after the other, but in any order.
    Indeterminate,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Read,
    /// It has stored what was there already.
    IdleWrite,
    Write,
    /// It has left the object unspecified, as a call does `errno`. Two of these give the same in either order.
    Clobber,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Access {
    object: ObjectId,
    effect: Effect,
    /// A function's body does not overlap in time with the expression that calls it.
    is_in_a_call: bool,
    first_bit: u64,
    end_bit: u64,
    /// Whether a sequence point lies between it and the value of its operand.
    is_complete: bool,
}

/// The accesses of the expressions that are under way, in their order.
#[derive(Default)]
pub struct Footprint {
    accesses: Vec<Access>,
    /// How many operators wait to compare their operands. Without any, a finished expression is forgotten.
    open_operators: usize,
    /// Where those of the innermost body start, and how many it may have before they are tidied.
    body_start: usize,
    tidy_at: usize,
}

const LEAST_TIDY_AT: usize = 64;

impl Access {
    fn overlaps(&self, object: ObjectId, bits: &Range<u64>) -> bool {
        self.object == object && self.first_bit < bits.end && bits.start < self.end_bit
    }

    fn conflict_with(&self, other: &Self, sequencing: Sequencing) -> Option<Rule> {
        let may_overlap_in_time = sequencing == Sequencing::None && !self.is_in_a_call && !other.is_in_a_call;
        match self.effect.max(other.effect) {
            _ if !self.overlaps(other.object, &(other.first_bit..other.end_bit)) => None,
            Effect::Clobber => (self.effect != other.effect).then_some(Rule::EvaluationOrder),
            Effect::IdleWrite | Effect::Write if may_overlap_in_time => Some(Rule::Unsequenced),
            Effect::Write => Some(Rule::EvaluationOrder),
            Effect::Read | Effect::IdleWrite => None,
        }
    }
}

impl Footprint {
    /// Marks the present, so that what is accessed from now on can be told apart.
    pub fn mark(&self) -> usize {
        self.accesses.len()
    }

    pub fn add(&mut self, object: ObjectId, bits: Range<u64>, effect: Effect) {
        let (first_bit, end_bit) = (bits.start, bits.end);
        self.accesses.push(Access { object, first_bit, end_bit, effect, is_in_a_call: false, is_complete: false });
    }

    pub fn pass_sequence_point(&mut self, since: usize) {
        self.accesses[since..].iter_mut().for_each(|access| access.is_complete = true);
    }

    /// The bits that were accessed since the mark, with their object and what was done to them.
    pub fn since(&self, mark: usize) -> impl Iterator<Item = (ObjectId, Range<u64>, Effect)> {
        self.accesses[mark..].iter().map(|access| (access.object, access.first_bit..access.end_bit, access.effect))
    }

    /// An operator's own access follows the values of its operands, but not their side effects.
    pub fn check_own_access(&self, since: usize, object: ObjectId, bits: &Range<u64>) -> Step<()> {
        let is_pending = |access: &Access| access.effect != Effect::Read && !access.is_complete;
        unless(self.accesses[since..].iter().any(|it| is_pending(it) && it.overlaps(object, bits)), Rule::Unsequenced)
    }

    /// A compound assignment reads its target at any time, except during a call.
    pub fn check_updated_value(&self, since: usize, object: ObjectId, bits: &Range<u64>) -> Step<()> {
        let is_direct = |access: &Access| access.effect != Effect::Read && !access.is_in_a_call;
        unless(self.accesses[since..].iter().any(|it| is_direct(it) && it.overlaps(object, bits)), Rule::Unsequenced)
    }

    /// Whether the last access was to some of these bits, but not to exactly these.
    pub fn last_partly_overlaps(&self, object: ObjectId, bits: &Range<u64>) -> bool {
        self.accesses.last().is_some_and(|last| last.overlaps(object, bits) && (last.first_bit..last.end_bit) != *bits)
    }
}

impl Machine<'_> {
    /// Evaluates the operands, and returns their results if any other order would give the same.
    pub(super) fn in_any_order<T, R>(
        &mut self,
        operands: &[T],
        sequencing: Sequencing,
        mut evaluate: impl FnMut(&mut Self, &T) -> Step<R>,
    ) -> Step<Vec<R>> {
        let (start, mut results, mut ending) = (self.footprint.mark(), Vec::with_capacity(operands.len()), None);
        for operand in operands {
            results.extend(self.operand_beside(start, sequencing, &mut ending, |it| evaluate(it, operand))?);
        }
        ending.map_or(Ok(results), Err)
    }

    /// The same for two operands that are not sequenced.
    pub(super) fn in_either_order<A, B>(
        &mut self,
        first: impl FnOnce(&mut Self) -> Step<A>,
        second: impl FnOnce(&mut Self) -> Step<B>,
    ) -> Step<(A, B)> {
        let (start, mut ending) = (self.footprint.mark(), None);
        let first = self.operand_beside(start, Sequencing::None, &mut ending, first)?;
        let second = self.operand_beside(start, Sequencing::None, &mut ending, second)?;
        first.zip(second).ok_or_else(|| ending.unwrap_or(Rule::EvaluationOrder.into()))
    }

    /// Evaluates one operand, and compares its footprint with that of the operands since `start`.
    ///
    /// An operand that ends the run or jumps has no result. The others are evaluated all the same, as they might have
    /// come first.
    fn operand_beside<R>(
        &mut self,
        start: usize,
        sequencing: Sequencing,
        ending: &mut Option<Halt>,
        evaluate: impl FnOnce(&mut Self) -> Step<R>,
    ) -> Step<Option<R>> {
        let (line, own_start) = (self.line, self.footprint.mark());
        let result = self.leaving_a_footprint(evaluate);
        let writes = |accesses: &[Access]| {
            accesses.iter().any(|access| matches!(access.effect, Effect::IdleWrite | Effect::Write))
        };
        let (earlier, own) = self.footprint.accesses[start..].split_at(own_start - start);
        let result = match (result, &ending) {
            // A jump may or may not skip what another operand does.
            (Ok(_), Some(Halt::Jumps(_))) if writes(own) => return Err(Rule::EvaluationOrder.into()),
            (Err(Halt::Jumps(_)), None) if writes(earlier) => return Err(Rule::EvaluationOrder.into()),
            (Err(Halt::Jumps(_)), Some(_)) | (Err(Halt::Ends(_)), Some(Halt::Jumps(_))) => {
                return Err(Rule::EvaluationOrder.into());
            }
            (Err(jump @ Halt::Jumps(_)), None) => {
                *ending = Some(jump);
                None
            }
            (Ok(result), _) => Some(result),
            (Err(Halt::Ends(own)), Some(Halt::Ends(other))) if own != *other => {
                return Err(Rule::EvaluationOrder.into());
            }
            (Err(own @ Halt::Ends(_)), _) => {
                *ending = Some(own);
                // Whether another operand gets to print depends on the order.
                self.note_access(self.stream, 0..8, Effect::Read)?;
                None
            }
            (Err(other), _) => return Err(other),
        };
        self.line = line;
        let (earlier, own) = self.footprint.accesses[start..].split_at(own_start - start);
        let writes = earlier.iter().map(|it| (it, own)).chain(own.iter().map(|it| (it, earlier)));
        let mut comparisons = 0;
        for (write, others) in writes.filter(|(access, others)| access.effect != Effect::Read && !others.is_empty()) {
            comparisons += others.len() as u64;
            if let Some(rule) = others.iter().find_map(|other| write.conflict_with(other, sequencing)) {
                return Err(rule.into());
            }
            // Two footprints of a million accesses each must not take for ever.
            if comparisons / 16 > self.most_steps {
                break;
            }
        }
        let scanned = (earlier.len() + own.len()) as u64;
        self.spend((comparisons + scanned) / 16).map(|()| result)
    }

    /// Does `work`, whose footprint is kept for the caller to look at.
    pub(super) fn leaving_a_footprint<R>(&mut self, work: impl FnOnce(&mut Self) -> Step<R>) -> Step<R> {
        self.footprint.open_operators += 1;
        let result = work(self);
        self.footprint.open_operators -= 1;
        result
    }

    /// Does `work`, which a sequence point follows.
    pub(super) fn sequenced<R>(&mut self, work: impl FnOnce(&mut Self) -> Step<R>) -> Step<R> {
        let start = self.footprint.mark();
        let result = work(self);
        self.footprint.pass_sequence_point(start);
        result
    }

    pub(super) fn full_expression<R>(&mut self, work: impl FnOnce(&mut Self) -> Step<R>) -> Step<R> {
        let (start, temporaries) = (self.footprint.mark(), self.temporaries.len());
        let result = self.sequenced(work);
        self.temporaries.drain(temporaries..).for_each(|id| self.memory.remove(id));
        if self.footprint.open_operators == 0 {
            self.footprint.accesses.truncate(start);
        } else if self.footprint.mark() > self.footprint.tidy_at {
            self.tidy_footprint();
        }
        result
    }

    /// Runs statements within an expression: the body of a function, or else a GNU statement expression.
    pub(super) fn as_body<R>(&mut self, is_call: bool, work: impl FnOnce(&mut Self) -> Step<R>) -> Step<R> {
        let (start, outer) = (self.footprint.mark(), (self.footprint.body_start, self.footprint.tidy_at));
        (self.footprint.body_start, self.footprint.tidy_at) = (start, start + LEAST_TIDY_AT);
        let result = self.sequenced(work);
        self.footprint.accesses[start..].iter_mut().for_each(|access| access.is_in_a_call |= is_call);
        self.tidy_footprint();
        (self.footprint.body_start, self.footprint.tidy_at) = outer;
        result
    }

    /// Drops what is there twice in the footprint of the innermost body, and its locals that are gone.
    fn tidy_footprint(&mut self) {
        let Footprint { accesses, body_start, tidy_at, .. } = &mut self.footprint;
        if accesses.len() > *body_start {
            let mut own = accesses.split_off(*body_start);
            self.steps += own.len() as u64 / 4;
            own.retain(|access| access.object.is_allocated || self.memory.get(access.object).is_some());
            own.sort_unstable();
            own.dedup_by(|next, last| {
                let is_alike =
                    (next.object, next.effect, next.is_in_a_call) == (last.object, last.effect, last.is_in_a_call);
                let joins = is_alike && next.first_bit <= last.end_bit;
                last.end_bit = if joins { last.end_bit.max(next.end_bit) } else { last.end_bit };
                joins
            });
            accesses.append(&mut own);
        }
        *tidy_at = 2 * accesses.len() - *body_start + LEAST_TIDY_AT;
    }
}
