//! Passes only propose. Whether a step keeps the bug, or even compiles, is the predicate's business.

mod beliefs;
mod carriers;
mod declarations;
mod expressions;
mod functions;
mod names;
mod shapes;
mod slice;
mod statements;
mod types;
mod variables;

use crate::c::edit::Edit;
use crate::c::grammar::{Construct, Field};
use crate::c::syntax::Node;
use crate::question::{Relation, Value};
use crate::trial::draft::INPUT;
use crate::trial::view::View;

pub use beliefs::{Probes, Reach};
pub use declarations::without_unused;
pub use names::plain_names;
pub use slice::{sliced, without_code_on};

/// The edits of one proposal.
pub type Proposal = Vec<Edit>;

pub struct Pass {
    pub name: &'static str,
    pub propose: fn(&View) -> Vec<Proposal>,
    /// Whether many of its steps are worth trying at once, before fewer and fewer.
    pub in_bulk: bool,
    /// Whether it needs [`View::watch`].
    pub watches: bool,
}

const fn one_by_one(name: &'static str, propose: fn(&View) -> Vec<Proposal>) -> Pass {
    Pass { name, propose, in_bulk: false, watches: false }
}

const fn in_bulk(name: &'static str, propose: fn(&View) -> Vec<Proposal>) -> Pass {
    Pass { in_bulk: true, ..one_by_one(name, propose) }
}

const fn watching(pass: Pass) -> Pass {
    Pass { watches: true, ..pass }
}

pub const QUESTIONS: Pass = in_bulk("questions", statements::questions);
pub const ANNOTATIONS: Pass = in_bulk("annotations", annotations);
pub const UNUSED: Pass = in_bulk("unused declarations", declarations::unused);

const FIRST_VALUES: Pass = one_by_one("first values", variables::all_initialized);
const NEVER_RAN: Pass = watching(one_by_one("code that never ran", statements::never_ran));

const OPERATORS: Pass = one_by_one("operators", expressions::simpler);
const TYPES: Pass = one_by_one("types", types::ints);

/// Run before the questions are thinned out, which may take many execs.
pub const FIRST_CUTS: &[Pass] = &[FIRST_VALUES, NEVER_RAN];

/// Run once, to take away most of a large program in a few execs.
pub const COARSE: &[Pass] = &[
    FIRST_VALUES,
    NEVER_RAN,
    one_by_one("what the questions do not depend on", slice::irrelevant),
    watching(one_by_one("the way to the questions", functions::called_directly)),
    in_bulk("function bodies", functions::emptied),
    one_by_one("order of declarations", declarations::tidied),
    FIRST_VALUES,
];

/// Run until none makes progress.
pub const STRUCTURE: &[Pass] = &[
    in_bulk("braces", statements::braces),
    in_bulk("outer statements", statements::outer),
    watching(in_bulk("branches always taken", statements::taken)),
    one_by_one("calls", functions::inlined),
    watching(one_by_one("control flow", statements::unwrapped)),
    in_bulk("inner statements", statements::inner),
    watching(one_by_one("known values", expressions::frozen)),
    in_bulk("first assignments", variables::declared_when_assigned),
    one_by_one("copies", variables::substituted),
];

/// Run when [`STRUCTURE`] is done, and followed by it again if they made progress.
pub const DETAILS: &[Pass] = &[
    QUESTIONS,
    in_bulk("typedefs and qualifiers", types::plainer),
    watching(one_by_one("members and elements", variables::scalars)),
    one_by_one("globals", variables::localized),
    one_by_one("unwritten variables", variables::initialized),
    one_by_one("parameters", functions::fewer_parameters),
    OPERATORS,
    watching(one_by_one("known operands", expressions::known_parts)),
    one_by_one("converted values", carriers::unconverted),
    TYPES,
    in_bulk("parentheses", expressions::parentheses),
    one_by_one("constants", expressions::smaller_constants),
];

