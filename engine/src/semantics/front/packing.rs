//! `#pragma pack`. The tree says that a pragma packs a record, but not how tightly.

use std::ops::RangeInclusive;

use crate::c::lexer::{self, Token};

pub struct Packing {
    changes: Changes,
    /// Where a pragma stands, whether or not it counts. `None` if a `_Pragma` may put one anywhere.
    lines: Option<Vec<u32>>,
}

/// From each of these lines on, that alignment holds.
type Changes = Vec<(u32, Option<u64>)>;

impl Packing {
    pub fn of(text: &[u8], tokens: &[Token]) -> Self {
        let pragmas: Vec<&[Token]> =
            lexer::directives(tokens).filter(|words| words.iter().any(|word| word.is("pack"))).collect();
        let mut alignments = pragmas.iter().copied().flatten().filter_map(|word| word.text().parse::<u64>().ok());
        let first = alignments.next();
        let is_conditional = lexer::directives(tokens).any(|words| words[0].is("endif"));
        let has_operator = tokens.iter().any(|token| token.is("_Pragma"));
        let changes = if has_operator {
            Vec::new()
        } else if !is_conditional {
            Self::in_turn(text, &pragmas).unwrap_or_default()
        } else {
            // Which of them count is not known, so all must agree.
            vec![(0, first.filter(|_| alignments.all(|other| Some(other) == first)))]
        };
        let may_be_anywhere =
            has_operator && tokens.iter().any(|token| token.text().split(['"', ' ', '(']).any(|word| word == "pack"));
        let lines = (!may_be_anywhere).then(|| pragmas.iter().map(|words| line_of(text, &words[0])).collect());
        Self { changes, lines }
    }

    /// `None` if a pragma has an unusual form.
    fn in_turn(text: &[u8], pragmas: &[&[Token]]) -> Option<Changes> {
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
            changes.push((line_of(text, &words[0]), current));
        }
        Some(changes)
    }

    /// `None` if it is not known.
    pub fn at(&self, line: u32) -> Option<u64> {
        self.changes.iter().rfind(|(start, _)| *start <= line)?.1
    }

    pub fn may_change_within(&self, body: RangeInclusive<u32>) -> bool {
        let is_in_own_file = *body.end() > 0;
        is_in_own_file && self.lines.as_ref().is_none_or(|lines| lines.iter().any(|line| body.contains(line)))
    }
}

fn line_of(text: &[u8], token: &Token) -> u32 {
    lexer::line_at(text, token.start) as u32 + 1
}

/// Compilers ignore a pragma with any other number.
fn power_of_two(digits: &str) -> Option<u64> {
    digits.parse().ok().filter(|number| [1, 2, 4, 8, 16].contains(number))
}
