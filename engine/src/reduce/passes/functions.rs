//! Inlines functions, and drops their parameters.

use super::{Proposal, input_of, replace};
use crate::c::edit::{self, Edit};
use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, callee, function_name, is_literal};
use crate::c::syntax::Node;
use crate::trial::view::{View, holds_question};

fn calls_of<'a>(view: &View<'a>, function: Node) -> Vec<Node<'a>> {
    view.all(Construct::CallExpression).filter(|call| callee(*call) == Some(function_name(function))).collect()
}

fn named_parameters(function: Node) -> Vec<Node> {
    function.parameters().into_iter().filter(|parameter| parameter.field(Field::Declarator).is_some()).collect()
}

fn arguments(call: Node) -> Vec<Node> {
    call.field(Field::Arguments).map_or(Vec::new(), Node::children)
}

/// `None` for `main`, and for a function with a question.
pub fn empty_body(function: Node) -> Option<Edit> {
    let (ty, is_pointer) =
        (function.field(Field::Type)?, function.field(Field::Declarator)?.is(Construct::PointerDeclarator));
    let body = match ty.kind() {
        _ if ["main", "ma"].contains(&function_name(function)) || holds_question(function) => return None,
        _ if ty.text() == "void" && !is_pointer => "{}".to_owned(),
        Construct::StructSpecifier | Construct::UnionSpecifier | Construct::TypeIdentifier if !is_pointer => {
            format!("{{ return ({}){{0}}; }}", ty.text())
        }
        _ => "{ return 0; }".to_owned(),
    };
    function.field(Field::Body).filter(|old| old.text() != body).map(|old| Edit::replace(old.range(), body))
}

pub fn emptied(view: &View) -> Vec<Proposal> {
    view.all(Construct::FunctionDefinition).filter_map(empty_body).map(|edit| vec![edit]).collect()
}

/// Makes `main` do nothing but call the function with the questions, as it was last called.
pub fn called_directly(view: &View) -> Vec<Proposal> {
    let main = view.all(Construct::FunctionDefinition).find(|function| function_name(*function) == "main");
    let Some(main) = main.filter(|main| !holds_question(*main)) else { return Vec::new() };
    let targets = view.all(Construct::FunctionDefinition).filter(|function| holds_question(*function));
    let calls = targets.flat_map(|function| calls_of(view, function));
    let steps = calls.filter_map(|call| {
        let values: Vec<_> =
            arguments(call).into_iter().map(|argument| (argument, view.values(argument).pop())).collect();
        let (mut step, mut texts) = (Vec::new(), Vec::new());
        for (argument, value) in values {
            let (text, declaration) = match value {
                Some(value) => input_of(view, &[value]),
                None if is_literal(argument) => (argument.text().to_owned(), None),
                None => ("0".to_owned(), None),
            };
            texts.push(text);
            step.extend(declaration.filter(|new| step.iter().all(|old: &Edit| old.text != new.text)));
        }
        let call = format!("\nint main(void) {{ {}({}); }}", callee(call)?, texts.join(", "));
        Some([step, replace(main, ""), vec![Edit::insert(view.text.len(), call)]].concat())
    });
    steps.take(3).collect()
}

pub fn inlined(view: &View) -> Vec<Proposal> {
    let steps = view.all(Construct::FunctionDefinition).rev().flat_map(|function| {
        let calls = calls_of(view, function);
        let is_recursive = calls.iter().any(|call| function.range().contains(&call.start()));
        // Two copies of a short body are still a gain, once both shrink; a question must stay single.
        let is_short = function.range().len() < 200 && !holds_question(function);
        let steps: Option<Vec<Proposal>> = calls.iter().map(|call| inline(function, *call)).collect();
        let worthwhile = !is_recursive && (calls.len() == 1 || calls.len() == 2 && is_short);
        let whole = steps.filter(|_| worthwhile).map(|steps| [steps.concat(), replace(function, "")].concat());
        // With several calls, often just one of them matters.
        let dropped = calls.iter().filter(|_| calls.len() > 1).map(|call| replace(*call, "0"));
        whole.into_iter().chain(dropped).collect::<Vec<_>>()
    });
    steps.collect()
}

