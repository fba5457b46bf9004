//! `errno`, which any function may set unless C says how it does (C11 7.5p3).

use crate::semantics::machine::memory::Object;
use crate::semantics::machine::order::Effect;
use crate::semantics::machine::value::{Byte, Unknown};
use crate::semantics::machine::{Machine, Step};
use crate::semantics::routines::Routine;
use crate::semantics::rules::Rule;
use crate::semantics::types::TypeId;

const SIZE: u64 = 4;
const UNSPECIFIED: Byte = Byte::unknown(Unknown::Because(Rule::Errno));

impl Machine<'_> {
    pub(in crate::semantics::machine) fn start_errno(&mut self) -> Step<()> {
        self.errno =
            self.memory.add(Object { declared_as: Some(TypeId::INT), ..Object::untyped(SIZE) }, SIZE, false)?;
        self.set_errno(0)
    }

    pub(super) fn set_errno(&mut self, number: i32) -> Step<()> {
        self.write_bytes(self.errno, &number.to_le_bytes().map(Byte::known))
    }

    pub(super) fn disturb_errno(&mut self, routine: Routine) -> Step<()> {
        match routine {
            Routine::ErrnoLocation | Routine::BuiltIn(_) => Ok(()),
            Routine::Strtol | Routine::Strtoll | Routine::Strtoul | Routine::Strtoull => Ok(()),
            _ => self.forget_errno(),
        }
    }

    pub(super) fn forget_errno(&mut self) -> Step<()> {
        self.memory.bytes_mut(self.errno, SIZE).fill(UNSPECIFIED);
        self.note_access(self.errno, 0..8 * SIZE, Effect::Clobber)
    }
}
