//! `qsort` and `bsearch`.
//!
//! C does not say which comparisons they make, or how often. So every one that they could make is made here, and the
//! run is defined only if any of them alone leaves memory as all of them together do.

use std::cmp::Ordering;
use std::ops::Range;

use crate::semantics::machine::calls::Argument;
use crate::semantics::machine::order::Effect;
use crate::semantics::machine::value::{Byte, Hidden, ObjectId, Pointer, Sign, Value};
use crate::semantics::machine::{Halt, Machine, Step, unless};
use crate::semantics::rules::Rule;
use crate::semantics::types::TypeId;

type Accesses = Vec<(ObjectId, Range<u64>, Effect)>;

/// The calls of a comparison function that one `qsort` or `bsearch` could make.
struct Comparisons<'a> {
    function: &'a Argument,
    array: Pointer,
    /// That of the pointers that the function gets.
    pointer_type: TypeId,
    count: u64,
    size: u64,
    /// The accesses of the first call.
    first: Option<Accesses>,
}

impl Comparisons<'_> {
    fn element(&self, index: u64) -> Argument {
        (Value::Pointer(self.array.advanced(index.into(), self.size)), self.pointer_type)
    }

    /// The indices of the elements that have any of these bits.
    fn elements_at(&self, object: ObjectId, bits: &Range<u64>) -> Range<u64> {
        let within = |bit: u64| bit.saturating_sub(8 * self.array.offset as u64).min(8 * self.size * self.count);
        if self.array.object() != Some(object) {
            return 0..0;
        }
        within(bits.start) / (8 * self.size)..within(bits.end).div_ceil(8 * self.size)
    }

    fn has_changed_memory(&self) -> bool {
        self.first.iter().flatten().any(|(.., effect)| *effect == Effect::Write)
    }

    /// Only the first call may change memory. Each other must then store the same there, and none may read it.
    fn check(&mut self, accesses: &Accesses) -> Step<()> {
        let changes_the_array = accesses
            .iter()
            .any(|(object, bits, effect)| *effect != Effect::Read && !self.elements_at(*object, bits).is_empty());
        let changes_more = self.first.is_some() && accesses.iter().any(|(.., effect)| *effect == Effect::Write);
        unless(changes_the_array || changes_more, Rule::ComparisonCalls)?;
        let first = self.first.get_or_insert_with(|| accesses.clone());
        for (changed, bits, _) in first.iter().filter(|(.., effect)| *effect == Effect::Write) {
            let mut there = accesses
                .iter()
                .filter(|(object, own, _)| object == changed && own.start < bits.end && bits.start < own.end);
            let is_read = there.clone().any(|(.., effect)| *effect == Effect::Read);
            let is_stored = there.any(|(_, own, _)| own.start <= bits.start && bits.end <= own.end);
            unless(is_read || !is_stored, Rule::ComparisonCalls)?;
        }
        Ok(())
    }
}

