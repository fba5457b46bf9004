//! Names a reduced case by what it still needs, so that hits of one bug get one name.
//!
//! Whatever survives reduction is needed, but much of it only carries a value to the fault: a loop
//! that makes an interval, a struct that holds a number. So only the most telling construct counts.

use anyhow::Result;
use sherlock_config::adapter::Feature;

use crate::c::Outline;
use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, callee, is_literal};
use crate::c::syntax::{Node, Tree};
use crate::trial::draft::Draft;
use crate::trial::view::{View, is_input, is_question, is_tested_for_truth};
use crate::trial::{Case, Confirmed, oracle_of};

pub fn of(reduced: &Confirmed) -> Result<String> {
    let construct = match &reduced.case {
        Case::Program(case) => most_telling(&Draft::of(case).text)?,
        Case::Diagram(case) => match (case.problem.features().first(), &reduced.evidence.schedule) {
            (Some(feature), _) => feature.in_words().into(),
            (None, Some(schedule)) if schedule.threads > 1 => "plain transitions of several threads".into(),
            (None, _) => "plain transitions".into(),
        },
    };
    Ok(oracle_of(reduced.case.claim()).signature(reduced, &construct))
}

const COMPARISONS: &[&str] = &["<", "<=", "==", "!=", ">=", ">"];

type Test = fn(Node) -> bool;

/// From the most telling to the least.
const CONSTRUCTS: &[(&str, Test)] = &[
    ("a union", |node| node.is(Construct::UnionSpecifier)),
    ("a comparison of pointers", |node| compares_pointers(node) && in_question(node)),
    ("a cast pointer", is_pointer_cast),
    ("a bit-field", |node| node.is(Construct::BitfieldClause)),
    ("an enum", |node| node.is(Construct::EnumSpecifier)),
    ("floating point", is_floating),
    ("a number as a truth value", |node| is_tested_for_truth(node) || node.text() == "_Bool"),
    ("an integer conversion", is_other_integer),
    ("a logical operator", |node| is_logical(node) && in_question(node)),
    ("a pointer", |node| node.is(Construct::PointerDeclarator) || node.is(Construct::PointerExpression)),
    ("a division", |node| has_operator(node, &["/", "%"])),
    ("a shift", |node| has_operator(node, &["<<", ">>"])),
    ("a bitwise operator", |node| has_operator(node, &["&", "|", "^", "~"])),
    ("a multiplication", |node| has_operator(node, &["*"])),
    ("an array", |node| node.is(Construct::ArrayDeclarator)),
    ("a struct", |node| node.is(Construct::StructSpecifier)),
    ("a comparison of two variables", compares_variables),
    ("a logical operator", is_logical),
    ("a goto", |node| node.is(Construct::GotoStatement)),
    ("a switch", |node| node.is(Construct::SwitchStatement)),
    ("a loop", |node| {
        [Construct::WhileStatement, Construct::ForStatement, Construct::DoStatement].contains(&node.kind())
    }),
    ("an addition", |node| has_operator(node, &["+", "-"]) && !is_least_integer(node)),
    ("a call", |node| callee(node).is_some_and(|name| !name.starts_with("__sherlock_"))),
];

fn most_telling(text: &[u8]) -> Result<String> {
    let (outline, tree) = (Outline::of(text), Tree::parse(text)?);
    let view = View::new(text, &tree);
    let is_library =
        |name: &&str| !outline.defines(name) && !name.starts_with("__") && !["abort", "exit"].contains(name);
    let features = outline.features();
    let library_call = view.nodes.iter().filter_map(|node| callee(*node)).filter(is_library).min();
    Ok(match library_call {
        _ if features.contains(&Feature::Recursion) => "recursion".into(),
        _ if needs_a_global(&view) => "a global variable".into(),
        _ if features.contains(&Feature::FunctionPointers) => "a function pointer".into(),
        Some("calloc" | "malloc" | "realloc" | "free") => "the heap".into(),
        Some(name) => format!("a call of {name}"),
        None => {
            // An input's declaration says nothing that its call does not.
            let own: Vec<Node> = view.nodes.iter().copied().filter(|node| !in_input_declaration(*node)).collect();
            let found = CONSTRUCTS.iter().find(|(_, is)| own.iter().any(|node| is(*node)));
            found.map_or("plain comparisons", |(name, _)| name).into()
        }
    })
}

/// The reducer makes a local of each global that one function alone uses, unless the bug needs it as it is.
fn needs_a_global(view: &View) -> bool {
    let globals = view.all(Construct::Declaration).filter(|declaration| declaration.parent() == Some(view.root));
    let names = globals.flat_map(|declaration| declaration.fields(Field::Declarator)).filter_map(Node::declared_name);
    names.filter(|name| name.parent().is_some_and(|parent| !parent.is(Construct::FunctionDeclarator))).any(|name| {
        let uses = view.mentions(name.text(), name.end()..view.text.len());
        let mut users =
            uses.iter().map(|mention| ancestors(*mention).find(|outer| outer.is(Construct::FunctionDefinition)));
        users.next().flatten().is_some_and(|first| users.all(|user| user == Some(first)))
    })
}

/// As in `-2147483647 - 1`.
fn is_least_integer(node: Node) -> bool {
    node.text().starts_with('-') && node.text().ends_with("- 1") && node.children().into_iter().all(is_literal)
}

fn in_input_declaration(node: Node) -> bool {
    let name = |outer: Node| {
        outer.field(Field::Declarator).and_then(Node::declared_name).is_some_and(|name| name.text().contains("nondet_"))
    };
    ancestors(node).any(|outer| outer.is(Construct::Declaration) && name(outer))
}

