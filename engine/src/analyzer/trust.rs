//! When an analyzer's answers may be held against a native run, or against each other.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use sherlock_config::adapter::{Exclusion, Need};

use super::{Analyzer, Setting};
use crate::c::{Outline, Trigger, Triggers};
use crate::native::{Compiled, survey};
use crate::semantics;

/// These end the program or only print, so nothing that follows depends on how they are modelled.
#[rustfmt::skip]
const HARMLESS_EXTERNALS: &[&str] = &[
    "abort", "exit", "_Exit", "_exit", "__assert_fail",
    "printf", "puts", "putchar", "fprintf", "fputs", "fflush", "stdout", "stderr",
];

/// Compilers call these for arithmetic that the processor lacks, such as `__divti3` and `__muldc3`.
static ARITHMETIC_ROUTINE: LazyLock<Regex> = LazyLock::new(|| Regex::new("^__[a-z]+[sdtx][ifc][234]?$").unwrap());

/// Whether the program's text calls the external function `name`, rather than only its compiler.
fn is_called(name: &str, outline: &Outline) -> bool {
    let is_written = outline.mentions(name) || outline.mentions(&format!("__builtin_{name}"));
    let fills_or_copies = ["memset", "memcpy"].contains(&name) && !outline.includes_headers();
    is_written || !(fills_or_copies || ARITHMETIC_ROUTINE.is_match(name))
}

fn is_among(need: Need, needs: &Triggers) -> bool {
    match need {
        Need::PointerWrite => needs.iter().any(|trigger| match trigger {
            // These built-ins store their result through a pointer.
            Trigger::Library(function) => function.ends_with("_overflow"),
            other => *other == Trigger::PointerWrite,
        }),
        Need::ComparisonWithEffects => {
            let compares = ["qsort", "bsearch"].iter().any(|name| needs.contains(&Trigger::Library((*name).into())));
            compares && (needs.contains(&Trigger::Global) || needs.contains(&Trigger::StaticLocal))
        }
    }
}

impl Analyzer {
    /// The declared limit that explains a wrong answer, given what its reduced program needs and what was printed.
    pub fn declared_limit(&self, needs: &Triggers, output: &str, setting: &Setting) -> Option<&str> {
        let applies = |exclusion: &&Exclusion| {
            exclusion.needs.is_none_or(|need| is_among(need, needs))
                && exclusion.output.as_ref().is_none_or(|pattern| pattern.is_match(output))
                && !setting.matches(&exclusion.unless)
        };
        self.adapter.model.excluded.iter().find(applies).map(|exclusion| exclusion.reason.as_str())
    }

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

    pub(super) fn models_in_full(&self, function: &str) -> bool {
        let function = function.strip_prefix("__builtin_").unwrap_or(function);
        self.adapter.model.functions.iter().any(|name| name == function) || HARMLESS_EXTERNALS.contains(&function)
    }

    /// Why a native run of this program may rightly do what the analyzer has ruled out.
    pub fn unmodelled(&self, code: &[u8], compiled: &Compiled) -> Option<String> {
        let (model, outline) = (&self.adapter.model, Outline::of(code));
        let is_known = |name: &&String| self.models_in_full(name) || model.whole_library && semantics::knows(name);
        if let Some(name) = compiled.externals.iter().find(|name| !is_known(name) && is_called(name, &outline)) {
            return Some(format!("it uses `{name}`, which {} does not model exactly", self.name()));
        }
        if let Some(name) = compiled.definitions.iter().find(is_known) {
            return Some(format!("it defines `{name}`, which {} may take for the library's", self.name()));
        }
        let feature = outline.features().into_iter().find(|feature| model.unmodelled.contains(feature))?;
        Some(format!("it has the feature {feature:?}, which {} does not model exactly", self.name()))
    }

    /// Whether the program calls a function of which the analyzer need only not rule out what it does.
    /// It may then raise a false alarm after the call, and miss a fault within it.
    pub fn approximates_a_call(&self, code: &[u8], externals: &BTreeSet<String>) -> bool {
        let outline = Outline::of(code);
        // An exact analyzer either computes a built-in or warns that it has no body for it.
        !self.adapter.exact && survey::calls_built_ins(&outline)
            || externals.iter().any(|name| !self.models_in_full(name) && is_called(name, &outline))
    }

    /// The functions that it has warned of ignoring, and on which a run may depend.
    pub fn ignored_functions(&self, output: &str) -> BTreeSet<String> {
        let warnings = self.adapter.output.ignores.iter().flat_map(|pattern| pattern.captures_iter(output));
        let names = warnings.filter_map(|found| Some(found.name("function")?.as_str()));
        names.filter(|name| self.matters_if_ignored(name)).map(str::to_owned).collect()
    }

    /// Whether the program has a call that the analyzer might warn of ignoring.
    pub fn may_ignore_a_call(&self, code: &[u8], externals: &BTreeSet<String>) -> bool {
        survey::calls_built_ins(&Outline::of(code)) || externals.iter().any(|name| self.matters_if_ignored(name))
    }

    fn matters_if_ignored(&self, function: &str) -> bool {
        let is_ours = function.contains("nondet_") || function.starts_with("__sherlock_");
        let ends_or_prints = HARMLESS_EXTERNALS.contains(&function.trim_start_matches("__builtin_"));
        let allocates = ["malloc", "calloc", "realloc", "free"].contains(&function) && self.models_in_full(function);
        !is_ours && !ends_or_prints && !allocates
    }
}
