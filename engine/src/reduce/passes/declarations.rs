//! Removes declarations that nothing uses.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use bstr::BString;

use super::{Proposal, replace};
use crate::c::edit::{self, Edit};
use crate::c::grammar::{Construct, Field};
use crate::c::lexer::{self, Class};
use crate::c::query::function_name;
use crate::c::syntax::{Node, Tree};
use crate::trial::view::{View, is_input};

/// `text` without all that is unused, or becomes so.
pub fn without_unused(text: &[u8]) -> BString {
    let mut text = BString::from(text);
    loop {
        let Ok(tree) = Tree::parse(&text) else { return text };
        let edits = unused_at_once(&View::new(&text, &tree));
        if edits.is_empty() {
            return text;
        }
        text = edit::apply(&text, edits);
    }
}

fn unused_at_once(view: &View) -> Vec<Edit> {
    let mut edits = unreachable_items(view).into_iter().map(Edit::delete).collect::<Vec<_>>();
    // A header's worth of declarations goes first, so that the rest is looked at only once.
    if edits.is_empty() {
        edits = unused_inside(view).concat();
    }
    edits
}

pub fn unused(view: &View) -> Vec<Proposal> {
    let items = unreachable_items(view).into_iter().rev().map(|range| vec![Edit::delete(range)]);
    items.chain(unused_inside(view)).collect()
}

/// The names that a file-level item gives a meaning to.
fn defined_names<'a>(item: Node<'a>) -> Vec<&'a str> {
    if item.is(Construct::FunctionDefinition) {
        return vec![function_name(item)];
    }
    let declared = item.fields(Field::Declarator).into_iter().filter_map(Node::declared_name);
    let specifier = item.field(Field::Type).unwrap_or(item);
    let is_definition =
        |node: &Node| node.field(Field::Body).is_some() || node.is(Construct::Enumerator) || *node == item;
    let tags = specifier.descendants().filter(is_definition).filter_map(|node| node.field(Field::Name));
    declared.chain(tags).map(Node::text).collect()
}

/// The file-level items that `main`, or a function with a question, does not lead to.
fn unreachable_items(view: &View) -> Vec<Range<usize>> {
    // An item's range takes in the attributes before it and the `;` after a bare struct.
    let mut items: Vec<(Node, Range<usize>)> = Vec::new();
    for item in view.root.children() {
        let after = lexer::skip_blanks(view.text, item.end());
        let end =
            if item.kind().is_specifier() && view.text.get(after) == Some(&b';') { after + 1 } else { item.end() };
        let start = items.last().map_or(0, |(_, range)| range.end);
        items.push((item, lexer::skip_blanks(view.text, start).min(item.start())..end));
    }
    let mut definers: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut pending = Vec::new();
    for (index, (item, range)) in items.iter().enumerate() {
        let names = defined_names(*item);
        let is_root = item.is(Construct::FunctionDefinition)
            && (["main", "ma"].contains(&names[0]) || crate::trial::view::holds_question(*item));
        let has_header = view.text[range.clone()].starts_with(b"#") || item.kind().is_directive();
        pending.extend(
            (is_root || has_header || names.is_empty() && !item.is(Construct::ExpressionStatement)).then_some(index),
        );
        names.into_iter().for_each(|name| definers.entry(name).or_default().push(index));
    }
    let mut is_needed = vec![false; items.len()];
    let mut spellings = HashSet::new();
    let is_repeat: Vec<bool> =
        items.iter().map(|(item, _)| item.is(Construct::Declaration) && !spellings.insert(item.text())).collect();
    while let Some(index) = pending.pop() {
        if !is_repeat[index] && !std::mem::replace(&mut is_needed[index], true) {
            let words = lexer::tokens(&view.text[items[index].1.clone()])
                .into_iter()
                .filter(|token| token.class == Class::Word);
            pending.extend(words.filter_map(|word| definers.remove(word.text())).flatten());
        }
    }
    items.into_iter().zip(is_needed).filter(|(_, is_needed)| !is_needed).map(|((_, range), _)| range).collect()
}

