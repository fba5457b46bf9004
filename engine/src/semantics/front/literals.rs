//! Reads a string literal as Clang spells it.

use std::iter::Peekable;
use std::str::Chars;

/// Its bytes without the final zero. Each element has `unit` of them.
pub fn bytes_of(spelling: &str, unit: usize) -> Option<Vec<u8>> {
    let (_, quoted) = spelling.split_once('"')?;
    let mut characters = quoted.strip_suffix('"')?.chars().peekable();
    let mut bytes = Vec::new();
    while let Some(character) = characters.next() {
        let code = match character {
            // Clang ends the literal and starts another, so that a hexadecimal escape does not run on.
            '"' => continue,
            '\\' => escaped(&mut characters)?,
            plain => plain.into(),
        };
        match (unit, char::from_u32(code)) {
            (2, Some(character)) => {
                bytes.extend(character.encode_utf16(&mut [0; 2]).iter().flat_map(|half| half.to_le_bytes()));
            }
            _ => bytes.extend(code.to_le_bytes().get(..unit)?),
        }
    }
    Some(bytes)
}

fn escaped(characters: &mut Peekable<Chars>) -> Option<u32> {
    let (radix, most_digits) = match characters.next_if(|it| !it.is_digit(8)) {
        None => (8, 3),
        Some('x') => (16, 8),
        Some('u') => (16, 4),
        Some('U') => (16, 8),
        Some('a') => return Some(7),
        Some('b') => return Some(8),
        Some('t') => return Some(9),
        Some('n') => return Some(10),
        Some('v') => return Some(11),
        Some('f') => return Some(12),
        Some('r') => return Some(13),
        Some(itself @ ('\\' | '"' | '\'')) => return Some(itself.into()),
        Some(_) => return None,
    };
    let digits: String = std::iter::from_fn(|| characters.next_if(|it| it.is_digit(radix))).take(most_digits).collect();
    u32::from_str_radix(&digits, radix).ok()
}
