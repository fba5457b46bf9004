//! Follows conditional directives just far enough to know when an include guard is certainly defined.
//!
//! Such a header need not be pasted again. Headers that all include each other would otherwise multiply without end.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::lexer::{self, Token};

/// The stretch of text between two conditional directives.
struct Branch {
    id: usize,
    /// The macro of an `#ifndef`.
    unless_defined: Option<String>,
}

/// A guarded header that has been pasted.
struct Pasted {
    guard: String,
    /// For each time, the branches that a compiler must take to get there.
    places: Vec<Vec<usize>>,
}

#[derive(Default)]
pub struct Guards {
    branches: Vec<Branch>,
    last_branch: usize,
    /// The guards of the headers that are being pasted. A branch that only tests one of them hides nothing.
    open: Vec<Option<String>>,
    pasted: HashMap<PathBuf, Pasted>,
    /// For each macro, the header that first defined it. The seed itself has an empty path.
    definers: HashMap<String, PathBuf>,
}

/// For `#ifndef NAME` and `#if !defined(NAME)`.
fn tested_for_absence<'a>(words: &[Token<'a>]) -> Option<&'a str> {
    match words.iter().map(Token::text).collect::<Vec<_>>()[..] {
        ["ifndef", name] | ["if", "!", "defined", name] | ["if", "!", "defined", "(", name, ")"] => Some(name),
        _ => None,
    }
}

/// The macro of a header that lies wholly in one `#ifndef`, which it begins by defining.
pub fn guard_of<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    tokens.first()?.directive.and(tokens.last()?.directive)?;
    let directives: Vec<_> = lexer::directives(tokens).collect();
    let [test, definition, inner @ .., end] = &directives[..] else { return None };
    let guard = tested_for_absence(test)?;
    let mut depth = 0_u32;
    for words in inner {
        match words[0].text() {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth = depth.checked_sub(1)?,
            "else" | "elif" if depth == 0 => return None,
            _ => {}
        }
    }
    let is_defined = matches!(definition, [define, name, ..] if define.is("define") && name.is(guard));
    (is_defined && depth == 0 && end[0].is("endif")).then_some(guard)
}

impl Guards {
    /// `words` are those of a directive in `file`, without its `#`.
    pub fn follow(&mut self, words: &[Token], file: &Path) {
        let name = words.get(1).map_or("", Token::text);
        match words[0].text() {
            "if" | "ifdef" | "ifndef" => self.begin_branch(tested_for_absence(words)),
            "else" | "elif" | "elifdef" | "elifndef" => {
                self.branches.pop();
                self.begin_branch(None);
            }
            "endif" => _ = self.branches.pop(),
            "define" => _ = self.definers.entry(name.to_owned()).or_insert_with(|| file.to_owned()),
            "undef" => self.pasted.retain(|_, pasted| pasted.guard != name),
            _ => {}
        }
    }

    fn begin_branch(&mut self, unless_defined: Option<&str>) {
        self.last_branch += 1;
        self.branches.push(Branch { id: self.last_branch, unless_defined: unless_defined.map(str::to_owned) });
    }

    fn place(&self) -> Vec<usize> {
        let may_hide =
            |branch: &&Branch| branch.unless_defined.is_none() || !self.open.contains(&branch.unless_defined);
        self.branches.iter().filter(may_hide).map(|branch| branch.id).collect()
    }

    /// Whether every compiler that gets here has been through `header` already.
    pub fn is_certainly_included(&self, header: &Path) -> bool {
        let is_around = |place: &Vec<usize>| place.iter().all(|id| self.branches.iter().any(|branch| branch.id == *id));
        self.pasted.get(header).is_some_and(|pasted| pasted.places.iter().any(is_around))
    }

    pub fn enter(&mut self, header: &Path, guard: Option<&str>) {
        // A guard that something else has defined may hide the whole header.
        let guard = guard.filter(|guard| self.definers.get(*guard).is_none_or(|definer| definer == header));
        self.open.push(guard.map(str::to_owned));
        if let Some(guard) = guard {
            let (place, new) = (self.place(), || Pasted { guard: guard.to_owned(), places: Vec::new() });
            self.pasted.entry(header.to_owned()).or_insert_with(new).places.push(place);
        }
    }

    pub fn leave(&mut self) {
        self.open.pop();
    }
}
