//! Whether one condition implies another, from their text alone and whatever their terms' types.
//!
//! Reduction rewrites conditions and declarations freely; this is what keeps a pair a pair.

use super::condition::Relation;
use super::rewrite::{Comparison, Rewrite};
use crate::c::lexer::{self, Constant, Token};

/// `false` only means that the text does not show it.
/// It takes for granted what a [`Rewrite`] asks of its operands' types.
pub fn implies(stronger: &str, weaker: &str) -> bool {
    shows(&lexer::tokens(stronger.as_bytes()), &lexer::tokens(weaker.as_bytes()))
        || Rewrite::between(stronger, weaker).is_some()
}

fn shows(stronger: &[Token], weaker: &[Token]) -> bool {
    let (stronger, weaker) = (unparenthesized(stronger), unparenthesized(weaker));
    if same(stronger, weaker) || matches!(stronger, [zero] if zero.is("0")) {
        return true;
    }
    parts(stronger, "||").is_some_and(|parts| parts.iter().all(|part| shows(part, weaker)))
        || parts(weaker, "&&").is_some_and(|parts| parts.iter().all(|part| shows(stronger, part)))
        || parts(stronger, "&&").is_some_and(|parts| parts.iter().any(|part| shows(part, weaker)))
        || parts(weaker, "||").is_some_and(|parts| parts.iter().any(|part| shows(stronger, part)))
        || bounds(stronger, weaker).unwrap_or(false)
}

fn same(left: &[Token], right: &[Token]) -> bool {
    left.iter().map(|token| token.bytes).eq(right.iter().map(|token| token.bytes))
}

pub(super) fn unparenthesized<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    match tokens {
        [open, inner @ .., _] if open.is("(") && lexer::closing(tokens, 0) == Some(tokens.len() - 1) => {
            unparenthesized(inner)
        }
        _ => tokens,
    }
}

/// From the loosest binding to the tightest that matters here.
const LOOSE_OPERATORS: [&str; 8] = [",", "=", "?", "||", "&&", "|", "^", "&"];

fn has_any(tokens: &[Token], operators: &[&str]) -> bool {
    operators.iter().any(|operator| lexer::split(tokens, operator).len() > 1)
}

/// The operands of `operator`, if it is the outermost one.
fn parts<'t, 'a>(tokens: &'t [Token<'a>], operator: &str) -> Option<Vec<&'t [Token<'a>]>> {
    let looser = LOOSE_OPERATORS.split(|loose| *loose == operator).next()?;
    let parts = lexer::split(tokens, operator);
    (parts.len() > 1 && !has_any(tokens, looser)).then_some(parts)
}

pub(super) fn comparison<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Comparison<'t, 'a>> {
    let splits = Relation::ALL.map(|relation| (relation, lexer::split(tokens, relation.symbol())));
    let mut splits = splits.into_iter().filter(|(_, sides)| sides.len() > 1);
    match (splits.next()?, splits.next()) {
        ((relation, sides), None) if sides.len() == 2 && !has_any(tokens, &LOOSE_OPERATORS) => {
            Some((sides[0], relation, sides[1]))
        }
        _ => None,
    }
}

fn bounds(stronger: &[Token], weaker: &[Token]) -> Option<bool> {
    let (left, strong, strong_bound) = comparison(stronger)?;
    let (other_left, weak, weak_bound) = comparison(weaker)?;
    if !same(left, other_left) || !strong.implies(weak) {
        return Some(false);
    }
    if same(strong_bound, weak_bound) {
        return Some(true);
    }
    let ((from, from_class), (to, to_class)) = (integer(strong_bound)?, integer(weak_bound)?);
    Some(from_class == to_class && weak.loosens() == Some(to.cmp(&from)))
}

/// A constant's sign, suffix and width. Within one class, every conversion that C applies keeps the order.
type IntegerClass<'a> = (bool, &'a str, bool, bool);

/// A decimal constant, and its class.
fn integer<'a>(tokens: &[Token<'a>]) -> Option<(i128, IntegerClass<'a>)> {
    let (is_negative, token) = match tokens {
        [token] => (false, token),
        [minus, token] if minus.is("-") => (true, token),
        _ => return None,
    };
    let Constant::Integer(size) = lexer::constant(token)? else {
        return None;
    };
    let suffix = token.text().trim_start_matches(|c: char| c.is_ascii_digit());
    let class = (is_negative && size > 0, suffix, size > i32::MAX.into(), size > u32::MAX.into());
    let is_decimal = suffix.chars().all(|c| "uUlL".contains(c));
    is_decimal.then_some((if is_negative { -size } else { size }, class))
}

#[cfg(test)]
mod tests {
    use super::implies;

    #[test]
    fn structure_and_bounds_show_implication() {
        for (stronger, weaker) in [
            ("a && b", "(a)"),
            ("a", "a || b"),
            ("(a || b) && c", "b || a"),
            ("x < 4", "x <= 7"),
            ("(x & 3) == -2", "(x & 3) >= -5"),
            ("p->n > q", "p->n != q"),
        ] {
            assert!(implies(stronger, weaker), "{stronger} => {weaker}");
            assert!(!implies(weaker, stronger), "{weaker} => {stronger}");
        }
    }

    #[test]
    fn what_depends_on_types_or_precedence_is_not_shown() {
        for (stronger, weaker) in [
            ("x < -1", "x < 1"),
            ("x < 1", "x < 2u"),
            ("x <= 4", "x < 5"),
            ("x != 4", "x != 5"),
            ("a && b || c", "a"),
            ("a && b ? c : d", "a"),
            ("a ^ x < 4", "a ^ x < 5"),
            ("a == x < 4", "a == x < 5"),
        ] {
            assert!(!implies(stronger, weaker), "{stronger} => {weaker}");
        }
    }
}
