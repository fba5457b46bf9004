//! The promise of a `restrict` pointer (C11 6.7.3.1).
//!
//! While its block runs, a byte that is accessed through it, and that anything modifies, is accessed through nothing else.

use std::ops::Range;

use fnv::FnvHashMap;

use super::value::ObjectId;

#[derive(Default)]
pub struct Promises {
    /// Each `restrict` variable that lives, and what has been accessed during its life.
    open: Vec<(ObjectId, UsesByByte)>,
    /// A pointer's basis is 0 for none, or else a position here, from 1: a variable, and the basis of its own value.
    bases: Vec<(ObjectId, u32)>,
    numbers: FnvHashMap<(ObjectId, u32), u32>,
}

type UsesByByte = FnvHashMap<(ObjectId, u64), Uses>;

#[derive(Clone, Copy, Default)]
struct Uses {
    through_it: bool,
    otherwise: bool,
    is_modified: bool,
}

impl Promises {
    pub fn begin(&mut self, variable: ObjectId) {
        self.open.push((variable, FnvHashMap::default()));
    }

    pub fn end(&mut self, variable: ObjectId) {
        self.open.retain(|(other, _)| *other != variable);
    }

    pub fn count(&self) -> u64 {
        self.open.len() as u64
    }

    /// Whether it would take too much memory to note so many more bytes.
    pub fn would_outgrow(&self, bytes: u64) -> bool {
        const MOST_NOTES: u64 = 1 << 20;
        self.open.iter().map(|(_, accessed)| accessed.len() as u64 + bytes).sum::<u64>() > MOST_NOTES
    }

    /// The basis of a pointer that was read from `variable`, where it had `basis`. `None` if that made no promise.
    pub fn basis_after(&mut self, variable: ObjectId, basis: u32) -> Option<u32> {
        self.open.iter().find(|(other, _)| *other == variable)?;
        if is_based_on(&self.bases, basis, variable) {
            return Some(basis);
        }
        Some(*self.numbers.entry((variable, basis)).or_insert_with(|| {
            self.bases.push((variable, basis));
            self.bases.len() as u32
        }))
    }

    /// Notes an access through a pointer with that basis, and returns whether it breaks a promise.
    pub fn is_broken_by(&mut self, object: ObjectId, bytes: Range<u64>, basis: u32, is_write: bool) -> bool {
        self.open.iter_mut().any(|(variable, accessed)| {
            let is_through_it = is_based_on(&self.bases, basis, *variable);
            bytes.clone().any(|offset| {
                let uses = accessed.entry((object, offset)).or_default();
                uses.through_it |= is_through_it;
                uses.otherwise |= !is_through_it;
                uses.is_modified |= is_write;
                uses.through_it && uses.otherwise && uses.is_modified
            })
        })
    }
}

fn is_based_on(bases: &[(ObjectId, u32)], basis: u32, variable: ObjectId) -> bool {
    let link = |basis: u32| bases.get((basis as usize).checked_sub(1)?);
    std::iter::successors(link(basis), |(_, outer)| link(*outer)).any(|(other, _)| *other == variable)
}
