//! These tests need Clang, and those that compare with a native run need gcc.

mod hazards;
mod limits;
mod natively;
mod rules;

use std::sync::LazyLock;

use super::{Answer, Clang, Interpreted, Settings, Source, interpret};
use crate::c::DataModel;
use crate::process::Context;

const SETTINGS: Settings = Settings {
    most_steps: 2_000_000,
    most_tree_bytes: 64 << 20,
    data_model: DataModel::Lp64,
    allocations_may_fail: false,
};

/// The library, declared without its headers, which would take most of a test's time.
const LIBRARY: &str = "typedef __SIZE_TYPE__ size_t; void *malloc(size_t), *calloc(size_t, size_t), \
    *realloc(void *, size_t), free(void *), *memcpy(void *, const void *, size_t), *memset(void *, int, size_t), \
    *memmove(void *, const void *, size_t), exit(int), __assert_fail(const char *, const char *, unsigned, const char *); \
    int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *), printf(const char *, ...), \
    puts(const char *), abs(int); char *strcpy(char *, const char *); size_t strlen(const char *);";

/// `text` is the body of `main`, perhaps after definitions that end with `::`.
fn program(text: &str) -> String {
    let (definitions, body) = text.split_once("::").unwrap_or(("", text));
    format!("{LIBRARY} {definitions} int main(void) {{ {body} }}\n").replace(" va_", " __builtin_va_")
}

fn interpreted_by(clang: &Clang, text: &str, settings: Settings) -> Interpreted {
    let source = Source { text: text.as_bytes(), name: "test.c", flags: &[] };
    interpret(clang, source, settings, &Context::default()).unwrap().unwrap_or_else(|error| panic!("{text}\n{error}"))
}

fn interpreted(text: &str, settings: Settings) -> Interpreted {
    static CLANG: LazyLock<Clang> = LazyLock::new(|| Clang::locate().unwrap());
    interpreted_by(&CLANG, &program(text), settings)
}

fn answer_with(text: &str, settings: Settings) -> Answer {
    interpreted(text, settings).answer
}

fn answer(text: &str) -> Answer {
    answer_with(text, SETTINGS)
}
