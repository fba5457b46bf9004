//! `<string.h>`

use std::cmp::Ordering;

use bstr::ByteSlice;

use crate::semantics::answer::Choice;
use crate::semantics::machine::order::Effect;
use crate::semantics::machine::value::{Byte, Hidden, Pointer, Sign, Value};
use crate::semantics::machine::{Machine, Step, unless};
use crate::semantics::routines::StringRoutine;
use crate::semantics::rules::Rule;
use crate::semantics::types::TypeId;

fn overlap(one: Pointer, one_size: u64, other: Pointer, other_size: u64) -> bool {
    let start = one.offset.max(other.offset);
    one.target == other.target && start < (one.offset + one_size as i64).min(other.offset + other_size as i64)
}

fn comparison(order: Ordering) -> Value {
    match order {
        Ordering::Less => Value::Hidden(Hidden::Sign(Sign::Negative)),
        Ordering::Equal => Value::Integer(0),
        Ordering::Greater => Value::Hidden(Hidden::Sign(Sign::Positive)),
    }
}

/// How many bytes at the start of `text` are in the `set`, or how many are not.
fn span(text: &[u8], set: &[u8], are_in_it: bool) -> usize {
    text.iter().take_while(|byte| set.contains(byte) == are_in_it).count()
}

impl Machine<'_> {
    pub(super) fn call_string_routine(&mut self, routine: StringRoutine, values: &[&Value]) -> Step<Value> {
        use StringRoutine::*;
        // The `n` of those that have one. The others go as far as their strings do.
        let most = match (routine, values) {
            (Strnlen | Strndup, [_, most]) | (_, [_, _, most]) => self.size(most)?,
            _ => u64::MAX,
        };
        match (routine, values) {
            (Memcpy | Memmove, [target, source, _]) => self.copy(target, source, most, routine == Memmove),
            (Mempcpy, [target, source, _]) => {
                self.copy(target, source, most, false)?;
                self.pointer_into(target, Some(most as usize))
            }
            (Memset, [target, byte, _]) => self.memset(target, self.integer(byte)? as u8, most),
            (Memcmp, [left, right, _]) => self.memcmp(left, right, most),
            (Memchr, [bytes, wanted, _]) => {
                let wanted = self.integer(wanted)? as u8;
                let index = self.scan(bytes, most, |byte| byte == wanted)?.find_byte(wanted);
                self.pointer_into(bytes, index)
            }
            (Strlen | Strnlen, [string, ..]) => Ok(Value::Integer(self.string(string, most)?.len() as i128)),
            (Strcmp | Strncmp, [left, right, ..]) => {
                Ok(comparison(self.string(left, most)?.cmp(&self.string(right, most)?)))
            }
            (Strcasecmp | Strncasecmp, [left, right, ..]) => {
                let (left, right) = (self.string(left, most)?, self.string(right, most)?);
                Ok(comparison(left.to_ascii_lowercase().cmp(&right.to_ascii_lowercase())))
            }
            (Strcpy | Stpcpy | Strncpy | Strcat | Strncat, [target, source, ..]) => {
                self.copy_string(routine, target, source, most)
            }
            (Strdup | Strndup, [string, ..]) => self.duplicate(string, most),
            (Strchr | Strrchr, [string, wanted]) => {
                let (bytes, wanted) = (self.scan(string, most, |byte| byte == 0)?, self.integer(wanted)? as u8);
                self.pointer_into(
                    string,
                    if routine == Strchr { bytes.find_byte(wanted) } else { bytes.rfind_byte(wanted) },
                )
            }
            (Strstr | Strpbrk, [string, wanted]) => {
                let (text, wanted) = (self.string(string, most)?, self.string(wanted, most)?);
                self.pointer_into(string, if routine == Strstr { text.find(wanted) } else { text.find_byteset(wanted) })
            }
            (Strspn | Strcspn, [string, set]) => {
                let length = span(&self.string(string, most)?, &self.string(set, most)?, routine == Strspn);
                Ok(Value::Integer(length as i128))
            }
            (Strtok, [string, separators]) => self.next_token(string, separators),
            _ => Err(Rule::LibraryType.into()),
        }
    }

    /// Null without an index.
    fn pointer_into(&self, start: &Value, index: Option<usize>) -> Step<Value> {
        let start = self.pointer(start)?;
        Ok(Value::Pointer(index.map_or(Pointer::NULL, |index| start.moved(index as i128))))
    }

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

    fn copy(&mut self, target: &Value, source: &Value, size: u64, may_overlap: bool) -> Step<Value> {
        let (to, from) = (self.buffer(target, size)?, self.buffer(source, size)?);
        unless(!may_overlap && overlap(to, size, from, size), Rule::OverlappingCopy)?;
        let mut bytes = self.read_bytes(from, size)?;
        let declared_type = |pointer| self.memory.accessible(pointer, 0).map(|(_, object)| object.declared_as);
        if let (None, Some(ty)) = (declared_type(to)?, declared_type(from)?) {
            self.assign_types(&mut bytes, ty, from.offset as u64)?;
        }
        self.write_bytes(to, &bytes).map(|()| target.clone())
    }

    fn memset(&mut self, target: &Value, byte: u8, size: u64) -> Step<Value> {
        let to = self.buffer(target, size)?;
        self.write_bytes(to, &vec![Byte::known(byte); size as usize]).map(|()| target.clone())
    }

    fn memcmp(&mut self, left: &Value, right: &Value, size: u64) -> Step<Value> {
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

    /// It reads no more than `most` bytes of the source.
    fn copy_string(&mut self, routine: StringRoutine, target: &Value, source: &Value, most: u64) -> Step<Value> {
        let appends = matches!(routine, StringRoutine::Strcat | StringRoutine::Strncat);
        let skipped = if appends { self.string(target, u64::MAX)?.len() as u64 } else { 0 };
        let text = self.string(source, most)?;
        let with_its_zero = text.len() as u64 + 1;
        let size = if routine == StringRoutine::Strncpy { most } else { with_its_zero };
        let to = self.buffer(target, skipped + size)?;
        unless(overlap(to, skipped + size, self.pointer(source)?, with_its_zero.min(most)), Rule::OverlappingCopy)?;
        let bytes: Vec<Byte> =
            text.iter().copied().chain(std::iter::repeat(0)).take(size as usize).map(Byte::known).collect();
        self.write_bytes(to.moved(skipped.into()), &bytes)?;
        self.pointer_into(target, Some(if routine == StringRoutine::Stpcpy { text.len() } else { 0 }))
    }

    fn duplicate(&mut self, string: &Value, most: u64) -> Step<Value> {
        let bytes: Vec<Byte> = self.string(string, most)?.into_iter().chain([0]).map(Byte::known).collect();
        let block = self.allocate(bytes.len() as u64)?;
        if !block.is_null() {
            self.write_bytes(block, &bytes)?;
        }
        Ok(Value::Pointer(block))
    }

    fn next_token(&mut self, string: &Value, separators: &Value) -> Step<Value> {
        // Bits that the stream does not use stand for the place that `strtok` keeps, so that the order of calls counts.
        self.note_access(self.stream, 8..16, Effect::Write)?;
        let given = Some(self.pointer(string)?).filter(|given| !given.is_null());
        let rest = given.or(self.next_token).ok_or(Rule::NullArgument)?;
        let (text, separators) = (self.string(&Value::Pointer(rest), u64::MAX)?, self.string(separators, u64::MAX)?);
        let start = span(&text, &separators, true);
        let end = start + span(&text[start..], &separators, false);
        if end < text.len() {
            self.write_bytes(rest.moved(end as i128), &[Byte::known(0)])?;
        }
        self.next_token = Some(rest.moved(text.len().min(end + 1) as i128));
        self.pointer_into(&Value::Pointer(rest), (start < end).then_some(start))
    }
}
