//! Finds the triggers in a draft.

use anyhow::Result;
use sherlock_config::adapter::Feature;

use super::spelling::spelled_triggers;
use super::typing::{CType, Conversion, Typing, is_comparison, is_logical, is_truth, literal_value};
use super::view::{View, is_input, is_tested_for_truth};
use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, callee, is_literal};
use crate::c::syntax::{Node, Tree};
use crate::c::{Outline, Trigger, Triggers};
use crate::question::Type;
use crate::seed::generate::Ingredient;

/// They look like calls, but have triggers of their own.
const SPELLED_CALLS: [&str; 3] = ["__builtin_offsetof", "__builtin_types_compatible_p", "__builtin_complex"];

/// The triggers of a draft's text.
pub fn triggers_in(text: &[u8]) -> Result<Triggers> {
    let tree = Tree::parse(text)?;
    Ok(Scanner::new(&View::new(text, &tree)).all())
}

pub struct Scanner<'v, 'a> {
    view: &'v View<'a>,
    pub typing: Typing<'a>,
    outline: Outline<'a>,
}

fn is_written(node: Node) -> bool {
    let mut place = node;
    for outer in ancestors(node) {
        match outer.kind() {
            Construct::AssignmentExpression => return outer.field(Field::Left) == Some(place),
            Construct::UpdateExpression => return true,
            Construct::ParenthesizedExpression => place = outer,
            Construct::FieldExpression if outer.operator() == "." => place = outer,
            _ => return false,
        }
    }
    false
}

fn is_anonymous(member: Node) -> bool {
    let is_a_record = |ty: Node| ty.field(Field::Body).is_some() && ty.field(Field::Name).is_none();
    member.field(Field::Declarator).is_none() && member.field(Field::Type).is_some_and(is_a_record)
}

fn is_flexible(array: Node) -> bool {
    array.field(Field::Size).is_none() && array.parent().is_some_and(|outer| outer.is(Construct::FieldDeclaration))
}

fn is_of_a_static_local(storage: Node) -> bool {
    storage.text() == "static" && ancestors(storage).any(|outer| outer.is(Construct::CompoundStatement))
}

/// For a `goto`, or for a case, which its `switch` jumps to.
fn enters_a_block(jump: Node) -> bool {
    let block_of = |node| ancestors(node).find(|outer: &Node| outer.is(Construct::CompoundStatement));
    let Some(label) = jump.field(Field::Label).map(Node::text) else {
        return block_of(jump).and_then(Node::parent).is_some_and(|owner| !owner.is(Construct::SwitchStatement));
    };
    let is_target =
        |node: &Node| node.is(Construct::LabeledStatement) && node.field(Field::Label).map(Node::text) == Some(label);
    let function = ancestors(jump).find(|outer| outer.is(Construct::FunctionDefinition));
    let target = function.and_then(|function| function.descendants().find(is_target));
    target.and_then(block_of).is_some_and(|block| !block.range().contains(&jump.start()))
}

impl Conversion<'_> {
    pub fn trigger(&self) -> Option<Trigger> {
        let is_written_out = is_literal(self.operand.unparenthesized());
        Some(match (self.from.is_float(), self.to.is_float()) {
            _ if self.to == Type::Bool && !is_written_out && !is_truth(self.operand) => Trigger::TruthValue,
            _ if self.may_change_an_integer() => Trigger::IntegerConversion,
            _ if is_written_out => return None,
            (true, true) => Trigger::FloatToFloat,
            (true, false) => Trigger::FloatToInteger,
            (false, true) => Trigger::IntegerToFloat,
            (false, false) => Trigger::Widening,
        })
    }
}

impl<'v, 'a> Scanner<'v, 'a> {
    pub fn new(view: &'v View<'a>) -> Self {
        Self { view, typing: Typing::of(view), outline: Outline::of(view.text) }
    }

    pub fn all(&self) -> Triggers {
        let mut triggers: Triggers = self.code().flat_map(|node| self.at(node)).collect();
        triggers.extend(self.spelled().into_iter().map(|(_, trigger)| trigger));
        triggers.extend(self.of_whole_program());
        triggers
    }

