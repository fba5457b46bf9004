//! A pair as two C files that belong to no analyzer, and back.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use bstr::{BString, ByteSlice};
use regex::bytes::Regex;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::question::{Claim, Pair, Role, Side, Slot};
use crate::seed::source::plain_lines;
use crate::seed::{Outline, lexer};

/// Tells our questions from a seed's own calls of the same functions.
const MARK: &str = "//sherlock";

/// A statement that is one call, and the comment that marks it as inserted, by us or by the original tool.
static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<indentation>[ \t]*)(?<name>\w*(?i:assert|assume)\w*) *\((?<condition>.*)\) *;?[ \t]*(?<mark>//sherlock|//i_code:-?\d+)?\s*$").unwrap()
});

fn function(role: Role) -> &'static str {
    match role {
        Role::Assertion => "__VERIFIER_assert",
        Role::Assumption => "__VERIFIER_assume",
    }
}

/// Those that the code does not make before its first question.
fn declarations(pair: &Pair) -> String {
    let tokens = lexer::tokens(&pair.code);
    let mut declarations = String::new();
    for role in [Role::Assertion, Role::Assumption] {
        let uses = |slot: &&Slot| slot.claims().any(|claim| claim.role == role);
        let Some(first) = pair.slots.iter().find(uses) else { continue };
        let offset: usize = pair.code.lines_with_terminator().take(first.line).map(<[u8]>::len).sum();
        if !tokens.iter().take_while(|token| token.start < offset).any(|token| token.is(function(role))) {
            declarations += &format!("void {}(int);\n", function(role));
        }
    }
    declarations
}

/// A slot's line in both files, from 1.
pub fn line_of(pair: &Pair, slot: &Slot) -> usize {
    declarations(pair).lines().count() + slot.line + 1
}

/// The initial file and the transformed one. They have the same lines at the same numbers.
pub fn write(pair: &Pair) -> [BString; 2] {
    let declarations = declarations(pair);
    [Side::Initial, Side::Transformed].map(|side| {
        let spell = |claim: &Claim| format!("{}({}); {MARK}", function(claim.role), claim.condition);
        let code = pair.fill(|_, slot| slot.on(side).map_or(String::new(), spell));
        bstr::concat([declarations.as_bytes(), &code]).into()
    })
}

/// A file, as its lines of code and the questions before each. The last entry has no code.
pub struct Lines<'a>(pub Vec<Stretch<'a>>);

#[derive(Default)]
pub struct Stretch<'a> {
    /// Each with its line, counted from 0, and its indentation.
    pub questions: Vec<(usize, &'a [u8], Claim)>,
    pub code: &'a [u8],
    pub line: usize,
}

/// Splits two files, and fails unless they have the same code.
pub fn split<'a>(initial: &'a [u8], transformed: &'a [u8]) -> Result<[Lines<'a>; 2]> {
    let is_marked = |text: &[u8]| text.contains_str(MARK) || text.contains_str("//i_code:");
    let needs_mark = is_marked(initial) || is_marked(transformed);
    let [left, right] = [initial, transformed].map(|text| Lines::of(text, needs_mark));
    if let Some((one, other)) = left.0.iter().zip(&right.0).find(|(one, other)| one.code.trim() != other.code.trim()) {
        bail!(
            "they are not a pair: more than assertions and assumptions differ, at line {} of the first and line {} of the second",
            one.line + 1,
            other.line + 1
        );
    }
    Ok([left, right])
}

