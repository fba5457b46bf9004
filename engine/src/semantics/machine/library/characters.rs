//! `<ctype.h>`, in the "C" locale.

use crate::semantics::machine::value::Value;
use crate::semantics::machine::{Step, unless};
use crate::semantics::routines::CharacterRoutine;
use crate::semantics::rules::Rule;

const EOF: i128 = -1;

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn call(routine: CharacterRoutine, character: i128) -> Step<Value> {
    unless(!(EOF..=u8::MAX.into()).contains(&character), Rule::LibraryArgument)?;
    // `EOF` becomes 255, which is in no class either.
    let byte = character as u8;
    Ok(Value::nonzero_if(match routine {
        CharacterRoutine::Tolower | CharacterRoutine::Toupper if character == EOF => return Ok(Value::Integer(EOF)),
        CharacterRoutine::Tolower => return Ok(Value::Integer(byte.to_ascii_lowercase().into())),
        CharacterRoutine::Toupper => return Ok(Value::Integer(byte.to_ascii_uppercase().into())),
        CharacterRoutine::Isalnum => byte.is_ascii_alphanumeric(),
        CharacterRoutine::Isalpha => byte.is_ascii_alphabetic(),
        CharacterRoutine::Isblank => matches!(byte, b' ' | b'\t'),
        CharacterRoutine::Iscntrl => byte.is_ascii_control(),
        CharacterRoutine::Isdigit => byte.is_ascii_digit(),
        CharacterRoutine::Isgraph => byte.is_ascii_graphic(),
        CharacterRoutine::Islower => byte.is_ascii_lowercase(),
        CharacterRoutine::Isprint => byte.is_ascii_graphic() || byte == b' ',
        CharacterRoutine::Ispunct => byte.is_ascii_punctuation(),
        CharacterRoutine::Isspace => is_space(byte),
        CharacterRoutine::Isupper => byte.is_ascii_uppercase(),
        CharacterRoutine::Isxdigit => byte.is_ascii_hexdigit(),
    }))
}
