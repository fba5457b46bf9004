//! Programs that differ from an example in nothing but the range of an input.
//!
//! A wrong computation on ranges gives a wrong range for some, and for others one that trips an internal check.

use anyhow::Result;

use crate::c::edit::{self, Edit};
use crate::c::grammar::{Construct, Field};
use crate::c::syntax::{Node, Tree};
use crate::trial::ProgramCase;
use crate::trial::draft::{ASSUME, Draft};
use crate::trial::view::{View, is_input};

const MOST_INPUTS: usize = 2;

/// In each, one variable that holds an input is assumed to be at most or at least the value that it gets.
pub fn with_a_bounded_input(case: &ProgramCase) -> Result<Vec<ProgramCase>> {
    let draft = Draft::of(case);
    let tree = Tree::parse(&draft.text)?;
    let view = View::new(&draft.text, &tree);
    let inputs = view.all(Construct::InitDeclarator).filter_map(|declarator| {
        let input = declarator.field(Field::Value).filter(|value| is_input(*value))?;
        let value = *input.field(Field::Arguments)?.children().get(1)?;
        Some((declarator.parent()?.end(), declarator.declared_name().map(Node::text)?, value.text()))
    });
    let edits = inputs.take(MOST_INPUTS).flat_map(|(end, name, value)| {
        ["<=", ">="].map(|relation| Edit::insert(end, format!(" {ASSUME}({name} {relation} {value});")))
    });
    Ok(edits.filter_map(|edit| draft.with_text(edit::apply(&draft.text, vec![edit])).case(&case.claim)).collect())
}
