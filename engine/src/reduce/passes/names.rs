//! Gives everything that a program declares a short, plain name.

use std::collections::{HashMap, HashSet};

use bstr::BString;

use crate::reduce::view::{View, function_name};
use crate::seed::edit::{self, Edit};
use crate::seed::lexer::{self, Class};
use crate::seed::syntax::Node;

pub fn plain_names(view: &View) -> BString {
    let defined: HashSet<&str> = view.all("function_definition").map(function_name).collect();
    let mut declared: Vec<(&str, &str)> = Vec::new();
    for node in &view.nodes {
        let own_name = |field| node.field(field).map(Node::text);
        match node.kind() {
            "struct_specifier" | "union_specifier" | "enum_specifier" if node.field("body").is_some() => {
                declared.extend(own_name("name").map(|name| (name, "STU")));
            }
            "enumerator" => declared.extend(own_name("name").map(|name| (name, "ABCDE"))),
            "labeled_statement" => declared.extend(own_name("label").map(|name| (name, "LMN"))),
            "declaration"
            | "parameter_declaration"
            | "field_declaration"
            | "type_definition"
            | "function_definition" => {
                for name in node.fields("declarator").into_iter().filter_map(Node::declared_name) {
                    let letters = match name.parent().map_or("", Node::kind) {
                        _ if node.is("type_definition") => "STU",
                        _ if node.is("field_declaration") => "mnkl",
                        // A library function keeps its name, and so does `main`.
                        "function_declarator"
                            if !defined.contains(name.text()) || ["main", "ma"].contains(&name.text()) =>
                        {
                            continue;
                        }
                        "function_declarator" => "fgh",
                        "pointer_declarator" => "pqr",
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
