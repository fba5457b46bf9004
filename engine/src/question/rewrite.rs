//! Other ways to write a comparison, and how to tell one from its text.

use serde::{Deserialize, Serialize};

use super::condition::{Arithmetic, Condition, Operand, Relation};
use super::value::{Type, Value};
use crate::c::lexer::{self, Constant, Token};

/// Each gives a condition that holds wherever the comparison does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rewrite {
    /// `b > a`
    Mirrored,
    /// `!(a >= b)`
    Negated,
    /// `(a < b) == 1`
    AsNumber,
    /// `a != 200UL`
    Suffixed,
    /// `(char *)p != 0`
    PointerCast,
    /// `(long)a < b`, for an `a` that is promoted to `int`.
    Widened,
    /// `((long)a - b) < 0`, for two such operands.
    Difference,
}

/// A comparison's text, in its parts.
pub(super) type Comparison<'t, 'a> = (&'t [Token<'a>], Relation, &'t [Token<'a>]);

/// Up to this, a constant is the same number in every arithmetic type.
const PLAIN_CONSTANTS: i128 = 1 << 24;

impl Relation {
    pub fn mirrored(self) -> Self {
        [Self::Greater, Self::AtLeast, Self::Equal, Self::Unequal, Self::AtMost, Self::Less][self as usize]
    }

    pub fn opposite(self) -> Self {
        [Self::AtLeast, Self::Greater, Self::Unequal, Self::Equal, Self::Less, Self::AtMost][self as usize]
    }
}

impl Rewrite {
    pub const ALL: [Self; 7] = [
        Self::Mirrored,
        Self::Negated,
        Self::AsNumber,
        Self::Suffixed,
        Self::PointerCast,
        Self::Widened,
        Self::Difference,
    ];

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Mirrored => "with its sides swapped",
            Self::Negated => "as the negation of its opposite",
            Self::AsNumber => "compared with 1",
            Self::Suffixed => "with a constant of another type",
            Self::PointerCast => "with its pointer cast",
            Self::Widened => "with an operand widened",
            Self::Difference => "as a difference",
        }
    }

    /// `None` if it does not fit. `values` are those of the site's terms at any visit, for their types.
    pub fn of(self, condition: &Condition, values: &[Option<Value>]) -> Option<Condition> {
        let Condition::Compare(left, relation, right) = condition.clone() else { return None };
        let is_int = |side: &Operand| side.evaluate(values).is_some_and(|value| value.ty.promoted() == Type::Int);
        let long = |side: Operand| Operand::Cast(Type::Long, side.into());
        let int = |number| Operand::Literal(Value::integer(Type::Int, number));
        Some(match (self, &right) {
            (Self::Mirrored, _) => Condition::Compare(right, relation.mirrored(), left),
            (Self::Negated, _) => Condition::Not(Condition::Compare(left, relation.opposite(), right).into()),
            (Self::AsNumber, _) => {
                Condition::Compare(Operand::Truth(condition.clone().into()), Relation::Equal, int(1))
            }
            (Self::Suffixed, Operand::Literal(value)) if value.ty == Type::Int => {
                let number = value.as_integer().filter(|number| (0..PLAIN_CONSTANTS).contains(number))?;
                // An unsigned constant would change the order of negative numbers.
                let ty = if relation.loosens().is_none() { Type::UnsignedLong } else { Type::Long };
                Condition::Compare(left, relation, Operand::Literal(Value::integer(ty, number)))
            }
            (Self::PointerCast, Operand::Literal(Value::NULL)) => {
                Condition::Compare(Operand::AsBytes(left.into()), relation, right)
            }
            (Self::Widened, _) if is_int(&left) && is_int(&right) => Condition::Compare(long(left), relation, right),
            (Self::Difference, _) if is_int(&left) && is_int(&right) => Condition::Compare(
                Operand::Apply(long(left).into(), Arithmetic::Subtract, right.into()),
                relation,
                int(0),
            ),
            _ => return None,
        })
    }

    /// The comparison of which `condition` is this rewrite, for those that hold in just the same places.
    pub fn undone(self, condition: &Condition, values: &[Option<Value>]) -> Option<Condition> {
        let Condition::Compare(left, relation, right) = condition.clone() else { return None };
        let plain = match left {
            Operand::Truth(inner) => *inner,
            Operand::Cast(_, inner) | Operand::AsBytes(inner) => Condition::Compare(*inner, relation, right),
            Operand::Apply(first, _, second) => match *first {
                Operand::Cast(_, inner) => Condition::Compare(*inner, relation, *second),
                _ => return None,
            },
            _ => return None,
        };
        (self.of(&plain, values).as_ref() == Some(condition)).then_some(plain)
    }

    /// Which one makes `new` of `old` or is undone so, and the operands that must then be promoted to `int`.
    pub fn between(old: &str, new: &str) -> Option<(Self, Vec<String>)> {
        // NaN passes a negation, and fails the comparison.
        Self::making(old, new).or_else(|| Self::making(new, old).filter(|(rewrite, _)| *rewrite != Self::Negated))
    }

    fn making(old: &str, new: &str) -> Option<(Self, Vec<String>)> {
        use super::implication::{comparison, unparenthesized};
        let (old, new) = (lexer::tokens(old.as_bytes()), lexer::tokens(new.as_bytes()));
        let (old, new) = (unparenthesized(&old), unparenthesized(&new));
        let (left, relation, right) = comparison(old)?;
        let text = |tokens: &[Token]| Vec::from_iter(unparenthesized(tokens).iter().map(Token::text)).join(" ");
        let is = |tokens: &[Token], (a, relation, b): Comparison| {
            comparison(unparenthesized(tokens))
                .is_some_and(|(x, other, y)| (text(x), other, text(y)) == (text(a), relation, text(b)))
        };
        if let [not, inner @ ..] = new
            && not.is("!")
            && is_one_operand(inner)
        {
            return is(inner, (left, relation.opposite(), right)).then_some((Self::Negated, Vec::new()));
        }
        let (new_left, new_relation, new_right) = comparison(new)?;
        let keeps = |side: &[Token], was: &[Token]| new_relation == relation && text(side) == text(was);
        let is_cast_of_left = |cast: &str, tokens: &[Token]| {
            let (head, operand) = unparenthesized(tokens).split_at_checked(cast.split(' ').count() + 2)?;
            Some(head[0].is("(") && text(head) == cast && is_one_operand(operand) && text(operand) == text(left))
        };
        let is_cast_of_left = |cast, tokens| is_cast_of_left(cast, tokens) == Some(true);
        // Any minus may be the one that subtracts; the others are signs.
        let difference = unparenthesized(new_left);
        let is_difference = (0..difference.len()).filter(|&at| difference[at].is("-")).any(|at| {
            let (first, second) = (&difference[..at], &difference[at + 1..]);
            is_cast_of_left("long", first) && is_one_operand(second) && keeps(second, right)
        });
        let is_suffixed = match (right, new_right) {
            ([from], [to]) => {
                let is_plain = matches!(lexer::constant(from), Some(Constant::Integer(0..PLAIN_CONSTANTS)));
                let suffix = to
                    .text()
                    .strip_prefix(from.text())
                    .filter(|_| from.text().bytes().all(|byte| byte.is_ascii_digit()));
                is_plain && (suffix == Some("L") || suffix == Some("UL") && relation.loosens().is_none())
            }
            _ => false,
        };
        let is_null_test = relation.loosens().is_none() && text(right) == "0";
        let found = [
            (Self::Mirrored, is(new, (right, relation.mirrored(), left))),
            (
                Self::AsNumber,
                is(new_left, (left, relation, right)) && new_relation == Relation::Equal && text(new_right) == "1",
            ),
            (Self::Suffixed, is_suffixed && keeps(new_left, left)),
            (Self::PointerCast, is_null_test && is_cast_of_left("char *", new_left) && keeps(new_right, right)),
            (Self::Widened, is_cast_of_left("long", new_left) && keeps(new_right, right)),
            (Self::Difference, is_difference && text(new_right) == "0"),
        ];
        let (rewrite, _) = found.into_iter().find(|(_, is_it)| *is_it)?;
        let needs_ints = [Self::Widened, Self::Difference].contains(&rewrite);
        Some((rewrite, if needs_ints { vec![text(left), text(right)] } else { Vec::new() }))
    }
}

