//! Programs that differ from an example in one token, one statement or one option.
//!
//! Some still show its bug and some do not, and the analyzer does nearly the same with both.

use anyhow::{Result, ensure};
use bstr::BString;

use crate::c::edit::{self, Edit};
use crate::c::grammar::{Construct, Field};
use crate::c::lexer::{self, Constant};
use crate::c::query;
use crate::c::syntax::{Node, Tree};
use crate::trial::ProgramCase;
use crate::trial::draft::{self, Draft};

const LONGEST_PROGRAM: usize = 4 << 10;
const OPERATORS: [&[&str]; 5] =
    [&["==", "!=", "<", ">", "<=", ">="], &["+", "-", "*", "/", "%"], &["&", "|", "^"], &["<<", ">>"], &["&&", "||"]];
const TYPES: [&str; 5] = ["int", "unsigned", "long", "unsigned char", "double"];
/// They show what any small program makes an analyzer do. `@` stands for an assertion; some hold, and some do not.
const ORDINARY_BODIES: [&str; 12] = [
    "int a = 1; @(a != 2);",
    "int a = 1; @(a == 2);",
    "int a = INPUT; @(a != 3);",
    "int a = INPUT; if (a > 5) { @(a > 3); }",
    "int a = INPUT; if (a == 5) { @(a != 6); }",
    "int a = INPUT; if (a < 0) { return 0; } int b = a; @(b >= 0);",
    "int a = INPUT; if (a > 2) { if (a < 1) { @(0); } }",
    "int a = 4; int b = a + 1; a = b * 2; @(a < 11);",
    "int a = 0; for (int i = 0; i < 2; i++) { a++; } @(a <= 2);",
    "int a = 7; int *p = &a; *p = 8; @(a == 8);",
    "int a[2] = {1, 2}; a[0] = 3; @(a[1] != 0);",
    "struct S { int m; int n; } a = {1, 2}; a.m = 3; @(a.n > 0);",
];

/// The places take turns, so that any first few are spread over the options and the whole program.
pub fn near_mutants(case: &ProgramCase) -> Result<Vec<ProgramCase>> {
    let draft = Draft::of(case);
    ensure!(draft.text.len() <= LONGEST_PROGRAM, "the program is too long for its mutants to be near; reduce it first");
    let (tree, tokens) = (Tree::parse(&draft.text)?, lexer::tokens(&draft.text));
    let edited = |edit| draft.with_text(edit::apply(&draft.text, vec![edit]));
    let mut places: Vec<Vec<Draft>> = Vec::new();
    for index in 0..draft.setting.options.len() {
        let mut mutant = draft.clone();
        mutant.setting.options.remove(index);
        places.push(vec![mutant]);
    }
    // The tree lacks attributes.
    for index in (0..tokens.len()).filter(|&index| tokens[index].is("__attribute__")) {
        let Some(close) = lexer::closing(&tokens, index + 1) else { continue };
        places.push(vec![edited(Edit::delete(tokens[index].start..tokens[close].end()))]);
    }
    let nodes = tree.root().descendants().filter(|node| !is_in_a_prototype(*node));
    let mut changes = Vec::from_iter(nodes.map(changes_of).filter(|edits| !edits.is_empty()).enumerate());
    // In this order, each place halves a gap between earlier ones.
    changes.sort_by_key(|(index, _)| index.reverse_bits());
    places.extend(changes.into_iter().map(|(_, edits)| edits.into_iter().map(edited).collect()));
    let turns = 0..places.iter().map(Vec::len).max().unwrap_or(0);
    let drafts = turns.flat_map(|turn| places.iter().filter_map(move |mutants| mutants.get(turn)));
    Ok(drafts.filter_map(|mutant| mutant.case(&case.claim)).filter(|mutant| mutant != case).collect())
}

/// Each is asked about as `case` is.
pub fn ordinary_programs(case: &ProgramCase) -> Vec<ProgramCase> {
    let draft = Draft::of(case);
    let texts = ORDINARY_BODIES.iter().map(|body| {
        let body = body.replace('@', draft::NEW_ASSERT).replace("INPUT", "__VERIFIER_nondet_int()");
        format!("int __VERIFIER_nondet_int(void);\nint main(void) {{\n  {body}\n}}\n")
    });
    texts.filter_map(|text| draft.with_text(text.into()).unchecked_case(&case.claim)).collect()
}

/// `None` unless it has just one question.
pub fn with_the_opposite_assertion(case: &ProgramCase) -> Option<ProgramCase> {
    let mut opposite = case.clone();
    let [slot] = &mut opposite.pair.slots[..] else { return None };
    slot.transformed.condition = format!("!({})", slot.transformed.condition);
    Some(opposite)
}

