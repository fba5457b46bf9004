//! String literals and character constants, narrow and wide.

use super::builder::Builder;
use super::types::{INT, UINT};

const LONGEST: u32 = 4;

impl Builder<'_> {
    pub fn string_literal(&mut self) {
        match self.number(0..=4) {
            0 => self.rows_of_characters(),
            1 => self.wide_literal("L", "__WCHAR_TYPE__", &["\\0", "\\377", "\\n", "\\177"]),
            2 => {
                let constant = self.pick(&["'\\377'", "'\\x80'", "'\\0'", "'\\''", "L'\\xff'"]);
                let (operator, operand) = (self.pick(&["<", "==", "^", ">"]), self.operand());
                self.keep(&format!("{constant} {operator} {operand}"));
            }
            _ => self.narrow_literal(),
        }
    }

    /// The literal, perhaps in adjacent parts, and its number of elements.
    fn literal(&mut self, prefix: &str, special: &[&str]) -> (String, u32) {
        let (mut text, length) = (format!("{prefix}\""), self.number(1..=LONGEST));
        for position in 1..=length {
            let character = if self.chance(60) { self.pick(special) } else { self.pick(&["a", "1", "7", "f"]) };
            text += character;
            // A short numeric escape would take in a digit after it.
            if position < length && (character.starts_with("\\x") || character == "\\0" || self.chance(15)) {
                text += &format!("\" {}\"", self.pick(&[prefix, ""]));
            }
        }
        (text + "\"", length + 1)
    }

    fn narrow_literal(&mut self) {
        let escapes = ["\\0", "\\000", "\\101", "\\377", "\\x80", "\\x7", "\\n", "\\\\", "\\\"", "\\a", "\\?", "\\v"];
        let ((literal, size), name) = (self.literal("", &escapes), self.name("text"));
        let (element, spare) = (self.pick(&["char", "unsigned char", "signed char"]), self.number(0..=2));
        let (array, size) = match self.number(0..=4) {
            0 => (literal, size),
            1 => {
                emit!(self, "const char *{name} = {literal};");
                return drop(declare!(self, INT, "{name}[{}]", self.any_index(size)));
            }
            2 => {
                emit!(self, "{element} {name}[] = {{{literal}}};");
                (name, size)
            }
            // Without a spare element, the zero at the end is left out.
            _ => {
                emit!(self, "{element} {name}[{}] = {literal};", size - 1 + spare);
                (name, size - 1 + spare)
            }
        };
        declare!(self, UINT, "sizeof({array})");
        declare!(self, INT, "{array}[{}]", self.any_index(size));
    }

    pub fn unicode_literal(&mut self) {
        let (prefix, element) =
            self.pick(&[("L", "__WCHAR_TYPE__"), ("u", "__CHAR16_TYPE__"), ("U", "__CHAR32_TYPE__")]);
        if self.chance(25) {
            declare!(self, INT, "{prefix}'\\uffe0' > {}", self.operand());
        }
        self.wide_literal(prefix, element, &["\\0", "\\377", "\\u00e9", "\\u20ac", "\\uffe0"]);
    }

    fn wide_literal(&mut self, prefix: &str, element: &str, special: &[&str]) {
        let (literal, size) = self.literal(prefix, special);
        let array = if self.chance(50) {
            literal
        } else {
            let name = self.name("text");
            emit!(self, "{element} {name}[] = {literal};");
            name
        };
        declare!(self, UINT, "sizeof({array})");
        declare!(self, INT, "{array}[{}]", self.any_index(size));
    }

    fn rows_of_characters(&mut self) {
        let (name, storage) = (self.name("lines"), self.pick(&["", "", "const "]));
        let rows = [self.characters().concat(), self.characters().concat()];
        emit!(self, "{storage}char {name}[3][{LONGEST}] = {{\"{}\", \"{}\"}};", rows[0], rows[1]);
        declare!(self, INT, "{name}[{}][{}]", self.any_index(3), self.any_index(LONGEST));
    }
}
