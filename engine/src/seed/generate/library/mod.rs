//! Calls of the C library and of the compilers' built-ins. Only what a standard fixes of a result reaches a variable.

mod builtins;
mod formatting;
mod heap;
mod math;
mod memory;
mod numbers;
mod sorting;
mod strings;

use super::builder::Builder;
use super::features::Ingredient::{self, *};
use super::topics::Topic;

const SIZE: &str = "__SIZE_TYPE__";

/// The features whose functions gcc and clang both know with `__builtin_` before them, and the exceptions.
const WITH_BUILTIN_FORMS: [Ingredient; 4] = [Memory, Strings, AbsoluteValues, Libm];
const WITHOUT_BUILTIN_FORMS: [&str; 1] = ["strnlen"];

impl Ingredient {
    /// Those that it calls. One name stands for the forms of a function for all types, as `floor` for `floorf`.
    #[rustfmt::skip]
    pub fn functions(self) -> &'static [&'static str] {
        match self {
            Heap => &["malloc", "free"],
            Reallocation => &["calloc", "realloc"],
            Memory => &["memset", "memcpy", "memmove"],
            Strings => &[
                "strlen", "strnlen", "strcmp", "strncmp", "strcasecmp", "strncasecmp", "memcmp", "strcpy", "strncpy",
                "strcat", "strncat", "strchr", "strrchr", "memchr", "strstr", "strspn", "strcspn", "strdup",
            ],
            Formatting => &["snprintf", "sprintf"],
            NumberParsing => &["strtol", "strtoul", "strtoll", "atoi", "atol"],
            Ctype => &[
                "isalnum", "isalpha", "isblank", "iscntrl", "isdigit", "isgraph", "islower", "isprint", "ispunct",
                "isspace", "isupper", "isxdigit", "tolower", "toupper",
            ],
            AbsoluteValues => &["abs", "labs", "llabs"],
            Sorting => &["qsort", "bsearch"],
            Libm => &[
                "fabs", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "lround", "llround", "lrint", "llrint",
                "sqrt", "fmin", "fmax", "fdim", "copysign", "fmod", "remainder", "modf", "frexp", "ldexp", "fma",
                "nextafter", "isnan", "isinf", "isfinite", "isnormal", "signbit", "fpclassify", "isunordered",
                "isgreater", "islessequal", "islessgreater",
            ],
            OverflowBuiltins => &["add_overflow", "sub_overflow", "mul_overflow"],
            BitBuiltins => &["popcount", "parity", "clz", "ctz", "ffs", "clrsb", "bswap"],
            _ => &[],
        }
    }

    /// The feature that calls a function, and its name for it.
    pub fn calling(function: &str) -> Option<(Self, &'static str)> {
        let function = function.trim_start_matches("__builtin_");
        let known = || Self::all().flat_map(|feature| feature.functions().iter().map(move |name| (feature, *name)));
        let is_a_form = |&(feature, name): &(Self, &str)| match (feature, function.strip_prefix(name)) {
            (Libm, Some(suffix)) => ["f", "l"].contains(&suffix),
            (BitBuiltins, Some(suffix)) => ["l", "ll", "16", "32", "64"].contains(&suffix),
            (OverflowBuiltins, _) => function.ends_with("_overflow") && function.get(1..4) == name.get(..3),
            _ => false,
        };
        known().find(|(_, name)| *name == function).or_else(|| known().find(is_a_form))
    }

    pub fn has_builtin_form(function: &str) -> bool {
        Self::calling(function).is_some_and(|(feature, _)| WITH_BUILTIN_FORMS.contains(&feature))
            && !WITHOUT_BUILTIN_FORMS.contains(&function)
    }

    pub(super) fn allocates(self) -> bool {
        matches!(self, Heap | Reallocation | FlexibleArrays)
    }
}

impl Builder<'_> {
    /// One of the feature's functions. Those that the program is about come first, and then most often.
    pub fn function_of(&mut self, feature: Ingredient) -> &'static str {
        let wanted = self.topics.iter().filter_map(|topic| match topic {
            Topic::Function(of, name) if of == feature => Some(name),
            _ => None,
        });
        let wanted: Vec<_> = wanted.collect();
        let function = match wanted.iter().find(|name| !self.called.contains(name)) {
            Some(name) => name,
            None if !wanted.is_empty() && self.chance(70) => self.pick(&wanted),
            None => self.pick(feature.functions()),
        };
        self.called.push(function);
        function
    }

    /// Declares a function, and returns the name to call it by.
    pub fn library(&mut self, result: &str, name: &str, parameters: &str) -> String {
        if self.has(BuiltinForms) && Ingredient::has_builtin_form(name) {
            return format!("__builtin_{name}");
        }
        let space = if result.ends_with('*') { "" } else { " " };
        self.external(&format!("{result}{space}{name}({parameters})"));
        name.to_owned()
    }

    pub fn builtin_form(&mut self) {
        let features: Vec<_> = WITH_BUILTIN_FORMS.into_iter().filter(|feature| self.may_use(*feature)).collect();
        let feature = if features.is_empty() { Arithmetic } else { self.pick(&features) };
        self.statement_with(feature);
    }
}