fn is_in_a_prototype(node: Node) -> bool {
    let is_prototype = |outer: Node| {
        outer.is(Construct::Declaration) && outer.descendants().any(|inner| inner.is(Construct::FunctionDeclarator))
    };
    let is_mains_type =
        node.parent().is_some_and(|it| query::function_name(it) == "main" && it.field(Field::Type) == Some(node));
    is_mains_type || query::ancestors(node).any(is_prototype)
}

fn changes_of(node: Node) -> Vec<Edit> {
    let replaced = |node: Node, texts: Vec<BString>| -> Vec<Edit> {
        let others = texts.into_iter().filter(|text| text != node.text());
        others.map(|text| Edit::replace(node.range(), text)).collect()
    };
    let operands =
        |fields: &[Field]| Vec::from_iter(fields.iter().filter_map(|it| Some(node.field(*it)?.text().into())));
    let is_ours = |name: &str| draft::is_question(name) || name == draft::INPUT || name.contains("nondet_");
    match node.kind() {
        Construct::NumberLiteral => replaced(node, nearby_numbers(node.text())),
        Construct::PrimitiveType | Construct::SizedTypeSpecifier if node.text() != "void" => {
            let is_a_part = node.parent().is_some_and(|parent| parent.is(Construct::SizedTypeSpecifier));
            replaced(node, TYPES.iter().filter(|_| !is_a_part).map(|name| (*name).into()).collect())
        }
        Construct::BinaryExpression => {
            let alike = OPERATORS.into_iter().find(|alike| alike.contains(&node.operator())).unwrap_or_default();
            let operators = alike.iter().map(|operator| (*operator).into()).collect();
            let mut edits = node.field(Field::Operator).map_or(Vec::new(), |operator| replaced(operator, operators));
            edits
                .splice(edits.len().min(1)..edits.len().min(1), replaced(node, operands(&[Field::Left, Field::Right])));
            edits
        }
        Construct::UnaryExpression | Construct::UpdateExpression => replaced(node, operands(&[Field::Argument])),
        Construct::CastExpression => replaced(node, operands(&[Field::Value])),
        Construct::ConditionalExpression => replaced(node, operands(&[Field::Consequence, Field::Alternative])),
        Construct::CallExpression => match query::callee(node) {
            // The value that it reads stands in its place.
            Some(draft::INPUT) => {
                let value = node.field(Field::Arguments).and_then(|arguments| arguments.children().get(1).copied());
                replaced(node, value.iter().map(|value| value.text().into()).collect())
            }
            Some(name) if is_ours(name) => Vec::new(),
            _ => replaced(node, vec!["0".into()]),
        },
        Construct::FieldExpression | Construct::SubscriptExpression | Construct::PointerExpression => {
            replaced(node, vec!["0".into(), "1".into()])
        }
        Construct::BitfieldClause | Construct::TypeQualifier | Construct::StorageClassSpecifier => {
            vec![Edit::delete(node.range())]
        }
        Construct::InitializerPair => replaced(node, operands(&[Field::Value])),
        Construct::InitializerList => replaced(node, vec!["{0}".into()]),
        Construct::StringLiteral => replaced(node, vec![r#""ab""#.into(), r#""""#.into()]),
        Construct::SizeofExpression => replaced(node, vec!["4".into()]),
        Construct::IfStatement => replaced(node, operands(&[Field::Consequence])),
        Construct::ExpressionStatement => replaced(node, vec![";".into()]),
        _ => Vec::new(),
    }
}

fn nearby_numbers(literal: &str) -> Vec<BString> {
    let numbers = match lexer::tokens(literal.as_bytes()).last().and_then(lexer::constant) {
        Some(Constant::Integer(number)) => [number + 1, (number - 1).abs(), 0, 1].map(|number| number.to_string()),
        _ => ["1.0", "0.0", "2.5", "1"].map(String::from),
    };
    let mut distinct: Vec<BString> = Vec::new();
    for number in numbers.map(BString::from) {
        distinct.extend((!distinct.contains(&number)).then_some(number));
    }
    distinct
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interrogate::Claim;
    use crate::stand_ins::program_case;

    #[test]
    fn the_first_few_change_the_options_and_the_end_of_the_program_and_a_long_one_has_none() {
        let case_of = |statements: usize| {
            let mut case =
                program_case(Claim::WrongProof, &format!("int a = 1; {}@", "a += 2; ".repeat(statements)), "a != 7");
            case.setting.options.push(vec!["--option".into()]);
            case
        };
        let (case, mutants) = (case_of(40), near_mutants(&case_of(40)).unwrap());
        assert!(mutants[0].setting.options.is_empty());
        let is_changed_late = |mutant: &ProgramCase| mutant.pair.code.get(..250) == case.pair.code.get(..250);
        assert!(mutants[1..9].iter().any(is_changed_late) && !mutants[1..9].iter().all(is_changed_late));
        assert!(near_mutants(&case_of(1000)).unwrap_err().to_string().contains("reduce it first"));
    }
}
