//! Whether a call may run before or after something that it affects, as in `g - f()`.

use std::collections::HashSet;

use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, callee, function_name};
use crate::c::syntax::Node;
use crate::trial::view::{View, is_input};

struct Program<'a> {
    /// The variables that a callee could reach: globals, statics, and those whose address is taken.
    shared: HashSet<&'a str>,
    /// The functions that only compute a value.
    pure: HashSet<&'a str>,
}

pub fn matters(view: &View) -> bool {
    let program = Program::of(view);
    view.nodes.iter().any(|&node| {
        let operands = unsequenced_operands(node);
        let has_call = || operands.iter().flat_map(|operand| operand.descendants()).any(is_call);
        let affects_another = |(index, operand): (usize, &Node)| {
            let mut others = operands.iter().enumerate().filter(|(other, _)| *other != index);
            program.has_effect(*operand) && others.any(|(_, other)| program.is_affected(*other))
        };
        operands.len() > 1 && has_call() && operands.iter().enumerate().any(affects_another)
    })
}

/// An input call has its own values, whenever it runs.
fn is_call(node: Node) -> bool {
    node.is(Construct::CallExpression) && !is_input(node) && !callee(node).is_some_and(|name| name.contains("nondet_"))
}

fn unsequenced_operands(node: Node) -> Vec<Node> {
    match (node.kind(), node.operator()) {
        (Construct::BinaryExpression, "&&" | "||") => Vec::new(),
        // The target is written afterwards, but the way to it may be read before.
        (Construct::AssignmentExpression, "=") => {
            node.field(Field::Left).map_or(Vec::new(), way_to).into_iter().chain(node.field(Field::Right)).collect()
        }
        (
            Construct::BinaryExpression
            | Construct::AssignmentExpression
            | Construct::SubscriptExpression
            | Construct::ArgumentList
            | Construct::InitializerList,
            _,
        ) => node.children(),
        _ => Vec::new(),
    }
}

/// What is evaluated to find the object that `target` names.
fn way_to(target: Node) -> Vec<Node> {
    match (target.kind(), target.operator()) {
        (Construct::Identifier, _) => Vec::new(),
        (Construct::ParenthesizedExpression, _) => way_to(target.unparenthesized()),
        (Construct::FieldExpression, ".") => target.field(Field::Argument).map_or(Vec::new(), way_to),
        _ => target.children(),
    }
}

impl<'a> Program<'a> {
    fn of(view: &View<'a>) -> Self {
        let is_lasting = |declaration: &Node| {
            declaration.text().contains("static")
                || declaration.text().contains("extern")
                || !ancestors(*declaration).any(|outer| outer.is(Construct::FunctionDefinition))
        };
        let lasting = view
            .all(Construct::Declaration)
            .filter(is_lasting)
            .flat_map(|declaration| declaration.fields(Field::Declarator));
        let addressed =
            view.all(Construct::PointerExpression).filter(|node| node.operator() == "&").flat_map(Node::descendants);
        let shared =
            lasting.filter_map(Node::declared_name).chain(addressed.filter(|node| node.is(Construct::Identifier)));
        let mut program = Self {
            shared: shared.map(Node::text).collect(),
            pure: view.all(Construct::FunctionDefinition).map(function_name).collect(),
        };
        loop {
            let impure = view
                .all(Construct::FunctionDefinition)
                .filter(|function| program.pure.contains(function_name(*function)) && program.has_effect(*function));
            let impure: Vec<_> = impure.map(function_name).collect();
            if impure.is_empty() {
                return program;
            }
            program.pure.retain(|name| !impure.contains(name));
        }
    }

    /// A question counts as an effect: another call could end the run before it.
    fn has_effect(&self, node: Node) -> bool {
        node.descendants().any(|part| match part.kind() {
            Construct::AssignmentExpression => part.field(Field::Left).is_some_and(|target| self.is_affected(target)),
            Construct::UpdateExpression => self.is_affected(part),
            _ => is_call(part) && !callee(part).is_some_and(|name| self.pure.contains(name)),
        })
    }

    fn is_affected(&self, node: Node) -> bool {
        let is_an_address = node.is(Construct::PointerExpression)
            && node.operator() == "&"
            && node.field(Field::Argument).is_some_and(|inner| inner.is(Construct::Identifier));
        !is_an_address
            && node.descendants().any(|part| match part.kind() {
                Construct::Identifier => {
                    self.shared.contains(part.text())
                        && part.parent().and_then(|call| call.field(Field::Function)) != Some(part)
                }
                Construct::SubscriptExpression => true,
                _ => {
                    is_call(part)
                        || part.is(Construct::PointerExpression) && part.operator() == "*"
                        || part.operator() == "->"
                }
            })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_call_with_an_effect_is_doubtful_beside_what_it_could_change() {
        let programs = |bodies: &[&str]| -> Vec<String> {
            let functions = "int g, t[2]; int set(void) { return g = 1; } int far(void) { return set(); } int get(void) { int r; r = g; return r; }
                             int poke(int *p) { return ++*p; } int down(int n) { return n ? n * down(n - 1) + down(n - 1) : 1; }";
            bodies.iter().map(|body| format!("{functions} int main(void) {{ int x = 0, y = 0; {body}; }}")).collect()
        };
        let doubtful = programs(&[
            "g - far()",
            "get() + set()",
            "g += set()",
            "t[g] = set()",
            "x + poke(&x)",
            "int a[] = {g++, get()}",
            "h(g, set())",
        ]);
        let clean = programs(&[
            "g = set()",
            "y - set()",
            "g - get()",
            "g && set()",
            "down(3) + down(g)",
            "h(&x, poke(&x))",
            "x = poke(&x) + 1",
        ]);
        let [doubtful, clean] = [&doubtful, &clean].map(|texts| texts.iter().map(String::as_str).collect::<Vec<_>>());
        super::super::check(super::matters, &doubtful, &clean);
    }
}