    /// Those that lie in no one place.
    pub fn of_whole_program(&self) -> Triggers {
        let mut triggers = Triggers::new();
        for feature in self.outline.features() {
            triggers.extend(match feature {
                Feature::Recursion => Some(Trigger::Recursion),
                Feature::FunctionPointers => Some(Trigger::FunctionPointer),
                _ => None,
            });
        }
        triggers
    }

    /// Those that no node has, since the tree does not show them. Each comes with its offset.
    pub fn spelled(&self) -> Vec<(usize, Trigger)> {
        let mut spelled = spelled_triggers(&self.outline.tokens);
        let prototypes = Vec::from_iter(self.view.all(Construct::Declaration).filter(|node| self.is_prototype(*node)));
        spelled.retain(|(offset, _)| !prototypes.iter().any(|prototype| prototype.range().contains(offset)));
        spelled
    }

    fn is_prototype(&self, node: Node<'a>) -> bool {
        node.is(Construct::Declaration)
            && matches!(self.typing.declared(node, node.field(Field::Declarator)), CType::Function(..))
    }

    /// Every node but those of prototypes, which say nothing that a call does not.
    pub fn code(&self) -> impl Iterator<Item = Node<'a>> {
        let mut prototype_end = 0;
        self.view.nodes.iter().copied().filter(move |node| {
            if self.is_prototype(*node) {
                prototype_end = node.end();
            }
            node.start() >= prototype_end
        })
    }

    /// Those of this node itself, without those of its operands.
    pub fn at(&self, node: Node<'a>) -> Triggers {
        let conversions = self.typing.conversions(node);
        let mut triggers: Triggers = conversions.iter().filter_map(Conversion::trigger).collect();
        triggers.extend(self.of_construct(node));
        if node.kind().is_expression() || node.is(Construct::Identifier) {
            triggers.extend(self.of_operator(node));
            triggers.extend(is_tested_for_truth(node).then_some(Trigger::TruthValue));
            triggers.extend(self.typing.type_of(node).number().filter(|ty| ty.is_float()).map(|_| Trigger::Float));
        }
        triggers.extend(self.reads_as_another_type(node).then_some(Trigger::PointerCast));
        triggers
    }

    fn of_construct(&self, node: Node<'a>) -> Option<Trigger> {
        let is_of_pointer =
            || matches!(node.field(Field::Argument).map(|it| self.typing.type_of(it)), Some(CType::Pointer(_)));
        let access = || if is_written(node) { Trigger::PointerWrite } else { Trigger::Pointer };
        Some(match node.kind() {
            Construct::CompoundLiteralExpression => Trigger::CompoundLiteral,
            Construct::InitializerPair => Trigger::Designator,
            Construct::StringLiteral => Trigger::StringLiteral,
            Construct::FieldDeclaration if is_anonymous(node) => Trigger::AnonymousMember,
            Construct::ArrayDeclarator if is_flexible(node) => Trigger::FlexibleArray,
            Construct::StorageClassSpecifier if is_of_a_static_local(node) => Trigger::StaticLocal,
            Construct::GotoStatement | Construct::CaseStatement if enters_a_block(node) => Trigger::JumpIntoScope,
            Construct::UnionSpecifier => Trigger::Union,
            Construct::StructSpecifier => Trigger::Struct,
            Construct::EnumSpecifier => Trigger::Enum,
            Construct::BitfieldClause => Trigger::BitField,
            Construct::ArrayDeclarator if node.field(Field::Size).is_some_and(|size| !is_constant(size)) => {
                Trigger::VariableArray
            }
            Construct::ArrayDeclarator => Trigger::Array,
            Construct::PointerDeclarator => Trigger::Pointer,
            Construct::PointerExpression if node.operator() == "&" => Trigger::Pointer,
            Construct::PointerExpression => access(),
            Construct::SubscriptExpression | Construct::FieldExpression if is_of_pointer() => access(),
            Construct::Declaration
                if node.parent() == Some(self.view.root) && node.field(Field::Declarator).is_some() =>
            {
                Trigger::Global
            }
            Construct::NumberLiteral if literal_value(node)?.ty.is_float() => Trigger::Float,
            Construct::GotoStatement => Trigger::Goto,
            Construct::SwitchStatement => Trigger::Switch,
            Construct::WhileStatement | Construct::DoStatement | Construct::ForStatement => Trigger::Loop,
            Construct::ConditionalExpression => Trigger::Conditional,
            Construct::CallExpression => self.of_call(node)?,
            _ => return None,
        })
    }

    fn of_call(&self, call: Node) -> Option<Trigger> {
        let is_not_finite = |text: &str| text.contains("__builtin_inf") || text.contains("__builtin_nan");
        Some(match callee(call)? {
            name if is_not_finite(name) || is_input(call) && is_not_finite(call.text()) => Trigger::NonFinite,
            name if name.starts_with("__sherlock_") || name.starts_with("__VERIFIER_") => return None,
            name if name.starts_with("__builtin_va_") || SPELLED_CALLS.contains(&name) => return None,
            name if self.outline.defines(name) => Trigger::Call,
            "abort" | "exit" => return None,
            "calloc" | "malloc" | "realloc" | "free" => Trigger::Heap,
            _ if matches!(self.typing.type_of(call.field(Field::Function)?), CType::Pointer(_)) => {
                Trigger::FunctionPointer
            }
            // The forms of one function for several types mostly share their model.
            name => {
                let shared = Ingredient::calling(name).map(|(_, shared)| shared);
                Trigger::Library(shared.unwrap_or(name.trim_start_matches("__builtin_")).to_owned())
            }
        })
    }

    fn of_operator(&self, node: Node<'a>) -> Vec<Trigger> {
        let operands = node.children();
        let is_pointer = |operand: &Node| self.typing.type_of(*operand).target().is_some();
        let operator = match node.kind() {
            _ if is_logical(node) => return vec![Trigger::Logical],
            _ if is_comparison(node) => return self.of_comparison(&operands, is_pointer),
            // As in `-2147483647 - 1`.
            _ if is_constant(node) && node.text().starts_with('-') && node.text().ends_with("- 1") => {
                return Vec::new();
            }
            Construct::UnaryExpression if node.operator() == "-" && !is_constant(node) => {
                return vec![Trigger::Negation];
            }
            Construct::UnaryExpression if node.operator() == "~" => return vec![Trigger::Complement],
            Construct::BinaryExpression | Construct::AssignmentExpression => node.operator().trim_end_matches('='),
            Construct::UpdateExpression => "+",
            _ => return Vec::new(),
        };
        let trigger = match operator {
            "+" | "-" if operands.iter().any(is_pointer) => return vec![Trigger::PointerArithmetic],
            "+" | "-" => Trigger::Addition,
            "*" => Trigger::Multiplication,
            "/" | "%" => Trigger::Division,
            "<<" | ">>" => Trigger::Shift,
            "&" | "|" | "^" => Trigger::Bitwise,
            _ => return Vec::new(),
        };
        let may_wrap = ["+", "-", "*", "<<"].contains(&operator)
            && matches!(self.typing.type_of(node), CType::Number(Type::Unsigned | Type::UnsignedLong));
        let takes_a_truth = operands.iter().any(|operand| is_truth(*operand));
        let others = [(may_wrap, Trigger::UnsignedArithmetic), (takes_a_truth, Trigger::ComparisonAsNumber)];
        others.into_iter().filter_map(|(holds, other)| holds.then_some(other)).chain([trigger]).collect()
    }

    fn of_comparison(&self, operands: &[Node], is_pointer: impl Fn(&Node) -> bool) -> Vec<Trigger> {
        let has_no_constant = !operands.iter().any(|operand| is_constant(*operand));
        let triggers = [
            // A comparison with null mostly only asks whether a pointer has its value.
            (has_no_constant && operands.iter().all(&is_pointer), Trigger::PointerComparison),
            (has_no_constant && !operands.iter().any(&is_pointer), Trigger::VariableComparison),
            (operands.iter().any(|operand| is_truth(*operand)), Trigger::ComparisonAsNumber),
        ];
        triggers.into_iter().filter_map(|(holds, trigger)| holds.then_some(trigger)).collect()
    }

    /// A `void *` reads nothing, and null points to nothing.
    fn reads_as_another_type(&self, node: Node<'a>) -> bool {
        self.typing.destinations(node).unwrap_or_default().into_iter().any(|(operand, destination)| {
            let source = self.typing.type_of(operand);
            let targets = source.target().zip(destination.target());
            targets.is_some_and(|(from, to)| from != to && ![from, to].contains(&&CType::Unknown))
                && !is_constant(operand)
                && !node.is(Construct::BinaryExpression)
        })
    }
}

