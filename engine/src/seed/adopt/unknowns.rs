//! Makes inputs of what a test's own analyzer takes for any value: CBMC's unset locals, and Frama-C's volatiles.

use std::collections::HashSet;

use anyhow::Result;

use super::Style;
use super::style::KEPT;
use super::values::{Values, input};
use crate::c::declarations::{Declarations, has_storage};
use crate::c::edit::Edit;
use crate::c::grammar::{Construct, Field};
use crate::c::lexer::{self, Token};
use crate::c::query::{ancestors, function_name};
use crate::c::syntax::{Node, Tree};
use crate::c::types::{CType, Form};

/// Errs towards yes, and needs no compiler.
pub fn may_have(text: &[u8], style: Option<Style>) -> bool {
    match style {
        Some(Style::Cbmc) => Tree::parse_around_errors(text)
            .is_ok_and(|tree| functions(&tree).any(|function| locals(function).into_iter().any(may_be_read_unset))),
        Some(Style::FramaC) => lexer::tokens(text).iter().any(|token| token.is("volatile")),
        _ => false,
    }
}

/// Whether a seed that names CBMC as ordinary ones do is yet no ordinary one. Errs towards no.
pub fn relies_on_unset_locals(tokens: &[Token], text: &[u8]) -> bool {
    if !tokens.iter().any(|token| KEPT.contains(&token.text())) {
        return false;
    }
    // A macro may set what it names.
    let macros = lexer::directives(tokens).filter(|words| words[0].is("define"));
    let in_macros: HashSet<&str> = macros.flatten().map(Token::text).collect();
    let is_input = |local: Node| !in_macros.contains(name_of(local)) && is_read_and_never_set(local);
    Tree::parse_around_errors(text).is_ok_and(|tree| functions(&tree).flat_map(locals).any(is_input))
}

pub fn as_inputs(text: &[u8], style: Option<Style>, declarations: &Declarations) -> Result<Vec<Edit>> {
    let tree = Tree::parse_around_errors(text)?;
    let words: HashSet<&str> = lexer::tokens(text).iter().map(Token::text).collect();
    let edits = functions(&tree).flat_map(|function| match style {
        Some(Style::Cbmc) => initializers(function, text, declarations, &words),
        Some(Style::FramaC) => volatile_reads(function, declarations),
        _ => Vec::new(),
    });
    Ok(edits.collect())
}

fn functions(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    tree.root().descendants().filter(|node| node.is(Construct::FunctionDefinition))
}

/// The declarator of each local variable.
fn locals(function: Node) -> Vec<Node> {
    let nodes = function.field(Field::Body).into_iter().flat_map(Node::descendants);
    let declarations = nodes.filter(|node| node.is(Construct::Declaration) && !has_storage(*node, "extern"));
    declarations.flat_map(|declaration| declaration.fields(Field::Declarator)).collect()
}

fn name_of<'t>(declarator: Node<'t>) -> &'t str {
    declarator.declared_name().map_or("", Node::text)
}

/// It is not if the first that its block does with it is to assign to it.
fn may_be_read_unset(declarator: Node) -> bool {
    let Some((declaration, block)) = declarator.parent().and_then(|it| Some((it, it.parent()?))) else { return false };
    let is_set = declarator.is(Construct::InitDeclarator) || has_storage(declaration, "static");
    if is_set || declarator.is(Construct::FunctionDeclarator) || declaration.has_error() {
        return false;
    }
    let is_use = |node: &Node| node.is(Construct::Identifier) && node.text() == name_of(declarator);
    // What follows a `case` is in scope after the next one too.
    let block = if block.is(Construct::CaseStatement) { block.parent().unwrap_or(block) } else { block };
    let Some(first) = block.descendants().filter(is_use).find(|node| node.start() >= declarator.end()) else {
        return false;
    };
    let is_sure = |assignment: &Node| {
        let holder = assignment.parent().filter(|holder| {
            holder.is(Construct::ExpressionStatement) || holder.field(Field::Initializer) == Some(*assignment)
        });
        assignment.operator() == "="
            && assignment.descendants().filter(is_use).eq([first])
            && assignment.field(Field::Left) == Some(first)
            && holder.and_then(Node::parent) == Some(block)
    };
    first.parent().filter(is_sure).is_none()
}