/// Unused locals and labels, and statements that do nothing.
fn unused_inside(view: &View) -> Vec<Proposal> {
    let mut steps = Vec::new();
    for function in view.all(Construct::FunctionDefinition) {
        let mut mentions: HashMap<&str, Vec<usize>> = HashMap::new();
        for name in function
            .descendants()
            .filter(|node| node.is(Construct::Identifier) || node.is(Construct::StatementIdentifier))
        {
            mentions.entry(name.text()).or_default().push(name.start());
        }
        let is_unused = |name: Option<Node>, scope: Range<usize>| {
            let offsets = name.and_then(|name| mentions.get(name.text()));
            offsets.is_some_and(|offsets| offsets.iter().filter(|offset| scope.contains(offset)).count() == 1)
        };
        for node in function.descendants() {
            if node.is(Construct::LabeledStatement) && is_unused(node.field(Field::Label), function.range()) {
                steps
                    .extend(node.children().pop().map(|statement| vec![Edit::delete(node.start()..statement.start())]));
            }
            for statement in node.children().into_iter().filter(|_| node.is(Construct::CompoundStatement)) {
                let declarators = statement.fields(Field::Declarator);
                let is_idle = match statement.kind() {
                    Construct::Declaration
                        if statement.field(Field::Type).is_some_and(|ty| ty.field(Field::Body).is_some()) =>
                    {
                        false
                    }
                    Construct::Declaration => declarators.iter().all(|d| {
                        is_unused(d.declared_name(), d.start()..node.end()) && is_harmless(d.field(Field::Value))
                    }),
                    Construct::ExpressionStatement | Construct::CompoundStatement => statement.children().is_empty(),
                    _ => false,
                };
                steps.extend(is_idle.then(|| replace(statement, "")));
            }
        }
    }
    steps
}

fn is_harmless(initializer: Option<Node>) -> bool {
    initializer.is_none_or(|value| is_input(value.unparenthesized()) || !value.has_effect())
}

/// Brings declarations into the form that the other passes expect.
pub fn tidied(view: &View) -> Vec<Proposal> {
    vec![split(view), hoisted(view)].into_iter().filter(|step| !step.is_empty()).collect()
}

/// Puts the functions last, so that the body of any can be moved into any other.
fn hoisted(view: &View) -> Proposal {
    let items = view.root.children();
    let last = items.iter().rposition(|item| !item.is(Construct::FunctionDefinition)).unwrap_or(0);
    let early = || items[..last].iter().filter(|item| item.is(Construct::FunctionDefinition));
    let prototypes = early().filter_map(|function| Some(Edit::replace(function.field(Field::Body)?.range(), ";")));
    prototypes.chain(early().map(|function| Edit::insert(view.text.len(), function.text()))).collect()
}

/// Gives each name a declaration of its own.
fn split(view: &View) -> Proposal {
    let declarations = view.all(Construct::Declaration).chain(view.all(Construct::FieldDeclaration));
    let splittable = declarations.filter(|declaration| {
        let has_body = declaration.field(Field::Type).is_some_and(|ty| ty.field(Field::Body).is_some());
        let has_width = declaration.children().iter().any(|child| child.is(Construct::BitfieldClause));
        !has_body && !has_width && declaration.parent().is_some_and(|parent| !parent.is(Construct::ForStatement))
    });
    let edits = splittable.flat_map(|declaration| {
        let declarators = declaration.fields(Field::Declarator);
        let specifiers = declarators.first().map_or(&b""[..], |first| &view.text[declaration.start()..first.start()]);
        let gaps = declarators
            .windows(2)
            .map(|pair| Edit::replace(pair[0].end()..pair[1].start(), [b"; ", specifiers].concat()));
        gaps.collect::<Vec<_>>()
    });
    edits.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_main_does_not_lead_to_goes_and_so_does_a_repeated_declaration() {
        let text =
            "void abort(void); int g; int f(void) { return g; } void abort(void); int main(void) { int x; abort(); }";
        let left = without_unused(text.as_bytes()).to_string();
        assert_eq!(
            left.split_whitespace().collect::<Vec<_>>().join(" "),
            "void abort(void); int main(void) { abort(); }"
        );
    }
}
