//! Of several ways to write the same guard or comparison, settles on one.

use super::expressions::replace_twins;
use super::{Proposal, as_operand, negated, replace};
use crate::c::edit::Edit;
use crate::c::grammar::{Construct, Field};
use crate::c::syntax::Node;
use crate::question::{Relation, Rewrite};
use crate::trial::draft::{self, ASSUME};
use crate::trial::triggers::is_constant;
use crate::trial::typing::{is_comparison, is_logical};
use crate::trial::view::{View, holds_question, parts_of_question};

/// An `if` around the questions, or one that leaves before them, becomes an assumption.
pub fn guards(view: &View) -> Vec<Proposal> {
    let steps =
        view.all(Construct::IfStatement).filter(|node| node.field(Field::Alternative).is_none()).filter_map(|node| {
            let (condition, body) = (node.field(Field::Condition)?.unparenthesized(), node.field(Field::Consequence)?);
            match body.kind() {
                _ if holds_question(body) => {
                    Some(replace(node, format!("{{ {ASSUME}({}); {} }}", condition.text(), body.text())))
                }
                Construct::ReturnStatement => Some(replace(node, format!("{ASSUME}({});", negated(condition)))),
                _ => None,
            }
        });
    steps.collect()
}

/// An assumption of `a && b` becomes two, and so does one of `!(a || b)`. One of `!(a && b)` becomes `!a || !b`.
pub fn conjunctions(view: &View) -> Vec<Proposal> {
    let steps = view.nodes.iter().filter_map(|&statement| {
        let (form, conditions) = parts_of_question(statement).filter(|(form, _)| draft::is_assumption(form))?;
        let [condition] = conditions[..] else { return None };
        let (is_negated, joined) = without_negation(condition)?;
        let part = |field| {
            joined.field(field).map(|it| if is_negated { negated(it) } else { it.unparenthesized().text().into() })
        };
        let (left, right) = part(Field::Left).zip(part(Field::Right)).filter(|_| is_logical(joined))?;
        match (joined.operator(), is_negated) {
            ("&&", false) | ("||", true) => Some(replace(statement, format!("{form}({left}); {form}({right});"))),
            ("&&", true) => Some(replace(statement, format!("{form}(({left}) || ({right}));"))),
            _ => None,
        }
    });
    steps.collect()
}

/// In an assertion of `a || b` or of `!(a && b)`, the first is only a guard of the second.
pub fn disjunctions(view: &View) -> Vec<Proposal> {
    let step = || {
        let (statement, condition) = view.lone_assertion()?;
        let (is_negated, joined) = without_negation(condition)?;
        let (left, right) = (joined.field(Field::Left)?, joined.field(Field::Right)?);
        let (guard, rest) = match (joined.operator(), is_negated) {
            ("||", false) => (negated(left), right.unparenthesized().text().to_owned()),
            ("&&", true) => (left.unparenthesized().text().to_owned(), negated(right)),
            _ => return None,
        };
        Some([vec![Edit::insert(statement.start(), format!("{ASSUME}({guard}); "))], replace(condition, rest)].concat())
    };
    step().into_iter().collect()
}

/// Whether it has a `!` before it, and the rest.
fn without_negation(condition: Node) -> Option<(bool, Node)> {
    Some(match condition.unparenthesized() {
        negation if negation.operator() == "!" => (true, negation.field(Field::Argument)?.unparenthesized()),
        plain => (false, plain),
    })
}

/// A constant stands on the right, and a negated comparison becomes its opposite.
pub fn comparisons(view: &View) -> Vec<Proposal> {
    let plainer = |node: Node| match node.children()[..] {
        [inner] if node.operator() == "!" && is_comparison(inner.unparenthesized()) => {
            Some(format!("({})", negated(inner)))
        }
        [left, right] if is_constant(left) && !is_constant(right) => {
            let relation = Relation::ALL.into_iter().find(|it| it.symbol() == node.operator())?;
            Some(format!("{} {} {}", as_operand(right), relation.mirrored().symbol(), left.text()))
        }
        _ => None,
    };
    view.nodes.iter().filter_map(|&node| Some(replace_twins(node, &plainer(node)?))).collect()
}

/// A difference and a suffix both widen an operand, which may be all that the analyzer fails to follow.
pub fn rewrites(view: &View) -> Vec<Proposal> {
    let steps = view.nodes.iter().filter_map(|&statement| {
        let [old, new] = parts_of_question(statement)?.1[..] else { return None };
        let (rewrite, _) = Rewrite::between(old.text(), new.text())?;
        let (plain, rewritten) = if old.text().len() < new.text().len() { (old, new) } else { (new, old) };
        let plain = plain.unparenthesized();
        let [left, right] = plain.children()[..] else { return None };
        let widened = format!("(long){} {} {}", as_operand(left), plain.operator(), right.text());
        matches!(rewrite, Rewrite::Difference | Rewrite::Suffixed).then(|| replace(rewritten, widened))
    });
    steps.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::c::edit::apply;
    use crate::c::syntax::Tree;

    /// The body after every step that these passes have to offer, without braces, parentheses and prefixes.
    fn settled(body: &str) -> String {
        let mut text = format!("int main(void) {{ {body} }}").replace("ask", draft::NEW_ASSERT);
        loop {
            let tree = Tree::parse(text.as_bytes()).unwrap();
            let view = View::new(text.as_bytes(), &tree);
            let Some(step) =
                [guards, conjunctions, disjunctions, comparisons].iter().flat_map(|pass| pass(&view)).next()
            else {
                let text = text.replace(['{', '}', '(', ')'], " ").replace("__sherlock_", "");
                return Vec::from_iter(text.split_whitespace().skip(3)).join(" ");
            };
            text = apply(text.as_bytes(), step).to_string();
        }
    }

    #[test]
    fn a_guard_that_is_written_in_many_ways_comes_to_one() {
        for body in [
            "if (a < 2 || a > 9) return 0; ask(a != 5);",
            "if (2 <= a && !(a > 9)) { ask(5 != a); }",
            "if (a >= 2) { ask(!(a <= 9 && a == 5)); }",
            "if (a >= 2) { ask(9 < a || !(a == 5)); }",
        ] {
            assert_eq!(settled(body), "assume a >= 2 ; assume a <= 9 ; new_assert a != 5 ;", "{body}");
        }
        assert_eq!(settled("if (a < 0 && b < 0) return 0; ask(0);"), "assume a >= 0 || b >= 0 ; new_assert 0 ;");
    }
}
