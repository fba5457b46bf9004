//! `malloc` and its kin.

use crate::semantics::answer::Choice;
use crate::semantics::machine::access::LIFE;
use crate::semantics::machine::memory::Object;
use crate::semantics::machine::order::Effect;
use crate::semantics::machine::value::{Byte, ObjectId, Pointer, Value};
use crate::semantics::machine::{Machine, Step, unless};
use crate::semantics::rules::Rule;

/// That of `max_align_t`.
const ALIGNMENT: u64 = 16;

impl Machine<'_> {
    pub(super) fn allocate(&mut self, size: u64) -> Step<Pointer> {
        unless(size == 0, Rule::EmptyAllocation)?;
        self.allocations += 1;
        if self.failing_allocations.contains(&(self.allocations - 1)) {
            return Ok(Pointer::NULL);
        }
        self.relies_on(Choice::AllocationsSucceed);
        let block = self.memory.add(Object::untyped(ALIGNMENT), size, true)?;
        self.spend_on_bytes(size).map(|()| block)
    }

    pub(super) fn calloc(&mut self, size: u64) -> Step<Value> {
        let block = self.allocate(size)?;
        self.memory.bytes_mut(block, size).fill(Byte::known(0));
        Ok(Value::Pointer(block))
    }

    /// The block always moves, since a program may not rely on its staying.
    pub(super) fn realloc(&mut self, old: Pointer, size: u64) -> Step<Value> {
        let old_size = self.block_at(old)?.map_or(0, |(_, size)| size);
        let new = self.allocate(size)?;
        if !new.is_null() {
            let kept = self.memory.bytes(old, old_size.min(size)).to_vec();
            self.memory.bytes_mut(new, kept.len() as u64).copy_from_slice(&kept);
            self.free(old)?;
        }
        Ok(Value::Pointer(new))
    }

    pub(super) fn free(&mut self, pointer: Pointer) -> Step<()> {
        if let Some((id, size)) = self.block_at(pointer)? {
            self.note_access(pointer, 0..8 * size, Effect::Write)?;
            self.footprint.add(id, LIFE, Effect::Write);
            self.memory.remove(id);
        }
        Ok(())
    }

    /// The block that may be freed through `pointer`, and its size. `None` for null.
    fn block_at(&self, pointer: Pointer) -> Step<Option<(ObjectId, u64)>> {
        if pointer.is_null() {
            return Ok(None);
        }
        let id = pointer.object().filter(|id| id.is_allocated && pointer.offset == 0).ok_or(Rule::InvalidFree)?;
        Ok(Some((id, self.memory.get(id).ok_or(Rule::DoubleFree)?.size() as u64)))
    }

    pub(super) fn alloca(&mut self, size: u64) -> Step<Value> {
        unless(size == 0, Rule::EmptyAllocation)?;
        let block = self.memory.add(Object::untyped(ALIGNMENT), size, false)?;
        self.frame()?.blocks.extend(block.object());
        self.spend_on_bytes(size).map(|()| Value::Pointer(block))
    }
}
