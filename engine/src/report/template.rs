//! The placeholders in an adapter's forms for issues and tests.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Replaces each `{name}` that has a value, and leaves all other braces. A value is not searched again.
pub fn fill(template: &str, values: &[(&str, String)]) -> String {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{(\w+)\}").unwrap());
    let value_of = |found: &Captures| {
        let value = values.iter().find(|(name, _)| *name == &found[1]);
        value.map_or(&found[0], |(_, value)| value).to_owned()
    };
    PLACEHOLDER.replace_all(template, value_of).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_text_and_other_braces_stay_too() {
        let values = [("program", "int a[] = {line};".to_owned()), ("line", "3".to_owned())];
        assert_eq!(fill("{program} {{TRUE}} {line}", &values), "int a[] = {line}; {{TRUE}} 3");
    }
}
