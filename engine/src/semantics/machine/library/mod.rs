//! The C library and the compilers' built-ins, as the standard and GCC's manual promise them and no further.

mod characters;
mod errno;
mod heap;
mod math;
mod numbers;
mod parsing;
mod printing;
mod sorting;
mod strings;

use super::calls::Argument;
use super::places::{Lvalue, Way};
use super::value::{Pointer, Value};
use super::{Halt, Machine, Step, unless};
use crate::semantics::answer::Ending;
use crate::semantics::routines::{BuiltIn, Routine};
use crate::semantics::rules::Rule;
use crate::semantics::types::TypeId;

impl Machine<'_> {
    /// The arguments have been checked against the routine's prototype.
    pub(super) fn call_library(&mut self, routine: Routine, arguments: &[Argument], result: TypeId) -> Step<Value> {
        let values: Vec<&Value> = arguments.iter().map(|(value, _)| value).collect();
        self.disturb_errno(routine)?;
        match (routine, &values[..]) {
            (Routine::ErrnoLocation, _) => Ok(Value::Pointer(self.errno)),
            (Routine::Abort, _) => Err(Ending::Aborts.into()),
            (Routine::Exit, [status]) => Err(Ending::Exits((self.integer(status)? as u8).into()).into()),
            (Routine::AssertFail, [_, file, line, _]) => {
                let (file, line) = (self.string(file, u64::MAX)?.into(), self.size(line)? as usize);
                Err(Ending::FailsAssertion { file, line }.into())
            }

            (Routine::Malloc, [size]) => self.allocate(self.size(size)?).map(Value::Pointer),
            (Routine::Calloc, [count, size]) => self.calloc(self.size(count)?.saturating_mul(self.size(size)?)),
            (Routine::Realloc, [block, size]) => self.realloc(self.pointer(block)?, self.size(size)?),
            (Routine::Free, [block]) => self.free(self.pointer(block)?).map(|()| Value::Nothing),
            (Routine::Alloca, [size]) => self.alloca(self.size(size)?),

            (Routine::String(routine), values) => self.call_string_routine(routine, values),
            (Routine::Character(routine), [character]) => characters::call(routine, self.integer(character)?),
            (Routine::Math(routine, _), _) => self.call_math_routine(routine, arguments, result),

            (Routine::Qsort, [_, count, size, _]) => {
                self.qsort(&arguments[0], self.size(count)?, self.size(size)?, &arguments[3]).map(|()| Value::Nothing)
            }
            (Routine::Bsearch, [_, _, count, size, _]) => {
                self.bsearch(&arguments[0], &arguments[1], self.size(count)?, self.size(size)?, &arguments[4])
            }

            (Routine::Printf, [format, ..]) => self.printf(format, &arguments[1..]),
            (Routine::Sprintf, [target, format, ..]) => self.sprintf(target, None, format, &arguments[2..]),
            (Routine::Snprintf, [target, size, format, ..]) => {
                self.sprintf(target, Some(self.size(size)?), format, &arguments[3..])
            }
            (Routine::Vprintf, [format, list]) => {
                self.remaining_arguments(list).and_then(|rest| self.printf(format, &rest))
            }
            (Routine::Vsprintf, [target, format, list]) => {
                self.remaining_arguments(list).and_then(|rest| self.sprintf(target, None, format, &rest))
            }
            (Routine::Vsnprintf, [target, size, format, list]) => {
                let rest = self.remaining_arguments(list)?;
                self.sprintf(target, Some(self.size(size)?), format, &rest)
            }
            (Routine::Puts, [string]) => self.puts(string),
            (Routine::Putchar, [byte]) => self.putchar(self.integer(byte)? as u8),

            (Routine::Abs | Routine::Labs | Routine::Llabs, [number]) => self.absolute(self.integer(number)?, result),
            (Routine::Div | Routine::Ldiv | Routine::Lldiv, [left, right]) => {
                self.divide(self.integer(left)?, self.integer(right)?, arguments[0].1, result)
            }
            (Routine::Ffs | Routine::Ffsl | Routine::Ffsll, [number]) => {
                let number = self.integer(number)?;
                Ok(Value::Integer(if number == 0 { 0 } else { i128::from(number.trailing_zeros()) + 1 }))
            }

            (Routine::Atoi | Routine::Atol | Routine::Atoll, [string]) => self.atoi(string, result),
            (Routine::Strtol | Routine::Strtoll | Routine::Strtoul | Routine::Strtoull, [string, _, base]) => {
                self.strtol(string, &arguments[1], self.integer(base)?, result)
            }

            (Routine::BuiltIn(BuiltIn::Trap), _) => Err(Ending::Traps.into()),
            (Routine::BuiltIn(BuiltIn::Unreachable), _) => Err(Rule::Unreachable.into()),
            (Routine::BuiltIn(BuiltIn::Expect), [value, _]) => Ok((*value).clone()),
            (Routine::BuiltIn(BuiltIn::Prefetch), _) => Ok(Value::Nothing),
            (Routine::BuiltIn(BuiltIn::VaStart), [list]) => self.start_arguments(list).map(|()| Value::Nothing),
            (Routine::BuiltIn(BuiltIn::VaCopy), [list, source]) => {
                self.copy_arguments(list, source).map(|()| Value::Nothing)
            }
            (Routine::BuiltIn(BuiltIn::VaEnd), [list]) => self.end_arguments(list).map(|()| Value::Nothing),
            (Routine::BuiltIn(built_in), _) => self.compute_built_in(built_in, arguments, result),
            _ => Err(Halt::Breaks(Rule::LibraryType)),
        }
    }

    /// Stores a result where an argument points, and returns the value that the object then has.
    fn store_through(&mut self, (pointer, ty): &Argument, value: Value) -> Step<Value> {
        let (pointer, ty) = (self.pointer(pointer)?, self.types.pointee(*ty).unwrap_or(TypeId::VOID));
        self.check_alignment(pointer, ty)?;
        let way = Way { is_indirect: true, ..Way::default() };
        self.store(&Lvalue { way, ..Lvalue::of(pointer, ty) }, value, self.footprint.mark())
    }

    fn size(&self, value: &Value) -> Step<u64> {
        Ok(self.integer(value)? as u64)
    }

    /// The library needs a valid pointer even for no bytes at all.
    fn buffer(&self, value: &Value, size: u64) -> Step<Pointer> {
        let pointer = self.pointer(value)?;
        unless(pointer.is_null() && size == 0, Rule::NullArgument)?;
        self.memory.accessible(pointer, size)?;
        Ok(pointer)
    }
}
