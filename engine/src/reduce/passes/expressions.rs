//! Replaces expressions by their values, by inputs or by their operands.

use super::{Proposal, as_operand, input_of, replace, spelled};
use crate::c::edit::Edit;
use crate::c::grammar::{Construct, Field};
use crate::c::lexer::{self, Constant};
use crate::c::query::{ancestors, is_literal};
use crate::c::syntax::Node;
use crate::question::{Type, Value};
use crate::trial::triggers::is_constant;
use crate::trial::view::{View, is_input, is_question, is_tested_for_truth};

fn question_of(node: Node) -> Option<Node> {
    ancestors(node).find(|outer| outer.kind().is_statement()).filter(|statement| is_question(*statement))
}

/// In a question that changes, both conditions must get the same edit to stay related.
pub(super) fn replace_twins(node: Node, text: &str) -> Proposal {
    match question_of(node) {
        Some(question) => {
            let twins =
                question.descendants().filter(|other| other.kind() == node.kind() && other.text() == node.text());
            twins.flat_map(|twin| replace(twin, text)).collect()
        }
        None => replace(node, text),
    }
}

/// Cuts an expression off from all that it was computed from.
pub fn frozen(view: &View) -> Vec<Proposal> {
    let mut steps = Vec::new();
    for operand in view.operands().into_iter().filter(|operand| !is_literal(*operand) && !is_input(*operand)) {
        let is_whole = operand
            .parent()
            .is_some_and(|parent| !parent.kind().is_expression() || parent.is(Construct::AssignmentExpression));
        let is_negated_literal =
            operand.is(Construct::UnaryExpression) && operand.children().into_iter().all(is_literal);
        let in_question = question_of(operand).is_some();
        // Smaller parts wait for `known_parts`, by when few are left.
        if is_negated_literal
            || in_question
            || !is_whole && !operand.is(Construct::CallExpression) && !operand.is(Construct::Identifier)
        {
            continue;
        }
        let values = view.values(operand);
        let last = values.last().copied().unwrap_or(Value::integer(Type::Int, 0));
        steps.extend(last.is_finite().then(|| replace(operand, spelled(last))));
        if is_whole || operand.is(Construct::CallExpression) {
            let (input, declaration) =
                input_of(view, if values.is_empty() { std::slice::from_ref(&last) } else { &values });
            steps.push(replace(operand, input).into_iter().chain(declaration).collect());
        }
    }
    steps
}

/// Puts in the value of any operand, also inside a question.
pub fn known_parts(view: &View) -> Vec<Proposal> {
    let operands = view.operands().into_iter().filter(|operand| !is_literal(*operand) && !is_input(*operand));
    let steps = operands.filter_map(|operand| {
        let last = view.values(operand).pop().unwrap_or(Value::integer(Type::Int, 0));
        // A null pointer, and the least value of a type, can be written no more plainly.
        let is_plain = is_constant(operand) && (last.ty == Type::Pointer || spelled(last).contains(operand.text()));
        (last.is_finite() && !is_plain).then(|| replace_twins(operand, &spelled(last)))
    });
    steps.collect()
}

pub fn simpler(view: &View) -> Vec<Proposal> {
    let mut steps = Vec::new();
    for &node in &view.nodes {
        steps.extend(
            replacements(node).iter().filter(|text| *text != node.text()).map(|text| replace_twins(node, text)),
        );
        // A question that changes may do with one of its conditions on both sides.
        if let [old, new] = node.children()[..]
            && node.is(Construct::ArgumentList)
            && question_of(node).is_some()
        {
            steps.extend([old, new].map(|kept| vec![Edit::replace(old.start()..new.end(), kept.text())]));
        }
    }
    steps
}

