//! Rewrites a file from an analyzer's own test suite into an ordinary program, with inputs and a `main`.
//!
//! It is done once, so the analyzer, the native runs and the interpreter all get the same text. What the file meant to
//! its own analyzer only guides the rewriting: no report rests on it.

mod built_ins;
mod cbmc_syntax;
mod driver;
mod library;
mod pruning;
mod stubs;
mod style;
mod unknowns;
mod values;

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;
use bstr::{BString, ByteSlice};

pub(super) use driver::entries;
pub use style::Style;

use crate::c::declarations::Declarations;
use crate::c::edit::{self, Edit};
use crate::c::{Outline, annotations};

/// No site stands after this line, so a run that stays in what was added is no witness.
pub(super) const ADDED: &str = "/* Sherlock has rewritten the above, and added what follows. */\n";
/// Starts each name that is made up.
const PREFIX: &str = "seed_";

/// A seed on its way to an ordinary program.
#[derive(Clone)]
pub struct Adoption {
    style: Option<Style>,
    /// The seed's own text, line for line.
    body: BString,
    /// What stands before it.
    prototypes: BTreeSet<String>,
    /// What stands after it, and before the driver.
    definitions: Vec<String>,
    has_driver: bool,
    is_changed: bool,
}

impl Adoption {
    /// Does what the seed's tokens suffice for. The error names what has no counterpart in C.
    pub fn begin(text: &BString, style: Option<Style>) -> Result<Self, String> {
        let outline = Outline::of(text);
        let style = Style::of(&outline, text).or(style);
        let style = style.or_else(|| unknowns::relies_on_unset_locals(&outline.tokens, text).then_some(Style::Cbmc));
        let (prototypes, definitions) = Default::default();
        let has_driver = driver::is_needed(&outline, style);
        let mut adoption =
            Self { style, body: text.clone(), prototypes, definitions, has_driver, is_changed: has_driver };
        let mut edits = built_ins::replace(&outline, &mut adoption)?;
        if has_driver {
            edits.extend(driver::make_way(&outline));
        }
        adoption.is_changed |= !edits.is_empty();
        edits.extend(library::own_errno(&outline));
        adoption.body = edit::apply(text, edits);
        Ok(adoption)
    }

    /// Whether the seed is known to need rewriting. If not, only the linker can still tell that it does.
    pub fn is_called_for(&self) -> bool {
        self.is_changed || unknowns::may_have(&self.body, self.style)
    }

    /// Whether it is a test whose functions are run one by one. In any other seed, an error is the user's to mend.
    pub fn may_leave_out(&self) -> bool {
        self.has_driver && self.style.is_some()
    }

    /// Leaves out what is on `lines`, and the functions whose text `is_unfit`. Returns whether there were any.
    pub fn leave_out(&mut self, lines: &BTreeSet<usize>, is_unfit: impl Fn(&[u8]) -> bool) -> bool {
        let edits = pruning::leave_out(&self.body, lines, is_unfit);
        let has_pruned = !edits.is_empty();
        self.edit(edits);
        has_pruned
    }

    /// Makes inputs of what the seed's analyzer takes for unknown, and declares the library as C needs it.
    pub fn supply(&mut self, declarations: &Declarations) -> Result<()> {
        let edits = unknowns::as_inputs(&self.body, self.style, declarations)?;
        self.edit(edits);
        let prototypes = library::missing_prototypes(&Outline::of(&self.body), declarations);
        self.is_changed |= !prototypes.is_empty();
        self.prototypes.extend(prototypes);
        Ok(())
    }

    /// The program so far, with the seed's own line numbers for a compiler's messages.
    pub fn draft(&self, declarations: Option<&Declarations>) -> BString {
        self.joined(declarations, "#line 1\n")
    }

    /// Defines the functions and variables that the linker misses.
    pub fn define(&mut self, missing: &BTreeSet<String>, declarations: &Declarations) {
        for name in missing {
            stubs::define(name, declarations, self);
        }
    }

    /// The ordinary program, unless the seed was one.
    pub fn finish(mut self, declarations: &Declarations) -> Option<BString> {
        // They would have an analyzer assume what no run obeys.
        self.body = annotations::blanked(&self.body);
        self.is_changed.then(|| self.joined(Some(declarations), ""))
    }

    fn edit(&mut self, edits: Vec<Edit>) {
        self.is_changed |= !edits.is_empty();
        self.body = edit::apply(&self.body, edits);
    }

    fn add_definition(&mut self, definition: String) {
        self.is_changed = true;
        if !self.definitions.contains(&definition) {
            self.definitions.push(definition);
        }
    }

    fn joined(&self, declarations: Option<&Declarations>, before_body: &str) -> BString {
        let driver = declarations.filter(|_| self.has_driver).map(|it| driver::write(&self.body, self.style, it));
        let added: String = self.definitions.iter().chain(&driver).map(|part| format!("{part}\n")).collect();
        let added = format!("\n\n{ADDED}{added}");
        let rest = bstr::concat([self.body.as_bytes(), added.as_bytes()]);
        let mut prelude = values::input_prototypes(&rest, &self.body);
        for prototype in &self.prototypes {
            let _ = writeln!(prelude, "{prototype};");
        }
        bstr::concat([prelude.as_bytes(), before_body.as_bytes(), &rest]).into()
    }
}
