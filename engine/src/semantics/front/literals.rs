//! Reads string literals as Clang spells them, and `long double` literals as the program does.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::iter::Peekable;
use std::str::Chars;

use crate::c::lexer::{Class, Token};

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

/// The bits of each double that a `long double` literal spells exactly, and that no other one is rounded to.
///
/// The tree cannot tell, since Clang has rounded each literal to its own format.
pub fn exact_long_doubles(tokens: &[Token]) -> BTreeSet<u64> {
    let (mut exact, mut rounded) = (BTreeSet::new(), BTreeSet::new());
    for token in tokens.iter().filter(|token| token.class == Class::Number) {
        let spelling = token.text().to_ascii_lowercase();
        let Some(number) = spelling.trim_end_matches(['i', 'j']).strip_suffix('l') else { continue };
        let number = number.trim_end_matches(['i', 'j']);
        let hexadecimal = number.strip_prefix("0x");
        let is_floating = hexadecimal.map_or(number.contains(['.', 'e']), |digits| digits.contains('p'));
        let Some(text) = CString::new(number).ok().filter(|_| is_floating) else { continue };
        // SAFETY: the text ends with a zero, and no pointer to its end is asked for.
        let value = unsafe { libc::strtod(text.as_ptr(), std::ptr::null_mut()) };
        let is_exact = match hexadecimal {
            Some(digits) => fits_a_double(&significant_digits(digits, 'p'), value),
            // No double has more digits than these.
            None => significant_digits(number, 'e') == significant_digits(&format!("{value:.800e}"), 'e'),
        };
        if is_exact { &mut exact } else { &mut rounded }.insert(value.to_bits());
    }
    &exact - &rounded
}

fn significant_digits(number: &str, exponent_mark: char) -> String {
    number.split(exponent_mark).next().unwrap_or_default().replace('.', "").trim_matches('0').to_owned()
}

fn fits_a_double(hexadecimal_digits: &str, nearest: f64) -> bool {
    let fits = |bits: u64| bits >> bits.trailing_zeros() < 1 << f64::MANTISSA_DIGITS;
    hexadecimal_digits.is_empty() || nearest.is_normal() && u64::from_str_radix(hexadecimal_digits, 16).is_ok_and(fits)
}
