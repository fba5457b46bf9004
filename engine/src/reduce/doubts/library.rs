//! Where the C library promises less than this machine's gives.

use crate::reduce::view::{View, ancestors, callee, is_tested_for_truth};
use crate::seed::syntax::Node;

pub fn calls_of<'a>(view: &View<'a>, names: &[&str]) -> Vec<Node<'a>> {
    view.all("call_expression").filter(|call| callee(*call).is_some_and(|name| names.contains(&name))).collect()
}

/// Only the sign of `strcmp` and `memcmp` is specified.
pub fn needs_more_than_a_sign(view: &View) -> bool {
    calls_of(view, &["strcmp", "memcmp"]).into_iter().any(|call| {
        let Some(user) = ancestors(call).find(|outer| !outer.is("parenthesized_expression")) else { return false };
        let side = |name| user.field(name).map_or("", |side| side.unparenthesized().text());
        let tests_the_sign = match (side("left"), user.operator(), side("right")) {
            (_, "<" | ">=", "1") | (_, ">" | "<=", "-1") => true,
            (left, "<" | "<=" | "==" | "!=" | ">=" | ">", right) => left == "0" || right == "0",
            _ => false,
        };
        !(tests_the_sign || is_tested_for_truth(call) || user.is("expression_statement"))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comparison_of_strings_may_be_asked_only_for_its_sign() {
        super::super::check(
            super::needs_more_than_a_sign,
            &["int f() { return strcmp(a, b) == -1; }", "int f() { int r = memcmp(a, b, 1); }"],
            &["int f() { return (strcmp(a, b)) < 1 && 0 != memcmp(a, b, 1) && !strcmp(a, b); }"],
        );
    }
}
