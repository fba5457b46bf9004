//! `#pragma pack`. The tree says that a pragma packs a record, but not how tightly.

use bstr::ByteSlice;

use crate::c::lexer::{self, Token};

/// From each of these lines on, that alignment holds.
#[derive(Default)]
pub struct Packing(Vec<(u32, Option<u64>)>);

impl Packing {
    pub fn of(text: &[u8], tokens: &[Token]) -> Self {
        let pragmas: Vec<&[Token]> =
            lexer::directives(tokens).filter(|words| words.iter().any(|word| word.is("pack"))).collect();
        let mut alignments = pragmas.iter().copied().flatten().filter_map(|word| word.text().parse::<u64>().ok());
        let first = alignments.next();
        let is_conditional = lexer::directives(tokens).any(|words| words[0].is("endif"));
        if tokens.iter().any(|token| token.is("_Pragma")) {
            Self::default()
        } else if !is_conditional {
            Self::in_turn(text, &pragmas).unwrap_or_default()
        } else {
            // Which of them count is not known, so all must agree.
            Self(vec![(0, first.filter(|_| alignments.all(|other| Some(other) == first)))])
        }
    }

    /// `None` if a pragma has an unusual form.
    fn in_turn(text: &[u8], pragmas: &[&[Token]]) -> Option<Self> {
        let (mut changes, mut pushed, mut current) = (Vec::new(), Vec::new(), None);
        for words in pragmas {
            let spelling: Vec<&str> = words.iter().map(Token::text).collect();
            match *spelling.strip_prefix(&["pragma", "pack", "("])?.strip_suffix(&[")"])? {
                [] => current = None,
                ["push"] => pushed.push(current),
                ["pop"] => current = pushed.pop()?,
                ["push", ",", alignment] => pushed.push(current.replace(power_of_two(alignment)?)),
                [alignment] => current = Some(power_of_two(alignment)?),
                _ => return None,
            }
            changes.push((text[..words[0].start].find_iter("\n").count() as u32 + 1, current));
        }
        Some(Self(changes))
    }

    /// `None` if it is not known.
    pub fn at(&self, line: u32) -> Option<u64> {
        self.0.iter().rfind(|(start, _)| *start <= line)?.1
    }
}

/// Compilers ignore a pragma with any other number.
fn power_of_two(digits: &str) -> Option<u64> {
    digits.parse().ok().filter(|number| [1, 2, 4, 8, 16].contains(number))
}
