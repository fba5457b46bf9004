//! Attributes and pragmas: those that place an object, those that change nothing, and the rest.

use super::tree::Node;
use super::{Obstacle, unknown};
use crate::c::grammar::{Construct, Field};
use crate::c::lexer::Token;
use crate::c::syntax::Tree;
use crate::semantics::layout::Placement;

/// These change how code is compiled or warned of, and not what it means.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "AlwaysInline", "Annotate", "Artificial", "Builtin", "Cold", "Deprecated", "Flatten", "Format", "FormatArg",
    "GNUInline", "Hot", "Leaf", "Mode", "NoCommon", "NoInline", "NoInstrumentFunction", "NoSanitize", "NoThrow",
    "OptimizeNone", "Sentinel", "Unused", "Used", "Visibility", "WarnUnusedResult",
];
const NORETURN: [&str; 2] = ["C11NoReturn", "NoReturn"];
/// What `aligned` asks for when it has no argument.
const GREATEST_ALIGNMENT: u64 = 16;

fn name<'a>(attribute: &Node<'a>) -> &'a str {
    attribute.kind.trim_end_matches("Attr")
}

/// Any attribute that is not known may be a promise, such as `pure`, that the program breaks.
pub fn placement(declaration: &Node, packing: Option<u64>) -> Result<Placement, Obstacle> {
    let mut placement = Placement::default();
    for attribute in declaration.attributes() {
        match name(attribute) {
            "Packed" => placement.is_packed = true,
            "MaxFieldAlignment" => placement.most_alignment = Some(packing.ok_or("this `#pragma pack`")?),
            "Aligned" => placement.least_alignment = placement.least_alignment.max(Some(alignment(attribute)?)),
            // Only a local has it, and its declaration sees to it.
            "Cleanup" => {}
            known if HARMLESS.contains(&known) || NORETURN.contains(&known) || attribute.implicit => {}
            other => return Err(format!("the attribute {other}")),
        }
    }
    Ok(placement)
}

fn alignment(attribute: &Node) -> Result<u64, Obstacle> {
    match attribute.inner.first() {
        Some(absent) if absent.kind.is_empty() => Ok(GREATEST_ALIGNMENT),
        // `_Alignas(0)` has no effect.
        argument => Ok(argument.and_then(Node::integer).ok_or_else(|| unknown(attribute))?.max(1) as u64),
    }
}

/// The function that a variable's `cleanup` names, from the annotation that was put beside it.
pub fn cleanup<'a>(variable: &'a Node<'a>) -> Result<Option<&'a Node<'a>>, Obstacle> {
    let named = |wanted| variable.attributes().filter(|attribute| name(attribute) == wanted).collect::<Vec<_>>();
    match (&named("Cleanup")[..], &named("Annotate")[..]) {
        ([], _) => Ok(None),
        ([_], [annotation]) if annotation.inner.len() == 1 => Ok(annotation.inner.first()),
        _ => Err("a `cleanup` from a header, or several for one variable".into()),
    }
}

pub fn is_noreturn(function: &Node) -> bool {
    function.ty.qual_type.ends_with("__attribute__((noreturn))")
        || function.attributes().any(|attribute| NORETURN.contains(&name(attribute)))
}

pub fn obstacle_in_program(root: &Node, text: &[u8], tokens: &[Token]) -> Option<Obstacle> {
    let mut attributes = root.inner.iter().flat_map(Node::attributes).map(name);
    if attributes.any(|name| name == "Constructor" || name == "Destructor") {
        return Some("a function that runs before or after main".into());
    }
    // Of the rest, the tree has no trace.
    if tokens.windows(2).any(|pair| pair[0].is("[") && pair[1].is("static")) {
        return Some("a parameter that is an array with `static`".into());
    }
    if has_an_effect_in_a_type(text) {
        return Some("a side effect in the length of a parameter or in a cast".into());
    }
    let is_dropped = |token: &Token| token.text().trim_matches('_') == "scalar_storage_order";
    tokens.iter().any(is_dropped).then(|| "the attribute scalar_storage_order".into())
}

fn has_an_effect_in_a_type(text: &[u8]) -> bool {
    let Ok(tree) = Tree::parse(text) else { return false };
    let holders = [Construct::ParameterDeclaration, Construct::TypeDescriptor];
    let types = tree.root().descendants().filter(|node| holders.contains(&node.kind()));
    // The tree does have the lengths in a `sizeof`.
    let types = types.filter(|ty| ty.parent().is_none_or(|parent| !parent.is(Construct::SizeofExpression)));
    let mut lengths = types.flat_map(|ty| ty.descendants()).filter_map(|part| part.field(Field::Size));
    lengths.any(|length| length.has_effect())
}
