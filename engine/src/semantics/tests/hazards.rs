//! What is defined and yet checked by analyzers, and the lines of what is not defined.

use super::{SETTINGS, answer, answer_with, interpreted};
use crate::semantics::Hazard::{FloatOverflow, LossyConstant, LossyConversion, NonFinite};
use crate::semantics::{Answer, Hazard, Rule, Settings};

#[test]
fn each_kind_of_hazard_is_noted() {
    let harmless = "unsigned u = 1; u - 1; u << 31; ~u; -(u - 1); _Bool b = 256; signed char c = 126; c++; \
        struct { unsigned a : 2; } s = {3}; double d = 3e38; (float)d; d * d; (int)1.5;\n";
    let cases: [(&str, &[Hazard]); 14] = [
        ("", &[]),
        ("u - 2; -u; ~0ULL * ~0ULL;", &[]),
        ("c++;", &[LossyConversion]),
        ("switch (c) { case 4294967295:; }", &[LossyConstant]),
        ("static unsigned char unused = 300;", &[LossyConstant]),
        ("static float unused = 1e300;", &[NonFinite]),
        ("s.a++;", &[LossyConversion]),
        ("u + -1; 1 / (u - 1);", &[LossyConversion]),
        ("(float)(d * 2);", &[FloatOverflow, NonFinite]),
        ("d / 1e-300;", &[FloatOverflow, NonFinite]),
        ("float f = d; f += d;", &[FloatOverflow, NonFinite]),
        ("(float)(d / 0 * 2);", &[NonFinite]),
        ("union { int i; float f; } v = {0x7fc00000}; v.f > 0;", &[NonFinite]),
        ("if (!malloc(1)) (char)300;", &[LossyConversion]),
    ];
    let settings = Settings { allocations_may_fail: true, ..SETTINGS };
    for (text, hazards) in cases {
        assert_eq!(Vec::from_iter(interpreted(&format!("{harmless}{text}"), settings).hazards), hazards, "{text}");
    }
}

#[test]
fn a_block_is_left_if_it_is_not_freed_however_the_run_ends() {
    let settings = Settings { allocations_may_fail: true, ..SETTINGS };
    let leaves = |text: &str| matches!(answer_with(text, settings), Answer::Defined(run) if run.leaves_a_block);
    assert!(leaves("void *g; :: g = malloc(8);") && leaves("void *p = malloc(8); exit(0);"));
    assert!(leaves("free(realloc(malloc(1), 2));") && !leaves("free(malloc(1)); __builtin_alloca(1);"));
}

#[test]
fn a_rule_is_broken_at_the_line_where_its_operation_starts() {
    let start = "int zero(void) {\nreturn 0; } int sum(int a, int b) { return a + b; } :: int unset, a[1] = {0}, \
        *none = 0, *freed = malloc(4); struct { int a[1], b; } s = {0}; free(freed); int all[] = {zero(), sum(zero(),\n";
    for (operation, rule) in [
        ("1 /\nzero()", Rule::DivisionByZero),
        ("a[0] %=\nzero()", Rule::DivisionByZero),
        ("2147483647 +\n!zero()", Rule::SignedOverflow),
        ("1 <<\n(32 + zero())", Rule::ShiftCount),
        ("(int)\n(1e10 + zero())", Rule::FloatToInteger),
        ("a[\n!zero()]", Rule::OutOfBounds),
        ("a[1] =\nzero()", Rule::OutOfBounds),
        ("s.a[\n!zero()]++", Rule::OutOfMember),
        ("none[\nzero()]", Rule::NullAccess),
        ("*\nfreed", Rule::UseAfterFree),
        ("(free(\nfreed), 0)", Rule::DoubleFree),
        ("unset +\nzero()", Rule::UnsetValue),
    ] {
        assert_eq!(answer(&format!("{start}{operation}\n)}};")), Answer::Breaks { rule, line: 3 }, "{operation}");
    }
}