fn replacements(node: Node) -> Vec<String> {
    let operands =
        |fields: &[Field]| fields.iter().filter_map(|field| node.field(*field)).map(as_operand).collect::<Vec<_>>();
    let address_of = |field| {
        node.field(field)
            .map(Node::unparenthesized)
            .filter(|inner| inner.operator() == "&" && inner.is(Construct::PointerExpression))
    };
    let is_whole_question =
        || node.parent().is_some_and(|parent| parent.is(Construct::ArgumentList)) && question_of(node).is_some();
    let mut texts = match (node.kind(), node.operator()) {
        (Construct::BinaryExpression, "<" | "<=" | "==" | "!=" | ">=" | ">") if is_whole_question() => Vec::new(),
        (Construct::BinaryExpression | Construct::CommaExpression, _) => operands(&[Field::Left, Field::Right]),
        (Construct::ConditionalExpression, _) => operands(&[Field::Consequence, Field::Alternative, Field::Condition]),
        (Construct::CastExpression, _) => operands(&[Field::Value]),
        (Construct::UnaryExpression, _) => operands(&[Field::Argument]),
        (Construct::PointerExpression, "*") => address_of(Field::Argument)
            .and_then(|inner| inner.field(Field::Argument))
            .map(as_operand)
            .into_iter()
            .collect(),
        (Construct::FieldExpression, "->") => {
            let record = address_of(Field::Argument).and_then(|inner| inner.field(Field::Argument));
            Vec::from_iter(
                record
                    .zip(node.field(Field::Member))
                    .map(|(record, field)| format!("{}.{}", as_operand(record), field.text())),
            )
        }
        (Construct::AssignmentExpression, "=")
            if node.parent().is_some_and(|parent| !parent.is(Construct::ExpressionStatement)) =>
        {
            operands(&[Field::Right])
        }
        (Construct::AssignmentExpression, "=") => node
            .field(Field::Right)
            .filter(|value| value.has_effect() && !is_input(*value))
            .map(as_operand)
            .into_iter()
            .collect(),
        // Spelled out, a compound assignment can lose either operand like any other expression.
        (Construct::AssignmentExpression, operator) => match &operands(&[Field::Left, Field::Right])[..] {
            [left, right] => {
                vec![format!("{left} = {right}"), format!("{left} = {left} {} {right}", operator.trim_end_matches('='))]
            }
            _ => Vec::new(),
        },
        (Construct::UpdateExpression, operator) => operands(&[Field::Argument])
            .iter()
            .map(|target| format!("{target} = {target} {} 1", &operator[..1]))
            .collect(),
        (Construct::InitializerList, _) if node.text() == "{0}" => vec!["0".into()],
        (Construct::InitializerList, _) => vec!["{0}".into()],
        (Construct::CallExpression, _) if is_input(node) => Vec::from_iter(
            node.field(Field::Arguments).and_then(|list| list.children().get(1).copied()).map(as_operand),
        ),
        (Construct::CallExpression, _) if !node.text().starts_with("__sherlock_") => {
            node.field(Field::Arguments).map_or(Vec::new(), Node::children).into_iter().map(as_operand).collect()
        }
        (Construct::SubscriptExpression, _) => {
            operands(&[Field::Argument]).iter().map(|array| format!("{array}[0]")).collect()
        }
        (Construct::SizeofExpression | Construct::StringLiteral, _) => vec!["1".into()],
        _ => Vec::new(),
    };
    // A part of an object that is reached through a cast may as well be all of it.
    let pointer = node.field(Field::Argument).map(Node::unparenthesized).filter(|it| it.is(Construct::CastExpression));
    if node.is(Construct::SubscriptExpression) {
        texts.extend(
            pointer.and_then(|cast| cast.field(Field::Value)).map(|address| format!("*{}", as_operand(address))),
        );
    }
    if is_whole_question() {
        texts.insert(0, "0".into());
    }
    texts
}

/// `x` becomes `x != 0`. It is longer, but where it fails, the bug is known to be about truth values.
pub fn explicit_tests(view: &View) -> Vec<Proposal> {
    let steps = view.nodes.iter().filter(|node| is_tested_for_truth(**node)).map(|&node| {
        let negation = ancestors(node)
            .find(|outer| !outer.is(Construct::ParenthesizedExpression))
            .filter(|outer| outer.operator() == "!");
        match negation {
            Some(negation) => replace_twins(negation, &format!("({} == 0)", as_operand(node))),
            None => replace_twins(node, &format!("{} != 0", as_operand(node))),
        }
    });
    steps.collect()
}

