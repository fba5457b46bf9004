//! Strings, and the functions on them. They are short, since bounded analyzers must unwind a loop for each character.

use super::super::builder::Builder;
use super::super::features::Ingredient;
use super::super::types::{INT, UINT};
use super::SIZE;

/// As they stand in a literal. They are few, so that two strings often have some in common.
const CHARACTERS: [&str; 14] = ["a", "a", "a", "b", "b", "c", "A", "B", "Z", "_", " ", "\\n", "\\200", "\\377"];
const ZERO: &str = "\\000";
const LONGEST: u32 = 4;

/// An array of `char` whose last element is zero.
pub(super) struct Text {
    pub name: String,
    characters: Vec<&'static str>,
}

impl Text {
    fn size(&self) -> u32 {
        self.characters.len() as u32 + 1
    }
}

impl Builder<'_> {
    pub fn characters(&mut self) -> Vec<&'static str> {
        let length = self.number(0..=LONGEST).max(self.number(0..=LONGEST));
        (0..length).map(|_| if self.chance(7) { ZERO } else { self.pick(&CHARACTERS) }).collect()
    }

    /// Declares an array with these characters, one of which may then be replaced by one of `others`.
    pub(super) fn declare_text(&mut self, characters: &[&str], others: &[&str]) -> String {
        let name = self.name("text");
        emit!(self, "char {name}[{}] = \"{}\";", characters.len() + 1, characters.concat());
        if !characters.is_empty() && self.chance(55) {
            let index = self.any_index(characters.len() as u32);
            if self.chance(30) {
                emit!(self, "{name}[{index}] = {};", self.operand());
            } else {
                let (condition, other) = (self.condition(), self.pick(others));
                self.guarded(&condition, &format!("{name}[{index}] = '{other}';"));
            }
        }
        name
    }

    fn text_of(&mut self, characters: Vec<&'static str>) -> Text {
        Text { name: self.declare_text(&characters, &["a", "b", "A", "\\0", "\\0", "\\377"]), characters }
    }

    pub(super) fn text(&mut self) -> Text {
        let characters = self.characters();
        self.text_of(characters)
    }

    /// Mostly the same as `other`, a part of it, or different in one place.
    fn text_like(&mut self, other: &Text) -> Text {
        let mut characters = other.characters.clone();
        let place = self.number(0..=other.size() - 1) as usize;
        match self.number(0..=5) {
            0 => characters.truncate(place),
            1 => drop(characters.drain(..place)),
            2 | 3 => {
                let character = self.pick(&CHARACTERS);
                characters.splice(place..characters.len().min(place + 1), [character]);
            }
            4 => characters = self.characters(),
            _ => {}
        }
        self.text_of(characters)
    }

    /// An array with room for `size` characters after `start`. The rest is not zero, so that each write shows.
    pub(super) fn buffer(&mut self, start: &[&str], size: u32) -> (String, u32) {
        let (name, filling) = (self.name("buffer"), "x".repeat(size as usize));
        let size = start.len() as u32 + size + 1;
        emit!(self, "char {name}[{size}] = \"{}{filling}\";", start.concat());
        (name, size)
    }

    pub(super) fn read_back(&mut self, buffer: &str, size: u32) {
        for _ in 0..2 {
            declare!(self, INT, "{buffer}[{}]", self.any_index(size));
        }
    }

    pub fn string_call(&mut self) {
        let (function, text) = (self.function_of(Ingredient::Strings), self.text());
        match function {
            "strlen" | "strnlen" | "strspn" | "strcspn" => self.measure(function, &text),
            "strcpy" | "strncpy" | "strcat" | "strncat" => self.copy(function, &text),
            "strchr" | "strrchr" | "memchr" | "strstr" => self.search(function, &text),
            "strdup" => self.duplicate(&text),
            _ => self.compare(function, &text),
        }
    }

    fn measure(&mut self, function: &str, text: &Text) {
        let (parameters, arguments) = match function {
            "strlen" if self.chance(40) => ("const char *".into(), format!(" + ({})", self.any_index(text.size()))),
            "strlen" => ("const char *".into(), String::new()),
            "strnlen" => (format!("const char *, {SIZE}"), format!(", {}", self.any_index(text.size() + 2))),
            _ => ("const char *, const char *".into(), format!(", {}", self.text_like(text).name)),
        };
        declare!(self, UINT, "{}({}{arguments})", self.library(SIZE, function, &parameters), text.name);
    }

    /// Only the sign of the result is specified.
    fn compare(&mut self, function: &str, text: &Text) {
        let other = self.text_like(text);
        let (parameters, limit) = match function {
            "strcmp" | "strcasecmp" => ("const char *, const char *".into(), None),
            "memcmp" => (format!("const void *, const void *, {SIZE}"), Some(text.size().min(other.size()))),
            _ => (format!("const char *, const char *, {SIZE}"), Some(text.size() + 1)),
        };
        let limit = limit.map_or(String::new(), |limit| format!(", {}", self.any_index(limit + 1)));
        let (function, relation) = (self.library("int", function, &parameters), self.pick(&["<", ">", "==", ">="]));
        declare!(self, INT, "{function}({}, {}{limit}) {relation} 0", text.name, other.name);
    }

    fn copy(&mut self, function: &str, text: &Text) {
        let start: &[&str] = if function.ends_with("cat") { self.pick(&[&[ZERO], &["q", ZERO]]) } else { &[] };
        let (buffer, size) = self.buffer(start, text.size() + 1);
        let (parameters, limit) = match function {
            "strcpy" | "strcat" => ("char *, const char *".into(), String::new()),
            _ => (format!("char *, const char *, {SIZE}"), format!(", {}", self.any_index(text.size() + 2))),
        };
        let call = format!("{}({buffer}, {}{limit})", self.library("char *", function, &parameters), text.name);
        if self.chance(25) {
            declare!(self, INT, "{call} - {buffer}");
        } else {
            emit!(self, "{call};");
        }
        self.read_back(&buffer, size);
    }

    fn search(&mut self, function: &str, text: &Text) {
        let present = if text.characters.is_empty() { "a" } else { self.pick(&text.characters) };
        // The functions convert it to a character, whatever its other bits are.
        let wanted = match self.number(0..=7) {
            0 => "0".into(),
            1 => format!("'{present}' + 256"),
            2 => format!("(unsigned char)'{present}'"),
            3 => self.operand().text,
            _ => format!("'{present}'"),
        };
        let (result, parameters, arguments) = match function {
            "strstr" => ("char *", "const char *, const char *".into(), self.text_like(text).name),
            "memchr" => {
                let arguments = format!("{wanted}, {}", self.any_index(text.size() + 1));
                ("void *", format!("const void *, int, {SIZE}"), arguments)
            }
            _ => ("char *", "const char *, int".into(), wanted),
        };
        let (found, name) = (self.name("found"), &text.name);
        emit!(self, "char *{found} = {}({name}, {arguments});", self.library(result, function, &parameters));
        declare!(self, INT, "{found} ? {found} - {name} : -1");
    }

    fn duplicate(&mut self, text: &Text) {
        let (result, copy, name) = (self.target(), self.name("copy"), &text.name);
        emit!(self, "char *{copy} = {}({name});", self.library("char *", "strdup", "const char *"));
        emit!(self, "if ({copy}) {{");
        emit!(self, "{name}[0] = 0;");
        // What follows a zero is not copied.
        emit!(self, "{} = {copy}[{}];", result.text, self.pick(&["0".into(), format!("{copy}[0] != 0")]));
        self.release(&copy);
        self.line("}");
    }
}
