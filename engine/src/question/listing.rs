//! A program with a line of its own for each question, before anyone has said how to spell them.

use bstr::{BString, ByteSlice, ByteVec};

pub type QuestionId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Assertion,
    Assumption,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct QuestionText {
    pub role: Role,
    pub condition: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Listing {
    /// A question's line holds only its indentation.
    pub code: BString,
    /// By rising line, counted from 0.
    pub questions: Vec<(usize, QuestionId, QuestionText)>,
}

impl Listing {
    /// From code in which questions are written `@condition@` or `@assume condition@`. They count from 0.
    pub fn marked(text: &str) -> Self {
        let (mut layout, mut questions) = (Layout::default(), Vec::new());
        for (index, piece) in text.split('@').enumerate() {
            if index % 2 == 0 {
                layout.code(piece.as_bytes());
            } else {
                let (role, condition) =
                    piece.strip_prefix("assume ").map_or((Role::Assertion, piece), |rest| (Role::Assumption, rest));
                questions.push((
                    layout.reserve_line(false),
                    index / 2,
                    QuestionText { role, condition: condition.into() },
                ));
            }
        }
        Self { code: layout.finish(), questions }
    }

    /// `code`, which must have this listing's lines, with each question as `spell` writes it.
    pub fn fill(&self, code: &[u8], mut spell: impl FnMut(QuestionId, &QuestionText) -> String) -> BString {
        let spelled = self.questions.iter().map(|(line, id, claim)| (*line, spell(*id, claim)));
        fill_lines(code, spelled)
    }

    pub fn assertions(&self) -> impl Iterator<Item = (usize, QuestionId)> {
        let assertions = self.questions.iter().filter(|(.., claim)| claim.role == Role::Assertion);
        assertions.map(|(line, id, _)| (*line, *id))
    }
}

/// Appends each text to its line. The lines must rise.
pub(super) fn fill_lines(code: &[u8], texts: impl Iterator<Item = (usize, String)>) -> BString {
    let mut texts = texts.peekable();
    let mut filled = Vec::with_capacity(code.len());
    for (number, line) in code.lines_with_terminator().enumerate() {
        match texts.next_if(|(wanted, _)| *wanted == number) {
            Some((_, text)) if text.is_empty() => filled.push(b'\n'),
            Some((_, text)) => filled.extend([line.trim_end_with(|c| c == '\n'), text.as_bytes(), b"\n"].concat()),
            None => filled.push_str(line),
        }
    }
    filled.into()
}

/// Builds a listing's code from pieces of source.
#[derive(Default)]
pub struct Layout {
    code: Vec<u8>,
    line: usize,
    /// The indentation for whatever follows the line just reserved.
    pending: Option<Vec<u8>>,
}

impl Layout {
    pub fn code(&mut self, mut piece: &[u8]) {
        if let Some(indentation) = self.pending.take() {
            piece = piece.trim_start_with(|c| c == ' ' || c == '\t');
            match piece.strip_prefix(b"\n") {
                Some(next_lines) => piece = next_lines,
                None if piece.is_empty() => self.pending = Some(indentation),
                None => self.code.extend(indentation),
            }
        }
        self.line += piece.find_iter("\n").count();
        self.code.extend(piece);
    }

    /// Reserves a line, and returns its number. `is_last` indents it under the `}` that follows.
    pub fn reserve_line(&mut self, is_last: bool) -> usize {
        self.code.extend(self.pending.take().unwrap_or_default());
        let start = self.code.rfind_byte(b'\n').map_or(0, |end| end + 1);
        let blank = self.code[start..].iter().take_while(|byte| b" \t".contains(byte)).count();
        let indentation = self.code[start..start + blank].to_vec();
        if start + blank < self.code.len() {
            self.code(&[b"\n", &indentation[..]].concat());
        } else if is_last {
            self.code(b"  ");
        }
        self.code(b"\n");
        self.pending = Some(indentation);
        self.line - 1
    }

    pub fn finish(self) -> BString {
        self.code.into()
    }
}