/// Run when [`DETAILS`] is done. They make a program plainer rather than smaller, so that one bug has few forms.
pub const NORMAL_FORM: &[Pass] = &[
    one_by_one("guards", shapes::guards),
    one_by_one("conjunctions", shapes::conjunctions),
    one_by_one("disjunctions", shapes::disjunctions),
    one_by_one("comparisons", shapes::comparisons),
    one_by_one("rewrites", shapes::rewrites),
    watching(one_by_one("carriers", carriers::inputs)),
];

/// Their steps change what the run computes, so they are tried once more with an assertion that is fitted to that.
pub const WITH_A_NEW_ASSERTION: &[Pass] = &[OPERATORS, TYPES];

/// Run once, at the end.
pub const FINISH: &[Pass] =
    &[in_bulk("truth values", expressions::explicit_tests), in_bulk("parentheses", expressions::parentheses)];

fn annotations(view: &View) -> Vec<Proposal> {
    crate::c::annotations::ranges(view.text).into_iter().map(|range| vec![Edit::replace(range, "\n")]).collect()
}

fn replace(node: Node, text: impl Into<bstr::BString>) -> Proposal {
    vec![Edit::replace(node.range(), text)]
}

/// An expression's text, fit to stand as an operand.
fn as_operand(expression: Node) -> String {
    let is_loose = [
        Construct::BinaryExpression,
        Construct::ConditionalExpression,
        Construct::AssignmentExpression,
        Construct::CommaExpression,
        Construct::CastExpression,
        Construct::PointerExpression,
        Construct::UnaryExpression,
    ];
    if is_loose.contains(&expression.kind()) || expression.text().starts_with('-') {
        format!("({})", expression.text())
    } else {
        expression.text().to_owned()
    }
}

/// The opposite of `condition`, without a `!` where another operator says the same.
fn negated(condition: Node) -> String {
    let condition = condition.unparenthesized();
    let opposite = Relation::ALL.into_iter().find(|it| it.symbol() == condition.operator()).map(Relation::opposite);
    match (&condition.children()[..], opposite) {
        ([left, right], Some(opposite)) => format!("{} {} {}", left.text(), opposite.symbol(), right.text()),
        ([inner], _) if condition.operator() == "!" => inner.unparenthesized().text().to_owned(),
        _ => format!("!{}", as_operand(condition)),
    }
}

/// A constant, fit to stand as an operand.
fn spelled(value: Value) -> String {
    match value.to_string() {
        text if text.starts_with('-') => format!("({text})"),
        text => text,
    }
}

/// The assignment that a statement consists of, as its target and its value.
fn assignment(statement: Node) -> Option<(Node, Node)> {
    let expression =
        statement.children().pop().filter(|_| statement.is(Construct::ExpressionStatement))?.unparenthesized();
    let is_plain = expression.is(Construct::AssignmentExpression) && expression.operator() == "=";
    is_plain.then_some((expression.field(Field::Left)?, expression.field(Field::Right)?))
}

/// An input call that returns `values`, of which there must be one, and the declaration that it lacks.
fn input_of(view: &View, values: &[Value]) -> (String, Option<Edit>) {
    let ty = values[0].ty;
    let name =
        ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"][ty as usize];
    let tape: Vec<String> = values.iter().map(Value::to_string).collect();
    (format!("{INPUT}(__VERIFIER_nondet_{name}(), {})", tape.join(", ")), declare_input(view, name, ty.name()))
}

/// Puts a declaration of `__VERIFIER_nondet_NAME` first, unless there is one.
fn declare_input(view: &View, name: &str, type_name: &str) -> Option<Edit> {
    let function = format!("__VERIFIER_nondet_{name}");
    let is_declared = view.nodes.iter().any(|node| node.is(Construct::Identifier) && node.text() == function);
    (!is_declared).then(|| Edit::insert(0, format!("{type_name} {function}(void);\n")))
}
