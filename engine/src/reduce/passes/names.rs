//! Gives everything that a program declares a short, plain name.

use std::collections::{HashMap, HashSet};

use bstr::BString;

use crate::c::edit::{self, Edit};
use crate::c::grammar::{Construct, Field};
use crate::c::lexer::{self, Class};
use crate::c::query::function_name;
use crate::c::syntax::Node;
use crate::trial::view::View;

pub fn plain_names(view: &View) -> BString {
    let defined: HashSet<&str> = view.all(Construct::FunctionDefinition).map(function_name).collect();
    let mut declared: Vec<(&str, &str)> = Vec::new();
    for node in &view.nodes {
        let own_name = |field| node.field(field).map(Node::text);
        match node.kind() {
            Construct::StructSpecifier | Construct::UnionSpecifier | Construct::EnumSpecifier
                if node.field(Field::Body).is_some() =>
            {
                declared.extend(own_name(Field::Name).map(|name| (name, "STU")));
            }
            Construct::Enumerator => declared.extend(own_name(Field::Name).map(|name| (name, "ABCDE"))),
            Construct::LabeledStatement => declared.extend(own_name(Field::Label).map(|name| (name, "LMN"))),
            Construct::Declaration
            | Construct::ParameterDeclaration
            | Construct::FieldDeclaration
            | Construct::TypeDefinition
            | Construct::FunctionDefinition => {
                for name in node.fields(Field::Declarator).into_iter().filter_map(Node::declared_name) {
                    let letters = match name.parent().map_or(Construct::Other, Node::kind) {
                        _ if node.is(Construct::TypeDefinition) => "STU",
                        _ if node.is(Construct::FieldDeclaration) => "mnkl",
                        // A library function keeps its name, and so does `main`.
                        Construct::FunctionDeclarator
                            if !defined.contains(name.text()) || ["main", "ma"].contains(&name.text()) =>
                        {
                            continue;
                        }
                        Construct::FunctionDeclarator => "fgh",
                        Construct::PointerDeclarator => "pqr",
                        _ => "abcdexyzuvw",
                    };
                    declared.push((name.text(), letters));
                }
            }
            _ => {}
        }
    }
    let tokens = lexer::tokens(view.text);
    let words = || tokens.iter().filter(|token| token.class == Class::Word);
    let renamed: HashSet<&str> = declared.iter().map(|(name, _)| *name).collect();
    let mut taken: HashSet<String> =
        words().filter(|word| !renamed.contains(word.text())).map(|word| word.text().to_owned()).collect();
    let mut names: HashMap<&str, String> = HashMap::new();
    for (old, letters) in declared {
        let numbered = (1..).map(|number| format!("{}{number}", &letters[..1]));
        let mut candidates = letters.chars().map(String::from).chain(numbered);
        names.entry(old).or_insert_with(|| candidates.find(|name| taken.insert(name.clone())).unwrap_or_default());
    }
    let edits = words().filter_map(|word| Some(Edit::replace(word.range(), &names.get(word.text())?[..])));
    edit::apply(view.text, edits.collect())
}
