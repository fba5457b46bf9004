//! Where the C library promises less than this machine's gives.

use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, callee, is_literal};
use crate::c::syntax::Node;
use crate::trial::view::{View, is_tested_for_truth};

pub fn calls_of<'a>(view: &View<'a>, names: &[&str]) -> Vec<Node<'a>> {
    view.all(Construct::CallExpression).filter(|call| callee(*call).is_some_and(|name| names.contains(&name))).collect()
}

/// Only the sign of `strcmp` and `memcmp` is specified.
pub fn needs_more_than_a_sign(view: &View) -> bool {
    calls_of(view, &["strcmp", "memcmp"]).into_iter().any(|call| {
        let Some(user) = ancestors(call).find(|outer| !outer.is(Construct::ParenthesizedExpression)) else {
            return false;
        };
        let side = |name| user.field(name).map_or("", |side| side.unparenthesized().text());
        let tests_the_sign = match (side(Field::Left), user.operator(), side(Field::Right)) {
            (_, "<" | ">=", "1") | (_, ">" | "<=", "-1") => true,
            (left, "<" | "<=" | "==" | "!=" | ">=" | ">", right) => left == "0" || right == "0",
            _ => false,
        };
        !(tests_the_sign || is_tested_for_truth(call) || user.is(Construct::ExpressionStatement))
    })
}

/// That is undefined even with a size of 0, and the sanitizers see it only where the library's header is included.
pub fn may_pass_null(view: &View) -> bool {
    let is_zero = |node: Node| {
        let mut node = node.unparenthesized();
        while let Some(inner) = node.field(Field::Value).filter(|_| node.is(Construct::CastExpression)) {
            node = inner.unparenthesized();
        }
        node.text().trim_end_matches(['u', 'U', 'l', 'L']) == "0" || node.text() == "NULL"
    };
    let initialised = view.all(Construct::InitDeclarator).filter(|it| it.field(Field::Value).is_some_and(is_zero));
    let nulls: Vec<_> =
        initialised.filter_map(|it| Some(it.field(Field::Declarator)?.declared_name()?.text())).collect();
    [(&["memcpy", "memmove", "memcmp", "strncmp", "strncpy"][..], 2), (&["memset", "memchr"], 1)].into_iter().any(
        |(names, pointers)| {
            let lists =
                calls_of(view, names).into_iter().filter_map(|call| Some(call.field(Field::Arguments)?.children()));
            let of_nothing = lists.filter(|list| list.last().is_some_and(|size| is_zero(*size) || !is_literal(*size)));
            let mut pointers = of_nothing.flat_map(|list| list.into_iter().take(pointers));
            pointers.any(|pointer| is_zero(pointer) || nulls.contains(&pointer.text()))
        },
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn null_may_not_be_passed_even_with_a_size_of_nothing() {
        super::super::check(
            super::may_pass_null,
            &["int f() { memmove(&a, (void *)0, 0); }", "int f() { char *p = NULL; memset(p, 1, n); }"],
            &["int f() { int a = 0; memset(&a, 0, 0); memcpy(p, q, 0); }"],
        );
    }

    #[test]
    fn a_comparison_of_strings_may_be_asked_only_for_its_sign() {
        super::super::check(
            super::needs_more_than_a_sign,
            &["int f() { return strcmp(a, b) == -1; }", "int f() { int r = memcmp(a, b, 1); }"],
            &["int f() { return (strcmp(a, b)) < 1 && 0 != memcmp(a, b, 1) && !strcmp(a, b); }"],
        );
    }
}
