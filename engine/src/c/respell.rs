//! Rewrites a program for people to read, without the conventions of verification benchmarks. Its meaning stays.

use std::fmt::Write;
use std::ops::Range;

use bstr::{BString, ByteSlice};

use super::conventions::{IGNORE, STOP, STOP_UNLESS, input_calls, is_left_undefined};
use super::edit::{self, Edit};
use super::grammar::{Construct, Field};
use super::lexer::{self, Token};
use super::outline::Outline;
use super::syntax::Tree;

/// Spells in octal each control character and each byte that is no UTF-8. In a literal, that means the same.
pub fn printable(text: &[u8]) -> String {
    let mut spelt = String::new();
    let in_octal = |bytes: &[u8], spelt: &mut String| bytes.iter().for_each(|byte| _ = write!(spelt, "\\{byte:03o}"));
    for chunk in text.replace("\r\n", "\n").utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() && character != '\n' && character != '\t' {
                in_octal(character.to_string().as_bytes(), &mut spelt);
            } else {
                spelt.push(character);
            }
        }
        in_octal(chunk.invalid(), &mut spelt);
    }
    spelt
}

/// Every line keeps its number.
pub fn without_comments(text: &[u8]) -> BString {
    let tokens = lexer::tokens(text);
    let starts = std::iter::once(0).chain(tokens.iter().map(Token::end));
    let ends = tokens.iter().map(|token| (token.start, token.directive.is_some_and(|start| start < token.start)));
    let edits = starts.zip(ends.chain([(text.len(), false)])).flat_map(|(start, (end, is_in_a_directive))| {
        let line_break = if is_in_a_directive { "\\\n" } else { "\n" };
        lexer::comments(text, start..end).into_iter().map(move |comment| {
            let line_breaks = text[comment.clone()].find_iter("\n").count();
            Edit::replace(comment, format!(" {}", line_break.repeat(line_breaks)))
        })
    });
    edit::apply(text, edits.collect())
}

/// Gives each word the name that `new_name` has for it, unless the program already uses that.
pub fn renamed(text: &[u8], new_name: impl Fn(&str) -> Option<String>) -> BString {
    let outline = Outline::of(text);
    let edits = outline.tokens.iter().filter_map(|token| {
        let name = new_name(token.text()).filter(|name| !outline.mentions(name))?;
        Some(Edit::replace(token.range(), name))
    });
    edit::apply(text, edits.collect())
}

/// Puts an expression in the place of each input call, if `expression_for` has one for the name of its type.
pub fn with_inputs_as<'a>(text: &[u8], expression_for: impl Fn(&str) -> Option<&'a String>) -> BString {
    let calls = input_calls(&Outline::of(text)).into_iter();
    let edits = calls.filter_map(|call| Some(Edit::replace(call.range, expression_for(&call.type_name)?.as_str())));
    without_unused_declarations(&edit::apply(text, edits.collect()), |name| name.contains("nondet_"))
}

/// Writes out the checks that `text` leaves undefined, with the meaning that `define_checks` gives them.
///
/// `assume` makes a statement of a condition, and `stop` is an expression that ends the execution.
pub fn with_checks_as(text: &[u8], assume: impl Fn(&str) -> String, stop: &str) -> BString {
    let outline = Outline::of(text);
    let is_a_check = |name: &str| {
        [STOP_UNLESS, STOP, IGNORE].iter().any(|names| names.contains(&name)) && is_left_undefined(name, &outline)
    };
    let tokens = &outline.tokens;
    let edits = (1..tokens.len().saturating_sub(1)).filter_map(|index| {
        let name = tokens[index].text();
        if !is_a_check(name) || !tokens[index + 1].is("(") || outline.is_declared_at(index) {
            return None;
        }
        let close = lexer::closing(tokens, index + 1)?;
        let (call, next) = (tokens[index].start..tokens[close].end(), tokens.get(close + 1));
        let arguments = text[tokens[index + 1].end()..tokens[close].start].to_str().ok()?;
        // After an `if`, a statement that is an `if` itself would take the `else`.
        let semicolon = next.filter(|next| next.is(";") && [";", "{", "}"].contains(&tokens[index - 1].text()));
        Some(match semicolon {
            _ if IGNORE.contains(&name) => Edit::replace(call, format!("(void)({arguments})")),
            _ if STOP.contains(&name) || arguments == "0" => Edit::replace(call, stop),
            Some(semicolon) => Edit::replace(call.start..semicolon.end(), assume(arguments)),
            None => Edit::replace(call, format!("(({arguments}) ? (void)0 : {stop})")),
        })
    });
    without_unused_declarations(&edit::apply(text, edits.collect()), is_a_check)
}

