//! The C library and the compilers' built-ins, as the standard and GCC's manual promise them and no further.

mod heap;
mod numbers;
mod printing;
mod strings;

use super::calls::Argument;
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
        match (routine, &values[..]) {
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

            (Routine::Memcpy | Routine::Memmove, [target, source, size]) => {
                self.copy(target, source, self.size(size)?, routine == Routine::Memmove)
            }
            (Routine::Memset, [target, byte, size]) => self.memset(target, self.integer(byte)? as u8, self.size(size)?),
            (Routine::Memcmp, [left, right, size]) => self.memcmp(left, right, self.size(size)?),
            (Routine::Memchr, [bytes, byte, size]) => {
                self.find(bytes, self.integer(byte)? as u8, Some(self.size(size)?))
            }
            (Routine::Strchr, [string, byte]) => self.find(string, self.integer(byte)? as u8, None),
            (Routine::Strlen, [string]) => Ok(Value::Integer(self.string(string, u64::MAX)?.len() as i128)),
            (Routine::Strcmp, [left, right]) => self.strncmp(left, right, u64::MAX),
            (Routine::Strncmp, [left, right, most]) => self.strncmp(left, right, self.size(most)?),
            (Routine::Strcpy, [target, source]) => self.copy_string(target, 0, source, None),
            (Routine::Strncpy, [target, source, size]) => self.copy_string(target, 0, source, Some(self.size(size)?)),
            (Routine::Strcat, [target, source]) => {
                let length = self.string(target, u64::MAX)?.len();
                self.copy_string(target, length as u64, source, None)
            }

            (Routine::Printf, [format, ..]) => self.printf(format, &arguments[1..]),
            (Routine::Sprintf, [target, format, ..]) => self.sprintf(target, format, &arguments[2..]),
            (Routine::Puts, [string]) => self.puts(string),
            (Routine::Putchar, [byte]) => self.putchar(self.integer(byte)? as u8),

            (Routine::Abs | Routine::Labs | Routine::Llabs, [number]) => self.absolute(self.integer(number)?, result),
            (Routine::Fabs | Routine::Fabsf, [number]) => Ok(self.floating(self.float(number)?.abs(), result)),
            (Routine::Fmod | Routine::Fmodf, [left, right]) => {
                Ok(self.floating(self.float(left)? % self.float(right)?, result))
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
