//! Leaves out single functions and declarations. A test of many should not be lost for one that uses Clang's blocks.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::PREFIX;
use crate::c::Outline;
use crate::c::edit::Edit;
use crate::c::lexer::{self, Token};

/// Takes out what stands on one of `lines`, counted from 1, and each function whose text `is_unfit`.
///
/// A function's prototype stays if that is sound, so that its callers get a body for it that returns an input.
pub fn leave_out(text: &[u8], lines: &BTreeSet<usize>, is_unfit: impl Fn(&[u8]) -> bool) -> Vec<Edit> {
    let line_ends: Vec<usize> = text.find_iter("\n").collect();
    let line_of = |token: &Token| 1 + line_ends.partition_point(|end| *end < token.start);
    let is_refused = |tokens: &[Token]| tokens.iter().any(|token| lines.contains(&line_of(token)));
    let (outline, mut edits) = (Outline::of(text), Vec::new());
    let (mut outside, mut is_any_kept) = (outline.tokens.clone(), false);
    for (name, head, body) in outline.function_parts() {
        let (head_end, bytes) = (&head[head.len() - 1], head[0].start..body[body.len() - 1].end());
        outside.retain(|token| !bytes.contains(&token.start));
        let is_fit = !is_refused(head) && !is_refused(body) && !is_unfit(&text[bytes]);
        if is_fit || name.strip_prefix(PREFIX) == Some("main") {
            is_any_kept = true;
            continue;
        }
        if head_end.is(")") && !is_refused(head) {
            edits.push(Edit::insert(head_end.end(), ";"));
        } else {
            edits.extend(deletions(head));
        }
        edits.extend(deletions(body));
    }
    outside.retain(|token| token.directive.is_none());
    edits.extend(lexer::split(&outside, ";").into_iter().filter(|it| is_refused(it)).flat_map(deletions));
    // With nothing left, the compiler's own words are the better reason.
    if is_any_kept { edits } else { Vec::new() }
}

/// Lines and directives stay.
fn deletions(tokens: &[Token]) -> Vec<Edit> {
    tokens.iter().filter(|token| token.directive.is_none()).map(|token| Edit::delete(token.range())).collect()
}