/// Only those that declare nothing else, and stand outside all functions, are taken away.
fn without_unused_declarations(text: &[u8], is_ours: impl Fn(&str) -> bool) -> BString {
    let outline = Outline::of(text);
    let uses = |name: &str| outline.tokens.iter().filter(|token| token.is(name)).count();
    let is_unused = |token: &&Token| is_ours(token.text()) && uses(token.text()) == 1 && !outline.defines(token.text());
    let unused: Vec<usize> = outline.tokens.iter().filter(is_unused).map(|token| token.start).collect();
    let Ok(tree) = Tree::parse(text) else { return text.into() };
    let declarations = tree.root().children().into_iter().filter(|item| {
        let declares_one = item.is(Construct::Declaration) && item.fields(Field::Declarator).len() == 1;
        declares_one && unused.iter().any(|start| item.range().contains(start))
    });
    edit::apply(text, declarations.map(|item| Edit::delete(with_its_line_break(text, item.range()))).collect())
}

fn with_its_line_break(text: &[u8], range: Range<usize>) -> Range<usize> {
    range.start..range.end + usize::from(text.get(range.end) == Some(&b'\n'))
}

/// The same condition as 0 or 1, so that it survives being passed as an `int`.
pub fn as_truth_value(condition: &str) -> String {
    let is_one = Tree::parse(format!("int value = ({condition});").as_bytes()).is_ok_and(|tree| {
        let whole = tree.root().descendants().find(|node| node.is(Construct::ParenthesizedExpression));
        whole.map(|node| node.unparenthesized()).is_some_and(|node| match node.kind() {
            Construct::BinaryExpression | Construct::UnaryExpression => {
                ["==", "!=", "<", "<=", ">", ">=", "&&", "||", "!"].contains(&node.operator())
            }
            _ => ["0", "1"].contains(&node.text()),
        })
    });
    if is_one { condition.to_owned() } else { format!("({condition}) != 0") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checks_are_written_out_and_no_else_changes_its_if() {
        let text = b"void __VERIFIER_assume(int);\nvoid reach_error(void);\n\
                     void f(int a) { __VERIFIER_assume(a); if (a) __VERIFIER_assume(a > 1); else reach_error(); }";
        assert_eq!(
            with_checks_as(text, |condition| format!("if (!({condition})) halt();"), "halt()"),
            "void f(int a) { if (!(a)) halt(); if (a) ((a > 1) ? (void)0 : halt()); else halt(); }"
        );
        let own = b"void assume(int a) {}\nvoid f(void) { assume(0); }";
        assert_eq!(with_checks_as(own, |_| String::new(), "halt()"), own.as_bstr());
    }

    #[test]
    fn an_input_takes_its_declaration_with_it() {
        let any = "any()".to_owned();
        let text =
            b"int nondet_int(void);\nchar nondet_char(void);\nint f(void) { return nondet_int() + nondet_char(); }";
        assert_eq!(
            with_inputs_as(text, |name| (name == "int").then_some(&any)),
            "char nondet_char(void);\nint f(void) { return any() + nondet_char(); }"
        );
    }

    #[test]
    fn only_what_may_be_other_than_0_or_1_is_compared_with_0() {
        for kept in ["0", "p != &a.m", "(a < 1)", "!a", "a & 1 || b"] {
            assert_eq!(as_truth_value(kept), kept);
        }
        for compared in ["a", "a > 0 | b", "a < 1 ? 0.5 : 0", "-a"] {
            assert_eq!(as_truth_value(compared), format!("({compared}) != 0"));
        }
    }

    #[test]
    fn comments_go_and_lines_and_literals_stay() {
        let text = b"// RUN: x\n#define A /* \n */ 1\nchar *s = \"/*\xff\x1b*/\"; /* a\nb */\n";
        assert_eq!(printable(&without_comments(text)), " \n#define A  \\\n 1\nchar *s = \"/*\\377\\033*/\";  \n\n");
    }
}
