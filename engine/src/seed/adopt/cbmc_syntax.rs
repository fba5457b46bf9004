//! Writes CBMC's additions to the grammar as the C that is most like them.

use super::values::input;
use crate::c::edit::Edit;
use crate::c::lexer::{self, Constant, Token};

const WITHOUT_COUNTERPART: [&str; 4] = ["try", "throw", "ASYNC", "loop_invariant"];

/// The edits for the construct that starts at `index`, if one does.
pub fn replace(tokens: &[Token], index: usize) -> Result<Option<Vec<Edit>>, String> {
    let token = &tokens[index];
    if is_implication(tokens, index) {
        let operator = token.start..tokens[index + 1].end();
        return Ok(Some(vec![Edit::insert(premise_start(tokens, index), "!("), Edit::replace(operator, ") ||")]));
    }
    let Some(name) = token.text().strip_prefix("__CPROVER_") else { return Ok(None) };
    if WITHOUT_COUNTERPART.iter().any(|word| name.starts_with(word)) {
        return Err(format!("uses CBMC's own `{}`, which C has nothing for", token.text()));
    }
    let after = |last: usize, open: &str| {
        tokens.get(last + 1).filter(|next| next.is(open)).and_then(|_| lexer::closing(tokens, last + 1))
    };
    let (last, replacement) = match name {
        "forall" | "exists" => (after(index, "{"), input("bool")),
        "fixedbv" | "floatbv" => (after(index, "[").and_then(|last| after(last, "[")), "double".into()),
        "bitvector" => (after(index, "["), integer_of_width(tokens.get(index + 2).and_then(lexer::constant)).into()),
        // A call is assigned to where it stands for something that only CBMC keeps.
        _ => (after(index, "(").filter(|last| tokens.get(last + 1).is_some_and(|it| it.is("="))), "(long){0}".into()),
    };
    Ok(last.map(|last| vec![Edit::replace(token.start..tokens[last].end(), replacement)]))
}

fn integer_of_width(bits: Option<Constant>) -> &'static str {
    match bits {
        Some(Constant::Integer(..=8)) => "char",
        Some(Constant::Integer(..=16)) => "short",
        Some(Constant::Integer(..=32)) => "int",
        _ => "long long",
    }
}

fn is_implication(tokens: &[Token], index: usize) -> bool {
    matches!(&tokens[index..], [first, second, ..] if first.is("==") && second.is(">") && second.start == first.end())
}

/// `==>` binds less tightly than `||`, and more so than `?:`.
fn premise_start(tokens: &[Token], operator: usize) -> usize {
    let mut depth = 0;
    let before = (0..operator).rfind(|&index| {
        depth -= tokens[index].nesting();
        let is_weaker = [",", ";", "=", "?", ":", "return"].contains(&tokens[index].text());
        depth < 0 || depth == 0 && (is_weaker || index > 0 && is_implication(tokens, index - 1))
    });
    tokens[before.map_or(0, |index| index + 1)].start
}
