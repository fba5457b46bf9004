//! `strtol`, `atoi` and their kin.

use super::characters::is_space;
use crate::semantics::machine::calls::Argument;
use crate::semantics::machine::value::Value;
use crate::semantics::machine::{Machine, Step, unless};
use crate::semantics::rules::Rule;
use crate::semantics::types::TypeId;

/// The number that a text starts with, and the index of its end. One that is huge is held back, beyond every type.
fn number_in(text: &[u8], base: u32) -> Option<(i128, usize)> {
    let rest = &text[text.iter().take_while(|byte| is_space(**byte)).count()..];
    let (sign, rest) = match rest {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let (base, rest) = match (base, rest) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => (16, &rest[2..]),
        (0, [b'0', ..]) => (8, rest),
        (0, _) => (10, rest),
        _ => (base, rest),
    };
    let digits: Vec<u32> = rest.iter().map_while(|byte| char::from(*byte).to_digit(base)).collect();
    let append = |number: i128, digit: &u32| number.saturating_mul(base.into()).saturating_add((*digit).into());
    (!digits.is_empty()).then(|| (sign * digits.iter().fold(0, append), text.len() - rest.len() + digits.len()))
}

impl Machine<'_> {
    pub(super) fn atoi(&mut self, string: &Value, ty: TypeId) -> Step<Value> {
        let (number, _) = number_in(&self.string(string, u64::MAX)?, 10).unwrap_or_default();
        unless(!self.integer_type(ty)?.holds(number), Rule::LibraryArgument)?;
        Ok(Value::Integer(number))
    }

    pub(super) fn strtol(&mut self, string: &Value, end: &Argument, base: i128, ty: TypeId) -> Step<Value> {
        unless(!matches!(base, 0 | 2..=36), Rule::LibraryArgument)?;
        let found = number_in(&self.string(string, u64::MAX)?, base as u32);
        if found.is_none() {
            // POSIX allows `EINVAL`.
            self.forget_errno()?;
        }
        let ((number, length), integer) = (found.unwrap_or_default(), self.integer_type(ty)?);
        if self.is_not_null(self.pointer(&end.0)?)? {
            self.store_through(end, Value::Pointer(self.pointer(string)?.moved(length as i128)))?;
        }
        if integer.holds(if integer.is_signed { number } else { number.abs() }) {
            return Ok(Value::wrapped(number, integer));
        }
        self.set_errno(libc::ERANGE)?;
        let end_of_signed = 1 << (integer.width() - 1);
        Ok(Value::wrapped(
            if integer.is_signed { number.clamp(-end_of_signed, end_of_signed - 1) } else { -1 },
            integer,
        ))
    }
}