/// Puts the body before the statement with the call, and its result in place of the call.
fn inline(function: Node, call: Node) -> Option<Proposal> {
    let (body, declarator) = (function.field(Field::Body)?, function.field(Field::Declarator)?);
    let statement = ancestors(call).find(|outer| outer.kind().is_statement() || outer.is(Construct::Declaration))?;
    let name = function_name(function);
    let result = format!("{name}_result");
    let stars = declarator.text().split(name).next()?;
    let result_type = format!("{} {stars}", function.field(Field::Type)?.text());
    let is_used = result_type.trim() != "void"
        && call.parent() != Some(statement).filter(|s| s.is(Construct::ExpressionStatement));

    // Parameters get new names, since an argument may mention a variable of the old one.
    let parameters = named_parameters(function);
    let old_names: Vec<&str> = parameters
        .iter()
        .filter_map(|parameter| Some(parameter.field(Field::Declarator)?.declared_name()?.text()))
        .collect();
    let locals = body
        .descendants()
        .filter(|node| node.is(Construct::Declaration))
        .flat_map(|node| node.fields(Field::Declarator));
    let locals = locals
        .filter(|declarator| !declarator.is(Construct::FunctionDeclarator))
        .filter_map(Node::declared_name)
        .map(Node::text);
    let old_names: Vec<&str> = old_names.into_iter().chain(locals).collect();
    let suffix = format!("_{}", call.start());
    let rewritten = |node: Node, mut edits: Vec<Edit>| {
        let mentions =
            node.descendants().filter(|part| part.is(Construct::Identifier) && old_names.contains(&part.text()));
        edits.extend(mentions.map(|mention| Edit::insert(mention.end(), &suffix[..])));
        edits.iter_mut().for_each(|edit| edit.range = edit.range.start - node.start()..edit.range.end - node.start());
        edit::apply(node.text().as_bytes(), edits).to_string()
    };
    let bindings = parameters.iter().zip(arguments(call)).map(|(parameter, argument)| {
        format!("{} = {}; ", decayed(&rewritten(*parameter, Vec::new())), argument.text())
    });
    let bindings: String = bindings.collect();

    // An early return becomes one from the caller, which is right if the caller has little left to do.
    let last = body.children().pop();
    let returns =
        body.descendants().filter(|node| node.is(Construct::ReturnStatement)).map(|node| match Some(node) == last {
            true if is_used => {
                Edit::replace(node.start()..node.start() + "return".len(), format!("{result_type} {result}{suffix} ="))
            }
            true => Edit::delete(node.start()..node.start() + "return".len()),
            false => Edit::replace(node.range(), "return 0;"),
        });
    let body = rewritten(body, returns.collect());
    let mut step = vec![
        Edit::insert(statement.start(), format!("{bindings}{} ", &body[1..body.len() - 1])),
        Edit::replace(call.range(), if is_used { format!("{result}{suffix}") } else { String::new() }),
    ];
    if statement.parent().is_some_and(|parent| !parent.is(Construct::CompoundStatement)) {
        step.insert(0, Edit::insert(statement.start(), "{ "));
        step.push(Edit::insert(statement.end(), " }"));
    }
    Some(step)
}

/// `int a[3]` as a parameter is `int *a`.
fn decayed(parameter: &str) -> String {
    let Some((head, _)) = parameter.split_once('[') else { return parameter.to_owned() };
    let name = head.rfind([' ', '*']).map_or(0, |gap| gap + 1);
    format!("{}*{}", &head[..name], &head[name..])
}

pub fn fewer_parameters(view: &View) -> Vec<Proposal> {
    let mut steps = Vec::new();
    for function in view.all(Construct::FunctionDefinition) {
        let (parameters, calls) = (named_parameters(function), calls_of(view, function));
        let prototypes = view
            .root
            .children()
            .into_iter()
            .filter(|item| item.is(Construct::Declaration) && function_name(*item) == function_name(function));
        let prototypes: Vec<_> = prototypes.collect();
        steps.extend(prototypes.iter().map(|prototype| replace(*prototype, "")));
        let is_unused = |parameter: &Node| {
            let name = parameter.field(Field::Declarator).and_then(Node::declared_name);
            name.is_some_and(|name| view.mentions(name.text(), function.range()).len() == 1)
        };
        if let ("main", [first, .., last]) = (function_name(function), &parameters[..]) {
            steps.extend(
                parameters.iter().all(is_unused).then(|| vec![Edit::replace(first.start()..last.end(), "void")]),
            );
            continue;
        }
        for index in (0..parameters.len()).filter(|&index| is_unused(&parameters[index])) {
            let declared =
                prototypes.iter().chain([&function]).filter_map(|item| without(&item.parameters(), index, "void"));
            steps.push(declared.chain(calls.iter().filter_map(|call| without(&arguments(*call), index, ""))).collect());
        }
    }
    steps
}

/// Removes one item of a list with its comma, and leaves `nothing` for an empty list.
fn without(items: &[Node], index: usize, nothing: &str) -> Option<Edit> {
    let item = items.get(index)?;
    Some(match (items[..index].last(), items.get(index + 1)) {
        (_, Some(next)) => Edit::delete(item.start()..next.start()),
        (Some(previous), None) => Edit::delete(previous.end()..item.end()),
        (None, None) => Edit::replace(item.range(), nothing),
    })
}