/// Whether it names nothing.
pub fn is_constant(node: Node) -> bool {
    node.descendants().all(|part| !part.is(Construct::Identifier))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn telling(text: &str) -> Vec<Trigger> {
        let text =
            text.replace("main", "int main(void)").replace("input", "__sherlock_input(__VERIFIER_nondet_uchar(), 1)");
        triggers_in(text.as_bytes()).unwrap().into_iter().filter(Trigger::is_telling).collect()
    }

    #[test]
    fn a_conversion_counts_wherever_it_stands_but_only_if_it_may_change_the_value() {
        for text in [
            "main { int a = 300; (char)a; }",
            "main { int a = -1; a < 1u; }",
            "main { int a = 4294967295; }",
            "main { signed char a = input; }",
            "main { short a = 0; a++; }",
            "void f(short a) { } main { int b = 1; f(b); }",
            "typedef unsigned char T; struct S { T m; }; main { int a = 1; struct S s = {a}; }",
            "short f(int a) { return a; } main { }",
        ] {
            assert_eq!(telling(text), [Trigger::IntegerConversion], "{text}");
        }
        for text in [
            "main { int a = input; long b = a; b < 1u; }",
            "main { unsigned char a = 255; a < 1u; a = a < 2; }",
            "short a; main { unsigned a = 1; a < 1u; }",
            "unsigned long strlen(const char *); main { float a = 1; }",
        ] {
            assert_eq!(telling(text), [], "{text}");
        }
    }

    #[test]
    fn each_construct_has_its_trigger() {
        use Trigger::*;
        for (text, triggers) in [
            ("main { int a, *p = &a; *p = 1; }", vec![PointerWrite]),
            ("main { int a[2], *p = a; a[0] = p[1]; }", vec![]),
            ("struct S { int m; }; main { struct S *p; p->m++; }", vec![PointerWrite]),
            ("main { int a; ((char *)&a)[1] = 1; }", vec![PointerCast, PointerWrite]),
            ("main { int a; void *p = &a; p == &a; p == (int *)0; }", vec![PointerComparison]),
            ("main { int *p; p + 1; }", vec![PointerArithmetic]),
            ("main { int a = 2; while (a) ; }", vec![TruthValue]),
            ("main { int a = 2; a < 0.5 && a > 0; }", vec![IntegerToFloat, Logical]),
            ("main { int a[1]; (a[0]) && a[0] == 0; }", vec![Logical]),
            ("main { int a = 2; int b[a]; }", vec![VariableArray]),
            ("main { memset(0, 0, 0); free(0); }", vec![Heap, Library("memset".into())]),
            ("void f(void) { f(); } main { }", vec![Recursion]),
            ("main { (int[]){[1] = 2}; }", vec![CompoundLiteral, Designator]),
            (
                "struct S { struct { int a; }; int : 3; int b[]; }; main { }",
                vec![FlexibleArray, AnonymousMember, BitField],
            ),
            ("static int a[] = {1}; static void f(int b[]) { } main { }", vec![]),
            ("main { static int a; }", vec![StaticLocal]),
            ("main { goto a; { a:; } }", vec![JumpIntoScope]),
            ("main { switch (1) { case 0: do { case 1:; } while (0); } }", vec![JumpIntoScope]),
            ("main { { goto a; } a: switch (1) { case 0: case 1: { } } }", vec![]),
            ("void f(int a, ...) { __builtin_va_list b; __builtin_va_start(b, a); } main { }", vec![Varargs]),
            ("main { __builtin_clz(1); }", vec![Library("clz".into())]),
        ] {
            assert_eq!(telling(text), triggers, "{text}");
        }
    }
}
