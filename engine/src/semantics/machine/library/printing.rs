//! `printf` and its kin. The text itself is made by the machine's C library, one checked conversion at a time.

use std::ffi::{CString, c_int, c_longlong};
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::semantics::MOST_BYTES;
use crate::semantics::answer::Choice;
use crate::semantics::machine::calls::Argument;
use crate::semantics::machine::order::Effect;
use crate::semantics::machine::value::{Byte, Hidden, Unknown, Value};
use crate::semantics::machine::{Halt, Machine, Step, unless};
use crate::semantics::rules::Rule;
use crate::semantics::types::{Type, TypeId};

/// C promises no more for one conversion.
const LONGEST_CONVERSION: usize = 4095;

static CONVERSION: LazyLock<Regex> = LazyLock::new(|| {
    let parts = r"(?<flags>[-+ #0]*)(?<width>\*|\d*)(?:\.(?<precision>\*|\d*))?(?<length>hh|ll|[hljztL]?)(?<letter>.?)";
    Regex::new(&format!("(?s-u)%{parts}")).unwrap()
});

enum Printed {
    Int(c_int),
    LongLong(c_longlong),
    Double(f64),
    Text(CString),
}

impl Machine<'_> {
    pub(super) fn printf(&mut self, format: &Value, arguments: &[Argument]) -> Step<Value> {
        let text = self.formatted(format, arguments)?;
        self.print(&text).map(|()| Value::Integer(text.len() as i128))
    }

    /// With a `size`, it writes no more bytes than that, as `snprintf` does.
    pub(super) fn sprintf(
        &mut self,
        target: &Value,
        size: Option<u64>,
        format: &Value,
        arguments: &[Argument],
    ) -> Step<Value> {
        let (text, to) = (self.formatted(format, arguments)?, self.pointer(target)?);
        let is_in_the_target = |value: &Value| matches!(value, Value::Pointer(from) if from.target == to.target);
        if is_in_the_target(format) || arguments.iter().any(|(value, _)| is_in_the_target(value)) {
            return Err(Halt::Unsupported("a sprintf whose argument lies in the same object as its target".into()));
        }
        if let Some(most) = size.unwrap_or(u64::MAX).checked_sub(1) {
            let bytes: Vec<Byte> = text.iter().copied().take(most as usize).chain([0]).map(Byte::known).collect();
            self.write_bytes(to, &bytes)?;
            if size.is_some_and(|size| self.memory.accessible(to, size).is_err()) {
                return Err(Halt::Unsupported(
                    "a snprintf whose size exceeds its target, which some libraries refuse".into(),
                ));
            }
        }
        Ok(Value::Integer(text.len() as i128))
    }

    pub(super) fn puts(&mut self, string: &Value) -> Step<Value> {
        let line = [self.string(string, u64::MAX)?, b"\n".to_vec()].concat();
        self.print(&line).map(|()| Value::Hidden(Hidden::Byte(Byte::unknown(Unknown::Because(Rule::ResultOfPuts)))))
    }

    pub(super) fn putchar(&mut self, byte: u8) -> Step<Value> {
        self.print(&[byte]).map(|()| Value::Integer(byte.into()))
    }

    fn print(&mut self, text: &[u8]) -> Step<()> {
        self.relies_on(Choice::PrintingSucceeds);
        self.output.extend(text);
        if self.output.len() as u64 > MOST_BYTES {
            return Err(Halt::Exceeds(format!("it prints more than {} MiB", MOST_BYTES >> 20)));
        }
        self.note_access(self.stream, 0..8, Effect::Write)
    }

    fn formatted(&mut self, format: &Value, arguments: &[Argument]) -> Step<Vec<u8>> {
        let format = self.string(format, u64::MAX)?;
        let (mut text, mut copied, mut arguments) = (Vec::new(), 0, arguments.iter());
        for conversion in CONVERSION.captures_iter(&format) {
            let whole = conversion.get_match();
            text.extend(&format[copied..whole.start()]);
            text.extend(if whole.as_bytes() == b"%%" {
                vec![b'%']
            } else {
                self.converted(&conversion, &mut arguments)?
            });
            copied = whole.end();
            self.spend(32)?;
        }
        text.extend(&format[copied..]);
        self.spend_on_bytes(text.len() as u64).map(|()| text)
    }

    fn converted(&mut self, conversion: &Captures, arguments: &mut std::slice::Iter<Argument>) -> Step<Vec<u8>> {
        let part = |name| conversion.name(name).map(|found| String::from_utf8_lossy(found.as_bytes()));
        let mut number = |digits: Option<std::borrow::Cow<str>>| match digits.as_deref() {
            Some("*") => {
                let argument =
                    arguments.next().filter(|it| self.may_be_taken_as(it, TypeId::INT)).ok_or(Rule::Format)?;
                self.integer(&argument.0).map(Some)
            }
            digits => Ok(digits.map(|digits| if digits.is_empty() { 0 } else { digits.parse().unwrap_or(i128::MAX) })),
        };
        let width = number(part("width"))?.unwrap_or(0);
        let precision = number(part("precision"))?.filter(|precision| *precision >= 0);
        let [flags, length, letter] = ["flags", "length", "letter"].map(|name| part(name).unwrap_or_default());
        let (value, ty) = arguments.next().ok_or(Rule::Format)?;
        let is_of_bytes = self.types.pointee(*ty).is_some_and(|it| self.types.is_void_or_character(it));
        let size = self.types.integer(*ty).map(|integer| integer.size());
        let size_for_length = match &*length {
            "l" | "z" | "t" => self.pointer_size(),
            "ll" | "j" => 8,
            _ => 4,
        };
        let floating_type = if length == "L" { Type::LongDouble } else { Type::Double };
        let printed = match (&*letter, &*length) {
            // The sign may differ from the format's, which C does not allow but every library does.
            ("d" | "i" | "o" | "u" | "x" | "X", "" | "h" | "hh" | "l" | "ll" | "j" | "z" | "t") | ("c", "")
                if size == Some(size_for_length) =>
            {
                let number = self.integer(value)?;
                if size_for_length == 4 {
                    Printed::Int(number as c_int)
                } else {
                    Printed::LongLong(number as c_longlong)
                }
            }
            ("a" | "A", "" | "l") | ("e" | "E" | "f" | "F" | "g" | "G", "" | "l" | "L")
                if self.types[*ty] == floating_type =>
            {
                unless(self.float(value)?.is_nan(), Rule::NanBits)?;
                Printed::Double(self.float(value)?)
            }
            ("s", "") if is_of_bytes => {
                let text = self.string(value, precision.map_or(u64::MAX, |precision| precision as u64))?;
                Printed::Text(CString::new(text).unwrap_or_default())
            }
            ("p", "") if is_of_bytes => return Err(Rule::Address.into()),
            ("n" | "m" | "$" | "'", _) | (_, "L") | ("c" | "s", "l") => return Err(too_unusual(conversion)),
            _ => return Err(Rule::Format.into()),
        };
        if width.abs().max(precision.unwrap_or(0)) > LONGEST_CONVERSION as i128 {
            return Err(too_unusual(conversion));
        }
        let width = if width == 0 { String::new() } else { width.to_string() };
        let precision = precision.map_or(String::new(), |precision| format!(".{precision}"));
        let length = match printed {
            Printed::LongLong(_) => "ll",
            _ if length.starts_with('h') => &length,
            _ => "",
        };
        snprintf(&format!("%{flags}{width}{precision}{length}{letter}"), &printed)
            .ok_or_else(|| too_unusual(conversion))
    }
}

fn too_unusual(conversion: &Captures) -> Halt {
    Halt::Unsupported(format!("the format `{}`", conversion[0].escape_ascii()))
}

/// `None` if the text is too long.
fn snprintf(conversion: &str, printed: &Printed) -> Option<Vec<u8>> {
    let (conversion, mut text) = (CString::new(conversion).ok()?, vec![0_u8; LONGEST_CONVERSION + 1]);
    let (buffer, size, format) = (text.as_mut_ptr().cast(), text.len(), conversion.as_ptr());
    // SAFETY: the format is one conversion that reads an argument of the type given here, and the buffer has that size.
    let length = unsafe {
        match printed {
            Printed::Int(number) => libc::snprintf(buffer, size, format, *number),
            Printed::LongLong(number) => libc::snprintf(buffer, size, format, *number),
            Printed::Double(number) => libc::snprintf(buffer, size, format, *number),
            Printed::Text(string) => libc::snprintf(buffer, size, format, string.as_ptr()),
        }
    };
    text.truncate(usize::try_from(length).ok().filter(|length| *length < size)?);
    Some(text)
}