fn in_question(node: Node) -> bool {
    ancestors(node).any(is_question)
}

fn has_operator(node: Node, operators: &[&str]) -> bool {
    match node.kind() {
        Construct::BinaryExpression | Construct::UnaryExpression => operators.contains(&node.operator()),
        Construct::AssignmentExpression => operators.contains(&node.operator().trim_end_matches('=')),
        Construct::UpdateExpression => operators.contains(&"+"),
        _ => false,
    }
}

fn is_logical(node: Node) -> bool {
    has_operator(node, &["&&", "||"])
}

fn input_type(node: Node<'_>) -> Option<&str> {
    let call = node.field(Field::Arguments).filter(|_| is_input(node))?.children().first().copied()?;
    callee(call)?.rsplit('_').next()
}

/// A cast or an initialization that reads an object as another type. `void *` reads nothing.
fn is_pointer_cast(node: Node) -> bool {
    let target = node.field(Field::Type).filter(|_| node.is(Construct::CastExpression)).map(Node::text);
    let is_null = node.field(Field::Value).is_some_and(|value| value.text() == "0");
    target.is_some_and(|target| target.contains('*') && !target.contains("void")) && !is_null
}

fn is_floating(node: Node) -> bool {
    let is_named = |name: &str| name == "float" || name == "double";
    let is_literal =
        node.is(Construct::NumberLiteral) && !node.text().contains(['x', 'X']) && node.text().contains(['.', 'e']);
    node.is(Construct::PrimitiveType) && is_named(node.text()) || input_type(node).is_some_and(is_named) || is_literal
}

/// The reducer makes every type `int` that can be. A small input type is only a way to get a range.
fn is_other_integer(node: Node) -> bool {
    match node.kind() {
        Construct::SizedTypeSpecifier => true,
        Construct::PrimitiveType => !["int", "void"].contains(&node.text()),
        Construct::NumberLiteral => {
            node.text().ends_with(['u', 'U', 'l', 'L']) || node.text().trim_start_matches('-').parse::<i32>().is_err()
        }
        _ => input_type(node).is_some_and(|name| name == "uint" || name.contains("long")),
    }
}

/// With each other: a comparison with null mostly only asks whether a pointer has its value.
fn compares_pointers(node: Node) -> bool {
    let is_pointer = |side: Node| match side.kind() {
        Construct::PointerExpression => side.operator() == "&",
        Construct::CastExpression => {
            side.field(Field::Type).is_some_and(|ty| ty.text().contains('*'))
                && !side.field(Field::Value).is_some_and(is_literal)
        }
        Construct::Identifier => {
            let mut declarators = ancestors(side)
                .last()
                .into_iter()
                .flat_map(Node::descendants)
                .filter(|other| other.is(Construct::PointerDeclarator));
            declarators.any(|declarator| declarator.declared_name().is_some_and(|name| name.text() == side.text()))
        }
        _ => false,
    };
    has_operator(node, COMPARISONS)
        && [Field::Left, Field::Right]
            .iter()
            .all(|side| node.field(*side).map(Node::unparenthesized).is_some_and(is_pointer))
}

fn compares_variables(node: Node) -> bool {
    let is_variable =
        |side| node.field(side).is_some_and(|side| side.descendants().any(|part| part.is(Construct::Identifier)));
    has_operator(node, COMPARISONS) && is_variable(Field::Left) && is_variable(Field::Right)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(body: &str) -> String {
        let text = format!("unsigned char __VERIFIER_nondet_uchar(void); int main(void) {{ {body} }}");
        most_telling(text.as_bytes()).unwrap()
    }

    #[test]
    fn what_only_carries_a_value_does_not_change_the_name() {
        for body in [
            "int a = 300; __sherlock_assert((char)a > 99);",
            "struct { short m; } s; while (s.m < 3) s.m++; __sherlock_assert(s.m > 4);",
            "int a = -1; __sherlock_assert(a < 1u);",
            "int a = 65536; __sherlock_assert(a < 1 || (short)a != 0);",
        ] {
            assert_eq!(name(body), "an integer conversion", "{body}");
        }
    }

    #[test]
    fn a_global_counts_only_if_it_could_have_been_a_local() {
        let name = |text: &str| most_telling(text.as_bytes()).unwrap();
        assert_eq!(name("int a; int main(void) { a = 1; puts(0); __sherlock_assert(a < 1); }"), "a global variable");
        assert_eq!(name("int a; void f(void) { a = 1; } int main(void) { f(); __sherlock_assert(a < 1); }"), "a call");
    }

    #[test]
    fn different_constructs_get_different_names() {
        assert_eq!(name("int a = 512; *(char *)&a = 1; __sherlock_assert(a == 1);"), "a cast pointer");
        assert_eq!(
            name("int a = __sherlock_input(__VERIFIER_nondet_uchar(), 1); __sherlock_assert(a % 3 > 1);"),
            "a division"
        );
        assert_eq!(name("int a = 1, b = 2; __sherlock_assert(a == b);"), "a comparison of two variables");
        assert_eq!(name("char a[2]; memset(a, 0, 2); __sherlock_assert(*a);"), "a call of memset");
        assert_eq!(name("int a = 2; while (a) __sherlock_assert(0);"), "a number as a truth value");
        assert_eq!(
            name("int a; char *p = (char *)&a; __sherlock_assert(p != (char *)&a);"),
            "a comparison of pointers"
        );
        assert_eq!(name("int a, *p = &a; __sherlock_assert(p == (int *)0);"), "a pointer");
        assert_eq!(name("__sherlock_assert(0); main();"), "recursion");
    }
}
