//! When an analyzer's answers may be held against a native run, or against each other.

use super::{Analyzer, Fault, Setting};
use crate::c::Outline;
use crate::native::Compiled;

/// These end the program or only print, so nothing that follows depends on how they are modelled.
#[rustfmt::skip]
const HARMLESS_EXTERNALS: &[&str] = &[
    "abort", "exit", "_Exit", "_exit", "__assert_fail",
    "printf", "puts", "putchar", "fprintf", "fputs", "fflush", "stdout", "stderr",
];

impl Analyzer {
    /// Whether no native run can contradict the analyzer under these options.
    pub fn is_unsound_by_design(&self, setting: &Setting) -> bool {
        setting.matches(&self.adapter.model.unsound_options) || !self.is_stable(setting)
    }

    /// Whether answers about two variants may be compared under these options.
    pub fn is_stable(&self, setting: &Setting) -> bool {
        !setting.matches(&self.adapter.model.unstable_options)
    }

    /// Whether a proof counts against a run only if the program has no other assertion: a side branch is not C.
    pub fn needs_a_lone_assertion(&self) -> bool {
        self.adapter.syntax.side_branch.is_some()
    }

    pub fn claimed_faults(&self) -> &[Fault] {
        self.adapter.memory.as_ref().map_or(&[], |memory| &memory.faults)
    }

    /// Why the analyzer may rightly differ from a native run of this program.
    pub fn unmodelled(&self, code: &[u8], compiled: &Compiled) -> Option<String> {
        let model = &self.adapter.model;
        let is_known = |name: &&String| model.functions.contains(name) || HARMLESS_EXTERNALS.contains(&name.as_str());
        let outline = Outline::of(code);
        // Compilers call these to fill and copy objects.
        let is_implied =
            |name: &str| ["memset", "memcpy"].contains(&name) && !outline.mentions(name) && !outline.includes_headers();
        if let Some(name) = compiled.externals.iter().find(|name| !is_known(name) && !is_implied(name)) {
            return Some(format!("it uses `{name}`, which {} does not model exactly", self.name()));
        }
        if let Some(name) = compiled.definitions.iter().find(is_known) {
            return Some(format!("it defines `{name}`, which {} may take for the library's", self.name()));
        }
        let feature = outline.features().into_iter().find(|feature| model.unmodelled.contains(feature))?;
        Some(format!("it has the feature {feature:?}, which {} does not model exactly", self.name()))
    }
}
