//! Adds to a program what makes Clang's tree show the things that it leaves out. Every line stays where it is.

use bstr::BString;

use crate::c::edit::{self, Edit};
use crate::c::grammar::{Construct, Field};
use crate::c::lexer::{self, Token};
use crate::c::query::{ancestors, is_literal};
use crate::c::syntax::{Node, Tree};

/// The start of the typedefs that show the length of an array.
pub const LENGTH_OF: &str = "__sherlock_length_";

pub fn disclosing(text: &[u8]) -> BString {
    let tokens = lexer::tokens(text);
    edit::apply(text, [showing_lengths(text, &tokens), showing_cleanups(&tokens)].concat())
}

/// The tree leaves out the function of a `cleanup`, but it has the arguments of an `annotate`.
fn showing_cleanups(tokens: &[Token]) -> Vec<Edit> {
    let (mut edits, mut depth) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        let opens_attributes = token.is("(") && index > 0 && tokens[index - 1].text().starts_with("__attribute");
        if depth > 0 || opens_attributes {
            depth += token.nesting();
        }
        if let [_, open, function, close, ..] = &tokens[index..]
            && depth == 2
            && token.text().trim_matches('_') == "cleanup"
            && open.is("(")
            && close.is(")")
        {
            edits.push(Edit::insert(close.end(), format!(", __annotate__(\"\", {})", function.text())));
        }
    }
    edits
}

/// The tree leaves out the length of a variable array, except in a typedef. So each gets one, on its own line.
fn showing_lengths(text: &[u8], tokens: &[Token]) -> Vec<Edit> {
    let may_vary = |three: &[Token]| three[0].is("[") && !three[1].is("]") && !three[2].is("]");
    let has_a_name = |two: &[Token]| two[0].is("[") && two[1].class == lexer::Class::Word;
    if !tokens.windows(3).any(may_vary) && !tokens.windows(2).any(has_a_name) {
        return Vec::new();
    }
    let Ok(tree) = Tree::parse(text) else { return Vec::new() };
    let arrays = tree.root().descendants().filter(|node| node.is(Construct::ArrayDeclarator));
    let arrays = arrays.filter(|array| array.field(Field::Size).is_some_and(|size| !is_literal(size)));
    let edits = arrays.filter_map(|array| {
        let is_declarator = |node: &Node| node.kind().is_pointer_declarator() || node.is(Construct::ArrayDeclarator);
        let declaration = ancestors(array).find(|outer| !is_declarator(outer))?;
        let is_local = declaration
            .parent()
            .is_some_and(|parent| matches!(parent.kind(), Construct::CompoundStatement | Construct::CaseStatement));
        let is_plain = declaration.is(Construct::Declaration) && !declaration.has_error();
        let name = array.declared_name().filter(|_| is_local && is_plain)?.text();
        let typedef = format!(" typedef __typeof__({name}) {LENGTH_OF}{} __attribute__((unused));", array.end());
        Some(Edit::insert(declaration.end(), typedef))
    });
    edits.collect()
}
