//! Spells a listing in one analyzer's own C.

use std::collections::BTreeMap;
use std::ops::Range;

use bstr::{BString, ByteSlice};
use sherlock_config::Adapter;

use crate::c::Outline;
use crate::c::conventions::{define_checks, input_calls};
use crate::c::edit::{self, Edit};
use crate::c::lexer::line_at;
use crate::c::library::lacking_headers;
use crate::native::input_type;
use crate::question::{Listing, QuestionId, Role};

pub struct Input {
    pub text: BString,
    pub lines: Lines,
}

/// What the lines that an analyzer reports stand for.
#[derive(Default)]
pub struct Lines {
    /// The number that the analyzer gives to the listing's line 0.
    pub first: usize,
    /// By the listing's line.
    pub assertions: BTreeMap<usize, QuestionId>,
    /// The listing's lines on which verdicts count, if not all.
    pub followed: Option<Range<usize>>,
}

impl Lines {
    /// The number that the analyzer gives to the line of an assertion.
    pub fn number_of(&self, id: QuestionId) -> Option<usize> {
        self.assertions.iter().find(|(_, other)| **other == id).map(|(line, _)| self.first + line)
    }

    /// Each assertion with that number.
    pub fn numbered(&self) -> Vec<(usize, QuestionId)> {
        self.assertions.iter().map(|(line, id)| (self.first + line, *id)).collect()
    }
}

impl Input {
    pub fn of(listing: &Listing, adapter: &Adapter, isolated: bool) -> Self {
        let syntax = &adapter.syntax;
        let side_branch = syntax.side_branch.as_ref().filter(|_| isolated);
        let outline = Outline::of(&listing.code);
        let (checks, mut code) = define_checks(&listing.code, &outline, &syntax.stop);
        if let Some(template) = &syntax.input {
            let calls =
                input_calls(&Outline::of(&code)).into_iter().filter(|call| input_type(&call.type_name).is_some());
            let spell = |call: &[u8]| template.as_bytes().replace("{call}", call);
            // A call may span lines, which the template would then double.
            let on_one_line = calls.filter(|call| !code[call.range.clone()].contains(&b'\n'));
            code = edit::apply(
                &code,
                on_one_line.map(|call| Edit::replace(call.range.clone(), spell(&code[call.range]))).collect(),
            );
        }
        let headers = if syntax.needs_headers { lacking_headers(&outline) } else { Vec::new() };
        let headers: String = headers.iter().map(|header| format!("#include <{header}>\n")).collect();
        let parts = [&headers[..], &syntax.prelude[..], side_branch.map_or("", |branch| &branch.prelude), &checks];
        let prelude: String = parts.iter().flat_map(|part| part.lines()).map(|line| format!("{line}\n")).collect();
        let code = listing.fill(&code, |id, claim| {
            let template = match (claim.role, side_branch) {
                (Role::Assumption, _) => syntax.assume.clone(),
                (Role::Assertion, None) => syntax.assert.clone(),
                (Role::Assertion, Some(branch)) => branch.statement.replace("{assert}", &syntax.assert),
            };
            template.replace("{id}", &id.to_string()).replace("{condition}", &claim.condition)
        });
        Self {
            text: bstr::concat([prelude.as_bytes(), &code]).into(),
            lines: Lines {
                first: prelude.lines().count() + 1,
                assertions: listing.assertions().collect(),
                followed: followed_lines(&listing.code, &outline, adapter),
            },
        }
    }
}

/// The lines on which verdicts count, unless the analyzer enters every call that this program has.
pub(super) fn followed_lines(code: &[u8], outline: &Outline, adapter: &Adapter) -> Option<Range<usize>> {
    let unfollowed = &adapter.model.unfollowed;
    let skips_calls = !unfollowed.is_empty() && outline.features().iter().any(|feature| unfollowed.contains(feature));
    skips_calls.then(|| outline.main().map_or(0..0, |body| line_at(code, body.start)..line_at(code, body.end)))
}
