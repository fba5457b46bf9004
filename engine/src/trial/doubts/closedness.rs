//! What may give a program more than one execution, in an analyzer's eyes, even with its inputs pinned.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, function_name};
use crate::c::syntax::{Node, Tree};
use crate::trial::case::ProgramCase;
use crate::trial::draft::Draft;
use crate::trial::view::View;

/// What follows a call of these depends on its arguments alone. An allocation may fail, and so may printing.
const DETERMINED: &[&str] =
    &["abort", "exit", "_Exit", "__assert_fail", "memset", "memcpy", "memmove", "memcmp", "strlen", "strcmp", "strcpy"];
/// So with these, but MemorySanitizer loses sight of an unwritten value that passes through them.
const ARITHMETIC: &[&str] = &["abs", "labs", "fabs", "fabsf", "fmod", "fmodf"];

/// `externals` are the functions and variables that the program takes from outside.
pub fn other_executions(case: &ProgramCase, externals: &BTreeSet<String>) -> Result<Vec<&'static str>> {
    let draft = Draft::of(case);
    let tree = Tree::parse(&draft.text)?;
    let view = View::new(&draft.text, &tree);
    let may_vary = |name: &String| !DETERMINED.contains(&&name[..]) && !ARITHMETIC.contains(&&name[..]);
    // An array of variable length cannot have a first value, so MemorySanitizer has to do.
    let is_watched = !ARITHMETIC.iter().any(|name| externals.contains(*name));
    let is_unwritten = unwritten_locals(&view).any(|declarator| !(is_watched && is_of_variable_length(declarator)));
    let doubts = [
        (externals.iter().any(may_vary), "it uses a part of the library that may vary"),
        (is_unwritten, "it has a local variable that starts without a value"),
        (reads_its_surroundings(&view), "it reads its arguments or something volatile"),
    ];
    Ok(doubts.into_iter().filter_map(|(applies, doubt)| applies.then_some(doubt)).collect())
}

/// Reduction gives a value to each that can do with one.
fn unwritten_locals<'a>(view: &View<'a>) -> impl Iterator<Item = Node<'a>> {
    let is_local = |declaration: &Node| {
        ancestors(*declaration).any(|outer| outer.is(Construct::CompoundStatement))
            && !declaration.text().starts_with("static")
    };
    let declarators =
        view.all(Construct::Declaration).filter(is_local).flat_map(|declaration| declaration.fields(Field::Declarator));
    declarators
        .filter(|declarator| !declarator.is(Construct::InitDeclarator) && !declarator.is(Construct::FunctionDeclarator))
}

fn is_of_variable_length(declarator: Node) -> bool {
    declarator.field(Field::Size).is_some_and(|size| size.descendants().any(|part| part.is(Construct::Identifier)))
}

fn reads_its_surroundings(view: &View) -> bool {
    let mut mains = view.all(Construct::FunctionDefinition).filter(|function| function_name(*function) == "main");
    mains.any(|main| main.parameters().iter().any(|parameter| parameter.text() != "void"))
        || view.all(Construct::TypeQualifier).any(|qualifier| qualifier.text().contains("volatile"))
}

#[cfg(test)]
mod tests {
    use super::super::check;

    #[test]
    fn a_closed_program_depends_on_nothing_but_its_inputs() {
        check(
            |view| super::unwritten_locals(view).any(|declarator| !super::is_of_variable_length(declarator)),
            &["int main() { int a = 1, b; }", "int main() { int a[2]; }"],
            &["int g; int main() { static int s; int n = 2, a[n], b[2] = {0}; }"],
        );
        check(
            super::reads_its_surroundings,
            &["int main(int argc) { return argc; }", "volatile int v;"],
            &["int f(int a) { return a; } int main(void) { return 0; }"],
        );
    }
}