/// Whether a cast or a `!` before these tokens would apply to all of them.
fn is_one_operand(tokens: &[Token]) -> bool {
    const BINARY: &str = "+ - * / % << >> < <= > >= == != & ^ | && || ? , =";
    let mut splits = BINARY.split(' ').map(|operator| lexer::split(tokens, operator));
    // Before the operand, such a token is a unary operator.
    !tokens.is_empty() && splits.all(|parts| parts.iter().rev().skip(1).all(|part| part.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::Rewrite::{self, *};

    #[test]
    fn a_rewrite_is_told_from_what_only_looks_like_one() {
        for (old, new, rewrite) in [
            ("a < 4", "4 > a", Some(Mirrored)),
            ("a < 4", "4 < a", None),
            ("*p <= b", "!(*p > b)", Some(Negated)),
            ("a < b", "!a >= b", None),
            ("!(a >= b)", "a < b", None),
            ("(long)a > 1", "a > 1", Some(Widened)),
            ("a < b", "(a < b) == 1", Some(AsNumber)),
            ("a != 200", "a != 200UL", Some(Suffixed)),
            ("a < 200", "a < 200UL", None),
            ("a != 2", "a != 20UL", None),
            ("p->q != 0", "(char *)p->q != 0", Some(PointerCast)),
            ("a > 1", "(long)a > 1", Some(Widened)),
            ("a * b > 1", "(long)a * b > 1", None),
            ("a < b", "((long)a - b) < 0", Some(Difference)),
            ("a < -3", "((long)a - -3) < 0", Some(Difference)),
            ("-3 <= a", "((long)-3 - a) <= 0", Some(Difference)),
            ("a < b - c", "(long)a - b - c < 0", None),
            ("a < b + c", "(long)a - b + c < 0", None),
        ] {
            assert_eq!(Rewrite::between(old, new).map(|found| found.0), rewrite, "{old} to {new}");
        }
        assert_eq!(Rewrite::between("a[1] < b", "(long)a[1] - b < 0").unwrap().1, ["a [ 1 ]", "b"]);
    }
}