impl Machine<'_> {
    pub(super) fn qsort(&mut self, array: &Argument, count: u64, size: u64, function: &Argument) -> Step<()> {
        let mut comparisons = self.comparisons(array, count, size, function)?;
        if self.being_sorted.is_some() {
            return Err(Halt::Unsupported("a qsort within a comparison".into()));
        }
        self.being_sorted = comparisons.array.object();
        let mut orders: Vec<Vec<Ordering>> = Vec::new();
        for left in 0..count {
            let row = (0..count).map(|right| self.compare_elements(&mut comparisons, left, right));
            orders.push(row.collect::<Step<_>>()?);
        }
        self.being_sorted = None;
        // One element needs no comparison at all.
        unless(count == 1 && comparisons.has_changed_memory(), Rule::ComparisonCalls)?;

        let ranks: Vec<usize> = orders.iter().map(|row| row.iter().filter(|order| order.is_gt()).count()).collect();
        let follows_ranks =
            |(row, own): (&Vec<Ordering>, &usize)| ranks.iter().map(|other| own.cmp(other)).eq(row.iter().copied());
        unless(!orders.iter().zip(&ranks).all(follows_ranks), Rule::InconsistentOrder)?;

        let bytes = self.read_bytes(comparisons.array, count * size)?;
        let mut ranked: Vec<(usize, &[Byte])> = ranks.into_iter().zip(bytes.chunks(size as usize)).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        let are_alike = |one: &[Byte], other: &[Byte]| one.iter().zip(other).all(|(a, b)| a.has_same_content(b));
        unless(
            ranked.windows(2).any(|two| two[0].0 == two[1].0 && !are_alike(two[0].1, two[1].1)),
            Rule::EqualElements,
        )?;
        let sorted: Vec<Byte> = ranked.into_iter().flat_map(|(_, element)| element).copied().collect();
        self.write_bytes(comparisons.array, &sorted)
    }

    pub(super) fn bsearch(
        &mut self,
        key: &Argument,
        array: &Argument,
        count: u64,
        size: u64,
        function: &Argument,
    ) -> Step<Value> {
        let (mut comparisons, mut orders) = (self.comparisons(array, count, size, function)?, Vec::new());
        self.buffer(&key.0, 0)?;
        for index in 0..count {
            let arguments = vec![key.clone(), comparisons.element(index)];
            orders.push(self.call_comparison(&mut comparisons, arguments)?.0);
        }
        unless(!orders.is_sorted_by(|earlier, later| earlier >= later), Rule::InconsistentOrder)?;
        unless(orders.iter().filter(|order| order.is_eq()).count() > 1, Rule::EqualElements)?;
        let found = orders.iter().position(|order| order.is_eq());
        Ok(found.map_or(Value::Pointer(Pointer::NULL), |index| comparisons.element(index as u64).0))
    }

    fn comparisons<'a>(
        &self,
        array: &Argument,
        count: u64,
        size: u64,
        function: &'a Argument,
    ) -> Step<Comparisons<'a>> {
        unless(self.pointer(&function.0)?.is_null(), Rule::NullArgument)?;
        unless(size == 0, Rule::LibraryArgument)?;
        let start = self.buffer(&array.0, count.saturating_mul(size))?;
        Ok(Comparisons { function, array: start, pointer_type: array.1, count, size, first: None })
    }

    /// The other elements may be anywhere meanwhile, so the function must not read them.
    fn compare_elements(&mut self, comparisons: &mut Comparisons, left: u64, right: u64) -> Step<Ordering> {
        let arguments = vec![comparisons.element(left), comparisons.element(right)];
        let (order, accesses) = self.call_comparison(comparisons, arguments)?;
        let mut read = accesses.iter().flat_map(|(object, bits, _)| comparisons.elements_at(*object, bits));
        unless(read.any(|index| index != left && index != right), Rule::ComparisonCalls).map(|()| order)
    }

    fn call_comparison(
        &mut self,
        comparisons: &mut Comparisons,
        arguments: Vec<Argument>,
    ) -> Step<(Ordering, Accesses)> {
        let (start, before) = (self.footprint.mark(), (self.allocations, self.hazards.len()));
        let result =
            self.leaving_a_footprint(|machine| machine.call_function(comparisons.function, arguments, TypeId::INT));
        let order = match result {
            Ok(Value::Hidden(Hidden::Sign(Sign::Negative))) => Ordering::Less,
            Ok(Value::Hidden(Hidden::Sign(Sign::Positive))) => Ordering::Greater,
            Ok(value) => self.integer(&value)?.cmp(&0),
            // The library need not make this very call.
            Err(Halt::Ends(_) | Halt::Breaks(_)) if !matches!(result, Err(Halt::Breaks(Rule::CallType))) => {
                return Err(Rule::ComparisonCalls.into());
            }
            Err(other) => return Err(other),
        };
        unless(self.allocations != before.0, Rule::ComparisonCalls)?;
        if self.hazards.len() != before.1 {
            return Err(Halt::Unsupported("a comparison that loses a value or overflows, and need not be made".into()));
        }
        // The sort or search itself leaves `errno` unspecified.
        let accesses: Accesses =
            self.footprint.since(start).filter(|(.., effect)| *effect != Effect::Clobber).collect();
        self.spend((accesses.len() * comparisons.first.as_ref().map_or(accesses.len(), Vec::len) / 16) as u64)?;
        comparisons.check(&accesses).map(|()| (order, accesses))
    }
}
