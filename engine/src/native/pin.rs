//! Passes each input through a function of its own: to pin it to a run's values, or to see it in a trace.

use std::fmt::Write;

use bstr::{BString, ByteSlice};

use super::inputs::{input_type, input_type_name};
use crate::c::Outline;
use crate::c::conventions::{PRIVATE_ASSUME, input_calls};
use crate::c::edit::{self, Edit};
use crate::c::lexer;
use crate::question::{Listing, Pair, Type};

const PIN: &str = "__sherlock_pin_";
/// Ends each line that pinning adds.
const MARK: &str = " //pinned\n";

/// Returns the new code, and how many lines now come before the old. `define` writes whole lines.
fn wrapped(code: &[u8], name: &str, first: &str, define: impl Fn(usize, Type, &str) -> String) -> (BString, usize) {
    let calls =
        input_calls(&Outline::of(code)).into_iter().filter_map(|call| Some((input_type(&call.type_name)?, call)));
    let (mut prelude, mut edits) = (String::new(), Vec::new());
    for (index, (ty, call)) in calls.enumerate() {
        let definition = define(index, ty, &input_type_name(&call.type_name).unwrap_or_default());
        let _ = write!(prelude, "{}{definition}", if index == 0 { first } else { "" });
        edits.extend([Edit::insert(call.range.start, format!("{name}{index}(")), Edit::insert(call.range.end, ")")]);
    }
    (bstr::concat([prelude.as_bytes(), &edit::apply(code, edits)]).into(), prelude.lines().count())
}

fn shifted(listing: &Listing, (code, lines): (BString, usize)) -> Listing {
    let questions = listing.questions.iter().map(|(line, id, claim)| (line + lines, *id, claim.clone()));
    Listing { code, questions: questions.collect() }
}

/// Input call `n` stores each of its values in `__sherlock_input_n`, within `__sherlock_read_n`.
pub fn traced(listing: &Listing) -> Listing {
    let define = |index, _, ty: &str| {
        let store = format!("__sherlock_input_{index}");
        format!("static {ty} {store};\nstatic {ty} __sherlock_read_{index}({ty} value) {{ return {store} = value; }}\n")
    };
    shifted(listing, wrapped(&listing.code, "__sherlock_read_", "", define))
}

/// Two assumptions keep the input symbolic, where a constant or one `==` would let the analyzer fold the program away.
fn pinned_code(code: &[u8], inputs: &[Vec<String>]) -> (BString, usize) {
    // A seed's own definition may mean anything.
    let assume = if Outline::of(code).defines("__VERIFIER_assume") { PRIVATE_ASSUME } else { "__VERIFIER_assume" };
    wrapped(code, PIN, &format!("void {assume}(int);{MARK}"), |index, ty, name| {
        let tape = inputs.get(index).map_or(&[][..], Vec::as_slice);
        let only = match tape {
            [] => format!("{name} only = 0;"),
            [value] => format!("{name} only = {value};"),
            _ => format!(
                "const {name} tape[] = {{{}}}; static unsigned turn; {name} only = tape[turn++ % {}];",
                tape.join(", "),
                tape.len()
            ),
        };
        // No comparison tells 0.0 from -0.0, or lets NaN through.
        let is_ordinary =
            |value: &String| value.trim_end_matches('f').parse::<f64>().is_ok_and(|number| number.abs() > 1e-37);
        let result = match ty.is_integer() || !tape.is_empty() && tape.iter().all(is_ordinary) {
            true => format!("{assume}(value >= only); {assume}(value <= only); return value;"),
            false => "return only;".into(),
        };
        format!("static {name} {PIN}{index}({name} value) {{ {only} {result} }}{MARK}")
    })
}

/// The program that has just the one execution with these inputs.
pub fn closed(listing: &Listing, inputs: &[Vec<String>]) -> Listing {
    shifted(listing, pinned_code(&listing.code, inputs))
}

pub fn closed_pair(pair: &Pair, inputs: &[Vec<String>]) -> Pair {
    let ((code, lines), mut slots) = (pinned_code(&pair.code, inputs), pair.slots.clone());
    slots.iter_mut().for_each(|slot| slot.line += lines);
    Pair { code, slots }
}

/// Undoes [`closed_pair`].
pub fn opened_pair(pair: &Pair) -> Pair {
    let is_ours = |line: &&[u8]| line.ends_with(MARK.as_bytes());
    let code: Vec<u8> = pair.code.lines_with_terminator().filter(|line| !is_ours(line)).flatten().copied().collect();
    let tokens = lexer::tokens(&code);
    let calls = (0..tokens.len()).filter(|&index| tokens[index].text().starts_with(PIN));
    let edits = calls.filter_map(|index| {
        let close = tokens[lexer::closing(&tokens, index + 1)?].range();
        Some([Edit::delete(tokens[index].start..tokens[index + 1].end()), Edit::delete(close)])
    });
    let mut slots = pair.slots.clone();
    for slot in &mut slots {
        slot.line -= pair.code.lines_with_terminator().take(slot.line).filter(is_ours).count();
    }
    Pair { code: edit::apply(&code, edits.flatten().collect()), slots }
}
