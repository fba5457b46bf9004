//! Numbers from text, the classes of characters, and absolute values.

use super::super::builder::Builder;
use super::super::features::Ingredient;
use super::super::types::{INT, LLONG, LONG, ULONG};

/// Just inside and outside of 32 and 64 bits, each with its base.
const LIMITS: [(&str, u32); 8] = [
    ("2147483648", 10),
    ("4294967296", 10),
    ("9223372036854775807", 10),
    ("9223372036854775808", 10),
    ("8000000000000000", 16),
    ("ffffffffffffffff", 16),
    ("1y2p0ij32e8e8", 36),
    ("zzzzzzzzzzzzz", 36),
];

/// The ends of the ranges of the classes, what lies beside them, and `EOF`.
#[rustfmt::skip]
const BORDER_CHARACTERS: [&str; 28] = [
    "-1", "0", "8", "'\\t'", "'\\v'", "'\\r'", "14", "31", "' '", "'!'", "'/'", "'0'", "'9'", "':'", "'@'", "'A'", "'F'",
    "'G'", "'Z'", "91", "'`'", "'a'", "'f'", "'z'", "'~'", "127", "128", "255",
];

impl Builder<'_> {
    /// Seven characters at most, so that `atoi` cannot overflow.
    fn numeral(&mut self, base: u32) -> Vec<&'static str> {
        let mut characters = Vec::new();
        characters.extend(self.pick(&[None, None, None, Some(" "), Some("\\t")]));
        characters.extend(self.pick(&[None, None, Some("-"), Some("-"), Some("+")]));
        if self.chance(if matches!(base, 0 | 16) { 60 } else { 15 }) {
            characters.extend(self.pick::<&[&str]>(&[&["0"], &["0", "x"], &["0", "X"]]));
        }
        let digits = ["0", "1", "1", "2", "7", "8", "9", "a", "F", "g", "z"];
        let reach = if base > 10 || self.chance(25) { digits.len() } else { 7 };
        for _ in 0..self.pick(&[0, 1, 1, 2, 2, 2]) {
            characters.push(self.pick(&digits[..reach]));
        }
        characters.extend(self.pick(&[None, None, None, Some(" "), Some("-"), Some("x"), Some("5")]));
        characters
    }

    pub fn number_from_text(&mut self) {
        let function = self.function_of(Ingredient::NumberParsing);
        let ty = match function {
            "atoi" => INT,
            "strtoul" => ULONG,
            "strtoll" => LLONG,
            _ => LONG,
        };
        let others = ["0", "9", "-", " ", "x", "\\0"];
        if function.starts_with("ato") {
            let numeral = self.numeral(10);
            let text = self.declare_text(&numeral, &others);
            return drop(declare!(self, ty, "{}({text})", self.library(ty.name, function, "const char *")));
        }
        let (text, base) = if self.chance(15) {
            let ((digits, base), name) = (self.pick(&LIMITS), self.name("text"));
            emit!(self, "char {name}[] = \"{}{digits}\";", self.pick(&["", "-"]));
            (name, base)
        } else {
            let base = self.pick(&[0, 0, 0, 2, 8, 10, 10, 11, 16, 16, 36]);
            let numeral = self.numeral(base);
            (self.declare_text(&numeral, &others), base)
        };
        let function = self.library(ty.name, function, "const char *, char **, int");
        if self.chance(40) {
            return drop(declare!(self, ty, "{function}({text}, 0, {base})"));
        }
        let end = self.name("end");
        emit!(self, "char *{end} = 0;");
        declare!(self, ty, "{function}({text}, &{end}, {base})");
        declare!(self, INT, "{end} - {text}");
    }

    pub fn character_class(&mut self) {
        let function = self.function_of(Ingredient::Ctype);
        let character = match self.number(0..=2) {
            0 => self.edge(&BORDER_CHARACTERS),
            _ => format!("{} & {}", self.operand(), self.pick(&[127, 255])),
        };
        let character = self.declare(INT, &character).text;
        // A class may answer with any number but zero.
        let truth = if function.starts_with("is") { " != 0" } else { "" };
        declare!(self, INT, "{}({character}){truth}", self.library("int", function, "int"));
    }

    pub fn absolute_value(&mut self) {
        let function = self.function_of(Ingredient::AbsoluteValues);
        let (ty, largest) = match function {
            "abs" => (INT, "__INT_MAX__"),
            "labs" => (LONG, "__LONG_MAX__"),
            _ => (LLONG, "__LONG_LONG_MAX__"),
        };
        let argument = self.argument(&["0", "-1", "-128", "-2147483647", "-2147483648LL", "-4294967297LL", "255u"]);
        let (argument, result) = (self.declare(ty, &argument).text, self.declare(ty, "0").text);
        let function = self.library(ty.name, function, ty.name);
        self.guarded(&format!("{argument} >= -{largest}"), &format!("{result} = {function}({argument});"));
    }
}
