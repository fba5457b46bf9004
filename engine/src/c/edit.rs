//! Edits as data, so that untouched bytes stay untouched.

use std::ops::Range;

use bstr::BString;

#[derive(Clone, Debug)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: BString,
}

impl Edit {
    pub fn replace(range: Range<usize>, text: impl Into<BString>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<BString>) -> Self {
        Self::replace(at..at, text)
    }

    pub fn delete(range: Range<usize>) -> Self {
        Self::replace(range, "")
    }
}

/// Insertions at one offset keep their order. An edit that starts inside an earlier one is dropped.
pub fn apply(source: &[u8], mut edits: Vec<Edit>) -> BString {
    edits.sort_by_key(|edit| (edit.range.start, !edit.range.is_empty(), usize::MAX - edit.range.end));
    let (mut result, mut copied) = (Vec::with_capacity(source.len()), 0);
    for edit in edits {
        if edit.range.start >= copied {
            result.extend_from_slice(&source[copied..edit.range.start]);
            result.extend_from_slice(&edit.text);
            copied = edit.range.end;
        }
    }
    result.extend_from_slice(&source[copied..]);
    result.into()
}
