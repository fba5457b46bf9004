//! `<string.h>`

use std::cmp::Ordering;

use crate::semantics::answer::Choice;
use crate::semantics::machine::value::{Byte, Hidden, Pointer, Value};
use crate::semantics::machine::{Machine, Step, unless};
use crate::semantics::rules::Rule;
use crate::semantics::types::TypeId;

fn overlap(one: Pointer, one_size: u64, other: Pointer, other_size: u64) -> bool {
    let start = one.offset.max(other.offset);
    one.target == other.target && start < (one.offset + one_size as i64).min(other.offset + other_size as i64)
}

fn comparison(order: Ordering) -> Value {
    if order.is_eq() { Value::Integer(0) } else { Value::Hidden(Hidden::Sign { is_negative: order.is_lt() }) }
}

impl Machine<'_> {
    fn known(&self, byte: Byte) -> Step<u8> {
        byte.value().ok_or_else(|| self.memory.rule_against(byte).into())
    }

    /// The bytes up to and with the first that `is_last`, but no more than `most`.
    fn scan(&mut self, start: &Value, most: u64, is_last: impl Fn(u8) -> bool) -> Step<Vec<u8>> {
        let (start, mut bytes) = (self.buffer(start, most.min(1))?, Vec::new());
        while (bytes.len() as u64) < most && !bytes.last().copied().is_some_and(&is_last) {
            let next = start.moved(bytes.len() as i128);
            self.memory.accessible(next, 1)?;
            bytes.push(self.known(self.memory.bytes(next, 1)[0])?);
        }
        self.spend(bytes.len() as u64 / 2)?;
        self.read_bytes(start, bytes.len() as u64).map(|_| bytes)
    }

    /// Without its final zero.
    pub(super) fn string(&mut self, start: &Value, most: u64) -> Step<Vec<u8>> {
        let mut bytes = self.scan(start, most, |byte| byte == 0)?;
        bytes.pop_if(|last| *last == 0);
        Ok(bytes)
    }

    pub(super) fn copy(&mut self, target: &Value, source: &Value, size: u64, may_overlap: bool) -> Step<Value> {
        let (to, from) = (self.buffer(target, size)?, self.buffer(source, size)?);
        unless(!may_overlap && overlap(to, size, from, size), Rule::OverlappingCopy)?;
        let mut bytes = self.read_bytes(from, size)?;
        let declared_type = |pointer| self.memory.accessible(pointer, 0).map(|(_, object)| object.declared_as);
        if let (None, Some(ty)) = (declared_type(to)?, declared_type(from)?) {
            self.assign_types(&mut bytes, ty, from.offset as u64)?;
        }
        self.write_bytes(to, &bytes).map(|()| target.clone())
    }

    pub(super) fn memset(&mut self, target: &Value, byte: u8, size: u64) -> Step<Value> {
        let to = self.buffer(target, size)?;
        self.write_bytes(to, &vec![Byte::known(byte); size as usize]).map(|()| target.clone())
    }

    pub(super) fn memcmp(&mut self, left: &Value, right: &Value, size: u64) -> Step<Value> {
        let left = self.read_bytes(self.buffer(left, size)?, size)?;
        let right = self.read_bytes(self.buffer(right, size)?, size)?;
        for (left, right) in left.into_iter().zip(right) {
            // One address has the same bytes wherever it is stored.
            if left.known == 0 && left.has_same_content(&right) && self.memory.rule_against(left) == Rule::Address {
                continue;
            }
            let order = self.known(left)?.cmp(&self.known(right)?);
            if order.is_ne() {
                if left.stored_as != TypeId::VOID {
                    self.relies_on(Choice::Representation);
                }
                return Ok(comparison(order));
            }
        }
        Ok(comparison(Ordering::Equal))
    }

    pub(super) fn strncmp(&mut self, left: &Value, right: &Value, most: u64) -> Step<Value> {
        Ok(comparison(self.string(left, most)?.cmp(&self.string(right, most)?)))
    }

    /// Without a `size`, it looks as far as the string goes.
    pub(super) fn find(&mut self, start: &Value, wanted: u8, size: Option<u64>) -> Step<Value> {
        let bytes = match size {
            Some(size) => self.scan(start, size, |byte| byte == wanted)?,
            None => self.scan(start, u64::MAX, |byte| byte == 0)?,
        };
        let (start, index) = (self.pointer(start)?, bytes.iter().position(|byte| *byte == wanted));
        Ok(Value::Pointer(index.map_or(Pointer::NULL, |index| start.moved(index as i128))))
    }

    /// Copies to `skipped` bytes into the target. With a `size`, it writes exactly so many bytes, as `strncpy` does.
    pub(super) fn copy_string(
        &mut self,
        target: &Value,
        skipped: u64,
        source: &Value,
        size: Option<u64>,
    ) -> Step<Value> {
        let read = self.scan(source, size.unwrap_or(u64::MAX), |byte| byte == 0)?;
        let size = size.unwrap_or(read.len() as u64);
        let to = self.buffer(target, skipped + size)?;
        unless(overlap(to, skipped + size, self.pointer(source)?, read.len() as u64), Rule::OverlappingCopy)?;
        let bytes: Vec<Byte> =
            read.into_iter().chain(std::iter::repeat(0)).take(size as usize).map(Byte::known).collect();
        self.write_bytes(to.moved(skipped.into()), &bytes).map(|()| target.clone())
    }
}