pub fn parentheses(view: &View) -> Vec<Proposal> {
    let idle = view.all(Construct::ParenthesizedExpression).filter(|node| {
        let (Some(parent), Some(inner)) = (node.parent(), node.children().pop()) else { return false };
        let stands_alone = [
            Construct::ArgumentList,
            Construct::InitDeclarator,
            Construct::ReturnStatement,
            Construct::ExpressionStatement,
            Construct::ParenthesizedExpression,
        ]
        .contains(&parent.kind())
            || parent.is(Construct::AssignmentExpression);
        let is_unary = [
            Construct::CastExpression,
            Construct::UnaryExpression,
            Construct::PointerExpression,
            Construct::NumberLiteral,
        ]
        .contains(&inner.kind());
        let is_needless = stands_alone
            || as_operand(inner) == inner.text()
            || is_unary && (parent.is(Construct::BinaryExpression) || parent.is(Construct::PointerExpression));
        let is_syntax = parent.field(Field::Condition) == Some(*node) && parent.kind().is_statement();
        is_needless && !is_syntax && !inner.is(Construct::CommaExpression) && !inner.is(Construct::CompoundStatement)
    });
    // The parser takes `(a) && b` for a cast of `&&b`.
    let typedefs: Vec<_> = view
        .all(Construct::TypeDefinition)
        .flat_map(|typedef| typedef.fields(Field::Declarator))
        .filter_map(Node::declared_name)
        .map(Node::text)
        .collect();
    let false_casts = view.all(Construct::CastExpression).filter_map(|cast| {
        let descriptor = cast.field(Field::Type)?;
        let name = descriptor.field(Field::Type).filter(|name| name.is(Construct::TypeIdentifier))?;
        (!typedefs.contains(&name.text())).then(|| cast.start()..lexer::skip_blanks(view.text, descriptor.end()) + 1)
    });
    let pairs = idle.map(Node::range).chain(false_casts);
    pairs
        .map(|pair| vec![Edit::replace(pair.start..pair.start + 1, " "), Edit::delete(pair.end - 1..pair.end)])
        .collect()
}

pub fn smaller_constants(view: &View) -> Vec<Proposal> {
    // No sanitizer sees a pointer run from one member, or one row, into the next.
    let sizes_a_part = |node: &Node| {
        let array = node.parent().filter(|parent| parent.is(Construct::ArrayDeclarator));
        let is_row = array.and_then(Node::inner_declarator).is_some_and(|inner| inner.is(Construct::ArrayDeclarator));
        is_row || array.is_some() && ancestors(*node).any(|outer| outer.is(Construct::FieldDeclaration))
    };
    let literals = view.all(Construct::NumberLiteral).filter(|node| !sizes_a_part(node)).flat_map(|node| {
        let magnitude = lexer::tokens(node.text().as_bytes()).last().and_then(lexer::constant);
        let sign = if node.text().starts_with('-') { "-" } else { "" };
        let is_width = node
            .parent()
            .is_some_and(|parent| parent.is(Construct::BitfieldClause) || parent.is(Construct::ArrayDeclarator));
        let bare = match magnitude {
            Some(Constant::Integer(size)) => Some(format!("{sign}{size}")),
            _ => None,
        };
        let smaller =
            ["0", "1"].into_iter().skip(usize::from(is_width)).take_while(|text| Some(*text) != bare.as_deref());
        let texts: Vec<String> =
            smaller.map(str::to_owned).chain(bare.clone()).filter(|text| text != node.text()).collect();
        texts.into_iter().map(move |text| replace_twins(node, &text))
    });
    let tapes = view.nodes.iter().filter(|node| is_input(**node)).filter_map(|input| {
        match &input.field(Field::Arguments)?.children()[..] {
            [_, first, .., last] => {
                Some([first, last].map(|kept| vec![Edit::replace(first.start()..last.end(), kept.text())]))
            }
            _ => None,
        }
    });
    literals.chain(tapes.flatten()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::c::syntax::Tree;

    #[test]
    fn parentheses_go_from_a_name_that_the_parser_takes_for_a_type() {
        let text = b"typedef long T; int f(int a) { return (a) && (T)a > (a) * 2; }";
        let tree = Tree::parse(text).unwrap();
        let edits = parentheses(&View::new(text, &tree)).concat();
        assert_eq!(crate::c::edit::apply(text, edits), "typedef long T; int f(int a) { return  a && (T)a >  a * 2; }");
    }
}