/// Its first use must be a plain read, since a call or a macro that gets it may set it.
fn is_read_and_never_set(declarator: Node) -> bool {
    let Some(block) = declarator.parent().and_then(Node::parent).filter(|_| may_be_read_unset(declarator)) else {
        return false;
    };
    let names = block.descendants().filter(|node| node.is(Construct::Identifier) && node.start() >= declarator.end());
    let uses: Vec<Node> = names.filter(|name| name.text() == name_of(declarator)).map(with_selectors).collect();
    let Some((first, user)) = uses.first().and_then(|first| Some((*first, first.parent()?))) else { return false };
    let is_operand = match user.kind() {
        Construct::BinaryExpression | Construct::UnaryExpression | Construct::ReturnStatement => true,
        Construct::ArgumentList => {
            user.parent().and_then(|it| it.field(Field::Function)).is_some_and(|it| it.text() == KEPT[0])
        }
        _ => false,
    };
    let is_address = declarator.is(Construct::ArrayDeclarator) && first.is(Construct::Identifier);
    let is_evaluated = !ancestors(first).any(|outer| outer.is(Construct::SizeofExpression));
    is_operand && !is_address && is_evaluated && uses.into_iter().all(is_read)
}

/// The element or member that is selected from the variable, or else its name.
fn with_selectors(name: Node) -> Node {
    let is_selected_from = |outer: &Node| match outer.kind() {
        Construct::SubscriptExpression | Construct::FieldExpression => {
            outer.field(Field::Argument).is_some_and(|whole| whole.range().contains(&name.start()))
        }
        _ => false,
    };
    std::iter::successors(Some(name), |inner| inner.parent().filter(is_selected_from)).last().unwrap_or(name)
}

fn initializers(function: Node, text: &[u8], declarations: &Declarations, words: &HashSet<&str>) -> Vec<Edit> {
    let (written, typed) = (locals(function), declarations.locals.get(function_name(function)));
    let edits = written.iter().filter(|declarator| may_be_read_unset(**declarator)).filter_map(|declarator| {
        // Macros and `#if` may add or hide namesakes, and then there is no telling which is which.
        let name = name_of(*declarator);
        let namesakes: Vec<&Node> = written.iter().filter(|other| name_of(**other) == name).collect();
        let types: Vec<&CType> = typed?.iter().filter(|local| local.0 == name).map(|local| &local.1).collect();
        let ty = types.get(namesakes.iter().position(|other| *other == declarator)?)?;
        // An attribute may follow the declarator, and is not in the tree.
        let is_last = matches!(text.get(lexer::skip_blanks(text, declarator.end())), Some(b',' | b';'));
        let values = Values::new(declarations, words);
        (types.len() == namesakes.len() && is_last && values.can_fill(ty))
            .then(|| Edit::insert(declarator.end(), format!(" = {}", values.local(ty))))
    });
    edits.collect()
}

fn volatile_reads(function: Node, declarations: &Declarations) -> Vec<Edit> {
    let own = declarations.global(function_name(function));
    let parameters = match own.map(|it| &it.ty.form) {
        Some(Form::Function(signature)) => &signature.parameters[..],
        _ => &[],
    };
    let locals = declarations.locals.get(function_name(function)).map_or(&[][..], Vec::as_slice);
    let input_for = |name: &str| {
        let parameters = parameters.iter().filter(|it| it.0.as_deref() == Some(name)).map(|it| &it.1);
        let locals = locals.iter().filter(|it| it.0 == name).map(|it| &it.1);
        // Whichever of its namesakes it is.
        let mut kinds = parameters.chain(locals).chain(declarations.global(name).map(|it| &it.ty)).map(|ty| match ty {
            CType { form: Form::Number(kind), is_volatile: true, .. } => Some(*kind),
            _ => None,
        });
        let first = kinds.next()??;
        kinds.all(|kind| kind == Some(first)).then(|| input(first))
    };
    let nodes = function.field(Field::Body).into_iter().flat_map(Node::descendants);
    let names = nodes.filter(|node| node.is(Construct::Identifier));
    let reads = names.filter_map(|node| Some((node, input_for(node.text())?))).filter(|(node, _)| is_read(*node));
    reads.map(|(node, call)| Edit::replace(node.range(), call)).collect()
}

fn is_read(name: Node) -> bool {
    let Some(user) = ancestors(name).find(|outer| !outer.is(Construct::ParenthesizedExpression)) else { return false };
    let holds = |field| user.field(field).is_some_and(|operand| operand.range().contains(&name.start()));
    match user.kind() {
        Construct::AssignmentExpression => !holds(Field::Left),
        Construct::InitDeclarator => holds(Field::Value),
        Construct::UpdateExpression | Construct::PointerExpression | Construct::Declaration | Construct::Error => false,
        _ => !holds(Field::Declarator),
    }
}