impl<'a> Lines<'a> {
    fn of(text: &'a [u8], needs_mark: bool) -> Self {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let (mut stretches, mut stretch) = (Vec::new(), Stretch::default());
        for (number, line) in text.lines().enumerate() {
            let question = QUESTION.captures(line).filter(|found| {
                let is_neutral = [Role::Assertion, Role::Assumption].iter().any(|&role| &found["name"] == function(role).as_bytes());
                let is_one_call = lexer::tokens(&found["condition"]).iter().all(|token| !token.is(";"));
                is_one_call && (found.name("mark").is_some() || !needs_mark && is_neutral)
            });
            stretch.line = number;
            if let Some(found) = question {
                let is_assumption = found["name"].to_lowercase().contains_str("assume");
                let claim = Claim {
                    role: if is_assumption { Role::Assumption } else { Role::Assertion },
                    condition: found["condition"].trim().to_str_lossy().into_owned(),
                };
                stretch.questions.push((number, &line[..found["indentation"].len()], claim));
            } else if !line.trim().is_empty() {
                stretch.code = line;
                stretches.push(std::mem::take(&mut stretch));
            }
        }
        stretch.line = text.lines().count();
        stretches.push(stretch);
        Self(stretches)
    }
}

/// Matches the questions that stand between the same two lines of code, by their indices.
pub fn align(initial: &Stretch, transformed: &Stretch) -> Result<Vec<(Option<usize>, usize)>> {
    let (old, new) = (&initial.questions, &transformed.questions);
    // Files with their lines at the same numbers say themselves what goes with what.
    let twin = |line: usize| old.iter().position(|question| question.0 == line);
    if initial.line == transformed.line && new.iter().filter_map(|question| twin(question.0)).count() == old.len() {
        return Ok(new.iter().enumerate().map(|(index, question)| (twin(question.0), index)).collect());
    }
    let texts = |questions: &[(usize, &[u8], Claim)]| questions.iter().map(|question| question.2.condition.clone()).collect::<Vec<_>>();
    if old.len() == new.len() {
        return Ok((0..old.len()).map(|index| (Some(index), index)).collect());
    }
    let mut matched = Vec::new();
    for operation in capture_diff_slices(Algorithm::Lcs, &texts(old), &texts(new)) {
        let mut unmatched = operation.old_range().peekable();
        for index in operation.new_range() {
            let is_equal = matches!(operation, DiffOp::Equal { .. });
            let spare = operation.new_range().end - index - unmatched.len().min(operation.new_range().end - index);
            let is_mutation = |&from: &usize| {
                let (from, to) = (&old[from].2, &new[index].2);
                from.role == to.role && (spare == 0 || crate::question::implies(&to.condition, &from.condition))
            };
            matched.push((unmatched.next_if(|from| is_equal || is_mutation(from)), index));
        }
        if let Some(lost) = unmatched.next() {
            bail!("they are not a pair: the second lacks what the first has at line {}", old[lost].0 + 1);
        }
    }
    Ok(matched)
}

pub fn read(initial: &[u8], transformed: &[u8]) -> Result<Pair> {
    let (initial, transformed) = (plain_lines(initial), plain_lines(transformed));
    let [left, right] = split(&initial, &transformed)?;
    let (mut lines, mut slots): (Vec<&[u8]>, _) = (Vec::new(), Vec::new());
    for (old, new) in left.0.iter().zip(&right.0) {
        for (from, to) in align(old, new)? {
            let (line, indentation, claim) = &new.questions[to];
            lines.resize(*line, b"");
            lines.push(indentation);
            slots.push(Slot {
                line: *line,
                initial: from.map(|from| old.questions[from].2.clone()),
                transformed: claim.clone(),
            });
        }
        lines.resize(new.line, b"");
        lines.push(new.code);
    }
    let mut pair = Pair {
        code: bstr::join("\n", lines).into(),
        slots,
    };
    drop_our_declarations(&mut pair);
    Ok(pair)
}

fn drop_our_declarations(pair: &mut Pair) {
    for role in [Role::Assertion, Role::Assumption] {
        let declaration = format!("void {}(int);\n", function(role));
        let rest = pair.code.strip_prefix(declaration.as_bytes());
        if let Some(rest) = rest.filter(|rest| !Outline::of(rest).mentions(function(role))) {
            pair.code = rest.into();
            pair.slots.iter_mut().for_each(|slot| slot.line -= 1);
        }
    }
}
