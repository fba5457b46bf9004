//! The triggers that are told by their tokens, since the parser is not shown attributes and most extensions.

use crate::c::Trigger;
use crate::c::lexer::{self, Class, Constant, Token};

/// Each with its offset.
pub fn spelled_triggers(tokens: &[Token]) -> Vec<(usize, Trigger)> {
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        found.extend(starting_at(&tokens[index..]).map(|trigger| (token.start, trigger)));
        if token.text().starts_with("__attribute")
            && let Some(end) = tokens.get(index + 1).and_then(|_| lexer::closing(tokens, index + 1))
        {
            found.extend(tokens[index..end].iter().filter_map(|word| Some((word.start, of_attribute(word)?))));
        }
    }
    found
}

fn of_attribute(word: &Token) -> Option<Trigger> {
    match word.text().trim_matches('_') {
        "cleanup" => Some(Trigger::Cleanup),
        "packed" | "aligned" => Some(Trigger::Packing),
        _ => None,
    }
}

fn starting_at(tokens: &[Token]) -> Option<Trigger> {
    let (first, next) = (tokens.first()?, tokens.get(1).map_or("", Token::text));
    let label = || tokens.iter().take_while(|token| !token.is(":") && !token.is(";"));
    Some(match (first.text(), next) {
        ("_Complex" | "__complex__" | "__real__" | "__imag__" | "__builtin_complex", _) => Trigger::Complex,
        ("float" | "double", "complex") => Trigger::Complex,
        ("__int128" | "__int128_t" | "__uint128_t", _) => Trigger::Int128,
        ("long", "double") => Trigger::LongDouble,
        ("__builtin_va_start" | "__builtin_va_arg" | "va_start" | "va_arg", "(") => Trigger::Varargs,
        ("_Generic", _) => Trigger::Generic,
        ("(", "{") => Trigger::StatementExpression,
        ("_Alignas", _) | ("pragma", "pack") => Trigger::Packing,
        ("case", _) if label().any(|token| token.is("...")) => Trigger::CaseRange,
        ("?", ":") => Trigger::ShortConditional,
        ("typeof" | "__typeof" | "__typeof__" | "__auto_type" | "__builtin_types_compatible_p", _) => Trigger::Typeof,
        ("sizeof" | "_Alignof" | "__alignof__" | "__builtin_offsetof" | "offsetof", _) => Trigger::Sizeof,
        (number, _) if first.class == Class::Number && number.contains(['i', 'j']) => Trigger::Complex,
        (number, _) if number.ends_with(['l', 'L']) && matches!(lexer::constant(first), Some(Constant::Float(_))) => {
            Trigger::LongDouble
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extension_is_told_from_a_name_that_looks_like_it() {
        use Trigger::*;
        for (text, triggers) in [
            ("int a __attribute__((__cleanup__(f), aligned(8)));", vec![Cleanup, Packing]),
            ("int cleanup, packed, complex; long a = 1L; int f(int, ...); a ? b : c; case 1: g(...", vec![]),
            ("#pragma pack(1)\n", vec![Packing]),
            ("long double a = 1.0L; unsigned __int128 b = 2.0fi;", vec![LongDouble, LongDouble, Int128, Complex]),
            ("case 1 ... 3: a = ({ b ?: sizeof c; });", vec![CaseRange, StatementExpression, ShortConditional, Sizeof]),
            ("__typeof__(a) b = _Generic(a, default: va_arg(c, int));", vec![Typeof, Generic, Varargs]),
        ] {
            let found = spelled_triggers(&lexer::tokens(text.as_bytes()));
            assert_eq!(Vec::from_iter(found.into_iter().map(|(_, trigger)| trigger)), triggers, "{text}");
        }
    }
}
