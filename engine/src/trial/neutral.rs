//! A pair as two C files that belong to no analyzer, and back.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use bstr::{BString, ByteSlice};
use regex::bytes::Regex;

use crate::c::source::plain_lines;
use crate::c::{Outline, lexer};
use crate::question::{Pair, QuestionText, Role, Side, Slot, implies};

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
        let spell = |claim: &QuestionText| format!("{}({}); {MARK}", function(claim.role), claim.condition);
        let code = pair.fill(|_, slot| slot.on(side).map_or(String::new(), spell));
        bstr::concat([declarations.as_bytes(), &code]).into()
    })
}

/// A line of code, and the questions before it. A file's last stretch has no code.
#[derive(Default)]
pub struct Stretch<'a> {
    pub questions: Vec<Asked<'a>>,
    pub code: &'a [u8],
    /// Lines count from 0 here.
    pub line: usize,
}

pub struct Asked<'a> {
    pub line: usize,
    indentation: &'a [u8],
    claim: QuestionText,
    is_ours: bool,
}

/// Splits two files, and fails unless they have the same code.
pub fn split<'a>(initial: &'a [u8], transformed: &'a [u8]) -> Result<[Vec<Stretch<'a>>; 2]> {
    // In files made by hand nothing is marked, and every call on a line of its own is a question.
    let is_marked = |text: &[u8]| text.contains_str(MARK) || text.contains_str("//i_code:");
    let needs_mark = is_marked(initial) || is_marked(transformed);
    let [left, right] = [initial, transformed].map(|text| stretches(text, needs_mark));
    if let Some((one, other)) = left.iter().zip(&right).find(|(one, other)| one.code.trim() != other.code.trim()) {
        bail!(
            "they are not a pair: more than assertions and assumptions differ, at line {} of the first and line {} of the second",
            one.line + 1,
            other.line + 1
        );
    }
    Ok([left, right])
}

fn stretches(text: &[u8], needs_mark: bool) -> Vec<Stretch<'_>> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let (mut stretches, mut stretch) = (Vec::new(), Stretch::default());
    for (number, line) in text.lines().enumerate() {
        if let Some(asked) = question(line, number, needs_mark) {
            stretch.questions.push(asked);
        // The original tool's equalizer pads with empty comments.
        } else if !matches!(line.trim(), b"" | b"//") {
            (stretch.code, stretch.line) = (line, number);
            stretches.push(std::mem::take(&mut stretch));
        }
    }
    stretch.line = text.lines().count();
    stretches.push(stretch);
    stretches
}

fn question(line: &[u8], number: usize, needs_mark: bool) -> Option<Asked<'_>> {
    let found = QUESTION.captures(line)?;
    let role = if found["name"].to_lowercase().contains_str("assume") { Role::Assumption } else { Role::Assertion };
    let is_one_call = lexer::tokens(&found["condition"]).iter().all(|token| !token.is(";"));
    let is_inserted = found.name("mark").is_some() || !needs_mark && &found["name"] == function(role).as_bytes();
    (is_one_call && is_inserted).then(|| Asked {
        line: number,
        indentation: &line[..found["indentation"].len()],
        claim: QuestionText { role, condition: found["condition"].trim().to_str_lossy().into_owned() },
        is_ours: line.contains_str(MARK),
    })
}

/// For each question of `transformed`, the index of what it was in `initial`, unless it is new.
pub fn align(initial: &Stretch, transformed: &Stretch) -> Result<Vec<Option<usize>>> {
    type Sign<'a> = &'a dyn Fn(&Asked, &Asked) -> bool;
    let is_in_step = initial.line == transformed.line;
    // From the surest sign to the least.
    let signs: [Sign; 7] = [
        &|old, new| is_in_step && old.is_ours && old.line == new.line,
        &|old, new| old.claim == new.claim,
        &|old, new| old.claim.condition == new.claim.condition,
        &|old, new| old.claim.role == new.claim.role && implies(&new.claim.condition, &old.claim.condition),
        // A proved assertion may be weakened and assumed in one step.
        &|old, new| old.claim.role == Role::Assertion && implies(&old.claim.condition, &new.claim.condition),
        &|old, new| old.claim.role == new.claim.role,
        &|old, _| old.claim.role == Role::Assertion,
    ];
    let mut twins = vec![None; transformed.questions.len()];
    let mut unmatched: Vec<usize> = (0..initial.questions.len()).collect();
    for sign in signs {
        for (twin, new) in twins.iter_mut().zip(&transformed.questions).filter(|(twin, _)| twin.is_none()) {
            *twin = unmatched
                .iter()
                .position(|&old| sign(&initial.questions[old], new))
                .map(|found| unmatched.remove(found));
        }
    }
    if let Some(&lost) = unmatched.first() {
        bail!("they are not a pair: the second lacks what the first has at line {}", initial.questions[lost].line + 1);
    }
    Ok(twins)
}

pub fn read(initial: &[u8], transformed: &[u8]) -> Result<Pair> {
    let (initial, transformed) = (plain_lines(initial), plain_lines(transformed));
    let [left, right] = split(&initial, &transformed)?;
    let (mut lines, mut slots): (Vec<&[u8]>, _) = (Vec::new(), Vec::new());
    for (old, new) in left.iter().zip(&right) {
        for (twin, asked) in align(old, new)?.into_iter().zip(&new.questions) {
            lines.resize(asked.line, b"");
            lines.push(asked.indentation);
            slots.push(Slot {
                line: asked.line,
                initial: twin.map(|twin| old.questions[twin].claim.clone()),
                transformed: asked.claim.clone(),
            });
        }
        lines.resize(new.line, b"");
        lines.push(new.code);
    }
    let mut pair = Pair { code: bstr::join("\n", lines).into(), slots };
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
